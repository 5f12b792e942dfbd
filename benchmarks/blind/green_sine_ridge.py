"""A density in the plane that follows a thin winding ridge, with no sampler to show where."""

import math

import numpy as np

import distcheck as dc


@dc.distribution(
    params={"height": dc.positive(0.5, 4), "width": dc.positive(0.1, 1)},
    support=dc.vector(dc.interval(-math.inf, math.inf), 2),
)
class Ridge:
    def __init__(self, height, width):
        self.height, self.width = height, width

    def logpdf(self, x):
        u = np.clip(x[..., 0], -1e200, 1e200)
        with np.errstate(over="ignore"):
            v = (x[..., 1] - self.height * np.sin(2 * u)) / self.width
            return -(u * u + v * v) / 2 - math.log(2 * math.pi * self.width)

    def mode(self):
        return np.zeros(2)
