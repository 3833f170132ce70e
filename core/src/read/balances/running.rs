//! A running balance must follow from row to row: oldest first, newest first, or in any order within each day.

use std::collections::HashMap;

use chrono::NaiveDate;

use crate::Amount;
use crate::assure::balance::{Step, ends};

/// One row of one account, in the file's order.
#[derive(Clone, Copy, Debug)]
pub struct Moved {
    pub part: u32,
    pub line: u32,
    pub date: NaiveDate,
    pub amount: Amount,
    /// Some banks give it only once a day.
    pub after: Option<Amount>,
}

impl Moved {
    fn step(&self) -> Option<Step> {
        Some((self.after?.minus(self.amount).ok()?, self.after?))
    }
}

/// The row at which the balance stops following, and where it should have stood.
#[derive(Debug)]
pub struct Stop {
    pub row: Moved,
    pub expected: Amount,
}

/// The opening balance, if the rows tell it. Rows that bring the balance back to its start may not.
pub fn opening(rows: &[Moved], stated: Option<Amount>) -> Result<Option<Amount>, Stop> {
    let (Some(first), Some(last)) = (rows.first(), rows.last()) else { return Ok(None) };
    let down = in_order(rows.iter());
    let up = in_order(rows.iter().rev());
    let newest_is_first = (first.date, first.after.is_some()) > (last.date, last.after.is_some());
    let is_unclear = (first.date, first.after.is_some()) == (last.date, last.after.is_some());
    match (down, up) {
        (Ok(down), Ok(up)) if is_unclear && down != up => {
            Ok(stated.filter(|stated| [down, up].contains(&Some(*stated))))
        }
        (_, Ok(opening)) if newest_is_first => Ok(opening),
        (Ok(opening), _) | (_, Ok(opening)) => Ok(opening),
        (Err(down), Err(up)) => {
            let is_reversed = newest_is_first || (is_unclear && up.0 > down.0);
            let mut rows = if is_reversed { rows.iter().rev().copied().collect() } else { rows.to_vec() };
            if rows.iter().any(|row| row.after.is_none()) {
                return Err(if is_reversed { up.1 } else { down.1 });
            }
            rows.sort_by_key(|row| row.date);
            by_day(&rows, stated)
        }
    }
}

/// A stop comes with how many rows had followed.
fn in_order<'a>(rows: impl Iterator<Item = &'a Moved>) -> Result<Option<Amount>, (usize, Stop)> {
    let mut opening = None;
    let mut moved = Amount::ZERO;
    for (place, &row) in rows.enumerate() {
        let stop = |expected: Option<Amount>| (place, Stop { row, expected: expected.unwrap_or_default() });
        moved = moved.plus(row.amount).map_err(|_| stop(None))?;
        let Some(after) = row.after else { continue };
        let implied = after.minus(moved).map_err(|_| stop(None))?;
        if *opening.get_or_insert(implied) != implied {
            return Err(stop(opening.and_then(|opening| opening.plus(moved).ok())));
        }
    }
    Ok(opening)
}

/// `rows` are by date, and all have a balance.
fn by_day(rows: &[Moved], stated: Option<Amount>) -> Result<Option<Amount>, Stop> {
    // Until a day moves the balance, it may stand at any figure that all days so far have passed through.
    let mut opening = None;
    let mut possible = None::<Vec<Amount>>;
    for day in rows.chunk_by(|one, other| one.date == other.date) {
        let steps: Vec<Step> = day.iter().filter_map(Moved::step).collect();
        let is_possible =
            |start: &Amount| possible.as_ref().is_none_or(|possible| possible.binary_search(start).is_ok());
        let mut next: Vec<Amount> = match ends(&steps).filter(|_| steps.len() == day.len()) {
            Some((start, end)) if start == end => steps.iter().map(|step| step.0).filter(is_possible).collect(),
            Some((start, end)) if is_possible(&start) => {
                opening.get_or_insert(start);
                vec![end]
            }
            _ => Vec::new(),
        };
        if next.is_empty() {
            return Err(stray(day, possible.and_then(|possible| possible.first().copied())));
        }
        next.sort_unstable();
        possible = Some(next);
    }
    Ok(opening.or(stated.filter(|stated| possible.is_some_and(|possible| possible.contains(stated)))))
}

/// The first row of a day that starts where no other has ended.
fn stray(day: &[Moved], before: Option<Amount>) -> Stop {
    let before = before.or(day[0].step().map(|step| step.0));
    let mut reached: HashMap<u128, usize> = HashMap::new();
    for balance in day.iter().filter_map(|row| row.after).chain(before) {
        *reached.entry(balance.units()).or_default() += 1;
    }
    let place = day.iter().position(|row| {
        let times = row.step().and_then(|(start, _)| reached.get_mut(&start.units())).filter(|times| **times > 0);
        times.map(|times| *times -= 1).is_none()
    });
    let place = place.unwrap_or_default();
    let previous = place.checked_sub(1).map_or(before, |previous| day[previous].after).unwrap_or_default();
    Stop { row: day[place], expected: previous.plus(day[place].amount).unwrap_or_default() }
}
