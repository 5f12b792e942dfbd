"""What an audit found. Every report is rendered from these types, and report.json is their encoding.

A `Result` is the outcome of one check on one implementation, over many cases, which are sets of parameters.
It holds a `Finding` for each fault. The baseline is the user's file of `Known` faults, which do not fail a
run.
"""

import math
from typing import Annotated, Literal

from msgspec import Meta, Struct

Status = Literal["pass", "warn", "fail", "skipped", "inconclusive"]
Region = Literal["ordinary", "tail", "extreme"]
"""Where a fault lies: in everyday use, far in a tail of the law, or at extreme parameters."""
Severity = Literal["error", "warning"]
Kind = Literal[
    "wrong",
    "imprecise",
    "nan",
    "inconsistent",
    "biased",
    "dependent",
    "out-of-support",
    "shape",
    "exception",
    "hang",
    "crash",
]
Reason = Literal["slow", "refused", "limit", "inconclusive", "failed", "unopposed", "absent", "time", "doubt"]
"""Why a method was not judged at a case:

- slow: it stalled, or was too slow or too hungry for memory
- refused: it raised where that is not a fault in itself
- limit: a documented limit covers the case
- inconclusive: distcheck could not tell right from wrong
- failed: a call failed, which is a finding
- unopposed: nothing could contradict it
- absent: it raised NotImplementedError
- time: the check had used up its time on the cases before
- doubt: the evidence is against it, and fresh draws bear that out, but it falls short of proof
"""
Source = Literal["sweep", "corners", "code", "cover", "hypothesis", "baseline", "follow-up"]
"""Where a case came from:

- sweep: fixed boundaries, round numbers and magnitudes
- corners: the corners of the ranges, and values just beside special ones
- code: both sides of a number in the target's source
- cover: one case at random in each of many equal cells of the range
- hypothesis: chosen by Hypothesis
- baseline: the counterexample of a known fault
- follow-up: tried while a fault was being shrunk or measured
"""
REGIONS: tuple[Region, ...] = ("ordinary", "tail", "extreme")
TOPICS = (
    "support",
    "normalization",
    "consistency",
    "accuracy",
    "moments",
    "sampling",
    "independence",
    "relations",
    "memorylessness",
    "conjugacy",
    "arrays",
    "divergence",
    "gradients",
    "validation",
    "fit",
)
"""What the name of a check begins with. An extension may add topics of its own."""

Value = int | float | list[int | float | list[int | float | list[int | float | list[int | float]]]]
"""A number, a vector or a matrix, or a batch of those. A file that nests them any deeper is refused."""


class Series(Struct):
    label: str
    style: Literal["line", "points", "bars", "bound"]
    """Bars have one more x than y: their edges. A bound is a dashed line that the rest should stay under."""
    x: list[float]
    y: list[float]


class Plot(Struct, tag="plot"):
    title: str
    x_label: str
    y_label: str
    series: list[Series]
    log_x: bool = False
    log_y: bool = False

    @property
    def has_a_span(self) -> bool:
        return len({x for series in self.series for x in series.x if math.isfinite(x)}) > 1


class Table(Struct, tag="table"):
    title: str
    columns: list[str]
    rows: list[list[str]]


class DigitMap(Struct, tag="digits"):
    """The fewest correct decimal digits seen for one method, by parameters and depth into the tail."""

    method: str
    rows: list[str]
    """Parameter ranges, such as "shape 1e3"."""
    columns: list[str]
    """Tail depths, such as "1e-8". A method without a point has one column."""
    digits: list[list[int | None]]
    """None where nothing was judged."""
    ordinary: int | None
    """The fewest digits anywhere in the ordinary region."""
    most: int
    """What the dtype can hold."""


Exhibit = Plot | Table | DigitMap
"""Data that a check really used, in a form that any report can draw."""


class Extent(Struct, frozen=True):
    """How large a fault is at fixed parameters, the witnesses, by which a later run can tell that it grew."""

    sizes: list[float | None]
    """The size at each witness: 0 where the fault is absent, and None where the method was not judged."""
    values: int = 0
    """How many values are at fault over all of them."""
    floor: float = 0.0
    """Below this size, the check may miss the fault at a witness."""
    always: int = 0
    """How many of the first witnesses every run of the check tries, whether it finds a fault or not."""


Cells = Annotated[str, Meta(pattern="^[0-9a-f]+$")]
"""Some of the equal cells of a range of parameters, as the bits of a hexadecimal number."""


class Footprint(Struct, frozen=True, omit_defaults=True):
    """Where in the range one search saw an error, by which a later run can tell one that lies far from it."""

    seed: int
    profile: str
    ranges: str
    """A digest of the ranges that were searched."""
    cells: Cells
    """Those in or near which a case failed, and those in which one went unjudged. The rest were right."""
    failing: Cells = "0"
    """Those in which a case plainly failed. A baseline leaves them out."""


class Finding(Struct, kw_only=True):
    """One kind of fault of one method in one region, told by one counterexample."""

    method: str
    kind: Kind
    region: Region
    severity: Severity
    dtype: str
    params: dict[str, Value]
    other: dict[str, Value] = {}
    """For a divergence, the inputs of the second law."""
    x: Value | None = None
    """The point or, for a share of draws, the ends of the interval."""
    got: Value | None = None
    expected: Value | None = None
    call: str = ""
    """The faulty call on one line, in the target's language."""
    message: str
    reproducer: str = ""
    language: str = "python"
    """The language of the reproducer: python, r, javascript or julia."""
    mix_up: str | None = None
    """A usual slip that explains the values, such as "rate is read as a scale"."""
    warned: str | None = None
    """A warning that the target itself raised in the faulty call, such as "RuntimeWarning: overflow"."""
    excuse: str | None = None
    """The target's own reason, if the fault lies within a limit that it states."""
    degenerate: bool = False
    """Whether a parameter has a boundary value, such as p = 0."""
    reach: str | None = None
    """The span of the parameters at which it was seen. It does not say that others are safe."""
    plot: Plot | None = None
    at: dict[str, Value] = {}
    """What the search gave the check. With the seed and the profile, it replays the case."""
    source: Source | None = None
    """The source of the case that first showed it. None in a report of an earlier release."""
    rival: str | None = None
    """A method that disagrees with this one, if nothing tells which of the two is wrong. Both are blamed."""
    follows: str | None = None
    """For a derivative, the method that was differentiated, if its value is wrong there too."""
    failure: str | None = None
    """For a call that gave no answer, its exception or how it ended."""
    aborted: bool = False
    """Whether the call killed its process, and did not just pass a limit on memory."""
    seed: int = 0
    profile: str = "default"
    id: str = ""
    """Unique within a report, and the same from run to run."""
    cause: str | None = None
    """The id of the finding that this one follows from."""
    known: bool = False
    """Whether the baseline accepts it."""
    change: str | None = None
    """How it grew or spread, if the baseline lists a lesser fault with the same key."""
    size: float | None = None
    """About 1 or more for a gross fault. For a number, its relative error."""
    extent: Extent | None = None
    """Its sizes at the witnesses that its result lists."""
    footprint: Footprint | None = None
    """For an error, where in the range the search saw it."""


class Ranked(Struct, kw_only=True):
    """One entry of a report: a cause, or several that share a mechanism."""

    title: str
    severity: Severity
    harm: float
    """About 1 for a silent and gross fault in everyday use. It only orders the entries."""
    findings: list[str]
    """The ids of its causes, the gravest first. Their consequences name them as `cause`."""


class Known(Struct, kw_only=True, frozen=True):
    """A baseline entry: a finding's key, the counterexample that replays it, and how bad it was."""

    target: str = ""
    """The `origin` of its implementation. Empty if that is not known, and then the name alone decides."""
    implementation: str
    dtype: str
    method: str
    kind: Kind | Literal["unjudged"]
    """An entry for a gap has no counterexample, and the share of cases that went unjudged as its size."""
    region: Region
    note: str = ""
    message: str = ""
    check: str
    at: dict[str, Value] = {}
    seed: int = 0
    profile: str = "default"
    """A replay takes as many draws as the audit that found it, or it could miss a fault that still stands."""
    size: float | None = None
    extents: dict[str, Extent] = {}
    """The fault's sizes at the witnesses, for each check that saw it."""
    witnesses: list[dict[str, Value]] = []
    footprints: dict[str, Footprint] = {}
    """For an error, where each check saw it or might have."""
    earlier: bool = False
    """Whether it comes from a baseline of format 1 or 2, and has not been measured again since."""
    doubted: bool = False
    """For a gap, whether the method was in doubt. Only such an entry accepts a doubt."""


class Omission(Struct):
    """Cases at which a method was not judged, for one reason."""

    reason: Reason
    detail: str
    cases: int
    where: str
    """Their parameters, in words."""
    chosen: int = 0
    """How many of the cases are corners, or were chosen by Hypothesis."""
    example: str = ""
    """For a doubt, the evidence at one of the cases."""


class Coverage(Struct):
    """What one check made of one method, over the ordinary cases of its search."""

    method: str
    judged: int
    """Cases with a verdict, good or bad."""
    omissions: list[Omission] = []
    drawn: int = 0
    """How many judged cases lay at random over the range, which tells how small a part could be missed."""
    chosen: int = 0
    """How many judged cases are corners, or were chosen by Hypothesis."""


class Line(Struct, frozen=True):
    """A line of a user's source."""

    file: str
    number: int
    text: str


class Unreached(Struct, kw_only=True):
    """The lines of one implementation that no case of any check ran."""

    target: str
    origin: str
    implementation: str
    lines: list[Line] | None
    """None if that is not known, since a process was lost with its record."""


class Result(Struct, kw_only=True):
    """The outcome of one unit of work: one check on one implementation."""

    target: str
    implementation: str
    family: str
    check: str
    status: Status
    dtype: str = "float64"
    law: str = ""
    """What the check holds to be true, in plain words."""
    reason: str | None = None
    """Why it was skipped or inconclusive, or what was left out of a verdict."""
    rules_out: str | None = None
    """What passing excludes, such as "any cdf error above 0.003, from 2,000,000 draws"."""
    cases: int = 0
    sources: dict[Source, int] = {}
    """How many of those cases came from each source."""
    points: int = 0
    """Values that were judged."""
    unanswered: int = 0
    """Values at which the reference could not answer."""
    draws: int = 0
    seconds: float = 0.0
    findings: list[Finding] = []
    fixed: list[Known] = []
    """Baseline entries that were replayed and no longer fail."""
    exhibits: list[Exhibit] = []
    origin: str = ""
    """What tells implementations of one name apart: a library, a module, or a file by its relative path."""
    methods: list[str] = []
    """All methods that the implementation offers."""
    unknown_methods: list[str] = []
    """Its other public methods, which distcheck has no check for."""
    uncatalogued: bool = False
    """Whether it is one of a library's families outside the catalog."""
    decisive: bool = False
    """Whether the check pins values down. That a mean lies in the support does not show it to be right."""
    coverage: list[Coverage] = []
    witnesses: list[dict[str, Value]] = []
    """The fixed cases at which the extents of the findings were measured."""
    unconfirmed: list[Known] = []
    """Baseline entries that could not be judged again, and so are neither found nor fixed."""
    unmeasured: int = 0
    """Baseline entries of this check that have no size, so that their growth cannot be seen."""
    accepted_gaps: list[Known] = []
    """The baseline's entries for largely unjudged methods, among those that this check covers."""
    traced: bool = False
    """Whether the lines of the implementation were followed, as those of a user's Python code are."""
    unreached: list[Line] | None = None
    """The lines that its process had not run by the end of this check. None if a process was lost."""
    memory_restarts: int = 0
    """How often the target's process was replaced during this check, for the memory that it had taken."""


class Account(Struct, kw_only=True):
    """What became of one method of one implementation, over all checks."""

    target: str
    origin: str
    implementation: str
    dtype: str
    method: str
    status: Literal["judged", "faulty", "unjudged"]
    """Faulty if it has an error. Unjudged if it has a gap, or if no decisive check reached a verdict."""
    check: str = ""
    """The check that the fields below come from: the decisive one that judged the most cases."""
    judged: int = 0
    drawn: int = 0
    """How many of the judged cases lay at random over the range."""
    chosen: int = 0
    """How many of them are corners, or were chosen by Hypothesis."""
    omissions: list[Omission] = []
    gap: bool = False
    """Whether it is in doubt, or went unjudged over so much of its ordinary range that the run fails."""
    known: bool = False
    """Whether the baseline accepts the gap."""


class TargetInfo(Struct, kw_only=True):
    name: str
    dtype: str
    versions: dict[str, str]
    device: str = "cpu"
    isolated: bool = True
    """False if the target ran inside distcheck's own process, where a hang or a crash cannot be caught."""
    notes: list[str] = []
    """Documented limits and conventions that were honoured, each with its reason."""
    not_judged: list[str] = []
    """Those of the notes that say what was not judged at all."""
    ranges: dict[str, str] = {}
    """For each implementation, its ordinary parameters in words."""
    taken_for: dict[str, str] = {}
    """For each distribution that nobody declared, what discovery took it for."""
    left_out: dict[str, str] = {}
    """The distributions of a library that could not be audited, each with the reason."""
