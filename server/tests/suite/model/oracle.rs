//! The rules of docs/decisions.md, in memory, and with none of the product's code.

use std::collections::BTreeSet;

use super::lines::{File, Line, Reading, Slot, has_something_in_common, same_content};

#[derive(Clone)]
pub struct Load {
    pub slot: Slot,
    pub status: &'static str,
    pub reason: &'static str,
    pub is_addition: bool,
    pub reading: Reading,
    pub lines: Vec<Line>,
    text: String,
    /// The place of its file's first load, which is another if a waiver let it in.
    first_read: usize,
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
            .filter(|&load| self.loads[load].slot == slot && statuses.contains(&self.loads[load].status))
            .collect()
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
            first_read: self.loads.len(),
        };
        let is_like =
            |others: &[usize]| same_content(&new, &others.iter().map(|&other| &self.loads[other]).collect::<Vec<_>>());
        let twin = |statuses: &[&str]| self.in_slot(file.slot, statuses).into_iter().find(|&other| is_like(&[other]));
        let counted = self.in_slot(file.slot, &["ACCEPTED"]);
        let counts_as = twin(&["ACCEPTED"]).or(counted.first().copied().filter(|_| is_like(&counted)));
        let has_history = !self
            .in_slot(file.slot, &["ACCEPTED", "CORRECTION_PENDING", "REJECTED", "SUPERSEDED", "WITHDRAWN"])
            .is_empty();

        let (status, reason, original) = if file.is_broken {
            ("QUARANTINED", "BAD_VALUE", None)
        } else if file.is_stale {
            ("QUARANTINED", "DATE_MISMATCH", None)
        } else if file.keys.is_none() && !self.waived.contains(&file.slot.vendor) {
            ("QUARANTINED", "KEY_MISSING", None)
        } else if let Some(original) = counts_as.or(twin(&["CORRECTION_PENDING"])) {
            ("DUPLICATE_RETRY", "SAME_CONTENT", Some(original))
        } else if let Some(original) = twin(&["REJECTED"]) {
            ("DUPLICATE_RETRY", "REJECTED_BEFORE", Some(original))
        } else if twin(&["SUPERSEDED", "WITHDRAWN"]).is_some() {
            ("CORRECTION_PENDING", "REVERTS", None)
        } else if has_history {
            ("CORRECTION_PENDING", "CONTENT_DIFFERS", None)
        } else if self.closed.contains(&file.slot.day) {
            ("CORRECTION_PENDING", "PERIOD_CLOSED", None)
        } else {
            ("ACCEPTED", "FIRST_VALID", None)
        };
        let place = self.loads.len();
        let is_read = status != "QUARANTINED";
        let rivalled: Vec<usize> =
            self.open_in(file.slot).filter(|&review| is_read && !is_like(&[self.reviews[review].load])).collect();
        for review in rivalled {
            let own = &mut self.reviews[review];
            if own.rivals.insert(original.unwrap_or(place)) && (own.rivals.len() <= 10 || !own.approvals.is_empty()) {
                self.move_version(review);
            }
        }
        self.loads.push(Load { status, reason, ..new });
        match (status, reason) {
            (_, "KEY_MISSING") => self.held.push((file.clone(), text.to_owned(), makers[0], place)),
            ("CORRECTION_PENDING", _) => self.open(place, false, makers),
            ("ACCEPTED", _) => self.history.push(self.counted()),
            _ => {}
        }
        status == "ACCEPTED" || (is_read && counts_as.is_some())
    }

    pub fn grant(&mut self, vendor: u8, granter: usize) {
        self.waived.insert(vendor);
        for (file, text, sender, first_read) in
            self.held.extract_if(.., |(file, ..)| file.slot.vendor == vendor).collect::<Vec<_>>()
        {
            self.arrive(&file, &text, &[sender, granter]);
            self.loads.last_mut().unwrap().first_read = first_read;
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

    pub fn reject(&mut self, review: usize, seen: i32) -> Result<(), &'static str> {
        self.check(review, seen)?;
        let review = &mut self.reviews[review];
        review.is_open = false;
        if !review.is_withdrawal {
            self.loads[review.load].status = "REJECTED";
        }
        Ok(())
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
        if as_addition && counted.iter().any(|&other| is_reread(other) || !keys(other).is_disjoint(&keys(load))) {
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
        let is_replacement = !is_withdrawal && !as_addition;
        for older in self
            .open_in(slot)
            .filter(|&older| is_replacement && older < place && !self.reviews[older].is_withdrawal)
            .collect::<Vec<_>>()
        {
            let overtaken = self.reviews[older].load;
            let came_earlier = self.loads[overtaken].first_read < self.loads[load].first_read;
            if came_earlier && has_something_in_common(&self.loads[overtaken], &self.loads[load]) {
                (self.reviews[older].is_open, self.loads[overtaken].status) = (false, "REJECTED");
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
