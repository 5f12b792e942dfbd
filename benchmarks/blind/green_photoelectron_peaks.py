"""A detector's charge spectrum: 41 narrow normal peaks with binomial weights."""

import math

import numpy as np
from scipy import special

import distcheck as dc

K = np.arange(41)


@dc.distribution(
    params={"p": dc.probability(0.05, 0.95), "noise": dc.positive(0.005, 0.3)},
    support=dc.interval(-math.inf, math.inf),
)
class Charge:
    def __init__(self, p, noise):
        self.p, self.noise = p, noise
        self.logw = np.log(special.comb(40, K)) + special.xlogy(K, p) + special.xlog1py(40 - K, -p)

    def logpdf(self, x):
        with np.errstate(all="ignore"):
            z = (np.asarray(x, float)[..., None] - K) / self.noise
            return np.logaddexp.reduce(self.logw - z * z / 2, axis=-1) - math.log(
                self.noise * math.sqrt(2 * math.pi)
            )

    def mean(self):
        return 40 * self.p

    def variance(self):
        return 40 * self.p * (1 - self.p) + self.noise**2

    def sample(self, n, rng):
        return rng.normal(rng.binomial(40, self.p, n), self.noise)
