"""numpy.random.Generator, which only draws."""

from typing import Any

from distcheck.adapters.conventions import ANGLES, AROUND, SCALE, WIDTH
from distcheck.adapters.table import Adapter, Binding, Exclusion

POISSON_RANGE = Exclusion(
    "rate > 9.2233720e18", "NumPy's poisson documents a ValueError within 10 sigma of 2**63", ("sample",)
)
NEGATIVE_BINOMIAL_RANGE = Exclusion(
    "(1 - p) * (r + 10 * np.sqrt(r)) > 9.2233720e18 * p",
    "NumPy's negative_binomial documents a ValueError where its Poisson rate could come near 2**63",
    ("sample",),
)
URN_RANGE = Exclusion(
    "(K >= 10**9) | (N - K >= 10**9)", "NumPy's hypergeometric documents counts below 10**9", ("sample",)
)


def sampler(family: str, name: str, args: str, form: str = "@", batched: bool = True, **more: Any) -> Binding:
    """`form` places the draw, `@`, where NumPy has only the standard law."""
    draw = form.replace("@", f"{{rng}}.{name}({args}, size={{dims}})")
    more.setdefault("dtypes", ("float64",))
    return Binding(f"numpy.random.Generator.{name}", family, {"sample": draw}, batched=batched, **more)


def single(family: str, name: str, args: str, form: str, **more: Any) -> Binding:
    """One of the few samplers that have separate code for float32."""
    return sampler(family, name, args + "dtype=np.float32", form, False, dtypes=("float32",), **more)


BINDINGS = (
    sampler("Binomial", "binomial", "{n}, {p}"),
    sampler("Poisson", "poisson", "{rate}", limits=(POISSON_RANGE,)),
    sampler("Geometric", "geometric", "{p}"),
    sampler("NegativeBinomial", "negative_binomial", "{r}, {p}", limits=(NEGATIVE_BINOMIAL_RANGE,)),
    sampler("Hypergeometric", "hypergeometric", "{K}, {N} - {K}, {n}", limits=(URN_RANGE,)),
    sampler(
        "DiscreteUniform",
        "integers",
        "{low}, {high}, endpoint=True",
        limits=(Exclusion("(low < -(2**63)) | (high >= 2**63)", "integers documents its draws as int64"),),
    ),
    sampler("Zipf", "zipf", "{s}"),
    sampler("Categorical", "choice", "len({probs}), p={probs}", batched=False),
    sampler(
        "Multinomial",
        "multinomial",
        "{n}, {probs}",
        limits=(
            Exclusion(
                "n * abs(1 - np.sum(probs[:-1]) - probs[-1]) > 1e-9",
                "multinomial documents that it replaces the last probability with what the others leave",
            ),
        ),
    ),
    sampler("Normal", "normal", "{mu}, {sigma}"),
    sampler("Exponential", "exponential", "{scale}", conversion=SCALE),
    sampler("Uniform", "uniform", "{low}, {high}"),
    sampler("Beta", "beta", "{alpha}, {beta}"),
    sampler("Gamma", "gamma", "{shape}, {scale}", conversion=SCALE),
    sampler("StudentT", "standard_t", "{df}"),
    sampler("ChiSquared", "chisquare", "{df}"),
    sampler("F", "f", "{d1}, {d2}"),
    sampler("LogNormal", "lognormal", "{mu}, {sigma}"),
    sampler("Laplace", "laplace", "{loc}, {scale}"),
    Binding(
        "numpy.random.Generator.standard_cauchy",
        "Cauchy",
        {"sample": "{loc} + {scale} * {rng}.standard_cauchy({dims})"},
        dtypes=("float64",),
    ),
    sampler("Logistic", "logistic", "{loc}, {scale}"),
    sampler("Gumbel", "gumbel", "{loc}, {scale}"),
    sampler("Weibull", "weibull", "{shape}", "{scale} * @"),
    sampler("Pareto", "pareto", "{alpha}", "{xm} * (@ + 1)"),
    sampler("InverseGaussian", "wald", "{mu}, {lam}"),
    sampler("Triangular", "triangular", "{low}, {peak}, {high}"),
    sampler(
        "VonMises", "vonmises", "{mu}, {kappa}", after={"sample": "around({value}, {mu})"}, helpers=AROUND
    ),
    sampler("MultivariateNormal", "multivariate_normal", "{mu}, {cov}", batched=False),
    sampler("Dirichlet", "dirichlet", "{alpha}", batched=False),
    single("Normal", "standard_normal", "", "{mu} + {sigma} * @"),
    single("Exponential", "standard_exponential", "", "@ / {rate}"),
    single("Uniform", "random", "", "{low} + {width} * @", conversion=WIDTH),
    single("Gamma", "standard_gamma", "{shape}, ", "@ / {rate}"),
)

ADAPTER = Adapter(
    setup="",
    dtypes=("float64", "float32"),
    bindings=BINDINGS,
    forks=True,
    notes=(
        "Samplers of a standard law are shifted and scaled, as NumPy's documentation shows.",
        "pareto draws from the Lomax law, so 1 is added before scaling, as its documentation says.",
        "Not judged: shuffle, permutation, bytes and the bit generators themselves.",
        ANGLES,
    ),
)
