"""Checks a posterior whose draws are a Markov chain, by the calibration of `posteriors.py`.

That test holds however the draws depend on each other, but it needs each of them to follow the posterior. A
right chain does so only once it has forgotten its start. So a pilot first finds a length at which the chain
mixes, and only the second half of each run is used. A verdict takes runs that are longer again.
"""

import functools
from collections.abc import Iterator
from dataclasses import replace

from distcheck.checks.conjugacy.posteriors import Signs, judge_calibration
from distcheck.checks.conjugacy.simulation import FEWEST_SETS, the_whole_model
from distcheck.checks.registry import check
from distcheck.model.ledger import Details, Evidence, Fault, NoVerdict
from distcheck.model.source import as_argument
from distcheck.stats.confirm import Confirmed, Suspicion
from distcheck.table.pace import FIRST_LIMIT
from distcheck.table.sampler import Sampler
from distcheck.table.subject import Subject
from distcheck.verdicts.case import Case, Scenario

SHORTEST, LONGEST = 2**6, 2**15
"""The range of the length of a run, which is doubled until the chain mixes."""
PILOT_SETS = 32
USUAL_SHARE, WORST_SHARE = 0.3, 0.7
"""A chain has mixed if no more of its variance lies between the quarters of its runs, on average over the
pilot's data sets and at each of them. The first takes a run of about 18 times the chain's relaxation time."""
LEFT_OF_THE_START = 0.02
"""How far a mean sign may be from 0, since a right chain never quite forgets where it started."""
SUPPORT_SETS = 16
"""At this many data sets, a run is held to the support."""
UNMIXED = (
    "its draws are not calibrated, but it does not mix within the longest run that there was time for: "
    "give it a burn-in or thin it, or use a deeper profile"
)


def _is_chain(subject: Subject) -> bool:
    return subject.implementation.chain and "sample" in subject.implementation.methods


def _run_length(case: Case) -> tuple[int, bool]:
    """The least length at which the chain mixes, or else the most that is affordable, and which it is."""
    length = SHORTEST
    while True:
        call = case.call("sample", of="mixing", size=PILOT_SETS, seeds=(0,), other={"length": length})
        shares = case.drawn(call, (PILOT_SETS,), PILOT_SETS * FIRST_LIMIT)
        if shares.mean() <= USUAL_SHARE and shares.max() <= WORST_SHARE:
            return length, True
        next_screen_seconds = 2 * FEWEST_SETS * case.seconds / PILOT_SETS
        if length == LONGEST or next_screen_seconds > case.trial.profile.seconds / 2:
            return length, False
        length *= 2


def _with_one_run(case: Case, fault: Fault, length: int) -> Details:
    """The details of a fault, with one run of the chain as the call to show."""
    data = case.answer(case.call("sample", of="data", size=1, seeds=(0,)), shape=None)
    run = case.call("sample", of="run", size=length, seeds=(0,), other={"data": as_argument(data)})
    details = fault.details()
    message = f"{details.message} The draws are from the second half of runs of {length:,}."
    return replace(details, message=message, call=run)


def _judge(case: Case) -> Iterator[Evidence]:
    for dataset in range(1, SUPPORT_SETS + 1):
        Sampler(Case(case.trial, case.subject, {"dataset": dataset})).pilot(SHORTEST)
    length, has_mixed = _run_length(case)

    def confirm(suspicion: Suspicion) -> Confirmed | None:
        confirmed = Signs(case, 2 * length).put_to_test(replace(suspicion, proves=has_mixed))
        if confirmed and not has_mixed:
            raise NoVerdict("doubt", UNMIXED, voids=True)
        return confirmed

    run = f" and the second half of a run of {length:,} on each"
    for each in judge_calibration(case, Signs(case, length), LEFT_OF_THE_START, confirm, run):
        if isinstance(each, Fault):
            yield replace(each, details=functools.partial(_with_one_run, case, each, 2 * length))
        else:
            yield each


@check("conjugacy.chain", when=_is_chain, cases=1, draws=True, decisive=True, variants=the_whole_model)
def a_chain_settles_on_the_posterior(scenario: Scenario[None]) -> Iterator[Evidence]:
    """Over simulated data sets, no statistic tells the true parameter from the later states of the chain."""
    subject = scenario.trial.subject
    try:
        yield from _judge(Case(scenario.trial, subject, subject.space.example()))
    except NoVerdict as why:
        yield why.of("sample")
