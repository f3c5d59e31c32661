import ast
import json
from types import SimpleNamespace

import numpy as np
import pytest

from tools.peers import environment, recording_plugin, records
from tools.peers.fingerprint import compute_fingerprint, match_fingerprints

ARPA_TEXT = "-99.0000000\t<s>\t-0.3010300\n-0.3979400\ta\t-0.1549020\n"


def match_arguments(first, second):
    return match_fingerprints(*(compute_fingerprint({"value": value}) for value in (first, second)))


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("-0.3979400", "-0.3979401", True),
        ("-0.3979400", "-0.3979399", True),
        ("-0.3979400", "-0.3979900", False),
        ("-0.3979400", "0.3979400", False),
        ("-0.3979400\ta\t-0.1549020", "-0.1549020\ta\t-0.3979400", False),
        ("\t-0.1549020", "", False),
        ("\ta", "\tb", False),
        ("\t", " ", False),
    ],
)
def test_match_fingerprints_ignores_only_last_digits(tmp_path, old, new, expected):
    (first := tmp_path / "first").write_text(ARPA_TEXT)
    (second := tmp_path / "second").write_text(ARPA_TEXT.replace(old, new))
    assert match_arguments(first, second) is expected


def test_match_fingerprints_tolerates_rounding_in_every_element():
    values = np.random.default_rng(0).normal(size=10_000).astype(np.float32)
    assert match_arguments(values, np.nextafter(values, values[::-1]))
    assert not match_arguments(values, values.round(4))


def test_call_replays_answer_only_for_recorded_input(tmp_path, monkeypatch):
    monkeypatch.setattr(records, "call_in_environment", lambda *_: ("1.0", [1 / 3, "unused"]))
    record_path, input_path = tmp_path / "records.json", tmp_path / "model.arpa"
    input_path.write_text(ARPA_TEXT)

    def call_peer(case_id="case", function="peer.score", is_recording=False):
        peers = records.RecordedPeers(record_path, case_id, is_recording)
        return peers.call(function, path=input_path, summarize=lambda answer: answer[0])

    assert call_peer(is_recording=True) == 0.333333333
    monkeypatch.delattr(records, "call_in_environment")
    assert call_peer() == 0.333333333
    with pytest.raises(pytest.fail.Exception, match="no record of peer.score for case 'new'"):
        call_peer(case_id="new")
    with pytest.raises(pytest.fail.Exception, match="another function"):
        call_peer(function="peer.count")
    input_path.write_text(ARPA_TEXT.replace("<s>", "<S>"))
    with pytest.raises(pytest.fail.Exception, match=r"\(path\) differs.*tools.peers record"):
        call_peer()


def test_delete_unused_records_keeps_collected_cases(tmp_path, monkeypatch):
    monkeypatch.setattr(records, "RECORDS_DIRECTORY", tmp_path)
    module_path = environment.REPOSITORY_ROOT / "tests" / "test_module.py"
    test = SimpleNamespace(path=module_path, originalname="test_kept", name="test_kept[a]")
    path = records.get_record_path(test)
    for record_path in path, path.with_stem("test_deleted"):
        records.write_records(record_path, {"a": [1], "b": [2]})
    recording_plugin.delete_unused_records([test])
    assert list(tmp_path.rglob("*.json")) == [path]
    assert json.loads(path.read_text()) == {"a": [1]}


def test_call_in_environment_names_install_command(tmp_path, monkeypatch):
    monkeypatch.setattr(environment, "ENVIRONMENTS_DIRECTORY", tmp_path)
    with pytest.raises(environment.PeerNotInstalledError, match="tools.peers install default"):
        environment.call_in_environment("default", "platform.python_version", {})


@pytest.mark.parametrize(
    "pattern",
    [
        "tools/__init__.py",
        "tools/peers/__init__.py",
        "tools/peers/worker.py",
        "tools/peers/adapters/*.py",
        "benchmarks/__init__.py",
        "benchmarks/measurement.py",
        "benchmarks/peers/*.py",
    ],
)
def test_peer_modules_parse_as_python_3_12(pattern):
    paths = list(environment.REPOSITORY_ROOT.glob(pattern))
    assert paths
    for path in paths:
        ast.parse(path.read_bytes(), path, feature_version=(3, 12))
