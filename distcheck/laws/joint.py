"""What the density and the draws of a law of vectors say about it, when there is no reference.

Such a law has no cdf, so the checks in `checks/joint/` rest on importance sampling. A `Chart` maps the
support to all of R^n, where a point `x` has coordinates `z`. A `Proposal` is a multivariate t in those
coordinates, fitted to some first ("pilot") draws or, with no sampler, to the density alone.

A law of numbers whose density cannot be integrated is treated in the same way, as vectors of one entry.
"""

import contextlib
import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from distcheck.laws.charts import Chart, chart_of
from distcheck.laws.law import Points
from distcheck.laws.proposal import Proposal, best_fit, fitted
from distcheck.model.calls import Call
from distcheck.model.ledger import NoVerdict
from distcheck.model.methods import DENSITIES, METHODS
from distcheck.model.precision import DRAW_ULPS, Array
from distcheck.model.source import evaluate
from distcheck.model.spaces import contains
from distcheck.table.instance import Instance
from distcheck.table.sampler import FEWEST, Sampler, power_of_two
from distcheck.table.shared import shared
from distcheck.table.statistic import DRAWS, Function, Statistic

PILOT = 2**10
"""How many draws a proposal is fitted to."""
PIECE = 2**13
"""How many points one call of the density takes."""
PROBE = 64
"""How many points the first call takes, before it is known whether the density raises or is slow."""
MOST_REFUSED = 8
"""The density may raise at this many points of a call, or at an eighth of them if that is more."""
BODY = 12
"""How many points `Joint.points` gives."""
MOST_ROUNDS, SETTLED_ROUNDS = 40, 3
"""A fit to the density alone ends after this many rounds in all, or this many that needed no tempering."""
SPANS = 10.0 ** np.arange(-2, 5)
"""The scales at which the mass of a density is first looked for."""
MOST_BLUR = 0.05
"""If rounding can move a draw by more than this share of the law's spread, nothing is judged."""
TOO_COARSE = "the dtype is too coarse for the spread of the draws there"
NOT_FOUND = "the mass of the density was not found: a sampler would show where it lies"


@dataclass(frozen=True)
class Cloud:
    """Points, with weights under which a sum stands for an integral over the law."""

    x: Array
    weights: Array


def _effective_size(logs: Array) -> float:
    """How many points of equal weight would be as good as those with these log weights."""
    weights = np.exp(logs - logs.max())
    return float(np.nan_to_num(weights.sum() ** 2 / (weights @ weights)))


@dataclass(frozen=True)
class ValuedDraws:
    """A source of draws for statistical tests, which allows for the time of calling the density at each."""

    joint: "Joint"

    @property
    def case(self) -> Instance:
        return self.joint.instance

    @property
    def last_call(self) -> Call:
        return self.joint.sampler.last_call

    @property
    def screen(self) -> int:
        return self.affordable(self.joint.sampler.screen)

    def affordable(self, wanted: float) -> int:
        return min(self.joint.sampler.affordable(wanted), self.joint.affordable(wanted))

    def chunks(self, count: int, layout: Statistic = DRAWS) -> Iterator[Array]:
        return self.joint.sampler.chunks(count, layout)


class Joint:
    """A law of vectors, as one implementation gives it at one set of parameters."""

    def __init__(self, instance: Instance) -> None:
        self.instance, self.precision, self.support = instance, instance.precision, instance.support
        if not instance.event:
            self.support = replace(self.support, sides=((self.support.low, self.support.high),))
        self.density = next(iter(instance.subject.offered(*DENSITIES)), None)
        self._seconds_per_point = 0.0

    @cached_property
    def sampler(self) -> Sampler:
        return Sampler(self.instance)

    @property
    def draws(self) -> ValuedDraws:
        return ValuedDraws(self)

    @property
    def functions(self) -> dict[str, Function]:
        """What lets NumPy source call the implementation's `log_density`."""
        assert self.density
        call = self.instance.call(self.density, np.zeros((0, *self.instance.event)))
        return {"log_density": Function(call, self.log_density)}

    @cached_property
    def pilot(self) -> Array:
        """Draws that no statistical verdict uses."""
        x = self.sampler.pilot(self.sampler.affordable(PILOT))
        return x.reshape(len(x), -1)

    @cached_property
    def has_draws(self) -> bool:
        """False also for a sampler that is a stub, or that fails here."""
        with contextlib.suppress(NoVerdict):
            return "sample" in self.instance.subject.methods and bool(len(self.pilot))
        return False

    def log_density(self, x: Array) -> Array:
        """The implementation's log density at each row of x, which is NaN where it gives no value."""
        assert self.density
        instance, method = self.instance, self.density
        instance.require(method)
        x, seconds, parts = x.reshape(len(x), *instance.event), 0.0, [np.zeros(0)]
        # Finding the points at which a call raises takes a call for each, so a few go first.
        first_break = [] if self._seconds_per_point else [PROBE]
        for piece in np.split(x, [*first_break, *range(PIECE, len(x), PIECE)]):
            reading = instance.values(method, self.precision.snapped(piece), refusable=True)
            if reading.why:
                raise NoVerdict(reading.why.reason, reading.why.detail, method)
            if reading.failures and np.sum(~reading.answered) > max(len(piece) / 8, MOST_REFUSED):
                raise NoVerdict("refused", "it raises at many points of its declared support", method)
            parts.append(reading.got)
            if len(piece):
                seconds += instance.seconds
        self._seconds_per_point = max(seconds / max(len(x), PILOT), 1e-12)
        got = np.concatenate(parts)
        return got if METHODS[method].log else np.log(got)

    def affordable(self, wanted: float) -> int:
        """Up to `wanted` points, or fewer if the density is slow. It is called about twice for each."""
        profile = self.instance.trial.profile
        seconds = profile.seconds / 3 * math.sqrt(min(wanted / profile.confirm, 1))
        if self._seconds_per_point:
            wanted = min(wanted, seconds / (2 * self._seconds_per_point))
        return max(power_of_two(wanted), FEWEST)

    @cached_property
    def chart(self) -> Chart:
        return chart_of(self.support, self.precision, self.pilot if self.has_draws else None)

    def _apply(self, name: str, rows: Array) -> Any:
        """Run one of the chart's functions, by its name."""
        return evaluate(self.chart.steps[name], **self.chart.constants)(rows)

    def is_clear(self, x: Array) -> Array:
        """Which points lie in the support, clear of its edges."""
        inside = contains(self.support, x, DRAW_ULPS * self.precision.eps)
        return np.asarray(inside & self._apply("is_clear", x))

    @cached_property
    def _coordinates(self) -> Array:
        """The pilot draws in the chart. Those on a lattice are spread at random over their unit cubes."""
        x, support = self.pilot, self.support
        for other in (replace(support, surface="simplex"), replace(support, surface="sphere")):
            is_box = not (support.surface or support.discrete)
            if is_box and contains(other, x, DRAW_ULPS * self.precision.eps).all():
                advice = f"declare support=distcheck.{other.surface}({x.shape[1]})"
                raise NoVerdict("inconclusive", f"all draws lie on a {other.surface}: {advice}")
        z = self._apply("to_chart", x[self.is_clear(x)])
        if len(z) < 8 * self.chart.size:
            raise NoVerdict("inconclusive", "nearly all draws lie on an edge of the support")
        return np.asarray(z + np.random.default_rng(0).random(z.shape) * support.discrete)

    @shared
    def proposal(self) -> Proposal:
        """A multivariate t in the chart that is near this law."""
        if self.has_draws:
            return best_fit(self._coordinates, least=self.precision.eps)
        return self._fitted_to_density()

    @cached_property
    def blur(self) -> float:
        """The relative error between the draws and the density that rounding either of them could explain."""
        proposal, precision = self.proposal, self.precision
        size = np.abs(proposal.centre) + np.linalg.norm(proposal.root, axis=1)
        moved = DRAW_ULPS * precision.eps * np.linalg.norm(size @ np.abs(proposal.whitener))
        if moved > MOST_BLUR and not self.support.discrete:
            raise NoVerdict("inconclusive", TOO_COARSE)
        return precision.error_tolerance + (0 if self.support.discrete else float(moved))

    @cached_property
    def ratios(self) -> Statistic:
        """Source for `ratio(z)`, the log of the density over the proposal's, and `y`, draws of the proposal.

        The ratio is NaN near an edge and far beyond the pilot draws. That region is fixed, so leaving it out
        of both sides of a comparison changes no symmetry.
        """
        assert self.density
        chart, proposal = self.chart, self.proposal
        steps = chart.steps | proposal.steps
        constants = chart.constants | proposal.constants
        clear = "is_clear(to_point(z))"
        if self.has_draws:
            z = self._coordinates
            constants |= {"first": z.min(0) - np.ptp(z, axis=0), "last": z.max(0) + np.ptp(z, axis=0)}
            clear += " & np.all((z > first) & (z < last), axis=1)"
            self.log_density(self.pilot[self.is_clear(self.pilot)])  # This call times the density.
        point = "to_point(z)[clear].astype(int)" if self.support.discrete else "to_point(z)[clear]"
        point += "" if self.instance.event else ".ravel()"
        steps |= {
            # `at` calls the density at the clear points alone, and gives NaN for the others.
            "at": f"lambda z, clear: np.append(log_density({point}), np.nan)"
            "[np.where(clear, np.cumsum(clear) - 1, -1)]",
            "ratio": f"lambda z: at(z, {clear}) + log_volume(z) - log_t(z)",
            "y": "draw_t(len(x))",
        }
        return Statistic(steps, constants, functions=self.functions)

    def _log_density_in_chart(self, z: Array) -> Array:
        """The log density of the coordinates, which is -inf where it has no value."""
        x = self.precision.snapped(self._apply("to_point", z))
        clear, logs = self.is_clear(x), np.full(len(z), -np.inf)
        logs[clear] = self.log_density(x[clear]) + (self._apply("log_volume", z) + 0 * z[:, 0])[clear]
        return np.where(np.isfinite(logs), logs, -np.inf)

    @cached_property
    def _starts(self) -> list[Proposal]:
        """First proposals at every scale: around 0, a lattice's middle, and any parameter that is a point."""
        size, given = self.chart.size, [np.zeros(self.chart.size)]
        points = [
            np.array(v, float) for v in self.instance.params.values() if np.shape(v) == self.instance.event
        ]
        if self.support.discrete:
            points.append(np.nan_to_num(np.mean(self.support.sides, axis=1), posinf=0, neginf=0))
        given += [self._apply("to_chart", x[None])[0] for x in points if self.is_clear(x[None])[0]]
        return [Proposal(centre, span * np.eye(size), df=3) for centre in given for span in SPANS]

    def _weighted(
        self, proposals: list[Proposal], count: int, rng: np.random.Generator
    ) -> tuple[Array, Array]:
        """Points from an even mixture of the proposals, and the logs of their importance weights."""
        z = np.vstack([each.draw(math.ceil(count / len(proposals)), rng) for each in proposals])
        mixture = np.logaddexp.reduce([each.log_density(z) for each in proposals]) - math.log(len(proposals))
        return z, self._log_density_in_chart(z) - mixture

    def _fitted_to_density(self) -> Proposal:
        """A proposal from the density alone, refitted again and again to its own importance weights.

        While the fit is poor, a few points have all the weight. The weights are then tempered: raised to a
        power below 1 that is small enough for many points to count.
        """
        proposals, settled, rng = self._starts, 0, np.random.default_rng(0)
        least = 0.25 if self.support.discrete else self.precision.sqrt_eps
        for _ in range(MOST_ROUNDS):
            z, logs = self._weighted(proposals, 2 * PILOT, rng)
            z, logs = z[logs > -np.inf], logs[logs > -np.inf]
            if not len(z):
                break
            wanted = min(16 * self.chart.size, len(z) / 2)
            for power in itertools.chain([1], 0.25 ** np.arange(1, 200)):
                if _effective_size(power * logs) >= wanted:
                    break
            weights = np.exp(power * (logs - logs.max()))
            proposals = [fitted(z, weights, df=3, least=least)]
            if power == 1:
                settled += 1
            if settled == SETTLED_ROUNDS:
                break
        if proposals is self._starts:
            raise NoVerdict("inconclusive", NOT_FOUND)
        return proposals[0]

    def cloud(self, count: int, rng: np.random.Generator) -> Cloud:
        """Importance samples of the density, for a law that gives no draws."""
        if not self.density:
            raise NoVerdict("unopposed", "there is no density or sampler to compare it with")
        # Wider laws take up heavy tails, and any peak that the fit has left behind.
        fit = self.proposal
        wider = [
            Proposal(fit.centre, 2 * fit.root, df=1),
            Proposal(0 * fit.centre, np.eye(len(fit.root)), df=1),
        ]
        z, logs = self._weighted([fit] * 4 + wider, self.affordable(count), rng)
        kept = logs > -np.inf
        return Cloud(self._apply("to_point", z[kept]), np.exp(logs[kept]) / len(z))

    def points(self, seed: int) -> tuple[Points, Points]:
        """Some points in the body, and none in the tails, since nothing tells how far out a vector is."""
        rng, size = np.random.default_rng(seed), self.chart.size
        # If the mass cannot be found, points around 0 will do to show a density that is NaN throughout.
        x = self._apply("to_point", Proposal(np.zeros(size), np.eye(size), df=30).draw(PILOT, rng))
        with contextlib.suppress(NoVerdict):
            cloud = Cloud(self.pilot, np.ones(len(self.pilot))) if self.has_draws else self.cloud(PILOT, rng)
            weights = np.nan_to_num(cloud.weights, posinf=0)
            if weights.sum() > 0:
                x = cloud.x[rng.choice(len(cloud.x), PROBE, p=weights / weights.sum())]
        x = self.precision.snapped(x[self.is_clear(x)][:BODY])
        return Points(x, "ordinary", np.zeros(len(x))), Points(x[:0], "tail", np.zeros(0))
