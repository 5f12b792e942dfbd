"""Lists the candidates of one module: its classes, objects and groups of functions that may be distributions.

A class or an object that derives from an adapted library is known by its type, and any other by the names of
its members. A *family* is something that takes parameters to make a distribution. That is a class in most
libraries, but in SciPy it may be an instance, as `stats.gamma` is.
"""

from __future__ import annotations

import contextlib
import inspect
import pkgutil
import re
import sys
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path
from types import ModuleType
from typing import Any

from distcheck.declare.inspection import class_of
from distcheck.discovery import vocabulary as words
from distcheck.discovery.finding import members
from distcheck.discovery.finding.signatures import arguments_of, documented_arguments
from distcheck.discovery.records import Argument, Candidate, Place, Survey
from distcheck.errors import UsageError, described
from distcheck.libraries import adapter_for, backends_in_use

FEWEST_SAMPLERS = 3
"""A class with so many methods that are named for families is a generator of random numbers."""
LONGEST_DOC = 4000


def is_library_distribution(name: str, value: Any) -> bool:
    """Whether a member of a module is a public distribution or family of a library, and no base class."""
    adapter = adapter_for(value)
    return bool(adapter and name[0] != "_" and name not in adapter.bases and adapter.is_distribution(value))


def survey(module: ModuleType, source: str, families: Collection[str]) -> Survey:
    """What a module holds. `source` is its name or its path, and `families` are the known spellings."""
    found = Survey(is_package=hasattr(module, "__path__"))
    own = _own_members(module)
    # Where a family is an instance, we skip its classes, which have the same code but lack the support.
    families_by_instance = [v for v in own.values() if not isinstance(v, type) and _is_library_family(v)]
    skipped = {id(base) for value in families_by_instance for base in type(value).__mro__}
    for name, value in own.items():
        if id(value) in skipped or inspect.isroutine(value):
            continue
        skipped.add(id(value))  # An object that has several names is audited once, under the first.
        try:
            inside = candidates_of(name, value, Place(source, name), families, found.is_package)
            found.candidates += [_identified(each, name, value) for each in inside]
        except (Exception, SystemExit) as error:  # Inspecting a class runs its code, which may do anything.
            is_explained = isinstance(error, UsageError)
            why = str(error) if is_explained else f"inspecting it raised {described(error)}"
            found.left_out[name] = why.removeprefix(f"{name}: ")
    found.candidates = [*_without_twins(found.candidates, own), *_functions(module, own, source, families)]
    if found.is_package:
        found.submodules = [*_submodules(module, families)]
    for backend in backends_in_use():
        found.key_names, found.key = backend.key_names, backend.key
    return found


def _identified(candidate: Candidate, name: str, value: Any) -> Candidate:
    """The candidate with its identity. That is no address, since a new process may survey the next module."""
    kind = class_of(value)
    instance = () if value is kind else (name,)
    part = candidate.name.removeprefix(name)
    return replace(candidate, identity=(kind.__module__, kind.__qualname__, *instance, part))


def _is_library_family(value: Any) -> bool:
    adapter = adapter_for(value)
    return bool(adapter and adapter.is_distribution(value) and adapter.is_family(value))


def _own_members(module: ModuleType) -> dict[str, Any]:
    """The public members of a module, without those that it has only imported for its own use."""
    exported = [name for name in vars(module).get("__all__", ()) if isinstance(name, str)]
    for name in exported:  # A package may import its members only when they are asked for.
        with contextlib.suppress(Exception):
            vars(module).setdefault(name, getattr(module, name))
    package = module.__name__.partition(".")[0]

    def is_own(name: str, value: Any) -> bool:
        if adapter_for(value) and not _is_library_family(value):
            return True  # It is a distribution at given parameters, which this module has made.
        home = getattr(value, "__module__", None) if inspect.isroutine(value) else class_of(value).__module__
        home = getattr(inspect.getattr_static(value, "__wrapped__", None), "__module__", home)
        if not isinstance(home, str) or f"{home}.".startswith(f"{module.__name__}."):
            return True
        is_private = any(part.startswith("_") for part in home.split("."))
        in_package = home.partition(".")[0].lstrip("_") == package
        return in_package and (is_private or name in exported or hasattr(module, "__path__"))

    return {
        name: value
        for name, value in list(vars(module).items())
        if name.isidentifier() and name[0] != "_" and not inspect.ismodule(value) and is_own(name, value)
    }


def candidates_of(
    name: str, value: Any, place: Place, families: Collection[str], every_form: bool = False
) -> list[Candidate]:
    """The candidates in a class or an object. A generator of random numbers has one for each family."""
    if adapter_for(value):
        is_wanted = is_library_distribution(name, value)
        return _of_library(name, value, place, every_form) if is_wanted else []
    kind = class_of(value)
    public = [member for member in dir(kind) if member.isidentifier() and member[0] != "_"]
    methods = members.methods_of(value, public)
    calls_itself_one = any("distr" in base.__name__.lower() for base in kind.__mro__)
    if members.are_a_distribution(methods, calls_itself_one or members.family_spelling(name) in families):
        stated = _stated_names(value, needs_no_arguments=not _required(value))
        doc = f"{inspect.getdoc(value)}\n{inspect.getdoc(inspect.getattr_static(kind, '__init__'))}"[
            :LONGEST_DOC
        ]
        is_base = isinstance(value, type) and bool(type.__subclasses__(value))
        return [Candidate(name, place, _constructor(value, stated), methods, stated, doc, is_base=is_base)]
    groups = members.groups_of(value, public, families, are_samplers=False)
    if len(groups) < FEWEST_SAMPLERS or _required(value):
        return []
    constructor = (arguments_of(value) or ()) if isinstance(value, type) else None
    return [
        Candidate(f"{name}.{stem}", place, constructor, group, doc=_doc_of(value, group[0].name))
        for stem, group in groups.items()
    ]


def _doc_of(owner: Any, name: str) -> str:
    return (inspect.getdoc(getattr(owner, name)) or "")[:LONGEST_DOC]


def _required(value: Any) -> list[Argument]:
    return [each for each in (isinstance(value, type) and arguments_of(value)) or () if each.required]


def _stated_names(value: Any, needs_no_arguments: bool) -> tuple[str, ...] | None:
    """The names of its parameters, if a distribution has a member that lists them."""
    lists = [name for name in dir(class_of(value)) if members.bare_spelling(name) in words.PARAMETER_LISTS]
    for name in lists if needs_no_arguments else ():
        with contextlib.suppress(Exception):
            listed = getattr(value() if isinstance(value, type) else value, name)
            names = listed() if callable(listed) else listed
            # An index, as in "mu_0", only numbers the entries of a vector that has one.
            return tuple(re.sub(r"\W", "_", re.sub(r"_0$", "", str(each))) for each in names)
    return None


def _constructor(value: Any, stated: tuple[str, ...] | None) -> tuple[Argument, ...] | None:
    if not isinstance(value, type):
        return None
    arguments = arguments_of(value)
    if arguments is not None:
        return arguments
    documented = {each.name: each for each in documented_arguments(value)}
    if stated is None:
        return tuple(documented.values())
    return tuple(
        Argument(name, by_keyword=False, annotation=documented.get(name, Argument(name)).annotation)
        for name in stated
    )


def _of_library(name: str, value: Any, place: Place, every_form: bool) -> list[Candidate]:
    """A library's class or object and, with `every_form`, the same for each other set of its parameters."""
    adapter = adapter_for(value)
    assert adapter is not None
    doc = (class_of(value).__doc__ or "")[:LONGEST_DOC]
    usual = Candidate(name, place, doc=doc, library=adapter.library)
    try:
        domains = adapter.parameters(name, value)
    except UsageError:
        if adapter.guesses_domains:  # It has tried the usual values already.
            raise
        return [replace(usual, constructor=arguments_of(value) or ())]
    forms = adapter.other_forms(name, value) if every_form else {}
    return [
        replace(usual, domains=domains),
        *(replace(usual, name=f"{name}({form})", domains=other) for form, other in forms.items()),
    ]


def _without_twins(candidates: list[Candidate], own: dict[str, Any]) -> Iterator[Candidate]:
    """Drop a plain class whose instance has the same methods, or an instance that is a special case."""
    values = {each.name: own[each.place.attribute] for each in candidates if not each.library}
    takes_parameters = {
        id(values[each.name]) for each in candidates if each.name in values and each.constructor
    }
    instantiated = {id(type(value)) for value in values.values()}
    for each in candidates:
        value = values.get(each.name)
        is_special_case = id(type(value)) in takes_parameters and not _methods_take_parameters(each)
        is_served = id(value) in instantiated and (not each.constructor or _methods_take_parameters(each))
        if each.library or not (is_special_case or is_served):
            yield each


def _methods_take_parameters(candidate: Candidate) -> bool:
    pointwise = [member for member in candidate.members if member.method in ("pdf", "cdf", "ppf", "logpdf")]
    return any(sum(each.required for each in member.arguments or ()) > 1 for member in pointwise)


def _functions(
    module: ModuleType, own: dict[str, Any], source: str, families: Collection[str]
) -> Iterator[Candidate]:
    """The module itself, if it has functions such as `pdf`, and each group of its other functions."""
    names = [name for name, value in own.items() if callable(value) and not isinstance(value, type)]
    title = Path(source).stem if source.endswith(".py") else module.__name__.rpartition(".")[2]
    title = Path(source).parent.name if title == "__init__" else title
    methods = tuple(each for each in members.methods_of(module, names) if not each.ambiguous)
    groups = members.groups_of(module, names, families, are_samplers=title in words.SAMPLING_MODULES)
    if members.are_a_distribution(methods, members.family_spelling(title) in families):
        groups = {title: methods} | groups
    for stem, group in groups.items():
        first = group[0].name
        home = getattr(own[first], "__module__", None) or module.__name__
        yield Candidate(
            stem, Place(source), members=group, doc=_doc_of(module, first), identity=(home, first)
        )


def _submodules(package: ModuleType, families: Collection[str]) -> Iterator[str]:
    """The public modules of a package that may define distributions, as far as their text shows."""
    for info in pkgutil.iter_modules(package.__path__):
        if info.name[0] == "_" or info.name.partition("_")[0] in words.SKIPPED_MODULES:
            continue
        name = f"{package.__name__}.{info.name}"
        file = Path(getattr(info.module_finder, "path", ""), f"{info.name}.py")
        if info.ispkg or name in sys.modules or not file.is_file() or _may_define_one(file, families):
            yield name


def _may_define_one(file: Path, families: Collection[str]) -> bool:
    if members.family_spelling(file.stem) in families or "distr" in file.stem:
        return True
    defined = re.findall(r"^\s*(?:def|class) _*(\w+)", file.read_text("utf-8", "replace"), re.MULTILINE)
    return any(members.may_name_a_method(name, families) for name in defined)
