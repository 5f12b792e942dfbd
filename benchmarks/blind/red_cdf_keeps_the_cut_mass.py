"""The cdf of a Cauchy law cut at 0 never subtracts the mass below the cut, so it does not fall to 0."""

import math

import numpy as np

import distcheck as dc


@dc.distribution(params={"peak": dc.positive(2, 30)}, support=dc.interval(0, math.inf))
class Resonance:
    def __init__(self, peak):
        self.peak = peak

    def cdf(self, x):
        return np.arctan2(1, self.peak - np.maximum(x, 0)) / math.pi
