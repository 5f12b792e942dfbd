"""The ways to start an audit: the command line, pytest and `distcheck.audit`."""
