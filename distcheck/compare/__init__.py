"""Numbers and draws against what is expected. Each comparison yields evidence."""
