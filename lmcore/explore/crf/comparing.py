"""Compare taggers: by feature set, on one test set, and across domains."""

from collections.abc import Mapping, Sequence
from functools import cache
from itertools import chain, product
from typing import Any

from lmcore.errors import InputError
from lmcore.explore import kit
from lmcore.explore.hmm.pictures import get_window, render_tagged_cell
from lmcore.explore.kit import Axis, Chart, Explorer, explorer, note, stack
from lmcore.progress import track_progress
from lmcore.table import Table, number
from lmcore.tagging import TEMPLATES, CRFTagger, Evaluation, SpanScores, Tagger, spans
from lmcore.tagging.batches import TaggedSentence
from lmcore.tagging.bio import Score
from lmcore.tagging.features import FeatureFunctions, expand_result, index_functions
from lmcore.text.normalization import lower_case

Tagged = Sequence[TaggedSentence]
MAX_EXAMPLES = 100


@explorer
def retrain(train: Tagged, name: str, functions: FeatureFunctions = ()) -> Explorer:
    """Retrain with the selected templates and `functions`. The last fifth is held out to score."""
    if len(train) < 5:
        raise InputError(f"This needs at least five tagged sentences, and {name} has {len(train)}.")
    split_index, user_functions = len(train) * 4 // 5, index_functions(functions)
    labels = [*TEMPLATES, *(f"yours: {function}" for function in user_functions)]
    keys = [f"use{i}" for i in range(len(labels))]

    @cache
    def train_and_score(selected: tuple[bool, ...]) -> tuple[SpanScores, int, list[float]]:
        templates = [template for template, is_enabled in zip(TEMPLATES, selected) if is_enabled]
        selected_functions = dict(
            item
            for item, is_enabled in zip(user_functions.items(), selected[len(TEMPLATES) :])
            if is_enabled
        )
        crf = CRFTagger(templates, selected_functions).fit(train[:split_index])
        return crf.evaluate(train[split_index:]).spans(), len(crf.W), crf.losses

    @cache
    def count_firings(name: str) -> tuple[int, int]:
        sentences = ([word for word, _ in sentence] for sentence in train[:split_index])
        fires = [
            any(expand_result(name, user_functions[name](s, i)))
            for s in sentences
            for i in range(len(s))
        ]
        return sum(fires), len(fires)

    all_templates = tuple(label in TEMPLATES for label in labels)
    initial_selection = tuple(label in ("bias", "word") for label in labels)

    def render(**switches: bool) -> Any:
        reference = train_and_score(all_templates)
        scores, features, losses = train_and_score(tuple(switches[key] for key in keys))
        ticks = {n: str(n) for n in range(1, len(losses) + 1, 1 + len(losses) // 8)}
        axes = (
            Axis("epoch", ticks=ticks),
            Axis("loss per token", limits=(0, 1.1 * max(losses + reference[2]))),
        )
        chart = Chart(f"Training on {name}", *axes, 380, 250)
        chart.line(range(1, len(losses) + 1), losses, "your choice", kit.BLUE)
        chart.line(range(1, len(losses) + 1), reference[2], "all templates", kit.GREY, dashed=True)
        pairs = [
            (k, scores.by_type.get(k, Score(0, 0, 0)), s) for k, s in reference[0].by_type.items()
        ]
        pairs.append(("all", scores.overall, reference[0].overall))
        rows = [
            [entity_type, number(a.f1, ".3f"), number(b.f1, ".3f")] for entity_type, a, b in pairs
        ]
        columns = ["type", "your choice", "all templates"]
        table = Table(columns, rows, "F1 on the development set", [len(rows) - 1])
        selected = [
            name for name, key in zip(user_functions, keys[len(TEMPLATES) :]) if switches[key]
        ]
        firing_notes = [
            note("{} fires at <b>{}</b> of the {} training tokens.", f, *count_firings(f))
            for f in selected
        ]
        feature_note = note("Your choice makes <b>{}</b> features.", features)
        return stack(kit.beside(chart, table), feature_note, *firing_notes)

    def select_templates(*templates: str) -> dict[str, bool]:
        return {key: label in ("bias", *templates) for key, label in zip(keys, labels)}

    presets = {
        "Add its spelling": select_templates("word", "shape", "prefixes", "suffixes"),
        "Never the word": select_templates(
            "shape", "previous word", "next word", "words two away", "nearby shapes"
        ),
    }
    if user_functions:
        presets["The word and yours"] = select_templates("word", *labels[len(TEMPLATES) :])
    presets["Everything"] = select_templates(*labels)
    toggles = dict(zip(keys, map(kit.toggle, labels, initial_selection)))
    return Explorer(
        "Choose the features", render, slow=keys, run="Retrain", presets=presets, **toggles
    )


@explorer
def contest(results: Mapping[str, Evaluation], name: str) -> Explorer:
    """Show each tagger's scores, and examples of the entities on which they differ."""
    first = next(iter(results.values()))

    def collect_spans(tag_lists: Sequence[Sequence[str]]) -> set[tuple[int, Any]]:
        return {(s, span) for s, tags in enumerate(tag_lists) for span in spans(tags)}

    gold, predictions = (
        collect_spans(first.gold),
        {label: collect_spans(r.predicted) for label, r in results.items()},
    )
    rows = []
    for label, predicted in predictions.items():
        score = Score(len(gold & predicted), len(predicted), len(gold))
        rows.append(
            [
                label,
                number(results[label].accuracy, ".1%"),
                *(number(x, ".3f") for x in (score.precision, score.recall, score.f1)),
            ]
        )
    table = Table([f"on {name}", "token accuracy", "precision", "recall", "F1"], rows)
    groups = {"missed by all": gold.difference(*predictions.values())}
    for label, predicted in predictions.items():
        others = [other for key, other in predictions.items() if key != label]
        groups[f"found only by the {label}"] = (gold & predicted).difference(*others)
        groups[f"missed only by the {label}"] = gold.intersection(*others) - predicted
        groups[f"wrongly claimed by the {label}"] = predicted - gold
    cases = {group: sorted(members) for group, members in groups.items()}

    def render(group: str, example: int) -> Any:
        if not example or not cases[group]:
            description = (
                f"the first {MAX_EXAMPLES}" if len(cases[group]) > MAX_EXAMPLES else "them"
            )
            hint = f" Move <b>Example</b> to read {description}." if cases[group] else ""
            return stack(table, note("{} entities were {}." + hint, len(cases[group]), group))
        k = (example - 1) % len(cases[group])
        s, span = cases[group][k]
        window_slice = get_window(len(first.gold[s]), (span.start + span.end) // 2, 8)
        words, marked = (
            first.sentences[s][window_slice],
            range(span.start - window_slice.start, span.end - window_slice.start),
        )
        lines = [["gold", render_tagged_cell(words, first.gold[s][window_slice], marked)]]
        lines += [
            [label, render_tagged_cell(words, r.predicted[s][window_slice])]
            for label, r in results.items()
        ]
        heading = f"example {k + 1} of {len(cases[group]):,}, with the words around it"
        return stack(table, Table(["", heading], lines))

    last = list(results)[-1]
    return Explorer(
        "The same test for all",
        render,
        group=kit.choice("Entities", list(cases), f"found only by the {last}"),
        example=kit.slider("Example", 0, 0, MAX_EXAMPLES),
        presets={
            f"Where the {last} wins": {"example": 1},
            "Where all fail": {"group": "missed by all", "example": 1},
            "False alarms": {"group": f"wrongly claimed by the {last}", "example": 1},
        },
    )


@explorer
def domains(
    taggers: Mapping[str, Tagger], tests: Mapping[str, Mapping[str, Evaluation]]
) -> Explorer:
    """Plot span scores on several test sets, cased and lower-cased, for their shared types."""

    @cache
    def compute_scores(label: str, name: str, lower: bool) -> dict[str, Score]:
        result = tests[name][label]
        if not lower:
            return result.spans().by_type
        words = [[lower_case(word) for word in sentence] for sentence in result.sentences]
        return SpanScores(result.gold, taggers[label].tag_all(words)).by_type

    @cache
    def compute_unknown_rate(name: str, lower: bool) -> float:
        """Return the fraction of entity words that the first tagger has not seen."""
        result = tests[name][first]
        words = [w for w, tag in zip(chain(*result.sentences), chain(*result.gold)) if tag != "O"]
        spellings = map(lower_case, words) if lower else words
        return sum(word not in taggers[first].words for word in spellings) / max(len(words), 1)

    first = next(iter(taggers))
    type_sets = (
        {k for k, s in compute_scores(first, name, False).items() if s.gold} for name in tests
    )
    entity_types = sorted(set.intersection(*type_sets))
    if not entity_types:
        raise InputError("These test sets have no entity type in common.")

    def render(entity_type: str, measure: str, lower: bool) -> Any:
        selected, bar_spacing = (
            entity_types if entity_type == "all" else [entity_type],
            0.8 / len(taggers),
        )
        x_axis = Axis("test set", ticks=dict(enumerate(tests)))
        title = f"{', '.join(selected)}{', in lower case' * lower}"
        chart = Chart(title, x_axis, Axis(measure, limits=(0, 1)), height=280)
        values: dict[str, list[float]] = {}
        runs = track_progress("Tagging", list(product(taggers, tests)))
        scores = {(label, name): compute_scores(label, name, lower) for label, name in runs}
        for k, label in enumerate(taggers):
            counts = [zip(*(scores[label, name][c] for c in selected)) for name in tests]
            values[label] = [getattr(Score(*map(sum, c)), measure.lower()) for c in counts]
            xs = [x - 0.4 + bar_spacing * (k + 0.5) for x in range(len(tests))]
            chart.columns(xs, values[label], label, width=0.9 * bar_spacing)
        rows = [
            [
                name,
                *(number(v[x], ".2f") for v in values.values()),
                number(compute_unknown_rate(name, lower), ".0%"),
            ]
            for x, name in enumerate(tests)
        ]
        table = Table([measure, *taggers, "entity words unseen in training"], rows)
        single_corpus_note = (
            "There is no second corpus here. No capitals still shows a change of domain."
        )
        chart.numbers = table
        picture = kit.with_numbers(stack(chart, table), chart)
        return stack(picture, kit.aside(single_corpus_note) if len(tests) == 1 else None)

    return Explorer(
        "Away from home",
        render,
        entity_type=kit.choice("Type", ["all", *entity_types]),
        measure=kit.choice("Measure", ["F1", "precision", "recall"]),
        lower=kit.toggle("Lower-case the text"),
        keep=["entity_type", "measure", "lower"],
        slow=["lower"],
        run="Tag again",
        presets={"No capitals": {"lower": True}, "Recall": {"measure": "recall"}},
    )
