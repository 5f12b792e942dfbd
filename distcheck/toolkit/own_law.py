"""Lets an assertion take a user's own object as the law, where no exact one can be stated.

The object's methods and the function under test are put together as one implementation, and the checks that
hold methods to each other run on it. Only the evidence that concerns the function counts.
"""

from collections.abc import Callable, Mapping
from typing import Any

from distcheck.checks import CHECKS
from distcheck.declare.inspection import is_usual_name
from distcheck.domains import Support
from distcheck.errors import UsageError
from distcheck.model.implementation import Implementation
from distcheck.model.ledger import Evidence, Fault, Judged, Unjudged
from distcheck.model.methods import METHODS, POINTWISE
from distcheck.model.spaces import as_support
from distcheck.table.subject import Subject
from distcheck.toolkit import agreement
from distcheck.toolkit.functions import NAME, Functions, conclude, dtype_of, quietly, trial_of
from distcheck.verdicts.arguments import in_the_body
from distcheck.verdicts.case import Case

__tracebackhide__ = True

Function = Callable[..., Any]
AMONG_METHODS = (
    *("consistency.forms", "consistency.integral", "consistency.quantiles"),
    *("consistency.mode", "moments.density"),
)
"""The checks that together stand in for those of accuracy, where there is no reference."""


def _concerns(evidence: Evidence, methods: Mapping[str, Function]) -> bool:
    if isinstance(evidence, Fault):
        return any(method in methods for method in (evidence.signature.method, *evidence.parties))
    if isinstance(evidence, Judged):
        return any(method in methods for method in (evidence.method, *evidence.stated_by))
    return isinstance(evidence, Unjudged) and evidence.method in methods


class OwnLaw:
    """An object with a density, a tail or a quantile function under their usual names, and a support."""

    def __init__(self, law: object, without: tuple[str, ...] = ()) -> None:
        """`without` names methods of the object that a check would take in place of the one under test."""
        members = [name for name in dir(law) if not name.startswith("_")]
        # SciPy's random variable classes have both a pdf and a pmf, and say in their name which they are.
        has_a_density = hasattr(law, "pdf") and not any("Discrete" in c.__name__ for c in type(law).__mro__)
        is_discrete = not has_a_density and any("pmf" in name for name in members)
        self.methods: dict[str, Function] = {
            method: getattr(law, name)
            for method in POINTWISE
            for name in members
            if is_usual_name(name, method, is_discrete) and not (is_discrete and "pdf" in name)
        }
        if not self.methods:
            raise UsageError(
                f'{law!r:.60} is no law: give one such as distcheck.exact("Gamma", shape=2, rate=1), '
                "or an object with a pdf, a cdf or a ppf"
            )
        self.methods = {name: method for name, method in self.methods.items() if name not in without}
        self.support = self._support_of(law, is_discrete)

    @staticmethod
    def _support_of(law: object, is_discrete: bool) -> Support:
        stated: Any = getattr(law, "support", None)
        stated = stated() if callable(stated) else stated
        try:
            support = as_support(stated) or Support(float(stated[0]), float(stated[1]), is_discrete)
        except (TypeError, ValueError, IndexError):
            support = None
        if support is None or support.event:
            raise UsageError(
                f"{law!r:.60} must say where its values lie to serve as a law: give it a `support` that is "
                "a pair of ends, distcheck.interval(low, high) or distcheck.integers(low, high)"
            )
        return support

    def _case(
        self, functions: Mapping[str, Function], dtype: Any, draws: int, seed: int
    ) -> tuple[Case, Functions]:
        target, templates = Functions(functions, support=self.support), dict.fromkeys(functions, "")
        implementation = Implementation(
            NAME, None, templates, dtype=dtype_of(given=dtype), support=self.support, declared=True
        )
        subject = Subject(target, implementation)
        return Case(trial_of(subject, draws, *functions, seed), subject, {}), target

    def hold(
        self,
        checks: tuple[str, ...],
        functions: Mapping[str, Function],
        dtype: Any = None,
        strict: bool = False,
        draws: int = 0,
        seed: int = 0,
    ) -> None:
        """Run some checks on the functions, beside the object's other methods."""
        case, target = self._case({**self.methods, **functions}, dtype, draws, seed)
        applying = [CHECKS[name] for name in checks if not CHECKS[name].lacks(case.subject)]
        with quietly():
            evidence = [each for check in applying for each in check.evidence(case)]
        conclude([each for each in evidence if _concerns(each, functions)], strict, target.error)

    def compare(self, method: str, function: Function, dtype: Any, strict: bool) -> None:
        """Hold a function to the object's method of the same name, or else to its other methods."""
        if method not in self.methods:
            self.hold(AMONG_METHODS, {method: function}, dtype, strict)
            return
        with quietly():
            groups = in_the_body(self._case(self.methods, dtype, 0, 0)[0], method)
        x = [point for group in groups if group for point in group.x.tolist()]
        if self.support.discrete and METHODS[method].role != "quantile":
            x = [*map(int, x)]
        agreement.same_values((function, self.methods[method]), x, METHODS[method], dtype)
