"""Small tools for writing tables of templates.

A template is the source of a call into a library, such as "stats.norm.cdf({x}, {mu}, {sigma})". A name in
braces stands for a value that is filled in for each call, and `model/implementation.py` lists those names. An
`@` marks a place that is filled in earlier, while the table is being made.
"""

from __future__ import annotations

import re
from collections.abc import Mapping

_PLACEHOLDER = re.compile(r"\{(\w+)\}")


def fill(template: str, /, **texts: str) -> str:
    """Replace the names in braces that `texts` has, and leave the others for later."""
    return _PLACEHOLDER.sub(lambda match: texts.get(match[1], match[0]), template)


def names_in_braces(template: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(_PLACEHOLDER.findall(template)))


def wrapped(template: str, form: str) -> str:
    """Put every name in braces into `form`, where `@` stands for it. "T(@)" makes "T({p})" of "{p}"."""
    return _PLACEHOLDER.sub(lambda match: form.replace("@", match[0]), template)


def spelled(template: str, names: str = "", **renamed: str) -> dict[str, str]:
    """The templates of several methods from one, in which `@` stands for the library's name of each.

    `names` lists the methods that the library calls as we do, and `renamed` maps our names to its own. So
    `spelled("{dist}.@({x})", "cdf", ppf="icdf")` has "{dist}.cdf({x})" for cdf and "{dist}.icdf({x})" for
    ppf.
    """
    own = {name: name for name in names.split()} | renamed
    return {method: template.replace("@", name) for method, name in own.items()}


def only(templates: Mapping[str, str], names: str) -> dict[str, str]:
    """The templates of those methods that `names` lists between spaces."""
    return {name: templates[name] for name in names.split()}


def each_of(table: Mapping[str, str]) -> dict[str, str]:
    """Expand a table whose keys list several names, so that each name has a row."""
    return {name: value for names, value in table.items() for name in names.split()}
