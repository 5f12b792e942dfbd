"""Laws that are made of others: by a monotone map, by truncation and by mixing.

Their densities and tails follow from those of their parts with no integral. A fold and a censored law are
mixtures of truncated ones. Each operation on a mixture acts on its components, so only a mixture ever has to
deal with atoms. The functions at the end are what a reference expression calls.
"""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from flint import arb

from distcheck.catalog.balls import INF, NoLaw, Unanswerable, Undefined, is_infinite
from distcheck.catalog.integration import settled
from distcheck.catalog.special import elementary
from distcheck.catalog.univariate import Univariate
from distcheck.errors import UsageError

Tails = tuple[arb, arb]
Weighted = list[tuple[arb, Univariate]]


@dataclass(frozen=True)
class Map:
    """A monotone function. `log_slope` is the log of the size of the derivative of the inverse."""

    name: str
    forward: Callable[[arb], arb]
    inverse: Callable[[arb], arb]
    log_slope: Callable[[arb], arb]
    increasing: bool = True
    domain: tuple[arb | int, arb | int] = (-INF, INF)


class Atom(Univariate):
    """All the mass at one value."""

    def __init__(self, value: arb, discrete: bool) -> None:
        if not value.is_finite():
            raise NoLaw("it has an atom at no finite value")
        self.value, self.discrete = value, discrete

    def support(self) -> tuple[arb, arb]:
        return self.value, self.value

    def atoms(self) -> list[tuple[arb, arb]]:
        return [] if self.discrete else [(self.value, arb(1))]

    def logpdf(self, x: arb) -> arb:
        return arb(0) if self.discrete else -INF

    def mean(self) -> arb:
        return self.value

    def central(self, order: int) -> arb:
        return arb(0)

    def entropy(self) -> arb | None:
        return arb(0) if self.discrete else None

    def mode(self) -> arb:
        return self.value


class Mapped(Univariate):
    """The law of a monotone function of a continuous variable."""

    def __init__(self, base: Univariate, by: Map) -> None:
        self.base, self.by = base, by

    def support(self) -> tuple[arb, arb]:
        first, second = map(self.by.forward, self.base.ends)
        return (first, second) if self.by.increasing else (second, first)

    def landmarks(self) -> list[arb]:
        # An integral of the base is always cut at 0, so that is among its landmarks too.
        return [*map(self.by.forward, [arb(0), *self.base.landmarks()])]

    def _inverse(self, y: arb) -> arb:
        """An end goes to the very end of the base, which the rounded inverse would miss."""
        low, high = self.ends
        if y == low or y == high:  # noqa: SIM109 (balls in a tuple would be compared by identity too)
            return self.base.ends[(y == high) == self.by.increasing]
        return self.by.inverse(y)

    def logpdf(self, x: arb) -> arb:
        return self.base.logpdf_at(self._inverse(x)) + self.by.log_slope(x)

    def tails(self, x: arb) -> Tails:
        below, above = self.base.tails_at(self._inverse(x))
        return (below, above) if self.by.increasing else (above, below)


class Affine(Mapped):
    """The law of factor * X + shift, whose statistics follow from those of X too. X may be discrete."""

    def __init__(self, base: Univariate, factor: arb, shift: arb) -> None:
        self.factor, self.shift, self.discrete = factor, shift, base.discrete
        self._log_factor = arb(0) if base.discrete else abs(factor).log()
        by = Map(
            "an affine map",
            forward=lambda x: factor * x + shift,
            inverse=lambda y: (y - shift) / factor,
            log_slope=lambda _: -self._log_factor,
            increasing=bool(factor > 0),
        )
        super().__init__(base, by)

    def tails(self, x: arb) -> Tails:
        # Turned around, the mass of a count belongs to the other tail.
        return super().tails(x + 0.5 if self.discrete else x)

    def bulk(self) -> tuple[arb, arb]:
        centre, width = self.base.bulk()
        return self.by.forward(centre), abs(self.factor) * width

    def mean(self) -> arb:
        return self.by.forward(self.base.mean())

    def central(self, order: int) -> arb:
        return self.factor**order * self.base.central(order)

    def variance(self) -> arb | None:
        variance = self.base.variance()
        return None if variance is None else self.factor**2 * variance

    def skewness(self) -> arb | None:
        skewness = self.base.skewness()
        return None if skewness is None else self.factor.sgn() * skewness

    def kurtosis(self) -> arb | None:
        return self.base.kurtosis()

    def entropy(self) -> arb | None:
        entropy = self.base.entropy()
        return None if entropy is None else entropy + self._log_factor

    def mode(self) -> arb | None:
        mode = self.base.mode()
        return None if mode is None else self.by.forward(mode)


def _between(first: Tails, second: Tails) -> arb:
    """The mass between two points, from the tails on the side where they are smaller."""
    return second[0] - first[0] if second[0].mid() < first[1].mid() else first[1] - second[1]


class Truncated(Univariate):
    """A law given that it lies from `low` to `high`, which are within its support."""

    def __init__(self, base: Univariate, low: arb, high: arb) -> None:
        self.base, self.low, self.high, self.discrete = base, low, high, base.discrete
        self._at_low = arb(0), arb(1)
        if low > base.ends[0]:
            self._at_low = base.tails_at(low - 1 if base.discrete else low)
        self._at_high = base.tails_at(high) if high < base.ends[1] else (arb(1), arb(0))
        self.mass = _between(self._at_low, self._at_high)
        self._log_mass = self.mass.log()

    def support(self) -> tuple[arb, arb]:
        return self.low, self.high

    def landmarks(self) -> list[arb]:
        return self.base.landmarks()

    def logpdf(self, x: arb) -> arb:
        return self.base.logpdf_at(x) - self._log_mass

    def tails(self, x: arb) -> Tails:
        at = self.base.tails_at(x)
        return _between(self._at_low, at) / self.mass, _between(at, self._at_high) / self.mass


class Mixture(Univariate):
    """One of several laws, each with its probability. None of them is a mixture itself."""

    def __init__(self, parts: Weighted) -> None:
        self.parts, self.discrete = parts, parts[0][1].discrete

    def support(self) -> tuple[arb, arb]:
        lows, highs = zip(*(law.ends for _, law in self.parts), strict=True)
        return min(lows, key=arb.mid), max(highs, key=arb.mid)

    def atoms(self) -> list[tuple[arb, arb]]:
        return [(law.value, weight) for weight, law in self.parts if isinstance(law, Atom) and law.atoms()]

    def landmarks(self) -> list[arb]:
        laws = [law for _, law in self.parts]
        return [point for law in laws for point in (*law.ends, law.bulk()[0].mid(), *law.landmarks())]

    @cached_property
    def _spread(self) -> Weighted:
        """The components other than the atoms of a continuous law."""
        return [(weight, law) for weight, law in self.parts if not law.atoms()]

    def logpdf(self, x: arb) -> arb:
        logs = [(weight.log() + law.logpdf_at(x), law.ends) for weight, law in self._spread]
        low, high = self.ends
        if self.discrete or not low < x < high or not any(x == end for _, ends in logs for end in ends):
            return elementary.log_sum([log for log, _ in logs])
        # Where one component ends and another begins, only a limit from either side is the density.
        left, right = (elementary.log_sum([log for log, ends in logs if x != ends[side]]) for side in (0, 1))
        if not (left == right or (left.is_finite() and right.is_finite() and left.overlaps(right))):
            raise Unanswerable
        return left

    def tails(self, x: arb) -> Tails:
        below = above = arb(0)
        for weight, law in self.parts:
            cdf, sf = law.tails_at(x)
            below, above = below + weight * cdf, above + weight * sf
        return below, above

    def bulk(self) -> tuple[arb, arb]:
        spread = [(weight, law) for weight, law in self.parts if not isinstance(law, Atom)]
        return max(spread or self.parts, key=lambda part: part[0].mid())[1].bulk()

    def _average(self, values: list[arb]) -> arb:
        if INF in values and -INF in values:
            raise Undefined
        return sum((weight * value for (weight, _), value in zip(self.parts, values, strict=True)), arb(0))

    def mean(self) -> arb:
        return settled(self._average([law.mean() for _, law in self.parts]), self._scale_of(1))

    def central(self, order: int) -> arb:
        mean = self._average([law.moment_about(arb(0), 1) for _, law in self.parts])
        if is_infinite(mean):
            return INF if order % 2 == 0 else mean
        return self._average([law.moment_about(mean, order) for _, law in self.parts])

    def entropy(self) -> arb | None:
        """If no two components overlap, the value tells which one it came from, and no integral is needed."""
        ends = sorted((law.ends for _, law in self.parts), key=lambda pair: pair[0].mid())
        gap = 1 if self.discrete else 0
        if self.atoms() or not all(first[1] + gap <= second[0] for first, second in itertools.pairwise(ends)):
            return super().entropy()
        entropies = [law.entropy() for _, law in self.parts]
        if any(entropy is None for entropy in entropies):
            return None
        terms = (
            weight * (entropy - weight.log())
            for (weight, _), entropy in zip(self.parts, entropies, strict=True)
        )
        return settled(sum(terms, arb(0)), 0 if self.discrete else 1)


def _parts(law: Univariate) -> Weighted:
    return law.parts if isinstance(law, Mixture) else [(arb(1), law)]


def _mixed(parts: Weighted) -> Univariate:
    """The mixture of the parts that have any weight, with the weights scaled to total 1."""
    flat = [(weight * share, part) for weight, law in parts for share, part in _parts(law) if weight != 0]
    if not flat:
        raise NoLaw("it has no mass")
    total = sum((weight for weight, _ in flat), arb(0))
    return flat[0][1] if len(flat) == 1 else Mixture([(weight / total, law) for weight, law in flat])


def mixture(components: Sequence[Univariate | arb], weights: Sequence[arb]) -> Univariate:
    """A mixture in which a number stands for an atom."""
    if len(components) != len(weights):
        raise UsageError(f"mixture has {len(components)} laws but {len(weights)} weights")
    if any(weight < 0 or not weight.is_finite() for weight in weights):
        raise NoLaw("a weight of its mixture is negative or not finite")
    kinds = {law.discrete for law in components if isinstance(law, Univariate)} or {True}
    if len(kinds) > 1:
        raise UsageError("mixture cannot join a discrete law and a continuous one: give atoms as numbers")
    discrete = kinds.pop()
    if discrete and not all(isinstance(law, Univariate) or law.is_integer() for law in components):
        raise UsageError("an atom beside no continuous law must be a whole number")
    laws = [law if isinstance(law, Univariate) else Atom(law, discrete) for law in components]
    return _mixed(list(zip(weights, laws, strict=True)))


def _window(law: Univariate, low: arb, high: arb) -> Weighted:
    """The components of a law between two points, both included, each with the mass that it has there."""
    if law.discrete:
        low, high = low if is_infinite(low) else low.ceil(), high if is_infinite(high) else high.floor()
    found: Weighted = []
    for weight, part in _parts(law):
        first, last = part.ends
        if not (low > first or high < last):
            found.append((weight, part))
            continue
        first, last = low if low > first else first, high if high < last else last
        if first < last or (first == last and law.discrete and first.is_finite()):
            inside = Truncated(part, first, last)
            found.append((weight * inside.mass, Atom(first, True) if first == last else inside))
    return found


def _require_order(low: arb, high: arb) -> None:
    if low.is_nan() or high.is_nan() or low > high:
        raise NoLaw("its lower bound is not below its upper one")


def truncate(law: Univariate, low: arb, high: arb) -> Univariate:
    _require_order(low, high)
    return _mixed(_window(law, low, high))


def censor(law: Univariate, low: arb, high: arb) -> Univariate:
    """The law with its mass below `low` moved up to that point, and its mass above `high` moved down."""
    _require_order(low, high)
    if law.discrete and not all(is_infinite(end) or end.is_integer() for end in (low, high)):
        raise UsageError("a discrete law can be censored only at whole numbers")
    parts = _window(law, low, high)
    if low > law.ends[0]:
        on_the_bound = sum((mass for value, mass in law.atoms() if value == low), arb(0))
        below = law.tails_at(low - 1 if law.discrete else low)[0] - on_the_bound
        parts.append((below, Atom(low, law.discrete)))
    if high < law.ends[1]:
        parts.append((law.tails_at(high)[1], Atom(high, law.discrete)))
    return _mixed(parts)


def _each(
    law: Univariate, value: Callable[[arb], arb], spread: Callable[[Univariate], Univariate]
) -> Univariate:
    """Apply one function to the value of each atom of a law, and another to each of its other components."""
    parts = _parts(law)
    return _mixed(
        [(w, Atom(value(p.value), p.discrete) if isinstance(p, Atom) else spread(p)) for w, p in parts]
    )


def affine(law: Univariate, factor: arb, shift: arb) -> Univariate:
    if factor.is_zero() or not (factor.is_finite() and shift.is_finite()):
        raise NoLaw("a law is multiplied by 0, or moved by no finite number")
    if law.discrete and not (factor.is_integer() and shift.is_integer()):
        raise UsageError("a discrete law must stay on whole numbers: multiply and shift it only by those")
    return _each(law, lambda value: factor * value + shift, lambda part: Affine(part, factor, shift))


def mapped(law: Univariate, by: Map) -> Univariate:
    if law.discrete:
        raise UsageError(f"{by.name} of a discrete law would not lie on whole numbers")
    if law.ends[0] < by.domain[0] or law.ends[1] > by.domain[1]:
        raise NoLaw(f"{by.name} is not defined for all values of its law: truncate the law first")
    return _each(law, by.forward, lambda part: Mapped(part, by))


def negated(law: Univariate) -> Univariate:
    return affine(law, arb(-1), arb(0))


def _by_sign(law: Univariate) -> tuple[Weighted, Weighted]:
    """The components from 0 up, and the sizes of those below 0."""
    below = _window(law, -INF, arb(-1 if law.discrete else 0))
    return _window(law, arb(0), INF), [(w, negated(part)) for w, part in below if part.ends[0] < 0]


def fold(law: Univariate) -> Univariate:
    positive, negative = _by_sign(law)
    return _mixed([*positive, *negative])


def power(law: Univariate, exponent: arb) -> Univariate:
    if exponent.is_zero() or not exponent.is_finite():
        raise NoLaw("a law is raised to the power 0, or to no finite one")
    root, log_size = 1 / exponent, abs(exponent).log()
    by = Map(
        "a power",
        forward=lambda x: elementary.power(x, exponent),
        inverse=lambda y: elementary.power(y, root),
        log_slope=lambda y: elementary.xlogy(root - 1, y) - log_size,
        increasing=bool(exponent > 0),
        domain=(0, INF),
    )
    if not (exponent.is_integer() and law.ends[0] < 0):
        return mapped(law, by)
    positive, negative = ([(w, mapped(part, by)) for w, part in side] for side in _by_sign(law))
    is_even = (exponent / 2).is_integer()
    return _mixed([*positive, *((weight, part if is_even else negated(part)) for weight, part in negative)])
