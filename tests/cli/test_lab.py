"""`lmcore lab`, with a real server on loopback."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
import tarfile
import time
import zipfile
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock

import nbformat
import pytest
import requests

from lmcore import cli
from lmcore.cli import main
from lmcore.commands import course, lab
from lmcore.lab import WIDGET_VIEW
from tools.store import select_notebooks

CHECKOUT = Path(__file__).parents[2]
LESSONS = list(course.list_course_files())


@pytest.mark.parametrize(
    ("arguments", "directory", "options"),
    [
        ("", "notebooks", ""),
        ("--no-browser --port 9999", "notebooks", "--no-browser --port 9999"),
        ("mine --port 9999", "mine", "--port 9999"),
        ("--port 9999 mine", "mine", "--port 9999"),
        ("--port=9999 mine", "mine", "--port=9999"),
        ("--no-browser mine -y", "mine", "--no-browser -y"),
        ("--from edition mine --port 9999", "mine", "--port 9999"),
        ("mine --no-browser --from=edition", "mine", "--no-browser"),
        ("--allow-root 2027", "2027", "--allow-root"),
        ("--ServerApp.base_url /x/", "notebooks", "--ServerApp.base_url /x/"),
    ],
)
def test_split_arguments_separates_directory_from_options(
    arguments, directory, options, monkeypatch, tmp_path
):
    monkeypatch.chdir(tmp_path)
    calls = []
    monkeypatch.setattr(
        cli, "launch_jupyterlab", lambda extra, _: calls.append(lab.split_arguments(extra))
    )
    assert main(["lab", *arguments.split()]) == 0
    assert calls == [(Path.cwd() / directory, options.split())]


def test_split_arguments_rejects_two_directories():
    with pytest.raises(ValueError, match="one DIRECTORY"):
        lab.split_arguments(["my", "course"])


def test_copy_lessons_copies_only_missing_files(tmp_path):
    directory = tmp_path / "a" / "b"
    assert course.copy_lessons(directory) == LESSONS
    (directory / LESSONS[0]).write_text("my answers")
    (directory / LESSONS[1]).unlink()
    assert course.copy_lessons(directory) == [LESSONS[1]]
    assert (directory / LESSONS[0]).read_text() == "my answers"
    with pytest.raises(ValueError, match="not a directory"):
        course.copy_lessons(directory / LESSONS[0])


def test_copy_lessons_leaves_no_partial_file_on_failure(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "fsync", Mock(side_effect=OSError("No space left")))
    with pytest.raises(OSError):
        course.copy_lessons(tmp_path)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("subdirectory", [".", "notebooks", "docs/images"])
def test_split_arguments_defaults_to_ignored_directory_in_checkout(subdirectory, monkeypatch):
    monkeypatch.chdir(CHECKOUT / subdirectory)
    assert lab.split_arguments([])[0] == CHECKOUT.resolve() / "my-notebooks"
    assert "/my-notebooks/" in (CHECKOUT / ".gitignore").read_text().split()


def test_prepare_directory_reports_update_without_overwriting(install_lesson, tmp_path, capsys):
    cells = {"m0": "# One", "m1": "Two"}
    install_lesson(cells)
    lab.prepare_directory(tmp_path / "mine")
    assert "update" not in capsys.readouterr().out.replace(str(tmp_path), "")
    before = (tmp_path / "mine/01_one.ipynb").read_bytes()
    install_lesson(cells | {"m1": "Three"})
    lab.prepare_directory(tmp_path / "mine")
    assert "There is an update for 01_one.ipynb" in capsys.readouterr().out
    assert (tmp_path / "mine/01_one.ipynb").read_bytes() == before


def test_store_selects_notebooks_by_number():
    names = ["05_perplexity.ipynb", "05b_classification.ipynb", "labs/crf.ipynb"]
    assert [select_notebooks(names, [word]) for word in ("05", "05b", "labs")] == [
        [n] for n in names
    ]
    assert (
        select_notebooks(names, []) == names and select_notebooks(names, ["labs/crf"]) == names[2:]
    )
    with pytest.raises(SystemExit, match="5"):
        select_notebooks(names, ["5"])


def test_main_rejects_unknown_options_of_other_commands(capsys):
    with pytest.raises(SystemExit):
        main(["data", "list", "--port", "9999"])
    assert "unrecognized arguments: --port" in capsys.readouterr().err


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """Start `lmcore lab` for a user whose Jupyter config has no token and another start page."""
    home = tmp_path_factory.mktemp("home")
    user_config_path = home / ".jupyter" / "jupyter_lab_config.py"
    user_config_path.parent.mkdir()
    user_config_path.write_text(
        "c.IdentityProvider.token = ''\nc.LabApp.default_url = '/lab/tree/mine'\n"
    )
    env = {k: v for k, v in os.environ.items() if not k.startswith(("JUPYTER", "XDG_"))}
    env |= dict.fromkeys(["HOME", "USERPROFILE"], str(home))
    # On Windows these directories are independent of the home directory.
    env |= dict.fromkeys(["APPDATA", "LOCALAPPDATA", "WIN_PD_OVERRIDE_LOCAL_APPDATA"], str(home))
    with socket.create_server(("127.0.0.1", 0)) as probe_socket:
        port = probe_socket.getsockname()[1]
    command = [sys.executable, "-m", "lmcore", "lab", "--no-browser", "--port", str(port)]
    log_path = home / "log.txt"
    with log_path.open("w") as log_file, requests.Session() as session:
        process = subprocess.Popen(
            command, cwd=home, env=env, stdin=subprocess.DEVNULL, stderr=log_file
        )
        try:
            deadline = time.monotonic() + 120
            while not (
                url_match := re.search(r"(http://127\S+?)(/\S*)\?token=(\w+)", log_path.read_text())
            ):
                assert process.poll() is None and time.monotonic() < deadline, log_path.read_text()
                time.sleep(0.1)
            session.trust_env = False
            # The URL is logged before the socket accepts connections.
            retry_policy = requests.adapters.Retry(connect=10, backoff_factor=0.1)
            session.mount("http://", requests.adapters.HTTPAdapter(max_retries=retry_policy))
            session.headers["Authorization"] = f"token {url_match[3]}"
            assert url_match[1].endswith(f":{port}")
            yield SimpleNamespace(
                url=url_match[1], start_path=url_match[2], session=session, home=home
            )
        finally:
            process.terminate()
            process.wait()


def test_launch_jupyterlab_serves_start_page_on_localhost_with_token(server):
    assert server.start_path == "/lab/tree/00_start_here.ipynb"
    contents_url = f"{server.url}/api/contents"
    listed_names = {item["name"] for item in server.session.get(contents_url).json()["content"]}
    assert listed_names == {name.split("/")[0] for name in LESSONS}
    assert (server.home / "notebooks" / LESSONS[0]).is_file()
    with requests.Session() as anonymous_session:
        anonymous_session.trust_env = False
        assert anonymous_session.get(contents_url).status_code == 403
    (runtime_path,) = server.home.rglob("jpserver-*.json")
    assert json.loads(runtime_path.read_text())["hostname"] == "localhost"


def test_launch_jupyterlab_uses_separate_settings(server):
    page = server.session.get(server.url + server.start_path).text
    assert "custom/custom.css" in page and '"news": {"disabled": true}' in page
    assert "deck-mode" in server.session.get(f"{server.url}/custom/custom.css").text
    settings = f"{server.url}/lab/api/settings"
    news_response = server.session.get(
        f"{settings}/@jupyterlab/apputils-extension:notification"
    ).json()
    assert news_response["schema"]["properties"]["fetchNews"]["default"] == "false"
    slides = {"raw": '{"active": true}'}
    assert server.session.put(f"{settings}/@deathbeds/jupyterlab-deck:plugin", json=slides).ok
    assert os.listdir(server.home / ".jupyter") == ["jupyter_lab_config.py"]

    (deck_settings_path,) = server.home.rglob("plugin.jupyterlab-settings")
    lab.write_settings(deck_settings_path.parents[4], "/lab")
    assert not deck_settings_path.exists()


@pytest.mark.parametrize("code", ["import lmcore as lm", "import ipywidgets"])
def test_save_hook_removes_widget_view_of_explorers_only(server, code):
    static_bundle = {"text/plain": "Explorer: Zipf", "text/html": "<b>still</b>"}
    view = {WIDGET_VIEW: {"model_id": "1"}, "text/plain": "A widget"}
    bundles = [
        view | static_bundle,
        view | {"text/plain": "» Training"},
        view | {"text/html": "map"},
        view,
    ]
    outputs = [nbformat.v4.new_output("display_data", data) for data in bundles]
    outputs.append(nbformat.v4.new_output("stream", text="1"))
    cells = [nbformat.v4.new_markdown_cell("Hi"), nbformat.v4.new_code_cell(code, outputs=outputs)]
    model = {"type": "notebook", "content": nbformat.v4.new_notebook(cells=cells)}
    url = f"{server.url}/api/contents/mine.ipynb"
    assert server.session.put(url, json=model).ok
    saved = nbformat.read(server.home / "notebooks/mine.ipynb", 4).cells[1].outputs
    server.session.delete(url)
    if "lmcore" in code:
        assert saved[0].data == static_bundle and saved[1:] == outputs[2:]
    else:
        assert saved == outputs


def test_build_includes_lessons_in_sdist_and_wheel(tmp_path):
    def build_distribution(target, source):
        command = [
            sys.executable,
            "-m",
            "hatchling",
            "build",
            "-t",
            target,
            "-d",
            tmp_path / target,
        ]
        subprocess.run(command, cwd=source, check=True)
        return next((tmp_path / target).iterdir())

    source = tmp_path / "source"
    for name in ("lmcore", "notebooks", "jupyter-config"):
        shutil.copytree(
            CHECKOUT / name, source / name, ignore=shutil.ignore_patterns("__pycache__")
        )
    for name in ("pyproject.toml", "README.md", "hatch_build.py", "LICENSE"):
        shutil.copy(CHECKOUT / name, source)
    (source / "notebooks/.ipynb_checkpoints").mkdir(exist_ok=True)
    (source / "notebooks/.ipynb_checkpoints/00-checkpoint.ipynb").write_text("{}")
    (source / "notebooks/extra").mkdir()
    (source / "notebooks/extra/words.txt").write_text("words")
    with tarfile.open(build_distribution("sdist", source)) as sdist:
        assert not [name for name in sdist.getnames() if "_checkpoints" in name]
        sdist.extractall(tmp_path / "unpacked", filter="data")
    with zipfile.ZipFile(
        build_distribution("wheel", next((tmp_path / "unpacked").iterdir()))
    ) as wheel:
        wheel.extractall(tmp_path / "site")

    (dist_info_directory,) = tmp_path.glob("site/*.dist-info")
    assert "License-Expression: MIT" in (dist_info_directory / "METADATA").read_text(
        encoding="utf-8"
    )
    assert (dist_info_directory / "licenses/LICENSE").is_file()
    assert (tmp_path / "site/lmcore/py.typed").is_file()
    assert list(tmp_path.glob("site/*.data/data/etc/jupyter/jupyter_server_config.d/lmcore.json"))

    script = (
        "import lmcore.commands.course as course, lmcore; lmcore.load('sample-tagged').tagged()\n"
        "for path in course.list_course_files().values(): print(path)"
    )
    output = subprocess.check_output(
        [sys.executable, "-c", script], cwd=tmp_path / "site", text=True
    )
    names = sorted([*LESSONS, "extra/words.txt"])
    assert output.splitlines() == [str(tmp_path / "site/lmcore/notebooks" / n) for n in names]
