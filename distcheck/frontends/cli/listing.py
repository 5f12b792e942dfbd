"""`distcheck list`: the names that the other commands take."""

from collections.abc import Sequence

from rich.text import Text

from distcheck.catalog import FAMILIES, PAIRS, RELATIONS
from distcheck.checks import CHECKS
from distcheck.declare.loading import load
from distcheck.errors import unknown
from distcheck.libraries import LIBRARIES
from distcheck.reporting.text import one_line


def describe(what: str | None, plugins: Sequence[str]) -> Text:
    """The section that `what` names, or all of them in short if it is None."""
    for plugin in plugins:
        load(plugin)
    sections = {
        "families": {
            f"{name}({', '.join(family.parameters)})": (family.__doc__ or "").strip().partition("\n")[0]
            for name, family in sorted(FAMILIES.items())
        },
        "pairs": {
            name: f"known: {', '.join(pair.known)}" if pair.known else "" for name, pair in PAIRS.items()
        },
        "relations": {name: relation.statement for name, relation in RELATIONS.items()},
        "checks": {name: check.law for name, check in CHECKS.items()},
        "targets": LIBRARIES
        | {
            "FILE.py or MODULE": "your own declared distributions and updates",
            "exec:COMMAND": "any program that speaks the line protocol",
        },
    }
    if what is not None and what not in sections:
        raise unknown("list", what, sections)
    if what is None:
        # The relations alone would fill two screens.
        relations = sections.pop("relations")
        sections["checks"] = {
            k: law for k, law in sections["checks"].items() if not k.startswith("relations.")
        }
        sections["checks"]["relations"] = (
            f"{len(relations)} ties between families: `distcheck list relations`"
        )
    return Text("\n\n").join(_section(name, rows) for name, rows in sections.items() if what in (None, name))


def _section(title: str, rows: dict[str, str]) -> Text:
    width = max(map(len, rows))
    lines = [Text(f"  {one_line(name):{width}}  {one_line(text)}".rstrip()) for name, text in rows.items()]
    return Text("\n").join([Text(title.capitalize(), style="bold"), *lines])
