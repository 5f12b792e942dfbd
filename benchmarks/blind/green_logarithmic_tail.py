"""Only a cdf, whose tail falls as a power of log x, so it is short of 1 at the largest float."""

import math

import numpy as np

import distcheck as dc


@dc.distribution(params={"a": dc.positive(0.5, 4)}, support=dc.interval(0, math.inf))
class LogLomax:
    def __init__(self, a):
        self.a = a

    def cdf(self, x):
        return -np.expm1(-self.a * np.log1p(np.log1p(np.maximum(x, 0))))
