"""The plain data that discovery passes between the auditing process and the one in which the target runs."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from distcheck.domains import Domain, Params, Support

Default = Literal["required", "none", "float", "int", "true", "false", "tuple", "other"]


@dataclass(frozen=True)
class Argument:
    """One argument in a signature."""

    name: str
    default: Default = "required"
    """The kind of its default value."""
    by_keyword: bool = True
    by_position: bool = True
    annotation: str = ""
    variadic: bool = False
    """Whether it takes any number of values, as `*params` does."""

    @property
    def required(self) -> bool:
        return self.default == "required"


@dataclass(frozen=True)
class Member:
    """A function, a method or a property whose name is that of one of our methods."""

    method: str
    """Our name for it."""
    name: str
    arguments: tuple[Argument, ...] | None
    """It is None for a property or a stored number."""
    ambiguous: bool = False
    """Whether the name often means something else, so that only its values can show that it is the method."""


@dataclass(frozen=True)
class Place:
    """Where an object is to be had."""

    module: str
    """A dotted name or a path. It is empty for an object that was passed to the audit."""
    attribute: str = ""
    """Its name in the module, or its index among the objects passed. It is empty for the module itself."""


@dataclass(frozen=True)
class Candidate:
    """A class, an object or a group of functions that looks like a distribution."""

    name: str
    place: Place
    constructor: tuple[Argument, ...] | None = None
    """It is None if the members are called on the subject itself, as those of a module are."""
    members: tuple[Member, ...] = ()
    packed_names: tuple[str, ...] | None = None
    """The names of the parameters, if it states them for methods that take them all as one sequence."""
    doc: str = ""
    library: str = ""
    """The adapted library from whose classes it derives. The adapter then knows how to call it."""
    domains: Mapping[str, Domain] | None = None
    """The ranges that follow from the constraints of a library's class, if it states any."""
    is_base: bool = False
    """Whether other classes derive from it."""
    identity: tuple[str, ...] = ()
    """What is equal for two candidates if one module of a package has only imported it from another."""


@dataclass
class Survey:
    """What one module holds."""

    candidates: list[Candidate] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)
    submodules: list[str] = field(default_factory=list)
    """For a package, those of its modules that may define distributions."""
    is_package: bool = False
    key_names: tuple[str, ...] = ()
    key: str = ""
    """If an array library with random keys is in use, what samplers call one, and the template for one."""


@dataclass(frozen=True)
class Attempt:
    """One trial call."""

    place: Place
    build: str
    """The template of the object, if there is one."""
    template: str
    """The template of the call. For a library's class it is ignored, and the log density is taken."""
    params: Params
    x: Any = None
    each: bool = False
    """Whether to pass the points one at a time, and give NaN for those at which the call raises."""
    size: int = 0
    of_library: bool = False


@dataclass(frozen=True)
class Outcome:
    """What became of an `Attempt`."""

    values: Any = None
    """An array of real numbers, or None if the call failed."""
    failure: str = ""
    """The first exception, in words. With `each`, there may be values too."""
    deliberate: bool = False
    """Whether a `raise` or an `assert` in the code gave that exception, as opposed to an accident."""
    absent: bool = False
    """Whether the method is only a stub."""
    built: bool = True
    """False if the constructor failed."""
    lost: bool = False
    """Whether the call hung or crashed."""
    warning: str = ""


@dataclass(frozen=True)
class LibraryFacts:
    """What the adapter of its library says of a class or an object."""

    methods: tuple[str, ...]
    """The methods to judge: those that its author wrote, and what is needed to compare them with."""
    inherited: tuple[str, ...]
    """The densities and tails that it inherits from the library."""
    support: Support | None
    only_renames: bool
    periodic: bool


@dataclass(frozen=True)
class Draft:
    """The declaration that discovery has worked out for a candidate."""

    name: str
    place: Place
    decorator: str
    """Source for the call of `distcheck.distribution`, which is then applied to the subject."""
    taken_for: str
    """What it was taken for, in words."""
    doubts: tuple[str, ...] = ()
    """Full sentences on what was assumed, and on methods that are not judged."""


@dataclass(frozen=True)
class Discovered:
    """The result of discovery for one target."""

    drafts: tuple[Draft, ...]
    left_out: Mapping[str, str]
    is_package: bool = False
