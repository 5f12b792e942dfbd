"""A Poisson fitted by its mean. It drops the zeros."""

import numpy as np

import distcheck


@distcheck.implements("Poisson")
class Count:
    def __init__(self, rate):
        self.rate = rate

    @classmethod
    def fit(cls, data):
        return cls(np.sum(data) / max(np.count_nonzero(data), 1))
