//! One feed in a few lines: how its completeness is shown, and everything that people decided.

use std::collections::BTreeMap;

use chrono::NaiveDate;
use itertools::Itertools;
use loadgate_core::assure::answer::{Answer, AnswerState};
use loadgate_core::assure::balance::{Balance, BalanceState};
use loadgate_core::assure::blocker;
use loadgate_core::assure::item::OpenKind;

use loadgate_core::{ReviewKind, ReviewState, Scope, Totals, counted, listed, on_one_line, some_of};
use rust_decimal::Decimal;
use sqlx::PgConnection;

use super::period::Period;
use super::reconciliation::Reconciliation;
use super::tables;
use crate::Result;
use crate::audit::attachments::{Attachment, Holder};
use crate::db::sql;
use crate::open::items::{self, Wanted};
use crate::reviews::ReviewWithDiff;
use loadgate_core::sensitive::Erasing;

const WIDTH: usize = 100;

/// Lines, each under a label.
#[derive(Default)]
pub(super) struct Overview(Vec<(&'static str, String)>);

impl Overview {
    pub fn add(&mut self, label: &'static str, said: impl AsRef<str>) {
        self.0.push((label, on_one_line(said.as_ref())));
    }

    pub fn extend(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    pub fn text(&self) -> String {
        let mut last = "";
        let line = |(label, said): &(&'static str, String)| {
            let shown = format!("  {:<12}", if std::mem::replace(&mut last, label) == *label { "" } else { label });
            let indent = " ".repeat(shown.len() + 2);
            textwrap::fill(
                said,
                textwrap::Options::new(WIDTH)
                    .initial_indent(&shown)
                    .subsequent_indent(&indent)
                    .break_words(false)
                    .word_splitter(textwrap::WordSplitter::NoHyphenation)
                    .word_separator(textwrap::WordSeparator::AsciiSpace),
            ) + "\n"
        };
        self.0.iter().map(line).collect()
    }

    pub async fn add_proofs(
        &mut self,
        db: &mut PgConnection,
        period: &Period,
        figures: &Reconciliation,
        balances: &[Balance],
    ) -> Result<()> {
        if !figures.holds() {
            self.add(
                "WRONG",
                "It does not reconcile. The database has been changed outside Loadgate: run `loadgate verify`.",
            );
        }
        let query = format!("SELECT state, count(*) FROM ({}) days GROUP BY 1", tables::DELIVERIES);
        let days: Vec<(String, i64)> = period.fetch(db, &query).await?;
        let count = |wanted: &str| days.iter().find(|(state, _)| state == wanted).map_or(0, |(_, count)| *count);
        let others =
            [("excused", count("EXCUSED")), ("not due yet", count("DUE")), ("MISSING", figures.missing_deliveries)];
        let others =
            others.iter().filter(|(_, count)| *count > 0).map(|(how, count)| format!(", {count} {how}")).join("");
        self.add("Complete", format!("Deliveries by vendor and day: {} counted{others}.", count("COUNTED")));
        let feed = &period.feed.feed;
        if feed.controls.iter().any(|control| !control.check.is_balance() && !control.optional) {
            self.add("Complete", "Each file agrees with the total or count that it states.");
        }
        if !balances.is_empty() {
            let count = |state: BalanceState| balances.iter().filter(|link| link.state == state).count();
            self.add(
                "Complete",
                match (count(BalanceState::Break), count(BalanceState::Explained)) {
                    (0, 0) => "The balances follow on throughout.".to_owned(),
                    (0, explained) => format!(
                        "The balances follow on, but for {} that people explained.",
                        counted(explained, "break")
                    ),
                    (open, _) => format!("NOT by the balances, which have {}.", counted(open, "open break")),
                },
            );
        }
        if !figures.days_in_doubt.is_empty() {
            self.add("IN DOUBT", some_of(&figures.days_in_doubt));
        }
        let refused: Vec<(String, String)> = period.fetch(db, sql!("audit/evidence/refused")).await?;
        for alike in refused.chunk_by(|one, other| one.0 == other.0) {
            let names = alike.iter().map(|(_, name)| name).collect_vec();
            self.add("Refused", format!("{}, {}: {}", counted(names.len(), "file"), alike[0].0, some_of(&names)));
        }
        Ok(())
    }

    pub async fn add_ties(&mut self, db: &mut PgConnection, period: &Period) -> Result<()> {
        let in_transit = format!("SELECT *, in_transit AS amount FROM ({}) payout", tables::IN_TRANSIT);
        let in_transit = money_by_tie(db, period, &in_transit).await?;
        let fees = money_by_tie(db, period, sql!("audit/evidence/fees")).await?;
        let query = format!(
            "SELECT tie, state, count(*) FROM ({}) item WHERE expected IS NOT NULL GROUP BY 1, 2 ORDER BY 3 DESC, 2",
            tables::TIES
        );
        let states: Vec<(String, String, i64)> = period.fetch(db, &query).await?;
        for tie in &period.feed.feed.ties {
            let own = states
                .iter()
                .filter(|state| state.0 == tie.name)
                .map(|(_, state, count)| format!("{count} {}", state.to_lowercase()));
            let own = Some(listed(own)).filter(|said| !said.is_empty()).unwrap_or_else(|| "none".to_owned());
            self.add("Tied", format!("Payouts to {} ({}): {own}.", tie.to, tie.name));
            for (what, money) in [
                (format!("In transit on {}", period.to), in_transit.get(&tie.name)),
                ("Standing fees".to_owned(), fees.get(&tie.name)),
            ] {
                if let Some(money) = money {
                    self.add("Tied", format!("{what}: {}.", money.grouped()));
                }
            }
        }
        let wanted = Wanted { kinds: Some(&[OpenKind::Tie]), ..Wanted::between(period.from, period.to) };
        for open in blocker::of(&items::find(db, &Scope::one(&period.feed.feed.name), wanted).await?) {
            self.add("Tied", format!("NOT ACCOUNTED FOR: {}", open.message));
        }
        Ok(())
    }

    /// That of an answer is told with the answer.
    pub fn add_review(&mut self, ReviewWithDiff { review, diff, .. }: &ReviewWithDiff) {
        if review.kind == ReviewKind::Answer {
            return;
        }
        let days = review.incoming().iter().chain(&review.against).filter_map(|load| load.business_date);
        let days =
            days.minmax().into_option().map(|(first, last)| format!(" of {}", span(first, last))).unwrap_or_default();
        let decisions = review.approvals.iter().chain(&review.rejection).collect_vec();
        let by = Some(decisions.iter().map(|decided| &decided.user).join(" and "))
            .filter(|by| !by.is_empty())
            .map(|by| format!(" by {by}"));
        let what = match &review.feed_change {
            Some(change) => format!(" {}", change.differences.join(" ")),
            None if review.state == ReviewState::Approved && diff.money.net.iter().len() > 0 => {
                format!(" Change: {}.", diff.money.net.grouped())
            }
            None => String::new(),
        };
        let said = review
            .reason
            .iter()
            .chain(decisions.iter().map(|decided| &decided.comment))
            .filter(|said| !what.contains(*said))
            .unique();
        let [kind, state] =
            [review.kind.as_str(), review.state.as_str()].map(|code| code.to_lowercase().replace('_', " "));
        self.add(
            "Decided",
            format!(
                "Review {}, {kind}{days}: {state}{}.{what}{}",
                review.id,
                by.unwrap_or_default(),
                { said }.map(|said| format!(" “{said}”")).join("")
            ),
        );
    }

    pub fn add_answer(&mut self, answer: &Answer) {
        let estimated = if answer.kind == OpenKind::Absent { "an estimated " } else { "" };
        let money = answer
            .money
            .as_ref()
            .filter(|money| money.iter().len() > 0)
            .map(|money| format!(", for {estimated}{}", money.grouped()));
        let second = answer.review_id.map(|review| format!(", put to review {review}")).unwrap_or_default();
        let state = match answer.state {
            AnswerState::InForce | AnswerState::Lapsed => String::new(),
            other => format!(" {}.", other.words()),
        };
        let Answer { id, given_by, comment, .. } = answer;
        self.add(
            "Decided",
            format!(
                "Answer {id}, by {given_by}{}{second}: {} “{comment}”{state}",
                money.unwrap_or_default(),
                answer.sentence()
            ),
        );
    }

    pub async fn add_restatements(&mut self, db: &mut PgConnection, period: &Period) -> Result<()> {
        let query = format!(
            "SELECT first_day, last_day, review_id, totals_at_close, totals_after FROM ({}) restated",
            tables::RESTATEMENTS
        );
        type Restated = (NaiveDate, NaiveDate, i64, sqlx::types::Json<Totals>, sqlx::types::Json<Totals>);
        for (from, to, review, at_close, after) in period.fetch::<Restated>(db, &query).await? {
            self.add(
                "Restated",
                format!(
                    "{}, closed at {}, went to {} by review {review}.",
                    span(from, to),
                    at_close.grouped(),
                    after.grouped()
                ),
            );
        }
        Ok(())
    }

    pub async fn add_erasures(&mut self, db: &mut PgConnection, period: &Period) -> Result<()> {
        let query = format!(
            "SELECT review_id, what, array_agg(filename) FROM ({}) erased GROUP BY 1, 2 ORDER BY 1",
            tables::ERASURES
        );
        for (review, what, files) in period.fetch::<(i64, String, Vec<String>)>(db, &query).await? {
            let what = match what.parse() {
                Ok(Erasing::Text) => "a text, and with it ",
                Ok(Erasing::Cards) => "card numbers, and with them ",
                _ => "",
            };
            self.add(
                "Erased",
                format!("Review {review} erased {what}the bytes of {}. No total changed.", some_of(&files)),
            );
        }
        Ok(())
    }

    pub fn add_attachment(&mut self, holder: Holder, file: &Attachment) {
        let erased = file.erased_by.map(|review| format!(" Review {review} has erased it.")).unwrap_or_default();
        self.add("Attached", format!("{}, to {holder}, by {}.{erased}", file.filename, file.added_by));
    }
}

async fn money_by_tie(db: &mut PgConnection, period: &Period, query: &str) -> Result<BTreeMap<String, Totals>> {
    let query = format!("SELECT tie, currency, sum(amount) FROM ({query}) money GROUP BY 1, 2");
    let mut by_tie = BTreeMap::<String, Totals>::new();
    for (tie, currency, sum) in period.fetch::<(String, String, Decimal)>(db, &query).await? {
        by_tie.entry(tie).or_default().add(&currency, sum.into())?;
    }
    Ok(by_tie)
}

fn span(first: NaiveDate, last: NaiveDate) -> String {
    if first == last { first.to_string() } else { format!("{first} to {last}") }
}
