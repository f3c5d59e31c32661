import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from lmcore.commands import course, update

collect_ignore = ["first_release"]  # These notebooks run only after `lmcore update`.


@pytest.fixture
def install_lesson(tmp_path, monkeypatch):
    """Install a synthetic version of a lesson. A cell whose id starts with "m" is Markdown."""
    directory = tmp_path / "masters"
    for module in (course, update):
        monkeypatch.setattr(module, "find_master_directory", lambda: directory)

    def install(cells, name="01_one.ipynb"):
        notebook_cells = [
            (new_markdown_cell if cell_id.startswith("m") else new_code_cell)(source, id=cell_id)
            for cell_id, source in cells.items()
        ]
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        nbformat.write(new_notebook(cells=notebook_cells), directory / name)
        return directory / name

    return install
