"""Coordinates in which a support of vectors is a whole space. They are NumPy source, for reproducers too."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from distcheck.domains import Support
from distcheck.model.precision import Array, Precision

MARGIN = 10
"""Points keep this many times half of the digits away from an end, where rounding would matter."""


@dataclass(frozen=True)
class Chart:
    """Each source is a function of rows: of points `x`, or of their coordinates `z`."""

    size: int
    to_chart: str
    to_point: str
    log_volume: str
    """Of the support, for a unit of volume in the chart."""
    is_clear: str
    """Whether a point lies in the support, clear of its edges."""
    constants: dict[str, Any] = field(default_factory=dict)

    @property
    def steps(self) -> dict[str, str]:
        return {
            "to_chart": f"lambda x: {self.to_chart}",
            "to_point": f"lambda z: {self.to_point}",
            "log_volume": f"lambda z: {self.log_volume}",
            "is_clear": f"lambda x: {self.is_clear}",
        }


def _side(low: float, high: float) -> tuple[str, str, str]:
    """The three maps for one entry, which is `@`."""
    if math.isinf(low) and math.isinf(high):
        return "@", "@", "0 * @"
    if math.isinf(high):
        return f"np.log(@ - {low!r})", f"{low!r} + np.exp(@)", "@"
    if math.isinf(low):
        return f"-np.log({high!r} - @)", f"{high!r} - np.exp(-@)", "-@"
    return (
        f"np.log((@ - {low!r}) / ({high!r} - @))",
        f"{low!r} + {high - low!r} / (1 + np.exp(-@))",
        f"{math.log(high - low)!r} - np.logaddexp(0, @) - np.logaddexp(0, -@)",
    )


def _box(support: Support, precision: Precision) -> Chart:
    def of(which: int, name: str) -> str:
        sources = [_side(*side)[which] for side in support.sides]
        if len({*sources}) == 1:
            return sources[0].replace("@", name)
        columns = (source.replace("@", f"{name}[:, {i}]") for i, source in enumerate(sources))
        return f"np.column_stack([{', '.join(columns)}])"

    far = precision.largest**0.25
    ends = np.clip(np.transpose(support.sides), -far, far)
    margin = MARGIN * precision.sqrt_eps * np.abs(ends) + 1 / far
    constants = {"least": ends[0] + margin[0], "most": ends[1] - margin[1]}
    clear = "np.all((x > least) & (x < most), axis=1)"
    return Chart(
        len(support.sides), of(0, "x"), of(1, "z"), f"np.sum({of(2, 'z')}, axis=1)", clear, constants
    )


def _lattice(support: Support, precision: Precision) -> Chart:
    """A point stands for the unit cube above it, over which its mass is spread evenly."""
    least, most = np.clip(
        np.transpose(support.sides), -1 / precision.error_tolerance, 1 / precision.error_tolerance
    )
    inside = "np.all((x >= least) & (x <= most), axis=1)"
    return Chart(len(least), "x", "np.floor(z)", "0", inside, {"least": least, "most": most})


def _simplex(support: Support, precision: Precision) -> Chart:
    """The logs of the shares, each over the last."""
    logs = "np.column_stack([z, np.zeros(len(z))])"
    log_shares = f"{logs} - np.logaddexp.reduce({logs}, axis=1, keepdims=True)"
    return Chart(
        len(support.sides) - 1,
        "np.log(x[:, :-1] / x[:, -1:])",
        f"np.exp({log_shares})",
        f"np.sum({log_shares}, axis=1)",
        f"np.all(x > {precision.sqrt_eps:.3g}, axis=1)",
    )


def _sphere(pole: Array) -> Chart:
    """The stereographic projection that has the pole at 0."""
    stated_by = np.linalg.qr(np.column_stack([pole, np.eye(len(pole))]))[0]
    stated_by[:, 0] *= np.sign(stated_by[:, 0] @ pole) or 1
    squares = "np.sum(z * z, axis=1)"
    return Chart(
        len(pole) - 1,
        "x @ basis[:, 1:] / (1 + x @ basis[:, :1])",
        f"np.column_stack([1 - {squares}, 2 * z]) @ basis.T / (1 + {squares})[:, None]",
        f"{len(pole) - 1} * np.log(2 / (1 + {squares}))",
        "x @ basis[:, 0] > -0.999",
        {"basis": stated_by},
    )


def chart_of(support: Support, precision: Precision, draws: Array | None = None) -> Chart:
    if support.surface == "sphere":
        # Laws often peak on an axis, which must not be the one point that the projection leaves out.
        return _sphere(np.sqrt(np.arange(2, len(support.sides) + 2)) if draws is None else draws.mean(axis=0))
    return (_simplex if support.surface else _lattice if support.discrete else _box)(support, precision)
