"""How a check declares itself."""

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
    return subject.is_distribution


def univariate(subject: Subject) -> bool:
    return subject.is_univariate


def in_catalog(subject: Subject) -> bool:
    return subject.in_catalog


def whole_family(subject: Subject) -> bool:
    return subject.is_whole_family


def univariate_in_catalog(subject: Subject) -> bool:
    return subject.in_catalog and subject.is_univariate


def outside_catalog(subject: Subject) -> bool:
    return subject.family is None


def univariate_outside_catalog(subject: Subject) -> bool:
    return subject.family is None and subject.is_univariate


def joint(subject: Subject) -> bool:
    return subject.is_joint


def has_marginals(subject: Subject) -> bool:
    """Whether the law of one number can be had: from the reference, or since it has only one."""
    return subject.is_distribution and not subject.is_joint


@dataclass(frozen=True)
class Variant:
    """One of the laws that a check covers, each a unit of its own."""

    name: str
    law: str
    """In plain words. "{law}" stands for the check's own."""
    parameters: Mapping[str, Domain]
    data: Any


@dataclass(frozen=True)
class Check:
    name: str
    law: str
    function: Callable[[Any], Iterable[Evidence]]
    needs: tuple[tuple[str, ...], ...]
    when: Callable[[Subject], bool]
    cases: int
    extremes: int
    thorough: int
    draws: bool
    decisive: bool
    overlaps: bool
    screens: float
    variants: Callable[[Subject], Sequence[Variant]] | None

    def lacks(self, subject: Subject) -> tuple[str, ...] | None:
        """The first group of methods of which the implementation has none."""
        if self.needs and not subject.offered(*self.needs[0]):
            return self.needs[0]
        return next((group for group in self.needs[1:] if not subject.stating(*group)), None)

    @property
    def judges_only_draws(self) -> bool:
        return {method for group in self.needs for method in group} == {"sample"}

    def share_screened(self, subject: Subject) -> float:
        if subject.family is None:
            return min(self.screens, COSTLY)
        return 0 if self.overlaps and subject.in_catalog else self.screens

    def evidence(self, given: Case | Scenario[Any]) -> list[Evidence]:
        """All that one case shows, with what failed calls have logged."""
        evidence: list[Evidence] = []
        try:
            for each in self.function(given):
                evidence.append(each)
        except NoVerdict as why:
            judged = given.trial.subject.offered(*self.needs[0]) if self.needs else []
            evidence += map(why.of, [why.method] if why.method else judged)
        except Invalid:
            pass
        return given.trial.evidence + evidence


CHECKS: dict[str, Check] = {}
COSTLY = 0.25
"""A check that has to find the law's bulk at each case, or to differentiate, gets this share of the cover."""


def _methods(labels: Sequence[str]) -> tuple[str, ...]:
    for label in labels:
        if label not in BY_LABEL:
            raise unknown("method", label, BY_LABEL)
    return tuple(BY_LABEL[label].name for label in labels)


def _identity(function: Callable[..., Any]) -> tuple[str, str]:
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
    screens: float = 0,
    variants: Callable[[Subject], Sequence[Variant]] | None = None,
) -> Callable[[Function], Function]:
    """Add a function of a Case that yields evidence. The first paragraph of its docstring states the law.

    `needs` lists groups of methods, such as "logpdf pdf", and one of each group will do. The first group
    has those that it judges. All checks of an implementation take their cases from one search, and this one
    takes the first `cases` ordinary and `extremes` extreme parameters of the sweep. The first `thorough` of
    those get more points and draws.

    A check that `screens` also takes that share of the hundreds of cases that cover the range, and of those
    that Hypothesis chooses. There `case.brief` is true, and it should look at little.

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
        if name in CHECKS and _identity(CHECKS[name].function) != _identity(function):
            raise already_defined("check", name)
        CHECKS[name] = Check(
            name,
            law,
            function,
            groups,
            when,
            cases,
            extremes,
            thorough,
            draws,
            decisive,
            overlaps,
            screens,
            variants,
        )
        return function

    return register
