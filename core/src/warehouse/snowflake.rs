//! Snowflake copies the parts into a table that only grows, and takes a manifest over once all of its parts are there.

use super::copy::{Copy, INCOMPLETE};

const PARQUET: &str = "FILE_FORMAT = (TYPE = PARQUET USE_LOGICAL_TYPE = TRUE BINARY_AS_TEXT = \
                       FALSE)\nMATCH_BY_COLUMN_NAME = CASE_INSENSITIVE";
const MANIFEST: &str = "load_id BIGINT, vendor STRING, business_date DATE, row_count BIGINT, _part STRING";

pub(super) fn statements(copy: &Copy<'_>, folder: &str) -> Vec<String> {
    let is_plain_stage = folder
        .strip_prefix('@')
        .is_some_and(|rest| rest.chars().all(|sign| sign.is_ascii_alphanumeric() || "_./".contains(sign)));
    let scheme = if folder.starts_with('/') { "file://" } else { "" };
    let from = |path: &str| {
        if is_plain_stage {
            format!("{folder}/{path}")
        } else {
            format!("'{scheme}{}/{path}'", folder.replace('\'', "''"))
        }
    };
    // In capitals, so that a query need not quote it.
    let quoted = |name: &str| format!("\"{}\"", name.to_uppercase());
    let table = |ending: &str| quoted(&format!("_{}_{ending}", copy.feed));
    // A part that was copied before its table had a column would lack that column for good, so a new table is begun.
    // So too once a column has become text.
    let texts = copy.columns.iter().filter(|(_, kind)| *kind == crate::ColumnType::Text).count();
    let raw = table(&format!("raw_{}_{texts}_{}", copy.columns.len(), copy.scale));
    let manifest = table("manifest");
    let next = table("next");
    let schema = copy.each(|name, kind| format!("{} {}", quoted(name), copy.type_of(kind, "TIMESTAMP_NTZ")));
    let columns = copy.each(|name, _| quoted(name));
    let copies = |manifest: &str| {
        format!(
            "_copies AS (
    SELECT _part, coalesce(max(copied), 0) / max(row_count) AS _times
    FROM {manifest} LEFT JOIN (SELECT _part, count(*) AS copied FROM {raw} GROUP BY _part) parts USING (_part)
    WHERE row_count > 0 GROUP BY _part
), _lacking AS (
    SELECT count(*) AS parts FROM _copies WHERE _times = 0 OR _times <> floor(_times)
)"
        )
    };
    vec![
        format!("CREATE TABLE IF NOT EXISTS {raw} ({schema}, _part STRING)"),
        format!("CREATE TABLE IF NOT EXISTS {manifest} ({MANIFEST})"),
        format!("CREATE OR REPLACE TEMPORARY TABLE {next} ({MANIFEST})"),
        format!("COPY INTO {next} FROM {} FILES = ('manifest.parquet')\n{PARQUET} FORCE = TRUE", from("")),
        // After 64 days Snowflake forgets what it has copied, and would skip parts that are that old. The view takes a part once.
        format!("COPY INTO {raw} FROM {}\n{PARQUET} LOAD_UNCERTAIN_FILES = TRUE", from("rows/")),
        format!(
            "CREATE OR REPLACE TABLE {manifest} AS
WITH {}
SELECT * FROM {next} WHERE (SELECT parts FROM _lacking) = 0
UNION ALL
SELECT * FROM {manifest} WHERE (SELECT parts FROM _lacking) > 0",
            copies(&next)
        ),
        // Of a part that was copied twice, every second row in this order. Two rows of one file may be alike.
        format!(
            "CREATE OR REPLACE VIEW {} COPY GRANTS AS
WITH {}
SELECT {columns} FROM {raw} JOIN _copies USING (_part)
WHERE (SELECT CAST(CASE WHEN parts = 0 THEN '1' ELSE '{INCOMPLETE}' END AS INT) FROM _lacking) = 1
QUALIFY mod(row_number() OVER (PARTITION BY _part ORDER BY {columns}), _times) = 0",
            quoted(copy.feed),
            copies(&manifest)
        ),
    ]
}
