import subprocess
import sys
from datetime import date

import pytest

from stillroom.core.catalogue import Catalogue, ColumnMeaning, Format, TableMeaning
from stillroom.core.query import Name
from stillroom.inference.encoders import embedder
from stillroom.queries.printing import line_of
from stillroom.questions.exact.reader import read_exactly
from stillroom.questions.spans.finding import spans_in
from stillroom.questions.spans.lexicon import Lexicon
from stillroom.questions.spans.linking import linker
from stillroom.questions.spans.linking.candidates import MOST_VALUES, candidates_of
from stillroom.questions.spans.linking.signs import Question
from stillroom.questions.spans.linking.vectors import encoder, tuned_vector_of, vector_of
from stillroom.questions.spans.span import Flag, Noun, Values
from stillroom.questions.spans.tokens import tokens_of

# No table like this one is among those that the linker was trained on.
VALUES = {
    "goods": ["Bicycle", "Sofa", "Refrigerator", "Jewellery"],
    "bidder": ["Physician", "Attorney", "Retired", "Active trader"],
}


def lexicon_of(values, *columns):
    categories = [ColumnMeaning(name=name, type="text", role="category") for name in values]
    table = TableMeaning(name="auctions", row="auction", rows=500, columns=[*categories, *columns])
    return Lexicon(Catalogue(tables=[table], reporting_date=date(2024, 1, 1)), lambda _, column: values[column])


@pytest.fixture(scope="module")
def lexicon():
    return lexicon_of(
        VALUES,
        ColumnMeaning(name="price", type="number", role="amount", summary="sum", format=Format(style="money")),
        ColumnMeaning(name="duration", type="number", role="level", summary="avg"),
        ColumnMeaning(name="damaged", type="boolean", role="flag"),
    )


def links(text, lexicon):
    known = spans_in(text, lexicon, link=False).spans
    return sorted((span for span in spans_in(text, lexicon).spans if span not in known), key=lambda span: span.cost)


def test_a_sure_link_is_read_and_said(lexicon):
    best = read_exactly(spans_in("total price of fridges", lexicon), lexicon.catalogue)[0]
    assert line_of(best.statement) == "show sum(price) from auctions where goods = 'Refrigerator'"
    assert best.notes == ["“fridges” is taken as goods Refrigerator."]
    assert not best.unplaced
    assert not any(span.is_a_guess for span in best.spans)


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("average price for lawyers", Values(Name("bidder", "auctions"), ("Attorney",))),
        ("how many couches were there", Values(Name("goods", "auctions"), ("Sofa",))),
        ("how many auctions were broken", Flag(Name("damaged", "auctions"))),
        ("total price by merchandise", Name("goods", "auctions")),
    ],
)
def test_an_everyday_word_finds_its_meaning(lexicon, text, meaning):
    assert links(text, lexicon)[0].value == meaning


def test_a_word_for_the_rows_is_a_noun():
    levels = [ColumnMeaning(name=name, type="number", role="level") for name in ("bedrooms", "floor area", "rent")]
    table = TableMeaning(name="rentals_export", rows=500, columns=levels)
    lexicon = Lexicon(Catalogue(tables=[table], reporting_date=date(2024, 1, 1)), lambda *_: [])
    assert links("how many homes are there", lexicon)[0].value == Noun("rentals_export")


@pytest.mark.parametrize(
    "text",
    [
        "how many returns did we have",
        "total commission by goods",
        "average price for plumbers",
        "how many pianos were there",
        "price by country",
        "how many inactive bidders",
        "how many electric bikes",
    ],
)
def test_what_the_table_does_not_hold_is_never_stated(lexicon, text):
    best = read_exactly(spans_in(text, lexicon), lexicon.catalogue)[0]
    assert best.unplaced or any(span.is_a_guess for span in best.spans)


def test_a_yes_that_may_cover_more_than_the_word_is_only_offered():
    lexicon = lexicon_of(VALUES, ColumnMeaning(name="loan", type="boolean", role="flag"))
    offered = links("how many auctions have a mortgage", lexicon)
    assert (offered[0].value, offered[0].is_a_guess) == (Flag(Name("loan", "auctions")), True)


@pytest.mark.parametrize(
    ("word", "name", "is_trusted"),
    [
        ("lawyers", "Attorney", True),
        ("violins", "Viola", False),
        ("cheap", "Expensive", False),
        ("cost", "price", False),
    ],
)
def test_a_sibling_an_opposite_or_a_sum_of_money_is_never_sure(word, name, is_trusted):
    price = ColumnMeaning(name="price", type="number", role="amount", format=Format(style="money"))
    candidates = candidates_of(lexicon_of({"lot": ["Attorney", "Viola", "Expensive"]}, price))
    (candidate,) = [each for each in candidates if each.wordings[0] == name.lower()]
    assert linker.may_be_sure(range(1), Question(word, tokens_of(word), []), candidate) == is_trusted


def test_a_neutral_verb_is_neither_linked_nor_dropped(lexicon):
    assert links("which bidder notched the highest price", lexicon) == []


def test_the_tuned_layers_differ_from_the_published_ones_and_keep_their_sense():
    assert tuned_vector_of("couch") @ vector_of("couch") < 0.95
    assert tuned_vector_of("couch") @ tuned_vector_of("sofa") > tuned_vector_of("couch") @ tuned_vector_of("lawyer")


def test_an_unrelated_word_is_not_even_offered(lexicon):
    assert links("average humidity by goods", lexicon) == []


def test_a_word_past_the_encoders_reach_is_still_linked(lexicon):
    assert links("total price " + "of the " * 150 + "fridges", lexicon)[0].value.values == ("Refrigerator",)


def test_nothing_is_linked_without_the_encoder(monkeypatch):
    monkeypatch.setattr(linker, "has_an_encoder", lambda: False)
    assert links("how many fridges", lexicon_of(VALUES)) == []


def test_a_wide_table_offers_every_column_and_a_bounded_number_of_values():
    values = {f"question {n}": [f"answer {n} {m}" for m in range(10)] for n in range(200)}
    kinds = [candidate.kind for candidate in candidates_of(lexicon_of(values))]
    assert (kinds.count("COLUMN"), kinds.count("VALUE")) == (200, MOST_VALUES)


def test_word_vectors_follow_their_context_and_average_to_the_embedding():
    by_a_river = encoder().states("bank of the river").between(0, 4)
    for_money = encoder().states("bank for savings").between(0, 4)
    assert by_a_river @ vector_of("shore") > for_money @ vector_of("shore")
    assert vector_of("late parcels") == pytest.approx(embedder().vectors(["late parcels"])[0], abs=1e-5)


def test_finding_spans_does_not_import_the_encoder():
    program = "import sys, stillroom.questions.spans.finding; print({'onnx', 'onnxruntime'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"
