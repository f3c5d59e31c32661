"""Update the files of an edition that are not notebooks, unless the student has edited them."""

from collections.abc import Iterator
from pathlib import Path

from lmcore.commands.edition import hash_contents, is_text_record
from lmcore.commands.edition.subscription import Subscription
from lmcore.files import write_atomically, write_new


def update_data_files(
    directory: Path, subscription: Subscription, backup_directory: Path
) -> Iterator[str]:
    """Replace each unedited data file that has a new version, and yield its relative path."""
    for name, known_hashes in subscription.history.items():
        path, new_data = directory / name, subscription.files.get(name)
        if name.endswith(".ipynb") or not path.is_file():
            continue
        if new_data is None and not is_text_record(name):
            continue  # The student's code may still read a file that the edition has removed.
        old_data = path.read_bytes()
        if new_data is not None and hash_contents(old_data) == hash_contents(new_data):
            continue
        if hash_contents(old_data) not in known_hashes:
            if not is_text_record(name):
                print(f"Kept your version of {name}. Rename it to get the edition's.")
            continue
        write_new(backup_directory / name, old_data)
        if new_data is None:
            path.unlink()
        else:
            with write_atomically(path) as temporary_path:
                write_new(temporary_path, new_data)
        yield name
