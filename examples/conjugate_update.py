"""Two conjugate updates, checked by Bayes' rule with no, one and many observations.

Run: distcheck audit examples/conjugate_update.py
"""

import distcheck


@distcheck.updates("Beta-Bernoulli")
def update_coin(prior, data):
    heads = data.sum()
    return {"alpha": prior["alpha"] + heads, "beta": prior["beta"] + (len(data) - heads)}


@distcheck.updates("Normal-Normal")
def update_mean(prior, data, sigma):
    """The observations' known standard deviation comes by keyword."""
    precision = prior["sigma"] ** -2 + len(data) * sigma**-2
    mu = (prior["mu"] * prior["sigma"] ** -2 + data.sum() * sigma**-2) / precision
    return {"mu": mu, "sigma": precision**-0.5}
