//! A source's last days, as small bars.

use leptos::prelude::*;

use crate::format::grouped;

const HEIGHT: f64 = 20.0;
const STEP: f64 = 6.0;

pub struct Trend {
    /// Canonical amounts in one currency, oldest first. `None` where nothing counts.
    pub days: Vec<Option<String>>,
    pub currency: String,
    pub href: String,
}

#[component]
pub fn TrendBars(trend: Trend) -> impl IntoView {
    let Trend { days, currency, href } = trend;
    // Floats only size the bars.
    let size = |amount: &String| amount.parse::<f64>().unwrap_or(0.0);
    let mut known: Vec<&String> = days.iter().flatten().collect();
    known.sort_by(|one, other| size(one).total_cmp(&size(other)));
    let range = known.first().zip(known.last()).map(|(low, high)| format!("{} to {}", grouped(low), grouped(high)));
    let label = format!("The last {} days: {} {currency}", days.len(), range.unwrap_or_default());
    let low = known.first().map_or(0.0, |amount| size(amount).min(0.0));
    let high = known.last().map_or(0.0, |amount| size(amount).max(0.0));
    let place = |size: f64| if high > low { (high - size) / (high - low) * HEIGHT } else { HEIGHT };
    let bars = days.iter().zip(0..).map(|(amount, index)| {
        let size = amount.as_ref().map_or(0.0, size);
        let top = place(size.max(0.0)).min(HEIGHT - 1.0);
        let height = (place(size.min(0.0)) - top).max(1.0);
        view! { <rect class:none=amount.is_none() x=f64::from(index) * STEP y=top width=STEP - 2.0 height=height /> }
    });
    let bars = bars.collect_view();
    view! {
        <a class="trend" href=href aria-label=label.clone() title=label>
            <svg viewBox=format!("0 0 {} {HEIGHT}", days.len() as f64 * STEP) aria-hidden="true">{bars}</svg>
        </a>
    }
}
