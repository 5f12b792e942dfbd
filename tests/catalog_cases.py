"""Parameters and a test of fit for the catalog's own tests, which do not lean on the engine."""

import math

import numpy as np

from distcheck.catalog.reference import Reference
from distcheck.domains import Count, Covariance, Direction, Matrix, Relative, Simplex, Vector

COLUMNS = 2


def covariance(sd, correlation):
    lags = np.abs(np.subtract.outer(range(len(sd)), range(len(sd))))
    return (np.outer(sd, sd) * correlation**lags).tolist()


def cases(domains, count):
    """The example, then both ends of every range, then mixtures of the three."""
    rng = np.random.default_rng(0)
    for case in range(count):
        dim, params = (3, 2, 6, 4)[case % 4], {}

        def pick(domain, mixed=case > 2, case=case):
            value = (domain.example, domain.low, domain.high)[rng.integers(3) if mixed else case]
            return int(value) if isinstance(domain, Count) else float(value)

        for name, domain in domains.items():
            if isinstance(domain, Relative):
                earlier = params | {"dim": dim}
                params[name] = domain.origin(earlier) + domain.unit(earlier) * pick(domain.by)
                params[name] = round(params[name]) if domain.whole else params[name]
            elif isinstance(domain, Matrix):
                params[name] = [[pick(domain.by, mixed=True) for _ in range(COLUMNS)] for _ in range(dim)]
            elif isinstance(domain, Vector | Simplex | Covariance):
                size = COLUMNS if getattr(domain, "of_columns", False) else dim
                entries = [pick(domain.by), *(pick(domain.by, mixed=True) for _ in range(size - 1))]
                if isinstance(domain, Direction):
                    entries = [entry / math.hypot(*entries) for entry in entries]
                if isinstance(domain, Simplex):
                    entries = [entry / sum(entries) for entry in entries]
                params[name] = covariance(entries, -0.8) if isinstance(domain, Covariance) else entries
            else:
                params[name] = pick(domain)
        yield params


def misfit(values, law, slack=0.0):
    """The worst gap between the empirical and exact cdf, over what chance reaches once in 1e9 (DKW).

    Each cut may move by `slack`, and by the rounding of a float64.
    """
    values = np.sort(values[~np.isnan(values)])
    if not len(values):
        return 0.0
    cuts = np.unique(values[np.linspace(0, len(values) - 1, 11).astype(int)[1:-1]]).astype(float)
    cuts = cuts[(np.abs(cuts) > 1e-150) | law.family.discrete]
    move = 0 if law.family.discrete else slack + 1e-14 * np.abs(cuts)
    share, exact = np.searchsorted(values, cuts, "right") / len(values), Reference.of(law)
    gaps = np.maximum(exact.at("cdf", cuts - move) - share, share - exact.at("cdf", cuts + move))
    return gaps.max(initial=0) / math.sqrt(math.log(2e9) / (2 * len(values)))


def view_misfit(view, x):
    eps = np.finfo(x.dtype).eps if x.dtype.kind == "f" else 0
    values = eval(view.expression, {"np": np, "x": x.astype(float)})
    assert values.shape == (len(x),)
    return misfit(values, view.law, float(eps) * view.sensitivity)
