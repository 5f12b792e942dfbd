"""Opens a user's code: a file, a module, or objects that exist only in this process."""

from __future__ import annotations

import contextlib
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from distcheck.declare import constants, loading
from distcheck.declare.decorators import DECLARED, Declaration, Example
from distcheck.domains import Params, Support
from distcheck.errors import UsageError, unknown
from distcheck.libraries import BUILT_ON
from distcheck.model.implementation import Implementation
from distcheck.targets.python import binder, discovery, posterior
from distcheck.targets.python.clock import Clock
from distcheck.targets.python.opening import Opened, Opener, versions
from distcheck.targets.python.plain import adapter_of
from distcheck.targets.python.tracing import Tracer
from distcheck.targets.target import TargetSpec


class DeclarationOpener(Opener):
    def __init__(self, spec: TargetSpec, clock: Clock) -> None:
        super().__init__(spec, clock)
        self._declarations: dict[str, Declaration] = {}
        self._may_leave_out = False
        self._left_out: dict[str, str] = {}
        self._notes: list[str] = []

    def read(self) -> tuple[list[Implementation], bool]:
        """What is declared, and whether importing it has extended the catalog or the checks."""
        for declaration in self._selected(self._found()):
            with self._leaving_out(declaration.name):
                self._declarations[declaration.name] = binder.with_parameters(declaration)
        extends = "distcheck.catalog" in sys.modules or "distcheck.checks" in sys.modules
        return [declaration.implementation for declaration in self._declarations.values()], extends

    def open(self, prepared: dict[str, Example]) -> Opened:
        if not (self._declarations or self._left_out):
            self.read()
        for name, declaration in list(self._declarations.items()):
            with self._leaving_out(name):
                bound = self._bound(declaration, prepared[name])
                self._declarations[name] = replace(declaration, implementation=bound)
        if not self._declarations:
            name, why = next(iter(self._left_out.items()))
            raise UsageError(f"no distribution of {self.spec.source} can be audited. Of {name}: {why}")
        return Opened(
            {name: declaration.implementation for name, declaration in self._declarations.items()},
            versions({name: name for name in BUILT_ON if name in sys.modules}),
            tuple(self._notes),
            dict(sorted(self._left_out.items())),
        )

    def support(self, name: str, params: Params) -> Support:
        return binder.support_of(self._declarations[name], params)

    def numbers(self, name: str, params: Params) -> list[float]:
        declaration = self._declarations[name]
        if declaration.implementation.posterior:
            return []  # Its only parameter is the number of a data set, for which no value is special.
        return binder.numbers_of(declaration, params, self.clock)

    def tracer(self) -> Tracer | None:
        declarations = self._declarations.values()
        if any(each.in_a_package for each in declarations):
            return None
        return Tracer(
            {d.name: constants.code_in(d.subject, d.mapped, d.implementation.unknown) for d in declarations}
        )

    def _found(self) -> list[Declaration]:
        """What the user has declared or, failing that, the distributions that we can recognise."""
        spec = self.spec
        if spec.objects:
            return [discovery.declaration_for(subject) for subject in spec.objects]
        scope = vars(loading.load(spec.source))
        found = [declaration for declaration in DECLARED if declaration.scope is scope]
        if missing := tuple({*spec.only} - {declaration.name for declaration in found}):
            found += discovery.declarations_in(scope, missing)
        if found:
            return found
        found, is_package = discovery.declarations_in(scope), "__path__" in scope
        if not found:
            raise UsageError(
                f"{spec.source} declares nothing, and holds no distribution of SciPy, torch or NumPyro: "
                'decorate a class, as with @distcheck.implements("Gamma")'
            )
        self._may_leave_out = not spec.only and (is_package or not loading.is_path(spec.source))
        return [form for each in found for form in discovery.in_every_form(each)] if is_package else found

    def _selected(self, found: list[Declaration]) -> list[Declaration]:
        spec, names = self.spec, [declaration.name for declaration in found]
        for name in spec.only:
            if name not in names:
                raise unknown(f"declaration in {spec.source}", name, names)
        selected = [declaration for declaration in found if not spec.only or declaration.name in spec.only]
        for name, times in Counter(declaration.name for declaration in selected).items():
            if times > 1:
                raise UsageError(
                    f"{spec.source} has {times} declarations named {name}: give each its own, with name="
                )
        return selected

    @contextlib.contextmanager
    def _leaving_out(self, name: str) -> Iterator[None]:
        """A class that cannot be audited ends the audit of a user's file, but not that of a whole module."""
        try:
            yield
        except UsageError as why:
            if not self._may_leave_out:
                raise
            self._declarations.pop(name, None)
            self._left_out[name] = str(why).removeprefix(f"{name}: ")

    def _bound(self, declaration: Declaration, example: Example) -> Implementation:
        """Bind the declaration and install its runner. The setup that is returned is a reproducer's."""
        spec, alias = self.spec, binder.alias_of(declaration)
        if declaration.implementation.posterior:
            bound, notes = posterior.bind(declaration, alias, self.clock)
            self._notes += notes
        else:
            bound = binder.bind(declaration, example, spec.dtype, self.clock)
        if spec.dtype not in (None, bound.dtype):
            raise UsageError(f"{bound.name} computes in {bound.dtype}: leave out --dtype {spec.dtype}")
        runtime = self.configured(bound.runtime, bound.dtype)
        names = {alias: declaration.subject, binder.FUNCTIONS: declaration.mapped}
        self.install([replace(bound, runtime=runtime)], self.set_up(runtime, names))
        imports = self._imports(declaration, alias)
        advice = f"# No other process can import the target: run this where {alias} is defined."
        setup = f"{imports or advice}\n{runtime.setup}"
        return replace(bound, runtime=replace(runtime, setup=setup, importable=bool(imports)))

    def _imports(self, declaration: Declaration, alias: str) -> str | None:
        """Statements with which a reproducer gets the declared object, if it can."""
        if self.spec.objects:
            if rebuilt := adapter_of(declaration.subject).rebuilt(declaration.subject, alias):
                return rebuilt
            if not loading.is_in_a_file(declaration):
                return None
        return loading.import_source(declaration, alias, binder.FUNCTIONS)
