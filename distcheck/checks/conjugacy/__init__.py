"""Conjugate updates and posteriors obey Bayes' rule."""
