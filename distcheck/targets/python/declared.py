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
from distcheck.declare.decorators import DECLARED, Declaration, Example
from distcheck.domains import Params, Support
from distcheck.errors import UsageError, described, unknown
from distcheck.libraries import BUILT_ON
from distcheck.model.implementation import Implementation
from distcheck.targets.python import binder, discovery, kernel, posterior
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
    binds it.
    """

    def __init__(self, spec: TargetSpec, clock: Clock) -> None:
        super().__init__(spec, clock)
        self._declarations: dict[str, Declaration] = {}
        self._may_leave_out = False
        """Whether a class that cannot be audited is skipped with its reason, instead of ending the audit."""
        self._left_out: dict[str, str] = {}
        self._notes: list[str] = []

    def read(self) -> tuple[list[Implementation], bool]:
        """The declared implementations, and whether the code may have added families or checks of its own."""
        found, self._may_leave_out = self._find_declarations()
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
        if any(each.in_a_package for each in declarations):
            return None
        return Tracer(
            {d.name: constants.code_in(d.subject, d.mapped, d.implementation.unknown) for d in declarations}
        )

    def _find_declarations(self) -> tuple[list[Declaration], bool]:
        """What the user has declared or, failing that, the distributions that we recognise by their classes.

        The second value says whether some may be left out. That is so only if the user named a package or
        an importable module, and did not pick any of its classes by decorator or by name.
        """
        spec = self.spec
        if spec.objects:
            return [discovery.declaration_for(subject) for subject in spec.objects], False
        scope = vars(loading.load(spec.source))
        declared = [declaration for declaration in DECLARED if declaration.scope is scope]
        if missing := tuple({*spec.only} - {declaration.name for declaration in declared}):
            declared += discovery.declarations_in(scope, only=missing)
        if declared:
            return declared, False
        recognised, is_package = discovery.declarations_in(scope), "__path__" in scope
        if not recognised:
            raise UsageError(
                f"{spec.source} declares nothing, and holds no distribution of SciPy, torch or NumPyro: "
                'decorate a class, as with @distcheck.implements("Gamma")'
            )
        if is_package:
            recognised = [form for each in recognised for form in discovery.in_every_form(each)]
        may_leave_out = not spec.only and (is_package or not loading.is_path(spec.source))
        return recognised, may_leave_out

    def _selected(self, found: list[Declaration]) -> list[Declaration]:
        """The declarations that the user asked for by name, or else all. Each must have a name of its own."""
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
    def _leaving_out_on_error(self, name: str) -> Iterator[None]:
        """A class that cannot be audited ends the audit of a user's file, but not that of a whole module."""
        try:
            yield
        except (Exception, SystemExit) as error:  # Inspecting a class runs its code, which may do anything.
            is_explained = isinstance(error, UsageError)
            why = str(error) if is_explained else f"{name}: inspecting it raised {described(error)}"
            if not self._may_leave_out:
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
