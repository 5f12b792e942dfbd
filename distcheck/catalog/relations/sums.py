"""Sums and differences of independent draws.

Each `Construction` joins the catalog when it is made. It says that `combine` of independent draws from
`parts` has the law `result`. `combine` is NumPy source over the relation's parameters and the array `x`, each
row of which holds `count` draws. `side` names a family, and gives any of its parameters as a constant or as a
function of the relation's. The rest take the relation's values of the same names.
"""

import math

import numpy as np

from distcheck.catalog.relation import Construction
from distcheck.catalog.relations.common import (
    CHANCE,
    CHANCES,
    COVARIANCE,
    FEW,
    LOCATION,
    LOCATIONS,
    SCALE,
    SHAPE,
    TRIALS,
    side,
    using,
)
from distcheck.domains import Count, Positive

Construction(
    name="sum_of_bernoullis",
    statement="A sum of n Bernoulli draws is Binomial.",
    parameters={"n": Count(1, 20, example=5, single=None), "p": CHANCE},
    parts=side("Bernoulli"),
    count=using(lambda n: n),
    combine="x.sum(1)",
    result=side("Binomial"),
)

Construction(
    name="sum_of_binomials",
    statement="A sum of Binomial draws with one p is Binomial.",
    parameters={"k": FEW, "n": TRIALS, "p": CHANCE},
    parts=side("Binomial"),
    count=using(lambda k: k),
    combine="x.sum(1)",
    result=side("Binomial", n=lambda k, n: k * n),
)

Construction(
    name="sum_of_poissons",
    statement="A sum of Poisson draws is Poisson.",
    parameters={"k": FEW, "rate": SHAPE},
    parts=side("Poisson"),
    count=using(lambda k: k),
    combine="x.sum(1)",
    result=side("Poisson", rate=lambda k, rate: k * rate),
)

Construction(
    name="sum_of_geometrics",
    statement="The failures in r Geometric draws add up to a NegativeBinomial.",
    parameters={"r": FEW, "p": CHANCE},
    parts=side("Geometric"),
    count=using(lambda r: r),
    combine="x.sum(1) - r",
    result=side("NegativeBinomial"),
)

Construction(
    name="sum_of_negative_binomials",
    statement="A sum of NegativeBinomial draws with one p is NegativeBinomial.",
    parameters={"k": FEW, "r": TRIALS, "p": CHANCE},
    parts=side("NegativeBinomial"),
    count=using(lambda k: k),
    combine="x.sum(1)",
    result=side("NegativeBinomial", r=lambda k, r: k * r),
)

Construction(
    name="sum_of_categoricals",
    statement="The counts of n Categorical draws are Multinomial.",
    parameters={"n": FEW, "probs": CHANCES},
    parts=side("Categorical"),
    count=using(lambda n: n),
    combine="(x[..., None] == np.arange(len(probs))).sum(1)",
    result=side("Multinomial"),
)

Construction(
    name="sum_of_multinomials",
    statement="A sum of Multinomial draws with the same probabilities is Multinomial.",
    parameters={"k": FEW, "n": TRIALS, "probs": CHANCES},
    parts=side("Multinomial"),
    count=using(lambda k: k),
    combine="x.sum(1)",
    result=side("Multinomial", n=lambda k, n: k * n),
)

Construction(
    name="sum_of_normals",
    statement="A sum of Normal draws is Normal, and their variances add.",
    parameters={"k": FEW, "mu": LOCATION, "sigma": SCALE},
    parts=side("Normal"),
    count=using(lambda k: k),
    combine="x.sum(1)",
    result=side("Normal", mu=lambda k, mu: k * mu, sigma=lambda k, sigma: math.sqrt(k) * sigma),
)

Construction(
    name="sum_of_cauchys",
    statement="A sum of Cauchy draws is Cauchy, and their scales add.",
    parameters={"k": FEW, "loc": LOCATION, "scale": SCALE},
    parts=side("Cauchy"),
    count=using(lambda k: k),
    combine="x.sum(1)",
    result=side("Cauchy", loc=lambda k, loc: k * loc, scale=lambda k, scale: k * scale),
)

Construction(
    name="sum_of_exponentials",
    statement="A sum of k Exponential draws is a Gamma with shape k.",
    parameters={"k": FEW, "rate": SCALE},
    parts=side("Exponential"),
    count=using(lambda k: k),
    combine="x.sum(1)",
    result=side("Gamma", shape=lambda k: k),
)

Construction(
    name="sum_of_gammas",
    statement="A sum of Gamma draws with one rate is Gamma.",
    parameters={"k": FEW, "shape": SHAPE, "rate": SCALE},
    parts=side("Gamma"),
    count=using(lambda k: k),
    combine="x.sum(1)",
    result=side("Gamma", shape=lambda k, shape: k * shape),
)

Construction(
    name="sum_of_chi_squareds",
    statement="A sum of ChiSquared draws is ChiSquared.",
    parameters={"k": FEW, "df": SHAPE},
    parts=side("ChiSquared"),
    count=using(lambda k: k),
    combine="x.sum(1)",
    result=side("ChiSquared", df=lambda k, df: k * df),
)

Construction(
    name="sum_of_inverse_gaussians",
    statement="A sum of two InverseGaussian draws is InverseGaussian(2 mu, 4 lam).",
    parameters={
        "mu": Positive(0.2, 2, example=1.5, single=None),
        "lam": Positive(0.1, 2.5, example=0.8, single=None),
    },
    parts=side("InverseGaussian"),
    count=using(lambda: 2),
    combine="x.sum(1)",
    result=side("InverseGaussian", mu=lambda mu: 2 * mu, lam=lambda lam: 4 * lam),
)

Construction(
    name="sum_of_uniforms",
    statement="A sum of two Uniform draws is Triangular.",
    parameters={"high": SCALE},
    parts=side("Uniform", low=0.0),
    count=using(lambda: 2),
    combine="x.sum(1)",
    result=side("Triangular", low=0.0, peak=lambda high: high, high=lambda high: 2 * high),
)

Construction(
    name="sum_of_squared_normals",
    statement="A sum of k squared standard Normal draws is ChiSquared(k).",
    parameters={"k": FEW},
    parts=side("Normal", mu=0.0, sigma=1.0),
    count=using(lambda k: k),
    combine="(x**2).sum(1)",
    result=side("ChiSquared", df=lambda k: k),
)

Construction(
    name="sum_of_multivariate_normals",
    statement="A sum of MultivariateNormal draws is MultivariateNormal.",
    parameters={"k": FEW, "mu": LOCATIONS, "cov": COVARIANCE},
    parts=side("MultivariateNormal"),
    count=using(lambda k: k),
    combine="x.sum(1)",
    result=side(
        "MultivariateNormal",
        mu=lambda k, mu: np.multiply(k, mu).tolist(),
        cov=lambda k, cov: np.multiply(k, cov).tolist(),
    ),
)

Construction(
    name="sum_of_outer_products",
    statement="The scatter matrix of centred MultivariateNormal draws is Wishart.",
    parameters={"extra": FEW, "cov": COVARIANCE},
    parts=side("MultivariateNormal", mu=lambda cov: [0.0] * len(cov)),
    count=using(lambda extra, cov: len(cov) + extra),
    combine="x.swapaxes(1, 2) @ x",
    result=side("Wishart", df=lambda extra, cov: len(cov) + extra, scale=lambda cov: cov),
)

Construction(
    name="sum_of_wisharts",
    statement="A sum of two Wishart draws with one scale is Wishart.",
    parameters={"extra": SHAPE, "scale": COVARIANCE},
    parts=side("Wishart", df=lambda extra, scale: len(scale) + extra),
    count=using(lambda: 2),
    combine="x.sum(1)",
    result=side("Wishart", df=lambda extra, scale: 2 * (len(scale) + extra)),
)

Construction(
    name="difference_of_exponentials",
    statement="The difference of two Exponential draws is Laplace.",
    parameters={"rate": SCALE},
    parts=side("Exponential"),
    count=using(lambda: 2),
    combine="x[:, 0] - x[:, 1]",
    result=side("Laplace", loc=0.0, scale=lambda rate: 1 / rate),
)

Construction(
    name="difference_of_gumbels",
    statement="The difference of two Gumbel draws is Logistic.",
    parameters={"loc": LOCATION, "scale": SCALE},
    parts=side("Gumbel"),
    count=using(lambda: 2),
    combine="x[:, 0] - x[:, 1]",
    result=side("Logistic", loc=0.0),
)
