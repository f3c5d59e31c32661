"""Logistic regression: the sigmoid for two classes, softmax for more, and an L2 penalty."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
lazy from scipy.optimize import minimize

from lmcore.blas import use_one_blas_thread
from lmcore.checks import validate_float
from lmcore.classify.classifier import softmax
from lmcore.classify.estimator import Estimator
from lmcore.errors import InputError
from lmcore.interrupts import defer_interrupts
from lmcore.progress import track_progress

Loss = tuple[float, np.ndarray, Any]  # with its gradients for the weights and for the bias
MAX_STEPS = 5000


def sigmoid(z: Any) -> Any:
    """Convert a score to a probability.

    Parameters
    ----------
    z : float or numpy.ndarray
        The score, which is the log odds.

    Returns
    -------
    float or numpy.ndarray
        A value between 0 and 1.

    Examples
    --------
    >>> from lmcore.classify import sigmoid
    >>> float(sigmoid(0))
    0.5
    """
    return 1 / (1 + np.exp(-z))


def logistic_loss(theta: np.ndarray, b: Any, X: Any, y: np.ndarray, l2: float) -> Loss:
    """Compute the loss and its gradients. X has a row for each document; y holds 1s and 0s.

    Parameters
    ----------
    theta : numpy.ndarray
        The weight of each feature.
    b : float
        The bias.
    X : numpy.ndarray or sparse matrix
        The features, with a row for each document.
    y : numpy.ndarray
        The label of each document, 1 or 0.
    l2 : float
        The strength of the penalty on the weights.

    Returns
    -------
    tuple
        The loss, its gradient for `theta`, and its gradient for `b`.

    Examples
    --------
    >>> from lmcore.classify import logistic_loss
    >>> loss, gradient, _ = logistic_loss(np.zeros(2), 0, np.eye(2), np.array([1, 0]), l2=1)
    >>> round(float(loss), 3), gradient.tolist()
    (1.386, [-0.5, 0.5])
    """
    z = X @ theta + b
    # -ln P(right class) is ln(1 + e^-z) when y is 1, and ln(1 + e^z) when y is 0.
    cross_entropy = np.logaddexp(0, np.where(y == 1, -z, z)).sum()
    penalty = l2 / 2 * (theta**2).sum()
    error = sigmoid(z) - y
    theta_gradient = X.T @ error + l2 * theta
    b_gradient = error.sum()
    return cross_entropy + penalty, theta_gradient, b_gradient


def softmax_loss(theta: np.ndarray, b: np.ndarray, X: Any, Y: np.ndarray, l2: float) -> Loss:
    """Compute `logistic_loss` for many classes: theta and Y have a column for each."""
    z = X @ theta + b
    cross_entropy = (np.logaddexp.reduce(z, axis=1) - z[Y == 1]).sum()
    error = softmax(z) - Y
    return cross_entropy + l2 / 2 * (theta**2).sum(), X.T @ error + l2 * theta, error.sum(axis=0)


def gradient_descent(X: Any, y: np.ndarray, rate: float, l2: float, steps: int) -> Iterator[tuple]:
    """Yield the weights, the bias, the loss and its gradients, before each step.

    Parameters
    ----------
    X : numpy.ndarray or sparse matrix
        The features, with a row for each document.
    y : numpy.ndarray
        The label of each document, 1 or 0.
    rate : float
        The learning rate.
    l2 : float
        The strength of the penalty on the weights.
    steps : int
        The number of steps.

    Yields
    ------
    tuple
        ``theta, b, loss, theta_gradient, b_gradient``.

    Examples
    --------
    >>> from lmcore.classify import gradient_descent
    >>> steps = gradient_descent(np.eye(2), np.array([1, 0]), rate=1, l2=0, steps=2)
    >>> [theta.tolist() for theta, *_ in steps]
    [[0.0, 0.0], [0.5, -0.5]]
    """
    theta, b = np.zeros(X.shape[1]), 0.0
    for _ in range(steps):
        loss, theta_gradient, b_gradient = logistic_loss(theta, b, X, y, l2)
        yield theta, b, loss, theta_gradient, b_gradient
        theta = theta - rate * theta_gradient
        b = b - rate * b_gradient


def _minimize_loss(loss: Callable[..., Loss], X: Any, Y: np.ndarray, l2: float) -> np.ndarray:
    """Minimize `loss` by L-BFGS, and return the weights with the bias as a last row."""
    shape = (X.shape[1] + 1, *Y.shape[1:])
    # Frequent words have the most curvature. This preconditioner saves most of the iterations.
    curvature = np.append(X.power(2).sum(axis=0), len(Y)) / 10 + l2
    scale = np.repeat(curvature**-0.5, Y[0].size)
    bar = track_progress("Training logistic regression", unit=" passes")

    def compute_scaled_loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        bar.update()
        parameters = (flat * scale).reshape(shape)
        value, theta_gradient, b_gradient = loss(parameters[:-1], parameters[-1], X, Y, l2)
        return value, np.append(theta_gradient, b_gradient) * scale

    options = {"maxiter": MAX_STEPS, "maxcor": 5, "ftol": 1e-10, "gtol": 1e-5}
    with defer_interrupts():  # Resolve the lazy import.
        run_optimizer = minimize
    with np.errstate(over="ignore"), bar, use_one_blas_thread():
        result = run_optimizer(
            compute_scaled_loss, np.zeros(len(scale)), jac=True, method="L-BFGS-B", options=options
        )
    if result.status == 1:
        raise InputError(
            f"With l2={l2}, L-BFGS did not converge in {MAX_STEPS:,} steps. Use a larger l2."
        )
    return (result.x * scale).reshape(shape)


class LogisticRegression(Estimator):
    """Logistic regression on token counts, fitted by L-BFGS.

    It minimizes the cross-entropy of the labels, plus ``l2 / 2`` times the sum of squared weights.
    Of two classes, the first has no weights: it scores 0, which makes softmax the sigmoid.

    Parameters
    ----------
    l2 : float, default 1
        The strength of the penalty, at least 0. It is ``alpha`` in scikit-learn.
    binary : bool, default False
        Whether a document counts each token once.

    Raises
    ------
    InputError
        If `l2` is out of range.

    References
    ----------
    Jurafsky and Martin, *Speech and Language Processing*, 3rd edition, "Logistic Regression".

    Examples
    --------
    >>> import lmcore as lm
    >>> model = lm.LogisticRegression().fit([["fun"], ["dull"]], ["good", "bad"])
    >>> model.predict([["such", "fun"]])
    ['good']
    """

    MAX_WEIGHTS = 10_000_000
    BIAS_LABEL, WEIGHT_LABEL = "bias", "weight"

    def __init__(self, l2: float = 1, binary: bool = False) -> None:
        super().__init__(binary)
        self.l2 = l2
        self._validate_parameters()

    def _validate_parameters(self) -> None:
        validate_float("l2", self.l2, 0, 10**12)

    def _train(self, X: Any, Y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        if Y.shape[1] == 2:
            parameters = np.outer(_minimize_loss(logistic_loss, X, Y[:, 1], self.l2), [0, 1]) + 0.0
        else:
            parameters = _minimize_loss(softmax_loss, X, Y, self.l2)
        return parameters[:-1], parameters[-1]
