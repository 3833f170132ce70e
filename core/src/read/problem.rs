//! What is wrong with a file, said so that its sender can mend it.

use std::{fmt, io};

use serde::{Deserialize, Serialize};

use super::salvage::Salvage;
use crate::sensitive::cards::masked;
use crate::{Reason, counted, limits, quoted};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[schema(as = FileProblem)]
pub struct Problem {
    pub reason: Reason,
    /// The file within a zip.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub part: Option<String>,
    pub line: Option<u64>,
    pub column: Option<String>,
    pub message: String,
}

impl Problem {
    pub fn new(reason: Reason, message: impl Into<String>) -> Self {
        Self { reason, part: None, line: None, column: None, message: masked(&message.into()).into_owned() }
    }

    pub fn unreadable(message: impl Into<String>) -> Self {
        Self::new(Reason::Unreadable, message)
    }

    pub(super) fn bad_value(value: &str, complaint: impl fmt::Display) -> Self {
        Self::new(Reason::BadValue, format!("{} {complaint}.", quoted(value)))
    }

    /// Line 0 is the header of a format that writes none.
    pub fn at_line(self, line: u64) -> Self {
        Self { line: Some(line).filter(|line| *line > 0), ..self }
    }

    pub fn in_column(self, column: &str) -> Self {
        Self { column: Some(column.to_owned()), ..self }
    }

    pub(super) fn in_part(self, part: Option<&str>) -> Self {
        Self { part: self.part.or_else(|| part.map(str::to_owned)), ..self }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let place = [
            self.part.as_ref().map(|part| format!("part {}", quoted(part))),
            self.line.map(|line| format!("line {line}")),
            self.column.as_ref().map(|column| format!("column {column}")),
        ];
        let mut place = crate::wording::listed(place.into_iter().flatten());
        if let Some(initial) = place.get_mut(..1) {
            initial.make_ascii_uppercase();
            write!(formatter, "{place}: ")?;
        }
        formatter.write_str(&self.message)
    }
}

/// Why a file cannot count: its first problems, and how many there are in all.
#[derive(Clone, Debug, Serialize)]
pub struct Refusal {
    pub reason: Reason,
    pub problems: Vec<Problem>,
    pub problem_count: u64,
    /// What could be read of it, once someone has looked.
    #[serde(skip)]
    pub salvage: Salvage,
}

impl From<Problem> for Refusal {
    fn from(problem: Problem) -> Self {
        Self { reason: problem.reason, problems: vec![problem], problem_count: 1, salvage: Salvage::default() }
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(leading) = self.problems.iter().find(|problem| problem.reason == self.reason) {
            leading.fmt(formatter)?;
        }
        match self.problem_count {
            0 | 1 => Ok(()),
            count => write!(formatter, " ({} in all.)", counted(count, "problem")),
        }
    }
}

#[derive(Debug, Default)]
pub(super) struct Problems(Option<Refusal>);

impl Problems {
    pub fn push(&mut self, problem: Problem) {
        self.add(problem, false);
    }

    /// One that ends the reading is always shown, or the total would pass for that of the whole file.
    pub fn push_last(&mut self, problem: Problem) {
        self.add(problem, true);
    }

    fn add(&mut self, problem: Problem, is_last: bool) {
        let Some(refusal) = &mut self.0 else {
            self.0 = Some(problem.into());
            return;
        };
        // So is the problem that gives the reason.
        let must_show = is_last || problem.reason < refusal.reason;
        (refusal.reason, refusal.problem_count) = (refusal.reason.min(problem.reason), refusal.problem_count + 1);
        if must_show && refusal.problems.len() == limits::REPORTED_PROBLEMS {
            let spare = refusal.problems.iter().rposition(|shown| shown.reason != refusal.reason);
            refusal.problems.remove(spare.unwrap_or(limits::REPORTED_PROBLEMS - 1));
        }
        if refusal.problems.len() < limits::REPORTED_PROBLEMS {
            refusal.problems.push(problem);
        }
    }

    pub fn count(&self) -> u64 {
        self.0.as_ref().map_or(0, |refusal| refusal.problem_count)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    pub fn into_refusal(self) -> Option<Refusal> {
        self.0
    }
}

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error("{0}")]
    Refused(Box<Refusal>),
    /// This machine's fault, not the file's: never a quarantine.
    #[error("could not read the file: {0}")]
    Io(#[from] io::Error),
}

impl ReadError {
    pub(super) fn in_part(mut self, part: Option<&str>) -> Self {
        if let Self::Refused(refusal) = &mut self {
            refusal.problems = refusal.problems.drain(..).map(|problem| problem.in_part(part)).collect();
        }
        self
    }
}

impl From<Problem> for ReadError {
    fn from(problem: Problem) -> Self {
        Self::Refused(Box::new(problem.into()))
    }
}

/// Why a pass over a file ends before the file does.
#[derive(Debug)]
pub(super) enum Halt {
    SeenEnough,
    Problem(Box<Problem>),
    Io(io::Error),
}

impl Halt {
    /// For a pass that takes what it can get: whether it came to the end.
    pub fn is_clean(end: Result<(), Self>) -> io::Result<bool> {
        match end {
            Err(Self::Io(error)) => Err(error),
            other => Ok(other.is_ok()),
        }
    }

    /// For a pass that may stop once it has found what it looks for.
    pub fn unless_seen_enough(self) -> Result<(), Self> {
        if matches!(self, Self::SeenEnough) { Ok(()) } else { Err(self) }
    }
}

impl From<Problem> for Halt {
    fn from(problem: Problem) -> Self {
        Self::Problem(Box::new(problem))
    }
}

impl From<io::Error> for Halt {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}
