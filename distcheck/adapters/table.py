"""The form of an adapter: source templates that serve both the call and its reproducer."""

from __future__ import annotations

import importlib
from collections.abc import Mapping
from dataclasses import dataclass, field

from distcheck.domains import Domain, Support


@dataclass(frozen=True)
class Conversion:
    """A library's own parameters, where they are not the catalog's.

    Both directions are arithmetic with exp, expm1, log, log1p, sqrt and sum, applied to vectors entry by
    entry, and are evaluated exactly. The library receives `inputs`, rounded to its dtype, and the reference
    takes its parameters from those rounded values. A parameter that `params` does not name passes as it is.
    """

    inputs: Mapping[str, str] = field(default_factory=dict)
    params: Mapping[str, str] = field(default_factory=dict)

    @property
    def fixes_a_parameter(self) -> bool:
        """Whether the library has only a special case of the family."""
        return len(self.params) > len(self.inputs)


PLACED = "placed "
"""Begins the name of a variant that gets a value by way of the law at another location and scale."""

OF_POINTS = ("x", "outside", "edge")
"""The variables with which a limit leaves out only some points."""


@dataclass(frozen=True)
class Exclusion:
    """Something that the implementation states as out of its range, and that is therefore never an error."""

    when: str
    """NumPy source over the catalog's parameter names. It may use those OF_POINTS too."""
    reason: str
    methods: tuple[str, ...] = ()
    """The methods that it holds for; all of them if empty."""
    dtype: str | None = None
    """The one dtype that it holds for, if not for both. A target passes on only the limits that apply."""
    warns: bool = False
    """Whether it is judged all the same, and a fault there is a warning that gives the reason.

    This is for what a library does on purpose but does not document, or answers wrongly with no complaint.
    """


@dataclass(frozen=True)
class Binding:
    """One implementation of a family, as Python expressions.

    A name in braces stands for a value: an input by its own name, `{x}` for the points, `{dist}` for the
    object that `build` makes and `{other}` for the second one of a divergence. A sampler has `{rng}`,
    `{size}` for the number of draws, and `{dims}` for `(size,)` followed by the shape of a batch.
    An update has its prior as the dict `{prior}`.
    """

    name: str
    family: str | None
    methods: Mapping[str, str]
    build: str = ""
    conversion: Conversion = field(default_factory=Conversion)
    limits: tuple[Exclusion, ...] = ()
    after: Mapping[str, str] = field(default_factory=dict)
    """By method, what brings the answer `{value}`, a NumPy array, to the catalog's convention."""
    helpers: str = ""
    """Definitions that only this binding needs."""
    requires: str = ""
    """An expression that is false, or raises AttributeError, in a release that lacks the implementation."""
    dtypes: tuple[str, ...] = ("float32", "float64")
    batched: bool = False
    expands: bool = False
    """Whether `{dist}.expand(shape)` gives a batch of independent copies, on which `methods` work too."""
    differentiable: bool = False
    reparameterized: tuple[str, ...] = ()
    """The inputs by which the draws of the variant `rsample` have derivatives."""
    variants: Mapping[str, str] = field(default_factory=dict)
    """Other ways to a method, which a call names with `of`. For `rsample`, `gradient` defines `pathwise`."""
    effort: float = 1.0
    integers: tuple[str, ...] = ()
    """The inputs, or "x", that a compiled function takes as integers. It takes all others as floats."""
    static: tuple[str, ...] = ()
    """The inputs that a compiled sampler needs as constants."""
    unknown: tuple[str, ...] = ()
    """Public methods that no check knows, which the report lists."""
    left_out: tuple[str, ...] = ()
    """Methods that a user's code inherits, or that its declaration does not select."""
    takes_generator: bool = True
    """False if a user's sampler may have randomness that no seed of ours reaches."""
    padded: bool = True
    """False if an answer may depend on the other points of the call, so that none may be added."""
    title: str = ""
    """For a library's family outside the catalog, its own name for it. The next three are for those too."""
    domains: Mapping[str, Domain] = field(default_factory=dict)
    support: Support | str = ""
    """Or the template of an object that states it."""
    accuracy: Mapping[str, float] = field(default_factory=dict)
    given: tuple[str, ...] = ()
    """Those of `methods` that only state the law for the others, and are not judged themselves."""


@dataclass(frozen=True)
class Adapter:
    """A library. In Python, `np` is NumPy in all of its source."""

    setup: str
    """Imports and definitions. `{dtype}` is a bare name, and `{double}` whether it is float64. `{device}` is
    a string such as "cuda:1", whose parts are `{platform}` and `{index}`."""
    bindings: tuple[Binding, ...] = ()
    language: str = "python"
    packages: Mapping[str, str] = field(default_factory=dict)
    """The modules whose versions are reported, by the name to report them under."""
    dtypes: tuple[str, ...] = ("float64",)
    """The library's default comes first."""
    devices: bool = False
    """Whether `setup` honours `{device}`, and fails if there is no such device."""
    probe: str = "0"
    """A small computation on the device. It raises once an error has left the device unusable."""
    seed: str = "np.random.default_rng({seed})"
    result: str = "np.array({value})"
    """What makes a NumPy array of the library's answer."""
    gradient: str = ""
    """Defines `gradient(function, at, *more)`: at each row, the derivative by the first argument."""
    double: str = ""
    """For a user's code, source that goes over to float64. It defines `doubled()`, a context for calls."""
    compiler: str = ""
    """What compiles `{function}` for arguments like the tuple `{args}`, if calls are to be compiled.

    Values then reach the templates cast to the dtype, and `seed` has the number `{block}` beside `{seed}`.
    """
    reuse: bool = True
    """Whether a built object may serve the next call that has the same inputs."""
    forks: bool = False
    """Whether it starts no threads, so that a process which has imported it can safely be forked."""
    subnormals: bool = True
    notes: tuple[str, ...] = ()
    members: str = ""
    """Outside Python, source for the names of all the library's distributions, as bindings are named."""
    left_out: Mapping[str, str] = field(default_factory=dict)
    """Why some of those have no binding."""


def adapter_of(library: str) -> Adapter:
    adapter: Adapter = importlib.import_module(f"distcheck.adapters.{library}").ADAPTER
    return adapter


def spelled(template: str, names: str = "", **renamed: str) -> dict[str, str]:
    """Methods from one template, where `@` stands for the library's name of each.

    `names` lists those that the library calls as the catalog does.
    """
    own = {name: name for name in names.split()} | renamed
    return {method: template.replace("@", name) for method, name in own.items()}


def only(methods: Mapping[str, str], names: str) -> dict[str, str]:
    return {name: methods[name] for name in names.split()}
