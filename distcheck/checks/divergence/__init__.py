"""The Kullback-Leibler divergence is right."""
