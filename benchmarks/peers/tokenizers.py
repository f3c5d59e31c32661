from typing import Any

import tokenizers

from benchmarks.measurement import Trial
from tools.peers.adapters.tokenizers import load_tokenizer


def prepare_training(batches: list[str], test: str, vocab_size: int) -> Trial:
    byte_level = tokenizers.pre_tokenizers.ByteLevel
    options = {"initial_alphabet": byte_level.alphabet(), "show_progress": False}

    def train_model() -> Any:
        model = tokenizers.Tokenizer(tokenizers.models.BPE())
        model.pre_tokenizer = byte_level(add_prefix_space=False)
        trainer = tokenizers.trainers.BpeTrainer(vocab_size=vocab_size, **options)
        model.train_from_iterator(batches, trainer)
        return model

    return Trial(train_model, lambda model: len(model.encode(test)))


def prepare_encoding(path: str, batches: list[str], method: str) -> Trial:
    encode_batch = getattr(load_tokenizer(path), method)
    return Trial(
        lambda: [encoding.ids for encoding in encode_batch(batches)],
        lambda encoded: sum(map(len, encoded)),
    )
