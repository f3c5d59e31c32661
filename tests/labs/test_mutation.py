"""Every mutant of a solution fails its check, or is listed with the reason why it cannot."""

import pytest

from tools.mutants import generate_mutants
from tools.mutation import find_survivors, list_targets, load_accepted_survivors


def test_generate_mutants_changes_one_node_at_a_time():
    sources = [mutant.source for mutant in generate_mutants("y = k + 1", {"k": 5})]
    assert sorted(sources) == ["y = 1", "y = 5 + 1", "y = k", "y = k + 0", "y = k + 2", "y = k - 1"]


@pytest.mark.slow
@pytest.mark.parametrize("target", list(list_targets()), ids=lambda target: target.name)
def test_check_fails_every_mutant_that_changes_a_result(target):
    mutant_count, survivors = find_survivors(target)
    assert mutant_count > len(survivors)
    assert not set(survivors) - set(load_accepted_survivors())
