"""Every family's worksheet can be done from its own instructions, and its key is right."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from classroom.pupil import Pupil, lost, make_class, marked
from statsmodels.miscmodels.ordinal_model import OrderedModel
from support import Opened, is_binary, loans

from xlbuild.checking.lint import lint
from xlbuild.classroom.course import open_course
from xlbuild.classroom.worksheet.steps import filled_ranges
from xlbuild.families import FAMILIES
from xlbuild.formula import Place

ROWS = 40
END = 9 + ROWS
X = f"Model!$C$10:$E${END}"
DENSITY = "EXP(-({0}^2/2))/SQRT(2*PI())".format


def simulated(folder):
    frame = loans(400)
    frame["grade"] = np.digitize(np.log(frame.loan) + np.random.default_rng(2).logistic(size=400), [7.5, 9]) + 1
    frame["count"] = frame.age % 3 + 1
    frame["tries"] = frame["default"] + frame["count"]
    frame.to_csv(folder / "loans.csv", index=False)
    return folder / "loans.csv"


def class_of(folder, model, *options, **settings):
    outcome = "default" if is_binary(model) else "grade"
    formula = f"{outcome} ~ log(loan) + owner" + " + age" * model.startswith("ordered")
    base = "base = 1\n" * model.startswith("multinomial")
    (folder / "recipe.toml").write_text(
        f'data = "{simulated(folder).name}"\nformula = "{formula}"\nmodel = "{model}"\n{base}'
    )
    return make_class(folder, *options, recipe=folder / "recipe.toml", **{"rows": ROWS} | settings)


def binary(model):
    steps = {"LinearPredictor": "=SUMPRODUCT($C$2:$E$2,C10:E10)"}
    if model == "logit":
        p, steps = "H10", steps | {"Odds": "=EXP(F10)", "Probabilities": "=G10/(1+G10)"}
        steps |= {"Predict!D11": "=SUMPRODUCT(Model!C2:E2,A11:C11)", "Predict!E11": "=EXP(D11)"}
        steps |= {"NewProbability": "=E11/(1+E11)", "WeightDiagonal": "=H10*(1-H10)"}
    elif model == "cloglog":
        p, steps = (
            "G10",
            steps | {"Probabilities": "=IF(F10<-20,EXP(F10),1-EXP(-EXP(F10)))", "NewProbability": "=1-EXP(-EXP(D11))"},
        )
        steps |= {"Predict!D11": "=SUMPRODUCT(Model!C2:E2,A11:C11)", "WeightDiagonal": "=EXP(2*F10)*(1-G10)/G10"}
    else:
        p, steps = "G10", steps | {"Probabilities": "=NORMSDIST(F10)", "NewProbability": "=NORMSDIST(D11)"}
        steps |= {"Predict!D11": "=SUMPRODUCT(Model!C2:E2,A11:C11)"}
        steps |= {"WeightDiagonal": f"=({DENSITY('F10')})^2/(G10*(1-G10))"}
    return steps | {
        "RowLogLikelihood": f"=B10*LN({p})+(1-B10)*LN(1-{p})",
        "WeightMatrix": f"=IF($A10=B$9,Model!${'J' if model == 'logit' else 'I'}10,0)",
        "Covariance": f"{{=MINVERSE(MMULT(TRANSPOSE({X}),MMULT(WeightMatrix,{X})))}}",
    }


def nominal(model, pupil):
    steps = {
        f"Model!G10:G{END}": "=SUMPRODUCT($C$2:$E$2,C10:E10)",
        f"Model!H10:H{END}": "=SUMPRODUCT($F$2:$H$2,C10:E10)",
        "Predict!E11": "=SUMPRODUCT(Model!C2:E2,A11:C11)",
        "Predict!F11": "=SUMPRODUCT(Model!F2:H2,A11:C11)",
        "Covariance": "{=MINVERSE(Information)}",
    }
    top = pupil.place("Information").row
    for cells, row, weights in [("C{}:E{}", 0, "B"), ("F{}:H{}", 0, "C"), ("C{}:E{}", 3, "C"), ("F{}:H{}", 3, "D")]:
        block = "Results!" + cells.format(top + row, top + row + 2)
        steps[block] = f"{{=MMULT(TRANSPOSE({X}),{X}*Weights!{weights}10:{weights}{END})}}"
    if model == "multinomial":
        return steps | {
            "LogOfSum": "=LN(SUMPRODUCT(EXP(F10:H10)))",
            "Probabilities": "=EXP(F10-$I10)",
            "RowLogLikelihood": "=LN(INDEX(J10:L10,1,B10))",
            f"Weights!B10:B{END}": "=Model!K10*(1-Model!K10)",
            f"Weights!C10:C{END}": "=-Model!K10*Model!L10",
            f"Weights!D10:D{END}": "=Model!L10*(1-Model!L10)",
            "Predict!G11": "=LN(EXP(D11)+EXP(E11)+EXP(F11))",
            "NewProbability": "=EXP(D11-$G11)",
        }
    nodes = pupil.place("Nodes").columns
    for level, (own, *rivals) in enumerate(["DEF", "EDF", "FDE"]):
        row = Place("Nodes", 10, 2 + level * nodes, 1, nodes)
        steps[pupil.column("Probabilities", level)] = f"=SUMPRODUCT(NodeWeights,{row})"
        wins = "*".join(f"NORMSDIST(Nodes+{own}11-{rival}11)" for rival in rivals)
        steps[pupil.column("NewProbability", level)] = f"=SUMPRODUCT(NodeWeights*{wins})"
    chosen = pupil.first("OutcomeProbability")
    return steps | {"OutcomeProbability": "=INDEX(I10:K10,1,B10)", "RowLogLikelihood": f"=LN({chosen})"}


def ordered(model, pupil):
    is_logit = model == "ordered-logit"
    curve = ("(1/(1+EXP(-({}))))" if is_logit else "NORMSDIST({})").format
    steps = {
        "LinearPredictor": "=SUMPRODUCT($C$2:$E$2,C10:E10)",
        "Predict!D11": "=SUMPRODUCT(Model!C2:E2,A11:C11)",
        f"Model!J10:J{END}": "=IF(B10=1,-700,INDEX($F$2:$G$2,1,B10-1)-F10)",
        f"Model!K10:K{END}": "=IF(B10=3,700,INDEX($F$2:$G$2,1,B10)-F10)",
        "OutcomeProbability": f"={curve('K10')}-{curve('J10')}",
        "RowLogLikelihood": "=LN(L10)",
        "Covariance": "{=MINVERSE(Information)}",
    }
    for name, z in [("Probabilities", "F10"), ("NewProbability", "D11")]:
        low, high = curve(f"Model!$F$2-{z}"), curve(f"Model!$G$2-{z}")
        steps |= {pupil.column(name, n): f"={each}" for n, each in enumerate([low, f"{high}-{low}", f"1-{high}"])}
    bounds = "Model!J10", "Model!K10"
    a, b = (f"({f'{curve(x)}*(1-{curve(x)})' if is_logit else DENSITY(x)}/Model!L10)" for x in bounds)
    da, db = (f"(2*{curve(x)}-1)" if is_logit else x for x in bounds)
    weights = [f"={a}*({a}-{da})", f"=-{a}*{b}", f"={b}*({b}+{db})"]
    return steps | {pupil.column("WeightMatrix", n): formula for n, formula in enumerate(weights)}


def do_the_tasks(pupil, model):
    is_ordered = model.startswith("ordered")
    predictors = ["=LN({loan})", '=IF({owner}="yes",1,0)', "={age}"][: 2 + is_ordered]
    for inputs, design in [("Sample", "Design"), ("NewInputs", "NewDesign")]:
        for number, formula in enumerate(predictors, start=not is_ordered):
            pupil.fill(pupil.column(design, number), formula.format_map(pupil.columns_of(inputs)))
    own = binary(model) if is_binary(model) else (ordered if is_ordered else nominal)(model, pupil)
    number = f"A{pupil.place('Variances').row}"
    shared = {
        "LogLikelihood": "=SUM(RowLogLikelihood)",
        "Variances": f"=INDEX(Covariance,{number},{number})",
        "StdErrors": "{=TRANSPOSE(SQRT(Variances))}",
        "ZValues": "=C2/C3",
        "PValues": "=2*NORMSDIST(-ABS(C4))",
        "NextCoefficients": "{=Coefficients+MMULT(Score,Covariance)}",
    }
    for name, formula in (own | shared).items():
        pupil.fill(name, formula)
    pupil.take_newtons_steps()

    def verdict(screen):
        if is_binary(model):
            return (
                "Below the cutoff" if screen["NewProbability"] < screen["Outcome"].mean() else "At or above the cutoff"
            )
        return int(screen["NewProbability"].argmax()) + 1

    pupil.answer_the_questions([0, 1, 2] if is_ordered else [1, 2] if is_binary(model) else [1, 2, 4, 5], verdict)
    return pupil


@pytest.fixture(scope="module", params=FAMILIES)
def family(request, tmp_path_factory):
    return request.param, class_of(tmp_path_factory.mktemp("family"), request.param, roster="id,name\nab1,Student 1\n")


def test_its_instructions_lead_to_full_marks(family, tmp_path):
    model, course = family
    pupil = do_the_tasks(Pupil(course / "students" / "ab1.xlsx", tmp_path / "work.xlsx"), model)
    assert lost(marked(course, pupil.save())) == {}
    assert set(pupil.open().cells("Ticks")) == {"✓ Checks out", "Answered"}


def test_a_fault_in_any_step_fails_its_tick_and_its_task_alone(family, tmp_path):
    _, course = family
    tasks = list(marked(course, course / "keys" / "ab1.xlsx").verdicts)
    cells = {"index": "LinearPredictor", "probability": "Probabilities", "weights": "WeightMatrix"}
    for task in tasks & cells.keys():
        pupil = Pupil(course / "keys" / "ab1.xlsx", tmp_path / "work.xlsx")
        pupil.fill(pupil.column(cells[task], pupil.place(cells[task]).columns - 1), "=0.3+Model!$C$2/100")
        assert list(lost(marked(course, pupil.save()))) == [task]
        assert pupil.open().cells("Ticks")[tasks.index(task)] == "✗ Not yet"


def test_a_row_dragged_too_short_costs_one_task(family, tmp_path):
    _, course = family
    pupil = Pupil(course / "keys" / "ab1.xlsx", tmp_path / "work.xlsx")
    for task in open_course(course).worksheet.tasks:
        for place in (pupil.place(ref.key) for ref in filled_ranges(task)):
            if place.rows == ROWS:
                pupil.type(str(Place(place.sheet, END - 1, place.column, 2, place.columns)), None)
    assert lost(marked(course, pupil.save())) == {"predictors": "Not filled to the end"}
    first, *others = pupil.open().cells("Ticks")
    assert (first, set(others) - {"✓ Checks out", "Answered"}) == ("✗ Fill stops short", {"Waits for task 1"})


def test_the_key_earns_everything_and_the_worksheet_nothing(family):
    _, course = family
    assert lost(marked(course, course / "keys" / "ab1.xlsx")) == {}
    verdicts = marked(course, course / "students" / "ab1.xlsx").verdicts.values()
    assert {(verdict.state, verdict.mistake) for verdict in verdicts} == {("wrong", "Not done")}
    for folder in ("keys", "students"):
        opened = Opened(course / folder / "ab1.xlsx", "gnumeric")
        assert (opened.errors(), list(lint(opened.book))) == ([], [])
        assert set(opened["Ticks"]) == ({"To do"} if folder == "students" else {"✓ Checks out", "Answered"})


def test_the_key_agrees_with_statsmodels_on_rows_of_the_data_file(family):
    model, course = family
    key = Opened(course / "keys" / "ab1.xlsx", "ironcalc")
    assert np.abs(key["Score"]).max() < 1e-6
    numbers = key.table("Source row", sheet="Data").index
    rows = pd.read_csv(course.parent / "loans.csv").iloc[np.array(numbers, int) - 2]
    counts = rows["default" if is_binary(model) else "grade"].value_counts()
    assert key.table(counts.index.name, "Count", sheet="Results").Count.to_dict() == counts.rename(str).to_dict()
    design = np.column_stack([np.ones(ROWS), np.log(rows.loan), rows.owner == "yes"])
    if model.startswith("ordered"):
        peer = OrderedModel(rows.grade.to_numpy(), np.column_stack([design[:, 1:], rows.age]), distr=model[8:])
    elif model == "multinomial-probit":  # which statsmodels lacks
        return
    elif model == "cloglog":
        peer = sm.GLM(rows["default"].to_numpy(), design, sm.families.Binomial(sm.families.links.CLogLog()))
    else:
        kind = {"logit": sm.Logit, "probit": sm.Probit, "multinomial": sm.MNLogit}[model]
        peer = kind(rows["grade" if model == "multinomial" else "default"].to_numpy(), design)
    fit = peer.fit(method="newton", disp=False)
    assert key["LogLikelihood"] == pytest.approx(fit.llf, rel=1e-8)
    assert key["Coefficients"][:3] == pytest.approx(fit.params.T.ravel()[:3], rel=1e-4)


@pytest.mark.parametrize("model", ["logit", "multinomial", "ordered-probit"])
def test_a_single_file_draws_a_sample_and_leads_to_full_marks(model, tmp_path):
    course = class_of(tmp_path, model, "--single-file")
    assert [path.name for path in (course / "students").iterdir()] == ["worksheet.xlsx"]
    assert Opened(course / "students" / "worksheet.xlsx", "ironcalc").errors() == []
    pupil = Pupil(course / "students" / "worksheet.xlsx", tmp_path / "work.xlsx")
    pupil.type("StudentID", " S2")
    work = marked(course, do_the_tasks(pupil, model).save())
    assert (lost(work), work.flags) == ({}, {})
    assert set(pupil.open().cells("Ticks")) == {"✓ Checks out", "Answered"}
    own, other = (Opened(course / "keys" / f"{name}.xlsx")["Sample"] for name in ("s2", "s3"))
    assert Opened(pupil.path, "gnumeric")["Sample"] == own != other


@pytest.mark.parametrize(
    ("model", "options"),
    [
        ("logit", ["--weights", "count"]),
        ("probit", ["--trials", "tries", "--single-file"]),
        ("ordered-logit", ["--weights", "count", "--mode", "exam"]),
        ("multinomial", ["--weights", "count"]),
    ],
)
def test_weights_and_trials(model, options, tmp_path):
    course = class_of(tmp_path, model, *options, roster=None)
    key = Opened(course / "keys" / "worksheet.xlsx", "ironcalc")
    assert np.abs(key["Score"]).max() < 1e-6
    assert "exam" in options or set(key["Ticks"]) == {"✓ Checks out", "Answered"}
    assert lost(marked(course, course / "keys" / "worksheet.xlsx")) == {}
