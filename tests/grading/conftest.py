import pytest

from tools import course_sites


@pytest.fixture(scope="module", autouse=True)
def use_built_in_corpus(tmp_path_factory):
    """Hide the real corpora, because the built-in corpus is quicker to grade on."""
    with pytest.MonkeyPatch.context() as monkeypatch:
        for name in ("LMCORE_DATA", "XDG_CACHE_HOME"):
            monkeypatch.setenv(name, str(tmp_path_factory.mktemp("empty")))
        yield


@pytest.fixture(scope="session")
def released_course(tmp_path_factory):
    pytest.importorskip("nbgrader")
    directory = tmp_path_factory.mktemp("released")
    course_sites.release_lab(directory, seed=918273645)
    return directory


@pytest.fixture
def course(released_course, tmp_path):
    return released_course.copy(tmp_path / "course")
