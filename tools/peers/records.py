"""Store the peers' answers, and replay them in tests."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest

from tools.peers.environment import REPOSITORY_ROOT, call_in_environment
from tools.peers.fingerprint import compute_fingerprint, match_fingerprints

RECORDS_DIRECTORY = REPOSITORY_ROOT / "tests" / "peers" / "records"
IS_RECORDING = pytest.StashKey[bool]()


def get_record_path(test: pytest.Function) -> Path:
    """Return the file that holds the records of all cases of a test function."""
    module_path = test.path.relative_to(REPOSITORY_ROOT / "tests").with_suffix("")
    return RECORDS_DIRECTORY / module_path / f"{test.originalname}.json"


def get_case_id(test: pytest.Function) -> str:
    """Return the part of a test's name in brackets, or an empty string."""
    return test.name.removeprefix(test.originalname)[1:-1]


def read_records(path: Path) -> dict[str, list[Any]]:
    """Return each case's records, in the order of its calls."""
    return json.loads(path.read_text("utf-8")) if path.exists() else {}


def write_records(path: Path, records: dict[str, list[Any]]) -> None:
    """Write one line for each case, so that a diff shows which cases changed."""
    lines = [
        f"{json.dumps(case)}: {json.dumps(calls, separators=(',', ':'))}"
        for case, calls in sorted(records.items())
    ]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8", newline="\n")


class RecordedPeers:
    """The peer calls of one test case. The ``peers`` fixture provides an instance.

    Parameters
    ----------
    path : Path
        The record file.
    case_id : str
        The key of this case in the file.
    is_recording : bool
        Whether to run the peers and store their answers, or to replay stored answers.
    """

    def __init__(self, path: Path, case_id: str, is_recording: bool) -> None:
        self.path, self.case_id, self.is_recording = path, case_id, is_recording
        self.call_count = 0

    def call(
        self,
        function: str,
        *,
        environment: str = "default",
        summarize: Callable[[Any], Any] = lambda answer: answer,
        **arguments: Any,
    ) -> Any:
        """Return a peer's recorded answer, or fail the test if it was given other arguments.

        Parameters
        ----------
        function : str
            ``"module.function"`` within ``tools.peers.adapters``.
        environment : str
            The environment that has the peer.
        summarize : callable
            Reduces the answer to the part that is recorded and returned.
        **arguments
            JSON values, NumPy arrays, and a ``Path`` for each file that the peer reads.

        Returns
        -------
        object
            The summarized answer, with floats rounded to 9 significant digits.
        """
        __tracebackhide__ = True
        fingerprint, index = compute_fingerprint(arguments), self.call_count
        self.call_count += 1
        records = read_records(self.path)
        calls = records.get(self.case_id, [])
        if self.is_recording:
            request = {"function": function, "arguments": arguments}
            version, answer = call_in_environment(
                environment, "tools.peers.adapters.call_adapter", request
            )
            answer = json.loads(
                json.dumps(summarize(answer)), parse_float=lambda text: float(f"{float(text):.9g}")
            )
            record = {"function": function, "environment": environment, "version": version}
            calls = [*calls[:index], record | {"input": fingerprint, "answer": answer}]
            write_records(self.path, records | {self.case_id: calls})
        if index >= len(calls):
            problem = f"{self.path.name} has no record of {function} for case {self.case_id!r}"
        elif (calls[index]["function"], calls[index]["environment"]) != (function, environment):
            problem = f"{self.path.name} has a record of another function or environment"
        elif not match_fingerprints(calls[index]["input"], fingerprint):
            problem = (
                f"The input of {function} ({', '.join(arguments)}) differs from the recorded one"
            )
        else:
            return calls[index]["answer"]
        pytest.fail(
            f"{problem}. Regenerate it with `python -m tools.peers record` (docs/peers.md)."
        )
