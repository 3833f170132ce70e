//! What a file of several days brought, in a sentence.

use crate::{Load, Reason, Status, Totals, counted, grouped};

/// Rows, by what was decided for them.
#[derive(Default)]
pub struct Brought {
    pub counted_before: u64,
    pub new: u64,
    pub new_money: Vec<Totals>,
    pub held: u64,
    /// They had been held or rejected before.
    pub uncounted: u64,
}

impl Brought {
    /// For a file whose reading did not record it.
    pub fn of(loads: &[Load]) -> Self {
        let mut brought = Self::default();
        for load in loads.iter().filter(|load| load.reason != Reason::Carried) {
            let rows = load.row_count as u64;
            match load.status {
                Status::DuplicateRetry if load.counts_as.is_empty() => brought.uncounted += rows,
                Status::DuplicateRetry => brought.counted_before += rows,
                _ if load.review_id.is_some() => brought.held += rows,
                _ => brought.add_new(rows, &load.totals),
            }
        }
        brought
    }

    pub fn add_new(&mut self, rows: u64, totals: &Totals) {
        self.new += rows;
        self.new_money.push(totals.clone());
    }

    pub fn sentence(&self) -> String {
        let &Self { counted_before, new, held, uncounted, .. } = self;
        let rows = |count: u64| counted(grouped(count), "row");
        let money = Totals::sum(&self.new_money).map(|money| format!(", {},", money.grouped())).unwrap_or_default();
        let verb = if new == 1 { "counts" } else { "count" };
        let said = [
            (counted_before > 0).then(|| format!("{} already counted.", rows(counted_before))),
            (new > 0).then(|| format!("{}{money} now {verb}.", counted(grouped(new), "new row"))),
            (held > 0).then(|| format!("{} went to review.", rows(held))),
            (uncounted > 0).then(|| format!("{} had been held or rejected before.", rows(uncounted))),
            (new + held + uncounted == 0).then(|| "No row is new.".to_owned()),
        ];
        said.into_iter().flatten().collect::<Vec<_>>().join(" ")
    }
}
