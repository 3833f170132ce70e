//! A table whose columns are known only when it is asked for, and lists of links and of boxes to tick.

use leptos::prelude::*;

use super::{Choice, Money, MoneyLines, Scroll, prose};

#[derive(Default)]
pub struct Grid {
    /// Each with whether it stands to the right.
    pub heads: Vec<(String, bool)>,
    pub rows: Vec<Vec<GridCell>>,
}

#[derive(Default)]
pub struct GridCell {
    pub text: String,
    /// The text is Loadgate's own, and no cell of a file.
    pub is_prose: bool,
    /// In place of the text.
    pub money: Option<Money>,
    pub is_change: bool,
    /// Of the cells above it.
    pub is_sum: bool,
    pub href: Option<String>,
    /// Smaller, below it.
    pub notes: Vec<Said>,
}

/// A sentence, and perhaps where it leads.
pub type Said = (String, Option<String>);

impl GridCell {
    pub fn text(text: impl ToString) -> Self {
        Self { text: text.to_string(), ..Self::default() }
    }

    pub fn sentence(text: impl ToString) -> Self {
        Self { is_prose: true, ..Self::text(text) }
    }

    pub fn money(money: Money) -> Self {
        Self { money: Some(money), ..Self::default() }
    }

    pub fn to(self, href: String) -> Self {
        Self { href: Some(href), ..self }
    }

    pub fn noting(mut self, notes: impl IntoIterator<Item = Said>) -> Self {
        self.notes.extend(notes);
        self
    }
}

pub fn linked(content: impl IntoView + 'static, href: Option<String>) -> AnyView {
    match href {
        Some(href) => view! { <a href=href>{content}</a> }.into_any(),
        None => content.into_any(),
    }
}

pub fn small_notes(notes: Vec<Said>) -> impl IntoView {
    notes.into_iter().map(|(said, href)| view! { <small>{linked(prose(said), href)}</small> }).collect_view()
}

#[component]
pub fn GridTable(label: &'static str, grid: Grid) -> impl IntoView {
    let Grid { heads, rows } = grid;
    let cell = |(cell, (head, is_number)): (GridCell, &(String, bool))| {
        let GridCell { text, is_prose, money, is_change, is_sum, href, notes } = cell;
        let content = match money {
            Some(money) => view! { <MoneyLines money is_change /> }.into_any(),
            None if is_prose => prose(text),
            None => text.into_any(),
        };
        let content = if is_sum { view! { <strong>{content}</strong> }.into_any() } else { content };
        let has_notes = !notes.is_empty();
        let notes = small_notes(notes);
        view! {
            <td data-label=head.clone() class=if *is_number { "number" } else if has_notes { "name wide" } else { "name" }>
                {linked(content, href)}{notes}
            </td>
        }
    };
    let rows = rows
        .into_iter()
        .map(|row| view! { <tr>{row.into_iter().zip(&heads).map(cell).collect_view()}</tr> })
        .collect_view();
    let heads =
        heads.into_iter().map(|(head, is_number)| view! { <th class:number=is_number>{head}</th> }).collect_view();
    view! { <Scroll label><table class="cards"><thead><tr>{heads}</tr></thead><tbody>{rows}</tbody></table></Scroll> }
}

#[component]
pub fn Sentences(all: Vec<Said>) -> impl IntoView {
    all.into_iter().map(|(said, href)| view! { <p class="sentence">{linked(prose(said), href)}</p> }).collect_view()
}

#[component]
pub fn Ticks(name: &'static str, legend: &'static str, all: Vec<Choice>, ticked: Vec<String>) -> impl IntoView {
    (!all.is_empty()).then(|| {
        let boxes = all
            .into_iter()
            .map(|choice| {
                let Choice { value, label } = choice.in_field(name);
                view! {
                    <label class="tick">
                        <input type="checkbox" name=name value=value.clone() checked=ticked.contains(&value) />{label}
                    </label>
                }
            })
            .collect_view();
        view! { <fieldset class="ticks"><legend>{legend}</legend>{boxes}</fieldset> }
    })
}
