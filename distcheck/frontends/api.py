"""A whole audit, from targets to report. The command line and `distcheck.audit` share it."""

from __future__ import annotations

import contextlib
import hashlib
import os
import re
import shlex
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Literal

from distcheck.engine import pool
from distcheck.engine.options import Options
from distcheck.engine.plan import Plan, Unit, make_plan
from distcheck.errors import UsageError
from distcheck.frontends.baseline import file as baselines
from distcheck.frontends.settings import Settings
from distcheck.model import files
from distcheck.model.known import entry_key
from distcheck.model.record import Shard
from distcheck.reporting.assemble import settle
from distcheck.reporting.report import Report, discard
from distcheck.results import Known, Result

Names = str | Sequence[str]
File = str | os.PathLike[str]


class AuditFault(RuntimeError):
    """distcheck itself failed in part of an audit. `report` holds the rest."""

    def __init__(self, message: str, report: Report) -> None:
        super().__init__(message)
        self.report = report


@dataclass(frozen=True)
class Ending:
    """How an audit ended: its report, and the error that cut it short, if any."""

    report: Report
    error: BaseException | None
    """What made the report partial."""


def audit(
    *targets: object,
    profile: str = "default",
    seed: int | Literal["random"] = 0,
    families: Names = (),
    checks: Names = (),
    jobs: int | None = None,
    baseline: File | None = None,
    strict: bool = False,
    dtype: str | None = None,
    device: str | None = None,
    python: File | None = None,
    plugins: File | Sequence[File] = (),
    out: File | None = None,
) -> Report:
    """Audit declared classes and functions, libraries ("scipy"), files, modules or "exec:COMMAND".

    The keywords are the command line's options. Faults in a target are findings in the report; a request
    that cannot be met raises UsageError. With `out`, the report is written there, even if interrupted.
    """
    if out is not None:
        discard(out)
    settings = Settings().override(
        {
            "profile": profile,
            "seed": seed,
            "families": families,
            "checks": checks,
            "jobs": jobs,
            "baseline": baseline,
            "strict": strict,
            "dtype": dtype,
            "device": device,
            "python": python,
            "plugins": plugins,
        }
    )
    if not targets:
        raise UsageError('nothing to audit: pass a declared class, a file or a library such as "scipy"')
    if out is not None:
        files.require_writable(Path(out))
    outcome = run([os.fspath(each) if isinstance(each, os.PathLike) else each for each in targets], settings)
    if out is not None:
        outcome.report.write(out)
    if outcome.error:
        raise outcome.error
    return outcome.report


def run(
    targets: Sequence[object],
    settings: Settings,
    shard: tuple[int, int] | None = None,
    progress: Callable[[int, int, str], None] = lambda done, total, name: None,
) -> Ending:
    """Plan an audit, run it, and make its report. `shard` is (I, N), to run only part I of N.

    An error in planning is raised. Whatever stops the audit after that is returned beside the results so far.
    """
    options = settings.options()
    known = baselines.load(Path(settings.baseline)) if settings.baseline else []
    results: dict[int, Result] = {}
    faults: dict[int, pool.InternalError] = {}
    error: BaseException | None = None
    try:
        plan = make_plan(targets, options)
        if not plan.units:
            chosen = " and ".join(", ".join(names) for names in (options.families, options.checks) if names)
            where = ", ".join(target.name for target in plan.targets)
            raise UsageError(f"nothing to check in {where}" + (f" for {chosen}" if chosen else ""))
        units = _units_of_shard(plan, *shard) if shard else dict(enumerate(plan.units))
        try:
            progress(0, len(units), "")
            with contextlib.closing(pool.run_units(units, options, known, settings.jobs)) as outcomes:
                for position, outcome in outcomes:
                    if isinstance(outcome, pool.InternalError):
                        faults[position] = outcome
                    else:
                        results[position] = outcome
                    progress(len(results) + len(faults), len(units), units[position].implementation)
        except (KeyboardInterrupt, UsageError) as stop:
            error = stop
    finally:
        pool.release_targets()

    positions = sorted(results)
    problems = _describe_faults((units[position], faults[position]) for position in sorted(faults))
    if error:
        cause = str(error) if isinstance(error, UsageError) else "interrupted"
        problems.append(f"Stopped after {len(results)} of {len(units)} checks: {cause}")
    report = Report(
        version=version("distcheck"),
        seed=options.seed,
        profile=options.profile,
        strict=settings.strict,
        command=_command(targets, options, settings),
        false_alarm_bound=plan.false_alarm_bound,
        partial=bool(problems),
        problems=problems,
        baseline=settings.baseline or None,
        targets=plan.targets,
        results=[results[position] for position in positions],
    )
    if shard:
        report.shard = Shard(index=shard[0], count=shard[1], plan=_digest(plan, known), positions=positions)
        report.command += f" --shard {shard[0]}/{shard[1]}"
    settle(report)
    if faults and not error:
        error = AuditFault(f"{problems[0]}\n{faults[min(faults)].traceback}".strip(), report)
    return Ending(report, error)


def _units_of_shard(plan: Plan, index: int, count: int) -> dict[int, Unit]:
    """The units of one shard, by their position in the plan. The shards take batches in turn."""
    mine = pool.batches(dict(enumerate(plan.units)), count)[index - 1 :: count]
    return {position: unit for batch in mine for position, unit in batch.items()}


def _digest(plan: Plan, known: Sequence[Known]) -> str:
    """A hash of the plan and the baseline, by which `merge` can tell that shards belong together."""
    units = [(unit.target, unit.implementation, unit.dtype, unit.check) for unit in plan.units]
    return hashlib.sha256(repr((units, sorted(map(entry_key, known)))).encode()).hexdigest()[:16]


def _describe_faults(faults: Iterable[tuple[Unit, pool.InternalError]]) -> list[str]:
    """A line for each distinct failure of distcheck itself, with the first check that met it."""
    by_message: dict[str, list[Unit]] = {}
    for unit, fault in faults:
        by_message.setdefault(fault.message, []).append(unit)
    return [
        f"distcheck itself failed in {first.check} of {first.implementation}"
        + (f" and in {len(others)} more checks" if others else "")
        + f": {message}"
        for message, (first, *others) in by_message.items()
    ]


def _command(targets: Sequence[object], options: Options, settings: Settings) -> str:
    """What repeats the run: a command line, or a Python call if a target is an object."""
    chosen = {
        ("families", "--family"): options.families,
        ("checks", "--check"): options.checks,
        ("plugins", "--plugin"): options.plugins,
        ("dtype", "--dtype"): options.dtype,
        ("device", "--device"): options.device,
        ("python", "--python"): options.python,
        ("baseline", "--baseline"): settings.baseline,
        ("strict", "--strict"): settings.strict,
        ("profile", "--profile"): options.profile,
    }
    given = {names: value for names, value in chosen.items() if value} | {("seed", "--seed"): options.seed}
    if not all(isinstance(target, str) for target in targets):
        arguments = [
            getattr(target, "__name__", None) or re.sub(r" at 0x\w+", "", repr(target)) for target in targets
        ]
        arguments += [f"{keyword}={value!r}" for (keyword, _), value in given.items()]
        return f"distcheck.audit({', '.join(arguments)})"
    words = ["distcheck", "audit", *map(str, targets)]
    for (_, flag), value in given.items():
        for item in value if isinstance(value, tuple) else [value]:
            words += [flag] if item is True else [flag, str(item)]
    return shlex.join(words)
