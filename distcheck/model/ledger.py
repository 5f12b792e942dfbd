"""The evidence that a check returns for one case, which is one implementation at one set of parameters.

For each method, a check yields `Judged` if it tested some values, a `Fault` if they failed, and `Unjudged` if
it could not test them. Every status in a report, and the exit status, derive from these alone.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from numpy.typing import NDArray

from distcheck.domains import Params
from distcheck.model.calls import Call, Claim
from distcheck.results import Exhibit, Kind, Plot, Reason, Region

REPRODUCER_LEVEL = 1e-9
"""The chance that a statistical reproducer fails on mended code."""
LARGEST_SIZE = 1e99
"""The size of a fault is cut off here, so that it stays a finite number in a report."""


@dataclass(slots=True)
class Accuracy:
    """How near some values came to the exact ones."""

    errors: NDArray[Any]
    """The relative error of each value. It is NaN where rounding the inputs excuses the error."""
    depths: NDArray[Any]
    """How far out each value is, as minus the log of the tail probability at its point."""
    pair: tuple[Any, Any] | None = None
    """For a statistic, the exact value and the observed one."""


@dataclass(slots=True)
class Judged:
    """Values of a method were put to a test that they could have failed."""

    method: str
    values: int = 1
    stated_by: tuple[str, ...] = ()
    """The implementation's other methods that they were compared with, which are thereby judged too."""
    region: Region = "ordinary"
    """The region of the points, whatever that of the parameters is."""
    rules_out: str | None = None
    """The faults that a pass rules out, in words such as "any relative error above 6e-6"."""
    accuracy: Accuracy | None = None
    score: float = 0.0
    """How near the values came to failing the test, from 0 to 1."""


@dataclass(frozen=True)
class Unjudged:
    """A method was not judged at this case, or not at all of its points."""

    method: str
    reason: Reason
    detail: str
    """The reason, in words that complete "It was not judged, as ..."."""
    values: int = 0
    """How many points it concerns, if that is known."""
    region: Region = "ordinary"
    voids: bool = False
    """Whether it cancels the method's `Judged` at this case, as a suspicion that is not cleared does."""
    unanswered: bool = False
    """Whether it is the exact reference that had no answer."""
    example: str = ""
    """For a doubt, the evidence in words. The `detail` is the same at every case, and this is not."""


def doubt(method: str, detail: str, example: str) -> Unjudged:
    """Evidence against a method that falls short of proof. The `example` says what would settle it."""
    return Unjudged(method, "doubt", detail, voids=True, example=example)


class NoVerdict(Exception):
    """Carries the grounds for an `Unjudged` out of the work that met them.

    Without a `method`, it concerns the methods that were being judged.
    """

    def __init__(self, reason: Reason, detail: str, method: str | None = None, voids: bool = False) -> None:
        super().__init__(detail)
        self.reason, self.detail, self.method, self.voids = reason, detail, method, voids

    def of(self, method: str, region: Region = "ordinary") -> Unjudged:
        return Unjudged(method, self.reason, self.detail, region=region, voids=self.voids)


class Invalid(Exception):
    """The search proposed parameters that are no case: the family or its declaration does not allow them."""


class Signature(NamedTuple):
    """What makes faults the same. A check reports one finding for each signature of an implementation."""

    method: str
    kind: Kind
    region: Region

    @property
    def is_error(self) -> bool:
        return self.region == "ordinary" and self.kind != "imprecise"

    @property
    def is_fatal(self) -> bool:
        return self.kind in ("hang", "crash")


@dataclass(frozen=True)
class Details:
    """What a report says of a fault: the message, the claim that its reproducer tests, and the values."""

    message: str
    claim: Claim
    call: Call | None = None
    """The call to show, if not the claim's first."""
    x: Any = None
    got: Any = None
    expected: Any = None
    plot: Plot | None = None
    mix_up: str | None = None
    """A usual slip that explains the values, such as "rate is read as a scale"."""
    excuse: str | None = None
    """The reason of a limit that the implementation states, if that makes the fault only a warning."""
    rival: str | None = None
    """The other method of a disagreement, if nothing tells which of the two is wrong."""
    follows: str | None = None
    """For a derivative, the method that was differentiated, if its value is wrong there too."""
    failure: str | None = None
    """For a call that gave no answer, the exception or how the process ended."""
    aborted: bool = False
    """Whether the call killed its process, and did not just pass a limit of ours."""


@dataclass(frozen=True)
class Fault:
    """A method broke a law."""

    signature: Signature
    params: Params
    size: float
    """About 1 or more for a gross fault, and near 0 for a slight one. For a number, its relative error."""
    details: Callable[[], Details]
    """This is called only for the one counterexample that is reported."""
    values: int = 1
    """How many values at this case are at fault."""
    floor: float = 0.0
    """Below this size, the check may miss the same fault at another case."""
    parties: tuple[str, ...] = ()
    """If it is a disagreement between methods, those that took part."""

    def with_also(self, other: Fault) -> Fault:
        """Merge in another fault of the same signature at the same case, keeping the details of this one."""
        return replace(self, size=max(self.size, other.size), values=self.values + other.values)


@dataclass(frozen=True)
class Shown:
    """A plot or a table for the report. Only those of a check's first case, the simplest, are shown."""

    make: Callable[[], Exhibit | None]


Evidence = Judged | Unjudged | Fault | Shown


@dataclass(frozen=True)
class Spent:
    """The CPU time of a slow call. It counts against every check that reads the answer."""

    method: str
    seconds: float


@dataclass(frozen=True)
class Waived:
    """A call went beyond a limit that the implementation states, so a fault there may be a warning."""

    method: str
    reason: str


Logged = Evidence | Spent | Waived
"""What fetching a value can leave behind, whichever check asked for it."""
