import pytest

from lmcore.corpora import store


@pytest.fixture
def bare(tmp_path, monkeypatch):
    """A computer with no corpora. Its data folder, NLTK folder and cache are under tmp_path."""
    monkeypatch.setenv("LMCORE_DATA", str(tmp_path / "data"))
    (tmp_path / "data").mkdir()
    monkeypatch.setattr(store, "list_nltk_directories", lambda: [tmp_path / "nltk"])
    monkeypatch.setattr(store, "get_cache_directory", lambda: tmp_path / "cache")
    return tmp_path
