"""Automatic differentiation gives the right derivatives."""
