"""The table of minimum edit distances, filled in a cell at a time."""

from typing import Any

from lmcore.explore import kit
from lmcore.explore.kit import Explorer, Stepper, chip, explorer, html, note, stack
from lmcore.ngram import edit_table
from lmcore.table import Cell, Table
from lmcore.text.tokenizers import standardize

CellIndex = tuple[int, int]
MAX_WORD_LENGTH = 12


class _Steps(list[CellIndex]):
    """The inner cells in the order that they are filled, with the table that they belong to."""

    def __init__(self, source: str, target: str, substitution: int) -> None:
        self.source, self.target = (
            kit.entered(standardize(word.strip()), MAX_WORD_LENGTH, "letters")
            for word in (source, target)
        )
        self.substitution = substitution
        self.D = edit_table(self.source, self.target, substitution)
        self += [(i, j) for i in range(1, len(self.D)) for j in range(1, len(self.D[0]))]

    def list_transitions(self, i: int, j: int) -> list[tuple[str, CellIndex, int]]:
        """List each edit that can end at cell (i, j), with its previous cell and its cost."""
        old, new = self.source[i - 1], self.target[j - 1]
        keep = (f"keep\xa0{old}", 0) if old == new else (f"{old}→{new}", self.substitution)
        transitions = [
            (keep[0], (i - 1, j - 1), keep[1]),
            (f"delete\xa0{old}", (i - 1, j), 1),
            (f"insert\xa0{new}", (i, j - 1), 1),
        ]
        return [transition for transition in transitions if min(transition[1]) >= 0]

    def _compute_total_cost(self, transition: tuple[str, CellIndex, int]) -> int:
        _, (i, j), cost = transition
        return self.D[i][j] + cost

    def compute_backtrace(self) -> dict[CellIndex, tuple[str, int]]:
        """Return the cells of one minimum-cost path in order, each with its edit and cost."""
        path, (i, j) = {}, self[-1]
        while i or j:
            edit, previous, cost = min(self.list_transitions(i, j), key=self._compute_total_cost)
            path[i, j], (i, j) = (edit, cost), previous
        return dict(reversed(path.items()))


def _render_step(steps: _Steps, step: int) -> Any:
    D, current, is_last = steps.D, steps[step], step == len(steps) - 1
    transitions, path = steps.list_transitions(*current), steps.compute_backtrace()
    shaded = {(0, 0), *path} if is_last else {previous for _, previous, _ in transitions}

    def render_cell(i: int, j: int) -> Cell:
        value = D[i][j] if (i, j) <= current or not (i and j) else None
        colour = kit.ORANGE if (i, j) == current else kit.BLUE if (i, j) in shaded else None
        box_template = '<div style="margin:-2px -9px;padding:2px 9px;background:{}">{}</div>'
        return Cell(html(box_template, kit.tint(colour, 0.45) if colour else "none", value), value)

    rows = [
        [html("<b>{}</b>", letter), *(render_cell(i, j) for j in range(len(D[0])))]
        for i, letter in enumerate("#" + steps.source)
    ]
    sums = [
        html("{}:  D[{}][{}] + {} = {}<br>", edit, i, j, cost, D[i][j] + cost)
        for edit, (i, j), cost in transitions
    ]
    i, j = current
    formula_view = kit.formula(
        "From “{}” to “{}”<br>{}The least is D[{}][{}] = <b>{}</b>.",
        *(steps.source[:i], steps.target[:j], kit.join(sums), i, j, D[i][j]),
    )
    picture = kit.beside(Table(["", "#", *steps.target], rows), formula_view)
    if not is_last:
        return picture
    edits = [chip(edit, kit.ORANGE if cost else kit.GREY, cost) for edit, cost in path.values()]
    summary = note("The distance is <b>{}</b>. The shaded path makes these edits:", D[i][j])
    return stack(picture, summary, kit.chips(edits, ("edit", "cost")))


@explorer
def edit_distance(example: tuple[str, str] = ("spelt", "sleep")) -> Explorer:
    """The cheapest way to edit one word into another. ``example`` is the two to open on."""
    return Stepper(
        "Minimum edit distance",
        _Steps,
        _render_step,
        start=-1,
        source=kit.textbox("From", example[0], wide=False),
        target=kit.textbox("To", example[1], wide=False),
        substitution=kit.choice("A substitution costs", [1, 2]),
        presets={
            "The worked example": {"source": "at", "target": "cut"},
            "A swap": {"source": "form", "target": "from"},
        },
    )
