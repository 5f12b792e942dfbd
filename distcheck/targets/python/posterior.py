"""Binds a function from data to a posterior. To the checks, it is a family whose parameter picks the data."""

from __future__ import annotations

import contextlib
import math
import sys
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from distcheck.adapters import model
from distcheck.adapters.model import Dialect
from distcheck.adapters.table import Adapter, Binding, Exclusion
from distcheck.declare import inspection
from distcheck.declare.decorators import Declaration
from distcheck.domains import Support
from distcheck.errors import UsageError, described
from distcheck.model.methods import DENSITIES, METHODS
from distcheck.targets.python import foreign, scipy_classes
from distcheck.targets.python.clock import Clock, Overdue
from distcheck.targets.source import fill

SECONDS = 120.0
"""For the first data set. A posterior may run a chain, or compile."""
ROLES = {"prior": "prior=", "likelihood": "what likelihood= returns", "posterior": "what it returns"}
ON_THE_SUPPORT = Exclusion("outside | edge", "a posterior is asked for nothing that its prior rules out")
UNDERFLOW = "np.log(np.where((p := {value}) > 1e-300, p, np.nan))"
"""A prior or a likelihood that may have underflowed says nothing there."""


def _is_discrete(dist: Any) -> bool:
    if hasattr(dist, "icdf") and foreign.library_of(type(dist)) == "scipy":  # which has both densities
        return "Discrete" in str(type(dist).__mro__)
    return any(hasattr(getattr(dist, "dist", dist), name) for name in ("pmf", "logpmf"))


def _of_scipy(dist: Any) -> Dialect:
    logpdf = f"dist.{'logpmf' if _is_discrete(dist) else 'logpdf'}(point)"
    if hasattr(dist, "icdf"):
        return Dialect(f"dist.sample(size, rng={model.GENERATOR})", logpdf)
    one = np.shape(dist.rvs(random_state=0))
    if scipy_classes.written(dist):
        return Dialect(f"dist.rvs((size, *{one}), {model.GENERATOR})", logpdf)
    shape = one[1:] if one[:1] == (1,) else one
    return Dialect(f"dist.rvs(size, {model.GENERATOR}).reshape(size, *{shape})", logpdf)


def _of_plain(role: str, dist: Any) -> Dialect:
    found = inspection.method_templates(role, dist, _is_discrete(dist), (), strict=False)
    draws, density = found.get("sample"), next((method for method in DENSITIES if method in found), None)
    logpdf = density and fill(found[density], dist="dist", x="point")
    if density and not METHODS[density].log:
        logpdf = fill("np.log({value})" if role == "posterior" else UNDERFLOW, value=str(logpdf))
    keyed = inspection.KEY in (draws or "")
    draws = draws and draws.replace(inspection.KEY, "jax.random.PRNGKey(seed)")
    draws = draws and fill(draws, dist="dist", size="size", rng=model.GENERATOR)
    return Dialect(draws, logpdf, setup="import jax" if keyed else "")


def _dialect(role: str, dist: Any) -> Dialect:
    if foreign.is_distribution(dist) and not foreign.is_object(dist):
        raise UsageError(f"{ROLES[role]} is a family: give it its parameters, as in stats.gamma(3)")
    library = foreign.library_of(type(dist))
    if library == "scipy":
        return _of_scipy(dist)
    return {"torch": model.TORCH, "numpyro": model.NUMPYRO}[library] if library else _of_plain(role, dist)


class Model:
    """The source for a declaration, found by running it on one data set."""

    def __init__(self, declaration: Declaration, clock: Clock) -> None:
        self.declaration, self._clock = declaration, clock
        self.dialects: dict[str, Dialect] = {}
        self.setup, self._scope = "import random\n", {"np": np}
        self.prior = declaration.mapped["prior"]
        self.theta = self._first_draw("prior", self.prior)
        with self._step("likelihood= fails on a draw from the prior"):
            likelihood = self._given(declaration.mapped["likelihood"], "prior", self.theta)
        data = self._first_draw("likelihood", likelihood)
        with self._step(f"it fails on the observation {np.asarray(data).tolist()!r:.60}"):
            self.posterior = self._given(declaration.subject, "likelihood", data)
            self._learn("posterior", self.posterior)
        self.has_densities = all(dialect.logpdf for dialect in self.dialects.values())
        if not (self.has_densities or self.dialects["posterior"].draws):
            raise UsageError(
                f"{declaration.terms.name} cannot be judged: it must return a distribution with a sampler, "
                "or with a density if the prior and the likelihood have one too"
            )

    @contextlib.contextmanager
    def _step(self, failure: str) -> Iterator[None]:
        try:
            yield
        except UsageError as error:
            raise UsageError(f"{self.declaration.terms.name}: {error}") from None
        except (Exception, SystemExit, Overdue) as error:
            cause = f"no answer after {SECONDS:g} s" if isinstance(error, Overdue) else described(error)
            raise UsageError(f"{self.declaration.terms.name}: {failure}: {cause}") from None

    def _given(self, function: Any, role: str, value: Any) -> Any:
        return self._clock.run(SECONDS, function, eval(f"{role}_given", self._scope)(value))

    def _learn(self, role: str, dist: Any) -> None:
        dialect = self.dialects[role] = _dialect(role, dist)
        texts = {"draws": str(dialect.draws), "logpdf": str(dialect.logpdf), "given": dialect.given}
        self.setup += f"{dialect.setup}\n{fill(model.ROLE, role=role, **texts)}\n"
        exec(self.setup, self._scope)

    def _first_draw(self, role: str, dist: Any) -> Any:
        with self._step(f"{ROLES[role]} gives no draws"):
            self._learn(role, dist)
            if not self.dialects[role].draws:
                raise UsageError(f"{ROLES[role]} is a {type(dist).__name__}, which has no sample(n, rng)")
            return self._clock.run(SECONDS, eval(f"{role}_draws", self._scope), dist, 1, 0)[0]

    @property
    def stated_support(self) -> Support | None:
        """The one that is declared, or else the prior's own."""
        stated = self.declaration.support
        with contextlib.suppress(Exception):
            stated = stated or foreign.support_of(self.prior)
        if not isinstance(stated, Support) or np.ndim(self.theta) > 1:
            return None
        if np.ndim(self.theta) and not stated.sides:
            return replace(stated, sides=((stated.low, stated.high),) * np.size(self.theta))
        return stated

    @property
    def support(self) -> Support:
        sides = ((-math.inf, math.inf),) * np.size(self.theta) if np.ndim(self.theta) else ()
        return self.stated_support or Support(-math.inf, math.inf, _is_discrete(self.prior), sides=sides)

    @property
    def dtype(self) -> str:
        single = np.asarray(self.theta).dtype == np.float32 or any(d.setup for d in self.dialects.values())
        jax = sys.modules.get("jax")
        double = foreign.tensor_dtype(self.posterior) == "float64" or (jax and jax.config.jax_enable_x64)
        return "float32" if single and not double else "float64"


def _own_methods(found: Model) -> dict[str, str]:
    """Those of the posterior as a distribution. A library's own need no judging, nor do its draws."""
    posterior, support, methods = found.posterior, found.support, {}
    library = foreign.library_of(type(posterior))
    if found.stated_support and not library:
        methods = inspection.method_templates("posterior", posterior, support.discrete, (), strict=False)
    is_stock = library and type(posterior).__module__.startswith(tuple(foreign.HOMES))
    if found.dialects["posterior"].draws and not (is_stock and found.has_densities):
        flat = ".reshape({size}, -1)" if support.sides else ""
        methods["sample"] = "posterior_draws({dist}, {size}, fresh({rng}))" + flat
    return methods


def bind(declaration: Declaration, alias: str, clock: Clock) -> tuple[Adapter, Support]:
    found, terms = Model(declaration, clock), declaration.terms
    support, draws = found.support, found.dialects["posterior"].draws
    methods = _own_methods(found) | ({"update": "bayes_terms({dataset})"} if found.has_densities else {})
    between = not (draws or support.discrete or support.surface == "sphere")
    simulations = fill(
        model.SIMULATIONS,
        function=alias,
        own="posterior_draws(dist, 4, fresh(rng)).reshape(4, *np.shape(theta))" if draws else "[]",
        near="theta + (far - theta) / 100" if between else "[]",
        fit=model.FIT if found.dialects["likelihood"].logpdf else "0",
    )
    binding = Binding(
        terms.name,
        None,
        methods,
        "posterior_given_data(simulated({dataset})[1])",
        limits=(ON_THE_SUPPORT,) if {*methods} - {"sample", "update"} else (),
        variants={"signs": "mean_signs({size}, fresh({rng}))"},
        takes_generator=False,
    )
    unsettled = not found.stated_support and found.dialects["posterior"].logpdf
    note = f"{terms.name} needs support= for the total of its density to be judged."
    notes = (note,) if unsettled and not foreign.library_of(type(found.posterior)) else ()
    dtypes = (terms.dtype or found.dtype,)
    return Adapter(found.setup + simulations, (binding,), dtypes=dtypes, notes=notes), support
