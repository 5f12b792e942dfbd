"""What all checks share: a case, the comparison of values with bounds, blame, and the wording of a fault."""
