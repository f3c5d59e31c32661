"""Spans and scores, against the CoNLL rule as seqeval implements it."""

import random

import pytest

from lmcore import InputError, span_f1
from lmcore.tagging import Evaluation, SpanScores, accuracy, bio_tags, spans


def test_span_scores_apply_and_report_strictness():
    gold, predicted = [["B-PER", "I-PER"]], [["I-PER", "I-PER"]]
    assert (span_f1(gold, predicted), span_f1(gold, predicted, strict=True)) == (1, 0)
    assert "Lenient" in repr(SpanScores(gold, predicted))
    assert "Strict" in repr(SpanScores(gold, predicted, strict=True))


def test_span_scores_report_malformed_gold():
    gold = [["O"], ["O", "I-LOC"]]
    assert "1 in the gold tags" in repr(SpanScores(gold, gold))
    with pytest.raises(InputError, match="sentence 2 .* I-LOC at word 2"):
        span_f1(gold, gold, strict=True)


def test_spans_accepts_any_type_and_ends_at_sentence_boundary():
    tags = ["B-WORK-OF-ART", "I-WORK-OF-ART", "B-WORK-OF-ART", "O", "B-GPE"]
    assert spans(tags) == [("WORK-OF-ART", 0, 2), ("WORK-OF-ART", 2, 3), ("GPE", 4, 5)]
    assert bio_tags(spans(tags), 5) == tags
    assert SpanScores([["B-X"], ["I-X"]], [["B-X"], ["O"]]).overall == (1, 1, 2)
    with pytest.raises(InputError, match="overlaps"):
        bio_tags([("A", 0, 2), ("B", 1, 3)], 3)


@pytest.mark.parametrize(
    ("gold", "predicted", "message"),
    [
        ([["U-LOC", "U-LOC"]], [["O", "O"]], "BILOU"),
        ([["O"]], [["ORG"]], "'ORG' is not a BIO tag"),
        ([["NOUN"]], [["NOUN"]], "'NOUN' is not a BIO tag"),
        ([["B-"]], [["O"]], "not a BIO tag"),
        ([["O", "O"]], [["O"]], "2 gold tags but 1"),
        ([["O"]], [], "1 gold sentences but 0"),
        (["O"], ["O"], "a list of tags for each sentence"),
    ],
)
def test_span_f1_rejects_invalid_tags(gold, predicted, message):
    with pytest.raises(InputError, match=message):
        span_f1(gold, predicted)


@pytest.mark.parametrize("strict", [False, True])
def test_span_scores_match_seqeval(strict, peers):
    rng, tags = random.Random(0), ["O", "O", "B-PER", "I-PER", "B-LOC", "I-LOC"]
    gold = [rng.choices(tags, k=rng.randint(1, 9)) for _ in range(300)]
    predicted = [[t if rng.random() < 0.7 else rng.choice(tags) for t in s] for s in gold]
    if strict:
        gold = [bio_tags(spans(s), len(s)) for s in gold]
    report = peers.call("seqeval.score_spans", gold=gold, predicted=predicted, strict=strict)
    scores = SpanScores(gold, predicted, strict)
    for name, score in (scores.by_type | {"micro avg": scores.overall}).items():
        actual = [score.precision, score.recall, score.f1, score.gold]
        assert actual == pytest.approx(list(report[name].values()))


def test_evaluation_separates_known_from_unknown_words():
    gold, predicted = [["D", "N", "V"], ["N"]], [["D", "V", "V"], ["N"]]
    result = Evaluation([["the", "fox", "runs"], ["owl"]], gold, predicted, {"the", "runs"})
    assert (result.known, result.unknown, result.accuracy) == (1, 0.5, 0.75)
    assert accuracy(gold, predicted) == 0.75
    assert result.confusion_matrix().rows == [["D", 1, 0, 0], ["N", 0, 1, 1], ["V", 0, 0, 1]]
    assert result.examples("N", "V") == [(0, 1)]
    assert Evaluation([["a"]], [["D"]], [["D"]], {"a"}).unknown is None
