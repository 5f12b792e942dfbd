"""Correct laws outside the catalog whose shapes mislead a numerical integral are judged and get no error."""

import math

import numpy as np
import pytest
from checks.auditing import accounts, audit, errors
from scipy import special, stats

from distcheck import count, distribution, integers, interval, positive, probability

LINE = interval(-math.inf, math.inf)


def bell(x):
    return np.exp(-x * x / 2) / math.sqrt(2 * math.pi)


class NarrowPeak:
    terms = {"width": positive(1e-4, 1e-4)}, LINE

    def __init__(self, width):
        self.width = width

    def pdf(self, x):
        return (bell(x) + bell((x - 37) / self.width) / self.width) / 2

    def mean(self):
        return 37 / 2

    def sample(self, n, rng):
        return np.where(rng.random(n) < 0.5, rng.normal(0, 1, n), rng.normal(37, self.width, n))


class RareFarPeak:
    terms = {"weight": probability(1e-7, 4e-7)}, LINE

    def __init__(self, weight):
        self.weight = weight

    def pdf(self, x):
        return (1 - self.weight) * bell(x) + self.weight * bell(x - 3000)

    def mean(self):
        return 3000 * self.weight


class NarrowGap:
    terms = {"width": positive(1e-4, 2e-3)}, interval(0, 1)

    def __init__(self, width):
        self.width = width

    def pdf(self, x):
        return ((x >= 0) & (x <= 1) & ((x <= 0.367) | (x >= 0.367 + self.width))) / (1 - self.width)


class NarrowGapWithCdf(NarrowGap):
    def cdf(self, x):
        return (np.clip(x, 0, 1) - np.clip(x - 0.367, 0, self.width)) / (1 - self.width)


class LongZipfian:
    terms = {"n": count(40_000, 60_000)}, lambda n: integers(1, n)

    def __init__(self, n):
        self.n, self.total = n, special.zeta(1.5) - special.zeta(1.5, n + 1)

    def pmf(self, k):
        return np.where((k >= 1) & (k <= self.n) & (k == np.floor(k)), k**-1.5 / self.total, 0)


class Levy:
    terms = {"c": positive(0.1, 10)}, interval(0, math.inf)

    def __init__(self, c):
        self.c = c

    def pdf(self, x):
        return np.where(x > 0, bell(np.sqrt(self.c / x)) * math.sqrt(self.c) / x**1.5, 0)

    def mean(self):
        return math.inf

    def sample(self, n, rng):
        return self.c / rng.standard_normal(n) ** 2


class Arcsine:
    terms = {"r": positive(0.1, 10)}, lambda r: interval(-r, r)

    def __init__(self, r):
        self.r = r

    def pdf(self, x):
        return 1 / math.pi / math.sqrt((self.r - x) * (self.r + x)) if abs(x) < self.r else 0.0

    def variance(self):
        return self.r**2 / 2


class PeakThatOnlyTheSourceShows:
    terms = {"rate": positive(0.5, 2)}, interval(0, math.inf)

    def __init__(self, rate):
        self.rate = rate

    def pdf(self, x):
        return (self.rate * np.exp(-self.rate * x) + bell((x - 7.123456789) / 1e-7) / 1e-7) / 2


class PeakThatOnlyTheObjectShows:
    terms = {"a": positive(200, 300), "b": positive(2, 3)}, LINE

    def __init__(self, a, b):
        self.peak = a * b

    def pdf(self, x):
        return (bell(x) + bell((x - self.peak) / 1e-4) / 1e-4) / 2


class TwoDistantPoissons:
    terms = {"rate": positive(2e4, 4e4)}, integers(0, math.inf)

    def __init__(self, rate):
        self.rate = rate

    def pmf(self, k):
        return (stats.poisson.pmf(k, 3) + stats.poisson.pmf(k, self.rate)) / 2

    def mean(self):
        return (3 + self.rate) / 2


class YuleSimon:
    terms = {"rho": positive(1.2, 1.8)}, integers(1, math.inf)

    def __init__(self, rho):
        self.rho = rho

    def pmf(self, k):
        return self.rho * special.beta(k, self.rho + 1)

    def variance(self):
        return math.inf


class PoleAtTheTop:
    """At a small b, floats cannot show where the mass near 1 lies."""

    terms = {"b": positive(0.05, 3)}, interval(0, 1)

    def __init__(self, b):
        self.b = b

    def cdf(self, x):
        return 1 - (1 - np.clip(x, 0, 1)) ** self.b

    def entropy(self):
        return 1 - 1 / self.b - math.log(self.b)


class WideLogNormalByQuantiles:
    terms = {"sigma": positive(0.2, 1.2)}, interval(0, math.inf)

    def __init__(self, sigma):
        self.sigma = sigma

    def ppf(self, q):
        return np.exp(self.sigma * special.ndtri(q))

    def variance(self):
        return math.expm1(self.sigma**2) * math.exp(self.sigma**2)


LAWS = [value for value in vars().values() if isinstance(value, type) and hasattr(value, "terms")]


@pytest.mark.parametrize("law", LAWS)
def test_every_method_is_judged_and_none_is_accused(law):
    checks = ["normalization", "consistency.integral", "moments", "sampling"]
    report = audit(distribution(*law.terms)(law), checks)
    assert [finding.message for finding in errors(report)] == []
    assert set(accounts(report).values()) == {"judged"}, str(report)
