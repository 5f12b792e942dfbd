"""How an audit is to be run."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Options:
    profile: str = "default"
    seed: int = 0
    families: tuple[str, ...] = ()
    checks: tuple[str, ...] = ()
    dtype: str | None = None
    device: str | None = None
    python: str | None = None
    plugins: tuple[str, ...] = ()
    """Files or modules that add families, relations or checks."""
