"""Every member of a library is accounted for, and those that are said to broadcast do."""

import contextlib

import numpy as np
import pytest

from distcheck.libraries import LIBRARIES, library_named
from distcheck.model.calls import Call, CallFailed
from distcheck.model.methods import POINTWISE, QUANTILES, STATISTICS
from distcheck.table.subject import Subject
from distcheck.targets.connect import connect
from distcheck.targets.target import TargetSpec

FEWEST = {"scipy": 160, "numpy": 70, "torch": 50, "jax": 65, "numpyro": 90}
FEWEST_BROADCASTING = {"scipy": 110, "torch": 35}
# These raise for arrays of parameters, through no fault of our templates.
REFUSED = {
    *(("scipy.stats.levy_stable", method) for method in ("mean", "variance", "std", "skewness", "kurtosis")),
    ("torch.distributions.Binomial", "entropy"),
    ("torch.distributions.Binomial(logits)", "entropy"),
}
SLOW = ("scipy.stats.studentized_range",)


@pytest.fixture(scope="module", params=FEWEST)
def target(request):
    pytest.importorskip("scipy", "1.17")
    pytest.importorskip(request.param)
    return connect(TargetSpec(request.param, whole=True))


def test_every_distribution_is_bound_or_has_a_stated_reason(target):
    assert len(target.implementations) >= FEWEST[target.name]
    assert target.left_out == library_named(target.name).reasons


@pytest.mark.parametrize("library", ["torch", "numpyro"])
def test_every_law_of_numbers_has_a_reference(library):
    pytest.importorskip(library)
    target = connect(TargetSpec(library, whole=True))
    subjects = [Subject(target, each) for each in target.implementations.values()]
    assert [each.implementation.name for each in subjects if not (each.family or each.is_vector)] == []


def sets_of_inputs(subject):
    example = subject.space.example()
    moved = {name: value + 1 if isinstance(value, int) else value * 1.0625 for name, value in example.items()}
    return [subject.inputs(example), subject.inputs(moved)]


def points(subject, method):
    if method in STATISTICS:
        return None
    return np.array([1, 3]) if subject.discrete and method not in QUANTILES else np.array([0.25, 0.75])


def test_one_call_gives_what_a_call_for_each_set_of_parameters_gives(target):
    chosen = [each for each in target.implementations.values() if each.broadcasts and each.name not in SLOW]
    assert (
        len(chosen) >= FEWEST_BROADCASTING[target.name] if target.name in FEWEST_BROADCASTING else not chosen
    )
    for each in chosen:
        subject, name = Subject(target, each), each.name
        rows = sets_of_inputs(subject)
        stacked = {key: np.array([row[key] for row in rows]) for key in rows[0]}
        assert not subject.is_vector and {value.shape for value in stacked.values()} == {(2,)}, name
        for method in subject.offered(*POINTWISE, *STATISTICS):
            x, alone = points(subject, method), []
            with contextlib.suppress(CallFailed):  # A point may lie outside the support.
                alone = [
                    target.call(Call(name, method, row, None if x is None else x[[i]]), 20)
                    for i, row in enumerate(rows)
                ]
            if alone and (name, method) not in REFUSED:
                together = target.call(Call(name, method, stacked, x), 20)
                assert together.shape == (2,), (name, method)
                np.testing.assert_allclose(together, np.ravel(alone), 1e-4, 1e-7, err_msg=f"{name} {method}")


@pytest.mark.parametrize("name", [name for name in LIBRARIES if name not in FEWEST])
def test_the_table_of_any_other_library_loads_and_does_not_broadcast(name):
    library = library_named(name)
    assert library.bindings and not any(each.broadcasts for each in (*library.bindings, *library.others))
