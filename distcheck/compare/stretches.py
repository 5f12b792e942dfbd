"""A tail against a density that is too slow to integrate in full: on a few short stretches."""

import math
from collections.abc import Iterator

import numpy as np

from distcheck.compare.case import Case
from distcheck.compare.own_law import LEAST_INTEGRATED
from distcheck.evidence.precision import Array
from distcheck.evidence.quadrature import NODES, SAFETY, WEIGHTS, thinning
from distcheck.expected.sharing import once
from distcheck.model.calls import Claim
from distcheck.model.ledger import Details, Evidence, Judged
from distcheck.model.methods import METHODS
from distcheck.model.words import apart, short
from distcheck.results import Region

STARTS = (0.1, 1, 30, 1000)
"""Widths from the centre. A stretch ends half as far again."""
FINE, COARSE = (WEIGHTS[::2] * thinning(order)[::2] for order in (12, 6))


def _nodes(case: Case) -> Array:
    """A row for each stretch that lies inside the support."""
    bulk, steps = case.stated.bulk, np.outer([-1, 1], STARTS).ravel()
    x = case.precision.snapped(bulk.centre + bulk.width * np.sort(np.outer(steps, 1 + NODES[::2] / 2)))
    return x[(x[:, 0] > case.support.low) & (x[:, -1] < case.support.high)]


def compare(case: Case, method: str) -> Iterator[Evidence]:
    own, row, wrong = case.stated.own, METHODS[method], case.subject.precision_of(method).wrong
    x, density = _nodes(case), str(own.density)
    f = once(case, "stretches", lambda: np.exp(own.log_density(x.ravel())).reshape(x.shape))
    widths, ends = x[:, -1] - x[:, 0], x[:, [0, -1]]
    mass, error = widths * (f @ FINE), SAFETY * widths * np.abs(f @ (FINE - COARSE))
    tails = own.values(method, ends.ravel()).reshape(ends.shape)
    tails = np.exp(tails) if row.log else tails
    stated = np.diff(tails)[:, 0] * (-1 if row.upper else 1)
    gaps = np.abs(stated - mass) - error - 2 * case.precision.eps * tails.max(axis=1, initial=0)
    # So few nodes can miss a peak between them, unless the density is plainly smooth.
    known = ~np.isnan(gaps) & (error < mass / 100) & (mass > LEAST_INTEGRATED)
    yield Judged(method, int(known.sum()), (density,))
    gross = known & (gaps > 2 * wrong)
    found = gross if gross.any() else known & (gaps > math.sqrt(wrong) * mass)
    if not found.any():
        return
    i = int(np.argmax(np.where(found, gaps / mass, 0)))
    calls = {"tail": case.call(method, ends[i]), "density": case.call(density, x[i])}
    measure = f"np.abs(np.diff({row.plain('tail')})[0]) - np.dot(w, {METHODS[density].plain('density')})"
    claim = Claim(
        calls, measure, -gaps[i] / 2 - error[i], gaps[i] / 2 + error[i], {"w": (widths[i] * FINE).tolist()}
    )
    seen, right = apart(stated[i], mass[i])
    message = (
        f"{case.label(method)} puts {seen} between {short(ends[i, 0])} and {short(ends[i, 1])} {case.where}, "
        f"but the density totals {right} there."
    )
    details = Details(message, claim, x=ends[i], got=stated[i], expected=mass[i])
    region: Region = "ordinary" if gross.any() else "tail"
    yield case.fault(method, "inconsistent", details, gaps[i] / mass[i], region, int(found.sum()))
