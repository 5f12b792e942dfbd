"""Checks that the draws of a continuous law do not repeat, as those from a pool or a coarse table do.

The first draws of a call mark some values. A later draw that comes near a marked value should miss it far
more often than hit it exactly. That holds however coarse the floats are, and needs no law.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from distcheck.checks.registry import check, share_for_own_code
from distcheck.model.ledger import Details, Evidence, Judged, Signature
from distcheck.model.precision import DRAW_ULPS, Array, Precision
from distcheck.model.words import short
from distcheck.stats.bounds import SUSPICIOUS, BettingTest
from distcheck.stats.confirm import Confirmed, Suspicion, put_to_test
from distcheck.table.sampler import Sampler
from distcheck.table.statistic import Statistic
from distcheck.table.subject import Subject
from distcheck.verdicts.case import Case
from distcheck.verdicts.dependence import one_component

MARKING = (2**4, 2**8, 2**12)
"""How many draws mark values. Each number suits pools of another size."""
COARSEST = Precision.of("float32")
"""A sampler may work in this precision whatever its dtype, and its draws still pass for continuous."""
WINDOW = 16
"""A draw is near a value if it lies within this many steps of the grid to which draws may be rounded."""
SPIKES = 2
"""Besides its declared atoms, a law may have this many peaks that are too narrow for floats to resolve."""
STAKE = 0.5


def _outcomes(case: Case, base: Statistic, values: Array, marking: int) -> Statistic:
    """Steps for `outcome`: 1 for a draw that hits a marked value, and -1 for one that only comes near.

    Each call gives as many `values`, and marks its own. Only values that came once are marked. That leaves
    out atoms, and the ends to which a pole is rounded.
    """
    rounding = DRAW_ULPS * case.precision.eps
    first, third = np.quantile(values[np.isfinite(values)], [0.25, 0.75]).tolist()
    # A draw may be a small difference of terms that are as large as the parameters.
    parameters = max(
        (np.abs(np.nan_to_num(v, posinf=0, neginf=0)).max() for v in case.params.values()), default=0
    )
    step = max(rounding, COARSEST.eps)
    floor = float(WINDOW * (step * (third - first) + rounding * parameters) + case.precision.tiny)
    window = f"{WINDOW * step!r} * np.abs(later) + {floor!r}"
    return replace(base, size=len(values)).then(
        calls=f"{base.name}.reshape(-1, {len(values)})",
        once="lambda distinct, counts: np.concatenate([[-np.inf], distinct[counts == 1], [np.inf]])",
        neighbours="lambda marked, v: marked[np.maximum(np.searchsorted(marked, v), 1) - [[1], [0]]]",
        gap="lambda first, v: np.abs(neighbours(once(*np.unique(first, return_counts=True)), v) - v).min(0)",
        gaps=f"np.concatenate([gap(row[:{marking}], row[{marking}:]) for row in calls])",
        later=f"calls[:, {marking}:].ravel()",
        outcome=f"np.where(gaps == 0, 1.0, -1.0 * (gaps < {window}))",
    )


def _marks_any(first: Array, repeated: Array) -> bool:
    """Whether the first draws mark one of the repeated values. If not, no later draw can be a hit."""
    if not len(repeated):
        return False
    distinct, counts = np.unique(first, return_counts=True)
    return bool(np.isin(distinct[counts == 1], np.unique(repeated)).any())


def _slack(case: Case, marking: int) -> float:
    """The share of hits that uniforms of finite resolution explain, and spikes that happened to come once."""
    atoms = () if case.event else case.support.atoms
    return 2 * marking * COARSEST.uniform + (SPIKES + len(atoms)) / marking


def _details(case: Case, marking: int, confirmed: Confirmed) -> Details:
    test = confirmed.test
    hits = (test.squares + test.values) / 2 / test.total
    message = (
        f"The draws {case.where} repeat: {short(100 * hits, 2)}% of {test.total:,} equal one of the first "
        f"{marking:,} of their call exactly, but a continuous law does not repeat its values."
    )
    return Details(message, confirmed.betting_claim(test.total), got=hits, expected=0.0)


def _is_continuous(subject: Subject) -> bool:
    return subject.is_distribution and not subject.discrete


@check(
    "sampling.repeats",
    needs="sample",
    when=_is_continuous,
    cases=8,
    thorough=1,
    draws=True,
    screens=share_for_own_code,
)
def draws_do_not_repeat(case: Case) -> Iterator[Evidence]:
    """A continuous law does not give the same value twice, except where floats are too coarse for it."""
    sampler, base = Sampler(case), one_component(case)
    x = sampler.first_chunk
    values = base.evaluator()(x)
    if not np.isfinite(values).any():
        return
    yield Judged("sample")
    ordered = np.sort(values)
    repeated = ordered[1:][ordered[1:] == ordered[:-1]]
    for marking in (count for count in MARKING if count <= len(x) // 2):
        if not _marks_any(values[:marking], repeated):
            continue
        suspicion = Suspicion(
            Signature("sample", "biased", case.region),
            _outcomes(case, base, values, marking),
            test=partial(_test, _slack(case, marking)),
            first=len(x),
        )
        if suspicion.screened_on(x).strength > SUSPICIOUS:
            if confirmed := put_to_test(sampler, suspicion):
                yield confirmed.fault(partial(_details, case, marking, confirmed))
            return


def _test(slack: float, _: int) -> BettingTest:
    return BettingTest(STAKE, slack)
