"""Tests of draws, whose chance of a false alarm is bounded at every sample size."""
