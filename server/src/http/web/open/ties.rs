use crate::http::web::feeds::editor;
use axum::extract::Path;
use std::time::Duration;

use axum::Form;
use axum::http::Uri;
use axum::response::{IntoResponse, Redirect};
use chrono::NaiveDate;
use itertools::Itertools;
use loadgate_app::components::{Badge, Grid, GridCell, TieLine, TieTick, Tone};
use loadgate_app::pages::open::ties::{ShownFeeOffer, TiesPage};
use loadgate_app::paths;
use loadgate_core::assure::tie;
use loadgate_core::assure::tie::{Fee, FeeOffer, Item, OpenDay, TieState};
use loadgate_core::value::money::in_words;
use loadgate_core::{Amount, Permission, grouped, limits};
use loadgate_gate::Result;
use loadgate_gate::open::ties::{Explaining, Listed};
use serde::Deserialize;

use super::tie_lines;
use crate::http::params::Params;
use crate::http::problem::Reply;
use crate::http::web::present;
use crate::http::web::present::{RowOffset, with_query};
use crate::http::web::visitor::{Visitor, form_error};

/// A large book takes seconds, and the page does not wait for that.
const PATIENCE: Duration = Duration::from_millis(100);

#[derive(Clone, Default, Deserialize)]
pub struct Chosen {
    feed: Option<String>,
    /// By default all that are open, with those in transit, which may have come as one row.
    state: Option<TieState>,
}

impl Chosen {
    fn href(&self, state: Option<TieState>) -> String {
        with_query(paths::TIES, &[("feed", self.feed.as_deref()), ("state", state.map(TieState::as_str))])
    }
}

pub async fn show(
    visitor: Visitor,
    uri: Uri,
    Params(chosen): Params<Chosen>,
    Params(offset): Params<RowOffset>,
) -> Reply {
    visitor.show(page(&visitor, &chosen, (&uri, offset), &Explaining::default()).await?).await
}

pub async fn explain(
    visitor: Visitor,
    uri: Uri,
    Params(chosen): Params<Chosen>,
    Params(offset): Params<RowOffset>,
    Form(fields): Form<Vec<(String, String)>>,
) -> Reply {
    let mut fields = fields.into_iter().into_group_map();
    let mut all = |name: &str| fields.remove(name).unwrap_or_default();
    let said = Explaining { items: all("item"), comment: all("comment").concat() };
    let error = match visitor.service.explain_ties(&visitor.actor, &said, all("action") == ["match"]).await {
        Ok(answer) => return Ok(Redirect::to(&paths::answer(answer.id)).into_response()),
        Err(error) => error,
    };
    let (status, error) =
        form_error(error, Some("comment").filter(|_| said.comment.trim().is_empty() && !said.items.is_empty()))?;
    visitor
        .show_as(status, TiesPage { error: Some(error), ..page(&visitor, &chosen, (&uri, offset), &said).await? })
        .await
}

#[derive(Deserialize)]
pub struct OfferedFee {
    tie: String,
    currency: Option<String>,
    fixed: Option<Amount>,
    percent: Option<Amount>,
}

pub async fn add_fee(visitor: Visitor, Path(feed): Path<String>, Form(offered): Form<OfferedFee>) -> Reply {
    let OfferedFee { tie, currency, fixed, percent } = offered;
    let applied = visitor.service.add_fee(&visitor.actor, &feed, &tie, &Fee { currency, fixed, percent }).await?;
    Ok(editor::onward(&applied, with_query(paths::TIES, &[("feed", &feed)])))
}

pub(super) async fn fee_offers(visitor: &Visitor, feed: Option<&str>) -> Result<Vec<ShownFeeOffer>> {
    let shown = |offer: FeeOffer| {
        let Fee { currency, fixed, percent } = offer.fee.clone();
        let amounts = [("fixed", fixed), ("percent", percent)]
            .map(|(name, amount)| (name, amount.map(|amount| amount.to_string())));
        let fields = [("tie", Some(offer.tie.clone())), ("currency", currency)].into_iter().chain(amounts);
        ShownFeeOffer {
            sentence: offer.sentence(),

            action: visitor.may(Permission::ManageFeeds).then(|| paths::new_fee(&offer.feed)),
            fields: fields.filter_map(|(name, text)| Some((name, text?))).collect(),
        }
    };
    Ok(visitor.service.fee_offers(&visitor.actor, feed).await?.into_iter().map(shown).collect())
}

async fn fees(visitor: &Visitor, feed: Option<&str>) -> Result<Grid> {
    let rows = visitor.service.standing_fees(&visitor.actor, feed).await?.into_iter().map(|fees| {
        vec![
            GridCell::text(fees.month.format("%B %Y")),
            GridCell::text(visitor.names.feed(&fees.feed)),
            GridCell::text(grouped(fees.payouts)),
            GridCell::money(present::amount(fees.amount, &fees.currency)),
        ]
    });
    Ok(Grid { heads: present::heads(&["Received in", "From"], &["Payouts", "Fees"]), rows: rows.collect() })
}

async fn page(
    visitor: &Visitor,
    chosen: &Chosen,
    (uri, offset): (&Uri, RowOffset),
    typed: &Explaining,
) -> Result<TiesPage> {
    let Visitor { actor, service, .. } = visitor;
    let feed = chosen.feed.as_deref();
    let feeds = service.tied_feeds(actor).await?;
    let detached = service.clone();
    let refreshed = tokio::time::timeout(PATIENCE, service.detach(async move { detached.refresh_ties().await })).await;
    let is_current = refreshed.ok().transpose()?.transpose()?.is_some();
    let states = chosen.state.map_or([&TieState::BROKEN[..], &[TieState::Due]].concat(), |state| vec![state]);
    let (open, mut found) = tokio::try_join!(
        service.open_ties(actor, feed),
        service.latest_ties(actor, feed, &states, (offset.offset.into(), limits::PAGE_ITEMS + 1))
    )?;
    let today = visitor.today().await?;
    let has_more = found.len() as i64 > limits::PAGE_ITEMS;
    found.truncate(limits::PAGE_ITEMS as usize);
    let mut findings: Vec<_> =
        tie::by_tie(&open).iter().map(|days| tie::sentence(days).map(|said| (said, None))).try_collect()?;
    let verdict = match (findings.is_empty(), is_current) {
        (true, true) => Badge::without_code(Tone::Good, "All money is accounted for"),
        (true, false) => Badge::without_code(Tone::Waiting, "Being worked out"),
        (false, _) => Badge::without_code(Tone::Bad, "Some money is not accounted for"),
    };
    findings.extend(
        (!is_current).then(|| ("A new file is being worked in. Look again in a few seconds.".to_owned(), None)),
    );
    let may_tick =
        visitor.may(Permission::Decide) && !matches!(chosen.state, Some(TieState::Explained | TieState::Matched));
    let tabs = [
        ("Open", None),
        ("In transit", Some(TieState::Due)),
        ("Explained", Some(TieState::Explained)),
        ("Matched", Some(TieState::Matched)),
    ];

    Ok(TiesPage {
        feed: chosen.feed.clone().unwrap_or_default(),
        feeds: present::choices(feeds),
        is_limited: !actor.sees_all_feeds(),
        verdict,
        findings,
        money: by_age(&open, today)?,
        offers: fee_offers(visitor, feed).await?,
        fees: fees(visitor, feed).await?,
        tabs: tabs.map(|(label, state)| (label, chosen.href(state), state == chosen.state)).to_vec(),
        lines: found.iter().map(|found| line(visitor, found, may_tick.then_some(typed))).collect(),
        pager: offset.pager(uri, has_more),
        action: may_tick.then(|| uri.to_string()),
        comment: typed.comment.clone(),

        error: None,
    })
}

fn by_age(open: &[OpenDay], today: NaiveDate) -> Result<Grid> {
    let row = |currency: &String| {
        let cell = |is_wanted: &dyn Fn(bool, i64) -> bool| {
            let days = open.iter().filter(|day| {
                day.currency == *currency && is_wanted(day.state.is_broken(), (today - day.business_date).num_days())
            });
            let sum = days.map(|day| day.amount).try_fold(Amount::ZERO, Amount::plus)?;
            Result::<_>::Ok(if sum == Amount::ZERO {
                GridCell::text("–")
            } else {
                GridCell::money(present::amount(sum, currency))
            })
        };
        Ok(vec![
            cell(&|is_broken, _| is_broken)?,
            cell(&|is_broken, age| is_broken && age <= 7)?,
            cell(&|is_broken, age| is_broken && (8..=30).contains(&age))?,
            cell(&|is_broken, age| is_broken && age > 30)?,
            cell(&|is_broken, _| !is_broken)?,
        ])
    };
    Ok(Grid {
        heads: present::heads(
            &[],
            &["Not accounted for", "Up to 7 days old", "8 to 30 days", "Older", "In transit, not late"],
        ),
        rows: open.iter().map(|day| &day.currency).unique().sorted().map(row).collect::<Result<_>>()?,
    })
}

fn line(
    visitor: &Visitor,
    (Listed { item, explanation, .. }, nearby): &(Listed, Vec<Item>),
    typed: Option<&Explaining>,
) -> TieLine {
    let tick = |item: &Item| {
        typed.map(|typed| TieTick {
            id: item.id.clone(),
            label: item.sentence(),
            is_ticked: typed.items.contains(&item.id),
        })
    };
    let near = |row: &Item| {
        let money = |amount: Amount| in_words(grouped(amount), &row.currency);
        let found = row.found.unwrap_or_default();
        let difference = match found.minus(item.expected.unwrap_or_default()).unwrap_or_default() {
            by if by == Amount::ZERO => "the same amount".to_owned(),
            by => format!("{} {}", money(by.magnitude()), if by.is_negative() { "less" } else { "more" }),
        };
        let words = format!(
            "{} on {}, {difference}: {}",
            money(found),
            loadgate_app::format::day(row.business_date),
            row.other_text.as_deref().unwrap_or_default()
        );
        (tick(row), (words, Some(tie_lines::row_href(row))))
    };
    let mut line = TieLine {
        tick: tick(item),
        nearby: nearby.iter().map(near).collect(),
        ..tie_lines::line(&visitor.names, item)
    };
    line.notes.extend(item.explanation_id.zip(explanation.as_ref()).map(|(id, said)| {
        (
            format!("Explanation {id}, by {} on {}: “{}”", said.user, visitor.moment(said.at), said.comment),
            said.answer_id.map(paths::answer),
        )
    }));
    line
}
