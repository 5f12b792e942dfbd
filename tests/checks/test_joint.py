"""Laws of vectors outside the catalog, and parameters that are vectors."""

import math

import numpy as np
import pytest
from checks.auditing import Slip, accounts, assert_caught_until_mended, audit, errors, faults, having
from scipy import special, stats

import distcheck
from distcheck.checks.joint import metropolis, total
from distcheck.search.cube import point_at
from distcheck.search.space import Space
from distcheck.stats import confirm
from distcheck.stats.bounds import needed

LINE = distcheck.interval(-math.inf, math.inf)
NORMAL = """
import numpy as np
import distcheck

@distcheck.distribution(
    {"mu": distcheck.vector(distcheck.real(-3, 3), 2), "cov": distcheck.covariance(2)},
    distcheck.vector(distcheck.interval(-np.inf, np.inf), 2),
)
class Normal:
    def __init__(self, mu, cov):
        self.mu, self.cov, self.root = mu, cov, np.linalg.cholesky(cov)

    def logpdf(self, x):
        z = (x - self.mu) @ np.linalg.inv(self.root).T
        return -np.sum(z * z, -1) / 2 - np.log(2 * np.pi * np.diag(self.root).prod())

    def mean(self): return self.mu
    def mode(self): return 1.0 * self.mu
    def covariance(self): return self.cov
    def sample(self, n, rng): return self.mu + rng.standard_normal((n, 2)) @ self.root.T
"""
SLIPS = {
    "right marginals": Slip(
        "sampling.joint", "sample", "biased", ("@ self.root.T\n", "* np.diag(self.cov) ** 0.5\n")
    ),
    "total 2% low": Slip("normalization.draws", "logpdf", "inconsistent", ("2 * np.pi", "2.04 * np.pi")),
    "density alone": Slip("normalization.weights", "logpdf", "inconsistent", ("2 * np.pi", "np.pi")),
    "mean": Slip("moments.joint", "mean", "inconsistent", ("return self.mu\n", "return self.mu + 0.1\n")),
    "covariance": Slip(
        "moments.joint", "covariance", "inconsistent", ("return self.cov", "return self.cov * np.eye(2)")
    ),
    "mode": Slip("consistency.peak", "mode", "inconsistent", ("1.0 * self.mu", "0.9 * self.mu")),
}


@pytest.mark.parametrize("name", SLIPS)
def test_a_slip_is_caught(name, tmp_path):
    source = NORMAL.partition("    def sample")[0] if name == "density alone" else NORMAL
    assert_caught_until_mended(tmp_path, source, SLIPS[name])


def clayton(self, x):
    """It takes one point, and with two it would give two wrong values."""
    return (
        (1 + self.t)
        * (x[0] * x[1]) ** (-1 - self.t)
        * (x[0] ** -self.t + x[1] ** -self.t - 1) ** (-2 - 1 / self.t)
    )


def multinomial(self, x):
    logs = special.gammaln(9) + np.sum(special.xlogy(x, self.p) - special.gammaln(x + 1), -1)
    return np.where(np.sum(x, -1) == 8, logs, -np.inf)


SHAPES = {"a": distcheck.vector(distcheck.positive(0.3, 20), 3)}
LAWS = {
    "heavy tails": (
        {"df": distcheck.positive(1, 10)},
        distcheck.vector(LINE, 4),
        {
            "logpdf": lambda self, x: stats.multivariate_t.logpdf(x, np.zeros(4), df=self.df),
            "sample": lambda self, n, rng: (
                rng.standard_normal((n, 4)) / np.sqrt(rng.chisquare(self.df, (n, 1)) / self.df)
            ),
        },
    ),
    "simplex": (
        SHAPES,
        distcheck.simplex(3),
        {
            "logpdf": lambda self, x: (
                np.sum(special.xlogy(self.a - 1, x) - special.gammaln(self.a), -1)
                + special.gammaln(self.a.sum())
            ),
            "sample": lambda self, n, rng: rng.dirichlet(self.a, n),
        },
    ),
    "sphere": (
        {"mu": distcheck.sphere(3)},
        distcheck.sphere(3),
        {
            "logpdf": lambda self, x: 5 * x @ self.mu + np.log(5 / (4 * np.pi * np.sinh(5))),
            "sample": lambda self, n, rng: stats.vonmises_fisher(self.mu, 5).rvs(n, rng),
        },
    ),
    "lattice": (
        {"p": distcheck.simplex(3)},
        distcheck.vector(distcheck.integers(0, math.inf), 3),
        {"logpmf": multinomial, "sample": lambda self, n, rng: rng.multinomial(8, self.p, n)},
    ),
    "box": (
        {"t": distcheck.positive(0.5, 4)},
        distcheck.vector(distcheck.interval(0, 1), 2),
        {
            "pdf": clayton,
            "sample": lambda self, n, rng: (
                (1 + rng.exponential(size=(n, 2)) / rng.gamma(1 / self.t, size=(n, 1))) ** (-1 / self.t)
            ),
        },
    ),
}


def declared(name, without=None, **changes):
    params, support, methods = LAWS[name]
    kept = {method: function for method, function in methods.items() if method != without}
    return distcheck.distribution(params, support)(having(**kept | changes))


@pytest.mark.parametrize("without", [None, "sample"])
@pytest.mark.parametrize("name", LAWS)
def test_a_right_law_is_judged_and_passes(name, without):
    report = audit(declared(name, without))
    assert not errors(report) and set(accounts(report).values()) == {"judged"}


@pytest.mark.parametrize("name", ["simplex", "sphere", "lattice"])
def test_draws_with_their_entries_reversed_are_biased(name):
    right = LAWS[name][2]["sample"]
    report = audit(
        declared(name, sample=lambda self, n, rng: right(self, n, rng)[:, ::-1]), "sampling", profile="small"
    )
    assert faults(report) == {("sample", "biased")}


def test_biased_draws_are_not_blamed_on_the_total():
    report = audit(
        declared("simplex", sample=lambda self, n, rng: rng.dirichlet(self.a + 0.1, n)),
        "normalization",
        profile="small",
    )
    assert {method for method, _ in faults(report)} <= {"sample"}


def test_a_density_alone_with_half_of_its_mass_is_a_gap_whatever_agrees_with_it():
    right = LAWS["sphere"][2]["logpdf"]
    halved = {
        "logpdf": lambda self, x: right(self, x) - math.log(2),
        "pdf": lambda self, x: np.exp(right(self, x)) / 2,
    }
    report = audit(declared("sphere", "sample", **halved))
    assert not errors(report) and [gap.method for gap in report.gaps] == ["logpdf"]
    assert "It totals about 0.5" in str(report)


def test_a_small_lattice_is_summed():
    params, support = LAWS["lattice"][0], distcheck.vector(distcheck.integers(0, 8), 3)
    low = having(logpmf=lambda self, x: multinomial(self, x) - 1e-3)
    assert "totals 0.999" in errors(audit(distcheck.distribution(params, support)(low)))[0].message
    vague = having(logpmf=multinomial, variance=lambda self: 8.01 * self.p * (1 - self.p))
    assert faults(audit(distcheck.distribution(params, support)(vague))) == {("variance", "inconsistent")}


def test_a_simplex_that_is_declared_as_a_box_gets_advice():
    box = distcheck.vector(distcheck.interval(0, 1), 3)
    report = audit(distcheck.distribution(SHAPES, box)(having(**LAWS["simplex"][2])))
    assert not report.ok and not errors(report) and "support=distcheck.simplex(3)" in str(report)


def test_a_frozen_scipy_law_of_vectors_needs_no_declaration():
    report = audit(stats.multivariate_t([1, 2], df=5))
    assert report.ok and accounts(report)["sample"] == accounts(report)["logpdf"] == "judged"


@pytest.mark.parametrize("check", ["sampling.joint", "normalization.draws", "normalization.weights"])
def test_verdicts_keep_a_loose_level(check, monkeypatch):
    """Every case goes to a verdict here, with the statistic that its screen liked best."""
    strengths = []
    monkeypatch.setattr(confirm, "confirm", lambda look, *_, **__: strengths.append(look(512).strength))
    for module in (metropolis, total):
        monkeypatch.setattr(module, "SUSPICIOUS", -1)
    monkeypatch.setattr(total, "STANDARD_ERRORS", -1e9)
    monkeypatch.setattr(total, "CHUNK", 2**13)  # Every total then seems short, and is estimated again.
    monkeypatch.setattr(total, "screened", lambda *_: [-9])
    for name in ("heavy tails", "simplex", "sphere", "lattice"):
        for seed in range(6 if check.endswith("weights") else 2):
            audit(declared(name, "sample" if check.endswith("weights") else None), check, seed=seed)
    print(check, len(strengths), np.mean(np.array(strengths) > needed(0.01)))
    assert len(strengths) > 50 and np.mean(np.array(strengths) > needed(0.01)) <= 0.01


def test_shaped_parameters_are_what_they_promise():
    domains = {
        "cuts": distcheck.ordered(distcheck.real(-3, 3), 5),
        "counts": distcheck.ordered(distcheck.count(1, 4), 4),
        "shares": distcheck.simplex(32),
        "direction": distcheck.sphere(4),
        "cov": distcheck.covariance(7),
        "matrix": distcheck.vector(distcheck.vector(distcheck.positive(1, 2), 3), 2),
    }
    space = Space(domains, "float64")
    for position in np.random.default_rng(0).random((200, 8)):
        params = space.rounded(space.exact(point_at(space, tuple(position))))
        assert space.admits(params) and space.region(params) == "ordinary"
        assert min(np.diff(params["cuts"])) > 0 and params["counts"] == [1, 2, 3, 4]
        assert sum(params["shares"]) == 1 and min(params["shares"]) > 0
        assert np.linalg.norm(params["direction"]) == pytest.approx(1, 1e-15)
        assert np.linalg.eigvalsh(params["cov"]).min() > 0 and np.shape(params["matrix"]) == (2, 3)


@pytest.mark.parametrize(
    ("declare", "words"),
    [
        (lambda: distcheck.vector(LINE), "give one from 1 to 32"),
        (lambda: distcheck.vector(LINE, 33), "give one from 1 to 32"),
        (lambda: distcheck.vector(3, LINE), "takes a domain"),
        (lambda: distcheck.vector([LINE, distcheck.integers(0, 1)]), "all continuous"),
        (lambda: distcheck.ordered(distcheck.count(1, 3), 4), "do not fit"),
        (lambda: distcheck.distribution({}, distcheck.covariance(2)), "is not a support"),
        (lambda: distcheck.distribution({"x": distcheck.vector(LINE, 2)}, LINE), "takes names and domains"),
    ],
)
def test_a_wrong_declaration_says_how_to_mend_it(declare, words):
    with pytest.raises(distcheck.UsageError, match=words):
        declare()
