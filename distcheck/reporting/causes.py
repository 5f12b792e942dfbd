"""Groups an implementation's findings, so that one cause appears once with its consequences under it."""

from collections import defaultdict
from collections.abc import Sequence

from distcheck.model.methods import BY_LABEL, kin_of
from distcheck.results import REGIONS, Finding, Result

OFF = {"wrong", "imprecise", "inconsistent"}
DIRECT = (
    "accuracy",
    "support",
    "sampling",
    "independence",
    "divergence",
    "gradients",
    "conjugacy.bayes",
    "normalization",
)
"""Checks that look at one method alone, most informative first. The others find consequences."""


def _directness(check: str) -> int:
    return next((rank for rank, name in enumerate(DIRECT) if check.startswith(name)), len(DIRECT))


def _explains(cause: Finding, finding: Finding, check: str) -> bool:
    if cause.mix_up and cause.mix_up == finding.mix_up:
        return True
    if (
        cause.kind == finding.kind == "exception"
        and cause.message.split(": ", 1)[-1] == finding.message.split(": ", 1)[-1]
    ):
        return True
    if kin_of(cause.method) != kin_of(finding.method):
        return False
    alike = cause.kind == finding.kind or {cause.kind, finding.kind} <= OFF
    if _directness(check) >= len(DIRECT) - 1 and not check.startswith("arrays"):
        return True
    if finding.severity == "warning":
        return alike and (cause.region == finding.region or cause.method == finding.method)
    return alike and (
        cause.method == finding.method or cause.params == finding.params or BY_LABEL[finding.method].derived
    )


def link_causes(results: Sequence[Result]) -> None:
    groups: dict[tuple[str, ...], list[tuple[str, Finding]]] = defaultdict(list)
    for result in results:
        groups[result.target, result.origin, result.dtype, result.implementation] += [
            (result.check, f) for f in result.findings
        ]
    for findings in groups.values():
        findings.sort(
            key=lambda e: (
                e[1].severity,
                REGIONS.index(e[1].region),
                e[1].kind == "imprecise",
                _directness(e[0]),
                BY_LABEL[e[1].method].derived,
            )
        )
        causes: list[Finding] = []
        for check, finding in findings:
            # A new finding must not hide under one that the baseline already accepts.
            cause = next(
                (c for c in causes if c.known == finding.known and _explains(c, finding, check)), None
            )
            finding.cause = cause.id if cause else None
            causes += [] if cause else [finding]
