//! The rows that differ, with each changed cell marked.

use leptos::prelude::*;

use super::rows::{Boxes, heads};
use super::{Money, MoneyLines, RowsColumn, Scroll};
use crate::format::grouped;

pub struct DiffLine {
    /// `added`, `removed` or `changed`.
    pub kind: &'static str,
    /// `None` for a row of another file.
    pub line: Option<i64>,
    pub difference: Money,
    /// Each cell's text, and what it was if it has changed.
    pub cells: Vec<(String, Option<String>)>,
}

#[component]
pub fn DiffTable(columns: Vec<RowsColumn>, lines: Vec<DiffLine>, boxes: Option<Boxes>) -> impl IntoView {
    let body = lines.into_iter().map(|DiffLine { kind, line, difference, cells }| {
        let mark = match kind {
            "added" => "+ Added",
            "removed" => "− Removed",
            _ => "~ Changed",
        };
        let cells = cells.into_iter().zip(&columns).map(|((text, was), column)| {
            let or_blank = |text: String| if text.is_empty() { "(blank)".to_owned() } else { text };
            let cell = match was {
                Some(was) => view! { <del>{or_blank(was)}</del>" → "<ins>{or_blank(text)}</ins> }.into_any(),
                None => text.into_any(),
            };
            view! { <td class:number=column.is_number>{cell}</td> }
        });
        view! {
            <tr class=kind>
                {boxes.as_ref().map(|boxes| boxes.cell(line))}
                <th scope="row">{mark}</th>
                <td class="number"><MoneyLines money=difference is_change=true /></td>
                <td class="number line">{line.map_or_else(|| "–".to_owned(), grouped)}</td>
                {cells.collect_view()}
            </tr>
        }
    });
    let body = body.collect_view();
    let heads = heads(columns);
    view! {
        <Scroll label="Rows that differ">
            <table class="rows">
                <thead>
                    <tr>
                        {boxes.map(|_| Boxes::head())}
                        <th>"Change"</th><th class="number">"Difference"</th><th class="number line">"Line"</th>{heads}
                    </tr>
                </thead>
                <tbody>{body}</tbody>
            </table>
        </Scroll>
    }
}
