"""Subword tokenizers against SentencePiece, Hugging Face's tokenizers, rustbpe and tiktoken.

Training runs from text in memory to a model in memory, splitting and counting the words included.
The peers get the text already cut into the batches that they like, and may use every core; lmcore
uses up to two. All learn from the first nine tenths, and quality is the number of
tokens in the last tenth. SentencePiece has its defaults, which are quickest: they drop white space,
and so leave less to learn and fewer tokens to count. `tokenizers` 1 cannot train.

Encoding runs from a string to a list of ids, with the same vocabulary on each side. `tokenizers`
keeps words from run to run, and lmcore starts each run with none.

tiktoken and rustbpe get tiktoken's tuned form of GPT-2's splitting rule.
"""

import os
import re
import tempfile
from functools import cache, partial
from pathlib import Path

import lmcore as lm
from benchmarks import texts
from benchmarks.harness import OURS, Job, PeerTrial
from benchmarks.measurement import Trial

VOCABULARY = {"small": 2000, "medium": 16_000, "large": 32_000}
GPT2 = r"'(?:[sdmt]|ll|ve|re)| ?\p{L}++| ?\p{N}++| ?[^\s\p{L}\p{N}]++|\s++$|\s+(?!\S)|\s"
CORES = os.cpu_count() or 1
_get_temporary_directory = cache(tempfile.TemporaryDirectory)


def data(size: str) -> tuple[str, str]:
    """The text to learn from, and the text held out."""
    text = texts.text(size)
    return text[: len(text) * 9 // 10], text[len(text) * 9 // 10 :]


def batches(text: str, size: int = 4000) -> list[str]:
    """The text in parts of about this many characters, cut before a run of white space."""
    return re.findall(rf"(?s).{{1,{size}}}\S*", text)


def held_out(count: int) -> str:
    return f"{count:,} held-out tokens"


def train_with_lmcore(learner: str, size: str) -> Trial:
    train, test = data(size)
    return Trial(
        lambda: getattr(lm, learner)(VOCABULARY[size]).fit(train),
        lambda model: held_out(len(model.encode(test))),
    )


def train_sentencepiece(kind: str, size: str) -> PeerTrial:
    train, test = data(size)
    options = {"model_type": kind, "vocab_size": VOCABULARY[size], "num_threads": CORES}
    return PeerTrial(
        "sentencepiece.prepare_training",
        {"lines": train.splitlines(), "test": test, **options},
        lambda count: held_out(count) + ", white space lost",
    )


def train_peer_bpe(peer: str, size: str, **options: str) -> PeerTrial:
    train, test = data(size)
    arguments = {"batches": batches(train), "test": test, "vocab_size": VOCABULARY[size]}
    return PeerTrial(f"{peer}.prepare_training", arguments | options, held_out)


def format_token_count(count: int) -> str:
    return f"{count:,} tokens"


def fit_bpe(size: str) -> tuple[str, lm.BPE]:
    text, _ = data(size)
    return text, lm.BPE(VOCABULARY[size]).fit(text)


def encode_with_lmcore(size: str) -> Trial:
    text, model = fit_bpe(size)
    return Trial(
        lambda: model.truncated(len(model)).encode(text),  # The copy has an empty word cache.
        lambda ids: format_token_count(len(ids)),
    )


def encode_tokenizers(environment: str, method: str, size: str) -> PeerTrial:
    text, model = fit_bpe(size)
    model.save(path := Path(_get_temporary_directory().name, "tokenizer.json"))
    arguments = {"path": path, "batches": batches(text), "method": method}
    return PeerTrial("tokenizers.prepare_encoding", arguments, format_token_count, environment)


def encode_tiktoken(size: str) -> PeerTrial:
    text, model = fit_bpe(size)
    arguments = {
        "hex_pieces": [piece.hex() for piece in model.pieces],
        "pattern": GPT2,
        "batches": batches(text, len(text) // (4 * CORES)),
        "thread_count": CORES,
    }
    return PeerTrial("tiktoken.prepare_encoding", arguments, format_token_count)


JOBS = [
    Job(
        "Train BPE",
        {
            OURS: partial(train_with_lmcore, "BPE"),
            "tokenizers 0": partial(train_peer_bpe, "tokenizers"),
            "rustbpe": partial(train_peer_bpe, "rustbpe", pattern=GPT2),
            "SentencePiece": partial(train_sentencepiece, "bpe"),
        },
    ),
    Job(
        "Encode BPE",
        {
            OURS: encode_with_lmcore,
            "tokenizers 0": partial(encode_tokenizers, "default", "encode_batch_fast"),
            "tokenizers 1": partial(encode_tokenizers, "tokenizers1", "encode_batch"),
            "tiktoken": encode_tiktoken,
        },
        ("medium",),
    ),
    Job(
        "Train Unigram",
        {
            OURS: partial(train_with_lmcore, "Unigram"),
            "SentencePiece": partial(train_sentencepiece, "unigram"),
        },
    ),
    # No peer learns WordPiece by likelihood: `tokenizers` merges by frequency.
    Job("Train WordPiece", {OURS: partial(train_with_lmcore, "WordPiece")}, ("medium",)),
]
