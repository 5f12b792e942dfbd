"""Checks that a mass function sums to 1, or that a density integrates to 1.

The total and its uncertainty come from the quadrature in laws/. This module judges that total, and words the
finding. Vectors outside the catalog are checked in joint/total.py.
"""

import math
from collections.abc import Iterator

import numpy as np

from distcheck.checks.registry import COSTLY, check, has_marginals
from distcheck.laws.by_density import ByDensity
from distcheck.laws.by_integrals import UNSETTLED
from distcheck.laws.by_nodes import ByNodes, on_cubature
from distcheck.laws.quadrature import BRINK
from distcheck.model.calls import Claim
from distcheck.model.ledger import Details, Evidence, Judged, NoVerdict
from distcheck.model.methods import DENSITIES
from distcheck.model.numbers import VACUOUS
from distcheck.model.precision import Array
from distcheck.model.words import apart, exactly
from distcheck.results import Region
from distcheck.verdicts.blame import by_reference
from distcheck.verdicts.case import Case
from distcheck.verdicts.mismatch import DERIVATION_ERROR, MARGIN

UNFOUND = "Only a peak that a dense search missed could hold the rest: a cdf or a sampler would show it."


def _undeclared_atom(draws: Array) -> float | None:
    """The commonest value, if it recurs too often for a continuous law: in over 3 draws, and over 1%."""
    values, counts = np.unique(draws, return_counts=True)
    return float(values[np.argmax(counts)]) if counts.max(initial=0) > max(len(draws) / 100, 3) else None


def _likely_cause(case: Case, density: ByDensity) -> tuple[str, Region]:
    """A hint at why the total is off, and the region of the fault, for a family with no exact reference.

    The region "tail" makes the finding a warning. If the quadrature may be to blame, this raises NoVerdict.
    """
    layout, total = density.layout, density.total.value
    if not density.meshing.is_complete:
        detail = "the total was off, but the rest may lie in peaks that distcheck could not follow"
        raise NoVerdict("inconclusive", detail)
    if total < 1 and not (layout.tail or layout.quantile or len(layout.pilot())):
        return f" {UNFOUND}", "ordinary"
    if total > 1 and abs(density.total_above_noise - 1) < case.precision.error_tolerance:
        return " The excess lies far out, where the density stops falling.", "tail"
    atom = None if case.discrete else _undeclared_atom(layout.without_atoms(layout.pilot()))
    if atom is not None:
        return (
            f" Many draws are exactly {exactly(atom)}: if the law has an atom, declare it with atoms=.",
            "ordinary",
        )
    return "", "ordinary"


def _endless_tail(case: Case, density: ByDensity) -> Claim | None:
    """If the total is infinite only by extrapolation, the claim that the mass dies away toward that end.

    No sum over nodes would show such a fault. This one takes the mass of the last block of nodes, less that
    of the block before it.
    """
    mesh = density.mesh
    if density.total.value != math.inf or mesh.inside().value == math.inf:
        return None
    middles = mesh.x[:, mesh.x.shape[1] // 2]
    for *_, before, last in filter(None, mesh.ends):
        in_before, in_last = ((low <= middles) & (middles < high) for low, high in (before, last))
        signs = in_last - (1 - 2 * BRINK) * in_before
        columns = mesh.x, mesh.weights * signs[:, None], mesh.log_density
        t, weights, f = (each[signs != 0].ravel() for each in columns)
        growth = ByNodes(case, density.method, t, weights, f)
        if growth.total.value > 0:
            derived = growth.derive("1", error=0)
            return Claim(derived.calls, derived.expression, -math.inf, 0, derived.constants, derived.steps)
    return None


def totals_one(case: Case, density: ByDensity | ByNodes) -> Iterator[Evidence]:
    """Judge the total of a density, allowing for the dtype's tolerance and the quadrature's uncertainty."""
    total, dtype_tolerance = density.total, case.precision.error_tolerance
    gap, tolerance = abs(total.value - 1), dtype_tolerance + total.uncertainty
    if not gap > tolerance:
        # Agreement is no evidence if the total is too uncertain, or NaN.
        if not tolerance < VACUOUS / 2 or math.isnan(gap):
            raise NoVerdict("inconclusive", UNSETTLED)
        yield Judged(density.method, rules_out=f"a total that is off by more than {2 * tolerance:.1g}")
        return
    hint = ""
    region: Region = "ordinary"
    if isinstance(density, ByDensity) and not case.reference:
        hint, region = _likely_cause(case, density)

    def details() -> Details:
        what, seen = "mass" if case.discrete else "density", apart(total.value, 1)[0]
        message = f"The {what} totals {seen} {case.where}, but it must total 1.{hint}"
        if isinstance(density, ByDensity) and (endless := _endless_tail(case, density)):
            message += " Toward one end, its mass does not die away."
            return Details(message, endless, got=total.value, expected=1.0)
        # The reproducer has a sum of its own for the integral of 1 under the density.
        derived = density.derive("1", DERIVATION_ERROR * dtype_tolerance)
        allowed = MARGIN * dtype_tolerance + total.uncertainty
        claim = Claim(
            calls=derived.calls,
            measure=derived.expression,
            low=1 - allowed,
            high=1 + allowed,
            constants=derived.constants,
            steps=derived.steps,
        )
        return Details(message, claim, got=total.value, expected=1.0)

    yield Judged(density.method)
    fault = case.fault(density.method, "inconsistent", details, gap, region)
    yield by_reference(case, [density.method], fault) if case.reference else fault


@check(
    "normalization",
    needs=[DENSITIES],
    when=has_marginals,
    cases=24,
    decisive=True,
    overlaps=True,
    screens=COSTLY,
)
def density_totals_one(case: Case) -> Iterator[Evidence]:
    """The mass function sums to 1, or the density integrates to 1."""
    if case.event:  # Its values are vectors or matrices.
        yield from totals_one(case, on_cubature(case, case.exact))
        return
    density = case.stated.density
    if case.stated.is_slow:
        raise NoVerdict("time", "an integral of the density would take more than its share of the time")
    if not density or np.isnan(density.mesh.log_density).all():
        raise NoVerdict("failed", "the density gave no values")
    yield from totals_one(case, density)
