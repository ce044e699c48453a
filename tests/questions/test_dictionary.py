import pytest

from stillroom.inference.dictionary import entry_of


def kinship(word, other):
    return entry_of(word).kinship(entry_of(other))


@pytest.mark.parametrize(
    ("word", "other", "relation"),
    [
        ("lawyers", "attorney", "same"),
        ("geese", "goose", "same"),
        ("lorries", "truck", "narrower"),
        ("puppies", "dog", "narrower"),
        ("dog", "puppies", "broader"),
        ("violin", "viola", "sibling"),
        ("windiest", "wind", "related"),
        ("inactive", "active", "opposite"),
    ],
)
def test_words_are_related_in_whatever_form_they_come(word, other, relation):
    assert getattr(kinship(word, other), relation) > 0


def test_a_narrower_word_is_neither_the_same_nor_broader():
    found = kinship("puppies", "dog")
    assert (found.same, found.broader) == (0, 0)


def test_a_rare_sense_counts_for_less():
    assert 0 < kinship("car", "gondola").same < kinship("car", "automobile").same == 1


def test_the_commonest_definition_comes_first():
    assert "serve at table" in entry_of("waiters").definitions[0]


@pytest.mark.parametrize("word", ["", "xqzv", "s", "数据"])
def test_an_unknown_word_has_no_senses(word):
    assert not entry_of(word).definitions
    assert not any(kinship(word, "dog"))
