"""The record of an audit, with the means to save, load and show it."""

from __future__ import annotations

import html
import json
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from msgspec import ValidationError

from distcheck.errors import UsageError
from distcheck.model import files
from distcheck.model.record import Record
from distcheck.reporting import junit
from distcheck.reporting.earlier import upgrade
from distcheck.reporting.summary import summarize, verdict
from distcheck.results import Result

SIZE_LIMIT = 256 * files.MB


def saved_file(path: str | os.PathLike[str]) -> Path:
    """The file of a saved report, given either that file or the folder that holds it."""
    if not os.path.isdir(path):
        return Path(path)
    plain, packed = Path(path, "report.json"), Path(path, "report.json.gz")
    return packed if packed.exists() and not plain.exists() else plain


def discard(folder: str | os.PathLike[str]) -> None:
    """Remove an earlier run's results, which would pass for this one's if it wrote none."""
    for name in ("junit.xml", "report.html", "report.json"):
        try:
            Path(folder, name).unlink()
        except (FileNotFoundError, NotADirectoryError):
            pass
        except OSError as error:
            raise UsageError(
                f"cannot remove {Path(folder, name)}, an earlier result: {error.strerror}"
            ) from None


def is_from_pytest(folder: str | os.PathLike[str]) -> bool:
    """Whether the folder holds a report that pytest wrote. Only the start of the file is read."""
    try:
        with Path(folder, "report.json").open("rb") as stream:
            return b'"command":"pytest' in stream.read(1000)
    except OSError:
        return False


def _slimming_hook() -> Callable[[dict[str, Any]], Any]:
    """An object hook for json that saves memory while a large report is read.

    It drops the plots and reproducers of each result as soon as that is read, and keeps equal values only
    once.
    """
    seen: dict[str, Any] = {}

    def slim(item: dict[str, Any]) -> Any:
        for name, value in item.items():
            if isinstance(value, str):
                item[name] = sys.intern(value)
        if "check" not in item or not isinstance(item.get("findings"), list):
            return item
        for finding in item["findings"]:
            if isinstance(finding, dict):
                finding.update(plot=None, reproducer="")
        try:
            result = files.from_plain(item | {"exhibits": []}, Result)
        except ValidationError:
            return item  # refused later, with its place in the file
        for name in ("methods", "unknown_methods", "coverage", "witnesses"):
            setattr(result, name, seen.setdefault(repr(getattr(result, name)), getattr(result, name)))
        return result

    return slim


class Report(Record, kw_only=True):
    """What an audit found. The fields are those of `Record`."""

    def to_json(self) -> str:
        return json.dumps(files.to_plain(self), separators=(",", ":"), allow_nan=False)

    def write(self, folder: str | os.PathLike[str]) -> Path:
        """Write report.json, junit.xml and report.html, and return the path of the last."""
        # The data goes first: the other two can be made again from it.
        files.write_text(Path(folder, "report.json"), self.to_json() + "\n")
        files.write_text(Path(folder, "junit.xml"), junit.render(self))
        page = Path(folder, "report.html")
        files.write_text(page, self._page())
        return page

    @staticmethod
    def load(path: str | os.PathLike[str], *, plots: bool = True) -> Report:
        """Read a saved report, or the one in a folder. Without `plots` and reproducers it is far smaller."""
        file = saved_file(path)
        data = files.read_json(file, "report", SIZE_LIMIT, None if plots else _slimming_hook())
        if isinstance(data, dict) and data.get("schema", 1) != 1:
            raise UsageError(f"{file} has schema {data['schema']!r}, not 1: upgrade distcheck to read it")
        try:
            report = files.from_plain(data, Report)
            for each in report.findings:
                cases = *each.params.values(), *each.other.values(), *each.at.values()
                files.require_rectangular([each.x, each.got, each.expected, *cases])
        except ValidationError as error:
            raise UsageError(f"{file} is not a distcheck report: {error}") from None
        upgrade(report)
        return report

    def __repr__(self) -> str:
        return f"<Report: {verdict(self)}>"

    def __str__(self) -> str:
        return summarize(self).plain

    def _repr_html_(self) -> str:
        # The sandbox keeps the page's script and styles away from the notebook's.
        return (
            '<iframe title="distcheck report" sandbox="allow-scripts" allow="clipboard-write" '
            f'style="width:100%;height:42em;border:0" srcdoc="{html.escape(self._page())}"></iframe>'
        )

    def _page(self) -> str:
        from distcheck.reporting.html import render  # slow to import

        return render([self])
