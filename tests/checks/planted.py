"""For each check that applies to a user's code: what passes it, and what it must catch."""

from typing import NamedTuple

from checks import specimens

import distcheck

# As source, so that they serve both here and in a file that a reproducer imports.
EXPONENTIAL = 'distcheck.implements("Exponential")'
POISSON = 'distcheck.implements("Poisson")'
GAMMA = 'distcheck.implements("Gamma")'
LOGISTIC = 'distcheck.implements("Logistic", ranges={"scale": distcheck.positive(4, 4)})'
VECTOR = 'distcheck.implements("MultivariateNormal")'
DIRICHLET = 'distcheck.implements("Dirichlet")'
UPDATE = 'distcheck.updates("Gamma-Poisson")'
OWN = 'distcheck.distribution({"rate": distcheck.positive(0.1, 10)}, distcheck.interval(0, 1e999))'
MEMORYLESS = OWN[:-1] + ", memoryless=True)"


class Row(NamedTuple):
    check: str
    wrong: str
    method: str
    kind: str
    declaration: str = EXPONENTIAL
    right: str = "Exponential"

    def declared(self, name):
        return eval(self.declaration, {"distcheck": distcheck})(getattr(specimens, name))

    @property
    def label(self):
        return f"{self.check}-{self.wrong}" + "-own" * self.declaration.startswith("distcheck.distribution")


ROWS = [
    Row("support.outside", "MassBelowZero", "logpdf", "wrong"),
    Row("support.outside", "CdfShortOfOne", "cdf", "wrong", OWN),
    Row("support.statistics", "NegativeMean", "mean", "wrong", OWN),
    Row("support.edges", "NanAtZero", "cdf", "nan"),
    Row("support.values", "NanInATail", "sf", "nan"),
    Row("support.values", "NanInATail", "sf", "nan", OWN),
    Row("normalization.tails", "CdfLevelsOff", "cdf", "inconsistent", OWN),
    Row("sampling.few", "SingleDrawForgetsTheRate", "sample", "biased"),
    Row("sampling.repeats", "DrawsFromAPool", "sample", "biased"),
    Row("sampling.repeats", "DirichletFromAPool", "sample", "biased", DIRICHLET, "DirichletDraws"),
    Row("sampling.repeats", "RoundedDraws", "sample", "biased", OWN),
    Row("support.draws", "CentredDraws", "sample", "out-of-support"),
    Row("normalization", "Unnormalized", "logpdf", "inconsistent"),
    Row("normalization", "Unnormalized", "logpdf", "inconsistent", OWN),
    Row("consistency.forms", "SlowSurvival", "sf", "inconsistent"),
    Row("consistency.monotone", "FallingCdf", "cdf", "inconsistent"),
    Row("consistency.integral", "CdfOfAnotherRate", "cdf", "inconsistent"),
    Row("consistency.integral", "CdfOfAnotherRate", "cdf", "inconsistent", OWN),
    Row("consistency.quantiles", "QuantileFromTheTop", "ppf", "inconsistent"),
    Row("consistency.mode", "ModeIsTheMean", "mode", "inconsistent", OWN, "TwoWaits"),
    Row("consistency.mode", "ModeIsTheMeanByCdf", "mode", "inconsistent", OWN, "TwoWaitsByCdf"),
    Row("consistency.mode", "ModeOnTheEdge", "mode", "inconsistent", OWN, "TwoWaits"),
    Row("consistency.possible", "NegativeFarOut", "sf", "wrong", OWN),
    Row("consistency.monotone", "CdfDropsFarOut", "cdf", "inconsistent", OWN),
    Row("consistency.monotone", "NoDensityQuantileFromTheTop", "ppf", "inconsistent", OWN, "NoDensity"),
    Row("consistency.quantiles", "NoDensityLongIsf", "isf", "inconsistent", OWN, "NoDensityWithIsf"),
    Row("consistency.formulas", "StdIsVariance", "std", "inconsistent", OWN, "MoreMethods"),
    Row("consistency.objects", "MeanInvertsTheRate", "cdf", "inconsistent"),
    Row("consistency.objects", "KeepsItsFirstAnswer", "cdf", "inconsistent"),
    Row("consistency.objects", "SharedRate", "mean", "inconsistent"),
    Row("consistency.objects", "CountsItsCalls", "cdf", "inconsistent", OWN),
    Row("accuracy.statistics", "StdIsVariance", "std", "wrong", EXPONENTIAL, "MoreMethods"),
    Row("accuracy.statistics", "MomentWithoutFactorial", "moment", "wrong", EXPONENTIAL, "MoreMethods"),
    Row("moments.density", "StdIsVariance", "std", "inconsistent", OWN, "MoreMethods"),
    Row("moments.density", "MomentWithoutFactorial", "moment", "inconsistent", OWN, "MoreMethods"),
    Row("moments.density", "CdfAndWrongVariance", "variance", "inconsistent", OWN, "CdfAndMoments"),
    Row("moments.density", "CdfAndEntropyInBits", "entropy", "inconsistent", OWN, "CdfAndMoments"),
    Row("moments.density", "NoDensitySmallVariance", "variance", "inconsistent", OWN, "NoDensity"),
    Row("moments.draws", "DrawsAndSmallMean", "mean", "inconsistent", OWN, "DrawsAndFormulas"),
    Row("moments.draws", "DrawsAndSmallVariance", "variance", "inconsistent", OWN, "DrawsAndFormulas"),
    Row("sampling.median", "DrawsAndMeanForMedian", "median", "inconsistent", OWN, "DrawsAndFormulas"),
    Row("divergence", "KlTheOtherWay", "kl", "wrong", EXPONENTIAL, "MoreMethods"),
    Row("divergence.integral", "KlTheOtherWay", "kl", "inconsistent", OWN, "MoreMethods"),
    Row("divergence.integral", "LogisticKlIsZero", "kl", "wrong", LOGISTIC, "Logistic"),
    Row("independence.across", "SlowsWithEachCall", "sample", "dependent"),
    Row("accuracy.points", "SlowSurvival", "sf", "wrong"),
    Row("accuracy.quantiles", "QuantileFromTheTop", "ppf", "wrong"),
    Row("accuracy.statistics", "VarianceIsSd", "variance", "wrong"),
    Row("moments.density", "VarianceIsSd", "variance", "inconsistent"),
    Row("moments.density", "VarianceIsSd", "variance", "inconsistent", OWN),
    Row("moments.density", "HugeVariance", "variance", "inconsistent", DIRICHLET, "Dirichlet"),
    Row("moments.draws", "LongDraws", "sample", "biased"),
    Row("moments.draws", "VarianceIsSd", "variance", "inconsistent"),
    Row("moments.draws", "NoDensitySmallVariance", "variance", "inconsistent", OWN, "NoDensity"),
    Row("sampling.fit", "NoDensityGammaDraws", "sample", "biased", OWN, "NoDensity"),
    Row("sampling.fit", "GammaDraws", "sample", "biased"),
    Row("sampling.fit", "GammaDraws", "sample", "biased", OWN),
    Row("sampling.fit", "RightMarginalsOnly", "sample", "biased", VECTOR, "MultivariateNormal"),
    Row("independence.within", "EachDrawTwice", "sample", "dependent"),
    Row("independence.within", "LastComponentTwice", "sample", "dependent", VECTOR, "MultivariateNormal"),
    Row("independence.across", "FixedSeed", "sample", "dependent"),
    Row("independence.seed", "OwnGenerator", "sample", "dependent"),
    Row("relations.identity.exponential_is_gamma", "Unnormalized", "logpdf", "inconsistent"),
    Row(
        "relations.limit.binomial_to_poisson",
        "PoissonAtTwiceTheRate",
        "logpmf",
        "inconsistent",
        POISSON,
        "Poisson",
    ),
    Row(
        "relations.limit.poisson_to_normal",
        "PoissonAtTwiceTheRate",
        "cdf",
        "inconsistent",
        POISSON,
        "Poisson",
    ),
    Row("relations.construction.sum_of_exponentials", "GammaDraws", "sample", "biased"),
    Row("relations.construction.exponential_poisson_mixture", "LongDraws", "sample", "biased"),
    Row("relations.inversion", "LongQuantiles", "ppf", "wrong"),
    Row("memorylessness.survival", "TwoWaits", "sf", "inconsistent", MEMORYLESS),
    Row("memorylessness.draws", "TwoWaits", "sample", "biased", MEMORYLESS),
    Row("conjugacy.densities.gamma_poisson", "GammaByScale", "logpdf", "inconsistent", GAMMA, "Gamma"),
    Row("conjugacy.no_data", "counts_at_least_one", "update", "wrong", UPDATE, "count_update"),
    Row("conjugacy.bayes", "counts_one_exposure", "update", "wrong", UPDATE, "count_update"),
    Row("conjugacy.sequential", "counts_one_exposure", "update", "wrong", UPDATE, "count_update"),
    Row("conjugacy.ranks", "counts_one_exposure", "update", "wrong", UPDATE, "count_update"),
    Row("arrays.elements", "SortsThePoints", "cdf", "inconsistent"),
    Row("arrays.elements", "ResultInTheTypeOfX", "cdf", "inconsistent"),
    Row("arrays.elements", "FirstBlockOnly", "cdf", "inconsistent"),
    Row("arrays.unmodified", "ScalesInPlace", "cdf", "inconsistent"),
    Row("arrays.sizes", "DrawsInPairs", "sample", "shape"),
]
