"""Explorers for document search: tf-idf, and the parameters of BM25."""

from collections.abc import Mapping
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np

from lmcore.corpora import Corpus
from lmcore.errors import InputError
from lmcore.explore import kit
from lmcore.explore.kit import Axis, Chart, Explorer, explorer, stack
from lmcore.explore.vector_semantics.documents import Documents
from lmcore.explore.vector_semantics.words import truncate_text
from lmcore.table import Cell, Table, number
from lmcore.vectors import TfIdf
from lmcore.vectors.bm25 import BM25, compute_bm25_tf, rank_by_bm25
from lmcore.vectors.tfidf import VARIANTS, Hit

COLOURS = [colour for colour in kit.PALETTE if colour != kit.YELLOW]
NO_MATCH = "No match: each of these words is in every document, or in none."
MAX_PLOTTED_COUNT = 30


def _find_top_terms(index: TfIdf) -> list[str]:
    """Return each document's term of highest tf-idf weight."""
    rows = index.weights.matrix.argmax(axis=0).ravel()
    return list(dict.fromkeys(index.weights.words[row] for row in rows))


def _choose_query(index: TfIdf, corpus: Corpus, example: str | None, default: str) -> str:
    """Return the example, the default if the index matches it, or else two of its top terms."""

    def has_match(query: str) -> bool:
        terms = corpus.tokenize(query, lower=True)
        return all(term in index.counts for term in terms) and bool(index.search(terms, 1))

    candidates = map(" ".join, pairwise([*_find_top_terms(index), index.counts.words[0]]))
    return kit.example(example, default, candidates, has_match)


def _assign_colours(terms: list[str]) -> dict[str, str]:
    if not 1 <= len(set(terms)) <= len(COLOURS):
        raise InputError(f"Type a query of 1 to {len(COLOURS)} different words.")
    return dict(zip(dict.fromkeys(terms), COLOURS))


def _render_ranking(
    hits: list[Hit], colours: Mapping[str, str], heading: str, score_name: str, width: int
) -> Any:
    """Render each hit's score as a bar of at most `width` pixels, split by query term."""
    segment = (
        '<span title="{}" style="display:inline-block;vertical-align:middle;height:18px;'
        'width:{:.1f}px;background:{}"></span>'
    )
    rows, data_rows = [], []
    for hit in hits:
        bar = kit.join(
            kit.html(segment, f"{share:.4f}", width * share / hits[0].score, colours[term])
            for term, share in hit.shares.items()
        )
        rows.append([truncate_text(hit.document, 30), number(hit.score, ".4f"), bar])
        data_rows.append([hit.document, hit.score, *(hit.shares.get(term, 0) for term in colours)])
    return kit.with_numbers(
        Table([heading, score_name, "each term's share"], rows),
        Table([heading, score_name, *(f"share of {term}" for term in colours)], data_rows),
    )


@explorer
def search(documents: Documents, corpus: Corpus, example: str | None = None) -> Explorer:
    """The best matches for a query, with each term's share of each score."""
    get_index = cache(lambda tf: TfIdf(tf).fit(documents))

    def render_picture(query: str, tf: str) -> Any:
        index, terms = get_index(tf), corpus.tokenize(query, lower=True)
        colours, weights = _assign_colours(terms), index.compute_query_weights(terms)
        term_chips = [
            kit.chip(term, colours[term], Cell(f"weight {weights[term]:.2f}", weights[term]), 0.5)
            if weights.get(term)
            else kit.chip(term, kit.GREY, "idf 0" if term in weights else "unknown")
            for term in colours
        ]
        legend = kit.chips(term_chips, ("term", "weight"))
        if not (hits := index.search(terms, 4)):
            return stack(legend, kit.message(NO_MATCH))
        ranking = _render_ranking(hits, colours, f"best matches in {corpus.title}", "cosine", 380)
        return stack(legend, ranking, index.explain(terms, hits[0].document))

    default_index = get_index("1+log")

    def is_known(query: str) -> bool:
        return all(term in default_index.counts for term in corpus.tokenize(query, lower=True))

    query = _choose_query(default_index, corpus, example, "a pound of flesh")
    queries = filter(is_known, ["serpent of the Nile", "good sweet love", "doctor", "physician"])
    return Explorer(
        "Search by tf-idf",
        render_picture,
        query=kit.textbox("Query", query, wide=False),
        tf=kit.choice("tf", VARIANTS, "1+log"),
        presets={text: {"query": text} for text in queries},
    )


def _plot_saturation(k1: float, b: float) -> Chart:
    counts = np.arange(1, MAX_PLOTTED_COUNT + 1)
    x_axis, y_axis = Axis("count of the term"), Axis("tf", limits=(0, 1.1 * (k1 + 1)))
    chart = Chart("BM25's term frequency", x_axis, y_axis, 380, 300)
    for label, relative_length, colour in [
        ("short (× ½)", 0.5, kit.INK),
        ("average", 1, kit.GREY),
        ("long (× 2)", 2, kit.RED),
    ]:
        chart.line(counts, compute_bm25_tf(counts, relative_length, k1, b), label, colour)
    return chart


@explorer
def tune_bm25(documents: Documents, corpus: Corpus, example: str | None = None) -> Explorer:
    """Show how k1 and b change BM25's term frequency, and the ranking for a query."""
    tfidf_index, index = TfIdf().fit(documents), BM25().fit(documents)

    def render_picture(query: str, k1: float, b: float) -> Any:
        terms = corpus.tokenize(query, lower=True)
        colours = _assign_colours(terms)
        term_chips = [
            kit.chip(term, colour, strength=0.5)
            if term in index.counts
            else kit.chip(term, kit.GREY, "unknown")
            for term, colour in colours.items()
        ]
        ranking = kit.message(NO_MATCH)
        if hits := rank_by_bm25(index.counts, index.relative_lengths, terms, k1, b, 6):
            ranking = _render_ranking(hits, colours, corpus.title, "BM25", 120)
        return kit.beside(_plot_saturation(k1, b), stack(kit.chips(term_chips), ranking))

    query = _choose_query(tfidf_index, corpus, example, "rome ghost")
    return Explorer(
        "Search by BM25",
        render_picture,
        query=kit.textbox("Query", query),
        k1=kit.scale("Saturation, k₁", [0, 0.5, 1.2, 2, 5, 10, 100], index.k1),
        b=kit.slider("Length, b", index.b, 0.0, 1.0, 0.05),
        presets={
            "Presence only": {"k1": 0},
            "Nearly raw counts": {"k1": 100},
            "Ignore length": {"b": 0.0},
        },
    )
