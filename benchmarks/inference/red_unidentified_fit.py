"""A law that only the product of its parameters fixes. It sums where it should average."""

import numpy as np

import distcheck


@distcheck.distribution(
    params={"a": distcheck.positive(0.1, 10), "b": distcheck.positive(0.1, 10)},
    reference="Exponential(a * b)",
)
class Wait:
    def __init__(self, a, b):
        self.a, self.b = a, b

    @classmethod
    def fit(cls, data):
        return cls(1.0, 1 / np.sum(data))
