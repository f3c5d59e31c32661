"""The Jupyter server extension. Installing lmcore turns it on for that environment's servers."""

from typing import Any

from lmcore.files import MAX_BYTES
from lmcore.progress import LABEL_PREFIX

WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"


def keep_stills(model: dict[str, Any], **_: Any) -> None:
    """Jupyter's pre-save hook: save each explorer as its still picture, and no progress bar.

    A saved widget outlives its kernel, and would reopen as "model not found". Other libraries'
    widgets, and notebooks that do not use lmcore, are left as they are.
    """
    notebook = model.get("content") if model.get("type") == "notebook" else None
    cells = (notebook or {}).get("cells", [])
    if not any("lmcore" in "".join(cell.get("source", "")) for cell in cells):
        return
    for cell in cells:
        for output in list(cell.get("outputs", [])):
            if WIDGET_VIEW not in (data := output.get("data", {})):
                continue
            label = "".join(data.get("text/plain", ""))
            if label.startswith(LABEL_PREFIX):
                cell["outputs"].remove(output)
            elif label.startswith("Explorer: ") and "text/html" in data:
                del data[WIDGET_VIEW]


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: Any) -> None:
    server.contents_manager.register_pre_save_hook(keep_stills)
    # An upload is one message, and Tornado drops one over 10 MiB without a word. A limit that the
    # server's owner has set stands.
    server.web_app.settings.setdefault("websocket_max_message_size", 2 * MAX_BYTES)
