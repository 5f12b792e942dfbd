"""statsmodels 0.13.5, issue 8631: the density is wrong in three dimensions."""

from statsmodels.distributions.copula.api import GumbelCopula

import distcheck

distcheck.distribution(
    params={"theta": distcheck.positive(1.1, 5)},
    support=distcheck.vector(distcheck.interval(0, 1), 3),
    name="Gumbel",
    methods={"pdf": "pdf", "sample": lambda copula, n, rng: copula.rvs(n, random_state=rng)},
)(lambda theta: GumbelCopula(theta, k_dim=3))
