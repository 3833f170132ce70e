//! What a pack says of the four-eyes rule itself: weakened controls, and approvals that one person could have given.

use std::collections::BTreeSet;

use chrono::{DateTime, Utc};
use futures_util::StreamExt;
use itertools::Itertools;
use loadgate_core::feed::weakening::Weakening;
use loadgate_core::review::independence::{Caution, Handout};
use loadgate_core::review::{REJECTION, independence};
use loadgate_core::{Actor, Review, Scope, counted, some_of};
use sqlx::{PgConnection, PgExecutor};

use super::period::Period;
use super::tables;
use crate::feeds::weakenings;
use crate::table::{Cell, Table};
use crate::{Result, Service};

pub(super) struct Controls {
    /// Since the period began.
    weakenings: Vec<Weakening>,
    cautions: Vec<(Decision, Caution)>,
}

/// Its review, who took it, how and when, and the review's makers.
type Decision = (i64, String, String, DateTime<Utc>, Vec<String>);

pub(super) async fn of(db: &mut PgConnection, period: &Period) -> Result<Controls> {
    let handouts = handouts(&mut *db).await?;
    let query = format!(
        "SELECT review_id, decided_by, action, decided_at, makers FROM loadgate.approvals
         WHERE review_id IN ({}) ORDER BY review_id, decided_at",
        tables::REVIEWS
    );
    let mut approvals: Vec<Decision> = period.fetch(db, &query).await?;
    approvals.retain(|(_, _, action, ..)| action != REJECTION);
    let mut cautions = Vec::new();
    for of_review in approvals.chunk_by(|one, other| one.0 == other.0) {
        for approval @ (_, approver, _, at, makers) in of_review {
            let others = makers.iter().chain(of_review.iter().map(|other| &other.1)).map(String::as_str).collect_vec();
            let until_then = &handouts[..handouts.partition_point(|handout| handout.at <= *at)];
            cautions.extend(
                independence::caution(approver, &others, until_then).map(|caution| (approval.clone(), caution)),
            );
        }
    }
    let weakenings = weakenings::since(db, &Scope::one(&period.feed.feed.name), period.from).await?;
    Ok(Controls { weakenings, cautions })
}

async fn handouts(db: impl PgExecutor<'_>) -> sqlx::Result<Vec<Handout>> {
    sqlx::query_file_as!(Handout, "sql/audit/evidence/handouts.sql").fetch_all(db).await
}

impl Service {
    /// What a pack would say if they approved it now.
    pub async fn caution_for(&self, approver: &Actor, review: &Review) -> Result<Option<Caution>> {
        let others = review.makers.iter().chain(review.approvals.iter().map(|approval| &approval.user));
        Ok(independence::caution(
            &approver.name,
            &others.map(String::as_str).collect_vec(),
            &handouts(&self.pool).await?,
        ))
    }
}

impl Controls {
    pub fn warnings(&self) -> Vec<String> {
        let mut lines = self
            .weakenings
            .iter()
            .map(|weakening| format!("BUT a control was weakened. {}", weakening.sentence()))
            .collect_vec();
        for (is_current, lead, which) in
            [(true, "BUT", "that was still in use"), (false, "Note that", "that has been changed since")]
        {
            let marked = self.cautions.iter().filter(|(_, caution)| caution.is_current == is_current);
            let reviews = Vec::from_iter(marked.map(|(approval, _)| approval.0).collect::<BTreeSet<_>>());
            lines.extend((!reviews.is_empty()).then(|| {
                format!(
                    "{lead} in {} ({}), one person could have acted as two, having set a password or token {which}: see \
                     cautions.csv.",
                    counted(reviews.len(), "review"),
                    some_of(&reviews)
                )
            }));
        }
        lines
    }

    pub fn summary(&self) -> String {
        let mut lines = self.warnings();
        if lines.is_empty() {
            lines.push(
                "No control was weakened, and no approval rests on another party's password or token.".to_owned(),
            );
        }
        lines.join("\n") + "\n"
    }

    pub fn tables(&self) -> [(&'static str, Table<'static>); 2] {
        let weakened =
            self.weakenings.iter().flat_map(|Weakening { version, by, approved_by, at, weakened, .. }| {
                weakened.iter().map(move |what| {
                    vec![
                        Cell::Integer((*version).into()),
                        Cell::Moment(*at),
                        Cell::Text(by.clone()),
                        approved_by.clone().map(Cell::Text).unwrap_or_default(),
                        Cell::Text(what.clone()),
                    ]
                })
            });
        let cautions = self.cautions.iter().map(|((review, approver, _, at, _), caution)| {
            vec![
                Cell::Integer(*review),
                Cell::Text(approver.clone()),
                Cell::Moment(*at),
                Cell::Json(caution.is_current.into()),
                Cell::Text(caution.message.clone()),
            ]
        });
        [
            ("weakened.csv", table("version at by approved_by what", weakened.collect())),
            ("cautions.csv", table("review_id decided_by decided_at is_current caution", cautions.collect())),
        ]
    }
}

fn table(header: &str, rows: Vec<Vec<Cell>>) -> Table<'static> {
    let header = header.split(' ').map(str::to_owned).collect();
    Table { title: "", header, batches: futures_util::stream::iter([Ok(rows)]).boxed() }
}
