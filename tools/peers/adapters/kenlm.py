"""KenLM's scorer and its estimator, lmplz."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import kenlm

Sentences = list[list[str]]


def write_sentences(sentences: Sentences, path: Path) -> None:
    path.write_text("".join(" ".join(sentence) + "\n" for sentence in sentences), "utf-8")


def run_lmplz(text_path: Path, arpa_path: Path, order: int, sort_memory: str = "200M") -> None:
    command = [Path(sys.executable).with_name("lmplz"), "-o", str(order), "-S", sort_memory]
    command += ["-T", arpa_path.parent, "--text", text_path, "--arpa", arpa_path]
    process = subprocess.run(command, capture_output=True, text=True)
    if process.returncode:
        raise RuntimeError(f"lmplz exited with status {process.returncode}:\n{process.stderr}")


def load_model(arpa_path: str | Path) -> kenlm.Model:
    config = kenlm.Config()
    config.show_progress, config.arpa_complain = False, kenlm.ARPALoadComplain.NONE
    return kenlm.Model(str(arpa_path), config)


def score_tokens(arpa_path: str | Path, sentences: Sentences) -> list[float]:
    """Return the log10 probability of each token and of each sentence's end."""
    model = load_model(arpa_path)
    return [score for words in sentences for score, *_ in model.full_scores(" ".join(words))]


def estimate_arpa(train: Sentences, order: int) -> str:
    """Return the ARPA file that lmplz writes."""
    with TemporaryDirectory() as directory:
        write_sentences(train, text_path := Path(directory, "train.txt"))
        run_lmplz(text_path, arpa_path := Path(directory, "model.arpa"), order)
        return arpa_path.read_text("utf-8")


def estimate_and_score_tokens(train: Sentences, test: Sentences, order: int) -> list[float]:
    with TemporaryDirectory() as directory:
        (arpa_path := Path(directory, "model.arpa")).write_text(
            estimate_arpa(train, order), "utf-8"
        )
        return score_tokens(arpa_path, test)
