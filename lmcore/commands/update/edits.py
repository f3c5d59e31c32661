"""Apply a student's edits of one cell to the new version of that cell."""

from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher

from lmcore.commands.functions import find_stubs
from lmcore.commands.notebooks import hash_text, join_segments, split_segments


def insert_answers(source: str, answers: Mapping[str, str]) -> str:
    """Replace each stub in `source` with the definition of the same name in `answers`."""
    replacements = {
        stub: stub[: -len(stub.lstrip("\n"))] + answers[name].lstrip("\n")
        for name, stub in find_stubs(source).items()
        if name in answers
    }
    return join_segments([replacements.get(segment, segment) for segment in split_segments(source)])


def merge_segments(base_hashes: Sequence[str], local: list[str], new: list[str]) -> str | None:
    """Return the three-way merge of `local` and `new`, or None if both changed the same segment."""
    new_hashes, local_hashes = list(map(hash_text, new)), list(map(hash_text, local))
    opcodes = SequenceMatcher(None, base_hashes, new_hashes, autojunk=False).get_opcodes()
    base_to_new = {
        i1 + k: j1 + k for tag, i1, i2, j1, _ in opcodes if tag == "equal" for k in range(i2 - i1)
    }
    # For each base segment, the index in `new` at which to insert text that follows it.
    insertion_indices = {-1: 0} | {i: j2 for _, i1, i2, _, j2 in opcodes for i in range(i1, i2)}
    insertion_indices |= {i: j + 1 for i, j in base_to_new.items()}

    added_hashes = set(new_hashes) - set(base_hashes)  # The student may have added the same text.
    slots = [[segment] for segment in [*new, ""]]
    edits = SequenceMatcher(None, base_hashes, local_hashes, autojunk=False).get_opcodes()
    for tag, i1, i2, j1, j2 in edits:
        if tag == "equal":
            continue
        inserted = [segment for segment in local[j1:j2] if hash_text(segment) not in added_hashes]
        is_changed_in_new = any(i not in base_to_new for i in range(i1, i2))
        if is_changed_in_new and inserted and len(inserted) == j2 - j1:
            return None
        for i in range(i1, i2):
            if i in base_to_new:
                slots[base_to_new[i]].remove(new[base_to_new[i]])
        slots[insertion_indices[i2 - 1]][:0] = inserted
    return join_segments([segment for slot in slots for segment in slot])
