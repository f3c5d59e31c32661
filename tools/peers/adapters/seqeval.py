"""seqeval's span scores."""

from typing import Any

from seqeval.metrics import classification_report
from seqeval.scheme import IOB2


def score_spans(gold: list[list[str]], predicted: list[list[str]], strict: bool) -> dict[str, Any]:
    options = {"mode": "strict", "scheme": IOB2} if strict else {}
    return classification_report(gold, predicted, output_dict=True, **options)
