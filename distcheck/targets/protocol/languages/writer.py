"""Writes source in R, Julia or JavaScript that calls a library of that language.

The library's table in `libraries/` has a *binding* for each distribution, which holds a template of source
for each method, with names in braces for the values. From those, `Writer` makes three things: a *server* that
offers the library through the line protocol, the text of a call for a report, and a reproducer.
"""

from __future__ import annotations

import json
import math
import re
from collections.abc import Collection, Iterator, Mapping
from importlib.resources import files
from typing import Any

import numpy as np

from distcheck.domains import Covariance
from distcheck.libraries.library import Library
from distcheck.libraries.templates import fill
from distcheck.model.calls import Call, Claim
from distcheck.model.methods import METHODS, POINTWISE
from distcheck.targets.protocol import expressions
from distcheck.targets.protocol.calls import OTHER, Layout, values_of
from distcheck.targets.protocol.languages.language import Language, shortest
from distcheck.targets.protocol.languages.translate import Translator, Untranslatable
from distcheck.targets.protocol.script import LAUNCH_SECONDS
from distcheck.targets.python.reproducer import as_comment
from distcheck.targets.source import LEADING_ENTRIES, SHOWN_ENTRIES

TITLE = "Exits with a non-zero status for as long as this fault stands."


class Writer:
    """Writes source for a library whose templates are in `language`.

    A template for points gets one point as `{x}`, unless the language is vectorised and the family is
    univariate. A sampler draws `{size}` values from the generator that the runtime's `seed` sets.
    """

    def __init__(self, language: Language, library: Library) -> None:
        self.language, self.library, self.runtime = language, library, library.runtime
        self.bindings = {binding.name: binding for binding in (*library.bindings, *library.others)}
        self.layouts = {name: Layout.of(binding) for name, binding in self.bindings.items()}
        self._inputs: dict[tuple[str, str], list[str]] = {}

    def inputs(self, implementation: str, method: str) -> list[str]:
        """The inputs that a request carries, in order."""
        key = implementation, method
        if key not in self._inputs:
            names = re.findall(r"\{(\w+)\}", self._template(implementation, method))
            self._inputs[key] = [name for name in dict.fromkeys(names) if name not in ("x", "size")]
        return self._inputs[key]

    def server(self, only: Collection[tuple[str, str]] = ()) -> str:
        """A program that speaks the protocol. It serves `only` these pairs of name and method, or all."""
        language = self.language
        served = only or [(b.name, method) for b in self.bindings.values() for method in b.templates]
        functions = (
            language.table_entry.format(json.dumps(f"{method} {name}"), self._function(name, method))
            for name, method in served
        )
        seed = language.function.format("value", fill(self.runtime.seed, seed="value"))
        members = self.library.members if self.library.members and not only else language.vector.format("")
        definitions = "\n".join(
            [
                language.assign.format("seed", seed),
                language.assign.format("members", language.function.format("", members)),
                language.assign.format("functions", language.table.format(",\n  ".join(functions))),
            ]
        )
        return fill(
            files(__package__).joinpath(language.server).read_text(encoding="utf-8"),
            packages=json.dumps(list(self.library.packages)),
            definitions="\n".join([*self._prelude(definitions), definitions]),
        )

    def show(self, call: Call) -> str:
        """The call on one line, for a report."""
        texts = {name: self._abridged(value) for name, value in values_of(call).items()}
        texts = self._converted(call.implementation, texts, counts=False)
        template = self._template(call.implementation, call.method)
        if call.method == "sample":
            seed = fill(self.runtime.seed, seed=str(call.seeds[0] if call.seeds else 0))
            return f"{seed}; {fill(template, **texts, size=str(call.size))}"
        if call.x is None:
            return fill(template, **texts)
        layout = self.layouts[call.implementation]
        event = layout.event_shape(call)
        if math.prod(layout.answer_shape(call)) == 1:
            return fill(template, **texts, x=self._abridged(call.x.reshape(event)))
        entries = str(math.prod(event)) if event else ""
        return self._at_points(template, texts, self._abridged(call.x), entries, call.each)

    def reproducer(self, claim: Claim, comment: str) -> str:
        """A script in the library's language. Raises Untranslatable if the claim cannot be written in it."""
        if claim.functions:
            raise Untranslatable("a density as a function")
        language = self.language
        sources = {name: self._evaluation(call) for name, call in claim.calls.items()}
        needed = dict.fromkeys(self.bindings[call.implementation].requires for call in claim.calls.values())
        loads = [language.load.format(package) for package in needed if package]
        # No variable may take a word that the script's other source uses, outside placeholders and strings.
        vocabulary = [language.keywords, language.verdict, language.gather, self.runtime.setup, "row", *loads]
        vocabulary += [*language.operations.values(), *language.helpers, *sources.values()]
        words = re.findall(r"\w+", re.sub(r'\{\w+\}|".*?"', "", " ".join(vocabulary)))

        script = Translator(language, reserved=words)
        for name, call in claim.calls.items():
            script.define(name, sources[name], self.layouts[call.implementation].answer_shape(call))
        if claim.measure:
            for name, value in claim.constants.items():
                script.define(name, language.literal(value), np.shape(value))
            for name, step in claim.steps.items():
                script.step(name, step)
            script.verdict(claim.measure, claim.low, claim.high)
        body = "\n".join(script.lines)
        body = "\n".join([*loads, *self._prelude(body), "", body]).strip()
        if claim.seconds is not None:
            seconds = math.ceil(claim.seconds + LAUNCH_SECONDS + language.compile_seconds)
            body = language.deadline.format(body=body, seconds=seconds)
        python_remarks = as_comment(f"{TITLE}\n{comment}").split("\n")
        remarks = (language.comment + line[len("#") :] for line in python_remarks)
        return "\n".join([*remarks, "", body, ""])

    def _template(self, implementation: str, method: str) -> str:
        """A method's template, with the source that builds its objects in place of {dist} and {other}."""
        binding = self.bindings[implementation]
        other = re.sub(r"\{(\w+)\}", rf"{{{OTHER}\1}}", binding.build)
        return fill(binding.templates[method], dist=binding.build, other=other)

    def _prelude(self, body: str) -> Iterator[str]:
        """Yield the library's setup, and the definitions of the language's helpers that `body` calls."""
        if self.runtime.setup:
            yield self.runtime.setup.strip()
        yield from (
            text for name, text in self.language.helpers.items() if re.search(rf"\b{name}\.?\(", body)
        )

    def _converted(
        self, implementation: str, texts: Mapping[str, str], counts: bool = True
    ) -> dict[str, str]:
        """Source that converts inputs from floats and flat arrays to the library's integers and matrices."""
        layout = self.layouts[implementation]
        forms = dict.fromkeys(layout.whole if counts else (), self.language.to_integer)
        for name, domain in layout.parameters.items():
            if isinstance(domain, Covariance) or getattr(domain, "form", "") == "covariance":
                forms[name] = forms[OTHER + name] = self.language.matrix
        return {name: forms.get(name, "{0}").format(text) for name, text in texts.items()}

    def _at_points(self, template: str, texts: dict[str, str], points: str, entries: str, each: bool) -> str:
        """Source that evaluates a template at all of `points`, in one call if it can and else in a loop.

        `entries` is the source for the length of one point, or empty if points are scalars. `each` forces the
        loop.
        """
        if self.language.vectorised and not (entries or each):
            return fill(template, **texts, x=points)
        loop = self.language.each_event if entries else self.language.each_point
        return loop.format(points=points, k=entries, body=fill(template, **texts, x="point"))

    def _function(self, implementation: str, method: str) -> str:
        """The function that the server runs for a request.

        It takes the list `a` of the request's arrays. There is one for each input, and then one that holds
        the points or the number of draws. A scalar arrives as an array of one entry.
        """
        language, layout = self.language, self.layouts[implementation]
        template, names = self._template(implementation, method), self.inputs(implementation, method)
        *arrays, last = (language.argument.format(i + language.first_index) for i in range(len(names) + 1))
        first_entry, kinds = f"[{language.first_index}]", expressions.kinds(layout.parameters)
        texts, vectors = {}, []
        for name, array in zip(names, arrays, strict=True):
            if kinds.get(name.removeprefix(OTHER)) == "vector":
                texts[name] = array
                vectors.append(array)
            else:
                texts[name] = array + first_entry
        texts = self._converted(implementation, texts)
        if method == "sample":
            size = language.to_integer.format(last + first_entry)
            body = language.flatten.format(fill(template, **texts, size=size))
        elif method in POINTWISE:
            if layout.event is None:  # A point is as long as the first parameter that is a vector.
                entries = language.operations["size"].format(vectors[0])
            else:
                entries = str(math.prod(layout.event)) if layout.event else ""
            body = self._at_points(template, texts, last, entries, each=False)
        else:
            gives_array = METHODS[method].event_axes and layout.event != ()
            form = language.flatten if gives_array else language.vector
            body = form.format(fill(template, **texts))
        return language.function.format("a", body)

    def _evaluation(self, call: Call) -> str:
        """An expression for the call's answer, which is flat unless it is a scalar."""
        language, layout = self.language, self.layouts[call.implementation]
        template = self._template(call.implementation, call.method)
        texts = self._converted(
            call.implementation, {k: language.literal(v) for k, v in values_of(call).items()}
        )
        shape, event = layout.answer_shape(call), layout.event_shape(call)
        if call.method == "sample":
            single = len(call.seeds) * call.repeats == 1
            return (language.stream if single else language.streams).format(
                seeds=language.vector.format(", ".join(map(str, call.seeds))),
                seeding=fill(self.runtime.seed, seed=str(call.seeds[0]) if single else "seed"),
                repeats=call.repeats,
                body=language.flatten.format(fill(template, **texts, size=str(call.size))),
            )
        if call.x is None:
            return language.flatten.format(fill(template, **texts)) if shape else fill(template, **texts)
        if not shape:
            return fill(template, **texts, x=language.literal(call.x))
        entries = str(math.prod(event)) if event else ""
        return self._at_points(template, texts, language.literal(call.x), entries, call.each)

    def _abridged(self, value: Any) -> str:
        """A value for a reader, in decimals and cut short if it is long."""
        array = np.asarray(value, dtype=float)
        is_long = array.size > SHOWN_ENTRIES + 1
        numbers = (array.ravel()[:LEADING_ENTRIES] if is_long else array.ravel()).tolist()
        texts = [shortest(v) if math.isfinite(v) else self.language.number(v) for v in numbers]
        if array.ndim == 0:
            return texts[0]
        return self.language.vector.format(", ".join([*texts, "..."] if is_long else texts))
