"""An Exponential with a mild prior, which keeps only its scale."""

import numpy as np

import distcheck


@distcheck.implements("Exponential")
class Wait:
    def __init__(self, rate):
        self.scale = 1 / rate

    @classmethod
    def fit(cls, data):
        return cls((len(data) + 1) / (np.sum(data) + 1))
