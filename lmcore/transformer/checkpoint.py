"""Read GPT-2 from a directory in Hugging Face's layout. No pickle is ever loaded."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open

from lmcore.checks import validate_float, validate_int
from lmcore.errors import InputError
from lmcore.files import read_bytes, resolve_file_path
from lmcore.subword.loading import load_tokenizer
from lmcore.transformer.gpt2 import GPT2
from lmcore.transformer.language_model import END_OF_TEXT
from lmcore.transformer.network import Block, LayerNorm, Linear, Network

FILE_NAMES = ("config.json", "tokenizer.json", "model.safetensors")
# The values that the forward pass implements. The first is the default.
_SUPPORTED_SETTINGS: dict[str, tuple[Any, ...]] = {
    "model_type": ("gpt2",),
    "activation_function": ("gelu_new", "gelu_pytorch_tanh"),
    "scale_attn_weights": (True,),
    "scale_attn_by_inverse_layer_idx": (False,),
    "tie_word_embeddings": (True,),
}


def _read_config(path: Path) -> dict[str, Any]:
    data = read_bytes(path)
    try:
        config = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise InputError(f"it is truncated, or is not valid JSON ({error}).") from None
    if not isinstance(config, dict):
        raise InputError(f"it must be a JSON object, but it is a {type(config).__name__}.")
    for key, supported in _SUPPORTED_SETTINGS.items():
        if config.get(key, supported[0]) not in supported:
            raise InputError(f"{key} is {config[key]!r}, but only {supported[0]!r} is supported.")
    for key in ("vocab_size", "n_positions", "n_embd", "n_layer", "n_head"):
        validate_int(key, config.get(key), 1)
    if config["n_embd"] % config["n_head"]:
        raise InputError(f"n_head, {config['n_head']}, must divide n_embd, {config['n_embd']}.")
    epsilon = validate_float("layer_norm_epsilon", config.get("layer_norm_epsilon", 1e-5), 1e-30)
    return config | {"layer_norm_epsilon": epsilon}


def _read_network(tensors: Any, config: dict[str, Any]) -> Network:
    keys = {key.removeprefix("transformer."): key for key in tensors.keys()}  # noqa: SIM118
    width = config["n_embd"]
    hidden_width = config.get("n_inner") or 4 * width

    def read_tensor(name: str, *shape: int) -> np.ndarray:
        if name not in keys:
            raise InputError(f"it has no tensor {name!r}, which config.json requires.")
        header = tensors.get_slice(keys[name])
        if (actual := tuple(header.get_shape())) != shape:
            raise InputError(f"{name!r} has shape {actual}, but config.json requires {shape}.")
        if (dtype := header.get_dtype()) not in ("F16", "F32", "F64"):
            raise InputError(f"{name!r} has type {dtype}. Save the model as float32 or float16.")
        tensor = tensors.get_tensor(keys[name]).astype(np.float32, copy=False)
        if not np.isfinite(tensor.sum()):
            raise InputError(f"{name!r} contains NaN or infinity.")
        return tensor

    def read_norm(name: str) -> LayerNorm:
        gain, bias = read_tensor(f"{name}.weight", width), read_tensor(f"{name}.bias", width)
        return LayerNorm(gain, bias, config["layer_norm_epsilon"])

    def read_linear(name: str, input_size: int, output_size: int) -> Linear:
        W = read_tensor(f"{name}.weight", input_size, output_size)
        return Linear(W, read_tensor(f"{name}.bias", output_size))

    if (extra := f"h.{config['n_layer']}.ln_1.weight") in keys:
        raise InputError(f"it has {extra!r}, but n_layer in config.json is {config['n_layer']}.")
    blocks = [
        Block(
            config["n_head"],
            read_norm(f"h.{i}.ln_1"),
            read_linear(f"h.{i}.attn.c_attn", width, 3 * width),
            read_linear(f"h.{i}.attn.c_proj", width, width),
            read_norm(f"h.{i}.ln_2"),
            read_linear(f"h.{i}.mlp.c_fc", width, hidden_width),
            read_linear(f"h.{i}.mlp.c_proj", hidden_width, width),
        )
        for i in range(config["n_layer"])
    ]
    return Network(
        read_tensor("wte.weight", config["vocab_size"], width),
        read_tensor("wpe.weight", config["n_positions"], width),
        blocks,
        read_norm("ln_f"),
    )


def read_checkpoint(config_path: Path, tokenizer_path: Path, weights_path: Path, name: str) -> GPT2:
    """Read the three files of `FILE_NAMES`, or raise an `InputError` that names the invalid one."""
    try:
        config = _read_config(config_path)
    except InputError as error:
        raise InputError(f"Cannot load {config_path}: {error}") from None
    tokenizer = load_tokenizer(tokenizer_path)
    if END_OF_TEXT not in tokenizer.special or len(tokenizer) != config["vocab_size"]:
        raise InputError(
            f"{tokenizer_path} has {len(tokenizer):,} tokens, but the model requires "
            f"{config['vocab_size']:,}, including {END_OF_TEXT}. Use the model's own tokenizer."
        )
    try:
        # A memory map would hold a second copy of the weights until the file is closed.
        with safe_open(resolve_file_path(weights_path), "numpy", backend="pread") as tensors:
            return GPT2(_read_network(tensors, config), tokenizer, name)
    except SafetensorError as error:
        cause = f"it is truncated, or is not a safetensors file ({error}). Copy or fetch it again."
    except (InputError, OSError) as error:
        cause = str(error)
    raise InputError(f"Cannot load {weights_path}: {cause}")
