"""Terms that must be judged together, as age and its square, or two variables and their product."""

from xlbuild import names
from xlbuild.design import Term
from xlbuild.families.model import NUMBER, Model
from xlbuild.formula import join
from xlbuild.formula.functions import AND, CHIDIST, IF, INDEX, ISNUMBER, MAX, RUNNING_TOTAL, SUMPRODUCT
from xlbuild.layout import Form
from xlbuild.layout.formats import P_VALUE
from xlbuild.sheets.findings.ties import ties_of
from xlbuild.sheets.results.significance import wald
from xlbuild.sheets.summary.lines import Line, top_of
from xlbuild.sheets.summary.lists import LONGEST_LIST, add_list
from xlbuild.xlsx import styles


def groups_of(model: Model) -> list[list[Term]]:
    """Those that share a variable, or whose variables pin each other down. A polynomial's degrees are one term."""
    data, ties = model.data, {own.node: others for own, others in ties_of(model.data).items()}
    groups: list[tuple[set[object], list[Term]]] = []
    for term in filter(None, data.terms):
        nodes: set[object] = {*term, *(other.node for node in term for other in ties[node])}
        linked = [group for group in groups if group[0] & nodes]
        groups = [group for group in groups if group not in linked]
        groups.append((nodes.union(*(each for each, _ in linked)), [*(t for _, each in linked for t in each), term]))
    curved = {variable.node for variable in data.variables.values() if len(variable.degrees) > 1}
    return [terms for nodes, terms in groups if len(terms) > 1 or nodes & curved]


def together(form: Form, model: Model) -> list[Line]:
    """A Wald test of each group."""
    if not (groups := groups_of(model)):
        return []
    members = [sorted(position for term in group for position in model.parameters_of(term)) for group in groups]
    form.section("The terms that are judged together")
    grid = form.grid(len(model.estimate.labels))
    positions = grid.count("No.")
    grid.add("Term", model.estimate.labels, styles.LABEL)
    group_of = {position: number for number, each in enumerate(members, start=1) for position in each}
    in_group = grid.add("Its group", [group_of.get(each, 0) for each in range(grid.rows)], styles.COUNTER)
    tested = grid.add(
        "If it is on", IF(ISNUMBER(INDEX(names.Z_VALUES, 1, positions.each)), in_group.each, 0), styles.FORMULA
    )

    form.section("A Wald test of each group")
    grid = form.grid(len(groups))
    numbers = grid.count("No.")
    columns = [dict.fromkeys(name for term in group for node in term for name in node.columns()) for group in groups]
    titles = [" with ".join(each) for each in columns]
    labels = grid.add("Variables", titles, styles.LABEL)
    statistics = [wald(each, in_group.eq(number), positions) for number, each in enumerate(members, start=1)]
    statistic = grid.figures("Chi-square", statistics, NUMBER.number_format).each
    freedom = grid.add("Degrees of freedom", SUMPRODUCT(1 * tested.eq(numbers.each)), styles.FORMULA).each
    p = grid.figure("p-value", CHIDIST(MAX(statistic, 1e-9), freedom), P_VALUE).each
    lists = []
    for title, test in [("Significant", p < names.SIGNIFICANCE_LEVEL), ("Not", p >= names.SIGNIFICANCE_LEVEL)]:
        counts = grid.add(title, IF(AND(names.ALL_CHECKS_PASS, ISNUMBER(p), test), 1, 0), styles.FORMULA).each
        places = grid.add("Place among those", counts * RUNNING_TOTAL(counts), styles.FORMULA)
        lists.append((title, places))
    clear, unclear = (add_list(form, f"The groups: {title.lower()}", labels, each, numbers) for title, each in lists)
    words = join(
        IF(
            clear.eq(""), "", join("A clear effect, over several terms: ", clear, ". Predict's chart shows its shape. ")
        ),
        IF(unclear.eq(""), "", join("No clear effect, over several terms: ", unclear, ".")),
    )
    length = min(len("; ".join(titles)), LONGEST_LIST) + (75 if len(groups) == 1 else 115)
    return [Line(None, words, top_of(form.sheet.book, "Predict"), length=length)]
