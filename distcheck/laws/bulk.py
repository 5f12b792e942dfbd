"""Where a univariate law lives, and how to step through it at every magnitude."""

import math
from dataclasses import dataclass

from distcheck.domains import Support
from distcheck.model.precision import Precision


@dataclass(frozen=True)
class Bulk:
    support: Support
    centre: float
    width: float
    precision: Precision

    def snap(self, x: float) -> float:
        x = min(max(x, -self.precision.largest), self.precision.largest)
        return self.precision.snap(float(math.floor(x)) if self.support.discrete else x)

    def stepped(self, widths: float) -> float:
        """A point about so many widths from the centre. The steps shrink toward an end of the support."""
        end, step = self.support.high if widths > 0 else self.support.low, widths * self.width
        if self.support.discrete:
            return self.snap(min(max(self.centre + step + 0.5, self.support.low), self.support.high))
        room = end - self.centre
        x = end - room * math.exp(-step / room) if 0 < abs(room) < 1e6 * self.width else self.centre + step
        room = min(x - self.support.low, self.support.high - x, self.width) / 10
        return self.snap(self.rounded(x, x - room, x + room))

    def _outward(self, point: float, end: float) -> float:
        """The next point from the outermost point toward an end of the support, in growing steps."""
        sign = math.copysign(1, end - point)
        distance = max(abs(point - self.centre), self.width / 3)
        onward = self.centre + sign * distance * max(1.7, (distance / self.width) ** 0.4)
        left = abs(end - point)
        if abs(onward - point) < left / 2 or math.isinf(end):
            return onward
        closer = left * min(0.3, math.sqrt(left / max(abs(end - self.centre), left)))
        return end - sign * max(closer, 1.0 if self.support.discrete else float(self.precision.ulp(end)))

    def between(self, a: float, b: float, low: float, high: float) -> float:
        """A point that splits (a, b): geometrically, where it spans decades from an end or the centre."""
        if a == low or b == high:
            return self._outward(b, low) if a == low else self._outward(a, high)
        for anchor in (low, high, self.centre):
            near, far = sorted((a - anchor, b - anchor), key=abs)
            if near and (near > 0) == (far > 0) and abs(far) > 4 * abs(near) and math.isfinite(far):
                return anchor + math.copysign(math.sqrt(abs(near)) * math.sqrt(abs(far)), far)
        return a / 2 + b / 2

    def rounded(self, x: float, a: float, b: float) -> float:
        """x with as few digits as keep it in about the same place, so that counterexamples are short."""
        room = min(x - a, b - x) / 4
        return round(x, -math.floor(math.log10(room))) if 1e-300 < room < 1e300 and abs(x) < 1e307 else x
