"""The files that `lmcore problems` writes, and those that it must not modify."""

import hashlib
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from lmcore import InputError
from lmcore.cli import main
from lmcore.problems import MAX_VARIANTS, TOPICS, write_problems
from lmcore.problems.formatting import format_rounded

# Computed by lmcore 0.2.0, from the answers.csv files and sheet codes of the test below.
RELEASED_DIGESTS = {
    "zipf": "1080f2c3a41d65f8",
    "tokenization": "f1dbe757c3e9e0ca",
    "ngrams": "d7d92a5b4833772e",
    "smoothing": "b54234d9a2dffdfe",
    "perplexity": "a237fd95caa6b2f1",
    "edit-distance": "11030e3f47495045",
    "naive-bayes": "4e9f3507c5423113",
    "bpe": "4e371c29becf02a5",
    "tfidf": "d1a082ea3258abb9",
    "ppmi": "ca6d3b3995cd4124",
    "word2vec": "44c0d29512760b82",
    "viterbi": "f3a561e1f050a0c9",
    "crf": "74ce6d51bfc4d7b9",
}


def read_pages(directory):
    return {p.relative_to(directory).as_posix(): p.read_bytes() for p in directory.rglob("*.html")}


def test_write_problems_is_reproducible_across_processes(tmp_path):
    for topic in TOPICS:
        write_problems(topic, 7, tmp_path / "here", 3)
    code = "import sys, lmcore.problems as p\n"
    code += "for topic in p.TOPICS: p.write_problems(topic, 7, sys.argv[1], 3)"
    env = os.environ | {"PYTHONHASHSEED": "123", "LC_ALL": "C", "PYTHONUTF8": "0"}
    subprocess.run([sys.executable, "-c", code, tmp_path / "there"], env=env, check=True)
    assert len(read_pages(tmp_path / "here")) == 7 * len(TOPICS)
    assert read_pages(tmp_path / "here") == read_pages(tmp_path / "there")


def test_write_problems_keeps_earlier_variants_and_omits_seed(tmp_path):
    write_problems("crf", 987654, tmp_path / "few", 2)
    write_problems("CRF", 987654, tmp_path / "more", 5)
    small_set = read_pages(tmp_path / "few")
    del small_set["crf-all.html"]
    assert small_set.items() < read_pages(tmp_path / "more").items()
    assert "987654" not in str(small_set)


def test_problems_command_requires_force_to_overwrite(tmp_path, capsys):
    (tmp_path / "keys").mkdir()
    (existing_path := tmp_path / "keys" / "ppmi-002-key.html").write_text("mine")
    command = ["problems", "ppmi", "--seed", "1", "--out", str(tmp_path), "--variants", "2"]
    assert main(command) == 1
    assert "--force" in capsys.readouterr().err
    assert (
        set(tmp_path.rglob("*")) == {existing_path.parent, existing_path}
        and existing_path.read_text() == "mine"
    )
    assert main([*command, "--force"]) == 0
    assert len(read_pages(tmp_path)) == 5 and existing_path.read_bytes().startswith(b"<!DOCTYPE")
    assert sorted(os.listdir(tmp_path / "sheets")) == ["ppmi-001.html", "ppmi-002.html"]


@pytest.mark.parametrize("failure", [OSError(28, "No space left"), KeyboardInterrupt()])
@pytest.mark.parametrize(("method_name", "call_count"), [("write_bytes", 6), ("replace", 10)])
def test_write_problems_is_atomic(tmp_path, monkeypatch, method_name, call_count, failure):
    write_problems("ppmi", 1, tmp_path)
    before, original_method = (
        (read_pages(tmp_path), set(tmp_path.rglob("*"))),
        getattr(Path, method_name),
    )
    for failing_index in range(call_count):
        fails = iter([False] * failing_index + [True])

        def fail_once(*arguments, fails=fails):
            if next(fails, False):
                raise failure
            return original_method(*arguments)

        with monkeypatch.context() as patch, pytest.raises(type(failure)):
            patch.setattr(Path, method_name, fail_once)
            write_problems("ppmi", 2, tmp_path, variants=2, force=True)
        assert (read_pages(tmp_path), set(tmp_path.rglob("*"))) == before


def test_write_problems_rejects_file_as_output_directory(tmp_path):
    (tmp_path / "keys").write_text("mine")
    with pytest.raises(InputError, match="not a writable directory"):
        write_problems("ppmi", 1, tmp_path, force=True)
    assert os.listdir(tmp_path) == ["keys"]


@pytest.mark.parametrize(
    ("topic", "seed", "variants", "message"),
    [
        ("page", 1, 1, "Choose from zipf"),
        ("bpe", None, 1, "seed must be an integer.*None"),
        ("bpe", 1, 0, "1 to 500"),
        ("bpe", 1, MAX_VARIANTS + 1, "1 to 500"),
    ],
)
def test_write_problems_rejects_invalid_arguments(topic, seed, variants, message, tmp_path):
    with pytest.raises(InputError, match=message):
        write_problems(topic, seed, tmp_path, variants)
    assert not os.listdir(tmp_path)


def test_format_rounded_ignores_floating_point_error():
    assert format_rounded(0.625 - 1e-15) == format_rounded(0.625 + 1e-15) == "0.63"
    assert format_rounded(-1e-17) == "0.00"


@pytest.mark.parametrize("topic", RELEASED_DIGESTS)
def test_write_problems_reproduces_released_answers_and_sheet_codes(topic, tmp_path):
    digest = hashlib.sha256()
    for seed in 0, 7, 40721:
        directory = tmp_path / str(seed)
        write_problems(topic, seed, directory, 4)
        sheet_codes = re.findall(
            r"code (\d{4})", (directory / f"{topic}-all.html").read_text("utf-8")
        )
        digest.update((directory / "answers.csv").read_bytes() + " ".join(sheet_codes).encode())
    assert digest.hexdigest()[:16] == RELEASED_DIGESTS[topic]


def test_problems_package_defers_heavy_imports():
    code = "import sys, lmcore.commands.problems; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "lmcore.problems" in modules
    assert not {"ipywidgets", "IPython", "jinja2", "numba", "numpy"} & set(modules)
