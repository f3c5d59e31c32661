"""The lesson's inputs: the pretrained model with its download button, and the text's split."""

from weakref import WeakValueDictionary

import ipywidgets as widgets
from IPython.display import display

from lmcore.corpora import Corpus, CorpusUnavailable, fetch
from lmcore.corpora.model_catalogue import MODELS
from lmcore.corpora.pretrained import load_gpt2
from lmcore.errors import InputError
from lmcore.explore import kit
from lmcore.explore.kit.frame import Live, create_button, create_row
from lmcore.explore.kit.lifetime import bind_weakly
from lmcore.table import Html
from lmcore.transformer import GPT2

TEST_LENGTH = 2200  # characters
MAX_TEST_BYTES = 2400  # GPT-2 takes up to one token a byte, in a script that it rarely saw.
MAX_TRAINING_LENGTH = 1_500_000  # characters
_loaded_models: WeakValueDictionary[str, GPT2] = WeakValueDictionary()


class ModelCard(Live):
    """A catalogue model's size and licence, and a button that downloads it."""

    def __init__(self, name: str, error: InputError) -> None:
        self.name, entry = name, MODELS[name]
        self._card = _render_card(
            name,
            "Without it, the n-gram model runs on a tokenizer of its own, so its figures differ "
            "from those in the text.",
        )
        self._status = widgets.HTML(kit.message(str(error)))
        self._progress = widgets.Output()
        label = f"Download {name} ({entry.megabytes:.0f} MB)"
        self.button = create_button(label, bind_weakly(self.download_model), button_style="primary")
        parts = [widgets.HTML(self._card), self._status, create_row([self.button]), self._progress]
        super().__init__("The pretrained model", parts)

    def download_model(self) -> None:
        """Fetch the model, and display the outcome."""
        self._status.value, self.button.disabled = kit.message("Downloading…", kit.GREY), True
        status = kit.message("The download stopped. Press the button to start again.")
        with self._progress:
            try:
                fetch(self.name)
                advice = "Downloaded. Choose <b>Run ▸ Run All Cells</b> to see the whole lesson."
                status = kit.message(kit.html(advice), kit.GREEN)
            except InputError as error:
                status = kit.message(str(error))
            except KeyboardInterrupt:
                pass
        self._status.value, self.button.disabled = status, False

    def still(self) -> Html:
        return kit.stack(self._card, Html(self._status.value))


def _render_card(name: str, details: str) -> Html:
    entry = MODELS[name]
    template = "<b>{}</b> <code>{}</code>, {:.0f} MB<br>{}. Licence: {}.<br>{}"
    values = entry.title, name, entry.megabytes, entry.citation, entry.licence, details
    return kit.message(kit.html(template, *values), kit.SKY)


def load_lesson_model(name: str) -> GPT2 | None:
    """Call `load_gpt2`, and display the model's card.

    Parameters
    ----------
    name : str
        "distilgpt2", "gpt2", or a directory.

    Returns
    -------
    GPT2 or None
        None if a catalogue model is missing or damaged. Its card then has a download button.
    """
    if name not in MODELS:
        return load_gpt2(name)
    try:
        # Explorers reference the previous run's model, so a second copy would double the memory.
        gpt = _loaded_models[name] = _loaded_models.get(name) or load_gpt2(name)
    except InputError as error:
        display(ModelCard(name, error))
        return None
    card = _render_card(name, f"{repr(gpt).removeprefix(f'{name}: ')}.")
    display({"text/plain": repr(gpt), "text/html": card}, raw=True)
    return gpt


def require_model(gpt: GPT2 | None) -> GPT2:
    """Return `gpt`, or raise an error that an explorer displays as advice."""
    if gpt is None:
        raise CorpusUnavailable(f"This needs the pretrained model. {describe_download()}")
    return gpt


def describe_download() -> str:
    """Say how to get the lesson's model."""
    return (
        f"Press the Download button at the top of the lesson ({MODELS['distilgpt2'].megabytes:.0f} "
        "MB), or run `lmcore data fetch distilgpt2` in a terminal. Then run all cells again."
    )


def split_corpus(corpus: Corpus) -> tuple[list[str], str]:
    """Split a corpus into training documents and a short test text.

    Parameters
    ----------
    corpus : Corpus
        Its last document is held out. If that is very short, or is over half of the corpus, the
        last tenth of the text is held out instead.

    Returns
    -------
    train : list of str
        The other documents, up to 1,500,000 characters in all.
    test : str
        The start of the held-out text: at most 2,200 characters and 2,400 bytes.

    Raises
    ------
    InputError
        If the corpus has fewer than 50 characters.
    """
    *documents, held_out = corpus.documents.values()
    if (length := len(corpus.text)) < 50:
        raise InputError(f"{corpus.title} has {length} characters, and this needs at least 50.")
    if not TEST_LENGTH <= len(held_out) <= length / 2:
        documents, held_out = [corpus.text[: -length // 10]], corpus.text[-length // 10 :]
    train, remaining = [], MAX_TRAINING_LENGTH
    for document in documents:
        if remaining > 0:
            train.append(document[:remaining])
        remaining -= len(document)
    data = held_out[:TEST_LENGTH].encode("utf-8", "replace")[:MAX_TEST_BYTES]
    return train, data.decode("utf-8", "ignore")
