"""From tokens to labels: fit to the sentence polarity set's training part, and label its test part.

scikit-learn's side includes its CountVectorizer, given the same tokens. Its logistic regression has
the same penalty as ours, and runs with its default solver and with liblinear, its quickest here.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
lazy from sklearn.feature_extraction.text import CountVectorizer
lazy from sklearn.linear_model import LogisticRegression
lazy from sklearn.naive_bayes import MultinomialNB
lazy from sklearn.pipeline import make_pipeline

import lmcore as lm
from benchmarks.harness import OURS, Job
from benchmarks.measurement import Trial
from lmcore.corpora import read_labelled


def create_trial(create_model: Callable[[], Any], _size: str) -> Trial:
    train, _, test = read_labelled("sentence-polarity").split()
    model = create_model()
    return Trial(
        lambda: model.fit(train.documents, train.labels).predict(test.documents),
        lambda labels: f"{np.mean(np.array(labels) == test.labels):.1%} right",
    )


def create_peer_trial(solver: str = "") -> Any:
    model: Any = LogisticRegression(solver=solver, max_iter=1000) if solver else MultinomialNB()
    return make_pipeline(CountVectorizer(analyzer=iter), model)


JOBS = [
    Job(
        "Naive Bayes",
        {
            OURS: partial(create_trial, lm.NaiveBayes),
            "scikit-learn": partial(create_trial, create_peer_trial),
        },
        sizes=("small",),
    ),
    Job(
        "Logistic regression",
        {
            OURS: partial(create_trial, lm.LogisticRegression),
            "scikit-learn": partial(create_trial, partial(create_peer_trial, "lbfgs")),
            "scikit-learn, liblinear": partial(
                create_trial, partial(create_peer_trial, "liblinear")
            ),
        },
        sizes=("small",),
    ),
]
