"""Opens a user's code as a target: a file, a module, or objects that exist only in this process.

A *declaration* is a class or a function of the user's, with what a decorator such as `implements` said of it.
To *bind* one is to find its methods, and to write the template of source that calls each.
"""

from __future__ import annotations

import contextlib
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from distcheck.declare import constants, loading
from distcheck.declare.decorators import DECLARED, Declaration, Example, declaration_of
from distcheck.discovery.records import Discovered
from distcheck.domains import Params, Support
from distcheck.errors import UsageError, described, unknown
from distcheck.libraries import BUILT_ON
from distcheck.model.implementation import Implementation
from distcheck.targets.python import binder, kernel, posterior, subjects
from distcheck.targets.python.clock import Clock
from distcheck.targets.python.opening import Opened, Opener, versions
from distcheck.targets.python.plain import adapter_of
from distcheck.targets.python.tracing import Tracer
from distcheck.targets.target import TargetSpec

MOST_REASONS = 10
"""If no class of a package can be audited, the message says why for so many of them."""


class DeclarationOpener(Opener):
    """Opens a user's code in two steps, because the worker process cannot load the catalog of families.

    `read` imports the code and returns what it declares. The auditing process checks that against the
    catalog, and passes example parameters for each declaration to `open`, which builds an object at those and
    binds it. Before both, it asks what is `undeclared`, and has us `adopt` what discovery made of that.
    """

    def __init__(self, spec: TargetSpec, clock: Clock) -> None:
        super().__init__(spec, clock)
        self._declarations: dict[str, Declaration] = {}
        self._discovered = spec.discovered
        self._left_out: dict[str, str] = {}
        self._notes: list[str] = []

    def undeclared(self) -> tuple[str, ...] | None:
        """What discovery has to find: these names, everything if there are none, or nothing if it is None."""
        declared, spec = self._declared(), self.spec
        if spec.objects:
            return () if len(declared) < len(spec.objects) else None
        if missing := tuple(sorted({*spec.only} - {declaration.name for declaration in declared})):
            return missing
        return None if declared else ()

    def adopt(self, discovered: Discovered) -> None:
        self._discovered = discovered

    def read(self) -> tuple[list[Implementation], bool]:
        """The declared implementations, and whether the code may have added families or checks of its own."""
        found = self._declared()
        if self._discovered:
            self._left_out |= self._discovered.left_out
            for draft in self._discovered.drafts:
                with self._leaving_out_on_error(draft.name):
                    found.append(subjects.declared(draft, self.spec))
        for declaration in self._selected(found):
            with self._leaving_out_on_error(declaration.name):
                self._declarations[declaration.name] = binder.with_parameters(declaration)
        # A worker never imports these two packages itself, so in a worker only the user's code can have.
        extends = "distcheck.catalog" in sys.modules or "distcheck.checks" in sys.modules
        return [declaration.implementation for declaration in self._declarations.values()], extends

    def open(self, prepared: dict[str, Example]) -> Opened:
        """Bind every declaration at its example parameters, which `prepared` has by name."""
        if not (self._declarations or self._left_out):  # A worker that replaces a lost one is sent no `read`.
            self.read()
        for name, declaration in list(self._declarations.items()):
            with self._leaving_out_on_error(name):
                bound = self._bind_and_install(declaration, prepared[name])
                self._declarations[name] = replace(declaration, implementation=bound)
        if not self._declarations:
            reasons = [f"{name}: {why}" for name, why in self._left_out.items()]
            listed = "\n  ".join(reasons[:MOST_REASONS])
            raise UsageError(f"no distribution of {self.spec.source} can be audited:\n  {listed}")
        return Opened(
            {name: declaration.implementation for name, declaration in self._declarations.items()},
            versions({name: name for name in BUILT_ON if name in sys.modules}),
            tuple(self._notes),
            dict(sorted(self._left_out.items())),
        )

    def support(self, name: str, params: Params) -> Support:
        return binder.support_of(self._declarations[name], params)

    def numbers(self, name: str, params: Params) -> list[float]:
        """The numbers in the user's code, which the search tries because the code may branch at them."""
        declaration = self._declarations[name]
        if declaration.implementation.posterior:
            return []  # Its only parameter is the number of a data set, for which no value is special.
        return binder.numbers_of(declaration, params, self.clock)

    def tracer(self) -> Tracer | None:
        """A tracer that records which of the user's lines run. A whole package is not traced."""
        declarations = self._declarations.values()
        if self._discovered and self._discovered.is_package:
            return None
        return Tracer(
            {
                each.name: constants.code_in(binder.code_of(each), each.mapped, each.implementation.unknown)
                for each in declarations
            }
        )

    def _declared(self) -> list[Declaration]:
        """What the user has declared."""
        if self.spec.objects:
            return [declaration_of(each) for each in self.spec.objects if subjects.is_declared(each)]
        scope = vars(loading.load(self.spec.source))
        return [declaration for declaration in DECLARED if declaration.scope is scope]

    def _selected(self, found: list[Declaration]) -> list[Declaration]:
        """The declarations that the user asked for by name, or else all. Each must have a name of its own."""
        spec, names = self.spec, [declaration.name for declaration in found]
        for name in spec.only:
            if name in self._left_out:
                raise UsageError(f"{name} cannot be audited: {self._left_out[name]}")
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
    def _leaving_out_on_error(self, name: str) -> Iterator[None]:
        """A class that cannot be audited ends the audit if a user declared it, but not if we found it."""
        try:
            yield
        except (Exception, SystemExit) as error:  # Inspecting a class runs its code, which may do anything.
            is_explained = isinstance(error, UsageError)
            why = str(error) if is_explained else f"{name}: inspecting it raised {described(error)}"
            drafts = self._discovered.drafts if self._discovered else ()
            if self.spec.only or self.spec.objects or all(draft.name != name for draft in drafts):
                raise UsageError(why) from None
            self._declarations.pop(name, None)
            self._left_out[name] = why.removeprefix(f"{name}: ")

    def _bind_and_install(self, declaration: Declaration, example: Example) -> Implementation:
        """Bind the declaration, make it ready for calls in this process, and return its completed record.

        Here the user's object is put straight into the namespace of the templates. A reproducer has to import
        it instead, so the record that is returned has those imports in front of its runtime's setup.
        """
        spec, alias = self.spec, binder.alias_of(declaration)
        if declaration.implementation.kernel:
            bound = kernel.bind(declaration, alias, self.clock)
        elif declaration.implementation.posterior:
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
        """Statements with which a reproducer gets the declared object as `alias`, or None if it cannot."""
        if self.spec.objects:
            if rebuilt := adapter_of(declaration.subject).rebuilt(declaration.subject, alias):
                return rebuilt
            if not loading.is_in_a_file(declaration):
                return None
        return loading.import_source(declaration, alias, binder.FUNCTIONS)
