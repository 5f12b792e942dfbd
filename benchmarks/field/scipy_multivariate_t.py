"""SciPy 1.11.4, issue 19930: the log density raises at infinite df."""

import math

from scipy import stats

import distcheck


@distcheck.distribution(
    params={"loc": distcheck.vector(distcheck.real(-3, 3), 2), "shape": distcheck.covariance(2)},
    support=distcheck.vector(distcheck.interval(-math.inf, math.inf), 2),
)
class NormalLimit:
    def __init__(self, loc, shape):
        self.loc, self.shape = loc, shape

    def logpdf(self, x):
        return stats.multivariate_t.logpdf(x, self.loc, self.shape, df=math.inf)
