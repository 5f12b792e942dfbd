"""The other samplers of numpy.random.Generator, and those of RandomState."""

import math
from dataclasses import replace
from typing import Any

from distcheck.adapters import numpy
from distcheck.adapters.conventions import WIDTH
from distcheck.adapters.rest import Whole
from distcheck.adapters.rest.shared import POSITIVE, RAYLEIGH, with_law
from distcheck.adapters.table import Binding, Conversion, Exclusion
from distcheck.domains import Positive, positive, probability
from distcheck.model.spaces import integers

# Each is a Poisson mixture of the central law, as NumPy's documentation gives it.
NONCENTRAL = """
import math

lgamma, j = np.vectorize(math.lgamma, "d"), np.arange(200)


def mixed(logs, nonc):
    weights = np.where(j, j * np.log(nonc / 2), 0) - nonc / 2 - lgamma(j + 1)
    top = np.max(logs + weights, axis=-1)
    return top + np.log(np.sum(np.exp(logs + weights - top[..., None]), axis=-1))


def chisquare(x, df, nonc):
    a, x = df / 2 + j, np.expand_dims(x, -1)
    return mixed((a - 1) * np.log(x / 2) - x / 2 - np.log(2) - lgamma(a), nonc)


def f(x, dfnum, dfden, nonc):
    a, b, x = dfnum / 2 + j, dfden / 2, np.expand_dims(x, -1)
    odds, beta = dfnum * x / dfden, lgamma(a) + lgamma(b) - lgamma(a + b)
    return mixed(a * np.log(odds) - (a + b) * np.log1p(odds) - np.log(x) - beta, nonc)
"""
DEGREES = positive(0.1, 100)
NONCENTRALITY = Positive(0.01, 100, 4, (0,), None)
"""At 100, the terms beyond the 200 of NONCENTRAL weigh less than 1e-50."""


def uncatalogued(name: str, law: str, **more: Any) -> Binding:
    args = ", ".join(f"{{{parameter}}}" for parameter in more["domains"])
    return with_law(numpy.sampler("", name, args, **more), law)


def colour(method: str) -> Binding:
    """The middle colour of three, whose count is hypergeometric."""
    urn = "[({N} - {K}) // 2, {K}, ({N} - {K} + 1) // 2]"
    limit = Exclusion(
        "N >= 10**9" if method == "marginals" else "N > 10**7",
        "multivariate_hypergeometric documents a total below 10**9, and for count an array of that length",
    )
    args = f"{urn}, {{n}}, method={method!r}"
    effort = 1 if method == "marginals" else 0.05
    binding = numpy.sampler(
        "Hypergeometric",
        "multivariate_hypergeometric",
        args,
        "@[:, 1]",
        False,
        limits=(limit,),
        effort=effort,
    )
    return replace(binding, name=f"{binding.name}({method})")


def standard(family: str, name: str, args: str, form: str, remark: str = "", **more: Any) -> Binding:
    binding = numpy.sampler(family, name, args + "dtype=np.float64", form, False, **more)
    return replace(binding, name=binding.name + remark)


GENERATOR = (
    numpy.sampler("Beta", "power", "{a}", conversion=Conversion({"a": "alpha"}, {"alpha": "a", "beta": "1"})),
    numpy.sampler("Weibull", "rayleigh", "{sigma}", conversion=RAYLEIGH),
    uncatalogued(
        "logseries",
        "{x} * np.log({p}) - np.log(-np.log1p(-{p}) * {x})",
        domains={"p": probability(0.001, 0.999)},
        support=integers(1, math.inf),
    ),
    uncatalogued(
        "noncentral_chisquare",
        "chisquare({x}, {df}, {nonc})",
        domains={"df": DEGREES, "nonc": NONCENTRALITY},
        support=POSITIVE,
        helpers=NONCENTRAL,
    ),
    uncatalogued(
        "noncentral_f",
        "f({x}, {dfnum}, {dfden}, {nonc})",
        domains={"dfnum": DEGREES, "dfden": positive(1, 100), "nonc": NONCENTRALITY},
        support=POSITIVE,
        helpers=NONCENTRAL,
    ),
)
ONLY_GENERATOR = (
    colour("marginals"),
    colour("count"),
    standard("Normal", "standard_normal", "", "{mu} + {sigma} * @"),
    standard("Exponential", "standard_exponential", "", "@ / {rate}"),
    standard("Exponential", "standard_exponential", "method='inv', ", "@ / {rate}", "(inv)"),
    standard("Uniform", "random", "", "{low} + {width} * @", conversion=WIDTH),
    standard("Gamma", "standard_gamma", "{shape}, ", "@ / {rate}"),
)


LEGACY_LIMITS = {"hypergeometric": (Exclusion("n == 0", "RandomState documents nsample as at least 1"),)}
UNBATCHED = ("multinomial",)
"""RandomState documents one count and one vector for these."""


def legacy(binding: Binding) -> Binding:
    """RandomState keeps algorithms of its own. On our bit generator, no two seeds give it one stream."""
    draw = binding.methods["sample"].replace("{rng}", "np.random.RandomState({rng}.bit_generator)")
    draw = draw.replace(".integers(", ".randint(").replace(", endpoint=True", " + 1")
    name = binding.name.replace("Generator", "RandomState").replace(".integers", ".randint")
    member = name.rpartition(".")[2]
    return replace(
        binding,
        name=name,
        methods={**binding.methods, "sample": draw},
        limits=(*binding.limits, *LEGACY_LIMITS.get(member, ())),
        batched=binding.batched and member not in UNBATCHED,
    )


WHOLE = Whole(
    "numpy.random",
    members="[f'{kind}.{name}' for kind in ('Generator', 'RandomState') "
    "for name in dir(getattr(np.random, kind)) if name[0] != '_']",
    ignored="bit_generator bytes get_state permutation permuted seed set_state shuffle spawn",
    left_out={
        "RandomState.rand RandomState.randn RandomState.random RandomState.random_sample "
        "RandomState.random_integers RandomState.tomaxint RandomState.standard_normal "
        "RandomState.standard_exponential RandomState.standard_gamma": (
            "it is another form of a sampler that is audited"
        )
    },
    bindings=(
        *GENERATOR,
        *ONLY_GENERATOR,
        *(legacy(each) for each in (*numpy.BINDINGS, *GENERATOR) if "float64" in each.dtypes),
    ),
    notes=("power and rayleigh are judged as a Beta and a Weibull with one shape fixed.",),
)
