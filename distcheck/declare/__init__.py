"""What users say of their own code, and how it is found and read."""
