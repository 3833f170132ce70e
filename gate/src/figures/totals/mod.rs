//! What counts in a range of days, by each row's own date.

mod parts;

use chrono::{DateTime, NaiveDate, Utc};
use futures_util::StreamExt;
use itertools::Itertools;
use loadgate_core::assure::blocker::Blocker;
use loadgate_core::groups::Sums;
use loadgate_core::totals::{Compare, DAY, Line, Question};
use loadgate_core::{Act, Actor, ColumnType, ExportFormat, Permission, Scope, Subject, Totals, listed, quoted, totals};
use serde::{Deserialize, Serialize};
use sqlx::PgConnection;

use crate::table::{Cell, Export, Table, spooled};
use crate::{Result, Service, checked_date, feeds, invalid, scope};

/// A line's own fields, which no column can stand beside.
const TAKEN_NAMES: [&str; 6] = ["amount", "row_count", "adjusted", "sums", "is_in_doubt", "compared"];

#[derive(Debug, Serialize, Deserialize, utoipa::ToSchema)]
pub struct TotalsAnswer {
    pub items: Vec<Line>,
    /// With `by`: each feed's lines in one currency, as one.
    #[serde(default)]
    pub subtotals: Vec<Line>,
    #[serde(flatten)]
    pub sums: Sums,
    /// What could still change them, also where nothing counts yet.
    pub doubts: Vec<Blocker>,
}

/// The columns that totals can be by, and those that they can add up.
#[derive(Default)]
pub struct Columns {
    pub texts: Vec<String>,
    pub decimals: Vec<String>,
}

impl Service {
    pub async fn totals(&self, actor: &Actor, question: &Question) -> Result<TotalsAnswer> {
        let scope = actor.require(Permission::Read)?;
        let feeds = scope::narrowed(&scope, &question.feeds)?;
        answer(&mut *self.snapshot().await?, &feeds, question).await
    }

    /// As it stood at `moment`, or else now.
    pub async fn total_of_day(&self, actor: &Actor, date: NaiveDate, moment: Option<DateTime<Utc>>) -> Result<Sums> {
        let scope = actor.require(Permission::Read)?;
        let question = Question { from: checked_date("date", date)?, to: date, ..Question::default() };
        let mut db = self.snapshot().await?;
        let parts = parts::of(&mut db, &scope, &question, moment).await?;
        let counted = parts.iter().filter(|part| if moment.is_some() { part.counted_then } else { part.counts_now });
        sums(&mut db, counted.map(|part| (&*part.feed, Totals::of_one(&part.currency, part.amount))).collect()).await
    }

    /// Of money that was recorded by feed.
    pub async fn sums(&self, money: Vec<(&str, Totals)>) -> Result<Sums> {
        sums(&mut *self.pool.acquire().await?, money).await
    }

    pub async fn totals_columns(&self, actor: &Actor, feeds: &[String]) -> Result<Columns> {
        let scope = actor.require(Permission::Read)?;
        columns(&mut *self.pool.acquire().await?, &scope::narrowed(&scope, feeds)?).await
    }

    pub async fn export_totals(&self, actor: &Actor, question: &Question, format: ExportFormat) -> Result<Export> {
        let answer = self.totals(actor, question).await?;
        let Question { from, to, .. } = question;
        self.operation(actor, Permission::Read)?
            .note(Subject::default(), Act::TotalsExported { from: *from, to: *to, format })
            .await?;
        Ok(Export {
            filename: format!("totals-{from}-{to}.{format}"),
            bytes: spooled(table(question, &answer).encode(format)).await?,
        })
    }
}

async fn columns(db: &mut PgConnection, feeds: &Scope) -> Result<Columns> {
    let feeds = feeds::within(db, feeds).await?;
    let of_kind = |kind: ColumnType| {
        let plain = feeds.iter().flat_map(|feed| &feed.feed.columns).filter(|column| column.serves_totals_as(kind));
        plain.map(|column| column.name.clone()).sorted().dedup().collect_vec()
    };
    let texts = of_kind(ColumnType::Text).into_iter().filter(|name| !TAKEN_NAMES.contains(&name.as_str()));
    Ok(Columns { texts: texts.collect(), decimals: of_kind(ColumnType::Decimal) })
}

pub(crate) async fn answer(db: &mut PgConnection, feeds: &Scope, question: &Question) -> Result<TotalsAnswer> {
    if checked_date("first day", question.from)? > checked_date("last day", question.to)? {
        return Err(invalid!("The first day is after the last. Swap them."));
    }
    if *feeds != Scope::All || !question.sums.is_empty() || question.columns().next().is_some() {
        let Columns { texts, decimals } = columns(db, feeds).await?;
        if let Some(name) = question.columns().find(|name| !texts.contains(name)) {
            return Err(invalid!(
                "Totals cannot be by {}. Choose from vendor, day, month, {}.",
                quoted(name),
                listed(texts)
            ));
        }
        if let Some(name) = question.sums.iter().find(|name| !decimals.contains(name)) {
            return Err(invalid!(
                "{} is no column of these feeds that can be added up. Choose from {}.",
                quoted(name),
                listed(decimals)
            ));
        }
    }
    let (moment, before) = match question.compare {
        None => (None, Vec::new()),
        Some(Compare::AsOf(moment)) => (Some(moment), Vec::new()),
        Some(Compare::PeriodBefore) => {
            let (from, to) = question.period_before();
            (None, parts::of(db, feeds, &Question { from, to, ..question.clone() }, None).await?)
        }
    };
    let doubts = crate::open::items::doubts(db, feeds, question.from, question.to).await?;
    let items = totals::lines(question, parts::of(db, feeds, question, moment).await?, before, &doubts)?;
    Ok(TotalsAnswer {
        sums: sums(db, items.iter().map(|line| (&*line.feed, Totals::of_one(&line.currency, line.amount))).collect())
            .await?,
        subtotals: totals::subtotals(&items)?,
        items,
        doubts,
    })
}

/// By today's groups.
pub(crate) async fn sums(db: &mut PgConnection, money: Vec<(&str, Totals)>) -> Result<Sums> {
    let feeds =
        feeds::within(db, &Scope::Only(money.iter().map(|(feed, _)| (*feed).to_owned()).unique().collect())).await?;
    Ok(Sums::of(&feeds.iter().map(|own| &*own.feed).collect_vec(), money)?)
}

pub(crate) async fn of_feed(db: &mut PgConnection, feed: &str, from: NaiveDate, to: NaiveDate) -> Result<Totals> {
    let parts = parts::of(db, &Scope::one(feed), &Question { from, to, ..Question::default() }, None).await?;
    Ok(totals::by_currency(parts.iter().map(|part| (&part.currency, part.amount)))?)
}

/// One line for each figure and no subtotals, so that any column can be added up.
pub(crate) fn table(question: &Question, answer: &TotalsAnswer) -> Table<'static> {
    let compared = ["compared_amount", "difference", "reviews"].into_iter().filter(|_| question.compare.is_some());
    let names = ["feed"].into_iter().chain(question.by.iter().map(String::as_str)).chain([
        "currency",
        "row_count",
        "amount",
        "adjusted",
    ]);
    let header = names
        .map(str::to_owned)
        .chain(question.sums.iter().map(|name| format!("sum_of_{name}")))
        .chain(compared.chain(["is_in_doubt"]).map(str::to_owned));
    let row = |line: &Line| {
        let by = question.by.iter().map(|name| match line.by[name].clone() {
            Some(text) if name == DAY => text.parse().map_or(Cell::Text(text), Cell::Date),
            text => text.map(Cell::Text).unwrap_or_default(),
        });
        let figures = [
            Cell::Text(line.currency.clone()),
            Cell::Integer(line.row_count),
            Cell::Amount(line.amount),
            Cell::Amount(line.adjusted),
        ];
        let sums = question.sums.iter().map(|name| line.sums.get(name).copied().map(Cell::Amount).unwrap_or_default());
        let compared = line.compared.iter().flat_map(|then| {
            [Cell::Amount(then.amount), Cell::Amount(then.difference), Cell::Text(listed(&then.reviews))]
        });
        [Cell::Text(line.feed.clone())]
            .into_iter()
            .chain(by)
            .chain(figures)
            .chain(sums)
            .chain(compared)
            .chain([Cell::Json(line.is_in_doubt.into())])
            .collect()
    };
    Table {
        title: "Totals",
        header: header.collect(),
        batches: futures_util::stream::iter([Ok(answer.items.iter().map(row).collect())]).boxed(),
    }
}
