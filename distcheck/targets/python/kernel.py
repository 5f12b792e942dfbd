"""Works out how to call one step of a user's sampler, which was declared with `distcheck.kernel`.

To the checks, the step is the method "update" of an implementation with no parameters. Its variant
"transitions" is the simulation below, which runs in the worker and is copied into reproducers.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from distcheck.declare import inspection
from distcheck.declare.decorators import Declaration
from distcheck.libraries.templates import fill
from distcheck.model.implementation import Implementation, Runtime
from distcheck.model.precision import DRAW_ULPS, Precision
from distcheck.targets.python import simulations
from distcheck.targets.python.clock import Clock
from distcheck.targets.python.posterior import Model
from distcheck.targets.source import literal

ENTRIES = 32
"""How many entries of the parameter, and of the data, a simulation hands back."""
SEEDS_TRIED = 2**16
"""So many seeds are tried for one with which a step fails again."""
LARGEST = 1e308
"""An infinite end of the support is put here, since infinity is no state."""

TRANSITIONS = f'''
def is_a_state(value, like):
    """Whether the value has the shape of the parameter, and lies in its support."""
    value = np.asarray(value).astype(float).ravel()
    if value.size != np.asarray(like).size:
        return False
    return bool(((value >= {{low}}) & (value <= {{high}}){{whole}}).all())


def checked_state(value, like):
    return dict(theta=value, is_sound=is_a_state(value, like))


def log_likelihood(theta, y, likelihood=None):
    try:
        return {{log_likelihood}}
    except Exception:  # The parameter is one that the likelihood refuses.
        return -np.inf


def stepped(theta, y, steps, rng):
    """Where so many steps take theta, or None if they raise or end on no state."""
    moved, y = prior_given(theta), likelihood_given(y)
    try:
        for _ in range(steps):
            moved = {{function}}(moved, y, rng)
        return np.array(moved).reshape(np.shape(theta)) if is_a_state(moved, theta) else None
    except Exception:
        return None


def failing_step(theta, y, steps, rng):
    """The arguments of one step that fails, on the way of a run that did."""
    for _ in range(steps):
        if (moved := stepped(theta, y, 1, rng)) is None:
            break
        theta = moved
    seeds = (s for s in range({SEEDS_TRIED}) if stepped(theta, y, 1, np.random.default_rng(s)) is None)
    return dict(theta=theta, data=y, seed=next(seeds, 0))


def starts(size, seeds):
    for rng in map(np.random.default_rng, seeds):
        yield from ((start, rng) for start in prior_draws(methods["prior"], size, fresh(rng)))


def transitions(size, steps, seeds):
    """Parameters from the prior, data given each, and where so many steps take them.

    If a step fails, the answer has only what that step was given.
    """
    rows = []
    for start, rng in starts(size, seeds):
        likelihood = likelihood_at(start)
        y, own_seed = likelihood_draws(likelihood, 1, fresh(rng))[0], int(rng.integers(2**62))
        theta = stepped(start, y, steps, np.random.default_rng(own_seed))
        if theta is None:
            return failing_step(start, y, steps, np.random.default_rng(own_seed))
        logs = log_likelihood(start, y, likelihood), log_likelihood(theta, y)
        data = np.append(np.resize(y, {ENTRIES}), np.sum(y))
        rows.append((np.ravel(start)[:{ENTRIES}], np.ravel(theta)[:{ENTRIES}], data, logs))
    before, after, data, logs = (np.array(column, dtype=float) for column in zip(*rows))
    spreads = data[:, :-1].std(axis=1)
    data = np.column_stack([data, np.median(data[:, :-1], axis=1), spreads, np.ones(len(data))])
    logs[np.isnan(logs)] = -np.inf
    return dict(before=before, after=after, data=np.nan_to_num(data, posinf=0, neginf=0), logs=logs)
'''
"""The simulation. Its `data` has each data set's first entries, its sum, the median and the spread of those
entries, and a 1, so that a linear function of them can estimate the parameter. `logs` has the log likelihood
before and after."""
LOG_LIKELIHOOD = "likelihood_logpdf(likelihood_at(theta) if likelihood is None else likelihood, y)"


def _ends(model: Model, dtype: str) -> tuple[str, str]:
    """Source for the least and the greatest value of each entry. They are finite, and allow for rounding."""
    support, precision = model.support, Precision.of(dtype)
    low, high = np.transpose(support.sides) if support.sides else (support.low, support.high)
    reach = 0 if support.discrete else DRAW_ULPS * precision.eps
    low, high = np.clip([low, high], -LARGEST, LARGEST)
    return literal((low - reach * np.abs(low)).tolist()), literal((high + reach * np.abs(high)).tolist())


def bind(declaration: Declaration, alias: str, clock: Clock) -> Implementation:
    """The declaration's record, completed with the template of one step and the simulation of many."""
    stated = declaration.implementation
    inspection.check_kernel(stated.name, declaration.subject)
    model = Model(declaration, clock)
    dtype = stated.dtype or model.dtype
    low, high = _ends(model, dtype)
    source = fill(
        simulations.MODEL + TRANSITIONS,
        function=alias,
        low=low,
        high=high,
        whole=" & (value % 1 == 0)" if model.support.discrete else "",
        log_likelihood=LOG_LIKELIHOOD if model.dialects["likelihood"].logpdf else "0.0",
    )
    theta, data = model.argument("prior", "theta"), model.argument("likelihood", "data")
    step = f"{alias}({theta}, {data}, np.random.default_rng({{seed}}))"
    return replace(
        stated,
        templates={"update": step},
        after={"update": "checked_state({value}, {theta})"},
        variants={
            "transitions": "transitions({count}, {steps}, {seeds})",
            "start": "dict(zip(('theta', 'data'), simulated({seed})))",
        },
        dtype=dtype,
        support=model.support,
        runtime=Runtime(model.setup + source),
    )
