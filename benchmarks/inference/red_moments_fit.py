"""A Gamma fitted by its moments, as a dict. It takes the deviation for the variance."""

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
        rate = np.mean(data) / np.std(data, ddof=1)
        return {"shape": rate * np.mean(data), "rate": rate}
