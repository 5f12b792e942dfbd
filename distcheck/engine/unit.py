"""Runs one unit of work, which is one check on one implementation. Every front end calls `run_unit`.

The result depends only on the seed, and not on the process or on which other units run.
"""

import os
import time
import warnings
from collections.abc import Sequence

import numpy as np

from distcheck.declare.loading import load
from distcheck.engine.findings import Findings, without_measurements
from distcheck.engine.options import Options
from distcheck.engine.plan import Unit, checks_of
from distcheck.engine.process_settings import seldom_collecting
from distcheck.engine.trials import Trials
from distcheck.model import files
from distcheck.model.known import is_from
from distcheck.model.profiles import PROFILES
from distcheck.model.words import range_covered
from distcheck.results import Coverage, Known, Line, Result
from distcheck.table.subject import subject_of
from distcheck.targets.allocation import keep_freed_memory
from distcheck.targets.connect import connect
from distcheck.targets.target import Target

NOT_OFFERED = ("absent", "limit", "unopposed")
"""A check that has only these reasons for judging nothing was skipped. Any other makes it inconclusive."""


def _rules_out(faults: str | None, coverage: Sequence[Coverage]) -> str | None:
    """What a pass excludes, in words: the `faults` that the check would see, and in how small a range."""
    drawn = min((each.drawn for each in coverage if each.drawn), default=0)
    if not drawn:
        return faults
    return f"{faults or 'a plain breach of the law'}; with {drawn:,} random cases, {range_covered(drawn)}"


def _conclude(result: Result, trials: Trials) -> None:
    """Fill in the result's counts and its status, once its findings are there."""
    ledger = trials.ledger
    result.cases, result.points, result.draws = ledger.cases, ledger.values, trials.budget.draws
    result.sources = ledger.sources
    result.unanswered, result.coverage = ledger.unanswered, ledger.coverage()
    result.exhibits = [ledger.exhibit] if ledger.exhibit else []
    if result.check.startswith("accuracy"):
        result.exhibits += ledger.digit_maps()
    reasons = ledger.reasons()
    told = "; ".join(detail for _, detail in reasons[:3])
    if result.findings or result.points:
        failed = any(finding.severity == "error" for finding in result.findings)
        if failed:
            result.status = "fail"
        else:
            result.status = "warn" if result.findings else "pass"
        result.reason = f"Some cases were left out, as {told}" if told else None
        result.rules_out = None if failed else _rules_out(ledger.rules_out, result.coverage)
    else:
        result.status = "skipped" if all(reason in NOT_OFFERED for reason, _ in reasons) else "inconclusive"
        result.reason = told or "it has no methods that this check can compare"


def target_of(unit: Unit, options: Options) -> Target:
    """Load the plugins and connect to the unit's target, which may not yet be running in this process."""
    for plugin in options.plugins:
        load(plugin)
    return connect(unit.spec)


def run_unit(unit: Unit, options: Options, known: Sequence[Known] = ()) -> Result:
    """Search for the unit's faults. `known` has the entries of the baseline, for any implementations."""
    started = time.perf_counter()
    target = target_of(unit, options)
    implementation = target.implementations[unit.implementation]
    subject = subject_of(target, unit.implementation)
    check, variant = next((c, v) for name, c, v in checks_of(subject, unit.check) if name == unit.check)
    result = Result(
        target=unit.target,
        origin=unit.origin,
        implementation=unit.implementation,
        family=unit.family,
        check=unit.check,
        status="skipped",
        dtype=unit.dtype,
        law=variant.law.replace("{law}", check.law) if variant else check.law,
        methods=[subject.label(method) for method in implementation.methods],
        unknown_methods=list(implementation.unknown),
        uncatalogued=bool(implementation.title),
        decisive=check.decisive,
    )
    own_known = [
        entry
        for entry in known
        if (entry.implementation, entry.dtype) == (unit.implementation, unit.dtype)
        and is_from(entry, unit.origin)
    ]
    known_faults = [entry for entry in own_known if entry.kind != "unjudged"]
    missing = check.lacks(subject)
    if missing:
        names = ", ".join(map(subject.label, missing))
        result.reason = f"it has none of {names}" if len(missing) > 1 else f"it has no {names}"
        result.unconfirmed = [
            without_measurements(entry) for entry in known_faults if entry.check == unit.check
        ]
        return result
    keep_freed_memory()
    trials = Trials(subject, unit.check, check, variant, PROFILES[options.profile], options.seed)
    restarts, memory_restarts = target.restarts, target.memory_restarts
    # NaN and overflow are what checks look for, so NumPy is not to warn of them.
    with seldom_collecting(), np.errstate(all="ignore"), warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)
        Findings(trials, known_faults).record_in(result)
        _conclude(result, trials)
    lines = target.unreached(implementation.name)
    if lines is not None:
        result.traced = True
        if target.restarts == restarts:  # A process that was restarted has lost its record of the lines.
            result.unreached = [
                Line(files.relative(f, os.getcwd()), number, text) for f, number, text in lines
            ]
    result.memory_restarts = target.memory_restarts - memory_restarts
    covered = {coverage.method for coverage in result.coverage}
    result.accepted_gaps = [
        entry for entry in own_known if entry.kind == "unjudged" and entry.method in covered
    ]
    result.seconds = round(time.perf_counter() - started, 3)
    return result
