//! The trail as a file: JSONL to verify, CSV and xlsx to read.

use futures_util::{Stream, StreamExt};
use loadgate_core::audit::{Body, Link};
use loadgate_core::{Act, Actor, ExportFormat, Permission, Subject, Totals};
use sqlx::{PgPool, QueryBuilder};

use super::{Selection, TrailFilter};
use crate::db::events;
use crate::table::{BATCH_ROWS, ByteStream, Cell, Export, Table};
use crate::{Result, Service};

const CHAIN_HEADER: &str = "seq prev hash body";
const READABLE_HEADER: &str = "seq at actor action feed vendor arrival_id load_id review_id what row_count amount \
                               currency before after prev hash";

impl Service {
    /// Oldest first, at most up to the event that records this export.
    pub async fn export_audit(&self, actor: &Actor, format: ExportFormat, filter: TrailFilter) -> Result<Export> {
        let scope = actor.require(Permission::Read)?;
        let visible = self.visible_in(&scope).await?;
        let extract = filter.select(&self.pool, visible.clone()).await?.extract();
        let from = filter.from.clone();
        let to = filter.to.clone();
        let exported = Act::AuditExported { format, from, to, extract };
        let own = self.operation(actor, Permission::Read)?.note(Subject::default(), exported).await?;
        // Again, now that every event before that one has committed.
        let selection = filter.select(&self.pool, visible).await?;
        Ok(Export {
            filename: format!("loadgate-audit{}.{format}", if selection.extract().is_some() { "-extract" } else { "" }),
            bytes: trail(self.pool.clone(), format, Selection { through: selection.through.min(own), ..selection }),
        })
    }
}

/// Each line of an extract says that it is one, so that no part of it can pass for the whole.
pub fn trail(pool: PgPool, format: ExportFormat, selection: Selection) -> ByteStream<'static> {
    let extract = selection.extract();
    let (header, cells): (_, fn(Link) -> Vec<Cell>) = match format {
        ExportFormat::Jsonl => (CHAIN_HEADER, chain_cells),
        ExportFormat::Csv | ExportFormat::Xlsx => (READABLE_HEADER, readable_cells),
    };
    let header = header.split(' ').chain(extract.as_ref().map(|_| "extract")).map(str::to_owned).collect();
    let title = if extract.is_some() { "Extract of the audit trail" } else { "Audit trail" };
    let row = move |link: Link| cells(link).into_iter().chain(extract.clone().map(Cell::Text)).collect();
    let batches = links(pool, selection).map(move |links| Ok(links?.into_iter().map(&row).collect()));
    Table { title, header, batches: batches.boxed() }.encode(format)
}

fn links(pool: PgPool, mut selection: Selection) -> impl Stream<Item = Result<Vec<Link>>> {
    async_stream::try_stream! {
        loop {
            let mut query = QueryBuilder::new("SELECT seq, prev, hash, body FROM loadgate.audit_events WHERE true");
            selection.push_to(&mut query);
            query.push(format!(" ORDER BY seq LIMIT {BATCH_ROWS}"));
            let links = query.build().try_map(|row| events::link(&row)).fetch_all(&pool).await?;
            let Some(newest) = links.last() else { break };
            selection.after = newest.seq;
            yield links;
        }
    }
}

fn chain_cells(Link { seq, prev, hash, body }: Link) -> Vec<Cell> {
    vec![Cell::Integer(seq), Cell::Text(prev.to_string()), Cell::Text(hash.to_string()), Cell::Text(body)]
}

fn readable_cells(Link { seq, prev, hash, body }: Link) -> Vec<Cell> {
    let mut cells = vec![Cell::Integer(seq)];
    match serde_json::from_str(&body) {
        Ok(body) => cells.extend(body_cells(body)),
        // It has been tampered with, and the auditor must see it all the same.
        Err(_) => {
            cells.extend(READABLE_HEADER.split(' ').skip(1).take_while(|name| *name != "prev").map(|name| match name {
                "what" => Cell::Text(format!("This event cannot be read: {body}")),
                _ => Cell::Empty,
            }))
        }
    }
    cells.extend([prev, hash].map(|hash| Cell::Text(hash.to_string())));
    cells
}

fn body_cells(Body { at, actor, event, .. }: Body) -> [Cell; 14] {
    let text = |text: Option<String>| text.map(Cell::Text).unwrap_or_default();
    let number = |number: Option<i64>| number.map(Cell::Integer).unwrap_or_default();
    let totals: Totals = serde::Deserialize::deserialize(&event.after["totals"]).unwrap_or_default();
    let single = totals.iter().next().filter(|_| totals.iter().len() == 1);
    let sentence = event.sentence();
    let subject = event.subject;
    [
        Cell::Moment(at),
        Cell::Text(actor),
        Cell::Text(event.action.to_string()),
        text(subject.feed),
        text(subject.vendor),
        number(subject.arrival_id.map(|id| id.0)),
        number(subject.load_id.map(|id| id.0)),
        number(subject.review_id.map(|id| id.0)),
        Cell::Text(sentence),
        number(event.after["row_count"].as_i64()),
        single.map(|(_, amount)| Cell::Amount(amount)).unwrap_or_default(),
        text(single.map(|(currency, _)| currency.to_owned())),
        Cell::Json(event.before),
        Cell::Json(event.after),
    ]
}
