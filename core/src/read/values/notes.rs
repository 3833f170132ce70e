//! What a value means beside those of earlier rows. `cells` types each row alone, and leaves notes for this.

use super::currency_marks::{Mark, Unnamed};
use crate::feed::DoubtKind;
use crate::read::doubt::Doubt;
use crate::read::problem::Problem;
use crate::{Amount, Feed, quoted};

/// With its column's place in the feed.
pub(in crate::read) type Notes<'r> = Vec<(usize, Note<'r>)>;

pub(in crate::read) enum Note<'r> {
    Problem(Box<Problem>),
    /// The feed takes this as outgoing.
    Negated(Amount),
    /// An amount, and whether it says CR or DR, under a feed that does not say what the others are.
    Direction(&'r str, bool),
    /// Beside the amount of a feed that has no currency.
    Mark(Mark<'r>),
    /// Its day is that of an instant in UTC.
    UtcDay,
}

/// The amounts that the feed negates.
#[derive(Clone, Copy, Default)]
struct Outgoing {
    has_positive: bool,
    /// The first line with a minus, and the sum of all such amounts.
    negative: Option<(u64, Amount)>,
}

/// Of one part.
pub(in crate::read) struct NoteWatch<'a> {
    feed: &'a Feed,
    outgoing: Vec<Outgoing>,
    /// The first lines whose amount had no CR or DR, and had one.
    first_lines: [Option<u64>; 2],
    /// The first such column and line.
    utc_day: Option<(usize, u64)>,
}

impl<'a> NoteWatch<'a> {
    pub fn new(feed: &'a Feed) -> Self {
        Self { feed, outgoing: vec![Outgoing::default(); feed.columns.len()], first_lines: [None; 2], utc_day: None }
    }

    /// Adds the row's problems to `problems`.
    #[inline]
    pub fn see(&mut self, notes: &[(usize, Note<'_>)], line: u64, unnamed: &mut Unnamed, problems: &mut Vec<Problem>) {
        for (column, note) in notes {
            let problem = match note {
                Note::Problem(problem) => Problem::clone(problem),
                Note::Mark(mark) if let Err(problem) = unnamed.admit(mark) => problem,
                Note::Direction(cell, is_marked) if let Some(other) = self.line_that_differs(*is_marked, line) => {
                    let complaint = format!(
                        "and the amount on line {other} differ: only one of them says CR or DR. Set `unmarked` under \
                         [file] to \"debit\" or \"credit\", for those that do not"
                    );
                    Problem::bad_value(cell, complaint)
                }
                Note::Negated(amount) => {
                    self.outgoing[*column].see(*amount, line);
                    continue;
                }
                Note::UtcDay => {
                    self.utc_day.get_or_insert((*column, line));
                    continue;
                }
                Note::Mark(_) | Note::Direction(..) => continue,
            };
            problems.push(problem.in_column(&self.feed.columns[*column].name));
        }
    }

    /// Some banks mark only the credits, and some only the debits, so the feed must say what the others are.
    fn line_that_differs(&mut self, is_marked: bool, line: u64) -> Option<u64> {
        let own = &mut self.first_lines[usize::from(is_marked)];
        if own.is_some() {
            return None;
        }
        *own = Some(line);
        self.first_lines[usize::from(!is_marked)]
    }

    pub fn doubts(&self) -> impl Iterator<Item = Doubt> {
        let utc_day = self.utc_day.map(|(column, line)| {
            let name = &self.feed.columns[column].name;
            let message = format!(
                "{} holds instants, as on line {line}, and each counts on its day in UTC. Near midnight, that is not \
                 the day elsewhere.",
                quoted(name)
            );
            let otherwise =
                "Give that column the zone in which days are counted, such as `timezone = \"Europe/Berlin\"`.";
            Doubt::new(DoubtKind::UtcDay, line, message, otherwise).setting_precedents([name])
        });
        self.signed_debits().chain(utc_day)
    }

    /// One negative debit is a reversal. If all are, the vendor may have begun to sign them.
    fn signed_debits(&self) -> impl Iterator<Item = Doubt> {
        self.feed.columns.iter().zip(&self.outgoing).filter_map(|(column, outgoing)| {
            let (line, sum) = outgoing.negative.filter(|_| !outgoing.has_positive)?;
            let message = format!(
                "Every {} that the feed takes as outgoing has a minus already, the first on line {line}. So {} counts \
                 as incoming.",
                quoted(&column.name),
                sum.magnitude()
            );
            let otherwise = "If they are not reversals, remove `sign`, or set `debit_signed = true`.";
            Some(Doubt::new(DoubtKind::SignedDebits, line, message, otherwise))
        })
    }
}

impl Outgoing {
    fn see(&mut self, amount: Amount, line: u64) {
        self.has_positive |= amount > Amount::ZERO;
        if amount < Amount::ZERO {
            let (_, sum) = self.negative.get_or_insert((line, Amount::ZERO));
            *sum = sum.plus(amount).unwrap_or(*sum);
        }
    }
}
