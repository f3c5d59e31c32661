"""From a document to its class: naive Bayes, logistic regression, and how to score them."""

from lmcore.classify.bootstrap import BootstrapResult, compute_paired_bootstrap
from lmcore.classify.classifier import Classifier, softmax
from lmcore.classify.evaluation import Evaluation, cross_validate, precision_recall_f1
from lmcore.classify.features import character_ngrams, with_bigrams
from lmcore.classify.logistic import LogisticRegression, gradient_descent, logistic_loss, sigmoid
from lmcore.classify.naive_bayes import NaiveBayes, likelihood, train_naive_bayes

__all__ = [
    "BootstrapResult",
    "Classifier",
    "Evaluation",
    "LogisticRegression",
    "NaiveBayes",
    "character_ngrams",
    "compute_paired_bootstrap",
    "cross_validate",
    "gradient_descent",
    "likelihood",
    "logistic_loss",
    "precision_recall_f1",
    "sigmoid",
    "softmax",
    "train_naive_bayes",
    "with_bigrams",
]
