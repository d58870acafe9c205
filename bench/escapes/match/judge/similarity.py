"""TF-IDF. It chooses what a judge or a person is shown, and never decides a catch."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence

# `parseHTTPHeader` and `parse_http_header` hold the same three words.
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\x00-\x7f]+")
_STEM = 6


class Similarity:
    def __init__(self, texts: Sequence[str]) -> None:
        counts = [_terms(text) for text in texts]
        spread = Counter(term for each in counts for term in each)
        self._size = len(texts)
        self._rarity = {term: math.log((1 + len(texts)) / count) for term, count in spread.items()}
        self._holders: dict[str, list[tuple[int, float]]] = defaultdict(list)
        for index, each in enumerate(counts):
            weights = self._weights(each)
            length = math.hypot(*weights.values())
            for term, weight in weights.items():
                self._holders[term].append((index, weight / length))

    def ranking(self, query: str) -> list[int]:
        """The index of every text, the most similar first. Of equals, the earlier comes first."""
        scores = [0.0] * self._size
        for term, weight in self._weights(_terms(query)).items():
            for index, share in self._holders[term]:
                scores[index] += weight * share
        return sorted(range(self._size), key=lambda index: -scores[index])

    def _weights(self, counts: Counter[str]) -> dict[str, float]:
        known = ((term, count) for term, count in counts.items() if term in self._rarity)
        return {term: (1 + math.log(count)) * self._rarity[term] for term, count in known}


def _terms(text: str) -> Counter[str]:
    return Counter(word.lower()[:_STEM] for word in _WORD.findall(text))
