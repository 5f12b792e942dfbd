"""Widens the range of each parameter from the values that were tried, for as long as a condition holds."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from distcheck import domains
from distcheck.discovery.trying.parameters import Setting
from distcheck.domains import Params, Scalar


class Steps(NamedTuple):
    """The ends that are tried for one kind of range, with the widest first."""

    lows: tuple[float, ...]
    highs: tuple[float, ...]


WIDE = {
    "real": Steps((-5, -2, -0.9, -0.4), (5, 2, 0.9, 0.4)),
    "scale": Steps((0.1, 0.5, 1.1, 2.1), (10, 5, 3, 2)),
    "shape": Steps((0.5, 1, 1.1, 2.1, 4.1), (50, 10, 5, 3, 2)),
    "probability": Steps((0.02, 0.05, 0.1), (0.98, 0.95, 0.9)),
    "count": Steps((1, 2, 3), (60, 20, 12)),
}
"""The ranges for a law that has been recognised."""
MODEST = {
    "real": Steps((-2, -0.9, -0.4), (2, 0.9)),
    "scale": Steps((0.5, 1.1, 2.1), (3,)),
    "shape": Steps((0.5, 1.1, 2.1), (10, 5, 3)),
    "probability": Steps((0.05,), (0.95,)),
    "count": Steps((1, 2), (20,)),
}
"""The ranges for any other, of which less is known."""
FUNCTIONS = {
    "real": "real",
    "scale": "positive",
    "shape": "positive",
    "probability": "probability",
    "count": "count",
}
"""The public function that declares each kind of range."""

Holds = Callable[[Params, str, bool], bool]
"""Whether some parameters belong in the ranges. It also gets the name of the one that was changed, and
whether the change is to another kind of value, such as a negative one, which the code need not allow."""


@dataclass(frozen=True)
class Range:
    kind: str
    low: float
    high: float
    cut_below: bool = False
    cut_above: bool = False
    """Whether the condition failed beyond that end."""

    @property
    def domain(self) -> Scalar:
        made: Scalar = getattr(domains, FUNCTIONS[self.kind])(self.low, self.high)
        return made


def as_tried(setting: Setting) -> dict[str, Range]:
    """The ranges that just hold the values that were tried."""
    ranges = {}
    for name, kind in setting.kinds.items():
        values = [params[name] for params in setting.sets]
        own = "count" if "count" in kind else "probability" if kind == "probability" else "shape"
        ranges[name] = Range(own, min(values), max(values), cut_below=True, cut_above=True)
    return ranges


def corners(ranges: Mapping[str, Range]) -> list[Params]:
    """All parameters at their lower ends, and all at their upper ends."""
    return [
        {name: each.low for name, each in ranges.items()},
        {name: each.high for name, each in ranges.items()},
    ]


def widened(
    setting: Setting, holds: Holds, steps: Mapping[str, Steps], scales: Iterable[str]
) -> dict[str, Range]:
    """Ranges for the parameters. `scales` names those that only stretch the law.

    Each end is tried with the other parameters at both of their ends. So parameters that are tied, as the two
    ends of an interval are, get ranges that do not overlap.
    """
    ranges = as_tried(setting)

    def allows(name: str, value: float, is_other_kind: bool = False) -> bool:
        sets = corners(ranges)[: 2 if len(ranges) > 1 else 1]
        return all(holds(params | {name: value}, name, is_other_kind) for params in sets)

    for name, tried in [*ranges.items()]:
        kind = tried.kind
        if kind == "count" and holds(setting.sets[0] | {name: setting.sets[0][name] + 0.37}, name, True):
            kind = "shape"
        if kind == "probability" and allows(name, 1.7, True):
            kind = "shape"
        if kind != "count" and name not in scales and allows(name, -0.4, True) and allows(name, 0.0):
            kind = "real"
        if kind == "shape" and name in scales:
            kind = "scale"
        lows, highs = steps[kind]
        number = int if kind == "count" else float
        low = next((end for end in lows if end <= tried.low and allows(name, number(end))), tried.low)
        high = next((end for end in highs if end >= tried.high and allows(name, number(end))), tried.high)
        ranges[name] = Range(
            kind, number(low), number(high), cut_below=low > lows[0], cut_above=high < highs[0]
        )
        if ranges[name].low == ranges[name].high:
            ranges[name] = replace(tried)
    return ranges
