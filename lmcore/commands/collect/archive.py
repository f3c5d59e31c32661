"""List and read the members of a bulk download. No member's name is used as an output path."""

import calendar
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from lmcore.commands.collect.sites import SiteCollector
from lmcore.errors import InputError

MAX_FILE_BYTES = 100_000_000
MAX_ARCHIVE_BYTES = 2_000_000_000
MAX_FILE_COUNT = 20_000
MAX_NAME_LENGTH = 1000
_SYSTEM_NAMES = {"__MACOSX", ".DS_Store", ".ipynb_checkpoints", "Thumbs.db"}


@dataclass(eq=False)
class Upload:
    """A file that a student uploaded."""

    member: zipfile.ZipInfo
    student_name: str
    file_name: str
    is_late: bool
    attachment_id: int

    @property
    def modified_time(self) -> float:
        year, month, *rest = self.member.date_time
        return calendar.timegm((year, min(max(month, 1), 12), *rest))


def open_archive(path: Path) -> zipfile.ZipFile:
    """Open a zip archive, or raise `InputError` if it is invalid or exceeds a limit."""
    try:
        archive = zipfile.ZipFile(path)
    except (zipfile.BadZipFile, NotImplementedError, UnicodeDecodeError) as error:
        raise InputError(
            f"{path} is not a valid zip archive ({error}). Download it again."
        ) from None
    # A larger file is never decompressed, so one student cannot cause the archive's refusal.
    sizes = [member.file_size for member in archive.infolist()]
    byte_count = sum(size for size in sizes if size <= MAX_FILE_BYTES)
    if byte_count > MAX_ARCHIVE_BYTES or len(sizes) > MAX_FILE_COUNT:
        archive.close()
        raise InputError(
            f"{path} has {len(sizes):,} files and {byte_count / 1e6:,.0f} MB after decompression. "
            f"The limits are {MAX_FILE_COUNT:,} files and {MAX_ARCHIVE_BYTES / 1e6:,.0f} MB. "
            "Collect it in several parts."
        )
    return archive


def read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    """Decompress `member`, or raise `InputError` with a clause that gives the cause."""
    if member.file_size > MAX_FILE_BYTES:
        raise InputError(
            f"it has {member.file_size / 1e6:,.0f} MB, and the limit is "
            f"{MAX_FILE_BYTES / 1e6:,.0f} MB"
        )
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise InputError("it uses a compression method other than Deflate")
    try:
        with archive.open(member) as file:
            return file.read(member.file_size + 1)  # A size bounds the decompressor's output.
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(f"it cannot be decompressed ({error})") from None


def group_uploads(
    archive: zipfile.ZipFile, collectors: Sequence[SiteCollector]
) -> tuple[str, dict[str, list[Upload]], list[str]]:
    """Return the site's name, the uploads by student id, and the names that match no student."""
    names = {
        member: member.filename.replace("\\", "/")[:MAX_NAME_LENGTH]
        for member in archive.infolist()
        if not member.is_dir()
    }
    names = {
        member: name
        for member, name in names.items()
        if _SYSTEM_NAMES.isdisjoint(PurePosixPath(name).parts)
    }
    # A student's own file name can match the other site's pattern, so the majority decides.
    matches_by_site = {
        collector.site: {
            member: groups
            for member, name in names.items()
            if (groups := collector.identify_file(name))
        }
        for collector in collectors
    }
    site = max(matches_by_site, key=lambda site: len(matches_by_site[site]))
    uploads: dict[str, list[Upload]] = {}
    for member, groups in matches_by_site[site].items():
        is_late, attachment_id = bool(groups.get("late")), int(groups.get("attachment_id") or 0)
        upload = Upload(member, groups["name"], groups["file_id"], is_late, attachment_id)
        uploads.setdefault(groups["student_id"], []).append(upload)
    unmatched = [name for member, name in names.items() if member not in matches_by_site[site]]
    return site, uploads, unmatched
