"""Random work on tables of unique values, then each way of sharing and removing: no hidden value is left anywhere."""

import random
import re
import shutil
from contextlib import suppress

import pandas as pd
import pytest

from helpers import analyse, rows_of
from holding import all_held
from stillroom.core.errors import BadInput
from stillroom.core.progress import Progress
from stillroom.core.views import PivotView, ViewSort, ViewValue
from stillroom.project.integrity import faults_in
from stillroom.sharing.choices import Sharing
from stillroom.tables import steps
from stillroom.workspace import Workspace

PEOPLE, MONTHS = 30, 4


class Office:
    """A payroll with several rows for each person, a lookup, and a table that has nothing to do with either."""

    def __init__(self, workspace, seed):
        self.workspace, self.random = workspace, random.Random(seed)
        self.names = [f"{self.word()} {self.word()}" for _ in range(PEOPLE)]
        self.codes = [self.word().lower() for _ in range(PEOPLE)]
        self.salaries = self.random.sample(range(3_000_001, 9_000_000, 10), PEOPLE * MONTHS)
        self.sites = [self.word() for _ in range(3)]
        self.typed = []
        """Values that were typed into steps on the codes."""
        self.staff = pd.DataFrame(
            [
                {
                    "name": self.names[person],
                    "team": "ABC"[person % 3],
                    "paid": f"2024-0{month + 1}-28",
                    "salary": self.salaries[person * MONTHS + month],
                    "code": self.codes[person] if person else None,
                    "age": 25 + person,
                    "left": "yes" if (person + month) % 3 == 0 else "no",
                }
                for person in range(PEOPLE)
                for month in range(MONTHS)
            ]
        )
        self.teams = pd.DataFrame({"team": list("ABC"), "site": self.sites})

    def word(self):
        return "".join(self.random.choice("bcdfghklmnpqrstvxz") + self.random.choice("aeiou") for _ in range(5)).title()

    def step(self):
        name, code, salary = (self.random.choice(each) for each in (self.names, self.codes[1:], self.salaries))
        self.typed.append(self.word())
        options = [
            (steps.Compute(name="bonus", formula="salary * 0.1"), ""),
            (steps.Compute(name="greeting", formula="concat('Dear ', name)"), ""),
            (steps.Compute(name="older", formula="age + 1"), ""),
            (steps.Split(column="name", at=" "), ""),
            (steps.Filter(condition=f"name <> '{name}'"), ""),
            (steps.Filter(condition=f"salary <> {salary}"), ""),
            (steps.Replace(column="code", old=code, new=self.typed[-1]), ""),
            (steps.Fill(column="code", value=self.typed[-1]), ""),
            (steps.Replace(column="team", old="Z", new="A"), ""),
            (steps.Rename(column="age", name="years"), ""),
            (steps.Join(other=self.workspace.dataset("teams").version, keys=[("team", "team")]), ""),
            (steps.Group(by=["name"], how="maximum", of=["salary"]), "highest"),
            (steps.Pivot(by=["paid"], across="name", how="maximum", of="salary"), "wide"),
            (steps.Sample(rows=10), "some"),
        ]
        step, new_name = self.random.choice(options)
        self.workspace.tables.add_step(self.workspace.dataset("staff"), step, new_name)

    def undo(self):
        self.workspace.tables.undo(self.workspace.dataset("staff"))

    async def ask(self):
        name, code = self.random.choice(self.names), self.random.choice(self.codes)
        text = self.random.choice(
            [
                "tip is salary * 0.1",
                "Total tip by name",
                "Total salary by name",
                "Highest salary",
                "Average salary by team",
                "How many rows for each team?",
                "How many rows for each code?",
                "Average salary by site",
                "What is in this table?",
                "Find unusual rows",
                "What drives salary?",
                "Total units by shop",
                f"What is the salary of {name}?",
                f"How many rows have the code {code}?",
                f"Predict whether {name} will have left",
                f"Total units by shop, for {name.split()[1].lower()}",
            ]
        )
        await self.workspace.chats.send(self.chat(), text)

    def chat(self):
        return self.workspace.chats.open(self.random.choice([None, "Main", f"On {self.random.choice(self.names)}"])).id

    def query(self):
        someone = self.random.choice(self.names).replace("'", "''")
        line = self.random.choice(
            [
                "list from staff limit 5",
                f"show count() from staff where name = '{someone}'",
                "show max(salary) from staff by name",
                "list name from staff top 1 by salary",
                f"show sum(salary if name in ('{someone}', 'Nobody')) from staff",
                f"show count() from staff where name starts '{someone}'",
                f'show count() as "{someone}" from staff',
            ]
        )
        reply = self.workspace.questions.run(line)
        message = self.workspace.chats.record(self.chat(), reply.reading, reply)
        # A column that the analyst names keeps its name in every copy.
        if self.random.random() < 0.4 and " as " not in line:
            self.workspace.imports.add_rows(
                self.workspace.questions.written(reply.outcome), "kept", Progress(), message.read
            )

    def pin(self):
        for message in [each for each in self.workspace.project.messages.all() if each.reply][-1:]:
            tile = self.workspace.reports.pin(message)
            self.workspace.reports.change(tile, title=f"For {self.random.choice(self.names)}")
            self.workspace.reports.add_note(f"message {message.id}", f"One earns {self.random.choice(self.salaries):,}")

    def arrange(self):
        """Each part of the report that can hold a value."""
        reports = self.workspace.reports
        name, code, salary = (self.random.choice(each) for each in (self.names, self.codes[1:], self.salaries))
        count = PivotView(table="staff", values=[ViewValue(line="count()")])
        filters = [f"name = '{name}'", f"code != '{code}'", f"salary < {salary}", f"site = '{self.sites[0]}'"]
        views = [count.changed(filters=[condition]) for condition in filters]
        views += [count.changed(rows=[field], columns=["team"], look="bar") for field in ("name", "code", "site")]
        views += [count.changed(values=[ViewValue(line="max(salary)", title=name)])]
        views += [count.changed(rows=["team"], columns=["name"], sort=ViewSort(value=0, at=[f"name = '{name}'"]))]
        for view in views:
            reports.pin_view(view)
            with suppress(BadInput):
                reports.freeze(reports.pin_view(view))
        for table, field, value in (("staff", "name", name), ("staff", "code", code), ("teams", "site", self.sites[1])):
            reports.choose(reports.add_slicer(table, field), [value])
        reports.freeze(reports.pin_view(count))
        reports.add_note(reports.add_text(f"One earns {salary:,}", title=code).subject, name)
        reports.set_title(f"{name} in {self.sites[2]}")

    async def work(self, actions):
        for action in self.random.choices(
            [self.step, self.undo, self.ask, self.query, self.pin], [5, 1, 6, 3, 2], k=actions
        ):
            with suppress(BadInput):  # Such as a step that was added before.
                await action() if action == self.ask else action()

    @property
    def name_words(self):
        return [word for name in self.names for word in name.split()]

    @property
    def amounts(self):
        """Each salary and a tenth of it, plain and with thousands marks."""
        return [form for salary in self.salaries for n in (salary, salary / 10) for form in (f"{n}", f"{n:,}")]


def leaked(path, values):
    held = all_held(path)
    found = [value for value in values if value.lower() in held]
    return [
        value for value in found if re.search(rf"(?<![\da-f.]){re.escape(value)}(?![\da-f])", held) or value.isalpha()
    ]


@pytest.mark.parametrize("seed", [0, 1, 2, 14, 31])
async def test_no_hidden_value_is_left_after_random_work(seed, workspace, write, tmp_path):
    office = Office(workspace, seed)
    shop = pd.DataFrame({"shop": ["north", "south"] * 10, "units": range(20)})
    workspace.add([write(office.staff, "staff.csv"), write(office.teams, "teams.csv"), write(shop, "shop.csv")])
    await office.work(14)
    if seed == 0:
        await analyse(workspace, workspace.dataset("staff"), "left", seconds=2, goal=f"Will {office.names[0]} leave?")
    await office.work(14)
    if seed in (1, 14):
        office.arrange()
    codes = office.codes + office.typed
    assert leaked(workspace.project.path, office.name_words), "the search has to find what is there"

    async def check_copy(name, hidden, **choices):
        path, _ = workspace.sharing.share(tmp_path / name, Sharing(**choices), Progress())
        assert leaked(path, hidden) == [], name
        copy = Workspace(path)
        assert faults_in(copy.project) == []
        if choices.get("rows", True):
            assert len(rows_of(copy, copy.dataset("staff"))) == len(rows_of(workspace, workspace.dataset("staff")))
        for dataset in copy.project.datasets.all():
            assert copy.plan_removal(dataset).consequences()
        await copy.close()

    await check_copy("no rows", office.name_words + office.amounts + codes, rows=False)
    await check_copy("no salary", office.amounts, columns={"staff": {"salary": "drop"}})
    await check_copy("no code", codes, columns={"staff": {"code": "drop"}}, chats=bool(seed % 2))
    await check_copy("pseudonyms", office.name_words, columns={"staff": {"name": "pseudonymise"}})
    await check_copy("no sites", office.sites, columns={"teams": {"site": "drop"}})

    for table, hidden in {"staff": office.name_words + office.amounts + codes, "teams": office.sites}.items():
        other = Workspace(shutil.copy(workspace.project.path, tmp_path / f"without {table}.stillroom"))
        await other.remove(other.plan_removal(other.dataset(table)))
        assert (leaked(other.project.path, hidden), faults_in(other.project)) == ([], []), table
        assert rows_of(other, other.dataset("shop")) == rows_of(workspace, workspace.dataset("shop"))
        await other.close()

    # What Remove Columns takes out stays behind unasked.
    for id in workspace.project.datasets.ids():
        dataset = workspace.project.datasets[id]  # A step on one table refreshes others.
        if "code" in workspace.project.current(dataset).names:
            workspace.tables.add_step(dataset, steps.Drop(columns=["code"]))
    await check_copy("removed code", codes)
