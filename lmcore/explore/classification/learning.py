"""Logistic regression on eight toy reviews with two features, and softmax on three scores."""

from typing import Any

import numpy as np

from lmcore.classify import gradient_descent, logistic_loss, sigmoid, softmax
from lmcore.explore import kit
from lmcore.explore.classification.pictures import format_probability
from lmcore.explore.kit import Axis, Chart, Explorer, Stepper, explorer
from lmcore.table import Table, number

# Each review's words of praise and of complaint, and whether it is positive.
X = np.array([[2, 0], [3, 0], [2, 1], [4, 2], [1, 0], [0, 1], [1, 2], [3, 3]])
Y = np.array([1, 1, 1, 1, 0, 0, 0, 0])
STEPS = 200


def _format_number(value: float) -> str:
    return f"{round(value, 2) + 0:.2f}".replace("-", "−")


def _plot_boundary(theta: np.ndarray, b: float) -> Chart:
    """The reviews, the decision boundary, and the line on each side where the model is 90% sure."""
    x_axis = Axis("x₁: words of praise", limits=(-0.5, 5), ticks={i: str(i) for i in range(5)})
    y_axis = Axis("x₂: words of complaint", limits=(-0.5, 3.6), ticks={i: str(i) for i in range(4)})
    chart = Chart("Eight toy reviews", x_axis, y_axis, 410, 330)
    rows = zip(*X.T.tolist(), Y.tolist(), sigmoid(X @ theta + b).tolist())
    chart.numbers = Table(["x₁", "x₂", "y", "P(positive)"], rows, chart.title)
    if length := np.hypot(*theta):
        direction = np.array([-theta[1], theta[0]]) / length
        for z, colour in [(0, kit.INK), (np.log(9), kit.BLUE), (-np.log(9), kit.ORANGE)]:
            endpoints = theta * (z - b) / length**2 + np.outer([-8, 8], direction)
            chart.line(
                endpoints[:, 0], endpoints[:, 1], "" if z else "boundary", colour, dashed=bool(z)
            )
    for y, name, colour in [(1, "positive", kit.BLUE), (0, "negative", kit.ORANGE)]:
        names = [f"{p:.2f}" for p in sigmoid(X[y == Y] @ theta + b)]
        chart.points(X[y == Y, 0], X[y == Y, 1], name, colour, 7, names)
    return chart


_LEGEND = kit.aside("Beside each review is P(positive). On the dashed lines it is 0.1 and 0.9.")


@explorer
def by_hand() -> Explorer:
    """Set the three weights yourself."""

    def render_picture(theta1: float, theta2: float, b: float) -> Any:
        theta = np.array([theta1, theta2])
        rows = [
            [*x.tolist(), int(y), number(sigmoid(x @ theta + b), ".2f"), number(loss, ".2f")]
            for x, y in zip(X, Y)
            for loss in [logistic_loss(theta, b, x[None], y[None], 0)[0]]
        ]
        total = ["sum", None, None, None, number(logistic_loss(theta, b, X, Y, 0)[0], ".2f")]
        table = Table(["x₁", "x₂", "y", "P(positive)", "loss"], [*rows, total], highlight=[8])
        return kit.stack(kit.beside(_plot_boundary(theta, b), table), _LEGEND)

    return Explorer(
        "Place the boundary",
        render_picture,
        theta1=kit.slider("θ₁, praise", 0.5, -6, 6, 0.25),
        theta2=kit.slider("θ₂, complaint", -1.0, -6, 6, 0.25),
        b=kit.slider("Bias b", 0.0, -6, 6, 0.25),
        presets={
            "All right": {"theta1": 1.5, "theta2": -1, "b": -1.75},
            "Twice as sure": {"theta1": 3, "theta2": -2, "b": -3.5},
            "Sure and wrong": {"theta1": -3, "theta2": 2, "b": 3.5},
        },
    )


@explorer
def descent() -> Stepper:
    """Gradient descent, a step at a time."""

    def record_steps(rate: float, l2: float) -> list[tuple]:
        return [(*step, rate) for step in gradient_descent(X, Y, rate, l2, STEPS)]

    def render_picture(steps: list[tuple], i: int) -> Any:
        theta, b, loss, theta_gradient, b_gradient, rate = steps[i]
        losses = [step[2] for step in steps]
        y_axis = Axis("loss", limits=(0, 1.05 * max(losses)))
        curve = Chart(f"Loss {loss:.2f}", Axis("step", limits=(0, STEPS)), y_axis, 350, 200)
        curve.line(range(1, i + 2), losses[: i + 1], colour=kit.GREEN)
        curve.mark_point(i + 1, loss, kit.GREEN, 6)
        template = "{} ← {} − {} × ({}) = <b>{}</b><br>"
        updates = [
            kit.html(
                template,
                name,
                _format_number(value),
                rate,
                _format_number(slope),
                _format_number(value - rate * slope),
            )
            for name, value, slope in zip(
                ("θ₁", "θ₂", "b"), (*theta, b), (*theta_gradient, b_gradient)
            )
        ]
        side_panel = kit.stack(curve, kit.formula("{}", kit.join(updates)))
        return kit.stack(kit.beside(_plot_boundary(theta, b), side_panel), _LEGEND)

    return Stepper(
        "Gradient descent",
        record_steps,
        render_picture,
        start=1,
        rate=kit.scale("Learning rate η", [0.01, 0.03, 0.1, 0.3, 1], 0.1),
        l2=kit.scale("Penalty λ", [0, 0.1, 0.3, 1], 0),
        presets={
            "Trained": {"rate": 0.1, "step": STEPS},
            "Too timid": {"rate": 0.01, "step": STEPS},
            "Too bold": {"rate": 1, "step": 3},
            "With a penalty": {"l2": 1, "step": STEPS},
        },
    )


@explorer
def three_classes() -> Explorer:
    """Softmax: from three scores to three probabilities."""

    def render_picture(**scores: float) -> Any:
        z = np.array(list(scores.values()))
        powers, P = np.exp(z), softmax(z)
        bars = kit.bars(
            list(scores), P.tolist(), ("class", "probability"), top=1, show=format_probability
        )
        denominator = kit.join([kit.html("e<sup>{}</sup>", f"{x:g}") for x in z], " + ")
        numeric_fraction = kit.fraction(float(powers[0]), float(powers.sum()))
        symbolic_fraction = kit.fraction(kit.html("e<sup>{}</sup>", f"{z[0]:g}"), denominator)
        return kit.stack(
            bars,
            kit.formula(
                "P(positive) = {} = {} = {:.3f}", symbolic_fraction, numeric_fraction, P[0]
            ),
        )

    return Explorer(
        "Softmax",
        render_picture,
        positive=kit.slider("Score of positive", 5.0, -6, 6, 0.5),
        neutral=kit.slider("Score of neutral", 4.0, -6, 6, 0.5),
        negative=kit.slider("Score of negative", 3.0, -6, 6, 0.5),
        presets={
            "2, 1, 0": {"positive": 2, "neutral": 1, "negative": 0},
            "Doubled": {"positive": 4, "neutral": 2, "negative": 0},
        },
    )
