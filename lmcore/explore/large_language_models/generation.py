"""Generation: sampling from both models, speculative decoding, and prompts that fail."""

from typing import Any

from lmcore.explore import kit
from lmcore.explore.kit import explorer
from lmcore.explore.large_language_models.rendering import (
    Model,
    encode_typed_text,
    get_model_colour,
    list_models,
    render_missing_model,
)
from lmcore.explore.large_language_models.setup import require_model
from lmcore.table import Html, Table
from lmcore.transformer import GPT2, SubwordNgramModel, decode_speculatively

MAX_PROMPT_COUNT = 60
GENERATED_COUNT = 24


def _render_continuations(models: list[Model], prompt: str, **options: Any) -> Html:
    prompt = models[0].tokenizer.decode(encode_typed_text(models[0], prompt, MAX_PROMPT_COUNT, 0))
    panels, rows = [], []
    for model in models:
        text = model.generate_text(prompt, max_tokens=GENERATED_COUNT, **options)
        rows.append([model.name, text])
        continuation = text.removeprefix(prompt).replace("\n", "↵") or " (end of text)"
        content = kit.html("<b>{}</b><br><i>{}</i>{}", model.name, prompt, continuation)
        panels.append(kit.message(content, get_model_colour(model)))
    return kit.with_numbers(kit.stack(*panels), Table(["model", "text"], rows))


@explorer
def explore_sampling(
    ngram: SubwordNgramModel, gpt: GPT2 | None, example: str = "The future of our"
) -> kit.Explorer:
    """Generate from both models, with the same temperature, top-p and seed."""

    def render_picture(prompt: str, **options: Any) -> Any:
        continuations = _render_continuations(list_models(ngram, gpt), prompt, **options)
        return kit.stack(continuations, render_missing_model(gpt))

    return kit.Explorer(
        "One sampler, two models",
        render_picture,
        prompt=kit.textbox("Prompt", example),
        temperature=kit.slider("Temperature", 0.8, 0.0, 2.0, 0.1),
        top_p=kit.slider("Top-p", 0.9, 0.1, 1.0, 0.05),
        seed=kit.slider("Seed", 2, 1, 20),
        slow=["prompt", "temperature", "top_p", "seed"],
        run="Generate",
        presets={"Greedy": {"temperature": 0.0}, "Too hot": {"temperature": 2.0, "top_p": 1.0}},
    )


@explorer
def explore_failures(gpt: GPT2 | None, example: str | None = None) -> kit.Explorer:
    """Show GPT-2's greedy continuation of prompts that it handles badly."""
    model = require_model(gpt)
    presets = {
        "A false premise": "The first person to walk on Mars was",
        "Arithmetic": "Two plus two equals",
        "An instruction": "Please write a short poem about the sea.",
    }
    return kit.Explorer(
        "Likely text is not true text",
        lambda prompt: _render_continuations([model], prompt, temperature=0),
        prompt=kit.textbox("Prompt", presets["A false premise"] if example is None else example),
        slow=["prompt"],
        run="Generate",
        presets={name: {"prompt": prompt} for name, prompt in presets.items()},
    )


@explorer
def explore_speculation(
    ngram: SubwordNgramModel, gpt: GPT2 | None, example: str | None = None
) -> kit.Explorer:
    """Decode greedily from GPT-2 with the n-gram's drafts, and show each forward pass."""
    model = require_model(gpt)

    def render_picture(prompt: str, draft_count: int) -> Any:
        encode_typed_text(model, prompt, MAX_PROMPT_COUNT, 0)
        steps = decode_speculatively(model, ngram, prompt, draft_count=draft_count, max_tokens=16)
        groups, rows = [], []
        for index, step in enumerate(steps, 1):
            drafts = [model.vocabulary[i] for i in step.draft_ids]
            accepted, rejected = drafts[: step.accepted_count], drafts[step.accepted_count :]
            added = [model.vocabulary[i] for i in step.output_ids[step.accepted_count :]]
            chips = [kit.chip(token, kit.ORANGE) for token in accepted]
            chips += [kit.chip(token, kit.BLUE) for token in added]
            template = (
                '<div style="display:inline-block;vertical-align:top;margin:3px;padding:2px;'
                'border:1px solid #888;border-radius:6px">{}<div style="font-size:14px;'
                'min-height:20px;line-height:20px;padding:0 4px"><del>{}</del></div></div>'
            )
            groups.append(kit.html(template, kit.join(chips), "".join(rejected)))
            rows.append([index, *map("".join, (accepted, rejected, added))])
        table = Table(["pass", "accepted drafts", "rejected drafts", model.name], rows)
        accepted_count = sum(step.accepted_count for step in steps)
        drafted_count = sum(len(step.draft_ids) for step in steps)
        summary = kit.formula(
            "<b>{}</b> tokens in <b>{}</b> passes. {} of {} drafted tokens were accepted{}.",
            sum(len(step.output_ids) for step in steps),
            len(steps),
            accepted_count,
            drafted_count,
            f": {accepted_count / drafted_count:.0%}" if drafted_count else "",
        )
        legend = kit.aside(
            f"A frame is one pass of {model.name}. Accepted drafts are orange, rejected ones are "
            "struck out, and the last token in each frame, in blue, is the model's own."
        )
        passes = kit.html('<div style="max-width:800px">{}</div>', kit.join(groups))
        return kit.stack(kit.with_numbers(passes, table), summary, legend)

    presets = {
        "Home ground": "We will defend the Constitution of",
        "A new topic": "To bake a cake, first",
    }
    return kit.Explorer(
        "Drafts by counting, checked by GPT-2",
        render_picture,
        prompt=kit.textbox("Prompt", presets["Home ground"] if example is None else example),
        draft_count=kit.slider("Drafts a pass", 3, 0, 6),
        slow=["prompt", "draft_count"],
        run="Generate",
        presets={name: {"prompt": prompt} for name, prompt in presets.items()}
        | {"No drafts": {"draft_count": 0}},
    )
