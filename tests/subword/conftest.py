import random
import warnings

import pytest

import lmcore as lm
from lmcore.corpora import read_labelled

FORMS = {
    "bpe": (lm.BPE, {}),
    "bpe-marked": (lm.BPE, {"alphabet": "characters"}),
    "bpe-characters": (lm.BPE, {"alphabet": "characters", "end_of_word": False}),
    "wordpiece": (lm.WordPiece, {}),
    "wordpiece-marked": (lm.WordPiece, {"alphabet": "characters"}),
    "wordpiece-ratio": (lm.WordPiece, {"score": "ratio"}),
    "unigram": (lm.Unigram, {}),
    "unigram-characters": (lm.Unigram, {"alphabet": "characters"}),
}
FRAGMENTS = [
    *"aaabbcde   \n\t\r'#_<>1²٣\\$▁␣Ġ\0\x1c\x85\xa0\u2028\u3000\u200d\u0301\ufeffé中😀",
    *["'s", "'re", "'ll", "'ve", "'S", "the", " the", "किताब", "👩‍👩‍👧", "internationalisation"],
    *["</w>", "##", "## ", "<unk>", "[UNK]", "[unknown token]", "<s>", "\\xe2", "\\n"],
]


@pytest.fixture(params=FORMS)
def form(request):
    return request.param


@pytest.fixture(scope="session")
def fit():
    """Fit one form of tokenizer, whether or not the text can fill it."""

    def fitted(form, source, size=400):
        learner, options = FORMS[form]
        with warnings.catch_warnings(action="ignore", category=lm.subword.SmallVocabulary):
            return learner(size, **options).fit(source)

    return fitted


@pytest.fixture(scope="session")
def sample_text():
    """Built-in English text that, unlike python-docs, is the same on every Python release."""
    reviews = read_labelled("sample-reviews").documents
    return "\n".join([lm.load("sample-tagged").text, *map(" ".join, reviews)])


@pytest.fixture(scope="session")
def edge_case_text():
    """Seeded text made of markers, marks and odd spaces, with a share of any Unicode at all."""

    def text(seed, length, wild=0.0):
        rng = random.Random(seed)

        def arbitrary_text():
            code = rng.randrange(rng.choice([0x100, 0x3000, 0x20000, 0x110000]))
            return "?" if 0xD800 <= code < 0xE000 else chr(code)

        return "".join(
            arbitrary_text() if rng.random() < wild else rng.choice(FRAGMENTS)
            for _ in range(length)
        )

    return text
