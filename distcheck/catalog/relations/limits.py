"""Limits, each with a bound that is proven at every finite step.

Each `Limit` joins the catalog when it is made. It says that at each n in `steps`, the cdfs of `approximant`
and `limit` differ by no more than `bound`. The step n counts as one of the relation's parameters. `side`
names a family, and gives any of its parameters as a constant or as a function of the relation's. The rest
take the relation's values of the same names.
"""

import math

from distcheck.catalog.relation import Limit
from distcheck.catalog.relations.common import CHANCE, side
from distcheck.domains import Count, Positive, Scale

BERRY_ESSEEN = 0.4748
"""Shevtsova's constant for sums of identically distributed terms."""

STEPS = (10, 30, 100, 300, 1000)
SHORT_STEPS = (4, 10, 25, 100, 250)

Limit(
    name="binomial_to_poisson",
    statement="Binomial(n, rate / n) tends to Poisson(rate).",
    parameters={"rate": Positive(1, 8, example=3, single=None)},
    steps=STEPS,
    approximant=side("Binomial", p=lambda n, rate: rate / n),
    limit=side("Poisson"),
    bound=lambda n, rate: min(rate, rate**2) / n,
    theorem="Barbour and Hall: min(p, n p^2)",
    total_variation=True,
)

Limit(
    name="negative_binomial_to_poisson",
    statement="A NegativeBinomial with a fixed mean tends to a Poisson as r = n grows.",
    parameters={"rate": Positive(1, 8, example=3, single=None)},
    steps=(10, 25, 60, 200, 500),
    approximant=side("NegativeBinomial", r=lambda n: n, p=lambda n, rate: n / (n + rate)),
    limit=side("Poisson"),
    bound=lambda n, rate: min(rate, rate**2) / n,
    theorem="Barbour, Holst and Janson, for a mixed Poisson law: min(rate, rate^2) / n",
    total_variation=True,
)

Limit(
    name="hypergeometric_to_binomial",
    statement="Draws without replacement from n copies of an urn tend to a Binomial.",
    parameters={
        "draws": Count(2, 10, example=4, single=None),
        "good": Count(1, 5, example=2, single=None),
        "bad": Count(1, 5, example=3, single=None),
    },
    steps=(6, 12, 25, 50, 100),
    approximant=side(
        "Hypergeometric",
        N=lambda n, good, bad: n * (good + bad),
        K=lambda n, good: n * good,
        n=lambda draws: draws,
    ),
    limit=side("Binomial", n=lambda draws: draws, p=lambda good, bad: good / (good + bad)),
    bound=lambda n, draws, good, bad: (draws - 1) / (n * (good + bad) - 1),
    theorem="Ehm: (draws - 1) / (N - 1)",
    total_variation=True,
)

Limit(
    name="beta_binomial_to_binomial",
    statement="BetaBinomial(trials, n p, n (1 - p)) tends to Binomial(trials, p).",
    parameters={"trials": Count(2, 6, example=4, single=None), "p": CHANCE},
    steps=(30, 70, 150, 400, 1000),
    approximant=side(
        "BetaBinomial", n=lambda trials: trials, alpha=lambda n, p: n * p, beta=lambda n, p: n * (1 - p)
    ),
    limit=side("Binomial", n=lambda trials: trials),
    bound=lambda n, trials, p: trials * (trials - 1) / (2 * n),
    theorem="A union bound on Polya's urn ever giving an added ball: trials (trials - 1) / (2 n)",
    total_variation=True,
)

Limit(
    name="binomial_to_normal",
    statement="Binomial(n, p) approaches the Normal with its mean and variance.",
    parameters={"p": CHANCE},
    steps=STEPS,
    approximant=side("Binomial"),
    limit=side("Normal", mu=lambda n, p: n * p, sigma=lambda n, p: math.sqrt(n * p * (1 - p))),
    bound=lambda n, p: BERRY_ESSEEN * (p**2 + (1 - p) ** 2) / math.sqrt(n * p * (1 - p)),
    theorem=f"Berry and Esseen: {BERRY_ESSEEN} (p^2 + q^2) / sqrt(n p q), with q = 1 - p",
)

# Split into ever more Poisson terms, the sum of their third absolute moments tends to the total rate.
Limit(
    name="poisson_to_normal",
    statement="Poisson(n rate) approaches the Normal with its mean and variance.",
    parameters={"rate": Positive(0.5, 4, single=None)},
    steps=SHORT_STEPS,
    approximant=side("Poisson", rate=lambda n, rate: n * rate),
    limit=side("Normal", mu=lambda n, rate: n * rate, sigma=lambda n, rate: math.sqrt(n * rate)),
    bound=lambda n, rate: BERRY_ESSEEN / math.sqrt(n * rate),
    theorem=f"Berry and Esseen: {BERRY_ESSEEN} / sqrt(n rate)",
)

# 12 / e - 2 is the third absolute central moment of a standard Exponential.
Limit(
    name="gamma_to_normal",
    statement="Gamma(n, rate) approaches the Normal with its mean and variance.",
    parameters={"rate": Scale(1, 10)},
    steps=STEPS,
    approximant=side("Gamma", shape=lambda n: n),
    limit=side("Normal", mu=lambda n, rate: n / rate, sigma=lambda n, rate: math.sqrt(n) / rate),
    bound=lambda n, rate: BERRY_ESSEEN * (12 / math.e - 2) / math.sqrt(n),
    theorem=f"Berry and Esseen: {BERRY_ESSEEN} (12 / e - 2) / sqrt(n)",
)

Limit(
    name="student_t_to_normal",
    statement="StudentT(n df) tends to the standard Normal.",
    parameters={"df": Positive(1, 4, single=None)},
    steps=SHORT_STEPS,
    approximant=side("StudentT", df=lambda n, df: n * df),
    limit=side("Normal", mu=0.0, sigma=1.0),
    bound=lambda n, df: 0.16 / (n * df),
    theorem="Pinelis, from 4 degrees of freedom up: 0.16 / (n df)",
)
