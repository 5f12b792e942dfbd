"""The divergence between two univariate laws of the catalog, as an integral of their exact densities."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from distcheck.catalog.reference import Reference
from distcheck.domains import Support
from distcheck.laws.exact import Exact
from distcheck.laws.grid import FOR_VALUES
from distcheck.laws.nodes import integrated, summed
from distcheck.laws.quadrature import UNKNOWN, Estimate, Mesh
from distcheck.model.precision import Precision

MOST_TERMS = 1024
"""A sum over a discrete law takes about this many counts around its centre."""


class AtLeast(Estimate):
    """An estimate that is only a lower bound: the true value may be any amount larger."""


def mesh_of(law: Reference, near: Exact, cuts: Sequence[float], precision: Precision) -> Mesh | None:
    """A mesh of the exact density of `law`, or None if the mesh misses some of its mass.

    `near` differs from `law` by rounding at most, and says where to cut. `cuts` are further places to cut.
    """
    support = Support(*law.support, discrete=law.family.discrete)
    if support.discrete:
        start = max(support.low, math.floor(near.bulk.centre) - MOST_TERMS // 2)
        mesh = summed(lambda x: law.at("logpdf", x), start, min(support.high, start + MOST_TERMS), support)
    else:
        bulk = replace(near.bulk, support=support, precision=precision)
        mesh = integrated(law.log_densities, np.union1d(near.grid(FOR_VALUES), cuts), bulk)
    return mesh if abs(mesh.inside().value - 1) < near.precision.sqrt_eps else None


def expected_log_ratio(p: Reference, q: Reference, near_p: Exact, near_q: Exact) -> Estimate:
    """KL(p || q). `near_p` and `near_q` are the same laws up to rounding, and say where the mass lies."""
    if p.support[0] < q.support[0] or p.support[1] > q.support[1]:
        return Estimate(math.inf, 0.0)
    # A density's kink is at its mode, and a cell's error estimate holds only where the integrand is smooth.
    modes = (near.reference.statistic("mode") for near in (near_p, near_q))
    mesh = mesh_of(p, near_p, [float(mode) for mode in modes if mode is not None], Precision.of("float64"))
    if not mesh:
        return UNKNOWN
    possible, log_q = mesh.log_density > -math.inf, np.zeros(mesh.x.shape)
    log_q[possible] = q.log_densities(mesh.x[possible])
    integral = mesh.integral(mesh.log_density - log_q)
    # Where p underflows nothing is counted, and a log of q that overflows there may outweigh even that.
    return integral if np.isfinite(log_q).all() else AtLeast(integral.value, integral.uncertainty)
