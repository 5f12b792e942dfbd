"""The mathematics of verdicts, as pure functions of numbers."""
