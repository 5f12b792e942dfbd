"""The sweeps: fixed lists of parameters that are not left to luck, and that no seed changes.

`ordinary_sweep` has boundaries and round numbers within the ordinary range, and `extreme_sweep` has
magnitudes out to the dtype's limits. Each point starts from the family's example, and changes one parameter
or a few. A check may take only the beginning of a list, so the kinds of point take turns in it.
"""

import functools
import itertools
import math
from collections.abc import Iterable, Iterator
from fractions import Fraction

from distcheck.domains import Count, Probability, Real, Scalar, Scale
from distcheck.model.precision import Precision
from distcheck.search.space import PATTERNS, Number, Point, Space, number

SPECIAL_SHAPES = (0.5, 1.5, 2, 4)
"""With 1 and 3, the shapes at which an exponent vanishes, a closed form applies or a moment begins."""
PROBABILITIES = (0.5, 0.7, *(p for tail in (0.1, 0.01, 0.001, 1e-4) for p in (tail, 1 - tail)))
"""Each decade of both tails, and both sides of a half, where code swaps p for 1 - p."""
PRODUCTS = (Fraction(2), Fraction(100), Fraction(1, 100))
"""Values for the product of a large and a small parameter, such as n p: a few events, many, next to none."""
MOST_CORNERS, MOST_TOGETHER = 24, 12
"""The most ordinary points with two parameters at key values, and with several at one value."""


def _spread(values: Iterable[Number]) -> list[Number]:
    """The values in an order whose every beginning covers their range evenly."""
    ordered = sorted(set(values))
    # Counting with the bits reversed, as the van der Corput sequence does, keeps halving the widest gaps.
    indices = sorted(range(len(ordered)), key=lambda index: f"{index + 1:08b}"[::-1])
    return [ordered[index] for index in indices]


def _power_of_ten(exponent: float) -> Fraction:
    return Fraction(10) ** round(exponent)


def key_values(space: Space, name: str) -> list[Number]:
    """The values of one axis at which faults are likeliest."""
    axis, (low, high) = space.axes[name], space.typical(name)
    candidates = (0,) if isinstance(axis, Real) else (1, 0.5)
    special = [value for value in candidates if low <= value <= high]
    return [number(value) for value in (high, low, *special, *axis.boundary) if axis.admits(value)]


def ordinary_values(space: Space, name: str) -> list[Number]:
    """Round numbers over the ordinary range of one axis."""
    axis, (low, high) = space.axes[name], space.typical(name)
    values: list[float]
    if isinstance(axis, Probability):
        values = [*PROBABILITIES]
    elif isinstance(axis, Real):
        values = [1e-3, 1, -1, -30, 1000]
    elif isinstance(axis, Scale):
        values = [*(10.0**e for e in range(-12, 13)), 0.5]
    else:
        values = [*(float(f"{d}e{e}") for e in range(-12, 13) for d in (1, 3)), *SPECIAL_SHAPES]
    # A narrow range holds few round numbers, so it is also divided into six equal parts.
    if sum(low <= value <= high for value in values) < 6:
        values += [float(f"{low + (high - low) * part / 6:.3g}") for part in range(1, 6)]
    return _spread(number(value) for value in values if low <= value <= high and axis.admits(value))


def _magnitudes(precision: Precision) -> tuple[list[Fraction], list[Fraction]]:
    """The small and the large numbers to try, each list from the mildest to the most extreme.

    Each number lies near a size at which floating-point arithmetic changes.
    """
    digits, most = -math.log10(precision.eps), math.log10(precision.largest)
    exponents: set[float] = {3, 4, 6, 7, 8, 9, 10, 12}  # each costs more digits where terms cancel
    exponents |= {digits - 1, digits, digits + 1, digits + 2}  # 1 + x rounds to x
    exponents |= {math.ceil(math.log10(2**64))}  # no integer type holds it
    exponents |= {most / 6}  # midway to where the next ones overflow
    exponents |= {most / 2 + digits / 4, most * 2 / 3}  # its square overflows, and then its power 3/2
    exponents |= {most - digits / 2, math.floor(most)}  # so does its product with an ordinary number
    large = sorted({_power_of_ten(exponent) for exponent in exponents})
    # Two subnormal numbers: one with a quarter of its digits left, and one with a single digit.
    subnormal = [
        _power_of_ten(math.log10(precision.tiny) - depth) for depth in (digits * 3 / 4, digits - 0.5)
    ]
    return [1 / value for value in large] + subnormal, large


def extreme_values(space: Space, name: str) -> list[Number]:
    """Values of one axis beyond its ordinary range.

    The slices thin the magnitudes out. More of them would cost more cases, and fewer could miss a fault.
    """
    axis, (low, high) = space.axes[name], space.typical(name)
    small, large = _magnitudes(space.precision)
    values: list[Number]
    if isinstance(axis, Probability):
        values = [*small, *(1 - value for value in small[2:13:2])]
    elif isinstance(axis, Real):
        nearby = [number(float(f"{high * factor:.1g}")) for factor in (2, 4, 7)] if axis.tail else []
        values = [*nearby, *large[3::5], large[-1]]
        values += [-value for value in values[1::3]]
    elif isinstance(axis, Scale):
        values = [*small[5::5], small[-2], *large[5::5], large[-1]]
    else:
        values = [*small[::2], small[-2], *large]
    admitted = (v for v in values if isinstance(axis, Probability) or axis.admits(float(v)))
    return _spread(value for value in admitted if not number(low) <= value <= number(high))


def _interleaved(groups: Iterable[Iterable[Point]]) -> Iterator[Point]:
    """The first point of each group, then the second of each, and so on."""
    return (point for row in itertools.zip_longest(*groups) for point in row if point is not None)


def _distinct(points: Iterable[Point]) -> list[Point]:
    return list({repr(point): point for point in points}.values())


def _together(space: Space, values: dict[str, list[Number]]) -> Iterator[Point]:
    """Points at which every axis that has a value takes it, since cancellation needs both shapes large."""
    for value in dict.fromkeys(itertools.chain(*values.values())):
        changes = {name: value for name in values if value in values[name]}
        if len(changes) > 1:
            yield space.start() | changes


def _alone(space: Space, values: dict[str, list[Number]]) -> list[list[Point]]:
    """For each axis, the points at which it alone takes its values. Vectors also get equal entries."""
    shapes: list[Point] = [{}, {"pattern": 1}] if space.dimensions else [{}]
    lines = ((name, shape) for name in values for shape in shapes)
    return [[space.start() | shape | {name: value} for value in values[name]] for name, shape in lines]


def _coupled(space: Space, sizes: Iterable[Number]) -> Iterator[Point]:
    """A large parameter with a small one, such that their product is moderate."""
    for size, product in zip(sizes, itertools.cycle(PRODUCTS), strict=False):
        for big, small in itertools.permutations(space.axes, 2):
            if not _is_shape_or_count(space.axes[big]) or not space.axes[big].admits(float(size)):
                continue
            share = product / size
            if isinstance(space.axes[small], Probability) and share < 1:
                shares = {name: share for name, axis in space.axes.items() if isinstance(axis, Probability)}
                yield space.start() | {big: size, small: share}
                yield space.start() | {big: size} | (shares if len(shares) > 1 else {small: 1 - share})
            elif _is_shape_or_count(space.axes[small]) and space.axes[small].admits(float(share)):
                yield space.start() | {big: size, small: share}


def _is_shape_or_count(axis: Scalar) -> bool:
    return not isinstance(axis, Real | Probability | Scale)


def _integer_typed(space: Space, sizes: Iterable[int]) -> Iterator[Point]:
    """Real parameters as Python ints, with which integer arithmetic may overflow or truncate."""
    reals = [n for n, d in space.domains.items() if isinstance(d, Scalar) and not isinstance(d, Count)]
    for size in sizes:
        changes = {name: size for name in reals if space.axes[name].admits(size)}
        if changes:
            yield space.start() | changes


def on_boundaries(space: Space) -> list[Point]:
    """The example, with one parameter at a time on each of its boundary values."""
    return [
        space.start() | {name: number(value)} for name, axis in space.axes.items() for value in axis.boundary
    ]


def irregular(space: Space) -> Point:
    """Every parameter moved off its example, to a value that is not whole unless it has to be."""
    point = space.start()
    for index, (name, axis) in enumerate(space.axes.items()):
        low, high = space.typical(name)
        has_room_above = high - axis.example > (axis.example - low) / 10
        room = high - axis.example if has_room_above else low - axis.example
        share = 0.37 + 0.12 * (index % 4)  # It is not round, and differs between neighbouring parameters.
        step = math.copysign(min(abs(room), abs(axis.example) or 1), room) * share
        value = float(f"{axis.example + step:.3g}")
        if isinstance(axis, Count):
            value = axis.example + math.copysign(math.ceil(abs(step)), step)
        elif value.is_integer() or not low <= value <= high or value == axis.example:
            value = float(f"{axis.example + step:.9g}")
        point[name] = number(value)
    return point


@functools.cache
def ordinary_sweep(space: Space) -> list[Point]:
    """Points of the ordinary range. The most informative come first, for checks that take only a few."""
    keys = {name: key_values(space, name) for name in space.axes}
    rest = {name: ordinary_values(space, name) for name in space.axes}
    corners = (
        space.start() | {first: a, second: b}
        for first, second in itertools.combinations(space.axes, 2)
        for a, b in itertools.product(keys[first][:3], keys[second][:3])
    )
    shapes: list[Point] = [
        space.start() | {"dim": dim, "pattern": (dim + turn) % PATTERNS}
        for turn in (1, 5, 3)
        for dim in space.dimensions
    ]
    return _distinct(
        [
            space.start(),
            *_interleaved([*_alone(space, keys), shapes[: len(space.dimensions)]]),
            *_interleaved(
                [
                    *_alone(space, rest),
                    itertools.islice(corners, MOST_CORNERS),
                    itertools.islice(_together(space, keys | rest), MOST_TOGETHER),
                    _coupled(space, map(Fraction, (1000, 100_000))),
                    _integer_typed(space, (3, 1, 1000)),
                    shapes,
                ]
            ),
        ]
    )


@functools.cache
def extreme_sweep(space: Space) -> list[Point]:
    """Points at which one parameter or several lie beyond the ordinary range."""
    values = {name: extreme_values(space, name) for name in space.axes}
    small, large = _magnitudes(space.precision)
    # One parameter is tiny and another large, or two are far apart in size or in sign.
    opposed = (
        space.start() | {first: a, second: b}
        for first, second in itertools.permutations(space.axes, 2)
        for a, b in ((small[-2], Fraction(1000)), (Fraction(1000), large[5]), (-large[-1], large[-1]))
        if space.axes[first].admits(float(a)) and space.axes[second].admits(float(b))
    )
    coupled = _coupled(space, [size for size in large[3:13] for _ in range(2)][::-1])
    groups = [_together(space, values), itertools.islice(coupled, 0, None, 3), opposed]
    # The first powers of ten whose cube and whose square overflow 64 bits.
    overflowing = _integer_typed(space, [10 ** math.ceil(math.log10(2**63) / power) for power in (3, 2)])
    return _distinct(_interleaved([*_alone(space, values), *groups, overflowing]))
