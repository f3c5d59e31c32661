"""Hugging Face's transformers, running GPT-2 under PyTorch."""

import math
from pathlib import Path
from typing import Any

import torch
import transformers


def load_model(source: str, revision: str | None = None) -> tuple[Any, Any]:
    """Return the model and the tokenizer in a directory, or in a repository of the Hub."""
    transformers.logging.disable_progress_bar()
    model = transformers.GPT2LMHeadModel.from_pretrained(source, revision=revision)
    return model.eval(), transformers.AutoTokenizer.from_pretrained(source, revision=revision)


@torch.inference_mode()
def compute_window_logits(model: Any, ids: list[int]) -> Any:
    """Yield each position's logits once, from windows that advance by half of the context."""
    size, done_count = model.config.n_positions, 0
    for start in range(0, len(ids), size // 2):
        window = ids[start : start + size]
        new_count = start + len(window) - done_count
        yield model(torch.tensor([window]), logits_to_keep=new_count, use_cache=False).logits[0]
        if (done_count := start + len(window)) == len(ids):
            return


def _describe_text(model: Any, tokenizer: Any, text: str) -> dict[str, Any]:
    ids = tokenizer(text, verbose=False).input_ids
    logits = torch.cat(list(compute_window_logits(model, [tokenizer.eos_token_id, *ids[:-1]])))
    nats = torch.nn.functional.cross_entropy(logits.double(), torch.tensor(ids), reduction="none")
    return {
        "ids": ids,
        "surprisals": (nats / math.log(2)).tolist(),
        "target_logits": logits[range(len(ids)), ids].tolist(),
        "max_logits": logits.max(dim=1).values.tolist(),
        "last_logits": logits[-1, :: math.ceil(logits.shape[1] / 300)].tolist(),
    }


def score_texts(source: str, revision: str | None, texts: list[str]) -> list[dict[str, Any]]:
    """Return each text's ids and surprisals, and a sample of its logits."""
    model, tokenizer = load_model(source, revision)
    return [_describe_text(model, tokenizer, text) for text in texts]


def score_texts_from_files(
    config: str, tokenizer: str, weights: str, texts: list[str]
) -> list[dict[str, Any]]:
    """Call `score_texts` on the directory of three files, each of which is fingerprinted."""
    [directory] = {Path(path).parent for path in (config, tokenizer, weights)}
    return score_texts(str(directory), None, texts)


@torch.inference_mode()
def generate_and_attend(source: str, revision: str, prompt: str, token_count: int) -> Any:
    """Return the greedy continuation, and the weights that the prompt's last token gives."""
    model, tokenizer = load_model(source, revision)
    ids = torch.tensor([[tokenizer.eos_token_id, *tokenizer(prompt).input_ids]])
    output = model.generate(
        ids, attention_mask=torch.ones_like(ids), max_new_tokens=token_count, do_sample=False
    )
    model.set_attn_implementation("eager")
    weights = torch.cat(model(ids, output_attentions=True).attentions)[:, :, -1]
    return tokenizer.decode(output[0, 1:]), weights.tolist()
