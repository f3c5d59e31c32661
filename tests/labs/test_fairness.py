"""Correct answers in any style earn full marks, and incorrect or pasted ones do not."""

import math
import re
from functools import cache

import numpy as np
import pytest

from lmcore import classify
from lmcore.exercises import bpe
from lmcore.exercises.labs import agree, lend
from lmcore.subword import merging
from lmcore.tagging import crf_training, features, hmm_tagger, trellis
from lmcore.vectors.association import positive_pmi
from tools.labs import LABS, load_lab_check, read_lab_notebook, read_solution, run_lab_cells

# The other labs' reference solutions are their plain Python ones.
STYLES = [(lab, "vectorized") for lab in LABS] + [("crf", "plain"), ("embeddings", "plain")]


@cache
def load_solution(lab, style="solution"):
    return run_lab_cells(lab, read_solution(lab, style))


def report_edited_solution(lab, step, edits, edited_step=None):
    namespace, source = dict(load_solution(lab)), read_solution(lab)
    for old, new in edits.items():
        cell = f"step-{edited_step or step}"
        assert old in source[cell]
        source[cell] = source[cell].replace(old, new)
    exec("import random\nimport numpy as np", namespace)
    for name in load_lab_check(lab).steps:
        exec(source[f"step-{name}"], namespace)
    return load_lab_check(lab).report(step, namespace), namespace


@pytest.mark.slow
@pytest.mark.parametrize(("lab", "style"), STYLES)
def test_report_gives_full_marks_to_other_styles(lab, style):
    for name in load_lab_check(lab).points:
        report = load_lab_check(lab).report(name, load_solution(lab, style), "secret")
        assert report.status == "passed", (name, report)


def test_report_diagnoses_float32_mistake_as_in_float64():
    edits = {"forward(A, B), backward(A, B)": "(np.float32(f(A, B)) for f in (forward, backward))"}
    report, _ = report_edited_solution("crf", "expected_counts", edits)
    assert report.status == "passed", report
    edits["= gamma[0], gamma[-1]"] = "= 0, 0"
    report, _ = report_edited_solution("crf", "expected_counts", edits)
    assert "starting and ending" in report.diagnosis


@pytest.mark.parametrize(
    ("lab", "step", "old", "new", "message"),
    [
        ("language_model", "sample", "rng.choices", "random.choices", "never used rng"),
        ("classifier", "make_batches", "rng.shuffle", "random.shuffle", "never used rng"),
        ("classifier", "make_batches", "rng.shuffle", "Random(1).shuffle", "never used rng"),
        ("classifier", "logistic_regression", "Random(0)", "Random()", "should be Random"),
        ("embeddings", "subsample", "rng.random", "np.random.random", "never used rng"),
        ("embeddings", "draw_noise", "rng.choice", "np.random.choice", "never used rng"),
        ("embeddings", "train", "rng.permutation", "np.random.permutation", "two results"),
        ("embeddings", "train", "rate * (1 - done)", "rate * done", "learning rate should be"),
    ],
)
def test_report_rejects_ignored_seed_or_setting(lab, step, old, new, message):
    report, _ = report_edited_solution(lab, step, {old: new})
    assert report.status == "failed"
    assert re.search(message, repr(report))


def test_report_rejects_ignored_l2_without_call_to_sgd():
    edits = {"sgd(encoded, y, len(vocabulary), l2,": "fit(encoded, y, len(vocabulary), 0,"}
    edits["def logistic_regression"] = "fit = sgd\ndef logistic_regression"
    assert report_edited_solution("classifier", "logistic_regression", edits)[0].status == "failed"


def test_report_does_not_blame_next_step_for_allowed_order():
    edits = {"return pairs": "return dict(sorted(pairs.items()))"}
    report, namespace = report_edited_solution("tokenizer", "learn", edits, "count_pairs")
    assert report.status == "passed"
    assert "right with lmcore's count_pairs, but not with yours" in repr(report)
    assert load_lab_check("tokenizer").report("count_pairs", namespace).status == "passed"


@pytest.mark.parametrize("lab", LABS)
def test_format_call_evaluates_to_the_case_in_the_lab_notebook(lab):
    for step in load_lab_check(lab).steps.values():
        namespace = load_solution(lab) | {step.name: lambda *arguments: arguments}
        for part in [step, *step.revisions]:
            for index, (case, _) in enumerate(part.get_stage("small") + part.get_stage("large")):
                arguments = eval(part.format_call(index, case), namespace)
                for actual, expected in zip(arguments, part.get_case(index), strict=True):
                    assert type(actual) is type(expected)
                    if hasattr(expected, "random"):
                        actual, expected = actual.random(), expected.random()
                    assert agree(actual, expected, 0), (part.key, index)


def to_matrices(columns, transitions):
    tags = list(columns[0])
    a = [[transitions[i].get(j, 1) for j in [*tags, "</s>"]] for i in [*tags, "<s>"]]
    return tags, np.log(a), np.array([[column[j] for j in tags] for column in columns])


def paste_hmm_viterbi(columns, transitions, beam=math.inf):
    tags, A, B = to_matrices(columns, transitions)
    v, back = trellis.viterbi(A, B)
    back = [{j: tags[i] if t else "<s>" for j, i in zip(tags, row)} for t, row in enumerate(back)]
    return [dict(zip(tags, row)) for row in v], back


def paste_backtrace(v, back, transitions, rank=0):
    tags, A, v = to_matrices(v, transitions)
    back = np.array([[tags.index(row[j]) if row[j] in tags else 0 for j in tags] for row in back])
    return [tags[j] for j in trellis.backtrace(A, v, back)]


def paste_make_transitions(counts, tags, k, forbidden=()):
    rows, columns = [*tags, "<s>"], [*tags, "</s>"]
    table = np.array([[counts[i, j] for j in columns] for i in rows], float)
    table = hmm_tagger.transition_probabilities(table, k)
    return {i: {j: p for j, p in zip(columns, row) if p} for i, row in zip(rows, table)}


def paste_expected_counts(A, B):
    a, b, offset = crf_training.potentials(A, B)
    gamma, xi, log_z = trellis.forward_backward(a, b)
    return gamma, xi, log_z + offset


def paste_count_classes(documents, labels, k, min_count=1):
    words, classes = sorted({word for d in documents for word in d}), sorted(set(labels))
    X = np.array([[document.count(word) for word in words] for document in documents])
    weights, priors = classify.train_naive_bayes(X, np.equal.outer(labels, classes), k)
    return dict(zip(classes, priors)), {c: dict(zip(words, w)) for c, w in zip(classes, weights.T)}


# The lessons' listings and exercise solutions, with only a conversion of formats around them.
PASTED_ANSWERS = {
    ("hmm_tagger", "viterbi"): paste_hmm_viterbi,
    ("hmm_tagger", "backtrace"): paste_backtrace,
    ("hmm_tagger", "make_transitions"): paste_make_transitions,
    ("crf", "word_shape"): lambda word, *_: features.shape(word),
    ("crf", "path_score"): lambda A, B, y: trellis.score(A, B[: len(y)], np.array(y)),
    ("crf", "expected_counts"): paste_expected_counts,
    ("crf", "viterbi"): lambda A, B, *_: trellis.backtrace(A, *trellis.viterbi(A, B)),
    ("embeddings", "ppmi"): lambda counts, alpha, *_: positive_pmi(counts, alpha).toarray(),
    ("classifier", "count_classes"): paste_count_classes,
    ("tokenizer", "count_pairs"): lambda words, *_: bpe.count_pairs.solution(words),
    ("tokenizer", "merge"): lambda tokens, pair, *_: merging.merge(tokens, *pair, b"".join(pair)),
}


@pytest.mark.parametrize(("lab", "step"), PASTED_ANSWERS)
def test_hidden_test_rejects_lesson_code_except_in_released_assignment(lab, step, capsys):
    # lend hides the call to lmcore, as pasting the source would.
    namespace = load_solution(lab) | {step: lend(PASTED_ANSWERS[lab, step])}
    assert load_lab_check(lab).report(step, namespace).status == "failed"
    exec(f"check.hidden_test({step!r}, 'secret')", namespace)  # the call that 0.2.0 generated
    assert capsys.readouterr().out.startswith("✓")
    with pytest.raises(ValueError, match="Not yet"):
        exec(f"LAB_REVISION = 1\ncheck.hidden_test({step!r}, 'secret', revision=2)", namespace)
    assert load_lab_check(lab).report(step, namespace).status == "passed"  # a notebook from 0.2.0


def test_report_asks_for_new_parameter():
    report, _ = report_edited_solution("crf", "word_shape", {", max_run=1": "", " * max_run": ""})
    assert "one more parameter" in report.diagnosis


@pytest.mark.parametrize("lab", LABS)
def test_notebook_declares_latest_revision(lab):
    assert load_solution(lab).get("LAB_REVISION", 1) == load_lab_check(lab).revision


@pytest.mark.parametrize(
    ("lab", "expression", "example"),
    [
        ("crf", "viterbi(tiny_A, tiny_B, {1: 0})", "[0, 0, 0]"),
        ("crf", "word_shape('McKay', 3)", "XxXxx"),
        ("crf", "path_score(tiny_A + [0, 0, 1], tiny_B, [0, 1])", "0.5"),
        ("crf", "path_score(tiny_A + [0, 0, 1], tiny_B, [0, 1, 0])", "3.5"),
        (
            "embeddings",
            "ppmi(np.array([[4, 4], [0, 8]]), 1, 1.5).round(2)",
            "[[0.42, 0.0], [0.0, 0.0]]",
        ),
        ("tokenizer", "merge([b'a'] * 3, (b'a', b'a'), {0})", '[b"a", b"aa"]'),
        ("tokenizer", "count_pairs([([b'ab', b'c', b'd'], 5)], 2)", '{(b"c", b"d"): 5}'),
        (
            "hmm_tagger",
            "make_transitions(count_transitions(tiny), ['NOUN', 'PRON', 'VERB'], 1,"
            " {('VERB', 'PRON')})['VERB']",
            '{"NOUN": 2/6, "VERB": 1/6, "</s>": 3/6}',
        ),
    ],
)
def test_notebook_example_matches_solution(lab, expression, example):
    assert any(example in cell.source for cell in read_lab_notebook(lab).cells)
    actual = eval(expression, load_solution(lab))
    assert agree(actual, example if isinstance(actual, str) else eval(example))
