"""Runs a user's own test, a property, on each implementation of a target, and reports its outcome.

The hooks in `plugin.py` call `parametrize` when such a test is collected, and `record` when it has run.
"""

from __future__ import annotations

import functools
import inspect
from dataclasses import replace

import hypothesis
import pytest

from distcheck.catalog import FAMILIES, PAIRS
from distcheck.engine.plan import CATALOG
from distcheck.engine.unit import target_of
from distcheck.errors import UsageError, described, unknown
from distcheck.frontends.pytest import IMPLEMENTATION
from distcheck.frontends.pytest.suite import Work, works_of
from distcheck.model import files
from distcheck.model.known import is_from
from distcheck.model.profiles import PROFILES
from distcheck.reporting.text import visible
from distcheck.results import Finding, Result
from distcheck.stats.bounds import LEVEL
from distcheck.table.subject import Subject
from distcheck.table.trial import derived_seed
from distcheck.toolkit.implementations import Implementation, source_of

GAVE_UP = (hypothesis.errors.Unsatisfiable, hypothesis.errors.FailedHealthCheck)
"""What Hypothesis raises if it cannot get enough valid examples. The test is then inconclusive."""
PASSED_ON = ("dtype", "device", "python")
"""The options that a reproducer repeats if they were set."""
NONE_APPLIES = "the target has no implementation of these families with the methods that the test needs"
REPRODUCER = '''\
"""Exits with a non-zero status for as long as this fault stands. Run it where pytest was run."""

import pytest

raise SystemExit(pytest.main({arguments!a}))
'''


class Parameter(Implementation):
    """The implementation that a test is given, with the `Work` in which its result is left."""

    def __init__(self, work: Work) -> None:
        self.work = work
        unit, profile = work.unit, PROFILES[work.options.profile]
        super().__init__(unit.implementation, unit.family, functools.cache(self._subject), profile)

    def _subject(self) -> Subject:
        target = target_of(self.work.unit, self.work.options)
        return Subject(target, target.implementations[self.name])


def _applies(work: Work, families: tuple[str, ...], needs: tuple[str, ...]) -> bool:
    """Whether an implementation is of one of the families, and has the methods that the test needs."""
    unit = work.unit
    # An implementation that is only held to a family keeps its own parameters, so only its own name will do.
    own = {unit.family} if CATALOG in unit.names else {*unit.names} - {unit.family} or {unit.family}
    wanted = families or (() if CATALOG not in unit.names else PAIRS if "update" in needs else FAMILIES)
    return bool(own & {*wanted}) and all(source_of(method, unit.methods) for method in needs)


def parametrize(metafunc: pytest.Metafunc, families: tuple[str, ...], needs: tuple[str, ...]) -> None:
    """Make one item of the test for each implementation that it applies to."""
    try:
        if IMPLEMENTATION not in metafunc.fixturenames:
            raise UsageError(f"{metafunc.definition.name} needs an argument named {IMPLEMENTATION}")
        works = works_of(
            metafunc.config, metafunc.definition.path.parent, targets=(), keywords={"checks": ()}
        )
        names = {*FAMILIES, *PAIRS, *(name for work in works for name in work.unit.names)}
        for family in families:
            if family not in names:
                raise unknown("family", family, sorted(names))
    except UsageError as error:
        raise pytest.Collector.CollectError(f"distcheck: {visible(str(error))}") from None
    check = f"properties.{metafunc.definition.name.removeprefix('test_')}"
    # The plan has a work for each check. Any one of an implementation's works can stand for it here.
    by_implementation = {
        (w.unit.origin, w.unit.implementation, w.unit.dtype): w for w in works if _applies(w, families, needs)
    }
    chosen = [
        Parameter(replace(work, unit=replace(work.unit, check=check))) for work in by_implementation.values()
    ]
    nothing = pytest.param(None, id="nothing", marks=pytest.mark.skip(reason=NONE_APPLIES))
    metafunc.parametrize(IMPLEMENTATION, [pytest.param(each, id=each.name) for each in chosen] or [nothing])


def _finding(item: pytest.Item, parameter: Parameter, error: BaseException) -> Finding:
    """A failure of the test, as an error of the method that the test used last."""
    while isinstance(error, BaseExceptionGroup):  # Hypothesis found several failures
        error = error.exceptions[0]
    unit, usage, options = parameter.work.unit, parameter.usage, parameter.work.options
    text = str(error).partition("\n")[0] if isinstance(error, AssertionError) else described(error)
    example = " ".join(" ".join(getattr(error, "__notes__", ())).split())
    flags = (
        ("target", parameter.work.asked.targets),
        ("plugin", options.plugins),
        ("profile", [options.profile]),
    )
    given = [f"--distcheck-{flag}={value}" for flag, values in flags for value in values]
    given += [f"--distcheck-{flag}={getattr(options, flag)}" for flag in PASSED_ON if getattr(options, flag)]
    test = f"{files.relative(item.path, item.config.invocation_params.dir)}::{item.nodeid.partition('::')[2]}"
    arguments = [test, *given, "--distcheck-out=reports/property"]
    # The audit measures whether a known fault has grown, so here it is enough that the method has one.
    known = any(
        (entry.implementation, entry.dtype, entry.region) == (unit.implementation, unit.dtype, "ordinary")
        and entry.kind not in ("unjudged", "imprecise")
        and entry.method in usage.methods
        and is_from(entry, unit.origin)
        for entry in parameter.work.known
    )
    return Finding(
        method=usage.methods[-1],
        kind="inconsistent",
        region="ordinary",
        severity="error",
        dtype=unit.dtype,
        params=usage.params,
        message=f"{text} {example}".strip()[:1000],
        reproducer=REPRODUCER.format(arguments=arguments),
        seed=options.seed,
        profile=options.profile,
        id=f"{derived_seed(unit.target, unit.dtype, item.nodeid):016x}"[:10],
        known=known,
    )


def record(
    item: pytest.Item, parameter: Parameter, report: pytest.TestReport, error: BaseException | None
) -> None:
    """Leave the test's result with its work. A failure that the baseline explains becomes an expected one."""
    work, usage = parameter.work, parameter.usage
    unit = work.unit = replace(work.unit, false_alarm=LEVEL * usage.samples)  # each verdict needs a sample
    result = Result(
        target=unit.target,
        origin=unit.origin,
        implementation=unit.implementation,
        family=unit.family,
        check=unit.check,
        dtype=unit.dtype,
        status="pass",
        law=" ".join((inspect.getdoc(getattr(item, "function", None)) or "").split("\n\n")[0].split()),
        cases=len(usage.cases),
        draws=usage.draws,
        seconds=round(report.duration, 3),
    )
    if isinstance(error, GAVE_UP) or report.skipped or not usage.methods:
        if report.failed and not isinstance(error, GAVE_UP):
            return  # the test itself is at fault
        result.status = "inconclusive"
        result.reason = (
            "too few of its examples could be judged" if error else "it never called the implementation"
        )
        report.outcome, report.longrepr = "skipped", (str(item.path), item.location[1] or 0, result.reason)
    elif isinstance(error, UsageError):
        return
    elif error:
        result.status, result.findings = "fail", [_finding(item, parameter, error)]
        if result.findings[0].known:
            report.outcome = "skipped"
            report.wasxfail = "the baseline lists a fault of a method that it uses"
    work.result = result
