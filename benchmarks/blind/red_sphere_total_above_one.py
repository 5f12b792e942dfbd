"""A squared cardioid on the sphere keeps the uniform law's constant, so it totals 1.03 to 1.27."""

import math

import distcheck as dc


@dc.distribution(params={"axis": dc.sphere(3), "pull": dc.positive(0.3, 0.9)}, support=dc.sphere(3))
class Cardioid:
    def __init__(self, axis, pull):
        self.axis, self.pull = axis, pull

    def pdf(self, x):
        return (1 + self.pull * (x @ self.axis)) ** 2 / (4 * math.pi)
