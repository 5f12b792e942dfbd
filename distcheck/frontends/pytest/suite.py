"""`distcheck.suite`, which runs an audit as pytest items: one for each check of each implementation.

The hooks in `plugin.py` call `parametrize` to make the items, `parcel` to send each result to pytest's main
process, and `conclude` to write the report there.
"""

from __future__ import annotations

import contextlib
import os
import random
import shlex
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import pytest

from distcheck.engine.options import Options
from distcheck.errors import UsageError, unknown
from distcheck.frontends import settings
from distcheck.frontends.baseline import file as baselines
from distcheck.frontends.pytest import IMPLEMENTATION, ITEM
from distcheck.frontends.pytest.gather import Gathered, Parcel
from distcheck.frontends.settings import Settings
from distcheck.model import files
from distcheck.model.record import fails_run, has_verdict
from distcheck.reporting.report import discard, is_from_pytest
from distcheck.reporting.summary import coverage, explain
from distcheck.reporting.text import visible
from distcheck.results import Known, Result, TargetInfo

if TYPE_CHECKING:
    from distcheck.engine.plan import Plan, Unit
    from distcheck.frontends.api import File, Names


@dataclass
class Work:
    """One item's work, and then its outcome."""

    unit: Unit
    position: int
    """The unit's place in the plan of the audit."""
    target: TargetInfo
    options: Options
    asked: Settings
    known: Sequence[Known]
    suite: str = ""
    """The id of its suite. It is empty if the suite need not judge anything, as when it names no target."""
    suite_size: int = 0
    result: Result | None = None
    problem: str | None = None
    """Why there is no result, if the check could not be run."""

    def __repr__(self) -> str:
        return f"<{self.unit.check} of {self.unit.implementation}>"


class _Session:
    """What all suites of one pytest process share."""

    def __init__(self, config: pytest.Config) -> None:
        self.flags = {
            name: config.getoption(f"distcheck_{name}", None) for name in Settings.__struct_fields__
        }
        self.file = settings.load(config.rootpath)
        # A random seed must be the same in all of xdist's workers, as the id of their run is.
        run_id = getattr(config, "workerinput", {}).get("testrunuid")
        self.chance = zlib.crc32(ascii(run_id).encode()) if run_id else random.SystemRandom().randrange(2**32)
        self.plans: dict[tuple[object, ...], Plan] = {}
        self.baselines: dict[str, list[Known]] = {}
        self.selected: int | None = None


NOT_APPLICABLE = "none of its checks applies to the families and methods that the target has"
_SESSION = pytest.StashKey[_Session]()


def suite(
    *targets: object,
    checks: Names | None = None,
    families: Names | None = None,
    profile: str | None = None,
    seed: int | Literal["random"] | None = None,
    baseline: File | None = None,
    strict: bool | None = None,
    dtype: str | None = None,
    device: str | None = None,
    python: File | None = None,
    plugins: File | Sequence[File] | None = None,
) -> Callable[..., None]:
    """A test function with one item per check. Give it a test's name: `test_gamma = suite(MyGamma)`.

    With no targets it audits those of --distcheck-target or of the settings. Keywords override
    [tool.distcheck], and pytest's --distcheck options override both. Paths start at the test module.
    """
    keywords = {
        "checks": checks,
        "families": families,
        "profile": profile,
        "seed": seed,
        "baseline": baseline,
        "strict": strict,
        "dtype": dtype,
        "device": device,
        "python": python,
        "plugins": plugins,
    }

    # `request` is a spare argument, which takes `self` in a test class. A staticmethod would lose marks.
    @pytest.mark.distcheck(targets=targets, keywords=keywords)
    def test(request: object, distcheck_item: Work | str | None) -> None:
        # In place of its work, an item may get None to skip, or a message to fail with.
        if distcheck_item is None:
            pytest.skip(NOT_APPLICABLE)
        if isinstance(distcheck_item, str):
            pytest.fail(distcheck_item, pytrace=False)
        _run(distcheck_item)

    return test


def parametrize(metafunc: pytest.Metafunc) -> None:
    """Give a suite's test function one item for each of its checks."""
    request = next(mark.kwargs for mark in metafunc.definition.iter_markers("distcheck") if mark.kwargs)
    try:
        works = works_of(metafunc.config, metafunc.definition.path.parent, **request)
    except UsageError as error:
        raise pytest.Collector.CollectError(f"distcheck: {visible(str(error))}") from None
    # A suite with targets of its own must judge something, unless an option has narrowed the run to
    # families that it may not have.
    must_judge = bool(request["targets"]) and not _session(metafunc.config).flags["families"]
    for work in works:
        work.suite = metafunc.definition.nodeid if must_judge else ""
        work.suite_size = len(works)
    if must_judge and not any(work.unit.applies for work in works):
        metafunc.parametrize(
            ITEM, [f"distcheck: this suite judges nothing, as {NOT_APPLICABLE}"], ids=["nothing"]
        )
    elif works:
        metafunc.parametrize(ITEM, works, ids=[f"{c.unit.implementation}-{c.unit.check}" for c in works])
    else:
        metafunc.parametrize(ITEM, [None], ids=["nothing"])


def parcel(item: pytest.Item, report: pytest.TestReport) -> str | None:
    """The encoded `Parcel` for an item, after its set-up or its call. None if it has no work of ours."""
    work = _work_of(item)
    if work is None:
        return None
    session, unit = _session(item.config), work.unit
    if session.selected is None:
        session.selected = sum(_work_of(other) is not None for other in item.session.items)
    # A result holds plot data, which need not stay in memory once it has been sent.
    result, work.result = work.result, None
    if result is None and report.skipped:
        result = Result(
            target=unit.target,
            origin=unit.origin,
            implementation=unit.implementation,
            family=unit.family,
            check=unit.check,
            dtype=unit.dtype,
            status="skipped",
            reason="the test was skipped by pytest",
        )
    return Parcel(
        selected=session.selected,
        position=work.position,
        # A suite that the user skips need not judge anything.
        suite="" if report.when == "setup" else work.suite,
        suite_size=work.suite_size,
        target=work.target,
        seed=work.options.seed,
        profile=work.options.profile,
        strict=work.asked.strict,
        baseline=work.asked.baseline or None,
        false_alarm=unit.false_alarm,
        result=result,
        problem=work.problem or ("the test itself failed" if report.failed else None),
    ).encode()


def discard_report(config: pytest.Config) -> None:
    """Remove the report of an earlier pytest run. One that the command line wrote is not ours to remove."""
    with contextlib.suppress(UsageError):
        session = _session(config)
        folder = session.file.override(session.flags).out
        if is_from_pytest(folder):
            discard(folder)


def conclude(config: pytest.Config, gathered: Gathered) -> tuple[list[str], bool]:
    """Write the merged report. Returns the closing lines, and whether the run fails though no item did."""
    session = _session(config)
    asked = session.file.override(session.flags)
    report = gathered.report(shlex.join(["pytest", *map(str, config.invocation_params.args)]))
    if asked.seed == "random":
        report.command += f" --distcheck-seed={report.seed}"
    page = report.write(asked.out)
    idle = [f"{visible(suite)} judged nothing." for suite in gathered.idle_suites()]
    advice = []
    if report.failures or report.gaps:
        saved = page.with_name("report.json")
        advice = [f"To accept what was found: {_writing(saved, each)}" for each in gathered.baselines()]
    lines = [*coverage(report).plain.splitlines(), *idle, *advice, f"Report: {visible(str(page))}"]
    return lines, bool(idle or report.gaps) or not report.judged


def _writing(report: Path, baseline: str | None) -> str:
    """The command that adds the findings of a saved report to a baseline."""
    words = ["distcheck", "baseline", "write", report.as_posix()]
    return visible(shlex.join([*words, "--baseline", Path(baseline).as_posix()] if baseline else words))


def _session(config: pytest.Config) -> _Session:
    if _SESSION not in config.stash:
        config.stash[_SESSION] = _Session(config)
    return config.stash[_SESSION]


def _work_of(item: pytest.Item) -> Work | None:
    params = item.callspec.params if hasattr(item, "callspec") else {}
    work = params.get(ITEM) or getattr(params.get(IMPLEMENTATION), "work", None)
    return work if isinstance(work, Work) else None


def works_of(
    config: pytest.Config, folder: Path, targets: Sequence[object], keywords: dict[str, object]
) -> list[Work]:
    """Plan the audit that a suite asks for, and return its checks. `folder` is that of the test's module."""
    from distcheck.engine.plan import make_plan
    from distcheck.engine.pool import release_targets

    session = _session(config)
    asked = session.file.override(keywords, folder).override(session.flags)
    if not hasattr(config, "workerinput"):
        files.require_writable(Path(asked.out))
    named = [
        settings.locate(os.fspath(target), folder) if isinstance(target, str | os.PathLike) else target
        for target in targets
    ] or list(asked.targets)
    if not named:
        raise UsageError(
            "this suite has no target: pass --distcheck-target=scipy, or set targets in [tool.distcheck]"
        )
    if asked.baseline and asked.baseline not in session.baselines:
        if not files.exists(asked.baseline):
            command = _writing(Path(asked.out, "report.json"), asked.baseline)
            raise UsageError(
                f"the baseline {asked.baseline} does not exist: "
                f"create it with `pytest --distcheck-baseline=` and then `{command}`"
            )
        session.baselines[asked.baseline] = baselines.load(Path(asked.baseline))
    known = session.baselines.get(asked.baseline or "", [])

    # Suites that differ only in their checks share one plan, and so do properties.
    options = replace(asked.options(session.chance), checks=())
    key = (*(target if isinstance(target, str) else id(target) for target in named), options)
    if key not in session.plans:
        config.add_cleanup(release_targets)
        session.plans[key] = make_plan(named, options)
    plan = session.plans[key]
    wanted = _selection(asked.checks, plan)
    infos = {target.name: target for target in plan.targets}
    return [
        Work(unit, position, infos[unit.target], options, asked, known)
        for position, unit in enumerate(plan.units)
        if not wanted or f"{unit.check}.".startswith(wanted)
    ]


def _selection(checks: Sequence[str], plan: Plan) -> tuple[str, ...]:
    """The prefixes that select the named checks. A name is that of a topic, a check or a variant."""
    from distcheck.checks import CHECKS

    names = {*CHECKS, *(unit.check for unit in plan.units)}
    for wanted in checks:
        if not any(f"{name}.".startswith(f"{wanted}.") for name in names):
            raise unknown("check", wanted, sorted({*CHECKS, *(name.partition(".")[0] for name in names)}))
    return tuple(f"{wanted}." for wanted in checks)


def _run(work: Work) -> None:
    """Run one item's check, and fail or skip the item as its result says."""
    from distcheck.engine.unit import run_unit
    from distcheck.reporting.causes import link_causes

    try:
        result = run_unit(work.unit, work.options, work.known)
    except UsageError as error:
        work.problem = str(error)
        raise pytest.fail.Exception(f"distcheck: {visible(str(error))}", pytrace=False) from None
    except Exception as error:
        work.problem = f"distcheck itself failed: {type(error).__name__}: {error}"
        raise
    work.result = result
    link_causes([result])
    if any(fails_run(finding, work.asked.strict) for finding in result.findings):
        pytest.fail(explain(result, work.asked.strict), pytrace=False)
    if not has_verdict(result):
        pytest.skip(visible(f"{result.status}: {result.reason}"))
