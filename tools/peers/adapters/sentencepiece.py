"""SentencePiece's Unigram model."""

import io
from collections.abc import Iterable
from typing import Any

from sentencepiece import SentencePieceProcessor, SentencePieceTrainer


def train_model(lines: Iterable[str], **options: Any) -> bytes:
    file = io.BytesIO()
    SentencePieceTrainer.train(
        sentence_iterator=iter(lines), model_writer=file, minloglevel=2, **options
    )
    return file.getvalue()


def train_and_segment(words: list[str], vocab_size: int) -> dict[str, Any]:
    """Return each piece's score, and each distinct word's pieces with spaces between them."""
    options = {"add_dummy_prefix": False, "character_coverage": 1, "num_threads": 1}
    model = SentencePieceProcessor(model_proto=train_model(words, vocab_size=vocab_size, **options))
    return {
        "scores": {model.id_to_piece(i): model.get_score(i) for i in range(3, vocab_size)},
        "segmentations": [" ".join(model.encode(w, out_type=str)) for w in sorted(set(words))],
    }
