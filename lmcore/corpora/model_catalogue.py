"""The pretrained models. Each is downloaded only when it is requested by name."""

from lmcore.corpora.catalogue import Entry, File

HUB_SCHEME = "hf://"  # A source is hf://OWNER/REPOSITORY@REVISION/FILE.
_TOKENIZER = 1_355_256, "8414cab924d8b9b33013f0d221c5862f365ee9be39c5c2bfae8a5a9e970478a6"


def _list_files(
    repository: str, revision: str, config: tuple[int, str], weights: tuple[int, str]
) -> tuple[File, ...]:
    """Return the files in the order of `read_checkpoint`, given their sizes and SHA-256 digests."""
    directory = f"models/{repository.partition('/')[2]}"
    source = f"{HUB_SCHEME}{repository}@{revision}"
    pinned = {"config.json": config, "tokenizer.json": _TOKENIZER, "model.safetensors": weights}
    return tuple(
        File(f"{directory}/{name}", (f"{source}/{name}",), size, f"sha256:{digest}")
        for name, (size, digest) in pinned.items()
    )


MODELS = {
    "distilgpt2": Entry(
        "DistilGPT2 language model",
        "Apache 2.0",
        "Hugging Face (2019), distilled from OpenAI's GPT-2",
        _list_files(
            "distilbert/distilgpt2",
            "2290a62682d06624634c1f46a6ad5be0f47f38aa",
            (762, "4ec5947c1d59fee6212cdf3b0ec1a53eac02092554c5ff0a733488cbd2c64f3a"),
            (352_824_413, "e1ff18884359fe8beb795a5f414feb85a6ce3d929ad019c0d958c039d2b94a1b"),
        ),
    ),
    "gpt2": Entry(
        "GPT-2 language model",
        "MIT",
        "Radford and others, OpenAI (2019)",
        _list_files(
            "openai-community/gpt2",
            "607a30d783dfa663caf39e06633721c8d4cfcd7e",
            (665, "0daed7749b4f02b8f76240d5444551d7b08712dab4d0adb8239c56ba823bb7b4"),
            (548_105_171, "248dfc3911869ec493c76e65bf2fcf7f615828b0254c12b473182f0f81d3a707"),
        ),
    ),
}
