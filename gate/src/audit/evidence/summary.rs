//! The parts of a pack that are written for people.

use super::overview::Overview;
use chrono::{DateTime, Utc};
use loadgate_core::assure::balance::{Balance, BalanceState, by_account};

use loadgate_core::audit::Checkpoint;
use loadgate_core::review::Decided;
use loadgate_core::{Amount, Inexact, Load, NO_CURRENCY, ReviewState, Status, counted, listed, on_one_line, some_of};

use super::period::Period;
use super::reconciliation::{Currency, Figure, Reconciliation};
use crate::reviews::ReviewWithDiff;

const FATES: [(Status, &str); 7] = [
    (Status::Accepted, "Counted"),
    (Status::DuplicateRetry, "Duplicate"),
    (Status::Superseded, "Superseded"),
    (Status::Withdrawn, "Withdrawn"),
    (Status::Rejected, "Rejected"),
    (Status::CorrectionPending, "Pending"),
    (Status::Quarantined, "Quarantined"),
];

pub(super) const GUIDE: &str = include_str!("guide.txt");

fn moment(at: DateTime<Utc>) -> String {
    at.format("%Y-%m-%d %H:%M:%S UTC").to_string()
}

pub(super) fn front_page(
    period: &Period,
    overview: &Overview,
    (figures, accounts): (&Reconciliation, &[String]),
    (maker, at, head): (&str, DateTime<Utc>, &Checkpoint),
) -> String {
    let verdict = match (figures.holds(), figures.currencies.is_empty()) {
        (false, _) => "IT DOES NOT RECONCILE. The database has been changed outside Loadgate: run `loadgate verify`.",
        (true, true) => "No rows were received for these days.",
        (true, false) => "It reconciles: everything received is accounted for, and reports show exactly what counts.",
    };
    let mut lines = vec![
        format!("Evidence for {}, {} to {}", period.title(), period.from, period.to),
        format!("Made by {maker} at {}, as of event {}.\n", moment(at), head.seq),
        verdict.to_owned(),
        match figures.missing_deliveries {
            0 => "No expected file is missing.".to_owned(),
            days => format!(
                "BUT nothing counts for {}, and no excuse was given: see deliveries.csv.",
                counted(days, "expected file")
            ),
        },
        match &figures.days_in_doubt[..] {
            [] => "No day is in doubt.\n".to_owned(),
            days => format!(
                "BUT the number of {} cannot be relied on yet: {}. deliveries.csv says why.\n",
                counted(days.len(), "day"),
                some_of(days)
            ),
        },
    ];
    lines.push(overview.text());
    lines.extend(figures.currencies.iter().map(|(currency, figures)| currency_table(currency, figures)));
    lines.extend_from_slice(accounts);
    lines.push(format!(
        "Quarantined with no rows that could be read, and so in no figure: {}.",
        counted(figures.unreadable_files, "file")
    ));
    lines.push(format!("Empty, to say that a day had nothing: {}.\n", counted(figures.empty_files, "file")));
    lines.join("\n") + "\n"
}

/// A table for each account. `balances` are in their order.
pub(super) fn accounts(balances: &[Balance]) -> Result<Vec<String>, Inexact> {
    let table = |links: &[Balance]| {
        let first = &links[0];
        let last = &links[links.len() - 1];
        let left_out = links.iter().map(|link| link.left_out).try_fold(Amount::ZERO, Amount::plus)?;
        let breaks = links[1..].iter().map(Balance::difference).try_fold(Amount::ZERO, Amount::plus)?;
        let movement = last.closing.minus(first.opening)?.minus(left_out)?.minus(breaks)?;
        let figures = [
            (format!("Opening, in the statement of {}", first.business_date), first.opening),
            ("+ Movement that counts".to_owned(), movement),
            ("+ Rows that an approval left out".to_owned(), left_out),
            ("+ Breaks between statements".to_owned(), breaks),
            (format!("= Closing, on {}", last.business_date), last.closing),
        ];
        let figures = figures.map(|(label, amount)| format!("{label:<54} {amount:>21}\n")).concat();
        let told = links.iter().filter(|link| matches!(link.state, BalanceState::Break | BalanceState::Explained));
        let told: String = told.map(|link| format!("{}: {}\n", link.state, link.sentence())).collect();
        Ok(format!(
            "Balances of {}, in {}\n{}\n{figures}{told}",
            on_one_line(&last.vendor),
            last.currency,
            "-".repeat(76)
        ))
    };
    by_account(balances).map(table).collect()
}

fn currency_table(currency: &str, figures: &Currency) -> String {
    let line =
        |label: &str, Figure { loads, rows, amount }: Figure| format!("{label:<34}{loads:>8}{rows:>12} {amount:>21}\n");
    let name = if currency == NO_CURRENCY { "No currency" } else { currency };
    let mut table = format!("{name:<34}{:>8}{:>12} {:>21}\n{}\n", "loads", "rows", "amount", "-".repeat(76));
    table += &line("Received", figures.received);
    table += &line("+ Read a second time", figures.read_again);
    if figures.carried.loads > 0 {
        table += &line("+ Carried over by an approval", figures.carried);
    }
    for (status, label) in FATES {
        table += &line(&format!("- {label}"), figures.by_status.get(&status).copied().unwrap_or_default());
    }
    if figures.overtaken != Figure::default() {
        table += &line("- Overtaken", figures.overtaken);
    }
    table += &line("= Unexplained", figures.unexplained);
    table += &line("Shown in reporting", figures.shown);
    if let Some(dated) = figures.dated {
        let labels = ["- Their rows of other days", "+ Rows of these days that came in other loads"];
        for (label, Figure { rows, amount, .. }) in labels.into_iter().zip(figures.bridge) {
            table += &format!("{label:<46}{rows:>8} {amount:>21}\n");
        }
        table += &line("= By each row's own date", dated);
    }
    table
}

pub(super) fn review_page(ReviewWithDiff { review, diff, left_out, .. }: &ReviewWithDiff) -> String {
    let load = |load: &Load| {
        let slot = listed(
            [load.vendor.clone(), load.business_date.map(|date| date.to_string()), load.batch.clone()]
                .into_iter()
                .flatten(),
        );
        format!("load {} ({slot}) of {}: {}, {}", load.id, load.filename, counted(load.row_count, "row"), load.totals)
    };
    let decided = |decided: &Decided| {
        format!(
            "{} at {}, version {}, {}{}. {}",
            decided.user,
            moment(decided.at),
            decided.version,
            decided.action,
            decided.terms.words(),
            decided.comment
        )
    };
    let mut facts = vec![("Opened", moment(review.opened_at)), ("Makers", listed(&review.makers))];
    facts.extend(review.reason.clone().map(|reason| ("Why", reason)));
    facts.extend(review.feed_change.iter().flat_map(|change| &change.weakened).map(|what| ("Weakens", what.clone())));
    facts.extend(review.period.as_ref().map(|period| ("Period", format!("{} to {}", period.from, period.to))));
    for first in &review.raised_by {
        facts.extend([("First", load(first)), ("Why", first.message.clone())]);
    }
    for incoming in review.incoming() {
        facts.extend([("New", load(incoming)), ("Why", incoming.message.clone())]);
        facts.extend(incoming.flag_notes.iter().map(|flag| ("Flag", format!("{}. {}", flag.flag, flag.message))));
    }
    facts.extend(review.against.iter().map(|old| ("Old", load(old))));
    facts.extend(left_out.iter().map(|row| ("Left out", row.sentence())));
    let overtaken_by = review.overtaken_by.iter().filter(|_| review.state == ReviewState::Lapsed);
    facts.extend(overtaken_by.map(|other| ("Overtaken", format!("by {}", load(other)))));
    facts.extend(
        [("Before", &diff.money.before), ("After", &diff.money.after), ("Net", &diff.money.net)]
            .map(|(label, totals)| (label, totals.to_string())),
    );
    facts.push((
        "Rows",
        format!(
            "{} added, {} removed, {} changed, {} unchanged. {}",
            diff.added, diff.removed, diff.changed, diff.unchanged, diff.summary
        ),
    ));
    facts.extend(
        review
            .comments
            .iter()
            .map(|said| ("Comment", format!("{} at {}. {}", said.user, moment(said.at), said.comment))),
    );
    facts.extend(review.lapsed_approvals.iter().map(|approval| ("Lapsed", decided(approval))));
    facts.extend(review.approvals.iter().map(|approval| ("Approved", decided(approval))));
    facts.extend(review.rejection.iter().map(|rejection| ("Rejected", decided(rejection))));
    let facts: String =
        facts.iter().map(|(label, fact)| format!("{label:<10}{}\n", on_one_line(fact).trim_end())).collect();
    format!("Review {} of {}: {}, {}\n\n{facts}", review.id, review.feed, review.kind, review.state)
}
