"""The conformance suite for probability distributions."""
