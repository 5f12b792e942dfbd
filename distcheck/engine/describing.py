"""Turns the one counterexample that is reported for a fault into a `Finding`, with a reproducer and a plot.

`findings.py` chooses the counterexample, and adds what the search and the baseline say of the fault.
"""

import dataclasses
import math
from typing import Any

import numpy as np

from distcheck.diagnose import plots
from distcheck.domains import Params
from distcheck.engine.ledger import Entry
from distcheck.engine.trials import Trials
from distcheck.engine.witnesses import fault_in
from distcheck.model.calls import Claim
from distcheck.model.ledger import Details, Fault, Signature
from distcheck.results import Finding, Plot
from distcheck.search.space import Space
from distcheck.table.pace import LIMIT
from distcheck.table.trial import derived_seed
from distcheck.targets.target import Target


def describe(trials: Trials, entry: Entry, signature: Signature) -> Finding:
    """The finding for the fault with this signature, which the entry must hold."""
    subject, target = trials.subject, trials.subject.target
    fault = entry.faults.get(signature) or fault_in(entry, signature)
    assert fault
    method, kind, region = fault.signature
    trials.budget.is_timed = False
    details = fault.details()
    trials.budget.is_timed = True
    language, reproducer = target.reproducer(details.claim, details.message)
    plot = _plot(trials, fault, details)
    call = details.call or next(iter(details.claim.calls.values()))
    second_law = call.other if "kl" in (call.method, call.of) and not call.batch else {}
    degenerate = _is_degenerate(subject.space, fault.params)
    if second_law and not degenerate:
        degenerate = _is_degenerate(subject.space, second_law)
    key = target.name, target.dtype, subject.implementation.name, trials.name, *fault.signature
    return Finding(
        method=subject.label(method),
        kind=kind,
        region=region,
        severity="error" if fault.signature.is_error else "warning",
        dtype=subject.precision.dtype,
        params=fault.params,
        other={name: _without_numpy(value) for name, value in second_law.items()},
        x=_without_numpy(details.x),
        got=_without_numpy(details.got),
        expected=_without_numpy(details.expected),
        call=target.show(call),
        message=details.message,
        reproducer=reproducer,
        language=language,
        mix_up=details.mix_up,
        excuse=details.excuse,
        rival=details.rival and subject.label(details.rival),
        follows=details.follows and subject.label(details.follows),
        failure=details.failure,
        aborted=details.aborted,
        degenerate=degenerate,
        warned=None if fault.signature.is_fatal else _warning(target, details.claim, method),
        plot=plot,
        at=entry.at,
        seed=entry.seed,
        profile=entry.profile,
        id=f"{derived_seed(*key):016x}"[:10],
        size=float(f"{fault.size:.2g}"),
    )


def _plot(trials: Trials, fault: Fault, details: Details) -> Plot | None:
    """The check's own plot, or else a statistic's values over the cases, or else the cases that failed."""
    method, plot = fault.signature.method, details.plot
    label = trials.subject.label(method)
    if not plot:
        pairs = trials.ledger.pairs(method)
        if pairs and details.expected is not None:
            plot = plots.trend(label, fault.params, trials.subject.space.position(fault.params), pairs)
    if fault.signature.is_error and not (plot and plot.has_a_span):
        plot = plots.failures(label, trials.ledger.sizes(fault.signature)) or plot
    return plot


def _warning(target: Target, claim: Claim, method: str) -> str | None:
    """The warning that the target raises in the faulty call, if any. Such a fault is not a silent one."""
    call = next((call for call in claim.calls.values() if call.method == method), None)
    if call is None:
        return None
    return target.warning(dataclasses.replace(call, seeds=call.seeds[:1]), LIMIT)


def _is_degenerate(space: Space, params: Params) -> bool:
    """Whether a parameter has a boundary value, such as p = 0. An infinite bound is too common to count."""
    if params.keys() != space.axes.keys():  # They belong to another family, in a law that involves several.
        return False
    at = space.coordinates(params)
    return any(math.isfinite(v) and v in axis.boundary for name, axis in space.axes.items() for v in at[name])


def _without_numpy(value: Any) -> Any:
    return None if value is None else np.asarray(value).tolist()
