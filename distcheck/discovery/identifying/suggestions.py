"""The families of the catalog that a name suggests."""

import functools

from distcheck.catalog.family import BUILT_IN
from distcheck.catalog.univariate import Univariate
from distcheck.discovery.finding.members import family_spelling
from distcheck.discovery.identifying.usage import NAMESAKES, OTHER_NAMES
from distcheck.discovery.vocabulary import spelling, words_of

SHORTEST_PART = 4
"""A shorter spelling suggests a family only as a whole word, since it occurs in too many others."""
MOST_SUGGESTED = 4


@functools.cache
def families_by_spelling() -> dict[str, str]:
    """The name of the family of numbers for each of its spellings."""
    table = {other: name for name, others in OTHER_NAMES.items() for other in others.split()}
    for name, family in BUILT_IN.items():
        if issubclass(family, Univariate):
            table |= {spelling(each): name for each in (name, *family.aliases)}
    return table


def _own_part(name: str) -> str:
    return name.partition("(")[0].rpartition(".")[2]


def named_family(name: str) -> str | None:
    """The family that has just this name."""
    return families_by_spelling().get(family_spelling(_own_part(name)))


def suggested(name: str) -> list[str]:
    """The family of this name with its namesakes, and then those whose names are a part of it."""
    table, whole = families_by_spelling(), family_spelling(_own_part(name))
    parts = [each for each in table if len(each) >= SHORTEST_PART and each in whole]
    parts += [word for word in (whole, *words_of(_own_part(name))) if word in table]
    families = [table[part] for part in sorted(parts, key=len, reverse=True)]
    with_namesakes = [each for family in families for each in (family, *NAMESAKES.get(family, ()))]
    return [*dict.fromkeys(with_namesakes)][:MOST_SUGGESTED]
