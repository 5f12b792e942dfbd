"""The conformance suite for probability distributions."""

# Names load on first use: a worker imports this package where only NumPy is installed.
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from distcheck.api import audit
    from distcheck.checks import Case, check
    from distcheck.domains import count, integers, interval, positive, probability, real
    from distcheck.errors import UsageError
    from distcheck.pytest_suite import suite
    from distcheck.report import Report
    from distcheck.targets.declarations import distribution, implements, limit, updates

__all__ = [
    "Case",
    "Report",
    "UsageError",
    "audit",
    "check",
    "count",
    "distribution",
    "implements",
    "integers",
    "interval",
    "limit",
    "positive",
    "probability",
    "real",
    "suite",
    "updates",
]

_HOMES = {
    "api": ("audit",),
    "checks": ("Case", "check"),
    "domains": ("count", "integers", "interval", "positive", "probability", "real"),
    "errors": ("UsageError",),
    "pytest_suite": ("suite",),
    "report": ("Report",),
    "targets.declarations": ("distribution", "implements", "limit", "updates"),
}


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"distcheck.{home}"), name)
    raise AttributeError(f"module 'distcheck' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
