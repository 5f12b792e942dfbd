"""How a check declares itself."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from distcheck.cases.fault import Fault
from distcheck.cases.subject import Subject
from distcheck.domains import Domain

DENSITY = "logpdf pdf"
TAIL = "cdf sf logcdf logsf"

Function = TypeVar("Function", bound=Callable[[Any], Iterator[Fault]])


def distribution(subject: Subject) -> bool:
    return subject.is_distribution


def univariate(subject: Subject) -> bool:
    return subject.is_univariate


def in_catalog(subject: Subject) -> bool:
    return subject.in_catalog


def univariate_in_catalog(subject: Subject) -> bool:
    return subject.in_catalog and subject.is_univariate


def outside_catalog(subject: Subject) -> bool:
    return subject.family is None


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
    function: Callable[[Any], Iterator[Fault]]
    needs: tuple[str, ...]
    when: Callable[[Subject], bool]
    cases: int
    extremes: int
    thorough: int
    draws: bool
    overlaps: bool
    variants: Callable[[Subject], Sequence[Variant]] | None

    def lacks(self, subject: Subject) -> str | None:
        """The first group of methods of which the implementation has none."""
        return next((group for group in self.needs if not subject.offered(*group.split())), None)


CHECKS: dict[str, Check] = {}


def check(
    name: str,
    *,
    needs: str | Sequence[str] = (),
    when: Callable[[Subject], bool] = distribution,
    cases: int = 30,
    extremes: int = 0,
    thorough: int = 0,
    draws: bool = False,
    overlaps: bool = False,
    variants: Callable[[Subject], Sequence[Variant]] | None = None,
) -> Callable[[Function], Function]:
    """Add a function of a Case that yields faults. The first paragraph of its docstring states the law.

    `needs` lists groups of methods, such as "logpdf pdf", and one of each group will do. The check runs on
    the first `cases` ordinary and `extremes` extreme parameters of the sweep, and on more from Hypothesis;
    the first `thorough` get a closer look. A check that takes statistical verdicts says so with `draws`.
    One that `overlaps` with accuracy runs on fewer cases where there is a reference.
    With `variants`, the function gets a Scenario of each variant instead.
    """

    def register(function: Function) -> Function:
        law = " ".join((function.__doc__ or name).split("\n\n")[0].split())
        groups = (needs,) if isinstance(needs, str) else tuple(needs)
        CHECKS[name] = Check(
            name, law, function, groups, when, cases, extremes, thorough, draws, overlaps, variants
        )
        return function

    return register
