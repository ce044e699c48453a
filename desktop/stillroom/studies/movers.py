"""Who is falling or rising: each group in the latest stretch of time, against the one before. These calls block."""

from datetime import date, timedelta

from stillroom.core.chart import Chart
from stillroom.core.chats import Outcome, Reply
from stillroom.core.errors import BadInput
from stillroom.core.query import Expression, Item, Query, Rows, Sort, Summary, call
from stillroom.core.studies import MoversStudy
from stillroom.core.wording import counted, listed, quoted
from stillroom.explore.questions import Questions
from stillroom.queries.formats import format_of
from stillroom.queries.totals import adds_up, usual_figure
from stillroom.studies.subject import Subject

DRAWN = 10
STRETCHES = (1, 7, 28, 91, 182, 364)
"""In days. Whole weeks, so that both stretches have the same weekdays."""


def _last_stretch(subject: Subject, time: Expression) -> tuple[date, int]:
    """The last day of the subject's rows, and the length of a stretch that they cover three times."""
    day = call("day", time)
    per_day = Query("show", (Item(Summary("count", Rows(subject.table))),), subject.table, (day,))
    days = subject.runner.table(per_day).column(0).drop_null().to_pylist()
    span = (days[-1] - days[0]).days if days else 0
    if span < 3:
        raise BadInput(f"{quoted(subject.title(time))} covers too short a time to compare two stretches of it.")
    return days[-1], max(size for size in STRETCHES if size <= span / 3)


def movers(questions: Questions, study: MoversStudy) -> Reply:
    subject = Subject(questions, study.table)
    time, group = subject.expression(study.time), subject.expression(study.group)
    figure: Expression = Summary("count", Rows(study.table))
    what = f"the number of {study.table}"
    if study.value:
        value = subject.expression(study.value)
        figure, what = usual_figure(value, subject.catalogue), subject.title(value)
    last, days = _last_stretch(subject, time)

    def until(end: date) -> Expression:
        return call("only", figure, call("between", time, str(end - timedelta(days - 1)), str(end)))

    before, lately = until(last - timedelta(days)), until(last)
    change = call("-", lately, before)
    items = (Item(before, "before"), Item(lately, "lately"), Item(change, "change"))
    moved = call("<" if study.falling else ">", lately, before)
    largest_first = (Sort(call("abs", change), descending=True),)
    result = subject.runner.run(
        Query("show", items, study.table, (group,), having=moved, sort=largest_first, unweighted=True)
    )
    who = subject.title(group)
    way = "fell" if study.falling else "rose"
    leading = listed(
        f"{name} ({subject.shown(was, figure)} to {subject.shown(now, figure)})"
        for name, was, now, _ in result.rows[:3]
    )
    text = f"{quoted(what) if study.value else what.capitalize()} {way} for {result.count:,} of them"
    text += f", most for {leading}." if result.rows else "."
    reading = (
        f"The {'total' if adds_up(figure, subject.catalogue) else 'average'} for each {who} in the "
        f"{counted(days, 'day')} to {last}, by {subject.title(time)}, against the {days} before. "
        "A season or one large row can explain a change."
    )
    bars = [[str(row[0]), row[3]] for row in result.rows[:DRAWN]]
    outcome = Outcome(
        read=subject.read(result.read),
        study=study,
        code=result.sql,
        columns=[who, *result.titles[1:]],
        formats=[format_of(each, subject.catalogue) for each in (group, figure, figure, figure)],
        count=result.count,
        rows=result.rows,
        chart=Chart(mark="bar", title=f"Where {what} {way} most", x=who, y="Change", rows=bars) if bars else None,
    )
    return Reply(status="answered", text=text, reading=reading, outcome=outcome, read=outcome.read, engine="study")
