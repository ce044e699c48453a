"""Things are counted in groups as the notation's own `distinct` counts them."""

import pytest

from linked_tables import random_tables, runner_on
from stillroom.core.query import Name
from stillroom.queries import headcounts as counting
from stillroom.queries.parsing import parse
from stillroom.queries.resolving import resolve

THINGS = [Name("client", "Invoice"), Name("size", "Invoice"), Name("Country", "Client")]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("most_cells", [1, 1000])
def test_the_fewest_things_in_each_group(seed, most_cells, tmp_path, monkeypatch):
    monkeypatch.setattr(counting, "MOST_CELLS", most_cells)
    runner = runner_on(random_tables(seed), tmp_path)
    counts = "count(), distinct(client), distinct(size), distinct(choose(id is present, Country, Country))"
    query = resolve(parse(f"show {counts} from Invoice by branch, year(day) where amount > 0"), runner.catalogue)
    rows = query.items[0].expression
    found = counting.headcounts(query, [rows], THINGS, runner)
    fewest = dict(zip(found.groups(), found.fewest[rows], strict=True))
    assert fewest == {tuple(row[:2]): min(row[2:]) for row in runner.run(query).rows}
