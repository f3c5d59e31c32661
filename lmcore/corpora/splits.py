"""Which of a corpus's files are for training, development and test, going by their names."""

import posixpath
import re
from collections.abc import Iterable, Mapping

from lmcore.errors import InputError

_NAMES = {
    "train": "train(ing)?|trn",
    "dev": "dev(el|elop|elopment|test)?|val(id|idate|idation)?|test[-_.]?a",
    "test": "test(?![-_.]?a(?![a-z]))(b|s|ing)?|tst|held[-_]?out|hold[-_]?out",
}
_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z][a-z])")


def find_split_names(path: str) -> list[str]:
    """Return the splits that a path mentions, as eng.testa, xx-ud-dev.conllu and train/1.txt do."""
    path = _CAMEL.sub(" ", path).lower()
    return [
        split
        for split, pattern in _NAMES.items()
        if re.search(rf"(?<![^\W\d_])({pattern})(set|data)?(?![^\W\d_])", path)
    ]


def is_split_name(name: str) -> bool:
    """Return whether ``name`` is only the name of a split, as "train" and "Test set" are."""
    return bool(find_split_names(name)) and not any(map(str.isalpha, remove_split_name(name)))


def remove_split_name(name: str) -> str:
    """Return ``name`` without the split that it mentions: "pos" for "pos_train"."""
    pattern = rf"(?<![^\W\d_])({'|'.join(_NAMES.values())})([-_ ]?(set|data))?(?![^\W\d_])"
    return re.sub(pattern, "", _CAMEL.sub(" ", name), flags=re.I).strip("-_. ")


def assign(paths: Iterable[str]) -> dict[str, str]:
    """Map each path to its split, or to "" if that is unclear. Return {} if there are no splits."""
    paths = list(paths)
    # The name of a directory that contains every file does not identify a split.
    parent = posixpath.commonpath(map(posixpath.dirname, paths)) if paths else ""
    prefix_length = len(parent) + bool(parent)
    mentions = {path: find_split_names(path[prefix_length:]) for path in paths}
    split_by_path = {path: names[0] if len(names) == 1 else "" for path, names in mentions.items()}
    # A name like engtrain.txt does not identify a split reliably, but must not be pooled either.
    hints = {tuple(re.findall("train|test", path[prefix_length:].lower())) for path in paths}
    has_splits = len(set(split_by_path.values())) > 1 or {("train",), ("test",)} <= hints
    return split_by_path if has_splits else {}


def assign_by_directory(directories: Mapping[str, tuple[str, ...]]) -> dict[str, str]:
    """As `assign`, from each file's directories. One such name among others is a class."""
    split_by_directory = {
        name: find_split_names(name)[0]
        for name in {name for names in directories.values() for name in names}
        if is_split_name(name)
    }
    split_by_path = {
        path: next((split_by_directory[name] for name in names if name in split_by_directory), "")
        for path, names in directories.items()
    }
    split_names = set(split_by_path.values())
    return (
        split_by_path
        if len(split_names - {""}) > 1 or (len(split_names) == 1 and any(split_names))
        else {}
    )


def check_assignment(split_by_path: Mapping[str, str]) -> None:
    """Raise if some files are in a split and another file is in none."""
    if unassigned := [path for path, split in split_by_path.items() if not split]:
        raise InputError(
            f"Some files are named for splits, so they are not pooled. Which split is "
            f"{unassigned[0]} in? Put one of train, dev and test in its name, as in my-train.txt, "
            "or move it out of the folder."
        )
