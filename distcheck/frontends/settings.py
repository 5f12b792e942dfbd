"""What the user asked for, from [tool.distcheck] in pyproject.toml, flags or keywords."""

import difflib
import os
import random
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from distcheck.domains import DTYPES
from distcheck.engine.options import Options
from distcheck.errors import UsageError, unknown
from distcheck.model import files
from distcheck.model.profiles import PROFILES

SIZE_LIMIT = files.MB
LISTS = ("targets", "families", "checks", "plugins")
EXPECTED = {
    "seed": 'a whole number from 0 to 2**63 - 1, or "random"',
    "jobs": "a whole number from 1 to 1024",
    "strict": "true or false",
    **dict.fromkeys(LISTS, "a list of strings"),
}
"""What an error message says that a setting must be. Any setting that is not here is a string."""


class Settings(Struct, frozen=True, kw_only=True):
    targets: tuple[str, ...] = ()
    families: tuple[str, ...] = ()
    checks: tuple[str, ...] = ()
    plugins: tuple[str, ...] = ()
    profile: str = "default"
    seed: Annotated[int, Meta(ge=0, le=2**63 - 1)] | Literal["random"] = 0
    jobs: Annotated[int, Meta(ge=1, le=1024)] | None = None
    dtype: str | None = None
    device: str | None = None
    python: str | None = None
    baseline: str | None = None
    """An empty string is no baseline, which lets a flag switch off the one in the settings."""
    strict: bool = False
    out: str = os.path.join("reports", "latest")

    def override(self, values: Mapping[str, object], folder: Path | None = None) -> "Settings":
        """These settings with the `values` that are not None, once checked. Their paths start at `folder`."""
        types = {field.name: field.type for field in msgspec.structs.fields(self)}
        changes: dict[str, Any] = {}
        for key, value in values.items():
            if key not in types:
                raise unknown("setting", key, types)
            if value is None:
                continue
            try:
                changes[key] = msgspec.convert(_normalize(key, value), types[key])
            except msgspec.ValidationError:
                raise UsageError(
                    f"{key} must be {EXPECTED.get(key, 'a string')}, not {value!r:.200}"
                ) from None
            if "\0" in "".join(map(str, changes[key] if key in LISTS else [changes[key]])):
                raise UsageError(f"{key} has a null character, which no name or path can hold")
        for key, choices in (("profile", PROFILES), ("dtype", DTYPES)):
            if key in changes and changes[key] not in choices:
                raise unknown(key, changes[key], choices)
        return msgspec.structs.replace(self, **(_with_paths_from(changes, folder) if folder else changes))

    def options(self, chance: int | None = None) -> Options:
        """What the engine needs. Processes that must agree on a random seed pass it as `chance`."""
        if chance is None:
            chance = random.SystemRandom().randrange(2**32)
        return Options(
            profile=self.profile,
            seed=chance if self.seed == "random" else self.seed,
            families=self.families,
            checks=self.checks,
            dtype=self.dtype,
            device=self.device,
            python=self.python,
            plugins=self.plugins,
        )


def load(start: Path) -> Settings:
    """The settings of the nearest pyproject.toml, in the folder `start` or above it."""
    start = start.absolute()
    found = [folder for folder in (start, *start.parents) if os.path.isfile(folder / "pyproject.toml")]
    if not found:
        return Settings()
    path = Path(_shorten(found[0] / "pyproject.toml"))
    try:
        tools = tomllib.loads(files.read_text(path, "settings file", SIZE_LIMIT)).get("tool", {})
    except (ValueError, RecursionError) as error:
        raise UsageError(f"the settings file {path} is not valid TOML: {error}") from None
    tools = tools if isinstance(tools, dict) else {}
    near = difflib.get_close_matches("distcheck", tools.keys() - {"distcheck"}, cutoff=0.85)
    if near:
        raise UsageError(f"{path} has [tool.{near[0]}]: did you mean [tool.distcheck]?")
    table = tools.get("distcheck", {})
    try:
        if not isinstance(table, dict):
            raise UsageError("it must be a table")
        return Settings().override(table, found[0])
    except UsageError as error:
        raise UsageError(f"[tool.distcheck] in {path}: {error}") from None


def _shorten(path: Path) -> str:
    """The path from the working directory, so that a report does not depend on where a checkout lies."""
    return os.path.relpath(path) if path.drive == Path.cwd().drive else str(path)


def locate(source: str, folder: Path) -> str:
    """A target or plugin that was named in `folder`, as seen from here. Only the path of a file changes."""
    return _join(folder, source) if source.endswith(".py") and not source.startswith("exec:") else source


def _join(folder: Path, path: str) -> str:
    return path if os.path.isabs(path) else _shorten(folder / path)


def _normalize(key: str, value: object) -> object:
    """Paths become strings, and one name stands for a list of one."""
    if isinstance(value, os.PathLike):
        value = os.fspath(value)
    if isinstance(value, list | tuple):
        return [os.fspath(item) if isinstance(item, os.PathLike) else item for item in value]
    return [value] if isinstance(value, str) and key in LISTS else value


def _with_paths_from(values: dict[str, Any], folder: Path) -> dict[str, Any]:
    """The values with each path, which starts at `folder`, made to start at the working directory."""
    anchored = dict(values)
    for key, value in values.items():
        if key in ("targets", "plugins"):
            anchored[key] = tuple(locate(source, folder) for source in value)
        # A bare interpreter name is looked up on PATH.
        elif (key in ("out", "baseline") and value) or (key == "python" and os.path.dirname(value)):
            anchored[key] = _join(folder, value)
    return anchored
