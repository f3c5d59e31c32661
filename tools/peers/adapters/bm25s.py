"""bm25s's document scores."""

import bm25s


def score_documents(
    documents: list[list[str]], queries: list[list[str]], k1: float, b: float
) -> list[list[float]]:
    """Return each query's score for every document, by the ATIRE variant: idf is ln(D / df)."""
    index = bm25s.BM25(k1=k1, b=b, method="atire", dtype="float64")
    index.index(documents, show_progress=False)
    return [index.get_scores(query).tolist() for query in queries]
