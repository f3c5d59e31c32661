"""Export a lab's marks and feedback pages in the form that the course website imports."""

from pathlib import Path

from nbgrader.api import Gradebook
from nbgrader.plugins import ExportPlugin

from lmcore.commands.assign.records import Assignment, format_student, open_assignment
from lmcore.commands.export.feedback import build_feedback_archive
from lmcore.commands.export.gradebooks import SiteGradebook
from lmcore.commands.export.results import Result, compute_results
from lmcore.errors import InputError
from lmcore.files import write_all
from lmcore.table import Table

REPORT_COLUMNS = ["student_id", "name", "score", "max_score", "late", "cause", "notes"]


class SiteExportPlugin(ExportPlugin):
    """Write the filled gradebook, the feedback archive and a report into the directory `to`."""

    def __init__(
        self, lab: Assignment, site_gradebook: SiteGradebook | None, scale: bool | None, to: str
    ) -> None:
        super().__init__(config=lab.course.config, to=to)
        self.lab, self.site_gradebook, self.scale = lab, site_gradebook, scale
        self.results: list[Result] = []
        self.paths: list[Path] = []

    def export(self, gradebook: Gradebook) -> None:
        name = self.lab.lab
        max_score = gradebook.find_assignment(name).max_score
        results = compute_results(self.lab)
        if not results:
            raise InputError(f"The course has no submissions to {name}. Run lmcore collect first.")
        contents, absent_results = {}, []
        if self.site_gradebook:
            factor = self.site_gradebook.compute_scale(max_score, self.scale)
            absent_results = self.site_gradebook.fill_column(results, factor)
            contents[Path(self.to, f"{name}-gradebook.csv")] = self.site_gradebook.serialize()
        contents[Path(self.to, f"{name}-feedback.zip")] = build_feedback_archive(self.lab, results)
        self.results = results + absent_results
        rows = [
            [
                result.student_id,
                result.name,
                "" if result.score is None else f"{result.score:g}",
                f"{max_score:g}",
                "late" if result.is_late else "",
                result.cause,
                "; ".join(result.notes),
            ]
            for result in self.results
        ]
        contents[Path(self.to, f"{name}-report.csv")] = Table(REPORT_COLUMNS, rows).to_csv()
        Path(self.to).mkdir(parents=True, exist_ok=True)
        write_all(contents)
        self.paths = list(contents)


def export_marks(
    lab: str,
    course_directory: Path,
    output_directory: Path,
    gradebook_path: Path | None = None,
    *,
    column: str | None = None,
    scale: bool | None = None,
    encoding: str | None = None,
) -> list[str]:
    """Write LAB-gradebook.csv, LAB-feedback.zip and LAB-report.csv.

    Parameters
    ----------
    lab : str
        The name of the lab, such as ``"language_model"``.
    course_directory : Path
        The root of the nbgrader course.
    output_directory : Path
        Where to write the files. An earlier export's files are replaced.
    gradebook_path : Path, optional
        The CSV file that the site exported. Without it, no gradebook is written.
    column : str, optional
        The heading of the column to fill, if it does not contain the lab's name.
    scale : bool, optional
        Whether to convert marks to the site's maximum. It is required if the maximums differ.
    encoding : str, optional
        The gradebook's encoding. By default it is detected.

    Returns
    -------
    list of str
        The lines of a report, which lists each student without a mark and the cause.

    Raises
    ------
    InputError
        If the gradebook, its column or its maximum does not correspond to the lab.
    """
    output_directory, site_gradebook = output_directory.absolute(), None
    if gradebook_path is not None:
        site_gradebook = SiteGradebook(gradebook_path, lab, column, encoding)
        if gradebook_path.resolve() == (output_directory / f"{lab}-gradebook.csv").resolve():
            raise InputError(f"--gradebook {gradebook_path} would be overwritten. Change --out.")
    with open_assignment(lab, course_directory) as assignment:
        plugin = SiteExportPlugin(assignment, site_gradebook, scale, str(output_directory))
        plugin.export(assignment.gradebook)
    blank_lines, note_lines = [], []
    for result in plugin.results:
        if result.score is None:
            blank_lines.append(format_student(result.student_id, result.name, result.cause))
        for note in ["submitted late"] * result.is_late + result.notes:
            note_lines.append(format_student(result.student_id, result.name, note))
    student_count = len(plugin.results)
    summary = f"Exported marks for {student_count - len(blank_lines)} of {student_count} students"
    if site_gradebook:
        summary += f", in the column {site_gradebook.table.header[site_gradebook.column_index]!r}"
    lines = [f"{summary}."]
    for heading, section in (("No mark exported:", blank_lines), ("Notes:", note_lines)):
        lines += [heading, *section] if section else []
    return lines + [f"Wrote {path}" for path in plugin.paths]
