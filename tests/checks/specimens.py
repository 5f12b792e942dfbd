"""Textbook implementations, and variants with one fault each.

None is declared here. A test declares what it needs, which keeps the audit in the test's own process.
"""

import numpy as np
from scipy import special


class Exponential:
    def __init__(self, rate):
        self.rate = rate

    def pdf(self, x):
        return np.exp(self.logpdf(x))

    def logpdf(self, x):
        return np.where(x >= 0, np.log(self.rate) - self.rate * (x * 1.0), -np.inf)

    def cdf(self, x):
        return -np.expm1(-self.rate * np.maximum(x, 0.0))

    def sf(self, x):
        return np.exp(-self.rate * np.maximum(x, 0.0))

    def ppf(self, q):
        return -np.log1p(-q) / self.rate

    def mean(self):
        return 1 / self.rate

    def variance(self):
        return 1 / self.rate / self.rate

    def sample(self, n, rng):
        return rng.exponential(1 / self.rate, n)


class MassBelowZero(Exponential):
    def logpdf(self, x):
        return np.log(self.rate) - self.rate * np.abs(x)


class NanAtZero(Exponential):
    def cdf(self, x):
        return np.where(x == 0, np.nan, super().cdf(x))


class NanInATail(Exponential):
    """NaN begins at a tail probability of 2e-15, between two of the usual points."""

    def sf(self, x):
        return np.where(self.rate * x > 34, np.nan, super().sf(x))


class CdfLevelsOff(Exponential):
    def cdf(self, x):
        return np.where(x == np.inf, 1.0, 0.999 * super().cdf(x))


class SingleDrawForgetsTheRate(Exponential):
    def sample(self, n, rng):
        return rng.exponential(size=1) if n == 1 else super().sample(n, rng)


class DrawsFromAPool(Exponential):
    def sample(self, n, rng):
        return rng.choice(super().sample(50_000, rng), n)


class RoundedDraws(Exponential):
    def sample(self, n, rng):
        return np.round(rng.exponential(size=n), 4) / self.rate


class CentredDraws(Exponential):
    def sample(self, n, rng):
        return super().sample(n, rng) - self.mean()


class Unnormalized(Exponential):
    def logpdf(self, x):
        return super().logpdf(x) + np.log(1.5)


class SlowSurvival(Exponential):
    def sf(self, x):
        return super().sf(x) ** 0.9


class FallingCdf(Exponential):
    def cdf(self, x):
        return np.where(self.rate * x > 2, 0.3, 1) * super().cdf(x)


class CdfOfAnotherRate(Exponential):
    def cdf(self, x):
        return super().cdf(1.1 * x)


class QuantileFromTheTop(Exponential):
    def ppf(self, q):
        return -np.log(q) / self.rate


class LongQuantiles(Exponential):
    def ppf(self, q):
        return 1.5 * super().ppf(q)


class VarianceIsSd(Exponential):
    def variance(self):
        return 1 / self.rate


class LongDraws(Exponential):
    def sample(self, n, rng):
        return 1.2 * super().sample(n, rng)


class GammaDraws(Exponential):
    def sample(self, n, rng):
        return rng.gamma(2, 0.5 / self.rate, n)


class EachDrawTwice(Exponential):
    def sample(self, n, rng):
        return np.repeat(super().sample(n, rng), 2)[:n]


class FixedSeed(Exponential):
    def sample(self, n, rng):
        return super().sample(n, np.random.default_rng(1))


class OwnGenerator(Exponential):
    generator = np.random.default_rng(1)

    def sample(self, n, rng):
        return super().sample(n, self.generator)


class SortsThePoints(Exponential):
    def cdf(self, x):
        return super().cdf(np.sort(x))


class ScalesInPlace(Exponential):
    def cdf(self, x):
        x *= self.rate
        return -np.expm1(-np.maximum(x, 0))


class DrawsInPairs(Exponential):
    def sample(self, n, rng):
        return super().sample(n + n % 2, rng)


class NegativeMean(Exponential):
    def mean(self):
        return -1 / self.rate


class CdfShortOfOne(Exponential):
    def cdf(self, x):
        return 0.98 * super().cdf(x)


class ResultInTheTypeOfX(Exponential):
    def cdf(self, x):
        return super().cdf(x).astype(x.dtype)


class FirstBlockOnly(Exponential):
    def cdf(self, x):
        return np.where(np.arange(x.size).reshape(x.shape) < 256, super().cdf(x), 0)


class NoDensity(Exponential):
    pdf = logpdf = cdf = sf = None


class NoDensityGammaDraws(NoDensity, GammaDraws):
    pass


class NoDensitySmallVariance(NoDensity):
    def variance(self):
        return super().variance() / 4


class NoDensityQuantileFromTheTop(NoDensity, QuantileFromTheTop):
    pass


class NoDensityWithIsf(NoDensity):
    def isf(self, q):
        return -np.log(q) / self.rate


class NoDensityLongIsf(NoDensityWithIsf):
    def isf(self, q):
        return 1.02 * super().isf(q)


class NegativeFarOut(Exponential):
    def sf(self, x):
        return np.where(self.rate * x > 40, -1e-4, super().sf(x))


class CdfDropsFarOut(Exponential):
    def cdf(self, x):
        return np.where(self.rate * x > 60, 0, super().cdf(x))


class MeanInvertsTheRate(Exponential):
    def mean(self):
        self.rate = 1 / self.rate
        return self.rate


class SharedRate(Exponential):
    def __init__(self, rate):
        self.rate = SharedRate.latest = rate

    def mean(self):
        return 1 / SharedRate.latest


class CountsItsCalls(Exponential):
    calls = 0

    def cdf(self, x):
        self.calls += 1
        return super().cdf(x) / self.calls


class KeepsItsFirstAnswer(Exponential):
    def cdf(self, x):
        return vars(self).setdefault("kept", super().cdf(x))


class SlowsWithEachCall(Exponential):
    def sample(self, n, rng):
        x = super().sample(n, rng)
        self.rate /= 2
        return x


class MoreMethods(Exponential):
    def std(self):
        return 1 / self.rate

    def moment(self, order):
        return special.factorial(order) / np.float64(self.rate) ** order

    def kl(self, other):
        return np.log(self.rate) - np.log(other.rate) + other.rate / self.rate - 1


class StdIsVariance(MoreMethods):
    def std(self):
        return self.variance()


class MomentWithoutFactorial(MoreMethods):
    def moment(self, order):
        return np.float64(self.rate) ** -order


class KlTheOtherWay(MoreMethods):
    def kl(self, other):
        return MoreMethods.kl(other, self)


class CdfAndMoments(Exponential):
    pdf = logpdf = sf = ppf = None

    def entropy(self):
        return 1 - np.log(self.rate)


class CdfAndWrongVariance(CdfAndMoments):
    def variance(self):
        return 1.02 * super().variance()


class CdfAndEntropyInBits(CdfAndMoments):
    def entropy(self):
        return super().entropy() / np.log(2)


class DrawsAndFormulas(NoDensity):
    ppf = None

    def median(self):
        return np.log(2) / self.rate


class DrawsAndSmallMean(DrawsAndFormulas):
    variance = None

    def mean(self):
        return super().mean() / 3


class DrawsAndSmallVariance(DrawsAndFormulas, NoDensitySmallVariance):
    pass


class DrawsAndMeanForMedian(DrawsAndFormulas):
    median = Exponential.mean


class Logistic:
    """Its divergence holds between equal scales."""

    def __init__(self, loc, scale):
        self.loc, self.scale = loc, scale

    def kl(self, other):
        if other.scale != self.scale:
            raise NotImplementedError
        shift = (other.loc - self.loc) / self.scale
        return shift / np.tanh(shift / 2) - 2 if shift else 0.0


class LogisticKlIsZero(Logistic):
    def kl(self, other):
        return 0.0


class Poisson:
    def __init__(self, rate):
        self.rate = rate

    def logpmf(self, k):
        log = special.xlogy(k, self.rate) - self.rate - special.gammaln(k + 1.0)
        return np.where((k >= 0) & (k == np.floor(k)) & (k < np.inf), log, -np.inf)

    def cdf(self, k):
        return np.where(k < 0, 0, special.gammaincc(np.floor(k * 1.0) + 1, self.rate))


class PoissonAtTwiceTheRate(Poisson):
    def __init__(self, rate):
        self.rate = 2 * rate


class Gamma:
    def __init__(self, shape, rate):
        self.shape, self.rate = shape, rate

    def logpdf(self, x):
        z = self.rate * (x * 1.0)
        log = special.xlogy(self.shape - 1, z) - z - special.gammaln(self.shape) + np.log(self.rate)
        return np.where((x >= 0) & (z < np.inf), log, -np.inf)

    def sf(self, x):
        return special.gammaincc(self.shape, self.rate * np.maximum(x, 0.0))

    def sample(self, n, rng):
        return rng.gamma(self.shape, 1 / self.rate, n)


class GammaByScale(Gamma):
    def __init__(self, shape, rate):
        super().__init__(shape, 1 / rate)


class TwoWaits(Gamma):
    def __init__(self, rate):
        super().__init__(2, rate)

    def mode(self):
        return 1 / self.rate


class ModeIsTheMean(TwoWaits):
    def mode(self):
        return 2 / self.rate


class ModeOnTheEdge(TwoWaits):
    def mode(self):
        return 0.0


class TwoWaitsByCdf(TwoWaits):
    logpdf = None


class ModeIsTheMeanByCdf(TwoWaitsByCdf, ModeIsTheMean):
    pass


class MultivariateNormal:
    def __init__(self, mu, cov):
        self.mu, self.cov = mu, cov

    def sample(self, n, rng):
        return self.mu + rng.standard_normal((n, len(self.mu))) @ np.linalg.cholesky(self.cov).T


class RightMarginalsOnly(MultivariateNormal):
    def sample(self, n, rng):
        return self.mu + rng.standard_normal((n, len(self.mu))) * np.sqrt(np.diag(self.cov))


class LastComponentTwice(MultivariateNormal):
    def sample(self, n, rng):
        x = super().sample(n, rng)
        x[:, -1] = np.repeat(x[:, -1], 2)[:n]
        return x


class Dirichlet:
    def __init__(self, alpha):
        self.alpha = alpha

    def logpdf(self, x):
        normalizer = special.gammaln(self.alpha.sum()) - special.gammaln(self.alpha).sum()
        return normalizer + special.xlogy(self.alpha - 1, x).sum(axis=-1)

    def variance(self):
        mean = self.alpha / self.alpha.sum()
        return mean * (1 - mean) / (self.alpha.sum() + 1)


class DirichletDraws(Dirichlet):
    def sample(self, n, rng):
        return rng.dirichlet(self.alpha, n)


class DirichletFromAPool(Dirichlet):
    def sample(self, n, rng):
        return rng.choice(rng.dirichlet(self.alpha, 5000), n)


class HugeVariance(Dirichlet):
    def variance(self):
        return self.alpha


def count_update(prior, data):
    return {"shape": prior["shape"] + data.sum(), "rate": prior["rate"] + len(data)}


def counts_at_least_one(prior, data):
    return count_update(prior, data) | {"rate": prior["rate"] + max(len(data), 1)}


def counts_one_exposure(prior, data):
    return count_update(prior, data) | {"rate": prior["rate"] + min(len(data), 1)}
