"""What code that declares nothing is taken for, and that a guess never becomes an accusation."""

import textwrap

import pytest
from checks.auditing import audit, errors, faults

from distcheck.errors import UsageError
from distcheck.targets.connect import connect, specs

IMPORTS = "import math\nimport numpy as np\nfrom scipy import special\n"


def saved(folder, source, name="laws.py"):
    (folder / name).write_text(IMPORTS + textwrap.dedent(source))
    return folder / name


def taken_for(path):
    return {draft.name: draft.taken_for for draft in connect(specs([path])[0]).discovered.drafts}


STYLES = """
    class Logistic:
        def __init__(self, centre, s):
            self.centre, self.s = centre, s

        def computeCDF(self, x):
            return special.expit((x - self.centre) / self.s)

        def getMean(self):
            return [self.centre]

    def rayleigh_cdf(x, sigma):
        return -np.expm1(-np.maximum(x, 0) ** 2 / 2 / sigma**2)

    def dpois(x, mu):
        return math.exp(x * math.log(mu) - mu - math.lgamma(x + 1)) if x >= 0 else 0.0

    class Pareto:
        def __init__(self, a, b):
            self.a, self.b = a, b

        def sf(self, x):
            return (1 + np.maximum(x, 0) / self.b) ** -self.a

    class Geometric:
        def __init__(self, p):
            self.p = p

        def pmf(self, k):
            return np.where(k >= 0, self.p * (1 - self.p) ** k, 0)

    class Waiting:
        def __init__(self, tau):
            self.tau = tau

        def log_prob(self, value):
            return np.where(value >= 0, -value / self.tau - np.log(self.tau), -np.inf)
"""


def test_each_style_is_identified_by_its_values(tmp_path):
    assert taken_for(saved(tmp_path, STYLES)) == {
        "Logistic": "Logistic(loc=centre, scale=s)",
        "rayleigh": "Rayleigh(sigma=sigma)",
        "pois": "Poisson(rate=mu)",
        "Pareto": "Lomax(shape=a, scale=b)",
        "Geometric": "Geometric(p) - 1",
        "Waiting": "Exponential(rate=1 / tau)",
    }


def test_only_the_family_that_was_asked_for_is_tried(tmp_path):
    trap = f"""
    def dnorm(x, mean):
        open({str(tmp_path / "called")!r}, "w").close()
    """
    report = audit(saved(tmp_path, STYLES + trap), "accuracy", families=["Waiting"])
    assert [*report.targets[0].taken_for] == ["Waiting"] and not (tmp_path / "called").exists()
    assert "Waiting: Exponential(rate=1 / tau)" in str(report)


def test_nothing_is_called_that_is_no_distribution(tmp_path):
    source = f"""
    def touch(*_):
        open({str(tmp_path / "called")!r}, "w").close()

    class Table:
        def __init__(self):
            touch()

        def mean(self):
            touch()

        def quantile(self, q):
            touch()

        def sample(self, n):
            touch()

    def export_pdf(path):
        touch()

    def rate(x):
        touch()

    def date(x):
        touch()
    """
    with pytest.raises(UsageError, match="nothing in it has the usual methods"):
        audit(saved(tmp_path, source))
    assert not (tmp_path / "called").exists()


def test_other_conventions_are_not_accused(tmp_path):
    source = '''
    class Exponential:
        """scale: the rate of events."""

        def __init__(self, scale):
            self.rate = scale

        def cdf(self, x):
            if np.any(np.asarray(x) < 0):
                raise ValueError("times are not negative")
            return -np.expm1(-self.rate * x)

        def kurtosis(self):
            return 9.0

        def entropy(self):
            return (1 - math.log(self.rate)) / math.log(2)

        def moment(self, order):
            return special.factorial(order) * sum((-1) ** k / math.factorial(k) for k in range(order + 1)) / (
                self.rate**order
            )
    '''
    report = audit(saved(tmp_path, source))
    notes = " ".join(report.targets[0].notes)
    assert not errors(report)
    assert "plain kurtosis" in notes and "in bits" in notes and "moment is not judged" in notes


def test_the_method_that_disagrees_with_the_rest_is_blamed(tmp_path):
    source = """
    class Laplace:
        def __init__(self, m, b):
            self.m, self.b = m, b

        def pdf(self, x):
            return np.exp(-abs(x - self.m) * self.b) * self.b / 2

        def cdf(self, x):
            half = np.exp(-abs(x - self.m) / self.b) / 2
            return np.where(x < self.m, half, 1 - half)

        def var(self):
            return 2 * self.b**2
    """
    assert faults(audit(saved(tmp_path, source), "accuracy")) == {("pdf", "wrong")}


def test_a_module_or_a_class_that_fails_costs_only_itself(tmp_path):
    (package := tmp_path / "some").mkdir()
    saved(package, "", "__init__.py")
    saved(package, "def cdf(x, scale):\n    return -np.expm1(-np.maximum(x, 0) / scale)", "expon.py")
    saved(package, "import absent_dependency\ndef pdf(x): ...", "gamma.py")
    crashing = """
    import os

    class Normal:
        def __init__(self, mu):
            os.abort()

        def pdf(self, x): ...
    """
    saved(package, crashing, "normal.py")
    (target,) = audit(package, "accuracy").targets
    assert [*target.taken_for] == ["expon"]
    assert target.left_out.keys() == {"Normal", "some.gamma"}
    assert "absent_dependency" in target.left_out["some.gamma"]


def test_a_signature_that_hides_or_misstates_the_parameters_is_still_called(tmp_path):
    source = """
    import functools

    def positional_only(function):
        return functools.wraps(function)(lambda *values: function(*values))

    class _Weibull:
        @positional_only
        def sf(self, x, scale, shape):
            return np.exp(-self.Hf(x, scale, shape))

        def hf(self, x, scale, shape):
            return np.where(x < 0, 0, shape / scale * (np.maximum(x, 0) / scale) ** (shape - 1))

        def Hf(self, x, scale, shape):
            return (np.maximum(x, 0) / scale) ** shape

        def random(self, size, *params, rng=None):
            return params[0] * rng.weibull(params[1] * 1.1, size)

    Weibull = _Weibull()
    """
    report = audit(saved(tmp_path, source), ["accuracy", "sampling"])
    assert faults(report) == {("sample", "biased")}
    assert {"sf", "hazard", "cumhazard"} <= {each.method for each in report.methods}


def test_a_joint_law_and_a_point_mass_are_left_out(tmp_path):
    source = """
    def rayleigh_cdf(x, sigma):
        return -np.expm1(-np.maximum(x, 0) ** 2 / 2 / sigma**2)

    class Clayton:
        def cdf(self, u, v, theta):
            return (u**-theta + v**-theta - 1) ** (-1 / theta)

        def pdf(self, u, v, theta):
            return (1 + theta) * (u * v) ** (-1 - theta) * self.cdf(u, v, theta) ** (1 + 2 * theta)

    class Product:
        def cdf(self, u):
            return np.prod(np.atleast_1d(u), axis=-1)

        def rvs(self, size, rng):
            return rng.random((size, 2))

    class AtOnce:
        def cdf(self, x):
            return np.where(x >= 0, 1.0, 0.0)

        def ppf(self, q):
            return np.zeros_like(q)
    """
    left_out = connect(specs([saved(tmp_path, source)])[0]).discovered.left_out
    assert "joint law" in left_out["Clayton"] and "atoms" in left_out["AtOnce"]
    assert "joint law" in left_out["Product"]


def test_functions_that_only_share_a_name_are_not_taken_for_a_wrong_law(tmp_path):
    source = """
    def rayleigh_cdf(x, sigma):
        return -np.expm1(-np.maximum(x, 0) ** 2 / 2 / sigma**2)

    def d_bump(h, x):
        return -2 * x * np.exp(-((x / h) ** 2)) / h

    def bump_cdf(h, x):
        return h * (1 + special.erf(x / h))
    """
    assert [*taken_for(saved(tmp_path, source))] == ["rayleigh"]


def test_a_range_ends_where_any_method_stops_giving_a_law(tmp_path):
    source = """
    class Waiting:
        def __init__(self, p):
            self.p = np.float64(p)

        def sf(self, k):
            return np.where(k < 0, 1, np.maximum(1 - self.p, 0) ** ((np.floor(k) + 1) ** 1.5))

        def qf(self, u):
            return np.maximum(np.ceil((np.log1p(-u) / np.log1p(-self.p)) ** (1 / 1.5)) - 1, 0)
    """
    (draft,) = connect(specs([saved(tmp_path, source)])[0]).discovered.drafts
    assert '"p": distcheck.probability(' in draft.decorator


def test_what_the_code_refuses_only_in_arrays_is_not_held_against_it(tmp_path):
    source = """
    class Exponential:
        def __init__(self, rate, loc):
            self.rate, self.loc = rate, loc

        def cumhazard(self, x):
            if np.ndim(x) and np.min(x) < 0:
                raise ValueError("times must not be negative")
            return self.rate * np.maximum(x - self.loc, 0)

        def sf(self, x):
            return np.exp(-self.rate * np.maximum(x - self.loc, 0))
    """
    report = audit(saved(tmp_path, source))
    assert not errors(report)
    assert {each.method: each.status for each in report.methods} == {"sf": "judged", "cumhazard": "judged"}


def test_a_density_of_angles_may_repeat_and_its_draws_may_lie_in_any_turn(tmp_path):
    source = """
    class VonMises:
        def __init__(self, loc, kappa):
            self.loc, self.kappa = loc, kappa

        def logpdf(self, x):
            return self.kappa * (np.cos(x - self.loc) - 1) - np.log(2 * np.pi * special.i0e(self.kappa))

        def sample(self, size, rng):
            return rng.vonmises(self.loc, self.kappa, size)
    """
    report = audit(saved(tmp_path, source))
    assert not errors(report)
    assert {each.method: each.status for each in report.methods} == {"logpdf": "judged"}
