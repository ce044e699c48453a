"""Families of requests for statistics and charts."""

from families import EACH, WHAT, distinct, family, gaps, grouped, summary, two_sides
from phrases import Speaker, Unfit
from stillroom.questions.plans import Plan

DRAW = (
    "{Show|Show me|Plot|Draw|Create|Make|Give me|Generate|Display|Visualize|I want [to see]|Can you {draw|show "
    "me}|Build|||}"
)
CHART = "{chart|chart|graph|plot}"
# What people add about method and form, which changes nothing in the plan.
ASIDES = [
    "{Round|Report|Give|Express|Rounding} {the|your|all|the final} {answer|result|results|value|output} "
    "[off] to {2|two|3|three|4|four} {decimal places|decimals}.",
    "The {result|answer} should be rounded to {the nearest hundredth|two decimal places|2 decimals}.",
    "{Ignore|Exclude|Drop|Leave out|Do not {include|consider|count}|Skip} [{any|all|the}] {missing|null|"
    "empty|NaN} {values|entries|data} [{in the calculation|first|if any|before calculating}].",
    "{Ignore|Exclude|Remove|Do not use} [the] {rows|records} {with|that have} {missing|null} [values in] COLUMN.",
    "Use {pandas|numpy|Python|the scipy library|standard library functions|the built-in functions|the usual "
    "formula} {for this|for the calculation|to compute it|only|}.",
    "{Use|Include|Consider|Take} {all|every one of the} {rows|records|available data|data points|values} "
    "[in {the dataset|COLUMN}].",
    "{Do not|Don't} {transform|change|alter|round|filter|clean} the {data|values} [in any way] [beforehand].",
    "{Assume|Note} [that] {the data is clean|there are no missing values|all values in COLUMN are numeric|"
    "no preprocessing is needed}.",
    "{Convert|Treat} COLUMN {to|as} {numbers|numeric|a float} [if necessary].",
    "{Make sure|Be sure|Remember} to use the {right|correct} {columns|method}.",
    "The {calculation|analysis} {should|must} be {done|performed|based} on [the] [whole] COLUMN.",
    "{Answer|Reply} with {a number|a single {number|value|category|name}|a list|the figure alone}.",
    "{No|Do not apply any} {cleaning|preprocessing|filtering|grouping|imputation} {is needed|should be applied|first|}.",
    "{Do not|Don't} {remove|treat|worry about|consider} {outliers|duplicates|errors in the data|zero values}[, as the data has been checked].",
    "Use {the default parameters of|only|the standard} {pandas.Series|numpy|the library's|Python's} {method|function|functions}[, not a manual calculation].",
    "{Only|Just} the {COLUMN|values in COLUMN} should be {used|counted|considered}[, and not any other column].",
    "The {output|answer|format} {should|must} be {a float|an integer|a plain number|in the same unit as the data}.",
    "{Handle|Deal with} {missing|null} {values|data} by {ignoring|skipping|excluding} {them|those rows}.",
    "{Change|Cast|Convert} the {type|data type} of COLUMN from {text|object|string} to {integer|float|Int64} before {you calculate|any calculation}.",
    "{This|It} {should|must} {cover|use|be done on} the {entire|full|whole} {dataset|column|table}[, with no filter].",
    "{Keep it short|Thanks|Thank you|Please be precise|It is for a report}.",
]
OF_TESTS = [
    "Use {a significance level|an alpha|a significance level (alpha)} of {0.05|0.01|5%}.",
    "{Report|Give|Include|State} the [associated] p-value [{of|for} the test].",
    "If the p-value is {less than|below|greater than|above} 0.05, {reject the null hypothesis|it is "
    "significant|consider it so|accept it}[; otherwise, it is not].",
    "{Say|Indicate|State|Assess} whether {it|the result} is [statistically] significant [with a two-tailed test].",
    "{Describe|Assess|Interpret} {its|the} strength and direction.",
]


def with_asides(s: Speaker, text: str, plan: Plan, restated: list[str], is_test: bool = False) -> tuple[str, Plan]:
    names = [s.name(s.schema.fields[term.place]) for term in plan.select if term.column] or ["the data"]
    more = s.chance.sample(ASIDES + OF_TESTS * 2 * is_test, s.chance.choice([1, 1, 2, 3, 4])) if s.often(0.6) else []
    more = restated + [aside.replace("COLUMN", s.chance.choice(names)) for aside in more]
    text = f"{s.chance.randint(1, 4)}. {s.say(text).capitalize()}" if s.often(0.04) and "'" not in text else text
    return " ".join([text if text.endswith("?") and s.often(0.5) else text.rstrip("? ") + ".", *more]), plan


def derived(s: Speaker):
    """A sentence that defines a column, its name, and its term."""
    a, b, operator = s.pick("number", own=True), s.pick("number", own=True), s.chance.choice("+-*/")
    x, y, new = (
        s.name(a),
        s.name(b),
        s.say("{'|\"}").join(["", s.say("{Combined|new_score|Spread|TotalSize|Factor|idx|Net Figure}"), ""]),
    )
    how = {
        "+": f"{{by {{adding|summing|adding up}} [the] {x} and {y} [{{columns|together}}]|as the sum of {x} and {y}|by combining {x} and {y}|= {x} + {y}}}",
        "-": (
            f"{{by subtracting {y} from {x}|{{as|which is|that represents}} the difference between {x} and {y}|= {x} - {y}}}"
        ),
        "*": f"{{by multiplying {x} {{by|with|and}} {y}|as the product of {x} and {y}}}",
        "/": f"{{by dividing {x} by {y}|{{as|which is}} the ratio of {x} to {y}}}",
    }[operator]
    return (
        f"{{Create|Add|Make|Generate|Define}} a [new] {{column|feature|variable}} [{{called|named}}] {new} "
        f"{how}. [{{Then|Then,|Next,}}]",
        f"{{{new}|{new}|this new {{column|feature}}}}",
        s.term(a, operator=operator, other=b.place),
    )


@family(6)
def wordy(s: Speaker):
    if s.often(0.2):
        lead, name, term = derived(s)
        functions = s.chance.sample(["average", "median", "deviation"], s.chance.randint(1, 3))
        said = " and ".join(
            {"average": "{mean|average}", "median": "median", "deviation": "standard deviation"}[f] for f in functions
        )
        return with_asides(
            s, f"{lead} {WHAT} {said} of {name}", Plan(select=[term.changed(function=f) for f in functions]), []
        )
    text, plan = s.chance.choice([summary] * 5 + [grouped, grouped, gaps, distinct])(s)
    if not (term := plan.select[0]).function:
        raise Unfit
    word = {
        "average": "{mean|arithmetic mean|average}",
        "deviation": "standard deviation",
        "sum": "sum",
        "count": "count",
        "distinct": "number of unique values",
        "missing": "number of null values",
        "missing share": "percentage of null values",
    }.get(term.function, term.function)
    again = (
        f"{{Calculate|Compute|Find|Use|Determine}} the {word} {{of|for|on|of the}} {s.name(s.schema.fields[term.place])} [{{using|with}} "
        f"{{the standard method|pandas|all values}}]."
    )
    if any(t.function == "deviation" for t in plan.select) and s.often(0.3):
        again = "{Use|Calculate} the population standard deviation[, dividing by n]."
        plan = plan.changed(
            select=[t.changed(function="population deviation") if t.function == "deviation" else t for t in plan.select]
        )
        return with_asides(s, text, plan, [again])
    return with_asides(s, text, plan, [again] * s.often(0.6))


@family(9)
def statistic(s: Speaker):
    method = s.chance.choice(
        ["correlation"] * 5
        + ["outliers"] * 2
        + ["z-scores"] * 2
        + ["normality"] * 2
        + ["compare"] * 2
        + ["summary", "spearman", "t-test", "anova", "ranks", "chi-square", "regression"]
    )
    first, (lead, tail, fields), again = (
        s.pick("category" if method == "chi-square" else "number", own=True),
        s.scope((0, 0, 0, 0, 0, 1, 1, 2)),
        [],
    )
    a, terms = s.say(f"[the] {s.name(first)}"), [s.term(first)]
    if method in ("correlation", "spearman"):
        if s.often(0.2):
            lead, a, terms[0] = derived(s)
            tail, fields = "", {}
        second = s.pick(s.chance.choice(["number"] * 8 + ["flag"]), own=True)
        b, terms = s.say(f"[the] {s.name(second)}"), [*terms, s.term(second)]
        named = "{Spearman|Spearman's rank|rank}" if method == "spearman" else "[{Pearson|Pearson's}]"
        text = (
            f"{WHAT} {named} correlation [coefficient] [(r)] {{between|between|of}} {a} and {b} [{{columns|variables}}]"
        )
        if method == "correlation" and s.often(0.5):
            text = f"{{Is there {{a|any}} [{{significant|linear}}] {{correlation|relationship|link|association}} between {a} and {b}|{{Are|How strongly are|How are}} {a} and {b} {{correlated|related}}|{{Does|How does}} {a} {{correlate with|relate to|go up with|depend on}} {b}|{{What is the|Show the|Explore the|}} {{relationship|relation}} {{between|of}} {a} and {b}}}"
        again = [
            f"{{Use|Calculate|Compute|Apply}} the {'Spearman' if method == 'spearman' else 'Pearson'} "
            f"{{method|correlation coefficient}} [between {a} and {b}]."
        ] * s.often(0.4)
        if s.often(0.22):
            name, key = s.key(("category",))
            tail, fields = f"{tail} {EACH} {name}", fields | {"group": [key]}
    elif method in ("outliers", "z-scores"):
        text = (
            f"{{Are there [any] {{outliers|outliers|extreme values|unusual values}} in|How many outliers are [there] in|{{Identify|Find|Detect|Count|Check for}} [{{the|any}}] outliers in|{WHAT} number of outliers in}} "
            f"{a}"
        )
        how = (
            "{the Z-score method|z-scores|a z-score}"
            if method == "z-scores"
            else "the {IQR|interquartile range|Interquartile Range (IQR)} {method|rule}"
        )
        limit = s.chance.choice([3, 3, 2, 2.5] if method == "z-scores" else [1.5, 1.5, 1.5, 3])
        rule = f"{{Use a threshold of {limit}|{{A value|Any point}} {{with a z-score|whose Z-score is}} {{above|greater than}} {limit} or {{below|less than}} -{limit} {{is|counts as|should be considered}} an outlier|Outliers are more than {limit} standard deviations from the mean}}."
        if method == "outliers":
            rule = f"{{An outlier {{lies|is a value|is defined as a point}} [more than] {limit} {{times the|*|}} IQR {{below|under}} the {{first|lower}} quartile or above the {{third|upper}} quartile|{{Values|Points}} below Q1 - {limit} * IQR or above Q3 + {limit} * IQR are outliers}}."
        place, is_ruled = (
            s.chance.choice(["inline", "after", "after"] + ["none"] * 2 * (method == "outliers")),
            s.often(0.5),
        )
        tail += f" {{using|with|by|based on}} {how}" * (place == "inline")
        again = (
            ["If {so|yes}, how many [are there]?"] * s.often(0.2)
            + [f"{{Use|Apply}} {how} [{{for outlier detection|to find them}}]."] * (place == "after")
            + [rule] * is_ruled
        )
        fields |= {"threshold": limit} if is_ruled else {}
    elif method in ("normality", "summary"):
        text = f"{{{{Describe|Summarise|Summarize|Profile}} {a}|{{Give me|Show|What are|Calculate|}} [the] {{summary|descriptive|basic}} {{statistics|stats}} {{of|for}} {a}|{WHAT} {{quartiles|five-number summary|interquartile range}} of {a}}}"
        if method == "normality":
            text = f"{{{{Is|Are}} {a} normally distributed|Does {a} {{follow|have|adhere to|fit}} a {{normal|Gaussian}} distribution|{{Test|Check|Determine}} {{whether|if}} [the distribution of] {a} is normal|{{Test|Check}} {a} for normality|{{Run|Perform}} a {{Shapiro-Wilk|normality}} test on {a}}}"
            again = ["{Use|Apply} the Shapiro-Wilk test [for normality]."] * s.often(0.4)
        if s.often(0.2):
            name, key = s.key(("category",))
            tail, fields = f"{tail} {EACH} {name} [separately]", fields | {"group": [key]}
    elif method == "chi-square":
        second = s.pick("category", own=True)
        b, terms = s.name(second), [*terms, s.term(second)]
        text = f"{{{{Is|Are}} {a} {{independent of|associated with|related to}} {b}|Is there {{an association|a relationship}} between {a} and {b}|{{Run|Do|Perform}} a chi{{-| }}square[d] test {{of|on|between}} {a} and {b}|Does {a} depend on {b}}}"
    elif method == "regression":
        target, others = (
            s.pick(s.chance.choice(["number", "number", "flag"]), own=True),
            [s.pick("number", own=True) for _ in range(s.chance.choice([0, 1, 2]))],
        )
        y, x, terms = s.name(target), " and ".join([a, *map(s.name, others)]), [*terms, *map(s.term, others)]
        kind, fields = "logistic" if target.is_flag else "[linear]", fields | {"group": [s.term(target)]}
        text = f"{{Regress {y} on {x}|{{Fit|Run|Do|Perform|}} [a] {kind} regression {{of {y} on {x}|{{to explain|for}} {y} {{from|using|with}} {x}|with {x} as predictors of {y}}}|How {{much|well}} {{do|does}} {x} explain {y}|What is the effect of {x} on {y}}}"
    else:
        if s.often(0.4) and method != "anova":
            one, other, made = two_sides(s)
            if fields["where"]:
                raise Unfit
            groups, fields = f"between {one} and {other}", {"group": [made[0].term], "where": made * (len(made) > 1)}
        else:
            name, key = s.key(("category",), many=True)
            groups, fields = f"{{between|across|by|among}} [the] [different] {name}", fields | {"group": [key]}
        text = f"{{{{Does|Do}} {a} [significantly] differ {groups}|Is there a [statistically] {{significant|real}} difference in [{{mean|average}}] {a} {groups}|Is {a} [significantly] different {groups}|Test {{whether|if}} {a} differs {groups}}}"
        if method != "compare":
            test = {
                "t-test": "{a t-test|a t test|Welch's t-test|an independent t-test}",
                "anova": "{an ANOVA|a one-way ANOVA|analysis of variance}",
                "ranks": "a {Mann-Whitney|Mann-Whitney U|Kruskal-Wallis|non-parametric|Wilcoxon rank-sum} test",
            }[method]
            text, again = (
                (text, [f"Use {test}."])
                if s.often(0.5)
                else (f"{{Run|Do|Perform|Use}} {test} {{of|on|to compare|comparing}} {a} {groups}", [])
            )
    return with_asides(
        s,
        f"{lead} {text} {tail}?",
        Plan(kind="statistic", method=method, select=terms, **fields),
        again,
        is_test=method not in ("outliers", "z-scores", "summary"),
    )


def split(s: Speaker, mark: str) -> tuple[str, str, dict]:
    """Words before and after a chart that colour it or give it panels."""
    draw = s.chance.random()
    if draw < 0.5:
        return "", "", {}
    name, key = s.key(("category",))
    if draw < 0.54:
        return name + s.say("{|:|,}"), "", {"group": [key], "stacked": False}
    if draw < 0.67:
        after = f"{{[,] {{faceted|panelled|trellised|separately}} by {name}|with {{one|a separate|a}} {{panel|chart|plot|graph}} {{for each|per}} {name}|in {{panels|small multiples|separate charts}} by {name}}}"
        return (f"For each {name},", "", {"panel": key}) if s.often(0.3) else ("", after, {"panel": key})
    stack = f"|[,] stacked by {name}|[,] and stack [the bars] by {name}" * (mark == "bar")
    after = s.say(
        f"{{[,] {{colored|coloured|color coded|coded|disaggregated|split|grouped|separated|broken down|segmented|categorized}} by {name}|and [color by] {name}|{{for each|by|per|across|for [the] different}} {name}|with {name} as [the] {{color|colour|legend}}|with {{a different|one}} {{color|line|colour}} {{for each|per}} {name}|with color {{showing|indicating|representing}} {name}|, and color the {{dots|points|bars}} by {name}|, color {{=|by}} {name}{stack}}}"
    )
    return "", after, {"group": [key], "stacked": "stack" in after}


@family(16)
def chart(s: Speaker):
    mark = s.chance.choice(["bar"] * 5 + ["line"] * 3 + ["point"] * 4 + ["histogram"] * 2 + ["box", "heatmap"])
    _, tail, fields = s.scope((0,) * 7 + (1,))
    of = "{of|of|of|showing|for|with|that shows|comparing|:|to show}"
    if mark in ("bar", "line", "heatmap"):
        (said, term), (name, key) = s.measured(), s.key(("time",) if mark == "line" else ("category",) * 9 + ("time",))
        each = s.schema.fields[key.place]
        if each.is_date and s.often(0.5):
            name, key = s.name(each), key.changed(part="month")
        if mark == "heatmap":
            other, second = s.key(("category",))
            return f"{DRAW} [a] heat{{ |}}map {of} {said} by {name} and {other} {tail}", Plan(
                mark=mark, select=[term], group=[key, second], **fields
            )
        before, after, more = split(s, mark)
        kind = (
            f"{{bar|bar|bar|column|horizontal bar}} {CHART}"
            if mark == "bar"
            else f"{{line {CHART}|line {CHART}|time series|timeline|trend line}}"
        )
        if mark == "bar" and more.get("group") and s.often(0.5):
            more["stacked"] |= (is_stacked := s.often(0.6))
            kind = f"{'stacked' if is_stacked else '{grouped|clustered|side by side}'} {kind}"
        what = f"{{{said} {EACH} {name}|{said} {EACH} {name}|{said} {{vs|vs.|versus|against|over|and}} {name}|{name} {{vs|and|by|against}} {said}|{name} on the x{{ |-}}axis and {said} on the y{{ |-}}axis|x = {name}, y = {said}}}"
        what = s.chance.choice([what, what, name, f"{s.noun} by {name}"]) if not term.column else what
        is_named = s.often(0.7) or (mark == "bar" and (each.is_date or each.is_year))
        text = (
            f"{{{DRAW} [a] [{{simple|basic}}] {kind} {of} [the] {what} {after}|{kind} {what} {after}|{DRAW} [a] {kind} {of} {what} {after}|{DRAW} {what} {after} {{as|in|using}} a {kind}}}"
            if is_named
            else f"{{Plot|Chart|Graph|Visualize|Draw|Show|}} [the] {what} {after}"
        )
        mark = mark * is_named
        if mark == "bar" and s.often(0.1):
            tail, fields = (
                f"{tail} [,] sorted {{from highest to lowest|descending|in descending order}}",
                fields | {"order": term, "descending": True},
            )
        return f"{before} {text} {tail}", Plan(
            mark=mark, select=[term], **fields | more | {"group": [key, *more.get("group", [])]}
        )
    first = s.pick("number", own=True)
    a, terms = s.name(first), [s.term(first)]
    if mark == "box":
        name, key = s.key(("category",)) if s.often(0.8) else ("", None)
        return f"{DRAW} [a] {{box plot|boxplot|box and whisker plot}} {of} {a} {EACH * bool(name)} {name} {tail}", Plan(
            mark=mark, select=terms, group=[key] * bool(key), **fields
        )
    before, after, more = split(s, mark)
    if mark == "histogram":
        text = f"{{{DRAW} [a] histogram {{of|for|showing}} [the] {a}|{DRAW} {a} histogram|{{{DRAW}|What is}} [the] {{distribution|frequency|frequency distribution}} of [{s.noun} by] {a}|How {{is|are}} [the] {a} distributed|{DRAW} [the] {{number|count}} of {s.noun} {{by|per|for each|vs|across}} [binned] {a}|{DRAW} [a] [bar {CHART} of] {{count|frequency|{s.one} count}} {{by|vs|of each|per}} {a}|How many {s.noun} {{are there|are}} {{for|of|at}} each {a}|{a} distribution|Bin [the] {s.noun} by {a}}}"
    else:
        second = s.pick("number", own=True)
        b, terms = s.name(second), [*terms, s.term(second)]
        pair = f"{{{a} {{vs|vs.|versus|against|and|by|over|compared to|with}} {b}|{a} on the x axis and {b} on the y axis|[the] {{relationship|correlation}} between {a} and {b}}}"
        text = f"{{{DRAW} [a] {{scatter plot|scatterplot|scatter chart|scatter|scatter graph|dot plot}} [{of}] {pair}|{DRAW} [a] scatter{{| }}plot [{of}] {pair}|{{Plot|Graph|Chart|Visualize|Compare}} {pair}|{DRAW} {a} {{vs|vs.|versus|against|by}} {b} [for each {s.one}]|{pair} scatterplot|{DRAW} {pair} as {{points|a scatter plot}}}}"
    return f"{before} {text} {after} {tail}", Plan(mark=mark, select=terms, **fields | more)
