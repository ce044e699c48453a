"""What a result says of its table's weight: whether it took it, which rows it left out, and how many there are."""

from collections.abc import Iterator
from dataclasses import replace

from stillroom.core.catalogue import Catalogue
from stillroom.core.chart import Chart
from stillroom.core.query import Expression, Item, Name, Query, Rows, Summary, all_of, call, walk
from stillroom.core.wording import capitalised, listed, named, quoted
from stillroom.queries.behind import summaries_of
from stillroom.queries.compiling.weighing import WEIGHTED
from stillroom.queries.compiling.weights import (
    asks_for_no_weight,
    has_weights,
    is_of_the_weight,
    singles_out,
    weight_of,
    weighted,
)
from stillroom.queries.evidence import Evidence
from stillroom.queries.expanding import expanded
from stillroom.queries.kinds import column_of, fixed_by, is_a_flag
from stillroom.queries.links import grain_of
from stillroom.queries.phrases import Phrases
from stillroom.queries.running import Result
from stillroom.queries.telling import how_many

COUNTS = ("count", "distinct")


class Weighting:
    """Of a resolved query that runs."""

    def __init__(self, query: Query, catalogue: Catalogue) -> None:
        self._query = query
        self._catalogue = catalogue
        self._weighted = weighted(expanded(query, catalogue), catalogue) if has_weights(catalogue) else Query()
        summaries = [node for node in walk(self._weighted) if isinstance(node, Summary)]
        self._lists_by_a_weighted_figure = query.kind == "list" and any(each.weight for each in summaries)
        summaries = summaries if query.kind != "list" else []
        self.taken = {
            grain_of(each, query.table, catalogue): each.weight for each in summaries if isinstance(each.weight, Name)
        }
        """The weight that the rows of each table took."""

    def sentence(self) -> str:
        """For a sentence or a chart to end with. It is empty where nobody could think that a weight applies."""
        catalogue, query = self._catalogue, self._query
        figures = summaries_of(self._weighted) if query.kind != "list" else []
        plain = [each for each in figures if not _takes_a_weight(each)]
        passed_over = [weight.name for each in plain if (weight := self._weight_for(each))]
        if self.taken:
            unasked = [Phrases(catalogue).of(each) for each in plain if not each.unweighted]
            but = f", but not the {listed(unasked)}" if unasked else ""
            return f"Weighted by {named(dict.fromkeys(weight.name for weight in self.taken.values()))}{but}."
        if not passed_over:
            return ""
        if query.unweighted or all(each.unweighted for each in plain):
            return "Unweighted: each row counts once."
        return f"Not weighted by {named(dict.fromkeys(passed_over))}, as {self._why_not(plain[0])}."

    def _weight_for(self, summary: Summary) -> Name | None:
        inner = summaries_of(summary.of) if summary.per and summary.of else []
        return weight_of(grain_of([*inner, summary][0], self._query.table, self._catalogue), self._catalogue)

    def _why_not(self, summary: Summary) -> str:
        if is_of_the_weight(summary, self._weight_for(summary)):
            return "it is a figure of the weights themselves"
        query, catalogue = self._query, self._catalogue
        if asks_for_no_weight(all_of(query.where, summary.only), catalogue):
            return "these rows have no weight above 0"
        if summary.function not in WEIGHTED:
            return "it is the value of one row"
        weight = self._weight_for(summary)
        if weight and singles_out([*query.by, *fixed_by(query.where, summary.only)], catalogue):
            return f"each figure is one {catalogue.table(weight.table).row}’s own"
        return "what it counts, or is taken for, has no weight of its own"

    def on_a_chart(self, chart: Chart) -> Chart:
        return chart.changed(note=f"{chart.note} {self.sentence()}".strip())

    def counts(self) -> list[Summary]:
        """For each weighted count that is shown, the same with each row counting once."""
        shown = [item.expression for item in self._weighted.items] if self._query.kind == "show" else []
        counts = [each for each in shown if isinstance(each, Summary) and each.weight and self._is_a_count(each)]
        return list(dict.fromkeys(replace(each, weight=None, unweighted=True) for each in counts))

    def _is_a_count(self, summary: Summary) -> bool:
        counts_yeses = summary.function == "sum" and summary.of is not None and is_a_flag(summary.of, self._catalogue)
        return (summary.function in COUNTS or counts_yeses) and not summary.years_back

    def with_counts(self) -> Query:
        shown = [item.expression for item in self._query.items]
        more = [Item(count) for count in self.counts() if count not in shown]
        return replace(self._query, items=(*self._query.items, *more))

    def told_counts(self, result: Result) -> str:
        """`result` is that of `with_counts`."""
        counts = self.counts()
        if not counts or not result.rows:
            return ""
        if self._query.by:
            return "The table gives the unweighted counts too."
        cells = dict(zip(result.shown, result.rows[0], strict=True))
        return f"Unweighted, the count is {listed((f'{cells[each] or 0:,.0f}' for each in counts), len(counts))}."

    def rows_in_all(self, evidence: Evidence) -> Iterator[str]:
        """For a result that has no unweighted count beside each figure."""
        for table in self.taken:
            (count,) = self._counted(table, [None], evidence)
            yield f"Unweighted, it has {how_many(count, self._catalogue.table(table).row)} in all."

    def notes(self, evidence: Evidence) -> Iterator[str]:
        """The sentence, and what only a reading has room for."""
        catalogue, query = self._catalogue, self._query
        if sentence := self.sentence():
            yield sentence
        elif query.kind != "show" and not query.unweighted and (weight := weight_of(query.table, catalogue)):
            yield f"Each row counts once here, whatever its weight in {quoted(weight.name)}."
        if self._lists_by_a_weighted_figure:
            yield "The figures that rows are set against are weighted."
        for table, weight in self.taken.items():
            yield from self._left_out(table, weight, evidence)
        yield from lost_weights(query, catalogue)

    def _left_out(self, table: str, weight: Name, evidence: Evidence) -> Iterator[str]:
        column, noun, name = column_of(weight, self._catalogue), self._catalogue.table(table).row, quoted(weight.name)
        assert column
        if not column.missing and (column.low or 0) > 0 and weight.table == table:
            return
        tests: dict[str, Expression | None] = {
            f"with no {name}": call("missing", weight),
            f"whose {name} is 0": call("=", weight, 0),
            f"whose {name} is negative": call("<", weight, 0),
        }
        counts = self._counted(table, list(tests.values()), evidence)
        if left_out := [f"{how_many(count, noun)} {why}" for why, count in zip(tests, counts, strict=True) if count]:
            yield capitalised(f"left out: {listed(left_out)}.")

    def _counted(self, table: str, tests: list[Expression | None], evidence: Evidence) -> list[int]:
        items = tuple(Item(Summary("count", Rows(table), only=test, unweighted=True)) for test in tests)
        counting = Query("show", items, self._query.table, where=self._query.where, unweighted=self._query.unweighted)
        return evidence.runner.run(counting).rows[0]


def _takes_a_weight(summary: Summary) -> bool:
    return any(isinstance(node, Summary) and node.weight for node in walk(summary))


def lost_weights(query: Query, catalogue: Catalogue) -> Iterator[str]:
    tables = [query.table, *(node.table for node in walk(query) if isinstance(node, Name | Rows))]
    for table in map(catalogue.table, dict.fromkeys(tables)):
        if table.lost_weight and not query.unweighted:
            yield f"Not weighted, as {quoted(table.lost_weight)} cannot be used now. Name the weight in the catalogue."
