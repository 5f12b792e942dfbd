"""One-to-one images of a single variable.

Each `Identity` joins the catalog when it is made. It says that if X has the law `left`, then `point` of X has
the law `right`. `point` is NumPy source over `x` and the relation's parameters, and is `x` itself by default.
`log_jacobian` is source for the log of the size of its derivative. `side` names a family, and gives any of
its parameters as a constant or as a function of the relation's. The rest take the relation's values of the
same names.
"""

from distcheck.catalog.relation import Identity
from distcheck.catalog.relations.common import (
    CHANCE,
    LOCATION,
    OTHER_SHAPE,
    POWER,
    SCALE,
    SHAPE,
    TRIALS,
    side,
)
from distcheck.domains import Positive

Identity(
    name="normal_standardised",
    statement="(X - mu) / sigma is standard Normal for a Normal X.",
    parameters={"mu": LOCATION, "sigma": SCALE},
    left=side("Normal"),
    right=side("Normal", mu=0.0, sigma=1.0),
    point="(x - mu) / sigma",
    log_jacobian="-np.log(sigma)",
)

Identity(
    name="laplace_standardised",
    statement="(X - loc) / scale is standard Laplace for a Laplace X.",
    parameters={"loc": LOCATION, "scale": SCALE},
    left=side("Laplace"),
    right=side("Laplace", loc=0.0, scale=1.0),
    point="(x - loc) / scale",
    log_jacobian="-np.log(scale)",
)

Identity(
    name="gamma_rescaled",
    statement="2 rate X is ChiSquared(2 shape) for a Gamma X.",
    parameters={"shape": SHAPE, "rate": SCALE},
    left=side("Gamma"),
    right=side("ChiSquared", df=lambda shape: 2 * shape),
    point="2 * rate * x",
    log_jacobian="np.log(2 * rate)",
)

Identity(
    name="inverse_gaussian_rescaled",
    statement="X / mu is InverseGaussian(1, lam / mu) for an InverseGaussian X.",
    parameters={"mu": Positive(0.5, 5, single=None), "lam": Positive(0.5, 5, example=3, single=None)},
    left=side("InverseGaussian"),
    right=side("InverseGaussian", mu=1.0, lam=lambda mu, lam: lam / mu),
    point="x / mu",
    log_jacobian="-np.log(mu)",
)

Identity(
    name="binomial_reflected",
    statement="The failures in Binomial(n, p) trials are Binomial(n, 1 - p).",
    parameters={"n": TRIALS, "p": CHANCE},
    left=side("Binomial"),
    right=side("Binomial", p=lambda p: 1 - p),
    point="n - x",
    decreasing=True,
)

Identity(
    name="beta_binomial_reflected",
    statement="n - X is BetaBinomial with its shapes swapped, for a BetaBinomial X.",
    parameters={"n": TRIALS, "alpha": SHAPE, "beta": OTHER_SHAPE},
    left=side("BetaBinomial"),
    right=side("BetaBinomial", alpha=lambda beta: beta, beta=lambda alpha: alpha),
    point="n - x",
    decreasing=True,
)

Identity(
    name="beta_reflected",
    statement="1 - X is Beta with its shapes swapped, for a Beta X.",
    parameters={"alpha": SHAPE, "beta": OTHER_SHAPE},
    left=side("Beta"),
    right=side("Beta", alpha=lambda beta: beta, beta=lambda alpha: alpha),
    point="1 - x",
    decreasing=True,
)

Identity(
    name="von_mises_reflected",
    statement="-X is VonMises about -mu for a VonMises X.",
    parameters={"mu": Positive(0.1, 3, single=None), "kappa": SHAPE},
    left=side("VonMises"),
    right=side("VonMises", mu=lambda mu: -mu),
    point="-x",
    decreasing=True,
)

Identity(
    name="exp_of_normal",
    statement="exp(X) is LogNormal for a Normal X.",
    parameters={"mu": LOCATION, "sigma": Positive(0.1, 3, single=None)},
    left=side("Normal"),
    right=side("LogNormal"),
    point="np.exp(x)",
    log_jacobian="x",
)

Identity(
    name="exp_of_exponential",
    statement="xm exp(X) is Pareto for an Exponential X.",
    parameters={"alpha": POWER, "xm": SCALE},
    left=side("Exponential", rate=lambda alpha: alpha),
    right=side("Pareto"),
    point="xm * np.exp(x)",
    log_jacobian="np.log(xm) + x",
)

Identity(
    name="log_of_exponential",
    statement="loc - scale log(X) is Gumbel for a standard Exponential X.",
    parameters={"loc": LOCATION, "scale": SCALE},
    left=side("Exponential", rate=1.0),
    right=side("Gumbel"),
    point="loc - scale * np.log(x)",
    log_jacobian="np.log(scale / x)",
    decreasing=True,
)

Identity(
    name="power_of_exponential",
    statement="scale X^(1 / shape) is Weibull for a standard Exponential X.",
    parameters={"shape": POWER, "scale": SCALE},
    left=side("Exponential", rate=1.0),
    right=side("Weibull"),
    point="scale * x ** (1 / shape)",
    log_jacobian="np.log(scale / shape) + (1 / shape - 1) * np.log(x)",
)

Identity(
    name="log_of_uniform",
    statement="-log(X) / rate is Exponential for a standard Uniform X.",
    parameters={"rate": SCALE},
    left=side("Uniform", low=0.0, high=1.0),
    right=side("Exponential"),
    point="-np.log(x) / rate",
    log_jacobian="-np.log(rate * x)",
    decreasing=True,
)

Identity(
    name="logit_of_uniform",
    statement="loc + scale log(X / (1 - X)) is Logistic for a standard Uniform X.",
    parameters={"loc": LOCATION, "scale": SCALE},
    left=side("Uniform", low=0.0, high=1.0),
    right=side("Logistic"),
    point="loc + scale * np.log(x / (1 - x))",
    log_jacobian="np.log(scale / (x * (1 - x)))",
)

Identity(
    name="power_of_uniform",
    statement="X^(1 / alpha) is Beta(alpha, 1) for a standard Uniform X.",
    parameters={"alpha": SHAPE},
    left=side("Uniform", low=0.0, high=1.0),
    right=side("Beta", beta=1.0),
    point="x ** (1 / alpha)",
    log_jacobian="(1 / alpha - 1) * np.log(x) - np.log(alpha)",
)

Identity(
    name="square_of_half_normal",
    statement="(X / sigma)^2 is ChiSquared(1) for a HalfNormal X.",
    parameters={"sigma": SCALE},
    left=side("HalfNormal"),
    right=side("ChiSquared", df=1.0),
    point="(x / sigma) ** 2",
    log_jacobian="np.log(2 * x / sigma**2)",
)

Identity(
    name="odds_of_beta",
    statement="The odds of a Beta X, times beta / alpha, are F(2 alpha, 2 beta).",
    parameters={"alpha": SHAPE, "beta": OTHER_SHAPE},
    left=side("Beta"),
    right=side("F", d1=lambda alpha: 2 * alpha, d2=lambda beta: 2 * beta),
    point="beta / alpha * x / (1 - x)",
    log_jacobian="np.log(beta / alpha) - 2 * np.log(1 - x)",
)

Identity(
    name="reciprocal_of_gamma",
    statement="1 / X is InverseGamma for a Gamma X, with the rate as its scale.",
    parameters={"shape": SHAPE, "rate": SCALE},
    left=side("Gamma"),
    right=side("InverseGamma", scale=lambda rate: rate),
    point="1 / x",
    log_jacobian="-2 * np.log(x)",
    decreasing=True,
)

Identity(
    name="reciprocal_of_f",
    statement="1 / X is F(d2, d1) for an F(d1, d2) X.",
    parameters={"d1": SHAPE, "d2": OTHER_SHAPE},
    left=side("F"),
    right=side("F", d1=lambda d2: d2, d2=lambda d1: d1),
    point="1 / x",
    log_jacobian="-2 * np.log(x)",
    decreasing=True,
)

Identity(
    name="reciprocal_of_pareto",
    statement="xm / X is Beta(alpha, 1) for a Pareto X.",
    parameters={"alpha": POWER, "xm": SCALE},
    left=side("Pareto"),
    right=side("Beta", beta=1.0),
    point="xm / x",
    log_jacobian="np.log(xm) - 2 * np.log(x)",
    decreasing=True,
)
