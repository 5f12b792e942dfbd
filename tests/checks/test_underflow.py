"""Correct draws of vectors may lose their subnormal components, which a ratio or a sum then magnifies."""

import numpy as np
import pytest
from checks.auditing import audit, having

import distcheck
from distcheck.catalog import FAMILIES

TINY = np.finfo(np.float32).tiny


@pytest.mark.parametrize(
    ("below", "replacement", "is_right"), [(TINY, 0, True), (TINY, TINY, True), (1e-30, 0, False)]
)
def test_a_dirichlet_may_flush_or_raise_only_what_is_subnormal(below, replacement, is_right):
    def sample(self, n, rng):
        x = FAMILIES["Dirichlet"].draw(rng, n, np.asarray(self.alpha, float)).astype(np.float32)
        return np.where(x < below, np.float32(replacement), x)

    report = audit(distcheck.implements("Dirichlet", dtype="float32")(having(sample=sample)), "sampling.fit")
    assert (not report.findings) == is_right
