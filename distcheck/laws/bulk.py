"""Where a univariate law lives, and how to step through it at every magnitude."""

import math
from dataclasses import dataclass

from distcheck.domains import Support
from distcheck.model.precision import Precision


@dataclass(frozen=True)
class Bulk:
    """A rough centre and width of a law. Distances from the centre are measured in widths."""

    support: Support
    centre: float
    width: float
    precision: Precision

    def snap(self, x: float) -> float:
        """x as a value that the variable can take: finite, of the dtype, and whole if the law is discrete."""
        x = min(max(x, -self.precision.largest), self.precision.largest)
        return self.precision.snap(float(math.floor(x)) if self.support.discrete else x)

    def stepped(self, widths: float) -> float:
        """A point about so many widths from the centre. The steps shrink toward an end of the support."""
        end, step = self.support.high if widths > 0 else self.support.low, widths * self.width
        if self.support.discrete:
            return self.snap(min(max(self.centre + step + 0.5, self.support.low), self.support.high))
        room = end - self.centre
        end_is_near = 0 < abs(room) < 1e6 * self.width
        x = end - room * math.exp(-step / room) if end_is_near else self.centre + step
        leeway = min(x - self.support.low, self.support.high - x, self.width) / 10
        return self.snap(self.rounded(x, x - leeway, x + leeway))

    def _outward(self, point: float, end: float) -> float:
        """The next point from the outermost point toward an end of the support, in growing steps."""
        sign = math.copysign(1, end - point)
        distance = max(abs(point - self.centre), self.width / 3)
        # The factor grows with the distance, so that a few dozen steps reach the largest floats.
        onward = self.centre + sign * distance * max(1.7, (distance / self.width) ** 0.4)
        left = abs(end - point)
        if abs(onward - point) < left / 2 or math.isinf(end):
            return onward
        # That step would go over halfway to the end, so the gap to the end shrinks instead, ever faster.
        closer = left * min(0.3, math.sqrt(left / max(abs(end - self.centre), left)))
        return end - sign * max(closer, 1.0 if self.support.discrete else float(self.precision.ulp(end)))

    def between(self, a: float, b: float, low: float, high: float) -> float:
        """A point that splits (a, b), which is a part of the whole range (low, high).

        The split is geometric where the part spans a large factor of the distance from an end or from the
        centre.
        """
        if a == low:
            return self._outward(b, low)
        if b == high:
            return self._outward(a, high)
        for anchor in (low, high, self.centre):
            near, far = sorted((a - anchor, b - anchor), key=abs)
            on_one_side = near != 0 and (near > 0) == (far > 0)
            if on_one_side and abs(far) > 4 * abs(near) and math.isfinite(far):
                return anchor + math.copysign(math.sqrt(abs(near)) * math.sqrt(abs(far)), far)
        return a / 2 + b / 2

    def rounded(self, x: float, a: float, b: float) -> float:
        """x with as few digits as keep it well inside (a, b), so that counterexamples are short."""
        room = min(x - a, b - x) / 4
        within_float_range = 1e-300 < room < 1e300 and abs(x) < 1e307
        return round(x, -math.floor(math.log10(room))) if within_float_range else x
