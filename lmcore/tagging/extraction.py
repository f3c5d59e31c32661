"""Assign ids to features, and find the features that fire at each token.

An attribute is computed once for each distinct word. Its values get codes from 1, and code 0 means
the edge of the sentence. A conjunction's key is a mixed-radix integer with one code in each digit.
"""

from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import accumulate, count, repeat

import numpy as np

from lmcore.tagging.features import (
    ATTRIBUTES,
    TEMPLATES,
    FeatureFunction,
    compute_attributes,
    expand_result,
)
from lmcore.text.interning import Interned, decode_ids
from lmcore.text.spans import rank_keys

# A matrix of tokens by features, in compressed sparse row form: (offsets, ids, values). Token n has
# the features ids[offsets[n]:offsets[n + 1]]. One unseen in training has the id -1 and the value 0.
SparseFeatures = tuple[np.ndarray, np.ndarray, np.ndarray]
MAX_DISTANCE = 2  # No template reads a word further from its position.


def _parse_term(term: str) -> tuple[str, int]:
    """Split a term such as "word[-1]" into its attribute and its relative position."""
    attribute, _, distance = term.partition("[")
    return attribute, int(distance[:-1] or 0)


class FeatureIndex:
    """The ids of the features seen in training: single terms, then functions, then conjunctions."""

    def __init__(
        self,
        templates: Iterable[str],
        functions: Mapping[str, FeatureFunction],
        positional: bool = True,
    ) -> None:
        self.positional = positional  # Whether the items of a list have separate features.
        self.templates, self.functions = list(templates), dict(functions)
        patterns = [pattern.split(" & ") for name in templates for pattern in TEMPLATES[name]]
        self._single_terms = [terms[0] for terms in patterns if len(terms) == 1]
        self._conjunctions = [terms for terms in patterns if len(terms) > 1]
        self._parsed_terms = {term: _parse_term(term) for terms in patterns for term in terms}
        used = {attribute for attribute, _ in self._parsed_terms.values()}
        self.codes: dict[str, dict[str, int]] = {name: {} for name in ATTRIBUTES if name in used}
        self.function_features: dict[str, int] = {}

    def set_keys(self, keys: np.ndarray) -> None:
        """Store the conjunctions' keys, in the order of their feature ids."""
        order = np.argsort(keys, kind="stable")
        self.keys = keys
        # The sentinel at the end is for a search that exceeds every key.
        self._sorted_keys = np.append(keys[order], np.iinfo(np.int64).max)
        self._key_order = np.append(order, -1)

    def _get_radix(self, term: str) -> int:
        attribute, _ = self._parsed_terms[term]
        return len(self.codes[attribute]) + 1

    @cached_property
    def _first_ids(self) -> list[int]:
        """The first feature id of each single term, and then of the feature functions."""
        return [0, *accumulate(map(self._get_radix, self._single_terms))]

    def __len__(self) -> int:
        return self._first_ids[-1] + len(self.function_features) + len(self.keys)

    def _encode_terms(self, text: Interned, learn: bool) -> dict[str, np.ndarray]:
        """Return each term's code at each token, which is -1 for an unseen value."""
        word_codes = {attribute: np.zeros(1, np.int32) for attribute in self.codes}
        for attribute, values in zip(ATTRIBUTES, zip(*map(compute_attributes, text.types))):
            if (codes := self.codes.get(attribute)) is not None:
                if learn:
                    codes.update(zip(dict.fromkeys(values), count(1)))
                word_codes[attribute] = np.array([0, *map(codes.get, values, repeat(-1))], np.int32)
        padded_ids = np.insert(text.ids + np.intp(1), text.offsets.repeat(MAX_DISTANCE), 0)
        positions = np.flatnonzero(padded_ids)
        distances = {distance for _, distance in self._parsed_terms.values()}
        neighbour_ids = {distance: padded_ids[positions + distance] for distance in distances}
        return {
            term: word_codes[attribute].take(neighbour_ids[distance])
            for term, (attribute, distance) in self._parsed_terms.items()
        }

    def _encode_conjunctions(self, codes: dict[str, np.ndarray], learn: bool) -> list[np.ndarray]:
        """Return, for each conjunction, each token's index in `keys`, or -1 if it has none."""
        columns, new_keys = [], np.zeros(0, np.int64)
        for slot, terms in enumerate(self._conjunctions):
            keys = codes[terms[0]].astype(np.int64)
            for term in terms[1:]:
                keys = np.where(codes[term] < 0, -1, keys * self._get_radix(term) + codes[term])
            # A key stays negative once one of its codes is -1, so it matches no stored key.
            keys, inverse = rank_keys(keys * len(self._conjunctions) + slot)
            if learn:
                indices = len(new_keys) + np.arange(len(keys))
                new_keys = np.append(new_keys, keys)
            else:
                ranks = np.searchsorted(self._sorted_keys, keys)
                indices = np.where(self._sorted_keys[ranks] == keys, self._key_order[ranks], -1)
            columns.append(indices.astype(np.int32)[inverse])
        if learn:
            self.set_keys(new_keys)
        return columns

    def extract_features(self, text: Interned, learn: bool = False) -> SparseFeatures:
        """Return the features of each token. With `learn`, an empty index assigns their ids."""
        token_count = len(text.ids)
        token_indices, function_ids, function_values = self._call_functions(text, learn)
        codes = self._encode_terms(text, learn)
        columns = [codes[term] for term in self._single_terms]
        columns += self._encode_conjunctions(codes, learn)
        *first_ids, first_function_id = self._first_ids
        first_ids += [first_function_id + len(self.function_features)] * len(self._conjunctions)
        for column, first_id in zip(columns, first_ids):
            np.add(column, first_id, out=column, where=column >= 0)
        offsets = np.arange(token_count + 1) * len(columns)
        ids = np.array(columns, np.int32).T.ravel()
        values = (ids >= 0).astype(np.float32)
        if len(function_ids):
            row_ends = offsets[token_indices + 1]
            ids = np.insert(ids, row_ends, first_function_id + function_ids)
            values = np.insert(values, row_ends, function_values)
            offsets += np.searchsorted(token_indices, np.arange(token_count + 1))
        return offsets, ids, values

    def _call_functions(self, text: Interned, learn: bool) -> tuple[np.ndarray, ...]:
        """Return the token index, the id and the value of each feature that a function yields."""
        token_indices, ids, values = [], [], []
        ids_by_feature = self.function_features
        for start, words in zip(text.offsets, decode_ids(*text) if self.functions else []):
            for i in range(len(words)):
                for name, function in self.functions.items():
                    for feature, value in expand_result(name, function(words, i), self.positional):
                        if learn or feature in ids_by_feature:
                            token_indices.append(start + i)
                            ids.append(ids_by_feature.setdefault(feature, len(ids_by_feature)))
                            values.append(value)
        return np.array(token_indices), np.array(ids), np.array(values)

    def get_names(self, ids: Iterable[int]) -> list[str]:
        """Return the features' names, such as ``suffix2=ed`` and ``word[-1]=in & shape=Xx``."""
        values = {attribute: ["(edge)", *codes] for attribute, codes in self.codes.items()}
        function_features = list(self.function_features)

        def format_name(feature_id: int) -> str:
            slot = int(np.searchsorted(self._first_ids, feature_id, "right")) - 1
            key = feature_id - self._first_ids[slot]
            if slot < len(self._single_terms):
                terms = [self._single_terms[slot]]
            elif key < len(function_features):
                return function_features[key]
            else:
                stored_key = int(self.keys[key - len(function_features)])
                key, slot = divmod(stored_key, len(self._conjunctions))
                terms = self._conjunctions[slot]
            if terms == ["bias"]:
                return "bias"
            codes = np.unravel_index(key, list(map(self._get_radix, terms)))
            return " & ".join(
                f"{term}={values[self._parsed_terms[term][0]][code]}"
                for term, code in zip(terms, codes)
            )

        return [format_name(int(feature_id)) for feature_id in ids]
