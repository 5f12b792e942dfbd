"""The divergence runs from the other law to this one."""

import math

import numpy as np

import distcheck as dc


@dc.distribution(params={"scale": dc.positive(0.3, 5)}, support=dc.interval(0, math.inf))
class Maxwell:
    def __init__(self, scale):
        self.scale = scale

    def logpdf(self, x):
        z = np.clip(x, 0, 1e200) / self.scale
        with np.errstate(divide="ignore", over="ignore"):
            return 2 * np.log(z) - z * z / 2 + math.log(math.sqrt(2 / math.pi) / self.scale)

    def kl(self, other):
        t = 2 * math.log(other.scale / self.scale)
        return 1.5 * (math.expm1(t) - t)
