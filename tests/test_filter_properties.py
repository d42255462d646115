"""Random filters on random calls, changed at random moments, against a naive evaluator.

ORACLE_SEEDS=100-999 tries other seeds, and ORACLE_SHRINK_S gives a failure longer to shrink.
"""

import os
import random

import pytest

from oracle.cases import describe, random_case, shrink
from oracle.player import play


def seeds(usual):
    first, last = map(int, os.getenv("ORACLE_SEEDS", f"1-{usual}").split("-"))
    return pytest.mark.parametrize("seed", range(first, last + 1))


@pytest.fixture(scope="module")
def box(module_box):
    module_box.start_daemon()
    return module_box


def check(box, case):
    case, differences = play(box, case)
    if differences:
        case = shrink(
            case, lambda part: play(box, part)[1], float(os.getenv("ORACLE_SHRINK_S", "20"))
        )
        differences = play(box, case)[1] or differences
        pytest.fail("\n".join([describe(case), "", *differences[:20]]), pytrace=False)


@seeds(40)
@pytest.mark.sanitize_first(16)
def test_a_start_up_filter(box, seed):
    check(box, random_case(random.Random(f"start {seed}"), changes=0, threads=1 + seed % 2))


@seeds(10)
@pytest.mark.sanitize_first(3)
def test_filters_that_change_under_open_calls(box, seed):
    check(box, random_case(random.Random(f"live {seed}"), changes=10, threads=1))


@seeds(6)
@pytest.mark.sanitize_first(2)
def test_filters_that_change_under_several_threads(box, seed):
    check(box, random_case(random.Random(f"threads {seed}"), changes=10, threads=3))
