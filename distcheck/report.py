"""The outcome of a whole audit."""

from typing import Literal

from msgspec import Struct

from distcheck.results import Finding, Result, TargetInfo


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
    """Whether the run was interrupted, so that some planned results are missing."""
    baseline: str | None = None
    """The baseline file that findings were compared with."""
    targets: list[TargetInfo]
    results: list[Result]

    @property
    def findings(self) -> list[Finding]:
        return [finding for result in self.results for finding in result.findings]
