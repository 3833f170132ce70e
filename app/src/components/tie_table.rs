//! Payouts beside their rows in the other feed.

use leptos::prelude::*;

use super::figures::{Money, MoneyLines};
use super::grid::Said;
use super::grid::linked;
use super::layout::Table;
use super::status::{Badge, StatusBadge};

pub struct TieLine {
    /// For an item that can be ticked.
    pub tick: Option<TieTick>,
    pub state: Badge,
    pub notes: Vec<Said>,
    pub payout: Option<TieSide>,
    pub row: Option<TieSide>,
    /// Unclaimed rows that may be its own.
    pub nearby: Vec<(Option<TieTick>, Said)>,
}

pub struct TieTick {
    pub id: String,
    pub label: String,
    pub is_ticked: bool,
}

pub struct TieSide {
    pub money: Money,
    pub href: String,
    pub detail: String,
}

#[component]
pub fn TieTable(lines: Vec<TieLine>) -> impl IntoView {
    let tick = |TieTick { id, label, is_ticked }: TieTick| {
        view! { <input type="checkbox" name="item" value=id checked=is_ticked aria-label=label /> }
    };
    let side = |side: Option<TieSide>| match side {
        Some(TieSide { money, href, detail }) => {
            view! { <a href=href><MoneyLines money /></a><small>{detail}</small> }.into_any()
        }
        None => "–".into_any(),
    };

    let lines = lines.into_iter().map(|line| {
        let notes = super::small_notes(line.notes);
        let heading = (!line.nearby.is_empty()).then(|| view! { <small>"Unclaimed rows nearby:"</small> });
        let nearby = line
            .nearby
            .into_iter()
            .map(|(own, (words, href))| view! { <div class="tie-choice">{own.map(tick)}{linked(words, href)}</div> });
        view! {
            <tr>
                <td class="title">
                    <div class="tie-choice">{line.tick.map(tick)}<StatusBadge badge=line.state /></div>
                    {notes}{heading}{nearby.collect_view()}
                </td>
                <td data-label="Paid out" class="number tie-side"><div>{side(line.payout)}</div></td>
                <td data-label="Received" class="number tie-side"><div>{side(line.row)}</div></td>
            </tr>
        }
    });
    let lines = lines.collect_view();
    view! { <Table label="Payouts and rows" heads=&["State", "Paid out", "Received"] numbers={1..3}>{lines}</Table> }
}
