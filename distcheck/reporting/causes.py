"""Groups an implementation's findings, so that one cause appears once with its consequences under it."""

from collections import defaultdict
from collections.abc import Sequence

from distcheck.model.methods import BY_LABEL, kin_of
from distcheck.reporting.harm import harm
from distcheck.reporting.mechanisms import symptom
from distcheck.results import Finding, Result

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


def _is_same_slip(cause: Finding, finding: Finding) -> bool:
    if cause.kind == finding.kind == "exception":
        return cause.failure == finding.failure
    return bool(cause.mix_up) and cause.mix_up == finding.mix_up


def _explains(cause: Finding, finding: Finding, check: str) -> bool:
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


def _order(result: Result, finding: Finding) -> tuple[object, ...]:
    """A finding can only be explained by one before it. No warning is to hide under a lesser one."""
    directness, derived = _directness(result.check), BY_LABEL[finding.method].derived
    if finding.severity == "error":
        return 0, directness, derived, -harm(result, finding)
    return 1, directness >= len(DIRECT) - 1, -harm(result, finding), derived


def link_causes(results: Sequence[Result]) -> None:
    groups: dict[tuple[object, ...], list[tuple[Result, Finding]]] = defaultdict(list)
    for result in results:
        for finding in result.findings:
            # A new finding must not hide under one that the baseline already accepts.
            key = result.target, result.origin, result.dtype, result.implementation, finding.known
            groups[key].append((result, finding))
    for findings in groups.values():
        causes: list[tuple[Finding, str | None]] = []
        for result, finding in sorted(findings, key=lambda pair: _order(*pair)):
            own = symptom(result, finding)
            explaining = (
                cause
                for cause, theirs in causes
                if _is_same_slip(cause, finding)
                or (own == theirs and _explains(cause, finding, result.check))
            )
            finding.cause = next((cause.id for cause in explaining), None)
            if finding.cause is None:
                causes.append((finding, own))
