"""Pieces of questions about one table: columns, conditions and summaries, each with its part of a plan."""

import random
import re
from datetime import date

import lexicon
from stillroom.core.english import FILLERS, MONTH_NUMBERS, NUMBER_WORDS
from stillroom.questions.periods import periods_in, year_period
from stillroom.questions.plans import Condition, Term
from stillroom.questions.survey import Field, Schema
from tables import plural, singular, talk_of

MONTHS = {number: name.title() for name, number in MONTH_NUMBERS.items()}
SPELLED = {value: word for word, value in NUMBER_WORDS.items()} | {1: "one"}
COMPARED = {
    ">": "{more than|greater than|above|over|higher than|larger than|exceeding|>|bigger than|in excess of} #",
    "<": "{less than|lower than|below|under|smaller than|<|fewer than} #",
    ">=": (
        "{at least #|# or more|no less than #|>= #|greater than or equal to #|# or above|# or higher|not below "
        "#|# and over}"
    ),
    "<=": "{at most #|# or less|no more than #|<= #|less than or equal to #|up to #|# or below|not above #|# or fewer}",
    "=": "{#|#|exactly #|equal to #|= #}",
    "!=": "{not #|other than #|different from #|not equal to #}",
}
FUNCTIONS = {
    "average": "{average|average|average|average|mean|mean|mean|avg|typical|mean of the|average of|mean value of the|average value of}",
    "sum": "{total|total|total|sum of|sum of the|overall|combined|sum of all|total amount of|cumulative}",
    "maximum": "{maximum|highest|highest|max|largest|greatest|biggest|peak|top}",
    "minimum": "{minimum|lowest|lowest|min|smallest|least}",
    "median": "median",
    "deviation": "{standard deviation of|standard deviation of the|std of|sample standard deviation of}",
    "population deviation": "population standard deviation of",
    "variance": "variance of",
    "range": (
        "{range of|range (max - min) of|range (highest minus lowest) of|spread of|difference between the highest and [the] lowest|difference between the maximum and "
        "minimum}"
    ),
    "skewness": "{skewness of|skew of|skewness coefficient of}",
    "kurtosis": "kurtosis of",
}
HIGH, LOW = (
    "{highest|highest|highest|largest|greatest|maximum|biggest|most|top|max|best|longest}",
    "{lowest|lowest|lowest|smallest|minimum|least|min|shortest}",
)


class Unfit(Exception):
    """The table has no column for this kind of question."""


class Speaker:
    def __init__(self, chance: random.Random, schema: Schema, table: str, noun: str) -> None:
        self.chance, self.schema, self.table = chance, schema, table
        self.noun = chance.choice(
            [noun] * 7 + lexicon.ROW_NOUNS[: chance.randint(0, 3)] + [chance.choice(lexicon.ROW_NOUNS)]
        )
        self.one, self.rows, self.count = singular(self.noun), Term(table=table), Term(table=table, function="count")
        self.used: list[Field] = []
        self.own = schema.columns(table)
        parents = [link.parent[0] for link in schema.links if link.child[0] == table]
        keys = {place for link in schema.links for place in (link.child, link.parent)}
        self._near = [each for parent in parents for each in schema.columns(parent) if each.place not in keys]
        self._keys = keys
        self.clock = next((each for each in self.own + self._near if each.is_date or each.is_year), None)
        """The column that is meant where a question speaks of time and names none."""

    def say(self, template: str) -> str:
        """Picks one of each {a|b}, and keeps half of each [c]."""
        while found := re.search(r"\{([^{}]*)\}", template):
            template = template[: found.start()] + self.chance.choice(found[1].split("|")) + template[found.end() :]
        while found := re.search(r"\[([^][]*)\]", template):
            template = template[: found.start()] + found[1] * self.often(0.5) + template[found.end() :]
        return " ".join(template.split())

    def often(self, share: float) -> bool:
        return self.chance.random() < share

    def pick(self, kind: str, own: bool = False) -> Field:
        def is_a(each: Field) -> bool:
            distinct, is_key = each.column.distinct or each.rows, each.place in self._keys or each.names[0][-1] == "id"
            repeats = 1 < distinct <= 0.7 * each.rows
            return {
                "number": each.is_number and not (each.is_flag or each.is_year or is_key),
                "category": repeats
                and (each.column.type == "text" or (each.is_number and distinct <= 5) or each.is_flag),
                "text": each.column.type == "text" and bool(each.values) and not each.is_flag,
                "flag": each.is_flag,
                "date": each.is_date,
                "time": each.is_date or each.is_year,
                "any": True,
            }[kind]

        among = self.own + self._near * (not own and kind in ("text", "category", "time") and self.often(0.6))
        if not (fitting := [each for each in among if is_a(each) and each not in self.used]):
            raise Unfit
        self.used.append(self.chance.choice(fitting))
        return self.used[-1]

    def label(self) -> Field | None:
        """The column that names a row."""
        named = [
            each for each in self.own if (each.column.distinct or 0) > 0.7 * each.rows and each.column.type == "text"
        ]
        named.sort(key=lambda each: not {"name", "title"} & set(each.names[0]))
        return next(
            (each for each in [*named, *(f for f in self.own if f.names[0][-1] == "id")] if each.position < 3), None
        )

    def term(self, each: Field, function: str = "", **more) -> Term:
        return Term(table=each.table, column=each.column.name, function=function, **more)

    def name(self, each: Field, many: bool = False) -> str:
        words, draw = each.names[0], self.chance.random()
        others = {word for other in self.own + self._near if other is not each for word in other.names[0]}
        own_words = [
            word for word in words if word not in others and word not in FILLERS and len(word) > 2 and word.isalpha()
        ]
        synonyms = [word for word in talk_of(each).synonyms if not set(word.split()) & others]
        is_alone = sum(talk_of(other).synonyms == talk_of(each).synonyms for other in self.own) == 1
        if draw < 0.11:
            return re.sub(r"[][{}|#]", "", each.column.name)
        if draw < 0.18:
            quote = self.chance.choice("'\"")
            return quote + re.sub(r"[][{}|#]", "", each.column.name) + quote + self.say("[_column]").replace("_", " ")
        text = " ".join(words)
        if draw < 0.3 and synonyms and is_alone:
            text = self.chance.choice(synonyms)
        elif (draw < 0.42 or draw > 0.85) and own_words and len(words) > 1:
            text = self.chance.choice([own_words[-1], self.chance.choice(own_words), " ".join(reversed(words))])
        elif draw < 0.44 and len(text) > 6:
            cut = self.chance.randrange(2, len(text) - 1)
            text = text[:cut] + text[cut + 1 :]
        elif draw < 0.5:
            text += " " + self.say(
                "{value|level|amount|score|figure|column}"
                if each.is_number
                else "{type|name|category|group|column|status}"
            )
        elif draw < 0.54:
            text = f"{self.one} {text}"
        elif draw < 0.6:
            text = text.title()
        if each.table != self.table and self.often(0.6):
            text = f"{singular(' '.join(self.schema.fields[each.table, ''].names[0]))} {text}"
        return plural(text) if many and text[-1].isalpha() else text

    def small(self, low: int = 2) -> tuple[str, int]:
        number = self.chance.choice([n for n in (1, 2, 2, 3, 3, 3, 4, 5, 5, 5, 6, 7, 8, 10, 10, 15, 20) if n >= low])
        return SPELLED[number] if self.often(0.3) else str(number), number

    def amount(self, each: Field) -> tuple[str, float]:
        low, high = each.column.low or 0, each.column.high or 1
        number = float(f"{self.chance.uniform(low, high * self.chance.choice([1, 1, 1, 1.4])):.2g}")
        number = round(number) if each.column.type == "integer" else round(number, 3)
        if number in SPELLED and self.often(0.15):
            return SPELLED[number], number
        text = f"{number:,.10g}" if self.often(0.3) else f"{number:.10g}"
        is_money = talk_of(each).adds_up or "price" in talk_of(each).synonyms
        unit = (
            " years"
            if "age" in each.names[0]
            else self.say("_{dollars|euros|units}" if is_money else "_{points|units|kg|days|minutes}").replace("_", " ")
        )
        return ("$" + text if is_money and number > 0 and self.often(0.3) else text + unit * self.often(0.12)), number

    def compared(self, amount: tuple[str, float], tests: str = ">>>><<<GGL=") -> tuple[str, str, float]:
        test = {"G": ">=", "L": "<=", "N": "!="}.get(code := self.chance.choice(tests), code)
        return self.say(COMPARED[test]).replace("#", amount[0]), test, amount[1]

    def value(self, each: Field, value: str | None = None) -> tuple[str, str]:
        value = value or self.chance.choice(each.values)
        if len(value) > 40 or re.search(r"[][{}|#]", value) or not any(map(str.isalnum, value)):
            raise Unfit
        others = talk_of(each).values.get(value.title(), [])
        forms = [value, value, value.lower(), f"'{value}'", f'"{value}"', value.title(), *others * 2]
        return self.chance.choice(forms), value

    def condition(self, kinds: str = "tttttnnnnnffddxcam") -> tuple[str, str, list[Condition]]:
        """Words before the noun, words after it, and what they mean."""
        makers = {"t": self._on_text, "n": self._on_number, "f": self._on_flag, "d": self._on_time, "x": self._on_part}
        makers |= {"c": self._on_code, "a": self._on_benchmark, "m": self._on_gaps}
        for _ in range(6):
            try:
                before, after, conditions = makers[self.chance.choice(kinds)]()
                return self.say(before), self.say(after), conditions
            except Unfit:
                continue
        raise Unfit

    def _on_text(self):
        each = self.pick("text")
        (said, value), name = self.value(each), self.name(each)
        made = [Condition(term=self.term(each), values=[value])]
        if len(each.values) > 2 and self.often(0.12):
            other, value = self.value(each, self.chance.choice([v for v in each.values[:30] if v != value]))
            made.append(made[0].changed(values=[value]))
            if self.often(0.35) and (rest := [v for v in each.values[:30] if [v] not in [c.values for c in made]]):
                third, value = self.value(each, self.chance.choice(rest))
                said, made = f"{said}, {third}[,]", [*made, made[0].changed(values=[value])]
            said = f"{said} {{or|or|and}} {other}"
        near = self.chance.choice(
            talk_of(each).prepositions or ["in", "from", "for", "with", "of", "that are", "who are"]
        )
        if self.often(0.12):
            after = f"{{not {near} {said}|whose {name} is not {said}|where {name} != {said}|excluding {said}|except [for] {said}|{{that|who}} {{are not|aren't}} {near} {said}|with {name} other than {said}|outside [of] {said}|that do not have [the] {name} {said}}}"
            before = f"non-{said}" if self.often(0.15) and len(made) == 1 else ""
            return before, after * (not before), [c.changed(test="!=") for c in made]
        if self.often(0.25):
            return said + f" {name}" * self.often(0.15), "", made
        return (
            "",
            f"{{{near} {said}|{near} {said}|{near} the {said} {name}|{{with|having}} [{{a|the}}] {name} [{{of|as}}] {said}|{{whose|where [the]}} {name} {{is|is|=|equals|was}} {said}|{{that|who|which}} {{are|were}} {near} {said}|{{that belong|belonging}} to [the] {said} [{name}]|{{with|that have}} [a] {said} {name}|{{classified|listed|labeled|marked}} as {said}}}",
            made,
        )

    def _on_number(self):
        each = self.pick("number", own=True)
        name, talk, term = self.name(each), talk_of(each), self.term(each)
        if self.often(0.12):
            (a, low), (b, high) = sorted((self.amount(each), self.amount(each)), key=lambda pair: pair[1])
            span = f"{{between {a} and {b}|between {a} and {b}|from {a} to {b}|in the range [of] {a} to {b}}}"
            after = (
                f"{{with [a] {name} {span}|whose {name} is {span}" + f"|aged {span}" * ("age" in each.names[0]) + "}"
            )
            return (
                "",
                after,
                [Condition(term=term, test=">=", values=[low]), Condition(term=term, test="<=", values=[high])],
            )
        amount = self.amount(each)
        said, test, number = self.compared(amount, ">>>>><<<<GGGLL==N")
        forms = [
            f"with [{{a|an}}] {name} {'[of]' * (test not in '><')} {said}",
            f"{{whose|where [the]}} {name} {{is|is|was}} {said}",
            f"{{that|who|which}} {{have|has|had}} [a] {name} [of] {said}",
            f"{{with|having|that have}} {said} {name}",
        ]
        if is_alone := sum(talk_of(other).synonyms == talk.synonyms for other in self.own) == 1:
            forms += [f"{{that|who}} {verb} {said}" for verb in talk.verbs if verb not in ("have", "had")]
        if is_alone and test in "><" and (degrees := talk.high if test == ">" else talk.low):
            forms += [f"[{{that|who}} are] {self.chance.choice(degrees)[1]} than {amount[0]}"] * 3
        if "age" in each.names[0]:
            forms += [
                f"aged {said}",
                f"[who are] {said} years old",
                f"{said.replace(amount[0], 'the age of ' + amount[0]) if test in '><' else 'aged ' + said}",
                f"who are {said}",
            ]
        if each.column.low == 0 and each.column.type == "integer" and self.often(0.25):
            has = self.often(0.4)
            after = (
                f"{{with [any] {name}|who have [any] {name}}}"
                if has
                else (
                    f"{{with no {name}|without [any] {name}|{{that|who}} {{have|had}} no {name}|that do not have any {name}}}"
                )
            )
            return "", after, [Condition(term=term, test="true" if has else "false")]
        return "", self.chance.choice(forms), [Condition(term=term, test=test, values=[number])]

    def holds(self, each: Field, yes: bool) -> str:
        """A verb phrase."""
        name = " ".join(word for word in each.names[0] if word not in ("has", "is"))
        if talk := talk_of(each).flag:
            return self.chance.choice(talk[not yes])
        return self.say(
            f"{{have|have|had|use|are|have a|have had a}} {name}"
            if yes
            else f"{{do not have|don't have|have no|are not|lack|never had|do not use|did not have a}} {name}"
        )

    def _on_flag(self):
        each, yes = self.pick("flag"), self.often(0.65)
        name, talk = " ".join(word for word in each.names[0] if word not in ("has", "is")), talk_of(each).flag
        made = [Condition(term=self.term(each), test="true" if yes else "false")]
        if self.often(0.4):
            return talk[2 + (not yes)][0] if talk and self.often(0.6) else name if yes else f"non-{name}", "", made
        spelled = f"where {self.name(each)} is {'{yes|true}' if yes else '{no|false}'}"
        plain = f"{{with [a]|having}} {name}" if yes else f"{{without [a]|with no}} {name}"
        return (
            "",
            self.chance.choice(
                [f"{{who|that}} {self.holds(each, yes)}"] * 4
                + [plain] * (1 if talk else 3)
                + [spelled] * (not each.yes)
            ),
            made,
        )

    def _on_time(self):
        each = self.pick("time")
        is_alone, term = each is self.clock, self.term(each)
        year, month = self.chance.randint(2013, 2025), MONTHS[self.chance.randint(1, 12)]
        verb = {
            "birth": "born",
            "hire": "hired",
            "ship": "shipped",
            "order": "{ordered|placed}",
            "release": "released",
            "start": "{started|that started}",
            "created": "created",
            "signup": "who signed up",
            "end": "that ended",
            "founded": "founded",
            "delivery": "delivered",
            "published": "published",
        }.get(each.names[0][0])
        lead = self.chance.choice(
            [
                f"{{with [a]|whose}} {self.name(each)}",
                *[verb] * 2 * bool(verb),
                *["", "", "", "{made|recorded|that occurred}"] * is_alone,
            ]
        )
        test, word = self.chance.choice(
            [("=", "{in|in|in|during|for|from}")] * 5
            + [
                (">", "{after|later than}"),
                ("<", "{before|prior to|earlier than}"),
                (">=", "{since|in or after|starting in}"),
                ("<=", "{until|up to|in or before}"),
                ("!=", "{not in|outside}"),
            ]
        )

        def at(year: int, test: str) -> Condition:
            period = year_period(year)
            return Condition(
                term=term,
                test=test,
                values=[year] if each.is_year else [period.first.isoformat()],
                until=period.until.isoformat() * each.is_date,
            )

        if self.often(0.1):
            return (
                "",
                f"{lead} {{between {year - 3} and {year}|from {year - 3} to {year}|in {year - 3}-{year}|{year - 3} to {year}}}",
                [at(year - 3, ">="), at(year, "<=")],
            )
        if each.is_year or self.often(0.35):
            return "", f"{lead} {word} {'[the year]' * self.often(0.3)} {year}", [at(year, test)]
        if self.often(0.15):
            said, part, number = self.chance.choice(
                [
                    (f"in {month}", "month of year", list(MONTHS.values()).index(month) + 1),
                    ("on {a Monday|Mondays}", "weekday", 1),
                    ("on {Friday|Fridays}", "weekday", 5),
                ]
            )
            return "", f"{lead} {said}", [Condition(term=term.changed(part=part), values=[number])]
        said = self.say(
            f"{{{month} {year}|{month} {year}|{month} 12, {year}|{date(year, 3, 4)}|Q2 {year}|the first quarter of {year}|{{last|this}} {{year|month|quarter|week}}|{{last|this}} {{year|month|quarter}}|the {{last|past}} {{3|6|30}} {{months|days|weeks}}|FY{year}}}"
        )
        ((_, _, period),) = periods_in(said, self.schema.today, 1)
        word = "" if test == "=" and said.startswith(("last", "this")) and self.often(0.7) else word
        return (
            "",
            f"{lead} {word} {said}",
            [Condition(term=term, test=test, values=[period.first.isoformat()], until=period.until.isoformat())],
        )

    def _on_part(self):
        each = self.pick("text")
        name, word = self.name(each), self.chance.choice(re.findall(r"[A-Za-z]{3,}", self.value(each)[1]) or ["son"])
        if self.often(0.15):
            said, test, number = self.compared(self.small())
            return (
                "",
                f"{{whose {name} {{has|is}}|with a {name} of}} {said} {{characters|letters}} [long]",
                [Condition(term=self.term(each, part="length"), test=test, values=[number])],
            )
        test, verb = self.chance.choice(
            [("contains", "{contains|includes|mentions|has}")] * 3
            + [
                ("lacks", "{does not contain|doesn't include}"),
                ("starts", "{starts|begins} with"),
                ("ends", "ends {with|in}"),
            ]
        )
        word = word[0].upper() if test == "starts" and self.often(0.5) else word
        said = f"[the {{word|text|term}}] '{word}'" if len(word) > 1 else f"[the letter] '{word}'"
        after = (
            f"whose {name} {verb} {said}"
            if test != "contains" or self.often(0.5)
            else f"{{with|that have|that mention|containing}} {said} in {{the|their}} {name}"
        )
        return "", after, [Condition(term=self.term(each), test=test, values=[word])]

    def _on_code(self):
        each = self.pick("category", own=True)
        if not each.is_number or each.is_flag or not 1 <= (each.column.low or 0) <= 3:
            raise Unfit
        number, name = self.chance.randint(1, 3), self.name(each)
        ordinal = self.chance.choice([["first", "second", "third"], ["1st", "2nd", "3rd"]])[number - 1]
        return (
            "",
            f"{{in [the] {ordinal} {name}|in {name} {number}|with {name} {number}}}",
            [Condition(term=self.term(each), values=[number])],
        )

    def _on_benchmark(self):
        each, test = self.pick("number", own=True), self.chance.choice("><")
        name, word = (
            self.name(each),
            "{above|higher than|greater than|more than|over}" if test == ">" else "{below|lower than|less than|under}",
        )
        if self.often(0.3):
            other = self.pick("number", own=True)
            return (
                "",
                f"{{whose|where [the]}} {name} is {word} [{{the|their}}] {self.name(other)}",
                [Condition(term=self.term(each), test=test, against=self.term(other))],
            )
        after = f"{{with [a] {name} {word} [the] {{average|mean}}|whose {name} is {word} the [overall] {{average|mean}} [{name}]|with {'above' if test == '>' else 'below'}{{-| }}average {name}}}"
        return "", after, [Condition(term=self.term(each), test=test, against=self.term(each, "average"))]

    def _on_gaps(self):
        each, lacks = self.pick(self.chance.choice(["text", "date", "number"]), own=True), self.often(0.7)
        name = self.name(each)
        after = (
            f"{{with [a] missing {name}|where {name} is {{missing|empty|null|blank|not given}}|with no {name} {{recorded|listed|given|value|information}}|that are missing [the] {name}|with an unknown {name}}}"
            if lacks
            else (
                f"{{{{with|that have}} a {{known|recorded|non-empty|non-null|non-missing|valid}} {name}|{{with|that have}} a {{known|non-empty|non-null}} {name}|where {name} is not {{missing|null|empty}}|that have a {name} listed}}"
            )
        )
        if not each.is_number and self.often(0.4):
            after = (
                f"{{without [a]|with no|that do not have a|that have no}} {name}" if lacks else f"that have a {name}"
            )
        return "", after, [Condition(term=self.term(each), test="missing" if lacks else "present")]

    def subject(self, counts: tuple[int, ...] = (0, 0, 1, 1, 1, 2), one: bool = False) -> tuple[str, dict]:
        """A noun with its conditions, and the plan's fields for them."""
        parts = [self.condition() for _ in range(self.chance.choice(counts))]
        afters = [after for _, after, _ in parts if after]
        simple = len(afters) == 2 == len(parts) and all(len(made) == 1 for _, _, made in parts)
        joiner = "or" if simple and self.often(0.2) else "and"
        link = " or " if joiner == "or" else self.chance.choice([" and ", " and ", " ", ", ", " but "])
        befores, noun = [before for before, _, _ in parts], self.one if one else self.noun
        if befores and re.fullmatch(r"[a-z-]{4,}(ed|ing|er)", befores[-1]) and self.often(0.6):  # "Churners".
            noun = re.sub("(ed|ing|er)$", self.chance.choice(["er", "or"]), befores.pop()) + "s" * (not one)
        text = " ".join([*befores, noun, link.join(afters)])
        return self.say(text), {"where": [c for _, _, made in parts for c in made], "joiner": joiner}

    def scope(self, counts: tuple[int, ...] = (0, 0, 0, 1, 1, 2)) -> tuple[str, str, dict]:
        """What opens a question and what ends it, to say which rows it is about."""
        text, fields = self.subject(counts)
        if not fields["where"]:
            return (
                "",
                self.say(
                    f"{{||||of [{{all|the|all the}}] {text}|{{among|across|for}} [{{all|the}}] {text}|in the {{dataset|data|table}}|overall|recorded [in the dataset]}}"
                ),
                fields,
            )
        if self.often(0.15):
            return self.say(f"{{Among|For|Of|Considering [only]|Looking at}} [the] {text},"), "", fields
        if (
            text.startswith(self.noun + " ")
            and self.often(0.4)
            and not re.match("who|that|which", rest := text[len(self.noun) + 1 :])
        ):
            return "", rest, fields
        return "", self.say(f"{{of|of|for|for|among|across}} [{{the|all}}] {text}"), fields

    def summary(
        self, functions: tuple[str, ...] = ("average",) * 4 + ("sum",) * 3 + ("maximum", "minimum", "median")
    ) -> tuple[str, Term]:
        each, function = self.pick("number", own=True), self.chance.choice(functions)
        name, term = self.measure(each)
        if self.often(0.04) and function in ("average", "sum"):
            return self.say(f"{'{Sum|SUM|sum}' if function == 'sum' else '{Avg|AVG|mean}'}({name})"), term.changed(
                function=function
            )
        return self.say(
            f"{FUNCTIONS[function]} {'[number of]' * (each.column.type == 'integer' and name.endswith('s'))} {name}"
        ), term.changed(function=function)

    def measure(self, each: Field) -> tuple[str, Term]:
        """A column, and now and then arithmetic on it."""
        if not self.often(0.05):
            return self.name(each), self.term(each)
        other, operator = self.pick("number", own=True), self.chance.choice("+--**//")
        a, b = self.name(each), self.name(other)
        forms = {
            "+": f"{{{a} plus {b}|{a} + {b}}}",
            "-": f"{{{a} minus {b}|difference between {a} and {b}|{a} - {b}|gap between {a} and {b}}}",
            "*": f"{{{a} times {b}|{a} * {b}|{a} multiplied by {b}|product of {a} and {b}}}",
            "/": f"{{{a} divided by {b}|ratio of {a} to {b}|{a} to {b} ratio|{a} / {b}}}",
        }
        return self.say(forms[operator]), self.term(each, operator=operator, other=other.place)

    def extreme(self) -> tuple[str, str, dict]:
        """An adjective before the noun, or words after it, that rank the rows."""
        is_high, each = self.often(0.65), self.pick(self.chance.choice(["number"] * 7 + ["time", "text"]), own=True)
        fields, talk = {"order": self.term(each), "descending": is_high}, talk_of(each)
        if each.column.type == "text":
            return (
                "",
                f"with the {'longest' if is_high else 'shortest'} {self.name(each)}",
                fields | {"order": self.term(each, part="length")},
            )
        if each.is_date or each.is_year:
            word = self.say("{latest|most recent|newest|last}" if is_high else "{earliest|oldest|first}")
            is_alone = sum(other.is_date or other.is_year or "age" in other.names[0] for other in self.own) == 1
            word = (
                {"latest": "youngest", "earliest": "oldest"}.get(word, word)
                if "birth" in each.names[0] and is_alone
                else word
            )
            return (
                (word, "", fields)
                if is_alone and self.often(0.6)
                else ("", f"with the {word.replace('youngest', 'latest')} {self.name(each)}", fields)
            )
        degrees = talk.high if is_high else talk.low
        if degrees and self.often(0.55) and sum(talk_of(other).high == talk.high for other in self.own) == 1:
            return self.chance.choice(degrees)[0], "", fields
        name, term = self.measure(each)
        amount = (
            f"{'{most|highest number of|largest number of}' if is_high else '{fewest|lowest number of|least}'}"
            if name.endswith("s") and self.often(0.6)
            else HIGH
            if is_high
            else LOW
        )
        return "", self.say(f"{{with|with|with|that has|having|who has}} the {amount} {name}"), fields | {"order": term}

    def key(self, kinds: tuple[str, ...] = ("category",) * 5 + ("time",), many: bool = False) -> tuple[str, Term]:
        """Something to group by."""
        each = self.pick(self.chance.choice(kinds))
        if not each.is_date:
            return "year" + "s" * many if each.is_year and self.often(0.5) else self.name(each, many), self.term(each)
        part = self.chance.choice(
            ["year", "year", "month", "month", "month", "quarter", "week", "day", "weekday", "hour"]
        )
        word = self.say(
            {"weekday": "{weekday|day of the week}", "hour": "hour [of the day]"}.get(part, part + "s" * many)
        )
        is_alone = each is self.clock
        return word if is_alone and self.often(0.8) else f"{word} of {self.name(each)}", self.term(each, part=part)

    def measured(self) -> tuple[str, Term]:
        """A count, a summary, or a column whose summary goes without saying."""
        draw = self.chance.random()
        if draw < 0.27:
            return self.say(
                f"{{number of|number of|count of|total number of|Count}} {self.noun}"
                if self.often(0.85)
                else f"{{count|{self.one} count|frequency}}"
            ), self.count
        if draw < 0.31:
            each = self.pick("text")
            return self.say(f"number of {{different|distinct|unique}} {self.name(each, True)}"), self.term(
                each, "distinct"
            )
        if draw < 0.56:
            each = self.pick("number", own=True)
            return self.name(each), self.term(each, "sum" if talk_of(each).adds_up else "average")
        return self.summary()
