"""What is no case, what is a code and what is a blank. Each question's own options give the reading that they name."""

import re
import shlex

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
import statsmodels.formula.api as smf
import xlsxwriter
from support import loans, need_engine, run

import xlbuild
from xlbuild.checking.engines import convert_in_libreoffice
from xlbuild.checking.stored import read_stored

LOANS = loans()[["default", "age", "income", "region"]]
FORMULA = "default ~ age + income + region"


def truth(frame=LOANS, formula=FORMULA):
    found = smf.logit(formula, frame).fit(disp=False)
    return pytest.approx((found.nobs, found.llf), rel=1e-9)


def figures(result):
    return result.observations, result.log_likelihood


def saved(tmp_path, frame, **options):
    frame.to_csv(path := tmp_path / "loans.csv", index=False, **options)
    return path


def answers(path, formula=FORMULA, **options):
    """The question's options, as keywords."""
    with pytest.raises(xlbuild.InputError) as question:
        xlbuild.fit(path, formula, **options)
    found = re.findall(r'--(skip|missing|exact|decimal) ("[^"]*"|\S+?)(?=[.,]? |\.?$)', str(question.value))
    return [{key: shlex.split(value)[0]} for key, value in found]


def summary(frame, how, label):
    return pd.DataFrame([{**frame.select_dtypes("number").agg(how), "region": label}])


def with_subtotals(frame, how="sum", above=False):
    groups = [[rows, summary(rows, how, name)][:: -1 if above else 1] for name, rows in frame.groupby("region")]
    return pd.concat([part for group in groups for part in group])


SUMMARISED = {
    "sums in the middle": pd.concat([LOANS[:40], summary(LOANS, "sum", "North"), LOANS[40:]]),
    "rounded means on top": pd.concat([summary(LOANS, "mean", None).round(2), LOANS]),
    "sums and means": pd.concat([LOANS, summary(LOANS, "sum", "Σ"), summary(LOANS, "mean", "Ø")]),
    "subtotals": with_subtotals(LOANS),
    "subtotals above their rows": with_subtotals(LOANS, above=True),
    "subtotals and a total": pd.concat([with_subtotals(LOANS), summary(LOANS, "sum", "Alle")]),
    "means of groups": with_subtotals(LOANS, "mean"),
}


@pytest.mark.parametrize("shape", SUMMARISED)
def test_a_summary_row_is_known_by_its_arithmetic(tmp_path, shape):
    result = xlbuild.fit(saved(tmp_path, SUMMARISED[shape]), FORMULA)
    assert figures(result) == truth()
    assert "passed over, as the sums or means of other rows" in repr(result)


def test_what_was_passed_over_is_on_the_guide(tmp_path):
    assert run("build", saved(tmp_path, SUMMARISED["sums in the middle"]), FORMULA, "-o", tmp_path / "m.xlsx") == 0
    assert "Row 42 is passed over" in str(read_stored(tmp_path / "m.xlsx").sheets["Guide"].values)


def test_a_row_of_other_figures_beside_a_total_is_asked_about(tmp_path):
    path = saved(tmp_path, pd.concat([LOANS, summary(LOANS, "sum", "Sum"), summary(LOANS, "max", "Most")]))
    leave, keep = answers(path)
    assert figures(xlbuild.fit(path, FORMULA, **leave)) == truth()
    assert xlbuild.fit(path, "default ~ age", **keep).observations == len(LOANS) + 1


@pytest.mark.parametrize(
    "column", [[2000] * 120, np.repeat([1, 2, 3, 4], 30), np.repeat(range(60), 2), [0, 0, 8.8] * 40]
)
def test_values_that_repeat_summarise_nothing(column):
    frame = LOANS.assign(year=column, number=range(1, 121))
    assert xlbuild.fit(frame, "region ~ 0 + year", model="multinomial").observations == len(LOANS)


CELLS = "F,young,412,101\nF,old,611,282\nM,young,530,170\nM,old,265,95\n"
COUNTS = "A,yes,51\nA,no,39\nB,yes,32\nB,no,18\n"


@pytest.mark.parametrize(
    "rows",
    [
        CELLS + "F,All,1023,383\nM,All,795,265\nAll,All,1818,648\n",
        CELLS + "F,Both,1023,383\nM,Both,795,265\nBoth,young,942,271\nBoth,old,876,377\nBoth,Both,1818,648\n",
        CELLS + "Women,,1023,383\nMen,,795,265\n",
        CELLS.replace("M,young", "F,sum,1023,383\nM,young") + "Total,,1818,648\n",
        "Total,,1818,648\n" + CELLS + "Total,,1818,648\n",
        CELLS + "Average,,455,162\n",
    ],
)
def test_the_margins_of_a_small_table_of_trials(tmp_path, rows):
    (path := tmp_path / "table.csv").write_text(f"sex,band,n,events\n{rows}")
    try:
        result = xlbuild.fit(path, "events ~ 1", trials="n")
    except xlbuild.InputError:
        result = xlbuild.fit(path, "events ~ 1", trials="n", **answers(path, "events ~ 1", trials="n")[0])
    assert result.observations == 1818


@pytest.mark.parametrize(
    "rows", [COUNTS + "Total,yes,83\nTotal,no,57\n", COUNTS.replace("B,yes", "A,Total,90\nB,yes") + "B,Total,50\n"]
)
def test_the_margins_of_a_table_of_frequencies(tmp_path, rows):
    (path := tmp_path / "table.csv").write_text(f"group,y,count\n{rows}")
    leave, _ = answers(path, "y ~ group", weights="count")
    assert xlbuild.fit(path, "y ~ group", weights="count", **leave).observations == 140


def test_an_arm_twice_the_size_of_two_others_is_not_dropped(tmp_path):
    (path := tmp_path / "arms.csv").write_text("arm,n,events\nLow,150,32\nHigh,150,29\nPlacebo,300,61\n")
    _, keep = answers(path, "events ~ arm", trials="n")
    assert xlbuild.fit(path, "events ~ arm", trials="n", **keep).observations == 600


@pytest.mark.parametrize("note", ["Source: ONS, 2021", "Data from Smith et al., 2019", "Source:,World Bank"])
def test_a_note_with_a_comma(tmp_path, note):
    (path := tmp_path / "loans.csv").write_text(LOANS.to_csv(index=False) + note, encoding="utf-8")
    assert figures(xlbuild.fit(path, FORMULA)) == truth()


def test_a_list_of_negative_codes_on_the_command_line(tmp_path, capsys):
    path = saved(tmp_path, LOANS.assign(age=[-999, "refused", *LOANS.age[2:]]))
    assert run("build", path, FORMULA, "--missing", "-999,refused", "-o", tmp_path / "m.xlsx") == 0
    assert "2 of 120 rows left out" in capsys.readouterr().out


def test_skip_names_rows_and_ranges(tmp_path):
    assert figures(xlbuild.fit(saved(tmp_path, LOANS), FORMULA, skip="2,119-121")) == truth(LOANS[1:-3])


def recoded(codes):
    return LOANS.assign(region=LOANS.region.map(dict(zip(sorted(set(LOANS.region)), codes, strict=True))))


@pytest.mark.parametrize(
    ("codes", "merged"),
    [
        (["AA", "Aa", "BB", "CC"], "aabc"),
        (["CO", "Co", "N", "O"], "aabc"),
        (["1", "1-", "2", "3"], [1, -1, 2, 3]),
        (["01", "001", "2", "3"], [1, 1, 2, 3]),
        (["1.1", "1.10", "2", "3"], [1.1, 1.1, 2, 3]),
    ],
)
def test_spellings_that_may_be_meant(tmp_path, codes, merged):
    apart, together = answers(path := saved(tmp_path, recoded(codes)))[:2]
    assert figures(xlbuild.fit(path, FORMULA, **apart)) == truth()
    assert figures(xlbuild.fit(path, FORMULA, **together)) == truth(recoded(merged))


def test_na_among_short_codes(tmp_path):
    blank, level = answers(path := saved(tmp_path, frame := recoded(["EU", "NA", "SA", "AF"])))
    assert figures(xlbuild.fit(path, FORMULA, **level)) == truth()
    assert figures(xlbuild.fit(path, FORMULA, **blank)) == truth(frame[frame.region != "NA"])


@pytest.mark.parametrize("code", [-999, -9, -1, -32768, 999, 9999])
def test_a_code_far_from_every_value(tmp_path, code):
    frame = LOANS.assign(age=LOANS.age.mask(LOANS.index % 9 == 0, code))
    blank, number = answers(path := saved(tmp_path, frame))
    assert figures(xlbuild.fit(path, FORMULA, **number)) == truth(frame)
    for option in (blank["missing"], code, [code], {"age": [code]}):
        assert figures(xlbuild.fit(path, FORMULA, missing=option)) == truth(frame[frame.age != code])


@pytest.mark.parametrize("error", ["#DIV/0!", "#NV", "#WERT!", "#¿NOMBRE?", "Err:502"])
def test_an_error_is_a_blank(tmp_path, error):
    frame = LOANS.assign(region=LOANS.region.mask(LOANS.index < 9, error))
    assert figures(xlbuild.fit(saved(tmp_path, frame), FORMULA)) == truth(LOANS[9:])


@pytest.mark.parametrize("sign", ["≤", "≥5 years ", "€€€", "→", "²³", "★★☆"])
def test_odd_signs_are_still_utf_8(sign, tmp_path):
    rows = [f"{row % 3 == 0:d},{'>5 years' if row % 2 else sign + '5 years'}" for row in range(300)]
    (path := tmp_path / "a.csv").write_text("\n".join(["y,g", *rows]), encoding="utf-8")
    assert f"g = {sign}5 years" in xlbuild.fit(path, "y ~ g").coefficients.index


def test_another_encoding(tmp_path):
    path = saved(tmp_path, recoded(["Север", "Юг", "Восток", "Запад"]), encoding="cp1251")
    assert "region = Юг" in xlbuild.fit(path, FORMULA, encoding="cp1251").coefficients.index


@pytest.mark.parametrize("extension", ["dta", "sav"])
def test_labels_and_declared_missing_values(tmp_path, extension):
    labels = dict(zip([4, 3, 2, 1], sorted(set(LOANS.region)), strict=True))
    is_stata, frame = extension == "dta", recoded(labels)
    frame["age"] = frame.age.astype(object if is_stata else float).mask(frame.index < 5, "a" if is_stata else -1)
    missing = {"missing_user_values": {"age": ["a"]}} if is_stata else {"missing_ranges": {"age": [-1]}}
    getattr(pyreadstat, f"write_{extension}")(
        frame,
        str(path := tmp_path / f"loans.{extension}"),
        column_labels={"age": "Age in years"},
        variable_value_labels={"region": labels},
        **missing,
    )
    result = xlbuild.fit(path, FORMULA)
    assert figures(result) == truth(LOANS[5:])
    assert figures(xlbuild.fit(path, FORMULA, missing="region=East")) == truth(LOANS[5:].query("region != 'East'"))
    assert [label for label in result.coefficients.index if "=" in label] == [
        f"region = {labels[n]}" for n in (2, 3, 4)
    ]


def test_a_sas_transport_file(tmp_path):
    pyreadstat.write_xport(LOANS, str(path := tmp_path / "loans.xpt"))
    assert figures(xlbuild.fit(path, FORMULA)) == truth()


@pytest.mark.parametrize("extension", ["dta", "sav", "sas7bdat", "xpt"])
def test_a_damaged_statistical_file(tmp_path, extension):
    (path := tmp_path / f"loans.{extension}").write_bytes(b"default,age\n1,2\n" * 99)
    with pytest.raises(xlbuild.InputError, match="cannot be read"):
        xlbuild.fit(path, FORMULA)


@pytest.mark.parametrize("extension", ["xlsx", "ods"])
def test_merged_cells_in_the_body_and_in_a_header_of_two_rows(tmp_path, extension):
    workbook = openpyxl.Workbook()
    sheet = workbook.active
    sheet.append(["default", "Borrower", None, "region"])
    sheet.append([None, "age", "income"])
    for address in ("A1:A2", "B1:C1", "D1:E2"):
        sheet.merge_cells(address)
    for _, rows in LOANS.groupby("region"):
        first = sheet.max_row + 1
        for row in rows.itertuples(index=False):
            sheet.append(row)
        sheet.merge_cells(f"D{first}:E{sheet.max_row}")
    workbook.save(path := tmp_path / "loans.xlsx")
    if extension == "ods":
        need_engine("libreoffice")
        path = convert_in_libreoffice(path, tmp_path, extension)
    assert figures(xlbuild.fit(path, FORMULA)) == truth()


@pytest.mark.parametrize("has_results", [True, False])
def test_formulas_that_were_never_calculated(tmp_path, has_results):
    with xlsxwriter.Workbook(path := tmp_path / "loans.xlsx") as workbook:
        (sheet := workbook.add_worksheet()).write_row(0, 0, LOANS.columns)
        for number, row in enumerate(LOANS.itertuples(index=False), start=1):
            sheet.write_row(number, 0, row)
            if number % 2:
                sheet.write_formula(number, 1, f"={row.age}+0", value=row.age * has_results)
    if has_results:
        assert figures(xlbuild.fit(path, FORMULA)) == truth()
    else:
        with pytest.raises(xlbuild.InputError, match='row 2 of column "age" holds a formula that was never calculated'):
            xlbuild.fit(path, FORMULA)
    assert figures(xlbuild.fit(path, "default ~ income")) == truth(formula="default ~ income")


CODES = [
    ["North", "South", "Total"],
    ["1.1", "1.10", "1.2"],
    ["01", "001", "1"],
    ["1", "1-", "2"],
    ["4000123412341234", "4000123412341235", "4000123412341236"],
    ["AA", "Aa", "aa"],
    ["NA", "EU", "APAC"],
]


@pytest.mark.parametrize("seed", range(120))
def test_a_mixture_is_read_as_its_author_meant_once_its_questions_are_answered(tmp_path, seed):
    rng = np.random.default_rng(seed)
    size, decimals = int(rng.integers(60, 200)), int(rng.integers(0, 4))
    meant = pd.DataFrame(
        {
            "y": rng.integers(0, 2, size),
            "x": rng.uniform(20, 90, size).round(decimals),
            "g": rng.choice(CODES[seed % len(CODES)], size),
            "unused": rng.choice(["Subtotal", "Total", "1,5", "NA", "mean"], size),
        }
    )
    written, truthful = meant.astype(object), {"exact": "g", "missing": ["g=", "x=-999"], "decimal": "."}
    if rng.random() < 0.5:
        meant.loc[gaps := rng.random(size) < 0.1, "x"] = np.nan
        written.loc[gaps, "x"] = rng.choice(["-999", "NA", "#DIV/0!", ""])
        truthful["missing"].append("x=NA")
    rows = written[rng.permutation(written.columns)].to_dict("records")
    if rng.random() < 0.6:
        figure = meant[["y", "x"]].agg(rng.choice(["sum", "mean"])).round(decimals + 2).to_dict()
        rows.insert(rng.choice([0, size // 3, size]), figure | {"unused": rng.choice(["Summe", "", "x"])})
    if rng.random() < 0.3:
        rows.insert(0, {"y": "Did you repay?", "x": "Your age", "g": "Your group", "unused": "Remarks"})
    frame = pd.DataFrame(rows, dtype=object)
    if rng.random() < 0.3:
        frame.loc[len(frame), frame.columns[0]] = "Source: simulated data"
    path, options = saved(tmp_path, frame, sep=rng.choice([",", ";", "\t"])), {}
    for _ in range(5):
        try:
            result = xlbuild.fit(path, "y ~ x + C(g)", **options)
            break
        except xlbuild.InputError:
            ((key, value),) = answers(path, "y ~ x + C(g)", **options)[0].items()
            options[key] = truthful.get(key, value)
    assert figures(result) == truth(meant.dropna(), "y ~ x + C(g)")
