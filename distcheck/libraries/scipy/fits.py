"""The `fit` of SciPy's continuous classic families, which is documented as maximum likelihood.

A family that has no location in the catalog is fitted with loc fixed at 0. With a free end of the support,
the likelihood often has no maximum at all.
"""

from dataclasses import replace

from distcheck.libraries.templates import each_of
from distcheck.model.implementation import FITTED_DENSITY, Implementation

SEARCH_MAY_FAIL = "SciPy documents that the search of fit may end at a local optimum, or fail altogether"
LOCATED = ("norm", "uniform", "laplace", "cauchy", "logistic", "gumbel_r", "truncnorm", "triang", "vonmises")
"""The families of the catalog whose loc is one of the catalog's parameters."""
SOLVED = (
    *("norm", "uniform", "laplace", "expon", "lognorm", "pareto", "halfnorm", "invgauss", "rayleigh"),
    *("gamma", "gumbel_r", "gumbel_l"),
)
"""The families whose fit, as it is called here, is a formula or the root of one equation, with no search."""
UNFITTED = each_of(
    {
        "levy_stable studentized_range kstwo nct recipinvgauss": "one fit can take seconds",
        "ksone erlang irwinhall": "its shape is a whole number, which the search cannot keep it",
    }
)
"""The families whose fit is not judged, with the reasons."""


def with_fit(binding: Implementation, family: str) -> Implementation:
    """The record with its `fit`. `family` is source such as "stats.gamma"."""
    name = family.removeprefix("stats.")
    if name in UNFITTED:
        return replace(binding, left_out=(*binding.left_out, "fit"))
    fit = f"{family}.fit({{x}})" if name in LOCATED else f"{family}.fit({{x}}, floc=0)"
    return replace(
        binding,
        templates={**binding.templates, "fit": fit},
        variants={**binding.variants, FITTED_DENSITY: f"{family}.logpdf({{x}}, *{fit})"},
        fits_by_likelihood=True,
        fit_caveat="" if name in SOLVED else SEARCH_MAY_FAIL,
    )
