//! Money, times and fingerprints.

use chrono::{DateTime, SecondsFormat, Utc};
use leptos::prelude::*;

use crate::format::{grouped, moment, signed};
use crate::islands::CopyButton;

/// One canonical amount for each currency. A feed without a currency has `None`.
#[derive(Clone, Debug, Default)]
pub struct Money(pub Vec<(String, Option<String>)>);

impl Money {
    /// On one line, each amount with its sign.
    pub fn as_change(&self) -> String {
        let each = |(amount, currency): &(String, Option<String>)| {
            [signed(amount)].into_iter().chain(currency.clone()).collect::<Vec<_>>().join(" ")
        };
        self.0.iter().map(each).collect::<Vec<_>>().join(", ")
    }
}

#[component]
pub fn MoneyLines(money: Money, #[prop(optional)] is_change: bool) -> impl IntoView {
    if money.0.is_empty() {
        return "–".into_any();
    }
    let lines = money.0.into_iter().map(|(amount, currency)| {
        let amount = if is_change { signed(&amount) } else { grouped(amount) };
        view! { <span class="money">{amount}{currency.map(|currency| view! { " "<small>{currency}</small> })}</span> }
    });
    lines.collect_view().into_any()
}

/// A sum that may be shown: that of one feed, or of one group.
pub struct Headline {
    /// A group, or a feed.
    pub name: String,
    /// Such as ", at the close".
    pub suffix: String,
    pub href: String,
    pub money: Money,
    /// Those that it adds up.
    pub feeds: Vec<String>,
}

#[component]
pub fn Headlines(all: Vec<Headline>) -> impl IntoView {
    let figure = |Headline { name, suffix, href, money, feeds }| {
        let titles: Vec<String> = feeds.iter().map(|feed| super::feed_title(feed)).collect();
        let note = (!titles.is_empty()).then(|| titles.join(", "));
        view! {
            <div>
                <dt><a href=href>{super::feed_title(&name) + &suffix}</a></dt>
                <dd><MoneyLines money />{note.map(|note| view! { <p class="note">{note}</p> })}</dd>
            </div>
        }
    };
    (!all.is_empty()).then(|| view! { <dl class="figures">{all.into_iter().map(figure).collect_view()}</dl> })
}

#[component]
pub fn Moment(at: DateTime<Utc>) -> impl IntoView {
    let exact = at.to_rfc3339_opts(SecondsFormat::Secs, true);
    view! { <time datetime=exact.clone() title=exact>{moment(at, super::reader().zone)}</time> }
}

#[component]
pub fn Fingerprint(hash: String, what: &'static str) -> impl IntoView {
    view! { <code class="hash">{hash.clone()}</code>" "<CopyButton text=hash what=what.to_owned() /> }
}
