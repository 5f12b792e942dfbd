"""The rest of each library: what its own metadata does not say of the distributions beyond its adapter."""

from __future__ import annotations

import importlib
import importlib.util
from collections.abc import Mapping
from dataclasses import dataclass, field

from distcheck.adapters.table import Binding, Exclusion
from distcheck.domains import Domain, Support


@dataclass(frozen=True)
class Recipe:
    """How one distribution differs from what its metadata suggests."""

    args: str = ""
    """Its arguments as a template, if they are not just its parameters. `ranges` then has all of those."""
    ranges: Mapping[str, Domain] = field(default_factory=dict)
    support: Support | None = None
    """If it states none that can be read."""
    methods: Mapping[str, str] = field(default_factory=dict)
    """Their templates, if the library's usual ones do not serve."""
    limits: tuple[Exclusion, ...] = ()
    unjudged: Mapping[str, str] = field(default_factory=dict)
    """Methods that mean something else, several to a key, with the library's reason."""
    accuracy: Mapping[str, float] = field(default_factory=dict)
    """The relative errors that it documents."""
    effort: float = 1.0
    call: str = ""
    """In place of `args`, the whole template, if the member is not what takes the parameters."""
    law: str = ""
    """For one that only draws, the log density that it documents."""


@dataclass(frozen=True)
class Whole:
    module: str
    alias: str = ""
    """What the adapter's setup calls the module, if its distributions are objects with metadata."""
    recipes: Mapping[str, Recipe] = field(default_factory=dict)
    """By the name in the module. A name with a remark in parentheses is one more use of that member."""
    members: str = ""
    """Without an alias, source for the names of the module's members."""
    ignored: str = ""
    """The members that are no distributions, or that the adapter reaches under another name."""
    left_out: Mapping[str, str] = field(default_factory=dict)
    """The members that cannot be audited, several to a key, with the reason."""
    limits: tuple[Exclusion, ...] = ()
    """Those that hold for all of its distributions."""
    bindings: tuple[Binding, ...] = ()
    """For what has no metadata, and for more implementations of the catalog's families."""
    notes: tuple[str, ...] = ()
    setup: str = ""
    """Definitions that its recipes need."""


def whole_of(library: str) -> Whole | None:
    name = f"{__name__}.{library}"
    return importlib.import_module(name).WHOLE if importlib.util.find_spec(name) else None


def each_of(table: Mapping[str, str]) -> dict[str, str]:
    """A table whose keys list several names, with a row for each name."""
    return {name: value for names, value in table.items() for name in names.split()}
