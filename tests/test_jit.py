import subprocess
import sys

import numba
import pytest

import lmcore as lm

CALLER = """
import sys
from numba.core import event
from callee import limit
from lmcore.jit import jit

@jit
def double():
    return 2 * limit()

if "full" in sys.argv:
    import resource
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))
with event.install_recorder("numba:compile") as compiling:
    print(double(), "compiled" if compiling.buffer else "cached")
"""
CALLEE = "from lmcore.jit import jit\n@jit\ndef limit():\n    return {}\n"


def run(directory, *arguments):
    command = [sys.executable, directory / "caller.py", *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()


def test_jit_invalidates_cache_when_callee_changes(tmp_path):
    (tmp_path / "caller.py").write_text(CALLER)
    (tmp_path / "callee.py").write_text(CALLEE.format(1))
    assert [run(tmp_path), run(tmp_path)] == [["2", "compiled"], ["2", "cached"]]
    (tmp_path / "callee.py").write_text(CALLEE.format(21))
    assert run(tmp_path) == ["42", "compiled"]


def test_jit_runs_with_unwritable_cache(tmp_path):
    pytest.importorskip("resource")
    (tmp_path / "caller.py").write_text(CALLER)
    (tmp_path / "callee.py").write_text(CALLEE.format(1))
    assert [run(tmp_path, "full"), run(tmp_path)] == [["2", "compiled"], ["2", "compiled"]]


def run_script(directory, source, *arguments):
    script_path = directory / "script.py"
    script_path.write_text(source)
    result = subprocess.run(
        [sys.executable, script_path, *arguments], capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr
    return result.stdout.split()


# Raises SIGINT at the first call of one named Python function, and then repeats the jit call.
INTERRUPT_SCRIPT = """
import signal
import sys
from lmcore.jit import jit

@jit
def increment(x):
    return x + 1

def raise_sigint(frame, event, argument):
    name = frame.f_globals.get("__name__", "") + ":" + frame.f_code.co_name
    if event == "call" and name == sys.argv[1]:
        sys.setprofile(None)
        print("signalled")
        signal.raise_signal(signal.SIGINT)

signal.signal(signal.SIGINT, signal.default_int_handler)
sys.setprofile(raise_sigint)
try:
    increment(1)
except KeyboardInterrupt:
    print("interrupted")
print(increment(2), signal.getsignal(signal.SIGINT) is signal.default_int_handler)
"""


@pytest.mark.parametrize(
    "location",
    [
        "numba.core.dispatcher:<module>",
        "llvmlite.binding.executionengine:_raw_object_cache_notify",
        "llvmlite.binding.ffi:__del__",
    ],
    ids=["import", "ctypes callback", "finalizer"],
)
def test_jit_raises_interrupt_from_first_call_and_remains_usable(tmp_path, location):
    output = run_script(tmp_path, INTERRUPT_SCRIPT, location)
    assert output == ["signalled", "interrupted", "3", "True"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs the C library's raise()")
def test_jit_raises_interrupt_from_function_that_returns_several_arrays(tmp_path):
    source = """
import ctypes
import signal
import numpy as np
from lmcore.jit import jit

@jit
def create_arrays(raise_signal, signal_number):
    raise_signal(signal_number)
    return np.zeros(1), np.zeros(2)

raise_signal = ctypes.CDLL(None)["raise"]
raise_signal.argtypes, raise_signal.restype = [ctypes.c_int], ctypes.c_int
signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    create_arrays(raise_signal, int(signal.SIGINT))
except KeyboardInterrupt:
    print("interrupted")
"""
    assert run_script(tmp_path, source) == ["interrupted"]


def test_jit_supports_variadic_arguments(tmp_path):
    source = "from lmcore.jit import jit\n@jit\ndef add(x, *rest):\n    return x + sum(rest)\n"
    assert run_script(tmp_path, source + "print(add(1, 2, 3))") == ["6"]


def test_jit_runs_no_lmcore_code_in_user_numba_function():
    assert lm.HMMTagger().fit([[("a", "X")]]).tag(["a"]) == ["X"]
    module_names = set()
    sys.setprofile(lambda frame, *_: module_names.add(str(frame.f_globals.get("__name__"))))
    try:
        assert numba.njit(lambda x: x + 1)(1) == 2
    finally:
        sys.setprofile(None)
    assert "numba.core.dispatcher" in module_names
    assert not [name for name in module_names if name.startswith("lmcore")]


def test_jit_reports_compilation_only_on_cache_miss(tmp_path):
    source = """
from contextlib import nullcontext
import lmcore.jit

lmcore.jit.show_elapsed_time = lambda label: nullcontext(print(label))

@lmcore.jit.jit
def increment(x):
    return x + 1

increment(1)
"""
    assert run_script(tmp_path, source) == ["Compiling", "increment", "(once", "only)"]
    assert run_script(tmp_path, source) == []


def test_import_of_algorithm_packages_loads_no_numba(tmp_path):
    source = "import sys, lmcore.subword, lmcore.tagging, lmcore.vectors\n"
    assert run_script(tmp_path, source + "print('numba' in sys.modules)") == ["False"]


def test_jit_reads_cache_of_read_only_installation(tmp_path, monkeypatch):
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    # Permissions do not bind root, so the script reports the directory as read-only instead.
    read_only = """
import os, sys
if "guest" in sys.argv:
    os.access = lambda path, mode: "__pycache__" not in str(path)
"""
    (tmp_path / "caller.py").write_text(read_only + CALLER)
    (tmp_path / "callee.py").write_text(CALLEE.format(1))
    assert run(tmp_path) == ["2", "compiled"]
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "guest"))
    assert run(tmp_path, "guest") == ["2", "cached"]
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "owner"))
    assert run(tmp_path) == ["2", "compiled"]


def test_is_cached_detects_earlier_process(tmp_path):
    source = """
from lmcore.jit import is_cached, jit

@jit
def increment(x):
    return x + 1

print(is_cached(increment), increment(1), is_cached(increment))
"""
    assert run_script(tmp_path, source) == ["False", "2", "True"]
    assert run_script(tmp_path, source) == ["True", "2", "True"]
