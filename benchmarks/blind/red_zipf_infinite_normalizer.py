"""The cdf of a finite vocabulary is divided by the infinite sum, so it never reaches 1."""

import numpy as np
from scipy import special

import distcheck as dc


@dc.distribution(
    params={"s": dc.positive(1.3, 2.2), "words": dc.count(20, 500)},
    support=lambda s, words: dc.integers(1, words),
)
class Zipf:
    def __init__(self, s, words):
        self.words = int(words)
        self.table = np.r_[0, np.cumsum(np.arange(1.0, words + 1) ** -s)] / special.zeta(s)

    def cdf(self, k):
        return self.table[np.clip(np.asarray(k, float), 0, self.words).astype(int)]
