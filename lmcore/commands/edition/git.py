"""Read the files of a git repository with no checkout, so that no hook or filter can run."""

import os
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryFile

from lmcore.errors import InputError

CLONE_TIMEOUT_SECONDS = 600
_REGULAR_FILE_MODES = ("100644", "100755")


def _run_git(*arguments: str, timeout: float, may_prompt: bool = False) -> bytes:
    """Return the standard output of git, or raise `InputError` with its error message."""
    if not (executable := shutil.which("git")):
        raise InputError("git is not installed. Install it, or download the edition as a directory")
    is_offline = os.environ.get("LMCORE_OFFLINE", "0") not in ("", "0")
    environment = os.environ | {
        "GIT_ALLOW_PROTOCOL": "file" if is_offline else "file:git:http:https:ssh",
        "GIT_NO_LAZY_FETCH": "1",
    }
    if not may_prompt:
        environment |= {"GIT_TERMINAL_PROMPT": "0", "GIT_ASKPASS": "", "GCM_INTERACTIVE": "never"}
        environment["SSH_ASKPASS_REQUIRE"] = "never"
    # A pipe would stay open after a timeout, for as long as git's transport process runs.
    with TemporaryFile() as stdout, TemporaryFile() as stderr:
        try:
            process = subprocess.run(
                [executable, *arguments],
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
                env=environment,
                timeout=timeout,
                start_new_session=not may_prompt,  # Without a terminal, ssh cannot prompt.
            )
        except subprocess.TimeoutExpired:
            raise InputError(f"git did not finish within {timeout:g} seconds") from None
        stdout.seek(0)
        stderr.seek(0)
        if process.returncode == 0:
            return stdout.read()
        message = stderr.read().decode(errors="replace").strip().partition("\n")[0].rstrip(".")
    if is_offline and "not allowed" in message:
        raise InputError("LMCORE_OFFLINE has turned downloads off")
    raise InputError(f"git failed ({message})")


def fetch_commit_id(url: str, timeout: float) -> str:
    """Return the commit id of the default branch at `url`, without prompting for a password."""
    return _run_git("ls-remote", "--", url, "HEAD", timeout=timeout).decode().partition("\t")[0]


class GitTree:
    """The latest commit on the default branch at `url`, cloned into the empty `directory`.

    Attributes
    ----------
    commit_id : str
    sizes : dict
        The size in bytes of each regular file, by path. Links and submodules are omitted.
    """

    def __init__(self, url: str, directory: Path) -> None:
        self._directory = directory
        arguments = "clone", "--quiet", "--bare", "--depth=1", "--template=", "--", url
        _run_git(*arguments, str(directory), timeout=CLONE_TIMEOUT_SECONDS, may_prompt=True)
        try:
            self.commit_id = self._query("rev-parse", "--verify", "HEAD").decode().strip()
        except InputError:
            raise InputError("the repository's default branch has no commits") from None
        self.sizes: dict[str, int] = {}
        self._object_ids: dict[str, str] = {}
        listing = self._query("ls-tree", "-r", "-z", "--long", "HEAD").decode(errors="replace")
        for entry in filter(None, listing.split("\0")):
            fields, _, name = entry.partition("\t")
            mode, _, object_id, size = fields.split()
            if mode in _REGULAR_FILE_MODES:
                self.sizes[name], self._object_ids[name] = int(size), object_id

    def _query(self, *arguments: str) -> bytes:
        return _run_git(f"--git-dir={self._directory}", *arguments, timeout=CLONE_TIMEOUT_SECONDS)

    def read_file(self, name: str) -> bytes:
        """Return the committed contents of the file `name`, which is a key of `sizes`."""
        data = self._query("cat-file", "blob", self._object_ids[name])
        if data.startswith(b"version https://git-lfs."):
            raise InputError(f"{name} is stored in Git LFS. Commit it as an ordinary file")
        return data
