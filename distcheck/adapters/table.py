"""The form of an adapter: source templates that serve both the call and its reproducer."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Conversion:
    """A library's own parameters, where they are not the catalog's.

    Both directions are arithmetic with exp, expm1, log, log1p, sqrt and sum, applied to vectors entry by
    entry, and are evaluated exactly. The library receives `inputs`, rounded to its dtype, and the reference
    takes its parameters from those rounded values. A parameter that `params` does not name passes as it is.
    """

    inputs: Mapping[str, str] = field(default_factory=dict)
    params: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Limit:
    """Something that the implementation documents as out of its range, and that is therefore not judged."""

    when: str
    """NumPy source over the catalog's parameter names. It may use `x` too, to leave out only some points."""
    reason: str
    methods: tuple[str, ...] = ()
    """The methods that it holds for; all of them if empty."""
