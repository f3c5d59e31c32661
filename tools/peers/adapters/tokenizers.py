"""Hugging Face's tokenizers. Only version 0 trains."""

import json
from typing import Any

import tokenizers


def load_tokenizer(path: str) -> Any:
    """Return an object that encodes, which from version 1 needs a compilation step."""
    tokenizer = tokenizers.Tokenizer.from_file(path)
    return tokenizer if tokenizers.__version__.startswith("0.") else tokenizer.compile()


def get_load_error(path: str) -> str | None:
    try:
        tokenizers.Tokenizer.from_file(path)
    except ValueError as error:
        return str(error).replace(path, "PATH")
    return None


def count_merges(path: str) -> int:
    return len(json.loads(tokenizers.Tokenizer.from_file(path).to_str())["model"]["merges"])


def encode_texts(path: str, texts: list[str]) -> list[list[int]]:
    tokenizer = load_tokenizer(path)
    return [tokenizer.encode(text).ids for text in texts]


def encode_and_decode_texts(path: str, texts: list[str]) -> list[tuple[list[int], str]]:
    tokenizer = load_tokenizer(path)
    return [(ids, tokenizer.decode(ids)) for ids in encode_texts(path, texts)]


def _train_bpe(text: str, vocab_size: int, special_tokens: list[str]) -> Any:
    tokenizer = tokenizers.ByteLevelBPETokenizer()
    tokenizer.train_from_iterator(
        [text], vocab_size, 1, show_progress=False, special_tokens=special_tokens
    )
    return tokenizer


def count_held_out_tokens(train: str, test: str, vocab_size: int) -> int:
    return len(_train_bpe(train, vocab_size, []).encode(test).ids)


def train_gpt2_style(
    text: str, vocab_size: int, special_tokens: list[str], added_tokens: list[str]
) -> str:
    """Return the tokenizer.json of a byte-level BPE that gains added_tokens after training."""
    tokenizer = _train_bpe(text, vocab_size, special_tokens)
    tokenizer.add_special_tokens(added_tokens)
    return tokenizer.to_str()
