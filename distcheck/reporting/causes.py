"""Links each finding to the one that it probably follows from, its cause, so that a bug is reported once.

A wrong density, for example, fails the check of accuracy and also that of its total. Findings are linked only
within one implementation, and mostly between methods of one kin, which are those that usually share code.
"""

from collections import defaultdict
from collections.abc import Sequence

from distcheck.model.methods import BY_LABEL, kin_of
from distcheck.reporting.harm import harm
from distcheck.reporting.mechanisms import symptom
from distcheck.results import Finding, Result

WRONG_VALUE_KINDS = {"wrong", "imprecise", "inconsistent"}
DIRECT_CHECKS = (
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
    """A check's place among the direct ones. Lower is more direct, and all other checks come last."""
    return next(
        (rank for rank, name in enumerate(DIRECT_CHECKS) if check.startswith(name)), len(DIRECT_CHECKS)
    )


def _is_indirect(check: str) -> bool:
    """Whether a check mostly shows consequences. Normalization, the last of the direct checks, counts too."""
    return _directness(check) >= len(DIRECT_CHECKS) - 1


def _is_same_mistake(cause: Finding, finding: Finding) -> bool:
    """Whether both raise the same exception, or show the same mix-up, such as a rate read as a scale."""
    if cause.kind == finding.kind == "exception":
        return cause.failure == finding.failure
    return bool(cause.mix_up) and cause.mix_up == finding.mix_up


def _explains(cause: Finding, finding: Finding, check: str) -> bool:
    """Whether a finding of this `check` is likely to be a consequence of `cause`."""
    if kin_of(cause.method) != kin_of(finding.method):
        return False
    alike = cause.kind == finding.kind or {cause.kind, finding.kind} <= WRONG_VALUE_KINDS
    if _is_indirect(check) and not check.startswith("arrays"):
        return True
    if finding.severity == "warning":
        return alike and (cause.region == finding.region or cause.method == finding.method)
    return alike and (
        cause.method == finding.method or cause.params == finding.params or BY_LABEL[finding.method].derived
    )


def _order(result: Result, finding: Finding) -> tuple[object, ...]:
    """A key that sorts likely causes first, since a finding can only be explained by one before it.

    Errors come before warnings. Warnings go mostly by their harm, so that none hides under a lesser one.
    """
    directness, derived = _directness(result.check), BY_LABEL[finding.method].derived
    if finding.severity == "error":
        return 0, directness, derived, -harm(result, finding)
    return 1, _is_indirect(result.check), -harm(result, finding), derived


def link_causes(results: Sequence[Result]) -> None:
    """Set each finding's `cause` to the id of the first finding that explains it, or to None."""
    groups: dict[tuple[object, ...], list[tuple[Result, Finding]]] = defaultdict(list)
    for result in results:
        for finding in result.findings:
            # A new finding must not hide under one that the baseline already accepts.
            key = result.target, result.origin, result.dtype, result.implementation, finding.known
            groups[key].append((result, finding))
    for findings in groups.values():
        causes: list[tuple[Finding, str | None]] = []
        for result, finding in sorted(findings, key=lambda pair: _order(*pair)):
            own_symptom = symptom(result, finding)
            explaining = (
                cause
                for cause, its_symptom in causes
                if _is_same_mistake(cause, finding)
                or (own_symptom == its_symptom and _explains(cause, finding, result.check))
            )
            finding.cause = next((cause.id for cause in explaining), None)
            if finding.cause is None:
                causes.append((finding, own_symptom))
