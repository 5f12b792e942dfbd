"""Makes a family of what a user or a library gives as `reference=`, so that every check applies to it.

The family has the implementation's own parameters, and is not entered in the catalog.
"""

import math
from collections.abc import Callable, Mapping
from typing import Any, ClassVar

from flint import arb, ctx

from distcheck.catalog.balls import NoLaw, Unanswerable
from distcheck.catalog.defined import Defined, Formula
from distcheck.catalog.expressions.translate import Expression, kind_of
from distcheck.catalog.family import PRECISIONS
from distcheck.catalog.reference import Reference
from distcheck.domains import Count, Domain, Params, Shaped, Support
from distcheck.errors import UsageError
from distcheck.model.words import assignments

SupportAt = Callable[[Params], Support]
RELATIVE_STEP = 2**-17
"""The step of a central difference in floats at which its two errors are about equal, near 1e-10."""


class _OnAStatedSupport(Defined):
    """A log density up to a constant, whose support is given in floats by a function of the parameters."""

    has_exact_ends = False
    support_at: ClassVar[SupportAt]

    @classmethod
    def _ends(cls, params: Params) -> tuple[arb, arb]:
        support = cls.support_at(params)
        return arb(support.low), arb(support.high)

    @classmethod
    def ends_at(cls, params: Params) -> tuple[arb, arb]:
        floats = {name: _plain(value, cls.parameters[name]) for name, value in params.items()}
        ends = cls._ends(floats)
        # A derivative moves a parameter by less than floats can show, and the ends must move with it.
        for name, value in params.items():
            if isinstance(value, arb) and value.is_finite() and (shift := value - floats[name]) != 0:
                step = RELATIVE_STEP * (abs(floats[name]) or 1)
                below, above = (cls._ends(floats | {name: floats[name] + s}) for s in (-step, step))
                low, high = (
                    end if before == after else end + shift * (after - before) / (2 * step)
                    for end, before, after in zip(ends, below, above, strict=True)
                )
                ends = low, high
        return ends


def _plain(value: Any, domain: Domain) -> Any:
    if isinstance(value, list):
        return [_plain(entry, domain.by if isinstance(domain, Shaped) else domain) for entry in value]
    return int(float(value)) if isinstance(domain, Count) else float(value)


def parsed(text: str, domains: Mapping[str, Domain]) -> Expression:
    """The expression of a reference, which is a law or a log density. Raises UsageError for any other."""
    if "x" in domains:
        raise UsageError("x is the variable of a reference, so no parameter may be called x")
    numbers_and_vectors = {n: d for n, d in domains.items() if len(getattr(d, "shape", ())) < 2}
    try:
        expression = Expression(text, {name: kind_of(domain) for name, domain in numbers_and_vectors.items()})
    except UsageError as error:
        raise UsageError(f"the reference cannot be read: {error}") from None
    if expression.kind not in ("number", "law"):
        raise UsageError(
            f"the reference is a {expression.kind}: give a log density in x, such as '-x / scale', or a law, "
            "such as 'Gamma(shape, 1 / scale)'"
        )
    return expression


def _require_numbers(support: Support) -> None:
    if support.event:
        raise UsageError("a reference describes a law of numbers, but the support is one of vectors")
    if support.atoms:
        raise UsageError(
            "a log density up to a constant cannot give the mass of an atom: compose the law instead, as in "
            "'mixture([0, Gamma(shape, rate)], [p, 1 - p])' or 'censor(Normal(mu, sigma), 0, inf)'"
        )


def referenced(
    text: str, domains: Mapping[str, Domain], example: Params, support_at: SupportAt | None = None
) -> type[Defined]:
    """The family that a reference states. Raises UsageError if it is no law at the example parameters.

    `support_at` is called only for a log density, since the support of a composed law follows from it.
    """
    expression = parsed(text, domains)
    is_density = expression.kind == "number"
    family: Any = type(text, (_OnAStatedSupport if is_density else Defined,), {"__doc__": text})
    family.parameters, family.law, family.costly = (
        dict(domains),
        Formula(text, normalized=False),
        expression.is_costly,
    )
    if is_density:
        if support_at is None:
            raise UsageError("a log density needs its support, such as distcheck.interval(0, math.inf)")
        _require_numbers(support := support_at(example))
        family.discrete, family.support_at = support.discrete, staticmethod(support_at)
    reference, where = Reference(family, example), f" at {assignments(example)}" if example else ""
    try:
        with ctx.workprec(PRECISIONS[0]):
            law = reference.spec().unwrapped()
            family.discrete, family.periodic = law.discrete, law.periodic
    except NoLaw as why:
        raise UsageError(f"the reference is no law{where}, as {why}: check it, and its ranges") from None
    except Unanswerable:
        pass
    except UsageError as error:
        raise UsageError(f"in the reference, {error}") from None
    if math.isnan(reference.centre):
        raise UsageError(
            f"the reference cannot be worked out{where}: its log density must be a number or -inf throughout "
            "the support, and have an integral that settles"
        )
    return family  # type: ignore[no-any-return]
