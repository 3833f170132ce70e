"""Usage: report.py DAY LOCATION

Adds up one day of the published copy in PySpark.
"""

import json
import subprocess
import sys

from pyspark.sql import SparkSession


def main(day: str, location: str) -> None:
    command = ["loadgate", "warehouse", "sql", "vendor_settlement", "--dialect=spark", f"--from={location}", "--json"]
    spark = SparkSession.builder.getOrCreate()
    for statement in json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)["statements"]:
        spark.sql(statement)
    query = "SELECT currency_code, sum(amount) FROM vendor_settlement WHERE settlement_date = to_date(:day) GROUP BY 1"
    for currency, total in spark.sql(query, {"day": day}).collect():
        print(f"Reporting on {day}: {total:.2f} {currency}")


if __name__ == "__main__":
    main(*sys.argv[1:])
