"""Where to look: parameters, evaluation points and the search that drives a check."""
