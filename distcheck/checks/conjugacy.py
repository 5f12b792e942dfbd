"""Conjugate updates obey Bayes' rule: in a library's own densities, and in a user's own update function."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from distcheck.calls import Call, Claim
from distcheck.cases import plots
from distcheck.cases.case import Case
from distcheck.cases.draws import FEWEST, Sampler
from distcheck.cases.fault import Details, Fault, LeftOut
from distcheck.cases.fit import gauges_of, interval_test
from distcheck.cases.oracle import Oracle
from distcheck.cases.scenario import Scenario
from distcheck.cases.sides import term
from distcheck.cases.subject import Subject
from distcheck.cases.updates import Update, experiment, prior_draws
from distcheck.catalog import PAIRS, Law, Pair
from distcheck.checks.registry import (
    DENSITY,
    Variant,
    check,
    in_catalog,
)
from distcheck.evidence.bounds import SUSPICIOUS, ShareTest, confirm, worst_run
from distcheck.evidence.precision import Array
from distcheck.results import Plot
from distcheck.words import apart

SIZES = (1, 2, 7, 60, 1000)
RANKS = np.linspace(0, 1, 9)


def _pairs(*roles: str) -> Any:
    def variants(subject: Subject) -> list[Variant]:
        involved = [
            pair for pair in PAIRS.values() if any(getattr(pair, role) is subject.family for role in roles)
        ]
        return [
            Variant(pair.name.lower().replace("-", "_"), f"{pair.name}: {{law}}", pair.parameters, pair)
            for pair in involved
        ]

    return variants


def _is_update(subject: Subject) -> bool:
    return subject.pair is not None


def _picture(
    pair: Pair, prior: Law, posterior: Law, data: Array, constants: dict[str, Any], dtype: str
) -> Plot | None:
    """Prior, likelihood and posterior around the posterior's bulk, each scaled to its highest point."""
    oracle = Oracle.of(posterior, dtype)
    if not oracle.univariate or not oracle.valid:
        return None
    terrain = oracle.terrain
    thetas = np.linspace(
        max(terrain.centre - 6 * terrain.width, terrain.support.low),
        min(terrain.centre + 6 * terrain.width, terrain.support.high),
        42,
    )[1:-1]
    likelihoods = (Oracle.of(Law(pair.likelihood, pair.link(theta, **constants)), dtype) for theta in thetas)
    logs = {
        "prior": Oracle.of(prior, dtype).reference.at("logpdf", thetas),
        "likelihood": np.array(
            [o.reference.at("logpdf", data).sum() if o.valid else -np.inf for o in likelihoods]
        ),
        "posterior": oracle.reference.at("logpdf", thetas),
    }
    curves = [plots.series(name, "line", thetas, np.exp(log - log.max())) for name, log in logs.items()]
    return Plot(
        f"{pair.name}, after {len(data)} observations",
        f"the unknown parameter of the {pair.likelihood.__name__}",
        "density, scaled to its peak",
        curves,
    )


@check(
    "conjugacy.densities",
    needs=DENSITY,
    when=in_catalog,
    cases=3,
    variants=_pairs("prior", "likelihood"),
)
def posterior_is_prior_times_likelihood(scenario: Scenario[Pair]) -> Iterator[Fault]:
    """In the target's densities, log prior + log likelihood - log posterior is constant in the parameter."""
    pair, rng, precision = scenario.variant, scenario.rng, scenario.trial.subject.precision
    prior = Law(pair.prior, scenario.params)
    constants, data = experiment(pair, prior, rng, 5)
    data = precision.snapped(data)
    posterior = Law(
        pair.prior, pair.update(scenario.constants, data, **{name: constants[name] for name in pair.known})
    )
    thetas = precision.snapped(prior_draws(posterior, rng, 3))
    terms = {
        "prior": term(scenario, prior, "logpdf", thetas),
        "posterior": term(scenario, posterior, "logpdf", thetas),
    }
    terms |= {
        f"data{i}": term(scenario, Law(pair.likelihood, pair.link(theta, **constants)), "logpdf", data)
        for i, theta in enumerate(thetas)
    }

    def evidence(field: str) -> Array:
        values = {name: getattr(side, field) for name, side in terms.items()}
        return np.asarray(
            values["prior"] - values["posterior"] + [values[f"data{i}"].sum() for i in range(len(thetas))]
        )

    got, exact = evidence("got"), evidence("exact")
    if not np.isfinite(exact).all():
        raise LeftOut("a simulated value fell on an edge")
    scenario.trial.points += len(thetas)
    if "picture" not in scenario.trial.exhibits and (
        plot := _picture(pair, prior, posterior, data, constants, precision.dtype)
    ):
        scenario.trial.exhibits["picture"] = plot
    tested = next((side for side in terms.values() if side.off.any()), None)
    index = int(np.argmax(np.nan_to_num(np.abs(got - exact), nan=np.inf)))
    if (
        tested
        and tested.case
        and tested.call
        and not abs(got[index] - exact[index]) <= precision.wrong * max(1, abs(exact[index]))
    ):
        calls: dict[str, Call] = {}
        values: dict[str, Any] = {}
        before, after, seen = (
            terms[name].source(name, calls, values) for name in ("prior", "posterior", f"data{index}")
        )
        reach = float(np.nan_to_num(abs(got[index] - exact[index]) / 2, nan=1, posinf=1))
        claim = Claim(
            calls,
            f"{before}[{index}] + np.sum({seen}) - {after}[{index}]",
            exact[index] - reach,
            exact[index] + reach,
            values,
        )
        message = "{}: log prior + log likelihood - log posterior is {} {}, but the log evidence is {}."
        first, second = apart(got[index], exact[index])
        details = Details(
            message.format(pair.name, first, tested.case.where, second),
            claim,
            tested.call,
            got=got[index],
            expected=exact[index],
        )
        yield tested.case.fault(tested.call.method, "inconsistent", details)


@check("conjugacy.no_data", when=_is_update, cases=12)
def no_data_gives_the_prior(case: Case) -> Iterator[Fault]:
    """With no observations, the posterior is the prior."""
    update = Update.simulated(case, 0)
    yield from update.faults(update.posterior(), "With no data, the posterior must be the prior")


@check("conjugacy.bayes", when=_is_update, cases=40)
def update_obeys_bayes(case: Case) -> Iterator[Fault]:
    """Log prior + log likelihood - log posterior is constant in the parameter, for one datum and for many."""
    for size in SIZES:
        update = Update.simulated(case, size)
        posterior = update.posterior()
        if not update.obeys_bayes(posterior):
            yield from update.faults(
                posterior, "The posterior must be proportional to prior times likelihood"
            )
            return
        if size == 7 and "picture" not in case.trial.exhibits:
            laws = (Law(update.pair.prior, params) for params in (case.params, posterior))
            if plot := _picture(
                update.pair, next(laws), next(laws), update.data, update.constants, case.precision.dtype
            ):
                case.trial.exhibits["picture"] = plot


@check("conjugacy.sequential", when=_is_update, cases=12)
def sequential_equals_batch(case: Case) -> Iterator[Fault]:
    """Updating on two parts of the data in turn gives what updating on all of it gives."""
    whole = Update.simulated(case, 9)
    first = replace(whole, data=whole.data[:4])
    middle = first.posterior()
    second = replace(whole, case=Case.of(case.trial, case.subject, middle), data=whole.data[4:])
    batch, sequential = whole.posterior(), second.posterior()
    case.trial.points += 1
    if any(
        not np.allclose(batch[name], sequential[name], rtol=case.precision.wrong, atol=0) for name in batch
    ):
        for update, posterior in ((whole, batch), (first, middle), (second, sequential)):
            yield from update.faults(posterior, "Updating in two steps must equal updating at once")


def _marginal(law: Law, theta: Any, dtype: str) -> tuple[Law, float]:
    """The law and the value of the parameter, or of its first entry."""
    oracle = Oracle.of(law, dtype)
    if oracle.univariate:
        return law, float(theta)
    view = next(oracle.reference.spec().views(np.random.default_rng(0)))
    return view.law, float(np.ravel(theta)[view.component])


def _rank_variants(subject: Subject) -> list[Variant]:
    if subject.pair:
        return [Variant("", "{law}", subject.space.domains, subject.pair)]
    return list(_pairs("prior")(subject))


@check(
    "conjugacy.ranks",
    needs="sample update",
    when=lambda s: s.family is not None,
    cases=1,
    draws=True,
    variants=_rank_variants,
)
def true_parameter_has_a_uniform_rank(scenario: Scenario[Pair]) -> Iterator[Fault]:
    """When the parameter is drawn from the prior and data from it, its rank in the posterior is uniform."""
    pair, rng, prior = scenario.variant, scenario.rng, Law(scenario.variant.prior, scenario.params)
    case = scenario.case(prior)
    constants, sampler = pair.constants(rng, scenario.constants), None if case.subject.pair else Sampler(case)
    last: list[tuple[Update, dict[str, Any]]] = []

    def ranks(count: int) -> Array:
        thetas = (
            next(sampler.chunks(max(count, FEWEST)))[:count] if sampler else prior_draws(prior, rng, count)
        )
        found = []
        for theta in thetas:
            update = Update(case, constants, pair.simulate(rng, theta, constants, 3), pair)
            posterior = update.exact() if sampler else update.posterior()
            last[:] = [*last[-15:], (update, posterior)]
            law, value = _marginal(Law(pair.prior, posterior), theta, "float64")
            oracle = Oracle.of(law, "float64")
            found.append(oracle.reference.tails([value])[0, 0] if oracle.valid else math.nan)
        return np.array(found)

    first, slack = 128, 10 * case.precision.imprecise
    below = np.searchsorted(np.sort(ranks(first)), RANKS, side="right")
    i, j, strength = worst_run(np.append(0, below[1:]), first, RANKS, RANKS, slack)
    scenario.trial.points += 1
    if strength < SUSPICIOUS:
        return

    def look(count: int) -> ShareTest:
        test, values = ShareTest(RANKS[j] - RANKS[i] - slack, RANKS[j] - RANKS[i] + slack), ranks(count)
        test.add(((values > RANKS[i]) | (i == 0)) & (values <= RANKS[j]))
        return test

    scenario.trial.take_verdict()
    if test := confirm(look, first, 32 * first):
        share = f"{100 * test.count / test.total:.0f}% lie in ({RANKS[i]}, {RANKS[j]}]"
        law = f"The true parameter's posterior ranks must be uniform, but {share}"
        # The ranks show that something is wrong; the counterexample comes from the step that caused it.
        if sampler:
            yield from interval_test(sampler, gauges_of(case), sampler.screen)
        for update, posterior in last if not sampler else ():
            yield from update.faults(posterior, law)
