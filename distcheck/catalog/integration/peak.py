"""The mode of a density that has no formula for it, found by climbing from the top values of its table."""

from typing import NamedTuple

from flint import arb, ctx

from distcheck.catalog.balls import INF, NAN, is_infinite
from distcheck.catalog.integration.pieces import LogDensity, Panel
from distcheck.catalog.integration.table import Table

RIVAL = 0.5
"""A peak whose best node is within this much of the highest log density may turn out to be the mode."""
TIE = 1e-9
"""Log densities this close are a tie, which rounding may decide either way."""
APART = 1e-3
"""Two points are different modes if they lie this share of the law's width apart."""
LEAST_BITS = 38
GOLDEN = 0.381966


class _Point(NamedTuple):
    x: arb
    height: arb


def _climb(logpdf: LogDensity, left: arb, best: _Point, right: arb, discrete: bool) -> tuple[_Point, arb]:
    """A golden section search. It returns the highest point, and a ball that holds the peak."""
    start = best
    for _ in range(ctx.prec):
        far = left if (best.x - left).mid() > (right - best.x).mid() else right
        x = (best.x + (far - best.x) * GOLDEN + (0.5 if discrete else 0)).mid()
        x = x.floor() if discrete else x
        if not left < x < right or x == best.x:
            break
        height = logpdf(x)
        if height > best.height:
            left, right = (left, best.x) if x < best.x else (best.x, right)
            best = _Point(x, height)
        elif height < best.height or discrete:
            left, right = (x, right) if x < best.x else (left, x)
        else:  # The working precision cannot tell the two apart.
            break
    return best, best.x if discrete or best is start else left.union(right)


def _rounded(mode: arb) -> arb:
    """A flat peak shows its place to only half the digits of its height, so fewer are asked of a mode."""
    return mode.mid() if mode.rel_accuracy_bits() >= LEAST_BITS else mode


def highest_point(table: Table, logpdf: LogDensity, width: arb) -> arb | None:
    """The mode, or None if the density is unbounded or has no single highest point."""
    panels: list[Panel] = []
    if not table.integral(used=panels).is_finite():
        return NAN
    ends = [end for piece in table.pieces for end in (piece.low, piece.high) if not is_infinite(end)]
    corners = [] if table.discrete else [_Point(end, logpdf(end)) for end in ends]
    if not all(corner.height < INF for corner in corners):
        return None
    # The table's own log densities may lack the normalizing constant.
    constant = (logpdf(table.centre) - table.log_density_at_centre).mid()
    nodes = {
        x.mid(): log + constant
        for panel in panels
        for x, log in zip(panel.x, panel.log_densities, strict=True)
    }
    points = sorted([*(_Point(*node) for node in nodes.items()), *corners], key=lambda point: point.x.mid())
    top = max(point.height.mid() for point in points)
    peaks = []
    for left, point, right in zip([points[0], *points], points, [*points[1:], points[-1]], strict=False):
        if point.height > top - RIVAL and not (left.height > point.height or right.height > point.height):
            peaks.append(_climb(logpdf, left.x, point, right.x, table.discrete))
    best, ball = max(peaks, key=lambda peak: peak[0].height.mid())
    if table.discrete:  # Any count that ties with this one is accepted too.
        return ball
    tied = [point for point in (*points, *(peak for peak, _ in peaks)) if point.height > best.height - TIE]
    if any(abs(point.x - best.x) > APART * width for point in tied):
        return None
    return next((corner.x for corner in corners if not corner.height < best.height), _rounded(ball))
