"""The tables that questions are generated for: made-up ones, and real ones from the training data."""

import random
from dataclasses import dataclass, field
from datetime import UTC, date, datetime

import lexicon
from stillroom.questions.survey import Field, Link, Schema
from stillroom.questions.words import name_words
from stillroom.tables.records import Column


def items(text: str) -> list[str]:
    return [item.strip() for item in text.split(",") if item.strip()]


def lines(text: str) -> list[list[list[str]]]:
    return [list(map(items, line.split(";"))) for line in text.strip().splitlines()]


@dataclass
class Talk:
    """How people speak of a column."""

    synonyms: list[str] = field(default_factory=list)
    high: list[list[str]] = field(default_factory=list)
    low: list[list[str]] = field(default_factory=list)
    verbs: list[str] = field(default_factory=list)
    adds_up: bool = False
    prepositions: list[str] = field(default_factory=list)
    values: dict[str, list[str]] = field(default_factory=dict)
    flag: list[list[str]] = field(default_factory=list)


TALK: dict[str, Talk] = {}
NUMBERS, CATEGORIES, FLAGS = lines(lexicon.NUMBERS), lines(lexicon.CATEGORIES), lines(lexicon.FLAGS)
for names, synonyms, high, low, verbs, _ in NUMBERS:
    adds_up, names[0] = names[0].startswith("+"), names[0].lstrip("+")
    degrees = ([[word.replace("_", " ") for word in each.split()] for each in side] for side in (high, low))
    TALK |= dict.fromkeys(names, Talk(synonyms, *degrees, verbs, adds_up))
for names, synonyms, prepositions, values in CATEGORIES:
    others = {value.split("/")[0]: value.split("/")[1:] for value in values}
    TALK |= {name: Talk(synonyms, prepositions=prepositions, values=others) for name in names if name not in TALK}
for names, *phrases in FLAGS:
    TALK |= dict.fromkeys(names, Talk(flag=phrases))


def talk_of(each: Field) -> Talk:
    words = each.names[0]
    return TALK.get(" ".join(words)) or TALK.get(" ".join(words[words[0] in lexicon.QUALIFIERS :])) or Talk()


def singular(noun: str) -> str:
    if noun.endswith(("ies", "ches", "sses")) and noun != "movies":
        return noun[:-3] + "y" if noun.endswith("ies") else noun[:-2]
    return "person" if noun == "people" else noun.removesuffix("s")


def plural(noun: str) -> str:
    if noun.endswith("s"):
        return noun + "es" * noun.endswith(("ss", "us"))
    return noun[:-1] + "ies" if noun.endswith("y") and noun[-2:-1] not in "aeiou" else noun + "s"


def made_up(chance: random.Random, table: str = "") -> tuple[Schema, str]:
    """A table of unrelated columns, so that nothing but the question can tell which are meant; and its rows' noun."""
    noun, rows = table or chance.choice(lexicon.NOUNS), chance.choice([60, 900, 20_000])
    style = chance.choice([" ".join, "_".join, lambda w: " ".join(w).title(), lambda w: "".join(map(str.title, w))])
    table = table or chance.choice(
        [noun, noun, "data", "export 3", f"{singular(noun)} data", chance.choice(lexicon.NOUNS)]
    )
    made = {}

    def add(name: str, kind: str, values: list[str] = (), **profile) -> None:
        profile.setdefault("distinct", len(values) or rows // 2)
        if kind != "boolean" and " " not in name and profile["distinct"] > 2 and chance.random() < 0.2:
            name = f"{chance.choice(lexicon.QUALIFIERS)} {name}"
        made.setdefault(name, (Column(name=style(name.split()), type=kind, **profile), list(values)))

    for names, *_, (span,) in chance.sample(NUMBERS, chance.randint(2, 7)):
        low, high = map(float, span.split())
        for name in chance.sample(names, min(len(names), chance.choice([1, 1, 1, 2]))):
            name = chance.choice(
                [name] * 12
                + [
                    f"{chance.choice(['avg', 'total', 'max', 'min', 'annual', 'final'])} {name}",
                    f"{name} {chance.choice(['usd', '2019', 'pct', 'level'])}",
                ]
            )
            add(
                name,
                "integer" if high < 11 else chance.choice(["integer", "number"]),
                low=low,
                high=high,
                distinct=int(min(high - low + 1, rows // 2)),
            )
    for names, _, _, values in chance.sample(CATEGORIES, chance.randint(2, 6)):
        case = chance.choice([str, str, str.lower])
        spelled = [case(value.split("/")[0]) for value in values]
        add(
            chance.choice(names),
            "text",
            spelled,
            distinct=len(spelled) * chance.choice([1, 1, 1, 8]) if len(spelled) > 4 else len(spelled),
        )
    flags = [chance.choice(names) for names, *_ in chance.sample(FLAGS, chance.randint(0, 2))]
    flags += [
        chance.choice(["", "", "has "]) + name
        for name in chance.sample(items(lexicon.POSSESSIONS), chance.randint(0, 2))
    ]
    for name in flags:
        chance.choice(
            [
                lambda n: add(n, "boolean", distinct=2),
                lambda n: add(n, "integer", low=0, high=1, distinct=2),
                lambda n: add(n, "text", ["Yes", "No", "Not applicable"]),
            ]
        )(name)
    seconds = [datetime(year, 1, 1, tzinfo=UTC).timestamp() for year in (2012, 2027)]
    for name in chance.sample(items(lexicon.DATES), chance.choice([0, 1, 1, 1, 2])):
        add(name, chance.choice(["date", "datetime"]), low=seconds[0], high=seconds[1])
    if chance.random() < 0.35:
        add(chance.choice(items(lexicon.YEARS)), "integer", low=1990, high=2026, distinct=37)
    if chance.random() < 0.3:
        add(chance.choice(items(lexicon.CODED)), "integer", low=1, high=4, distinct=4)
    if chance.random() < 0.3:
        add(
            chance.choice(items(lexicon.TEXTS)),
            "text",
            ["A great deal of work, done on time", "Free gift inside"],
            distinct=rows - 9,
        )
    columns = chance.sample(list(made.values()), len(made))
    made.clear()
    for name in chance.sample(items(lexicon.LABELS), chance.choice([0, 1, 1, 2])):
        if name.endswith("id") and chance.random() < 0.6:
            add(name.format(singular(noun)), "integer", low=1, high=rows, distinct=rows)
        else:
            add(name.format(singular(noun)), "text", items(lexicon.PEOPLE), distinct=rows - chance.choice([0, 0, 3]))
    columns = [*made.values(), *columns]
    fields = [
        Field(table, Column(name="", type="text"), rows),
        *(Field(table, c, rows, n, v) for n, (c, v) in enumerate(columns)),
    ]
    return Schema({each.place: each for each in fields}, today=date(2026, 6, 15)), noun


def linked(chance: random.Random) -> Schema:
    """Three or four made-up tables. Each refers to an earlier one, and all have a part of their columns."""
    fields, links, tables = [], [], chance.sample(lexicon.NOUNS, chance.randint(3, 4))
    for number, table in enumerate(tables):
        rows, *columns = made_up(chance, table)[0].fields.values()
        parents = chance.sample(tables[:number], min(number, chance.choice([1, 1, 2])))
        keys = [
            Field(
                table,
                Column(
                    name=f"{singular(name)}_id",
                    type="integer",
                    low=1,
                    high=rows.rows,
                    distinct=rows.rows // (1 if name == table else 3),
                ),
                rows.rows,
            )
            for name in (table, *parents)
        ]
        fields += [rows, *keys, *(each for each in columns[: chance.randint(4, 8)] if each.names[0][-1] != "id")]
        links += [Link(key.place, (parent, key.column.name)) for key, parent in zip(keys[1:], parents, strict=True)]
    return Schema({each.place: each for each in fields}, links, date(2026, 6, 15))


def noun_of(table: str, chance: random.Random) -> str:
    words = name_words(table)
    return plural(" ".join(words)) if words[-1].isalpha() else chance.choice(lexicon.NOUNS)
