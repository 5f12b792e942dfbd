"""Everything that distcheck knows about a library is in one module or package here, which defines LIBRARY.

This module lists them. It imports one only when it is asked for, so that the audit of a user's plain class
loads no tables.

Some libraries also turn up in a user's code. An `Adapter` reads and calls the distribution objects of such a
library, and a `Backend` runs a user's class that only computes with the library's arrays.
"""

from __future__ import annotations

import importlib
import sys
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from distcheck.libraries.adapter import Adapter, Backend
    from distcheck.libraries.library import Library

LIBRARIES = {
    "scipy": "scipy.stats: the classic distributions and the random variable classes",
    "numpy": "the samplers of numpy.random.Generator",
    "random": "the standard library's random module and statistics.NormalDist",
    "torch": "torch.distributions",
    "jax": "jax.random and jax.scipy.stats",
    "numpyro": "numpyro.distributions",
    "tfp": "TensorFlow Probability, on JAX",
    "pymc": "the distributions of PyMC",
    "r": "the d, p, q and r functions of R's stats package",
    "jstat": "jStat, the copy that node finds from the working directory",
    "julia": "Julia's Random library, and Distributions.jl where it is installed",
}
"""The libraries that can be audited by name, each with its description for users."""
ADAPTED = {"scipy": "scipy.stats", "torch": "torch.distributions", "numpyro": "numpyro.distributions"}
"""The libraries that have an `Adapter`, each with the package that defines its distribution classes."""
BACKENDS = ("jax",)
"""The libraries that have a `Backend`."""
BUILT_ON = ("numpy", "scipy", "torch", "jax", "numpyro")
"""The packages that users build distributions on. A report gives the versions of those that were imported."""
SETUP_NAMES = ("D", "T", "jax", "jnp", "stats", "torch")
"""The names that adapters and backends define around a user's code, which must not go by one of them."""


def library_named(name: str) -> Library:
    found: Library = importlib.import_module(f"{__name__}.{name}").LIBRARY
    return found


def home_of(kind: type) -> str | None:
    """The name of the adapted library that defines this class, or None for a class such as a user's own."""
    return next((name for name, home in ADAPTED.items() if kind.__module__.startswith(f"{home}.")), None)


def adapter_for(value: Any) -> Adapter | None:
    """The adapter of the library from whose classes this class, or the class of this object, derives."""
    kind = value if isinstance(value, type) else type(value)
    homes = {home_of(base) for base in kind.__mro__}
    return next((library_named(name).adapter for name in ADAPTED if name in homes), None)


def adapters_in_use() -> list[Adapter]:
    """The adapters of the libraries that this process has imported."""
    imported = (library_named(name).adapter for name, home in ADAPTED.items() if home in sys.modules)
    return [adapter for adapter in imported if adapter]


def backends_in_use() -> list[Backend]:
    """The backends of the libraries that this process has imported."""
    imported = (library_named(name).backend for name in BACKENDS if name in sys.modules)
    return [backend for backend in imported if backend]


def is_library_code(module: str) -> bool:
    """Whether a module lies in the package of an adapted library, and so is not a user's own."""
    return module.startswith(tuple(f"{name}." for name in ADAPTED))
