"""What the engine knows of a target, whatever its language or process.

A *target* is what an audit is given: a library, a user's Python code, or a program. Each distribution,
conjugate update or posterior that it offers is an *implementation*. `connect.py` starts a `Target` from a
`TargetSpec`.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from distcheck.discovery.records import Discovered
from distcheck.domains import Params, Support
from distcheck.model.calls import Answer, Call, Claim, until_deadline
from distcheck.model.implementation import Implementation


@dataclass(frozen=True)
class TargetSpec:
    """Enough to start a target in any process."""

    source: str
    """A library's name, a Python file or module, or exec:COMMAND."""
    dtype: str | None = None
    device: str | None = None
    python: str | None = None
    """The interpreter in which a Python target is to run, if not this one."""
    only: tuple[str, ...] = ()
    """The declarations of `source` to audit, or the families wanted of a `whole` library; all if empty."""
    objects: tuple[Any, ...] = ()
    """Declared objects that no other process can import. They run in this one."""
    whole: bool = False
    """Whether all of a library's distributions are wanted, and not only the families of the catalog."""
    families: tuple[str, ...] = ()
    """The names that `--family` gave. If they all name undeclared distributions, only those are tried."""
    discovered: Discovered | None = field(default=None, compare=False)
    """What discovery has found in this target already, so that another process need not repeat it."""


class Target(ABC):
    """A running target. Starting one raises UsageError if that cannot be done."""

    name: str
    dtype: str
    device: str = "cpu"
    versions: dict[str, str]
    isolated: bool = True
    """Whether it runs in a process of its own, so that the audit survives a hang or a crash."""
    notes: tuple[str, ...] = ()
    """The conventions by which it is called, each with its reason."""
    left_out: Mapping[str, str] = {}
    """The distributions that it has and that cannot be audited, each with the reason."""
    discovered: Discovered | None = None
    """What discovery found, if the target has distributions that nobody declared."""
    implementations: dict[str, Implementation]
    seconds: float = 0.0
    """The CPU time of the last call, without compilation or a restart."""

    restarts: int = 0
    """How many of its processes have been ended. In a new one, the first call of a method is slow again."""
    memory_restarts: int = 0
    """How many of those were ended for the memory that they or their children had taken."""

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
        """The numbers in an implementation's Python source, and in its object at these parameters."""
        return []

    def warning(self, call: Call, limit: float) -> str | None:
        """What the target itself warns of in this call, if anything."""
        return None

    def unreached(self, implementation: str) -> list[tuple[str, int, str]] | None:
        """The file, number and text of each line of an implementation that has not run. None if untraced."""
        return None

    @abstractmethod
    def close(self) -> None:
        """End the target's process, and any that it started."""
