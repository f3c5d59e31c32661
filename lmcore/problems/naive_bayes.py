"""Naive Bayes on five tiny documents, and the scores of a confusion matrix."""

from collections.abc import Sequence
from fractions import Fraction
from math import exp, prod

from lmcore.classify import NaiveBayes, precision_recall_f1
from lmcore.problems.formatting import format_answer, format_tokens, to_fraction
from lmcore.problems.problem import HARDER_PART_POINTS, Grid, Part, Problem
from lmcore.problems.stable_random import StableRandom

# Two classes, two words that are typical of each, two neutral words, and an unknown word.
VOCABULARIES = [
    "positive negative fun warm dull long plot cast robot",
    "spam ham win free lunch notes now today ferry",
    "sport politics goal team vote law win lead rain",
    "recipe travel stir salt train map hot hour blue",
]


def generate_problem(rng: StableRandom) -> Problem | None:
    """Sample a problem, or return None to reject the sample."""
    first_class, second_class, *words, unknown_word = rng.choice(VOCABULARIES).split()
    pools = {first_class: words[:2] * 2 + words[4:], second_class: words[2:4] * 2 + words[4:]}
    labels = sorted(
        [
            first_class,
            first_class,
            second_class,
            second_class,
            rng.choice([first_class, second_class]),
        ]
    )
    documents = [rng.sample(pools[label], rng.choice([2, 3, 4])) for label in labels]
    model = NaiveBayes(k=1).fit(documents, labels)
    classes, V = model.classes, len(model.vocabulary)
    class_tokens = {
        c: [w for d, label in zip(documents, labels) if label == c for w in d] for c in classes
    }
    known_words = rng.sample(sorted(model.vocabulary), 3)
    # Each class must lack one of the words, so that both have probability 0 without smoothing.
    if any(set(known_words) <= set(class_tokens[c]) for c in classes):
        return None
    test_document = rng.sample([*known_words, unknown_word], 4)
    known_words = [w for w in test_document if w != unknown_word]
    priors = [to_fraction(exp(bias)) for bias in model.bias]
    P = {w: [to_fraction(exp(x)) for x in model.weights[model.vocabulary[w]]] for w in known_words}
    joint = [priors[c] * prod(P[w][c] for w in known_words) for c in range(2)]
    tp, fp, fn, tn = rng.sample([2, 3, 4, 5, 6, 8, 9, 10, 12], 4)
    needs_calculator = (joint[0] / sum(joint)).denominator > 100
    if needs_calculator or joint[0] == joint[1] or tp < min(fp, fn):
        return None
    (prediction,) = model.predict([test_document])
    max_joint = max(joint)
    precision, recall, f1 = map(to_fraction, precision_recall_f1(tp, fp, fn))
    N = {c: len(class_tokens[c]) for c in classes}
    cell_counts = [(c, class_tokens[c].count(w)) for w in known_words for c in classes]
    likelihoods = [p / prior for p, prior in zip(joint, priors)]
    statement: list[str | Grid] = [
        "A naive Bayes classifier is trained on these five documents. Give answers as fractions.",
        Grid(["Class", "Document"], [[c, format_tokens(d)] for c, d in zip(labels, documents)]),
        "The second table is for part 5. It counts another classifier's labels on a test set.",
        Grid(["gold ↓  predicted →", *classes], [[classes[0], tp, fn], [classes[1], fp, tn]]),
    ]
    parts = [
        Part(
            1,
            f"Find the priors P({classes[0]}) and P({classes[1]}), and the vocabulary's size V.",
            [
                f"P({c}) = {labels.count(c)} / 5 = {format_answer(p)}"
                for c, p in zip(classes, priors)
            ]
            + [f"The classes share one vocabulary, so V = {format_answer(V)}."],
            answer_space_mm=16,
            answers={f"P({c})": p for c, p in zip(classes, priors)} | {"V": V},
            mistakes={
                "you counted tokens, but a prior is a share of the documents.": [
                    *(Fraction(N[c], sum(N.values())) for c in classes),
                    None,
                ],
                "you counted tokens, but V counts different words.": [None, None, sum(N.values())],
                "you added `<unk>`, but this classifier skips unknown words.": [None, None, V + 1],
            },
        ),
        Part(
            3,
            "With add-one smoothing, P(w | c) = (C(w, c) + 1) / (N_{c} + V), where N_{c} counts "
            "the tokens of class c. Fill in the table.",
            [f"N_{{{c}}} = {N[c]}, so divide by {N[c] + V}." for c in classes],
            grid=Grid(
                ["w", *(f"P(w | {c})" for c in classes)],
                [[f"`{w}`", *map(format_answer, P[w])] for w in known_words],
            ),
            quiz_question=(
                "With add-one smoothing, P(w | c) = (C(w, c) + 1) / (N_{c} + V), where N_{c} "
                "counts the tokens of class c."
            ),
            answers={f"P(`{w}` | {c})": p for w in known_words for c, p in zip(classes, P[w])},
            mistakes={
                "you did not smooth.": [Fraction(count, N[c]) for c, count in cell_counts],
                "you added 1 to the count, but did not add V to the total.": [
                    Fraction(count + 1, N[c]) for c, count in cell_counts
                ],
                "you gave the class its own vocabulary, but both classes share one.": [
                    Fraction(count + 1, N[c] + len(set(class_tokens[c])))
                    for c, count in cell_counts
                ],
            },
        ),
        Part(
            3,
            f"A new document is {format_tokens(test_document)}. Leave out any word that is not in "
            f"the vocabulary. Find P(c) P(document | c) for {classes[0]} and for {classes[1]}. "
            "Which class wins?",
            [
                f"{classes[c]}: "
                f"{' × '.join(map(str, [priors[c], *(P[w][c] for w in known_words)]))} = "
                + format_answer(joint[c])
                for c in range(2)
            ]
            + [
                f"`{unknown_word}` is left out. The larger product is that of "
                f"{format_answer(prediction)}."
            ],
            answer_space_mm=34,
            answers={f"P({c}) P(document | {c})": p for c, p in zip(classes, joint)}
            | {"the class": prediction},
            prerequisites=[2],
            mistakes={
                "you left out the prior.": [*likelihoods, None],
                "you smoothed the unknown word, and did not leave it out.": [
                    *(p / (N[c] + V) for c, p in zip(classes, joint)),
                    None,
                ],
            },
        ),
        Part(
            1,
            "Find the winning class's posterior probability, P(c | document).",
            [
                f"({max_joint}) / ({joint[0]} + {joint[1]}) = "
                f"{format_answer(max_joint / sum(joint))}"
            ],
            answer_space_mm=18,
            answers={"the posterior probability": max_joint / sum(joint)},
            prerequisites=[2, 3],
            mistakes={
                "you did not divide by the sum of the two products.": [max_joint],
                "you left out the priors.": [
                    likelihoods[joint.index(max_joint)] / sum(likelihoods)
                ],
                "you found the other class's posterior.": [min(joint) / sum(joint)],
            },
        ),
        Part(
            3,
            f"From the second table, find the precision, recall and F1 of the class {classes[0]}, "
            "and the accuracy.",
            [
                f"Precision = {tp} / ({tp} + {fp}) = {format_answer(precision)}",
                f"Recall = {tp} / ({tp} + {fn}) = {format_answer(recall)}",
                f"F1 = 2 × {precision} × {recall} / ({precision} + {recall}) = {format_answer(f1)}",
                f"Accuracy = ({tp} + {tn}) / {tp + fp + fn + tn} = "
                + format_answer(Fraction(tp + tn, tp + fp + fn + tn)),
            ],
            answer_space_mm=30,
            answers={
                "the precision": precision,
                "the recall": recall,
                "the accuracy": Fraction(tp + tn, tp + fp + fn + tn),
                "F1": f1,
            },
            mistakes={
                "you swapped precision and recall. Precision divides by the number predicted.": [
                    recall,
                    precision,
                    None,
                    None,
                ],
                "you counted only the true positives as right.": [
                    None,
                    None,
                    Fraction(tp, tp + fp + fn + tn),
                    None,
                ],
                "you took the arithmetic mean, but F1 is the harmonic mean.": [
                    None,
                    None,
                    None,
                    (precision + recall) / 2,
                ],
                "you left the factor 2 out of F1.": [None, None, None, f1 / 2],
            },
        ),
        Part(
            1,
            "Why could the classifier not decide in part 3 if it had no smoothing?",
            [
                " and ".join(
                    f"`{next(w for w in known_words if w not in class_tokens[c])}` was never seen "
                    f"in {c}"
                    for c in classes
                )
                + ". Each product would have a factor of 0, whatever the other words say."
            ],
            answer_space_mm=18,
        ),
    ]
    harder_part = _build_harder_part(classes, likelihoods)
    return Problem(
        "Naive Bayes",
        str(sorted(zip(labels, map(sorted, documents)))),
        statement,
        parts,
        harder_part,
    )


def _build_harder_part(classes: Sequence[str], likelihoods: list[Fraction]) -> Part:
    threshold = likelihoods[1] / sum(likelihoods)
    return Part(
        HARDER_PART_POINTS,
        "The priors change, and still sum to 1. The table of part 2 stays as it is. At what prior "
        f"P({classes[0]}) do the two classes tie on the document of part 3?",
        [
            f"Without the priors, the products are {likelihoods[0]} for {classes[0]} and "
            f"{likelihoods[1]} for {classes[1]}.",
            f"They tie when x × {likelihoods[0]} = (1 − x) × {likelihoods[1]}, so x = "
            f"{format_answer(threshold)}.",
        ],
        answer_space_mm=35,
        answers={f"P({classes[0]}) at the tie": threshold},
        prerequisites=[2, 3],
        mistakes={
            "you found the other class's prior.": [1 - threshold],
            "you gave the ratio of the two priors, and not the prior.": [
                likelihoods[1] / likelihoods[0]
            ],
        },
    )
