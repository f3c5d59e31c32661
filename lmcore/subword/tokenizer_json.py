"""Hugging Face's ``tokenizer.json``, written so that its `tokenizers` library gives our ids.

The reader supports files that lmcore wrote, and byte-level files in the style of GPT-2. It rejects
any other option, since ignoring one would silently change the ids.
"""

import json
import re
from functools import cache
from reprlib import repr as brief
from typing import Any

import regex

from lmcore.errors import InputError
from lmcore.files import PathLike, write_atomically
from lmcore.subword.alphabet import BYTES, CONTINUES, END, UNKNOWN, WORD, Alphabet

Json = dict[str, Any]
# The format spells each byte as a printable character: itself, or else one from U+0100 up.
_UNPRINTABLE = [*range(0x21), *range(0x7F, 0xA1), 0xAD]
_BYTE_TO_CHARACTER = {
    byte: 0x100 + _UNPRINTABLE.index(byte) if byte in _UNPRINTABLE else byte for byte in range(256)
}
_CHARACTER_TO_BYTE = {code: byte for byte, code in _BYTE_TO_CHARACTER.items()}
_RANGES = r"((?:[^\s\\\[\]^&-]-[^\s\\\[\]^&-])+)"
_CLASSES = re.compile(re.escape(WORD.split("{0}")[0]) + rf"{_RANGES}\]\+\| \?\[{_RANGES}\]")


@cache
def _expand_character_class(members: str) -> str:
    """Expand a character class to ranges like "A-Za-z", which every regex library reads alike."""
    all_characters = "".join(map(chr, range(0x110000)))
    return "".join(f"{run[0]}-{run[-1]}" for run in regex.findall(f"{members}+", all_characters))


def _build_step(model_type: str, pattern: str, **settings: Any) -> Json:
    return {"type": model_type, "pattern": {"Regex": pattern}, **settings}


def _build_pipeline(spelling: Alphabet) -> Json:
    """Return the normalizer, pre-tokenizer and decoder that implement this alphabet."""
    rule = re.sub(r"\\p\{.\}", lambda match: _expand_character_class(match[0]), spelling.rule)
    pre_tokenizer = _build_step("Split", rule, behavior="Isolated", invert=False)
    normalizers: list[Json] = []
    decoder: Json = {"type": "Fuse"}
    if spelling.marker == END:  # one space after each word, and no other
        for pattern, content in (r"\s+", " "), (r"\A ", ""), (r"(?<=\S)\z", " "):
            normalizers.append(_build_step("Replace", pattern, content=content))
        pre_tokenizer["pattern"]["Regex"] = r"\S+ "
        decoder = {
            "type": "Sequence",
            "decoders": [decoder, _build_step("Replace", r" \z", content="")],
        }
    elif spelling.marker == CONTINUES:
        pre_tokenizer = {"type": "WhitespaceSplit"}
        decoder = {"type": "WordPiece", "prefix": CONTINUES, "cleanup": False}
    elif not spelling.characters:
        disabled = dict.fromkeys(["add_prefix_space", "trim_offsets", "use_regex"], False)
        decoder = {"type": "ByteLevel", **disabled}
        pre_tokenizer = {"type": "Sequence", "pretokenizers": [pre_tokenizer, decoder]}
    normalizer = {"type": "Sequence", "normalizers": normalizers} if normalizers else None
    return {"normalizer": normalizer, "pre_tokenizer": pre_tokenizer, "decoder": decoder}


def _build_model_settings(spelling: Alphabet, model_type: str) -> Json:
    """Return the model settings that affect the ids."""
    if model_type == "BPE":
        disabled = dict.fromkeys(["dropout", "continuing_subword_prefix", "end_of_word_suffix"])
        disabled |= dict.fromkeys(["fuse_unk", "byte_fallback", "ignore_merges"], False)
        return disabled | ({"unk_token": UNKNOWN} if spelling.characters else {})
    if model_type == "WordPiece":
        markers = {"unk_token": UNKNOWN, "continuing_subword_prefix": spelling.marker}
        return markers | {"max_input_chars_per_word": 2**31 - 1}
    return {"byte_fallback": False} | ({"unk_id": 0} if spelling.characters else {})


def format_token_names(tokens: list[str], spelling: Alphabet, special: dict[str, int]) -> list[str]:
    """Spell each token as the file format requires."""
    literal_tokens = (
        dict(enumerate(tokens)) if spelling.characters else {i: t for t, i in special.items()}
    )
    return [
        literal_tokens.get(i) or token.translate(_BYTE_TO_CHARACTER)
        for i, token in enumerate(tokens)
    ]


def write_tokenizer(
    path: PathLike, model: Json, spelling: Alphabet, special: dict[str, int]
) -> None:
    flags = dict.fromkeys(["single_word", "lstrip", "rstrip", "normalized"], False)
    added = [{"id": i, "content": token, **flags, "special": True} for token, i in special.items()]
    document = {"version": "1.0", "added_tokens": added, **_build_pipeline(spelling)}
    document["model"] = _build_model_settings(spelling, model["type"]) | model
    text = json.dumps(document, ensure_ascii=False)
    if re.search("[\ud800-\udfff]", text):
        raise InputError("A token holds half a surrogate pair, which JSON cannot store.")
    with write_atomically(path) as temporary_path:
        temporary_path.write_text(text, "utf-8")


def require_supported(condition: Any, part: str, value: Any) -> None:
    if not condition:
        raise InputError(
            f"its {part} is {brief(value)}. lmcore reads its own files, and byte-level ones like "
            "GPT-2's; for others, use the tokenizers library"
        )


def read_alphabet(document: Json, model_type: str) -> Alphabet:
    """Return the alphabet that the file's pipeline and settings implement."""
    pre_tokenizer, normalizer = document.get("pre_tokenizer") or {}, document.get("normalizer")
    if pre_tokenizer.get("type") == "ByteLevel":
        require_supported(not pre_tokenizer["add_prefix_space"], "add_prefix_space", True)
        require_supported(pre_tokenizer.get("use_regex", True), "use_regex", False)
        require_supported(not normalizer, "normalizer", normalizer)
        spelling = Alphabet(False, rule=WORD.format(r"\p{L}", r"\p{N}"))
    else:
        first = pre_tokenizer.get("pretokenizers", [pre_tokenizer])[0]
        spelling = Alphabet(True, END if model_type == "BPE" else CONTINUES)
        if match := _CLASSES.match(first.get("pattern", {}).get("Regex", "")):
            spelling = Alphabet(first is pre_tokenizer, rule=WORD.format(*match.groups()))
        expected_pipeline = _build_pipeline(spelling)
        require_supported(
            pre_tokenizer == expected_pipeline["pre_tokenizer"], "pre_tokenizer", pre_tokenizer
        )
        require_supported(normalizer == expected_pipeline["normalizer"], "normalizer", normalizer)
        needs_marker = spelling.characters and model_type == "WordPiece"
        require_supported(
            (spelling.marker == CONTINUES) == needs_marker, "pre_tokenizer", pre_tokenizer
        )
    for part in "truncation", "padding", "post_processor":
        value = document.get(part)
        require_supported(not value or value.get("type") == "ByteLevel", part, value)
    for setting, expected in _build_model_settings(spelling, model_type).items():
        value = document["model"].get(setting)
        is_unset = not value and not expected and (model_type == "BPE" or expected is False)
        require_supported(value == expected or is_unset, setting, value)
    return spelling


def read_tokens(ids: dict[str, int], spelling: Alphabet, special: dict[str, int]) -> list[str]:
    """Return the tokens by id, from their names in the file."""
    if sorted(ids.values()) != list(range(len(ids))) or not all(map(len, ids)):
        raise InputError("its vocabulary does not give each id from 0 up to one token")
    tokens = sorted(ids, key=ids.__getitem__)
    if not spelling.characters:
        for name in ids.keys() - special:
            if not _CHARACTER_TO_BYTE.keys() >= set(map(ord, name)):
                raise InputError(f"its token {brief(name)} is not spelled in bytes")
        tokens = [
            spelling.spell(t) if t in special else t.translate(_CHARACTER_TO_BYTE) for t in tokens
        ]
    if missing := set([UNKNOWN] if spelling.characters else BYTES).difference(tokens):
        raise InputError(
            f"it has no token for {spelling.format_token(min(missing))}, so would lose text"
        )
    return tokens
