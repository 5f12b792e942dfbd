"""Serves the requests of discovery, in the process where the target runs.

It lists candidates and makes trial calls, and decides nothing. Any request may be the first that a process
gets, since a trial call may have killed the one before.
"""

from __future__ import annotations

import contextlib
import dis
import math
import warnings
from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np

from distcheck.declare import loading
from distcheck.discovery.finding import authorship, survey
from distcheck.discovery.records import Attempt, LibraryFacts, Outcome, Place, Survey
from distcheck.domains import Params
from distcheck.errors import UsageError, described
from distcheck.libraries import adapter_for, backends_in_use
from distcheck.libraries.adapter import Specimen
from distcheck.libraries.templates import fill
from distcheck.model.source import compiled
from distcheck.targets.python import binder, subjects
from distcheck.targets.python.clock import Clock, Overdue
from distcheck.targets.python.runner import numeric
from distcheck.targets.source import arguments
from distcheck.targets.target import TargetSpec

SEED = 20240229
"""Discovery does not depend on the seed of the audit, so that `distcheck init` infers the same."""


def _is_deliberate(error: BaseException) -> bool:
    """Whether a `raise` or an `assert` gave the exception, and not arithmetic or a call of native code."""
    last = error.__traceback__
    while last and last.tb_next:
        last = last.tb_next
    return last is not None and dis.opname[last.tb_frame.f_code.co_code[last.tb_lasti]] == "RAISE_VARARGS"


def _failed(error: BaseException) -> Outcome:
    text = described(error)
    is_stub = isinstance(error, NotImplementedError) or "notyetimplemented" in text.lower()
    return Outcome(failure=text, deliberate=_is_deliberate(error), absent=is_stub)


class Explorer:
    def __init__(self, spec: TargetSpec, clock: Clock) -> None:
        self._spec, self._clock = spec, clock
        self._subjects: dict[Place, Any] = {}

    def survey(self, source: str, families: Collection[str]) -> Survey:
        """The candidates of a module or, if `source` is empty, among the objects that the audit was given."""
        if source:
            return survey.survey(loading.load(source), source, families)
        found = Survey()
        for index, subject in enumerate(self._spec.objects):
            if not subjects.is_declared(subject):
                name, place = subjects.name_and_scope(subject)[0], Place("", str(index))
                found.candidates += survey.candidates_of(name, subject, place, families)
        for backend in backends_in_use():
            found.key_names, found.key = backend.key_names, backend.key
        return found

    def _subject(self, place: Place) -> Any:
        if place not in self._subjects:
            self._subjects[place] = subjects.at(place, self._spec)
        return self._subjects[place]

    def attempt(self, attempt: Attempt, limit: float) -> Outcome:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            try:
                outcome: Outcome = self._clock.run(limit, self._make, attempt)
            except Overdue:
                return Outcome(failure=f"no answer after {limit:g} s", lost=True)
        return replace(outcome, warning=" ".join(str(each.message) for each in caught[:3]))

    def _make(self, attempt: Attempt) -> Outcome:
        subject = self._subject(attempt.place)
        names = {"np": np, "subject": subject, "size": attempt.size, "rng": np.random.default_rng(SEED)}
        texts = {name: name for name in ("subject", "dist", "x", "size", "rng")} | {"other": "dist"}
        texts |= {name: f"params[{name!r}]" for name in attempt.params}
        names |= {"params": arguments(attempt.params), "seed": SEED}
        try:
            if attempt.of_library:
                names["dist"] = binder.build(subject, attempt.params)
            elif attempt.build:
                names["dist"] = eval(compiled(fill(attempt.build, **texts)), names)
        except (Exception, SystemExit) as error:
            return replace(_failed(error), built=False)
        try:
            code = compiled(fill(self._prepared(attempt, names), **texts))
            if attempt.each:
                return self._at_each_point(code, names, attempt.x)
            names["x"] = np.array(attempt.x) if isinstance(attempt.x, np.ndarray) else attempt.x
            answer = eval(code, names)
            if answer is None or answer is NotImplemented:
                return Outcome(failure=f"it returns {answer}", absent=True)
            return Outcome(numeric(answer))
        except (Exception, SystemExit) as error:
            return _failed(error)

    def _prepared(self, attempt: Attempt, names: dict[str, Any]) -> str:
        """The template of the call. What it needs is imported into `names`, and generators are seeded."""
        template = attempt.template
        if attempt.of_library:
            names["adapter"] = adapter_for(names["dist"])
            return "adapter.log_density(dist, x)"
        if attempt.size:
            exec(f"{binder.GLOBAL_GENERATORS.setup}\nseeded(seed)", names)
        for backend in backends_in_use():
            if backend.key in template:
                exec(backend.setup, names)
                template = template.replace(backend.key, backend.key_from_seed)
        return template

    def _at_each_point(self, code: Any, names: dict[str, Any], points: Any) -> Outcome:
        first, values = Outcome(), []
        for names["x"] in points.tolist():
            try:
                values.append(numeric(eval(code, names)).item())
            except (Exception, SystemExit) as error:
                first = first if first.failure else _failed(error)
                values.append(math.nan)
        return replace(first, values=np.array(values, dtype=float))

    def library_facts(self, name: str, place: Place, params: Params, discrete: bool) -> LibraryFacts:
        """What its adapter says of a library's class. `discrete` counts only if that states no support."""
        subject = self._subject(place)
        try:
            built = self._clock.run(binder.BUILD_SECONDS, binder.build, subject, params)
            adapter, support = adapter_for(built), None
            assert adapter is not None
            with contextlib.suppress(NotImplementedError, AttributeError):
                support = adapter.support(built)
            discrete = support.discrete if support else discrete
            specimen = Specimen(subject, params, built, discrete, self._clock.evaluate)
            return authorship.facts_of(name, adapter, specimen, support)
        except UsageError:
            raise
        except (Exception, SystemExit, Overdue) as error:
            raise UsageError(f"inspecting it at {params} raised {described(error)}") from None
