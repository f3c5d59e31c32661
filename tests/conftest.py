import signal

import pytest

import lmcore as lm
from tools.peers import records


@pytest.fixture(scope="session")
def real():
    """Load a catalogue corpus by name, or skip the test with the reason."""

    def load(name):
        try:
            return lm.load(name)
        except lm.corpora.CorpusUnavailable as error:
            pytest.skip(str(error).splitlines()[0])

    return load


@pytest.fixture
def peers(request):
    """Replay the recorded answers of other implementations. See docs/peers.md."""
    path, case_id = records.get_record_path(request.node), records.get_case_id(request.node)
    return records.RecordedPeers(path, case_id, records.IS_RECORDING in request.config.stash)


@pytest.fixture
def interruptible():
    """A process that a shell starts in the background ignores interrupts, unless told not to."""
    previous_handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, previous_handler)
