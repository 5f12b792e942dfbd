"""Decides which faults are accepted by an entry of a baseline that an earlier release wrote.

A baseline is a file of known faults, which do not fail a run. The releases that wrote its formats 1 and 2
compared an implementation's methods at fewer points, and could blame another method for a disagreement. So
unchanged code may show its known fault in another check, on another method or nearer the centre. Such a
disagreement stays known unless it is plainly larger than the entry says.
"""

from distcheck.model.known import GROWTH
from distcheck.model.ledger import Fault
from distcheck.model.methods import BY_LABEL
from distcheck.model.numbers import VACUOUS
from distcheck.model.precision import Precision
from distcheck.results import Known


def concerns(entry: Known, fault: Fault) -> bool:
    """Whether the entry is an earlier one, about a method that took part in the disagreement."""
    return entry.earlier and BY_LABEL[entry.method].name in fault.parties


def _was_only_a_warning(entry: Known, fault: Fault) -> bool:
    """Whether those releases gave the entry's warning for a fault of its method that is now an error.

    They did so for NaN anywhere in a tail, and for a skewness or a kurtosis that had lost every digit.
    """
    if fault.signature.kind == "nan":
        return entry.kind == "nan" and entry.region == "tail"
    has_no_digit = entry.size is None or entry.size > VACUOUS
    is_warning = entry.kind == "imprecise" or entry.region == "tail"
    return BY_LABEL[entry.method].order > 2 and is_warning and has_no_digit


def accepts(entry: Known, fault: Fault, size: float, has_reference: bool) -> bool:
    """Whether an earlier entry stands for this fault, though its method, kind or region may differ.

    `size` is the largest size of the fault over the fixed cases at which a baseline measures it.
    """
    method, kind, region = fault.signature
    is_error = entry.region == "ordinary" and entry.kind in ("wrong", "inconsistent")
    if entry.earlier and BY_LABEL[entry.method].name == method:
        # A wider search finds cases at which a known error is only slight.
        is_slighter = is_error and kind == "imprecise"
        if is_slighter or _was_only_a_warning(entry, fault):
            return True
    if not concerns(entry, fault):
        return False
    # Where there is a reference, the accuracy checks measure the same fault as they always did.
    if region != "ordinary" or (is_error and has_reference and entry.kind == "wrong"):
        return True
    # Those releases took any probability below this size for a matter of the tail.
    least = 2 * Precision.of(entry.dtype).error_tolerance
    if not is_error:
        return size <= least
    if entry.size is None:  # Format 1 has no sizes.
        return True
    sizes = (known or 0 for extent in entry.extents.values() for known in extent.sizes)
    return size <= max(GROWTH * max([entry.size, *sizes]), least)
