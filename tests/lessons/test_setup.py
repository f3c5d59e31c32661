import subprocess
import sys
import warnings

import jedi
import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook, new_output

import lmcore as lm
from lmcore.explore import start
from tools.lessons import LESSONS, ROOT


def test_import_loads_no_heavy_library():
    code = "import sys, lmcore; print({'numpy', 'numba', 'nltk', 'matplotlib'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_editor_completes_every_public_name():
    script = jedi.Script("import lmcore as lm\nlm.", project=jedi.Project(ROOT))
    completions = {completion.name: completion.type for completion in script.complete()}
    assert {completions.get(name) for name in lm.__all__} == {"class", "function"}


def test_deprecation_warning_from_lmcore_is_an_error():
    with pytest.raises(DeprecationWarning):
        warnings.warn_explicit("deprecated", DeprecationWarning, "f.py", 1, "lmcore.corpora.splits")


def test_nbval_detects_changed_still_picture(tmp_path):
    code = "from lmcore.explore import start\nstart.check_widgets()"
    explorer = start.check_widgets()
    stills = [explorer._heading + explorer.still(), explorer._heading + "another picture"]
    bundles = [
        {"text/plain": f"Explorer: {explorer.title}", "text/html": still} for still in stills
    ]
    outputs = [new_output("display_data", bundle) for bundle in bundles]
    cells = [new_code_cell(code, execution_count=1, outputs=[output]) for output in outputs]
    nbformat.write(new_notebook(cells=cells), tmp_path / "stale.ipynb")
    command = [sys.executable, "-m", "pytest", "--nbval", "--nbval-current-env", "stale.ipynb"]
    report = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    assert "1 failed, 1 passed" in report


def test_check_setup_lists_missing_corpora(monkeypatch):
    monkeypatch.setattr(start, "available", lambda name: name != "brown")
    assert "yet:</b> brown." in start.render_corpora_report()
    assert "lmcore data fetch" in start.render_corpora_report()


def test_start_page_and_readme_link_every_lesson():
    for page in (LESSONS[0], ROOT / "README.md"):
        text = page.read_text(encoding="utf-8")
        assert not [lesson.name for lesson in LESSONS[1:] if f"{lesson.name})" not in text]
