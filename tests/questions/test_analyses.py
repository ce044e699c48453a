"""The exact reader on requests for statistics and charts, and on remarks about method."""

import csv

import numpy as np
import pytest
from scipy import stats

from stillroom.charts.layout import Setting, lay_out
from stillroom.core.colours import colours
from stillroom.queries.answering import answer
from stillroom.queries.parsing import parse
from stillroom.queries.printing import line_of
from stillroom.queries.resolving import resolve
from stillroom.queries.running import Runner
from stillroom.questions.exact.reader import read_exactly
from stillroom.questions.spans.finding import spans_in
from stillroom.questions.spans.lexicon import Lexicon
from stillroom.workspace import Workspace

ROWS = 120
random = np.random.default_rng(7)
HEIGHTS = random.normal(40, 6, ROWS).round(2)
PLANTS = {
    "height": HEIGHTS,
    "width": (HEIGHTS / 2 + random.normal(0, 2, ROWS)).round(2),
    "price": random.lognormal(2, 0.6, ROWS).round(2),
    "moisture": [None if row % 10 == 0 else round(20 + row / 7, 2) for row in range(ROWS)],
    "soil": ["Clay", "Loam", "Sand"] * (ROWS // 3),
    "nursery": ["Kew", "Wisley"] * (ROWS // 2),
    "flowered": random.choice(["Yes", "No"], ROWS),
    "sale date": [f"2023-{row % 12 + 1:02}-{row % 27 + 1:02}" for row in range(ROWS)],
    "sales": random.integers(100, 9000, ROWS) / 4,
    "ndvi2023": np.linspace(0.1, 0.9, ROWS).round(3),
    "profit": random.integers(10, 900, ROWS) / 4,
}


class Garden:
    def __init__(self, workspace):
        self.catalogue = workspace.catalogues.current()
        self.versions = workspace.project.current_versions()
        files = {name: workspace.tables.rows(version) for name, version in self.versions.items()}
        self.runner = Runner(workspace.tables.engine, self.catalogue, files)
        self.lexicon = Lexicon(self.catalogue, lambda table, column: sorted(set(map(str, PLANTS[column]))))

    def whole_readings(self, question):
        """The best, with any rival that is about as likely."""
        readings = read_exactly(spans_in(question, self.lexicon, link=False), self.catalogue)
        return [each.statement for each in readings if not each.unplaced and each.cost < readings[0].cost + 0.35]

    def lines(self, question):
        return [line_of(each).replace(" from plants", "") for each in self.whole_readings(question)]

    def outcome(self, question):
        (statement,) = self.whole_readings(question)
        return answer(statement, self.runner, self.versions).outcome

    def figures(self, question):
        outcome = self.outcome(question)
        return dict(zip(outcome.columns, outcome.rows[0], strict=True))


@pytest.fixture(scope="module")
def garden(tmp_path_factory):
    folder = tmp_path_factory.mktemp("garden")
    with (folder / "plants.csv").open("w", newline="") as file:
        csv.writer(file).writerows([list(PLANTS), *zip(*PLANTS.values(), strict=True)])
    workspace = Workspace(folder / "garden.stillroom", create=True)
    workspace.add([folder / "plants.csv"])
    yield Garden(workspace)
    workspace.close_files()


CORRELATION = "test correlation: list height, width"
TESTS = {
    "summary statistics for height and price": "test summary: list height, price",
    "describe height by soil": "test summary: list height by soil",
    "mean, standard deviation and quartiles of height": "test summary: list height",
    "average sales in each month": 'show avg(sales) by month("sale date")',
    "mean and median of height and width": "show avg(height), avg(width), median(height), median(width)",
    "range and median of price": "show max(price) - min(price), median(price)",
    "What is the interquartile range of price?": "show percentile(price, 75) - percentile(price, 25)",
    "correlation between height and width": CORRELATION,
    "Is height correlated with width?": CORRELATION,
    "Is there a relationship between height and width?": CORRELATION,
    "correlation of height and width for each soil": f"{CORRELATION} by soil",
    "correlation between height and width for plants that flowered": f"{CORRELATION} where flowered",
    "correlation between height, width and price": f"{CORRELATION}, price",
    "Spearman's rank correlation of height and price": "test spearman: list height, price",
    "Is there a significant difference in height between Clay and Sand?":
        "test compare: list height by soil where soil in ('Clay', 'Sand')",
    "Does height differ by soil?": "test compare: list height by soil",
    "Is the average price significantly different across nurseries?": "test compare: list price by nursery",
    "Does soil affect height?": "test compare: list height by soil",
    "run a t-test on height by nursery": "test t_test: list height by nursery",
    "Use a t-test to compare the mean height of Clay vs Loam":
        "test t_test: list height by soil where soil = 'Clay' or soil = 'Loam'",
    "one-way ANOVA of price across soils": "test anova: list price by soil",
    "Kruskal-Wallis test of price by soil": "test ranks: list price by soil",
    "chi-square test of soil and nursery": "test chi_square: list soil, nursery",
    "Is soil independent of nursery?": "test chi_square: list soil, nursery",
    "is height normally distributed": "test normality: list height",
    "Does price follow a normal distribution for each soil?": "test normality: list price by soil",
    "any outliers in price": "test outliers: list price",
    "How many outliers are there in price using the IQR method?": "test outliers: list price",
    "outliers in price using 3 times the IQR": "test outliers 3: list price",
    "Find outliers in price with a z-score threshold of 2.5": "test z_scores 2.5: list price",
    "outliers in price more than 2 standard deviations from the mean": "test z_scores 2: list price",
    "regress price on height and width": "test regression: list height, width by price",
    "Fit a linear regression to predict price from height": "test regression: list height by price",
    "test whether height differs between soils": "test compare: list height by soil",
    "does height have anything to do with width?": CORRELATION,
    "Does height predict width?": CORRELATION,
    "are there any anomalies in price": "test outliers: list price",
    "Plot a histogram of height and give its mean and median": "test summary: list height",
    "average price for each of the three soils": "show avg(price) by soil",
    "logistic regression of flowered on height": "test regression: list height by flowered",
}  # fmt: skip
REMARKS = {
    "What is the mean height? Use pandas' mean function.": "show avg(height)",
    "Calculate the mean height using Python": "show avg(height)",
    "mean moisture, ignoring missing values": "show avg(moisture)",
    "What is the mean moisture? Ignore the rows where moisture is null.": "show avg(moisture)",
    "Average height, rounded to two decimals": "show round(avg(height), 2)",
    "Find the median price. Round your answer to the nearest tenth.": "show round(median(price), 1)",
    "Find the standard deviation of height. Use the population standard deviation.":
        "show population_deviation(height)",
    "Find the standard deviation of height. Use numpy.": "show population_deviation(height)",
    "Is height correlated with width? A p-value under 0.05 is significant.": CORRELATION,
    "Is height correlated with width? Use an alpha of 0.01.": "test correlation 0.01: list height, width",
    "Is height correlated with width? Use Spearman's method.": "test spearman: list height, width",
    "Is height normally distributed? Use the Shapiro-Wilk test with a significance level of 0.05.":
        "test normality: list height",
    "Are there outliers in price? Any value with a Z-score above 2 or below -2 is an outlier.":
        "test z_scores 2: list price",
    "Are there outliers in price? Values below Q1 - 1.5*IQR or above Q3 + 1.5*IQR are outliers.":
        "test outliers: list price",
    "What is the mean height? Values should not be rounded or changed in any way.": "show avg(height)",
    "What is the mean height? Use pandas, without removing any rows.": "show avg(height)",
    "What is the mean moisture? Ignore any missing or non-numeric values.": "show avg(moisture)",
    "Is price skewed? Calculate its skewness. Use SciPy.": "show population_skewness(price)",
    "Find outliers in price. Get a z-score for each value by subtracting the mean and dividing by the std.":
        "test z_scores: list price",
    "average moisture, replacing missing values with 0": "show avg(coalesce(moisture, 0))",
    "What is the mean height? No other library should be used.": "show avg(height)",
    "What is the mean height? Assume that the data is clean and has no outliers.": "show avg(height)",
    "What is the mean height? The mean is the sum of all values divided by their count.": "show avg(height)",
    "Find the skewness of price. Skewness is a measure of how lopsided things are.": "show skewness(price)",
    "Correlate height and width. A correlation between -0.3 and 0.3 is weak.": CORRELATION,
    "Does height differ by nursery? Use a t-test assuming unequal variances.": "test t_test: list height by nursery",
    "Create a new column called area by multiplying height and width. Then find the mean area by soil.":
        "show avg(height * width) by soil",
    "Add a column 'cost' by subtracting profit from sales, and find its median": "show median(sales - profit)",
    'Create a feature "shape". It is the ratio of height to width. Is the new feature correlated with price?':
        "test correlation: list height / width, price",
    "Define a column named girth as height + width + 1, which represents how bulky it looks. Find the max girth.":
        "show max(height + width + 1)",
    "Find the mean height. Do not use the median or any other kind of average.": "show avg(height)",
    "Find the mean height, with no further cleaning steps.": "show avg(height)",
    "Find the skewness of price, as Pearson's moment coefficient of skewness.": "show skewness(price)",
    "Find the standard deviation of height. Use σ = sqrt(sum((x - μ)^2) / n), where n is the count.":
        "show population_deviation(height)",
    "Find outliers in moisture. Skip the blanks when detecting outliers.": "test outliers: list moisture",
    "How many blanks are in moisture? Count only the nulls, and not values that look like errors.":
        "show count() where moisture is missing",
    "What is the mean height for each potting soil (soil)?": "show avg(height) by soil",
    "Find the mean near distance vigour index in 2023. Use the 'ndvi2023' column.": "show avg(ndvi2023)",
    "What is the mean height? " + "Use the built-in functions of the pandas library. " * 20: "show avg(height)",
}  # fmt: skip
CHARTS = {
    "height vs width": "chart point: list width, height",
    "plot sales against profit coloured by soil": "chart point: list profit, sales by soil",
    "scatter plot with width on the y axis and height on the x axis": "chart point: list height, width",
    "scatterplot x=sales y=profit": "chart point: list sales, profit",
    "scatter of height and width for each plant, colouring the points by soil":
        "chart point: list height, width by soil",
    "scatter of price by height, one chart for each nursery": "chart point panels: list height, price by nursery",
    "frequency of sales": "chart histogram: list sales",
    "x axis sales, y axis profit, colour soil": "chart point: list sales, profit by soil",
    "histogram of height": "chart histogram: list height",
    "count of plants by height": "chart histogram: list height",
    "histogram of height in bins of 5": "chart histogram 5: list height",
    "histogram of height with 20 bins": "chart histogram bins 20: list height",
    "avg price soil nursery": "show avg(price) by soil, nursery",
    "area chart of monthly sales": 'chart area: show sum(sales) by month("sale date")',
    "stacked area chart of monthly sales by soil": 'chart area stacked: show sum(sales) by month("sale date"), soil',
    "line sales month": 'chart line: show sum(sales) by month("sale date")',
    "chart the breakdown of plants into soils": "show count() by soil",
    "plot how height is spread out": "chart histogram: list height",
    "a big bar chart of price by soil": "chart bar: show avg(price) by soil",
    "histogram for soil": "show count() by soil",
    "plot the correlation of height and width": "chart point: list height, width",
    "how does price vary with height": "chart point: list height, price",
    "sales on x, profit on y, colour by soil": "chart point: list sales, profit by soil",
    "scatter of price vs height with a line of best fit": "chart point trend: list height, price",
    "plot height against width for each soil in separate panels": "chart point panels: list width, height by soil",
    "scatter of total sales vs total profit by soil": "chart point: show sum(profit), sum(sales) by soil",
    "pie chart of sales by soil": "chart bar: show sum(sales) by soil",
    "violin plot of price by soil": "chart box: list price by soil",
    "plot the average price each month": 'show avg(price) by month("sale date")',
    "bar chart of the number of each soil, order the bars from smallest to largest":
        "chart bar: show count() by soil sort count()",
    "box plot of price by soil": "chart box: list price by soil",
    "bar chart showing average price vs. soil": "chart bar: show avg(price) by soil",
    "bar chart of total sales by soil, and stack the bars by nursery":
        "chart bar stacked: show sum(sales) by soil, nursery",
    "heatmap of average height by soil and nursery": "chart heatmap: show avg(height) by soil, nursery",
    "line chart of monthly sales with a line for each soil": 'chart line: show sum(sales) by month("sale date"), soil',
    "plot sales and profit by soil": "chart bar: show sum(sales), sum(profit) by soil",
}  # fmt: skip


@pytest.mark.parametrize(("question", "line"), (TESTS | REMARKS | CHARTS).items(), ids=lambda text: text[:60])
def test_a_request_has_one_whole_reading(garden, question, line):
    assert garden.lines(question) == [line]


@pytest.mark.parametrize(
    "question",
    [
        "What is the mean moisture by soil? Fill missing values with the mean.",
        "What is the mean moisture? Fill missing values with the mean height.",
        "Mean moisture and height. Fill missing values with the median.",
        "What is the mean moisture? Use the median for missing values.",
        "What is the mean price? Drop outliers first.",
        "What is the mean price? Remove outliers and missing values.",
        "What is the mean price? Drop rows with missing values.",
        "Is height correlated with width? Use Kendall's tau.",
        "Is height correlated with width? Give a 99% confidence interval.",
        "Is height correlated with width? Use a one-tailed test.",
        "Is height correlated with width? Take logs first.",
        "Run a paired t-test on height by nursery",
        "Is height normally distributed? Use the Kolmogorov-Smirnov test.",
        "Are there outliers in price? Values above 100 or below -100 are outliers.",
        "Are there outliers in price? Use a z-score above 2 or below -3.",
        "Are there outliers in price? Use the modified z-score.",
        "Find outliers in moisture. Skip the blanks and outliers.",
        "Find the mean height. Do not use the mean.",
        "mean moisture after imputation",
        "What is the mean hedge girth? Use the 'height' column.",
        "outliers in monthly sales",
        "Which plants are outliers in price?",
        "regression between height and width",
        "histogram of height with 20 bins of 5",
        "What is the mean price? Assume missing values are zero.",
        "Find the standard deviation of height. Do not use numpy.",
        "What is the mean price? Do not ignore missing values.",
        "What is the mean moisture? Do not drop any missing values.",
        "plot the price of large plants by soil",
        "average price on the vertical axis",
        "average price by soil, excluding outliers",
        "average price for each of the four soils",
        "Create a column called area by multiplying height and width, for Clay only. Find the mean area.",
        "Create a column called area as height times width plus price. Find the mean area.",
        "Create a column called gap as the absolute difference between height and width. Find the mean gap.",
        "Create a column called gap as height minus width. The gap is width minus height. Find the mean gap.",
    ],
)
def test_what_is_not_followed_has_no_whole_reading(garden, question):
    assert garden.lines(question) == []


@pytest.mark.parametrize(
    ("question", "without_the_second"),
    [
        ("What is the mean price? The mean is a measure that is weighted by width.", "show avg(price)"),
        ("Correlate height and width. For the correlation, width should be between 1 and 2.", CORRELATION),
        ("What is the mean height? Use only Clay.", "show avg(height)"),
        ("What is the mean height? Ignore rows where moisture is missing.", "show avg(height)"),
        ("Mean height for Clay. What is the mean height of all plants?", "show avg(height) where soil = 'Clay'"),
        ("Mean height and max price. Give the mean price.", "show avg(height), max(price)"),
        ("Correlate height and width. Calculate the correlation for positive width.", CORRELATION),
        ("Correlate height and width. Calculate the correlation if height is above width.", CORRELATION),
        ("Correlate height and width. Calculate the correlation by soil.", CORRELATION),
    ],
)
def test_a_second_sentence_that_asks_for_something_is_no_remark(garden, question, without_the_second):
    assert without_the_second not in garden.lines(question)


def test_followed_remarks_give_the_right_figures(garden):
    prices = PLANTS["price"]
    deviation = garden.outcome("Standard deviation of price. Use ddof=0. Round to 3 decimal places.")
    outliers = garden.figures("Any outliers in price? Use z-scores with a threshold of 2.")
    correlation = garden.figures("Correlate height and price. Round to 2 decimals.")
    r, p = stats.pearsonr(HEIGHTS, prices)

    assert deviation.rows == [[round(prices.std(), 3)]]
    assert outliers["Outliers"] == np.sum(np.abs(stats.zscore(prices)) > 2)
    assert (correlation["Correlation"], correlation["p"]) == (round(r, 2), pytest.approx(p))


def test_outliers_can_be_removed_before_a_figure(garden):
    prices = PLANTS["price"]
    outcome = garden.outcome("Remove the outliers in price using z-scores. Then find the mean price.")

    assert outcome.rows == [[pytest.approx(prices[np.abs(stats.zscore(prices)) <= 3].mean())]]


def test_skewness_is_that_of_the_library_that_is_named(garden):
    prices = PLANTS["price"]
    by_scipy = garden.outcome("Find the skewness and kurtosis of price. Use SciPy.").rows[0]
    by_pandas = garden.outcome("Find the skewness of price. Use pandas.").rows[0]
    of_a_part = parse("show population_skewness(price if nursery = 'Kew') from plants")

    assert by_scipy == pytest.approx([stats.skew(prices), stats.kurtosis(prices)])
    assert by_pandas == pytest.approx([stats.skew(prices, bias=False)])
    assert garden.runner.run(resolve(of_a_part, garden.catalogue)).rows[0] == pytest.approx([stats.skew(prices[::2])])


def test_a_verdict_goes_by_the_level_that_is_asked_for(garden):
    (usual,) = garden.whole_readings("Is moisture normally distributed?")
    (strict,) = garden.whole_readings("Is moisture normally distributed? Use a significance level of 0.0001.")

    assert "is consistent with a normal" not in answer(usual, garden.runner, garden.versions).text
    assert "is consistent with a normal" in answer(strict, garden.runner, garden.versions).text


def test_a_chart_of_two_figures_draws_both(garden):
    chart = garden.outcome("bar chart of sales and profit by nursery").chart
    kew = sorted(row[1] for row in chart.rows if row[0] == "Kew")

    assert kew == [PLANTS["profit"][::2].sum(), PLANTS["sales"][::2].sum()]


@pytest.mark.parametrize(
    ("question", "said"),
    [
        ("average weight", {"weight": "Weight (kg)"}),
        ("count by grade", {"grade": "Sgrade"}),
        ("unit prc", {"unit prc": "Unit Price"}),
        ("for each sgrade (1, 2 and 3)", {"sgrade": "Sgrade", "sgrade (1, 2 and 3": "Sgrade"}),
        ("for each sgrade (1 and 3)", {"sgrade": "Sgrade"}),
    ],
)
def test_a_column_may_be_named_loosely(tmp_path, question, said):
    rows = [f"{row * 1.5},{row % 3 + 1},{row * 2.25}" for row in range(30)]
    (tmp_path / "crates.csv").write_text("\n".join(["Weight (kg),Sgrade,Unit Price", *rows]))
    workspace = Workspace(tmp_path / "crates.stillroom", create=True)
    workspace.add([tmp_path / "crates.csv"])
    read = spans_in(question, Lexicon(workspace.catalogues.current(), lambda table, column: []), link=False)
    workspace.close_files()
    columns = [span for span in read.spans if span.kind == "COLUMN" and span.cost <= 1]
    found = {read.said(span.start, span.end): span.value.name for span in columns}

    assert said.items() <= found.items()
    assert not any("(1 and" in words for words in found)


def test_blanks_are_filled_as_asked(garden):
    known = [value for value in PLANTS["moisture"] if value is not None]
    filled = known + [np.median(known)] * (ROWS - len(known))
    outcome = garden.outcome("Fill the missing moisture with the median. Find the standard deviation of moisture.")

    assert outcome.rows[0] == pytest.approx([np.std(filled, ddof=1)])


def test_a_histogram_has_as_many_bins_as_were_asked_for(garden):
    chart = garden.outcome("histogram of height with 5 bins").chart

    assert [row[1] for row in chart.rows] == np.histogram(HEIGHTS, 5)[0].tolist()


def test_a_point_stands_for_each_group(garden):
    chart = garden.outcome("scatter of total sales vs total profit by nursery").chart

    assert [PLANTS["profit"][::2].sum(), PLANTS["sales"][::2].sum(), "Kew"] in chart.rows


def test_a_trend_is_the_line_of_least_squares(garden):
    chart = garden.outcome("scatter of width vs height with a trend line").chart
    scene = lay_out(chart, Setting(600, 400, colours("light")), len)
    dots, line = (np.array(shape.points).T for shape in scene.shapes if shape.kind != "fill")

    assert dots.shape == (2, len(HEIGHTS))
    assert np.polyfit(*line, 1) == pytest.approx(np.polyfit(*dots, 1))


def test_outliers_are_left_out_by_the_rule_that_is_named(garden):
    prices = PLANTS["price"]
    lower, upper = np.quantile(prices, [0.25, 0.75])
    by_quartiles = garden.outcome("average price excluding outliers")
    by_z = garden.outcome("Find the average price without outliers. Use z-scores with a threshold of 2.")

    assert by_quartiles.rows[0] == pytest.approx([prices[prices <= upper + 1.5 * (upper - lower)].mean()])
    assert by_z.rows[0] == pytest.approx([prices[np.abs(stats.zscore(prices)) <= 2].mean()])


@pytest.mark.parametrize(
    ("question", "note"),
    [
        ("pie chart of sales by soil", "“pie chart” is drawn as bars."),
        ("Add a column called area, height times width. What is the mean area?", "is not added to the table."),
    ],
)
def test_a_reading_says_what_it_does_otherwise(garden, question, note):
    best, *_ = read_exactly(spans_in(question, garden.lexicon, link=False), garden.catalogue)

    assert best.notes[0].endswith(note)


@pytest.mark.parametrize(
    "line",
    [
        "test z_scores 2.5 round 2: list price",
        "chart histogram panels bins 12: list price by soil",
        "chart point trend: list height, price",
    ],
)
def test_a_line_with_settings_is_read_back(line):
    assert line_of(parse(line)) == line
