//! Reading answers.

use std::collections::HashSet;

use itertools::Itertools;
use loadgate_core::assure::answer::{Answer, AnswerState};
use loadgate_core::assure::item::OpenKind;
use loadgate_core::{Actor, Permission, Scope};
use sqlx::PgConnection;
use sqlx::types::Json;

use crate::open::items::{self, Wanted};
use crate::paging::{Page, Paging};
use crate::scope::Visible;
use crate::{Error, Result, Service, not_found};

impl Service {
    /// Newest first.
    pub async fn answers(&self, actor: &Actor, feed: Option<&str>, paging: Paging) -> Result<Page<Answer>> {
        let scope = actor.require(Permission::Read)?;
        let visible = Visible { feeds: self.one_or_all(&scope, feed).await?, ..self.visible_in(&scope).await? };
        let page = (paging.after.unwrap_or(i64::MAX), paging.fetch_limit()?);
        paging.page(self.as_they_stand(&visible, None, page).await?, |answer| answer.id)
    }

    pub async fn answer_by_id(&self, actor: &Actor, id: i64) -> Result<Answer> {
        let visible = self.visible_in(&actor.require(Permission::Read)?).await?;
        self.as_they_stand(&visible, Some(&[id]), (i64::MAX, 1)).await?.pop().ok_or_else(|| none(id))
    }

    /// One that answers no item any more has lapsed.
    async fn as_they_stand(&self, visible: &Visible, ids: Option<&[i64]>, page: (i64, i64)) -> Result<Vec<Answer>> {
        let mut answers = find(&mut *self.pool.acquire().await?, visible, ids, page).await?;
        if answers.iter().any(|answer| answer.kind == OpenKind::Tie) {
            self.refresh_ties().await?;
        }
        let to_items =
            answers.iter_mut().filter(|answer| answer.state == AnswerState::InForce && !answer.marks.is_empty());
        for ((feed, kind), alike) in to_items.into_group_map_by(|answer| (answer.feed.clone(), answer.kind)) {
            let kinds = OpenKind::of_items().filter(|own| own.answered_as() == Some(kind)).collect_vec();
            let from = alike.iter().map(|answer| answer.from).min();
            let to = alike.iter().filter_map(|answer| answer.to).max();
            let wanted = Wanted { from, to, kinds: Some(&kinds), with_answered: true, is_for_close: false };
            let items = items::find(&self.pool, &Scope::one(&feed), wanted).await?;
            let answering: HashSet<i64> = items.iter().filter_map(|item| item.answer_id).collect();
            let answered: HashSet<&String> =
                items.iter().filter(|item| !item.is_open()).flat_map(|item| &item.marks).collect();
            for answer in alike {
                if !answering.contains(&answer.id) && !answer.marks.iter().any(|mark| answered.contains(mark)) {
                    answer.state = AnswerState::Lapsed;
                }
            }
        }
        Ok(answers)
    }
}

pub(crate) async fn one(db: &mut PgConnection, id: i64) -> Result<Answer> {
    find(db, &Visible::whole(Scope::All), Some(&[id]), (i64::MAX, 1)).await?.pop().ok_or_else(|| none(id))
}

/// The id of the answer that has this number as an excuse, a waiver or an explanation.
pub(crate) async fn by_number(service: &Service, kind: OpenKind, number: i64) -> Result<Option<i64>> {
    let id =
        sqlx::query_scalar!("SELECT id FROM loadgate.answers WHERE (kind, number) = ($1, $2)", kind.as_str(), number);
    Ok(id.fetch_optional(&service.pool).await?)
}

/// Of one feed, and as they were recorded: it does not look which have lapsed.
pub(crate) async fn several(db: &mut PgConnection, visible: &Visible, ids: &[i64]) -> Result<Vec<Answer>> {
    find(db, visible, Some(ids), (i64::MAX, i64::MAX)).await
}

async fn find(
    db: &mut PgConnection,
    visible: &Visible,
    ids: Option<&[i64]>,
    (before, limit): (i64, i64),
) -> Result<Vec<Answer>> {
    let found = sqlx::query_file_scalar!(
        "sql/open/answers/find.sql",
        visible.feeds.names(),
        &visible.hidden_ties,
        ids,
        before,
        limit
    );
    Ok(found.fetch_all(db).await?.into_iter().map(|answer| answer.0).collect())
}

fn none(id: i64) -> Error {
    not_found!("There is no answer {id}.")
}
