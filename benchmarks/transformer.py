"""DistilGPT2 in NumPy, and in transformers under PyTorch. Both use float32 and every core.

Loading the model is not timed. The texts are the start of The Time Machine.
"""

from functools import partial
from unittest.mock import patch

import lmcore as lm
from benchmarks import texts
from benchmarks.harness import OURS, Job, PeerTrial
from benchmarks.measurement import Trial
from lmcore.corpora.model_catalogue import MODELS
from lmcore.corpora.store import find_file

TEXT_LENGTHS = {"small": 200, "medium": 2200, "large": 12_000}  # characters
GENERATED_COUNTS = {"small": 40, "medium": 200}  # tokens
PROMPT = "The Time Traveller"


def find_model_directory() -> str:
    if not (path := find_file(MODELS["distilgpt2"].files[-1])):
        raise FileNotFoundError("This needs: lmcore data fetch distilgpt2")
    return str(path.parent)


def read_text(size: str) -> str:
    return texts.text("small")[: TEXT_LENGTHS[size]]


def prepare_scoring(size: str) -> Trial:
    gpt, text = lm.load_gpt2(find_model_directory()), read_text(size)
    return Trial(lambda: gpt.compute_bits_per_byte(text), "{:.4f} bits a byte".format)


def prepare_peer_scoring(size: str) -> PeerTrial:
    arguments = {"directory": find_model_directory(), "text": read_text(size)}
    quality = "{:.4f} bits a byte".format
    return PeerTrial("transformers.prepare_scoring", arguments, quality, "transformers")


def prepare_generation(size: str, **options: float) -> Trial:
    gpt, count = lm.load_gpt2(find_model_directory()), GENERATED_COUNTS[size]

    generate = partial(gpt.generate_text, PROMPT, seed=1, max_tokens=count, **options)

    def count_new_tokens(_: str) -> str:
        # A count below the peer's shows that <|endoftext|> ended this side's work early.
        with patch.object(gpt.tokenizer, "decode", len):
            return f"{generate() - len(gpt.tokenizer.encode(PROMPT))} tokens"

    return Trial(generate, count_new_tokens)


def prepare_peer_generation(size: str, **options: float) -> PeerTrial:
    arguments = {
        "directory": find_model_directory(),
        "prompt": PROMPT,
        "token_count": GENERATED_COUNTS[size],
        "options": options,
    }
    return PeerTrial(
        "transformers.prepare_generation", arguments, "{} tokens".format, "transformers"
    )


JOBS = [
    Job("Score with distilgpt2", {OURS: prepare_scoring, "transformers": prepare_peer_scoring}),
    Job(
        "Generate greedily",
        {
            OURS: partial(prepare_generation, temperature=0),
            "transformers": partial(prepare_peer_generation, do_sample=False),
        },
        ("small", "medium"),
    ),
    Job(
        "Generate with top-p",
        {
            OURS: partial(prepare_generation, temperature=0.8, top_p=0.9),
            "transformers": partial(
                prepare_peer_generation, do_sample=True, temperature=0.8, top_p=0.9, top_k=0
            ),
        },
        ("small", "medium"),
    ),
]
