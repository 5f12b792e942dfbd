"""Works out how to call a user's Bayesian model, which was declared with `distcheck.posterior`.

The user gives a prior, a likelihood, and a function from data to the posterior. To the checks this looks like
a family whose one parameter seeds a simulated data set. Each of the model's three distributions has a *role*
("prior", "likelihood" or "posterior") and may come from a different library. Its *dialect* is the source that
draws from it and gives its log density. `bind` fills the dialects into the source in `simulations.py`.
"""

from __future__ import annotations

import contextlib
import math
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from distcheck.declare.decorators import Declaration
from distcheck.domains import Support
from distcheck.errors import UsageError, described
from distcheck.libraries import adapters_in_use, backends_in_use, home_of
from distcheck.libraries.adapter import GENERATOR, Dialect
from distcheck.libraries.templates import fill
from distcheck.model.implementation import Exclusion, Implementation, Runtime
from distcheck.targets.python import simulations
from distcheck.targets.python.clock import Clock, Overdue
from distcheck.targets.python.plain import Plain, adapter_of

SECONDS = 120.0
"""The limit on each step with the first data set. It is long because a posterior may run a chain."""
ROLES = {"prior": "prior=", "likelihood": "what likelihood= returns", "posterior": "what it returns"}
"""What error messages call the distribution in each role."""
ON_THE_SUPPORT = Exclusion("outside | edge", "a posterior is asked for nothing that its prior rules out")
SIGNS = "mean_signs({size}, fresh({rng}))"
UNDERFLOW = "np.log(np.where((p := {value}) > 1e-300, p, np.nan))"
"""The log of a prior's or a likelihood's density. It is NaN where the density may have underflowed."""


def _dialect(role: str, dist: Any) -> Dialect:
    """The dialect of a distribution. If it has only a density, its log is taken here."""
    adapter = adapter_of(dist)
    if adapter.is_distribution(dist) and adapter.is_family(dist):
        raise UsageError(f"{ROLES[role]} is a family: give it its parameters, as in stats.gamma(3)")
    dialect = adapter_of(type(dist)).dialect(dist)
    if dialect.log:
        return dialect
    log = "np.log({value})" if role == "posterior" else UNDERFLOW
    return dialect._replace(logpdf=fill(log, value=str(dialect.logpdf)), log=True)


class Model:
    """Finds out how to call the distributions of a model, by running it on one data set."""

    def __init__(self, declaration: Declaration, clock: Clock) -> None:
        self.declaration, self._clock = declaration, clock
        self.dialects: dict[str, Dialect] = {}
        self.setup = "import random\n"
        """Source that defines the functions of `simulations.ROLE`, for each role that has been met."""
        self._scope = {"np": np}
        self.prior = declaration.mapped["prior"]
        self.theta = self._first_draw("prior", self.prior)
        with self._step("likelihood= fails on a draw from the prior"):
            likelihood = self._call_on_draw(declaration.mapped["likelihood"], "prior", self.theta)
        self.data = self._first_draw("likelihood", likelihood)
        self.posterior: Any = None
        """What the user's function returns for that data. A kernel has no such function."""
        if not declaration.implementation.kernel:
            self._meet_posterior()

    @property
    def has_densities(self) -> bool:
        return all(dialect.logpdf for dialect in self.dialects.values())

    def argument(self, role: str, name: str) -> str:
        """The template by which a user would pass `{name}`, an array that holds a draw from this role."""
        given = self.dialects[role].given
        if given != Dialect(None, None).given:
            return given.replace("value", f"{{{name}}}")
        return f"{{{name}}}"

    def _meet_posterior(self) -> None:
        declaration = self.declaration
        with self._step(f"it fails on the observation {np.asarray(self.data).tolist()!r:.60}"):
            self.posterior = self._call_on_draw(declaration.subject, "likelihood", self.data)
            self._define_functions("posterior", self.posterior)
        if declaration.implementation.chain and not self.dialects["posterior"].draws:
            raise UsageError(
                f"{declaration.name} is declared as a chain, but what it returns has no sample(n, rng)"
            )
        if not (self.has_densities or self.dialects["posterior"].draws):
            raise UsageError(
                f"{declaration.name} cannot be judged: it must return a distribution with a sampler, "
                "or with a density if the prior and the likelihood have one too"
            )

    @contextlib.contextmanager
    def _step(self, failure: str) -> Iterator[None]:
        """Turn any error in the user's code into a UsageError, in which `failure` says what went wrong."""
        try:
            yield
        except UsageError as error:
            raise UsageError(f"{self.declaration.name}: {error}") from None
        except (Exception, SystemExit, Overdue) as error:
            cause = f"no answer after {SECONDS:g} s" if isinstance(error, Overdue) else described(error)
            raise UsageError(f"{self.declaration.name}: {failure}: {cause}") from None

    def _call_on_draw(self, function: Any, role: str, value: Any) -> Any:
        """Call a user's function on a draw from the distribution in `role`, in that library's own type."""
        return self._clock.run(SECONDS, function, eval(f"{role}_given", self._scope)(value))

    def _define_functions(self, role: str, dist: Any) -> None:
        """Find the dialect of the distribution in this role, and define the functions that call it."""
        dialect = self.dialects[role] = _dialect(role, dist)
        texts = {"draws": str(dialect.draws), "logpdf": str(dialect.logpdf), "given": dialect.given}
        self.setup += f"{dialect.setup}\n{fill(simulations.ROLE, role=role, **texts)}\n"
        exec(self.setup, self._scope)

    def _first_draw(self, role: str, dist: Any) -> Any:
        with self._step(f"{ROLES[role]} gives no draws"):
            self._define_functions(role, dist)
            if not self.dialects[role].draws:
                raise UsageError(f"{ROLES[role]} is a {type(dist).__name__}, which has no sample(n, rng)")
            draw, size, seed = eval(f"{role}_draws", self._scope), 1, 0
            return self._clock.run(SECONDS, draw, dist, size, seed)[0]

    @property
    def stated_support(self) -> Support | None:
        """The parameter's support, as declared or else as the prior states it. None if neither says."""
        stated: Support | str | None = self.declaration.implementation.support
        with contextlib.suppress(Exception):
            stated = stated or adapter_of(self.prior).support(self.prior)
        if not isinstance(stated, Support) or np.ndim(self.theta) > 1:
            return None
        if np.ndim(self.theta) and not stated.sides:  # One interval holds for every entry of a vector.
            return replace(stated, sides=((stated.low, stated.high),) * np.size(self.theta))
        return stated

    @property
    def support(self) -> Support:
        """The stated support, or else the whole space."""
        sides = ((-math.inf, math.inf),) * np.size(self.theta) if np.ndim(self.theta) else ()
        discrete = adapter_of(self.prior).is_discrete(self.prior)
        return self.stated_support or Support(-math.inf, math.inf, discrete, sides=sides)

    @property
    def dtype(self) -> str:
        """The model is in float32 if some part of it suggests that, and no part is known to use float64."""
        single = np.asarray(self.theta).dtype == np.float32 or any(d.single for d in self.dialects.values())
        shown = self.prior if self.posterior is None else self.posterior
        held = [adapter.dtype_of(shown) for adapter in adapters_in_use()]
        defaults = [backend.default_dtype() for backend in backends_in_use()]
        return "float32" if single and "float64" not in (*held, *defaults) else "float64"


def _own_methods(model: Model) -> dict[str, str]:
    """The methods of the posterior that are judged as those of any distribution.

    If it is a library's own class, only its parameters can be wrong. Its density shows that, if the model
    has densities, and otherwise its draws have to.
    """
    posterior, support, methods = model.posterior, model.support, {}
    adapter = adapter_of(type(posterior))
    if model.stated_support and isinstance(adapter, Plain):
        methods = adapter.templates("posterior", posterior, support.discrete)
        methods.pop("fit", None)  # A posterior has no parameters that data from it could fix.
    is_library_class = home_of(type(posterior))
    if model.dialects["posterior"].draws and not (is_library_class and model.has_densities):
        flat = ".reshape({size}, -1)" if support.sides else ""
        methods["sample"] = "posterior_draws({dist}, {size}, fresh({rng}))" + flat
    return methods


def _chain_variants(model: Model, alias: str) -> dict[str, str]:
    """The simulations of a chain of some `{length}`, and one run of it as its user would write that."""
    run = str(model.dialects["posterior"].draws).replace(GENERATOR, "{rng}")
    run = re.sub(r"\bsize\b", "{size}", re.sub(r"\bseed\b", "0", run))
    return {
        "signs": "mean_signs({size}, fresh({rng}), {length})",
        "mixing": "mixing({size}, fresh({rng}), {length})",
        "data": "simulated({dataset})[1]",
        "run": re.sub(r"\bdist\b", f"{alias}({model.argument('likelihood', 'data')})", run),
    }


def bind(declaration: Declaration, alias: str, clock: Clock) -> tuple[Implementation, list[str]]:
    """The declaration's record, completed with templates and simulations, and notes for the report."""
    model, stated = Model(declaration, clock), declaration.implementation
    support, draws = model.support, model.dialects["posterior"].draws
    methods = _own_methods(model)
    if model.has_densities:
        methods = methods | {"update": "bayes_terms({dataset})"}
    # Bayes' rule has to be tested where the posterior has mass. Its own draws lie there. With no sampler, we
    # take points a short way from the true parameter, provided that such points stay in the support.
    steps_from_theta = not (draws or support.discrete or support.surface == "sphere")
    source = fill(
        simulations.MODEL + simulations.SIMULATIONS + (simulations.MIXING if stated.chain else ""),
        function=alias,
        own="posterior_draws(dist, 4, fresh(rng)).reshape(4, *np.shape(theta))" if draws else "[]",
        near="theta + (far - theta) / 100" if steps_from_theta else "[]",
        fit=simulations.FIT if model.dialects["likelihood"].logpdf else "0",
    )
    implementation = replace(
        stated,
        templates=methods,
        build="posterior_given_data(simulated({dataset})[1])",
        dtype=stated.dtype or model.dtype,
        support=support,
        limits=(ON_THE_SUPPORT,) if {*methods} - {"sample", "update"} else (),
        variants=_chain_variants(model, alias) if stated.chain else {"signs": SIGNS},
        runtime=Runtime(model.setup + source),
        takes_generator=False,
    )
    is_plain = isinstance(adapter_of(type(model.posterior)), Plain)
    if is_plain and model.dialects["posterior"].logpdf and not model.stated_support:
        return implementation, [f"{stated.name} needs support= for the total of its density to be judged."]
    return implementation, []
