"""Checkpoints in a directory, and their download from a local stand-in for the Hub."""

import hashlib
import json
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import huggingface_hub
import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

import lmcore as lm
from lmcore.cli import main
from lmcore.corpora import CorpusUnavailable, store
from lmcore.corpora.catalogue import Entry, File
from lmcore.corpora.model_catalogue import MODELS
from lmcore.explore.large_language_models.setup import ModelCard, load_lesson_model
from lmcore.transformer.checkpoint import FILE_NAMES

REVISION = "a" * 40


def rewrite_tensors(directory, transform):
    path = directory / "model.safetensors"
    save_file(transform(load_file(path, backend="pread")), path)


def test_load_gpt2_reads_float16_and_unprefixed_names(tiny_directory, tiny_gpt):
    rewrite_tensors(
        tiny_directory,
        lambda tensors: {name[12:]: x.astype(np.float16) for name, x in tensors.items()},
    )
    gpt = lm.load_gpt2(str(tiny_directory))
    assert gpt.compute_surprisals("the cat") == tiny_gpt.compute_surprisals("the cat")
    assert gpt.parameter_count == sum(
        x.size for x in load_file(tiny_directory / "model.safetensors").values()
    )


@pytest.mark.parametrize("name", FILE_NAMES)
@pytest.mark.parametrize("fraction", [0, 0.01, 0.99])
def test_load_gpt2_names_truncated_file(tiny_directory, name, fraction):
    data = (tiny_directory / name).read_bytes()
    (tiny_directory / name).write_bytes(data[: int(len(data) * fraction)])
    with pytest.raises(lm.InputError, match=f"{name}.*(truncated|cut off|empty)"):
        lm.load_gpt2(tiny_directory)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"model_type": "bert"}, "model_type is 'bert'"),
        ({"activation_function": "relu"}, "activation_function is 'relu'"),
        ({"tie_word_embeddings": False}, "tie_word_embeddings"),
        ({"n_head": 5}, "must divide"),
        ({"n_head": None}, "n_head must be"),
        ({"n_layer": 3}, "no tensor 'h.2.ln_1.weight'"),
        ({"n_layer": 1}, "n_layer in config.json is 1"),
        ({"n_positions": 32}, r"shape \(16, 12\)"),
        ({"vocab_size": 300}, "has 262 tokens"),
    ],
)
def test_load_gpt2_rejects_mismatched_config(tiny_directory, changes, message):
    path = tiny_directory / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))
    with pytest.raises(lm.InputError, match=message):
        lm.load_gpt2(tiny_directory)


@pytest.mark.parametrize(
    ("bias", "message"), [(np.full(12, np.nan), "NaN"), (np.zeros(12, np.int8), "type I8")]
)
def test_load_gpt2_rejects_invalid_tensor(tiny_directory, bias, message):
    rewrite_tensors(tiny_directory, lambda tensors: tensors | {"transformer.ln_f.bias": bias})
    with pytest.raises(lm.InputError, match=message):
        lm.load_gpt2(tiny_directory)


def test_load_gpt2_refuses_pickle_and_unknown_source(tiny_directory):
    (tiny_directory / "model.safetensors").rename(tiny_directory / "pytorch_model.bin")
    with pytest.raises(lm.InputError, match="no model.safetensors.*pickle"):
        lm.load_gpt2(tiny_directory)
    for source in "gpt-3", tiny_directory / "config.json", None:
        with pytest.raises(lm.InputError, match="source must be"):
            lm.load_gpt2(source)


@pytest.fixture
def hub(tiny_directory, tmp_path, monkeypatch):
    """Serve the tiny checkpoint on localhost, as the catalogue model "tiny"."""
    contents = {name: (tiny_directory / name).read_bytes() for name in FILE_NAMES}
    state = SimpleNamespace(contents=contents, requests=[], cache=tmp_path / "cache")

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            state.requests.append((self.path, self.headers.get("Authorization")))
            data = contents.get(self.path.removeprefix(f"/owner/tiny/resolve/{REVISION}/"), b"")
            self.send_response(200 if data else 404)
            self.send_header("X-Repo-Commit", REVISION)
            self.send_header("ETag", hashlib.sha256(data).hexdigest())
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            return data

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

        def log_message(self, *arguments):
            pass

    files = tuple(
        File(
            f"models/tiny/{name}",
            (f"hf://owner/tiny@{REVISION}/{name}",),
            len(data),
            f"sha256:{hashlib.sha256(data).hexdigest()}",
        )
        for name, data in contents.items()
    )
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        endpoint = f"http://127.0.0.1:{server.server_port}"
        assert huggingface_hub.hf_hub_url("owner/tiny", "a", endpoint=endpoint).startswith(endpoint)
        download = huggingface_hub.hf_hub_download
        monkeypatch.setattr(
            huggingface_hub,
            "hf_hub_download",
            lambda *arguments, **options: download(*arguments, **options, endpoint=endpoint),
        )
        monkeypatch.setitem(MODELS, "tiny", Entry("Tiny", "MIT", "Random weights", files))
        monkeypatch.setattr(store, "user_cache_path", lambda *_, **__: state.cache)
        monkeypatch.setenv("LMCORE_OFFLINE", "0")
        # Telemetry would send a request to the real Hub, whatever the endpoint argument.
        monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_DISABLE_TELEMETRY", True)
        monkeypatch.setenv("HF_TOKEN", "hf_not_a_real_token")
        monkeypatch.delenv("LMCORE_DATA", raising=False)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield state
        server.shutdown()


def test_load_gpt2_never_downloads(hub):
    with pytest.raises(CorpusUnavailable, match="lmcore data fetch tiny"):
        lm.load_gpt2("tiny")
    assert not hub.requests


def test_fetch_downloads_pinned_revision_without_token(hub, tiny_gpt):
    assert main(["data", "fetch", "tiny"]) == 0
    assert lm.load_gpt2("tiny").compute_surprisals("a") == tiny_gpt.compute_surprisals("a")
    assert all(REVISION in path and token is None for path, token in hub.requests)
    assert {path.name for path in (hub.cache / "models/tiny").iterdir()} == set(FILE_NAMES)


def test_fetch_without_names_omits_models(monkeypatch, capsys):
    names = []
    monkeypatch.setattr(store, "fetch", lambda name, _: names.append(name))
    assert main(["data", "fetch"]) == 0
    assert names == list(lm.corpora.CATALOGUE)


def test_fetch_is_forbidden_offline(hub, monkeypatch, capsys):
    monkeypatch.setenv("LMCORE_OFFLINE", "1")
    assert main(["data", "fetch", "tiny"]) == 1
    assert "LMCORE_OFFLINE" in capsys.readouterr().err
    assert not hub.requests


@pytest.mark.parametrize(("data", "message"), [(b"other", "wrong hash"), (b"", "status 404")])
def test_fetch_keeps_no_invalid_weights(hub, data, message, capsys):
    hub.contents["model.safetensors"] = data
    assert main(["data", "fetch", "tiny"]) == 1
    assert message in capsys.readouterr().err
    assert {path.name for path in (hub.cache / "models/tiny").iterdir()} == set(FILE_NAMES[:2])


def test_fetch_to_directory_serves_class_and_damage_is_reported(hub, tmp_path, monkeypatch):
    assert main(["data", "fetch", "tiny", "--to", str(tmp_path / "class")]) == 0
    shutil.rmtree(hub.cache, ignore_errors=True)
    monkeypatch.setenv("LMCORE_OFFLINE", "1")
    monkeypatch.setenv("LMCORE_DATA", str(tmp_path / "class"))
    assert lm.load_gpt2("tiny").name == "tiny"
    (tmp_path / "class/models/tiny/model.safetensors").write_bytes(b"truncated")
    with pytest.raises(lm.InputError, match="model.safetensors .*pinned hash"):
        lm.load_gpt2("tiny")


def test_model_card_button_downloads_model(hub, monkeypatch):
    assert load_lesson_model("tiny") is None
    card = ModelCard("tiny", lm.InputError("Missing."))
    assert "Licence: MIT" in card.still() and "MB" in card.button.description
    monkeypatch.setenv("LMCORE_OFFLINE", "1")
    card.button.click()
    assert "LMCORE_OFFLINE" in card.still()
    monkeypatch.setenv("LMCORE_OFFLINE", "0")
    card.button.click()
    assert "Downloaded" in card.still()
    gpt = load_lesson_model("tiny")
    assert gpt.name == "tiny" and load_lesson_model("tiny") is gpt
