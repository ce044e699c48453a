"""The finished visits of a run's present attempt, and what follows from them."""

from stillroom.core.runs import STAGES, Run, Stage, StageFacts, Visit
from stillroom.project.project import Project

START_UP_SECONDS = 2


class History:
    def __init__(self, project: Project, run: Run) -> None:
        self.run = run
        self.visits = [v for v in project.visits.of(run.id) if v.id >= run.first_visit and v.status != "running"]

    def standing(self, stage: Stage) -> Visit:
        return next(visit for visit in self.visits if visit.stage == stage and visit.stands)

    def facts(self, kind: type[StageFacts]) -> StageFacts:
        """The facts of the standing visit to the stage that establishes this kind."""
        return next(visit.facts for visit in self.visits if visit.stands and isinstance(visit.facts, kind))

    @property
    def accepted(self) -> list[Visit]:
        return [visit for visit in self.visits if visit.status not in ("modified", "rejected")]

    @property
    def seconds_left(self) -> float:
        """Time at a gate is free, and so is a visit that the analyst sent back."""
        return self.run.framing.seconds - START_UP_SECONDS - sum(visit.seconds for visit in self.accepted)

    def to_build_on(self, stage: Stage) -> Visit | None:
        """The stage's last visit, unless the analyst has since changed that stage or one that it rests on."""
        for visit in reversed(self.visits):
            if visit not in self.accepted and STAGES.index(visit.stage) <= STAGES.index(stage):
                return None
            if visit.move.changed_by_analyst and STAGES.index(visit.stage) < STAGES.index(stage):
                return None
            if visit.stage == stage:
                return visit
        return None
