"""Finds out by trial calls how to call a candidate, at which parameters, and where its mass lies."""
