"""All of a sheet but its cells: widths, panes, printing, drop-downs, highlights and links."""

from collections.abc import Mapping
from itertools import groupby

from openpyxl.formatting.rule import Rule
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.hyperlink import Hyperlink
from openpyxl.worksheet.page import PageMargins
from openpyxl.worksheet.properties import PageSetupProperties
from openpyxl.worksheet.worksheet import Worksheet

from xlbuild.formula import Expr, Place, Ref, references, render
from xlbuild.formula.nodes import by_address
from xlbuild.xlsx.book import Allowed, Between, Sheet

WIDEST_UPRIGHT = 160  # characters that still print legibly across an upright page
LONG_RUN = 80


def set_up_sheet(worksheet: Worksheet, sheet: Sheet, widths: Mapping[int, float]) -> None:
    places, list_names = sheet.book.places, sheet.book.list_names
    _set_widths(worksheet, widths)
    worksheet.sheet_view.showGridLines = False
    worksheet.sheet_view.zoomScale = None if sheet.zoom == 100 else sheet.zoom
    worksheet.sheet_properties.tabColor = f"FF{sheet.tab_colour}" if sheet.tab_colour else None
    worksheet.freeze_panes = Place(sheet.name, sheet.frozen[0] + 1, sheet.frozen[1] + 1).address()
    for selection in worksheet.sheet_view.selection if sheet.selected else ():
        selection.activeCell = selection.sqref = Place(sheet.name, *sheet.selected or (1, 1)).address()
    printed = (sheet.printed or sheet.extent).columns
    _set_up_printing(worksheet, sheet, sum(width for column, width in widths.items() if column <= printed))
    for cells, condition, highlight in sheet.highlights:
        place = cells.locate(places)
        rule = Rule("expression", dxf=highlight.differential(), formula=[_rule(condition, place, places)])
        worksheet.conditional_formatting.add(place.address(), rule)
    for cells, allowed in [*sheet.validations, *sheet.suggestions]:
        validation = _validation(allowed, list_names)
        validation.allowBlank, validation.showErrorMessage = True, (cells, allowed) not in sheet.suggestions
        validation.add(places[cells.key].address())
        worksheet.add_data_validation(validation)
    for cell, target in sheet.links:
        address = places[cell.key].address()
        worksheet[address].hyperlink = Hyperlink(address, location=str(target.locate(places)))


def _set_widths(worksheet: Worksheet, widths: Mapping[int, float]) -> None:
    """A long run of like columns, as W has, is written once. Short ones are not, since openpyxl would misread them."""
    for (width, _), run in groupby(enumerate(sorted(widths)), lambda pair: (widths[pair[1]], pair[1] - pair[0])):
        columns = [column for _, column in run]
        spans = [(columns[0], columns[-1])] if len(columns) > LONG_RUN else [(each, each) for each in columns]
        for first, last in spans:
            dimension = worksheet.column_dimensions[get_column_letter(first)]
            dimension.width, dimension.min, dimension.max = width, first, last


def _set_up_printing(worksheet: Worksheet, sheet: Sheet, width: float) -> None:
    worksheet.sheet_properties.pageSetUpPr = PageSetupProperties(fitToPage=True)
    is_upright = width <= WIDEST_UPRIGHT or sheet.charts  # a short page would cut a chart in two
    worksheet.page_setup.orientation = "portrait" if is_upright and not sheet.is_one_page else "landscape"
    worksheet.page_setup.fitToWidth, worksheet.page_setup.fitToHeight = 1, int(sheet.is_one_page)
    worksheet.page_margins = PageMargins(left=0.5, right=0.5, top=0.5, bottom=0.5)
    if sheet.printed:
        worksheet.print_area = sheet.printed.address()
    if sheet.repeated_row:
        worksheet.print_title_rows = f"{sheet.repeated_row}:{sheet.repeated_row}"


def _rule(condition: Expr, place: Place, places: Mapping[str, Place]) -> str:
    """Excel writes no defined name or other sheet in a conditional format, and Google Sheets takes neither."""
    if any(places[ref.key].sheet != place.sheet for ref in references(condition)):
        raise ValueError(f"The highlight of {place} reads another sheet")
    return render(by_address(condition), place, places)


def _validation(allowed: Allowed, list_names: Mapping[str, str]) -> DataValidation:
    if isinstance(allowed, Between):
        lowest, highest = f"{allowed.lowest:g}", f"{allowed.highest:g}"
        validation = DataValidation("decimal", lowest, highest, error=f"Type a number from {lowest} to {highest}.")
    else:
        choices = list_names[allowed.key] if isinstance(allowed, Ref) else f'"{",".join(allowed)}"'
        validation = DataValidation("list", choices, error="Choose a value from the list.")
    return validation
