"""Runs statements in DuckDB, and prints the last one's rows as `psql -At` would, with numbers in their shortest form.

After them may stand a Delta reader, a folder and a version. The statements then find that table as `delta`.
"""

import sys
from datetime import datetime
from decimal import Decimal

import duckdb


def shown(cell):
    if isinstance(cell, datetime):
        return cell.replace(tzinfo=None)
    return "" if cell is None else f"{cell.normalize():f}" if isinstance(cell, Decimal) else cell


database = duckdb.connect()
database.execute("SET TimeZone = 'UTC'")

match sys.argv[2:]:
    case ["deltalake", folder, *version]:
        from deltalake import DeltaTable

        database.register("delta", DeltaTable(folder, *map(int, version)).to_pyarrow_dataset())
    case ["duckdb", folder, *version]:
        from duckdb_extensions import import_extension

        import_extension("delta", con=database)
        options = "".join(f", version = {number}" for number in version)
        database.execute(f"CREATE VIEW delta AS FROM delta_scan('{folder.replace(chr(39), chr(39) * 2)}'{options})")
answer = database.execute(sys.argv[1]).to_arrow_table()
for row in zip(*(column.to_pylist() for column in answer.columns), strict=True):
    print(*map(shown, row), sep="|")
