"""Cases that run side by side share their requests, and each gets its own answers."""

import numpy as np
import pytest

from distcheck.table.scheduler import side_by_side, wait_for, wait_for_turn


def asking(*requests):
    return lambda: [wait_for(request) for request in requests]


def doubling(rounds):
    def serve(requests):
        rounds.append([*requests.values()])
        return [(index, 2 * request) for index, request in requests.items()]

    return serve


def test_waiting_cases_are_served_together():
    rounds = []
    answers = side_by_side([asking(1, 2), asking(), asking(3), asking(4, 5, 6)], doubling(rounds))
    assert answers == [[2, 4], [], [6], [8, 10, 12]]
    assert rounds == [[1, 3, 4], [2, 5], [6]]


def test_a_case_that_runs_alone_is_told_to_make_its_own_call():
    assert side_by_side([asking(1)], doubling([])) == [[None]]


def test_a_case_can_wait_until_all_earlier_ones_have_ended():
    ended = []

    def slow():
        wait_for(1), wait_for(2)
        ended.append("slow")

    def patient():
        wait_for_turn()
        ended.append("patient")

    side_by_side([slow, patient, lambda: ended.append("hasty")], doubling([]))
    assert ended == ["hasty", "slow", "patient"]


def test_an_error_in_one_case_ends_the_others():
    tidied = []

    def waiting():
        try:
            wait_for(1)
        finally:
            tidied.append(True)

    with pytest.raises(ZeroDivisionError):
        side_by_side([waiting, lambda: 1 / 0], doubling([]))
    assert tidied


def test_cases_inherit_how_numpy_handles_errors():
    with np.errstate(all="ignore"):
        assert side_by_side([np.geterr, np.geterr], doubling([]))[1]["divide"] == "ignore"
