"""JupyterLab's settings, style sheet and slide extension under ``lmcore lab``."""

import json
from pathlib import Path

_SETTING_OVERRIDES = {
    "@jupyterlab/apputils-extension:notification": {"fetchNews": "false", "checkForUpdates": False},
    # A widget callback can be interrupted only if it runs on the kernel's main thread.
    "@jupyterlab/apputils-extension:kernels-settings": {"commsOverSubshells": "disabled"},
}
_EXTENSION_DIRECTORY = Path(__file__).with_name("labextensions")
_APP_CONFIG = {"LabApp": {"extra_labextensions_path": [str(_EXTENSION_DIRECTORY)]}}


def build_settings_files() -> dict[str, str]:
    """Map each path in a Jupyter configuration directory to the text of that file."""
    return {
        "labconfig/default_setting_overrides.json": json.dumps(_SETTING_OVERRIDES, indent=2),
        "jupyter_lab_config.json": json.dumps(_APP_CONFIG, indent=2),
        "custom/custom.css": Path(__file__).with_suffix(".css").read_text(encoding="utf-8"),
    }


def reset_deck_settings(config_directory: Path) -> None:
    """Delete jupyterlab-deck's saved settings, so that the start page does not open as slides."""
    deck_directory = config_directory / "lab/user-settings/@deathbeds/jupyterlab-deck"
    (deck_directory / "plugin.jupyterlab-settings").unlink(missing_ok=True)
