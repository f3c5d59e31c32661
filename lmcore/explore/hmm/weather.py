"""The weather as a Markov chain, and as a hidden Markov model, rendered as graphs."""

import re
from itertools import product
from typing import Any

import numpy as np

from lmcore.errors import InputError
from lmcore.explore import kit
from lmcore.explore.hmm.pictures import format_exp
from lmcore.explore.kit import Axis, Chart, Explorer, Svg, colour_of, explorer, stack
from lmcore.table import Table
from lmcore.tagging import HMM, MarkovChain

STATES = ["hot", "cold"]
TEXT_OUTLINE: dict[str, Any] = {"stroke": "white", "stroke_width": 4, "paint_order": "stroke"}


def parse_cones(text: str, max_days: int) -> list[int]:
    if not re.fullmatch(r"[\s,]*([123][\s,]*)+", text):
        raise InputError("Type each day's number of cones, which is 1, 2 or 3. For example: 3 1 3")
    return kit.entered([int(digit) for digit in re.findall("[123]", text)], max_days, "days")


def render_graph(chain: MarkovChain, emissions: np.ndarray | None = None) -> Svg:
    """Render the two states. An arrow's width grows with its probability."""
    alt = f"A graph of the states {' and '.join(map(str, chain.states))}, with probabilities"
    svg = Svg(370, 230 if emissions is None else 320, alt, chain.table())
    xs, y = (110, 260), 135

    def add_arrow(
        a: Any, b: Any, p: float, label_position: Any, colour: str, bend: float = 0
    ) -> None:
        svg.arrow(a, b, colour if p else "#dddddd", 1 + 4 * p, bend)
        svg.text(label_position[0], label_position[1], f"{p:.2g}", 15, **TEXT_OUTLINE)

    svg.text(185, 20, "start", 16)
    for i, (x, side) in enumerate(zip(xs, (-1, 1))):
        name, other = str(chain.states[i]), xs[1 - i]
        state_colour, (stay, move) = colour_of(name), chain.transitions[i, [i, 1 - i]]
        add_arrow(
            (185 + 14 * side, 33),
            (x - 10 * side, y - 34),
            chain.start[i],
            (185 + 58 * side, 58),
            kit.GREY,
        )
        loop = x + 30 * side
        add_arrow((loop, y - 18), (loop, y + 18), stay, (x + 88 * side, y), state_colour, 36 * side)
        arrow_y = y + 12 * side
        add_arrow(
            (x - 33 * side, arrow_y),
            (other + 33 * side, arrow_y),
            move,
            (185, y + 38 * side),
            state_colour,
            12,
        )
        svg.circle(x, y, 33, kit.tint(state_colour), stroke=state_colour, stroke_width=2)
        svg.text(x, y, name, 18)
        for k, p in enumerate([] if emissions is None else emissions[i]):
            symbol_x = x + 48 * (k - 1)
            add_arrow(
                (x + 14 * (k - 1), y + 34),
                (symbol_x, 258),
                p,
                (x + 34 * (k - 1), 214),
                state_colour,
            )
            svg.box(symbol_x - 16, 260, 32, 28, "#eeeeee", rx=4)
            svg.text(symbol_x, 274, str(k + 1), 17)
    if emissions is not None:
        svg.text(185, 305, "cones eaten", 15)
    return svg


def _build_transitions(stay_hot: float, stay_cold: float) -> list[list[float]]:
    return [[stay_hot, 1 - stay_hot], [1 - stay_cold, stay_cold]]


def _create_transition_sliders(hot: float = 0.6, cold: float = 0.5) -> dict[str, Any]:
    return {
        "stay_hot": kit.slider("P(hot | hot)", hot, 0, 1, 0.05),
        "stay_cold": kit.slider("P(cold | cold)", cold, 0, 1, 0.05),
    }


@explorer
def weather_chain() -> Explorer:
    """Show a two-state chain, a 30-day sample from it, and its forecast."""

    def render(stay_hot: float, stay_cold: float, first: float, seed: int) -> Any:
        chain = MarkovChain(
            [first, 1 - first], _build_transitions(stay_hot, stay_cold), states=STATES
        )
        days = range(1, 16)
        hot = [chain.after(day - 1)["hot"] for day in days]
        chart = Chart("The forecast", Axis("day"), Axis("P(hot)", limits=(0, 1)), 400, 230)
        cold = MarkovChain([0, 1], chain.transitions, states=STATES)
        chart.line(
            days,
            [cold.after(d - 1)["hot"] for d in days],
            "if day 1 is cold",
            kit.BLUE,
            dashed=True,
        )
        chart.line(days, hot, "this chain", kit.ORANGE)
        chart.points(days, hot, colour=kit.ORANGE, series=None)
        month = [str(state) for state in chain.sample(30, seed)]
        factors = np.exp(
            chain.A[[-1, *map(STATES.index, month[:2])], [*map(STATES.index, month[:3])]]
        )
        calculation = kit.formula(
            "P({}) = {:.2g} × {:.2g} × {:.2g} = <b>{}</b>",
            *(" ".join(month[:3]), *factors, format_exp(chain.log_prob(month[:3]))),
        )
        sample_note = kit.note(
            "Thirty days drawn from this chain, and the probability of the first three:"
        )
        return stack(
            kit.beside(render_graph(chain), chart),
            sample_note,
            kit.with_numbers(kit.chips(month), Table(["day", "state"], enumerate(month, 1))),
            calculation,
        )

    return Explorer(
        "A Markov chain",
        render,
        **_create_transition_sliders(),
        first=kit.slider("P(hot) on day 1", 0.8, 0, 1, 0.05),
        seed=kit.slider("Sample number", 1, 1, 20),
        presets={
            "Long spells": {"stay_hot": 0.9, "stay_cold": 0.9},
            "Flip-flop": {"stay_hot": 0.1, "stay_cold": 0.1},
            "Never changes": {"stay_hot": 1.0, "stay_cold": 1.0},
        },
    )


@explorer
def hidden_weather() -> Explorer:
    """List the state sequences for a short diary, each with its prior and likelihood."""

    def render(text: str, stay_hot: float, stay_cold: float, p_one_cone: float) -> Any:
        days, remainder = parse_cones(text, 7), 1 - p_one_cone
        emissions = np.array([[0.2, 0.4, 0.4], [p_one_cone, 0.8 * remainder, 0.2 * remainder]])
        model = HMM(
            [0.8, 0.2],
            _build_transitions(stay_hot, stay_cold),
            emissions,
            states=STATES,
            symbols=[1, 2, 3],
        )
        trellis = model.trellis(days)
        paths = sorted(
            product(range(2), repeat=len(days)), key=lambda p: -round(trellis.score(p), 9)
        )
        rows = []
        for path in paths[:8]:
            names, joint = [STATES[i] for i in path], trellis.score(path)
            prior, likelihood = model.chain.log_prob(names), trellis.B[range(len(days)), path].sum()
            weather = " ".join(names) if len(days) < 4 else "".join(n[0].upper() for n in names)
            rows.append([weather, *(format_exp(x) for x in (prior, likelihood, joint))])
        best = trellis.score(paths[0])
        caption = f"The best 8 of {len(paths)} paths" if len(paths) > 8 else ""
        table = Table(["weather", "prior", "likelihood", "product"], rows, caption, [0])
        bayes = kit.formula(
            "The products of all {} paths sum to P(cones) = {}.<br>"
            "P({} | cones) = {} / {} = <b>{:.1%}</b>",
            *(
                len(paths),
                format_exp(trellis.log_z),
                rows[0][0],
                format_exp(best),
                format_exp(trellis.log_z),
            ),
            np.exp(best - trellis.log_z),
        )
        graph = render_graph(model.chain, emissions)
        return stack(kit.with_numbers(kit.beside(graph, table), graph, model, table), bayes)

    return Explorer(
        "A hidden Markov model",
        render,
        **_create_transition_sliders(0.7, 0.6),
        p_one_cone=kit.slider("P(1 cone | cold)", 0.5, 0.05, 0.95, 0.05),
        text=kit.textbox("Cones", "3 1 3", wide=False),
        presets={
            "As by hand": {"stay_hot": 0.6, "stay_cold": 0.5},
            "A whole week": {"text": "3 1 3 1 1 2 3"},
        },
    )
