"""Users' declarations: what counts as declared, and what a wrong one is told."""

import math
import re
import sys

import numpy as np
import pytest
from scipy import stats

import distcheck
from distcheck.domains import Support, Vector
from distcheck.errors import UsageError
from distcheck.model.calls import Call
from distcheck.targets.connect import connect, specs

RATE = """
@distcheck.implements("Exponential")
class {name}:
    def __init__(self, rate):
        self.rate = rate

    def mean(self):
        return {mean}
"""


def opened(*targets, **options):
    (spec,) = specs(targets, **options)
    return connect(spec)


def written(path, body):
    path.parent.mkdir(exist_ok=True)
    path.write_text("import distcheck\n" + body)
    return str(path)


def mean(target, name, **params):
    return target.call(Call(name, "mean", params), 10)


def gamma(**members):
    def construct(self, shape, rate):
        self.shape, self.rate, self.cov = shape, rate, 1.0

    return type("Mine", (), {"__init__": construct, **members})


def made(subject, family="Gamma", **terms):
    return opened(distcheck.implements(family, **terms)(subject)).implementations[subject.__name__]


@distcheck.implements("Exponential")
class AtTopLevel:
    def __init__(self, rate):
        self.mean = 1 / rate


@distcheck.updates("Normal-Normal")
def known_sigma(prior, data, sigma):
    return {"mu": prior["sigma"], "sigma": sigma + len(data)}


def test_importable_objects_share_a_worker_and_local_ones_run_here():
    target = opened(AtTopLevel, known_sigma)
    assert target.isolated
    assert mean(target, "AtTopLevel", rate=4) == 0.25
    update = Call("known_sigma", "update", {"mu": 0.0, "sigma": 2.0}, np.ones(3), {"sigma": 5.0})
    assert target.call(update, 10) == {"mu": 2, "sigma": 8}
    local = opened(distcheck.implements("Gamma")(gamma(mean=property(lambda self: self.shape / self.rate))))
    assert not local.isolated
    assert mean(local, "Mine", shape=3, rate=2) == 1.5


def test_a_file_covers_only_what_it_declares_and_a_sibling_random_breaks_nothing(tmp_path):
    written(tmp_path / "random.py", "raise SystemExit('not the standard one')")
    written(tmp_path / "sibling.py", RATE.format(name="Theirs", mean=7))
    body = "import random\nfrom sibling import Theirs\nclass Child(Theirs): pass\n"
    body += "test_it = distcheck.suite(Theirs)\n"
    target = opened(written(tmp_path / "mine.py", body + RATE.format(name="Mine", mean="random.choice([3])")))
    assert list(target.implementations) == ["Mine"]
    assert mean(target, "Mine", rate=1) == 3


def test_a_file_may_lie_in_a_package_or_have_a_name_that_is_taken(tmp_path, monkeypatch):
    written(tmp_path / "pack" / "__init__.py", "VALUE = 5")
    inner = written(
        tmp_path / "pack" / "inner.py", "from . import VALUE" + RATE.format(name="A", mean="VALUE")
    )
    taken = written(tmp_path / "random.py", RATE.format(name="A", mean=5))
    monkeypatch.chdir(tmp_path)
    for source in (inner, taken, "pack.inner"):
        assert mean(opened(source), "A", rate=1) == 5


def test_a_file_that_extends_the_catalog_is_imported_here_too(tmp_path, monkeypatch):
    from distcheck.catalog import FAMILIES

    body = "from distcheck.catalog import FAMILIES\n"
    body += "class Novel(FAMILIES['Exponential']):\n    rate = distcheck.positive()\n"
    monkeypatch.setattr(sys, "path", list(sys.path))
    path = written(
        tmp_path / "novel.py", body + RATE.format(name="A", mean=1).replace("Exponential", "Novel")
    )
    try:
        assert opened(path).implementations["A"].family == "Novel"
    finally:
        FAMILIES.pop("Novel", None)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("x = 1", "declares nothing"),
        ("\nimport no_such_module", r"broken.py:3: ModuleNotFoundError"),
        ("def f(:", r"broken.py:2: SyntaxError"),
        ("distcheck.audit('scipy')", "__main__"),
        (RATE.format(name="A", mean=1) * 2, "2 declarations named A"),
    ],
)
def test_a_broken_file_gets_a_one_line_cause(tmp_path, body, message):
    with pytest.raises(UsageError, match=message) as raised:
        opened(written(tmp_path / "broken.py", body))
    assert "\n" not in str(raised.value)


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ("scipi", "did you mean 'scipy'"),
        ("scipy.stats", "did you mean 'scipy'"),
        ("no.py", "no file"),
        (len, "not declared"),
    ],
)
def test_an_unknown_target_is_refused(target, message):
    with pytest.raises(UsageError, match=message):
        specs([target])


def density(self, x):
    return x


@pytest.mark.parametrize(
    ("subject", "terms", "message"),
    [
        (gamma(pdf=density), {"family": "Gama"}, "did you mean 'Gamma'"),
        (
            gamma(pdf=density),
            {"family": "Beta"},
            "takes (shape, rate), but Beta has parameters (alpha, beta)",
        ),
        (gamma(logpfd=density), {}, "has logpfd but no logpdf"),
        (gamma(logpmf=density), {}, "has logpmf but no logpdf"),
        (gamma(pdf=density, var=lambda self, axis: 1), {}, "has var but no variance"),
        (gamma(pdf=density, varience=lambda self: 1), {}, "has varience but no variance"),
        (gamma(pdf=density), {"methods": ["cdf"]}, "has no cdf to judge"),
        (gamma(pdf=density), {"methods": ["cfd"]}, "did you mean 'cdf'"),
        (gamma(getCDF=density), {"methods": {"cdf": "getCdF"}}, "did you mean 'getCDF'"),
        (gamma(pdf=density), {"methods": {"cdf": lambda x: x}}, "must take (object, x)"),
        (gamma(pdf=density), {"accuracy": {"pdf": 2}}, "give a relative error"),
        (gamma(pdf=density), {"accuracy": {"ppf": 1e-3}}, "has no ppf to judge"),
        (gamma(ppf=density), {"quantiles": "down"}, "is continuous"),
        (gamma(sample=lambda self, rng, n: 1), {}, "must take (n, rng)"),
        (gamma(), {}, "nothing to check"),
        (gamma(pdf=density), {"ranges": {"rat": distcheck.positive()}}, "did you mean 'rate'"),
        (gamma(pdf=density), {"ranges": {"rate": distcheck.real(-1, 1)}}, "use distcheck.positive"),
        (gamma(pdf=density), {"ranges": {"rate": (1, 2)}}, "takes names and domains"),
        (gamma(pdf=density), {"limits": [distcheck.limit("shap > 1", "why")]}, "did you mean 'shape'"),
        (gamma(pdf=density), {"dtype": "float16"}, "unknown dtype"),
    ],
)
def test_a_wrong_declaration_is_told_how_to_mend(subject, terms, message):
    with pytest.raises(UsageError, match=re.escape(message)):
        made(subject, **terms)


@pytest.mark.parametrize(
    ("pair", "message"),
    [("Beta-Bernouli", "did you mean 'Beta-Bernoulli'"), ("Beta-Binomial", "(prior, data, n)")],
)
def test_a_wrong_update_is_told_how_to_mend(pair, message):
    with pytest.raises(UsageError, match=re.escape(message)):
        opened(distcheck.updates(pair)(lambda prior, data: prior))


def test_helper_methods_are_left_alone():
    names = (
        "mgf cf pgf logmgf log_cf model sampler samples sample_one means stats invariance _var moment kl name"
    )
    helpers = {name: lambda self: 1 for name in names.split()}
    subject = gamma(**helpers, kernel=density, cdf=lambda self, x: self.kernel(x))
    assert made(subject).methods == ("cdf",)
    assert {"mgf", "moment", "kl", "kernel"} < set(made(subject).unknown) and "_var" not in made(
        subject
    ).unknown


def test_ranges_limits_and_dtype_reach_the_engine():
    class Shares:
        def __init__(self, alpha):
            self.mean = alpha / alpha.sum()

    limits = [distcheck.limit("max(alpha) > 5", "why", "pmf")]
    found = made(
        Shares, "Dirichlet", ranges={"alpha": distcheck.positive(1, 9)}, dtype=np.float32, limits=limits
    )
    assert isinstance(found.domains["alpha"], Vector)
    assert (found.domains["alpha"].by.high, found.dtype, found.limits[0].methods) == (9, "float32", ("pdf",))


def test_a_support_may_depend_on_the_parameters():
    params = {"size": distcheck.count(1, 9), "x": distcheck.real()}

    @distcheck.distribution(params, lambda size: distcheck.integers(0, size))
    class Own:
        def __init__(self, size, x):
            self.size = size

        def sample(self, n, rng):
            return np.full(n, self.size)

    target = opened(Own)
    assert target.support("Own", {"size": 4, "x": 0.0}) == Support(0, 4, True)
    assert target.call(Call("Own", "sample", {"size": 4, "x": 0.0}, size=2, seeds=(1,)), 10).tolist() == [
        4,
        4,
    ]


@pytest.mark.parametrize(
    ("family", "function", "params"),
    [
        ("Gamma", lambda shape, rate: stats.gamma(shape, scale=1 / rate), {"shape": 3, "rate": 2}),
        ("Normal", lambda mu, sigma: stats.Normal(mu=mu, sigma=sigma), {"mu": 1.5, "sigma": 2}),
        ("Multinomial", lambda n, probs: stats.multinomial(n, probs), {"n": 3, "probs": [0.5, 0.5]}),
    ],
)
def test_a_function_may_return_a_scipy_object(family, function, params):
    target = opened(distcheck.implements(family)(function))
    assert np.all(mean(target, "<lambda>", **params) == 1.5)
    assert len(target.call(Call("<lambda>", "sample", params, size=3, seeds=(1,)), 10)) == 3


FOREIGN = """
import {library}.distributions as D

@distcheck.implements("Gamma")
def wrapped(shape, rate):
    return D.Gamma(shape * 1.0, rate * 1.0)

@distcheck.distribution()
class Waiting(D.Exponential):
    pass

@distcheck.distribution()
class Coin(D.{coin}):
    pass
"""


@pytest.mark.parametrize(("library", "coin"), [("torch", "Bernoulli"), ("numpyro", "BernoulliProbs")])
def test_torch_and_numpyro_classes_bring_their_own_constraints(tmp_path, library, coin):
    pytest.importorskip(library)
    target = opened(written(tmp_path / "theirs.py", FOREIGN.format(library=library, coin=coin)))
    found = target.implementations
    assert (found["Waiting"].domains, found["Coin"].domains) == (
        {"rate": distcheck.positive(0.5, 10)},
        {"probs": distcheck.probability(0.05, 0.95)},
    )
    assert target.support("Waiting", {"rate": 2.0}) == Support(0, math.inf, False)
    assert target.support("Coin", {"probs": 0.5}) == Support(0, 1, True)
    assert "cdf" in found["wrapped"].methods
    assert "ppf" not in found["wrapped"].methods
    answer = mean(target, "wrapped", shape=3, rate=2.0)
    assert (answer, answer.dtype, found["wrapped"].dtype) == (1.5, np.float32, "float32")
    slopes = target.call(
        Call("Waiting", "grad", {"rate": 2.0}, np.array([1.0, 2.0]), of="logpdf", wrt="rate"), 10
    )
    assert slopes.tolist() == [-0.5, -1.5]
    assert target.call(Call("Coin", "sample", {"probs": 1.0}, size=3, seeds=(1,)), 10).tolist() == [1, 1, 1]
