"""A finding as Markdown, ready for a library's issue tracker."""

import re

from distcheck.reporting.html import text
from distcheck.reporting.html.outline import Card
from distcheck.reporting.text import SYMPTOMS, visible


def markdown(fault: Card) -> str:
    finding, target, report = fault.finding, fault.audit.target, fault.audit.report
    facts = {
        "Call": _code(finding.call),
        "Parameters": "" if finding.call else _code(text.params(finding.params)),
        "Observed": "" if finding.got is None else _code(text.value(finding.got)),
        "Expected": "" if finding.expected is None else _code(text.value(finding.expected)),
        "Reach": _prose(finding.reach or ""),
        "Likely slip": _prose(finding.mix_up or ""),
        "What should hold": _prose(fault.result.law),
    }
    versions = [f"{package} {version}" for package, version in target.versions.items()]
    blocks = [
        f"## {_code(fault.result.implementation)}: {_code(finding.method)} {SYMPTOMS[finding.kind]}",
        _prose(finding.message),
        "\n".join(f"- **{name}:** {fact}" for name, fact in facts.items() if fact),
    ]
    if finding.reproducer:
        blocks += ["### To reproduce", _fenced(finding.reproducer, finding.language)]
    if fault.consequences:
        others = dict.fromkeys(f"- {_prose(other.finding.message)}" for other in fault.consequences)
        blocks += ["### Probably from the same cause", "\n".join(others)]
    if fault.alike:
        alike = (
            f"- {_code(each.result.implementation)}: {_prose(each.finding.message)}" for each in fault.alike
        )
        blocks += ["### The same symptom elsewhere", "\n".join(alike)]
    blocks += [
        "### Versions",
        _prose(", ".join([*versions, finding.dtype, target.device])),
        f"Found by distcheck {_prose(report.version)}".strip()
        + (f" with {_code(report.command)}." if report.command else f" at seed {report.seed}."),
    ]
    return visible("\n\n".join(blocks)) + "\n"


def _prose(words: str) -> str:
    """One line in which nothing reads as Markdown or HTML."""
    # An underscore within a word is no markup, and # > + = - are markup only at the start of the line.
    return re.sub(r"[\\`*\[<&~$]|(?<![^\W_])_|_(?![^\W_])|^[#>+=-]", r"\\\g<0>", " ".join(words.split()))


def _fence(source: str, least: int) -> str:
    """More backticks than any run of them in `source`."""
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", source))])


def _code(source: str) -> str:
    """Source as inline code, or nothing if it is empty."""
    if not source:
        return ""
    fence = _fence(source, 1)
    padding = " " if "`" in source else ""
    return fence + padding + source.replace("\n", " ") + padding + fence


def _fenced(source: str, language: str) -> str:
    fence = _fence(source, 3)
    return f"{fence}{language if language.isalnum() else ''}\n{source.rstrip()}\n{fence}"
