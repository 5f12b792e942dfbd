"""The mode of a law of vectors with no reference, against its own density."""

import math
from collections.abc import Iterator

import numpy as np

from distcheck.checks.registry import check, joint
from distcheck.diagnose import plots
from distcheck.model.calls import Claim
from distcheck.model.ledger import Details, Evidence, Judged, Unjudged
from distcheck.model.methods import DENSITIES
from distcheck.model.words import short
from distcheck.verdicts.case import Case


@check("consistency.peak", needs=["mode", DENSITIES], when=joint, cases=20, decisive=True)
def mode_is_a_peak(case: Case) -> Iterator[Evidence]:
    """No point around the mode has a higher density."""
    # The rivals lie between the mode and other points. On the way to an edge, they stay near the mode.
    joint, reading = case.joint, case.statistic("mode", refusable=True)
    mode, others = reading.got, case.points[0].x
    if not (joint.is_clear(mode[None])[0] and len(others)):
        yield Unjudged("mode", "unopposed", "it gives no point inside the support, where texts differ")
        return
    if case.discrete:
        steps = np.vstack([np.eye(len(mode)), np.zeros(len(mode))])
        rivals = np.vstack([others, (mode + steps[:, None] - steps).reshape(-1, len(mode))])
    else:
        unbounded = case.support.surface == "sphere" or np.isinf(case.support.sides).all()
        shares = np.outer([1, -1], 0.5 ** np.arange(0 if unbounded else 4, 10)).reshape(-1, 1, 1)
        rivals = (mode + shares * (others - mode)).reshape(-1, len(mode))
        rivals /= np.linalg.norm(rivals, axis=1, keepdims=True) if case.support.surface == "sphere" else 1
    x = case.precision.snapped(np.vstack([mode, rivals[joint.is_clear(rivals)]]))
    logs = joint.log_density(x)
    yield Judged("mode", int(not np.isnan(logs[0])))
    best = int(np.argmax(np.nan_to_num(logs, nan=-np.inf)))
    slack = 2 * case.subject.precision_of("mode").error_tolerance * max(abs(logs[best]), 1)
    if logs[best] - logs[0] > slack:
        message = f"mode is {short(mode)} {case.where}, but the density is higher at {short(x[best])}."
        density = case.call(str(joint.density), case.typed(x[:0]))
        source = {"logs": f"log_density(np.array([got, rival]){'.astype(int)' * case.discrete})"}
        functions, constants = {"log_density": density}, {"rival": x[best]}
        claim = Claim(
            {"got": reading.call}, "logs[1] - logs[0]", -math.inf, slack, constants, source, functions
        )
        order = np.argsort(distances := np.linalg.norm(x - mode, axis=1))
        curves = {"at the mode": logs[0] + 0 * logs[order], "near it": logs[order]}
        plot = plots.comparison(
            "The log density", "distance from the mode", "log density", distances[order], curves
        )
        yield case.fault(
            "mode", "inconsistent", Details(message, claim, got=mode, plot=plot), logs[best] - logs[0]
        )
