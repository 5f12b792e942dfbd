"""One check on one implementation: a pure function of the seed, wherever and with whatever else it runs."""

import math
import time
import warnings
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from distcheck.cases.case import Case
from distcheck.cases.fault import Fault, LeftOut, Signature
from distcheck.cases.plots import digit_maps
from distcheck.cases.scenario import Scenario
from distcheck.cases.subject import Subject
from distcheck.cases.trial import MOST_VERDICTS, Trial, derived_seed
from distcheck.checks.registry import Check, Variant
from distcheck.declare.loading import load
from distcheck.domains import Params
from distcheck.engine.options import Options
from distcheck.engine.plan import Unit, checks_of
from distcheck.model.profiles import PROFILES
from distcheck.results import Finding, Kind, Known, Result
from distcheck.search import reach
from distcheck.search.driver import Budget, Outcome, Search
from distcheck.search.space import Point, Space
from distcheck.search.sweep import extreme_sweep, ordinary_sweep
from distcheck.targets.connect import connect

FULL_WEIGHT = 80
"""A check that sweeps this many cases gets all of the profile's random examples, and others in proportion."""
FEWER = 0.25
FATAL: tuple[Kind, ...] = ("hang", "crash")
NOT_OFFERED = ("it does not implement", "it documents a limit")
OUT_OF_TIME = "the target used up the time allowed to this check"


@dataclass(frozen=True)
class Sighting:
    """A fault, with what replays it."""

    fault: Fault
    at: Params
    seed: int
    profile: str


class UnitRun:
    def __init__(self, trial: Trial, check: Check, variant: Variant | None) -> None:
        self.trial, self.check, self.variant = trial, check, variant
        subject = trial.subject
        self.space = Space.of(variant.parameters, subject.precision.dtype) if variant else subject.space
        self.cases = 0
        self.sightings: dict[tuple[str, Hashable], Sighting] = {}
        self._closest = [
            repr(sorted(self._at(p).items())) for p in ordinary_sweep(self.space)[: check.thorough]
        ]

    def _at(self, point: Point) -> Params:
        """What the check is given at a point: a variant's parameters, or a library's inputs."""
        params = self.space.exact(point)
        return self.space.rounded(params) if self.variant else self.trial.subject.inputs(params)

    def faults(self, at: Params, seed: int, focus: Signature | None = None) -> list[Fault] | None:
        """Run the check once. None if nothing was judged."""
        trial, faults = self.trial, []
        trial.case_seed, trial.steady_seed = (
            derived_seed(s, trial.check, sorted(at.items())) for s in (seed, 0)
        )
        trial.focus, trial.faults, trial.score = focus, [], 0.0
        trial.thorough = (
            repr(sorted(at.items())) in self._closest[: math.ceil(len(self._closest) * trial.profile.sweep)]
        )
        before = trial.points
        try:
            given = Scenario(trial, self.variant.data, at) if self.variant else Case(trial, trial.subject, at)
            for fault in self.check.function(given):
                faults.append(fault)
        except LeftOut as reason:
            trial.left_out[str(reason)] += 1
        faults = [fault for fault in trial.faults + faults if fault.case.subject is trial.subject]
        trial.found.update(fault.signature for fault in faults)
        if not faults and trial.points == before:
            return None
        self.cases += 1
        return faults

    def replay(self, entry: Known) -> list[Fault] | None:
        """The faults at a stored counterexample, unless the parameters have changed their form since."""
        example = self._at(self.space.start())
        if {name: np.ndim(v) for name, v in entry.at.items()} != {
            name: np.ndim(v) for name, v in example.items()
        }:
            return None
        own, self.trial.profile = self.trial.profile, PROFILES.get(entry.profile, self.trial.profile)
        faults = self.faults({name: entry.at[name] for name in example}, entry.seed, _signature(entry))
        self.trial.profile = own
        return faults

    def judge(self, point: Point, focus: Any) -> Outcome | None:
        trial = self.trial
        if trial.target_seconds > trial.profile.seconds:
            trial.left_out[OUT_OF_TIME] += 1
            return None
        at = self._at(point)
        faults = self.faults(at, trial.seed, focus)
        if faults is None:
            return None
        sizes: dict[Hashable, float] = {}
        for fault in faults:
            if fault.signature not in sizes:
                sizes[fault.signature] = fault.size
                self.sightings[repr(point), fault.signature] = Sighting(
                    fault, at, trial.seed, trial.profile.name
                )
        return Outcome(sizes, trial.score)

    def budget(self) -> Budget:
        check, profile, in_catalog = self.check, self.trial.profile, self.trial.subject.in_catalog
        costly = self.trial.subject.implementation.recompiles and check.needs == ("sample",)
        share = FEWER if costly or (check.overlaps and in_catalog) else 1
        cases, extremes = check.cases * share, check.extremes * share * in_catalog
        return Budget(
            ordinary=math.ceil(min(cases, len(ordinary_sweep(self.space))) * profile.sweep),
            extreme=math.ceil(min(extremes, len(extreme_sweep(self.space))) * profile.sweep**2),
            examples=math.ceil(profile.examples * min(cases, FULL_WEIGHT) / FULL_WEIGHT),
        )

    def finding(self, sighting: Sighting, how_far: str | None) -> Finding:
        fault, subject = sighting.fault, self.trial.subject
        (method, kind, region), details, case = fault.signature, fault.details(), fault.case
        language, reproducer = subject.target.reproducer(details.claim, details.message)
        key = (
            subject.target.name,
            subject.target.dtype,
            subject.implementation.name,
            self.trial.check,
            *fault.signature,
        )
        return Finding(
            method=case.label(method),
            kind=kind,
            region=region,
            severity="error" if fault.signature.is_error else "warning",
            dtype=subject.precision.dtype,
            params=case.params,
            x=_plain(details.x),
            got=_plain(details.got),
            expected=_plain(details.expected),
            call=subject.target.show(details.call or next(iter(details.claim.calls.values()))),
            message=details.message,
            reproducer=reproducer,
            language=language,
            mix_up=details.mix_up,
            reach=how_far,
            plot=details.plot,
            at=sighting.at,
            seed=sighting.seed,
            profile=sighting.profile,
            id=f"{derived_seed(*key):016x}"[:10],
        )


def _plain(value: Any) -> Any:
    return None if value is None else np.asarray(value).tolist()


def _signature(known: Known | Finding) -> Signature:
    return Signature(known.method.replace("pmf", "pdf"), known.kind, known.region)


def _search(run: UnitRun, known: Sequence[Known]) -> tuple[list[Finding], list[Known]]:
    """The findings, and the known ones that are gone."""
    trial, findings, fixed = run.trial, {}, []
    for entry in known:
        if entry.check == trial.check and (faults := run.replay(entry)) is not None:
            if fault := next((f for f in faults if f.signature == _signature(entry)), None):
                findings[fault.signature] = run.finding(
                    Sighting(fault, entry.at, entry.seed, entry.profile), None
                )
            else:
                fixed.append(entry)
    listed = {_signature(entry) for entry in known}
    # Whether a runaway call first meets the limit on time or on memory depends on the machine.
    listed |= {s._replace(kind=kind) for s in listed if s.kind in FATAL for kind in FATAL}
    search = Search(run.space, run.judge)
    search.explore(run.budget(), derived_seed(trial.seed, trial.check))
    for signature in dict.fromkeys(key for _, outcome in search.seen for key in outcome.sizes):
        assert isinstance(signature, Signature)
        if signature in findings:
            continue
        # Each try at a hang or a crash costs a wait and a process.
        cheap = signature.kind not in FATAL and signature not in listed
        point = search.simplest(signature, shrink=cheap)
        sighting = run.sightings[repr(point), signature]
        plain = sighting.fault.size > 0.1 or not run.check.draws  # or a screen may miss it here and there
        probe = cheap and plain and signature.is_error and run.check.extremes
        how_far = reach.probed(search, signature, point) if probe else reach.seen(search, signature)
        findings[signature] = run.finding(sighting, how_far)
    for signature, finding in findings.items():
        finding.known = signature in listed
    return list(findings.values()), fixed


def _conclude(result: Result, run: UnitRun) -> None:
    trial = run.trial
    result.cases, result.points, result.draws = run.cases, trial.points, trial.draws
    result.unanswered, result.exhibits = trial.unanswered, [*trial.exhibits.values(), *digit_maps(trial)]
    reasons = [reason for reason, _ in trial.left_out.most_common() if reason][:3]
    if result.findings or trial.points:
        failed = any(finding.severity == "error" for finding in result.findings)
        result.status = "fail" if failed else "warn" if result.findings else "pass"
        result.reason = f"Some cases were left out, as {'; '.join(reasons)}" if reasons else None
        result.rules_out = None if failed else trial.rules_out
    elif trial.unanswered or any(not reason.startswith(NOT_OFFERED) for reason in reasons):
        result.status, result.reason = "inconclusive", "; ".join(reasons) or "the reference could not answer"
    else:
        result.reason = "; ".join(reasons) or "it has no methods that this check can compare"


def run_unit(unit: Unit, options: Options, known: Sequence[Known] = ()) -> Result:
    started = time.perf_counter()
    for plugin in options.plugins:
        load(plugin)
    target = connect(unit.spec)
    subject = Subject(target, target.implementations[unit.implementation])
    check, variant = next(
        (check, variant) for name, check, variant in checks_of(subject) if name == unit.check
    )
    law = variant.law.replace("{law}", check.law) if variant else check.law
    result = Result(
        target=unit.target,
        implementation=unit.implementation,
        family=unit.family,
        check=unit.check,
        status="skipped",
        dtype=unit.dtype,
        law=law,
    )
    if missing := check.lacks(subject):
        result.reason = (
            f"it has none of {', '.join(missing.split())}" if " " in missing else f"it has no {missing}"
        )
        return result
    # The checks that go to the extremes call every method of a catalog family, and they report its hangs.
    subject.backoff.reports_hangs = bool(check.extremes) or not subject.in_catalog
    trial = Trial(subject, unit.check, PROFILES[options.profile], options.seed, MOST_VERDICTS * check.draws)
    own = [
        entry for entry in known if (entry.implementation, entry.dtype) == (unit.implementation, unit.dtype)
    ]
    with np.errstate(all="ignore"), warnings.catch_warnings():  # NaN and overflow are what checks look for
        warnings.simplefilter("ignore", RuntimeWarning)
        run = UnitRun(trial, check, variant)
        result.findings, result.fixed = _search(run, own)
    _conclude(result, run)
    result.seconds = round(time.perf_counter() - started, 3)
    return result
