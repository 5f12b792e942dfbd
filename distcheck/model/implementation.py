"""The record of an implementation, whether it came from a library, a user's code or the line protocol.

Its calls are held as templates of source, so that one piece of text serves to make a call, to show it in a
report and to write its reproducer. A name in braces stands for a value:

- An input of the implementation goes by its own name, and `{x}` stands for the points.
- `{dist}` is the object that `build` makes, and `{other}` is the second object of a divergence.
- A sampler has `{rng}`, `{size}` for the number of draws, and `{dims}` for `(size, *batch)`.
- A conjugate update has its prior as the dict `{prior}`.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property

from distcheck.domains import Domain, Support

PLACED = "placed "
"""The prefix of a variant that computes a method by way of the law at another location and scale."""

AT_OWN_DRAWS, AT_COPIED_DRAWS = "at own draws", "at copied draws"
"""Variants of the sampler that give the log density at each draw: at the very array, and at a copy of it."""

FITTED_DENSITY = "fitted density"
"""The variant of `fit` that gives the log density of each of the data, at the parameters fitted to them."""

OF_POINTS = ("x", "outside", "edge")
"""The variables that describe a point. A limit that uses one of them excludes points, not whole calls."""

VALIDATED = ("parameters", "levels", "points")
"""The kinds of input that code may promise to validate."""

TIME_SHARE = 1 / 30
"""The share of the usual time that a library's family outside the catalog gets. A library may have a
hundred such families, and a few of them are very slow."""
COMPILED_TIME_SHARE = 1 / 6
"""The share for such a family if it is compiled and has a reference. It is then tried at hundreds of cases,
each with a whole block of draws, and compiling it has already cost more than this allows."""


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


@dataclass(frozen=True)
class Exclusion:
    """A limit: calls that the implementation states to be out of its range. They are never an error."""

    when: str
    """A condition in NumPy source, over the catalog's names for the parameters and those in OF_POINTS."""
    reason: str
    methods: tuple[str, ...] = ()
    """The methods that the limit holds for, or none if it holds for all of them."""
    dtype: str | None = None
    """The one dtype that the limit holds for, if not for both. A target drops the limits of other dtypes."""
    warns: bool = False
    """Whether such calls are judged all the same, and a fault in them is a warning that gives the reason.

    This is for what a library does on purpose but does not document, or answers wrongly with no complaint.
    """


@dataclass(frozen=True)
class Runtime:
    """What the templates of an implementation need around them. Those of one library share a runtime.

    In Python, `np` stands for NumPy in all of this source.
    """

    setup: str = ""
    """Imports and definitions. `{dtype}` is a bare name, and `{double}` says whether that is float64.
    `{device}` is a string such as "cuda:1", whose parts are `{platform}` and `{index}`."""
    _: KW_ONLY
    language: str = "python"
    seed: str = "np.random.default_rng({seed})"
    """Source that seeds the sampler. Its value is what a template gets as `{rng}`."""
    result: str = "np.array({value})"
    """Source that makes a NumPy array of the library's answer."""
    gradient: str = ""
    """Source that defines `gradient(function, at, *more)`, the derivative by the first argument at each row.

    If an implementation is `reparameterized`, this defines `pathwise(sampler, value, size, rng)` too.
    """
    double: str = ""
    """Source that lets float32 code run in float64, in the context `doubled()` that it defines."""
    compiler: str = ""
    """Source that compiles `{function}` for arguments like the tuple `{args}`, if calls are to be compiled.

    Values then reach the templates cast to the dtype, and `seed` has the number `{block}` beside `{seed}`.
    """
    dry_run: str = ""
    """Source that runs `{function}` on the tuple `{args}` for the shape of its result, without compiling."""
    devices: bool = False
    """Whether `setup` honours `{device}`, and fails if there is no such device."""
    probe: str = "0"
    """A small computation on the device, which raises once an error has left the device unusable."""
    reuse: bool = True
    """Whether a built object may serve the next call that has the same inputs."""
    forks: bool = False
    """Whether the library starts no threads, so that a process which has imported it can be forked."""
    subnormals: bool = True
    """False if the platform documents that it reads subnormal numbers as zero."""
    importable: bool = True
    """False for a user's object that exists only in the auditing process, so that `setup` cannot get it."""


@dataclass(frozen=True)
class Implementation:
    """A distribution, a conjugate update or a posterior that a target offers."""

    name: str
    family: str | None = None
    """The family's name in the catalog. It is None for an update and for a family outside the catalog."""
    templates: Mapping[str, str] = field(default_factory=dict)
    """The source for each method. It may be empty where the target has another way to make the call."""
    build: str = ""
    """The template of the object `{dist}`, if the methods are those of an object."""
    _: KW_ONLY

    # What it is.
    reference: str = ""
    """In place of a `family`, an expression in its own parameters: its law, or its log density in x."""
    title: str = ""
    """For a library's family that is not bound by the catalog's parameters, the library's name for it."""
    pair: str | None = None
    """For an update, the name of the conjugate pair."""
    posterior: bool = False
    """Whether it is the posterior of a user's own model, at a simulated data set."""
    chain: bool = False
    """For a posterior, whether its draws are the states of a Markov chain."""
    kernel: bool = False
    """For a posterior, whether the user gave only one step of a chain. That step is its method "update"."""
    declared: bool = False
    """Whether it is a user's Python code, which may accept only scalars."""
    origin: str = ""
    """For a user's code, the module that declares it or, outside a package, the file."""
    dtype: str = ""
    """It is "float32" or "float64". If either will do, it is left empty for the target to fill in."""

    # Where it is judged, and what it promises there.
    domains: Mapping[str, Domain] = field(default_factory=dict)
    """The ranges of its parameters. For a family of the catalog, only those that replace the catalog's."""
    inferred: bool = False
    """Whether `domains` is our guess from the constraints of a user's class."""
    support: Support | str = ""
    """Outside the catalog, the support or the source that gives it. Checks ask `Target.support` instead.

    In Python the source is the template of an object that states its support. In other languages it is an
    expression of the line protocol, such as "interval(0, top)".
    """
    conversion: Conversion = field(default_factory=Conversion)
    limits: tuple[Exclusion, ...] = ()
    accuracy: Mapping[str, float] = field(default_factory=dict)
    """The relative error that it states for each method that is approximate by design."""
    quantiles: str = "up"
    """How it rounds the quantiles of counts: "up", "down", or "outward" from the median."""
    inverts_cdf: bool = False
    """Whether it finds quantiles by a search in its own cdf, so that they share the faults of that."""
    memoryless: bool = False
    validates: tuple[str, ...] = ()
    """The kinds of input, among VALIDATED, for which it promises to raise or give NaN if they are invalid."""
    fits_by_likelihood: bool = False
    """Whether its `fit` is documented as maximum likelihood. Otherwise it may be any consistent estimator."""
    fit_caveat: str = ""
    """If its documentation disclaims that maximum, the words for that. A miss is then only a warning."""

    generic: tuple[str, ...] = ()
    """Slow methods that it inherits from its library's numerical code. One check judges them at few cases."""

    # Methods that are not judged.
    given: tuple[str, ...] = ()
    """Templates that only state the documented law, against which the other methods are judged."""
    stand_ins: Mapping[str, str] = field(default_factory=dict)
    """For a template in `given` that only converts one of its own methods, the name of that method."""
    unknown: tuple[str, ...] = ()
    """Public methods that no check knows. The report lists them."""
    left_out: tuple[str, ...] = ()
    """Methods that it inherits, or that its declaration does not select."""

    # What it can do beyond one call at one set of parameters.
    batched: bool = False
    """Whether the library promises to take arrays of parameters, so that the checks of batches apply."""
    broadcasts: bool = False
    """Whether one call can serve many sets of parameters, which saves time and is not itself checked.

    Every input and the points are then 1-d arrays of one length, and a density, a tail, a quantile or a
    statistic is computed element by element. A library may still fail in such a call where it would answer
    each alone, so a failure or a suspect value has to be confirmed by a plain call.
    """
    expands: bool = False
    """Whether `{dist}.expand(shape)` gives a batch of independent copies, on which the templates work too."""
    differentiable: bool = False
    reparameterized: tuple[str, ...] = ()
    """The inputs by which the draws of the variant "rsample" have derivatives."""
    variants: Mapping[str, str] = field(default_factory=dict)
    """Templates for other ways to compute a method. A call selects one with `of`."""

    # How it is called.
    runtime: Runtime = Runtime()
    """A library's own module leaves this out, and the target fills it in."""
    helpers: str = ""
    """Definitions that only these templates need."""
    after: Mapping[str, str] = field(default_factory=dict)
    """For each method, source that brings its answer, the array `{value}`, to the catalog's convention."""
    requires: str = ""
    """In Python, an expression that is false or raises AttributeError in a release that lacks it. In other
    languages, a package that may not be installed."""
    takes_generator: bool = True
    """False if a user's sampler is given no generator, so that it may draw from one that we cannot seed."""
    effort: float = 1.0
    """The share of the usual number of draws to take, for a sampler that is known to be slow."""
    integers: tuple[str, ...] = ()
    """The inputs, or "x", that a compiled function takes as integers. It takes all others as floats."""
    static: tuple[str, ...] = ()
    """The inputs that a compiled sampler needs as constants."""
    padded: bool = True
    """False if an answer may depend on the other points of the call, so that no points may be added."""

    @cached_property
    def methods(self) -> tuple[str, ...]:
        """The methods that are judged, by their names in the table of methods."""
        return (
            *(method for method in self.templates if method not in self.given),
            *(["grad"] if self.differentiable else []),
            *(["rsample"] if self.reparameterized else []),
        )

    @property
    def placed(self) -> tuple[str, ...]:
        """The methods that also take a location and a scale, beside the parameters."""
        return tuple(method for method in self.templates if PLACED + method in self.variants)

    @property
    def time_share(self) -> float:
        """The share that it gets of the time that a profile allows to one check."""
        if self.declared or not self.title:
            return 1.0
        return COMPILED_TIME_SHARE if self.compiles and self.reference else TIME_SHARE

    @property
    def has_objects(self) -> bool:
        """Whether one object can serve several calls, so that a call could change it for the next."""
        interpreted = self.runtime.language == "python" and not self.runtime.compiler
        return bool(self.build) and interpreted and not self.given

    @property
    def compiles(self) -> bool:
        """Whether each new shape of its arguments costs a compilation. We never compile a user's code."""
        return bool(self.runtime.compiler) and not self.declared

    @property
    def recompiles(self) -> bool:
        """Whether its sampler is compiled anew for new parameters, so that it is tried at fewer of them."""
        return bool(self.static)

    @property
    def runs_in_double(self) -> bool:
        """Whether it is audited in float32, and can be called in float64 too."""
        return bool(self.runtime.double) and self.dtype == "float32"

    @property
    def subnormals(self) -> bool:
        return self.runtime.subnormals
