"""Segments and unusual rows of a table, as replies. These calls block."""

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from stillroom.analysis.patterns import describe_segment, find_segments, unusual_rows
from stillroom.core.chart import Chart
from stillroom.core.chats import Outcome, Reply
from stillroom.core.errors import BadInput
from stillroom.core.provenance import Provenance, TableRead
from stillroom.core.studies import PatternsStudy
from stillroom.core.values import plain
from stillroom.core.wording import counted, find_name, named, percent, quoted, unused_name
from stillroom.explore.questions import Questions
from stillroom.project.records import Version
from stillroom.queries.clocks import with_its_unit
from stillroom.studies.subject import Keep, StudyTable, Subject
from stillroom.tables.profile import as_texts, in_seconds
from stillroom.tables.records import CLOCKED, LINE, NUMERIC, TEMPORAL

MOST_CATEGORIES = 30
MOST_COLUMNS = 200
MOST_CELLS = 100_000_000
SHOWN = 20
CLEARLY_APART = 0.25


def outcome_of(frame: pd.DataFrame, code: str, chart: Chart | None = None) -> Outcome:
    rows = [[None if pd.isna(cell) else plain(cell) for cell in row] for row in frame.astype(object).to_numpy()]
    return Outcome(code=code, language="python", columns=list(frame), rows=rows, count=len(rows), chart=chart)


def _rows(questions: Questions, study: PatternsStudy) -> tuple[Version, pa.Table, pd.DataFrame]:
    """The whole table, and the columns to go by: those named, or all but identifiers, dates and free text."""
    subject = Subject(questions, study.table)
    version = subject.version
    if version.rows * len(version.columns) > MOST_CELLS:
        raise BadInput(f"That takes up to {MOST_CELLS:,} cells. Draw a sample first.")
    chosen = [find_name(name, version.names, "column") for name in study.columns]
    columns = [each for each in subject.meaning.columns if each.distinct != 1 and (each.name in chosen or not chosen)]
    kinds: dict[str, type | str] = {}
    for each in columns:
        is_a_label = each.role in ("identifier", "code") and not chosen
        if each.type in NUMERIC and each.role != "flag" and not is_a_label:
            kinds[each.name] = float
    for each in columns:
        has_few_values = (each.distinct or version.rows) <= min(MOST_CATEGORIES, version.rows / 3)
        if has_few_values and (each.role == "flag" or each.type not in (*NUMERIC, *TEMPORAL)):
            kinds[each.name] = "string"
    table = pq.read_table(subject.runner.files[study.table])
    kinds = dict(list(kinds.items())[:MOST_COLUMNS])
    return version, table, in_seconds(table.select(list(kinds))).to_pandas().astype(kinds)


def _with_units(rows: pd.DataFrame, version: Version) -> pd.DataFrame:
    return rows.rename(columns=lambda name: with_its_unit(name, version.column(name).type))


def segments_of(questions: Questions, keep: Keep, study: PatternsStudy) -> Reply:
    """The rows, each with its segment, become a new table."""
    version, table, rows = _rows(questions, study)
    labels, apart = find_segments(rows, study.count)
    read = Provenance(tables=[TableRead(version=version.id, columns=list(rows))])
    found = pd.DataFrame(
        [
            (n, int((labels == n).sum()), describe_segment(_with_units(rows, version), labels == n))
            for n in range(1, labels.max() + 1)
        ],
        columns=["segment", "rows", "what sets it apart"],
    )
    table = table.drop_columns([LINE] if LINE in table.column_names else [])
    table = table.add_column(0, unused_name("segment", table.column_names), pa.array(labels))
    name = keep(StudyTable(f"{study.table} segments", table, Provenance.of_whole([version.id])))
    lines = [
        f"Segment {n}, {percent(size / len(rows))} of rows: {words}."
        for n, size, words in found.itertuples(index=False)
    ]
    opening = (
        f"There are {counted(len(found), 'segment')}."
        if apart >= CLEARLY_APART
        else f"The rows form no clear groups, so these {len(found)} segments overlap."
    )
    chart = Chart(
        mark="bar",
        title="Rows in each segment",
        x="segment",
        y="rows",
        rows=[[f"Segment {n}", size] for n, size, _ in found.itertuples(index=False)],
    )
    code = (
        "from stillroom.analysis.patterns import find_segments\n\nlabels, apart = "
        f"find_segments(rows[{list(rows)!r}], {study.count})"
    )
    reading = f"By k-means on {named(rows, 8)}; the silhouette is {apart:.2f}."
    if name:
        reading += f" The table {quoted(name)} gives each row’s segment."
    return Reply(
        status="answered",
        text="\n\n".join([opening, *lines]),
        reading=reading,
        outcome=outcome_of(found, code, chart).changed(read=read, study=study),
        read=read,
        engine="study",
    )


def unusual_in(questions: Questions, study: PatternsStudy) -> Reply:
    version, table, rows = _rows(questions, study)
    found = unusual_rows(_with_units(rows, version), study.count or SHOWN)
    names = version.names
    read = Provenance.of_whole([version.id])
    taken = table.take(found.index.to_numpy())
    cells = {c.name: as_texts(taken[c.name]) if c.type in CLOCKED else taken[c.name] for c in version.columns}
    whole = pa.table(cells).to_pandas().set_axis(found.index)
    frame = pd.concat([found.rename(columns=lambda name: unused_name(name, names)), whole], axis=1)
    code = f"from stillroom.analysis.patterns import unusual_rows\n\nunusual_rows(rows[{list(rows)!r}], {len(found)})"
    chart = Chart(
        mark="bar",
        title="The most unusual rows",
        x="place",
        y="score",
        rows=[[f"{n}.", score] for n, score in enumerate(found["score"][:8], 1)],
    )
    return Reply(
        status="answered",
        text=f"These are the {len(found)} most unusual rows. In the first, {found['why'].iloc[0]}.",
        reading=f"Judged by {named(rows, 8)}. A score above 4 is rare by chance. Unusual need not mean wrong.",
        outcome=outcome_of(frame, code, chart).changed(read=read, study=study),
        read=read,
        engine="study",
    )
