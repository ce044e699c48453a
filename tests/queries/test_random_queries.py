"""Random queries against the reference in pandas. SEEDS=200 in the environment tries more."""

import os
import random
from dataclasses import replace

import pytest

from linked_tables import random_tables, runner_on
from random_lines import Lines
from reference import Reference
from stillroom.core.query import query_of
from stillroom.queries.parsing import WrongLine, parse
from stillroom.queries.printing import line_of
from stillroom.queries.resolving import resolve

SEEDS = range(int(os.environ.get("SEEDS", "4")))
SCRAPS = [*"()',.\"*-=\0\ud800", "1e999", "9" * 50, "0", "true", "'x'", "this('year')", "per", "within", "by", "if"]
SCRAPS += ["having", "top 2", "sum(", "count()", "typical", "rank(", "items(branch)", "formula('amount')", "list"]


@pytest.mark.parametrize("seed", SEEDS)
def test_random_queries_print_back_and_agree_with_pandas(seed, tmp_path):
    tables = random_tables(seed)
    runner, reference, lines = runner_on(tables, tmp_path), Reference(tables), Lines(seed)
    for _ in range(40):
        line = lines.line()
        assert parse(line_of(parse(line))) == parse(line), line
        query = resolve(parse(line), runner.catalogue)
        assert resolve(parse(line_of(query)), runner.catalogue) == query, line
        assert runner.run(query).rows == [pytest.approx(row) for row in reference.rows(query)], line


@pytest.mark.parametrize("seed", SEEDS)
def test_a_garbled_line_runs_or_is_a_wrong_line(seed, tmp_path):
    runner, lines, chance = runner_on(random_tables(seed), tmp_path), Lines(seed), random.Random(seed)

    def words():
        return lines.line().replace("(", "( ").replace(")", " )").replace(",", " ,").split()

    refused = 0
    for _ in range(150):
        garbled = words()
        place = chance.randrange(len(garbled))
        garbled[place : place + chance.choice([0, 1, 1, 3])] = [chance.choice(chance.choice([SCRAPS, words()]))]
        line = " ".join(garbled)
        try:
            runner.run(query_of(resolve(parse(line), runner.catalogue)))
        except WrongLine as wrong:
            assert wrong.at <= len(line)
            refused += 1
        except Exception as error:
            pytest.fail(f"{line!r} gave {error!r}")
    assert 0 < refused < 150


@pytest.mark.parametrize("seed", SEEDS)
def test_weights_of_one_change_no_figure(seed, tmp_path):
    """But for medians and percentiles, which are then never between two values."""
    tables = random_tables(seed)
    tables["Line"]["invoice"] = [(each or 0) % 4 for each in tables["Line"]["invoice"]]  # Each line has a weight.
    tables["Invoice"]["wt"] = [1.0] * len(tables["Invoice"]["id"])
    plain, lines = runner_on(tables, tmp_path), Lines(seed)
    meanings = [each.changed(weight="wt") if each.name == "Invoice" else each for each in plain.catalogue.tables]
    weighted = replace(plain, catalogue=plain.catalogue.changed(tables=meanings))
    for line in (lines.line() for _ in range(40)):
        query = resolve(parse(line), plain.catalogue)
        rows = weighted.run(query).rows
        if "median" not in line and "percentile" not in line:
            assert rows == [pytest.approx(row) for row in plain.run(query).rows], line
