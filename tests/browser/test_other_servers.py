"""Servers that `lmcore lab` did not start, with no set-up but installing lmcore beside them."""

import json
import os
import secrets
import shutil
import subprocess
import sys
from contextlib import contextmanager

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from lmcore.lab import WIDGET_VIEW

pytestmark = pytest.mark.browser
LMCORE_CELLS = [
    "from lmcore.explore import own_text, start\nstart.check_widgets()",
    "own_text(lambda corpus: f'It has {len(corpus.text)} characters.')",
]
THIRD_PARTY_CELLS = ["import ipywidgets\nipywidgets.IntSlider()"]
KERNEL = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}


def build_hub_settings(home, port, password, find_free_port):
    return {
        "JupyterHub": {
            "bind_url": f"http://127.0.0.1:{port}",
            "hub_bind_url": f"http://127.0.0.1:{find_free_port()}",
            "authenticator_class": "shared-password",
            "spawner_class": "simple",
        },
        "ConfigurableHTTPProxy": {"api_url": f"http://127.0.0.1:{find_free_port()}"},
        "SharedPasswordAuthenticator": {
            "user_password": password,
        },
        "Authenticator": {"allowed_users": ["kim"]},
        "SimpleLocalProcessSpawner": {"home_dir_template": str(home)},
        "Spawner": {"args": ["--allow-root"], "env_keep": ["PATH", "PYTHONPATH", "LMCORE_OFFLINE"]},
    }


@contextmanager
def run_server(kind, home):
    """A signed-in page, and the address under which the server shows notebooks."""
    from tools import browser

    port, secret = browser.find_free_port(), secrets.token_hex()
    env = {k: v for k, v in os.environ.items() if not k.startswith(("JUPYTER", "XDG_"))}
    env |= {"HOME": str(home), "JUPYTER_TOKEN": secret}
    env["PATH"] = os.pathsep.join([os.path.dirname(sys.executable), *os.get_exec_path()])
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={port}"]
    if kind == "jupyterhub":
        if not shutil.which("configurable-http-proxy", path=env["PATH"]):
            pytest.skip("JupyterHub needs its proxy: npm install -g configurable-http-proxy")
        settings = build_hub_settings(home, port, secret, browser.find_free_port)
        (home / "hub.json").write_text(json.dumps(settings))
        options = ["--config=hub.json"]
    # The first is for this test to drive the page. The others keep JupyterLab off the network.
    page = {"expose_app_in_browser": True}
    quiet = {"news_url": None, "check_for_updates_class": "jupyterlab.NeverCheckForUpdate"}
    apps = {"LabApp": page | quiet | {"extension_manager": "readonly"}, "JupyterNotebookApp": page}
    (home / ".jupyter").mkdir()
    (home / ".jupyter/jupyter_server_config.json").write_text(json.dumps(apps))
    root = f"http://127.0.0.1:{port}"
    with subprocess.Popen([sys.executable, "-m", kind, *options], cwd=home, env=env) as server:
        try:
            browser.wait_for_port(port, server)
            with browser.open_browser() as page:
                if kind == "jupyterhub":
                    while not page.goto(f"{root}/hub/login").ok:  # the proxy listens first
                        assert server.poll() is None
                        page.wait_for_timeout(500)
                    page.fill("[name=username]", "kim")
                    page.fill("[name=password]", secret)
                    page.keyboard.press("Enter")
                    page.wait_for_url(f"{root}/user/kim/lab**")
                    yield page, f"{root}/user/kim/lab/tree"
                else:
                    page.goto(f"{root}/login?token={secret}")
                    yield page, f"{root}/{'notebooks' if kind == 'notebook' else 'lab/tree'}"
        finally:
            server.terminate()


@pytest.mark.parametrize("kind", ["jupyterlab", "notebook", "jupyterhub"])
def test_server_extension_accepts_large_upload_and_saves_stills(kind, tmp_path):
    from playwright.sync_api import expect

    from tools import browser

    for name, sources in {"ours": LMCORE_CELLS, "theirs": THIRD_PARTY_CELLS}.items():
        notebook = new_notebook(cells=list(map(new_code_cell, sources)), metadata=KERNEL)
        nbformat.write(notebook, tmp_path / f"{name}.ipynb")
    expect.set_options(timeout=60_000)
    with run_server(kind, tmp_path) as (page, address):

        def visit(name):
            page.goto(f"{address}/{name}.ipynb?reset")
            browser.wait_for_kernel(page)

        visit("theirs")
        browser.run_all(page)
        expect(page.get_by_role("slider")).to_be_visible()
        browser.run_command(page, "docmanager:save")
        (slider,) = nbformat.read(tmp_path / "theirs.ipynb", 4).cells[0].outputs
        assert WIDGET_VIEW in slider.data

        visit("ours")
        browser.run_all(page)
        picker = browser.find_explorer(page, "Your own text")
        picker.locator("select").first.select_option(label="An uploaded file")
        with page.expect_file_chooser() as chooser:
            picker.get_by_role("button", name="Choose a file").click()
        text = b"The keeper kept a list.\n" * 500_000
        chooser.value.set_files({"name": "big.txt", "mimeType": "text/plain", "buffer": text})
        expect(picker).to_contain_text("It has 12000000 characters.")

        browser.run_command(page, "docmanager:save")
        page.evaluate("() => jupyterapp.serviceManager.sessions.shutdownAll()")
        visit("ours")
        expect(page.get_by_text("Run the cell to")).to_have_count(2)
        assert "model not found" not in page.inner_text("body")
