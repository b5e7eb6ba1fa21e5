"""Has LibreOffice save two sheets in a few locales: `python -m tests.support.spreadsheets`.

The files are committed, so the tests do not need LibreOffice.
"""

import datetime
import shutil
import subprocess
import tempfile
from pathlib import Path

import openpyxl

FOLDER = Path(__file__).parents[1] / "fixtures" / "tables"
# Rent, price, profit, share and rating.
NUMBERS = [
    [840 + 65 * i, 296108.84 - 24567.25 * i, 1250.5 * i - 3891.16, 0.752 - 0.031 * i, 1.553 + i / 4]
    for i in range(12)
]
# Area and price, of four houses for each rating.
HOUSES = [[52.5 + 37 * i % 61, 127_000 + 8_250 * (5 * i % 12)] for i in range(12)]
RATINGS = {
    "en-US": (["Rating", "Area", "Price"], ["Average", "Good", "Poor"], "Total", '"$"#,##0'),
    "de-DE": (["Note", "Fläche", "Preis"], ["Durchschnitt", "Gut", "Mäßig"], "Summe", '#,##0 "€"'),
    "es-ES": (["Nota", "Área", "Precio"], ["Alta", "Baja", "Media"], "Total", '#,##0 "€"'),
    "zh-CN": (["等级", "面积", "价格"], ["优秀", "良好", "平均"], "汇总", '"¥"#,##0'),
}
LOCALES = {
    "en-US": {
        "separator": ",",
        "header": ["ID", "Date", "Rent", "Price", "Profit", "Share", "Rating", "Sold", "Notes"],
        "words": ["Flats, spring survey", "Total", "Mean", "no", "yes"],
        "formats": ['"$"#,##0', '"$"#,##0.00', '"$"#,##0.00;("$"#,##0.00)', "0.0%", "0.000"],
    },
    "de-DE": {
        "separator": ";",
        "header": ["Nr.", "Tag", "Miete", "Preis", "Gewinn", "Anteil", "Note", "Verkauft", "Notiz"],
        "words": ["Wohnungen, Frühjahr", "Summe", "Mittelwert", "nein", "ja"],
        "formats": ['#,##0 "€"', '#,##0.00 "€"', '#,##0.00 "€"', "0.0%", '0.000 "€"'],
    },
    "fr-FR": {
        "separator": ";",
        "header": ["No", "Date", "Loyer", "Prix", "Bénéfice", "Part", "Cote", "Vendu", "Remarques"],
        "words": ["Logements, printemps", "Total général", "Moyenne", "non", "oui"],
        "formats": ['#,##0 "€"', '#,##0.00 "€"', '#,##0.00 "€";(#,##0.00 "€")', '0.0" "%', "0.000"],
    },
}
SETTINGS = """<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Setup/L10N">
<prop oor:name="ooSetupSystemLocale"><value>{}</value></prop></item></oor:items>"""


def workbook(header, words, formats, **_):
    """With a title, dates, formulas, a column of sparse notes, and rows of totals and means."""
    title, total, mean, *answers = words
    book = openpyxl.Workbook()
    sheet = book.active
    for row in [title], [], header:
        sheet.append(row)
    for i, (rent, *others) in enumerate(NUMBERS):
        day, note = datetime.date(2024, 3, i + 1), "2, rue Haute" if i == 4 else None
        sheet.append([i + 1, day, f"={rent - 5}+5", *others, answers[i % 2], note])
    sums = [f"={'SUM' if c in 'CDE' else 'AVERAGE'}({c}4:{c}15)" for c in "CDEFG"]
    sheet.append([total, None, *sums, "=COUNTA(H4:H15)"])
    sheet.append([mean, None, *(f"=AVERAGE({c}4:{c}15)" for c in "CDEFG")])
    for row in sheet.iter_rows(min_row=4, min_col=2):
        for cell, form in zip(row, ["mm-dd-yy", *formats], strict=False):
            cell.number_format = form
    return book


def houses(header, ratings, total, currency):
    """Returns a sheet that is sorted by rating, with a subtotal for each and a grand total."""
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.append(header)
    for group, rating in enumerate(ratings):
        for house in HOUSES[4 * group : 4 * group + 4]:
            sheet.append([rating, *house])
        first, last = sheet.max_row - 3, sheet.max_row
        sheet.append([f"{rating} {total}", *(f"=SUBTOTAL(9,{c}{first}:{c}{last})" for c in "BC")])
    sheet.append([total, *(f"=SUBTOTAL(9,{c}2:{c}16)" for c in "BC")])
    for cell in sheet["C"]:
        cell.number_format = currency
    return book


def save(book, name, locale, separator):
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        (folder / "user").mkdir()
        (folder / "user" / "registrymodifications.xcu").write_text(SETTINGS.format(locale))
        book.save(source := folder / f"{name}.xlsx")
        # The options are the separator, the quotation mark and UTF-8.
        as_shown = f"csv:Text - txt - csv (StarCalc):{ord(separator)},34,76"
        for form in as_shown, "xlsx":
            command = ["soffice", f"-env:UserInstallation={folder.as_uri()}", "--headless"]
            command += ["--convert-to", form, "--outdir", folder / "saved", source]
            subprocess.run(command, check=True)
        shutil.copytree(folder / "saved", FOLDER, dirs_exist_ok=True)


def main():
    for locale, style in LOCALES.items():
        save(workbook(**style), locale, locale, style["separator"])
    for locale, style in RATINGS.items():
        save(houses(*style), f"houses-{locale}", locale, ";" if "€" in style[-1] else ",")


if __name__ == "__main__":
    main()
