"""Builds a table of the cdf from an implementation's own cdf, survival function or quantiles.

The "keys" are the arguments at which the method is called. They are points for a cdf, and probabilities for a
quantile function, whose table is called `inverted`. The table first grows outward until its tails are
negligible, and then its coarsest cells are split.
"""

import math

import numpy as np

from distcheck.laws.layout import LEVELS, Layout
from distcheck.laws.stieltjes import CdfTable, least_tail, worth_splitting
from distcheck.model.ledger import NoVerdict
from distcheck.model.methods import QUANTILES
from distcheck.model.precision import Array

MOST_ROWS, FEWEST_ROWS = 2**13, 2**7
MOST_ROUNDS = 48
SECONDS = 1.0
"""What a slow method may spend on one table."""


def _rows(layout: Layout, inverted: bool, keys: Array) -> Array:
    """x, P(X <= x) and P(X > x), at given points or at given probabilities."""
    return np.array([layout.quantiles(keys), keys, 1 - keys] if inverted else [keys, *layout.tails(keys)])


def _first_keys(layout: Layout, inverted: bool) -> Array:
    if inverted:
        tails = np.geomspace(least_tail(layout.precision), 0.1, 12)
        central = LEVELS[4:-4]  # These run from 0.05 to 0.95.
        levels = np.concatenate([tails, central, 1 - tails])
        return np.unique(1 - layout.precision.snapped(1 - levels))  # The dtype holds both p and 1 - p.
    low, high = layout.support.low, layout.support.high
    if layout.support.discrete:  # The cdf is 0 only below the least count.
        low -= 1
    return np.union1d(layout.grid, [end for end in (low, high) if math.isfinite(end)])


def _onward(table: CdfTable) -> Array:
    """A point further out on each side where the table ends at a tail that is still large enough to trust."""
    bulk, points = table.bulk, []
    for x, tail, sign in ((table.x[0], table.below[0], -1), (table.x[-1], table.above[-1], 1)):
        if not table.inverted and tail > least_tail(bulk.precision):
            distance = max(abs(x - bulk.centre), bulk.width)
            points += [bulk.snap(bulk.centre + sign * distance * max(2, (distance / bulk.width) ** 0.5))]
    return np.array([x for x in points if bulk.support.low <= x <= bulk.support.high])


def _between(table: CdfTable, cells: Array) -> Array:
    """Keys that halve some cells: in the log of the odds or of a distance, if a cell spans a factor of it."""
    bulk, precision = table.bulk, table.bulk.precision
    if table.inverted:
        odds = np.sqrt((table.below / table.above)[[cells, cells + 1]].prod(axis=0))
        return np.asarray(1 - precision.snapped(1 / (1 + odds)))
    a, b = table.x[cells], table.x[cells + 1]
    middles = a / 2 + b / 2
    for anchor in (bulk.centre, bulk.support.low, bulk.support.high):
        ratio = (b - anchor) / (a - anchor)
        wide = np.isfinite(ratio) & (ratio > 0) & (np.abs(np.log(ratio)) > 1)
        middles = np.where(wide, anchor + (a - anchor) * np.sqrt(ratio), middles)
    return precision.snapped(np.floor(middles) if bulk.support.discrete else middles)


def _trimmed(layout: Layout, inverted: bool, rows: Array) -> CdfTable:
    """A table of the finite rows, which ends on each side with the first tail that is too small to trust."""
    rows = rows[:, np.isfinite(rows).all(axis=0)]
    least = least_tail(layout.precision)
    x, below, above = rows
    middle = int(np.argmax(below >= 0.5)) if len(x) else 0
    first = max(np.flatnonzero(below[:middle] <= least), default=0)
    last = middle + min(np.flatnonzero(above[middle:] <= least), default=len(x))
    kept = slice(first, last + 1)
    return CdfTable(x[kept], below[kept], above[kept], layout.bulk, inverted)


def tabulated(layout: Layout, method: str) -> CdfTable:
    """The table of `method`, which must be the layout's `tail` or its `quantile`."""
    inverted = method in QUANTILES
    keys = _first_keys(layout, inverted)
    rows = _rows(layout, inverted, keys)
    table = _trimmed(layout, inverted, rows)
    for _ in range(MOST_ROUNDS):
        seconds = layout.instance.subject.pace.expected_seconds(method, MOST_ROWS)
        most = max(int(MOST_ROWS / max(seconds / SECONDS, 1)), FEWEST_ROWS)
        if len(table.x) < 2 or len(keys) >= most:
            break
        fresh = np.setdiff1d(_onward(table), keys)
        if not len(fresh):
            fresh = np.setdiff1d(_between(table, worth_splitting(table, most - len(keys))), keys)
        if not len(fresh):
            break
        order = np.argsort(np.append(keys, fresh))
        keys = np.append(keys, fresh)[order]
        rows = np.hstack([rows, _rows(layout, inverted, fresh)])[:, order]
        table = _trimmed(layout, inverted, rows)
    label = layout.instance.label(method)
    if len(table.x) < 2:
        raise NoVerdict("inconclusive", f"{label} gave too few values to judge it by")
    if not table.is_monotone or min(table.below[0], table.above[-1]) < -layout.precision.error_tolerance:
        raise NoVerdict("inconclusive", f"{label} describes no law to judge it by")
    return table
