"""The command line."""

NOT_DONE = 2
"""The exit status of a job that could not be done."""
