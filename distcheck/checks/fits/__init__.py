"""Checks of `fit`, which estimates the parameters from data."""
