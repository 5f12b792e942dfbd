"""The outcome of a whole audit, as data."""

from typing import Literal

from msgspec import Struct

from distcheck.results import Account, Finding, Known, Ranked, Result, TargetInfo, Unreached


def fails_run(finding: Finding, strict: bool) -> bool:
    return not finding.known and (strict or finding.severity == "error")


def has_verdict(result: Result) -> bool:
    return result.status not in ("skipped", "inconclusive")


class Shard(Struct, kw_only=True):
    """Which part of an audit a report holds, if the audit was split into runs that are merged later."""

    index: int
    """The number of this part, from 1 to `count`."""
    count: int
    plan: str
    """A digest of the whole audit's units and baseline, equal among shards that belong together."""
    positions: list[int]
    """Each result's place in the whole audit."""


class Record(Struct, kw_only=True):
    """Everything that an audit found, as it is saved. Every report is written from this."""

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
    """Why results are missing: an interruption, a dead worker or a fault in distcheck."""
    baseline: str | None = None
    """The baseline file that findings were compared with."""
    shard: Shard | None = None
    targets: list[TargetInfo]
    results: list[Result]
    entries: list[Ranked] = []
    """What to fix, the most harmful first. A shard has none."""
    methods: list[Account] = []
    """Every method that the audited implementations offer. A shard has none, since the merge decides."""
    unreached: list[Unreached] = []
    """The lines of a user's Python code that no call ran, by implementation. A shard has none."""

    @property
    def findings(self) -> list[Finding]:
        return [finding for result in self.results for finding in result.findings]

    @property
    def failures(self) -> list[Finding]:
        """The findings that fail the run: new errors, and new warnings too if it is strict."""
        return [finding for finding in self.findings if fails_run(finding, self.strict)]

    @property
    def gaps(self) -> list[Account]:
        """The methods that fail the run by going unjudged over much of their ordinary range."""
        return [account for account in self.methods if account.gap and not account.known]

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
        """Whether the audit ran to its end, judged something, and has no failures and no gaps."""
        return self.judged and not self.partial and not self.failures and not self.gaps
