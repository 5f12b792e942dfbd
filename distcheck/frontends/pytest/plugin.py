"""The hooks of the pytest plugin.

They serve two kinds of test: a suite, which `distcheck.suite` makes with one item for each check, and a
property, which is a user's own test on each implementation. Every pytest run loads this module, so it imports
the rest only once such a test turns up.
"""

from __future__ import annotations

from collections.abc import Generator
from typing import TYPE_CHECKING, Any

import pytest

from distcheck.frontends.pytest import IMPLEMENTATION, ITEM, PROPERTY

if TYPE_CHECKING:
    from distcheck.frontends.pytest.gather import Gathered

PARCEL = "distcheck"
"""The attribute of a test report that carries a result. xdist sends it along, so no disk is shared."""


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("distcheck", "distcheck (these override distcheck.suite and [tool.distcheck])")

    def option(name: str, setting: str, text: str, **more: Any) -> None:
        group.addoption(f"--distcheck-{name}", dest=f"distcheck_{setting}", default=None, help=text, **more)

    option("target", "targets", "what suites without a target audit (repeatable)", action="append")
    option("family", "families", "only this family (repeatable)", action="append")
    option("plugin", "plugins", "a file that adds families, relations or checks", action="append")
    option("profile", "profile", "quick, default or deep")
    option("seed", "seed", "a number, or random", type=lambda text: int(text) if text.isdecimal() else text)
    option("baseline", "baseline", "the file of known findings; empty for none")
    option("strict", "strict", "let new warnings fail too", action="store_true")
    option("dtype", "dtype", "float32 or float64")
    option("device", "device", "where torch or JAX computes")
    option("python", "python", "the interpreter that runs the target")
    option("out", "out", "the folder for the merged report (default: reports/latest)")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "distcheck: a check made by distcheck.suite")
    config.addinivalue_line(
        "markers", f"{PROPERTY}: a test made by distcheck.testing.for_each_implementation"
    )
    if not hasattr(config, "workerinput"):  # Only the workers of xdist have that attribute.
        config.pluginmanager.register(_Controller(config), "distcheck-controller")


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if ITEM in metafunc.fixturenames:
        from distcheck.frontends.pytest.suite import parametrize

        parametrize(metafunc)
    if mark := metafunc.definition.get_closest_marker(PROPERTY):
        from distcheck.frontends.pytest import properties

        properties.parametrize(metafunc, **mark.kwargs)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(
    item: pytest.Item, call: pytest.CallInfo[None]
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    """Attach the result of a suite's item or of a property to pytest's report of that test."""
    report = yield
    is_property = item.get_closest_marker(PROPERTY) is not None
    if is_property and report.when == "call" and hasattr(item, "callspec"):
        from distcheck.frontends.pytest.properties import record

        record(
            item, item.callspec.params[IMPLEMENTATION], report, call.excinfo.value if call.excinfo else None
        )
    if (is_property or ITEM in getattr(item, "fixturenames", ())) and report.when != "teardown":
        from distcheck.frontends.pytest.suite import parcel

        setattr(report, PARCEL, parcel(item, report))
    return report


class _Controller:
    """Gathers the results of this process or of xdist's workers into one report."""

    def __init__(self, config: pytest.Config) -> None:
        self.config = config
        self.gathered: Gathered | None = None
        self.has_suites = False
        self.ran = False
        """Whether any item of a suite was run, and not skipped by the user."""
        self.closing: list[str] = []
        """The lines to show at the end of pytest's output."""

    def _discard_report(self) -> None:
        from distcheck.frontends.pytest.suite import discard_report

        discard_report(self.config)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:  # the module may have held a suite
            self._discard_report()

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if hasattr(report, PARCEL) and not self.has_suites:
            self.has_suites = True
            self._discard_report()
        if hasattr(report, PARCEL) and report.when == "call":
            self.ran = True
        if parcel := getattr(report, PARCEL, None):
            from distcheck.frontends.pytest.gather import Gathered

            self.gathered = self.gathered or Gathered()
            self.gathered.add(report.nodeid, parcel)

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if not (self.ran or self.gathered):
            return
        from distcheck.errors import UsageError
        from distcheck.frontends.pytest.suite import conclude

        try:
            if self.gathered:
                self.closing, fails = conclude(self.config, self.gathered)
            else:
                self.closing, fails = ["Nothing was judged."], True
        except UsageError as error:
            self.closing = [str(error)]
            session.exitstatus = pytest.ExitCode.USAGE_ERROR
        else:
            if fails and self.ran and session.exitstatus == pytest.ExitCode.OK:
                session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if self.closing:
            terminalreporter.section("distcheck")
            for line in self.closing:
                terminalreporter.write_line(line)
