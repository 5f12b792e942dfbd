"""An Exponential with a mild prior, which keeps only its scale. It is 2% off."""

import numpy as np

import distcheck


@distcheck.implements("Exponential")
class Wait:
    def __init__(self, rate):
        self.scale = 1 / rate

    @classmethod
    def fit(cls, data):
        return cls(1.02 * (len(data) + 1) / (np.sum(data) + 1))
