"""The limits in docs/limits.md, each tried in a process with capped memory and processor time."""

import subprocess
import sys

import pytest

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="needs rlimit")]

PRELUDE = """
import resource
resource.setrlimit(resource.RLIMIT_DATA, ({gigabytes} << 30,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, ({seconds},) * 2)
import numpy as np
import lmcore as lm

def file(size, start=b""):
    with open("big", "wb") as big:
        big.write(start)
        big.truncate(size)
    return "big"

def names(n):
    return [f"w{{i}}" for i in range(n)]

def zipfian(tokens):
    ids = np.random.default_rng(0).zipf(1.2, tokens) % 200_000
    return np.array(names(200_000), object)[ids].reshape(-1, 20).tolist()
"""
OVER_LIMIT = {
    "lm.load(file(200_000_001))": "200 MB",
    "import gzip; open('big.gz', 'wb').write(gzip.compress(bytes(10**7)) * 500); "
    "lm.load('big.gz')": "200 MB",
    "lm.read_tagged(file(200_000_001))": "200 MB",
    "lm.load_tokenizer(file(200_000_001))": "200 MB",
    "lm.load_arpa(file(2_000_000_001))": "2,000 MB",
    "lm.NgramModel(11)": "10",
    "lm.NgramModel().fit([['a'] * 1000] * 50_001)": "50",
    "lm.NgramModel().fit([['a']]).generate(max_tokens=100_001)": "100,000",
    "lm.BPE().fit('a' * 50_000_001)": "50",
    "lm.BPE().fit({'a': 10**15 + 1})": "count",
    "lm.Word2Vec(window=101)": "100",
    "lm.Word2Vec(negatives=101)": "100",
    "lm.Word2Vec(threads=65)": "64",
    "lm.Word2Vec(dim=1001)": "1,000",
    "lm.Word2Vec(dim=1000, min_count=1).fit([names(500_001)])": "min_count",
    "lm.load_vectors(file(24, b'100000000000 300\\nab 1 2\\n'))": "Line 1",
    "lm.WordVectors(names(2001), np.ones((2001, 2))).project(names(2001))": "2,000",
    "lm.HMMTagger().fit([list(zip(names(1001), names(1001)))])": "wrong column",
    "lm.HMMTagger().fit([list(zip(names(999), names(999)))]).tag(['w1'] * 51_000)": "50,000,000",
    "lm.CRFTagger().fit([[(w, f'T{i % 999}')] for i, w in enumerate(names(200_000))])": "150,000",
}
WITHIN_LIMIT = [
    "open('big', 'w').write('It was a long, long book. ' * 7_600_000); lm.load('big').sentences",
    "text = zipfian(50_000_000 - 2_500_000); lm.NgramModel(3).fit(text).perplexity(text[:99])",
    "text = ' '.join(map(' '.join, zipfian(30_000_000))); lm.BPE(16_000).fit(text).encode(text)",
    "lm.Word2Vec(dim=1000, min_count=1, epochs=1).fit([names(100_000)])",
    "lm.HMMTagger().fit([list(zip(names(1000), names(1000)))]).tag(['w1'] * 1000)",
]


def run_with_limits(code, directory, gigabytes, seconds):
    program = PRELUDE.format(gigabytes=gigabytes, seconds=seconds) + code
    done = subprocess.run(
        [sys.executable, "-c", program], cwd=directory, capture_output=True, text=True
    )
    (directory / "big").unlink(missing_ok=True)
    return done


@pytest.mark.parametrize("code", OVER_LIMIT)
def test_input_over_limit_raises_input_error(code, tmp_path):
    last_line = (
        run_with_limits(code, tmp_path, gigabytes=2, seconds=30).stderr.rstrip().rpartition("\n")[2]
    )
    assert last_line.startswith("lmcore.errors.InputError")
    assert OVER_LIMIT[code] in last_line


@pytest.mark.parametrize("code", WITHIN_LIMIT)
def test_large_input_within_limit_succeeds(code, tmp_path):
    done = run_with_limits(code, tmp_path, gigabytes=6, seconds=180)
    assert done.returncode == 0, done.stderr
