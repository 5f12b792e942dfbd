"""What an audit found. Every report is rendered from these types, and report.json is their encoding."""

from typing import Any, Literal

from msgspec import Struct

Status = Literal["pass", "warn", "fail", "skipped", "inconclusive"]
Region = Literal["ordinary", "tail", "extreme"]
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
)
"""What the name of a check begins with. An extension may add topics of its own."""

Value = int | float | list[int | float | list[int | float | list[Any]]]
"""A number, a vector or a matrix."""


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


class Finding(Struct, kw_only=True):
    method: str
    kind: Kind
    region: Region
    severity: Severity
    dtype: str
    params: dict[str, Value]
    x: Value | None = None
    """The point or, for a share of draws, the ends of the interval."""
    got: Value | None = None
    expected: Value | None = None
    call: str = ""
    """The faulty call on one line, in the target's language."""
    message: str
    reproducer: str = ""
    language: str = "python"
    """The reproducer's: python, r, javascript or julia."""
    mix_up: str | None = None
    """A usual slip that explains the values, such as "rate is read as a scale"."""
    reach: str | None = None
    """How far the fault extends, such as "rate from about 1e4 up"."""
    plot: Plot | None = None
    at: dict[str, Value] = {}
    """What the search gave the check. With the seed and the profile, it replays the case."""
    seed: int = 0
    profile: str = "default"
    id: str = ""
    """Unique within a report, and the same from run to run."""
    cause: str | None = None
    """The id of the finding that this one follows from."""
    known: bool = False
    """Whether the baseline lists it."""


class Known(Struct, kw_only=True, frozen=True):
    """A baseline entry: a finding's key, and the counterexample that replays it."""

    implementation: str
    dtype: str
    method: str
    kind: Kind
    region: Region
    check: str
    at: dict[str, Value]
    seed: int
    profile: str = "default"
    """A replay takes as many draws as the audit that found it, or it could miss a fault that still stands."""
    message: str = ""
    note: str = ""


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


class TargetInfo(Struct, kw_only=True):
    name: str
    dtype: str
    versions: dict[str, str]
    device: str = "cpu"
    isolated: bool = True
    """False if the target ran inside distcheck's own process, where a hang or a crash cannot be caught."""
    notes: list[str] = []
    """Documented limits and conventions that were honoured, each with its reason."""
