"""Checks a conjugate update by simulation-based calibration.

Draw a parameter from the prior, draw data from it, and update. The parameter's rank, which is the cdf of the
resulting posterior at that parameter, must then be uniform. A first round of simulations finds the interval
of ranks whose count is furthest off, and fresh ones hold its share to Chernoff's bound.
"""

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from distcheck import catalog
from distcheck.checks.conjugacy.experiments import Experiment, draws_of
from distcheck.checks.conjugacy.updates import Update, is_update
from distcheck.checks.registry import check
from distcheck.laws.exact import Exact
from distcheck.model.calls import Call
from distcheck.model.ledger import LARGEST_SIZE, Evidence, Fault, Judged, Signature
from distcheck.model.precision import Array
from distcheck.model.source import as_arrays, evaluate
from distcheck.stats.bounds import SUSPICIOUS, ShareTest, worst_run
from distcheck.stats.confirm import Suspicion, put_to_test
from distcheck.table.statistic import DRAWS, Statistic
from distcheck.verdicts.case import Case

SIMULATIONS = 128
MOST_SIMULATIONS = 4096
RANK_CUTS = np.linspace(0, 1, 9)


def _rank(posterior: catalog.Law, theta: Any) -> float:
    """The posterior's cdf at the parameter, or at its first view, such as one of its entries."""
    exact = Exact.of(posterior, "float64")
    if not exact.valid:
        return math.nan
    if not exact.univariate:
        view = next(exact.reference.spec().views(np.random.default_rng(0)))
        exact, theta = Exact.of(view.law, "float64"), evaluate(view.expression, x=np.array([theta]))[0]
    return float(exact.cdf(np.array([theta]))[0])


class Simulation:
    """A source of ranks, in the form that `put_to_test` takes. It keeps its latest updates for a report."""

    def __init__(self, case: Case) -> None:
        assert case.subject.pair
        self.case, self.pair = case, case.subject.pair
        self.constants = self.pair.constants(case.rng, as_arrays(case.params))
        self.latest: deque[Update] = deque(maxlen=16)

    @property
    def last_call(self) -> Call:
        return self.latest[-1].call

    def affordable(self, wanted: float) -> int:
        return int(min(wanted, MOST_SIMULATIONS))

    def chunks(self, count: int, layout: Statistic = DRAWS) -> Iterator[Array]:
        case, pair, ranks = self.case, self.pair, []
        rng = np.random.default_rng(next(case.trial.seeds))
        for theta in draws_of(catalog.Law(pair.prior, case.params), rng, count):
            data = pair.simulate(rng, theta, self.constants, 3)
            self.latest.append(Update(case, Experiment(pair, case.params, self.constants, data)))
            ranks.append(_rank(catalog.Law(pair.prior, self.latest[-1].answer), theta))
        yield np.array(ranks)


@check("conjugacy.ranks", needs="update", when=is_update, cases=1, draws=True)
def true_parameter_has_a_uniform_rank(case: Case) -> Iterator[Evidence]:
    """When the parameter is drawn from the prior and data from it, its rank in the posterior is uniform."""
    simulation, slack = Simulation(case), 10 * case.precision.sqrt_eps
    ranks = np.sort(next(simulation.chunks(SIMULATIONS)))
    below = np.append(0, np.searchsorted(ranks, RANK_CUTS[1:], side="right"))
    i, j, strength = worst_run(below, SIMULATIONS, RANK_CUTS, RANK_CUTS, slack)
    yield Judged("update")
    if strength < SUSPICIOUS:
        return
    low, high = float(RANK_CUTS[i]), float(RANK_CUTS[j])
    above = -1 if low == 0 else low  # The first interval includes a rank of exactly 0.
    suspicion = Suspicion(
        signature=Signature("update", "wrong", case.region),
        statistic=Statistic({"inside": f"(x > {above}) & (x <= {high})"}),
        test=lambda _: ShareTest(high - low - slack, high - low + slack),
        first=SIMULATIONS,
    )
    # The ranks show that something is wrong. The counterexample comes from the updates that caused it.
    if confirmed := put_to_test(simulation, suspicion):
        share = f"{100 * confirmed.test.count / confirmed.test.total:.0f}% lie in ({low}, {high}]"
        law = f"The true parameter's posterior ranks must be uniform, but {share}"
        for update in simulation.latest:
            for each in update.faults(law):
                # A fault's floor is the size below which the check may miss it. So few ranks can miss any.
                yield replace(each, floor=LARGEST_SIZE) if isinstance(each, Fault) else each
