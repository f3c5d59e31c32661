"""Saved taggers load back exactly, or fail with a reason."""

import contextlib
import random
from pathlib import Path

import numpy as np
import pytest

from lmcore import InputError, load_tagger
from lmcore.tagging import BaselineTagger, CRFTagger, HMMTagger, storage

UNUSUAL_WORDS = ["a b", "new\nline", "#", "", "<s>", "किताब", "\ud800", "to"]
TAGGED = [list(zip(UNUSUAL_WORDS, ["X Y", "#", "\n", "Z"] * 2)), [("to", "#"), ("x", "Z")]] * 20
TAGGERS = [BaselineTagger(), HMMTagger(), HMMTagger(1, False, 0), CRFTagger(), CRFTagger([])]


@pytest.fixture(params=TAGGERS)
def saved_tagger(request, tmp_path):
    request.param.fit(TAGGED).save(tmp_path / "tagger")
    return request.param, tmp_path / "tagger"


def test_load_tagger_round_trips(saved_tagger):
    tagger, path = saved_tagger
    loaded, words = load_tagger(path), [*UNUSUAL_WORDS, "unseen"]
    assert repr(loaded) == repr(tagger) and loaded.marginals(words) == tagger.marginals(words)
    loaded.save(path.with_name("again"))
    assert path.with_name("again").read_bytes() == path.read_bytes()


def get_length(words, i):
    return float(len(words[i]))


@pytest.mark.parametrize(
    ("name", "tags", "noun_marginals"),
    [
        ("baseline", "NNDNN", [1, 1, 0, 1, 1]),
        ("hmm", "NVDNV", [0.920868, 0.059274, 0.00021, 0.999424, 0.00119]),
        ("crf", "NVDNV", [0.685933, 0.253265, 0.062849, 0.962531, 0.01684]),
    ],
)
def test_load_tagger_reproduces_format_1_predictions(name, tags, noun_marginals):
    tagger = load_tagger(
        Path(__file__).with_name("format1") / f"{name}.tagger", {"length": get_length}
    )
    words = "Bo walked the Dog runs".split()
    assert tagger.tag(words) == list(tags)
    assert [row["N"] for row in tagger.marginals(words)] == pytest.approx(noun_marginals, abs=1e-6)


def test_load_tagger_requires_feature_functions(tmp_path):
    def position(words, i):
        return i

    tagger = CRFTagger(["shape"], [position]).fit(TAGGED)
    tagger.save(tmp_path / "crf")
    with pytest.raises(InputError, match=r"functions=\[position\]"):
        load_tagger(tmp_path / "crf")
    assert load_tagger(tmp_path / "crf", [position]).marginals(UNUSUAL_WORDS) == tagger.marginals(
        UNUSUAL_WORDS
    )


def test_load_tagger_rejects_truncated_and_corrupted_files(saved_tagger):
    path, rng = saved_tagger[1], random.Random(0)
    original = path.read_bytes()
    for _ in range(60):
        offset = rng.randrange(rng.choice([40, len(original)]))
        flipped = bytes([original[offset] ^ rng.randrange(1, 256)])
        for corrupted in (original[:offset], original[:offset] + flipped + original[offset + 1 :]):
            path.write_bytes(corrupted)
            with pytest.raises(InputError, match="byte|line 1|format"):
                load_tagger(path)


def test_load_tagger_validates_fields_with_valid_checksum(saved_tagger):
    path = saved_tagger[1]
    fields = storage.read_fields(path)
    del fields["version"]  # It is in line 1, and the loop replaces the fields of line 2.
    for name, value in fields.items():
        invalid_values = [None, [], ["a", "a"], 7, np.zeros(3), np.array([10**15])]
        if isinstance(value, np.ndarray):
            invalid_values += [value[:-1], value + 10**6]
        for invalid in invalid_values:
            storage.write_fields(path, fields | {name: invalid})
            with contextlib.suppress(InputError):
                assert len(load_tagger(path).tag(UNUSUAL_WORDS)) == len(UNUSUAL_WORDS)


def test_load_tagger_rejects_newer_format_and_wrong_length(tmp_path):
    path = tmp_path / "tagger"
    for text, message in [("3 0", "format 3"), (f"1 {10**17}", "truncated")]:
        path.write_bytes(f"lmcore-tagger {text} 00000000\n".encode())
        with pytest.raises(InputError, match=message):
            load_tagger(path)
    with pytest.raises(InputError, match="no file"):
        load_tagger(tmp_path / "absent")
