"""The `@check` decorator, and the table of all checks that it fills.

A check is a function that takes a `Case`, which is one implementation of a distribution at one set of
parameters, and yields evidence on its methods. The engine reads `CHECKS` to plan an audit, and runs each
check that applies at many cases.

The predicates below are the usual values of a check's `when`. Each takes a `Subject`, which is the
implementation under audit. The catalog is distcheck's own set of families, whose exact values serve as the
reference.
"""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from distcheck.domains import Domain
from distcheck.errors import already_defined, unknown
from distcheck.model.ledger import Evidence, Invalid, NoVerdict
from distcheck.model.methods import BY_LABEL
from distcheck.table.subject import Subject
from distcheck.verdicts.case import Case, Scenario

Function = TypeVar("Function", bound=Callable[[Any], Iterable[Evidence]])


def distribution(subject: Subject) -> bool:
    """Whether it is a distribution, as opposed to a conjugate update."""
    return subject.is_distribution


def univariate(subject: Subject) -> bool:
    """Whether it is a distribution of single numbers."""
    return subject.is_univariate


def on_the_line(subject: Subject) -> bool:
    """Whether it is a distribution of single numbers that are not angles."""
    return subject.is_univariate and not getattr(subject.family, "periodic", False)


def in_catalog(subject: Subject) -> bool:
    """Whether it is a distribution whose family is in the catalog, so that its exact values are known."""
    return subject.in_catalog


def whole_family(subject: Subject) -> bool:
    """Whether it is in the catalog and takes all of its family's parameters, with none fixed."""
    return subject.is_whole_family


def univariate_in_catalog(subject: Subject) -> bool:
    return subject.in_catalog and subject.is_univariate


def outside_catalog(subject: Subject) -> bool:
    """Whether its family is unknown to the catalog, so that only its own methods can judge each other."""
    return subject.family is None


def univariate_outside_catalog(subject: Subject) -> bool:
    return subject.family is None and subject.is_univariate


def joint(subject: Subject) -> bool:
    """Whether it is a distribution of vectors outside the catalog."""
    return subject.is_joint


def has_marginals(subject: Subject) -> bool:
    """Whether it is a distribution of single numbers, or one of vectors whose marginals the catalog knows."""
    return subject.is_distribution and not subject.is_joint


@dataclass(frozen=True)
class Variant:
    """One of several laws that a check covers, such as one relation. Each is run and reported on its own."""

    name: str
    law: str
    """The law in plain words, in which "{law}" stands for the check's own statement."""
    parameters: Mapping[str, Domain]
    """The ranges that the search explores for this variant."""
    data: Any
    """What the check receives as `scenario.variant`."""


@dataclass(frozen=True)
class Check:
    """A check's function, with the arguments of `@check` that say when it applies and on how many cases.

    Cases come from two places. The sweep is a fixed list of boundaries, round numbers and extreme magnitudes.
    The random cases are hundreds that are spread over the whole range, each with only a few points or draws.
    """

    name: str
    law: str
    """What should hold, as reports show it. It is the first paragraph of the function's docstring."""
    function: Callable[[Any], Iterable[Evidence]]
    needs: tuple[tuple[str, ...], ...]
    """Groups of methods. An implementation needs one of each group, and those of the first are judged."""
    when: Callable[[Subject], bool]
    """Tells whether the check applies to an implementation at all."""
    cases: int
    """How many ordinary cases it takes from the start of the sweep."""
    extremes: int
    """How many cases of extreme magnitude it takes from the sweep, for a family of the catalog."""
    thorough: int
    """How many of its first cases get more points and draws than the rest."""
    draws: bool
    """Whether it takes statistical verdicts, which count toward the audit's bound on false alarms."""
    decisive: bool
    """Whether it pins a method's values down. Only such a check makes a method count as judged."""
    overlaps: bool
    """Whether the accuracy checks cover the same ground, so that it needs fewer cases within the catalog."""
    screens: float | Callable[[Subject], float]
    """The share of the random cases that it takes, from 0 to 1. It may depend on the implementation."""
    variants: Callable[[Subject], Sequence[Variant]] | None
    """If set, it lists the laws that the check covers for an implementation."""

    def lacks(self, subject: Subject) -> tuple[str, ...] | None:
        """The first group in `needs` of which the implementation has no method, or None if it lacks none."""
        if self.needs and not subject.offered(*self.needs[0]):
            return self.needs[0]
        return next((group for group in self.needs[1:] if not subject.stating(*group)), None)

    @property
    def judges_only_draws(self) -> bool:
        return {method for group in self.needs for method in group} == {"sample"}

    @property
    def judges_gradients(self) -> bool:
        return bool(self.needs) and all(BY_LABEL[method].role == "grad" for method in self.needs[0])

    def share_screened(self, subject: Subject) -> float:
        """The share of the random cases that the check takes for this implementation."""
        share = self.screens(subject) if callable(self.screens) else self.screens
        if self.overlaps and subject.in_catalog:
            return 0
        return min(share, COSTLY) if subject.is_costly else share

    def evidence(self, given: Case | Scenario[Any]) -> list[Evidence]:
        """Run the check on one case. The result also has the evidence that failed calls logged on the way."""
        evidence: list[Evidence] = []
        try:
            for each in self.function(given):
                evidence.append(each)
        except NoVerdict as why:
            judged = given.trial.subject.offered(*self.needs[0]) if self.needs else []
            evidence += map(why.of, [why.method] if why.method else judged)
        except Invalid:  # The parameters turned out not to be a case, which says nothing of any method.
            pass
        return given.trial.evidence + evidence


CHECKS: dict[str, Check] = {}
COSTLY = 0.25
"""The share of the random cases for a check that must first find where the mass lies, or differentiate."""


def share_for_own_code(subject: Subject) -> float:
    """A user's code gets random cases. A library gets none, since it has so many implementations."""
    return COSTLY if subject.implementation.declared else 0


def _methods(labels: Sequence[str]) -> tuple[str, ...]:
    """The internal names of some methods, which may be given by other labels, such as "pmf"."""
    for label in labels:
        if label not in BY_LABEL:
            raise unknown("method", label, BY_LABEL)
    return tuple(BY_LABEL[label].name for label in labels)


def _where_defined(function: Callable[..., Any]) -> tuple[str, str]:
    scope = getattr(function, "__globals__", {})
    return os.path.realpath(scope.get("__file__", "")), getattr(function, "__qualname__", "")


def check(
    name: str,
    *,
    needs: str | Sequence[str | Sequence[str]] = (),
    when: Callable[[Subject], bool] = distribution,
    cases: int = 30,
    extremes: int = 0,
    thorough: int = 0,
    draws: bool = False,
    decisive: bool = False,
    overlaps: bool = False,
    screens: float | Callable[[Subject], float] = 0,
    variants: Callable[[Subject], Sequence[Variant]] | None = None,
) -> Callable[[Function], Function]:
    """Add a function of a Case that yields evidence. The first paragraph of its docstring states the law.

    The check applies to the implementations for which `when` is true. `needs` lists groups of methods, such
    as "logpdf pdf", and one method of each group will do. The first group has those that the check judges.

    All checks share one sweep, which is a fixed list of boundaries, round numbers and extreme magnitudes.
    This one takes its first `cases` ordinary and `extremes` extreme parameters, and the first `thorough` of
    those get more points and draws. `screens` is the share that it takes of the hundreds of random cases.
    At those `case.brief` is true, and the check should use only a few points or draws.

    A check that takes statistical verdicts says so with `draws`. One that pins a method's values down, and
    does not merely hold them to a side condition, is `decisive`: only those make a method count as judged.
    One that `overlaps` with accuracy runs on fewer cases where there is a reference.
    With `variants`, the function gets a Scenario of each variant instead.
    """

    def register(function: Function) -> Function:
        law = " ".join((function.__doc__ or name).split("\n\n")[0].split())
        listed = [needs] if isinstance(needs, str) else needs
        groups = tuple(_methods(group.split() if isinstance(group, str) else group) for group in listed)
        # A file may be imported twice, and a notebook's cell run again.
        if name in CHECKS and _where_defined(CHECKS[name].function) != _where_defined(function):
            raise already_defined("check", name)
        CHECKS[name] = Check(
            name=name,
            law=law,
            function=function,
            needs=groups,
            when=when,
            cases=cases,
            extremes=extremes,
            thorough=thorough,
            draws=draws,
            decisive=decisive,
            overlaps=overlaps,
            screens=screens,
            variants=variants,
        )
        return function

    return register
