"""Targets in other languages, which are programs that speak the line protocol of docs/other-languages.md.

`ExecTarget` runs a user's own program, which lists what it implements in the *greeting* that it prints first.
`LibraryTarget` audits a library such as R's. For that we write the program ourselves, as a *server* that is
generated from the library's table of calls in `libraries/`.
"""

from __future__ import annotations

import functools
import os
import shlex
import shutil
import tempfile
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from distcheck.domains import Params, Support
from distcheck.errors import UsageError
from distcheck.libraries import library_named
from distcheck.model.calls import Call, CallFailed, Claim, Crashed, Killed, Stalled, Unsupported
from distcheck.targets.protocol import expressions, script, spelling
from distcheck.targets.protocol.calls import OTHER, Layout
from distcheck.targets.protocol.greeting import Greeting, parameters_of
from distcheck.targets.protocol.languages.javascript import JAVASCRIPT
from distcheck.targets.protocol.languages.julia import JULIA
from distcheck.targets.protocol.languages.r import R
from distcheck.targets.protocol.languages.translate import Untranslatable
from distcheck.targets.protocol.languages.writer import Writer
from distcheck.targets.protocol.program import Program
from distcheck.targets.target import Target, TargetSpec

LANGUAGES = {language.name: language for language in (R, JAVASCRIPT, JULIA)}
START_SECONDS = 20.0
"""How long a user's program has for its greeting."""
LIBRARY_START_SECONDS = 600.0
"""How long a library's server has. It is long because a package may be compiled when it is first loaded."""
NO_BINDING = "distcheck has no binding for it"
"""The reason for leaving out a library's distribution, if its table has neither calls nor a reason for it."""


@functools.cache
def writer(name: str) -> Writer:
    return Writer(LANGUAGES[library_named(name).runtime.language], library_named(name))


def split_command(command: str) -> list[str]:
    """The words of a command, as a POSIX shell finds them. Raises ValueError if a quote is not closed."""
    lexer = shlex.shlex(command, posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    if os.sep == "\\":  # On Windows a backslash separates folders, and so cannot escape anything.
        lexer.escape = ""
    return list(lexer)


def open_target(spec: TargetSpec) -> Target:
    """The running target for a library in another language, or for exec:COMMAND."""
    if spec.python:
        raise UsageError(f"--python does not apply to {spec.source}, which is not a Python target")
    if spec.device not in (None, "cpu"):
        raise UsageError(f"--device {spec.device} does not apply to {spec.source}, which runs on the CPU")
    target = ExecTarget(spec.source) if spec.source.startswith("exec:") else LibraryTarget(spec)
    if spec.dtype:
        chosen = {name: each for name, each in target.implementations.items() if each.dtype == spec.dtype}
        if not chosen:
            target.close()
            raise UsageError(f"--dtype {spec.dtype} does not apply to {spec.source}, which has nothing in it")
        target.implementations, target.dtype = chosen, spec.dtype
    return target


class ProtocolTarget(Target):
    """Runs a program and makes calls into it. After a hang or a crash, the next call starts it again."""

    _layouts: Mapping[str, Layout]

    def __init__(self, source: str, command: Sequence[str], env: Mapping[str, str] | None, limit: float):
        self._command, self._env, self._start_limit = command, env, limit
        self._program: Program | None = None
        self._called: set[tuple[str, str]] = set()
        """The implementations and methods that have been called since the program last started."""
        self._compile_seconds = 0.0
        """The extra time for the first call of each, in a language that compiles a function at first use."""
        try:
            _, self._greeting = self._start()
        except BaseException as error:
            self.close()
            if isinstance(error, CallFailed | UsageError):
                raise UsageError(f"{source} did not start: {' '.join(str(error).split())}") from None
            raise
        self.dtype, self.versions = self._greeting.dtype, self._greeting.versions

    @abstractmethod
    def _method_and_inputs(self, call: Call) -> tuple[str, Sequence[str]]:
        """The program's word for the call's method, and the inputs that it takes, in order."""

    def support(self, implementation: str, params: Params) -> Support:
        try:
            return expressions.support(str(self.implementations[implementation].support), params)
        except UsageError as error:
            raise UsageError(f"the support of {implementation} fails at {params}: {error}") from None

    def _start(self) -> tuple[Program, Greeting]:
        self._stop()
        try:
            self._program = Program(self._command, self._env)
        except OSError as error:
            raise Crashed(f"cannot run {self._command[0]}: {error.strerror}") from None
        return self._program, self._program.greet(self._start_limit)

    def _stop(self) -> None:
        if self._program:
            self._program.close()
            self.restarts += 1
            self.memory_restarts += self._program.too_large
        self._program = None
        self._called.clear()

    def close(self) -> None:
        self._stop()

    def call(self, call: Call, limit: float) -> Any:
        try:
            return self._call_once(call, limit)
        except Killed:  # The machine may have run out of memory, so only a second death counts.
            return self._call_once(call, limit)

    def _call_once(self, call: Call, limit: float) -> Any:
        if call.batch or call.observe or call.method not in self.implementations[call.implementation].methods:
            raise Unsupported("the line protocol has no such call")
        program = self._program
        try:
            if not (program and program.alive):
                program, _ = self._start()
        except (CallFailed, UsageError) as error:
            self._stop()
            raise Crashed(f"the program did not start again: {error}") from None
        function, layout = (call.implementation, call.method), self._layouts[call.implementation]
        compiling = 0.0 if function in self._called else self._compile_seconds
        self._called.add(function)
        try:
            numbers = program.ask(layout.requests(call, *self._method_and_inputs(call)), limit + compiling)
        except (Crashed, Stalled):
            self._stop()
            raise
        finally:
            self.seconds = max(program.seconds - compiling, 0.0) if self._program else limit
            if program.has_outgrown_limit():
                self._stop()
        return numbers.reshape(layout.answer_shape(call))

    def _python_script(self, launcher: str, claim: Claim, comment: str) -> tuple[str, str]:
        """A reproducer in Python that talks to the program. `launcher` is the source that starts it."""
        records = {
            name: script.record_for(
                launcher, self._layouts[call.implementation], call, *self._method_and_inputs(call)
            )
            for name, call in {**claim.calls, **claim.functions}.items()
        }
        return "python", script.script(records, claim, comment)


class ExecTarget(ProtocolTarget):
    """A user's program, which says itself what it implements."""

    def __init__(self, source: str) -> None:
        try:
            command = split_command(source.removeprefix("exec:"))
        except ValueError as error:
            raise UsageError(f"cannot read the command in {source}: {str(error).lower()}") from None
        if not command:
            raise UsageError("exec: needs a command after it, as in exec:./sampler")
        self._directory = os.getcwd()
        super().__init__(source, command, env=None, limit=START_SECONDS)
        if not self._greeting.implementations:
            self.close()
            raise UsageError(f"{source} has no line 'implements NAME FAMILY METHOD...' in its greeting")
        self.name, self.notes = self._greeting.name, tuple(self._greeting.notes)
        self.implementations = self._greeting.implementations
        self._layouts = {name: Layout.of(each) for name, each in self.implementations.items()}
        self.left_out = {
            name: reason or "the program does not offer it"
            for name, reason in self._greeting.members.items()
            if name not in self.implementations
        }

    def _method_and_inputs(self, call: Call) -> tuple[str, Sequence[str]]:
        parameters = parameters_of(self.implementations[call.implementation])
        others = [OTHER + name for name in parameters] if call.method == "kl" else []
        return self._greeting.words[call.implementation][call.method], [*parameters, *others]

    def _in_own_language(self, call: Call) -> str | None:
        """The call as the program's own language spells it, if the greeting said how."""
        template = self.implementations[call.implementation].templates.get(call.method)
        if not template:
            return None
        return spelling.in_own_language(template, self._layouts[call.implementation], call)

    def show(self, call: Call) -> str:
        if text := self._in_own_language(call):
            return text
        method, _ = self._method_and_inputs(call)
        return spelling.in_neutral_notation(method, call)

    def reproducer(self, claim: Claim, comment: str) -> tuple[str, str]:
        native = [text for text in map(self._in_own_language, claim.calls.values()) if text]
        if native:
            comment = "\n".join([comment, "In the program's own language:", *dict.fromkeys(native)])
        launcher = script.launcher(self._command, self._directory, claim.seconds)
        return self._python_script(launcher, claim, comment)


class LibraryTarget(ProtocolTarget):
    """A library in another language, behind a server that we write into a temporary folder."""

    def __init__(self, spec: TargetSpec) -> None:
        self.name = name = spec.source
        self._writer = writer(name)
        language, library = self._writer.language, self._writer.library
        program = shutil.which(language.command[0])
        if not program:
            raise UsageError(f"{name} needs {language.command[0]}, which is not on PATH: {language.install}")
        self._folder = tempfile.TemporaryDirectory(prefix="distcheck-", ignore_cleanup_errors=True)
        server = Path(self._folder.name, language.server)
        server.write_text(self._writer.server(), encoding="utf-8")
        # A runtime that is killed leaves its temporary files, and idle threads would count as CPU time.
        env = {**os.environ, "TMPDIR": self._folder.name, "OPENBLAS_NUM_THREADS": "1"}
        super().__init__(name, [program, *language.command[1:], str(server)], env, LIBRARY_START_SECONDS)
        self._compile_seconds = language.compile_seconds
        missing = [package for package in library.packages if package not in self.versions]
        self.notes = (
            *library.notes,
            *(f"{package} is not installed, so it was not audited." for package in missing),
        )
        self.implementations = {
            binding.name: replace(binding, dtype=self.dtype, runtime=library.runtime)
            for binding in (*library.bindings, *(library.others if spec.whole else ()))
            if binding.requires not in missing
        }
        self._layouts = self._writer.layouts
        unbound = library.unbound(self._greeting.members) if spec.whole else []
        self.left_out = {member: library.reasons.get(member, NO_BINDING) for member in unbound}

    def _method_and_inputs(self, call: Call) -> tuple[str, Sequence[str]]:
        return call.method, self._writer.inputs(call.implementation, call.method)

    def show(self, call: Call) -> str:
        return self._writer.show(call)

    def reproducer(self, claim: Claim, comment: str) -> tuple[str, str]:
        """A script in the library's language or, failing that, one in Python that starts a server."""
        language = self._writer.language
        try:
            return language.name, self._writer.reproducer(claim, comment)
        except Untranslatable:
            calls = [*claim.calls.values(), *claim.functions.values()]
            used = dict.fromkeys((call.implementation, call.method) for call in calls)
            seconds = None if claim.seconds is None else claim.seconds + language.compile_seconds
            source = self._writer.server(used)
            launcher = script.server_launcher(language.command, language.server, source, seconds)
            return self._python_script(launcher, claim, comment)

    def close(self) -> None:
        super().close()
        self._folder.cleanup()
