"""The conformance suite for probability distributions."""

# Names load on first use: a worker imports this package where only NumPy is installed.
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from distcheck import strategies, testing
    from distcheck.checks import Case, check
    from distcheck.declare.decorators import distribution, implements, kernel, limit, posterior, updates
    from distcheck.domains import count, positive, probability, real
    from distcheck.errors import UsageError
    from distcheck.frontends.api import audit
    from distcheck.frontends.pytest.suite import suite
    from distcheck.model.spaces import covariance, integers, interval, ordered, simplex, sphere, vector
    from distcheck.reporting.report import Report
    from distcheck.toolkit.exact import exact

__all__ = [
    "Case",
    "Report",
    "UsageError",
    "audit",
    "check",
    "count",
    "covariance",
    "distribution",
    "exact",
    "implements",
    "integers",
    "interval",
    "kernel",
    "limit",
    "ordered",
    "positive",
    "posterior",
    "probability",
    "real",
    "simplex",
    "sphere",
    "strategies",
    "suite",
    "testing",
    "updates",
    "vector",
]

_HOMES = {
    "frontends.api": ("audit",),
    "checks": ("Case", "check"),
    "domains": ("count", "positive", "probability", "real"),
    "model.spaces": ("covariance", "integers", "interval", "ordered", "simplex", "sphere", "vector"),
    "errors": ("UsageError",),
    "frontends.pytest.suite": ("suite",),
    "reporting.report": ("Report",),
    "toolkit.exact": ("exact",),
    "declare.decorators": ("distribution", "implements", "kernel", "limit", "posterior", "updates"),
}


def __getattr__(name: str) -> Any:
    if name in ("strategies", "testing"):
        return import_module(f"distcheck.{name}")
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"distcheck.{home}"), name)
    raise AttributeError(f"module 'distcheck' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
