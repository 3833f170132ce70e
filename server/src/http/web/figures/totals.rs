use super::headlines;
use axum::http::{StatusCode, Uri};
use chrono::{Days, Months, NaiveDate};
use itertools::Itertools;
use loadgate_app::components::{Grid, GridCell, Said};
use loadgate_app::format::{counted, grouped};
use loadgate_app::names::Names;
use loadgate_app::pages::figures::totals::{ShownTotals, TotalsPage};
use loadgate_app::paths;
use loadgate_core::totals::{Compare, DAY, Line, MONTH, Question, VENDOR};
use loadgate_core::{Amount, Permission};
use loadgate_gate::figures::search::RowFilter;
use loadgate_gate::figures::totals::TotalsAnswer;

use crate::http::download;
use crate::http::params::Params;
use crate::http::problem::Reply;
use crate::http::totals_query::TotalsQuery;
use crate::http::web::open::past;
use crate::http::web::present;
use crate::http::web::present::{RowOffset, with_query};
use crate::http::web::visitor::{Visitor, form_error};

const TOLD_DOUBTS: usize = 4;
const SHOWN_LINES: usize = 500;

pub async fn show(visitor: Visitor, uri: Uri, mut query: TotalsQuery, Params(offset): Params<RowOffset>) -> Reply {
    let Visitor { actor, service, .. } = &visitor;
    let usual = present::last_month(visitor.today().await?);
    actor.require_role(Permission::Read)?;
    if query.0.is_empty() {
        query.0.push(("by".to_owned(), VENDOR.to_owned()));
    }
    let mut question =
        query.question(Some(usual), None).unwrap_or(Question { from: usual.0, to: usual.1, ..Question::default() });
    let answer = async {
        let as_of = match query.one("as_of") {
            Some(text) => Some(Compare::AsOf(past::moment(&visitor, text).await?)),
            None => None,
        };
        question = query.question(Some(usual), as_of)?;
        service.totals(actor, &question).await
    };
    let (status, shown, error) = match (answer.await, query.one("format").and_then(|format| format.parse().ok())) {
        (Ok(_), Some(format)) => {
            return Ok(service.export_totals(actor, &question, format).await.map(download::export)?);
        }
        (Ok(answer), None) => {
            (StatusCode::OK, Some(shown(&visitor.names, &question, &answer, &query, (&uri, offset))), None)
        }
        (Err(error), _) => form_error(error, None).map(|(status, error)| (status, None, Some(error)))?,
    };
    let columns = service.totals_columns(actor, &question.feeds).await?;
    let groupings = [VENDOR, DAY, MONTH]
        .map(str::to_owned)
        .into_iter()
        .chain(columns.texts)
        .filter(|name| name != "currency" && name != "feed");
    let typed = |name: &str| query.one(name).unwrap_or_default().to_owned();
    let page = TotalsPage {
        from: question.from.to_string(),
        to: question.to.to_string(),
        feeds: [service.feed_names(actor).await?, question.feeds],
        by: [groupings.unique().collect(), question.by],
        sums: [columns.decimals, question.sums],
        compare: typed("compare"),
        as_of: typed("as_of"),
        zone: visitor.zone.name(),
        shown,
        error,
    };
    visitor.show_as(status, page).await
}

fn shown(
    names: &Names,
    question: &Question,
    answer: &TotalsAnswer,
    query: &TotalsQuery,
    (uri, offset): (&Uri, RowOffset),
) -> ShownTotals {
    let mut doubts: Vec<Said> = answer.doubts.iter().take(TOLD_DOUBTS).map(present::blocker).collect();
    if let untold @ 1.. = answer.doubts.len() - doubts.len() {
        let checklist = with_query(paths::CLOSE, &[("from", question.from), ("to", question.to)]);
        doubts.push((format!("And {}.", counted(untold as i64, "further item")), Some(checklist)));
    }
    let by = question.by.iter().map(|name| match name.as_str() {
        VENDOR => "Vendor",
        DAY => "Day",
        MONTH => "Month",
        column => column,
    });
    let texts: Vec<&str> = ["Feed"].into_iter().chain(by).collect();
    let compared = match question.compare {
        None => &[][..],
        Some(Compare::PeriodBefore) => &["The period before", "Difference"],
        Some(_) => &["Then", "Difference"],
    };
    let figures: Vec<&str> = ["Rows", "Amount"]
        .into_iter()
        .chain(question.sums.iter().map(String::as_str))
        .chain(compared.iter().copied())
        .collect();
    let first = offset.offset as usize;
    let after = offset.offset as usize + SHOWN_LINES;
    let download =
        |format: &str| with_query(paths::TOTALS, &[&query.0[..], &[("format".to_owned(), format.to_owned())]].concat());
    let rows = with_subtotals(answer);
    ShownTotals {
        totals: headlines::of(
            &answer.sums,
            "",
            &headlines::counted(&question.feeds, (question.from, question.to), None),
        ),
        grid: Grid {
            heads: present::heads(&texts, &figures),
            rows: rows.iter().skip(first).take(SHOWN_LINES).map(|line| row(names, question, line)).collect(),
        },
        pager: present::pager(uri, "offset", (after < rows.len()).then_some(after as i64)),
        downloads: vec![("Download the workbook", download("xlsx")), ("Download as CSV", download("csv"))],
        doubts,
    }
}

/// After each feed's lines, where it has several in one currency.
fn with_subtotals(answer: &TotalsAnswer) -> Vec<&Line> {
    let of_feed = |lines: &'_ [Line]| {
        let is_a_sum = |sum: &&Line| {
            lines.iter().filter(|line| (&line.feed, &line.currency) == (&sum.feed, &sum.currency)).count() > 1
        };
        answer.subtotals.iter().filter(is_a_sum).collect_vec()
    };
    answer
        .items
        .chunk_by(|one, other| one.feed == other.feed)
        .flat_map(|lines| lines.iter().chain(of_feed(lines)))
        .collect()
}

fn row(names: &Names, question: &Question, line: &Line) -> Vec<GridCell> {
    let money = |amount| GridCell::money(present::amount(amount, &line.currency));
    let filter = rows_of(question, line);
    let rows = with_query(paths::SEARCH, &filter);
    let by = question.by.iter().map(|name| match line.by.get(name).map(Option::as_deref) {
        None => GridCell::text("All"),
        Some(Some(vendor)) if name == VENDOR => GridCell::text(names.vendor(&line.feed, vendor)),
        Some(Some(day)) if name == DAY => GridCell::sentence(day),
        Some(text) => GridCell::text(text.unwrap_or("–")),
    });
    let marks = [
        (line.adjusted != Amount::ZERO).then(|| format!("with {} adjusted", grouped(line.adjusted))),
        line.is_in_doubt.then(|| "in doubt".to_owned()),
    ];
    let figures = [
        GridCell::text(grouped(line.row_count)),
        money(line.amount).to(rows.clone()).noting(marks.into_iter().flatten().map(|mark| (mark, None))),
    ];
    // A further column may be a quantity, or money in another currency.
    let sums = question.sums.iter().map(|name| {
        line.sums.get(name).map_or(GridCell::text("–"), |sum| GridCell::text(grouped(*sum)).to(rows.clone()))
    });
    let rows_then = match question.compare {
        Some(Compare::AsOf(moment)) => Some(RowFilter { as_of: Some(moment), ..filter }),
        _ if question.is_by_date() && !line.by.is_empty() => None,
        _ => {
            let (from, to) = question.period_before();
            Some(RowFilter { from: Some(from), to: Some(to), ..filter })
        }
    };
    let href = rows_then.map(|rows| with_query(paths::SEARCH, &rows));
    let compared = line.compared.iter().flat_map(|then| {
        let reviews = then.reviews.iter().map(|id| (format!("by review {id}"), Some(paths::review(id.0))));
        let causes = reviews.chain(then.has_new_files.then(|| ("by files that came since".to_owned(), None)));
        [
            GridCell { href: href.clone(), ..money(then.amount) },
            GridCell { is_change: true, ..money(then.difference) }.noting(causes),
        ]
    });
    let cells =
        [GridCell::text(names.feed(&line.feed))].into_iter().chain(by).chain(figures).chain(sums).chain(compared);
    cells.map(|cell| GridCell { is_sum: line.by.len() < question.by.len(), ..cell }).collect()
}

fn rows_of(question: &Question, line: &Line) -> RowFilter {
    let said = |name: &str| line.by.get(name).cloned().flatten();
    let day = said(DAY).and_then(|day| day.parse().ok()).map(|day| (day, day));
    let month = said(MONTH)
        .and_then(|month| format!("{month}-01").parse::<NaiveDate>().ok())
        .map(|first| (first, first + Months::new(1) - Days::new(1)));
    let (from, to) = day.or(month).unwrap_or((question.from, question.to));
    let cells: serde_json::Value = question.columns().map(|name| (name.clone(), said(name))).collect();
    RowFilter {
        feed: Some(line.feed.clone()),
        from: Some(from.max(question.from)),
        to: Some(to.min(question.to)),
        vendor: said(VENDOR),
        currency: Some(line.currency.clone()),
        cells: question.columns().find(|name| line.by.contains_key(*name)).map(|_| cells.to_string()),
        counted: true,
        ..RowFilter::default()
    }
}
