//! Counted totals by day, with the table behind them.

use leptos::prelude::*;

use super::Table;
use crate::format::grouped;

const HEIGHT: f64 = 100.0;
const STEP: f64 = 10.0;

pub struct Bar {
    pub date: String,
    /// Canonical. `None` where nothing counts, which is not zero.
    pub amount: Option<String>,
    pub href: String,
    pub is_chosen: bool,
}

#[component]
pub fn Chart(bars: Vec<Bar>, unit: String) -> impl IntoView {
    // Floats only place the bars. Every figure that is shown is the exact text.
    let size = |bar: &Bar| bar.amount.as_ref().and_then(|amount| amount.parse::<f64>().ok()).unwrap_or(0.0);
    let (low, high) = bars.iter().map(size).fold((0.0, 0.0), |(low, high), size| (size.min(low), size.max(high)));
    let place = move |size: f64| if high > low { (high - size) / (high - low) * HEIGHT } else { HEIGHT };
    let said = |bar: &Bar| {
        bar.amount.as_ref().map_or_else(|| "Nothing counts".to_owned(), |amount| format!("{} {unit}", grouped(amount)))
    };
    let largest = bars
        .iter()
        .max_by(|one, other| size(one).abs().total_cmp(&size(other).abs()))
        .map(|bar| format!("Largest: {}", said(bar)));
    let shapes = bars.iter().zip(0..).map(|(bar, index)| {
        let (left, top, bottom) = (f64::from(index) * STEP, place(size(bar).max(0.0)), place(size(bar).min(0.0)));
        view! {
            <g>
                <rect class="track" class:chosen=bar.is_chosen x=left y="0" width=STEP height=HEIGHT />
                <rect class="bar" x={left + 1.5} y=top width={STEP - 3.0} height={bottom - top} />
            </g>
        }
    });
    let links = bars
        .iter()
        .map(|bar| view! { <a href=bar.href.clone() tabindex="-1" title=format!("{}: {}", bar.date, said(bar))></a> })
        .collect_view();
    let rows = bars
        .iter()
        .rev()
        .map(|bar| {
            view! {
                <tr><td><a href=bar.href.clone()>{bar.date.clone()}</a></td><td class="number">{said(bar)}</td></tr>
            }
        })
        .collect_view();
    let (width, ends) =
        (bars.len() as f64 * STEP, [bars.first(), bars.last()].map(|bar| bar.map(|bar| bar.date.clone())));
    let [first, last] = ends;
    view! {
        <div class="chart" aria-hidden="true">
            <svg viewBox=format!("0 0 {width} {HEIGHT}") preserveAspectRatio="none">
                {shapes.collect_view()}
                <line x1="0" x2=width y1=place(0.0) y2=place(0.0) />
            </svg>
            <div class="days">{links}</div>
        </div>
        <div class="axis"><small>{first}</small><small>{largest}</small><small>{last}</small></div>
        <details>
            <summary>"The figures behind the chart"</summary>
            <Table label="Counted totals by day" heads=&["Business date", "Counted"] numbers={1..2} is_plain=true>
                {rows}
            </Table>
        </details>
    }
}
