"""Checks what a user has declared against the catalog of families: names, ranges of parameters, and limits.

This runs in the auditing process, since a worker cannot load the catalog. A *domain* says which values of a
parameter are valid, and in which range the ordinary ones lie. A user may change only that range.
"""

import builtins
from collections.abc import Collection, Mapping
from dataclasses import replace

from distcheck.catalog import PAIRS
from distcheck.catalog.family import family_named
from distcheck.catalog.references import parsed, referenced
from distcheck.declare.conditions import names_in
from distcheck.declare.decorators import Example
from distcheck.domains import Count, Covariance, Domain, Scalar, Shaped, Simplex, Vector
from distcheck.errors import UsageError, unknown
from distcheck.model.implementation import OF_POINTS, Implementation
from distcheck.search.space import Space


def validated(stated: Implementation, dtype: str | None) -> tuple[dict[str, Domain], Example]:
    """The declared ranges in the catalog's form, and parameters at which to try the declared object."""
    try:
        return _validated(stated, stated.dtype or dtype or "float64")
    except UsageError as error:
        raise UsageError(f"{stated.name}: {error}") from None


def _validated(stated: Implementation, dtype: str) -> tuple[dict[str, Domain], Example]:
    parameters: Mapping[str, Domain] = stated.domains
    discrete: bool | None = None
    known = tuple[str, ...]()
    if stated.pair is not None:
        if stated.pair not in PAIRS:
            raise unknown("conjugate pair", stated.pair, PAIRS)
        parameters, known = PAIRS[stated.pair].prior.parameters, PAIRS[stated.pair].known
    elif stated.family is not None:
        family = family_named(stated.family)
        parameters, discrete = family.parameters, family.discrete
    domains = {name: narrowed(name, parameters, domain) for name, domain in stated.domains.items()}
    for limit in stated.limits:
        _check_names(limit.when, [*parameters, *known, *OF_POINTS, "np"])
    whole = tuple(name for name, domain in parameters.items() if _takes_whole_numbers(domain))
    example = Space({**parameters, **domains}, dtype).example()
    if stated.reference and parsed(stated.reference, domains).kind == "law":
        discrete = referenced(stated.reference, domains, example).discrete
    return domains, Example(example, discrete=discrete, known=known, whole=whole)


def _takes_whole_numbers(domain: Domain) -> bool:
    entry = domain.by if isinstance(domain, Shaped) else domain
    return isinstance(entry, Count) or getattr(domain, "whole", False)


def narrowed(name: str, parameters: Mapping[str, Domain], given: Domain) -> Domain:
    """The domain of the family's parameter `name`, with the ordinary range that a user has `given`.

    For a vector or a matrix, the user gives the range of its entries, which its domain holds as `by`.
    """
    if name not in parameters:
        raise unknown("parameter in ranges", name, parameters)
    usual = parameters[name]
    entry = usual.by if isinstance(usual, Vector | Simplex | Covariance | Shaped) else usual
    if isinstance(given, Shaped) and given is not usual:
        raise UsageError(
            f"the catalog sets the form of {name}: give the range of its entries, as in distcheck.real(-3, 3)"
        )
    if given is usual or not (isinstance(given, Scalar) and isinstance(entry, Scalar)):
        return given
    ends_are_valid = entry.admits(given.low) and entry.admits(given.high)
    has_fractions_for_a_count = isinstance(entry, Count) and not isinstance(given, Count)
    if not ends_are_valid or has_fractions_for_a_count:
        kind = type(entry).__name__.lower().replace("scale", "positive")
        raise UsageError(
            f"the range of {name} holds values that it cannot take: use distcheck.{kind}(low, high)"
        )
    # The catalog decides which values are valid. The user decides only which of them are ordinary.
    boundary = tuple(value for value in given.boundary if entry.admits(value))
    entry = replace(
        entry, low=given.low, high=given.high, example=given.example, boundary=boundary, single=given.single
    )
    return replace(usual, by=entry) if isinstance(usual, Vector | Simplex | Covariance | Shaped) else entry


def _check_names(expression: str, allowed: Collection[str]) -> None:
    """Raise UsageError if the condition of a limit uses a name that will not be defined in it."""
    for name in sorted(names_in(expression)):
        if name not in allowed and not hasattr(builtins, name):
            raise unknown("name in a limit", name, allowed)
