"""A log-normal fitted by its moments, which converge slowly."""

import numpy as np

import distcheck


@distcheck.implements("LogNormal")
class LogNormal:
    def __init__(self, mu, sigma):
        self.mu, self.sigma = mu, sigma

    @classmethod
    def fit(cls, data):
        square = np.log1p(np.var(data / np.mean(data)))
        return cls(np.log(np.mean(data)) - square / 2, np.sqrt(square))
