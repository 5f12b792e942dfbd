"""A Poisson fitted by its mean."""

import numpy as np

import distcheck


@distcheck.implements("Poisson")
class Count:
    def __init__(self, rate):
        self.rate = rate

    @classmethod
    def fit(cls, data):
        return cls(np.mean(data))
