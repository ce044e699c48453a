"""The score of a scale, from its items."""

import re
from dataclasses import dataclass
from typing import Literal, Self

from pydantic import Field

from stillroom.core.errors import BadInput
from stillroom.core.scoring import scales_of
from stillroom.core.wording import counted, matching_name, named, quoted
from stillroom.core.words import in_known_order, stands_outside
from stillroom.tables.records import NUMERIC, Coding, Column
from stillroom.tables.sql import text_sql
from stillroom.tables.steps.base import ColumnNames, RowStep, Scope

MOST_ITEMS = 500
MOST_SPELLINGS = 200
RANGE = re.compile(r"(-?[0-9]{1,9}(?:\.[0-9]+)?)\s*(?:to|-|–)\s*(-?[0-9]{1,9}(?:\.[0-9]+)?)")


@dataclass(frozen=True)
class Item:
    name: str
    sql: str
    """Its answer as a number."""
    stray: str
    """A condition that holds for a value that is no possible answer."""
    ends: tuple[float, float] | None


class ScaleScore(RowStep):
    kind: Literal["scale_score"] = "scale_score"
    menu = "Add Scale Score"
    explanation = "Add the mean or sum of several items, some of which may be reversed. Labels count by their codes."
    name: str = Field("score", title="Name")
    items: ColumnNames = Field(title="Items")
    reversed: ColumnNames = Field([], title="Reversed items")
    how: Literal["mean", "sum"] = Field("mean", title="Score")
    fewest: int = Field(0, ge=0, le=MOST_ITEMS, title="Fewest answered (0 for all)")
    answers: str = Field("", title="Possible answers, where they have no codes: “1 to 5”, or “Never; Sometimes; Often”")
    codings: dict[str, Coding] = {}
    """The items' value labels when the step was made, so that a later file is scored in the same way."""

    def title(self) -> str:
        reversing = f", reversing {named(self.reversed, 3)}" if self.reversed else ""
        return f"Score {quoted(self.name)} as the {self.how} of {counted(len(self.items), 'item')}{reversing}"

    def for_columns(self, columns: list[Column]) -> Self:
        by_name = {column.name: column for column in columns}
        codings, worded = {}, []
        for item in self.items:
            column = by_name.get(matching_name(item, list(by_name)) or "")
            coding = column.coding if column and column.coding else self.codings.get(item)
            if coding and (coding.is_a_scale or len(coding.codes) == 2 <= len(coding.levels)):
                codings[item] = coding
            elif column and column.type == "text":
                worded.append(column)
        return self.changed(codings=codings, answers=self.answers.strip() or _shared_answers(worded))

    def sources(self, column: str, before: list[str]) -> set[str] | None:
        return {matching_name(item, before) or item for item in self.items} if column == self.name else None

    def sql(self, scope: Scope) -> str:
        items = self._items(scope)
        self._refuse_strays(items, scope)
        return f"SELECT *, {self._score_sql(items)} AS {scope.new_column(self.name)} FROM previous"

    def effects(self, scope: Scope) -> list[str]:
        items = self._items(scope)
        answered = f"list_count([{', '.join(item.sql for item in items)}])"
        ((unscored, partial),) = scope.query(
            f"SELECT count(*) FILTER (answered < {self._needed}), "
            f"count(*) FILTER (answered >= {self._needed} AND answered < {len(items)}) "
            f"FROM (SELECT {answered} AS answered FROM previous)"
        )
        effects = []
        if unscored:
            effects.append(f"No score for {counted(unscored, 'row')} with fewer than {self._needed} answers.")
        if partial and self.how == "sum":
            effects.append(f"In {counted(partial, 'row')}, a gap counts as the mean of the row’s other answers.")
        if typed := self._typed_answers()[1]:
            effects.append(f"The answers count from 1 in this order: {named(typed.codes, len(typed.codes))}.")
        if len({item.ends for item in items} - {None}) > 1:
            effects.append("The items are not all answered on the same scale.")
        return effects

    @property
    def _needed(self) -> int:
        return self.fewest or len(self.items)

    def _score_sql(self, items: list[Item]) -> str:
        values = []
        for item in items:
            if item.name not in self.reversed:
                values.append(item.sql)
            elif item.ends:
                values.append(f"{sum(item.ends)} - {item.sql}")
            else:  # The answers that occur cannot tell, as nobody may have chosen an end.
                raise BadInput(f"To reverse {quoted(item.name)}, give the possible answers, such as “1 to 5”.")
        answers = f"[{', '.join(values)}]"
        times = f" * {len(items)}" if self.how == "sum" else ""
        score = f"list_sum({answers}){times} / list_count({answers})"
        return f"CASE WHEN list_count({answers}) >= {self._needed} THEN {score} END"

    def _items(self, scope: Scope) -> list[Item]:
        if not self.items or len(self.items) > MOST_ITEMS:
            raise BadInput(f"Choose from 1 to {MOST_ITEMS} items.")
        if len(set(map(scope.name, self.items))) < len(self.items):
            raise BadInput("An item is there twice.")
        if outside := [name for name in self.reversed if name not in self.items]:
            raise BadInput(f"Only items can be reversed. Add {named(outside)} to them.")
        if self.fewest > len(self.items):
            raise BadInput(f"Nobody can answer {self.fewest} of {counted(len(self.items), 'item')}.")
        return [self._item(name, scope) for name in self.items]

    def _item(self, name: str, scope: Scope) -> Item:
        column, kind = scope.column(name), scope.type(name)
        typed_ends, typed_coding = self._typed_answers()
        coding = self.codings.get(name) or typed_coding
        ends = (min(coding.codes.values()), max(coding.codes.values())) if coding and coding.codes else typed_ends
        if kind == "boolean":
            return Item(name, f"{column}::DOUBLE", "false", (0, 1))
        if kind in NUMERIC:
            stray = f"{column} NOT BETWEEN {ends[0]} AND {ends[1]}" if ends else "false"
            return Item(name, f"{column}::DOUBLE", stray, ends)
        if kind == "text" and coding:
            if coding is typed_coding:
                found = scope.query(f"SELECT DISTINCT {column} FROM previous ORDER BY 1 LIMIT {MOST_SPELLINGS}")
                coding = _as_spelled(coding, [value for (value,) in found if value is not None])
            cases = " ".join(f"WHEN {text_sql(label)} THEN {code}" for label, code in coding.codes.items())
            known = ", ".join(map(text_sql, coding.levels or coding.codes))
            return Item(name, f"(CASE {column} {cases} END)::DOUBLE", f"{column} NOT IN ({known})", ends)
        # A question that nobody answered in this file has no type to speak of.
        if not scope.query(f"SELECT 1 FROM previous WHERE {column} IS NOT NULL LIMIT 1"):
            return Item(name, "NULL::DOUBLE", "false", ends)
        raise BadInput(
            f"{quoted(name)} holds neither numbers nor the labels of a scale. "
            "List its possible answers from lowest to highest, with semicolons between them."
        )

    def _typed_answers(self) -> tuple[tuple[float, float] | None, Coding | None]:
        """The ends of a range, or words that count from 1."""
        if not self.answers.strip():
            return None, None
        if (ends := RANGE.fullmatch(self.answers.strip())) and float(ends[1]) < float(ends[2]):
            return (float(ends[1]), float(ends[2])), None
        labels = [label.strip() for label in self.answers.split(";") if label.strip()]
        are_numbers = all(label.lstrip("-").isdecimal() for label in labels)
        if len(labels) < 2 or len(set(labels)) < len(labels) or are_numbers:
            raise BadInput("Give the answers from lowest to highest, as “1 to 5” or “Never; Sometimes; Often”.")
        return None, Coding(levels=labels, codes={label: code for code, label in enumerate(labels, 1)})

    def _refuse_strays(self, items: list[Item], scope: Scope) -> None:
        """Also in a later file, where a 99 or a new label would otherwise change the scores unseen."""
        examples = ", ".join(f"min({scope.text(item.name)}) FILTER ({item.stray})" for item in items)
        (strays,) = scope.query(f"SELECT {examples} FROM previous")
        for item, stray in zip(items, strays, strict=True):
            if stray is not None:
                raise BadInput(
                    f"{quoted(item.name)} holds {quoted(stray)}, which is not one of its possible answers. "
                    "Correct it or make it missing with Replace Values, before this step."
                )


def _shared_answers(columns: list[Column]) -> str:
    """The possible answers of worded items, if they are all of one scale whose order is known."""
    orders = [in_known_order([value for value, _ in each.common if not stands_outside(value)]) for each in columns]
    scales = {"; ".join(scale) for scale in scales_of(orders) if len(scale) > 1} if all(orders) else set()
    return scales.pop() if len(scales) == 1 else ""


def _as_spelled(typed: Coding, values: list[str]) -> Coding:
    """With a column's own capitals, and with those of its values, such as "Don't know", that are gaps."""
    by_words = {label.casefold(): code for label, code in typed.codes.items()}
    codes = {value: by_words[value.casefold()] for value in values if value.casefold() in by_words} | typed.codes
    return Coding(levels=[*codes, *filter(stands_outside, values)], codes=codes)
