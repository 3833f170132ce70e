//! The rules of docs/reference/decisions.md, in memory, and with none of the product's code.

use std::collections::BTreeSet;

use super::lines::{File, Line, Reading, Slot, changes_nothing, comparable, holds_all, same_content};

const STORING: [&str; 5] = ["ACCEPTED", "CORRECTION_PENDING", "REJECTED", "SUPERSEDED", "WITHDRAWN"];

#[derive(Clone)]
pub struct Load {
    pub slot: Slot,
    pub status: &'static str,
    pub reason: &'static str,
    pub is_addition: bool,
    pub reading: Reading,
    pub lines: Vec<Line>,
    text: String,
    /// It never counted, and nobody rejected it.
    is_overtaken: bool,
    review: Option<usize>,
    met_closed_day: bool,
    /// The review that decides for it, if it is a retry of a file that waits.
    rests_on: Option<usize>,
    makers: Vec<usize>,
}

pub struct Review {
    pub load: usize,
    pub is_withdrawal: bool,
    pub is_open: bool,
    pub version: i32,
    makers: Vec<usize>,
    rivals: BTreeSet<usize>,
    /// Who, and whether as an addition.
    approvals: Vec<(usize, bool)>,
}

/// Loads and reviews are known by their place in these lists, and people by a number.
#[derive(Default)]
pub struct Oracle {
    pub reading: Reading,
    pub loads: Vec<Load>,
    pub reviews: Vec<Review>,
    pub waived: BTreeSet<u8>,
    pub closed: BTreeSet<u8>,
    /// Files that wait for a waiver, with their texts, senders and loads.
    held: Vec<(File, String, usize, usize)>,
    /// What counted after each commit that changed it.
    pub history: Vec<Vec<usize>>,
}

impl Oracle {
    pub fn counted(&self) -> Vec<usize> {
        (0..self.loads.len()).filter(|&load| self.loads[load].status == "ACCEPTED").collect()
    }

    fn in_slot(&self, slot: Slot, statuses: &[&str]) -> Vec<usize> {
        (0..self.loads.len())
            .filter(|&load| {
                self.loads[load].slot == slot
                    && !self.loads[load].is_overtaken
                    && statuses.contains(&self.loads[load].status)
            })
            .collect()
    }

    fn loads_at(&self, places: &[usize]) -> Vec<&Load> {
        places.iter().map(|&place| &self.loads[place]).collect()
    }

    /// The pending load that stands in the place of one with these rows.
    fn heir_for(&self, new: &Load) -> Option<usize> {
        let gave_way =
            self.loads.iter().filter(|old| old.slot == new.slot && old.is_overtaken && same_content(new, &[old]));
        gave_way
            .filter_map(|old| old.review)
            .map(|review| &self.reviews[review])
            .find(|review| review.is_open)
            .map(|review| review.load)
    }

    /// The pending load whose rows it has all, with more, and without putting back a counted row that that one lacks.
    fn continued_by(&self, new: &Load) -> Option<usize> {
        let past = self.loads_at(&self.in_slot(new.slot, &STORING));
        let rows = |loads: &[&Load]| comparable(loads, new, &past);
        let own = rows(&[new]);
        let counted = rows(&self.loads_at(&self.in_slot(new.slot, &["ACCEPTED"])));
        let times = |lines: &[Line], line: &Line| lines.iter().filter(|other| *other == line).count();
        self.in_slot(new.slot, &["CORRECTION_PENDING"]).into_iter().rfind(|&old| {
            let old = rows(&[&self.loads[old]]);
            old.len() < own.len()
                && old.iter().all(|line| own.contains(line))
                && own.iter().all(|line| old.contains(line) || times(&counted, line) == 0)
        })
    }

    /// Returns whether its content counts.
    pub fn arrive(&mut self, file: &File, text: &str, makers: &[usize]) -> bool {
        let new = Load {
            slot: file.slot,
            status: "QUARANTINED",
            reason: "",
            is_addition: false,
            reading: self.reading,
            lines: file.read(self.reading),
            text: text.to_owned(),
            is_overtaken: false,
            review: None,
            met_closed_day: false,
            rests_on: None,
            makers: makers.to_vec(),
        };
        let refusal = match () {
            () if file.is_broken => Some("BAD_VALUE"),
            () if file.is_stale => Some("DATE_MISMATCH"),
            () if file.keys.is_none() && !self.waived.contains(&file.slot.vendor) => Some("KEY_MISSING"),
            () => None,
        };
        if refusal == Some("KEY_MISSING") {
            self.held.push((file.clone(), text.to_owned(), makers[0], self.loads.len()));
        }
        self.decide(new, refusal, false)
    }

    /// A file that is judged again gets a load only if that waits.
    fn decide(&mut self, mut new: Load, refusal: Option<&'static str>, is_judged_again: bool) -> bool {
        let (slot, makers) = (new.slot, &new.makers.clone());
        new.met_closed_day = self.closed.contains(&slot.day);

        let is_like =
            |others: &[usize]| same_content(&new, &others.iter().map(|&other| &self.loads[other]).collect::<Vec<_>>());
        let twin = |statuses: &[&str]| self.in_slot(slot, statuses).into_iter().find(|&other| is_like(&[other]));
        let counted = self.in_slot(slot, &["ACCEPTED"]);
        let counts_as = twin(&["ACCEPTED"]).or(counted.first().copied().filter(|_| is_like(&counted)));
        let has_history = !self.in_slot(slot, &STORING).is_empty();
        let heir = self.heir_for(&new);
        let continued = self.continued_by(&new);

        let (status, reason, original) = if let Some(reason) = refusal {
            ("QUARANTINED", reason, None)
        } else if let Some(original) = counts_as.or(twin(&["CORRECTION_PENDING"])).or(heir) {
            ("DUPLICATE_RETRY", "SAME_CONTENT", Some(original))
        } else if continued.is_some() {
            ("CORRECTION_PENDING", "CONTENT_DIFFERS", None)
        } else if let Some(original) = twin(&["REJECTED"]) {
            ("DUPLICATE_RETRY", "REJECTED_BEFORE", Some(original))
        } else if twin(&["SUPERSEDED", "WITHDRAWN"]).is_some() {
            ("CORRECTION_PENDING", "REVERTS", None)
        } else if has_history {
            ("CORRECTION_PENDING", "CONTENT_DIFFERS", None)
        } else if self.closed.contains(&slot.day) {
            ("CORRECTION_PENDING", "PERIOD_CLOSED", None)
        } else {
            ("ACCEPTED", "FIRST_VALID", None)
        };
        if is_judged_again && status != "CORRECTION_PENDING" {
            return false;
        }
        let place = self.loads.len();
        let is_read = status != "QUARANTINED";
        let is_newly_flagged = |old: usize| self.closed.contains(&slot.day) && !self.loads[old].met_closed_day;
        let replaced = continued.filter(|&old| status == "CORRECTION_PENDING" && !is_newly_flagged(old));
        let is_its_own = |load: usize| {
            Some(load) == replaced || Some(load) == original && self.loads[load].status == "CORRECTION_PENDING"
        };
        let rivalled: Vec<usize> = self
            .open_in(slot)
            .filter(|&review| {
                is_read && !is_like(&[self.reviews[review].load]) && !is_its_own(self.reviews[review].load)
            })
            .collect();
        for review in rivalled {
            let own = &mut self.reviews[review];
            if own.rivals.insert(original.unwrap_or(place)) && (own.rivals.len() <= 10 || !own.approvals.is_empty()) {
                self.move_version(review);
            }
        }
        let reason = replaced.map_or(reason, |old| self.loads[old].reason);
        let review = replaced.and_then(|old| self.loads[old].review);
        let awaited = original.map(|old| &self.loads[old]).filter(|old| old.status == "CORRECTION_PENDING");
        let rests_on = awaited.and_then(|old| old.review);
        self.loads.push(Load { status, reason, review, rests_on, ..new });
        if let Some((old, review)) = replaced.zip(review) {
            (self.loads[old].status, self.loads[old].is_overtaken) = ("SUPERSEDED", true);
            self.reviews[review].load = place;
            self.reviews[review].makers.extend(makers);
            self.move_version(review);
            return false;
        }
        match status {
            "CORRECTION_PENDING" => self.open(place, false, makers),
            "ACCEPTED" => self.history.push(self.counted()),
            _ => {}
        }
        status == "ACCEPTED" || (is_read && counts_as.is_some())
    }

    /// It reads no file again that a later one has `settled`; `items` has the oracle for that.
    pub fn grant(&mut self, vendor: u8, granter: usize, settled: &[usize]) {
        self.held.retain(|(.., load)| !settled.contains(load));
        self.waived.insert(vendor);
        for (file, text, sender, _) in
            self.held.extract_if(.., |(file, ..)| file.slot.vendor == vendor).collect::<Vec<_>>()
        {
            self.arrive(&file, &text, &[sender, granter]);
        }
    }

    pub fn propose_withdrawal(&mut self, load: usize, maker: usize) -> Result<(), &'static str> {
        if self.loads[load].status != "ACCEPTED"
            || self.reviews.iter().any(|review| review.is_open && review.load == load)
        {
            return Err("conflict");
        }
        self.open(load, true, &[maker]);
        Ok(())
    }

    pub fn reject(&mut self, place: usize, seen: i32) -> Result<(), &'static str> {
        self.check(place, seen)?;
        let review = &mut self.reviews[place];
        review.is_open = false;
        if !review.is_withdrawal {
            self.loads[review.load].status = "REJECTED";
            self.judge_again(place);
        }
        Ok(())
    }

    /// The files that rested on a review, the newest first, unless it held their very bytes or a later file speaks for the slot.
    fn judge_again(&mut self, review: usize) {
        let texts = self.loads.iter().filter(|load| load.review == Some(review)).map(|load| load.text.clone());
        let mut seen: BTreeSet<String> = texts.collect();
        for place in (0..self.loads.len()).rev() {
            let retry = self.loads[place].clone();
            let is_last =
                self.in_slot(retry.slot, &["ACCEPTED", "CORRECTION_PENDING"]).iter().all(|later| *later < place);
            if retry.rests_on == Some(review) && seen.insert(retry.text.clone()) && is_last {
                self.decide(retry, None, true);
            }
        }
    }

    pub fn approve(&mut self, place: usize, seen: i32, person: usize, as_addition: bool) -> Result<(), &'static str> {
        if self.reviews[place].makers.contains(&person) {
            return Err("maker");
        }
        self.check(place, seen)?;
        let load = self.reviews[place].load;
        let is_withdrawal = self.reviews[place].is_withdrawal;
        let slot = self.loads[load].slot;
        let keys =
            |load: usize| self.loads[load].lines.iter().filter_map(|line| line.key.clone()).collect::<BTreeSet<_>>();
        let counted = self.in_slot(slot, &["ACCEPTED"]);
        let is_reread = |other: usize| {
            let later = &self.loads[load.max(other)];
            let earlier = &self.loads[load.min(other)];
            later.text == earlier.text || same_content(later, &[earlier])
        };
        let shares = |&other: &usize| is_reread(other) || !keys(other).is_disjoint(&keys(load));
        if as_addition && (counted.iter().any(shares) || holds_all(&self.loads[load], &self.loads_at(&counted))) {
            return Err("would-count-twice");
        }
        let approvals = &mut self.reviews[place].approvals;
        if self.closed.contains(&slot.day)
            && !approvals.iter().any(|&(other, how)| other != person && how == as_addition)
        {
            if approvals.contains(&(person, as_addition)) {
                return Err("same-approver");
            }
            approvals.push((person, as_addition));
            return Ok(());
        }
        if is_withdrawal {
            self.loads[load].status = "WITHDRAWN";
        } else {
            counted.iter().filter(|_| !as_addition).for_each(|&old| self.loads[old].status = "SUPERSEDED");
            (self.loads[load].status, self.loads[load].is_addition) = ("ACCEPTED", as_addition);
        }
        self.reviews[place].is_open = false;
        let counted = self.in_slot(slot, &["ACCEPTED"]);
        for rival in
            self.open_in(slot).filter(|&rival| !is_withdrawal && !self.reviews[rival].is_withdrawal).collect::<Vec<_>>()
        {
            let waiting = self.reviews[rival].load;
            if changes_nothing(&self.loads[waiting], &self.loads_at(&counted)) {
                (self.reviews[rival].is_open, self.loads[waiting].status, self.loads[waiting].is_overtaken) =
                    (false, "SUPERSEDED", true);
            }
        }
        for other in self.open_in(slot).collect::<Vec<_>>() {
            match self.loads[self.reviews[other].load].status {
                "SUPERSEDED" => self.reviews[other].is_open = false,
                _ => self.move_version(other),
            }
        }
        self.history.push(self.counted());
        Ok(())
    }

    fn check(&self, review: usize, seen: i32) -> Result<(), &'static str> {
        match &self.reviews[review] {
            review if !review.is_open => Err("decided-review"),
            review if review.version != seen => Err("stale-review"),
            _ => Ok(()),
        }
    }

    fn open(&mut self, load: usize, is_withdrawal: bool, makers: &[usize]) {
        if !is_withdrawal {
            self.loads[load].review = Some(self.reviews.len());
        }
        self.reviews.push(Review {
            load,
            is_withdrawal,
            is_open: true,
            version: 1,
            makers: makers.to_vec(),
            rivals: BTreeSet::new(),
            approvals: Vec::new(),
        });
    }

    fn open_in(&self, slot: Slot) -> impl Iterator<Item = usize> {
        (0..self.reviews.len())
            .filter(move |&review| self.reviews[review].is_open && self.loads[self.reviews[review].load].slot == slot)
    }

    fn move_version(&mut self, review: usize) {
        self.reviews[review].version += 1;
        self.reviews[review].approvals.clear();
    }
}
