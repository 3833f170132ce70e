"""Writes the same three rows in each binary form, and some files that must be refused."""

import zipfile
from datetime import UTC, date, datetime
from decimal import Decimal

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import xlwt
from odf import opendocument, table, text

HEADERS = ["day", "amount", "note", "at"]
DAY, AT = date(2026, 5, 30), datetime.fromisoformat("2026-05-30T02:14:00.250")
AMOUNTS = [Decimal("1250.00"), Decimal("-0.10"), Decimal("99.99")]
NOTES = ["café", None, "a,b"]


def arrow(name, amount=None, at=None, amounts=AMOUNTS, **options):
    columns = [[DAY] * 3, pa.array(amounts, amount or pa.decimal128(9, 2)), NOTES, pa.array([AT] * 3, at)]
    extra = {"tags": [[1, 2], [], None], "raw": [b"\0\xff"] * 3, "fee": [{"value": 1}, None, {"value": None}]}
    pq.write_table(pa.table(dict(zip(HEADERS, columns, strict=True)) | extra), f"{name}.parquet", **options)


for codec in ["snappy", "zstd", "gzip", "none"]:
    arrow(f"same-{codec}", compression=codec, row_group_size=2)
arrow("same-int32", store_decimal_as_integer=True, at=pa.timestamp("ms"))
arrow("same-int64", pa.decimal128(18, 4), store_decimal_as_integer=True, at=pa.timestamp("ns"))
arrow("same-38-digits", pa.decimal128(38, 30), data_page_version="2.0", use_dictionary=False)
arrow("same-32-bytes", pa.decimal256(76, 10), use_deprecated_int96_timestamps=True)
arrow("same-double", pa.float64(), amounts=[1250.0, -0.3 + 0.2, 99.99])
arrow("same-float", pa.float32(), amounts=[1250.0, -0.1, 99.99])
duckdb.sql("COPY (FROM 'same-snappy.parquet') TO 'same-duckdb.parquet'")
arrow("utc", at=pa.timestamp("us", UTC))
arrow("coarse", pa.float32(), amounts=[1234567.89, 0.0, 0.0])
arrow("too-precise", pa.decimal128(38, 2), amounts=[Decimal("9" * 30)] * 3)
arrow("brotli", compression="brotli")
duckdb.sql("COPY (SELECT 1 AS day FROM range(20000001)) TO 'too-many.parquet'")

book, moment = xlwt.Workbook(), xlwt.easyxf(num_format_str="yyyy-mm-dd")
sheet = book.add_sheet("May")
rows = [HEADERS] + [[DAY, float(amount), note, AT.isoformat()] for amount, note in zip(AMOUNTS, NOTES, strict=True)]
for line, row in enumerate(rows):
    for place, value in enumerate(row):
        sheet.write(line + 1, place + 1, value, moment if value is DAY else xlwt.Style.default_style)
book.save("same.xls")

document, sheet = opendocument.OpenDocumentSpreadsheet(), table.Table(name="May")
for row in rows:
    line = table.TableRow(parent=sheet)
    for value in row:
        kinds = {date: {"valuetype": "date", "datevalue": DAY}, float: {"valuetype": "float", "value": value}}
        cell = table.TableCell(parent=line, **kinds.get(type(value), {"valuetype": "string"} if value else {}))
        cell.addElement(text.P(text=value or ""))
    table.TableCell(parent=line, numbercolumnsrepeated=16_000)
table.TableCell(parent=table.TableRow(parent=sheet, numberrowsrepeated=1_000_000), numbercolumnsrepeated=16_000)
document.spreadsheet.addElement(sheet)
document.save("same.ods")

with zipfile.ZipFile("same.ods") as whole, zipfile.ZipFile("bomb.ods", "w") as bomb:
    repeated = b'<table:table-row table:number-rows-repeated="900000">'
    for name in whole.namelist():
        longer = whole.read(name).replace(b"<table:table-row>", repeated)
        bomb.writestr(
            name, longer.replace(b" office:value-type=", b' table:number-columns-repeated="4" office:value-type=')
        )
