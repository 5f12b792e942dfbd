"""Chooses the parameters at which a check is run, and shrinks its counterexamples."""
