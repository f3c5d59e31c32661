"""nbgrader collector plugins for the file names in Canvas's and Moodle's bulk downloads."""

from typing import Any

from nbgrader.plugins import FileNameCollectorPlugin
from traitlets import default


class SiteCollector(FileNameCollectorPlugin):
    """Identify the student to whom a member of an archive belongs."""

    site: str

    def identify_file(self, member_name: str) -> dict[str, Any] | None:
        """Return the named groups for a file of any extension, or None if it does not match."""
        return self.collect(f"{member_name}.ipynb")


class CanvasCollector(SiteCollector):
    """Match ``lastfirst_[LATE_]USERID_FILEID_name``, and text or URL entries."""

    site = "Canvas"

    @default("named_regexp")
    def _get_default_pattern(self) -> str:
        return (
            r"(?:.*/)?(?!(?:LATE_)?anon_)(?P<name>[^/]*?)_(?:(?P<late>LATE|late)_)?"
            r"(?P<student_id>[0-9]{1,20})_"
            r"(?:(?P<attachment_id>[0-9]{1,20})_|(?=(?:text|link)\.html))"
            r"(?P<file_id>[^/]*)\.ipynb$"
        )


class MoodleCollector(SiteCollector):
    """Match ``Full Name_N_assignsubmission_file``, as a directory or as a prefix."""

    site = "Moodle"

    @default("named_regexp")
    def _get_default_pattern(self) -> str:
        return (
            r"(?:[^/]*/)*?(?P<name>[^/]*?)_(?P<student_id>[0-9]{1,20})_assignsubmission_[a-z]+"
            r"(?:_?/|_)(?P<file_id>.*)\.ipynb$"
        )
