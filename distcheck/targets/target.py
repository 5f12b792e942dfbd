"""What the engine knows of a target, whatever its language or process."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from distcheck.adapters.table import Conversion, Exclusion
from distcheck.domains import Domain, Params, Support
from distcheck.model.calls import Answer, Call, Claim, until_deadline

TIME_SHARE = 1 / 30
"""For a library's family outside the catalog. It has a hundred of those, and a few are very slow."""


@dataclass(frozen=True)
class TargetSpec:
    """Enough to start a target in any process."""

    source: str
    """A library's name, a Python file or module, or exec:COMMAND."""
    dtype: str | None = None
    device: str | None = None
    python: str | None = None
    only: tuple[str, ...] = ()
    """The declarations of `source` to audit, or the families wanted of a `whole` library; all if empty."""
    objects: tuple[Any, ...] = ()
    """Declared objects that no other process can import. They run in this one."""
    whole: bool = False
    """Whether a library is wanted with the distributions that its adapter does not bind."""


@dataclass(frozen=True)
class Implementation:
    """A distribution or a conjugate update that a target offers."""

    name: str
    methods: tuple[str, ...]
    """From the table of methods."""
    dtype: str
    family: str | None = None
    """Its name in the catalog. None for an update, and for a family outside the catalog."""
    title: str = ""
    """For a library's family outside the catalog, its own name for it."""
    given: tuple[str, ...] = ()
    """Methods that only state its law for the others, and that are not among `methods`."""
    placed: tuple[str, ...] = ()
    """The methods that also take a location and a scale, beside its parameters."""
    time_share: float = 1.0
    """Of the time that a profile allows to one check, the share that it gets."""
    pair: str | None = None
    """For an update, the conjugate pair's name."""
    posterior: bool = False
    """Whether it is the posterior of a user's own model, at a simulated data set."""
    domains: Mapping[str, Domain] = field(default_factory=dict)
    """The user's own ranges: some for a catalog family or a prior, all for a family outside the catalog."""
    conversion: Conversion = field(default_factory=Conversion)
    limits: tuple[Exclusion, ...] = ()
    declared: bool = False
    """Whether it is a user's code, which may take only scalars."""
    origin: str = ""
    """For a user's code, the module or the file that declares it."""
    unknown: tuple[str, ...] = ()
    """Its other public methods."""
    left_out: tuple[str, ...] = ()
    """Methods that it inherits, or that its declaration does not select."""
    has_objects: bool = False
    """Whether its methods are those of an object, which one call could change for the next."""
    batched: bool = False
    expands: bool = False
    """Whether its objects have an `expand`, which makes a batch of copies."""
    compiles: bool = False
    """Whether each new shape of its arguments costs a compilation."""
    reparameterized: tuple[str, ...] = ()
    """The parameters by which its draws have derivatives."""
    runs_in_double: bool = False
    """Whether it is audited in float32, and can be called in float64 too."""
    memoryless: bool = False
    accuracy: Mapping[str, float] = field(default_factory=dict)
    """The relative error that it states for each method that is approximate by design."""
    quantiles: str = "up"
    """How it rounds the quantiles of counts."""
    inferred: bool = False
    """Whether its ranges are our guess from its constraints."""
    takes_generator: bool = True
    """False for a user's sampler that is given none, and for which the global ones are seeded."""
    subnormals: bool = True
    """False where the platform documents that it reads subnormal numbers as zero."""
    effort: float = 1.0
    """The share of the usual number of draws to take, for a sampler known to be slow."""
    recompiles: bool = False
    """Whether its sampler is compiled anew for new parameters, so that it is tried at fewer of them."""


class Target(ABC):
    """A running target. Starting one raises UsageError if that cannot be done."""

    name: str
    dtype: str
    device: str = "cpu"
    versions: dict[str, str]
    isolated: bool = True
    notes: tuple[str, ...] = ()
    """Conventions that the adapter follows, each with its reason."""
    left_out: Mapping[str, str] = {}
    """The distributions that it has and that cannot be audited, each with the reason."""
    implementations: dict[str, Implementation]
    seconds: float = 0.0
    """The CPU time of the last call, without compilation or a restart."""

    restarts: int = 0
    """How many processes it has ended, by which a caller can tell that one-time set-up will be repeated."""

    @abstractmethod
    def call(self, call: Call, limit: float) -> Any:
        """The answer, or CallFailed. After a hang or a crash, the next call finds a new process.

        `limit` is in seconds of the target's CPU time, so that a busy machine is not a finding.
        """

    def call_each(self, calls: Sequence[Call], limit: float) -> list[Answer]:
        """The answers to as many of the calls, in order, as begin before the deadline: at least the first.

        Each call has the `limit`. This raises CallFailed if the process was lost in an unknown one of them.
        """
        return until_deadline(calls, lambda call: self.call(call, limit), lambda: self.seconds)

    @abstractmethod
    def show(self, call: Call) -> str:
        """The call on one line, in the target's language."""

    @abstractmethod
    def reproducer(self, claim: Claim, comment: str) -> tuple[str, str]:
        """A language, and a script in it that exits non-zero for as long as the claim is false."""

    def support(self, implementation: str, params: Params) -> Support:
        """The declared support of a family outside the catalog."""
        raise NotImplementedError

    def divergences(self, examples: dict[str, Params]) -> list[tuple[str, str]]:
        """The pairs of a library's implementations, each at these inputs, for which it offers a KL."""
        return []

    def numbers(self, implementation: str, params: Params) -> list[float]:
        """The numbers that an implementation's Python source holds, and its object at these parameters."""
        return []

    def warning(self, call: Call, limit: float) -> str | None:
        """What the target itself warns of in this call, if anything."""
        return None

    def unreached(self, implementation: str) -> list[tuple[str, int, str]] | None:
        """File, number and text of each of its lines that this process has not run, if they are followed."""
        return None

    @abstractmethod
    def close(self) -> None:
        """End the target's process, and any that it started."""
