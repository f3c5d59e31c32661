"""Forward-backward and Baum-Welch on Eisner's ice-cream diary."""

from collections.abc import Sequence
from copy import deepcopy
from typing import Any
from warnings import catch_warnings

import numpy as np

from lmcore.explore import kit
from lmcore.explore.hmm.pictures import format_exp
from lmcore.explore.hmm.weather import parse_cones
from lmcore.explore.kit import Axis, Chart, Stepper, explorer, formula, stack
from lmcore.table import Table
from lmcore.tagging import HMM, Trellis, examples

COLD, HOT = 0, 1
ROUND_COUNT = 20
INITIAL_EMISSIONS = {  # P(1, 2, 3 cones) on cold days and on hot days
    "Eisner's": examples.ice_cream().emissions,
    "barely a hunch": np.array([[0.4, 0.3, 0.3], [0.3, 0.3, 0.4]]),
    "backwards": np.array([[0.1, 0.2, 0.7], [0.7, 0.2, 0.1]]),
    "no idea": np.full((2, 3), 1 / 3),
}


def _create_diary_textbox() -> Any:
    return kit.textbox("Diary", " ".join(map(str, examples.DIARY)))


def _create_chart(trellis: Trellis, height: int) -> tuple[Chart, np.ndarray]:
    days = np.arange(1, len(trellis.words) + 1)
    hot = Axis("P(hot)", limits=(0, 1))
    chart = Chart("The ice-cream diary", Axis("day"), hot, height=height)
    chart.columns(days, np.array(trellis.words) / 3, "cones eaten (a full bar is 3)", "#dddddd")
    return chart, days


@explorer
def forward_backward() -> Stepper:
    """Plot each day's P(hot), given the days so far and given the whole diary."""

    def record_steps(text: str) -> list[Trellis]:
        days = parse_cones(text, 100)
        return [examples.ice_cream().trellis(days)] * len(days)

    def render(steps: Sequence[Trellis], t: int) -> Any:
        trellis = steps[t]
        alpha, beta, posteriors = trellis.alpha, trellis.beta, trellis.posteriors
        chart, days = _create_chart(trellis, 270)
        filtered = np.exp(alpha[:, HOT] - np.logaddexp.reduce(alpha, axis=1))
        chart.line(days, filtered, "given the days so far", kit.BLUE, dashed=True)
        chart.line(days, posteriors[:, HOT], "given the whole diary", kit.ORANGE)
        chart.mark_point(t + 1, posteriors[t, HOT], kit.INK, 6)
        chart.numbers = Table(
            ["day", "cones", "P(hot | the days so far)", "P(hot | the whole diary)"],
            zip(days.tolist(), trellis.words, filtered.tolist(), posteriors[:, HOT].tolist()),
        )
        rows = [
            [state, *map(format_exp, (alpha[t, j], beta[t, j], alpha[t, j] + beta[t, j]))]
            for j, state in enumerate(trellis.states)
        ]
        table = Table([f"day {t + 1}", "α: up to this day", "β: the days after", "α × β"], rows)
        line = formula(
            "P(hot on day {} | diary) = α × β / P(diary) = {} / {} = <b>{:.3f}</b>",
            *(t + 1, rows[HOT][3], format_exp(trellis.log_z), posteriors[t, HOT]),
        )
        return stack(chart, line, table)

    return Stepper(
        "Forward-backward, a day at a time",
        record_steps,
        render,
        start=10,
        text=_create_diary_textbox(),
        presets={"Day 14": {"step": 14}, "Day 27": {"step": 27}, "The last day": {"step": 33}},
    )


@explorer
def baum_welch() -> Stepper:
    """Step through the rounds of Baum-Welch, with the tables and each day's P(hot)."""

    def record_steps(text: str, guess: str) -> list[tuple[HMM, Trellis]]:
        days, model, steps = parse_cones(text, 100), examples.ice_cream(), []
        model.emissions = INITIAL_EMISSIONS[guess]
        for _ in range(ROUND_COUNT + 1):
            steps.append((model, model.trellis(days)))
            with catch_warnings(action="ignore"):  # The explorer reports identical states.
                model = deepcopy(model).fit([days], rounds=1)
        return steps

    def render(steps: Sequence[tuple[HMM, Trellis]], i: int) -> Any:
        model, trellis = steps[i]
        chart, days = _create_chart(trellis, 240)
        chart.line(days, steps[0][1].posteriors[:, HOT], "first guess", kit.GREY, dashed=True)
        hot = trellis.posteriors[:, HOT]
        chart.line(days, hot, f"after {i} round{'s' * (i != 1)}", kit.ORANGE)
        chart.numbers = Table(
            ["day", "cones", "P(hot), first guess", f"P(hot) after round {i}"],
            zip(
                days.tolist(), trellis.words, steps[0][1].posteriors[:, HOT].tolist(), hot.tolist()
            ),
        )
        columns = ["1 cone", "2 cones", "3 cones", "→ cold", "→ hot", "→ end"]
        values = np.c_[model.emissions, model.transitions, model.end]
        tables = kit.heatmap(model.states, columns, values, show="{:.3f}".format)
        three_cone_count, total = hot[np.array(trellis.words) == 3].sum(), hot.sum()
        line = formula(
            "P(diary) = <b>{}</b>. The next round will set<br>"
            "P(3 | hot) = expected hot days with 3 cones / expected hot days"
            " = {:.2f} / {:.2f} = <b>{:.3f}</b>",
            *(
                format_exp(trellis.log_z),
                three_cone_count,
                total,
                three_cone_count / total if total else 0,
            ),
        )
        symmetry_message = kit.message(
            "The two states are identical, so no round can tell them apart."
        )
        return stack(chart, tables, symmetry_message if np.allclose(*model.emissions) else line)

    return Stepper(
        "Baum-Welch, a round at a time",
        record_steps,
        render,
        text=_create_diary_textbox(),
        guess=kit.choice("First guess", list(INITIAL_EMISSIONS)),
        start=10,
        presets={
            "Ten rounds": {"step": 11},
            "Backwards": {"guess": "backwards", "step": 11},
            "No idea": {"guess": "no idea", "step": 11},
        },
    )
