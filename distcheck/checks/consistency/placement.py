"""Checks that a location and a scale only move and stretch a law.

Some implementations have a "placed" variant of each method. It computes the method at another location and
scale, and maps the answer back. That must give what the standard law gives directly.
"""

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
FRACTION_BITS = 20
"""Points are rounded to this many bits after the binary point, so that moving them causes no rounding."""


def _takes_a_place(subject: Subject) -> bool:
    return bool(subject.implementation.placed)


def _standard(case: Case, method: str) -> Reading:
    """A method of the standard law, at a few arguments in its body if it takes any."""
    if method in STATISTICS:
        return case.statistic(method, refusable=True)
    if method in ("moment", *QUANTILES):
        return case.values(method, ORDERS[:2] if method == "moment" else LEVELS, refusable=True)
    bulk = case.stated.bulk
    x = np.round((bulk.centre + bulk.width * np.array([-0.3, 0, 0.4])) * 2**FRACTION_BITS) / 2**FRACTION_BITS
    return case.values(method, case.stated.layout.inside(x[np.abs(x) < 2**FRACTION_BITS]), refusable=True)


def _judge_values(case: Case, method: str) -> Iterator[Evidence]:
    standard = _standard(case, method)
    if not (standard.got.size and np.isfinite(standard.got).all()):
        return
    call = replace(standard.call, of=PLACED + method)
    reading = Reading.of(call, case.answer(call, standard.got.shape))
    wording = Wording(f"by way of the same law at another location and scale, {case.where}")
    yield from same_answers(
        case,
        reading,
        standard.got,
        lambda index: (standard.call, index),
        wording,
        source="directly it is",
        floor=1,
    )


def _judge_draws(case: Case) -> Iterator[Evidence]:
    standard, placed = Sampler(case), Sampler(case, case.call("sample", of=PLACED + "sample"))
    if np.allclose(placed.pilot(64), standard.pilot(64)):
        yield Judged("sample")
    else:  # One seed need not give the same draws, so only their law can tell.
        yield from interval_test(case, placed, nulls_of(case.law, case.trial), placed.screen)


@check("consistency.placement", needs=[POINTWISE], when=_takes_a_place, cases=3, draws=True)
def location_and_scale_move_the_law(case: Case) -> Iterator[Evidence]:
    """With a location and a scale, every method is that of location + scale * X."""
    methods = case.subject.implementation.placed
    yield from case.each(
        (m for m in methods if METHODS[m].role != "sampler"), functools.partial(_judge_values, case)
    )
    yield from case.each(["sample"], lambda _: _judge_draws(case))
