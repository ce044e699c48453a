"""Random lines of the query notation, on the tables of `linked_tables`."""

import random

PERIODS = ["year(day)", "quarter(day)", "month(day)", "month(day)", "week(day)", "fiscal_year(day)", "iso_year(day)"]
PERIODS += ["fiscal_quarter(day)"]
OWN_KEYS = ["branch", "method", "client", "late", "Country"]
KEYS = [*OWN_KEYS, "size", "item", "channel", "bands(amount, 10, 50)", "weekday(day)", "month_number(day)", "day(day)"]
KEYS += ["until", "year(until)", "year(min(day within client))", "has(Line where item = 'p')", *PERIODS]
ON_THE_DATE = ["year(day) = 2021", "day >= '2020-06'", "day <= '2020-Q4'", "day between '2020-02-29' and '2021-02'"]
ON_THE_DATE += ["day in last(12, 'month')", "day in to_date('year')", "day in this('fiscal_year')", "day != '2020'"]
ON_ONE_ROW = ["amount > 10", "amount between 0 and 20", "branch != 'York'", "branch in ('Leeds', 'Hull')", "late"]
ON_ONE_ROW += ["method = 'Card'", "client is missing", "Country = 'UK'", "fee >= 2", "size > 'small'", "until > day"]
ON_ONE_ROW += ["branch contains 'L'", "amount > avg(amount)", "day = min(day within client)", "weekday(day) = 'Friday'"]
ON_ONE_ROW += ["count(Line within id) < 2", "sum(amount within branch, method) > 50", "has(Visit)", "day is present"]
ON_ONE_ROW += ["has(Line where Quantity > 1 and item != 'q')", "days(day, until) > 30"]
ON_MANY_ROWS = ["item = 'p'", "item != 'q'", "Quantity is missing", "channel = 'web'", "stay < 10"]
TOTALS = ["count()", "sum(amount)", "count(amount)", "sum(Quantity)", "count(Line)", "sum(Quantity * amount)"]
SUMMARIES = [*TOTALS, "avg(amount)", "median(amount)", "distinct(client)", "distinct(item)", "share(late)", "sum(fee)"]
SUMMARIES += ["count(Client)", "max(amount)", "min(Quantity)", "share(amount > 10)", "percentile(amount, 25)"]
SUMMARIES += ["first(amount by day)", "latest(amount by day)", "sum(stay)", "deviation(amount)"]


class Lines:
    def __init__(self, seed):
        self._random = random.Random(seed)
        self._pick = self._random.choice

    def line(self):
        return self._pick(
            [self._grouped, self._grouped, self._over_time, self._year_before, self._list, self._across]
        )()

    def _maybe(self, text, chance=0.35):
        return text if self._random.random() < chance else ""

    def _some(self, values, counts):
        return list(dict.fromkeys(self._pick(values) for _ in range(self._pick(counts))))

    def _condition(self, depth=2):
        form = self._pick(["and", "or", "not", "", "", ""]) if depth else ""
        if form == "not":
            return f"not ({self._condition(depth - 1)})"
        if form:
            return f"({self._condition(depth - 1)}) {form} ({self._condition(depth - 1)})"
        return self._pick(self._pick([ON_THE_DATE, ON_ONE_ROW, ON_ONE_ROW, ON_MANY_ROWS]))

    def _summary(self, choices=SUMMARIES):
        return self._pick(choices)[:-1] + self._maybe(f" if {self._condition(1)}", 0.25) + ")"

    def _nested(self):
        per = self._pick(["client", "day(day)", "month(day)", "item", "branch, method", "id"])
        inner = self._pick(["count(", f"{self._pick(['avg', 'max', 'sum', 'median'])}({self._summary()}"])
        only = self._maybe(f" if {self._condition(0)}", 0.2)
        return f"{inner}{only} per {per}{self._maybe(f' having {self._summary()} > 1')})"

    def _figure(self, keys):
        within = self._maybe(f" within {keys[0]}") if len(keys) > 1 else ""
        plain = self._summary()
        combined = f"{plain} {self._pick('+-*/')} {self._summary()}"
        windows = [f"percent_of_total({plain}{within})", f"rank({self._summary(TOTALS)}{within})"]
        return self._pick([plain, plain, combined, self._nested(), self._pick(windows)])

    def _show(self, figures, keys, where=None):
        where = self._maybe(self._condition(), 0.55) if where is None else where
        line = f"show {', '.join(figures)} from Invoice" + (f" where {where}" if where else "")
        if not keys:
            return line
        having = f" having {self._pick([*figures, self._summary()])} {self._pick(['> 0.51', '< 21.3', 'is present'])}"
        sort = self._pick([*keys, self._summary(TOTALS)])
        return (
            f"{line} by {', '.join(keys)}{self._maybe(having, 0.25)}{self._ending(self._summary(TOTALS), keys, sort)}"
        )

    def _ending(self, ranked_by, keys, sort):
        per = self._maybe(f" per {keys[0]}", 0.6) if len(keys) > 1 else ""
        ranking = (
            f" {self._pick(['top', 'bottom'])} {self._pick('123')}{self._maybe(' skip 1', 0.2)} by {ranked_by}{per}"
        )
        return self._maybe(ranking) + self._maybe(f" sort {sort}{self._maybe(' desc')}") + self._maybe(" limit 4", 0.15)

    def _grouped(self):
        keys = self._some(KEYS, [0, 1, 1, 2, 2])
        return self._show([self._figure(keys) for _ in range(self._pick([1, 2]))], keys)

    def _across(self):
        per = self._pick(["client", "branch", "Country", "item", "day(day)"])
        others = self._some(["method", "late", "size"], [0, 0, 1])
        figure, by = self._pick(SUMMARIES), ", ".join([*others, per])
        usual = f"{self._pick(['avg', 'median', 'max'])}({figure} per {per})"
        where = self._maybe(f" where {self._condition(1)}")
        lines = [
            f"show {figure} from Invoice{where} by {by} having {figure} - {usual} > 0.001",
            f"show {figure} / {usual} from Invoice{where} by {by}",
            f"show count(per {per} having {figure} - {usual} < -0.001) from Invoice{where}",
        ]
        return self._pick(lines)

    def _over_time(self):
        time = self._pick([*PERIODS, "month_number(day)", "size"])
        figure, total = self._summary(), self._summary(TOTALS)
        windows = [f"running({total})", f"moving({figure}, 3)", f"change({figure})", f"growth({total})"]
        windows += [f"previous({figure}, 2)"]
        if time in PERIODS:
            windows += [f"year_to_date({total})", "running(distinct(client))", "year_to_date(distinct(client))"]
        keys = [*self._some(OWN_KEYS, [0, 0, 1]), time]
        return self._show([self._pick(windows), *self._some([figure], [0, 1])], keys)

    def _year_before(self):
        times = self._some([*PERIODS, "day(day)"], [0, 1])
        where = self._pick(ON_THE_DATE) if not times else self._maybe(self._pick(ON_THE_DATE))
        other = self._maybe(self._pick(["amount > 10", "days(day, until) > 30", "item = 'p'", "weekday(day) < 6"]))
        figure = f"{self._pick(['year_before', 'year_change', 'year_growth'])}({self._pick(SUMMARIES)})"
        keys = [*self._some([*OWN_KEYS, "weekday(day)"], [0, 1]), *times]
        return self._show([figure], keys, " and ".join(filter(None, [where, other])))

    def _list(self):
        where = self._maybe(f" where {self._condition()}", 0.7)
        if self._maybe("any", 0.1):
            return f"any from {self._pick(['Invoice', 'Client'])}{where}"
        shown = self._some([*KEYS, "amount", "amount - avg(amount within branch)", "day", "fee * amount"], [1, 2, 3])
        table = self._pick(["Invoice", "Invoice", "Client", "Line"])
        if self._maybe("distinct", 0.25):
            return f"list distinct {', '.join(shown)} from {table}{where}{self._ending(shown[-1], shown, shown[0])}"
        ending = self._ending(self._pick(["amount", "day", "size"]), shown, self._pick(["branch", "fee", "size"]))
        return f"list {', '.join(shown)} from {table}{where}{ending}"
