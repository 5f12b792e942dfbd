"""Links each finding to the one that it probably follows from, its cause, so that a bug is reported once.

A wrong density, for example, fails the check of accuracy and also that of its total. Findings are linked only
within one implementation, and mostly between methods of one kin, which are those that usually share code.
A consequence must also occur at the cases of its cause, or a second bug would hide under the first.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from distcheck.model.methods import BY_LABEL, kin_of
from distcheck.reporting.harm import harm
from distcheck.reporting.mechanisms import exception_of, symptom
from distcheck.reporting.overlap import counterexample, is_present, presence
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
OF_BATCHES = ("arrays.batch", "arrays.expand")
"""Checks whose calls span several cases, so that a finding does not say at which of them its fault lies."""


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
        return exception_of(cause) == exception_of(finding)
    return bool(cause.mix_up) and cause.mix_up == finding.mix_up


def _are_alike(first: Finding, second: Finding) -> bool:
    return first.kind == second.kind or {first.kind, second.kind} <= WRONG_VALUE_KINDS


@dataclass(eq=False)
class _Found:
    """A finding with its result."""

    result: Result
    finding: Finding

    @cached_property
    def symptom(self) -> str | None:
        return symptom(self.result, self.finding)

    @property
    def order(self) -> tuple[object, ...]:
        """A key that sorts likely causes first, since a finding can only be explained by one before it.

        Errors come before warnings. Warnings go mostly by their harm, so that none hides under a lesser one.
        """
        result, finding = self.result, self.finding
        directness, derived = _directness(result.check), BY_LABEL[finding.method].derived
        if finding.severity == "error":
            return 0, bool(finding.follows), directness, derived, -harm(result, finding)
        return 1, bool(finding.follows), _is_indirect(result.check), -harm(result, finding), derived

    def explains(self, other: "_Found") -> bool:
        if self.finding.cause and other.finding.follows != self.finding.method:
            return False  # Each link is a guess, and a chain of guesses would join unrelated faults.
        if _is_same_mistake(self.finding, other.finding):
            return True
        return self._could_cause(other) and self._is_present_with(other)

    def _could_cause(self, other: "_Found") -> bool:
        """Whether the methods and the kinds of the two faults fit a cause and its consequence."""
        cause, finding, check = self.finding, other.finding, other.result.check
        if finding.follows == cause.method:
            # A derivative is taken inside the support, and a wrong value can make it wrong or NaN.
            is_inside = self.result.check.startswith(("accuracy", "divergence"))
            return is_inside and cause.kind in ("wrong", finding.kind)
        if self.symptom != other.symptom or kin_of(cause.method) != kin_of(finding.method):
            return False
        if cause.kind == finding.kind == "exception":  # They are different ones.
            return False
        if cause.follows and not finding.follows:  # Mending the value would leave this derivative wrong.
            return False
        if _is_indirect(check) and not check.startswith("arrays"):
            return True
        if finding.severity == "warning":
            related = cause.region == finding.region
        else:
            related = cause.params == finding.params or BY_LABEL[finding.method].derived
        return _are_alike(cause, finding) and (related or cause.method == finding.method)

    def _is_present_with(self, other: "_Found") -> bool:
        """Whether this fault is present at a warning's counterexample, or wherever an error was seen."""
        cause, finding = self.finding, other.finding
        if finding.kind == "imprecise" and finding.method == cause.method:
            return True  # Digits are lost on the fringe of the cases at which a value is wrong.
        if any(each.result.check.startswith(OF_BATCHES) for each in (self, other)):
            return True
        forms = [cause]
        if finding.severity == "warning" and not finding.follows:
            # One fault makes several findings, as it is graver at some cases than at others.
            forms = [
                each
                for each in self.result.findings
                if each is not finding
                and each.method == cause.method
                and _are_alike(each, cause)
                and symptom(self.result, each) == self.symptom
            ]
        known = presence(self.result, forms)
        cases = [counterexample(finding)]
        if finding.severity == "error":
            cases = [case for case, seen in presence(other.result, [finding]).items() if seen]
        present = [is_present(known, case) for case in cases]
        # Where a wrong formula crosses the right one, its value is right and its derivative is not.
        return 2 * sum(present) >= len(present) if finding.follows == cause.method else all(present)


def link_causes(results: Sequence[Result]) -> None:
    """Set each finding's `cause` to the id of the finding that it goes back to, or to None."""
    groups: dict[tuple[object, ...], list[_Found]] = defaultdict(list)
    for result in results:
        for finding in result.findings:
            # A new finding must not hide under one that the baseline already accepts.
            key = result.target, result.origin, result.dtype, result.implementation, finding.known
            groups[key].append(_Found(result, finding))
    for group in groups.values():
        group.sort(key=lambda each: each.order)
        for index, each in enumerate(group):
            cause = next((other.finding for other in group[:index] if other.explains(each)), None)
            each.finding.cause = (cause.cause or cause.id) if cause else None
