"""Each entry is divided by a chi variable of its own, so the marginals are right and the joint law is not."""

import math

import numpy as np
from scipy import special

import distcheck as dc


@dc.distribution(params={"df": dc.positive(3, 12)}, support=dc.vector(dc.interval(-math.inf, math.inf), 3))
class Returns:
    def __init__(self, df):
        self.df = df

    def logpdf(self, x):
        v = self.df
        constant = special.gammaln((v + 3) / 2) - special.gammaln(v / 2) - 1.5 * math.log(v * math.pi)
        return constant - (v + 3) / 2 * np.log1p(np.square(x).sum(-1) / v)

    def sample(self, n, rng):
        return rng.normal(size=(n, 3)) / np.sqrt(rng.chisquare(self.df, (n, 3)) / self.df)
