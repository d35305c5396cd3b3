"""The Screening sheet: each candidate for the card, and why it stayed or went."""

from xlbuild.errors import listed
from xlbuild.families.model import Model
from xlbuild.fitted import Candidate
from xlbuild.layout import Form, heading, show_status
from xlbuild.xlsx import Axis, Chart, Series, Sheet, styles

NAME = "Screening"
SUSPICIOUS = 0.5  # an information value: the usual rule of thumb

_LEAKAGE = "So strong that it may leak the outcome: check that it is known at the time of the decision."
_MOST_DRAWN = 25


def leakage_warning(model: Model) -> str:
    suspects = [each.name for each in model.candidates if each.information_value > SUSPICIOUS and not each.why_dropped]
    if not suspects:
        return ""
    which = listed(suspects, most=4)
    return f"An information value over {SUSPICIOUS} may mean that the outcome has leaked in. Check {which}."


def describe(sheet: Sheet, model: Model) -> None:
    heading(sheet, "Screening", "Each candidate as it was binned when the card was built, the strongest first.")
    form, found = Form(sheet, 5, value_column=3), model.candidates
    kept = {bins.name for _, bins in model.data.binned}
    grid = form.grid(len(found), table="screening")
    grid.count("No.")
    columns = grid.add("Column", [each.name for each in found], styles.LABEL.showing("@"))
    values = grid.add("Information value", [each.information_value for each in found], styles.RECORD.showing("0.000"))
    grid.add("Bins", [each.bins for each in found], styles.RECORD)
    verdicts = grid.add("Verdict", ["Kept" if each.name in kept else "Dropped" for each in found], styles.VERDICT)
    sheet.highlight(verdicts, verdicts.each.eq("Kept"), styles.EMPHASIS)
    grid.add("Why", [_remark(each, each.name in kept) for each in found], styles.PROSE)
    series = [Series("Information value", columns[:_MOST_DRAWN, :], values[:_MOST_DRAWN, :])]
    form.room_for_charts()(Chart("The strongest candidates", Axis("Column"), Axis("Information value", "0.00"), series))
    if model.data.notes:
        form.section("Notes on the data", *model.data.notes)
    sheet.least_widths |= {1: 5, 2: 26, 3: 13, 5: 11, 6: 88}
    show_status(sheet, columns=6)


def _remark(candidate: Candidate, is_kept: bool) -> str:
    why = "" if is_kept else candidate.why_dropped or "backward selection dropped it"
    sentences = [f"{why[0].upper()}{why[1:]}."] if why else []
    return " ".join([*sentences, _LEAKAGE] if candidate.information_value > SUSPICIOUS else sentences)
