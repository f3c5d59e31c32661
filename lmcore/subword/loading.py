"""From a ``tokenizer.json`` to a tokenizer."""

import json
from pathlib import Path
from reprlib import repr as brief
from typing import Any

from lmcore.errors import InputError
from lmcore.files import PathLike, read_text
from lmcore.subword.alphabet import UNKNOWN
from lmcore.subword.bpe import BPE
from lmcore.subword.tokenizer import Tokenizer
from lmcore.subword.tokenizer_json import Json, read_alphabet, read_tokens, require_supported
from lmcore.subword.unigram import Unigram
from lmcore.subword.wordpiece import WordPiece


def _read_merges(merges: Any, ids: dict[str, int]) -> list[tuple[int, int, int]]:
    """Return the ids a, b and ab of each merge, whether it is written "a b" or ["a", "b"]."""
    require_supported(isinstance(merges, list), "list of merges", merges)
    rows, used_ids = [], set[int]()
    for n, merge in enumerate(merges, 1):
        pair = merge.split(" ") if isinstance(merge, str) else merge
        if not isinstance(pair, list) or len(pair) != 2:
            raise InputError(f"its merge number {n:,}, {brief(merge)}, is not a pair of tokens")
        rows.append((ids[pair[0]], ids[pair[1]], ids[pair[0] + pair[1]]))
        require_supported(rows[-1][2] not in used_ids, "merge that remakes an earlier token", merge)
        used_ids.update(rows[-1])
    return rows


def _parse_tokenizer(document: Json) -> Tokenizer:
    model, added = document["model"], document.get("added_tokens") or []
    model_type = model.get("type", "BPE")  # the oldest files, GPT-2's among them, do not say
    require_supported(model_type in ("BPE", "WordPiece", "Unigram"), "model", model_type)
    spelling, vocab = read_alphabet(document, model_type), model["vocab"]
    ids = (
        {name: i for i, (name, _) in enumerate(vocab)} if model_type == "Unigram" else vocab.copy()
    )
    for token in added:
        has_no_flags = not any(token.get(flag) for flag in ("single_word", "lstrip", "rstrip"))
        is_consistent = ids.setdefault(token["content"], token["id"]) == token["id"]
        require_supported(
            has_no_flags and is_consistent and not spelling.characters, "added token", token
        )
    special = {token["content"]: token["id"] for token in added}
    tokens = read_tokens(ids, spelling, special)
    settings = len(tokens), "characters" if spelling.characters else "bytes"
    if model_type == "BPE":
        bpe, merges = BPE(*settings, bool(spelling.marker)), _read_merges(model["merges"], ids)
        return bpe._replace_state(spelling, tokens, special=special, _loaded_merges=merges)
    if model_type == "WordPiece":
        return WordPiece(*settings)._replace_state(spelling, tokens, special=special)
    log_p = [float(score) for _, score in vocab]
    require_supported(
        len(log_p) == len(tokens) and all(abs(x) < 1e9 for x in log_p), "vocab", vocab
    )
    require_supported(not spelling.characters or tokens[0] == UNKNOWN, "vocab", vocab)
    return Unigram(*settings)._set_scores(spelling, tokens, log_p, special=special)


def load_tokenizer(path: PathLike) -> Tokenizer:
    """Load a tokenizer from a Hugging Face ``tokenizer.json``.

    Parameters
    ----------
    path : str or path-like
        A file written by `Tokenizer.save`, or a byte-level file in the style of GPT-2.

    Returns
    -------
    BPE, WordPiece or Unigram
        The tokenizer, which has no training record.

    Raises
    ------
    InputError
        If the file is damaged, or uses an unsupported option that would change the ids.

    Examples
    --------
    >>> import lmcore as lm
    >>> bpe = lm.BPE(260).fit("low lower lowest slow slower")
    >>> bpe.save("tokenizer.json")
    >>> lm.load_tokenizer("tokenizer.json").tokenize("slow")
    ['s', 'low']
    """
    text = read_text(path)
    try:
        return _parse_tokenizer(json.loads(text))
    except json.JSONDecodeError as error:
        cause = f"its JSON is cut off or garbled at line {error.lineno}, column {error.colno}"
    except InputError as error:
        cause = str(error)
    except KeyError as error:
        cause = f"it needs the entry {brief(error.args[0])}, which is missing"
    except AttributeError, LookupError, TypeError, ValueError, OverflowError, RecursionError:
        cause = "it is JSON, but its parts are not laid out as in a tokenizer.json"
    raise InputError(f"Cannot load {Path(path).name}: {cause}.")
