"""Generate feedback pages, and pack them under the names that each site takes back."""

import io
import zipfile
from collections.abc import Sequence
from contextlib import suppress

from nbgrader.converters import GenerateFeedback, NbGraderException

from lmcore.commands.assign.records import LOGGER, Assignment
from lmcore.commands.export.results import Result


def _build_member_name(result: Result, lab: str) -> str:
    record, file_name = result.record, f"{lab}-feedback.html"
    if record is None:
        return f"{result.student_id}/{file_name}"
    if record.site == "Moodle":  # Moodle reads the participant number from the second field.
        return f"{record.name}_{result.student_id}_assignsubmission_file_/{file_name}"
    # Canvas reads the first two numeric fields as the ids of the user and of the attachment.
    name = "".join(filter(str.isalpha, record.name)) or "student"
    return f"{name}_{result.student_id}_{record.attachment_id}_{file_name}"


def build_feedback_archive(assignment: Assignment, results: Sequence[Result]) -> bytes:
    """Regenerate the page of each result that has a score, and return them as a zip archive."""
    course, buffer = assignment.course, io.BytesIO()
    scored = [result for result in results if result.score is not None]
    if scored:
        excluded_ids = [result.student_id for result in results if result.score is None]
        course.student_id_exclude = ",".join(excluded_ids)
        converter = GenerateFeedback(coursedir=course, config=course.config, log=LOGGER, force=True)
        with suppress(NbGraderException):  # Each missing page is reported below.
            converter.start()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for result in scored:
            path = assignment.get_path(course.feedback_directory, result.student_id, ".html")
            if path.exists():
                archive.write(path, _build_member_name(result, assignment.lab))
            else:
                result.notes.append("nbgrader failed to generate the feedback page")
    return buffer.getvalue()
