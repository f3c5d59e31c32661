"""Download one file. The write is atomic, and the pinned hash is verified."""

import logging
import os
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

lazy import pooch
lazy import requests
lazy from requests.adapters import HTTPAdapter, Retry

from lmcore.corpora.catalogue import File
from lmcore.corpora.hub import HubError, download_hub_file
from lmcore.corpora.model_catalogue import HUB_SCHEME
from lmcore.progress import track_progress

TIMEOUT = (3.0, 6.0)  # seconds to wait for a connection, and then for each read
BACKOFF = 1.0  # retries are immediate, then after 2 and 4 times this many seconds
MAX_RETRY_DELAY = 10.0  # the cap on a server's Retry-After, in seconds


class DownloadError(Exception):
    """The message is the cause, as a clause."""


def create_parent_directories(target: Path) -> None:
    """Create the parent directories of `target`, not group-writable, which NLTK would reject."""
    for parent in reversed(target.parents):
        if not parent.is_dir():
            parent.mkdir(0o755, exist_ok=True)


def download_file(file: File, directory: Path) -> Path:
    """Save `file` under `directory`, from the first source whose content has the pinned hash."""
    if os.environ.get("LMCORE_OFFLINE", "0") not in ("", "0"):
        raise DownloadError("LMCORE_OFFLINE has turned downloads off")
    target, causes = directory / file.path, []
    try:
        create_parent_directories(target)
        for source in file.sources:
            if not (cause := _try_source(source, file, target)):
                target.chmod(0o644)  # Pooch creates it private, but a class may share it.
                return target
            host = "Hugging Face" if source.startswith(HUB_SCHEME) else urlsplit(source).netloc
            causes.append(f"{host} {cause}")
    except OSError as error:
        raise DownloadError(
            f"it cannot be saved in {directory} ({error.strerror or error})"
        ) from None
    raise DownloadError(f"the download failed: {'; '.join(causes)}")


def _transfer_file(source: str, temporary_path: str, file: File) -> None:
    """Download with retries, which Pooch's own downloader does not support."""

    class CappedRetry(Retry):
        def parse_retry_after(self, retry_after: str) -> float:
            return min(super().parse_retry_after(retry_after), MAX_RETRY_DELAY)

    # A connection that cannot be made is not tried again: with no network, a lesson starts at once.
    retry = CappedRetry(
        total=3,
        connect=0,
        other=0,
        read=1,
        status_forcelist=(408, 429, 500, 502, 503, 504),
        backoff_factor=BACKOFF,
        raise_on_status=False,
    )
    bar = track_progress(Path(file.path).name, total=file.size, unit="B", unit_scale=True)
    with bar, requests.Session() as session, open(temporary_path, "wb") as stream:
        for scheme in ("http://", "https://"):
            session.mount(scheme, HTTPAdapter(max_retries=retry))
        with session.get(source, timeout=TIMEOUT, stream=True) as response:
            response.raise_for_status()
            for chunk in response.iter_content(1 << 14):
                bar.update(stream.write(chunk))


def _try_source(source: str, file: File, target: Path) -> str:
    """Download from one source. Return the cause of the failure, or "" on success."""

    def download_url(url: str, temporary_path: Any, *_: Any, **__: Any) -> None:
        if url.startswith(HUB_SCHEME):
            download_hub_file(url, Path(temporary_path))
        else:
            _transfer_file(url, temporary_path, file)

    pooch.get_logger().setLevel(logging.WARNING)
    try:
        pooch.retrieve(source, file.digest, target.name, target.parent, downloader=download_url)
    except HubError as error:
        return str(error)
    except requests.HTTPError as error:
        return f"answered with status {error.response.status_code}"
    except requests.exceptions.ChunkedEncodingError:
        return "cut the transfer off"
    except requests.exceptions.SSLError:
        return "could not be reached securely"
    except requests.RequestException:
        return "could not be reached, or stopped answering"
    except ValueError:
        return "sent a file with the wrong hash"
    return ""
