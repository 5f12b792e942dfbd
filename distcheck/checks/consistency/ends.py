"""Checks the ends of the support that an object states for itself."""

import math
from collections.abc import Iterator

import numpy as np

from distcheck.checks.registry import check, on_the_line, share_for_own_code
from distcheck.laws.law import Bounds
from distcheck.model.ledger import Evidence, NoVerdict
from distcheck.model.methods import tail_method
from distcheck.table.instance import Reading
from distcheck.verdicts.case import Case
from distcheck.verdicts.judging import judge
from distcheck.verdicts.mismatch import Wording


def _has_mass_beyond(case: Case, x: float, upper: bool) -> bool:
    """Whether the law surely has mass beyond a point, on the side away from the rest of the support."""
    if not (case.reference or case.stated.determines_the_law):
        return False
    margin = 0 if case.discrete else case.precision.error_tolerance * max(abs(x), case.width)
    last_left_out = x + margin if upper else x - (1 if case.discrete else margin)
    tail = case.law.at(f"log{tail_method(upper)}", np.array([last_left_out]), "tail")
    return bool(tail.low[0] > -math.inf)


def _is_on_a_boundary(case: Case) -> bool:
    """Whether a parameter is at an end of its domain. For a vector of weights, that is any entry of 0."""
    axes = case.subject.space.axes
    has_a_zero_entry = any(np.ndim(value) and not np.all(value) for value in case.params.values())
    return has_a_zero_entry or any(case.params.get(name) in axis.boundary for name, axis in axes.items())


def _judge_end(case: Case, upper: bool) -> list[Evidence]:
    support, call = case.support, case.call("support", part=int(upper))
    end = np.array([support.high if upper else support.low], dtype=float)

    def second_look(_: int, got: float) -> tuple[float, float] | None:
        # A declaration may give a support that holds at all parameters, and is wider than needed at these.
        if (
            support.low <= got <= support.high
            and math.isfinite(got)
            and not _has_mass_beyond(case, got, upper)
        ):
            return None
        return end[0], end[0]

    has_a_width = case.reference or case.stated.determines_the_law
    bounds = Bounds(
        end,
        end,
        floor=case.width if has_a_width else 1.0,
        source="the law ends at" if upper else "the law starts at",
        second_look=second_look,
    )
    wording = Wording(name=lambda _: f"the {'upper' if upper else 'lower'} end of its support")
    return judge(case, Reading.of(call, case.answer(call)), bounds, wording=wording)


@check("support.ends", needs="support", when=on_the_line, cases=8, decisive=True, screens=share_for_own_code)
def stated_support_is_the_true_one(case: Case) -> Iterator[Evidence]:
    """The support that the object states has the ends of the law's own."""
    if _is_on_a_boundary(case):
        raise NoVerdict(
            "unopposed", "on a boundary of its parameters, a law may fill only part of its support"
        )
    for upper in (False, True):
        yield from _judge_end(case, upper)
