"""Conjugate pairs, as data."""
