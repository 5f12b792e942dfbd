"""What the rest of distcheck asks of a library whose objects it meets in a user's code.

A user may subclass a distribution of SciPy, torch or NumPyro, or return one from a function. The library's
`Adapter` then tells `targets/python/` which parameters, support and methods that code has. The same adapter
reads the library's own families, its *members*, for an audit of the whole library.

An adapter says how to make a call by giving a *template*: Python source in which a name in braces stands for
a value. Throughout, `subject` is the class, function or object that a user declared, and `built` is a
distribution that it gave at some parameters.
"""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from distcheck.domains import Domain, Params, Support
from distcheck.libraries import home_of
from distcheck.model.implementation import Implementation

GENERATOR = "np.random.default_rng(seed)"
"""Source for a NumPy generator from the integer `seed`."""


@dataclass(frozen=True)
class Specimen:
    """A distribution that was built at example parameters, so that we can see what it offers."""

    subject: Any
    """The class, the function or the object that a user declared, or the member of a library."""
    params: Params
    built: Any
    discrete: bool
    evaluate: Callable[[str, dict[str, Any]], Any]
    """Evaluates source among the given names, and raises TimeoutError if that takes too long."""


class Authorship(NamedTuple):
    """Which methods of an object a user wrote, and which it inherits from a library."""

    own: set[str]
    """The methods that the user's classes define."""
    formulas: set[str]
    """The methods that have a formula anywhere in its classes, as opposed to a generic approximation."""
    subclassed: bool
    """Whether any of its classes is the user's."""
    only_renames: bool
    """Whether its constructor and all of its methods are the library's."""


class Dialect(NamedTuple):
    """Source with which the simulations of a Bayesian model call one of its distributions, named `dist`."""

    draws: str | None
    """Makes `size` draws from the integer `seed`."""
    logpdf: str | None
    """Gives the log density at one `point`."""
    given: str = "value.item() if value.ndim == 0 else value.copy()"
    """Turns one draw, the array `value`, into what the user's functions expect."""
    setup: str = ""
    """The imports that the source above needs."""
    single: bool = False
    """Whether the library computes in float32 unless it is told otherwise."""
    log: bool = True
    """False if `logpdf` gives the density itself."""


class Adapter(ABC):
    """Reads and calls the distribution objects of one library, a user's subclasses included.

    An adapter must implement the four abstract methods. The others have defaults that suit a library in
    which a family is a class, and a distribution is an instance of it.
    """

    library = ""
    """The library's name in LIBRARIES."""
    bases: tuple[str, ...] = ("Distribution",)
    """The names of classes that exist only to be derived from."""
    argument = "@"
    """Source that converts a parameter, `@`, to what the library's classes take."""
    validates: tuple[str, ...] = ()
    """The kinds of invalid input that the library documents its own families to refuse."""
    guesses_domains = False
    """Whether `parameters` only finds ranges that are accepted, and cannot tell which values are invalid."""

    @abstractmethod
    def parameters(self, name: str, subject: Any) -> dict[str, Domain]:
        """Modest ranges for the parameters of a user's family, which follow from its own constraints."""

    @abstractmethod
    def support(self, built: Any) -> Support | None:
        """The support that a distribution states, or None if it states none that we can describe."""

    @abstractmethod
    def adapt(self, implementation: Implementation, specimen: Specimen) -> Implementation:
        """Complete the record of a user's code with its templates, its runtime and its dtype."""

    @abstractmethod
    def dialect(self, built: Any) -> Dialect:
        """How to call a distribution that is the prior, the likelihood or the posterior of a model."""

    def member_parameters(self, name: str, member: Any, given: Mapping[str, Domain]) -> dict[str, Domain]:
        """Ranges for the parameters of one of the library's own families. Those that are `given` prevail."""
        return self.parameters(name, member) | dict(given)

    def member_arguments(self, member: Any, domains: Mapping[str, Domain]) -> str:
        """The template of the arguments with which the library's users would call that family."""
        return by_keyword(domains)

    def adapt_member(self, implementation: Implementation, specimen: Specimen) -> Implementation:
        """Complete the record of one of the library's own families with its templates."""
        return self.adapt(implementation, specimen)

    def is_distribution(self, value: Any) -> bool:
        """Whether a class or an object that derives from the library is a distribution or a family."""
        kind = value if isinstance(value, type) else type(value)
        return any(hasattr(kind, name) for name in ("log_prob", "rvs", "icdf"))

    def is_family(self, value: Any) -> bool:
        """Whether the value takes parameters to make a distribution."""
        return isinstance(value, type)

    def has_parameters(self, value: Any) -> bool:
        """Whether the value is a distribution whose parameters are set already."""
        return self.is_distribution(value) and not self.is_family(value)

    def is_discrete(self, built: Any) -> bool:
        """Whether it has a mass function. An object that wraps another as `dist` is judged by that one."""
        return any(hasattr(getattr(built, "dist", built), name) for name in ("pmf", "logpmf"))

    def log_density(self, built: Any, x: Any) -> Any:
        """The log density or log mass at an array of points."""
        return built.log_prob(x)

    def is_periodic(self, built: Any) -> bool:
        """Whether it is a law of angles that states the whole line as its support."""
        return False

    def name(self, subject: Any) -> str:
        """What to call a distribution or a family that no variable holds."""
        return subject.__name__ if isinstance(subject, type) else type(subject).__name__

    def maker(self, subject: Any) -> tuple[Any, str]:
        """The callable that takes the parameters, and source for it in which `@` stands for the subject."""
        return subject, "@"

    def build(self, subject: Any, values: Params) -> Any:
        """Make the subject's distribution at these parameters."""
        return self.maker(subject)[0](**values)

    def other_forms(self, name: str, subject: Any) -> dict[str, dict[str, Domain]]:
        """Other sets of parameters that a family takes, each under a word for it such as "logits"."""
        return {}

    def rebuilt(self, built: Any, variable: str) -> str | None:
        """Source that assigns an equal distribution to the variable, or None if it is not easy to write."""
        return None

    def dtype_of(self, value: Any) -> str | None:
        """The widest floating type among the library's arrays that any object holds, if it holds some."""
        return None

    def authorship(self, built: Any, templates: Mapping[str, str]) -> Authorship:
        """Tell which methods the user wrote, by the attributes of the object that each template calls."""
        users, classes = users_classes(type(built)), type(built).__mro__
        # The first class in the method resolution order counts, since a later mixin overrides nothing.
        defined_by = {name: kind for kind in reversed(classes) for name in vars(kind)}
        # The base class of torch makes `sample` of `rsample`, so whoever wrote the one wrote the other.
        written = {name.replace("rsample", "sample") for name, kind in defined_by.items() if kind in users}
        own = {method for method, source in templates.items() if written & {*re.findall(r"\.(\w+)", source)}}
        return Authorship(
            own=own,
            formulas={*templates},
            subclassed=bool(users),
            only_renames=not own and defined_by["__init__"] not in users,
        )


class Backend(ABC):
    """An array library with its own random keys and compiler, on which a user may build a plain class."""

    key_names: tuple[str, ...]
    """What a sampler calls its parameter if it takes one of the library's keys."""
    key: str
    """The template of a key, from the `{rng}` of the runtime that `adapt` gives."""
    key_from_seed: str
    """Source for a key from the integer `seed`, in the simulations of a Bayesian model."""
    setup: str
    """The imports that `key_from_seed` needs."""

    @abstractmethod
    def is_array(self, value: Any) -> bool: ...

    @abstractmethod
    def default_dtype(self) -> str: ...

    @abstractmethod
    def adapt(self, implementation: Implementation, discrete: bool) -> Implementation:
        """Give the record of a user's code the runtime and the dtype in which the library runs it."""

    @abstractmethod
    def watch_compiler(self, begins: Callable[[], None], ends: Callable[[], None]) -> None:
        """From now on, call these two around each compilation that the library starts of its own accord."""


def by_keyword(names: Mapping[str, Any]) -> str:
    """The template that passes each parameter by keyword, such as "mu={mu}, sigma={sigma}"."""
    return ", ".join(f"{name}={{{name}}}" for name in names)


def users_classes(kind: type) -> list[type]:
    """The class and its bases, without `object` and without those that a library defines."""
    return [base for base in kind.__mro__[:-1] if not home_of(base)]
