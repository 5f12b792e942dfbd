"""Writes the templates that may call a member, from its signature. Only a trial tells which of them works."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from distcheck.declare.inspection import VALUES
from distcheck.discovery import vocabulary as words
from distcheck.discovery.records import Argument, Member
from distcheck.discovery.trying.parameters import Parameter, is_random_source, point_of, size_of
from distcheck.discovery.trying.probe import Probe
from distcheck.discovery.vocabulary import spelling
from distcheck.model.methods import METHODS

INTEGER_SEED = "int({rng}.integers(2**31))"
GENERATORS = ("{rng}", f"np.random.RandomState({INTEGER_SEED})", INTEGER_SEED)
"""The sources of randomness that are tried for an argument such as `rng`. A `seed` gets them in reverse."""
LOGS = {"pdf": "logpdf", "cdf": "logcdf", "sf": "logsf"}
UPPER = {"cdf": "sf", "ppf": "isf"}
"""The method that another one becomes with a flag for the log, or for the upper tail."""


class Spelled(NamedTuple):
    """One way to get a method from a member."""

    method: str
    template: str
    member: Member
    ambiguous: bool
    """Whether only its values can show that it is this method."""
    by_flag: bool = False


def call_text(
    function: str, arguments: Sequence[Argument], given: Mapping[str, str], by_position: bool = False
) -> str | None:
    """A call with these values, or None if it would lack an argument.

    Points and sizes go by position. With `by_position`, so does every value that can.
    """
    parts: list[str] = []
    skipped = False
    for argument in arguments:
        value = given.get(argument.name)
        if value is None:
            if argument.required:
                return None
            skipped = True
        elif argument.by_position and not skipped and not any("=" in part for part in parts):
            is_plain = by_position or not argument.by_keyword or value in ("{x}", "{size}", "{other}")
            needs_position = any(not later.by_keyword and later.name in given for later in arguments)
            parts.append(value if is_plain or needs_position else f"{argument.name}={value}")
        elif argument.by_keyword:
            parts.append(f"{argument.name}={value}")
        else:
            return None
    return f"{function}({', '.join(parts)})"


def call_texts(function: str, arguments: Sequence[Argument], given: Mapping[str, str]) -> list[str]:
    """The call with keywords and then without, since a decorator may not pass on the names that it shows."""
    texts = (call_text(function, arguments, given, by_position) for by_position in (False, True))
    return [*dict.fromkeys(text for text in texts if text)]


class Speller:
    """Writes the templates of a candidate, for one choice of its parameters."""

    def __init__(self, probe: Probe, parameters: Sequence[Parameter]) -> None:
        self._probe, self._constructor = probe, probe.candidate.constructor
        self._parameters = parameters
        self._names = [each.argument.name for each in parameters]
        self.build = self._build({}) if self._constructor is not None else ""
        """The template of the object. It is empty if there is none, and None if none can be written."""

    def _values_for(self, arguments: Sequence[Argument]) -> dict[str, str]:
        """The template of each of these arguments that takes parameters, or that has to be turned off."""
        given = {each.argument.name: f"{{{each.name}}}" for each in self._parameters if not each.packed}
        packed = ", ".join(f"{{{each.name}}}" for each in self._parameters if each.packed)
        for argument in arguments:
            if argument.variadic:
                if rest := self._taken_by_a_variadic(arguments):
                    given[argument.name] = ", ".join(f"{{{each.name}}}" for each in rest)
            elif spelling(argument.name) in words.PACKED and (packed or argument.required):
                given[argument.name] = f"np.array([{packed}])"
            elif spelling(argument.name) in words.DISPLAY_FLAGS and argument.default == "true":
                given[argument.name] = "False"
        return {each.name: given[each.name] for each in arguments if each.name in given}

    def _taken_by_a_variadic(self, arguments: Sequence[Argument]) -> list[Parameter]:
        """If these arguments have a `*params`, the parameters that no other argument takes."""
        if not any(each.variadic for each in arguments):
            return []
        named = {each.name for each in (*arguments, *(self._constructor or ()))}
        return [each for each in self._parameters if each.argument.name not in named]

    def _build(self, sources: Mapping[str, str]) -> str | None:
        arguments = self._constructor or ()
        needed = {
            each.name: "np.random.default_rng(0)"
            for each in arguments
            if each.required and is_random_source(each)
        }
        return call_text("{subject}", arguments, self._values_for(arguments) | needed | dict(sources))

    def spell(self, member: Member) -> Iterator[Spelled]:
        owner = "{subject}" if self._constructor is None else "{dist}"
        function, method = f"{owner}.{member.name}", member.method
        if member.arguments is None:
            if member.name not in self._names:
                yield Spelled(method, function, member, member.ambiguous)
            return
        arguments, given = member.arguments, self._values_for(member.arguments)
        in_constructor = {each.name for each in self._constructor or ()}
        given = {name: value for name, value in given.items() if name not in in_constructor}
        # A function that lacks an optional parameter of the others may describe only the standard law.
        taken = {*given, *in_constructor, *(p.argument.name for p in self._taken_by_a_variadic(arguments))}
        lacking = [each for each in self._parameters if not each.packed and each.argument.name not in taken]
        ambiguous = member.ambiguous or any(method not in VALUES or not p.argument.required for p in lacking)
        if method == "sample":
            yield from (Spelled(method, each, member, ambiguous) for each in self._samplers(member, given))
            return
        if method not in VALUES:
            if not (point := point_of(member, [*given])):
                return
            given[point.name] = "{other}" if METHODS[method].role == "kl" else "{x}"
        for variant, flags in _flagged(method, arguments, self._names):
            for template in call_texts(function, arguments, given | flags):
                yield Spelled(variant, template, member, ambiguous, by_flag=bool(flags))

    def _sources_for(self, argument: Argument) -> list[str]:
        name, probe = spelling(argument.name), self._probe
        is_key = argument.name in probe.key_names or "Key" in argument.annotation
        keys = [probe.key] if probe.key and is_key else []
        return [*keys, *(GENERATORS[::-1] if name in words.SEEDS else GENERATORS)]

    def _samplers(self, member: Member, given: Mapping[str, str]) -> Iterator[str]:
        arguments = member.arguments or ()
        size = size_of(member, [*given])
        source = next(filter(is_random_source, arguments), None)
        in_constructor = None if source else next(filter(is_random_source, self._constructor or ()), None)
        taker = source or in_constructor
        for value in self._sources_for(taker) if taker else [""]:
            owner: str | None = "{subject}" if self._constructor is None else "{dist}"
            if in_constructor:
                owner = self._build({in_constructor.name: value})
            values = {**given, source.name: value} if source else given
            if owner and size:
                counts = ("{size}", "({size},)")
                for count in counts[::-1] if "shape" in size.name else counts:
                    yield from call_texts(f"{owner}.{member.name}", arguments, {**values, size.name: count})
            elif owner and (call := call_text(f"each.{member.name}", arguments, values)):
                # The object and the generator are made once, and each call then gives one draw.
                if source and value != "{rng}" and source.name not in words.SEEDS and value != INTEGER_SEED:
                    continue
                if in_constructor:
                    yield f"[{call} for each in [{owner}] * {{size}}]"
                else:
                    yield f"[{call.replace('each', owner, 1)} for _ in range({{size}})]"


def _flagged(
    method: str, arguments: Sequence[Argument], parameters: Sequence[str]
) -> Iterator[tuple[str, dict[str, str]]]:
    """The method itself, and those that flags such as `log=True` or `lower_tail=False` make of it."""
    yield method, {}
    log, upper = {}, {}
    for argument in arguments:
        name = spelling(argument.name)
        if argument.name in parameters:
            continue
        if name in words.LOG_FLAGS and argument.default == "false":
            log = {argument.name: "True"}
        elif name in words.LOWER_FLAGS and argument.default == "true":
            upper = {argument.name: "False"}
        elif name in words.UPPER_FLAGS and argument.default == "false":
            upper = {argument.name: "True"}
    if log and method in LOGS:
        yield LOGS[method], log
    if upper and method in UPPER:
        yield UPPER[method], upper
        if log and UPPER[method] in LOGS:
            yield LOGS[UPPER[method]], upper | log
