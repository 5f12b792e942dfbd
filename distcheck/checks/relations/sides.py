"""Evaluates the sides of a relation between families, such as that a chi-squared is a gamma.

Each side is a `Term`. It comes from the audited library if that has the family, and otherwise from the
catalog's exact values. A term also records where it is off from those, so that when a relation fails, the
blame goes to the side that is wrong.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from distcheck import catalog
from distcheck.catalog.relation import RELATIONS, Side
from distcheck.checks.registry import Variant
from distcheck.laws.exact import Exact
from distcheck.model.calls import Call, Claim
from distcheck.model.ledger import Details, Fault, Invalid, Judged, NoVerdict
from distcheck.model.methods import DENSITIES, METHODS, TAILS
from distcheck.model.numbers import error
from distcheck.model.precision import Array
from distcheck.model.source import evaluate
from distcheck.table.subject import Subject
from distcheck.verdicts.case import Case, Scenario

SOURCES = {
    "logpdf": {method: "{}" if METHODS[method].log else "np.log({})" for method in DENSITIES},
    "cdf": {method: METHODS[method].tail("{}", upper=False) for method in TAILS},
}
"""For each quantity, the methods that can give it, each with NumPy source that converts its answer."""


@dataclass(frozen=True)
class Term:
    """A log density or a cdf at some points."""

    got: Array
    exact: Array
    """The exact values, at the parameters as the library received them."""
    off: Array
    """True where `got` is wrong by more than rounding can explain."""
    case: Case | None = None
    """This and `call` are None if the values came from the catalog."""
    call: Call | None = None
    form: str = "{}"
    """NumPy source that turns the call's answer into the quantity."""

    def fault(self, law: str, details: Details, size: float = 1) -> Fault:
        """Hold this side to blame. The message of `details` says how the `law` is broken."""
        assert self.case and self.call
        details = replace(details, message=f"{law} But {self.case.where}, {details.message}", call=self.call)
        fault = self.case.fault(self.call.method, "inconsistent", details, size)
        return replace(fault, parties=(self.call.method,))


def judged_terms(terms: Iterable[Term], values: int = 1) -> Iterator[Judged]:
    """The evidence on those methods among the terms that belong to the implementation under test."""
    own = {term.call.method: None for term in terms if term.call and term.case and term.case.subject.audited}
    return (Judged(method, values) for method in own)


def claim_of(terms: Mapping[str, Term], measure: str, low: float, high: float) -> Claim:
    """A claim whose measure has each term's name in braces."""
    calls = {name: term.call for name, term in terms.items() if term.call}
    constants = {name: term.got.tolist() for name, term in terms.items() if not term.call}
    sources = {name: term.form.format(name) for name, term in terms.items()}
    return Claim(calls, measure.format(**sources), low, high, constants)


def _read(case: Case, quantity: str, method: str, x: Array) -> Term:
    """Get a quantity from one of the implementation's methods, and mark where it is off."""
    precision, form = case.subject.precision_of(method), SOURCES[quantity][method]
    reading, exact = case.values(method, x, refusable=True), case.exact.reference.at(quantity, x)
    if not reading.answered.all():
        raise NoVerdict("refused", "it refused a point", method)
    got = evaluate(form.format("got"), got=reading.got)
    if method in DENSITIES and not METHODS[method].log:  # The density may have underflowed.
        got = np.where(exact < np.log(precision.tiny) / 2, exact, got)
    off = ~(error(got, exact, precision, floor=1.0) <= precision.error_tolerance) & ~np.isnan(exact)
    for i in np.flatnonzero(off):  # The effect of rounding the inputs is costly, so only these points get it.
        excuse = case.exact.excuse(quantity, x[i].tolist())
        off[i] = not error(got[i], exact[i], precision, floor=1.0, excuse=excuse) <= precision.error_tolerance
    return Term(got, exact, off, case, reading.call, form)


def term(scenario: Scenario[Any], law: catalog.Law, quantity: str, x: Array) -> Term:
    """The "logpdf" or the "cdf" of a law at x, from the library's implementation of its family if possible.

    If that is not the implementation under test, and it fails or is wrong, the catalog stands in for it.
    """
    trial = scenario.trial
    offers = ((subject, m) for m in SOURCES[quantity] if (subject := trial.subject.sibling(law.family, m)))
    if offer := next(offers, None):
        subject, method = offer
        try:
            found = _read(scenario.case(law, subject), quantity, method, x)
            if subject is trial.subject or not found.off.any():
                return found
        except (Invalid, NoVerdict):
            if subject is trial.subject:
                raise
    exact = Exact.of(law, trial.subject.precision.dtype).reference.at(quantity, x)
    return Term(exact, exact, np.zeros(len(x), dtype=bool))


def involving(kind: type[Any], *roles: str) -> Callable[[Subject], list[Variant]]:
    """A check's `variants`: the relations of one kind with the subject's family in one of these roles."""

    def variants(subject: Subject) -> list[Variant]:
        relations = [r for r in RELATIONS.values() if isinstance(r, kind)]
        involved = [r for r in relations if any(getattr(r, role).family is subject.family for role in roles)]
        return [Variant(r.name, r.statement, r.parameters, r) for r in involved]

    return variants


def law_of(side: Side, params: dict[str, Any]) -> catalog.Law:
    return catalog.Law(side.family, side.params(**params))
