"""The samplers of numpy.random.Generator and RandomState. NumPy has no densities.

Each row of BINDINGS says how to call one family of the catalog. Its strings are templates of Python source,
in which a name in braces stands for a value: a parameter of the family, the seeded generator `{rng}`, or the
shape `{dims}` of the draws. A `conversion` derives the library's parameters from the catalog's. An
`Exclusion` has a NumPy condition for the calls that are outside the library's range, and the reason.

The later tables serve an audit of the whole library. Some rows there are in NumPy's own parameters, and state
their exact law in the language of `reference=`.
"""

import ctypes
from dataclasses import replace
from typing import Any

from distcheck.domains import Domain, Positive, Scale, positive, probability
from distcheck.libraries.conventions import ANGLES, AROUND, SCALE, WIDTH, in_own_parameters
from distcheck.libraries.library import Library
from distcheck.model.implementation import Exclusion, Implementation, Runtime
from distcheck.model.words import NotJudged

# SciPy and PyMC draw with these samplers, so their tables use the same limits.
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
LAST_PROBABILITY = Exclusion(
    "n * abs(1 - np.sum(probs[:-1]) - probs[-1]) > 1e-9",
    "multinomial documents that it replaces the last probability with what the others leave",
)


def sampler(
    family: str, name: str, args: str, form: str = "@", batched: bool = True, **more: Any
) -> Implementation:
    """The row of a sampler. If NumPy has only the standard law, `form` shifts and scales its draw, `@`."""
    draw = form.replace("@", f"{{rng}}.{name}({args}, size={{dims}})")
    more.setdefault("dtype", "float64")
    return Implementation(f"numpy.random.Generator.{name}", family, {"sample": draw}, batched=batched, **more)


def in_float32(family: str, name: str, args: str, form: str, **more: Any) -> Implementation:
    """The row of one of the few samplers that have separate code for float32."""
    return sampler(family, name, args + "dtype=np.float32", form, batched=False, dtype="float32", **more)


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
    sampler("Multinomial", "multinomial", "{n}, {probs}", limits=(LAST_PROBABILITY,)),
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
    Implementation(
        "numpy.random.Generator.standard_cauchy",
        "Cauchy",
        {"sample": "{loc} + {scale} * {rng}.standard_cauchy({dims})"},
        dtype="float64",
    ),
    sampler("Logistic", "logistic", "{loc}, {scale}"),
    sampler("Gumbel", "gumbel", "{loc}, {scale}"),
    sampler("Weibull", "weibull", "{shape}", form="{scale} * @"),
    sampler("Pareto", "pareto", "{alpha}", form="{xm} * (@ + 1)"),
    sampler("InverseGaussian", "wald", "{mu}, {lam}"),
    sampler("Triangular", "triangular", "{low}, {peak}, {high}"),
    sampler(
        "VonMises", "vonmises", "{mu}, {kappa}", after={"sample": "around({value}, {mu})"}, helpers=AROUND
    ),
    sampler("MultivariateNormal", "multivariate_normal", "{mu}, {cov}", batched=False),
    sampler("Dirichlet", "dirichlet", "{alpha}", batched=False),
    in_float32("Normal", "standard_normal", "", "{mu} + {sigma} * @"),
    in_float32("Exponential", "standard_exponential", "", "@ / {rate}"),
    in_float32("Uniform", "random", "", "{low} + {width} * @", conversion=WIDTH),
    in_float32("Gamma", "standard_gamma", "{shape}, ", "@ / {rate}"),
)

# The rest is audited only with the whole library.

DEGREES = positive(0.1, 100)
NONCENTRALITY = Positive(0.01, 100, example=4, boundary=(0,), single=None)


def law(name: str, args: str, reference: str, **ranges: Domain) -> Implementation:
    """The row of a sampler in its own parameters, with its exact law."""
    return in_own_parameters(sampler("", name, args), reference, **ranges)


def from_an_urn(method: str) -> Implementation:
    """The row of multivariate_hypergeometric with one of its two algorithms."""
    limit = Exclusion(
        "np.sum(colors) >= 10**9" if method == "marginals" else "np.sum(colors) > 10**7",
        "multivariate_hypergeometric documents a total below 10**9, and for count an array of that length",
    )
    binding = sampler(
        "MultivariateHypergeometric",
        "multivariate_hypergeometric",
        f"{{colors}}, {{n}}, method={method!r}",
        batched=False,
        limits=(limit,),
        effort=1 if method == "marginals" else 0.05,
    )
    return replace(binding, name=f"{binding.name}({method})")


def in_float64(family: str, name: str, args: str, form: str, remark: str = "", **more: Any) -> Implementation:
    """The row of a sampler of a standard law in float64. `remark` tells two rows of one sampler apart."""
    binding = sampler(family, name, args + "dtype=np.float64", form, batched=False, **more)
    return replace(binding, name=binding.name + remark)


IN_BOTH_CLASSES = (
    law("power", "{a}", "PowerFunction(a, 1)", a=Positive()),
    law("rayleigh", "{sigma}", "Rayleigh(sigma)", sigma=Scale()),
    law("logseries", "{p}", "Logarithmic(p)", p=probability(0.001, 0.999)),
    law(
        "noncentral_chisquare",
        "{df}, {nonc}",
        "NoncentralChiSquared(df, nonc)",
        df=DEGREES,
        nonc=NONCENTRALITY,
    ),
    law(
        "noncentral_f",
        "{dfnum}, {dfden}, {nonc}",
        "NoncentralF(dfnum, dfden, nonc)",
        dfnum=DEGREES,
        dfden=positive(1, 100),
        nonc=NONCENTRALITY,
    ),
)
"""The remaining samplers that Generator and RandomState both have."""
ONLY_GENERATOR = (
    from_an_urn("marginals"),
    from_an_urn("count"),
    in_float64("Normal", "standard_normal", "", "{mu} + {sigma} * @"),
    in_float64("Exponential", "standard_exponential", "", "@ / {rate}"),
    in_float64("Exponential", "standard_exponential", "method='inv', ", "@ / {rate}", remark="(inv)"),
    in_float64("Uniform", "random", "", "{low} + {width} * @", conversion=WIDTH),
    in_float64("Gamma", "standard_gamma", "{shape}, ", "@ / {rate}"),
)


LONG_BITS = 8 * ctypes.sizeof(ctypes.c_long)
"""RandomState's integers are C longs, which have 32 bits on Windows and 64 on most other systems."""


def legacy_limits(bits: int) -> dict[str, tuple[Exclusion, ...]]:
    """The limits of RandomState's samplers, which are not Generator's, where a C long has so many bits."""
    end, reason = f"2**{bits - 1}", f"RandomState's integers are C longs, which have {bits} bits here"

    def arguments(too_large: str) -> Exclusion:
        return Exclusion(too_large, reason)

    def draws(too_large: str) -> tuple[Exclusion, ...]:
        """A sampler that overflows does not complain, so it is still judged.

        With 64 bits, the check of draws itself makes that a warning.
        """
        return (Exclusion(too_large, reason, warns=True),) if bits < 64 else ()

    return {
        "binomial": (arguments(f"n >= {end}"),),
        "multinomial": (arguments(f"n >= {end}"), LAST_PROBABILITY),
        "randint": (arguments(f"(low < -({end})) | (high >= {end})"),),
        "hypergeometric": (
            arguments(f"N >= {end}"),
            Exclusion("n == 0", "RandomState documents nsample as at least 1"),
        ),
        "poisson": (
            Exclusion(
                f"rate >= {end} - 1 - 10 * np.sqrt({end} - 1.0)",
                "RandomState's poisson documents a ValueError within 10 sigma of its largest integer",
            ),
        ),
        # Each condition holds wherever more than one draw in 10**12 could be too large.
        "geometric": draws(f"30 / p >= {end}"),
        "negative_binomial": draws(f"(r + 10 * np.sqrt(r) + 40) / p >= {end}"),
        "zipf": draws(f"(s - 1) * {bits - 1} < 40"),
    }


UNBATCHED = ("multinomial",)
"""RandomState documents these samplers for a single count and a single vector, and not for batches."""


def legacy(binding: Implementation) -> Implementation:
    """The same sampler in RandomState, which keeps older algorithms.

    It draws from our bit generator, so that different seeds give it different streams.
    """
    draw = binding.templates["sample"].replace("{rng}", "np.random.RandomState({rng}.bit_generator)")
    draw = draw.replace(".integers(", ".randint(").replace(", endpoint=True", " + 1")
    name = binding.name.replace("Generator", "RandomState").replace(".integers", ".randint")
    member = name.rpartition(".")[2]
    return replace(
        binding,
        name=name,
        templates={**binding.templates, "sample": draw},
        limits=legacy_limits(LONG_BITS).get(member, ()),
        batched=binding.batched and member not in UNBATCHED,
    )


LIBRARY = Library(
    Runtime(forks=True),
    BINDINGS,
    dtypes=("float64", "float32"),
    notes=(
        "Samplers of a standard law are shifted and scaled, as NumPy's documentation shows.",
        "pareto draws from the Lomax law, so 1 is added before scaling, as its documentation says.",
        NotJudged("Not judged: shuffle, permutation, bytes and the bit generators themselves."),
        ANGLES,
    ),
    prefix="numpy.random.",
    members="[f'numpy.random.{kind}.{name}' for kind in ('Generator', 'RandomState') "
    "for name in dir(getattr(np.random, kind)) if name[0] != '_']",
    ignored="bit_generator bytes get_state permutation permuted seed set_state shuffle spawn",
    left_out={
        "RandomState.rand RandomState.randn RandomState.random RandomState.random_sample "
        "RandomState.random_integers RandomState.tomaxint RandomState.standard_normal "
        "RandomState.standard_exponential RandomState.standard_gamma": (
            "it is another form of a sampler that is audited"
        )
    },
    others=(
        *IN_BOTH_CLASSES,
        *ONLY_GENERATOR,
        *(legacy(each) for each in (*BINDINGS, *IN_BOTH_CLASSES) if each.dtype == "float64"),
    ),
)
