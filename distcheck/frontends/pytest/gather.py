"""Makes one report from results that arrive one by one, in any order, from pytest's workers.

Each test runs one check, and sends a `Parcel` along with pytest's own report of it. A suite is the tests that
one call of `distcheck.suite` makes.
"""

import json
import math
from collections import Counter
from importlib.metadata import version
from typing import Any

from msgspec import Struct

from distcheck.model import files
from distcheck.model.record import has_verdict
from distcheck.reporting.assemble import settle
from distcheck.reporting.report import Report
from distcheck.reporting.text import count, some
from distcheck.results import Result, TargetInfo


class Parcel(Struct, kw_only=True):
    """What one test says of its check: once before it runs, so that a loss can be named, and once after."""

    selected: int
    """How many checks the whole session is to run."""
    position: int
    """The check's place in its plan."""
    suite: str
    """The id of the test's suite, if that suite must judge something for the run to pass. Otherwise empty."""
    suite_size: int
    target: TargetInfo
    seed: int
    profile: str
    strict: bool
    baseline: str | None
    false_alarm: float
    result: Result | None = None
    problem: str | None = None
    """Why there will be no result."""

    def encode(self) -> str:
        return json.dumps(files.to_plain(self))


class Gathered:
    """The latest parcel of each test, in pytest's main process."""

    def __init__(self) -> None:
        self._parcels: dict[str, Parcel] = {}

    def add(self, test: str, encoded: Any) -> None:
        self._parcels[test] = files.from_plain(json.loads(encoded), Parcel)

    def report(self, command: str) -> Report:
        by_test = [self._parcels[test] for test in sorted(self._parcels)]
        parcels = sorted(by_test, key=lambda each: (each.target.name, each.position))
        # Two suites may cover the same check. The report keeps the one that found more.
        results: dict[tuple[str, ...], Result] = {}
        for result in (parcel.result for parcel in parcels if parcel.result):
            key = (result.target, result.origin, result.implementation, result.dtype, result.check)
            if key not in results or len(result.findings) > len(results[key].findings):
                results[key] = result
        problems = self._problems(max(parcel.selected for parcel in parcels))
        report = Report(
            version=version("distcheck"),
            seed=parcels[0].seed,
            profile=" and ".join(sorted({parcel.profile for parcel in parcels})),
            strict=all(parcel.strict for parcel in parcels),
            command=command,
            false_alarm_bound=math.fsum(parcel.false_alarm for parcel in parcels),
            partial=bool(problems),
            problems=problems,
            baseline=next((parcel.baseline for parcel in parcels if parcel.baseline), None),
            targets=list({(each.target.name, each.target.dtype): each.target for each in parcels}.values()),
            results=list(results.values()),
        )
        return settle(report)

    def baselines(self) -> list[str | None]:
        """The baselines that the suites use, with None for those that use none."""
        return list(dict.fromkeys(self._parcels[test].baseline for test in sorted(self._parcels)))

    def idle_suites(self) -> list[str]:
        """The suites of which every test ran, and none reached a verdict."""
        parcels = [parcel for parcel in self._parcels.values() if parcel.suite]
        unjudged = Counter(each.suite for each in parcels if each.result and not has_verdict(each.result))
        return sorted({each.suite for each in parcels if unjudged[each.suite] == each.suite_size})

    def _problems(self, selected: int) -> list[str]:
        """Why the report is partial: the tests that gave no result, and those that never started."""
        lost: dict[str, list[str]] = {}
        for test, parcel in sorted(self._parcels.items()):
            if parcel.result is None:
                lost.setdefault(parcel.problem or "its worker died or was interrupted", []).append(test)
        problems = [f"No result from {some(tests, 5)}: {reason}" for reason, tests in lost.items()]
        unstarted = selected - len(self._parcels)
        if unstarted > 0:
            problems.append(f"The run stopped before {count(unstarted, 'check')} of {selected:,}.")
        return problems
