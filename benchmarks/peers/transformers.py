import math

import torch

from benchmarks.measurement import Trial
from tools.peers.adapters.transformers import compute_window_logits, load_model


def prepare_scoring(directory: str, text: str) -> Trial:
    model, tokenizer = load_model(directory)

    @torch.inference_mode()
    def compute_bits_per_byte() -> float:
        ids, nats = tokenizer(text, verbose=False).input_ids, 0.0
        targets = torch.tensor(ids)
        for logits in compute_window_logits(model, [tokenizer.eos_token_id, *ids[:-1]]):
            window_targets, targets = targets[: len(logits)], targets[len(logits) :]
            nats += torch.nn.functional.cross_entropy(
                logits, window_targets, reduction="sum"
            ).item()
        return nats / math.log(2) / len(text.encode())

    return Trial(compute_bits_per_byte, float)


def prepare_generation(directory: str, prompt: str, token_count: int, options: dict) -> Trial:
    model, tokenizer = load_model(directory)

    @torch.inference_mode()
    def generate_ids() -> int:
        ids = torch.tensor([[tokenizer.eos_token_id, *tokenizer(prompt).input_ids]])
        output = model.generate(
            ids,
            attention_mask=torch.ones_like(ids),
            pad_token_id=tokenizer.eos_token_id,
            min_new_tokens=token_count,
            max_new_tokens=token_count,
            **options,
        )
        tokenizer.decode(output[0, 1:])
        return output.shape[1] - ids.shape[1]

    return Trial(generate_ids, int)
