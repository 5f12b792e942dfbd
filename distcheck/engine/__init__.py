"""Plans an audit and runs its units of work."""
