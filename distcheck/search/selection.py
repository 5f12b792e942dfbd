"""Selects the points that one check takes from each source of the search.

- The sweep is a fixed list of boundaries, round numbers and extreme magnitudes (`sweep.py`).
- The corners are a fixed list too, and include the values just beside special ones (`corners.py`).
- The code has numbers that may be thresholds between its methods (`switches.py`).
- The cover has one random case in each of many equal cells of the range (`cube.py`).
- Hypothesis chooses special values, ties and ends of ranges, in any combination (`choosing.py`).
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from distcheck.results import Source
from distcheck.search import switches
from distcheck.search.choosing import chosen
from distcheck.search.corners import corners
from distcheck.search.cube import Position, cover, point_at, sides
from distcheck.search.space import Point, Space
from distcheck.search.sweep import extreme_sweep, on_boundaries, ordinary_sweep

MOST_EXTREME_FROM_CODE = 12
BySource = dict[Source, list[Point]]


@dataclass(frozen=True)
class Quota:
    """How many cases a check takes from each source. All checks take theirs from the start of one list."""

    sweep_cases: int = 0
    every_boundary: bool = False
    """Whether every boundary value is tried, even if the sweep is cut short before it."""
    extreme_sweep_cases: int = 0
    """If this is 0, no extreme parameters are taken from the other sources either."""
    cover_cells: int = 0
    """How many cells the cover has, and so how many cases it can give."""
    full_cover_cases: int = 0
    """How many of the cover's cases are run at full effort."""
    brief_cover_cases: int = 0
    """How many are run at brief effort. If this is 0, no other source gives brief cases either."""
    extreme_cover_cases: int = 0
    """How many are also stretched to extreme parameters."""
    climb_steps: int = 0
    """How many cases Hypothesis tries around the one that came nearest to a fault."""


@dataclass(frozen=True)
class Selection:
    """The points of one search."""

    full: BySource
    """The ordinary points that are run at full effort."""
    brief: BySource
    """The ordinary points that are run at brief effort."""
    extreme: BySource
    positions: list[Position]
    """Where in the cube the cover's brief points lie."""
    climb_steps: int
    seed: int


def select(
    space: Space, quota: Quota, seed: int, numbers: Sequence[float] = (), combine: bool = False
) -> Selection:
    """`numbers` are those in the target's source. With `combine`, several parameters take them at once."""
    positions = cover(sides(space), quota.cover_cells, seed)

    def covered(count: int, extreme: bool = False) -> list[Point]:
        return [point_at(space, position, extreme) for position in positions[:count]]

    swept = ordinary_sweep(space)[: quota.sweep_cases]
    if quota.every_boundary:
        swept += on_boundaries(space)
    full: BySource = {"sweep": swept, "cover": covered(quota.full_cover_cases)}
    extreme: BySource = {}
    if quota.extreme_sweep_cases:
        in_code = switches.one_at_a_time(space, numbers, ordinary=False) if quota.brief_cover_cases else []
        extreme = {
            "sweep": extreme_sweep(space)[: quota.extreme_sweep_cases],
            "code": in_code[:MOST_EXTREME_FROM_CODE],
            "cover": covered(quota.extreme_cover_cases, extreme=True),
        }
    brief: BySource = {}
    if quota.brief_cover_cases:
        in_code = switches.one_at_a_time(space, numbers, ordinary=True)[: quota.brief_cover_cases]
        if combine:
            in_code += switches.combined(space, numbers, quota.brief_cover_cases)
        in_full = set(map(repr, swept))
        brief = {
            "corners": [point for point in corners(space) if repr(point) not in in_full],
            "code": in_code,
            "cover": covered(quota.brief_cover_cases),
        }
        # Hypothesis is to choose a third of all cases, which is half as many as the other sources give.
        others = sum(len(points) for part in (full, brief, extreme) for points in part.values())
        brief["hypothesis"] = chosen(space, math.ceil(others / 2), seed)
    return Selection(full, brief, extreme, positions[: quota.brief_cover_cases], quota.climb_steps, seed)
