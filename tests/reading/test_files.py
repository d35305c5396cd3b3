"""Files as people save them give the clean file's result, or a message that names the cause."""

import gzip
from zipfile import ZIP_DEFLATED, ZipFile

import openpyxl
import pandas as pd
import pytest
from support import loans, need_engine

import xlbuild
from xlbuild.checking.engines import convert_in_libreoffice
from xlbuild.reading.numbers import readings

FORMULA = "default ~ age + region + log(loan/income)"
LOANS = loans()
CLEAN = LOANS.to_csv(index=False, lineterminator="\n")


def csv(frame=LOANS, **options):
    return frame.to_csv(index=False, lineterminator="\n", **options)


def fit(tmp_path, content, formula=FORMULA, **options):
    (path := tmp_path / "loans.csv").write_bytes(content.encode() if isinstance(content, str) else content)
    return xlbuild.fit(path, formula, **options)


def assert_clean(result):
    pd.testing.assert_frame_equal(result.coefficients, xlbuild.fit(LOANS, FORMULA).coefficients, rtol=1e-10)
    assert "left out" not in repr(result)


def european(number):
    return f"{number:,.2f}".translate(str.maketrans(",.", ".,"))


SPELLINGS = {
    "clean": CLEAN,
    "windows lines": CLEAN.replace("\n", "\r\n"),
    "old mac lines": CLEAN.replace("\n", "\r"),
    "tabs": csv(sep="\t"),
    "bars": csv(sep="|"),
    "aligned by spaces": LOANS.to_string(index=False),
    "spaces after commas": CLEAN.replace(",", ", "),
    "semicolons": csv(sep=";"),
    "decimal commas": csv(sep=";", decimal=","),
    "quoted decimal commas": csv(decimal=","),
    "european thousands": csv(LOANS.assign(income=LOANS.income.map(european), loan=LOANS.loan.map(european)), sep=";"),
    "thousands": csv(LOANS.assign(loan=LOANS.loan.map("{:,}".format))),
    "dollars": csv(LOANS.assign(income=LOANS.income.map("${:,.2f}".format))),
    "windows-1252": CLEAN.encode("cp1252"),
    "utf-16": csv(sep="\t").encode("utf-16"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "title": "Loans, 2024\ndefault\n\n" + CLEAN,
    "separator line": "sep=;\n" + csv(sep=";"),
    "starts at B4": ",,,,,,\n" * 3 + "".join(f",{line}\n" for line in CLEAN.splitlines()),
    "empty rows": CLEAN.replace("\n", "\n\n,,,,,\n"),
    "trailing commas": CLEAN.replace("\n", ",\n"),
    "two files joined": csv(LOANS[:50]) + csv(LOANS[50:]),
    "footnote": CLEAN + "\nSource: the bank\n",
    "total row": f"{CLEAN}Total,{LOANS.age.sum()},{LOANS.income.sum()},,,\n\nSource: the bank\nAll figures in euros\n",
    "case and spaces in levels": CLEAN.replace("North", " NORTH ", 3).replace("South", "south\u00a0", 2),
    "padded header": CLEAN.replace("age", " age ", 1),
    "yes and no": csv(LOANS.assign(default=LOANS.default.map({0: "No", 1: "yes "}))).replace("No,", "NO,", 4),
    "true and false": csv(LOANS.assign(default=LOANS.default.map({0: "false", 1: " True"}))),
    "R's write.table": csv(LOANS[:0], sep=" ") + LOANS.set_axis(LOANS.index + 1).to_csv(sep=" ", header=False),
    "trailing blanks left out": csv(LOANS.assign(note=["see file", None, None] * 40)).replace(",\n", "\n"),
    "row names": LOANS.to_csv(lineterminator="\n"),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_text_files(tmp_path, spelling):
    assert_clean(fit(tmp_path, SPELLINGS[spelling]))


def test_years_may_be_headers(tmp_path):
    wide = LOANS[["default", "age", "income", "loan"]].set_axis(["2020", "2021", "2022", "2023"], axis="columns")
    assert fit(tmp_path, csv(wide), "`2020` ~ `2021`").observations == len(LOANS)


def test_names_match_in_any_case(tmp_path):
    result = fit(tmp_path, csv(LOANS.rename(columns=str.upper)))
    assert result.log_likelihood == xlbuild.fit(LOANS, FORMULA).log_likelihood


@pytest.mark.parametrize("extension", ["xlsx", "ods", "xls"])
def test_spreadsheets(tmp_path, extension):
    path = tmp_path / "loans.xlsx"
    with pd.ExcelWriter(path, engine="openpyxl") as writer:
        pd.DataFrame({"About": ["The loans are on the next tab."]}).to_excel(writer, sheet_name="Notes")
        typed = LOANS.astype({"age": object})
        typed.loc[3, "age"] = str(typed.age[3])
        typed.to_excel(writer, sheet_name="Loans", index=False, startrow=3, startcol=1)
        writer.sheets["Loans"]["A1"] = "Our loans"
        writer.sheets["Loans"]["K200"] = "a note beside the table"
    if extension != "xlsx":
        need_engine("libreoffice")
        path = convert_in_libreoffice(path, tmp_path, extension)
    assert_clean(xlbuild.fit(path, FORMULA))


def test_two_tabs_that_both_fit_need_a_choice(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "loans.xlsx", engine="openpyxl") as writer:
        loans(seed=2).to_excel(writer, sheet_name="2023", index=False)
        LOANS.to_excel(writer, sheet_name="2024", index=False)
    with pytest.raises(xlbuild.InputError, match=r'"2023" and "2024"\. Choose with --tab'):
        xlbuild.fit(path, FORMULA)
    assert_clean(xlbuild.fit(path, FORMULA, tab="2024"))


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("$1,250.50", 1250.5),
        ("$1,250", 1250),
        ("-$5", -5),
        ("$-5", -5),
        ("($5)", -5),
        ("$ (5.25)", -5.25),
        ("5-", -5),
        ("$ -", 0),
        ("−2.5", -2.5),
        ("12%", 0.12),
        ("\uff11\uff12\uff0e\uff15", 12.5),
        ("1,5 %", 0.015),
        ("1.234,5 €", 1234.5),
        ("1 234 567", 1234567),
        ("1'234.5", 1234.5),
        ("12,34,567", 1234567),
        ("0,125", 0.125),
        ("1.5E-3", 0.0015),
    ],
)
def test_numbers(text, number):
    assert set(readings(text).values()) == {number}


@pytest.mark.parametrize("text", ["1.2.3", "01.02.2024", "1,23,4", "(5", "--5", "5 years", "3-4", "-", "$", "1 2"])
def test_what_is_no_number(text):
    assert readings(text) == {}


def with_cell(column, value, frame=LOANS, **options):
    frame = frame.astype({column: object})
    frame.loc[7, column] = value
    return csv(frame, **options)


@pytest.mark.parametrize("blank", ["", " ", "NA", "N/A", "n/a", "#N/A", ".", "?"])
@pytest.mark.parametrize("column", ["age", "region", "default"])
def test_blanks(tmp_path, column, blank):
    result = fit(tmp_path, with_cell(column, blank))
    assert result.log_likelihood == pytest.approx(xlbuild.fit(LOANS.drop(7), FORMULA).log_likelihood, rel=1e-13)
    assert f"1 of 120 rows left out: blank {column} (1)." in repr(result)


def test_a_total_row_is_not_one_more_group(tmp_path):
    groups = "group,dose,events,trials\na,1,2,10\nb,2,5,10\nc,3,9,10\nd,5,8,10\n"
    plain, totalled = (
        fit(tmp_path, groups + foot, "events ~ dose", trials="trials") for foot in ("", "Total,11,24,40")
    )
    assert totalled.log_likelihood == plain.log_likelihood
    assert fit(tmp_path, groups + "Average,4,5,10", "events ~ dose", trials="trials").observations == 50


def test_none_and_unknown_are_levels(tmp_path):
    result = fit(tmp_path, CLEAN.replace("North", "None").replace("South", "unknown"))
    assert {"region = None", "region = unknown"} < set(result.coefficients.index)


SWALLOWING = csv(LOANS.assign(note=["|Bob", "b", "c", "5|", *["e"] * 116])).replace("|", '"')
WHOLE = LOANS.assign(income=LOANS.income.round().astype(int))


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (with_cell("age", "forty"), 'row 9 of column "age" holds "forty", which is not a number'),
        (with_cell("age", "inf"), 'row 9 of column "age" holds inf'),
        (with_cell("income", "1,234", WHOLE), 'row 9 of column "income" holds "1,234", which is ambiguous'),
        (with_cell("income", "1.234", WHOLE, sep=";"), 'row 9 of column "income" holds "1.234", which is ambiguous'),
        (with_cell("income", "1234,5"), "decimal mark"),
        (with_cell("age", "12%"), "ambiguous among percentages"),
        (with_cell("income", "1|234").replace("|", ","), "Row 9 of loans.csv has more values than the header's 6"),
        (CLEAN * 3 + "1,2,3,4,5,6,7,8,9\n", "Row 364 of loans.csv has more values"),
        (CLEAN + '1,2,3,4,"East,no\n', "quote that is not closed"),
        (SWALLOWING, "quote that is not closed"),
        (with_cell("income", "|").replace("|,", ""), "Row 9 of loans.csv has fewer values"),
        (with_cell("income", "1|234").replace("|", ",").replace("\n", ",\n"), "Row 9 of loans.csv has more values"),
        ("<html><table><tr><td>default", "web page"),
        (csv(header=False), "seems to have no header"),
        (CLEAN.replace("owner", "age", 1), "duplicate"),
        (CLEAN.splitlines()[0], "no rows"),
        ("\n\n", "is empty"),
        (",,\n,,\n", "is empty"),
        (b"PK\x03\x04 not really", "cannot be read as a spreadsheet"),
        (bytes(range(256)) * 9, "loans.csv"),
    ],
    ids=lambda value: "" if len(value) > 80 else None,
)
def test_messages(tmp_path, content, words):
    with pytest.raises(xlbuild.InputError) as refusal:
        fit(tmp_path, content)
    assert words in str(refusal.value)


@pytest.mark.parametrize(("mark", "number"), [(".", 1234), (",", 1.234)])
def test_the_decimal_option_settles_an_ambiguous_number(tmp_path, mark, number):
    result = fit(tmp_path, with_cell("income", "1,234", WHOLE), decimal=mark)
    assert result.log_likelihood == pytest.approx(fit(tmp_path, with_cell("income", number, WHOLE)).log_likelihood)


def test_a_file_that_unpacks_to_an_absurd_size(tmp_path):
    with ZipFile(path := tmp_path / "huge.xlsx", "w", ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", bytes(120_000_000))
    with pytest.raises(xlbuild.InputError, match="unpacks to 120 MB"):
        xlbuild.fit(path, FORMULA)


def test_a_stray_cell_in_the_far_corner(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active["A1"], workbook.active["XFD900000"] = "default", 1
    workbook.save(path := tmp_path / "far.xlsx")
    with pytest.raises(xlbuild.InputError, match="XFD900000"):
        xlbuild.fit(path, FORMULA)


def test_a_level_that_only_looks_like_a_subtotal_is_kept(tmp_path):
    assert fit(tmp_path, CLEAN.replace("North", "East Total")).observations == len(LOANS)


def test_a_value_merged_down_a_column_holds_for_each_row(tmp_path):
    LOANS.sort_values("region").set_index(["region", "age"]).to_excel(path := tmp_path / "merged.xlsx")
    assert_clean(xlbuild.fit(path, FORMULA))


@pytest.mark.parametrize("codes", [["01", "001", "1", "2"], ["250.1", "250.10", "250.2", "251"]])
def test_codes_that_are_text_stay_apart(tmp_path, codes):
    frame = LOANS.assign(code=LOANS.region.map(dict(zip(LOANS.region.unique(), codes, strict=True))))
    frame.to_excel(path := tmp_path / "codes.xlsx", index=False)
    for data in (frame, path):
        found = xlbuild.fit(data, "default ~ C(code)").log_likelihood
        assert found == pytest.approx(xlbuild.fit(LOANS, "default ~ region").log_likelihood, rel=1e-12)


def test_a_compressed_file_is_said_to_be(tmp_path):
    with pytest.raises(xlbuild.InputError, match="is compressed"):
        fit(tmp_path, gzip.compress(CLEAN.encode()))
