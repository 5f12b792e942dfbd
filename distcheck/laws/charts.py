"""Charts: maps between a support of vectors (a box, lattice, simplex or sphere) and all of R^n.

In a chart's coordinates, a law can be fitted and sampled with no regard for edges. The maps are NumPy source,
so that reproducers can print them too.
"""

import math
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from distcheck.domains import Support
from distcheck.model.precision import Array, Precision

MARGIN = 10
"""Points stay this many times sqrt(eps) from an end, relative to its size. Nearer, rounding would matter."""


@dataclass(frozen=True)
class Chart:
    """Each string is an expression in an array of points `x`, or of their coordinates `z`, one to a row."""

    size: int
    """The number of coordinates."""
    to_chart: str
    to_point: str
    log_volume: str
    """The log of the Jacobian: the volume of the support for a unit of volume in the chart."""
    is_clear: str
    """Whether a point lies in the support, clear of its edges."""
    constants: dict[str, Any] = field(default_factory=dict)

    @property
    def steps(self) -> dict[str, str]:
        """The expressions as source for named functions."""
        return {
            "to_chart": f"lambda x: {self.to_chart}",
            "to_point": f"lambda z: {self.to_point}",
            "log_volume": f"lambda z: {self.log_volume}",
            "is_clear": f"lambda x: {self.is_clear}",
        }


class _Maps(NamedTuple):
    """The maps of a chart for one entry of a vector, as source in which `@` stands for that entry."""

    to_chart: str
    to_point: str
    log_volume: str


def _maps_of_interval(low: float, high: float) -> _Maps:
    """The identity for the whole line, a log for a half line, and a logit between two ends."""
    if math.isinf(low) and math.isinf(high):
        return _Maps("@", "@", "0 * @")
    if math.isinf(high):
        return _Maps(f"np.log(@ - {low!r})", f"{low!r} + np.exp(@)", "@")
    if math.isinf(low):
        return _Maps(f"-np.log({high!r} - @)", f"{high!r} - np.exp(-@)", "-@")
    return _Maps(
        to_chart=f"np.log((@ - {low!r}) / ({high!r} - @))",
        to_point=f"{low!r} + {high - low!r} / (1 + np.exp(-@))",
        log_volume=f"{math.log(high - low)!r} - np.logaddexp(0, @) - np.logaddexp(0, -@)",
    )


def _by_column(sources: list[str], name: str) -> str:
    """One expression that applies each source to its own column of the array `name`."""
    if len({*sources}) == 1:
        return sources[0].replace("@", name)
    columns = (source.replace("@", f"{name}[:, {i}]") for i, source in enumerate(sources))
    return f"np.column_stack([{', '.join(columns)}])"


def _box(support: Support, precision: Precision) -> Chart:
    """Each entry has an interval of its own, and is mapped alone."""
    maps = [_maps_of_interval(*side) for side in support.sides]
    far = precision.largest**0.25
    ends = np.clip(np.transpose(support.sides), -far, far)
    margin = MARGIN * precision.sqrt_eps * np.abs(ends) + 1 / far
    log_volumes = _by_column([each.log_volume for each in maps], "z")
    return Chart(
        size=len(support.sides),
        to_chart=_by_column([each.to_chart for each in maps], "x"),
        to_point=_by_column([each.to_point for each in maps], "z"),
        log_volume=f"np.sum({log_volumes}, axis=1)",
        is_clear="np.all((x > least) & (x < most), axis=1)",
        constants={"least": ends[0] + margin[0], "most": ends[1] - margin[1]},
    )


def _lattice(support: Support, precision: Precision) -> Chart:
    """A point stands for the unit cube above it, over which its mass is spread evenly."""
    far = 1 / precision.error_tolerance
    least, most = np.clip(np.transpose(support.sides), -far, far)
    return Chart(
        size=len(least),
        to_chart="x",
        to_point="np.floor(z)",
        log_volume="0",
        is_clear="np.all((x >= least) & (x <= most), axis=1)",
        constants={"least": least, "most": most},
    )


def _simplex(support: Support, precision: Precision) -> Chart:
    """The coordinates are the logs of the ratios of each entry to the last one."""
    logs = "np.column_stack([z, np.zeros(len(z))])"
    log_shares = f"{logs} - np.logaddexp.reduce({logs}, axis=1, keepdims=True)"
    return Chart(
        size=len(support.sides) - 1,
        to_chart="np.log(x[:, :-1] / x[:, -1:])",
        to_point=f"np.exp({log_shares})",
        log_volume=f"np.sum({log_shares}, axis=1)",
        is_clear=f"np.all(x > {precision.sqrt_eps:.3g}, axis=1)",
    )


def _sphere(pole: Array) -> Chart:
    """The stereographic projection that maps the pole to 0. It leaves out the opposite point."""
    basis = np.linalg.qr(np.column_stack([pole, np.eye(len(pole))]))[0]
    basis[:, 0] *= np.sign(basis[:, 0] @ pole) or 1  # The first axis must point to the pole, and not away.
    squares = "np.sum(z * z, axis=1)"
    return Chart(
        size=len(pole) - 1,
        to_chart="x @ basis[:, 1:] / (1 + x @ basis[:, :1])",
        to_point=f"np.column_stack([1 - {squares}, 2 * z]) @ basis.T / (1 + {squares})[:, None]",
        log_volume=f"{len(pole) - 1} * np.log(2 / (1 + {squares}))",
        is_clear="x @ basis[:, 0] > -0.999",
        constants={"basis": basis},
    )


def chart_of(support: Support, precision: Precision, draws: Array | None = None) -> Chart:
    if support.surface == "sphere":
        # Laws often peak on an axis, which must not be the one point that the projection leaves out.
        return _sphere(np.sqrt(np.arange(2, len(support.sides) + 2)) if draws is None else draws.mean(axis=0))
    if support.surface:
        return _simplex(support, precision)
    return _lattice(support, precision) if support.discrete else _box(support, precision)
