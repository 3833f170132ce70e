//! Adding a tie to a feed, after a preview.

use axum::Form;
use axum::extract::Path;
use axum::http::StatusCode;
use loadgate_app::pages::feeds::new_tie::{NewTiePage, TypedTie};
use loadgate_app::paths;
use loadgate_core::feed::tie::Tie;
use loadgate_core::{ColumnType, Feed, Permission, listed};
use loadgate_gate::feeds::{Expecting, FeedVersion};
use loadgate_gate::{Error, Result, invalid};
use serde::Deserialize;

use crate::http::params::Params;
use crate::http::problem::Reply;
use crate::http::web::open::tie_lines;
use crate::http::web::present;
use crate::http::web::present::with_query;
use crate::http::web::visitor::{Visitor, form_error};
use loadgate_app::components::Choice;

#[derive(Deserialize)]
pub struct Saving {
    #[serde(default)]
    version: i32,
    #[serde(flatten)]
    typed: TypedTie,
}

pub async fn form(visitor: Visitor, Path(feed): Path<String>, Params(typed): Params<TypedTie>) -> Reply {
    show(&visitor, feed, typed, None).await
}

pub async fn save(visitor: Visitor, Path(feed): Path<String>, Form(Saving { version, typed }): Form<Saving>) -> Reply {
    visitor.actor.require_role(Permission::ManageFeeds)?;
    let saved = async {
        let toml = format!("{}\n{}", current(&visitor, &feed).await?.toml, toml_of(&typed)?);
        visitor.service.apply_feed(&visitor.actor, Expecting::Version(&feed, version), &toml).await
    };
    match saved.await {
        Ok(applied) => Ok(super::editor::onward(&applied, with_query(paths::TIES, &[("feed", &feed)]))),
        Err(error) => show(&visitor, feed, typed, Some(error)).await,
    }
}

async fn show(visitor: &Visitor, feed: String, mut typed: TypedTie, refusal: Option<Error>) -> Reply {
    let Visitor { actor, service, .. } = visitor;
    actor.require_role(Permission::ManageFeeds)?;
    let own = current(visitor, &feed).await?;
    let mut feeds = service.feed_names(actor).await?;
    let mut columns = Vec::new();
    feeds.retain(|other| *other != feed);
    let is_new = typed.name.is_empty();
    if is_new {
        (typed.name, typed.within_days) = ("payouts".to_owned(), Tie::usual_days().to_string());
    }
    if feeds.contains(&typed.to) {
        columns = text_columns(&current(visitor, &typed.to).await?)?;
        if is_new {
            let proposed = service.propose_tie(actor, &Feed::parse(&own.toml)?, &typed.to).await?;
            (typed.column, typed.contains) = proposed.rows.unwrap_or_default();
            typed.reference = proposed.reference.unwrap_or_default();
        }
    }
    let previewed = async {
        if typed.to.is_empty() {
            return Ok(None);
        }
        let toml = toml_of(&typed)?;
        let found = service.preview_tie(actor, &format!("{}\n{toml}", own.toml)).await?;
        let counts = found.iter().map(|(state, (count, _))| format!("{}: {count}", tie_lines::words(*state).1));
        let summary = if found.is_empty() {
            "There is nothing to compare yet.".to_owned()
        } else {
            format!("{}. The latest of each kind:", listed(counts))
        };
        Ok(Some((
            summary,
            found.values().flat_map(|(_, latest)| latest).map(|item| tie_lines::line(&visitor.names, item)).collect(),
            toml,
        )))
    }
    .await;
    let (preview, refusal) = match previewed {
        Ok(preview) => (preview, refusal),
        Err(error) => (None, refusal.or(Some(error))),
    };
    let (status, error) = refusal.map(|error| form_error(error, None)).transpose()?.unzip();
    let page = NewTiePage {
        feed,
        version: own.version,
        feeds: feeds.iter().map(|name| Choice::new(name, visitor.names.feed(name))).collect(),
        columns: present::choices(columns),
        own_columns: present::choices(text_columns(&own)?),
        typed,
        preview,
        error,
    };
    visitor.show_as(status.unwrap_or(StatusCode::OK), page).await
}

fn text_columns(version: &FeedVersion) -> Result<Vec<String>> {
    let columns = Feed::parse(&version.toml)?.columns.into_iter();
    Ok(columns.filter(|column| column.kind == ColumnType::Text).map(|column| column.name).collect())
}

async fn current(visitor: &Visitor, feed: &str) -> Result<FeedVersion> {
    visitor.service.feed_versions(&visitor.actor, feed).await?.pop().ok_or_else(|| invalid!("The feed has no version."))
}

fn toml_of(typed: &TypedTie) -> Result<String> {
    let text = |text: &str| toml::Value::from(text.trim());
    let days: u16 =
        typed.within_days.trim().parse().map_err(|_| invalid!("Give the days as a whole number, such as 5."))?;
    let mut toml = format!("[[ties]]\nname = {}\nto = {}\n", text(&typed.name), text(&typed.to));
    match (typed.column.is_empty(), typed.contains.trim().is_empty()) {
        (false, false) => {
            toml += &format!("rows = [{{ from = {}, contains = [{}] }}]\n", text(&typed.column), text(&typed.contains))
        }
        (true, true) => {}
        _ => return Err(invalid!("To take only some rows, give both a column and the text that it contains.")),
    }
    if !typed.each.is_empty() {
        toml += &format!("each = {}\n", text(&typed.each));
    }
    match (typed.each == "row", typed.payout_column.is_empty() || typed.payout_text.trim().is_empty()) {
        (true, false) => {
            toml += &format!(
                "payouts = [{{ from = {}, contains = [{}] }}]\n",
                text(&typed.payout_column),
                text(&typed.payout_text)
            )
        }
        (true, true) => return Err(invalid!("Say which rows are payouts: give a column, and the text that it holds.")),
        (false, _) => {}
    }
    if !typed.reference.is_empty() {
        toml += &format!("reference = {}\n", text(&typed.reference));
    }
    Ok(format!("{toml}within_days = {days}\n{}", if typed.sign.is_empty() { "" } else { "negate = true\n" }))
}
