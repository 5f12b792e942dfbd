"""What is asked of a target, how asking can fail, and the claims that reproducers are written from.

A target is the library, file or program under audit. A reproducer is the short program that a report gives
for a fault, in the target's own language.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from numpy.typing import NDArray

from distcheck.domains import Params


@dataclass(slots=True)
class Call:
    """One use of one implementation. The answer is an array, or for `update` a dict of arrays.

    - A pointwise method takes `x`, with events on the last axes and values that are exact in the dtype.
    - `sample` seeds one generator for each of `seeds` and draws `size` values from it `repeats` times, all
      from one object. The answer joins them on axis 0. `of` may name another of the implementation's
      samplers, such as its differentiable one. With `wrt` too, each draw is reduced to one number, a fixed
      weighted sum of its entries, and its row has that number and then its derivatives by that input.
    - `moment` has its orders as `x`, and sets `each`, since libraries take one order at a time.
    - `kl` is the divergence from `inputs` to `other`.
    - `grad` differentiates the method `of` at each point of `x`, by the input `wrt` or by "x". A method that
      takes no point gives one row. An input of `other` is named with "other_" in front.
    - `fit` has the data as `x`. For a user's class, the answer is a dict of the fitted parameters.
    - `update` has the prior as `inputs`, the data as `x` and the known constants as `other`.
    """

    implementation: str
    method: str
    inputs: Params
    x: NDArray[Any] | None = None
    other: Params = field(default_factory=dict)
    each: bool = False
    """Whether to call once per point of `x`, with Python scalars or single events."""
    vectors: bool = False
    """Whether each point of `x` is a vector or a matrix."""
    batch: tuple[int, ...] = ()
    """The shape to which the library is to broadcast the axes that some inputs have in front."""
    expanded: tuple[str, ...] = ()
    """Which objects get that shape from their own `expand` method, and not from their inputs.

    The one that is built from `inputs` is named "dist" here, and the one built from `other` is "other".
    """
    against: str = ""
    """The implementation that takes `other`, if that is a different one."""
    double: bool = False
    """Whether code that is audited in float32 is to run in float64."""
    size: int = 0
    repeats: int = 1
    seeds: tuple[int, ...] = ()
    """Each seed is below 2**31, which every language can hold."""
    of: str = ""
    wrt: str = ""
    part: int = 0
    """For a method whose answer has several parts, such as the two ends of an interval, the one wanted."""
    observe: str = ""
    """If this names an argument ("x" or an input), the answer is that argument as the call left it."""
    before: tuple[Call, ...] = ()
    """Calls to make first: on the same object, or on a second one if their inputs differ."""
    copied: str = ""
    """For the checks of copies, Python source for the object that answers in place of the call's own.

    In it, `{dist}` is the call's own object after any calls `before`, and `{new}` is a second one like it.
    """
    x_source: str = ""
    """NumPy source that gives `x`, if that is too long for a reproducer to list."""

    @property
    def count(self) -> int:
        """How many points or draws it asks for."""
        if self.method == "sample":
            return self.size * self.repeats * len(self.seeds)
        return 1 if self.x is None or self.method == "update" else len(self.x)


@dataclass(frozen=True)
class Claim:
    """A statement that holds of correct code: low <= measure <= high.

    `steps` and `measure` are NumPy source over `np`, the answers to `calls`, `constants` and earlier steps.
    With no measure, the claim is only that the calls return.
    """

    calls: Mapping[str, Call]
    measure: str = ""
    low: float = 0.0
    high: float = 0.0
    constants: Mapping[str, Any] = field(default_factory=dict)
    steps: Mapping[str, str] = field(default_factory=dict)
    functions: Mapping[str, Call] = field(default_factory=dict)
    """Log densities that the source may call by these names, at points that it works out itself."""
    seconds: float | None = None
    """Set for a hang or a crash: the calls return within this time, and the process survives them."""
    may_raise: bool = False
    """Whether an exception in the calls meets the claim, because their input is invalid."""


class CallFailed(Exception):
    """The target gave no answer."""


class Unsupported(CallFailed):
    """The implementation says that it lacks the method, as with NotImplementedError."""


class Raised(CallFailed):
    """The call raised, or returned something that is not numbers. The text is "Type: message"."""


class Stalled(CallFailed):
    """The call passed its time limit."""


class Crashed(CallFailed):
    """The process died or answered nonsense."""


class Killed(Crashed):
    """The process was ended by a signal that usually comes from outside, or its device broke down."""


class DeviceFull(CallFailed):
    """A device had no memory left, which any process that shares it may have taken."""


class OutOfMemory(Crashed):
    """The call passed the memory limit, or an allocation failed."""


Answer = tuple[Any, float]
"""What a call returned, or the CallFailed that it raised, and the seconds of CPU time that it took."""
DEADLINE = 0.05
"""A target that was sent many calls hands back the answers that it has after this many seconds."""


def until_deadline(
    calls: Iterable[Call], make: Callable[[Call], Any], seconds: Callable[[], float]
) -> list[Answer]:
    """Make one call after another, until the deadline has passed or a call has stalled or crashed."""
    answers: list[Answer] = []
    spent = 0.0
    for call in calls:
        try:
            answer = make(call)
        except CallFailed as failure:
            answer = failure
        took = seconds()
        answers.append((answer, took))
        spent += took
        if spent > DEADLINE or isinstance(answer, Stalled | Crashed | DeviceFull):
            break
    return answers
