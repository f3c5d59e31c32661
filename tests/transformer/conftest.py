import pytest

import lmcore as lm
from tools.tiny_gpt2 import write_tiny_checkpoint


@pytest.fixture
def tiny_directory(tmp_path):
    return write_tiny_checkpoint(tmp_path / "tiny")


@pytest.fixture
def tiny_gpt(tiny_directory):
    return lm.load_gpt2(tiny_directory)


@pytest.fixture
def tiny_ngram(tiny_gpt):
    texts = ["the cat sat in the hat", "a cat in a hat", "then the thin cat ran"]
    return lm.SubwordNgramModel(tiny_gpt.tokenizer, order=3).fit(texts)


@pytest.fixture(params=["tiny_gpt", "tiny_ngram"])
def model(request):
    return request.getfixturevalue(request.param)
