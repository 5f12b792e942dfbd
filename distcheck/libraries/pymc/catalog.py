"""The families that PyMC has in the catalog's parameters.

Each row of BINDINGS says how to call one family, and gives its name in the catalog, its name in PyMC, its
arguments and the methods that it has. Its strings are templates of Python source, in which a name in braces
stands for a value: a parameter of the family, the points `{x}`, or the distribution object `{dist}`. An
`Exclusion` has a NumPy condition for the calls that are outside the library's range, and the reason.

The long strings are source too. They are run before the calls, and copied into reproducers.
"""

from dataclasses import replace
from typing import Any

from distcheck.domains import Count
from distcheck.libraries.conventions import AROUND, AT_POINTS, both_forms
from distcheck.libraries.numpy import NEGATIVE_BINOMIAL_RANGE, POISSON_RANGE, URN_RANGE
from distcheck.libraries.templates import only, spelled
from distcheck.model.implementation import Exclusion, Implementation

PRINCIPAL = '''
def principal(angle):
    """The same angle in [-pi, pi], which is the documented support."""
    return pt.where(abs(angle) > np.pi, (angle + np.pi) % (2 * np.pi) - np.pi, angle)
'''

EACH_MATRIX = '''
def each_matrix(function, x):
    """The density of a law of matrices takes one matrix."""
    return function(x) if x.ndim == 2 else pytensor.map(lambda x: each_matrix(function, x), x)[0]
'''

METHODS = spelled("pm.@({dist}, {x})", "logcdf", logpdf="logp", logsf="logccdf", ppf="icdf")
"""The template of each method. `spelled` puts PyMC's name of the method in place of `@`."""
EVERY = "logcdf logsf ppf"
VECTOR: dict[str, Any] = {"differentiable": False}
"""The fields of a family that has a vector or a matrix among its parameters."""
OPEN_INTERVAL = (Exclusion("(p == 0) | (p == 1)", "PyMC documents 0 < p < 1"),)
SOME_TRIALS = (Exclusion("n == 0", "PyMC documents n > 0"),)
WHOLE_VALUES = Exclusion(
    "x != np.floor(x)",
    "PyMC casts a discrete variable's values to integers, unless they are tensors already",
    AT_POINTS,
    warns=True,
)


def bind(family: str, name: str, args: str, methods: str = "", **more: Any) -> Implementation:
    """The row of a distribution, which has logp and draws beside `methods`."""
    chosen = only(METHODS, f"logpdf {methods}") | {"sample": f"pm.{name}.dist({args}, size={{dims}})"}
    more = {"batched": True, "differentiable": True} | more
    return Implementation(f"pymc.{name}", family, chosen, f"pm.{name}.dist({args})", **more)


def discrete(family: str, name: str, args: str, methods: str = "logcdf", **more: Any) -> Implementation:
    """The row of a discrete distribution, whose points and whole parameters are passed as integers."""
    more["limits"] = (*more.get("limits", ()), WHOLE_VALUES)
    return bind(family, name, args, methods, integers=("x", "n", "N", "K", "low", "high"), **more)


def of_matrices(family: str, name: str, args: str, **more: Any) -> Implementation:
    row = bind(family, name, args, batched=False, effort=0.02, helpers=EACH_MATRIX, **VECTOR, **more)
    density = "each_matrix(lambda x: pm.logp({dist}, x), {x})"
    return replace(row, templates={**row.templates, "logpdf": density})


_VON_MISES = bind(
    "VonMises",
    "VonMises",
    "{mu}, {kappa}",
    after={"sample": "around({value}, {mu})"},
    helpers=AROUND + "\n" + PRINCIPAL,
    limits=(Exclusion("kappa == 0", "VonMises checks that kappa > 0"),),
)

BINDINGS = (
    # `both_forms` makes one row by probabilities and one by logits, with that argument in place of `@`.
    *both_forms(discrete("Bernoulli", "Bernoulli", "@", limits=OPEN_INTERVAL), "p=@", "logit_p=@"),
    *both_forms(discrete("Binomial", "Binomial", "{n}, @", limits=OPEN_INTERVAL), "p=@", "logit_p=@"),
    *both_forms(discrete("Categorical", "Categorical", "@", **VECTOR), "p=@", "logit_p=@"),
    discrete("Poisson", "Poisson", "{rate}", limits=(POISSON_RANGE,)),
    discrete("Geometric", "Geometric", "{p}", "logcdf ppf"),
    discrete(
        "NegativeBinomial",
        "NegativeBinomial",
        "n={r}, p={p}",
        limits=(*OPEN_INTERVAL, NEGATIVE_BINOMIAL_RANGE),
    ),
    discrete(
        "Hypergeometric",
        "HyperGeometric",
        "{N}, {K}, {n}",
        methods="",
        limits=(URN_RANGE,),
        batched=False,
        differentiable=False,
    ),
    discrete("BetaBinomial", "BetaBinomial", "{alpha}, {beta}, {n}", methods=""),
    discrete("DiscreteUniform", "DiscreteUniform", "{low}, {high}", "logcdf ppf", differentiable=False),
    discrete(
        "Multinomial", "Multinomial", "{n}, {probs}", methods="", limits=SOME_TRIALS, effort=0.02, **VECTOR
    ),
    discrete(
        "DirichletMultinomial",
        "DirichletMultinomial",
        "{n}, {alpha}",
        methods="",
        limits=SOME_TRIALS,
        effort=0.02,
        **VECTOR,
    ),
    bind("Normal", "Normal", "{mu}, {sigma}", EVERY),
    bind("Exponential", "Exponential", "{rate}", EVERY),
    bind("Uniform", "Uniform", "{low}, {high}", EVERY),
    bind("Beta", "Beta", "{alpha}, {beta}", EVERY),
    bind("Gamma", "Gamma", "{shape}, {rate}", EVERY),
    bind("StudentT", "StudentT", "{df}", EVERY),
    bind("ChiSquared", "ChiSquared", "{df}", EVERY),
    bind("LogNormal", "LogNormal", "{mu}, {sigma}", EVERY),
    bind("Laplace", "Laplace", "{loc}, {scale}", EVERY),
    bind("Cauchy", "Cauchy", "{loc}, {scale}", EVERY),
    bind("Logistic", "Logistic", "{loc}, {scale}", EVERY),
    bind("Gumbel", "Gumbel", "{loc}, {scale}", EVERY),
    bind("Weibull", "Weibull", "{shape}, {scale}", EVERY),
    bind("Pareto", "Pareto", "{alpha}, {xm}", EVERY),
    bind("InverseGamma", "InverseGamma", "{shape}, {scale}", EVERY),
    bind("InverseGaussian", "Wald", "{mu}, {lam}", "logcdf logsf"),
    bind("HalfNormal", "HalfNormal", "{sigma}", EVERY),
    bind(
        "TruncatedNormal",
        "TruncatedNormal",
        "{mu}, {sigma}, lower={low}, upper={high}",
        "logcdf logsf",
        effort=0.25,
    ),
    bind("Triangular", "Triangular", "{low}, {high}, {peak}", EVERY),
    replace(_VON_MISES, templates={**_VON_MISES.templates, "logpdf": "pm.logp({dist}, principal({x}))"}),
    bind("MultivariateNormal", "MvNormal", "{mu}, {cov}", **VECTOR),
    bind("Dirichlet", "Dirichlet", "{alpha}", effort=0.02, **VECTOR),
    # PyMC documents the degrees of freedom as an integer.
    of_matrices("Wishart", "Wishart", "{df}, {scale}", integers=("df",), domains={"df": Count(example=4)}),
    of_matrices("MatrixNormal", "MatrixNormal", "{mu}, rowcov={rows}, colcov={columns}"),
    bind("MultivariateT", "MvStudentT", "{df}, mu={mu}, scale={shape}", effort=0.25, **VECTOR),
    Implementation(
        "pymc.LKJCorr",
        "LKJ",
        {"sample": "pm.LKJCorr.dist({dimension}, {eta}, return_matrix=True, size={dims})"},
        static=("dimension",),
        effort=0.02,
    ),
)
