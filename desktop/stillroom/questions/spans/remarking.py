"""Whether one sentence or clause is only a remark on the request, and what following it takes."""

from dataclasses import dataclass, field

from stillroom.core.catalogue import Catalogue, ColumnMeaning
from stillroom.core.query import Name, walk
from stillroom.questions.spans.passages import (
    LIKELY,
    METHODS,
    SURE,
    TESTS,
    Passage,
    Request,
    is_inside,
    longest,
    places_of,
    values_of,
)
from stillroom.questions.spans.span import Span
from stillroom.questions.spans.vocabulary import cue, vocabulary
from stillroom.questions.spans.wording import words_for

OF_PAIRS = TESTS - {"normality", "outliers"}
"""These use only the rows that have all their columns."""
OF_GROUPS = {"t_test", "anova", "ranks", "chi_square"}
"""Each has a list of its own words."""
NAMES = ("COLUMN", "MEASURE", "NOUN", "DEFINED")
NARROWING = ("VALUE", "FLAG", "WHEN")
GROUPING = ("by", "each", "per")
MARKS = set(".?!;:,()[]{}-_")
USUAL_LEVEL, HIGHEST_LEVEL = 0.05, 0.2
USUAL_FORMULAS = {"avg": ("adding", "dividing"), "median": ("middle",), "deviation": ("rooting",)}
"""For a summary, the topics of the words that an account of it has."""
AVERAGES = ("avg", "median", "mode")
USUAL_THRESHOLDS = {"z_scores": 3, "iqr": 1.5}
OF_SIGNIFICANCE = {"p", "pvalue", "alpha", "α", "level", "significance", "confidence"}
OF_AN_EFFECT = {"r", "rho", "coefficient", "correlation", "skewness", "kurtosis"}
ADDING = {"also", "too", "additionally", "overall", "well", "then"}
RESTRICTING = {"only", "just", "where", "who", "whose", "when"}
POINTING = {"these", "either", "both", "relevant", "this", "those", "two", "pair", "pairs"}
LARGEST_EFFECT = 3
MOST_DECIMALS = 12
LONGEST_BRACKET = 4
"""In tokens: what may stand between a method and its gloss, as "(r)," does."""


class _NoRemark(Exception):
    """The passage says something that is not followed."""


@dataclass
class Remark:
    places: range
    kept: list[Span] = field(default_factory=list)
    """What it adds to the request: a method, a THRESHOLD, or a number of DECIMALS."""
    ruled_out: list[Span] = field(default_factory=list)
    """Other columns that the request's words could have meant, where the remark names the one."""
    of_a_population: set[str] = field(default_factory=set)
    """The summaries that are to make no allowance for the rows being a sample."""


def _is_a_shape(summary: object) -> bool:
    return str(summary).endswith(("skewness", "kurtosis"))


def remark_in(passage: Passage, request: Request, catalogue: Catalogue) -> Remark | None:
    try:
        return _Judging(passage, request, catalogue).remark()
    except _NoRemark:
        return None


class _Judging:
    """Accounts for the passage's words, a kind at a time."""

    def __init__(self, passage: Passage, request: Request, catalogue: Catalogue) -> None:
        self._passage = passage
        self._request = request
        self._catalogue = catalogue
        self._remark = Remark(passage.places)
        self._phrases: list[Span] = []
        """Those that ask nothing, or are followed."""
        self._repeats = longest([span for span in passage.of_kind(*NAMES, *NARROWING) if request.has(span)])

    def remark(self) -> Remark:
        passage = self._passage
        is_on_gaps = self._follow_counting_gaps() or self._follow_gaps()
        if not is_on_gaps:
            self._follow_methods()
        self._follow_rounding()
        self._follow_the_deviation()
        self._follow_the_shape()
        self._follow_leaving_as_it_is(is_on_gaps)
        self._follow_ruling_out()
        self._follow_converting()
        self._follow_a_gloss()
        self._follow_the_usual_formula()
        self._follow_an_assumption()
        self._check_the_tools()
        is_on_something = bool(self._phrases or passage.on("tools"))
        if not (is_on_something or (passage.is_a_sentence and self._request.is_of_values)):
            raise _NoRemark
        self._phrases += passage.on("tools", "general") + passage.of_kind("talk")
        self._phrases += [span for span in passage.of_kind("SUMMARY", "distribution") if self._request.has(span)]
        self._follow_groups()
        if not is_on_gaps:
            self._follow_numbers()
        rows = [span for span in passage.of_kind("NOUN") if not span.value.key and len(self._catalogue.tables) == 1]
        accounted = places_of([*self._phrases, *self._repeats, *rows])
        if any(place not in accounted and passage.tokens[place].word not in MARKS for place in passage.places):
            raise _NoRemark
        self._check_that_it_asks_nothing_new(is_on_gaps)
        self._rule_out_other_columns()
        return self._remark

    def _columns(self, spans: list[Span]) -> dict[Name, ColumnMeaning]:
        names = [span.value for span in longest(spans) if span.kind == "COLUMN" and span.cost <= LIKELY]
        return {name: column for name in names if (column := self._catalogue.table(name.table).column(name.name))}

    def _follow_methods(self) -> None:
        """A method that the request lacks is kept for the reader."""
        passage, request = self._passage, self._request
        if "test" not in request.topics:
            return
        if not passage.is_a_sentence and not request.values(*TESTS, "relationship", "difference", "differ", "versus"):
            return  # It is the request itself.
        topics = request.topics & {"correlation", "normality", "outliers"}
        if request.topics & {"correlation", "normality", "regression", "difference"} or request.values("chi_square"):
            topics.add("verdict")
        methods = longest(passage.of_kind(*METHODS))
        topics |= (request.values(*METHODS) | {span.kind for span in methods}) & OF_GROUPS
        words = passage.on(*topics)
        if passage.is_a_sentence or methods or passage.says(OF_SIGNIFICANCE | {"threshold"}):
            self._phrases += methods + words
        for span in methods:
            is_given = span.kind == "significant" and request.values(*TESTS)  # Each test gives its p-value.
            if not (request.has(span) or is_given or span.kind in {each.kind for each in self._remark.kept}):
                self._remark.kept.append(span)

    def _follow_counting_gaps(self) -> bool:
        """A count of blanks may be asked for again, with the note that a wrong value is no blank."""
        passage, request = self._passage, self._request
        if not (passage.is_a_sentence and request.values("missing") and request.values("count", "share")):
            return False
        denial = min((span.start for span in passage.of_kind("not")), default=passage.places.stop)
        blanks = [span for span in passage.on("blanks") if not is_inside(span, passage.on("filled"))]
        if request.values("not") or not blanks or any(span.start > denial for span in blanks):
            return False
        self._phrases += blanks + passage.on("counting_gaps")
        self._phrases += [span for span in passage.of_kind("count", "share") if request.has(span)]
        self._phrases += [span for span in passage.on("filled", "faulty") if span.start >= denial]
        return True

    def _follow_gaps(self) -> bool:
        """Skipping blanks is what is done anyway, so long as it takes no row from another column's figure."""
        passage, request = self._passage, self._request
        blanks = [span for span in passage.on("blanks") if not is_inside(span, passage.on("verdict"))]
        if passage.on("assuming") and not passage.on("skipping"):
            return False
        if not (passage.on("filled") or (passage.on("skipping") and blanks)):
            return False
        named = self._columns(self._repeats)
        asked = self._columns(request.spans)
        numbers = {name for name, column in asked.items() if column.role in ("amount", "level")}
        if not request.is_of_values or (request.values("count", "share") and not request.values(*TESTS)):
            raise _NoRemark
        if named and not request.values(*OF_PAIRS) and not numbers <= set(named):
            raise _NoRemark
        if not named and passage.of_kind("rows", "NOUN") and not passage.says(POINTING):
            tables = [self._catalogue.table(name.table) for name in asked]
            others = [c for table in tables for c in table.columns if Name(c.name, table.name) not in asked]
            if any(column.missing for column in others):
                raise _NoRemark
        self._phrases += passage.on("filled", "skipping", "blanks", "gaps")
        self._phrases += [span for span in passage.of_kind(*METHODS) if request.has(span)]
        for outliers in passage.of_kind("outliers"):
            beside = {passage.tokens[place].word for place in passage.places if abs(place - outliers.start) <= 2}
            if not beside.isdisjoint({"and", "or", ","}):
                raise _NoRemark  # They are to be skipped too.
        return True

    def _follow_rounding(self) -> None:
        passage = self._passage
        found = []
        for places in longest(passage.on("places")):
            before = [span for span in passage.of_kind("NUMBER", "ORDINAL") if span.end == places.start]
            for span in before[:1]:
                count = span.value if span.kind == "ORDINAL" else span.value.value
                if isinstance(count, int) and 0 <= count <= MOST_DECIMALS:
                    found.append(Span(span.start, places.end, "DECIMALS", count))
        found += passage.of_kind("NEAREST")
        if found:
            self._phrases += found + passage.on("rounding")
            self._remark.kept += [Span(span.start, span.end, "DECIMALS", span.value) for span in found]

    def _follow_the_deviation(self) -> None:
        """NumPy's own is that of a population, and pandas' that of a sample."""
        passage = self._passage
        if not self._request.values("SUMMARY") & {"deviation", "variance"}:
            return
        population, sample = passage.on("population"), passage.on("sample")
        population = [span for span in population if span.start not in places_of(self._repeats)]
        if population and sample:
            raise _NoRemark
        is_numpy = passage.says({"numpy", "np"}) and not passage.says({"pandas", "pd"})
        if population or (is_numpy and not sample):
            self._remark.of_a_population |= {"deviation", "variance"}
        self._phrases += population + sample

    def _follow_the_shape(self) -> None:
        """SciPy's skewness and kurtosis are those of a population, and so are those that a test of normality gives."""
        passage, request = self._passage, self._request
        if not (self._is_of_a_shape and passage.is_a_sentence):
            return
        self._phrases += passage.on("shape", "verdict")
        if passage.says({"scipy", "sci"}) and not passage.says({"pandas"}) and "normality" not in request.topics:
            self._remark.of_a_population |= {"skewness", "kurtosis"}

    @property
    def _is_of_a_shape(self) -> bool:
        return "normality" in self._request.topics or any(map(_is_a_shape, self._request.values("SUMMARY")))

    def _follow_leaving_as_it_is(self, is_on_gaps: bool) -> None:
        """No value is ever cleaned or changed for an answer, and no other tool is used."""
        passage = self._passage
        cleaning = passage.on("cleaning") + ([] if is_on_gaps else passage.on("dropping"))  # Blanks are dropped.
        # "Do not use NumPy" would otherwise be taken to ask for its kind of deviation.
        names_a_rule = passage.says({"numpy", "np", "scipy"}) and not passage.says({"pandas"})
        forbidden = cleaning + (passage.on("tools") if passage.is_a_sentence and not names_a_rule else [])
        plain = places_of(passage.on("general") + passage.of_kind("talk")) if passage.is_a_sentence else set()
        refraining = [
            span
            for span in passage.on("refraining")
            if any(span.end <= each.start and set(range(span.end, each.start)) <= plain for each in forbidden)
        ]
        if refraining:
            self._phrases += refraining + [span for span in cleaning if span.start >= refraining[0].end]
            self._remark.kept = [span for span in self._remark.kept if span.start not in places_of(cleaning)]

    def _follow_ruling_out(self) -> None:
        """ "Do not use the median" rules out what was not asked for."""
        passage = self._passage
        openings = [span for span in passage.on("not_using") if span.start == passage.places.start]
        kinds = passage.on("other_averages")
        averages = [
            span for span in passage.of_kind("SUMMARY") if span.value in AVERAGES and not is_inside(span, kinds)
        ]
        if openings and passage.is_a_sentence and not any(map(self._request.has, averages)) and (averages or kinds):
            self._phrases += openings + averages + kinds

    def _follow_a_gloss(self) -> None:
        """ "Skewness, a measure of how lopsided the values are," only says what the method is."""
        passage = self._passage
        methods = [span for span in passage.of_kind("SUMMARY", *METHODS) if self._request.has(span)]
        for opening in passage.on("glossing"):
            ends = [place for place in passage.places if place > opening.end and passage.tokens[place].word in ",;)"]
            places = range(opening.start, min([*ends, passage.places.stop]))
            gloss = Passage(places, passage.tokens, passage.all_spans, is_a_sentence=False)
            news = gloss.of_kind(*NAMES, *NARROWING, *METHODS, "SUMMARY", "weighted")
            news = [span for span in longest(news) if span.cost <= SURE and not self._request.has(span)]
            is_after_it = any(0 <= opening.start - method.end <= LONGEST_BRACKET for method in methods)
            has_a_number = any(word[0].isdecimal() for word in gloss.words)
            if is_after_it and not (news or has_a_number or gloss.says(words_for("narrowing"))):
                self._phrases.append(Span(places.start, places.stop, "talk", "aside"))

    def _follow_the_usual_formula(self) -> None:
        """A sentence that spells out how a mean, a median or a deviation is worked out anyway."""
        passage = self._passage
        if not passage.is_a_sentence or len(self._columns(self._repeats)) > 1:
            return
        if any(span.kind == "NOUN" and span.value.key for span in self._repeats):
            return  # A total that is divided by the number of customers is another figure.
        asked = {summary.removeprefix("population_") for summary in self._request.values("SUMMARY")}
        for summary in asked & set(USUAL_FORMULAS):
            steps = [passage.on(step) for step in USUAL_FORMULAS[summary]]
            if all(steps):
                self._phrases += [span for step in steps for span in step] + passage.on(f"of_the_{summary}")

    def _follow_an_assumption(self) -> None:
        """That the data is sound. Nothing is done about it either way."""
        passage = self._passage
        if passage.on("assuming") and passage.on("sound") and self._request.is_of_values:
            self._phrases += passage.on("assuming", "sound")
            self._remark.kept = [span for span in self._remark.kept if span.start not in places_of(passage.on("sound"))]

    def _follow_converting(self) -> None:
        """A column that was read as numbers needs no converting to them."""
        passage = self._passage
        if not passage.on("converting") and not (passage.on("integers") and passage.says({"should", "must"})):
            return
        wanted = ("integer",) if passage.on("integers") and not passage.says({"float"}) else ("integer", "number")
        formulas = [span.value for span in self._repeats if span.kind == "DEFINED"]
        if wanted == ("integer",) and any(getattr(formula, "function", "") == "/" for formula in formulas):
            return
        operands = [Span(0, 0, "COLUMN", node) for node in walk(tuple(formulas)) if isinstance(node, Name)]
        columns = self._columns(self._repeats) | self._columns(operands)
        is_to_numbers = passage.on("integers") or passage.says({"float", "numeric", "numerical", "numbers"})
        if columns and is_to_numbers and all(column.type in wanted for column in columns.values()):
            self._phrases += passage.on("converting", "types", "integers")

    def _check_the_tools(self) -> None:
        passage, request = self._passage, self._request
        follows_a_thing = any(span.end == passage.places.start for span in request.spans if span.kind == "NOUN")
        if follows_a_thing and not self._phrases and len(passage.on("tools")) == 1:
            raise _NoRemark  # "Developers using Python".

    def _follow_groups(self) -> None:
        """Groups may be said again. "By" before anything else says how, as in "by a built-in function"."""
        passage, request = self._passage, self._request
        names = passage.of_kind(*NAMES)
        for word in longest(passage.of_kind(*GROUPING)):
            is_before_a_name = any(name.start == word.end for name in names)
            if passage.words[word.start - passage.places.start] == "a" or is_inside(word, self._phrases):
                continue
            if is_before_a_name and not any(span.kind in GROUPING[:2] for span in request.spans):
                raise _NoRemark
            if word.kind == "each" and request.values("each", "by"):
                self._phrases += [word, *passage.of_kind("kind_of"), *passage.on("apart")]

    def _follow_numbers(self) -> None:
        passage = self._passage
        taken = places_of([*self._phrases, *self._repeats])
        numbers = [span for span in longest(passage.of_kind("NUMBER")) if span.end - 1 not in taken]
        if not numbers:
            return
        if "outliers" in self._request.topics and not passage.says(OF_SIGNIFICANCE):
            self._follow_a_threshold(numbers)
        elif "test" not in self._request.topics and not self._is_of_a_shape:
            raise _NoRemark
        elif levels := [number for number in numbers if not self._is_of_an_effect(number)]:
            self._follow_a_level(levels)
        self._phrases += numbers

    def _is_of_an_effect(self, number: Span) -> bool:
        """The size from which an effect is to be called strong. The reply gives the size itself."""
        passage = self._passage
        before = passage.words[: number.start - passage.places.start]
        terms = [word for word in before if word in OF_SIGNIFICANCE | OF_AN_EFFECT]
        is_a_verdict = passage.is_a_sentence and passage.says(words_for("judging"))
        return bool(terms) and terms[-1] in OF_AN_EFFECT and is_a_verdict and abs(number.value.value) <= LARGEST_EFFECT

    def _follow_a_level(self, numbers: list[Span]) -> None:
        """Of significance. Every interval is one of 95%, so another level of confidence is not followed."""
        passage, request = self._passage, self._request
        shares = {span.value.value / (100 if span.value.unit == "%" else 1) for span in numbers}
        levels = {USUAL_LEVEL if share == 1 - USUAL_LEVEL else share for share in shares} | request.values("THRESHOLD")
        level = levels.pop()
        if levels or not 0 < level <= HIGHEST_LEVEL or not passage.says(OF_SIGNIFICANCE):
            raise _NoRemark
        if level != USUAL_LEVEL and not request.values("THRESHOLD"):
            if "outliers" in request.topics:
                raise _NoRemark
            self._remark.kept.append(Span(numbers[0].start, numbers[0].end, "THRESHOLD", level))

    def _follow_a_threshold(self, numbers: list[Span]) -> None:
        """Outliers are looked for on both sides, and as far out on each."""
        passage, request = self._passage, self._request
        methods = values_of(passage.spans, tuple(USUAL_THRESHOLDS))
        if not methods and passage.says({"threshold", "cutoff"}):
            methods = values_of(passage.all_spans, tuple(USUAL_THRESHOLDS))
        sizes = {abs(span.value.value) for span in numbers} | request.values("THRESHOLD")
        sides = vocabulary().sides
        is_one_sided = passage.says(sides["upper"]) != passage.says(sides["lower"]) and not passage.says(sides["both"])
        if len(methods) != 1 or len(sizes) != 1 or is_one_sided or any(span.value.unit for span in numbers):
            raise _NoRemark
        size = sizes.pop()
        if not size:
            raise _NoRemark
        if size != USUAL_THRESHOLDS[str(methods.pop())] and not request.values("THRESHOLD"):
            self._remark.kept.append(Span(numbers[0].start, numbers[0].end, "THRESHOLD", size))

    def _check_that_it_asks_nothing_new(self, is_on_gaps: bool) -> None:
        """Words that were all said before can still make another request."""
        passage, request = self._passage, self._request
        phrases = [*self._phrases, *self._repeats]
        narrowing = [span for span in passage.of_kind(*NARROWING) if not is_inside(span, phrases)]
        names = places_of([span for span in self._repeats if span.kind in NAMES])
        plain = places_of(self._phrases)  # "Q1" is a quartile here, and "may" a verb.
        narrowing = [span for span in narrowing if span.kind != "WHEN" or span.start not in plain]
        narrowing = [span for span in narrowing if span.cost <= SURE and span.start not in names]
        asked = {
            span.value
            for span in longest([span for span in request.spans if span.kind in (*NAMES, *NARROWING)])
            if span.kind in NARROWING and span.cost <= LIKELY
        }
        is_denied = bool(request.values("not") or passage.of_kind("not"))
        if narrowing and (is_denied or {span.value for span in narrowing} != asked):
            raise _NoRemark
        explains_symbols = bool(passage.on("rooting")) and passage.says({"="})  # "… where n is the count."
        may_restrict = is_on_gaps or explains_symbols or bool(narrowing) or "outliers" in request.topics
        if self._repeats and passage.says(RESTRICTING) and not may_restrict:
            raise _NoRemark
        flags = [name for name, column in self._columns(self._repeats).items() if column.role == "flag"]
        if flags and passage.says({"that", "which"}) and not passage.of_kind(*METHODS):
            raise _NoRemark
        if not is_on_gaps and any(map(self._is_tested, self._repeats)):
            raise _NoRemark
        summaries = values_of(passage.spans, ("SUMMARY",))
        if summaries and request.values("without_outliers") and not request.values("SUMMARY"):
            raise _NoRemark  # It says what to work out once they are gone.
        if not (summaries or values_of(passage.spans, tuple(TESTS - {"significant"}))):
            return
        is_of_a_part = bool(asked or request.values("more", "less", "by", "each"))
        is_another_question = passage.words[-1] == "?" and passage.words[0] != "if" and passage.is_a_sentence
        if is_of_a_part and (is_another_question or passage.says(ADDING | {"whole", "entire"})):
            raise _NoRemark
        if asked and not narrowing and passage.says({"all"}):
            raise _NoRemark
        columns = self._columns(self._repeats)
        numbers = [name for name, each in self._columns(request.spans).items() if each.role in ("amount", "level")]
        could_pair_anew = len(request.values("SUMMARY")) > 1 and len(numbers) > 1 and summaries and columns
        if could_pair_anew and not self._pairs(passage.spans) <= self._pairs(request.spans):
            raise _NoRemark

    def _is_tested(self, name: Span) -> bool:
        """As in "for positive prices", or "price is above cost"."""
        words = [self._passage.tokens[place].word for place in range(name.end, self._passage.places.stop)]
        following = [word for word in words if word not in words_for("before_a_test")]
        before = self._passage.tokens[name.start - 1].word
        return name.kind == "COLUMN" and (before in cue("qualifying") or bool(cue("testing") & set(following[:1])))

    @staticmethod
    def _pairs(spans: list[Span]) -> set[tuple[object, object]]:
        """Each summary with the next column."""
        columns = sorted((span for span in spans if span.kind == "COLUMN"), key=lambda span: (span.start, span.cost))
        return {
            (summary.value, next((column.value for column in columns if column.start >= summary.end), None))
            for summary in spans
            if summary.kind == "SUMMARY"
        }

    def _rule_out_other_columns(self) -> None:
        named = {span.value for span in self._repeats if span.kind == "COLUMN" and span.cost <= SURE}
        columns = [span for span in self._request.spans if span.kind == "COLUMN"]
        meant = {(span.start, span.end): span.cost for span in columns if span.value in named}
        for span in columns:
            if (span.start, span.end) in meant and span.value not in named:
                if span.cost <= SURE < meant[span.start, span.end]:
                    raise _NoRemark  # The request and the remark each write out another column.
                self._remark.ruled_out.append(span)
