"""Create the peers' virtual environments, and call functions in them."""

import json
import os
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

PYTHON_VERSION = "3.12"
REPOSITORY_ROOT = Path(__file__).parents[2]
ENVIRONMENTS_DIRECTORY = REPOSITORY_ROOT / ".peers"
REQUIREMENTS_DIRECTORY = Path(__file__).with_name("requirements")
STANDARD_ENVIRONMENTS = ["default", "tokenizers1"]


class PeerNotInstalledError(FileNotFoundError):
    """The requested environment does not exist."""


def _get_python_path(environment: str) -> Path:
    return ENVIRONMENTS_DIRECTORY / environment / "bin" / "python"


def _create_environment(environment: str) -> None:
    directory, variables = ENVIRONMENTS_DIRECTORY / environment, dict(os.environ)
    executable = shutil.which(f"python{PYTHON_VERSION}")
    if executable:  # A pyenv shim would otherwise follow .python-version, and fail.
        variables["PYENV_VERSION"] = PYTHON_VERSION
    if shutil.which("uv"):
        command = ["uv", "venv", "--clear", "--seed", "--no-project", "--python", PYTHON_VERSION]
    elif executable:
        command = [executable, "-m", "venv", "--clear"]
    else:
        raise SystemExit(f"Neither uv nor python{PYTHON_VERSION} is on PATH. Install one of them.")
    subprocess.run([*command, directory], check=True, env=variables)


def _build_lmplz(python: Path) -> None:
    """Compile lmplz, which the kenlm package does not install, into the directory of python."""
    with TemporaryDirectory() as directory:
        download = ["download", "--quiet", "--no-deps", "--no-binary", "kenlm", "kenlm"]
        subprocess.run([python, "-m", "pip", *download, "--dest", directory], check=True)
        [archive] = Path(directory).glob("*.tar.gz")
        shutil.unpack_archive(archive, directory, filter="data")
        source = Path(directory, archive.name.removesuffix(".tar.gz"))
        build = Path(directory, "build")
        subprocess.run(["cmake", "-S", source, "-B", build], check=True)
        subprocess.run(["cmake", "--build", build, "--target", "lmplz", "-j", "1"], check=True)
        shutil.copy(build / "bin" / "lmplz", python.parent)


def install_environment(environment: str) -> None:
    """Create or upgrade the environment that ``requirements/<environment>.txt`` describes."""
    python = _get_python_path(environment)
    if not (python.exists() and python.with_name("pip").exists()):
        _create_environment(environment)
    requirements = REQUIREMENTS_DIRECTORY / f"{environment}.txt"
    install = ["install", "--quiet", "--no-compile", "--upgrade", "--requirement", requirements]
    subprocess.run([python, "-m", "pip", *install], check=True)
    if environment == "default" and not python.with_name("lmplz").exists():
        _build_lmplz(python)


def encode_argument(value: Any) -> Any:
    """Convert a path or a NumPy value for ``json.dumps``."""
    if isinstance(value, Path):
        return str(value.absolute())
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    raise TypeError(f"An argument has type {type(value).__name__}. Pass JSON, a Path or an array.")


def call_in_environment(environment: str, function: str, arguments: dict[str, Any]) -> Any:
    """Call a function in a new process of a peers' environment.

    Parameters
    ----------
    environment : str
        The name of a file in ``requirements/``, without its suffix.
    function : str
        The function's dotted name, importable from the repository root.
    arguments : dict
        Keyword arguments. A path arrives as a string, and an array as nested lists.

    Returns
    -------
    object
        The return value, after a round trip through JSON.

    Raises
    ------
    PeerNotInstalledError
        If the environment does not exist.
    subprocess.CalledProcessError
        If the function raises. Its traceback is on standard error.

    Examples
    --------
    >>> call_in_environment("default", "platform.python_version_tuple", {})[:2]  # doctest: +SKIP
    ['3', '12']
    """
    python = _get_python_path(environment)
    if not python.exists():
        raise PeerNotInstalledError(f"Run `python -m tools.peers install {environment}` first.")
    with TemporaryDirectory() as directory:
        input_path, output_path = Path(directory, "input.json"), Path(directory, "output.json")
        input_path.write_text(json.dumps(arguments, default=encode_argument))
        # -E ignores PYTHONPATH, which could name packages built for another Python version.
        command = [python, "-E", "-m", "tools.peers.worker", function, input_path, output_path]
        subprocess.run(command, check=True, cwd=REPOSITORY_ROOT)
        return json.loads(output_path.read_text())
