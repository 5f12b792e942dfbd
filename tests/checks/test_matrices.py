"""Audits of matrices that are not square, and of vectors whose moments may not exist."""

import numpy as np
import pytest
from checks.auditing import audit, faults, having

import distcheck


def matrix_normal_kl(p, q):
    spread = np.trace(np.linalg.solve(q.rows, p.rows)) * np.trace(np.linalg.solve(q.columns, p.columns))
    offset, (n, m) = np.subtract(p.mu, q.mu), np.shape(p.mu)
    distance = np.trace(np.linalg.solve(q.columns, offset.T) @ np.linalg.solve(q.rows, offset))
    volumes = [m * np.linalg.slogdet(law.rows)[1] + n * np.linalg.slogdet(law.columns)[1] for law in (p, q)]
    return (spread + distance - n * m + volumes[1] - volumes[0]) / 2


def test_a_divergence_is_taken_between_matrices_of_one_shape():
    report = audit(distcheck.implements("MatrixNormal")(having(kl=matrix_normal_kl)))
    assert report.ok, str(report)


def test_wide_matrices_are_tried():
    def mean(self):
        return np.multiply(self.mu, 2 if len(self.columns) > len(self.rows) else 1)

    assert faults(audit(distcheck.implements("MatrixNormal")(having(mean=mean)))) == {("mean", "wrong")}


def test_a_wide_matrix_has_an_exact_law():
    law = distcheck.exact("MatrixNormal", mu=[[0, 1, 2]], rows=[[1]], columns=np.eye(3))
    assert law.pdf([[0, 1, 2]]) == pytest.approx((2 * np.pi) ** -1.5)
    with pytest.raises(distcheck.UsageError):
        distcheck.exact("MatrixNormal", mu=[[0, 1, 2]], rows=[[1]], columns=np.eye(2))


@pytest.mark.parametrize(("divergent", "expected"), [(np.inf, set()), (0.0, {("variance", "wrong")})])
def test_a_variance_of_vectors_that_does_not_exist_may_not_be_finite(divergent, expected):
    def variance(self):
        return np.diag(self.shape) * (self.df / (self.df - 2) if self.df > 2 else divergent)

    declared = distcheck.implements("MultivariateT")(having(variance=variance))
    assert faults(audit(declared, ["accuracy"])) == expected
