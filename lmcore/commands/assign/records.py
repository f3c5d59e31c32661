"""Open an nbgrader course, and store what `lmcore collect` found for each student."""

import json
import logging
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path

from jupyter_core.paths import jupyter_config_path
from nbgrader.api import Gradebook, MissingEntry
from nbgrader.coursedir import CourseDirectory
from traitlets.config import Application

from lmcore.commands.assign.course import read_lab
from lmcore.errors import InputError
from lmcore.files import write_atomically

# The commands print their own report, so nbgrader's progress messages are discarded.
LOGGER = logging.getLogger(__name__)
LOGGER.setLevel(logging.ERROR)


@dataclass
class Record:
    """One student's submission, as the course website's archive describes it."""

    site: str
    name: str
    is_late: bool = False
    attachment_id: int = 0  # Canvas only. It increases with each upload.
    modified_time: float = 0.0  # Moodle only.
    checksum: str = ""
    is_resubmission: bool = False
    error: str = ""  # Why no notebook was collected.
    notes: list[str] = field(default_factory=list)


@dataclass
class Assignment:
    """A lab in an open nbgrader course."""

    lab: str
    course: CourseDirectory
    gradebook: Gradebook

    def get_path(self, stage: str, student_id: str, suffix: str = ".ipynb") -> Path:
        """Return the path of a student's file in a stage's directory, such as ``submitted``."""
        return Path(self.course.format_path(stage, student_id, self.lab), self.lab + suffix)

    @property
    def records_path(self) -> Path:
        return Path(self.course.root, "collected", self.lab, "records.json")

    def read_records(self) -> dict[str, Record]:
        """Read the records of earlier collections, by student id."""
        if not self.records_path.exists():
            return {}
        try:
            document = json.loads(self.records_path.read_bytes())
            return {student_id: Record(**fields) for student_id, fields in document.items()}
        except (ValueError, TypeError, AttributeError) as error:
            raise InputError(
                f"{self.records_path} is damaged ({error}). Delete it, and run lmcore collect."
            ) from None

    def write_records(self, records: dict[str, Record]) -> None:
        """Replace the stored records."""
        self.records_path.parent.mkdir(parents=True, exist_ok=True)
        document = {student_id: asdict(record) for student_id, record in records.items()}
        with write_atomically(self.records_path) as temporary_path:
            temporary_path.write_text(json.dumps(document, indent=1), encoding="utf-8")


@contextmanager
def open_assignment(lab: str, course_directory: Path) -> Iterator[Assignment]:
    """Load the course's configuration, and enter `course_directory` as nbgrader requires."""
    read_lab(lab)
    course_directory = course_directory.absolute()
    if not course_directory.is_dir():
        raise InputError(f"--course {course_directory} is not a directory.")
    error = InputError(
        f"--course {course_directory} has not released {lab}. Run lmcore assign, and then "
        f"`nbgrader generate_assignment {lab}` in the course directory."
    )
    with chdir(course_directory):
        application = Application(raise_config_file_errors=True)
        search_path = [str(course_directory), *jupyter_config_path()]
        application.load_config_file("nbgrader_config", search_path)
        course = CourseDirectory(config=application.config, assignment_id=lab)
        database_path = course.db_url.removeprefix("sqlite:///")
        if database_path != course.db_url and not Path(database_path).exists():
            raise error  # Gradebook would create an empty database.
        with Gradebook(course.db_url, course.course_id) as gradebook:
            try:
                gradebook.find_notebook(lab, lab)
            except MissingEntry:
                raise error from None
            yield Assignment(lab, course, gradebook)


def format_student(student_id: str, name: str, message: str) -> str:
    """Format a line of a report, without control characters from students' file names."""
    line = f"  {name} ({student_id}): {message}" if name else f"  {student_id}: {message}"
    return "".join(character if character.isprintable() else "?" for character in line)
