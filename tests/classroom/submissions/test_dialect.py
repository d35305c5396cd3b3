"""Rewording changes what the engine would get wrong, and not a character else."""

import pytest

from xlbuild.classroom.submissions.dialect import freed, has_unknown_function, reworded

NAMES = {"design": "Model!$C$10:$H$60"}


def in_an_array(formula):
    return reworded(formula, True, {"C5": "$C$5:$H$5"}.get, NAMES)


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("2^-(A1*B1)", "2^-(0+(A1*B1))"),
        ("SUM(\r\n  Design,\tOther!Design)", "SUM(\r\n  Model!$C$10:$H$60,\tOther!Design)"),
        ("MMULT(_xlfn.ANCHORARRAY(C5),{1,2;3,4})", "MMULT($C$5:$H$5,{1,2;3,4})"),
        ("ROUND({1.5,2.5},0)", "_xlfn.MAP({1.5,2.5},_xlfn.LAMBDA(_xlpm.each,ROUND(_xlpm.each,0)))"),
        ('COUNTIF(A1,"a,""(b")', 'COUNTIF(A1:A1,"a,""(b")'),
    ],
)
def test_what_is_reworded(formula, expected):
    assert in_an_array(formula) == expected


@pytest.mark.parametrize(
    "formula",
    [
        *("SUM('it''s (a), b'!A1:B2  B1:B9)", "Loans[[#This Row],[Design]]*1.5E-10", "IF(A1,#SPILL!,Model!#REF!)"),
        *('SUM("unclosed', "SUM(A1))", "Loans[age", "{1,2)"),  # the tokenizer refuses these
    ],
)
def test_what_is_left_as_it_is(formula):
    assert in_an_array(formula) == freed(formula) == formula


def test_ranges_are_freed_only_inside_sumproduct_and_mmult():
    assert freed("=@A1:A9*SUMPRODUCT(LN(@'a b'!A1:A9),@C5#,\"@\")") == "=@A1:A9*SUMPRODUCT(LN('a b'!A1:A9),C5#,\"@\")"


def test_an_unknown_function_is_told_from_a_sheet_and_from_text():
    assert has_unknown_function("=1+@mine(C5#)")
    assert not has_unknown_function('=SUM(Model!A1:INDEX(A1:A9,2))&"mine("')
