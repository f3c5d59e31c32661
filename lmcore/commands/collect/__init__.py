"""Copy each student's notebook from a course website's bulk download into an nbgrader course."""

import json
import re
import zipfile
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from nbgrader.api import MissingEntry
from nbgrader.utils import rmtree

from lmcore.commands.assign.records import (
    LOGGER,
    Assignment,
    Record,
    format_student,
    open_assignment,
)
from lmcore.commands.assign.submission import (
    find_implemented_steps,
    parse_submission,
    validate_lab,
)
from lmcore.commands.collect.archive import Upload, group_uploads, open_archive, read_member
from lmcore.commands.collect.sites import CanvasCollector, MoodleCollector
from lmcore.errors import InputError
from lmcore.files import resolve_file_path, write_atomically

# A site may stamp each file with the time at which it wrote the archive.
TIME_TOLERANCE_SECONDS = 60


class _Attempt(NamedTuple):
    upload: Upload
    checksum: str
    has_work: bool


def _parse_copy_number(file_name: str) -> int:
    """Return N for a browser's or a site's renamed copy: ``lab (N).ipynb`` or ``lab-N.ipynb``."""
    match = re.search(r"(?:\((\d{1,2})\)|-(\d{1,2}))\.\w+$", file_name)
    return int(match[1] or match[2]) if match else 0


def _select_newest(attempts: list[_Attempt]) -> list[_Attempt]:
    """Select the attempts that no evidence shows to be older than another."""
    attempts = [attempt for attempt in attempts if attempt.has_work] or attempts
    for get_rank, tolerance in (
        (lambda upload: upload.attachment_id, 0),
        (lambda upload: upload.modified_time, TIME_TOLERANCE_SECONDS),
        (lambda upload: _parse_copy_number(upload.file_name), 0),
    ):
        minimum = max(get_rank(attempt.upload) for attempt in attempts) - tolerance
        attempts = [attempt for attempt in attempts if get_rank(attempt.upload) >= minimum]
    return attempts


def _select_upload(
    archive: zipfile.ZipFile, uploads: list[Upload], site: str, lab: str
) -> tuple[Record, Upload | None]:
    """Select one student's newest notebook, and record why each other file was skipped."""
    attempts, notes = [], []
    for upload in uploads:
        try:
            if not upload.file_name.lower().endswith((".ipynb", ".json", ".ipynb.txt")):
                raise InputError("it is not a notebook")
            data = read_member(archive, upload.member)
            notebook = parse_submission(data)
            validate_lab(notebook, lab)
        except InputError as error:
            notes.append(f"{upload.file_name} was skipped: {error}")
        else:
            has_work = bool(find_implemented_steps(notebook, lab))
            attempts.append(_Attempt(upload, sha256(data).hexdigest(), has_work))
    newest = _select_newest(attempts) if attempts else []
    upload = newest[0].upload if newest else max(uploads, key=lambda item: item.attachment_id)
    # nbgrader writes this name into CSV files without quoting, and it becomes a file name.
    name = " ".join(re.sub(r'^\W+|[\x00-\x1f\x7f_,;"/\\:*?<>|]', " ", upload.student_name).split())
    record = Record(site, name, upload.is_late, upload.attachment_id, upload.modified_time)
    if not attempts:
        record.error = "; ".join(notes)
    elif len({attempt.checksum for attempt in newest}) > 1:
        file_names = " and ".join(attempt.upload.file_name for attempt in newest)
        record.error = (
            f"{file_names} differ, and the archive does not show which is newer. Delete all but "
            "one from the archive, and collect it again"
        )
    else:
        record.checksum = newest[0].checksum
        record.notes = notes + [
            f"{attempt.upload.file_name} was skipped in favour of {upload.file_name}"
            for attempt in attempts
            if attempt is not newest[0]
        ]
    return record, None if record.error else upload


def _retire_submission(assignment: Assignment, student_id: str) -> bool:
    """Back up any submitted notebook, remove its results, and return whether it was graded."""
    course = assignment.course
    path = assignment.get_path(course.submitted_directory, student_id)
    if path.exists():
        digest = sha256(path.read_bytes()).hexdigest()[:8]
        backup_path = assignment.records_path.parent / "replaced" / f"{student_id}-{digest}.ipynb"
        backup_path.parent.mkdir(parents=True, exist_ok=True)
        path.move(backup_path)
    was_graded = assignment.get_path(course.autograded_directory, student_id).exists()
    for stage in (course.autograded_directory, course.feedback_directory):
        if (directory := assignment.get_path(stage, student_id).parent).exists():
            rmtree(str(directory))  # nbgrader skips a submission whose results exist.
    return was_graded


def _store_submission(assignment: Assignment, student_id: str, name: str, data: bytes) -> None:
    path = assignment.get_path(assignment.course.submitted_directory, student_id)
    path.parent.mkdir(parents=True, exist_ok=True)
    with write_atomically(path) as temporary_path:
        temporary_path.write_text(json.dumps(parse_submission(data), indent=1), encoding="utf-8")
    try:
        assignment.gradebook.find_student(student_id)
    except MissingEntry:
        assignment.gradebook.add_student(student_id, first_name="", last_name=name)


def _is_older(record: Record, previous: Record) -> bool:
    if record.attachment_id and previous.attachment_id:
        return record.attachment_id < previous.attachment_id
    return record.modified_time < previous.modified_time - TIME_TOLERANCE_SECONDS


def collect_submissions(lab: str, archive_path: Path, course_directory: Path) -> list[str]:
    """Collect a Canvas or Moodle bulk download. It is safe to repeat with a later download.

    Parameters
    ----------
    lab : str
        The name of the lab, such as ``"language_model"``.
    archive_path : Path
        The zip archive.
    course_directory : Path
        The root of an nbgrader course that has released `lab`.

    Returns
    -------
    list of str
        The lines of a report, which lists each file that was not collected and the cause.

    Raises
    ------
    InputError
        If the archive is invalid, exceeds a limit, or has neither site's file names.
    """
    with (
        open_archive(resolve_file_path(archive_path)) as archive,
        open_assignment(lab, course_directory) as assignment,
    ):
        options = {"config": assignment.course.config, "log": LOGGER}
        collectors = [MoodleCollector(**options), CanvasCollector(**options)]
        site, uploads_by_student, unmatched_names = group_uploads(archive, collectors)
        if not uploads_by_student:
            raise InputError(
                f"No file in {archive_path} is named as in Canvas's bulk download "
                "(lastfirst_USERID_FILEID_name.ipynb, without anonymous grading) or Moodle's "
                "(Full Name_N_assignsubmission_file, without group submission). "
                f"Its first files are {unmatched_names[:3]}."
            )
        records = assignment.read_records()
        errors, notes, unchanged_count = [], [], 0
        for student_id, uploads in uploads_by_student.items():
            record, upload = _select_upload(archive, uploads, site, lab)
            previous = records.get(student_id)
            exists = assignment.get_path(assignment.course.submitted_directory, student_id).exists()
            if previous:
                record.is_resubmission = previous.is_resubmission
            if exists and (upload is None or (previous and _is_older(record, previous))):
                cause = record.error or "this archive's attempt is older"
                record = previous or record
                note = f"the notebook that was already in the course is kept ({cause})"
                record.error, record.notes = "", list(dict.fromkeys([*record.notes, note]))
                unchanged_count += 1
            elif exists and previous and previous.checksum == record.checksum:
                unchanged_count += 1  # The instructor may have repaired the collected copy.
            elif upload:
                if exists:
                    record.notes.append("this attempt replaces an earlier one")
                record.is_resubmission |= _retire_submission(assignment, student_id)
                data = read_member(archive, upload.member)
                _store_submission(assignment, student_id, record.name, data)
            records[student_id] = record
            if record.error:
                errors.append(format_student(student_id, record.name, record.error))
            for note in ["submitted late"] * record.is_late + record.notes:
                notes.append(format_student(student_id, record.name, note))
        assignment.write_records(records)
    lines = [
        f"Collected {len(uploads_by_student) - len(errors)} of {len(uploads_by_student)} {site} "
        f"submissions, of which {unchanged_count} were already in the course."
    ]
    for heading, section in (
        ("Cannot be graded:", errors),
        ("Notes:", notes),
        ("Files that match no student:", [f"  {name!r}" for name in unmatched_names]),
    ):
        lines += [heading, *section] if section else []
    return lines
