"""The known findings, which do not fail a run."""
