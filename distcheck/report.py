"""The outcome of a whole audit."""

from __future__ import annotations

import html
import json
import os
from pathlib import Path
from typing import Literal

from msgspec import Struct, ValidationError

from distcheck import files
from distcheck.errors import UsageError
from distcheck.results import Finding, Known, Result, TargetInfo

SIZE_LIMIT = 256 * files.MB


def fails_run(finding: Finding, strict: bool) -> bool:
    return not finding.known and (strict or finding.severity == "error")


def has_verdict(result: Result) -> bool:
    return result.status not in ("skipped", "inconclusive")


class Shard(Struct, kw_only=True):
    """Which part of an audit a report holds."""

    index: int
    """From 1 to `count`."""
    count: int
    plan: str
    """A digest of the whole audit's units and baseline, equal among shards that belong together."""
    positions: list[int]
    """Each result's place in the whole audit."""


class Report(Struct, kw_only=True):
    schema: Literal[1] = 1
    version: str = ""
    """The release of distcheck that made it."""
    seed: int
    profile: str = "default"
    strict: bool = False
    command: str = ""
    """The command line that repeats the run."""
    false_alarm_bound: float
    """The chance that correct code gets any statistical finding in this run is at most this."""
    partial: bool = False
    """Whether some planned results are missing."""
    problems: list[str] = []
    """Why they are: an interruption, a dead worker or a fault in distcheck."""
    baseline: str | None = None
    """The baseline file that findings were compared with."""
    shard: Shard | None = None
    targets: list[TargetInfo]
    results: list[Result]

    @property
    def findings(self) -> list[Finding]:
        return [finding for result in self.results for finding in result.findings]

    @property
    def failures(self) -> list[Finding]:
        """The findings that fail the run: new errors, and new warnings too if it is strict."""
        return [finding for finding in self.findings if fails_run(finding, self.strict)]

    @property
    def fixed(self) -> list[Known]:
        """The baseline's entries that no longer fail."""
        return [entry for result in self.results for entry in result.fixed]

    @property
    def judged(self) -> bool:
        """Whether any check reached a verdict."""
        return any(map(has_verdict, self.results))

    @property
    def ok(self) -> bool:
        """Whether the audit ran to its end, judged something and has no failures."""
        return self.judged and not self.partial and not self.failures

    def to_json(self) -> str:
        return json.dumps(files.to_plain(self), separators=(",", ":"), allow_nan=False)

    def write(self, folder: str | os.PathLike[str]) -> Path:
        """Write report.json, junit.xml and report.html, and return the path of the last."""
        from distcheck.reporting import junit

        # The data goes first: the other two can be made again from it.
        files.write_text(Path(folder, "report.json"), self.to_json() + "\n")
        files.write_text(Path(folder, "junit.xml"), junit.render(self))
        page = Path(folder, "report.html")
        files.write_text(page, self._page())
        return page

    @staticmethod
    def load(path: str | os.PathLike[str]) -> Report:
        """Read a report.json, or the one in a folder."""
        file = Path(path, "report.json") if os.path.isdir(path) else Path(path)
        data = files.read_json(file, "report", SIZE_LIMIT)
        if isinstance(data, dict) and data.get("schema", 1) != 1:
            raise UsageError(f"{file} has schema {data['schema']!r}, not 1: upgrade distcheck to read it")
        try:
            return files.from_plain(data, Report)
        except ValidationError as error:
            raise UsageError(f"{file} is not a distcheck report: {error}") from None

    def __repr__(self) -> str:
        from distcheck.reporting.summary import verdict

        return f"<Report: {verdict(self)}>"

    def __str__(self) -> str:
        from distcheck.reporting.summary import summarize

        return summarize(self).plain

    def _repr_html_(self) -> str:
        # The sandbox keeps the page's script and styles away from the notebook's.
        return (
            '<iframe title="distcheck report" sandbox="allow-scripts" allow="clipboard-write" '
            f'style="width:100%;height:42em;border:0" srcdoc="{html.escape(self._page())}"></iframe>'
        )

    def _page(self) -> str:
        from distcheck.reporting.html import render

        return render([self])
