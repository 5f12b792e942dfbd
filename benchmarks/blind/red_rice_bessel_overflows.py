"""The Bessel function overflows, so the log density is NaN from 3 to 13 deviations above the signal."""

import math

import numpy as np
from scipy import special

import distcheck as dc


@dc.distribution(params={"signal": dc.positive(21, 25)}, support=dc.interval(0, math.inf))
class Rice:
    def __init__(self, signal):
        self.signal = signal

    def logpdf(self, x):
        r, v = np.clip(x, 0, 1e150), self.signal
        with np.errstate(all="ignore"):
            scaled = special.i0(r * v) * np.exp(-r * v / 2) ** 2
            return np.where(np.isfinite(scaled), np.log(r * scaled) - (r - v) ** 2 / 2, np.nan)

    def sample(self, n, rng):
        return np.hypot(rng.normal(self.signal, 1, n), rng.normal(size=n))
