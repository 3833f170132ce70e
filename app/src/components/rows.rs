//! A file's rows, and its problems.

use leptos::prelude::*;

use super::{Money, MoneyLines, Scroll, Table};
use crate::format::{counted, grouped};

#[derive(Clone, Debug)]
pub struct Rows {
    pub columns: Vec<RowsColumn>,
    pub lines: Vec<RowLine>,
}

#[derive(Clone, Debug)]
pub struct RowsColumn {
    pub name: String,
    pub is_number: bool,
}

#[derive(Clone, Debug)]
pub struct RowLine {
    pub line: i64,
    pub cells: Vec<String>,
}

/// A box in each row, by which a form elsewhere on the page leaves its line out.
#[derive(Clone, Debug)]
pub struct Boxes {
    pub form: &'static str,
    pub name: &'static str,
    pub ticked: Vec<i64>,
}

impl Boxes {
    pub(super) fn head() -> impl IntoView {
        view! { <th class="box">"Leave out"</th> }
    }

    pub(super) fn cell(&self, line: Option<i64>) -> impl IntoView + use<> {
        let input = line.map(|line| {
            let label = format!("Leave out line {line}");
            let is_ticked = self.ticked.contains(&line);
            view! { <input type="checkbox" form=self.form name=self.name value=line checked=is_ticked aria-label=label /> }
        });
        view! { <td class="box">{input}</td> }
    }
}

pub(super) fn heads(columns: Vec<RowsColumn>) -> impl IntoView {
    columns.into_iter().map(|column| view! { <th class:number=column.is_number>{column.name}</th> }).collect_view()
}

#[component]
pub fn RowsTable(label: &'static str, rows: Rows, #[prop(optional_no_strip)] boxes: Option<Boxes>) -> impl IntoView {
    let Rows { columns, lines } = rows;
    let body = lines.into_iter().map(|RowLine { line, cells }| {
        let cells = cells
            .into_iter()
            .zip(&columns)
            .map(|(cell, column)| view! { <td class:number=column.is_number>{cell}</td> });
        view! {
            <tr>
                {boxes.as_ref().map(|boxes| boxes.cell(Some(line)))}
                <td class="number line">{grouped(line)}</td>
                {cells.collect_view()}
            </tr>
        }
    });
    let body = body.collect_view();
    let heads = heads(columns);
    view! {
        <Scroll label>
            <table class="rows">
                <thead><tr>{boxes.map(|_| Boxes::head())}<th class="number line">"Line"</th>{heads}</tr></thead>
                <tbody>{body}</tbody>
            </table>
        </Scroll>
    }
}

#[derive(Clone, Debug)]
pub struct FileProblem {
    pub part: Option<String>,
    pub line: Option<u64>,
    pub column: Option<String>,
    pub message: String,
}

#[component]
pub fn ProblemTable(problems: Vec<FileProblem>, total: i64) -> impl IntoView {
    let unlisted = total - problems.len() as i64;
    let lines = problems.into_iter().map(|problem| {
        view! {
            <tr>
                <td class="number line">
                    {problem.line.map_or_else(|| "–".to_owned(), grouped)}{problem.part.map(|part| view! {
                        <small>{part}</small>
                    })}
                </td>
                <td>{problem.column.unwrap_or_else(|| "–".to_owned())}</td>
                <td class="prose">{super::prose(problem.message)}</td>
            </tr>
        }
    });
    let lines = lines.collect_view();
    view! {
        <h2>{counted(total, "problem")}</h2>
        <Scroll label="Problems">
            <table>
                <thead>
                    <tr>
                        <th class="number line">"Line"</th><th>"Column"</th><th>"What is wrong, and the way out"</th>
                    </tr>
                </thead>
                <tbody>{lines}</tbody>
            </table>
        </Scroll>
        {(unlisted > 0).then(|| view! { <p class="note">{format!("{} more are not listed.", grouped(unlisted))}</p> })}
    }
}

#[derive(Clone, Debug, Default)]
pub struct SkippedRows {
    pub count: i64,
    pub money: Money,
    pub lines: Vec<SkippedLine>,
}

#[derive(Clone, Debug)]
pub struct SkippedLine {
    pub part: Option<String>,
    pub line: u64,
    pub money: Money,
    pub why: String,
}

#[component]
pub fn SkippedTable(skipped: SkippedRows) -> impl IntoView {
    let SkippedRows { count, money, lines } = skipped;
    let has_money = !money.0.is_empty();
    let unlisted = count - lines.len() as i64;
    let lines = lines.into_iter().map(|SkippedLine { part, line, money, why }| {
        view! {
            <tr>
                <td class="number line">{grouped(line)}<small>{part}</small></td>
                <td class="number"><MoneyLines money /></td>
                <td class="prose">{super::prose(why)}</td>
            </tr>
        }
    });
    let lines = lines.collect_view();
    (count > 0).then(|| {
        view! {
            <details class="notice" open=has_money>
                <summary>
                    {format!("The feed leaves out {}.", counted(count, "row"))}
                    {has_money.then(|| view! { <strong><MoneyLines money /></strong> })}
                </summary>
                <div class="capped">
                    <Table label="Skipped rows" heads=&["Line", "Amount", "Why"] numbers={0..2} is_plain=true>
                        {lines}
                    </Table>
                </div>
                {(unlisted > 0).then(|| view! {
                    <p class="note">{format!("Not listed: {}.", counted(unlisted, "row"))}</p>
                })}
            </details>
        }
    })
}
