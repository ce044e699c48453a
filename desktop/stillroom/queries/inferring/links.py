"""Guessing which column of one table refers to the rows of another. Headings propose a link, and values prove it."""

from stillroom.core.catalogue import ColumnMeaning, Link, TableMeaning
from stillroom.queries.inferring.evidence import Evidence
from stillroom.queries.inferring.headings import heading_of
from stillroom.queries.inferring.numbers import is_a_known_measure
from stillroom.queries.inferring.things import noun_of_table
from stillroom.queries.inferring.vocabulary import kind, synonyms

# How far two headings agree.
NAMED_FOR_THE_TABLE = 5
SAME = 4
WITH_A_QUALIFIER = 3
RELATED = 2
UNRELATED = 1
LEAST_FOUND = {NAMED_FOR_THE_TABLE: 0.3, SAME: 0.5, WITH_A_QUALIFIER: 0.8, RELATED: 0.95, UNRELATED: 0.9}
"""The share of a column's different values that must be among the keys."""
STAFF = {"rep", "representative", "salesperson", "manager", "supervisor", "agent", "technician", "assignee", "cashier"}


def guess_links(tables: list[TableMeaning], evidence: dict[str, Evidence]) -> list[Link]:
    """At most one link from each column, the surest first."""
    proved = []
    for child in tables:
        for column in child.columns:
            best = _best_link(child, column, tables, evidence)
            proved += [best] if best else []
    links: list[Link] = []
    for (likeness, *_), link in sorted(proved, key=lambda pair: pair[0], reverse=True):
        between = [each for each in links if {each.child, each.parent} == {link.child, link.parent}]
        is_reversed = any(each.child == link.parent and each.column == link.key for each in between)
        # A second link between two tables is a second part that one key plays, as with origin and destination.
        is_a_copy = any(each.child == link.child and each.key != link.key for each in between)
        if not is_reversed and not is_a_copy and not (between and likeness == UNRELATED and link.is_one_to_one):
            links.append(link)
    return links


def _best_link(
    child: TableMeaning, column: ColumnMeaning, tables: list[TableMeaning], evidence: dict[str, Evidence]
) -> tuple[tuple[int, float, int], Link] | None:
    if not _may_refer(column):
        return None
    found = []
    for parent in tables:
        for key in _keys(parent) if parent is not child else []:
            if (column.type == "text") != (key.type == "text") or (column.role == "date") != (key.role == "date"):
                continue
            if not (likeness := _likeness(child, column, parent, key)):
                continue
            has_rows = evidence[child.name].sample.num_rows and evidence[parent.name].sample.num_rows
            if has_rows:
                share = evidence[parent.name].share_held(key.name, evidence[child.name].values(column.name))
            else:
                share = float(likeness == NAMED_FOR_THE_TABLE)
            if share >= LEAST_FOUND[likeness] and evidence[parent.name].is_unique(key.name):
                is_one_to_one = column.name == child.key and evidence[child.name].is_unique(column.name)
                link = Link(
                    child=child.name, column=column.name, parent=parent.name, key=key.name, is_one_to_one=is_one_to_one
                )
                found.append(((likeness, share, len(parent.columns)), link))
    found.sort(key=lambda pair: pair[0], reverse=True)
    is_in_doubt = len(found) > 1 and found[0][0][0] == found[1][0][0] == RELATED
    return found[0] if found and not is_in_doubt else None


def _may_refer(column: ColumnMeaning) -> bool:
    if column.role in ("amount", "level"):
        return column.type == "integer" and not is_a_known_measure(heading_of(column.name))
    return column.role not in ("flag", "text") and not column.is_list


def _keys(table: TableMeaning) -> list[ColumnMeaning]:
    """Its own key, the label that goes with that, other codes for the same thing, and a calendar's dates."""
    own = next((thing for thing in table.things if thing.key == table.key), None)
    names = {table.key, own.label if own else ""}
    first = table.columns[0]
    may_be_a_key = first.role != "date" or heading_of(table.name).has("calendar", "date")
    if first.distinct == table.rows and _may_refer(first) and may_be_a_key:
        names.add(first.name)
    for column in table.columns:
        is_named = heading_of(column.name).noun in ("", *_nouns(table)) or column.type == "text"
        if column.role == "identifier" and is_named and column.distinct == table.rows:
            names.add(column.name)
        is_its_name = heading_of(column.name).noun[:4] == noun_of_table(table.name)[:4]
        if column.type == "text" and is_its_name and column.distinct == table.rows:
            names.add(column.name)
    return [column for column in table.columns if column.name in names]


def _nouns(table: TableMeaning) -> set[str]:
    return {noun_of_table(table.name), table.row} - {"", "row"}


def _squeezed(phrase: str) -> str:
    return phrase.replace(" ", "")


def _likeness(child: TableMeaning, column: ColumnMeaning, parent: TableMeaning, key: ColumnMeaning) -> int:
    """How far the headings say that the column refers to the key. It is 0 where values alone could not prove it."""
    ours = heading_of(column.name)
    theirs = heading_of(key.name)
    noun = _squeezed(ours.noun)
    table_noun = _squeezed(noun_of_table(parent.name))
    is_own = column.name == child.key
    if is_own and noun and noun == _squeezed(noun_of_table(child.name)) != table_noun:
        return 0  # Other tables refer to this one.
    if noun and noun == table_noun:
        return NAMED_FOR_THE_TABLE if _squeezed(theirs.noun) in ("", noun) else SAME
    if noun and noun == _squeezed(theirs.noun):
        return SAME
    if key.role == "date":
        return RELATED if column.name == child.main_date.strip('"') else 0
    nouns = {*_nouns(parent), theirs.noun} - {""}
    if noun and not is_own and key.name in (parent.key, parent.columns[0].name):
        is_a_reference = column.role in ("identifier", "name") or column.type == "text" or ours.has("code")
        if is_a_reference and any(noun.endswith(_squeezed(each)) for each in nouns if len(each) > 2):
            return WITH_A_QUALIFIER
        if any(_are_related(ours.noun, each) for each in nouns):
            return RELATED
    # Small whole numbers overlap by chance, and so do a few short words.
    if column.type == "text" and (column.distinct is None or column.distinct >= 3):
        is_a_name = key.role in ("name", "identifier") or key.name == parent.key
        return UNRELATED if is_a_name and not _is_of_its_own_kind(column, key) else 0
    return 0


def _is_of_its_own_kind(column: ColumnMeaning, key: ColumnMeaning) -> bool:
    """Two identifiers that name different known things share values only by chance, as "001" does."""
    nouns = [heading_of(each.name).noun for each in (column, key)]
    are_known = all(noun in kind("things", "deals", "events", "category") or noun == "customer" for noun in nouns)
    return are_known and column.role == key.role == "identifier"


def _are_related(ours: str, theirs: str) -> bool:
    """As "client" is to "customer", "support rep" to "employee", and "ship via" to "shipper"."""
    words = ours.split()
    if words[-1] in synonyms("nouns", theirs):
        return True
    if theirs in ("employee", "staff", "user", "person", "people") and (
        words[-1] in STAFF or words[-1] in ("by", "to")
    ):
        return True
    telling = [word for word in words if word not in ("via", "by", "to", "from", "with")]
    return len(telling) == 1 and len(telling[0]) >= 3 and _squeezed(theirs).startswith(telling[0])
