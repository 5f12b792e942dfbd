"""What the source of a translated expression calls: the functions, the families and the tests of a condition.

A comparison of balls can be true, false or undecided, which is None here. A choice that rests on an undecided
one gives NaN, so that the reference tries a higher precision.
"""

from typing import Any

from flint import arb

from distcheck.catalog import composed
from distcheck.catalog.balls import NAN, NoLaw, Unanswerable
from distcheck.catalog.expressions.functions import CONSTANTS, FUNCTIONS, MAPS
from distcheck.catalog.family import Family
from distcheck.catalog.univariate import Univariate
from distcheck.domains import Relative, Scalar
from distcheck.errors import UsageError

Truth = bool | None


def _less(a: arb, b: arb) -> Truth:
    return True if a < b else False if a >= b else None


def _equal(a: arb, b: arb) -> Truth:
    return True if a == b else False if a < b or a > b else None


def _opposite(truth: Truth) -> Truth:
    return None if truth is None else not truth


def _every(*truths: Truth) -> Truth:
    return False if False in truths else None if None in truths else True


def _some(*truths: Truth) -> Truth:
    return True if True in truths else None if None in truths else False


def _undecided_law() -> Univariate:
    raise Unanswerable


def _entry(vector: list[arb], index: int) -> arb:
    if not -len(vector) <= index < len(vector):
        raise UsageError(f"a vector of {len(vector)} entries has none at the index {index}")
    return vector[index]


def _member(family: type[Family], **params: Any) -> Univariate:
    """A family's law at some parameters. Raises NoLaw if they are not valid."""
    for name, domain in family.parameters.items():
        value = params[name]
        if isinstance(domain, Scalar):
            is_valid = domain.admits(float(value))
        elif isinstance(domain, Relative):
            is_valid = not value.is_nan() and (value.is_integer() or not domain.whole)
        else:
            is_valid = all(entry.is_finite() for entry in value)
        if not is_valid:
            shown = [*map(float, value)] if isinstance(value, list) else float(value)
            raise NoLaw(f"{family.__name__} cannot have {name}={shown}")
    spec = family(**params)
    if not spec.valid():
        raise NoLaw(f"the parameters of {family.__name__} do not fit together")
    assert isinstance(spec, Univariate)
    return spec.unwrapped()


NAMESPACE: dict[str, Any] = {
    "__builtins__": {},
    **{f"f_{name}": function for name, (_, function) in FUNCTIONS.items()},
    **{f"c_{name}": constant for name, constant in CONSTANTS.items()},
    **{f"m_{name}": each for name, each in MAPS.items()},
    **{
        name: getattr(composed, name)
        for name in ("affine", "mapped", "fold", "truncate", "censor", "mixture")
    },
    "raised": composed.power,
    "less": _less,
    "equal": _equal,
    "opposite": _opposite,
    "every": _every,
    "some": _some,
    "entry": _entry,
    "member": _member,
    "undecided_law": _undecided_law,
    "NAN": NAN,
    "ZERO": arb(0),
    "ONE": arb(1),
}
