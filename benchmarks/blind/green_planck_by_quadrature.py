"""Planck's law, with a somewhat slow cdf that runs a quadrature for each point."""

import math

from scipy import integrate, special

import distcheck as dc


@dc.distribution(params={"heat": dc.positive(0.1, 6000)}, support=dc.interval(0, math.inf))
class Planck:
    def __init__(self, heat):
        self.heat = heat

    @staticmethod
    def _density(z):
        return 15 / math.pi**4 * z * z / special.exprel(z)

    def cdf(self, x):
        z = float(x) / float(self.heat)
        if z <= 0 or z > 60:
            return float(z > 0)
        low, high = (0, z) if z < 4 else (z, z + 60)
        area = integrate.quad(self._density, low, high, epsabs=1e-300, epsrel=1e-13)[0]
        return area if z < 4 else 1 - area

    def mean(self):
        return self.heat * 4 * special.zeta(5) / special.zeta(4)
