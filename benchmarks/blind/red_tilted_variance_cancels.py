"""The variance is a difference of two huge terms as the tilt nears 0, though 0 itself is handled."""

# options: --profile quick
import numpy as np
from scipy import special

import distcheck as dc


@dc.distribution(params={"tilt": dc.real(-6, 6)}, support=dc.interval(0, 1))
class Tilted:
    def __init__(self, tilt):
        self.tilt = np.float64(tilt)

    def pdf(self, x):
        return ((x >= 0) & (x <= 1)) * np.exp(self.tilt * np.clip(x, 0, 1)) / special.exprel(self.tilt)

    def variance(self):
        if self.tilt == 0:
            return 1 / 12
        return 1 / self.tilt**2 - 1 / (2 * np.sinh(self.tilt / 2)) ** 2
