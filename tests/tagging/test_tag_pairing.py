"""The pairing and order of gold and predicted tags."""

import pandas as pd
import pytest

import lmcore as lm
from lmcore.tagging import Evaluation, accuracy


def test_tag_scores_pair_series_by_index():
    sentences, gold = pd.Series([["Ann"], ["ran"]]), pd.Series([["B-PER"], ["O"]])
    assert accuracy(gold, gold[::-1]) == lm.span_f1(gold, gold[::-1]) == 1
    result = Evaluation(sentences[::-1], gold, pd.Series([["O"], ["O"]]), {"Ann"})
    assert (result.known, result.unknown) == (0, 1)


def test_confusion_matrix_is_in_natural_order():
    tags = [["10", "2", "1"]]
    table = Evaluation([["a", "b", "c"]], tags, tags, set()).confusion_matrix()
    assert [row[0] for row in table.rows] == ["1", "2", "10"]


def test_evaluate_rejects_another_tag_set():
    with pytest.raises(lm.InputError, match="tag set that the tagger was trained on"):
        lm.HMMTagger().fit([[("dog", "NOUN")]]).evaluate([[("dog", "NN")]])
