"""A normal vector fitted by its moments."""

import numpy as np

import distcheck


@distcheck.implements("MultivariateNormal")
class Normal:
    def __init__(self, mu, cov):
        self.mu, self.cov = mu, cov

    @classmethod
    def fit(cls, data):
        return cls(np.mean(data, axis=0), np.atleast_2d(np.cov(data.T)))
