"""Values and amounts, as a reader sees them."""

from collections.abc import Iterable, Mapping
from decimal import ROUND_CEILING, Context

from distcheck.reporting.text import count
from distcheck.results import Result, Value


def value(number: object) -> str:
    if isinstance(number, list):
        return f"[{', '.join(value(item) for item in number)}]"
    return str(number)


def params(values: Mapping[str, Value]) -> str:
    return ", ".join(f"{name} = {value(number)}" for name, number in values.items())


def work(results: Iterable[Result]) -> str:
    """How much was judged, such as "140 cases, 9,000 values"."""
    columns = zip(*((result.cases, result.points, result.draws) for result in results), strict=True)
    totals = zip(map(sum, columns), ("case", "value", "draw"), strict=False)
    return ", ".join(count(total, noun) for total, noun in totals if total)


def bound(chance: float) -> str:
    """Two digits, rounded up so that a bound stays one."""
    rounded = Context(prec=2, rounding=ROUND_CEILING).create_decimal(f"{chance:.12g}")
    return f"{float(rounded):g}".replace("e-0", "e-")
