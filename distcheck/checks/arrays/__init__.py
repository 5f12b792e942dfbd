"""An array gives what its elements give, and a batch of parameters what its members give."""
