"""Picks a template that works for each method, and fits it to the shapes that checks pass and expect."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from distcheck.declare.inspection import VALUES
from distcheck.discovery.records import Outcome
from distcheck.discovery.trying.probe import LeftOut, Probe
from distcheck.discovery.trying.templates import Spelled
from distcheck.domains import Params
from distcheck.model.methods import METHODS

POINTS = np.array([1, 2, 3, 5, 8, 20, 0, 0.45, 0.8, 1.6, 2.5, -0.7])
"""At the values that are tried for the parameters, nearly every law has mass at one of these."""
LEVELS = np.array([0.3, 0.6, 0.85])
ARGUMENTS = {"quantile": LEVELS, "transform": np.array([-0.2, 0.05]), "moment": np.array([1, 2])}
ARRAYS_ONLY, WHOLE_ONLY = "np.ravel({x})", "int({x})"
"""How the points are passed to code that refuses a single number, and to code that refuses a float."""
FEW_DRAWS = 50


@dataclass(frozen=True)
class Call:
    """How one method is called."""

    template: str
    member: str
    ambiguous: bool = False
    takes_arrays: bool = False
    whole_only: bool = False
    single: bool = False
    """Whether it answers in float32."""


@dataclass(frozen=True)
class Unbound:
    """No template for a member worked."""

    spelled: Spelled
    outcome: Outcome


def bind(probe: Probe, build: str, ways: Iterable[Spelled], params: Params) -> Call | Unbound | None:
    """The first of the ways to call a method that works or, if none does, the failure of the first."""
    first = None
    for way in ways:
        role = METHODS[way.method].role
        if role == "sampler":
            found = _sampler(probe, build, way, params)
        elif way.method in VALUES or role in ("kl", "interval"):
            found = _value(probe, build, way, params)
        else:
            found = _pointwise(probe, build, way, params)
        if isinstance(found, Call):
            return found
        first = first or Unbound(way, found)
    return first


def _call(way: Spelled, template: str, outcome: Outcome, **more: bool) -> Call | Outcome:
    if "approx" in outcome.warning.lower():
        return Outcome(failure="it warns that it is an approximation", deliberate=True)
    is_single = outcome.values.dtype == np.float32
    return Call(template, way.member.name, way.ambiguous, single=is_single, **more)


def _misshapen(outcome: Outcome) -> Outcome:
    if outcome.values is None:
        return outcome
    return Outcome(failure=f"its answer has the shape {outcome.values.shape}", deliberate=True)


def _sampler(probe: Probe, build: str, way: Spelled, params: Params) -> Call | Outcome:
    outcome = probe.attempt(build, way.template, params, size=FEW_DRAWS)
    # Each draw of a joint law has several entries. A square array is not taken for such draws, since a
    # sampler of numbers gives one when it broadcasts a row against a column by mistake.
    if np.shape(outcome.values)[:1] == (FEW_DRAWS,) and outcome.values[0].size not in (0, 1, FEW_DRAWS):
        raise LeftOut("its draws are vectors, as those of a joint law are")
    if outcome.values is None or outcome.values.size != FEW_DRAWS:
        return _misshapen(outcome)
    # Code may give a single draw as a number, which checks would take for a wrong shape.
    one = probe.attempt(build, way.template, params, size=1).values
    is_flat = outcome.values.ndim == 1 and (one is None or one.ndim == 1)
    return _call(way, way.template if is_flat else f"np.ravel({way.template})", outcome)


def _value(probe: Probe, build: str, way: Spelled, params: Params) -> Call | Outcome:
    outcome = probe.attempt(build, way.template, params, x=LEVELS[-1].item())
    if outcome.values is None or outcome.values.size != (len(METHODS[way.method].parts) or 1):
        return _misshapen(outcome)
    is_wrapped = outcome.values.size == 1 and outcome.values.ndim
    return _call(way, f"np.ravel({way.template})[0]" if is_wrapped else way.template, outcome)


def _pointwise(probe: Probe, build: str, way: Spelled, params: Params) -> Call | Outcome:
    row = METHODS[way.method]
    points = ARGUMENTS.get(row.role, POINTS)

    def attempt(template: str, x: object, each: bool = False) -> Outcome:
        return probe.attempt(build, row.part_of(template, 0), params, x, each)

    def answered(outcome: Outcome) -> list[float]:
        if outcome.values is None:
            return []
        return [*points[np.isfinite(outcome.values) & (outcome.values != 0)].tolist()]

    outcomes = {"{x}": attempt(way.template, points, each=True)}
    if outcomes["{x}"].failure and not (outcomes["{x}"].absent or outcomes["{x}"].lost):
        for form in (ARRAYS_ONLY, WHOLE_ONLY) if row.takes_points else (ARRAYS_ONLY,):
            outcomes[form] = attempt(way.template.replace("{x}", form), points, each=True)

    def merit(form: str) -> int:
        """Rounding makes any point whole, so only answers at whole points speak for that form."""
        return sum(form != WHOLE_ONLY or point % 1 == 0 for point in answered(outcomes[form]))

    form = max(outcomes, key=merit)
    outcome, template = outcomes[form], way.template.replace("{x}", form)
    if outcome.values is None or (outcome.failure and not answered(outcome)):
        return outcome
    point = (answered(outcome) or points.tolist())[0]
    one, two = attempt(template, point), attempt(template, np.array([point] * 2))
    if one.values is None:
        return one
    takes_arrays = two.values is not None and two.values.size == 2
    if takes_arrays and (one.values.ndim or two.values.ndim != 1):
        template = f"np.reshape({template}, np.shape({{x}}))"
    elif one.values.ndim:
        template = f"np.ravel({template})[0]"
    return _call(way, template, one, takes_arrays=takes_arrays, whole_only=form == WHOLE_ONLY)
