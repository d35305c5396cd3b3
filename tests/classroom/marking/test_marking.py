"""One mistake costs its own task, and any right formula costs nothing."""

import re
from zipfile import ZipFile

import numpy as np
import pytest
import statsmodels.api as sm
from classroom.pupil import PREDICTORS, ROWS, Pupil, change, follow_the_tutorial, interpret, lost, marked
from openpyxl.packaging.relationship import Relationship
from openpyxl.utils import get_column_letter
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.workbook.external_link.external import ExternalBook, ExternalLink, ExternalSheetNames
from scipy.optimize import minimize

X = "Model!C10:H{last}"
LEVERAGE, OWNER, REPAYMENT = "Model!G10:G{last}", "Model!D10:D{last}", "Model!H10:H{last}"
TYPED = "Typed or pasted numbers"
UNFITTED = dict.fromkeys(["significant", "strongest", "direction", "verdict"], "Model not fitted")

MISTAKES = [
    ("predictors", "LOG for LN", {REPAYMENT: "=LOG({Amount}/{Income})"}),
    ("predictors", "Wrong sign", {REPAYMENT: "=LN({Income}/{Amount})"}),
    ("predictors", "The other level", {OWNER: '=IF({Home}="owner",0,1)'}),
    ("predictors", "TRUE or FALSE", {OWNER: '={Home}="owner"'}),
    ("predictors", "Wrong result", {LEVERAGE: "=LN(({Debt}+{Amount})/{Amount})"}),
    ("predictors", "Not filled to the end", {"Model!G40:G{last}": None}),
    ("predictors", TYPED, {"Model!G17": -0.25}),
    ("odds", "Unlocked reference", {"LinearPredictor": "=SUMPRODUCT(C2:H2,C10:H10)"}),
    ("odds", "Locked reference", {"LinearPredictor": "=SUMPRODUCT($C$2:$H$2,$C$10:$H$10)"}),
    ("odds", "Wrong result", {"LinearPredictor": "=SUMPRODUCT($D$2:$H$2,D10:H10)"}),
    ("odds", "Upside down", {"Odds": "=EXP(-I10)"}),
    ("odds", "Not done", {"LinearPredictor": None, "Odds": None}),
    ("probability", "The other outcome", {"Probabilities": "=1/(1+J10)"}),
    ("probability", "Wrong result", {"Probabilities": "=J10/1+J10"}),
    ("probability", TYPED, {"Probabilities": "=0.25"}),
    ("log_likelihood", "LOG for LN", {"RowLogLikelihood": "=B10*LOG(K10)+(1-B10)*LOG(1-K10)"}),
    ("log_likelihood", "Wrong result", {"RowLogLikelihood": "=B10*LN(K10)"}),
    ("log_likelihood", "Wrong result", {"LogLikelihood": "=SUM(L11:L{last})"}),
    ("log_likelihood", "Wrong sign", {"LogLikelihood": "=-SUM(L10:L{last})"}),
    ("weights", "Wrong result", {"WeightDiagonal": "=K10*(1+K10)"}),
    ("weights", "Unlocked reference", {"WeightMatrix": "=IF(A10=B9,Model!M10,0)"}),
    ("weights", "Not filled to the end", {"Weights!D30": None}),
    ("covariance", "Not inverted", {"Covariance": f"{{=MMULT(TRANSPOSE({X}),MMULT(WeightMatrix,{X}))}}"}),
    ("covariance", "Wrong result", {"Covariance": f"{{=MINVERSE(MMULT(TRANSPOSE({X}),{X}))}}"}),
    ("covariance", "An error value", {"Covariance": f"{{=MINVERSE(MMULT({X},WeightMatrix))}}"}),
    ("standard_errors", "First row, not the diagonal", {"Variances": None, "StdErrors": "=SQRT(Results!C11)"}),
    ("standard_errors", "First row, not the diagonal", {"Variances": "=C11"}),
    ("standard_errors", "No square root", {"StdErrors": "{=TRANSPOSE(Variances)}"}),
    ("z", "Upside down", {"ZValues": "=C3/C2"}),
    ("z", "Wrong result", {"ZValues": "=ABS(C2)/C3"}),
    ("p", "One-tailed p", {"PValues": "=1-NORMSDIST(ABS(C4))"}),
    ("p", "No ABS in p", {"PValues": "=2*(1-NORMSDIST(C4))"}),
    ("new_case", "Wrong result", {"NewProbability": "=H11"}),
    ("new_case", "LOG for LN", {"Predict!F11": "=LOG(G6/C6)"}),
    ("significant", "Not done", {"AnswerSignificant": None}),
    ("significant", "Wrong answer", {"AnswerSignificant": 5}),
]

OTHER_WAYS = {
    "booleans": {OWNER: '=--({Home}="owner")', LEVERAGE: "=LN({Debt}+{Amount})-LN({Assets}+{Amount})"},
    "log to base e": {REPAYMENT: "=LOG({Amount}/{Income},EXP(1))"},
    "written out": {"LinearPredictor": "=$C$2+$D$2*D10+$E$2*E10+$F$2*F10+$G$2*G10+$H$2*H10"},
    "odds at once": {"LinearPredictor": None, "Odds": "=EXP(SUMPRODUCT(Coefficients,C10:H10))"},
    "logistic": {"Probabilities": "=1/(1+EXP(-(I10*2/2)))"},
    "IF in the likelihood": {"RowLogLikelihood": "=LN(IF(B10=1,K10,1-K10))"},
    "total at once": {
        "RowLogLikelihood": None,
        "LogLikelihood": "=SUMPRODUCT(Outcome*LN(Probabilities)+(1-Outcome)*LN(1-Probabilities))",
    },
    "W by ROW": {"WeightDiagonal": None, "WeightMatrix": "=(ROW()-9=COLUMN()-1)*Model!$K10*(1-Model!$K10)"},
    "W as an array": {"WeightMatrix": f"{{=_xlfn.MUNIT({ROWS})*WeightDiagonal}}"},
    "no W": {"Covariance": "{=MINVERSE(MMULT(TRANSPOSE(Design*WeightDiagonal),Design))}"},
    "LET": {
        "Covariance": "{=_xlfn.LET(_xlpm.x,Design,MINVERSE(MMULT(MMULT(TRANSPOSE(_xlpm.x),WeightMatrix),_xlpm.x)))}"
    },
    "cell by cell": {"Variances": None, "StdErrors": [f"=Results!{c}{11 + n}^0.5" for n, c in enumerate("CDEFGH")]},
    "SEQUENCE": {"StdErrors": "{=SQRT(INDEX(Covariance,_xlfn.SEQUENCE(1,6),_xlfn.SEQUENCE(1,6)))}"},
    "NORM.S.DIST": {"PValues": "=2*_xlfn.NORM.S.DIST(-ABS(C4),TRUE)"},
    "chi-square": {"PValues": "=_xlfn.CHISQ.DIST.RT(C4^2,1)"},
    "a column by its name": {"Odds": "=EXP(LinearPredictor)", "Probabilities": "=Odds/(1+Odds)"},
    "a name beside SUMPRODUCT": {"Probabilities": "=Odds/(1+EXP(SUMPRODUCT(Coefficients*ABS(1),C10:H10)))"},
    "one array a cell": {f"Model!{c}5": f"{{=2*NORMSDIST(-ABS({c}4))}}" for c in "CDEFGH"},
    "Google's array": {"ZValues": "{=ARRAY_CONSTRAIN(ARRAYFORMULA(C2:H2/C3:H3),1,6)}"},
    "an answer by formula": {"AnswerSignificant": '=COUNTIF(Model!D5:H5,"<0.05")'},
    "COUNTIF": {OWNER: '=COUNTIF({Home},"owner")'},
    "a spare cell": {"Model!P10:P{last}": "=1+J10", "Probabilities": "=J10/P10"},
}

SPILLED = {
    "LinearPredictor": "{=MMULT(Design,TRANSPOSE(Coefficients))}",
    "Odds": "{=EXP(_xlfn.ANCHORARRAY(I10))}",
    "Probabilities": "{=_xlfn.ANCHORARRAY(J10)/(1+_xlfn.ANCHORARRAY(J10))}",
    "Variances": "=INDEX(_xlfn.ANCHORARRAY($C$11),A11,A11)",
    "ZValues": "{=Coefficients/_xlfn.ANCHORARRAY(C3)}",
    "PValues": "{=2*(1-_xlfn.NORM.S.DIST(ABS(_xlfn.ANCHORARRAY(C4)),TRUE))}",
}


@pytest.fixture
def pupil(finished, tmp_path):
    return Pupil(finished, tmp_path / "work.xlsx")


@pytest.fixture
def beginner(course, tmp_path):
    return Pupil(course / "students" / "007.xlsx", tmp_path / "work.xlsx")


def test_newtons_route_earns_everything_and_every_tick(course, finished, pupil):
    work = marked(course, finished)
    assert (lost(work), work.flags) == ({}, {})
    assert set(pupil.open().cells("Ticks")) == {"✓ Checks out", "Answered"}


def test_solvers_route_earns_everything_at_solvers_precision(course, beginner):
    follow_the_tutorial(beginner, {"NextCoefficients": None})
    screen = beginner.open()
    fit = sm.Logit(screen["Outcome"], screen["Design"].reshape(ROWS, -1)).fit(disp=False)
    rough = fit.params + fit.cov_params()[0] / fit.bse[0] * np.sqrt(2e-4 * -fit.llf)
    assert fit.model.loglike(rough) == pytest.approx(fit.llf * (1 + 1e-4), rel=1e-5)
    beginner.type("Coefficients", rough.tolist())
    assert lost(marked(course, interpret(beginner).save())) == {}


@pytest.mark.parametrize(("task", "mistake", "formulas"), MISTAKES, ids=[f"{a}: {b}" for a, b, _ in MISTAKES])
def test_a_mistake_loses_its_own_task_alone(course, pupil, task, mistake, formulas):
    work = marked(course, change(pupil, formulas).save())
    assert (lost(work), work.verdicts[task].state, work.flags) == ({task: mistake}, "wrong", {})
    if task != "significant":
        assert pupil.open().cells("Ticks")[list(work.verdicts).index(task)] != "✓ Checks out"


@pytest.mark.parametrize("formulas", [*OTHER_WAYS.values(), SPILLED], ids=[*OTHER_WAYS, "spilled"])
def test_another_right_formula_loses_nothing(course, pupil, formulas):
    assert lost(marked(course, change(pupil, formulas).save())) == {}


@pytest.mark.parametrize("extent", [rb"\1\2\3", rb"\1\2"], ids=["as Excel saves it", "not yet spilled"])
@pytest.mark.parametrize("slips", [{}, {"Odds": "{=2^_xlfn.ANCHORARRAY(I10)}", "ZValues": "{=Coefficients*StdErrors}"}])
def test_dynamic_arrays_follow_through(course, pupil, tmp_path, extent, slips):
    with ZipFile(change(pupil, SPILLED | slips).save()) as source, ZipFile(tmp_path / "spills.xlsx", "w") as copy:
        for name in source.namelist():
            copy.writestr(name, re.sub(rb'(><f t="array" )(ref="\w+)(:\w+)', b' cm="1"' + extent, source.read(name)))
    assert list(lost(marked(course, tmp_path / "spills.xlsx"))) == ["odds", "z"][: len(slips)]


@pytest.mark.parametrize("dummy", [0, 1, "=0", "=1"])
def test_a_typed_dummy_earns_nothing_whether_or_not_it_suits_the_case(course, pupil, dummy):
    assert lost(marked(course, change(pupil, {"Predict!B11": dummy}).save())) == {"new_case": TYPED}


def test_a_mistake_carried_through_the_whole_sheet_is_paid_for_once(course, beginner):
    follow_the_tutorial(beginner, predictors=[*PREDICTORS[:2], "={Expenses}/{Income}", *PREDICTORS[3:]])
    beginner.take_newtons_steps()
    work = marked(course, interpret(beginner).save())
    assert (list(lost(work)), work.verdicts["predictors"].cell) == (["predictors"], "Model!F10")


def test_solver_may_maximise_the_students_own_wrong_likelihood(course, beginner):
    later = dict.fromkeys(["WeightMatrix", "Covariance", "NextCoefficients"])
    screen = follow_the_tutorial(beginner, later | {"Odds": "=2^I10"}).open()
    found = minimize(
        lambda b: -screen.paste("Coefficients", b)["LogLikelihood"][0], np.zeros(6), options={"gtol": 1e-3}
    )
    follow_the_tutorial(beginner, {"Odds": "=2^I10", "Coefficients": found.x.tolist()})
    assert list(lost(marked(course, interpret(beginner).save()))) == ["odds"]


@pytest.mark.parametrize(
    ("formula", "expected"), [("=B10*LN(K10)", ["log_likelihood"]), ("=0*K10", ["log_likelihood", "solver", *UNFITTED])]
)
def test_a_total_with_no_peak_may_be_climbed_but_a_flat_one_may_not(course, pupil, formula, expected):
    change(pupil, {"RowLogLikelihood": formula, "Coefficients": [20, 0, 0, 0, 0, 0]})
    assert list(lost(marked(course, pupil.save()))) == expected


def test_solver_left_non_negative_is_named(course, pupil):
    screen = pupil.open()
    model = sm.Logit(screen["Outcome"], screen["Design"].reshape(ROWS, -1))
    pupil.type("Coefficients", minimize(lambda b: -model.loglike(b), np.zeros(6), bounds=[(0, None)] * 6).x.tolist())
    assert lost(marked(course, pupil.save())) == {"solver": "Solver left non-negative"}


@pytest.mark.parametrize("disguise", [float, "={!r}".format, "={!r}+0*Model!$C$2".format])
def test_pasted_values_earn_nothing_however_they_are_dressed(course, pupil, disguise):
    screen = pupil.open()
    for name in ["Design", "Odds", "Probabilities", "LogLikelihood", "WeightMatrix", "Covariance", "NewProbability"]:
        pupil.type(name, [disguise(number) for number in screen[name].tolist()])
    expected = ["predictors", "odds", "probability", "log_likelihood", "weights", "covariance", "new_case"]
    assert list(lost(marked(course, pupil.save()))) == expected


@pytest.mark.parametrize(
    "formula",
    ["=_xlfn.NOT.YET.INVENTED(C4)", "=IFERROR(MYMACRO(C4),0.5)", '=IFERROR(__xludf.DUMMYFUNCTION("QUERY(C4)"),0.3)'],
)
def test_a_formula_beyond_the_engine_is_left_for_review(course, pupil, formula):
    work = marked(course, change(pupil, {"ZValues": formula.replace("C4", "C2")}).save())
    assert (list(lost(work)), work.verdicts["z"].state) == (["z"], "review")


def test_changed_data_is_flagged_and_marked_as_it_stands(course, pupil):
    pupil.type("Data!F12", 999)
    pupil.take_newtons_steps()
    work = marked(course, interpret(pupil).save())
    assert lost(work) == {}
    assert work.flags["changed data"].startswith('Data!F12 holds "999"')


def test_a_link_to_another_workbook_is_flagged(course, pupil):
    work = marked(course, change(pupil, {"ZValues": "=[1]Model!C4"}).save())
    assert (list(work.flags), work.verdicts["z"].state) == (["links to other workbooks"], "review")


def test_a_linked_workbook_is_flagged_though_no_task_reads_it(course, pupil):
    link = ExternalLink(externalBook=ExternalBook(ExternalSheetNames(["Model"]), id="rId1"))
    link.file_link = Relationship(Id="rId1", type="externalLinkPath", Target="friend.xlsx", TargetMode="External")
    pupil.book._external_links.append(link)
    pupil.book.defined_names.add(DefinedName("Theirs", attr_text="[1]Model!$C$2:$H$2"))
    work = marked(course, pupil.save())
    assert (list(work.flags), lost(work)) == (["links to other workbooks"], {})


def test_a_lost_name_costs_nothing_and_a_lost_sheet_is_left_for_review(course, pupil):
    pupil.book.defined_names["Odds"].attr_text = "Model!#REF!"
    del pupil.book["Predict"]
    work = marked(course, pupil.save())
    assert (list(lost(work)), work.verdicts["new_case"].state) == (["new_case"], "review")


@pytest.mark.parametrize("answers_again", [False, True], ids=["the true answers", "those of the sheet"])
@pytest.mark.parametrize(
    ("coefficients", "mistake"),
    [(0, "Not done"), (-0.01, "Not at the maximum"), ([0, 0, 0, 0.001, 0, 0], "Solver left non-negative")],
)
def test_answers_earn_nothing_while_the_model_is_not_fitted(course, pupil, coefficients, mistake, answers_again):
    pupil.type("Coefficients", coefficients)
    work = marked(course, (interpret(pupil) if answers_again else pupil).save())
    assert lost(work) == {"solver": mistake} | UNFITTED
    assert "Maximise the log-likelihood first" in work.verdicts["verdict"].explanation
    assert pupil.open().cells("Ticks")[4] == "✗ Not yet"


def test_stopping_a_little_short_of_the_maximum_costs_only_solvers_points(course, pupil):
    screen = pupil.open()
    pupil.type(
        "Coefficients", (screen["Coefficients"] + 0.5 * screen["Covariance"][:6] / screen["StdErrors"][0]).tolist()
    )
    assert screen["LogLikelihood"] - pupil.open()["LogLikelihood"] == pytest.approx(0.125, abs=0.02)
    assert lost(marked(course, interpret(pupil).save())) == {"solver": "Not at the maximum"}


def short_by(rows):
    """The whole row was dragged, and each later range selected as far as there were figures."""
    end, corner = 9 + ROWS - rows, f"{get_column_letter(1 + ROWS - rows)}{9 + ROWS - rows}"
    x = f"Model!C10:H{end}"
    return {
        f"Model!D{end + 1}:M{{last}}": None,
        "WeightMatrix": None,
        f"Weights!B10:{corner}": "=IF($A10=B$9,Model!$M10,0)",
        "LogLikelihood": f"=SUM(L10:L{end})",
        "Covariance": f"{{=MINVERSE(MMULT(TRANSPOSE({x}),MMULT(Weights!B10:{corner},{x})))}}",
    }


SHORT_FILLS = {
    "one predictor": ("predictors", "Model!G69", {"Model!G69": None}),
    "the log-odds": ("odds", "Model!I69", {"Model!I69": None}),
    "the whole row": ("predictors", "Model!D69", {"Model!D69:M69": None}),
    "from the odds on": ("odds", "Model!J66", {"Model!J66:M69": None}),
    "from the likelihood on": ("log_likelihood", "Model!L69", {"Model!L69:M69": None}),
    "every range, by a row": ("predictors", "Model!D69", short_by(1)),
    "every range, by seven": ("predictors", "Model!D63", short_by(7)),
    "across": ("z", "Model!H4", {"Model!H4:H5": None}),
}


@pytest.mark.parametrize(("task", "cell", "formulas"), SHORT_FILLS.values(), ids=SHORT_FILLS)
def test_a_fill_that_stops_short_is_named_and_paid_for_once(course, pupil, task, cell, formulas):
    work = marked(course, change(pupil, formulas).save())
    assert (lost(work), work.verdicts[task].cell) == ({task: "Not filled to the end"}, cell)
    assert work.verdicts[task].explanation.startswith("The fill stops short")
    ticks, position = pupil.open().cells("Ticks"), list(work.verdicts).index(task)
    assert ticks.pop(position) == "✗ Fill stops short"
    assert set(ticks) <= {"✓ Checks out", "Answered", f"Waits for task {position + 1}"}


@pytest.mark.parametrize(
    ("formulas", "expected"),
    [
        ({"Probabilities": "=1/(1+J10)", "Model!D69:M69": None}, ["predictors", "probability"]),
        ({"Model!D69:H69": None, "Model!K60:K69": None}, ["predictors", "probability"]),
        ({"Model!D69:H69": None, "Model!K69": 0.5}, ["predictors", "probability"]),
        ({"Model!D12:M69": None}, ["predictors", "odds", "probability", "log_likelihood", "weights"]),
    ],
    ids=["a wrong formula", "another short fill", "a typed number", "hardly begun"],
)
def test_a_short_fill_excuses_nothing_else(course, pupil, formulas, expected):
    assert list(lost(marked(course, change(pupil, formulas).save()))) == expected


def test_a_short_fill_leaves_tasks_that_were_not_begun_to_do(beginner):
    beginner.fill("Model!D10:H68", "=Data!$A10")
    assert beginner.open().cells("Ticks")[:4] == ["✗ Fill stops short", "To do", "To do", "To do"]
