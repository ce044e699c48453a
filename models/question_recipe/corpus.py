"""The public training data: its tables as Stillroom reads them, and its questions as examples."""

import json
import pickle
import zlib
from contextlib import suppress
from datetime import date
from pathlib import Path

from from_sql import Beyond, plan_of
from generate import Example
from stillroom.core.catalogue import Catalogue
from stillroom.core.errors import BadInput
from stillroom.core.progress import Progress
from stillroom.queries.inferring.evidence import Evidence
from stillroom.queries.inferring.links import guess_links
from stillroom.queries.inferring.tables import guess_table
from stillroom.questions.schemas import schema_of
from stillroom.questions.survey import Schema, survey_table
from stillroom.tables.engine import Engine
from stillroom.tables.reading.formats import unpack
from stillroom.tables.reading.reader import read_sheet
from stillroom.tables.records import ReadOptions

WIKI_TABLES = 160


def cases(data: Path, name: str) -> list[dict]:
    """Never those on the databases that the benchmarks keep unseen."""
    unseen = set((data / "spider" / "unseen.txt").read_text().split())
    lines = map(json.loads, (data / name / "questions.jsonl").read_text("utf-8").splitlines())
    return [
        case | {"database": case.get("database") or case["tables"][0]}
        for case in lines
        if case.get("database") not in unseen
    ]


def is_held_back(database: str) -> bool:
    """From training, so that doubt can be calibrated on tables that the network has not met."""
    return zlib.crc32(database.encode()) % 8 == 0


def databases(data: Path, work: Path) -> dict[str, tuple[Schema, dict[str, Path], Catalogue]]:
    """Each with its catalogue and its tables' Parquet files."""
    if not (kept := work / "databases.pickle").exists():
        sources = {
            case["database"]: sorted((data / "spider" / "tables" / case["database"]).glob("*.csv"))
            for case in cases(data, "spider") + cases(data, "cosql")
        }
        sources |= {
            name: [data / "wtq" / name]
            for name in list(dict.fromkeys(case["database"] for case in cases(data, "wtq")))[:WIKI_TABLES]
        }
        engine = Engine(work)
        kept.write_bytes(
            pickle.dumps(
                {name: _read(files, work / f"d{n}", engine) for n, (name, files) in enumerate(sources.items())}
            )
        )
    found = pickle.loads(kept.read_bytes())
    return {
        name: (schema_of(surveys, catalogue, ""), files, catalogue)
        for name, (surveys, catalogue, files) in found.items()
        if surveys
    }


def _read(files: list[Path], folder: Path, engine: Engine):
    surveys, evidence, rows = {}, {}, {}
    for file in files:
        with suppress(BadInput):
            name = file.stem
            (folder / name).mkdir(parents=True, exist_ok=True)
            read = read_sheet(unpack(file, folder, ReadOptions())[0], folder / name, Progress())
            count = read.receipt.rows_kept
            surveys[name] = survey_table(engine, name, read.rows, read.columns, count)
            evidence[name] = Evidence(name, read.columns, count, engine, lambda path=read.rows: path, dict)
            rows[name] = read.rows
    tables = list(map(guess_table, evidence.values()))
    return surveys, Catalogue(tables=tables, links=guess_links(tables, evidence), reporting_date=date.today()), rows


def examples_of(case: dict, schema: Schema) -> list[Example]:
    def planned(sql: str):
        with suppress(Beyond):
            return plan_of(sql, schema)

    plans = [planned(turn["sql"]) for turn in case.get("history", [])]
    plan, earlier = planned(case["sql"]), next(filter(None, reversed(plans)), None)
    if plans and not plans[-1] and plan:
        return []
    wordings = dict.fromkeys(filter(None, (case["question"], case.get("question_synonyms"))))
    return [Example(question, schema, plan, earlier) for question in wordings]
