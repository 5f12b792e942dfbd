"""The quantile switches branch at one half, not at the mass below the peak."""

import numpy as np

import distcheck as dc


@dc.distribution(params={"peak": dc.probability(0.2, 0.8)}, support=dc.interval(0, 1))
class Triangle:
    def __init__(self, peak):
        self.peak = peak

    def pdf(self, x):
        x = np.clip(x, 0, 1)
        return 2 * np.minimum(x / self.peak, (1 - x) / (1 - self.peak))

    def ppf(self, q):
        return np.where(q < 0.5, np.sqrt(q * self.peak), 1 - np.sqrt((1 - q) * (1 - self.peak)))

    def mean(self):
        return (1 + self.peak) / 3
