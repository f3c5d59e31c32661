"""A GPT-2 checkpoint with random weights, for tests that must run without a download."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import save_file

MERGES = [["t", "h"], ["th", "e"], ["Ġ", "the"], ["i", "n"], ["Ġ", "a"]]


def build_tokenizer_json() -> dict[str, Any]:
    """GPT-2's layout: 256 bytes under printable names, some merges, and <|endoftext|>."""
    printable = [*range(33, 127), *range(161, 173), *range(174, 256)]
    names = [*map(chr, printable), *map(chr, range(256, 324)), *map("".join, MERGES)]
    byte_level = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True}
    flags = dict.fromkeys(["single_word", "lstrip", "rstrip", "normalized"], False)
    return {
        "version": "1.0",
        "added_tokens": [{"id": len(names), "content": "<|endoftext|>", "special": True, **flags}],
        "pre_tokenizer": byte_level,
        "decoder": byte_level,
        "model": {
            "type": "BPE",
            "vocab": {name: i for i, name in enumerate([*names, "<|endoftext|>"])},
            "merges": MERGES,
        },
    }


def write_tiny_checkpoint(directory: Path, context_size: int = 16) -> Path:
    """Create `directory`, with a model of 2 layers, 3 heads and 262 tokens, and return it."""
    random, width, vocab_size = np.random.RandomState(0), 12, 256 + len(MERGES) + 1
    shapes = {"wte.weight": (vocab_size, width), "wpe.weight": (context_size, width)}
    layers = {"ln_f": (width,)}
    for i in range(2):
        layers |= {
            f"h.{i}.ln_1": (width,),
            f"h.{i}.attn.c_attn": (width, 3 * width),
            f"h.{i}.attn.c_proj": (width, width),
            f"h.{i}.ln_2": (width,),
            f"h.{i}.mlp.c_fc": (width, 4 * width),
            f"h.{i}.mlp.c_proj": (4 * width, width),
        }
    for name, shape in layers.items():
        shapes |= {f"{name}.weight": shape, f"{name}.bias": shape[-1:]}
    # Multiples of 1/64 are exact, so the file is the same on every processor.
    tensors = {
        f"transformer.{name}": (random.randint(-64, 65, shape) / 64).astype(np.float32)
        for name, shape in shapes.items()
    }
    config = {"model_type": "gpt2", "vocab_size": vocab_size, "n_positions": context_size}
    config |= {"n_embd": width, "n_layer": 2, "n_head": 3}
    config |= {"bos_token_id": 261, "eos_token_id": 261}
    directory.mkdir(exist_ok=True)
    (directory / "config.json").write_text(json.dumps(config))
    (directory / "tokenizer.json").write_text(json.dumps(build_tokenizer_json()))
    save_file(tensors, directory / "model.safetensors")
    return directory
