"""What all labs' checks have in common, on a lab of two steps."""

import gc
import logging
import signal
import sys
import threading
import time
import weakref

import numpy as np
import pytest

import lmcore as lm
from lmcore.exercises.labs import Lab, NotYet, agree, difference

timed = pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="Windows has no timer")
COUNT = "def count(words): return {w: words.count(w) for w in words}\n"
TYPES = "def types(words): return len(count(words))\n"


def small_lab(compiling=0.0):
    check, waits = Lab("python-docs"), [compiling]

    @check.step(1, [(["a", "b", "a"],)], ["A <hint>."], place="the word {}", seconds=0.3)
    def count(words):
        end = time.thread_time() + (waits.pop() if waits else 0)
        while time.thread_time() < end:
            pass
        return dict(lm.Vocabulary(words).counts)

    @check.step(2, [(["a", "b", "a"],)], ["Use count."])
    def types(words):
        return len(lm.Vocabulary(words)) - 1

    count.random_cases(lambda rng, size: (rng.choices("abc", k=size),))
    count.corpus_case(lambda rng: ([str(rng.randrange(9)) for _ in range(500)],))

    @check.done_when(4)
    def _(work, rng):
        if work.types(list("xyz")) != 3:
            raise NotYet("Not three.")
        return "Three."

    return check


@pytest.fixture
def run():
    """Run code as a notebook would, and give the value of its last line."""
    names = {"__name__": "__lab__", "check": small_lab(), "lm": lm}

    def run(code):
        *lines, last = code.split("\n")
        exec("\n".join(lines), names)
        return eval(last, names)

    run.names = names
    return run


def test_step_uses_substitute_but_goal_does_not(run):
    report = run(f"def count(words): return {{}}\n{TYPES}check(types)")
    assert report.status == "passed"
    assert "lmcore stood in for count" in repr(report)
    assert run("count(['a'])") == {}
    assert "needs your own count" in repr(run("check.done()"))
    assert "2 of 7 points" in repr(run("check.score()"))
    assert repr(run(f"{COUNT}check.done()")) == "✓ Done (4 of 4 points)\nThree."
    assert "stood in" not in repr(run("check(types)"))


def test_substitutes_are_restored_after_block(run, capsys):
    assert run(f"{TYPES}with check.stand_ins(): n = types(['a', 'b'])\nn") == 2
    assert capsys.readouterr().out == "lmcore stands in for count.\n"
    assert "count" not in run.names


@pytest.mark.parametrize("body", ["...", "raise NotImplementedError()"])
def test_check_reports_stub_as_untouched(run, body):
    report = run(f'def count(words):\n    "Count."\n    {body}\ncheck(count)')
    assert report.status == "untouched"
    assert "A &lt;hint&gt;." in report._repr_html_()


def test_check_accepts_decorated_function_and_helper(run):
    code = f"{COUNT}helper = count\nimport functools\ncount = functools.partial(helper)\n"
    assert run(f"{code}check(count)").status == "passed"


def test_check_rejects_unknown_step(run):
    with pytest.raises(lm.InputError, match="count, types"):
        run(f"{COUNT}check(count([]))")


def test_check_rejects_argument_mutation(run):
    code = f"{COUNT}right = count\ndef count(words): words.sort(); return right(words)\n"
    assert "changed its arguments" in repr(run(f"{code}check(count)"))


def test_hidden_test_does_not_reveal_case(run):
    run(f"{COUNT}right = count\ndef count(words): return right(words[:99])\n0")
    assert "First difference, at the word" in repr(run("check(count)"))
    with pytest.raises(lm.InputError, match=r"^[^\n]*not on a hidden one \(0 of 1 point\)$"):
        run("check.hidden_test('count', 'secret')")


def test_check_raises_under_nbgrader_validate(run, monkeypatch):
    monkeypatch.setenv("NBGRADER_EXECUTION", "validate")
    assert run(f"{COUNT}check(count)").status == "passed"
    with pytest.raises(lm.InputError, match="Not yet"):
        run("def count(words): return {}\ncheck(count)")


def test_check_detects_package_call_on_corpus_case(run):
    code = "def count(words):\n    if len(words) < 99: return right(words)\n"
    code += "    lm.Vocabulary(words * 4000)\n    return right(words)\n"
    assert "It calls lmcore" in repr(run(f"{COUNT}right = count\n{code}check(count)"))


@timed
def test_timeout_stops_loop_that_catches_exceptions(run):
    run.names["check"].steps["count"].small_timeout = 0.1
    before = signal.getsignal(signal.SIGPROF), sys.monitoring.get_tool(4)
    code = (
        "def count(words):\n    while True:\n        try: print(1)\n        except Exception: pass"
    )
    assert "stopped after 0.1 seconds" in repr(run(f"{code}\ncheck(count)"))
    assert (signal.getsignal(signal.SIGPROF), sys.monitoring.get_tool(4)) == before
    assert signal.getitimer(signal.ITIMER_PROF) == (0, 0)


@timed
def test_timeout_excludes_substitute_time(run):
    run.names["check"] = small_lab(compiling=0.5)
    run.names["check"].steps["types"].small_timeout = 0.2
    assert run(f"{TYPES}check(types)").status == "passed"


@pytest.mark.parametrize(
    ("actual", "expected", "words"),
    [
        (np.array([[1.0, 2], [3, 5]]), np.array([[1.0, 2], [3, 4]]), "word 1, tag 1: yours has 5"),
        ([[1.0]], [[1.0], [2.0]], "The lengths are 1 and 2"),
        ({"a": {}}, {"a": {"N": 1}}, "word 'a', tag 'N': yours lacks it"),
        ({"a", "b"}, {"a"}, "at ['b']: yours has it"),
        ([float("nan")], [0.5], "yours has nan"),
        ("1", 1, "should be a number"),
    ],
)
def test_difference_reports_first_mismatch(actual, expected, words):
    assert words in difference(actual, expected, "word {}, tag {}")


def test_agree_ignores_rounding_and_sequence_type():
    assert agree((np.float32(0.1), -np.inf, 1e-17, 2.0), [0.1, -np.inf, 0.0, 2])
    assert not agree([0.1001], [0.1])


def call_algorithm(*_):
    lm.Vocabulary(["a"])


class AlgorithmHandler(logging.Handler):
    emit = call_algorithm


class Finalized:
    __del__ = call_algorithm


@pytest.mark.parametrize(
    "statement",
    [
        "logger.warning('counting')",
        "Finalized()",
        "cycle = Finalized(); cycle.self = cycle; del cycle; gc.collect(0)",
        "weakref.finalize(set(), call_algorithm)",
        "items = set(); ref = weakref.ref(items, call_algorithm); del items",
        "gc.collect(0)",
        "thread = threading.Thread(target=call_algorithm); thread.start(); thread.join()",
        "str(lm.Table(['n'], [[1]]))",
    ],
)
def test_check_ignores_calls_that_student_did_not_make(run, statement, request):
    gc.callbacks.append(call_algorithm)
    request.addfinalizer(lambda: gc.callbacks.remove(call_algorithm))
    logger = logging.Logger("lab")
    logger.addHandler(AlgorithmHandler())
    run.names.update(logger=logger, Finalized=Finalized, call_algorithm=call_algorithm)
    run.names.update(gc=gc, threading=threading, weakref=weakref)
    code = f"{COUNT}helper = count\ndef count(words): {statement}; return helper(words)\n"
    assert run(f"{code}check(count)").status == "passed"


@pytest.mark.parametrize(
    "statement",
    [
        "lm.Vocabulary(words)",
        "list(map(lm.tokenize, words))",
        "call_algorithm()",
        "collections.Counter(len(lm.tokenize(word)) for word in words)",
        "check.steps['count'](words)",
    ],
)
def test_check_rejects_direct_and_indirect_calls_to_algorithms(run, statement):
    run.names["call_algorithm"] = call_algorithm
    code = f"{COUNT}helper = count\ndef count(words): {statement}; return helper(words)\n"
    assert "It calls lmcore" in repr(run(f"import collections\n{code}check(count)"))


def test_hidden_test_captures_log_handler_on_stderr(run, capsys):
    run.names["logger"] = logger = logging.Logger("lab")
    logger.addHandler(logging.StreamHandler(sys.stderr))
    code = f"{COUNT}helper = count\ndef count(words): logger.info('x'); return helper(words)\n"
    run(f"{code}check.hidden_test('count', 'secret')")
    output = capsys.readouterr()
    assert (output.out[0], output.err) == ("✓", "")


@timed
def test_check_excludes_numba_compilation_from_timeout(run):
    run.names["check"].steps["types"].small_timeout = 0.02
    code = "import numba, numpy as np\ndistinct = numba.njit(lambda ids: len(set(ids)))\n"
    code += "def types(words): return distinct(np.array([*map(ord, words)]))\n"
    assert run(f"{code}check(types)").status == "passed"


def test_check_shows_corpus_failure_as_runnable_call(run):
    report = run(
        f"{COUNT}helper = count\ndef count(words): return helper(words[:99])\ncheck(count)"
    )
    assert f"On {report.call}\n" in repr(report)
    assert sum(run(report.call).values()) == 99


def test_done_samples_the_corpus_for_validate(run, monkeypatch):
    run.names["check"].done_when(1)(lambda work, rng: "sample" if rng else "whole corpus")
    assert "whole corpus" in repr(run(f"{COUNT}{TYPES}check.done()"))
    monkeypatch.setenv("NBGRADER_EXECUTION", "validate")
    assert "sample" in repr(run("check.done()"))
