"""Draws are successive states of a stationary Gibbs chain, each with the right law but tied to the last."""

import math

import numpy as np
from scipy import signal, special

import distcheck as dc


@dc.distribution(params={"sigma": dc.positive(0.2, 1.5)}, support=dc.interval(0, math.inf))
class Chain:
    def __init__(self, sigma):
        self.sigma = sigma

    def cdf(self, x):
        with np.errstate(divide="ignore"):
            return special.ndtr(np.log(np.maximum(x, 0)) / self.sigma)

    def sample(self, n, rng):
        steps = rng.normal(size=n)
        steps[1:] *= math.sqrt(1 - 0.1**2)
        return np.exp(self.sigma * signal.lfilter([1], [1, -0.1], steps))
