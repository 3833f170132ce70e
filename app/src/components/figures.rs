//! Money, times and fingerprints.

use chrono::{DateTime, SecondsFormat, Utc};
use leptos::prelude::*;

use crate::format::{grouped, moment, signed};
use crate::islands::CopyButton;

/// One canonical amount for each currency. A feed without a currency has `None`.
#[derive(Clone, Debug, Default)]
pub struct Money(pub Vec<(String, Option<String>)>);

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

#[component]
pub fn Moment(at: DateTime<Utc>) -> impl IntoView {
    let exact = at.to_rfc3339_opts(SecondsFormat::Secs, true);
    view! { <time datetime=exact.clone() title=exact>{moment(at, use_context().unwrap_or(chrono_tz::UTC))}</time> }
}

#[component]
pub fn Fingerprint(hash: String, what: &'static str) -> impl IntoView {
    view! { <code class="hash">{hash.clone()}</code>" "<CopyButton text=hash what=what.to_owned() /> }
}
