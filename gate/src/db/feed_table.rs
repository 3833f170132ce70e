//! A feed's table of rows, and its view and function for reporting.

use loadgate_core::{Column, ColumnRole, ColumnType, Digest, Feed, FeedId, Status, listed};
use sqlx::{AssertSqlSafe, PgConnection, PgPool};

use super::identifier;
use loadgate_core::sensitive::ERASED;

pub fn table(feed: &Feed) -> String {
    format!("loadgate_rows.{}", identifier(&feed.name))
}

pub fn view(feed: &Feed) -> String {
    format!("reporting.{}", identifier(&feed.name))
}

/// A row's own date, where its table or view goes by the name `line`.
pub fn own_date(feed: &Feed) -> String {
    let cell = |column: &Column| format!("line.{}", identifier(&column.name));
    let date = feed.column_with(ColumnRole::Date).map(cell).unwrap_or_default();
    match feed.booked.map(|place| cell(&feed.columns[place])) {
        None => date,
        // A feed's name holds no quote.
        Some(booked) if feed.is_booked() => format!(
            "coalesce(CASE WHEN line.load_id NOT IN (SELECT loadgate.unbooked_loads('{}')) THEN {booked}::date END, \
             {date})",
            feed.name
        ),
        Some(booked) => format!("coalesce({booked}, {date})"),
    }
}

/// Likewise the cell that has this role, or `NULL` if the feed has none.
pub fn role_cell(feed: &Feed, role: ColumnRole) -> String {
    feed.column_with(role).map_or("NULL".to_owned(), |column| format!("line.{}", identifier(&column.name)))
}

pub fn as_of(feed: &Feed) -> String {
    format!("reporting.{}(moment timestamptz)", identifier(&format!("{}_as_of", feed.name)))
}

/// The names and types that a column is stored under. Names that start with `_` are Loadgate's own.
pub fn stored(column: &Column) -> Vec<(String, &'static str)> {
    let sql_type = match column.kind {
        ColumnType::Text => "text",
        ColumnType::Decimal => "numeric",
        ColumnType::Integer => "bigint",
        ColumnType::Date => "date",
        ColumnType::Timestamp => "timestamp",
    };
    let mut stored = vec![(identifier(&column.name), sql_type)];
    if column.kind == ColumnType::Timestamp {
        // The fingerprint tells 02:14Z from 02:14, so the rows must too. A prefixed name could be cut short.
        stored.push((format!("_utc_{}", &Digest::of(&column.name).as_str()[..16]), "boolean"));
    }
    stored
}

pub fn stored_names(columns: &[Column]) -> String {
    listed(columns.iter().flat_map(stored).map(|(name, _)| name))
}

/// Likewise, in the types that these columns give them. A later version may have made one text, and an erasure
/// may then have left nothing of its type.
pub fn selected_names(columns: &[Column]) -> String {
    let typed = |column: &Column, (name, sql_type): (String, &str)| match (column.role, column.kind) {
        (None, ColumnType::Integer | ColumnType::Decimal | ColumnType::Date) => format!(
            "CASE WHEN pg_typeof({name}) <> 'text'::regtype OR strpos({name}::text, '{ERASED}') = 0 THEN \
             {name}::{sql_type} END"
        ),
        _ => format!("{name}::{sql_type}"),
    };
    listed(columns.iter().flat_map(|column| stored(column).into_iter().map(|own| typed(column, own))))
}

/// A stored value as it was hashed.
pub fn canonical_text(column: &Column) -> String {
    match &stored(column)[..] {
        [(at, _), (utc, _)] => format!(
            r#"replace(to_char({at}::timestamp, 'YYYY-MM-DD"T"HH24:MI:SS.US'), '.000000', '')
               || CASE {utc} WHEN true THEN 'Z' WHEN false THEN '' END"#
        ),
        _ => format!("{}::text", identifier(&column.name)),
    }
}

/// What tells one vendor's rows apart, as the fingerprint does: neither that vendor's spelling nor a batch's case.
pub fn compared_names(columns: &[Column]) -> String {
    let cell = |column: &Column| match column.role {
        Some(ColumnRole::Vendor) => None,
        Some(ColumnRole::Batch) => Some(format!("upper({})", identifier(&column.name))),
        _ => Some(stored_names(std::slice::from_ref(column))),
    };
    listed(columns.iter().filter_map(cell))
}

/// Views that came after 0.1.0, when a feed could have such a name. Each also stands as `_` and its name.
const YIELDING_VIEWS: [&str; 3] = ["balances", "open_items", "ties"];

/// Frees a new feed's name, unless reports may be reading the view that has it.
pub async fn claim_name(db: &mut PgConnection, feed: &Feed) -> sqlx::Result<bool> {
    if !YIELDING_VIEWS.contains(&feed.name.as_str()) {
        return Ok(true);
    }
    let is_in_use: bool =
        sqlx::query_scalar(AssertSqlSafe(format!("SELECT EXISTS (TABLE {})", view(feed)))).fetch_one(&mut *db).await?;
    if !is_in_use {
        run(db, format!("DROP VIEW {}", view(feed))).await?;
    }
    Ok(!is_in_use)
}

pub async fn create(db: &mut PgConnection, id: FeedId, feed: &Feed) -> sqlx::Result<()> {
    let table = table(feed);
    // No foreign key on load_id: checking it for each row would cost more than the copy.
    let statements = format!(
        "CREATE TABLE {table} (load_id bigint NOT NULL, source_line integer NOT NULL, _part smallint NOT NULL);
         CALL loadgate.make_append_only('{table}')"
    );
    run(db, statements).await?;
    grow(db, id, feed).await
}

/// Rows lie in the order in which they came, so ranges of blocks find a load or a day. A B-tree would double the cost
/// of the copy.
fn index(id: FeedId, feed: &Feed) -> String {
    let date = feed.column_with(ColumnRole::Date).map(|date| format!(", {}", identifier(&date.name)));
    format!(
        "CREATE INDEX IF NOT EXISTS _ranges_{id} ON {} USING brin (load_id{}) WITH (pages_per_range = 32)",
        table(feed),
        date.unwrap_or_default()
    )
}

/// Until new blocks are in the index, every query reads them. Autovacuum would get to them, but much later.
pub async fn index_new_rows(pool: &PgPool) -> sqlx::Result<()> {
    let indexes = sqlx::query_scalar!(
        r#"SELECT oid::regclass::text AS "name!" FROM pg_class WHERE relnamespace = 'loadgate_rows'::regnamespace
             AND relkind = 'i'
             AND starts_with(relname, '_ranges_')"#
    );
    for index in indexes.fetch_all(pool).await? {
        // Waiting longer would cancel a vacuum, which does the same work.
        let mut db = pool.begin_with("BEGIN; SET LOCAL lock_timeout = '100ms'").await?;
        if sqlx::query!("SELECT brin_summarize_new_values($1::text::regclass)", index).fetch_one(&mut *db).await.is_ok()
        {
            db.commit().await?;
        }
    }
    Ok(())
}

/// Adds the feed's new columns at the end, so that the view is replaced and never dropped.
pub async fn grow(db: &mut PgConnection, id: FeedId, feed: &Feed) -> sqlx::Result<()> {
    let present = column_names(db, feed).await?;
    let new = feed.columns.iter().filter(|column| !present.contains(&column.name));
    let additions = listed(new.flat_map(stored).map(|(name, sql_type)| format!("ADD COLUMN {name} {sql_type}")));
    if additions.is_empty() {
        return Ok(());
    }
    // Readers lock the view before the table. Taking them in that order rules out a deadlock.
    write_view(db, feed).await?;
    run(db, format!("ALTER TABLE {} {additions}; {}", table(feed), index(id, feed))).await?;
    write_view(db, feed).await
}

/// `columns` are as they were.
pub async fn make_text(db: &mut PgConnection, feed: &Feed, columns: &[&Column]) -> sqlx::Result<()> {
    let retyped =
        |column: &&Column| format!("ALTER {} TYPE text USING {}", identifier(&column.name), canonical_text(column));
    let changes = listed(columns.iter().map(retyped));
    run(db, format!("DROP FUNCTION {}; DROP VIEW {}; ALTER TABLE {} {changes}", as_of(feed), view(feed), table(feed)))
        .await?;
    write_view(db, feed).await
}

/// Only for a feed that has no rows yet.
pub async fn recreate(db: &mut PgConnection, id: FeedId, feed: &Feed) -> sqlx::Result<()> {
    run(db, format!("DROP FUNCTION {}; DROP VIEW {}; DROP TABLE {}", as_of(feed), view(feed), table(feed))).await?;
    create(db, id, feed).await
}

async fn write_view(db: &mut PgConnection, feed: &Feed) -> sqlx::Result<()> {
    let names = column_names(db, feed).await?;
    let columns: String = names.iter().map(|name| format!(", line.{}", identifier(name))).collect();
    let view = view(feed);
    let as_of = as_of(feed);
    let rows_where = |counted: &str| {
        format!(
            "SELECT line.load_id, arrival.filename AS load_file_name, line.source_line{columns}
             FROM {} line
             JOIN loadgate.loads load ON load.id = line.load_id AND {counted}
             LEFT JOIN loadgate.arrivals arrival ON arrival.id = load.arrival_id",
            table(feed)
        )
    };
    let now = rows_where(&format!("load.status = '{}'", Status::Accepted));
    // `$1`, since a feed may have a column named `moment`.
    let then = rows_where(
        "load.id IN (SELECT load_id FROM loadgate.count_changes WHERE at <= $1
                     GROUP BY load_id HAVING bool_and(counts))",
    );
    let statement = format!(
        "CREATE OR REPLACE VIEW {view} AS {now};
         CREATE OR REPLACE FUNCTION {as_of} RETURNS SETOF {view}
             LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $${then}$$;
         REVOKE ALL ON FUNCTION {as_of} FROM PUBLIC"
    );
    run(db, statement).await
}

/// Every column that the feed has had, in the order in which it got them.
pub async fn column_names(db: &mut PgConnection, feed: &Feed) -> sqlx::Result<Vec<String>> {
    sqlx::query_scalar!(
        r#"SELECT attname::text AS "name!" FROM pg_attribute
           WHERE attrelid = $1::text::regclass AND attnum > 0 AND NOT attisdropped
             AND attname !~ '^(_|load_id$|source_line$)'
           ORDER BY attnum"#,
        table(feed)
    )
    .fetch_all(db)
    .await
}

/// The columns of its view in `reporting`.
pub async fn view_columns(db: &mut PgConnection, feed: &Feed) -> sqlx::Result<Vec<(String, ColumnType)>> {
    let columns = sqlx::query!(
        r#"SELECT attname::text AS "name!", format_type(atttypid, NULL) AS "kind!" FROM pg_attribute
           WHERE attrelid = $1::text::regclass AND attnum > 0 ORDER BY attnum"#,
        view(feed)
    );
    Ok(columns.fetch_all(db).await?.into_iter().map(|column| (column.name, column_type(&column.kind))).collect())
}

pub fn column_type(sql_type: &str) -> ColumnType {
    match sql_type {
        "numeric" => ColumnType::Decimal,
        "bigint" | "integer" => ColumnType::Integer,
        "date" => ColumnType::Date,
        "timestamp without time zone" => ColumnType::Timestamp,
        _ => ColumnType::Text,
    }
}

/// While DDL waits for a long report, every new report waits behind it, so it gives up soon.
async fn run(db: &mut PgConnection, statements: String) -> sqlx::Result<()> {
    let script = format!("SET LOCAL lock_timeout = '3s'; {statements}; SET LOCAL lock_timeout TO DEFAULT");
    sqlx::raw_sql(AssertSqlSafe(script)).execute(db).await.map(drop)
}
