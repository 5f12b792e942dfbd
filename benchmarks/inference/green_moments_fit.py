"""A Gamma fitted by its moments, as a dict."""

import numpy as np

import distcheck


@distcheck.implements("Gamma")
class Gamma:
    def __init__(self, shape, rate):
        self.shape, self.rate = shape, rate

    def mean(self):
        return self.shape / self.rate

    @staticmethod
    def fit(data):
        rate = np.mean(data) / np.var(data, ddof=1)
        return {"shape": rate * np.mean(data), "rate": rate}
