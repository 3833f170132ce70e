//! What a review would change. Only an erasure changes stored rows, so a comparison is worked out once and kept in memory.

use std::sync::Arc;

use bytes::Bytes;
use futures_util::Stream;
use loadgate_core::feed::change;
use loadgate_core::review::ApproveAs;
use loadgate_core::review::diff::{Change, ChangeKind, Comparison, Keys, Leftovers, Line, RowId, Side};
use loadgate_core::review::effect::Effect;
use loadgate_core::review::update::Carry;
use loadgate_core::{
    Act, Actor, Amount, Column, ColumnType, Digest, KeyStatus, Load, LoadId, Permission, Review, Value,
};
use serde::{Deserialize, Serialize};
use serde_json::json;
use sqlx::PgConnection;

use crate::db::rows;
use crate::feeds::Versions;
use crate::paging::{Page, Paging};
use crate::table::spreadsheet::{csv_lines, inert};
use crate::{Error, Result, Service, feeds};

#[derive(Clone, Debug, Default, Serialize, Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
pub struct DiffFilter {
    #[param(inline)]
    pub change: Option<ChangeKind>,
    /// Text that some cell holds, whatever its case.
    pub q: Option<String>,
}

impl DiffFilter {
    pub fn apply<'a>(&self, comparison: &'a Comparison) -> impl Iterator<Item = &'a Change> + use<'a> {
        let kind = self.change;
        let wanted = self.q.as_deref().map(|text| text.trim().to_lowercase());
        // Pages show amounts with their thousands grouped.
        let amount = wanted.as_deref().and_then(Amount::as_shown).map(|amount| amount.to_string());
        let holds = move |change: &Change, wanted: &String| {
            let is_wanted = |cell: &str| {
                cell.to_lowercase().contains(wanted)
                    || amount.as_ref().is_some_and(|amount| amount == cell || amount == cell.trim_start_matches('-'))
            };
            change.rows().flat_map(Line::cells).any(is_wanted)
        };
        comparison.changes.iter().filter(move |change| {
            kind.is_none_or(|kind| change.kind() == kind) && wanted.as_ref().is_none_or(|wanted| holds(change, wanted))
        })
    }
}

/// One row that differs. Values are by column, in canonical form.
#[derive(Debug, Serialize, Deserialize, utoipa::ToSchema)]
pub struct DiffRow {
    pub change: ChangeKind,
    pub currency: String,
    #[schema(value_type = String)]
    pub difference: Amount,
    pub old_line: Option<i32>,
    pub new_line: Option<i32>,
    pub columns: Vec<String>,
    pub old: Option<Vec<String>>,
    pub new: Option<Vec<String>>,
}

impl DiffRow {
    pub fn of(columns: &[Column], change: &Change) -> Self {
        let texts = |row: &Line| row.cells().map(str::to_owned).collect();
        Self {
            change: change.kind(),
            currency: change.currency.clone(),
            difference: change.difference,
            old_line: change.old.as_ref().map(|row| row.id.2),
            new_line: change.new.as_ref().map(|row| row.id.2),
            columns: columns.iter().map(|column| column.name.clone()).collect(),
            old: change.old.as_ref().map(texts),
            new: change.new.as_ref().map(texts),
        }
    }
}

impl Service {
    /// Having the review shows that the caller may read it.
    pub async fn comparison(&self, review: &Review) -> Result<Arc<Comparison>> {
        self.compare(&mut *self.pool.acquire().await?, review).await
    }

    pub(crate) async fn compare(&self, db: &mut PgConnection, review: &Review) -> Result<Arc<Comparison>> {
        self.compare_as(db, review, review.way()).await
    }

    pub(super) async fn compare_as(
        &self,
        db: &mut PgConnection,
        review: &Review,
        way: ApproveAs,
    ) -> Result<Arc<Comparison>> {
        let effect = review.effect_as(way);
        let sides = [effect.leaving, effect.entering];
        let identity = |load: &Load| {
            json!([load.id, load.feed, load.feed_version, load.received_at, load.key_status, load.content_fingerprint])
        };
        let erasures = sqlx::query_scalar!("SELECT loadgate.erasures_made()").fetch_one(&mut *db).await?;
        let ids = Digest::of(
            json!([
                json!(sides.map(|loads| loads.iter().map(identity).collect::<Vec<_>>())),
                json!(effect.carried),
                json!(erasures),
                json!(review.terms.without_lines)
            ])
            .to_string(),
        );
        let compared = self.comparisons.try_get_with(ids, async {
            let mut comparison = compare(db, &review.feed, effect).await?;
            if review.kind == loadgate_core::ReviewKind::Adjustment {
                comparison.diff.summary = format!(
                    "This adds {} beside the vendor's own.",
                    loadgate_core::counted(comparison.diff.added, "row")
                );
            }
            Ok::<_, Error>(Arc::new(comparison))
        });
        compared
            .await
            .map_err(|shared| Arc::try_unwrap(shared).unwrap_or_else(|shared| Error::internal(shared.to_string())))
    }

    /// `after` is how many rows have been seen.
    pub async fn diff_rows(&self, review: &Review, filter: &DiffFilter, paging: Paging) -> Result<Page<DiffRow>> {
        let comparison = self.comparison(review).await?;
        let seen = paging.after.unwrap_or(0).max(0);
        let rows = filter.apply(&comparison).skip(seen as usize).take(paging.fetch_limit()? as usize);
        let page = paging.page(rows.map(|change| DiffRow::of(&comparison.columns, change)).collect(), |_| 0)?;
        Ok(Page { next: page.next.map(|_| seen + page.items.len() as i64), items: page.items })
    }

    /// For a spreadsheet.
    pub async fn export_diff(
        &self,
        actor: &Actor,
        review: &Review,
        filter: DiffFilter,
    ) -> Result<impl Stream<Item = Result<Bytes>> + use<>> {
        let comparison = self.comparison(review).await?;
        self.operation(actor, Permission::Read)?.note(review.subject(), Act::DiffExported).await?;
        Ok(diff_csv(comparison, filter))
    }
}

pub fn diff_csv(comparison: Arc<Comparison>, filter: DiffFilter) -> impl Stream<Item = Result<Bytes>> {
    async_stream::try_stream! {
        let columns = &comparison.columns;
        let names = ["old",
            "new"].into_iter().flat_map(|side| columns.iter().map(move |column| format!("{side}_{}", column.name)));
        yield csv_lines([["change", "difference", "currency", "old_line",
            "new_line"].map(String::from).into_iter().chain(names)])?;
        for changes in filter.apply(&comparison).collect::<Vec<_>>().chunks(16) {
            yield csv_lines(changes.iter().map(|change| csv_row(columns, change)))?;
        }
        if comparison.diff.unlisted > 0 {
            // So that the differences still add up to the net change.
            let rest = comparison.unlisted_net()?;
            yield csv_lines(rest.iter().map(|(currency, net)| unlisted_row(columns, currency, net)))?;
        }
    }
}

fn csv_row(columns: &[Column], change: &Change) -> Vec<String> {
    let sides = [&change.old, &change.new];
    let lines = sides.map(|row| row.as_ref().map(|row| row.id.2.to_string()).unwrap_or_default());
    let cells = sides.into_iter().flat_map(|row| {
        let cells = row.iter().flat_map(Line::cells).chain(std::iter::repeat(""));
        columns.iter().zip(cells).map(|(column, text)| {
            if column.kind == ColumnType::Text { inert(text).into_owned() } else { text.to_owned() }
        })
    });
    [change.kind().to_string(), change.difference.to_string(), change.currency.clone()]
        .into_iter()
        .chain(lines)
        .chain(cells)
        .collect()
}

fn unlisted_row(columns: &[Column], currency: &str, net: Amount) -> Vec<String> {
    let mut row = vec!["unlisted".to_owned(), net.to_string(), currency.to_owned()];
    row.resize(5 + 2 * columns.len(), String::new());
    row
}

fn has_keys(loads: &[Load]) -> bool {
    loads
        .iter()
        .any(|load| load.row_count > 0 && matches!(load.key_status, Some(KeyStatus::Present | KeyStatus::Partial)))
}

pub(super) async fn compare(db: &mut PgConnection, feed: &str, effect: Effect<'_>) -> Result<Comparison> {
    let sides @ [old, new] = [effect.leaving, effect.entering];
    let goes_on = |carries: &[Carry], (load, part, line): RowId| {
        carries
            .iter()
            .find(|carry| carry.source.0 == load)
            .map(|carry| carry.dropped.binary_search(&(part, line)).is_err())
    };
    // Rows that go on counting, and lines that never will, change nothing.
    let is_beside_the_point =
        |id: RowId| goes_on(effect.carried, id) == Some(true) || goes_on(effect.trimmed, id) == Some(new.is_empty());
    let newest = feeds::by_name(&mut *db, feed, new.first().or(old.first()).map(|load| load.feed_version)).await?;
    let versions =
        Versions::of(&newest).several(db, &old.iter().map(|load| load.feed_version).collect::<Vec<_>>()).await?;
    let keys = Keys { old: has_keys(old), new: has_keys(new) };
    let columns =
        change::comparable_columns(&newest.feed, (keys.old && keys.new) || old.is_empty() || new.is_empty(), &versions);

    let mut hashed = [Side::new(&columns), Side::new(&columns)];
    for (loads, side) in sides.into_iter().zip(&mut hashed) {
        let ids: Vec<LoadId> = loads.iter().map(|load| load.id).collect();
        rows::for_each_of(db, &newest.feed, &ids, &columns, |id, values| {
            if is_beside_the_point(id) { Ok(()) } else { side.add(id, values).map_err(Error::from) }
        })
        .await?;
    }
    let compared = columns.clone();
    let slot = newest.feed.delivery.slot;
    let mut leftovers = tokio::task::spawn_blocking(move || Leftovers::between(compared, hashed)).await?;
    for side in [0, 1] {
        let wanted = rows::Among::rows(leftovers.wanted(side));
        let add = |id, values: &[Value<'_>]| leftovers.add(side, id, values).map_err(Error::from);
        rows::for_each_among(db, &newest.feed, wanted, &columns, add).await?;
    }
    let mut comparison = tokio::task::spawn_blocking(move || Comparison::of(slot, keys, leftovers)).await??;
    if new.iter().any(|load| load.pattern.is_some()) {
        comparison.lead_with_the_question(
            &new.iter().filter(|load| !load.is_bystander).map(|load| load.id).collect::<Vec<_>>(),
        );
    }
    Ok(comparison)
}
