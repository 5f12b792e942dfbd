"""The rest of PyMC, for an audit of the whole library.

Each row gives the name of a distribution, its arguments, its exact law in the language of `reference=`, and
the methods that it has. A name in braces is a parameter, which has the usual range for that name unless the
row gives another.
"""

from dataclasses import replace

from distcheck.domains import Domain, count, positive, real
from distcheck.libraries.conventions import AT_POINTS, in_own_parameters
from distcheck.libraries.pymc.catalog import EVERY, bind, discrete
from distcheck.libraries.ranges import LOCATION, SPREAD
from distcheck.libraries.templates import fill
from distcheck.model.implementation import Exclusion, Implementation
from distcheck.model.spaces import ordered

TAILS = "logcdf logsf"
WEIGHTS = "[{weight}, 1 - {weight}]"
CUTPOINTS = ordered(LOCATION, 3)
EFFORT = 0.25
"""The share of the usual draws that we take, since many of these samplers are graphs of several others."""

EVALUATED = '''
def evaluated(function, x, *params):
    """Build the graph anew at each call, from the values of the inputs, and evaluate it."""

    def run(*values):
        return function(*values).eval().astype(x.dtype)

    types = [each.type for each in (x, *params)]
    return pytensor.compile.ops.FromFunctionOp(run, types, [x.type], None)(x, *params)
'''


def law(name: str, args: str, reference: str, methods: str = "", **ranges: Domain) -> Implementation:
    """The row of a distribution, which has logp and draws beside `methods`."""
    return in_own_parameters(bind("", name, args, methods, effort=EFFORT), reference, **ranges)


def counts(name: str, args: str, reference: str, methods: str = "logcdf", **ranges: Domain) -> Implementation:
    """The same for a discrete distribution."""
    return in_own_parameters(discrete("", name, args, methods, effort=EFFORT), reference, **ranges)


def ordinal(name: str, args: str, reference: str) -> Implementation:
    """The row of a law of categories, whose probabilities come from a vector of cutpoints."""
    return replace(counts(name, args, reference, cuts=CUTPOINTS), differentiable=False)


def on(base: str, row: Implementation) -> Implementation:
    """One of the rows of a wrapper, which `base` tells apart."""
    return replace(row, name=f"{row.name}({base})", batched=False)


def at_constants(row: Implementation) -> Implementation:
    """The logcdf of a row as `.eval()` gives it for plain numbers.

    PyTensor works out a graph of constants before it rewrites formulas such as log(erfc(x)) into stable
    ones, so the tails can differ from those in a model.
    """
    names = ["x", *row.domains]
    call = fill(row.templates["logcdf"], dist=row.build)
    function = f"lambda {', '.join(names)}: {fill(call, **{name: name for name in names})}"
    template = f"evaluated({function}, {', '.join('{' + name + '}' for name in names)})"
    return replace(
        row,
        name=f"{row.name}(constants)",
        templates={"logcdf": template},
        build="",
        helpers=EVALUATED,
        batched=False,
        differentiable=False,
    )


FAMILIES = (
    law("AsymmetricLaplace", "{kappa}, {mu}, {b}", "AsymmetricLaplace(mu, 1 / b, kappa)", kappa=SPREAD),
    replace(
        law(
            "ExGaussian", "{mu}, {sigma}, nu={nu}", "ExGaussian(mu, sigma, nu)", TAILS, nu=positive(0.05, 10)
        ),
        limits=(
            Exclusion(
                "nu <= 0.05 * sigma",
                "ExGaussian's source takes a normal law in its place there, on purpose",
                AT_POINTS,
                warns=True,
            ),
        ),
    ),
    law("HalfCauchy", "{scale}", "HalfCauchy(scale)", EVERY),
    law("HalfStudentT", "{nu}, {sigma}", "HalfStudentT(nu, sigma)", "ppf"),
    # It takes only constants, so this row has no parameters.
    law("Interpolated", "np.array([0.0, 1, 3, 7]), np.array([0.0, 2, 2, 0])", "Trapezoidal(0, 1, 3, 7)"),
    law("Kumaraswamy", "{a}, {b}", "Kumaraswamy(a, b)", EVERY),
    law("LogitNormal", "{mu}, {sigma}", "LogitNormal(mu, sigma)", EVERY),
    law("Moyal", "{mu}, {sigma}", "Moyal(mu, sigma)", EVERY),
    law("Rice", "{nu}, {sigma}", "Rice(nu, sigma)", nu=SPREAD),
    law("SkewNormal", "{alpha}, {mu}, {sigma}", "SkewNormal(mu, sigma, alpha)", alpha=real(-10, 10)),
    law("SkewStudentT", "{a}, {b}, mu={mu}, sigma={sigma}", "mu + sigma * JonesFaddySkewT(a, b)", EVERY),
    counts("DiscreteWeibull", "{p}, {beta}", "DiscreteWeibull(p, beta)", beta=positive(0.5, 5)),
    ordinal("OrderedLogistic", "{mu}, {cuts}", "OrderedLogistic(mu, cuts)"),
    ordinal(
        "OrderedProbit",
        "{mu}, {cuts}",
        "Categorical([ndtr(cuts[0] - mu), ndtr(cuts[1] - mu) - ndtr(cuts[0] - mu), "
        "ndtr(cuts[2] - mu) - ndtr(cuts[1] - mu), ndtr(mu - cuts[2])])",
    ),
    # PyMC's weight is that of the part other than the extra zeros.
    counts("ZeroInflatedPoisson", "{weight}, {rate}", "ZeroInflatedPoisson(1 - weight, rate)"),
    counts("ZeroInflatedBinomial", "{weight}, {n}, {p}", "ZeroInflatedBinomial(1 - weight, n, p)"),
    counts(
        "ZeroInflatedNegativeBinomial",
        "{weight}, {mean}, {alpha}",
        "ZeroInflatedNegativeBinomial(1 - weight, alpha, alpha / (mean + alpha))",
    ),
    counts("HurdlePoisson", "{weight}, {rate}", "HurdlePoisson(1 - weight, rate)", methods=""),
    counts(
        "HurdleNegativeBinomial",
        "{weight}, n={r}, p={p}",
        "HurdleNegativeBinomial(1 - weight, r, p)",
        methods="",
    ),
    law("HurdleGamma", "{weight}, {shape}, {rate}", "HurdleGamma(1 - weight, shape, rate)"),
    law("HurdleLogNormal", "{weight}, {mu}, {sigma}", "HurdleLogNormal(1 - weight, mu, sigma)"),
    replace(
        law(
            "NormalMixture",
            f"{WEIGHTS}, [{{mu}}, {{loc}}], [{{sigma}}, {{scale}}]",
            "mixture([Normal(mu, sigma), Normal(loc, scale)], [weight, 1 - weight])",
            TAILS,
        ),
        batched=False,
    ),
)

WRAPPERS = (
    on(
        "Gamma",
        law(
            "Truncated",
            "pm.Gamma.dist({shape}, 1), {low}, {high}",
            "truncate(Gamma(shape, 1), low, high)",
            TAILS,
            shape=positive(0.5, 5),
            low=positive(0.1, 2),
            high=positive(3, 20),
        ),
    ),
    on(
        "heavy tail",
        law(
            "Truncated",
            "pm.Cauchy.dist({loc}, {scale}), lower={low}",
            "truncate(Cauchy(loc, scale), low, inf)",
            TAILS,
        ),
    ),
    on(
        "Geometric",
        counts(
            "Truncated",
            "pm.Geometric.dist({p}), {low}, {high}",
            "truncate(Geometric(p), low, high)",
            low=count(1, 4),
            high=count(5, 20),
        ),
    ),
    on(
        "Normal",
        law(
            "Censored",
            "pm.Normal.dist({mu}, {sigma}), {low}, {high}",
            "censor(Normal(mu, sigma), low, high)",
            TAILS,
        ),
    ),
    on(
        "heavy tail",
        law("Censored", "pm.StudentT.dist({nu}), {low}, None", "censor(StudentT(nu), low, inf)", TAILS),
    ),
    on(
        "Poisson",
        counts(
            "Censored",
            "pm.Poisson.dist({rate}), {low}, {high}",
            "censor(Poisson(rate), low, high)",
            low=count(1, 4),
            high=count(5, 20),
        ),
    ),
    on(
        "heavy tail",
        law(
            "Mixture",
            f"{WEIGHTS}, [pm.Normal.dist({{mu}}, {{sigma}}), pm.Cauchy.dist({{loc}}, {{scale}})]",
            "mixture([Normal(mu, sigma), Cauchy(loc, scale)], [weight, 1 - weight])",
            TAILS,
        ),
    ),
    on(
        "counts",
        counts(
            "Mixture",
            f"{WEIGHTS}, [pm.Poisson.dist({{rate}}), pm.Geometric.dist({{p}})]",
            "mixture([Poisson(rate), Geometric(p)], [weight, 1 - weight])",
        ),
    ),
)

OTHERS = (*FAMILIES, *(at_constants(row) for row in FAMILIES if "logsf" in row.templates), *WRAPPERS)

LEFT_OUT = {
    "AR EulerMaruyama GARCH11 GaussianRandomWalk MvGaussianRandomWalk MvStudentTRandomWalk RandomWalk": (
        "it is a law of sequences, which its user builds from other distributions"
    ),
    "Flat HalfFlat ICAR": "it is an improper prior, whose density has no finite total",
    "DiracDelta": "it has one value",
    "PolyaGamma": "it only calls the separate package polyagamma, and no reference states its series",
    "CAR KroneckerNormal OrderedMultinomial": (
        "it is a special case of a family of vectors, to which the search cannot be confined"
    ),
    "LKJCholeskyCov StickBreakingWeights ZeroSumNormal": (
        "it is a law of vectors that the catalog lacks, and it has no binding"
    ),
}
