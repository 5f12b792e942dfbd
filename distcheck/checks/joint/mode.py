"""Checks that the mode of a distribution of vectors is a peak of its own density.

The density at the mode is compared with that at rivals, which are other points around it.
"""

import math
from collections.abc import Iterator

import numpy as np

from distcheck.checks.registry import check, joint
from distcheck.diagnose import plots
from distcheck.model.calls import Claim
from distcheck.model.ledger import Details, Evidence, Judged, Unjudged
from distcheck.model.methods import DENSITIES
from distcheck.model.precision import Array
from distcheck.model.words import short
from distcheck.table.instance import Reading
from distcheck.verdicts.case import Case


def _rivals(case: Case, mode: Array, others: Array) -> Array:
    """Points around the mode, some of which may be outside the support. `others` lie in the law's body."""
    if case.discrete:  # A neighbour has one entry raised by 1, or one lowered by 1, or both.
        steps = np.vstack([np.eye(len(mode)), np.zeros(len(mode))])
        return np.vstack([others, (mode + steps[:, None] - steps).reshape(-1, len(mode))])
    # Rivals lie toward and away from each other point, at distances that halve. If the support has an edge,
    # they stay near the mode.
    on_sphere = case.support.surface == "sphere"
    has_no_edge = on_sphere or np.isinf(case.support.sides).all()
    shares = np.outer([1, -1], 0.5 ** np.arange(0 if has_no_edge else 4, 10)).reshape(-1, 1, 1)
    rivals: Array = (mode + shares * (others - mode)).reshape(-1, len(mode))
    if on_sphere:
        rivals /= np.linalg.norm(rivals, axis=1, keepdims=True)
    return rivals


def _details(case: Case, reading: Reading, x: Array, logs: Array, best: int, slack: float) -> Details:
    """Describe the fault. `x` has the mode and then its rivals, and `logs` the log density at each."""
    mode = reading.got
    message = f"mode is {short(mode)} {case.where}, but the density is higher at {short(x[best])}."
    cast = ".astype(int)" if case.discrete else ""
    claim = Claim(
        calls={"got": reading.call},
        measure="logs[1] - logs[0]",
        low=-math.inf,
        high=slack,
        constants={"rival": x[best]},
        steps={"logs": f"log_density(np.array([got, rival]){cast})"},
        functions={"log_density": case.call(str(case.joint.density), case.typed(x[:0]))},
    )
    distances = np.linalg.norm(x - mode, axis=1)
    order = np.argsort(distances)
    curves = {"at the mode": np.full(len(order), logs[0]), "near it": logs[order]}
    plot = plots.comparison(
        "The log density", "distance from the mode", "log density", distances[order], curves
    )
    return Details(message, claim, got=mode, plot=plot)


@check("consistency.peak", needs=["mode", DENSITIES], when=joint, cases=20, decisive=True)
def mode_is_a_peak(case: Case) -> Iterator[Evidence]:
    """No point around the mode has a higher density."""
    joint, reading = case.joint, case.statistic("mode", refusable=True)
    mode, others = reading.got, case.points[0].x
    if not (joint.is_clear(mode[None])[0] and len(others)):
        yield Unjudged("mode", "unopposed", "it gives no point inside the support, where texts differ")
        return
    rivals = _rivals(case, mode, others)
    x = case.precision.snapped(np.vstack([mode, rivals[joint.is_clear(rivals)]]))
    logs = joint.log_density(x)
    yield Judged("mode", 0 if np.isnan(logs[0]) else 1)
    best = int(np.argmax(np.nan_to_num(logs, nan=-np.inf)))
    slack = 2 * case.subject.precision_of("mode").error_tolerance * max(abs(logs[best]), 1)
    excess = logs[best] - logs[0]
    if excess > slack:
        yield case.fault("mode", "inconsistent", _details(case, reading, x, logs, best, slack), size=excess)
