//! Finding rows, in one load or in all feeds, whether they count or not.

mod filters;

use chrono::{DateTime, Utc};
use std::collections::BTreeMap;
use std::sync::Arc;

use chrono::NaiveDate;
use itertools::Itertools;
use loadgate_core::review::diff::Row;
use loadgate_core::search::Search;
use loadgate_core::{
    Actor, ColumnRole, ColumnType, Feed, Load, LoadId, NO_CURRENCY, Permission, Reason, Scope, Status, Value, limits,
    quoted, vendor_key,
};
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};
use sqlx::{PgConnection, Postgres, QueryBuilder};

use crate::db::feed_table::{own_date, role_cell, selected_names, table};
use crate::db::{identifier, rows};
use crate::manifest::loads;
use crate::manifest::loads::Which;
use crate::paging::{Page, Paging};
use crate::{Result, Service, checked_text, feeds, invalid, scope};

#[derive(Clone, Debug, Default, Serialize, Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
pub struct RowFilter {
    /// A reference, an amount, or words and their beginnings.
    pub q: Option<String>,
    /// A word with a digit matches longer ones too. That is slower, and otherwise done only if nothing matches whole.
    #[serde(default)]
    pub beginnings: bool,
    /// One, or several with commas between them.
    pub feed: Option<String>,
    /// By each row's own date.
    pub from: Option<NaiveDate>,
    /// Included.
    pub to: Option<NaiveDate>,
    pub vendor: Option<String>,
    pub currency: Option<String>,
    /// A JSON object of text columns, and what each must be.
    pub cells: Option<String>,
    /// Only rows that count.
    #[serde(default)]
    pub counted: bool,
    /// Only rows that counted at this moment.
    pub as_of: Option<DateTime<Utc>>,
    pub load: Option<i64>,
    /// Within one load: a column, with a `-` before it for the largest first.
    pub sort: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Hit {
    pub feed: String,
    pub load_id: LoadId,
    pub filename: String,
    pub source_line: i32,
    /// Its load's.
    pub status: Status,
    /// Whether it counts, or why not.
    pub fate: String,
    /// By column, in canonical form.
    pub values: BTreeMap<String, Option<String>>,
}

pub struct Found {
    pub load: Load,
    pub feed: Arc<Feed>,
    pub row: Row,
    pub fate: &'static str,
}

impl Found {
    pub fn value(&self, column: &str) -> Value<'static> {
        self.feed
            .columns
            .iter()
            .position(|known| known.name == column)
            .map_or(Value::Null, |place| self.row.values[place].clone())
    }
}

impl From<Found> for Hit {
    fn from(Found { load, feed, row, fate }: Found) -> Self {
        let texts = row.values.iter().map(|value| (*value != Value::Null).then(|| value.to_string()));
        let values = feed.columns.iter().map(|column| column.name.clone()).zip(texts).collect();
        Self {
            feed: load.feed,
            load_id: load.id,
            filename: load.filename,
            source_line: row.id.2,
            status: load.status,
            fate: fate.to_owned(),
            values,
        }
    }
}

struct Asked<'a> {
    filter: &'a RowFilter,
    feeds: Scope,
    search: Option<Search>,
    cells: BTreeMap<String, Option<String>>,
    /// References match whole, so that the loads' filters serve.
    is_exact: bool,
}

impl Service {
    /// The newest loads first. `after` is how many rows have been seen.
    pub async fn find_rows(&self, actor: &Actor, filter: &RowFilter, paging: Paging) -> Result<Page<Found>> {
        let scope = actor.require(if filter.load.is_some() { Permission::ReadLoads } else { Permission::Read })?;
        for text in [&filter.q, &filter.vendor, &filter.currency, &filter.sort].into_iter().flatten() {
            checked_text("search", text, limits::SEARCH_BYTES)?;
        }
        let search = filter.q.as_deref().map(Search::of);
        if search.as_ref().is_some_and(Search::is_empty) {
            return Err(invalid!("Search for a reference, an amount or a word."));
        }
        let cells = filter
            .cells
            .as_deref()
            .filter(|cells| !cells.contains("\\u0000"))
            .map_or(Ok(BTreeMap::new()), serde_json::from_str);
        let cells = cells.map_err(|_| invalid!("`cells` is a JSON object of columns and texts."))?;
        let is_exact = !filter.beginnings
            && filter.load.is_none()
            && search.as_ref().is_some_and(|search| !search.term_lists().is_empty());
        let named = filter.feed.iter().flat_map(|feeds| feeds.split(',')).map(str::to_owned).collect_vec();
        if let Some(load) = filter.load.filter(|_| !actor.sees_all_feeds()) {
            self.load(actor, LoadId(load)).await?;
        }
        let feeds = scope::narrowed(&scope, &named)?;
        let mut asked = Asked { filter, feeds, search, cells, is_exact };
        let seen = paging.after.unwrap_or(0).clamp(0, i32::MAX.into());
        let mut db = self.snapshot().await?;
        let wanted = (seen + paging.fetch_limit()?) as usize;
        let mut rows = asked.first_rows(&mut db, wanted).await?;
        if rows.is_empty() && asked.is_exact {
            asked.is_exact = false;
            rows = asked.first_rows(&mut db, wanted).await?;
        }
        let page =
            paging.page(with_their_loads(&mut db, rows.into_iter().skip(seen as usize).collect()).await?, |_| 0)?;
        Ok(Page { next: page.next.map(|_| seen + page.items.len() as i64), items: page.items })
    }

    /// Each with its feed.
    pub async fn find_vendors(&self, actor: &Actor, text: &str) -> Result<Vec<(String, String)>> {
        let scope = actor.require(Permission::Read)?;
        let all = sqlx::query!(
            r#"SELECT name, vendor AS "vendor!" FROM loadgate.feeds, loadgate.expected_vendors(id, NULL)
               ORDER BY 1, 2"#
        );
        let all = all.fetch_all(&self.pool).await?;
        let search = Search::of(text);
        Ok(all
            .into_iter()
            .filter(|known| scope.has(&known.name) && search.finds(&known.vendor))
            .map(|known| (known.name, known.vendor))
            .collect())
    }
}

async fn with_their_loads(db: &mut PgConnection, rows: Vec<(Arc<Feed>, Row)>) -> Result<Vec<Found>> {
    let ids: Vec<LoadId> = rows.iter().map(|(_, row)| LoadId(row.id.0)).unique().collect();
    let loads = loads::find(&mut *db, Which::Ids(&ids)).await?;
    let successors =
        loads::find(db, Which::Ids(&loads.iter().filter_map(|load| load.superseded_by).collect_vec())).await?;
    let found = |(feed, row): (_, Row)| {
        let load = loads.iter().find(|load| load.id.0 == row.id.0)?.clone();
        let left_out = successors
            .iter()
            .find(|next| next.carried_from == Some(load.id))
            .and_then(|next| next.left_out_lines.as_ref());
        let fate = match (load.status, left_out) {
            (Status::Accepted, _) if load.reason == Reason::Adjustment => "Counts, as an adjustment",
            (Status::Accepted, _) => "Counts",
            (_, Some(lines)) if lines.contains(&(row.id.1, row.id.2)) => "Left out by a reviewer",
            (_, Some(_)) => "Counts through a later change",
            _ if load.is_overtaken => "Overtaken by another file",
            (Status::CorrectionPending, _) => "Awaits review",
            (Status::Rejected, _) => "Rejected",
            (Status::Withdrawn, _) => "Withdrawn",
            _ => "Replaced by a later file",
        };
        Some(Found { load, feed, row, fate })
    };
    Ok(rows.into_iter().filter_map(found).collect())
}

impl Asked<'_> {
    async fn first_rows(&self, db: &mut PgConnection, wanted: usize) -> Result<Vec<(Arc<Feed>, Row)>> {
        let RowFilter { from, to, vendor, load, counted, .. } = self.filter;
        let feeds = feeds::within(db, &self.feeds).await?;
        let lists = self.search.iter().filter(|_| self.is_exact).flat_map(Search::term_lists).zip(0..);
        let terms = lists.flat_map(|(terms, list)| {
            terms.into_iter().map(move |term| (list, i64::from(term.place), term.bits as i64))
        });
        let (lists, places, bits): (Vec<i32>, Vec<i64>, Vec<i64>) = terms.multiunzip();
        let loads = sqlx::query_file!(
            "sql/figures/search/loads.sql",
            self.feeds.names(),
            *from,
            *to,
            vendor.as_deref().map(vendor_key),
            *load,
            counted,
            &lists,
            &places,
            &bits,
            self.filter.as_of
        );
        let loads = loads.fetch_all(&mut *db).await?;
        let mut found = Vec::new();
        let mut rest = &loads[..];
        while found.len() < wanted && !rest.is_empty() {
            let mut sizes = rest.iter().scan(0, |rows, load| Some(std::mem::replace(rows, *rows + load.row_count)));
            let (some, later) =
                rest.split_at(sizes.position(|before| before > limits::SEARCHED_ROWS).unwrap_or(rest.len()));
            for versioned in &feeds {
                let ids: Vec<i64> =
                    some.iter().filter(|load| load.feed == versioned.feed.name).map(|load| load.id).collect();
                if let Some(mut query) = self.query(&versioned.feed, ids, wanted)? {
                    let rows =
                        query.build().persistent(false).try_map(|row| rows::identified(&row, &versioned.feed.columns));
                    found.extend(rows.fetch_all(&mut *db).await?.into_iter().map(|row| (versioned.feed.clone(), row)));
                }
            }
            rest = later;
        }
        found.sort_by_key(|(_, row)| std::cmp::Reverse(row.id.0));
        found.truncate(wanted);
        Ok(found)
    }

    /// `None` where no row can match.
    fn query(&self, feed: &Feed, loads: Vec<i64>, wanted: usize) -> Result<Option<QueryBuilder<Postgres>>> {
        if loads.is_empty() {
            return Ok(None);
        }

        let mut query = QueryBuilder::new(format!(
            "SELECT load_id, _part, source_line, {} FROM {} line WHERE load_id = ANY (",
            selected_names(&feed.columns),
            table(feed)
        ));
        query.push_bind(loads).push(")");
        for (comparison, date) in
            [(">=", self.filter.from), ("<=", self.filter.to)].into_iter().filter(|(_, date)| date.is_some())
        {
            query.push(format!(" AND {} {comparison} ", own_date(feed))).push_bind(date);
        }
        if let Some(currency) = &self.filter.currency {
            query
                .push(format!(" AND coalesce({}, '{NO_CURRENCY}') = ", role_cell(feed, ColumnRole::Currency)))
                .push_bind(currency);
        }
        for (name, text) in &self.cells {
            let column = feed.column(name).filter(|column| column.kind == ColumnType::Text);
            query
                .push(format!(
                    " AND {}::text IS NOT DISTINCT FROM ",
                    column.map_or("NULL".to_owned(), |column| identifier(&column.name))
                ))
                .push_bind(text);
        }
        if let Some(search) = &self.search {
            self.push_search(&mut query, feed, search);
        }
        let order = match self.filter.sort.as_deref().filter(|_| self.filter.load.is_some()) {
            None => String::new(),
            Some(sort) => {
                let column = feed
                    .column(sort.trim_start_matches('-'))
                    .ok_or_else(|| invalid!("There is no column {} to sort by.", quoted(sort)))?;
                format!(
                    "{} {} NULLS LAST,",
                    identifier(&column.name),
                    if sort.starts_with('-') { "DESC" } else { "ASC" }
                )
            }
        };
        query.push(format!(" ORDER BY {order} load_id DESC, _part, source_line LIMIT {wanted}"));
        Ok(Some(query))
    }

    fn push_search(&self, query: &mut QueryBuilder<Postgres>, feed: &Feed, search: &Search) {
        let of_kinds = |kinds: &'static [ColumnType]| {
            feed.columns.iter().filter(|column| kinds.contains(&column.kind)).map(|column| identifier(&column.name))
        };
        let text = of_kinds(&[ColumnType::Text, ColumnType::Integer]).chain(["NULL".to_owned()]).join(", ");
        query.push(" AND (true");
        for pattern in search.patterns(self.is_exact) {
            query.push(format!(r#" AND concat_ws(' ', {text}) COLLATE "C" ~ "#)).push_bind(pattern);
        }
        let amounts: Vec<Decimal> =
            search.amounts.iter().filter_map(|amount| amount.to_string().parse().ok()).collect();
        for column in of_kinds(&[ColumnType::Decimal]).filter(|_| !amounts.is_empty()) {
            query.push(format!(" OR abs({column}) = ANY (")).push_bind(amounts.clone()).push(")");
        }
        query.push(")");
    }
}
