//! A bank's statements and their pages. Each must add up, and those of one day must chain.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::account::{Account, Figures, give, mismatch, money};
use crate::assure::balance::{Step, ends};
use crate::feed::DoubtKind;
use crate::read::cut::container::Parts;
use crate::read::cut::record::Page;
use crate::read::doubt::Doubt;
use crate::read::problem::Problem;
use crate::read::shape::{Ended, Shape};
use crate::read::slot_summary::SlotSummary;
use crate::{Amount, quoted, vendor_key};

impl Ended {
    fn figures(&self) -> Figures {
        Figures { opening: self.page.opening, closing: self.page.closing, part: self.part, line: Some(self.page.line) }
    }
}

/// Gives each slot its statements' balances. Where the feed's slots are not statements, returns the accounts' instead.
pub(super) fn settle(
    parts: &Parts,
    slots: &mut [&mut SlotSummary],
    all: &[(Option<usize>, Ended)],
    shape: &mut Shape,
) -> Result<BTreeMap<Account, Figures>, Problem> {
    let mut groups: BTreeMap<(Option<usize>, Account), Vec<&Ended>> = BTreeMap::new();
    for (place, ended) in all {
        groups.entry((*place, (vendor_key(&ended.vendor), ended.currency.clone()))).or_default().push(ended);
    }
    let mut accounts = BTreeMap::new();
    for ((place, account), pages) in groups {
        let last = pages[pages.len() - 1];
        let currency = account.1.as_str();
        let part = parts.all[last.part].name.as_deref();
        shape.doubts.extend(missing_page(&pages).map(|doubt| doubt.in_part(part)));
        let Some((opening, closing)) = joined(parts, &pages)? else { continue };
        let figures = Figures { opening: Some(opening), closing: Some(closing), ..last.figures() };
        match place {
            Some(place) => {
                let total = slots[place].tally.totals.of(currency);
                figures.opening_of(total, &last.vendor, currency).map_err(|problem| problem.in_part(part))?;
                give(slots[place], currency, (opening, closing))?;
            }
            None => drop(accounts.insert(account, figures)),
        }
    }
    Ok(accounts)
}

fn joined(parts: &Parts, pages: &[&Ended]) -> Result<Option<Step>, Problem> {
    let placed = |problem: Problem, ended: &Ended| problem.in_part(parts.all[ended.part].name.as_deref());
    let mut steps = Vec::new();
    // Numbered pages may each repeat the whole statement's balances.
    let repeat_balances = pages.len() > 1
        && pages
            .iter()
            .all(|ended| ended.page.number > 0 && ended.page.opening.is_some() && ended.page.closing.is_some())
        && pages.iter().map(|ended| (ended.page.opening, ended.page.closing)).all_equal();
    for ended in pages.iter().filter(|_| !repeat_balances) {
        let opening = ended.figures().opening_of(ended.page.movement, &ended.vendor, &ended.currency);
        let opening = opening.map_err(|problem| placed(problem, ended))?;
        steps.extend(
            opening.map(|opening| ended.page.movement.plus(opening).map(|closing| (opening, closing))).transpose()?,
        );
    }
    let with_entries = pages.iter().filter(|ended| ended.page.entries > 0);
    if let Some(twin) =
        with_entries.duplicates_by(|ended| (ended.page.digest, ended.page.opening.map(Amount::units))).next()
    {
        let message = format!(
            "The statement of {} for {} stands here a second time, and would count twice. Send it once.",
            quoted(&twin.vendor),
            twin.date
        );
        return Err(placed(mismatch(message, Some(twin.page.line)), twin));
    }
    if repeat_balances {
        let last = pages[pages.len() - 1];
        let movement = pages.iter().map(|ended| ended.page.movement).try_fold(Amount::ZERO, Amount::plus)?;
        let opening = last.figures().opening_of(movement, &last.vendor, &last.currency);
        return Ok(opening.map_err(|problem| placed(problem, last))?.zip(last.page.closing));
    }
    if steps.len() < pages.len() {
        return Ok(None);
    }
    let gap = || {
        let place = (1..steps.len()).find(|&place| steps[place - 1].1 != steps[place].0).unwrap_or_default();
        let ended = pages[place];
        let closed = steps[place.saturating_sub(1)].1;
        let opens = steps[place].0;
        let [difference, opens, closed] =
            [opens.minus(closed).unwrap_or_default(), opens, closed].map(|amount| money(amount, &ended.currency));
        let message = format!(
            "The page of {} for {} that ends here opens at {opens}, but the one before it closed at {closed}: a \
             difference of {difference}. A page is missing or doubled: ask the bank for the statement again.",
            quoted(&ended.vendor),
            ended.date
        );
        placed(mismatch(message, Some(ended.page.line)), ended)
    };
    ends(&steps).map(Some).ok_or_else(gap)
}

fn missing_page(pages: &[&Ended]) -> Option<Doubt> {
    let count = |has: fn(&Page) -> bool| pages.iter().filter(|ended| has(&ended.page)).count();
    let numbered = pages.iter().filter(|ended| ended.page.number > 0).sorted_by_key(|ended| ended.page.number);
    let after_gap =
        numbered.tuple_windows().find(|(one, next)| one.page.has_page_after && next.page.number > one.page.number + 1);
    let (which, ended) = match () {
        () if let Some((_, next)) = after_gap => ("previous", *next),
        () if count(|page| !page.has_page_after) == 0 => ("last", pages[pages.len() - 1]),
        () if count(|page| !page.has_page_before) == 0 => ("first", pages[0]),
        () => return None,
    };
    let message = format!(
        "The statement of {} for {} lacks its {which} page, as the one that ends on line {} shows.",
        quoted(&ended.vendor),
        ended.date,
        ended.page.line
    );
    let otherwise = "If the bank sends each page as a file of its own, set `trust = [\"missing_page\"]` under [file].";
    Some(Doubt::new(DoubtKind::MissingPage, ended.page.line, message, otherwise))
}
