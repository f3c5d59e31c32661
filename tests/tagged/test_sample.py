from collections import Counter
from importlib.resources import files
from itertools import pairwise

import pytest

from lmcore.corpora.tagged import parse_tagged

TEXT = (files("lmcore.corpora") / "sample_tagged.tsv").read_text(encoding="utf-8")
UPOS = parse_tagged(TEXT, "sample", tag_column=1)
ENTITIES = parse_tagged(TEXT, "sample")
TYPES = {"PER", "LOC", "ORG", "GPE"}


def get_tags(word, sentences):
    return {tag for sentence in sentences for w, tag in sentence if w.lower() == word}


def test_sample_states_provenance():
    assert TEXT.startswith("#") and "model-written and model-labelled" in TEXT.splitlines()[0]


def test_sample_has_distinct_complete_sentences():
    sentences = [tuple(word.lower() for word, _ in sentence) for sentence in UPOS]
    assert len(set(sentences)) == len(sentences) >= 350
    assert all(5 <= len(words) <= 25 and words[-1] in ".?!" for words in sentences)


def test_sample_uses_universal_tags_except_x():
    universal = "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB"
    assert {tag for sentence in UPOS for _, tag in sentence} == set(universal.split())


def test_entities_are_strict_bio():
    for sentence in ENTITIES:
        for before, tag in pairwise(["O", *(tag for _, tag in sentence)]):
            assert tag == "O" or (tag[:2] in ("B-", "I-") and tag[2:] in TYPES), sentence
            assert tag[0] != "I" or before[2:] == tag[2:], sentence


def test_sample_entities_are_proper_nouns():
    for parts, entities in zip(UPOS, ENTITIES):
        for (word, part), (_, entity) in zip(parts, entities):
            assert entity == "O" or (word[0].isupper() and part in ("PROPN", "ADJ")), word


@pytest.mark.parametrize(("sentences", "min_count"), [(ENTITIES, 70), (ENTITIES[9::10], 5)])
def test_every_entity_type_is_common_in_the_whole_and_in_each_tenth_sentence(sentences, min_count):
    counts = Counter(tag for sentence in sentences for _, tag in sentence)
    assert min(counts[f"B-{entity_type}"] for entity_type in TYPES) >= min_count


def test_sample_covers_each_tag_of_ambiguous_words():
    assert get_tags("will", UPOS) == {"AUX", "NOUN", "PROPN"}
    assert get_tags("back", UPOS) == {"ADJ", "ADV", "NOUN", "VERB"}
    assert get_tags("bill", UPOS) == {"NOUN", "PROPN", "VERB"}
    assert get_tags("book", UPOS) == {"NOUN", "VERB"}
    assert get_tags("can", UPOS) == {"AUX", "NOUN"}
    assert get_tags("that", UPOS) == {"ADV", "DET", "PRON", "SCONJ"}
    assert get_tags("washington", ENTITIES) >= {"B-GPE", "B-PER"}
    assert get_tags("jordan", ENTITIES) == {"B-GPE", "B-LOC", "B-PER"}
