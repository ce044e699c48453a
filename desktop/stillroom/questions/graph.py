"""A question and the columns that it may mean, as the network sees them: nodes with traits, and typed edges."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import lru_cache
from zlib import crc32

import numpy as np

from stillroom.core.english import FILLERS, stem
from stillroom.questions.mentions import Mention, find_mentions
from stillroom.questions.plans import Plan, Term
from stillroom.questions.survey import Field, Schema
from stillroom.questions.words import Word, vector, words_in

MOST_WORDS = 200
MOST_COLUMNS = 22
MOST_TABLES = 6
MOST_MENTIONS = 24
TRAIT_CODES, MOST_TRAITS = 2048, 20
# How a word is linked to a column: by meaning in three degrees, and then by spelling.
NEARLY = 4
PARTLY = 5
MOSTLY = 6
WHOLLY = 7
MEANINGS = (0.19, 0.33, 0.52)
OFFSETS = (-12, -6, -3, -2, -1, 0, 1, 2, 3, 4, 7, 13)
FITS = {None: 0, "type": 1, "in range": 2, "partly": 3, "exact": 4}
# Where each family of edge types begins.
TO_COLUMN = 14
FROM_COLUMN = 22
TO_FIT = 30
FROM_FIT = 35
AMONG_COLUMNS = 40
EDGE_TYPES = 46
USES = ("where", "having", "claim", "benchmark")


@dataclass
class Graph:
    """Its nodes are the whole question, then each word, each mention and each column."""

    text: str
    words: list[Word]
    mentions: list[Mention]
    fields: list[Field]
    links: np.ndarray
    """For each word and column."""
    schema: Schema
    earlier: Plan | None

    @property
    def first_mention(self) -> int:
        return 1 + len(self.words)

    @property
    def first_field(self) -> int:
        return self.first_mention + len(self.mentions)

    def arrays(self, vocabulary: dict[str, int]) -> dict[str, np.ndarray]:
        traits = [
            list(_whole_traits(self)),
            *_word_traits(self),
            *map(_mention_traits, self.mentions),
            *_field_traits(self),
        ]
        codes = np.zeros((len(traits), MOST_TRAITS), np.int64)
        for row, names in zip(codes, traits, strict=True):
            row[: len(names)] = [1 + crc32(name.encode()) % (TRAIT_CODES - 1) for name in names[:MOST_TRAITS]]
        spellings = np.zeros(len(traits), np.int64)
        spellings[1 : self.first_mention] = [vocabulary.get(word.lower, 1) for word in self.words]
        blank = vector()
        meanings = [
            blank,
            *(vector(w.lower) for w in self.words),
            *[blank] * len(self.mentions),
            *(f.meaning for f in self.fields),
        ]
        return {"traits": codes, "spellings": spellings, "meanings": np.array(meanings), "edges": _edges(self)}


def build_graph(text: str, schema: Schema, earlier: Plan | None = None, shown: str = "") -> Graph:
    words = words_in(text)[:MOST_WORDS]
    mentions = find_mentions(text, words, schema)[:MOST_MENTIONS]
    fields = list(schema.fields.values())
    links = _links(words, fields)
    # The 2020 of "sales 2020" is a part of that column's name.
    in_names = (links[:, [len(each.names[0]) > 1 for each in fields]] == WHOLLY).any(axis=1)
    mentions = [m for m in mentions if m.kind == "value" or not in_names[m.first : m.last + 1].all()]
    kept = _likeliest(fields, links, mentions, schema, earlier, shown)
    for use in USES if earlier else ():
        for condition in (each for each in getattr(earlier, use) if each.values):
            values = {condition.term.place: list(map(str, condition.values))}
            mentions.append(Mention("carried", -30, -30, "", values=values, carried=(use, condition)))
    return Graph(text, words, mentions, [fields[n] for n in kept], links[:, kept], schema, earlier)


@lru_cache(200_000)
def _are_alike(word: str, part: str) -> bool:
    """A short form, a longer word that holds the other, or a slip of the fingers."""
    short, long = sorted((stem(word), stem(part)), key=len)
    if len(short) < 3 or short in FILLERS or short.isdigit():
        return False
    if (
        long.startswith(short)
        or (len(short) > 3 and long.endswith(short))
        or (len(short) > 5 and long[:6] == short[:6])
    ):
        return True
    return (
        len(short) > 3
        and len(long) - len(short) < 2
        and short[0] == long[0]
        and SequenceMatcher(None, short, long).ratio() >= 0.8
    )


def _links(words: list[Word], fields: list[Field]) -> np.ndarray:
    lower = [word.lower for word in words]
    cosines = np.array([vector(word) for word in lower]) @ np.array([each.meaning for each in fields]).T
    is_telling = np.array([word.isalpha() and word not in FILLERS for word in lower])
    links = np.digitize(cosines, MEANINGS) * is_telling[:, None]
    places = [n for n, word in enumerate(lower) if word[0].isalnum()]
    stems = [stem(lower[n]) for n in places]
    telling = np.flatnonzero(is_telling).tolist()
    said = set(stems)
    for number, each in enumerate(fields):
        for name in each.names:
            parts = list(map(stem, name))
            telling_parts = set(parts) - FILLERS
            level = MOSTLY if len(telling_parts & said) > len(telling_parts) / 2 else PARTLY
            for n in telling:
                if stem(lower[n]) in parts:
                    links[n, number] = max(links[n, number], level)
                elif any(_are_alike(lower[n], part) for part in name):
                    links[n, number] = max(links[n, number], NEARLY)
            joined = stem("".join(name))
            for start, first in enumerate(stems):
                if first == parts[0] and stems[start : start + len(parts)] == parts:
                    links[places[start : start + len(parts)], number] = WHOLLY
                elif joined.startswith(first):
                    for run in (places[start : start + size] for size in (1, 2, 3)):
                        if stem("".join(lower[n] for n in run)) == joined:
                            links[run, number] = WHOLLY
    return links


def _likeliest(
    fields: list[Field], links: np.ndarray, mentions: list[Mention], schema: Schema, earlier: Plan | None, shown: str
) -> list[int]:
    used = earlier.places if earlier else []
    scores = np.array([0, 0.6, 1.3, 2.2, 2.4, 2.8, 4, 5])[links.max(axis=0)]
    for number, each in enumerate(fields):
        fits = [FITS[mention.fit(each)] for mention in mentions]
        scores[number] += (0, 0.2, 0.8, 2, 4)[max(fits, default=0)] + 4 * (each.place in used)
        scores[number] += (
            0.9 * (each.is_date or each.is_year) + 0.9 * (each.position < 2) + 0.9 * ("name" in each.names[0])
        )
    own = {
        table: sorted((s for s, f in zip(scores, fields, strict=True) if f.table == table), reverse=True)
        for table in schema.tables
    }
    stars = {each.table: scores[n] for n, each in enumerate(fields) if not each.column.name}
    weights = {table: sum(own[table][:3]) / 3 + stars[table] / 2 + 0.5 * (table == shown) for table in own}
    tables = sorted(weights, key=lambda table: -weights[table])[:MOST_TABLES]
    columns = [n for n, each in enumerate(fields) if each.table in tables and each.column.name]
    columns.sort(key=lambda n: -scores[n] - 0.5 * weights[fields[n].table])
    return sorted(
        [*columns[:MOST_COLUMNS], *(n for n, f in enumerate(fields) if f.table in tables and not f.column.name)]
    )


def _whole_traits(graph: Graph) -> Iterator[str]:
    yield from ("whole", f"tables {min(len(graph.schema.tables), 2)}", f"words {min(len(graph.words) // 3, 6)}")
    if plan := graph.earlier:
        yield from (
            f"was {name} {getattr(plan, name)}"
            for name in ("kind", "joiner", "descending", "distinct", "mark", "method", "change")
        )
        yield f"was limit {plan.limit and min(plan.limit, 2)}"


def _word_traits(graph: Graph) -> Iterator[list[str]]:
    is_table = np.array([not each.column.name for each in graph.fields])
    inside = {n: mention.kind for mention in graph.mentions for n in range(mention.first, mention.last + 1)}
    sentence = 0
    for number, (word, links) in enumerate(zip(graph.words, graph.links, strict=True)):
        shape = "digits" if word.text[0].isdigit() else "capital" if word.text[0].isupper() and number else "plain"
        best = graph.fields[int(np.where(is_table, -1, links).argmax())]
        yield [
            *(
                "word",
                f"shape {shape}",
                f"sentence {min(sentence, 2)}",
                f"place {min(number, 3)}",
                f"ends {word.lower[-3:]}"
                if word.lower.endswith(("est", "ing"))
                else f"ends {word.lower[-2:] == 'er'} {word.lower[-1] == 's'}",
            ),
            *(
                f"to column {links[~is_table].max(initial=0)}",
                f"to table {links[is_table].max()}",
                f"inside {inside.get(number)}",
            ),
            f"to type {best.column.type if links.max() > 2 else ''}",
        ]
        sentence += word.text in ".?!" and number > 2


def _mention_traits(mention: Mention) -> list[str]:
    number = mention.number or 0
    size = "year" if 1500 <= number <= 2100 else "fraction" if number % 1 else str(np.digitize(number, (1, 2, 11, 101)))
    traits = [
        "mention",
        f"is {mention.kind}",
        f"size {size}",
        f"held {bool(mention.values)}",
        f"percent {mention.is_percent}",
    ]
    if mention.carried:
        use, condition = mention.carried
        traits += [f"used as {use}", f"tested {condition.test}"]
    return traits


def _field_traits(graph: Graph) -> Iterator[list[str]]:
    children, parents = ({getattr(link, side) for link in graph.schema.links} for side in ("child", "parent"))
    is_table = np.array([not each.column.name for each in graph.fields])
    # Where names share words, the longest that stands whole in the question has the best claim to them.
    claims = graph.links + 0.1 * (graph.links >= MOSTLY) * (graph.links >= MOSTLY).sum(axis=0)
    best = np.where(
        is_table, claims[:, is_table].max(axis=1)[:, None], claims[:, ~is_table].max(axis=1, initial=0)[:, None]
    )
    labelled: set[str] = set()
    for number, each in enumerate(graph.fields):
        column, links = each.column, graph.links[:, number]
        distinct = column.distinct or each.rows
        won = links[claims[:, number] == best[:, number]].max(initial=0)
        traits = [
            f"link {links.max()}",
            f"wins {won}",
            f"fit {max((FITS[m.fit(each)] for m in graph.mentions if not m.carried), default=0)}",
        ]
        if not column.name:
            traits += ["table", f"refers {any(table == each.table for table, _ in children)}"]
        else:
            is_label = column.type == "text" and distinct > 0.7 * each.rows and each.table not in labelled
            labelled |= {each.table} if is_label else set()
            kind = "flag" if each.is_flag else "year" if each.is_year else "date" if each.is_date else column.type
            traits += [
                f"type {kind}",
                f"values {np.digitize(distinct, (3, 13, 60))}",
                f"unique {distinct == each.rows}",
            ]
            traits += [
                f"key {each.place in children} {each.place in parents}",
                f"first {not each.position}",
                f"label {is_label}",
            ]
        yield traits + list(_earlier_roles(each, graph.earlier))


def _earlier_roles(each: Field, plan: Plan | None) -> Iterator[str]:
    if not plan:
        return
    yield f"table was used {each.table in plan.tables} {each.table == plan.absent}"
    roles: dict[str, Sequence[Term | None]] = {
        "select": plan.select,
        "group": plan.group,
        "order": [plan.order],
        "panel": [plan.panel],
    }
    for role, terms in roles.items():
        for term in (term for term in terms if term and term.place == each.place):
            yield from (f"was {role} {term.function}", f"was part {term.part}")
    for condition in (condition for condition in plan.conditions if condition.term.place == each.place):
        yield (
            "was tested"
            if condition.values
            else f"was {condition.test} {condition.against and condition.against.function}"
        )


def _edges(graph: Graph) -> np.ndarray:
    fields = graph.fields
    start = graph.first_mention
    split = graph.first_field
    edges = np.zeros((split + len(fields),) * 2, np.int64)
    firsts = np.array([*range(len(graph.words)), *(mention.first for mention in graph.mentions)])
    lasts = np.array([*range(len(graph.words)), *(mention.last for mention in graph.mentions)])
    offsets = np.maximum(firsts[None, :] - lasts[:, None], 0) + np.minimum(lasts[None, :] - firsts[:, None], 0)
    edges[1:split, 1:split] = 1 + np.digitize(offsets, OFFSETS)
    edges[1:start, split:] = TO_COLUMN + graph.links
    edges[split:, 1:start] = FROM_COLUMN + graph.links.T
    fits = np.array([[FITS[mention.fit(each)] for each in fields] for mention in graph.mentions], np.int64).reshape(
        -1, len(fields)
    )
    edges[start:split, split:] = TO_FIT + fits
    edges[split:, start:split] = FROM_FIT + fits.T
    tables = np.array([each.table for each in fields])
    places = {each.place: n for n, each in enumerate(fields)}
    is_table = np.array([not each.column.name for each in fields])
    same = tables[:, None] == tables[None, :]
    among = same * (1 + (is_table[:, None] | is_table[None, :]))
    for link in graph.schema.links:
        for child, parent in ((link.child, link.parent), ((link.child[0], ""), (link.parent[0], ""))):
            if child in places and parent in places:
                among[places[child], places[parent]] = 3
                among[places[parent], places[child]] = 4
    np.fill_diagonal(among, 5)
    edges[split:, split:] = AMONG_COLUMNS + among
    return edges
