"""The form in which a library is described.

Each library's module makes one `Library`, and `targets/` runs the calls that it lists. Calls are held as
*templates*: source in the library's language, in which a name in braces stands for a value. The families of
the catalog are listed by hand. Any other family is read from the library's metadata where an `Adapter` can do
that, with a `Recipe` for whatever the metadata leaves out.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

from distcheck.domains import Domain
from distcheck.libraries.adapter import Adapter, Backend
from distcheck.libraries.templates import each_of
from distcheck.model.implementation import Exclusion, Implementation, Runtime


class Recipe:
    """What a library's metadata does not say about one of its distributions, or says wrongly.

    `args` is the template of its arguments, such as "{low}, {low} + {width}", if they are not simply its
    parameters. `domains` then has the range of every name in that template. `unjudged` names the methods that
    mean something else in this library, as in {"mean variance": reason}. The other keywords are fields of
    `Implementation`, and a field that is given is not read from the metadata.
    """

    def __init__(
        self,
        args: str = "",
        domains: Mapping[str, Domain] | None = None,
        *,
        unjudged: Mapping[str, str] | None = None,
        **fields: Any,
    ) -> None:
        self.args, self.unjudged = args, unjudged or {}
        self.stated = Implementation("", domains=domains or {}, **fields)


@dataclass(frozen=True)
class Library:
    """A library's distributions, and what is needed to call them.

    A *member* is a public name in the library. A *binding* is an `Implementation` that calls one. A name
    with a remark in parentheses, such as "Bernoulli(logits)", is one more binding of the same member.
    """

    runtime: Runtime
    bindings: tuple[Implementation, ...]
    """Its implementations of the catalog's families."""
    _: KW_ONLY
    packages: Mapping[str, str] = field(default_factory=dict)
    """The modules whose versions are reported, by the name to report them under."""
    dtypes: tuple[str, ...] = ("float64",)
    """The library's default comes first."""
    notes: tuple[str, ...] = ()
    """The conventions that the bindings follow, for the report."""
    adapter: Adapter | None = None
    backend: Backend | None = None

    # The remaining fields serve an audit of the whole library, which accounts for every member.
    prefix: str = ""
    """What the name of a binding has before that of its member, such as "scipy.stats."."""
    alias: str = ""
    """With an adapter, the name under which `runtime.setup` imports the module that has the members."""
    members: str = ""
    """Without an adapter, source in the library's language that lists its members, each with the prefix."""
    ignored: str = ""
    """The members that are no distributions, or that a binding reaches under another name, between spaces."""
    left_out: Mapping[str, str] = field(default_factory=dict)
    """The members that cannot be audited, with the reason. A key may list several names between spaces."""
    others: tuple[Implementation, ...] = ()
    """More bindings: of members that have no metadata, and of less usual forms of the catalog's families."""
    recipes: Mapping[str, Recipe] = field(default_factory=dict)
    """The adapter binds every other member by its metadata, and by its recipe if it has one here."""
    references: Mapping[str, str] = field(default_factory=dict)
    """The law of a member that the adapter binds, as a user would state it in the member's own parameters."""
    recipe_limits: tuple[Exclusion, ...] = ()
    """The limits that hold for every member that the adapter binds."""
    recipe_helpers: str = ""
    """Definitions that the templates of the recipes need."""
    other_notes: tuple[str, ...] = ()
    """Notes that the report has only in an audit of the whole library."""

    def unbound(self, names: Iterable[str]) -> list[str]:
        """Those of the members, each named with the prefix, that are neither bound nor ignored."""
        bound = {member_of(each.name) for each in (*self.bindings, *self.others)}
        ignored = self.ignored.split()
        return [name for name in names if name not in bound and name.rpartition(".")[2] not in ignored]

    @property
    def reasons(self) -> dict[str, str]:
        """Why each member is left out, by its name with the prefix."""
        return {self.prefix + name: why for name, why in each_of(self.left_out).items()}


def member_of(name: str) -> str:
    """The name of a binding or a recipe without its remark."""
    return name.partition("(")[0]
