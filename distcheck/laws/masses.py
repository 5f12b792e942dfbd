"""A law as masses on cells, over which the mean of any function can be taken.

The exact law, a stated density and a stated cdf all give the same `Masses`. So `transforms.py` has one way to
work out a moment generating function, whichever of them there is.
"""

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from distcheck.laws.bulk import Bulk
from distcheck.laws.by_density import ByDensity
from distcheck.laws.by_table import ByTable
from distcheck.laws.exact import Exact
from distcheck.laws.grid import FOR_VALUES
from distcheck.laws.law import WholeLaw
from distcheck.laws.nodes import integrated, summed
from distcheck.laws.quadrature import Mesh, with_atoms
from distcheck.laws.stated import Stated
from distcheck.model.precision import Array, Precision

DEEPEST = 100
"""The exact law is cut into cells down to tail probabilities of exp(-DEEPEST)."""
MOST_TERMS = 2**12
"""The most counts of an exact law that are summed. Any mass beyond them widens the bounds."""


@dataclass(frozen=True)
class Masses:
    """One row of nodes for each cell. The mass at a node is its weight times the exp of its log."""

    x: Array
    logs: Array
    weights: Array
    errors: Array
    """Weights whose sum over a row estimates the error of that cell."""
    blur: Array
    """For each cell, how far from its node the mass may lie. It is 0 for a rule of integration."""
    doubt: Array
    """For each cell, by how much its mass may be off."""
    missing: float
    """The most mass that lies beyond all cells."""
    bulk: Bulk
    stated_by: tuple[str, ...] = ()
    log_density: Callable[[Array], Array] | None = None
    """The log density at points far beyond the cells, if it can be had there. It is NaN where unknown."""


def _of_mesh(mesh: Mesh, bulk: Bulk) -> Masses:
    logs = np.where(np.isnan(mesh.log_density), -np.inf, mesh.log_density)
    total = mesh.inside()
    # A term of a sum that stands for skipped terms too has their mass on both sides of it.
    is_sum = mesh.x.shape[1] == 1
    blur = np.where(mesh.weights[:, 0] > 1, mesh.weights[:, 0], 0) if is_sum else np.zeros(len(logs))
    missing = abs(1 - total.value) + total.uncertainty
    return Masses(mesh.x, logs, mesh.weights, mesh.errors, blur, mesh.rounding, missing, bulk)


@functools.lru_cache(maxsize=4)
def _of_reference(exact: Exact) -> Masses:
    reference, support = exact.reference, exact.support
    bulk = replace(exact.bulk, precision=Precision.of("float64"))
    cuts = exact.grid(FOR_VALUES)
    cuts = cuts[reference.tails(cuts)[2:].min(axis=0) > -DEEPEST]
    if support.discrete:
        # One step beyond the outermost cuts takes in the last count, which has no tail above it.
        first = max(cuts.min(initial=bulk.centre) - 1, bulk.centre - MOST_TERMS / 2, support.low)
        last = min(cuts.max(initial=bulk.centre) + 1, first + MOST_TERMS, support.high)
        mesh = summed(reference.log_densities, math.floor(first), math.ceil(last), support)
    else:
        atoms = np.array(support.atoms)
        kinks = reference.resolve(lambda spec: [point.mid() for point in spec.landmarks()], 0)
        mesh = integrated(reference.log_densities, np.union1d(cuts, [*atoms, *kinks]), bulk)
        if len(atoms):
            mesh = with_atoms(mesh, atoms, np.exp(exact.log_density(atoms)))
    return replace(_of_mesh(mesh, bulk), log_density=exact.log_density)


def _of_density(law: ByDensity) -> Masses:
    layout = law.layout

    def log_density(x: Array) -> Array:
        logs = layout.log_density(x, "tail")
        return np.where(np.isfinite(logs), logs, np.nan)  # A density of 0 may only have underflowed.

    masses = replace(_of_mesh(law.mesh, layout.bulk), stated_by=(law.method,))
    # A mass function may take a step for each count, so it is not called far out.
    return masses if layout.support.discrete else replace(masses, log_density=log_density)


def _of_table(law: ByTable) -> Masses:
    table, precision = law.table, law.precision
    low, high = table.spans
    ones = np.ones((len(low), 1))
    # A tail that is off by no more than the warning tolerance passes, and that mass could lie anywhere.
    missing = max(table.below[0], 0) + max(table.above[-1], 0) + precision.warning_tolerance
    return Masses(
        x=table.middles[:, None],
        logs=np.log(table.mass)[:, None],
        weights=ones,
        errors=0 * ones,
        blur=np.abs(high - low) / 2,
        doubt=np.zeros(len(low)),
        missing=float(missing),
        bulk=table.bulk,
        stated_by=(law.method,),
    )


def masses_of(law: WholeLaw) -> Masses:
    """Raises NoVerdict if the implementation's methods state no law."""
    if isinstance(law, Exact):
        return _of_reference(law)
    assert isinstance(law, Stated)
    return _of_density(law.sound_density) if law.sound_density else _of_table(law.table)
