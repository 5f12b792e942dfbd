"""What a report says of a fault beside its values: the likely slip, plots, and maps of digits."""
