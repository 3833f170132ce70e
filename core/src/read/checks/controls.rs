//! Rows that state what the data must add up to.

use std::collections::BTreeMap;

use crate::feed::{CellRef, Control, ControlKind};
use crate::read::cut::layout::{Layout, Test};
use crate::read::cut::record::Record;
use crate::read::problem::Problem;
use crate::read::shape::StatedBalance;
use crate::read::values::typed::{is_dash, number};
use crate::value::number::NumberError;
use crate::{Amount, ColumnRole, Feed, Inexact, Reason, Totals, counted, listed};

/// Rows and money, per currency.
#[derive(Clone, Debug, Default)]
pub struct Tally {
    pub totals: Totals,
    pub rows: BTreeMap<String, u64>,
}

impl Tally {
    pub(in crate::read) fn add(&mut self, currency: &str, amount: Amount) -> Result<(), Problem> {
        match self.rows.get_mut(currency) {
            Some(rows) => *rows += 1,
            None => drop(self.rows.insert(currency.to_owned(), 1)),
        }
        self.totals.add(currency, amount).map_err(|Inexact| {
            let complaint =
                "takes the total past 28 digits, which cannot be held exactly. Check the amounts and their decimals";
            Problem::bad_value(&amount.to_string(), complaint)
        })
    }

    pub fn row_count(&self) -> u64 {
        self.rows.values().sum()
    }
}

/// What one part's control row says, for one currency or for all.
struct Statement {
    part: usize,
    line: u64,
    currency: Option<String>,
    figure: Amount,
}

/// One control's statements. Each part's add up, so a trailer may stand in every part or only in the last.
pub(in crate::read) struct Check<'f> {
    feed: &'f Feed,
    control: &'f Control,
    statements: Vec<Statement>,
    has_balance: bool,
}

impl<'f> Check<'f> {
    pub fn new(feed: &'f Feed, control: &'f Control) -> Self {
        Self { feed, control, statements: Vec::new(), has_balance: false }
    }

    pub fn test(&self, layout: &Layout) -> Test<'f> {
        layout.stated_test(&self.control.row)
    }

    /// A balance is returned, since whose it is can be told only at the file's end.
    pub fn note(&mut self, part: usize, layout: &Layout, record: &Record) -> Result<Option<StatedBalance>, Problem> {
        let mut figure = self.figure(&self.control.from, layout, record)?;
        if let Some(less) = &self.control.less {
            figure = figure.minus(self.figure(less, layout, record)?.magnitude())?;
        }
        let currency = self.control.currency_from.as_ref();
        let currency = currency.map(|from| record.cell(layout.stated_index_of(from)).text.to_ascii_uppercase());
        if self.control.check.is_balance() {
            self.has_balance = true;
            let kind = self.control.check;
            let line = record.line;
            return Ok(Some(StatedBalance {
                kind,
                part,
                line,
                figure,
                currency,
                under_vendor: None,
                under_currency: None,
            }));
        }
        let mut rivals = self.statements.iter().take_while(|_| self.control.check != ControlKind::Subtotals);
        match rivals.find(|earlier| earlier.part == part && earlier.currency == currency) {
            None => self.statements.push(Statement { part, line: record.line, currency, figure }),
            Some(earlier) if earlier.figure == figure => {}
            Some(earlier) => {
                return Err(mismatch(format!(
                    "This control row says {}, but the one on line {} says {}. Send one report per file, set \
                     `currency_from` if there is a row per currency, or `check = \"subtotals\"` if they add up.",
                    self.shown(figure),
                    earlier.line,
                    self.shown(earlier.figure)
                )));
            }
        }
        Ok(None)
    }

    fn figure(&self, from: &CellRef, layout: &Layout, record: &Record) -> Result<Amount, Problem> {
        let cell = record.cell(layout.stated_index_of(from));
        if self.control.less.is_some() && (cell.text.is_empty() || is_dash(cell.text)) {
            return Ok(Amount::ZERO);
        }
        let written = number(cell, &self.feed.file).map_err(|mut problem| {
            problem.message = format!("In the control row, at {from}: {}", problem.message);
            problem
        })?;
        let implied_decimals = self.feed.column_with(ColumnRole::Amount).map_or(0, |column| column.implied_decimals);
        let figure = match self.control.check {
            ControlKind::Rows => {
                written.integer().and_then(|rows| Amount::new(rows.into(), 0).map_err(NumberError::from))
            }
            _ => written.amount(implied_decimals),
        };
        figure.map_err(|error| Problem::bad_value(cell.text, error))
    }

    pub fn states_total(&self) -> bool {
        self.control.check.is_total() && !self.statements.is_empty()
    }

    /// A stated count may take in the `left_out_rows`, such as declined payments.
    pub fn against(&self, data: &Tally, left_out_rows: u64) -> Vec<Problem> {
        let Some(first) = self.statements.first() else {
            let message = format!(
                "The control row, where {}, is missing, so the file may be cut short. Send it again whole, or mark \
                 the control `optional = true`.",
                self.control.row
            );
            let has_nothing_to_state = self.control.check == ControlKind::Subtotals
                && data.totals.iter().all(|(_, total)| total == Amount::ZERO);
            return Vec::from_iter(
                (!self.control.optional && !self.has_balance && !has_nothing_to_state).then(|| mismatch(message)),
            );
        };
        if self.control.currency_from.is_some() {
            let stated = self.statements.iter().filter_map(|statement| statement.currency.as_ref());
            let currencies: std::collections::BTreeSet<&String> = stated.chain(data.rows.keys()).collect();
            return currencies.into_iter().filter_map(|currency| self.compare(data, Some(currency), 0)).collect();
        }
        if self.control.check.is_total() && data.rows.len() > 1 {
            let message = format!(
                "One control total cannot cover {}: currencies are never summed. Set the control's `currency_from`.",
                listed(data.rows.keys())
            );
            return vec![mismatch(message).at_line(first.line)];
        }
        Vec::from_iter(self.compare(data, None, left_out_rows))
    }

    fn compare(&self, data: &Tally, currency: Option<&String>, left_out_rows: u64) -> Option<Problem> {
        let statements = || self.statements.iter().filter(|statement| statement.currency.as_ref() == currency);
        let stated = statements().try_fold(Amount::ZERO, |sum, statement| sum.plus(statement.figure));
        let rows = currency.map_or(data.row_count(), |currency| data.rows.get(currency).copied().unwrap_or(0));
        let code = currency.or(data.rows.keys().next()).map_or("", String::as_str);
        let (stated, actual) = match self.control.check {
            ControlKind::Rows
                if stated == Amount::new((rows + left_out_rows).into(), 0) && statements().next().is_some() =>
            {
                return None;
            }
            ControlKind::Rows => (stated, Amount::new(rows.into(), 0)),
            _ => (stated.map(|stated| self.feed.in_currency(stated, code)), Ok(data.totals.of(code))),
        };
        let line = statements().next().map(|statement| statement.line);
        if (line.is_some() || self.control.check == ControlKind::Subtotals) && stated == actual {
            return None;
        }
        let shown =
            |figure: Result<Amount, Inexact>| figure.map_or("too much to hold".to_owned(), |figure| self.shown(figure));
        let scope = currency.map_or_else(String::new, |currency| format!(" for {}", crate::wording::quoted(currency)));
        let claim = match line {
            Some(_) => format!("The control row{scope} says {}", shown(stated)),
            None => format!("There is no control row{scope}"),
        };
        let message = format!(
            "{claim}, but the data comes to {}. Rows are missing, doubled or changed: ask for the file again, or \
             check the feed's `keep`, `skip` and signs.",
            shown(actual)
        );
        Some(Problem { line, ..mismatch(message) })
    }

    fn shown(&self, figure: Amount) -> String {
        match self.control.check {
            ControlKind::Rows => counted(figure.to_string().trim_end_matches(".00"), "row"),
            _ => figure.to_string(),
        }
    }
}

fn mismatch(message: String) -> Problem {
    Problem::new(Reason::ControlMismatch, message)
}
