//! Figures by day, with the table behind them.

use chrono::NaiveDate;
use leptos::prelude::*;

use super::Table;
use crate::format::{day, grouped};

const HEIGHT: f64 = 100.0;
const STEP: f64 = 10.0;
const DAYS_A_TICK: usize = 7;

pub struct Bar {
    pub date: NaiveDate,

    /// Canonical. `None` where nothing counts, which is not zero.
    pub amount: Option<String>,
    pub href: String,

    pub is_in_doubt: bool,
}

#[component]
pub fn Chart(bars: Vec<Bar>, unit: String) -> impl IntoView {
    // Floats only place the bars. Every figure that is shown is the exact text.
    let size = |bar: &Bar| bar.amount.as_ref().and_then(|amount| amount.parse::<f64>().ok()).unwrap_or(0.0);
    let (low, high) = bars.iter().map(size).fold((0.0, 0.0), |(low, high), size| (size.min(low), size.max(high)));
    let place = move |size: f64| if high > low { (high - size) / (high - low) * HEIGHT } else { HEIGHT };
    let said = |bar: &Bar| {
        let figure =
            bar.amount.as_ref().map_or("Nothing counts".to_owned(), |amount| format!("{} {unit}", grouped(amount)));
        figure + if bar.is_in_doubt { ", in doubt" } else { "" }
    };
    let exact =
        |wanted: f64| bars.iter().find(|bar| wanted != 0.0 && size(bar) == wanted).and_then(|bar| bar.amount.as_ref());
    let [top, bottom] = [high, low].map(|end| exact(end).map_or_else(|| "0".to_owned(), grouped));
    let dates = bars.chunks(DAYS_A_TICK).map(|week| view! { <small>{day(week[0].date)}</small> }).collect_view();
    let legend =
        bars.iter().any(|bar| bar.is_in_doubt).then(|| view! { <p class="note">"? marks a day in doubt."</p> });
    let shapes = bars.iter().zip(0..).map(|(bar, index)| {
        let left = f64::from(index) * STEP;
        let top = place(size(bar).max(0.0));
        let bottom = place(size(bar).min(0.0));
        view! {
            <rect class="bar" class:doubted=bar.is_in_doubt x={left + 1.5} y=top width={STEP - 3.0} height={bottom - top} />
        }
    });
    let links = bars
        .iter()
        .map(|bar| {
            view! {
                <a href=bar.href.clone() tabindex="-1">
                    {bar.is_in_doubt.then_some("?")}<span class="tip">{format!("{}: {}", day(bar.date), said(bar))}</span>
                </a>
            }
        })
        .collect_view();
    let rows = bars
        .iter()
        .rev()
        .map(|bar| {
            view! {
                <tr><td><a href=bar.href.clone()>{day(bar.date)}</a></td><td class="number">{said(bar)}</td></tr>
            }
        })
        .collect_view();
    let width = bars.len() as f64 * STEP;
    view! {
        <div class="plot" aria-hidden="true">
            <div class="scale"><small>{top}" "{unit.clone()}</small><small>{bottom}</small></div>
            <div class="chart">
                <svg viewBox=format!("0 0 {width} {HEIGHT}") preserveAspectRatio="none">
                    {shapes.collect_view()}
                    <line x1="0" x2=width y1=place(0.0) y2=place(0.0) />
                </svg>
                <div class="bar-links">{links}</div>
            </div>
            <div class="axis">{dates}</div>
        </div>
        {legend}
        <details>
            <summary>"The figures behind the chart"</summary>
            <Table label="Figures by day" heads=&["Day", "Amount"] numbers={1..2} is_plain=true>
                {rows}
            </Table>
        </details>
    }
}
