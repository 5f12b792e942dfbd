"""Hypothesis strategies for users' own tests: of parameters, of points and of conjugate experiments.

The catalog is distcheck's set of families with exact values. Parameters are ordinary if an audit calls a
wrong value there an error. Beyond that range they are extreme, and it only warns.
"""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from hypothesis import reject
from hypothesis import strategies as st

from distcheck.catalog import PAIRS
from distcheck.catalog.family import family_named
from distcheck.checks.conjugacy import experiments as simulation
from distcheck.domains import Domain, Params
from distcheck.errors import unknown
from distcheck.model.ledger import NoVerdict
from distcheck.model.precision import Precision
from distcheck.toolkit.exact import ExactLaw, exact_of
from distcheck.toolkit.experiments import Experiment
from distcheck.toolkit.functions import dtype_of, quietly
from distcheck.toolkit.parameters import parameters_in

__all__ = ["experiments", "parameters", "points"]

MOST_OBSERVATIONS = 20
WIDTHS = 4
"""Besides an audit's own points, `points` draws others within about this many widths of a law's centre."""


def parameters(
    family: str | Mapping[str, Domain],
    *,
    ranges: Mapping[str, Domain] | None = None,
    extreme: bool = False,
    dtype: Any = "float64",
) -> st.SearchStrategy[Params]:
    """Dicts of valid parameters: of a family of the catalog, or in domains of your own.

    They are ordinary ones, boundaries included. With `extreme`, at least one lies beyond its ordinary range.
    """
    if isinstance(family, Mapping):
        return parameters_in(None, family, ranges or {}, dtype_of(given=dtype), extreme)
    kind = family_named(family)
    return parameters_in(kind, kind.parameters, ranges or {}, dtype_of(given=dtype), extreme)


def points(law: ExactLaw, *, tails: bool = False) -> st.SearchStrategy[Any]:
    """Points in the body of a law or, with `tails`, as far out as an audit goes too."""
    exact = exact_of(law)
    with quietly():
        body, far = exact.points(0)
    placed = list(body.x)
    if tails or not placed:
        placed.extend(far.x)
    if not placed:
        placed = [exact.bulk.centre]
    if not exact.univariate:
        return st.sampled_from(placed).map(lambda x: x.astype(int if exact.family.discrete else float))
    between = (
        st.floats(-WIDTHS, WIDTHS).map(exact.bulk.stepped).filter(lambda x: min(placed) <= x <= max(placed))
    )
    # A density may be 0 inside its support, as between the two peaks of a mixture.
    with_mass = (st.sampled_from(placed) | between).filter(lambda x: law.logpdf(x) != -math.inf)
    return with_mass.map(int if exact.family.discrete else float)


def experiments(name: str, *, dtype: Any = "float64") -> st.SearchStrategy[Experiment]:
    """A prior and data simulated from it: for a conjugate pair, or for every pair whose prior is a family."""
    pairs = [pair for pair in PAIRS.values() if name in (pair.name, pair.prior.__name__)]
    if not pairs:
        raise unknown("conjugate pair", name, PAIRS)
    precision = Precision.of(dtype_of(given=dtype))

    @st.composite
    def experiment(draw: st.DrawFn) -> Experiment:
        pair = pairs[draw(st.integers(0, len(pairs) - 1))]
        domains = {**pair.prior.parameters, **pair.parameters}
        params = draw(parameters_in(pair.prior, domains, {}, precision.dtype, extreme=False))
        size, rng = draw(st.integers(1, MOST_OBSERVATIONS)), np.random.default_rng(draw(st.integers(0, 99)))
        try:
            simulated = simulation.Experiment.simulated(pair, params, rng, size, precision)
        except NoVerdict:
            reject()
        with quietly():
            theta = precision.snapped(simulation.draws_of(simulated.posterior, rng, count=1))[0]
            made = Experiment.of(simulated, theta)
        if not math.isfinite(made.log_evidence):  # A simulated value fell on an edge of its support.
            reject()
        return made

    return experiment()
