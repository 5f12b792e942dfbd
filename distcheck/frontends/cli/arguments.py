"""The commands and their options. An option that is not given is None, so that the settings can fill it."""

import argparse
import re
import sys
from collections.abc import Sequence
from typing import NoReturn

from distcheck.errors import UsageError, unknown
from distcheck.frontends.cli.streams import writing_output

MOST_SHARDS = 1024
TARGET_HELP = (
    "a library (see `distcheck list targets`), a Python package, module or file, or exec:COMMAND; "
    "default: the targets in [tool.distcheck]"
)
OUT_HELP = "the folder for %s (default: reports/latest)"
EPILOG = (
    "Start with `distcheck audit scipy --family Poisson --exit-zero`. "
    "Exit status: 0 no errors, 1 errors found, 2 the job could not be done."
)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message} (see `{self.prog} --help`)")

    def print_help(self, file: object = None) -> None:
        with writing_output():
            print(self.format_help(), end="")


def parse(argv: Sequence[str] | None) -> argparse.Namespace:
    """The arguments of one command, whose name is in `command`. A mistake raises UsageError."""
    words = list(sys.argv[1:] if argv is None else argv)
    parser, commands = _build()
    if words[:1] == ["--version"]:
        from importlib.metadata import version

        with writing_output():
            print(f"distcheck {version('distcheck')}")
        parser.exit()
    if not words or words[0] in ("-h", "--help"):
        parser.print_help()
        parser.exit(0 if words else 2)
    if words[0] not in commands:
        raise unknown("command", words[0], commands)
    command = commands[words[0]]
    # Unlike a subparser's own parsing, this lets targets stand after and between options.
    arguments, extra = command.parse_known_intermixed_args(words[1:], argparse.Namespace(command=words[0]))
    if extra and extra[0].startswith("-"):
        raise unknown("option", extra[0].partition("=")[0], re.findall(r"--[a-z-]+", command.format_help()))
    if extra:
        command.error(f"unexpected argument {extra[0]!r}")
    return arguments


def _build() -> tuple[argparse.ArgumentParser, dict[str, argparse.ArgumentParser]]:
    """The parser of the whole program, and that of each command by its name."""
    parser = _Parser(
        prog="distcheck", description="The conformance suite for probability distributions.", epilog=EPILOG
    )
    parser.add_argument("--version", action="store_true", help="show the version and exit")
    subparsers = parser.add_subparsers(metavar="COMMAND")
    commands: dict[str, argparse.ArgumentParser] = {}

    def command(name: str, summary: str) -> argparse.ArgumentParser:
        commands[name] = subparsers.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        return commands[name]

    audit = command("audit", "check a library or your own distributions")
    audit.add_argument("targets", nargs="*", metavar="TARGET", help=TARGET_HELP)
    _audit_options(audit)
    audit.add_argument("--baseline", metavar="FILE", help="known findings, which do not fail the run")
    audit.add_argument(
        "--no-baseline", dest="baseline", action="store_const", const="", help="ignore the settings' baseline"
    )
    audit.add_argument(
        "--strict", action=argparse.BooleanOptionalAction, help="let warnings fail the run too"
    )
    audit.add_argument("--shard", type=_shard, metavar="I/N", help="run part I of N, for `distcheck merge`")

    init = command("init", "write the declarations that an audit infers, as a file to edit")
    init.add_argument(
        "target", metavar="TARGET", help="a Python package, module or file that declares nothing"
    )
    init.add_argument("--out", metavar="FILE", help="default: TARGET_declarations.py")
    init.add_argument(
        "--family",
        dest="families",
        action="append",
        metavar="NAME",
        help="only this distribution, by the target's own name for it (repeatable)",
    )
    init.add_argument("--python", metavar="PATH", help="the interpreter that runs the target")

    listing = command("list", "show the families, checks and targets")
    listing.add_argument(
        "what", nargs="?", metavar="WHAT", help="families, pairs, relations, checks or targets"
    )
    _plugin_option(listing)

    baseline = command("baseline", "record findings as known, or drop those that are fixed")
    baseline.add_argument("action", metavar="write|prune", help="add new findings, or remove fixed ones")
    baseline.add_argument(
        "targets",
        nargs="*",
        metavar="SOURCE",
        help=f"a saved report.json, or what to audit now: {TARGET_HELP}",
    )
    baseline.add_argument(
        "--baseline", metavar="FILE", help="default: the settings' baseline, or distcheck-baseline.json"
    )
    _audit_options(baseline)

    report = command("report", "render saved runs as a page, side by side if there are several")
    report.add_argument("reports", nargs="+", metavar="REPORT.json")
    report.add_argument("--out", metavar="DIR", help=OUT_HELP % "report.html")

    diff = command("diff", "say what was fixed and what broke between two runs")
    diff.add_argument("old", metavar="OLD.json")
    diff.add_argument("new", metavar="NEW.json")
    diff.add_argument("--all", action="store_true", help="list every warning")
    diff.add_argument("--strict", action="store_true", help="let new warnings give exit status 1 too")

    merge = command("merge", "join the reports of all shards into that of one run")
    merge.add_argument("reports", nargs="+", metavar="REPORT.json")
    merge.add_argument("--out", metavar="DIR", help=OUT_HELP % "the merged report")

    for each in (audit, diff, merge):
        each.add_argument("--exit-zero", action="store_true", help="exit with 0 even if errors are found")
    return parser, commands


def _audit_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--out", metavar="DIR", help=OUT_HELP % "report.html, report.json and junit.xml")
    add(
        "--family",
        dest="families",
        action="append",
        metavar="NAME",
        help='only this family, or "catalog" for all of the catalog\'s (repeatable)',
    )
    add("--check", dest="checks", action="append", metavar="NAME", help="only this check (repeatable)")
    add("--profile", metavar="quick|default|deep", help="how much work to do")
    add("--seed", type=seed, metavar="N|random", help="default: 0")
    add("-j", "--jobs", type=int, metavar="N", help="processes (default: the usable cores, at most 8)")
    add("--dtype", metavar="float32|float64", help="default: the library's own")
    add("--device", metavar="NAME", help="where torch or JAX computes, such as cuda")
    add("--python", metavar="PATH", help="the interpreter that runs the target")
    _plugin_option(parser)


def _plugin_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--plugin",
        dest="plugins",
        action="append",
        metavar="FILE",
        help="a file or module that adds families, relations or checks (repeatable)",
    )


def seed(text: str) -> int | str:
    """A number, or else the text as it is. `Settings` checks it, however the seed was given."""
    return int(text) if text.isdecimal() else text


def _shard(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d+)/(\d+)", text)
    if not match or not 1 <= int(match[1]) <= int(match[2]) <= MOST_SHARDS:
        raise argparse.ArgumentTypeError(
            f"{text!r} is not I/N with 1 <= I <= N <= {MOST_SHARDS}, such as 2/4"
        )
    return int(match[1]), int(match[2])
