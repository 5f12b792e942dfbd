"""Tells from a report alone whether one fault is present at the cases at which another was seen.

A finding says where its fault is in two ways: by its counterexample, and by its size at each witness. The
witnesses are fixed cases that all checks of an implementation share.
"""

from collections.abc import Iterable

import numpy as np

from distcheck.domains import Params
from distcheck.reporting.harm import numbers
from distcheck.results import Finding, Result

Case = tuple[tuple[str, ...], tuple[float, ...]]
"""The names of the inputs of a case, and the least and the greatest number in each.

Those two let vectors of different lengths be compared.
"""
Presence = dict[Case, bool]
"""Whether a fault is present, at each case for which the report says."""


def _case(inputs: Params) -> Case:
    names = tuple(sorted(inputs))
    return names, tuple(end(numbers(inputs[name]), default=0) for name in names for end in (min, max))


def counterexample(finding: Finding) -> Case:
    """The case of a finding. A relation calls the method at other parameters than those that it is given."""
    return _case(finding.params if finding.params.keys() == finding.at.keys() else finding.at)


def presence(result: Result, findings: Iterable[Finding]) -> Presence:
    """Where any of some findings of one result is present, and where one was looked for and none is."""
    known: Presence = {}
    for finding in findings:
        sizes = finding.extent.sizes if finding.extent else []
        for witness, size in zip(map(_case, result.witnesses), sizes, strict=False):
            if size is not None:
                known[witness] = known.get(witness, False) or size > 0
        known[counterexample(finding)] = True
    return known


def is_present(known: Presence, case: Case) -> bool:
    """Whether a fault is present at a case or, if it was not measured there, at the nearest where it was.

    Parameters have unlike scales, so the distance along each is counted in ranks. A fault counts as present
    if a tie leaves that open, or if no case has the same inputs.
    """
    names, values = case
    others = [other for other in known if other[0] == names]
    if case in known or not others:
        return known.get(case, True)
    columns = np.array([values, *(other[1] for other in others)]).T
    ranks = np.array([np.unique(column, return_inverse=True)[1] for column in columns])
    distances = np.abs(ranks[:, 1:] - ranks[:, :1]).sum(axis=0)
    return any(known[others[index]] for index in np.flatnonzero(distances == distances.min()))
