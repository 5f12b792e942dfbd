"""What a check yields when a law is broken."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from distcheck.model.calls import Call, Claim
from distcheck.results import Kind, Plot, Region

if TYPE_CHECKING:
    from distcheck.cases.case import Case

REPRODUCER_LEVEL = 1e-9
"""The chance that a statistical reproducer fails on mended code."""


class Signature(NamedTuple):
    """A unit keeps one finding for each."""

    method: str
    kind: Kind
    region: Region

    @property
    def is_error(self) -> bool:
        return self.region == "ordinary" and self.kind != "imprecise"


@dataclass(frozen=True)
class Details:
    message: str
    claim: Claim
    call: Call | None = None
    """The call to show, if not the claim's first."""
    x: Any = None
    got: Any = None
    expected: Any = None
    plot: Plot | None = None
    mix_up: str | None = None


@dataclass(frozen=True)
class Fault:
    case: Case
    signature: Signature
    size: float
    """About 1 or more for a gross fault, and near 0 for a slight one."""
    details: Callable[[], Details]
    """Worked out only for the one counterexample that is reported."""


class LeftOut(Exception):
    """Ends a check's work on one case without a verdict. The text says why."""
