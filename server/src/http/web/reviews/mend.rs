//! Adjusting a feed by hand, and having its files read again.

use std::collections::BTreeMap;

use axum::Form;
use axum::extract::Path;
use axum::response::{IntoResponse, Redirect};
use loadgate_app::components::{Grid, GridCell};
use loadgate_app::format::counted;
use loadgate_app::pages::reviews::adjust::{AdjustPage, TypedCell};
use loadgate_app::pages::reviews::reread;
use loadgate_app::pages::reviews::reread::RereadPage;
use loadgate_app::paths;
use loadgate_core::feed::Source;
use loadgate_core::{Column, ColumnRole, ColumnType, Feed, Origin, Permission, listed};
use loadgate_gate::Result;
use loadgate_gate::intake::{Adjustment, Difference, Rereading};

use crate::http::params::Params;
use crate::http::problem::Reply;
use crate::http::web::present;
use crate::http::web::visitor::{Visitor, form_error};

const CELL_FIELD: &str = "cell_";

pub async fn adjust_form(visitor: Visitor, Path(feed): Path<String>) -> Reply {
    visitor.show(adjust_page(&visitor, feed, &BTreeMap::new()).await?).await
}

pub async fn adjust(visitor: Visitor, Path(feed): Path<String>, Form(typed): Form<BTreeMap<String, String>>) -> Reply {
    let row = typed
        .iter()
        .filter_map(|(field, text)| Some((field.strip_prefix(CELL_FIELD)?.to_owned(), text.as_str().into())));
    let adjustment =
        Adjustment { rows: vec![row.collect()], comment: typed.get("comment").cloned().unwrap_or_default() };
    let (status, error) = match visitor.service.adjust(&visitor.actor, Origin::Upload, &feed, &adjustment).await {
        Ok(review) => return Ok(Redirect::to(&paths::review(review.id.0)).into_response()),
        Err(error) => form_error(error, Some("comment").filter(|_| adjustment.comment.trim().is_empty()))?,
    };
    visitor
        .show_as(
            status,
            AdjustPage {
                error: Some(error),
                comment: adjustment.comment,
                ..adjust_page(&visitor, feed, &typed).await?
            },
        )
        .await
}

async fn adjust_page(visitor: &Visitor, feed: String, typed: &BTreeMap<String, String>) -> Result<AdjustPage> {
    visitor.actor.require_role(Permission::Decide)?;
    let text = visitor
        .service
        .feed_versions(&visitor.actor, &feed)
        .await?
        .pop()
        .map(|current| current.toml)
        .unwrap_or_default();
    let cell = |column: &Column| {
        let field = format!("{CELL_FIELD}{}", column.name);
        let name = &column.name;
        let label = match column.role {
            None => format!("{name} (optional)"),
            Some(ColumnRole::Amount) => format!("{name}, with its sign, such as -12.50"),
            Some(_) => name.clone(),
        };
        let kind = if column.kind == ColumnType::Date { "date" } else { "text" };
        TypedCell {
            value: typed.get(&field).cloned().unwrap_or_default(),
            is_required: column.role.is_some(),
            field,
            label,
            kind,
        }
    };
    let columns = Feed::parse(&text)?.for_adjustments().columns;
    let cells = columns.iter().filter(|column| !matches!(column.source, Source::Constant(_))).map(cell).collect();
    Ok(AdjustPage { feed, cells, comment: String::new(), error: None })
}

pub async fn reread_form(visitor: Visitor, Path(feed): Path<String>, Params(range): Params<Rereading>) -> Reply {
    visitor.show(RereadPage { rereading: rereading(&visitor, &feed, range).await?, error: None }).await
}

pub async fn reread(visitor: Visitor, Path(feed): Path<String>, Form(range): Form<Rereading>) -> Reply {
    let (status, error) = match visitor.service.reread(&visitor.actor, &feed, &range).await {
        Ok(review) => return Ok(Redirect::to(&paths::review(review.id.0)).into_response()),
        Err(error) => form_error(error, None)?,
    };
    visitor
        .show_as(status, RereadPage { rereading: rereading(&visitor, &feed, range).await?, error: Some(error) })
        .await
}

pub(crate) async fn rereading(visitor: &Visitor, feed: &str, range: Rereading) -> Result<reread::Rereading> {
    let (files, has_unseen_files) = visitor.service.different_readings(&visitor.actor, feed, &range).await?;

    let ready = files.iter().filter(|file| file.obstacle.is_none()).count();
    Ok(reread::Rereading {
        feed: feed.to_owned(),
        from: listed(range.from.or(files.iter().map(|file| file.from).min())),
        to: listed(range.to.or(files.iter().map(|file| file.to).max())),
        button: (ready > 0 && visitor.may(Permission::Decide))
            .then(|| format!("Read {} again", counted(ready as i64, "file"))),
        files: different_files(&files),
        comment: range.comment,
        has_unseen_files,
    })
}

pub(super) fn different_files(files: &[Difference]) -> Grid {
    let row = |file: &Difference| {
        vec![
            GridCell::text(&file.filename)
                .to(paths::arrival(file.arrival_id.0))
                .noting(file.obstacle.clone().map(|why| (why, None))),
            GridCell::text(present::span([file.from, file.to].into_iter()).unwrap_or_default()),
            GridCell::money(present::money(&file.before)),
            GridCell::money(file.after.as_ref().map(present::money).unwrap_or_default()),
        ]
    };
    Grid {
        heads: present::heads(&["File", "Days"], &["As it was read", "As it would be"]),
        rows: files.iter().map(row).collect(),
    }
}
