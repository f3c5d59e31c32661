"""Open the course in JupyterLab, with a configuration directory separate from the user's."""

import json
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from platformdirs import user_config_path
lazy from jupyter_server import serverapp
lazy from jupyterhub.singleuser import main as run_hub_server
lazy from jupyterlab.labapp import LabApp

from lmcore.commands.compilation import fill_cache_in_background
from lmcore.commands.course import (
    START_PAGE,
    copy_lessons,
    parse_course,
    read_master_files,
    resolve_course_directory,
)
from lmcore.commands.edition.sources import normalize_source, redact_credentials
from lmcore.commands.edition.subscription import (
    Subscription,
    load_subscription,
    poll_revision,
    subscribe,
)
from lmcore.commands.interface import build_settings_files, reset_deck_settings
from lmcore.commands.update import find_outdated_notebooks, find_renames, validate_student_directory
from lmcore.errors import InputError
from lmcore.files import write_atomically

POLL_TIMEOUT_SECONDS = 3


def write_settings(config_directory: Path, start_url: str) -> None:
    """Write the course's Jupyter configuration, whose first page is `start_url`."""
    server_config = {
        "LabApp": {
            "custom_css": True,
            "default_url": start_url,
            # The default of each of these makes a network request.
            "news_url": None,
            "check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
            "extension_manager": "readonly",
        },
        "ServerApp": {"allow_root": True, "jpserver_extensions": {"lmcore.lab": True}},
    }
    files = {"jupyter_server_config.json": json.dumps(server_config, indent=2)}
    files |= build_settings_files()
    for name, text in files.items():
        (config_directory / name).parent.mkdir(parents=True, exist_ok=True)
        with write_atomically(config_directory / name) as temporary_path:
            temporary_path.write_text(text, encoding="utf-8")
    reset_deck_settings(config_directory)


def split_arguments(arguments: Sequence[str]) -> tuple[Path, list[str]]:
    """Return the course directory and JupyterLab's options, such as "--port" and its value."""
    flags = {*LabApp.flags, *serverapp.flags}
    directories, options = [], []
    for previous, argument in zip(["", *arguments], arguments):
        follows_option = previous.startswith("-") and "=" not in previous
        if argument.startswith("-") or (follows_option and previous.lstrip("-") not in flags):
            options.append(argument)
        else:
            directories.append(argument)
    if len(directories) > 1:
        raise InputError(
            f"Expected one DIRECTORY, but got {directories}. Quote a path that contains spaces."
        )
    return resolve_course_directory(*directories), options


def _select_edition(directory: Path, source: str | None) -> tuple[Subscription | None, bool]:
    """Return the edition of `directory`, if any, and whether its source has a later revision."""
    if source is None:
        subscription = load_subscription(directory)
    else:
        source, subscription = normalize_source(source), None
        with suppress(InputError):  # `subscribe` replaces a damaged archive.
            subscription = load_subscription(directory)
        if subscription is None or subscription.source != source:
            return subscribe(directory, source), False
    if subscription is None:
        return None, False
    revision = poll_revision(subscription.source, POLL_TIMEOUT_SECONDS)
    if revision is None:
        print(f"Could not check {redact_credentials(subscription.source)} for a new edition.")
    return subscription, revision not in (None, subscription.revision)


def prepare_directory(directory: Path, source: str | None = None) -> str:
    """Copy the missing lessons, report any update, and return the URL path of the start page.

    If `source` is not None, `directory` follows the edition at `source` from now on.
    """
    validate_student_directory(directory)
    subscription, has_new_revision = _select_edition(directory, source)
    files = subscription.files if subscription else read_master_files()
    course = parse_course(files)
    # `lmcore update` gives each of these names to a copy that may contain the student's work.
    reserved_names = find_renames(directory, course).values()
    if copied := copy_lessons(directory, {n: files[n] for n in files if n not in reserved_names}):
        print(f"Copied to {directory}: {', '.join(copied)}")
    outdated_paths = find_outdated_notebooks(directory, course)
    if has_new_revision:
        print("There is an update to your instructor's edition.")
    elif outdated_paths:
        print(f"There is an update for {', '.join(path.name for path in outdated_paths)}.")
    if has_new_revision or outdated_paths:
        print(f'To get it and keep your work, run: lmcore update "{directory}"')
    names = sorted(course, key=lambda name: (name != START_PAGE, name.count("/"), name))
    return next((f"/lab/tree/{quote(n)}" for n in names if (directory / n).exists()), "/lab")


def launch_jupyterlab(arguments: Sequence[str], source: str | None = None) -> None:
    """Run JupyterLab until it is stopped. Under JupyterHub, run as the user's server."""
    # Jupyter reads some of these variables at import time, so set them before it is imported.
    config_directory = user_config_path("lmcore", appauthor=False) / "jupyter"
    os.environ["JUPYTER_CONFIG_DIR"] = str(config_directory)
    os.environ["JUPYTER_PREFER_ENV_PATH"] = "1"  # Select this environment's "python3" kernel.
    os.environ["PATH"] = os.pathsep.join([os.path.dirname(sys.executable), *os.get_exec_path()])
    if data_directory := os.environ.get("LMCORE_DATA"):  # Kernels have another working directory.
        os.environ["LMCORE_DATA"] = os.path.abspath(os.path.expanduser(data_directory))

    directory, options = split_arguments(arguments)
    start_url = prepare_directory(directory, source)
    sys.stdout.flush()
    write_settings(config_directory, start_url)
    sys.argv[1:] = [str(directory), *options]
    with fill_cache_in_background():
        if "JUPYTERHUB_SERVICE_URL" in os.environ:
            os.environ.setdefault("JUPYTERHUB_DEFAULT_URL", start_url)
            run_hub_server()
        else:
            LabApp.launch_instance()
