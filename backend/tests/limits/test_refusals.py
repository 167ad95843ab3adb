import re

import pytest

from tests.limits.oversized import CASES, capped, refuse


@pytest.fixture(scope="module")
def child():
    with capped() as child:
        yield child


@pytest.mark.parametrize("name", CASES)
def test_past_a_limit_the_refusal_names_it_and_fits_the_memory_cap(child, name):
    refusal, _, _ = child.run(refuse, name)
    assert re.search(CASES[name][2], refusal)
