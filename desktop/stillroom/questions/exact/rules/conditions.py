"""Rules for conditions on a value, and for conditions together."""

from stillroom.core.query import Call, Expression, Name, call
from stillroom.queries.scales import scale_of
from stillroom.questions.exact.chart import Match
from stillroom.questions.exact.grammar import rule
from stillroom.questions.exact.knowing import (
    LINKING,
    column_in,
    every_column,
    flag_test,
    is_a_date,
    is_a_number,
    is_a_quantity,
    names_people,
    role_of,
)
from stillroom.questions.exact.meanings import (
    Condition,
)
from stillroom.questions.spans.finding import OF_THE_DATA, SURE_NAME
from stillroom.questions.spans.span import Flag, Noun, Number, Values
from stillroom.questions.spans.vocabulary import cue

# Values.


@rule("Values", "VALUE")
def _values(match: Match, values: Values) -> Values:
    return values


@rule("Values", "Values or|and|','|'/' VALUE", "Values ',' ~or|and VALUE")
def _more_values(match: Match, first: Values, second: Values) -> Values | None:
    return Values(first.column, first.values + second.values) if first.column == second.column else None


def _is_among(values: Values, match: Match) -> Condition:
    meaning = column_in(values.column, match.catalogue)
    words = match.question.words(match.parts[0].start, match.parts[-1].end)
    is_a_choice = len(values.values) > 1 and "or" not in words and bool({"and", ","} & set(words))
    if meaning and meaning.is_list:
        tests = [call("includes", values.column, value) for value in values.values]
        return Condition(tests[0] if len(tests) == 1 else call("or", *tests))
    return Condition(
        call("=" if len(values.values) == 1 else "in", values.column, *values.values), is_a_choice=is_a_choice
    )


@rule("Modifier", "Values")
def _value_alone(match: Match, values: Values) -> Condition:
    return _is_among(values, match)


@rule("Condition", "Attribute equals? Values|WEAK_VALUE")
def _column_then_value(match: Match, column: Expression, values: Values) -> Condition | None:
    match.confirms = True
    return (
        _is_among(values, match)
        if column == values.column and set(match.gap(len(match.parts) - 1)) <= LINKING
        else None
    )


@rule("Modifier", "Values|WEAK_VALUE Attribute")
def _value_then_column(match: Match, values: Values, column: Expression) -> Condition | None:
    match.confirms = True
    return (
        _is_among(values, match)
        if column == values.column and set(match.gap(1)) <= {"as", "their", "the", "for"}
        else None
    )


@rule("Condition", "Attribute not|unequal Values|WEAK_VALUE")
def _column_is_not(match: Match, column: Expression, values: Values) -> Condition | None:
    return Condition(call("not", _is_among(values, match).test)) if column == values.column else None


@rule("Condition", "NOUN Values|WEAK_VALUE", cost=0.1)
def _named_thing(match: Match, noun: Noun, values: Values) -> Condition | None:
    """ "Customer C-17"."""
    names_it = values.column in noun.columns or (
        values.column.table == noun.table
        and not noun.key
        and role_of(values.column, match.catalogue) in ("identifier", "name")
    )
    return _is_among(values, match) if names_it and set(match.gap(1)) <= LINKING - {"in", "of"} else None


@rule("Condition", "Values ~NOUN", cost=0.1)
def _thing_named(match: Match, values: Values, noun: Noun) -> Condition | None:
    """ "The Leeds store"."""
    is_one = not match.words(1)[-1].endswith("s")
    return _named_thing(match, noun, values) if is_one else None


@rule("Condition", "NOUN '#'|'number'|'no'|identifier? ~NUMBER", cost=0.6)
def _numbered_thing(match: Match, noun: Noun, number: Number) -> Condition | None:
    table = match.catalogue.table(noun.table)
    keys = [noun.key] if noun.key else [thing.key for thing in table.things if noun.label in (thing.label, thing.key)]
    meaning = table.column(keys[0]) if keys else None
    if not meaning or meaning.type != "integer" or not number.is_a_count or match.words(0)[-1].endswith("s"):
        return None
    is_known = (meaning.low or 0) <= number.value <= (meaning.high or 0)
    return Condition(call("=", Name(meaning.name, table.name), number.value)) if is_known else None


@rule("Condition", "COLUMN contains|starts|ends TEXT")
def _holds_text(match: Match, column: Name, text: str) -> Condition | None:
    if is_a_number(column, match.catalogue) and not scale_of(column, match.catalogue):
        return None
    return Condition(call(match.parts[1].kind, column, text.strip("%")))


@rule("Condition", "TEXT 'in' COLUMN", cost=0.8)
def _text_inside(match: Match, text: str, column: Name) -> Condition | None:
    return Condition(call("contains", column, text)) if role_of(column, match.catalogue) in ("name", "text") else None


@rule("Condition", "contains? TEXT 'in' label|'description'", cost=0.5)
def _word_in_the_name(match: Match, word: str) -> Condition | None:
    """ "Anything with mug in the name" is of the one column of names that are not people's."""
    labels = [Name(thing.label, table.name) for table in match.catalogue.tables for thing in table.things]
    names = [
        name
        for name, column in every_column(match.catalogue).items()
        if column.type == "text" and not names_people(column) and (column.role in ("name", "text") or name in labels)
    ]
    names = [name for name in names if name in labels] or names
    match.cost -= 0.5
    return Condition(call("contains", names[0], word)) if len(names) == 1 else None


# Yes or no, and gaps.


@rule("Modifier", "FLAG")
def _flag(match: Match, flag: Flag) -> Condition | None:
    """In "how long did they stay", those who stayed are not meant."""
    asks_how_long = not {"long", "days", "months", "years"}.isdisjoint(match.before(6))
    return None if asks_how_long and match.words(0)[0] in cue("staying") else Condition(flag_test(flag))


@rule("Modifier", "COLUMN", cost=0.25)
def _flag_by_its_name(match: Match, column: Name) -> Condition | None:
    return Condition(column) if role_of(column, match.catalogue) == "flag" else None


@rule("Condition", "COLUMN equals? 'yes'|'true'|'no'|'false'|'y'|'n'")
def _flag_with_its_answer(match: Match, column: Name) -> Condition | None:
    if role_of(column, match.catalogue) != "flag" or not set(match.gap(len(match.parts) - 1)) <= LINKING:
        return None
    return Condition(flag_test(Flag(column, match.words(-1)[0] in ("yes", "true", "y"))))


def _has_some(column: Name, match: Match) -> Expression | None:
    """ "With a pool", "that shipped": a number above nothing, or a value where rows may lack one."""
    meaning = column_in(column, match.catalogue)
    if not meaning or meaning.role == "flag":
        return None
    if is_a_quantity(column, match.catalogue) and meaning.low == 0:
        return call(">", column, 0)
    return call("present", column) if meaning.missing else None


@rule(
    "Condition",
    "'with'|'have'|'has'|'had'|'having'|'got'|'use'|'used'|'using' ~'a'|'an'|'any'|'some'? ~COLUMN",
    cost=0.9,
)
def _with_some(match: Match, column: Name) -> Condition | None:
    match.confirms = not any(span.note for span in match.parts[-1].spans)
    test = _has_some(column, match)
    return Condition(test) if test else None


@rule("Condition", "'with'|'have'|'has'|'had'|'include'|'includes'|'included' ~COLUMN", cost=-0.2)
def _counted_with_some(match: Match, column: Name) -> Condition | None:
    """ "How many bookings with children" asks for no total of the children."""
    is_counted = match.question.words(0, 2) == ["how", "many"]
    meaning = column_in(column, match.catalogue)
    is_a_count = meaning is not None and meaning.type == "integer" and meaning.low == 0
    is_whole = match.after() in ([], ["?"], ["and"], ["but"], ["in"], ["by"], ["were"], ["did"], ["are"])
    return _with_some(match, column) if is_counted and is_a_count and is_whole else None


@rule("Condition", "'with'|'have'|'has'|'had'|'having' ~'a'|'an'|'any'? ~COLUMN ~or ~COLUMN", cost=0.9)
def _with_either(match: Match, first: Name, second: Name) -> Condition | None:
    tests = [test for column in (first, second) if (test := _has_some(column, match))]
    return Condition(call("or", *tests)) if len(tests) == 2 and first != second else None


@rule("Condition", "'are'|'is'|'were' ~'in' ~COLUMN", cost=0.5)
def _in_a_state_of(match: Match, column: Name) -> Condition | None:
    """ "Are in arrears"."""
    return _with_some(match, column) if is_a_quantity(column, match.catalogue) else None


@rule("Condition", "not NOUN", cost=0.2)
def _with_no_such_thing(match: Match, noun: Noun) -> Condition | None:
    """ "Invoices with no order", where their order number may be blank."""
    return _with_none(match, Name(noun.key, noun.table)) if noun.key else None


@rule("Condition", "not COLUMN", cost=0.4)
def _with_none(match: Match, column: Name) -> Condition | None:
    test = _has_some(column, match)
    if not test or match.words(0)[-1] not in ("no", "not", "without", "never"):
        return None
    return Condition(call("not", test))


@rule("Modifier", "COLUMN", cost=0.9)
def _has_happened(match: Match, column: Name) -> Condition | None:
    """ "Shipped", of a date that some rows lack."""
    is_an_event = is_a_date(column, match.catalogue) and match.words(0)[-1].endswith("ed")
    test = _has_some(column, match) if is_an_event else None
    return Condition(test) if test else None


@rule("Condition", "COLUMN not? missing", "not? missing COLUMN")
def _missing(match: Match, column: Name) -> Condition | None:
    if match.words(-1) in (["value"], ["values"]) and "value" not in column.name.lower():
        return None  # "Missing values" names no column.
    is_negated = any(part.kind == "not" for part in match.parts)
    meaning = column_in(column, match.catalogue)
    if meaning and meaning.role == "flag" and not meaning.missing:
        return Condition(flag_test(Flag(column, is_negated)))  # "Missing a receipt".
    return Condition(call("present" if is_negated else "missing", column))


# Conditions together.


@rule("Condition", "Modifier")
def _condition(match: Match, condition: Condition) -> Condition | None:
    is_before_a_name = any(
        span.start == match.parts[0].end and span.kind in OF_THE_DATA for span in match.question.spans
    )
    is_what_is_asked = match.before() == ["which"] and match.parts[0].start == 1 and not is_before_a_name
    return None if is_what_is_asked else condition


@rule("Modifier", "not Modifier")
@rule("Condition", "not Condition", cost=0.05)
def _negated(match: Match, condition: Condition) -> Condition | None:
    goes_on = match.after() in (["and"], ["or"], [","]) and any(
        span.start == match.parts[1].end + 1 and span.kind in ("VALUE", "FLAG") for span in match.question.spans
    )
    if match.parts[1].carried or (goes_on and match.words(0)[0] not in ("no", "not", "non", "never")):
        return None  # "Excluding A and B" leaves out both.
    return Condition(call("not", condition.test))


@rule("Condition", "not Noun Condition", cost=0.3)
def _leaving_out(match: Match, noun: Noun, condition: Condition) -> Condition | None:
    """ "Excluding orders from Leeds"."""
    leaves_out = match.words(0)[0] not in ("no", "not", "never", "without", "non") or len(match.words(0)) > 1
    return Condition(call("not", condition.test)) if leaves_out and not match.parts[1].carried else None


@rule("Condition", "Condition ','? or Condition", cost=0.3)
def _either(match: Match, first: Condition, second: Condition) -> Condition | None:
    if any(part.carried for part in match.parts) or (first.times and second.times):
        return None
    if isinstance(first.test, Call) and first.test.function == "not":
        match.cost += 0.5  # "Not A or B" mostly means neither.
    return Condition(call("or", *_alternatives(first.test), *_alternatives(second.test)))


def _alternatives(test: Expression) -> tuple[Expression, ...]:
    return test.arguments if isinstance(test, Call) and test.function == "or" else (test,)


@rule("Condition", "'by' ~Values", cost=0.1)
def _by_means_of(match: Match, values: Values) -> Condition | None:
    """ "Paid by card". Several values after "by" may be groups."""
    if any(
        span.start == match.parts[1].start and span.kind in ("COLUMN", "NOUN") and span.cost == 0
        for span in match.question.spans
    ):
        return None
    return _is_among(values, match) if len(values.values) == 1 or "or" in match.words(1) else None


@rule("Condition", "'out' ~'of' ~COLUMN", "'zero'|'nothing' ~COLUMN", cost=-0.5)
def _run_out(match: Match, column: Name) -> Condition | None:
    return Condition(call("=", column, 0)) if is_a_quantity(column, match.catalogue) else None


@rule("Modifier", "at_least ~'one'|'1' ~Modifier")
def _at_least_one(match: Match, condition: Condition) -> Condition:
    return condition


@rule("WEAK_VALUE", "WEAK_VALUE or|and|','|'/' WEAK_VALUE|VALUE", "Values or|and|','|'/' WEAK_VALUE")
def _more_weak_values(match: Match, first: Values, second: Values) -> Values | None:
    return _more_values(match, first, second)


@rule("Condition", "Values ~kind_of|party", cost=0.7)
def _value_and_its_kind(match: Match, values: Values) -> Condition | None:
    """ "The garden range". Where they are counted, they would have to be known."""
    is_counted = not {"many", "number", "count", "per"}.isdisjoint(match.before(4))
    is_known = any(
        span.start == match.parts[1].start and span.kind in OF_THE_DATA and span.cost <= SURE_NAME
        for span in match.question.spans
    )
    return None if is_known or (is_counted and match.words(1)[0].endswith("s")) else _is_among(values, match)


@rule("Condition", "COLUMN on|off")
def _switched(match: Match, column: Name) -> Condition | None:
    is_a_flag = role_of(column, match.catalogue) == "flag"
    return Condition(flag_test(Flag(column, match.parts[1].kind == "on"))) if is_a_flag else None


@rule("Condition", "not Modifier and|or|',' Modifier", cost=0.3)
def _neither(match: Match, first: Condition, second: Condition) -> Condition | None:
    leaves_out = match.words(0)[0] not in ("no", "not", "non", "never")
    return Condition(call("not", call("or", first.test, second.test))) if leaves_out else None
