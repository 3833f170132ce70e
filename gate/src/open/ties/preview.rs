//! What a tie would find in the files that count already.

use std::collections::BTreeMap;
use std::sync::Arc;

use loadgate_core::assure::tie::{Item, TieState};
use loadgate_core::{Actor, Feed, Permission, Scope};

use super::facts::Target;
use crate::{Error, Result, Service, feeds, scope};

const SHOWN_OF_EACH_STATE: usize = 5;

/// For each state, how many items would have it, and the latest of them.
pub type Preview = BTreeMap<TieState, (usize, Vec<Item>)>;

impl Service {
    /// Of the last tie in this text of a feed. Nothing is saved.
    pub async fn preview_tie(&self, actor: &Actor, toml: &str) -> Result<Preview> {
        let scope = actor.require(Permission::ManageFeeds)?;
        let _turn = self.exports.acquire().await.map_err(Error::internal)?;
        let new = Arc::new(Feed::parse(toml)?);
        let today = self.now().await?.date_naive();
        [&new.name]
            .into_iter()
            .chain(new.ties.last().map(|tie| &tie.to))
            .try_for_each(|feed| scope::check(&scope, feed))?;
        let mut db = self.snapshot().await?;
        let mut preview = Preview::new();
        let mut feeds = feeds::within(&mut db, &Scope::All).await?;
        loadgate_core::feed::tie::check_ends(&new, feeds.iter().map(|known| &*known.feed)).map_err(Error::Invalid)?;
        feeds.iter_mut().filter(|own| own.feed.name == new.name).for_each(|own| own.feed = new.clone());
        let Some(tie) = new.ties.last() else { return Ok(preview) };
        let Some(target) = Target::all(&feeds).into_iter().find(|target| target.name() == tie.to) else {
            return Ok(preview);
        };
        let (book, pairs) = target.work_out(&mut db).await?;
        for mut item in
            pairs.iter().map(|pair| book.item(pair)).filter(|item| item.feed == new.name && item.tie == tie.name)
        {
            if item.state == TieState::Due && item.due_by < Some(today) {
                item.state = TieState::Missing;
            }
            let (count, latest) = preview.entry(item.state).or_default();
            *count += 1;
            latest.insert(latest.partition_point(|other| other.business_date >= item.business_date), item);
            latest.truncate(SHOWN_OF_EACH_STATE);
        }
        Ok(preview)
    }
}
