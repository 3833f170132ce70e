//! DuckDB reads the files at each query, so its view needs making again only when the feed gains a column.

use super::copy::{Copy, INCOMPLETE};
use crate::ColumnType;

pub(super) fn statements(copy: &Copy<'_>, folder: &str) -> Vec<String> {
    let folder = folder.replace('\'', "''");
    let feed = copy.feed;
    // For columns that no part has yet. The narrowest decimal leaves the parts' own scale as it is.
    let blanks = copy.each(|name, kind| {
        let kind =
            if kind == ColumnType::Decimal { "DECIMAL(1, 0)".to_owned() } else { copy.type_of(kind, "TIMESTAMP") };
        format!("NULL::{kind} AS \"{name}\"")
    });
    let columns = copy.each(|name, _| format!("line.\"{name}\""));
    // The manifest stands first, so that it is opened before the parts are listed.
    vec![format!(
        "CREATE OR REPLACE VIEW \"{feed}\" AS
WITH _manifest AS MATERIALIZED (
    SELECT _part, row_count FROM read_parquet('{folder}/manifest.parquet', hive_partitioning = false)
), _lines AS NOT MATERIALIZED (
    SELECT {blanks} WHERE false
    UNION ALL BY NAME
    SELECT * FROM read_parquet('{folder}/rows/*.parquet', union_by_name = true, hive_partitioning = false)
), _counted AS (
    SELECT _part FROM _manifest
    WHERE CASE WHEN (SELECT sum(row_count) FROM _manifest) = (SELECT count(*) FROM _manifest JOIN _lines USING (_part))
               THEN true ELSE error('{INCOMPLETE}') END
)
SELECT {columns} FROM _counted JOIN _lines line USING (_part)"
    )]
}
