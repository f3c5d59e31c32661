"""Finding and downloading corpora. Every source here is a server on loopback."""

import hashlib
import io
import multiprocessing
import os
import socket
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

import lmcore as lm
from lmcore.cli import main
from lmcore.corpora import CATALOGUE, CorpusUnavailable, available, download, fetch, stopwords
from lmcore.corpora.catalogue import File

BOOK = b"It ran. It stopped.\n" * 5000
BOOK_PATH = "time-machine/timemachine.txt"


def sha256(data):
    return hashlib.sha256(data).hexdigest()


def create_zip(**members):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(f"stopwords/{name}", data)
    return stream.getvalue()


def write_file(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)


def list_files(directory):
    return sorted(p.relative_to(directory).as_posix() for p in directory.rglob("*") if p.is_file())


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        route = self.path[1:]
        self.server.asked.append(route)
        first = self.server.asked.count(route) == 1
        if route == "busy" or (first and route in ("429", "503")):
            self.send_response(429 if route == "busy" else int(route))
            self.send_header("Retry-After", "3600")
            self.end_headers()
            return
        if route == "silent" or (first and route == "slow"):
            self.server.finished.wait()
            return
        if route == "absent":
            self.send_error(404)
            return
        self.send_response(200)
        if route != "unmeasured":
            self.send_header("Content-Length", str(10**15 if route == "huge" else len(BOOK)))
        self.end_headers()
        self.wfile.write(BOOK[:50_000])
        if route == "together":
            self.server.both.wait(30)
        if route == "stalled":
            self.server.finished.wait()
        if route in ("good", "together", "unmeasured", "wrong", "429", "503", "slow"):
            self.wfile.write(BOOK[50_000:].upper() if route == "wrong" else BOOK[50_000:])

    def log_message(self, *_):
        pass


@pytest.fixture
def serve(bare, monkeypatch):
    """Give time-machine these routes as its sources, and turn downloads on."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.asked, server.finished, server.both = [], threading.Event(), threading.Barrier(2)
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    home = f"http://127.0.0.1:{server.server_port}"
    dead = socket.socket()  # bound but not listening, so it refuses connections
    dead.bind(("127.0.0.1", 0))
    addresses = {"dead": f"http://127.0.0.1:{dead.getsockname()[1]}/dead"}
    for name, entry in CATALOGUE.items():
        local = {
            kind: tuple(file._replace(sources=(f"{home}/absent",)) for file in getattr(entry, kind))
            for kind in ("files", "extras")
        }
        monkeypatch.setitem(CATALOGUE, name, entry._replace(**local))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("LMCORE_OFFLINE", "0")
    monkeypatch.setattr(download, "MAX_RETRY_DELAY", 0.01)

    def sources(*routes):
        urls = tuple(addresses.get(route, f"{home}/{route}") for route in routes)
        file = File(BOOK_PATH, urls, len(BOOK), f"sha256:{sha256(BOOK)}")
        entry = CATALOGUE["time-machine"]._replace(files=(file,))
        monkeypatch.setitem(CATALOGUE, "time-machine", entry)
        if {"silent", "stalled", "slow"} & set(routes):
            monkeypatch.setattr(download, "TIMEOUT", 0.5)
        return server.asked

    yield sources
    server.finished.set()
    server.shutdown()
    server.server_close()
    dead.close()


@pytest.fixture
def package(bare, monkeypatch):
    """Pin stopwords to a small NLTK package, and give its bytes."""
    data = create_zip(english=b"a\nthe\n", dutch=b"de\n")
    path = "nltk_data/corpora/stopwords.zip"
    file = File(path, (), len(data), f"sha256:{sha256(data)}", "english", sha256(b"a\nthe\n"))
    monkeypatch.setitem(CATALOGUE, "stopwords", CATALOGUE["stopwords"]._replace(files=(file,)))
    return data


@pytest.mark.parametrize("route", ["good", "unmeasured"])
@pytest.mark.parametrize("progress", ["0", "1"])
def test_load_caches_download(serve, bare, route, progress, monkeypatch):
    monkeypatch.setenv("LMCORE_PROGRESS", progress)
    requests = serve(route)
    assert not available("time-machine")
    assert lm.load("time-machine").text == lm.load("time-machine").text == BOOK.decode()
    assert requests == [route]
    assert list_files(bare) == [f"cache/{BOOK_PATH}"]


@pytest.mark.parametrize(
    ("route", "cause"),
    [
        ("wrong", "wrong hash"),
        ("cut", "cut the transfer off"),
        ("huge", "cut the transfer off"),
        ("dead", "could not be reached"),
        ("absent", "status 404"),
        ("silent", "stopped answering"),
        ("busy", "status 429"),
        ("stalled", "stopped answering"),
    ],
)
def test_download_reports_failure_and_cleans_up(serve, bare, route, cause):
    serve(route)
    with pytest.raises(CorpusUnavailable, match=f"(?s){cause}.*lmcore data fetch time-machine"):
        lm.load("time-machine")
    assert list_files(bare) == []


@pytest.mark.parametrize("first", ["dead", "absent", "wrong", "cut"])
def test_download_falls_back_to_second_source(serve, bare, first):
    serve(first, "good")
    assert lm.load("time-machine").text == BOOK.decode()
    assert list_files(bare) == [f"cache/{BOOK_PATH}"]


@pytest.mark.parametrize("route", ["slow", "429", "503"])
def test_download_retries_slow_or_busy_server(serve, route):
    requests = serve(route)
    assert lm.load("time-machine").text == BOOK.decode()
    assert requests == [route] * 2


def test_download_timeout_does_not_affect_next_file(serve):
    requests = serve("silent", "absent", "good")
    assert lm.load("time-machine").text == BOOK.decode()
    assert requests == ["silent", "silent", "absent", "good"]


@pytest.mark.skipif(os.name != "posix", reason="the children inherit the test's sources by fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_fetch_supports_concurrent_processes(serve, bare):
    requests = serve("together")  # neither transfer ends until both are half done
    start = multiprocessing.get_context("fork").Process
    children = [start(target=fetch, args=["time-machine"]) for _ in range(2)]
    for child in children:
        child.start()
    for child in children:
        child.join(60)
    assert [child.exitcode for child in children] == [0, 0]
    assert requests == ["together"] * 2
    assert list_files(bare) == [f"cache/{BOOK_PATH}"]
    assert (bare / "cache" / BOOK_PATH).read_bytes() == BOOK


def test_download_sends_no_request_when_offline(serve, monkeypatch):
    requests = serve("good")
    monkeypatch.setenv("LMCORE_OFFLINE", "1")
    with pytest.raises(CorpusUnavailable, match="LMCORE_OFFLINE"):
        lm.load("time-machine")
    assert requests == []


def test_load_replaces_corrupted_cache(serve, bare):
    serve("good")
    lm.load("time-machine")
    write_file(bare / "cache" / BOOK_PATH, BOOK[:100])
    assert lm.load("time-machine").text == BOOK.decode()


def test_load_reports_unwritable_cache(serve, bare):
    serve("good")
    write_file(bare / "cache", b"")
    with pytest.raises(CorpusUnavailable, match="cannot be saved in"):
        lm.load("time-machine")


def test_fetch_repairs_corrupted_data_directory(serve, bare, capsys):
    serve("good")
    write_file(bare / "data" / BOOK_PATH, BOOK[:100])
    with pytest.raises(lm.InputError, match="timemachine.txt is cut off"):
        lm.load_first("time-machine", "python-docs")
    main(["data", "list"])
    assert capsys.readouterr().out.splitlines()[1].split()[:2] == ["time-machine", "damaged"]
    assert main(["data", "fetch", "time-machine", "--to", str(bare / "data")]) == 0
    assert lm.load("time-machine").text == BOOK.decode()


@pytest.mark.skipif(os.name != "posix", reason="POSIX permissions")
@pytest.mark.parametrize("umask", [0o002, 0o022])
def test_fetch_sets_shareable_permissions(serve, bare, umask):
    serve("good")
    before = os.umask(umask)
    try:
        fetch("time-machine", bare / "class")
    finally:
        os.umask(before)
    book = bare / "class" / BOOK_PATH
    modes = [path.stat().st_mode & 0o777 for path in (book, *book.parents[:2])]
    assert modes == [0o644, 0o755, 0o755]


def test_fetch_all_continues_after_failure(serve, bare, capsys):
    serve("good")
    assert main(["data", "fetch"]) == 1
    out, err = capsys.readouterr()
    assert "time-machine: ready" in out and "sample-tagged: built in" in out
    assert "status 404" in err and "Could not get brown, inaugural" in err


def test_fetch_all_validates_names_first(serve, capsys):
    requests = serve("good")
    assert main(["data", "fetch", "time-machine", "bronw"]) == 1
    assert "Did you mean 'brown'?" in capsys.readouterr().err
    assert requests == []


def test_locate_follows_search_order(package, bare):
    from lmcore.corpora.store import find_file

    for directory in ("cache/nltk_data", "nltk", "data/nltk_data"):
        write_file(bare / directory / "corpora/stopwords.zip", package)
        assert (
            find_file(CATALOGUE["stopwords"].files[0]) == bare / directory / "corpora/stopwords.zip"
        )


def test_fetch_copies_unpacked_package_offline(package, bare):
    write_file(bare / "nltk/corpora/stopwords/english", b"a\nthe\n")
    assert stopwords() == {"a", "the"}
    fetch("stopwords", bare / "data")
    (bare / "nltk/corpora/stopwords/english").unlink()
    assert list_files(bare) == ["data/nltk_data/corpora/stopwords.zip"]
    assert stopwords() == {"a", "the"}


def test_locate_accepts_repacked_archive_with_same_members(package, bare):
    write_file(bare / "nltk/corpora/stopwords.zip", create_zip(english=b"a\nthe\nhe'd\n"))
    with pytest.raises(CorpusUnavailable, match="another edition"):
        stopwords()
    write_file(bare / "nltk/corpora/stopwords.zip", create_zip(english=b"a\nthe\n", welsh=b"y\n"))
    assert stopwords() == {"a", "the"}


def test_load_reads_or_rejects_corrupted_archive(package, bare):
    rejected_count = 0
    for i in range(len(package)):
        for data in (package[:i], package[:i] + bytes([package[i] ^ 0x55]) + package[i + 1 :]):
            path = bare / "data/nltk_data/corpora/stopwords.zip"
            write_file(path, data + b" " * i)  # a new size, for file systems with coarse clocks
            try:
                assert stopwords() == {"a", "the"}
            except lm.InputError:
                rejected_count += 1
    assert rejected_count > len(package)
