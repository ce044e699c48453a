"""Running a statistical study, and saying which rows it used. These calls block."""

from stillroom.core.apa import formats_of
from stillroom.core.chats import Outcome
from stillroom.core.statistics import Findings
from stillroom.core.studies import StatisticsStudy
from stillroom.core.wording import counted, quoted
from stillroom.queries.provenance import Versions, read_by
from stillroom.queries.running import Runner
from stillroom.queries.sampling.fetching import Fetched, fetch
from stillroom.queries.sampling.groups import smallest_group_in
from stillroom.statistics.checking import checked
from stillroom.statistics.forms import FORMS
from stillroom.statistics.running import findings_of


def run_study(study: StatisticsStudy, runner: Runner, versions: Versions) -> Outcome:
    """Raises BadInput."""
    study = checked(study)
    return outcome_of(study, fetch(study, FORMS[study.analysis], runner), versions)


def outcome_of(study: StatisticsStudy, fetched: Fetched, versions: Versions) -> Outcome:
    """For a study that has been checked. Its rows are the headline."""
    findings = findings_of(FORMS[study.analysis], fetched.sample, study.options)
    headline = findings.headline
    findings = findings.changed(
        text=f"{findings.text} {_rows_used(findings, fetched)}",
        left_out=findings.left_out + fetched.weightless,
        notes=[*findings.notes, *fetched.notes],
    )
    return Outcome(
        read=read_by(fetched.compiled.columns, versions, smallest_group_in(findings, fetched, versions)),
        study=study,
        findings=findings,
        code=fetched.compiled.sql,
        columns=headline.columns,
        rows=headline.rows,
        count=len(headline.rows),
        formats=formats_of(headline),
        chart=findings.charts[0] if findings.charts else None,
    )


def _rows_used(findings: Findings, fetched: Fetched) -> str:
    is_weighted = fetched.sample.weights is not None
    text = f"It uses {counted(findings.used, 'row')}"
    if is_weighted:
        text += f", weighted by {quoted(fetched.weight)}"
    if left_out := findings.left_out + fetched.weightless:
        text += f", and leaves out {left_out:,}"
    if fetched.weightless:
        text += f", of which {fetched.weightless:,}" if findings.left_out else " that"
        text += " had no weight above zero"
    if fetched.weight and not is_weighted:
        text += f". This analysis cannot take the weight {quoted(fetched.weight)}, so its figures are unweighted"
    return f"{text}."
