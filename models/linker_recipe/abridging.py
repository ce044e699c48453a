"""Abridge WordNet 3.0 to the linker's dictionary: python models/linker_recipe/abridging.py WORDNET"""

import gzip
import json
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

OUT = Path(__file__).parents[1] / "linker"
PARTS = {"n": "noun", "v": "verb", "a": "adj"}
MOST_SENSES = {"n": 5, "v": 3, "a": 3}
POINTERS = ("@", "+&\\=^", "!")
"""WordNet's marks for broader, related and opposite senses."""
EVERYDAY = re.compile(r"[a-z]{2,}([_-][a-z]+)?")
PLACES = 15
"""The one topic in which nouns with a capital are kept."""
LONGEST_DEFINITION = 16


@dataclass
class Synset:
    topic: int
    words: list[str]
    pointers: list[tuple[str, str]]
    definition: str


def _lines(file: Path) -> Iterator[str]:
    """Without the licence, whose lines are indented."""
    return (line for line in file.read_text("utf-8").splitlines() if not line.startswith(" "))


def _synsets(wordnet: Path) -> Iterator[tuple[str, Synset]]:
    for part, name in PARTS.items():
        for line in _lines(wordnet / f"data.{name}"):
            fields, gloss = line.split(" | ", 1)
            offset, topic, _, count, *rest = fields.split()
            end = 2 * int(count, 16)
            marks = rest[end + 1 : end + 1 + 4 * int(rest[end])]
            pointers = [(marks[n], marks[n + 2].replace("s", "a") + marks[n + 1]) for n in range(0, len(marks), 4)]
            definition = re.sub(r"\([^)]*\)", "", gloss).split(";")[0].split()[:LONGEST_DEFINITION]
            yield part + offset, Synset(int(topic), rest[:end:2], pointers, " ".join(definition))


def _words(wordnet: Path, synsets: dict[str, Synset]) -> dict[str, list[list[str]]]:
    """For each word and part of speech, its commonest senses."""
    words = defaultdict(list)
    for part, name in PARTS.items():
        for word, _, count, *rest in map(str.split, _lines(wordnet / f"index.{name}")):
            keys = [part + offset for offset in rest[-int(count) :]]
            keys = [key for key in keys if part != "n" or word in synsets[key].words or synsets[key].topic == PLACES]
            if keys and EVERYDAY.fullmatch(word):
                words[re.sub("[_-]", " ", word)].append(keys[: MOST_SENSES[part]])
    return words


def main(wordnet: Path) -> None:
    synsets = dict(_synsets(wordnet))
    words = _words(wordnet, synsets)
    kept = sorted({key for parts in words.values() for keys in parts for key in keys})
    numbers = {key: str(number) for number, key in enumerate(kept)}
    # A sense that only a phrase has is left undefined, to keep the file small.
    defined = {key for word, parts in words.items() if " " not in word for keys in parts for key in keys}

    def listed(keys: list[str]) -> str:
        return " ".join(numbers[key] for key in dict.fromkeys(keys) if key in numbers)

    def line_of(key: str) -> str:
        synset = synsets[key]
        links = [listed([other for mark, other in synset.pointers if mark in marks]) for marks in POINTERS]
        return "|".join([str(synset.topic), *links, synset.definition if key in defined else ""])

    irregular = dict(line.split()[:2] for name in PARTS.values() for line in _lines(wordnet / f"{name}.exc"))
    dictionary = {
        "senses": list(map(line_of, kept)),
        "words": {word: "|".join(map(listed, parts)) for word, parts in sorted(words.items())},
        "irregular": {form: word for form, word in irregular.items() if word in words},
    }
    (OUT / "dictionary.json.gz").write_bytes(gzip.compress(json.dumps(dictionary).encode(), mtime=0))
    notice = [line for line in (wordnet / "data.noun").read_text("utf-8").splitlines() if line.startswith(" ")]
    (OUT / "WordNet.txt").write_text("".join(line.strip().partition(" ")[2] + "\n" for line in notice), "utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
