"""Runs statements in DuckDB, and prints the last one's rows as `psql -At` would, with numbers in their shortest form."""

import sys
from decimal import Decimal

import duckdb

for row in duckdb.connect().execute(sys.argv[1]).fetchall():
    print(
        *("" if cell is None else f"{cell.normalize():f}" if isinstance(cell, Decimal) else cell for cell in row),
        sep="|",
    )
