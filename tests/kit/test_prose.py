import nbformat
import pytest

import tools.prose


@pytest.fixture
def prose(tmp_path, monkeypatch):
    text = (
        "Of $32{,}775$ tokens, **52.3%** are\n> rare. Nine have slope −1.04. About 3,000 in 1895."
    )
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_markdown_cell(text)])
    nbformat.write(notebook, tmp_path / "01.ipynb")
    monkeypatch.setattr(tools.prose, "find_lesson", lambda _: tmp_path / "01.ipynb")
    return tools.prose.Prose("01")


def test_prose_compares_at_written_precision(prose):
    prose.says("Of {} tokens, {} are rare", 32775, 0.5234)
    prose.says("{} have slope {}", 9, -1.0449)
    prose.says("About {}", 3100, rel=0.05)
    assert prose.figures("About {}") == [3000]
    assert len(prose.unread()) == 1


@pytest.mark.parametrize(
    ("phrase", "value"), [("Of {}", 32776), ("{} are", 0.524), ("slope {}", 1.04), ("Or {}", 1)]
)
def test_prose_rejects_wrong_figure_or_missing_phrase(prose, phrase, value):
    with pytest.raises(AssertionError):
        prose.says(phrase, value)
