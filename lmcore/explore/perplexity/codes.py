"""Entropy and cross-entropy, of small distributions set by sliders."""

from typing import Any

import numpy as np

from lmcore.errors import InputError
from lmcore.explore import kit
from lmcore.explore.kit import Axis, Chart, Explorer, explorer, stack
from lmcore.ngram import cross_entropy, entropy, huffman_code
from lmcore.ngram.entropy import surprisal
from lmcore.table import round_cell

WEATHER = {"sun": 16, "cloud": 8, "rain": 4, "snow": 4}


@explorer
def code_lengths() -> Explorer:
    """Four outcomes with their surprisals, and the best code for them."""

    def render_picture(**days: int) -> Any:
        if not (total := sum(days.values())):
            raise InputError("Something must happen. Give one outcome at least one day.")
        p = {outcome: n / total for outcome, n in days.items() if n}
        code, colours = huffman_code(p), dict(zip(WEATHER, kit.PALETTE))
        table = kit.bars(
            list(p),
            list(p.values()),
            ("weather", "probability p"),
            colours=[colours[outcome] for outcome in p],
            top=1,
            show="{:.3f}".format,
        )
        table.columns += ["surprisal, log₂(1/p)", "Huffman code"]
        for row, outcome in zip(table.rows, p):
            row += [round_cell(surprisal(p[outcome]), 2), code[outcome] or "no message needed"]
        terms = " + ".join(
            f"{probability:.3g} × {surprisal(probability):.3g}" for probability in p.values()
        )
        formula_view = kit.formula(
            "H = {} = <b>{:.3f} bits</b><br>The code uses <b>{:.3f} bits</b> on average.",
            *(terms, entropy(p), sum(p[outcome] * len(code[outcome]) for outcome in p)),
        )
        return stack(table, formula_view)

    def build_preset(*days: int) -> dict[str, int]:
        return dict(zip(WEATHER, days))

    return Explorer(
        "Entropy and the best code",
        render_picture,
        presets={
            "All alike": build_preset(8, 8, 8, 8),
            "Desert": build_preset(29, 1, 1, 1),
            "Certain": build_preset(32, 0, 0, 0),
        },
        **{x: kit.slider(f"Days of {x}", days, 0, 32) for x, days in WEATHER.items()},
    )


@explorer
def wrong_code() -> Explorer:
    """The cost of believing q when the truth is p."""
    q_values = np.arange(1, 100) / 100

    def render_picture(p: float, q: float) -> Any:
        true_distribution, true_entropy = [p, 1 - p], entropy([p, 1 - p])
        bits = cross_entropy(true_distribution, [q, 1 - q])
        x_axis = Axis("the model's chance of sun, q", limits=(0, 1))
        chart = Chart("Two kinds of weather", x_axis, Axis("bits a day", limits=(0, 4)), height=310)
        curve = [cross_entropy(true_distribution, [q_value, 1 - q_value]) for q_value in q_values]
        chart.line(q_values, curve, "cross-entropy H(p, q)", kit.BLUE)
        chart.rule(y=true_entropy, label="entropy H(p)", colour=kit.ORANGE)
        chart.mark_point(q, bits, kit.INK)
        formula_view = kit.formula(
            "H(p, q) = {:.2f} × log₂(1/{:.2f}) + {:.2f} × log₂(1/{:.2f}) = <b>{:.3f}</b><br>"
            "Of those bits, {:.3f} are the entropy, and <b>{:.3f}</b> are wasted.",
            *(p, q, 1 - p, 1 - q, bits, true_entropy, abs(bits - true_entropy)),
        )
        return stack(chart, formula_view)

    return Explorer(
        "Cross-entropy: coding for the wrong model",
        render_picture,
        p=kit.slider("True chance of sun, p", 0.75, 0.0, 1.0, 0.01),
        q=kit.slider("The model's, q", 0.5, 0.01, 0.99, 0.01),
        presets={"Exactly right": {"q": 0.75}, "Too sure": {"q": 0.99}, "Backwards": {"q": 0.25}},
    )
