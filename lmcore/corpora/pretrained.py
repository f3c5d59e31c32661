"""Load a pretrained model by its catalogue name, or from a directory."""

import os
from pathlib import Path
from reprlib import repr as brief

from lmcore.corpora.model_catalogue import MODELS
from lmcore.corpora.store import locate_file
from lmcore.errors import InputError, ShapeError
from lmcore.files import PathLike
from lmcore.transformer.checkpoint import FILE_NAMES, read_checkpoint
from lmcore.transformer.gpt2 import GPT2


def load_gpt2(source: PathLike = "distilgpt2") -> GPT2:
    """Load a GPT-2 model that is on this computer. This never downloads.

    Parameters
    ----------
    source : str or path
        "distilgpt2" or "gpt2", after ``lmcore data fetch`` of that name. Any other string, or a
        `Path`, is a directory with config.json, tokenizer.json and model.safetensors.

    Returns
    -------
    GPT2
        The model, with its tokenizer.

    Raises
    ------
    CorpusUnavailable
        If the named model has not been fetched. The message gives the command.
    InputError
        If a file is missing, damaged, or describes another architecture.

    Examples
    --------
    >>> load_gpt2("distilgpt2").parameter_count  # doctest: +SKIP
    81912576
    """
    if not isinstance(source, str | os.PathLike):
        raise ShapeError(f"source must be a model's name or a path, but it is {brief(source)}.")
    if isinstance(source, str) and source in MODELS:
        name, paths = (
            source,
            [locate_file(source, f, may_download=False) for f in MODELS[source].files],
        )
    else:
        directory = Path(os.path.expanduser(source))
        name, paths = directory.absolute().name, [directory / name for name in FILE_NAMES]
        if not os.path.isdir(directory):
            raise InputError(
                f"source must be {', '.join(map(repr, MODELS))} or a directory with "
                f"{', '.join(FILE_NAMES)}, but it is {str(source)[:300]!r}."
            )
        if missing := [path.name for path in paths if not path.is_file()]:
            raise InputError(
                f"{directory} has no {' or '.join(missing)}. It needs {', '.join(FILE_NAMES)}. "
                "A .bin or .pt checkpoint is a pickle, which can run code, and is never loaded."
            )
    config_path, tokenizer_path, weights_path = paths
    return read_checkpoint(config_path, tokenizer_path, weights_path, name)
