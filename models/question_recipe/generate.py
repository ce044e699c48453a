"""Generated examples: fresh questions, follow-ups, and questions that no plan should answer."""

import random
from contextlib import suppress
from dataclasses import dataclass, field

import analyses  # noqa: F401  It adds its families.
import lexicon
from families import EACH, FAMILIES, WHAT, columns
from phrases import FUNCTIONS, Speaker, Unfit
from stillroom.core.english import FILLERS
from stillroom.questions.plans import Plan
from stillroom.questions.survey import Schema
from stillroom.questions.words import name_words
from tables import linked, made_up, noun_of

BEYOND = """{Hello|Hi there|Thanks|Good morning|Help|Who are you|What can you do|OK|Never mind}
Why {is|are|did} [the] COLUMN {so high|so low|change|drop|matter}
Why {do|are|might} NOUN {leave|behave like that|differ|be unhappy}
{What should we do|What do you recommend|Any advice|What would you look into} [about COLUMN]
{Explain|Tell me about|What do you think of} {this|the result|the model|that chart|these NOUN|the findings}
What does COLUMN mean
What does the {policy|report|contract|manual|document} say about {COLUMN|travel|notice periods|NOUN}
{Who|When} {wrote|signed|founded|invented|approved} the {report|agreement|company|treaty|method}
What is the {capital of Peru|meaning of life|weather like|purpose of the study|main risk|deadline for claims}
What will [the] COLUMN be {next|in future|if nothing changes}
{Write|Draft} {an email|a poem|a summary|some code} about [the] {NOUN|COLUMN}
Which COLUMN range {is most common|has the most NOUN} (0-10, 10-20, 20+)
Group [the] NOUN into {low (0-5), middle (6-20) and high (21 and above)|'A' (1-9), 'B' (10-19) and 'C' (20+)} by COLUMN
What is the {running total|moving average|rolling mean|weighted average|90th percentile|geometric mean|logarithm} of COLUMN
Which {column|columns|variable|feature} {has the most missing values|is most correlated with COLUMN|are numeric}
How many {columns|words|consecutive NOUN} {are there|are in COLUMN|have the same COLUMN}
{Which|What} NOUN {comes|came|is listed} {after|before|next to} the {first|last|previous} one
What is the average number of NOUN per COLUMN
{Fill|Replace|Impute|Normalise|Scale|Encode} [the] [missing] COLUMN [with the {mean|median}] and then {find|report} the {mean|median}
{Remove|Drop|Replace} the outliers in COLUMN and {calculate|compare} the {mean|standard deviation} [again]
{Train|Build|Evaluate} a {model|classifier|random forest} for COLUMN and report its {accuracy|error}
{Delete|Rename|Add|Drop} {the|a} column COLUMN""".splitlines()


@dataclass
class Example:
    question: str
    schema: Schema
    plan: Plan | None
    earlier: Plan | None = None
    loose: set[str] = field(default_factory=set)
    """With no plan: the words that ask for what the tables lack. With none either, no plan expresses it."""


def follow_up(s: Speaker, plan: Plan) -> tuple[str, Plan]:
    lead, edit = (
        "{|||And|and|Now|now|OK,|Thanks.|Great,}",
        s.chance.choice(
            ["filter"] * 4
            + ["swap"] * 3
            + ["group"] * 3
            + ["mark", "function", "measure", "measure", "top", "count", "columns", "columns", "clear"]
        ),
    )
    summaries = [term for term in plan.select if term.function]
    if edit == "filter":
        before, after, made = s.condition("ttnfddd")
        which = f"{before} {s.chance.choice(['', '', s.noun, 'those', 'the ones'][2 * bool(before or after.startswith(('wh', 'that'))) :])} {after}"
        which = which.strip().removeprefix("in ") if s.often(0.4) else which
        return (
            f"{lead} {{only {which}|just {which}|{which} only|what about {which}|[only] for {which}|filter to {which}|limit it to {which}|same [but] for {which}|{which}}}",
            plan.changed(where=plan.where + made),
        )
    if (
        edit == "swap"
        and (old := next((c for c in plan.where if c.test == "=" and c.values), None))
        and plan.joiner == "and"
    ):
        each = s.schema.fields[old.term.place]
        if each.values:
            said, value = s.value(each)
            new = old.changed(values=[value])
        elif each.is_year or old.until:
            said = str(year := s.chance.randint(2013, 2025))
            new = (
                old.changed(values=[f"{year}-01-01"], until=f"{year + 1}-01-01")
                if old.until
                else old.changed(values=[year])
            )
        else:
            raise Unfit
        kept = [c for c in plan.where if c.term.place != old.term.place]
        return (
            f"{lead} {{what about|how about|and|and [{{in|for}}]|same for|only|now}} {said} [instead]?",
            plan.changed(where=[*kept, new]),
        )
    if plan.kind not in ("list", "share") or plan.mark in ("point", "histogram", "box"):
        raise Unfit
    if edit == "group" and summaries and not plan.limit and len(plan.group) < 2:
        (name, key), adds = s.key(), bool(plan.group) and s.often(0.4)
        text = (
            f"{{also by|and split [it] by|and also per|colored by}} {name}"
            if adds
            else f"{{{EACH}|by|break {{it|that}} down by|split by|what about by|same by}} {name} {'[instead]' * bool(plan.group)}"
        )
        return f"{lead} {text}", plan.changed(group=plan.group * adds + [key])
    if edit == "mark" and plan.group and summaries:
        mark = s.chance.choice(["line", "bar"])
        return (
            f"{lead} {{as|show {{it|that}} as|make {{it|that}}|draw it as|switch to}} {{a {mark} [{{chart|graph}}]|{mark}s}} [{{instead|please}}]",
            plan.changed(mark=mark),
        )
    if plan.kind != "list":
        raise Unfit
    if edit in ("function", "measure") and len(summaries) == 1 and not plan.having:
        if (
            edit == "function"
            and summaries[0].column
            and summaries[0].function != "distinct"
            and not summaries[0].other
        ):
            new = summaries[0].changed(function=s.chance.choice(["average", "sum", "median", "maximum", "minimum"]))
            said = "the " + s.say(FUNCTIONS[new.function]).split(" of")[0]
        elif summaries[0].column and s.often(0.5):
            each = s.pick("number", own=True)
            said, new = s.name(each), s.term(each, summaries[0].function)
        else:
            said, new = s.summary()
        return f"{lead} {{what about|how about|and|show|use|same for}} {said} [instead]?", plan.changed(
            select=[new], order=new if plan.order == summaries[0] else plan.order
        )
    if edit == "top" and (order := plan.order or (plan.group and summaries and summaries[0])):
        (said, number), draw = s.small(), s.chance.random()
        if plan.limit and draw < 0.5:
            word = "{lowest|least|bottom|smallest|fewest}" if plan.descending else "{highest|most|largest}"
            return f"{lead} {{what about|and|how about|which has}} the {word}?", plan.changed(
                descending=not plan.descending
            )
        return f"{lead} {{[only] [the] top {said}|just the top {said}|show the {said} highest}}", plan.changed(
            order=order, descending=True, limit=number, skip=0
        )
    if edit == "count" and not summaries and not plan.limit and not plan.group:
        return f"{lead} How many {{are there|is that|of them [are there]|are they|in total}}?", Plan(
            select=[s.count], where=plan.where, joiner=plan.joiner, benchmark=plan.benchmark
        )
    if edit == "columns" and not plan.group and (plan.where or plan.limit):
        (said, terms), keep = (
            columns(s, not plan.limit),
            {"where": plan.where, "joiner": plan.joiner, "benchmark": plan.benchmark},
        )
        if s.often(0.3) and not plan.limit:
            said, term = s.summary()
            return (
                f"{lead} {{What is|What's|Show}} {{their {said}|the {said} {{of|for|among}} {{them|those|these {s.noun}}}}}?",
                Plan(select=[term], **keep),
            )
        keep |= {"order": plan.order, "descending": plan.descending, "limit": plan.limit, "skip": plan.skip}
        return (
            f"{lead} {{{{What is|What are|Show|List|And|What about}} {{their|its|his|her}} {said}|{WHAT} {said} of {{them|those|that one|that {s.one}|these {s.noun}}}}}?",
            Plan(select=terms, **keep),
        )
    if edit == "clear" and plan.where:
        return f"{lead} {{for all {s.noun}|overall|without the filter|remove the filter|for everything}}", plan.changed(
            where=[], joiner="and", benchmark=[]
        )
    raise Unfit


def without_a_column(example: Example, chance: random.Random) -> Example | None:
    """The same question, about tables that lack one of its columns."""
    schema, said = example.schema, set(name_words(example.question))
    places = [
        place
        for place in example.plan.places
        if place[1] and place not in {p for link in schema.links for p in (link.child, link.parent)}
    ]
    if not places:
        return None
    gone = schema.fields[chance.choice(places)]
    fields = {place: each for place, each in schema.fields.items() if each is not gone}
    others = {word for each in fields.values() for word in each.names[0]}
    values = [
        word
        for c in example.plan.conditions
        if c.term.place == gone.place
        for value in c.values
        if isinstance(value, str) and not c.until
        for word in name_words(value)
    ]
    loose = {
        word for word in said if word.removesuffix("s") in {*gone.names[0], *values} or word in gone.names[0]
    } - FILLERS
    if not loose or {word.removesuffix("s") for word in loose} & {word.removesuffix("s") for word in others}:
        return None
    return Example(example.question, Schema(fields, schema.links, schema.today), None, loose=loose)


def polished(s: Speaker, template: str) -> str:
    text = s.say(template).replace(" ?", "?").replace(" ,", ",").replace(" .", ".").lstrip(", ")
    if s.often(0.1) and text.endswith("?") and text.count("?") == 1:
        text = f"{text[:-1]} {s.chance.choice(lexicon.PADDING)}?"
    if s.often(0.03) and text.endswith("?"):
        text += " " + s.say("{Answer|Reply|Respond} with {a number|a single value|a list|just the name|true or false}.")
    text = text[:1].upper() + text[1:] if s.often(0.8) else text[:1].lower() + text[1:]
    for opening in ("What", "Which", "How", "Find", "Show", "List", "Is", "Give", "Calculate"):
        text = text.replace(f", {opening} ", f", {opening.lower()} ")
    text = text.rstrip("?") + s.chance.choice(["", "."]) if s.often(0.3) else text
    return text.lower() if s.often(0.06) else text


def generate(chance: random.Random, real: list[Schema]) -> Example:
    while True:
        schema, noun = (
            (chance.choice(real), "")
            if chance.random() < 0.25
            else (linked(chance), "")
            if chance.random() < 0.25
            else made_up(chance)
        )
        table = chance.choice(schema.tables)
        noun = noun or noun_of(table, chance)
        s, draw = Speaker(chance, schema, table, noun), chance.random()
        with suppress(Unfit):
            if draw < 0.02:
                return Example(
                    polished(
                        s, chance.choice(BEYOND).replace("COLUMN", s.name(s.pick("any"))).replace("NOUN", s.noun) + "?"
                    ),
                    schema,
                    None,
                )
            template, plan = chance.choice(FAMILIES)(s)
            if not plan:
                continue
            if draw < 0.14:
                template, edited = follow_up(s, plan)
                return Example(polished(s, template), schema, edited, plan)
            example = Example(polished(s, template), schema, plan)
            if draw < 0.26:  # A new question, after one that it has nothing to do with.
                example.earlier = chance.choice(FAMILIES)(Speaker(chance, schema, table, noun))[1]
            elif draw < 0.29:
                example = without_a_column(example, chance)
            elif draw < 0.33 and f" {s.noun}" in example.question:
                is_adjective = chance.random() < 0.4
                stray = chance.choice(lexicon.STRAY_ADJECTIVES if is_adjective else lexicon.STRAY_CLAUSES)
                if set(name_words(stray)) - FILLERS & {
                    word for each in schema.fields.values() for word in each.names[0]
                }:
                    continue
                question = example.question.replace(
                    f" {s.noun}", f" {stray} {s.noun}" if is_adjective else f" {s.noun} {stray}", 1
                )
                example = Example(question, schema, None, loose=set(name_words(stray)) - FILLERS)
            if example:
                return example
