"""Names the mechanisms of faults that recur across families, so that a report can list them together.

Each function in BY_SYMPTOM recognizes one mechanism from a finding alone. It returns the title that the
report shows, or None. The first that fits is taken.
"""

import math
import re
from collections.abc import Callable

import numpy as np

from distcheck.model.methods import MOMENTS, kin_of, method_of
from distcheck.reporting.harm import REMOTE, is_at_infinity, numbers, takes_remote_numbers
from distcheck.reporting.text import one_line
from distcheck.results import Finding, Result

SUBJECTS = {"density": "A density", "tails": "A cdf or survival function", "quantiles": "A quantile"}


def _float_info(finding: Finding) -> "np.finfo[np.floating]":
    return np.finfo("float32" if finding.dtype == "float32" else "float64")


def _subject(finding: Finding) -> str:
    return SUBJECTS.get(kin_of(finding.method), finding.method)


def _excused(_: Result, finding: Finding) -> str | None:
    return finding.excuse and f"Within a limit of the target: {finding.excuse}"


def _remote(_: Result, finding: Finding) -> str | None:
    if not takes_remote_numbers(finding):
        return None
    power = round(math.log10(REMOTE[finding.dtype]))
    return f"Faults that take numbers beyond 1e{power}, or below 1e-{power}"


def _infinite(_: Result, finding: Finding) -> str | None:
    return "NaN at an infinite point" if finding.kind == "nan" and is_at_infinity(finding) else None


def _off_the_support(result: Result, finding: Finding) -> str | None:
    if result.check == "support.edges" and finding.kind == "nan":
        return f"{_subject(finding)} is NaN on an edge of the support"
    if result.check != "support.outside" or finding.kind in ("exception", "hang", "crash"):
        return None
    discrete = any(method.endswith("pmf") for method in result.methods)
    if discrete and any(0 < x % 1 < 1 for x in numbers(finding.x)):
        return f"{_subject(finding)} does not provide for points between whole numbers"
    return f"{_subject(finding)} does not provide for points outside the support"


def _log_of_zero(_: Result, finding: Finding) -> str | None:
    expected = max(numbers(finding.expected), default=0)
    underflows = -math.inf < expected < math.log(_float_info(finding).tiny)
    if method_of(finding.method).log and finding.got == -math.inf and underflows:
        return f"{_subject(finding)} underflows before its log is taken"
    return None


def _by_complement(_: Result, finding: Finding) -> str | None:
    vanishes = any(0 < level < _float_info(finding).eps for level in numbers(finding.x))
    return "isf fails at levels that vanish beside 1" if finding.method == "isf" and vanishes else None


def _below_rounding(_: Result, finding: Finding) -> str | None:
    method, values = method_of(finding.method), numbers(finding.got, finding.expected)
    if method.role != "tail" or finding.severity == "error" or len(values) != 2:
        return None
    got, expected = np.nan_to_num(np.exp(np.minimum(values, 1))) if method.log else values
    lost = abs(got - expected) < 100 * _float_info(finding).eps
    return "A tail probability is right only to within rounding beside 1" if lost else None


def _large_integers(_: Result, finding: Finding) -> str | None:
    large = any(isinstance(value, int) and abs(value) > 10**6 for value in finding.at.values())
    if large and finding.kind == "wrong" and method_of(finding.method).order:
        return "A moment is wrong where an argument is a large integer"
    return None


def _kink(_: Result, finding: Finding) -> str | None:
    at_zero = finding.method == "grad" and finding.kind == "wrong" and 0 in finding.at.values()
    return "A derivative is wrong where an input is exactly 0" if at_zero else None


def _costly(_: Result, finding: Finding) -> str | None:
    if finding.kind in ("hang", "crash") and finding.severity == "warning" and not finding.aborted:
        return "Calls that take too much time or memory, far in a tail or at extreme parameters"
    return None


def _nonexistent(_: Result, finding: Finding) -> str | None:
    if finding.kind == "imprecise" and not all(map(math.isfinite, numbers(finding.expected))):
        return "NaN is given for an infinite moment, or the reverse"
    return None


def _of_arrays(result: Result, finding: Finding) -> str | None:
    if result.check == "arrays.batch" and finding.kind == "shape":
        return "A statistic lacks the shape of the batch"
    if result.check == "arrays.integers":
        return "Arithmetic in 32-bit integers"
    if result.check == "arrays.float32":
        return "Arguments in float32 spoil the answer"
    return "NaN passes for a number" if result.check == "arrays.nan" else None


def _unvalidated(result: Result, finding: Finding) -> str | None:
    topic, _, what = result.check.partition(".")
    return f"Invalid {what} get an answer" if topic == "validation" and finding.kind == "wrong" else None


def _generic(result: Result, finding: Finding) -> str | None:
    if result.check != "accuracy.generic":
        return None
    subject = "A moment" if method_of(finding.method).name in MOMENTS else _subject(finding).capitalize()
    return f"{subject} that comes from the library's generic numerical code is off"


BY_SYMPTOM: tuple[Callable[[Result, Finding], str | None], ...] = (
    _excused,
    _unvalidated,
    _remote,
    _infinite,
    _off_the_support,
    _log_of_zero,
    _by_complement,
    _below_rounding,
    _large_integers,
    _kink,
    _costly,
    _nonexistent,
    _of_arrays,
    _generic,
)


def symptom(result: Result, finding: Finding) -> str | None:
    """The title of the first mechanism that fits. Findings with different ones do not explain each other."""
    return next(filter(None, (named(result, finding) for named in BY_SYMPTOM)), None)


def exception_of(finding: Finding) -> str:
    """The exception of a failed call without its numbers, which vary from one case to the next."""
    return re.sub(r"\b\d[\d.e+-]*", "N", finding.failure or "")


def _from_message(finding: Finding) -> str | None:
    """A title from the target's exception or warning, since one message comes from one piece of code.

    NumPy's "encountered in" warnings are left out, as any arithmetic can raise them.
    """
    if finding.kind == "exception":
        return "Raises " + one_line(exception_of(finding), 120)
    if finding.warned and "encountered in" not in finding.warned:
        return f"{_subject(finding)} is wrong, with {one_line(finding.warned, 120)}"
    return None


def mechanism(result: Result, finding: Finding) -> str | None:
    """The title under which a finding is grouped with others, if there is one."""
    return symptom(result, finding) or _from_message(finding)
