"""Shannon's guessing game: the reader against some models of letters."""

from collections.abc import Mapping
from string import ascii_lowercase
from typing import Any

import numpy as np

from lmcore.corpora import Corpus
from lmcore.errors import InputError
from lmcore.explore import kit
from lmcore.explore.kit import Explorer, chip, explorer, note, stack
from lmcore.ngram import NgramModel
from lmcore.table import Table, round_cell
from lmcore.text import BOS, tokenize

ALPHABET = " " + ascii_lowercase
PUZZLES = [  # (visible prefix, text to guess)
    ("the old ", "man was afraid of the dark"),
    ("she put ", "the kettle on to boil"),
    ("there is ", "nothing left to eat"),
    ("we missed ", "the last train home"),
    ("please ", "remember to feed the cat"),
]


def in_letters(corpus: Corpus) -> list[list[str]]:
    """Each sentence as a list of the letters a to z, with a space between words."""
    sentences = [list(" ".join(tokenize(" ".join(s), "letters"))) for s in corpus.sentences]
    if (sentence_count := sum(map(bool, sentences))) < 10:
        raise InputError(
            "The guessing game is in English, so it needs ten sentences or more in the letters "
            f"a to z, and {corpus.title} has {sentence_count}. "
            "The rest of the lesson takes any language."
        )
    return sentences


def score_guesses(answer: str, keys: str) -> tuple[list[int], str]:
    """Return each solved letter's guess count, and the wrong guesses at the next letter."""
    guesses: list[int] = []
    wrong_guesses = ""
    for key in keys.lower():
        if len(guesses) == len(answer) or key not in ALPHABET or key in wrong_guesses:
            continue
        if key == answer[len(guesses)]:
            guesses.append(len(wrong_guesses) + 1)
            wrong_guesses = ""
        else:
            wrong_guesses += key
    return guesses, wrong_guesses


def simulate_keystrokes(model: NgramModel, prefix: str, answer: str) -> str:
    """Return the model's keystrokes: the letters by probability, up to each correct one."""
    keys = ""
    for i, letter in enumerate(answer):
        p = model.distribution([BOS, *prefix, *answer[:i]])
        ranked = "".join(sorted(ALPHABET, key=lambda guess: -p.get(guess, 0)))
        keys += ranked[: ranked.index(letter) + 1]
    return keys


def _choose_colour(guesses: int) -> str:
    return kit.BLUE if guesses == 1 else kit.ORANGE if guesses <= 5 else kit.RED


@explorer
def shannon_game(models: Mapping[str, NgramModel], name: str) -> Explorer:
    """Guess each letter until it is right. The box of keys typed so far is the whole state."""
    model_keystrokes = [
        {label: simulate_keystrokes(m, *pair) for label, m in models.items()} for pair in PUZZLES
    ]

    best_model_label = list(models)[-1]

    def render_picture(keys: str, puzzle: int, watch: bool) -> Any:
        prefix, answer = PUZZLES[puzzle - 1]
        guess_counts, wrong_guesses = score_guesses(
            answer, model_keystrokes[puzzle - 1][best_model_label] if watch else keys
        )
        row = [chip(letter, kit.GREY, "\xa0", 0.12) for letter in prefix]
        row += [chip(letter, _choose_colour(n), n) for letter, n in zip(answer, guess_counts)]
        if len(guess_counts) == len(answer):
            prompt = note(
                "{}",
                f"Those are the {best_model_label}'s guesses."
                if watch
                else "That is the whole sentence.",
            )
        else:
            row.append(chip("?", kit.YELLOW, "\xa0", 0.6))
            wrong_text = " ".join(wrong_guesses.replace(" ", "␣"))
            advice = "Guess the next letter or space: type it at the end of the box."
            prompt = note("It is not: {}", wrong_text) if wrong_guesses else note(advice)
        players = {} if watch else {"you": guess_counts}
        for label, typed in model_keystrokes[puzzle - 1].items():
            players[label] = score_guesses(answer, typed)[0][: len(guess_counts)]
        rows = [
            [
                player,
                " ".join(map(str, n[-12:])),
                n.count(1),
                round_cell(np.mean(n), 2) if n else None,
            ]
            for player, n in players.items()
        ]
        columns = ["player", "guesses, latest letters", "right first time", "average guesses"]
        return stack(
            kit.chips(row, ("letter", "guesses")),
            prompt,
            Table(columns, rows, f"Models trained on {name}"),
        )

    initial_values = {"keys": "", "watch": False}

    def build_actions(puzzle: int, **_: Any) -> dict[str, dict[str, Any]]:
        next_puzzle = puzzle % len(PUZZLES) + 1
        return {
            "New sentence": initial_values | {"puzzle": next_puzzle},
            "Clear guesses": initial_values,
        }

    return Explorer(
        "The Shannon game",
        render_picture,
        keys=kit.textbox("Your guesses, right and wrong", "wman ", append=True),
        puzzle=kit.choice("Sentence", range(1, len(PUZZLES) + 1)),
        watch=kit.toggle(f"Let the {best_model_label} play"),
        actions=build_actions,
        resets={"puzzle": initial_values, "keys": {"watch": False}},
    )
