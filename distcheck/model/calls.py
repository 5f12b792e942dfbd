"""What is asked of a target, how asking can fail, and the claims that reproducers are written from."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from numpy.typing import NDArray

from distcheck.domains import Params

# A discrete family's logpmf and pmf go by logpdf and pdf everywhere but in users' code and in reports.
POINTWISE = ("logpdf", "pdf", "cdf", "sf", "logcdf", "logsf", "ppf", "isf")
STATISTICS = ("mean", "variance", "covariance", "entropy", "median", "mode", "skewness", "kurtosis")
METHODS = (*POINTWISE, *STATISTICS, "sample")


@dataclass(frozen=True)
class Call:
    """One use of one implementation. The answer is an array, or for `update` a dict of arrays.

    - POINTWISE methods take `x`, with events on the last axes. Its values are exact in the target's dtype.
    - `sample` seeds one generator for each of `seeds` and draws `size` values from it `repeats` times, all
      from one object. The answer joins them on axis 0.
    - `kl` is the divergence from `inputs` to `other`.
    - `grad` differentiates the method `of` at each point of `x`, by the scalar input `wrt` or by "x".
    - `update` has the prior as `inputs`, the data as `x` and the known constants as `other`.
    """

    implementation: str
    method: str
    inputs: Params
    x: NDArray[Any] | None = None
    other: Params = field(default_factory=dict)
    each: bool = False
    """Call once per point of `x`, with Python scalars or single events."""
    batch: bool = False
    """Every input has one more axis in front, along which the library is to broadcast."""
    size: int = 0
    repeats: int = 1
    seeds: tuple[int, ...] = ()
    """Each below 2**31, which every language can hold."""
    of: str = ""
    wrt: str = ""
    observe: str = ""
    """Answer with this argument ("x" or an input's name) as the call left it, not with the call's value."""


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
    seconds: float | None = None
    """Set for a hang or a crash: the calls return within this time, and the process survives them."""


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


class OutOfMemory(Crashed):
    """The call passed the memory limit, or an allocation failed."""
