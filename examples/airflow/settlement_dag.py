"""Sends each day's settlement through Loadgate, and reports only once that day counts and is published.

Workers need `loadgate` on PATH, LOADGATE_URL, LOADGATE_TOKEN, SETTLEMENT_FOLDER, PySpark, and in LAKE
the location of the server's [[publish]] named "lake".
"""

from datetime import UTC, datetime, timedelta
from pathlib import Path

from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG

# As variables, so that a run's name can never become part of a command.
# In Airflow 3 a cron schedule's `ds` is the day of the run itself, and the file that it finds is of the day before.
RUN: dict[str, str] = {
    "DAY": "{{ macros.ds_add(ds, -1) }}",
    "RUN_ID": "{{ run_id }}",
    "REPORT": str(Path(__file__).with_name("report.py")),
}

with DAG("vendor_settlement", start_date=datetime(2026, 5, 1, tzinfo=UTC), schedule="@daily", catchup=False):
    # Exit status 4 means that a person is deciding, which the next task waits for. Retries are safe.
    submit = BashOperator(
        task_id="submit",
        bash_command='loadgate submit vendor_settlement "$SETTLEMENT_FOLDER/latest.csv" '
        '--execution-date "$DAY" --run-id "$RUN_ID" || test $? = 4',
        env=RUN,
        append_env=True,
        retries=1,
        retry_delay=timedelta(seconds=10),
    )
    counts = BashOperator(
        task_id="wait_until_it_counts",
        bash_command='loadgate check vendor_settlement --date "$DAY" --published lake --wait 30m',
        env=RUN,
        append_env=True,
    )
    report = BashOperator(task_id="report", bash_command='python "$REPORT" "$DAY" "$LAKE"', env=RUN, append_env=True)

    submit >> counts >> report
