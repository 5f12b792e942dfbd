"""How SciPy's objects are read and called: frozen distributions, multivariate ones and random variables.

SciPy has three interfaces. A *classic* family such as stats.gamma gives a *frozen* distribution when it is
called with its shapes. A multivariate family does likewise, with methods of its own. The newer *random
variable* classes, such as stats.Normal, have other names for most methods.

`ScipyAdapter` tells which of these an object is, and gives the *templates* for it: the source of a call of
each method, with names in braces for the values. The base class describes what each of its methods is for.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from distcheck.domains import Domain, Support
from distcheck.errors import UsageError
from distcheck.libraries import constraints
from distcheck.libraries.adapter import GENERATOR, Adapter, Authorship, Dialect, Specimen, users_classes
from distcheck.libraries.scipy import classic, members
from distcheck.libraries.scipy.catalog import (
    MULTIVARIATE,
    REFUSED,
    RVS,
    classic_methods,
    densities,
    variable_methods,
)
from distcheck.model.implementation import Implementation

VECTORS: dict[str, constraints.Bounds | str] = {
    "multivariate_normal": constraints.LINE,
    "multivariate_t": constraints.LINE,
    "multinomial": constraints.COUNTS,
    "multivariate_hypergeom": constraints.COUNTS,
    "dirichlet": "Simplex",
    "vonmises_fisher": "Sphere",
}
"""SciPy's laws of vectors state no support, so this gives the bounds of each entry or names the surface."""


def _kind(built: Any) -> str:
    """The name of the object's class without "_frozen". A multivariate family goes by that name."""
    return type(built).__name__.removesuffix("_frozen")


def _is_variable(built: Any) -> bool:
    """Whether it belongs to the random variable classes, such as stats.Normal."""
    return hasattr(built, "icdf")


def _vector_methods(built: Any, discrete: bool) -> dict[str, str]:
    """The templates of those methods that a law of vectors outside the catalog has."""
    statistics = {"mean": "mean", "variance": "var", "covariance": "cov", "entropy": "entropy"}
    return {
        **{m: f"{{dist}}.{name}({{x}})" for m, name in densities(discrete).items() if hasattr(built, name)},
        **{m: f"{{dist}}.{name}()" for m, name in statistics.items() if callable(getattr(built, name, None))},
        **RVS,
    }


def _methods(name: str, built: Any, discrete: bool) -> tuple[dict[str, str], dict[str, str]]:
    """The templates for an object, and what restores the axes that SciPy squeezes out of their answers."""
    kind = _kind(built)
    if kind in MULTIVARIATE:
        return MULTIVARIATE[kind]
    if kind in VECTORS:
        return _vector_methods(built, discrete), {"sample": "{value}.reshape({size}, -1)"}
    if _is_variable(built):
        # The kurtosis of a Mixture takes no `convention`.
        return variable_methods(discrete) | {"kurtosis": "{dist}.kurtosis() - 3"}, {}
    if not hasattr(built, "ppf") or (hasattr(built, "freeze") and built.numargs):
        raise UsageError(f"{name} gives a {kind}: return a frozen one, such as stats.gamma(shape)")
    if discrete != classic.is_discrete(built):
        said, given = ("discrete", "continuous") if discrete else ("continuous", "discrete")
        raise UsageError(f"{name} is declared as {said}, but gives a {given} distribution")
    return {m: call for m, call in classic_methods("{dist}", "", discrete).items() if m != "moment"}, {}


class ScipyAdapter(Adapter):
    """A user may declare a classic family as an instance, such as stats.gamma, or as the class of one."""

    library = "scipy"
    bases = (*Adapter.bases, "rv_continuous", "rv_discrete")
    validates = REFUSED
    guesses_domains = True

    def parameters(self, name: str, subject: Any) -> dict[str, Domain]:
        family, _ = self.maker(subject)
        return classic.shapes(family) if classic.is_family(family) else {}

    def support(self, built: Any) -> Support | None:
        """The support that a distribution states. Its ends are NaN at parameters that the family refuses."""
        if _kind(built) in VECTORS:
            return constraints.vectors(VECTORS[_kind(built)], np.size(built.rvs(random_state=0)))
        if not hasattr(built, "support"):
            return None
        low, high = map(float, built.support())
        return Support(low, high, classic.is_discrete(built))

    def adapt(self, implementation: Implementation, specimen: Specimen) -> Implementation:
        templates, after = _methods(implementation.name, specimen.built, specimen.discrete)
        if not (implementation.family or implementation.reference):  # Nothing else then says what it is.
            templates = {method: call for method, call in templates.items() if method != "support"}
        return replace(implementation, templates=templates, after=after)

    def dialect(self, built: Any) -> Dialect:
        logpdf = f"dist.{densities(classic.is_discrete(built))['logpdf']}(point)"
        if _is_variable(built):
            return Dialect(f"dist.sample(size, rng={GENERATOR})", logpdf)
        draw_shape = np.shape(built.rvs(random_state=0))
        if classic.is_frozen(built):  # Its `size` must include the shape of its parameters.
            return Dialect(f"dist.rvs((size, *{draw_shape}), {GENERATOR})", logpdf)
        # Some multivariate laws give a single draw as an array of one row.
        event_shape = draw_shape[1:] if draw_shape[:1] == (1,) else draw_shape
        return Dialect(f"dist.rvs(size, {GENERATOR}).reshape(size, *{event_shape})", logpdf)

    def member_parameters(self, name: str, member: Any, given: Mapping[str, Domain]) -> dict[str, Domain]:
        if not classic.is_family(member):
            raise UsageError("it is no classic family, and distcheck has no recipe for its parameters")
        return members.shapes(member) | dict(given)

    def member_arguments(self, member: Any, domains: Mapping[str, Domain]) -> str:
        return ", ".join(f"{{{name}}}" for name in domains)

    def adapt_member(self, implementation: Implementation, specimen: Specimen) -> Implementation:
        if classic.is_family(specimen.subject):
            return members.with_templates(implementation, specimen.built, specimen.discrete)
        return self.adapt(implementation, specimen)

    def is_distribution(self, value: Any) -> bool:
        return classic.is_family_class(value) if isinstance(value, type) else super().is_distribution(value)

    def is_family(self, value: Any) -> bool:
        return isinstance(value, type) or classic.is_family(value)

    def is_discrete(self, built: Any) -> bool:
        return classic.is_discrete(built)

    def log_density(self, built: Any, x: Any) -> Any:
        return getattr(built, densities(classic.is_discrete(built))["logpdf"])(x)

    def name(self, subject: Any) -> str:
        if classic.is_family(subject):
            return str(subject.name)
        return classic.as_call(subject) if classic.is_frozen(subject) else super().name(subject)

    def maker(self, subject: Any) -> tuple[Any, str]:
        if classic.is_family_class(subject):  # Its instance is the family, which takes the shapes.
            return subject(), "@()"
        return subject, "@"

    def rebuilt(self, built: Any, variable: str) -> str | None:
        source = classic.as_source(built) if classic.is_frozen(built) else None
        return source and f"from scipy import stats\n{variable} = stats.{source}"

    def authorship(self, built: Any, templates: Mapping[str, str]) -> Authorship:
        if not classic.is_frozen(built):
            return super().authorship(built, templates)
        return Authorship(
            own=classic.methods_with_formulas(built, include_scipy=False),
            formulas=classic.methods_with_formulas(built, include_scipy=True),
            subclassed=bool(users_classes(type(built.dist))),
            only_renames=False,
        )
