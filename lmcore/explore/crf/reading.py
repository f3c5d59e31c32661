"""Span scores, the features and marginals of a typed sentence, and a CRF's weights."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from lmcore.corpora import Corpus
from lmcore.errors import InputError
from lmcore.explore import kit
from lmcore.explore.crf import examples
from lmcore.explore.hmm.pictures import (
    get_tag_colour,
    get_window,
    render_frame,
    render_tagged_words,
    tokenize_input,
)
from lmcore.explore.kit import Explorer, Stepper, explorer, formula, html, note, stack
from lmcore.table import Cell, Table
from lmcore.tagging import TEMPLATES, CRFTagger, SpanScores, Tagger, accuracy, spans

WORDS = "Ada Lovelace wrote to the Royal Society from London .".split()
GOLD = "B-PER I-PER O O O B-ORG I-ORG O B-LOC O".split()
PLACEHOLDER = "Xqzgap"  # Stands for the name while its sentence is tokenized.
DEFAULT_SENTENCE = "She was born in Tarvinia in 1984."
CLOZE_TEMPLATES = "She was born in _.", "She later married _."
MAX_TAGS = 12  # in the table of transition weights


def truncate_feature(feature: str, max_length: int) -> str:
    return feature if len(feature) <= max_length else feature[: max_length - 1] + "…"


def label_steps_as_words(stepper: Stepper) -> Stepper:
    """Label the step slider "Word", and return `stepper`."""
    stepper.controls["step"].description = "Word"
    return stepper


@explorer
def span_scoring() -> Explorer:
    """Score typed tags by token and by span."""

    def render(text: str, strict: bool) -> Any:
        if len(tags := text.upper().split()) != len(WORDS):
            raise InputError(f"Type {len(WORDS)} tags, one for each token. You have {len(tags)}.")
        score = SpanScores([GOLD], [tags], strict).overall
        error_indices = [
            i for s in set(spans(tags, strict)) - set(spans(GOLD)) for i in range(s.start, s.end)
        ]
        rows = [
            ["gold", render_tagged_words(WORDS, GOLD)],
            ["guess", render_tagged_words(WORDS, tags, error_indices)],
        ]
        line = formula(
            "Accuracy by token: {:.0%}<br>Precision = {} right / {} guessed = {:.2f}<br>"
            "Recall = {} right / {} gold = {:.2f}<br>F1 = <b>{:.2f}</b>",
            *(accuracy([GOLD], [tags]), score.correct, score.predicted, score.precision),
            *(score.correct, score.gold, score.recall, score.f1),
        )
        picture = stack(Table(["", "wrong spans are framed"], rows), line)
        return kit.with_numbers(picture, SpanScores([GOLD], [tags], strict))

    return Explorer(
        "Scoring spans",
        render,
        text=kit.textbox("Guess", "B-PER I-PER O O O B-ORG O O B-LOC O"),
        strict=kit.toggle("Strict: a span must begin with B-"),
        keep=["strict"],
        presets={
            "Perfect": {"text": " ".join(GOLD)},
            "Find nothing": {"text": " ".join("O" * len(WORDS))},
            "Play safe": {"text": "O O O O O O O O B-LOC O"},
            "Forget a B-": {"text": " ".join(["I-PER", *GOLD[1:]])},
        },
    )


@explorer
def two_contexts(
    taggers: Mapping[str, Tagger], corpus: Corpus, example: tuple[str, str] | None = None
) -> Explorer:
    """Tag one word in two sentences. `example` gives them, with a _ in each for the word."""
    is_english = examples.matches_language(corpus, " ".join(CLOZE_TEMPLATES))
    first, second = example or (
        CLOZE_TEMPLATES if is_english else examples.select_cloze_templates(corpus)
    )

    def render_marginals(label: str, words: list[str], i: int) -> Table:
        probabilities: dict[str, float] = defaultdict(float)
        for tag, p in taggers[label].marginals(words)[i].items():
            probabilities[tag[2:] or tag] += p
        ranking = sorted(probabilities, key=lambda entity_type: -probabilities[entity_type])
        entity_types = sorted(
            ranking[:6], key=lambda entity_type: (entity_type == "O", entity_type)
        )
        if remainder := ranking[6:]:
            entity_types.append(f"{len(remainder)} more")
            probabilities[entity_types[-1]] = sum(
                probabilities[entity_type] for entity_type in remainder
            )
        return kit.bars(
            *(
                entity_types,
                [probabilities[entity_type] for entity_type in entity_types],
                (label, "probability"),
                " ".join(words),
            ),
            colours=[*map(get_tag_colour, entity_types)],
            top=1,
            width=200,
            show="{:.0%}".format,
        )

    def render(word: str, **templates: str) -> Any:
        contexts = []
        for template in templates.values():
            words = tokenize_input(corpus, template.replace("_", f" {PLACEHOLDER} ", 1), 20)
            if PLACEHOLDER not in words or len(tokens := corpus.tokenize(word)) != 1:
                raise InputError("Type one word, and put a _ in each sentence where it should go.")
            i = words.index(PLACEHOLDER)
            contexts.append(([*words[:i], *tokens, *words[i + 1 :]], i))
        rows = [
            kit.beside(*(render_marginals(label, *context) for context in contexts))
            for label in taggers
        ]
        return stack(*rows, note("Trained on {}.", corpus.title))

    presets = {"Another ending": {"word": "Tarvinia"}}
    if is_english:
        presets["The word after"] = {"first": "Now _ said no.", "second": "Now _ is a village."}
    return Explorer(
        f"One word, two contexts: {' and '.join(taggers)}",
        render,
        word=kit.textbox("Word", "Tarvin", wide=False),
        first=kit.textbox("First", first, wide=False),
        second=kit.textbox("Second", second, wide=False),
        presets=presets,
    )


@explorer
def firing(corpus: Corpus, example: str | None = None) -> Stepper:
    """List the features that each template extracts at one word."""
    text = examples.select_sentence(corpus, example, DEFAULT_SENTENCE)
    taggers = {template: CRFTagger([template]) for template in TEMPLATES}
    feature_markup = (
        '<span style="display:inline-block;padding:0 6px;border-radius:4px;background:{}">{}</span>'
    )

    def record_steps(text: str) -> list[list[str]]:
        words = tokenize_input(corpus, text, 20)
        return [words] * len(words)

    def render(steps: Sequence[list[str]], i: int) -> Any:
        words, grey = steps[i], kit.tint(kit.GREY, 0.2)
        features_by_template = {
            template: tagger.features(words)[i] for template, tagger in taggers.items()
        }
        rows = [
            [
                template,
                kit.join(
                    [html(feature_markup, grey, truncate_feature(f, 70)) for f in features], " "
                ),
            ]
            for template, features in features_by_template.items()
        ]
        chips = [
            kit.chip(w, kit.BLUE if abs(j - i) <= 2 else kit.GREY, None, 0.25)
            for j, w in enumerate(words)
        ]
        chips[i] = render_frame(chips[i])
        table = Table(["template", "features that fire at the framed word"], rows)
        export_table = Table(
            ["template", "feature"],
            [[t, f] for t in features_by_template for f in features_by_template[t]],
        )
        return kit.with_numbers(stack(kit.chips(chips), table), export_table)

    capitals = [i for i, word in enumerate(corpus.tokenize(text)) if word[0].isupper()]
    return label_steps_as_words(
        Stepper(
            "Features firing",
            record_steps,
            render,
            start=max(capitals, default=0),
            text=kit.textbox("Sentence", text),
            presets={"The year": {"text": DEFAULT_SENTENCE, "step": 7}}
            if text == DEFAULT_SENTENCE
            else {},
        )
    )


@explorer
def weights(crf: CRFTagger, name: str) -> Explorer:
    """Show each tag's highest and lowest feature weights, or the transition weights."""
    tags, label_markup = crf.tags, '<span style="font-size:{}px">{}</span>'

    def render(tag: str, show_transitions: bool) -> Any:
        if show_transitions:
            window_slice = get_window(len(tags), tags.index(tag), MAX_TAGS)
            visible_tags, rows = tags[window_slice], [*range(len(tags))[window_slice], -1]
            table = kit.heatmap(
                *([*visible_tags, "<s>"], visible_tags, crf.A[rows, :-1][:, window_slice]),
                caption=f"The weight of the column's tag after the row's, learned from {name}",
                show="{:.1f}".format,
                marked=[(i, visible_tags.index(tag)) for i in range(len(rows))],
            )
            count = len(visible_tags)
            remainder = f"These are {count} of the {len(tags)} tags. Choose a tag to see its own."
            return stack(table, kit.aside(remainder) if visible_tags != tags else None)
        sides = [crf.top_features(tag, 10, against) for against in (False, True)]
        top = max((abs(weight) for side in sides for _, weight in side.rows), default=1)
        tables = [
            kit.bars(
                [
                    Cell(
                        html(label_markup, min(15, 470 // len(f[:48])), truncate_feature(f, 48)), f
                    )
                    for f, _ in side.rows
                ],
                [weight for _, weight in side.rows],
                (side.caption, "weight"),
                colours=[bar_colour] * len(side.rows),
                top=top,
                width=50,
                show="{:.1f}".format,
            )
            for side, bar_colour in zip(sides, (kit.BLUE, kit.ORANGE))
        ]
        return stack(kit.beside(*tables), note("{} features, learned from {}.", len(crf.W), name))

    return Explorer(
        "What the CRF learned",
        render,
        tag=kit.choice("Tag", tags, "B-LOC" if "B-LOC" in tags else None),
        show_transitions=kit.toggle("Show the weights between tags"),
        keep=["tag"],
        presets={tag: {"tag": tag} for tag in ("B-PER", "I-ORG", "O") if tag in tags}
        | {"Between tags": {"show_transitions": True}},
    )
