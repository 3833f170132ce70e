//! Spark lists files when a view is made, so each job runs these first, and then sees one moment throughout.

use super::copy::{Copy, INCOMPLETE};

pub(super) fn statements(copy: &Copy<'_>, folder: &str) -> Vec<String> {
    let folder = folder.replace('\'', "\\'");
    let feed = copy.feed;
    let manifest = format!("`_{feed}_manifest`");
    let rows = format!("`_{feed}_rows`");
    let schema = copy.each(|name, kind| format!("`{name}` {}", copy.type_of(kind, "TIMESTAMP_NTZ")));
    let columns = copy.each(|name, _| format!("line.`{name}`"));
    vec![
        format!("CREATE OR REPLACE TEMPORARY VIEW {manifest} USING parquet OPTIONS (path '{folder}/manifest.parquet')"),
        format!("REFRESH TABLE {manifest}"),
        format!("CACHE TABLE {manifest}"),
        format!(
            "CREATE OR REPLACE TEMPORARY VIEW {rows} ({schema}, _part STRING)\nUSING parquet OPTIONS (path \
             '{folder}/rows')"
        ),
        format!(
            "CREATE OR REPLACE TEMPORARY VIEW `{feed}` AS
SELECT {columns} FROM {rows} line JOIN {manifest} counted ON counted._part = line._part
WHERE CASE WHEN (SELECT coalesce(sum(row_count), 0) FROM {manifest})
              = (SELECT count(*) FROM {rows} JOIN {manifest} USING (_part))
           THEN true ELSE raise_error('{INCOMPLETE}') END"
        ),
    ]
}
