"""Small random tables with links, gaps, ties and missing periods, and a runner on them."""

import random
from datetime import date, timedelta

import pyarrow as pa
import pyarrow.parquet as pq

from stillroom.core.catalogue import Catalogue, ColumnMeaning, Link, Measure, TableMeaning
from stillroom.queries.running import Runner
from stillroom.tables.engine import Engine

SIZES = ["small", "medium", "large"]
LINKS = [
    Link(child="Invoice", column="client", parent="Client", key="name"),
    Link(child="Line", column="invoice", parent="Invoice", key="id"),
    Link(child="Visit", column="visitor", parent="Client", key="name"),
]
TYPES = {"int64": "integer", "double": "number", "bool": "boolean", "date32[day]": "date", "string": "text"}
MEANINGS = {
    "amount": {"role": "amount", "summary": "sum"},
    "size": {"levels": SIZES},
    "until": {"has_no_end": True},
}


def random_tables(seed):
    chance = random.Random(seed)

    def some(count, values, blank=0.12):
        return [values[0], *(None if chance.random() < blank else chance.choice(values) for _ in range(count - 1))]

    days = [date(2019, 11, 20) + timedelta(chance.randrange(560)) for _ in range(7)]
    days += [date(2020, 2, 29), date(2021, 2, 28), date(2021, 1, 1), days[0] + timedelta(364)]
    invoices = chance.choice([4, 25, 40])
    return {
        "Invoice": {
            "id": list(range(invoices)),
            "client": some(invoices, list("abcdez")),
            "branch": some(invoices, ["Leeds", "York", "Hull"]),
            "method": some(invoices, ["Card", "Cash"], blank=0),
            "size": some(invoices, SIZES),
            "day": some(invoices, days, blank=chance.choice([0, 0.12])),
            "until": some(invoices, [date(9999, 12, 31), *days[:3]]),
            "amount": some(invoices, [10, 10, 20, 50, 0, -30, 75]),
            "late": some(invoices, [True, False]),
        },
        "Client": {
            "name": list("abcdefg"),
            "Country": some(7, ["UK", "France", "Peru"]),
            "fee": some(7, [1.5, 2.0, 2.0, 8.25]),
        },
        "Line": {
            "invoice": some(45, list(range(invoices + 1))),
            "item": some(45, list("pqr")),
            "Quantity": some(45, [1, 2, 3]),
        },
        "Visit": {"visitor": some(9, list("abcf")), "channel": some(9, ["web", "shop"]), "stay": some(9, [5, 10])},
    }


def runner_on(tables, folder, links=LINKS):
    """The tables are dicts of columns."""
    meanings, files = [], {}
    for number, (name, columns) in enumerate(tables.items()):
        table = pa.table(columns)
        files[name] = folder / f"{number}.parquet"
        pq.write_table(table, files[name])
        described = [
            ColumnMeaning(
                name=field.name,
                type=TYPES.get(str(field.type), "datetime"),
                missing=table[field.name].null_count,
                distinct=len(set(columns[field.name])),
                **{"role": "category"} | MEANINGS.get(field.name, {}),
            )
            for field in table.schema
        ]
        measures = [Measure(name="typical", line="sum(amount) / count()")] if "amount" in columns else []
        main_date = "day" if "day" in columns else ""
        meanings.append(TableMeaning(name=name, columns=described, measures=measures, main_date=main_date))
    catalogue = Catalogue(tables=meanings, links=links, fiscal_start=4, reporting_date=date(2021, 3, 15))
    return Runner(Engine(folder), catalogue, files)
