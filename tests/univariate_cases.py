"""Parameters at which the univariate families are tested, in the order of each family's own."""

import math

from flint import arb

from distcheck.catalog import FAMILIES
from distcheck.catalog.reference import Reference

INF = math.inf

# Two per family, with four finite moments. The first one's support lies within the second one's.
MODERATE = {
    "Bernoulli": [(0.3,), (0.85,)],
    "Binomial": [(10, 0.3), (25, 0.85)],
    "Poisson": [(4.5,), (0.2,)],
    "Geometric": [(0.3,), (0.85,)],
    "NegativeBinomial": [(5.5, 0.6), (0.7, 0.8)],
    "Hypergeometric": [(50, 20, 10), (30, 22, 19)],
    "BetaBinomial": [(10, 2, 5), (23, 3.5, 0.4)],
    "DiscreteUniform": [(3, 10), (-4, 17)],
    "Zipf": [(17,), (24.5,)],
    "Normal": [(3, 2), (-1, 0.7)],
    "HalfNormal": [(2,), (0.3,)],
    "Exponential": [(4,), (0.3,)],
    "Laplace": [(3, 2), (-1, 0.7)],
    "Cauchy": [(3, 2), (-1, 0.7)],
    "Logistic": [(3, 2), (-1, 0.7)],
    "Gumbel": [(3, 2), (-1, 2.7)],
    "Uniform": [(3, 7), (-1, 9.5)],
    "Triangular": [(3, 5, 10), (-2, 6, 7)],
    "Beta": [(2, 5), (7.5, 1.25)],
    "Gamma": [(3, 2), (1.5, 0.3)],
    "ChiSquared": [(5,), (2.5,)],
    "InverseGamma": [(9, 2), (12.5, 0.3)],
    "StudentT": [(9,), (14.5,)],
    "F": [(5, 20), (3.5, 31)],
    "LogNormal": [(2, 0.5), (-1, 0.3)],
    "Weibull": [(2, 4), (1.3, 0.7)],
    "Pareto": [(9, 2), (12.5, 0.3)],
    "InverseGaussian": [(2, 3), (0.4, 7)],
    "TruncatedNormal": [(3, 2, 2, 7), (1, 0.5, -INF, -0.5)],
    "VonMises": [(0.75, 2), (-2, 9)],
}

BOUNDARY = {
    "Bernoulli": [(0,), (1,)],
    "Binomial": [(10, 0), (10, 1), (0, 0.3), (1, 0.5)],
    "Poisson": [(0,)],
    "Geometric": [(1,)],
    "NegativeBinomial": [(2.5, 1), (1, 0.5)],
    "Hypergeometric": [(1, 1, 1), (9, 0, 4), (9, 9, 4), (9, 4, 9), (2, 1, 1), (3, 1, 2), (4, 2, 2)],
    "BetaBinomial": [(0, 2, 5), (1, 2, 5), (6, 1, 1), (6, 0.5, 0.25), (6, 0.5, 3), (2, 0.5, 0.1)],
    "DiscreteUniform": [(3, 3)],
    "Triangular": [(3, 3, 10), (3, 10, 10)],
    "Beta": [(1, 1), (1, 3), (3, 1)],
    "Gamma": [(1, 2)],
    "ChiSquared": [(2,)],
    "F": [(2, 21)],
    "Weibull": [(1, 4)],
    "TruncatedNormal": [(3, 2, -INF, INF), (3, 2, 3, INF), (0, 1, -2, 2)],
    "VonMises": [(1, 0)],
}

# Each way of computing a tail is reached, and so are shapes and counts far outside the ordinary.
HARD = {
    "Bernoulli": [(1e-300,)],
    "Binomial": [(700, 0.4), (100_000, 0.999), (10**17, 1e-17), (10**15, 0.3), (40, 1e-200)],
    "Poisson": [(721,), (1e5,), (1e-300,), (1e18,)],
    "Geometric": [(1e-5,), (1e-40,)],
    "NegativeBinomial": [(0.01, 1e-5), (150, 0.01), (1e15, 1 - 1e-15), (1e-30, 0.5), (300, 1e-20)],
    "Hypergeometric": [(3000, 1000, 700), (10**18, 10**9, 3 * 10**9)],
    "BetaBinomial": [(300, 0.01, 0.02), (300, 1e15, 2e15), (40, 1e-40, 3), (40, 3, 1e-40)],
    "DiscreteUniform": [(-(10**18), 10**18)],
    "Zipf": [(1.1,), (1 + 2**-52,), (300,)],
    "Normal": [(1e6, 1e-6), (0, 1e-310), (-1e300, 1e300)],
    "HalfNormal": [(1e-300,)],
    "Exponential": [(1e300,)],
    "Laplace": [(1e6, 1e-6)],
    "Cauchy": [(0, 1e-300)],
    "Logistic": [(1e6, 1e-6)],
    "Gumbel": [(1e6, 1e-6)],
    "Uniform": [(-1e308, 1e308), (1, 1 + 2**-50)],
    "Triangular": [(0, 1e-30, 1e20)],
    "Beta": [(0.01, 0.02), (99, 140), (101, 300), (1e5, 0.5), (1e15, 3e15), (1e-40, 1e-30), (3, 1e17)],
    "Gamma": [(0.01, 2), (99, 1), (101, 3), (1e5, 1e-6), (1e15, 1), (1e-40, 1)],
    "ChiSquared": [(0.5,), (3000,)],
    "InverseGamma": [(0.1, 2), (700, 1e6)],
    "StudentT": [(0.1,), (1,), (1e5,), (1e18,)],
    "F": [(0.5, 0.7), (300, 400), (1e17, 3)],
    "LogNormal": [(-10, 5), (700, 1e-9)],
    "Weibull": [(0.1, 2), (1e9, 3)],
    "Pareto": [(0.1, 2), (1e12, 3)],
    "InverseGaussian": [(100, 0.01), (1, 1e12)],
    "TruncatedNormal": [(0, 1, 39, 40), (0, 2, 1e9, INF), (5, 1, -300.01, -300), (0, 1e12, 1, 2)],
    "VonMises": [(0, 26), (3, 1e5), (0, 1e18), (0, 1e-20)],
}


def cases(*tables):
    return [(name, values) for table in tables for name, rows in table.items() for values in rows]


def label(value):
    return value if isinstance(value, str) else ",".join(f"{number:.3g}" for number in value)


def named(name, values):
    return dict(zip(FAMILIES[name].parameters, values, strict=True))


def reference(name, values):
    return Reference(FAMILIES[name], named(name, values))


def points(exact, z_scores):
    """Points at these distances from the centre, then on and next to the edges, and outside."""
    centre, width = exact.resolve(lambda spec: [arb(value) for value in spec.bulk()], 2)
    low, high = exact.support
    xs = [centre + width * z for z in z_scores]
    if exact.family.discrete:
        xs = [math.floor(x) for x in xs] + [low - 1, low, low + 0.5, low + 1, high - 1, high, high + 1]
    else:
        xs += [low - 1, low, high, high + 1, math.nextafter(low, INF), math.nextafter(high, -INF)]
    return sorted({float(x) for x in xs if abs(x) < 1.7e308})
