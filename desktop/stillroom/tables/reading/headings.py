"""What a column's heading says of its digits, where they could be a quantity or a code."""

from stillroom.core.currencies import is_a_currency
from stillroom.core.identifiers import CODE_WORDS, names_an_identifier
from stillroom.core.wording import words_of

QUANTITIES = frozenset(
    """amount amt total subtotal sum price cost fee charge fare rate revenue sale income profit margin balance salary
    wage pay tax vat discount budget spend quantity qty count units volume weight height length width depth
    distance area age score rating percent ratio temperature hour visit
    betrag preis summe kosten menge gewicht umsatz wert prix montant coût quantité poids precio importe monto cantidad
    peso valor preço prezzo importo prijs bedrag pris cena""".split()  # noqa: SIM905
)
OUTLINES = frozenset({"clause", "subclause", "paragraph", "subsection", "version", "wbs", "ziffer", "klausel"})
"""1.2 under one of these is never a quantity."""
MAYBE_OUTLINES = frozenset(
    """section article chapter item rule regulation requirement control criterion question task step release outline
    exercise abschnitt kapitel artikel chapitre apartado""".split()  # noqa: SIM905
)


def _is_among(word: str, nouns: frozenset[str]) -> bool:
    return word in nouns or word.removesuffix("s") in nouns


def names_a_quantity(name: str) -> bool:
    """“Unit price (EUR)” does, and “cost centre” does not."""
    words = [word for word in words_of(name.partition("(")[0]) if not is_a_currency(word.upper())]
    if words[-1:] == ["value"]:  # An order value is one, but a bare value may be anything.
        return len(words) > 1
    return bool(words) and _is_among(words[-1], QUANTITIES)


def names_a_code(name: str) -> bool:
    return bool(CODE_WORDS & set(words_of(name)[-1:]))


def may_name_a_code(name: str) -> bool:
    return names_a_code(name) or names_an_identifier(words_of(name))


def names_an_outline(name: str) -> bool:
    return not names_a_quantity(name) and any(_is_among(word, OUTLINES) for word in words_of(name))


def may_name_an_outline(name: str) -> bool:
    return may_name_a_code(name) or any(_is_among(word, MAYBE_OUTLINES) for word in words_of(name)[-1:])
