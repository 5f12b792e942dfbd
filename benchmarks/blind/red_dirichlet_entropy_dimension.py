"""The entropy counts 3 free shares where its formula wants all 4, so it is off by digamma of the total."""

from scipy import special

import distcheck as dc


@dc.distribution(params={"alpha": dc.vector(dc.positive(1, 10), 4)}, support=dc.simplex(4))
class Shares:
    def __init__(self, alpha):
        self.alpha = alpha
        self.logb = special.gammaln(alpha).sum() - special.gammaln(alpha.sum())

    def logpdf(self, x):
        return special.xlogy(self.alpha - 1, x).sum(-1) - self.logb

    def entropy(self):
        a = self.alpha
        return self.logb + (a.sum() - 3) * special.digamma(a.sum()) - (a - 1) @ special.digamma(a)

    def sample(self, n, rng):
        return rng.dirichlet(self.alpha, n)
