"""Settles what a method means where packages disagree, and finds the points that the code refuses on purpose.

Where the values leave two readings open, the one under which the code is right is taken.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from distcheck.discovery.identifying import agreement
from distcheck.discovery.identifying.law import Law
from distcheck.discovery.trying.binding import LEVELS, Call, Unbound
from distcheck.discovery.trying.code import COUNTS, Code
from distcheck.discovery.trying.sketch import Sketch
from distcheck.domains import Params, Support
from distcheck.model.implementation import Exclusion
from distcheck.model.methods import DENSITIES, METHODS, POINTWISE, QUANTILES, TAILS, having

OTHER_UNITS: dict[str, tuple[Callable[[float], float], str, str]] = {
    "kurtosis": (lambda value: value - 3, "{call} - 3", "is the plain kurtosis, so 3 is subtracted"),
    "entropy": (lambda value: value * math.log(2), "{call} * np.log(2)", "is in bits, so it is converted"),
}
"""Statistics that have a second convention: the conversion, as a function and as a template, and in words."""
AT_POINTS = (*DENSITIES, *TAILS, *having("hazard"))
ROUGHLY = 0.02
"""Two conventions differ by more than this, relatively, and the error of a sketch is less."""
ACCIDENTS = ("NameError", "UnboundLocalError", "ZeroDivisionError")
"""Exceptions that no way of calling a method can be to blame for."""

LawAt = Callable[[Params], Law | Sketch | None]


@dataclass
class Methods:
    """The template of each method to judge, and what was assumed on the way."""

    templates: dict[str, str] = field(default_factory=dict)
    doubts: list[str] = field(default_factory=list)


def _near(got: float, right: float) -> bool:
    return math.isclose(got, right, rel_tol=ROUGHLY, abs_tol=ROUGHLY / 10)


def _is_in_other_units(code: Code, method: str, law_at: LawAt, sets: Sequence[Params]) -> bool | None:
    """None if the law does not tell at any of the sets."""
    convert, answer = OTHER_UNITS[method][0], None
    for params in sets:
        law, got = law_at(params), code.value(method, params)
        right = law.statistic(method) if law else math.nan
        if got is not None and math.isfinite(right) and math.isfinite(got[0]):
            as_given, converted = _near(got[0], right), _near(convert(got[0]), right)
            if as_given != converted:
                return converted
            answer = False  # It is wrong here under both conventions, or right under both.
    return answer


def _is_borne_out(code: Code, method: str, law: Law | Sketch | None, params: Params) -> bool:
    """Whether the values show that a member with a name of several meanings is the method."""
    if law is None:
        return False
    if method == "moment":
        first, second = (code.value(method, params, order) for order in (1, 2))
        if first is None or second is None:
            return False
        is_central = _near(second[0], law.statistic("variance"))
        is_mean = first[0] != 0 and _near(first[0], law.statistic("moment", 1))
        return _near(second[0], law.statistic("moment", 2)) or (is_mean and not is_central)
    if method == "interval":
        ends, tail = code.value(method, params, LEVELS[-1].item()), (1 - LEVELS[-1]) / 2
        if ends is None or code.discrete:
            return False
        return _near(law.cdf(ends[0]), tail) or _near(1 - law.cdf(ends[1]), tail)
    if isinstance(law, Sketch):
        return METHODS[method].role in ("density", "tail") and law.is_stated_by(code, method, params)
    if method == "support":
        ends = code.value(method, params)
        return ends is not None and np.allclose(ends, [law.low, law.high], rtol=1e-6, atol=0)
    if method == "hazard":
        x = np.array(law.central_points())
        right = [law.density(k) / (1 - law.cdf(k - law.discrete)) for k in x.tolist()]
        return all(map(_near, code.values(method, params, x), right))
    can_be_compared = METHODS[method].role in ("density", "tail", "quantile", "statistic", "sampler")
    return can_be_compared and agreement.agrees(code, method, law, params)


def _sets_to_confirm_at(
    method: str, call: Call, law: Law | Sketch | None, sets: Sequence[Params], discrete: bool
) -> Sequence[Params]:
    """The parameters at which a member's values must show that it is the method, before it is judged."""
    role = METHODS[method].role
    if isinstance(law, Law) and law.periodic and role != "density":
        # The catalog's angles lie within half a turn of the centre. Code that uses a fixed range, such as
        # -pi to pi, differs from that only where the centre is far from the middle of that range.
        return sets
    has_other_meanings = (
        call.ambiguous or method in ("moment", "interval", "support") or (discrete and role == "hazard")
    )
    return sets[:1] if has_other_meanings else []


def _failing_call(code: Code, unbound: Unbound) -> bool:
    """Whether a member that failed is at fault itself, so that the audit should report it."""
    outcome, way = unbound.outcome, unbound.spelled
    if outcome.deliberate or outcome.absent or way.ambiguous or METHODS[way.method].common_word:
        return False
    takes_nothing = METHODS[way.method].role == "statistic" and code.build != ""
    is_ours = outcome.failure.startswith(("TypeError", "RuntimeError", "ImportError", "ModuleNotFoundError"))
    return outcome.lost or outcome.failure.startswith(ACCIDENTS) or (takes_nothing and not is_ours)


def settled_methods(code: Code, law_at: LawAt, sets: Sequence[Params]) -> Methods:
    """`sets` begins with those that the templates were tried at, and ends with the corners of the ranges."""
    found, law = Methods(), law_at(sets[0])
    for method in code.offered:
        if method == "fit":
            continue
        row, binding = METHODS[method], code.binding(method)
        if isinstance(binding, Unbound) and row.role == "statistic" and not binding.outcome.absent:
            binding = code.rebind(method, sets[-1])
        if isinstance(binding, Unbound):
            if _failing_call(code, binding):
                found.templates[method] = binding.spelled.template
            elif not (binding.outcome.absent or binding.spelled.ambiguous):
                failure = binding.outcome.failure.rstrip(".")[:160]
                found.doubts.append(f"{binding.spelled.member.name} is not judged: {failure}.")
            continue
        if binding is None:
            continue
        to_confirm_at = _sets_to_confirm_at(method, binding, law, sets, code.discrete)
        if not all(_is_borne_out(code, method, law_at(params), params) for params in to_confirm_at):
            found.doubts.append(f"{binding.member} is not judged, since it may mean something else here.")
        elif method in OTHER_UNITS:
            _add_in_its_units(found, method, binding, _is_in_other_units(code, method, law_at, sets))
        else:
            found.templates[method] = binding.template
    return found


def _add_in_its_units(found: Methods, method: str, call: Call, is_other: bool | None) -> None:
    _, conversion, words = OTHER_UNITS[method]
    if is_other is None:
        found.doubts.append(f"{call.member} is not judged, since nothing shows which convention it follows.")
    elif is_other:
        found.templates[method] = conversion.replace("{call}", call.template)
        found.doubts.append(f"{call.member} {words}.")
    else:
        found.templates[method] = call.template


def refusals(code: Code, methods: Sequence[str], params: Params, support: Support) -> Iterator[Exclusion]:
    """Limits for the points that the code is not meant for."""

    def refusing(among: Sequence[str], points: Sequence[float]) -> tuple[str, ...]:
        tried = [method for method in methods if method in among]
        return tuple(m for m in tried if any(code.refuses(m, params, [x]) for x in points))

    ends = [(end, side) for end, side in ((support.low, -1), (support.high, 1)) if math.isfinite(end)]
    if names := refusing(AT_POINTS, [end + side * step for end, side in ends for step in (1, 1e6)]):
        yield Exclusion("outside", "it refuses points outside its support", names)
    if not code.discrete and (names := refusing(AT_POINTS, [end for end, _ in ends])):
        yield Exclusion("edge", "it refuses the ends of its support", names)
    if names := refusing(AT_POINTS, [math.inf]):
        yield Exclusion("np.isinf(x)", "it refuses infinite points", names)
    if names := refusing(QUANTILES, [0, 1]):
        yield Exclusion("x <= 0 or x >= 1", "it refuses the levels 0 and 1", names)
    if code.discrete and _takes_only_counts(code, params, support):
        names = tuple(method for method in methods if method in AT_POINTS)
        yield Exclusion("x % 1 != 0", "it is written for whole numbers", names)


def _takes_only_counts(code: Code, params: Params, support: Support) -> bool:
    """Code that means to take any number gives no mass between counts, or at least has a cdf with steps."""
    if any(call.whole_only for method in POINTWISE if (call := code.call(method))):
        return True
    x = COUNTS[(support.low <= COUNTS) & (support.high > COUNTS)][:20]
    for method in code.stating():
        if method in DENSITIES:
            return not (code.values(method, params, x + 0.5) == 0).all()
        if method in TAILS:
            return not (code.values(method, params, x + 0.5) == code.values(method, params, x)).all()
    return False
