"""Families of questions about tables. Each gives a question's template and its plan."""

from phrases import FUNCTIONS, HIGH, LOW, Speaker, Unfit
from stillroom.questions.plans import Condition, Plan, Term
from tables import noun_of, singular, talk_of

WHAT = (
    "{What is|What is|What's|What was|Find|Show|Show me|Give me|Tell me|Calculate|Compute|Return|Get|Determine|"
    "Provide|Can you tell me|I want to know|I need} the"
)
LIST = (
    "{What are|What are|List|List|Show|Show me|Find|Give me|Name|Return|Identify|Display|Provide|Which are|Can "
    "you list|Get} the"
)
EACH = (
    "{by|by|by|per|per|for each|for each|in each|of each|for every|grouped by|broken down by|across|for the "
    "different|according to}"
)
THERE = (
    "[{are there|are there|are listed|exist|do we have|are in the {dataset|data|table}|are there in the dataset|"
    "were there|are recorded|are there in total}]"
)
FAMILIES = []


def family(weight: int):
    return lambda function: FAMILIES.extend([function] * weight) or function


def predicate(s: Speaker, kinds: str = "ttttnnnnfffdam", one: bool = False) -> tuple[str, list[Condition]]:
    """A condition as a verb phrase."""
    before, after, made = s.condition(kinds)
    first, _, rest = after.partition(" ")
    if before or first not in ("who", "that", "which", "with", "having", "whose", "where", "without"):
        text = f"{{are|were}} {before or after}"
    elif first in ("whose", "where"):
        text = "have [a] " + rest.removeprefix("the ").replace(" is ", " ", 1).replace(" was ", " ", 1)
    else:
        text = {"with": "have ", "having": "have ", "without": "do not have "}.get(first, "") + rest
    return s.say(text), made


def asked_of(who: str, verb_phrase: str, one: bool = False) -> str:
    """ "are active" of "they" gives "Are they active"."""
    verb, _, rest = verb_phrase.partition(" ")
    if verb in ("are", "were"):
        return f"{({'are': 'Is', 'were': 'Was'} if one else {}).get(verb, verb)} {who} {rest}"
    return f"{'{Does|Did}' if one else '{Do|Did}'} {who} {verb_phrase}"


@family(9)
def count(s: Speaker):
    if s.often(0.45):
        who, fields = s.subject((0, 0, 0, 1))
        phrase, made = predicate(s)
        return f"How many {who} {phrase}?", Plan(select=[s.count], where=fields["where"] + made)
    who, fields = s.subject()
    return (
        f"{{How many {who} {THERE}|How many {s.noun} are there{who.removeprefix(s.noun)}|{WHAT} [total] {{number|count}} of {who}|Count [the] [number of] {who}|Number of {who}}}?"
        if who.startswith(s.noun)
        else f"{{How many {who} {THERE}|{WHAT} [total] number of {who}}}?",
        Plan(select=[s.count], **fields),
    )


@family(3)
def distinct(s: Speaker):
    each = s.pick(s.chance.choice(["text", "category", "any"]), own=True)
    name, (lead, tail, fields), different = s.name(each, True), s.scope(), "{different|distinct|unique|unique}"
    if s.often(0.3):
        return (
            f"{lead} "
            f"{{{LIST} {different} {name}|{LIST} {different} values {{of|in}} {s.name(each)}|Which {name} {{appear|are present|are there}}}} "
            f"{tail}?",
            Plan(select=[s.term(each)], distinct=True, **fields),
        )
    optional = (
        f"[{different}]" if each.column.type == "text" and (each.column.distinct or 0) < 0.7 * each.rows else different
    )
    return (
        f"{lead} "
        f"{{How many {optional} {name} {{are there|are represented|appear|are present|exist|are used|are listed}}|How many {{kinds|types}} of {name} are there|How many {different} values {{are in|does}} {s.name(each)} [have]|{WHAT} number of {different} {name}|Count the {different} {name}}} "
        f"{tail}?",
        Plan(select=[s.term(each, "distinct")], **fields),
    )


@family(9)
def summary(s: Speaker):
    (said, term), (lead, tail, fields) = (
        s.summary(("average",) * 6 + ("sum",) * 4 + ("maximum",) * 4 + ("minimum",) * 3 + tuple(FUNCTIONS)),
        s.scope(),
    )
    each, terms, draw = s.schema.fields[term.place], [term], s.chance.random()
    talk = talk_of(each)
    if draw < 0.16:
        functions = s.chance.sample(
            [
                "average",
                "average",
                "median",
                "deviation",
                "minimum",
                "maximum",
                "sum",
                "skewness",
                "kurtosis",
                "variance",
            ],
            s.chance.choice([2, 2, 3]),
        )
        *firsts, last = (s.say(FUNCTIONS[f]).split(" of")[0] for f in dict.fromkeys(functions))
        said, terms = (
            f"{', '.join(firsts)} {'and' * bool(firsts)} {last} [of [the]] {s.name(each)}",
            [s.term(each, f) for f in dict.fromkeys(functions)],
        )
    elif draw < 0.22:
        other, second = s.summary()
        said, terms = f"{said} and [the] {other}", [term, second]
    elif draw < 0.3 and talk.high and term.function in ("maximum", "minimum") and not term.other:
        said = f"{(talk.high if term.function == 'maximum' else talk.low)[0][0]} {s.name(each)}"
    elif draw < 0.4 and term.function == "sum":
        return (
            f"{lead} How {{much|many}} {s.name(each)} "
            f"{{did we {{make|have|get}}|was there|is there|were recorded}} [in total] {tail}?",
            Plan(select=[s.term(each, "sum")], **fields),
        )
    elif draw < 0.4 and term.function == "average":
        who, fields = s.subject()
        verb = f"How {talk.high[0][2]} are {who}" if talk.high else f"What {s.name(each)} do {who} have"
        return f"{{On average, {verb}|{verb} on average}}?", Plan(select=[s.term(each, "average")], **fields)
    return f"{lead} {{{WHAT}|{WHAT}|{WHAT}|}} {said} {tail}?", Plan(select=terms, **fields)


def columns(s: Speaker, many: bool = True) -> tuple[str, list[Term]]:
    label = s.label()
    picked = [
        label
        if label and label not in s.used and s.often(0.3) and not s.used.append(label)
        else s.pick(s.chance.choice(["any", "text"]))
        for _ in range(s.chance.choice([1, 1, 1, 1, 2, 2, 3]))
    ]
    *firsts, last = (s.name(each, many) for each in picked)
    return f"{', '.join(firsts)} {'and' * bool(firsts)} {last}", list(map(s.term, picked))


def naming(s: Speaker) -> list[Term]:
    return [s.term(label) if (label := s.label()) else s.rows]


@family(6)
def listing(s: Speaker):
    who, fields = s.subject((0, 1, 1, 1, 2))
    tail = ""
    if s.often(0.25):
        each, down = s.pick("any", own=True), s.often(0.5)
        way = (
            "{in descending order|descending|from highest to lowest|highest first|in decreasing order|desc}"
            if down
            else "{|in ascending order|ascending|from lowest to highest|lowest first|in increasing order}"
        )
        tail, fields = (
            f"{{sorted|ordered|ranked|, sorted|in order|arranged}} by {s.name(each)} {way}",
            fields | {"order": s.term(each), "descending": down},
        )
    if s.often(0.15):
        return (
            f"{{Show|Show me|List|Find|Give me|Get}} {{all|all the|the|all details of|everything about}} {who} {tail}",
            Plan(select=[s.rows], **fields),
        )
    if s.often(0.2) and not tail:
        phrase, made = predicate(s)
        return f"{{Which|What}} {who} {phrase}?", Plan(
            select=naming(s), **fields | {"where": fields["where"] + made, "joiner": "and"}
        ) if fields["joiner"] == "and" else None
    said, terms = columns(s)
    return f"{LIST} {said} {{of|of|for}} [{{the|all}}] {who} {tail}?", Plan(select=terms, **fields)


@family(2)
def look_up(s: Speaker):
    if not (label := s.label()) or not label.values:
        raise Unfit
    s.used.append(label)
    (who, value), each = s.value(label), s.pick("any", own=True)
    name, talk = s.name(each), talk_of(each)
    forms = (
        f"{WHAT} {name} {{of|for}} [the {s.one} [{{named|called}}]] {who}|What is {who}'s {name}|{{What|Which}} "
        f"{name} {{does {who} have|is {who} in}}"
    )
    forms += (
        f"|How {talk.high[0][2]} is {who}" * 2 if talk.high else f"|How many {name} does {who} have" * each.is_number
    )
    return f"{{{forms}}}?", Plan(select=[s.term(each)], where=[Condition(term=s.term(label), values=[value])])


def top_row(s: Speaker, number: str = "") -> tuple[str, dict]:
    (before, after, ranking), (who, fields) = s.extreme(), s.subject((0, 0, 0, 1), one=not number)
    return f"the {number} {before} {who} {after}", ranking | fields


@family(9)
def extreme_row(s: Speaker):
    who, fields = top_row(s)
    fields |= {"limit": 1}
    if s.often(0.07) and (
        cut := next((w for w in (" highest", " lowest", " largest", " oldest", " most") if w in who), None)
    ):
        place = s.chance.choice([2, 3])
        who, fields = who.replace(cut, f" {['second', 'third'][place - 2]}{cut}", 1), fields | {"skip": place - 1}
    if s.often(0.3):
        verb = (
            who.replace(" with the ", " has the ")
            .replace(" that has ", " has ")
            .replace(" who has ", " has ")
            .replace(" having the ", " had the ")
        )
        text = (
            f"{{Which|What}} {verb.removeprefix('the ')}"
            if verb != who and who.split()[1] == s.one
            else f"{{Who is|Which is|What is|Find|Name|Identify|Show}} {who}"
        )
        text = (
            f"Who {verb.partition(s.one)[2]}"
            if text.startswith("{Which|What}") and not fields["where"] and s.often(0.25)
            else text
        )
        return f"{text}?", Plan(select=naming(s), **fields)
    if s.often(0.12) and not fields["order"].other and not fields["order"].part:
        return f"{WHAT} {s.name(s.schema.fields[fields['order'].place])} of {who}?", Plan(
            select=[fields["order"]], **fields
        )
    said, terms = columns(s, False)
    forms = f"{WHAT} {said} {{of|of|for|associated with}} {who}|" * 3 + (
        f"{{Which|What}} {said} does {who} {{belong to|have|come from}}|{{In|For|From}} {{which|what}} "
        f"{said} is {who}|For {who}, what is {{the|its|their}} {said}"
    )
    talk = talk_of(s.schema.fields[terms[0].place])
    return f"{{{forms}{f'|How {talk.high[0][2]} is {who}' * 2 if talk.high and len(terms) == 1 else ''}}}?", Plan(
        select=terms, **fields
    )


@family(8)
def top_rows(s: Speaker):
    (said, number), draw = s.small(), s.chance.random()
    if draw < 0.45:
        each, down = s.pick("number", own=True), s.often(0.55)
        (lead, tail, fields), name, talk = s.scope(), s.name(each, True), talk_of(each)
        adjective = (
            (talk.high if down else talk.low)[0][0]
            if talk.high and s.often(0.3)
            else "{highest|highest|largest|greatest|biggest|longest|maximum}"
            if down
            else "{lowest|lowest|smallest|shortest|minimum}"
        )
        end, is_distinct = "top" if down else "bottom", s.often(0.06)
        ranked = (
            f"{{{said} {adjective}|{said} {adjective}|{end} {said}|top {said} {adjective}|{adjective} {said}}} "
            f"{'{distinct|unique|different}' * is_distinct} {{{name}|{name}|{s.name(each)} values|values {{of|for}} {s.name(each)}}}"
            + " {(repeats allowed)|(non-unique)|(with duplicates)|(they can repeat)}"
            * (not is_distinct and s.often(0.1))
        )
        return f"{lead} {LIST} {ranked} {tail}?", Plan(
            select=[s.term(each)], order=s.term(each), descending=down, limit=number, distinct=is_distinct, **fields
        )
    if draw < 0.6:
        each, down, (who, fields) = s.pick("number", own=True), s.often(0.8), s.subject((0, 0, 1))
        shown, terms = columns(s) if s.often(0.3) else ("", naming(s))
        said, number = ("", 10) if s.often(0.1) else (said, number)
        return (
            f"{{{LIST}|}} {shown + ' of the' * bool(shown)} {'top' if down else 'bottom'} {said} {who} "
            f"{{by|by|in terms of|based on|ranked by}} {s.name(each)}?",
            Plan(select=terms, order=s.term(each), descending=down, limit=number, **fields),
        )
    who, fields = top_row(s, s.say(f"[top] {said}"))
    shown, terms = columns(s) if s.often(0.6) else ("", naming(s))
    return f"{LIST} {shown + ' of the' * bool(shown)} {who.removeprefix('the ')}?", Plan(
        select=terms, limit=number, **fields
    )


@family(8)
def commonest(s: Speaker):
    (said, number), down = s.small() if s.often(0.5) else ("", 1), s.often(0.75)
    name, key = s.key(("category",) * 8 + ("time", "any"), many=number > 1)
    fields = {"select": [s.count], "group": [key], "order": s.count, "descending": down, "limit": number}
    often = (
        f"{'most' if down else 'least'} "
        f"{{common|common|common|frequent|popular|frequently {{used|occurring|listed}}|represented|prevalent}}"
    )
    name = s.say("{types|kinds|names} of ") + " " + name if s.often(0.12) and not key.part else name
    if s.often(0.55):
        lead, tail, scope = s.scope()
        forms = f"{LIST if said else WHAT} {'[top]' * bool(said)} {said} {often} {name} {tail}|" * 3 + (
            f"{{Which|What}} {said} {name} "
            f"{{{'are' if said else 'is'} [the] {often}|{{appears|occurs|is used}} [the] {'most' if down else 'least'} [{{often|frequently}}]}} "
            f"{tail}"
        )
        forms += f"|{LIST} top {said} {name} {tail}" * (
            bool(said) and down and key.column in [f.column.name for f in s.own if f.column.type == "text"]
        ) + f"|{WHAT} mode of {name} {tail}" * (not said and down)
        return f"{lead} {{{forms}}}?", Plan(**fields, **scope)
    who, scope = s.subject((0, 0, 1))
    amount = (
        "{most|most|highest number of|largest number of|greatest number of|highest count of}"
        if down
        else "{fewest|least|lowest number of|smallest number of}"
    )
    forms = f"{{Which|What}} {said} {name} {{has|have|had}} the {amount} {who}|" * 2 + (
        f"{LIST if said else WHAT} {'[top]' * bool(said)} {said} {name} with the {amount} {who}|In which "
        f"{said} {name} {{are there|were there|do we have}} the {amount} {who}"
    )
    return f"{{{forms}{f'|{LIST} top {said} {name} by {{number|count}} of {who}' * (bool(said) and down)}}}?", Plan(
        **fields, **scope
    )


@family(7)
def best_group(s: Speaker):
    (said, number), down = s.small() if s.often(0.35) else ("", 1), s.often(0.7)
    (name, key), (lead, tail, scope) = s.key(many=number > 1), s.scope((0, 0, 0, 0, 1))
    fields = {"group": [key], "descending": down, "limit": number, **scope}
    if s.often(0.15):
        each = s.pick("flag", own=True)
        rate = f"{{{talk_of(each).flag[4][0] if talk_of(each).flag else s.name(each)} rate|{{share|percentage|proportion}} of {s.noun} {{who|that}} {s.holds(each, True)}}}"
        measure, plan = (
            rate,
            Plan(
                kind="share",
                select=[s.count],
                claim=[Condition(term=s.term(each), test="true")],
                order=s.count,
                **fields,
            ),
        )
    else:
        each = s.pick("number", own=True)
        if s.often(0.3):
            total = "sum" if talk_of(each).adds_up or s.schema.fields[key.place].is_date else ""
            term, measure = s.term(each, total), s.name(each)
        else:
            s.used.remove(each)
            measure, term = s.summary(("average",) * 3 + ("sum",) * 2 + ("median",))
        plan = (
            Plan(select=[term], order=term, **fields)
            if term.function
            else Plan(select=[key], order=term, **fields | {"group": []})
        )
        if term.function == "average" and not term.other and s.often(0.25):
            degrees = talk_of(s.schema.fields[term.place]).high if down else talk_of(s.schema.fields[term.place]).low
            best = (
                f"{degrees[0][0]} {s.noun}"
                if degrees
                else f"{HIGH if down else LOW} {s.name(s.schema.fields[term.place])}"
            )
            return (
                f"{lead} "
                f"{{Which {said} {name} has the {best} on average|On average, which {said} {name} has the {best}}} "
                f"{tail}?",
                plan,
            )
    best = f"{HIGH if down else LOW} {measure}"
    forms = f"{{Which|What}} {said} {name} {{has|had|have|shows|saw|generated}} the {best}|" * 3 + (
        f"{LIST if said else WHAT} {'[top]' * bool(said)} {said} {name} with the {best}|In {{which|what}} "
        f"{said} {name} {{is|was}} the {measure} [the] {'highest' if down else 'lowest'}"
    )
    forms += (
        f"|{{{LIST}|}} {'top' if down else 'bottom'} {said} {name} {{by|by|in terms of|based on}} {measure}"
        * 3
        * bool(said)
    )
    return f"{lead} {{{forms}}} {tail}?", plan


@family(10)
def grouped(s: Speaker):
    (said, term), (name, key), (lead, tail, fields) = s.measured(), s.key(), s.scope((0, 0, 0, 1))
    keys, terms, draw = [key], [term], s.chance.random()
    if draw < 0.21:
        other, second = s.key(("category",))
        name, keys = (
            f"{name} {{and|and|and|and by|by|per|and each|, split by|, broken down by|, separated by|across|for each|and then}} {other}",
            [key, second],
        )
    elif draw < 0.27 and term.column:
        other, second = s.summary()
        said, terms = f"{said} and {other}", [term, second]
    elif draw < 0.36:
        down = s.often(0.6)
        tail += (
            f" {{sorted|ordered|, sorted|}} "
            f"{'{from highest to lowest|in descending order|descending|desc|largest first}' if down else '{from lowest to highest|in ascending order|asc|ascending}'}"
        )
        fields |= {"order": term, "descending": down}
    elif draw < 0.4:
        each = s.pick("number", own=True)
        width = s.chance.choice([0, 0, 5, 10, 100])
        name, keys = (
            f"{s.name(each)} {{band|range|bracket|group|bucket}}" + f"s of {width}" * bool(width),
            [s.term(each, part="bands")],
        )
        fields |= {"threshold": width or None}
    forms = f"{{{WHAT}|{WHAT}|}} {said} {EACH} {name} {tail}|" * 4 + (
        f"For each {name}, {{what is|show|find|give}} the {said} {tail}|{{Compare|Break down}} [the] {said} "
        f"{{by|across|between}} {name} {tail}|How does [the] {said} {{vary|break down}} {{by|across}} {name} "
        f"{tail}"
    )
    forms += f"|{{What are the|Show|}} {said} {{across|among|over|in}} [the] [different] {name} {tail}|By {name}, [show] {said} {tail}"
    forms += (
        f"|How many {s.noun} {{are there|are|were there|do we have|}} {EACH} {name} {tail}|How many {s.noun} "
        f"does each {name} have {tail}|Count [the] {s.noun} {EACH} {name} {tail}" * 2 * (terms == [s.count])
    )
    forms += (
        f"|{{{WHAT}|}} {{distribution|breakdown|frequency}} of {{{name}|{s.noun} {{by|across}} {name}}} {tail}"
        * 2
        * (terms == [s.count] and not keys[0].part)
    )
    return f"{lead} {{{forms}}}?", Plan(select=terms, group=keys, **fields)


@family(2)
def having(s: Speaker):
    name, key = s.key(("category",), many=True)
    if s.often(0.55):
        said, test, number = s.compared(s.small(1))
        term, phrase = s.count, f"{said} {s.noun}"
    else:
        measure, term = s.summary(("average", "sum"))
        said, test, number = s.compared(s.amount(s.schema.fields[term.place]), ">>><<GL")
        phrase = f"[{{a|an}}] {measure} [of] {said}"
    return f"{{Which {name} have {phrase}|{LIST} {name} {{with|that have|having}} {phrase}}}?", Plan(
        group=[key], having=[Condition(term=term, test=test, values=[number])]
    )


@family(5)
def over_time(s: Speaker):
    (said, term), each, (lead, tail, fields) = s.measured(), s.pick("time"), s.scope((0, 0, 0, 1))
    if each is not s.clock:
        raise Unfit
    name, key = s.key(("category",)) if s.often(0.45) else ("", None)
    if key and s.often(0.5):
        said, name = f"{said} {{{EACH}|of}} {name}", ""
    part, adjective = (
        s.chance.choice(
            [
                ("year", "{yearly|annual}"),
                ("month", "monthly"),
                ("quarter", "quarterly"),
                ("week", "weekly"),
                ("day", "daily"),
            ]
        )
        if each.is_date
        else ("", "{yearly|annual}")
    )
    unit, keys, draw = part or "year", [s.term(each, part=part)], s.chance.random()
    if draw < 0.15:
        text, fields = (
            f"{{{WHAT} {{{unit}-over-{unit}|{unit} on {unit}|{adjective}}} {{change|growth}} {{in|of}} {said}|How {{did|has|much did}} [the] {said} {{change|grow}} {{from {unit} to {unit}|each {unit}}}}}",
            fields | {"change": True},
        )
    elif draw < 0.35:
        text = f"{{Show|Show me|What are|Plot|}} [the] {adjective} {said}"
    else:
        keys = [s.term(each, part="month" * each.is_date)]
        text = f"{{{{Show|Show me|Plot|Plot|Chart|What is|}} [the] {said} {{over time|over time|through time|over the years|across time}}|{{Show|What is|}} [the] {{trend|timeline|history|evolution}} {{of|in}} {said} [over time]|How {{has|did|does}} [the] {said} {{changed|developed|evolve|vary}} over time|[Show] {said} {{trend|timeline}}|{{Show|Show me|}} how [the] {said} {{changes|changed|has grown|varies}} over {{time|the years|{s.name(each)}}}}}"
    text, keys = f"{text} {EACH * bool(name)} {name}", keys + [key] * bool(key)
    return f"{lead} {text} {tail}?", Plan(select=[term], group=keys, **fields)


@family(5)
def existence(s: Speaker):
    kind = "none" if s.often(0.1) else "any"
    if s.often(0.4) and kind == "any":
        (who, fields), (phrase, made) = s.subject((0, 0, 1), one=s.often(0.4)), predicate(s)
        return asked_of(
            f"{{any|any|any of the|at least one}} {who}".replace("at least one", "some"), phrase, one=s.noun not in who
        ) + "?", Plan(kind=kind, select=[s.rows], where=fields["where"] + made)
    who, fields = s.subject((1, 1, 2), one=s.often(0.5))
    text = (
        f"{{Are there no|Is there no|Is it true that there are no}} {who}"
        if kind == "none"
        else (
            f"{{Are there any|Are there any|Is there any|Is there a|Were there any|Are there|Does the dataset {{contain|include}} {{any|a}}|Do we have any|Has there been any|Check if there is a}} "
            f"{who}"
        )
    )
    return f"{text} [{{in the dataset|in the data|recorded|||}}]?", Plan(kind=kind, select=[s.rows], **fields)


@family(9)
def claim(s: Speaker):
    draw = s.chance.random()
    if draw < 0.2:
        (who, fields), (phrase, made) = s.subject((0, 0, 1), one=(one := s.often(0.3))), predicate(s)
        return asked_of(f"{'{every|each}' if one else '{all|all the|all of the}'} {who}", phrase, one) + "?", Plan(
            kind="claim", claim=made, **fields
        )
    if draw < 0.45:
        (who, fields), (phrase, made) = top_row(s), predicate(s, one=True)
        return asked_of(who, phrase, True) + "?", Plan(kind="claim", claim=made, limit=1, **fields)
    if draw < 0.65:
        (measure, term), (lead, tail, fields) = s.summary(), s.scope()
        said, test, number = s.compared(s.amount(s.schema.fields[term.place]))
        return f"{lead} {{Is|Was}} the {measure} {tail} {said}?", Plan(
            kind="claim", claim=[Condition(term=term, test=test, values=[number])], **fields
        )
    if draw < 0.8:
        said, test, number = s.compared(
            s.chance.choice([s.small(), ("100", 100), ("1000", 1000), ("250", 250)]), ">>>><<GG="
        )
        if s.often(0.25):
            each = s.pick("text", own=True)
            return f"Are there {said} {{different|unique|distinct}} {s.name(each, True)} [in the dataset]?", Plan(
                kind="claim", claim=[Condition(term=s.term(each, "distinct"), test=test, values=[number])]
            )
        who, fields = s.subject((0, 1, 1, 1))
        return f"{{Are there|Are there|Were there|Do we have|Does the dataset contain}} {said} {who}?", Plan(
            kind="claim", claim=[Condition(term=s.count, test=test, values=[number])], **fields
        )
    if draw < 0.85:
        each = s.pick("any", own=True)
        return (
            f"{{Is {{every|each}} [{s.one}'s] {s.name(each)} {{unique|different}}|Are [all] [the] {s.name(each, True)} {{unique|distinct}}|Do all {s.noun} have a {{unique|different}} {s.name(each)}}}?",
            Plan(kind="unique", select=[s.term(each)]),
        )
    each, down = s.pick("text", own=True), s.often(0.8)
    (said, value), name, (lead, tail, fields) = s.value(each), s.name(each), s.scope((0, 0, 0, 1))
    measure, term = s.summary(("average", "sum")) if s.often(0.35) else (f"number of {s.noun}", s.count)
    best = (
        f"{name} with the {HIGH if down else LOW} {measure}"
        if term.column or s.often(0.3)
        else f"{'most' if down else 'least'} {{common|frequent|popular}} {name}"
    )
    return f"{lead} {{Is {said} the {best} {tail}|Is the {best} {tail} {said}}}?", Plan(
        kind="claim",
        group=[s.term(each)],
        order=term,
        descending=down,
        limit=1,
        claim=[Condition(term=s.term(each), values=[value])],
        **fields,
    )


@family(4)
def share(s: Speaker):
    word, draw = "{percentage|percentage|percent|share|proportion|fraction}", s.chance.random()
    if draw < 0.3:
        each, (lead, tail, fields) = s.pick("flag", own=True), s.scope()
        made = [Condition(term=s.term(each), test="true")]
        text = f"{lead} {{{WHAT}|}} {talk_of(each).flag[4][0] if talk_of(each).flag else s.name(each)} rate {tail}"
    elif draw < 0.42:
        each, (before, after, made) = s.pick("number", own=True), s.condition("ttfd")
        return (
            f"What {word} of [the] [total] {s.name(each)} {{comes from|is from|came from|is due to}} "
            f"{before} {s.noun} {after}?",
            Plan(kind="share", select=[s.term(each, "sum")], claim=made),
        )
    else:
        (who, fields), (phrase, made) = s.subject((0, 0, 0, 1)), predicate(s)
        text = f"{{What {word} of [the] {who} {phrase}|{WHAT} {word} of {who} {{that|who}} {phrase}}}"
    if s.often(0.3):
        name, key = s.key()
        text, fields = f"{text} {EACH} {name}", fields | {"group": [key]}
    return f"{text}?", Plan(kind="share", select=[s.count], claim=made, **fields)


def two_sides(s: Speaker) -> tuple[str, str, list[Condition]]:
    each = s.pick(s.chance.choice(["text", "text", "flag"]), own=True)
    if each.is_flag:
        return (
            f"{s.noun} who {s.holds(each, True)}",
            f"those {{who {s.holds(each, False)}|who do not|without}}",
            [Condition(term=s.term(each), test="true")],
        )
    if len(each.values) < 2:
        raise Unfit
    (a, first), (b, second) = (s.value(each, value) for value in s.chance.sample(each.values, 2))
    noun = s.noun * s.often(0.5)
    return f"{a} {noun}", f"{b} {noun}", [Condition(term=s.term(each), values=[value]) for value in (first, second)]


@family(3)
def versus(s: Speaker):
    (a, b, made), (measure, term), more = (
        two_sides(s),
        s.summary(("average", "average", "sum", "maximum", "median"))
        if s.often(0.7)
        else (f"number of {s.noun}", s.count),
        s.often(0.7),
    )
    if s.often(0.3):
        text = (
            f"{WHAT} {{difference|gap}} {{in|in the|of}} {measure} between {a} and {b}|{WHAT} difference between "
            f"the {measure} {{of|for}} {a} and [that of] {b}"
        )
        return f"{{{text}{f'|How many more {a} than {b} are there' * (not term.column)}}}?", Plan(
            kind="gap", select=[term], claim=made
        )
    amount = "more" if more else "fewer"
    word = "{higher|greater|larger|more}" if more else "{lower|smaller|less}"
    text = (
        f"{{Is|Was}} the {measure} "
        f"{{{word} {{for|in|among}} {a} than [{{for|in}}] {b}|{{of|for}} {a} {word} than [{{that of|for}}] {b}}}|"
        f"Do {a} have a {word} {measure} than {b}"
    )
    return f"{{{text}{f'|Are there {amount} {a} than {b}' * 4 * (not term.column)}}}?", Plan(
        kind="versus", select=[term], claim=made, descending=more
    )


@family(1)
def gaps(s: Speaker):
    each = s.pick("any", own=True)
    name, empty = s.name(each), "{missing|missing|null|empty|NaN}"
    if s.often(0.25):
        return (
            f"{{Are there any {empty} values in [the] {name}|Does [the] {name} {{have|contain}} [any] {empty} {{values|data}}}}?",
            Plan(kind="any", select=[s.rows], where=[Condition(term=s.term(each), test="missing")]),
        )
    terms = [each]
    if s.often(0.25):
        terms.append(s.pick("any", own=True))
        name = f"{name} and [the] {s.name(terms[1])}"
    if s.often(0.5):
        return f"{WHAT} {{percentage|share}} of {empty} values in [the] {name}?", Plan(
            select=[s.term(f, "missing share") for f in terms]
        )
    return (
        f"{{How many {empty} values are [there] in|{WHAT} number of {empty} {{values|entries}} in}} [the] {name}?",
        Plan(select=[s.term(f, "missing") for f in terms]),
    )


@family(1)
def between_dates(s: Speaker):
    a, b, function = (
        s.pick("date", own=True),
        s.pick("date", own=True),
        s.chance.choice(["average", "average", "maximum", "median"]),
    )
    text = (
        f"{WHAT} {FUNCTIONS[function]} {{number of days|time|days|delay}} "
        f"{{between {s.name(a)} and {s.name(b)}|from {s.name(a)} to {s.name(b)}}}"
    )
    name, key = s.key(("category",)) if s.often(0.3) else ("", None)
    return f"{text} {EACH * bool(name)} {name}?", Plan(
        select=[s.term(b, function, operator="-", other=a.place)], group=[key] * bool(key)
    )


@family(4)
def across_tables(s: Speaker):
    """The speaker's table is the parent."""
    links = [link for link in s.schema.links if link.parent[0] == s.table and not link.is_one_to_one]
    if not links:
        raise Unfit
    child = s.chance.choice(links).child[0]
    other = Speaker(s.chance, s.schema, child, noun := noun_of(child, s.chance))
    other.noun, other.one, s.noun = noun, singular(noun), noun_of(s.table, s.chance)
    other._near, s._near, s.one, draw = [], [], singular(s.noun), s.chance.random()
    (said, terms), (what, fields) = columns(s) if s.often(0.7) else ("", naming(s)), other.subject((0, 0, 0, 1))
    of = f"{LIST} {said} of [the]" if said else "{Which|List the|Show the|Find the}"
    if not terms[0].column:
        raise Unfit
    if draw < 0.3:
        none = (
            f"{{that have no|with no|without [any]|that do not have any|who never had any|that are not in any|that don't have}} "
            f"{what}"
        )
        return (
            (f"How many {s.noun} {none.replace('that ', '')}?", Plan(select=[s.count], absent=child, **fields))
            if s.often(0.3)
            else (f"{of} {s.noun} {none}?", Plan(select=terms, absent=child, **fields))
        )
    if draw < 0.45:
        return f"{of} {s.noun} {{that have|with|who have had}} {{some|any|at least one|}} {what}?".replace(
            "at least one", "a"
        ), Plan(select=terms, through=[child], **fields)
    measure, term = other.summary(("average", "sum")) if s.often(0.4) else (f"number of {what}", other.count)
    fields = fields if not term.column else {}
    if draw < 0.7:
        down = s.often(0.8)
        return f"{of} {s.one} {{with|that has}} the {HIGH if down else LOW} {measure}?", Plan(
            group=terms, order=term, descending=down, limit=1, **fields
        )
    if draw < 0.85 or term.column:
        return (
            f"{{For each {s.one}, show the {said or 'name'} and the {measure}|{of} {s.noun} and {{their|the}} {measure}|{WHAT} {measure} {EACH} {s.one} {said}}}?",
            Plan(select=[term], group=terms, **fields),
        )
    amount, test, number = s.compared(s.small(1))
    return f"{of} {s.noun} {{with|that have}} {amount} {what}?", Plan(
        group=terms, having=[Condition(term=term, test=test, values=[number])], **fields
    )


@family(1)
def than_another(s: Speaker):
    if not (label := s.label()) or not label.values:
        raise Unfit
    each, more, (who, value) = s.pick("number", own=True), s.often(0.6), s.value(label)
    degrees = talk_of(each).high if more else talk_of(each).low
    phrase = (
        f"are {degrees[0][1]}"
        if degrees
        else f"have a {'{higher|greater}' if more else '{lower|smaller}'} {s.name(each)}"
    )
    made, is_count = (
        Condition(term=s.term(each), test=">" if more else "<", against=s.term(each, "maximum" if more else "minimum")),
        s.often(0.4),
    )
    return f"{'How many' if is_count else 'Which'} {s.noun} {phrase} than {who}?", Plan(
        select=[s.count] if is_count else naming(s),
        where=[made],
        benchmark=[Condition(term=s.term(label), values=[value])],
    )
