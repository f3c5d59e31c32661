"""Turn an explorer's recording into its HTML controls, and a script that holds its frames."""

import gzip
import json
from base64 import b64encode
from hashlib import sha256
from typing import Any

from turbohtml import Element, parse_fragment

from lmcore.commands.handouts.pages import Page
from lmcore.commands.handouts.templating import render_template


def render_explorer(data: dict[str, Any], page: Page, files: dict[str, bytes]) -> Element:
    """Return the controls and opening picture of the recording `data`, and add it to `files`."""
    # A page opened from file:// can load a script, but cannot fetch JSON.
    compressed = gzip.compress(json.dumps(data, separators=(",", ":")).encode(), mtime=0)
    path = f"_frames/{sha256(compressed).hexdigest()[:16]}.js"
    files[path] = b'document.currentScript.recording = "%s";\n' % b64encode(compressed)
    opening_frame = data["frames"][0]
    markup = render_template(
        "explorer.html",
        **data,
        frame=opening_frame,
        picture=data["pictures"][opening_frame["picture"]],
        frames_url=page.get_url(path),
        notebook_url=page.get_url(page.download_path),
    )
    return parse_fragment(markup)
