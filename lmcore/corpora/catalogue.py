"""The corpus catalogue, from catalogue.toml: sources, pinned hashes, licences and citations."""

import tomllib
from pathlib import Path
from typing import Any, NamedTuple


class File(NamedTuple):
    """One download. An NLTK package is a zip archive, which may also be unpacked on disk."""

    path: str  # relative to a data directory
    sources: tuple[str, ...]  # tried in order
    size: int
    digest: str  # algorithm:hex
    members: str = ""  # a package's pattern for the names of the members that we read
    contents: str = ""  # SHA-256 of those members concatenated in order of name


class Entry(NamedTuple):
    title: str
    licence: str
    citation: str
    files: tuple[File, ...] = ()  # none if the corpus is built in
    extras: tuple[File, ...] = ()  # fetched with it, but located only when needed

    @property
    def megabytes(self) -> float:
        """The size of the download."""
        return sum(file.size for file in self.files + self.extras) / 1e6


def _parse_entry(fields: dict[str, Any]) -> Entry:
    for key in ("files", "extras"):
        files = fields.get(key, [])
        fields[key] = tuple(File(**file | {"sources": tuple(file["sources"])}) for file in files)
    return Entry(**fields)


_DOCUMENT = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
CATALOGUE = {name: _parse_entry(fields) for name, fields in _DOCUMENT.items()}

# Keys of the "udhr" corpus's documents, for some well-known languages.
UDHR_LANGUAGES = {
    "English": "eng",
    "German": "deu",
    "French": "fra",
    "Spanish": "spa",
    "Finnish": "fin",
    "Turkish": "tur",
    "Vietnamese": "vie",
    "Swahili": "swh",
    "Russian": "rus",
    "Greek": "ell_monotonic",
    "Hebrew": "heb",
    "Arabic": "arb",
    "Hindi": "hin",
    "Thai": "tha",
    "Chinese": "cmn_hans",
    "Japanese": "jpn",
    "Korean": "kor",
}
