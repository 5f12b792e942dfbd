"""Checks a fit that its library documents as maximum likelihood.

A maximum is at least as likely as the true parameters, on any data, so this needs no statistics. Both
likelihoods come from the library's own density. The variant "fitted density" gives it at the fit.
"""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from distcheck.checks.fits.populations import Numbers
from distcheck.checks.registry import check
from distcheck.model.calls import CallFailed, Claim
from distcheck.model.implementation import FITTED_DENSITY
from distcheck.model.ledger import Details, Evidence, Judged, NoVerdict
from distcheck.model.words import apart
from distcheck.results import Region
from distcheck.table.subject import Subject
from distcheck.verdicts.case import Case

SIZE = 2**8
SHORTFALL = 0.05
"""A log likelihood may fall short by this much, since a search has to stop somewhere. One that falls short
by ten times as much is off by one standard error."""


def _promises_a_maximum(subject: Subject) -> bool:
    return subject.implementation.fits_by_likelihood and subject.is_univariate


@check("fit.likelihood", needs=["fit", "logpdf"], when=_promises_a_maximum, cases=6, decisive=True)
def the_fit_is_as_likely_as_the_truth(case: Case) -> Iterator[Evidence]:
    """A fit by maximum likelihood makes the data at least as likely as the true parameters do."""
    case.require("fit")
    caveat = case.subject.implementation.fit_caveat
    region: Region = "tail" if caveat else "ordinary"  # A fault outside the ordinary region only warns.
    if case.region != "ordinary":
        return
    call = Numbers(case, rough=case.subject.is_costly).call(SIZE, of=FITTED_DENSITY)
    at_truth = replace(call, method="logpdf", of="")
    truth = float(np.sum(case.answer(at_truth, shape=(SIZE,))))
    if not math.isfinite(truth):
        raise NoVerdict("inconclusive", "its density is not finite at data from the law")
    try:
        fitted = float(np.sum(case.ask(call, shape=(SIZE,))))
    except CallFailed as failure:
        raise case.report(replace(call, of=""), failure, region) from None
    allowed = SHORTFALL + case.precision.sqrt_eps * abs(truth)
    yield Judged(
        "fit", rules_out=f"a fit of {SIZE} data whose log likelihood is {SHORTFALL} below the truth's"
    )
    if not fitted >= truth - allowed:
        seen, right = apart(fitted, truth)
        excuse = f" It is only a warning, as {caveat}." if caveat else ""
        message = (
            f"fit is no maximum of the likelihood: {SIZE} data from the law {case.where} have a log "
            f"likelihood of {seen} at the fit, and of {right} at those parameters.{excuse}"
        )
        claim = Claim(
            {"fitted": call, "truth": at_truth}, "np.sum(fitted) - np.sum(truth)", -allowed, math.inf
        )
        details = Details(
            message, claim, replace(call, of=""), got=fitted, expected=truth, excuse=caveat or None
        )
        yield case.fault("fit", "wrong", details, size=(truth - fitted) / SIZE, region=region)
