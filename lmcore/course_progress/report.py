"""The start page's progress table."""

import os
from pathlib import Path

import ipywidgets as widgets
from jinja2 import Environment, PackageLoader, StrictUndefined

from lmcore.course_progress.scanning import scan_directory
from lmcore.errors import InputError
from lmcore.explore.kit.frame import Live, create_button, create_row
from lmcore.explore.kit.lifetime import bind_weakly
from lmcore.files import PathLike
from lmcore.table import Html

_ENVIRONMENT = Environment(
    loader=PackageLoader("lmcore.course_progress"), autoescape=True, undefined=StrictUndefined
)


class ProgressReport(Live):
    """The widget that `show_progress` returns. The saved notebook does not contain its table."""

    def __init__(self, directory: Path) -> None:
        self._directory = directory
        # JupyterLab resolves relative links in an Output widget, but not in an HTML widget.
        self._output = widgets.Output()
        refresh_button = create_button("Refresh", bind_weakly(self.refresh_table), icon="refresh")
        super().__init__("Your progress", [create_row([refresh_button]), self._output])
        self.refresh_table()

    def refresh_table(self) -> None:
        """Read the notebooks again."""
        self.notebooks, self.unreadable_paths = scan_directory(self._directory)
        self.html = _ENVIRONMENT.get_template("progress.html").render(
            notebooks=self.notebooks,
            unreadable_paths=self.unreadable_paths,
            link_prefix=Path(os.path.relpath(self._directory)).as_posix() + "/",
        )
        data = {"text/html": self.html}
        self._output.outputs = ({"output_type": "display_data", "data": data, "metadata": {}},)

    def still(self) -> Html:
        return Html("<p>Run the cell to see which exercises you have passed.</p>")


def show_progress(directory: PathLike = ".") -> ProgressReport:
    """Show how many exercises of each lesson and lab have passed, from the saved notebooks.

    No code in the notebooks is executed, and no file is written.

    Parameters
    ----------
    directory : str or path, default "."
        The directory of the student's notebooks. Three levels of subdirectories are searched.

    Returns
    -------
    ProgressReport
        A widget. Make it the last expression of a notebook cell.

    Raises
    ------
    InputError
        If ``directory`` is not a directory.

    Examples
    --------
    >>> from lmcore.course_progress import show_progress
    >>> show_progress().title
    'Your progress'
    """
    path = Path(directory).expanduser().absolute()
    if not path.is_dir():
        raise InputError(f"directory must be the directory of your notebooks, got {directory!r}.")
    return ProgressReport(path)
