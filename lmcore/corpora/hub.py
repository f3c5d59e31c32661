"""Download one file from the Hugging Face Hub."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

lazy import huggingface_hub

from lmcore.corpora.model_catalogue import HUB_SCHEME
from lmcore.progress import track_progress


class HubError(Exception):
    """The Hub did not supply a file. The message is the cause, as a predicate."""


def download_hub_file(source: str, output_path: Path) -> None:
    """Save the file that the ``hf://`` URL `source` names. The caller verifies its hash."""
    repository, _, location = source.removeprefix(HUB_SCHEME).partition("@")
    revision, _, file_name = location.partition("/")

    def create_bar(total: int | None = None, initial: int = 0, **_: Any) -> Any:
        return track_progress(file_name, total=total, initial=initial, unit="B", unit_scale=True)

    bar_factory: Any = create_bar
    with TemporaryDirectory(prefix=".", dir=output_path.parent) as directory:
        try:
            path = huggingface_hub.hf_hub_download(
                repository,
                file_name,
                revision=revision,
                local_dir=directory,
                token=False,  # The models are public, so the user's credentials are not sent.
                tqdm_class=bar_factory,
            )
        except Exception as error:  # Its HTTP and Xet clients have no common exception class.
            raise HubError(_describe_failure(error)) from error
        Path(path).replace(output_path)


def _describe_failure(error: Exception) -> str:
    cause = error.__cause__ or error
    if response := getattr(cause, "response", None):
        return f"answered with status {response.status_code}"
    return f"did not supply the file ({str(cause).partition('\n')[0] or type(cause).__name__})"
