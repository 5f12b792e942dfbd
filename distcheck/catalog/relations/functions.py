"""Order statistics, ratios and other functions of independent draws that are not one-to-one.

Each `Construction` joins the catalog when it is made. It says that `combine` of independent draws from
`parts` has the law `result`. `combine` is NumPy source over the relation's parameters and the array `x`, each
row of which holds `count` draws. `side` names a family, and gives any of its parameters as a constant or as a
function of the relation's. The rest take the relation's values of the same names.
"""

import math

from distcheck.catalog.relation import Construction
from distcheck.catalog.relations.common import (
    CHANCE,
    COVARIANCE,
    FEW,
    LOCATION,
    LOCATIONS,
    POWER,
    SCALE,
    SHAPE,
    side,
    using,
)
from distcheck.domains import Count, Positive, Probability, Real

# At these rates, all 32 waits end before time 1 with probability under 1e-15.
Construction(
    name="exponential_waits",
    statement="The number of Exponential waits that end within unit time is Poisson.",
    parameters={"rate": Positive(0.5, 5, single=None)},
    parts=side("Exponential"),
    count=using(lambda: 32),
    combine="(x.cumsum(1) <= 1).sum(1)",
    result=side("Poisson"),
)

Construction(
    name="correlated_normals",
    statement="mu + sqrt(cov) z is MultivariateNormal for a vector z of standard Normal draws.",
    parameters={"mu": LOCATIONS, "cov": COVARIANCE},
    parts=side("Normal", mu=0.0, sigma=1.0),
    count=using(lambda mu: len(mu)),
    combine="mu + x @ np.linalg.cholesky(cov).T",
    result=side("MultivariateNormal"),
)

Construction(
    name="minimum_of_exponentials",
    statement="The least of k Exponential draws is Exponential with k times the rate.",
    parameters={"k": FEW, "rate": SCALE},
    parts=side("Exponential"),
    count=using(lambda k: k),
    combine="x.min(1)",
    result=side("Exponential", rate=lambda k, rate: k * rate),
)

Construction(
    name="minimum_of_geometrics",
    statement="The least of k Geometric draws is Geometric.",
    parameters={"k": FEW, "p": Probability(0.05, 0.7, boundary=(), single=None)},
    parts=side("Geometric"),
    count=using(lambda k: k),
    combine="x.min(1)",
    result=side("Geometric", p=lambda k, p: 1 - (1 - p) ** k),
)

Construction(
    name="minimum_of_weibulls",
    statement="The least of k Weibull draws is Weibull.",
    parameters={"k": FEW, "shape": POWER, "scale": SCALE},
    parts=side("Weibull"),
    count=using(lambda k: k),
    combine="x.min(1)",
    result=side("Weibull", scale=lambda k, shape, scale: scale / k ** (1 / shape)),
)

Construction(
    name="minimum_of_paretos",
    statement="The least of k Pareto draws is Pareto with k times the alpha.",
    parameters={"k": FEW, "alpha": POWER, "xm": SCALE},
    parts=side("Pareto"),
    count=using(lambda k: k),
    combine="x.min(1)",
    result=side("Pareto", alpha=lambda k, alpha: k * alpha),
)

Construction(
    name="maximum_of_gumbels",
    statement="The greatest of k Gumbel draws is Gumbel, moved up by scale log(k).",
    parameters={"k": FEW, "loc": LOCATION, "scale": SCALE},
    parts=side("Gumbel"),
    count=using(lambda k: k),
    combine="x.max(1)",
    result=side("Gumbel", loc=lambda k, loc, scale: loc + scale * math.log(k)),
)

Construction(
    name="order_statistic_of_uniforms",
    statement="The a-th least of a + b - 1 standard Uniform draws is Beta(a, b).",
    parameters={"a": FEW, "b": Count(1, 4, example=2, single=None)},
    parts=side("Uniform", low=0.0, high=1.0),
    count=using(lambda a, b: a + b - 1),
    combine="np.sort(x, 1)[:, a - 1]",
    result=side("Beta", alpha=lambda a: a, beta=lambda b: b),
)

Construction(
    name="ratio_of_normals",
    statement="The ratio of two centred Normal draws is standard Cauchy.",
    parameters={"sigma": SCALE},
    parts=side("Normal", mu=0.0),
    count=using(lambda: 2),
    combine="x[:, 0] / x[:, 1]",
    result=side("Cauchy", loc=0.0, scale=1.0),
)

Construction(
    name="studentised_normal",
    statement="A centred Normal draw over the root mean square of df others is StudentT.",
    parameters={"df": FEW, "sigma": SCALE},
    parts=side("Normal", mu=0.0),
    count=using(lambda df: df + 1),
    combine="x[:, 0] / np.sqrt((x[:, 1:] ** 2).mean(1))",
    result=side("StudentT"),
)

Construction(
    name="ratio_of_chi_squareds",
    statement="A ChiSquared draw over the mean of k others is F(df, k df).",
    parameters={"k": FEW, "df": SHAPE},
    parts=side("ChiSquared"),
    count=using(lambda k: k + 1),
    combine="x[:, 0] / x[:, 1:].mean(1)",
    result=side("F", d1=lambda df: df, d2=lambda k, df: k * df),
)

Construction(
    name="share_of_gammas",
    statement="One Gamma draw's share of the sum of k is Beta.",
    parameters={"k": FEW, "shape": SHAPE, "rate": SCALE},
    parts=side("Gamma"),
    count=using(lambda k: k),
    combine="x[:, 0] / x.sum(1)",
    result=side("Beta", alpha=lambda shape: shape, beta=lambda k, shape: (k - 1) * shape),
)

Construction(
    name="normalised_gammas",
    statement="Gamma draws divided by their sum are Dirichlet.",
    parameters={"k": FEW, "shape": SHAPE, "rate": SCALE},
    parts=side("Gamma"),
    count=using(lambda k: k),
    combine="x / x.sum(1, keepdims=True)",
    result=side("Dirichlet", alpha=lambda k, shape: [shape] * k),
)

Construction(
    name="product_of_log_normals",
    statement="A product of two LogNormal draws is LogNormal.",
    parameters={
        "mu": Real(-3, 3, example=2, single=None),
        "sigma": Positive(0.1, 2, example=0.7, single=None),
    },
    parts=side("LogNormal"),
    count=using(lambda: 2),
    combine="x[:, 0] * x[:, 1]",
    result=side("LogNormal", mu=lambda mu: 2 * mu, sigma=lambda sigma: math.sqrt(2) * sigma),
)

Construction(
    name="absolute_normal",
    statement="The absolute value of a centred Normal draw is HalfNormal.",
    parameters={"sigma": SCALE},
    parts=side("Normal", mu=0.0),
    combine="np.abs(x[:, 0])",
    result=side("HalfNormal"),
)

Construction(
    name="absolute_laplace",
    statement="The absolute value of a centred Laplace draw is Exponential.",
    parameters={"scale": SCALE},
    parts=side("Laplace", loc=0.0),
    combine="np.abs(x[:, 0])",
    result=side("Exponential", rate=lambda scale: 1 / scale),
)

Construction(
    name="square_of_student_t",
    statement="The square of a StudentT draw is F(1, df).",
    parameters={"df": Positive(1, 50, example=3, single=None)},
    parts=side("StudentT"),
    combine="x[:, 0] ** 2",
    result=side("F", d1=1.0, d2=lambda df: df),
)

Construction(
    name="exponential_rounded_up",
    statement="An Exponential draw, rounded up, is Geometric.",
    parameters={"p": CHANCE},
    parts=side("Exponential", rate=lambda p: -math.log1p(-p)),
    combine="np.floor(x[:, 0]) + 1",
    result=side("Geometric"),
)
