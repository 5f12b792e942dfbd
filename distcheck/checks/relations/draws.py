"""Checks relations that build one family from the draws of another, as a sum of exponentials is a gamma.

Each `Construction` of the catalog says how many draws go into one result, and has NumPy source that combines
them. The results are tested against the exact law that they should follow.
"""

import functools
from collections.abc import Iterator
from dataclasses import replace

from distcheck.catalog.relation import Construction
from distcheck.checks.registry import check, whole_family
from distcheck.checks.relations.sides import involving, law_of
from distcheck.laws.exact import Exact
from distcheck.model.ledger import Details, Evidence, Fault, Judged
from distcheck.table.sampler import Sampler, power_of_two
from distcheck.table.statistic import Statistic
from distcheck.verdicts.case import Scenario
from distcheck.verdicts.intervals import interval_test, nulls_of

CONSTRUCTIONS = involving(Construction, "parts")


def _prefixed(statement: str, fault: Fault) -> Details:
    details = fault.details()
    return replace(details, message=f"{statement} But {details.message}")


@check(
    "relations.construction", needs="sample", when=whole_family, cases=2, draws=True, variants=CONSTRUCTIONS
)
def constructions_give_their_laws(scenario: Scenario[Construction]) -> Iterator[Evidence]:
    """Sums, ratios, mixtures and other functions of the draws follow the laws that they should."""
    relation = scenario.variant
    case = scenario.case(law_of(relation.parts, scenario.params))
    sampler, count = Sampler(case), relation.count(**scenario.params)
    # Each result uses the first `count` draws of a row. Rows are a power of two long, so that none straddles
    # two calls of the sampler.
    row = power_of_two(2 * count - 1)
    parts = f"x.reshape({', '.join(map(str, (-1, row, *case.event)))})[:, 0:{count}]"
    base = Statistic({"x": parts, "y": relation.combine}, scenario.constants)
    result = Exact.of(law_of(relation.result, scenario.params), case.precision.dtype)
    slack = 10 * case.precision.sqrt_eps  # The combination may magnify the rounding of its parts.
    nulls = nulls_of(result, case.trial, base, name=relation.combine, slack=slack)
    for evidence in interval_test(case, sampler, nulls, max(sampler.screen, row)):
        if isinstance(evidence, Fault):
            yield replace(evidence, details=functools.partial(_prefixed, relation.statement, evidence))
        elif isinstance(evidence, Judged):
            yield Judged("sample", evidence.values)
