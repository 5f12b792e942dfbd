"""A location and a scale only move and stretch a law."""

import functools
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from distcheck.checks.registry import check
from distcheck.model.implementation import PLACED
from distcheck.model.ledger import Evidence, Judged
from distcheck.model.methods import METHODS, ORDERS, POINTWISE, QUANTILES, STATISTICS
from distcheck.table.instance import Reading
from distcheck.table.sampler import Sampler
from distcheck.table.subject import Subject
from distcheck.verdicts.case import Case
from distcheck.verdicts.intervals import interval_test, nulls_of
from distcheck.verdicts.judging import same_answers
from distcheck.verdicts.mismatch import Wording

LEVELS = (0.1, 0.5, 0.75)
BITS = 20
"""A point with no more than these after its binary point is moved with no rounding."""


def _takes_a_place(subject: Subject) -> bool:
    return bool(subject.implementation.placed)


def _standard(case: Case, method: str) -> Reading:
    if method in STATISTICS:
        return case.statistic(method, refusable=True)
    if method in ("moment", *QUANTILES):
        return case.values(method, ORDERS[:2] if method == "moment" else LEVELS, refusable=True)
    bulk = case.stated.bulk
    x = np.round((bulk.centre + bulk.width * np.array([-0.3, 0, 0.4])) * 2**BITS) / 2**BITS
    return case.values(method, case.stated.layout.inside(x[np.abs(x) < 2**BITS]), refusable=True)


def _values(case: Case, method: str) -> Iterator[Evidence]:
    standard = _standard(case, method)
    if not (standard.got.size and np.isfinite(standard.got).all()):
        return
    call = replace(standard.call, of=PLACED + method)
    reading = Reading.of(call, case.answer(call, standard.got.shape))
    wording = Wording(f"by way of the same law at another location and scale, {case.where}")
    yield from same_answers(
        case, reading, standard.got, lambda i: (standard.call, i), wording, "directly it is", floor=1
    )


def _draws(case: Case) -> Iterator[Evidence]:
    standard, placed = Sampler(case), Sampler(case, case.call("sample", of=PLACED + "sample"))
    if np.allclose(placed.pilot(64), standard.pilot(64)):
        yield Judged("sample")
    else:  # One seed need not give the same draws, so only their law can tell.
        yield from interval_test(case, placed, nulls_of(case.law, case.rng), placed.screen)


@check("consistency.placement", needs=[POINTWISE], when=_takes_a_place, cases=3, draws=True)
def location_and_scale_move_the_law(case: Case) -> Iterator[Evidence]:
    """With a location and a scale, every method is that of location + scale * X."""
    methods = case.subject.implementation.placed
    yield from case.each(
        (m for m in methods if METHODS[m].role != "sampler"), functools.partial(_values, case)
    )
    yield from case.each(["sample"], lambda _: _draws(case))
