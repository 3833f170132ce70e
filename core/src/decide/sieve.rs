//! Asks of each of a file's rows for one slot whether it is known. Rows are matched as often as they stand: a second
//! equal coffee is a new row.

use std::collections::{BTreeSet, HashMap};

use itertools::Itertools;

use super::fingerprint::{RowHash, RowHasher};
use crate::feed::Pattern;
use crate::read::{At, Piece, Row, SlotSummary};
use crate::{ArrivalId, Column, Feed, Inexact, LoadId, Status, Value};

/// So often must people reject a row before the vendor's saying it again asks nobody.
pub const REJECTIONS: usize = 2;

/// A load of the slot, as far as its rows' standing depends on it.
#[derive(Clone, Copy, Debug)]
pub struct Holder {
    pub id: LoadId,
    pub arrival: ArrivalId,
    pub status: Status,
    pub superseded_by: Option<LoadId>,
    pub is_bystander: bool,
}

/// The rows that a slot's loads store, by their hashes over the columns that all of them share with the file.
pub struct Known {
    columns: Vec<Column>,
    hasher: RowHasher,
    /// In the order of their ids.
    holders: Vec<Holder>,
    /// Each with its holder's place.
    rows: Vec<(RowHash, usize)>,
    /// Where a row that awaits review takes the place of the one with its key.
    key_hasher: Option<RowHasher>,
    awaited_keys: HashMap<RowHash, Vec<(RowHash, LoadId)>>,
    /// A rejected load that was erased, and cannot be compared on these columns. Any row may have been its own.
    pub incomparable: Option<LoadId>,
}

impl Known {
    pub fn over(feed: &Feed, columns: &[Column], holders: Vec<Holder>) -> Self {
        let updates = feed.delivery.pattern == Pattern::Increments && columns.iter().any(Column::is_key);
        Self {
            columns: columns.to_vec(),
            hasher: RowHasher::over(columns, |_| true),
            holders,
            rows: Vec::new(),
            key_hasher: updates.then(|| RowHasher::over(columns, Column::is_key)),
            awaited_keys: HashMap::new(),
            incomparable: None,
        }
    }

    /// For a load whose file has been erased.
    pub fn add_hash(&mut self, load: LoadId, hash: RowHash) {
        self.rows.push((hash, self.holders.partition_point(|holder| holder.id < load)));
    }

    pub fn add(&mut self, load: LoadId, values: &[Value<'_>]) {
        let place = self.holders.partition_point(|holder| holder.id < load);
        let hash = self.hasher.hash(values);
        self.rows.push((hash, place));
        if let Some(keys) = self.key_hasher.as_mut().filter(|_| self.holders[place].status == Status::CorrectionPending)
        {
            self.awaited_keys.entry(keys.hash(values)).or_default().push((hash, load));
        }
    }
}

/// How often one load has one row.
struct Held {
    row: RowHash,
    holder: Holder,
    times: usize,
}

/// What the slot's loads make of one of the file's rows.
#[derive(Debug, PartialEq)]
enum Fate {
    Counts,
    Awaits(LoadId),
    StaysOut(LoadId),
    /// It does not come back without a person.
    KeptOut(LoadId),
    New,
}

/// Of a row that stands for the `nth` time. `equal` are the loads that have it, oldest first.
fn fate(equal: &[Held], nth: usize) -> Fate {
    let with = |status: Status| equal.iter().filter(move |held| held.holder.status == status);
    // A load that waits holds its file's counted rows too.
    let enough = |status: Status| with(status).filter(move |held| held.times >= nth).map(|held| held.holder);
    if with(Status::Accepted).map(|held| held.times).sum::<usize>() >= nth {
        return Fate::Counts;
    }
    if let Some(pending) = enough(Status::CorrectionPending).next_back() {
        return Fate::Awaits(pending.id);
    }
    if let Some(last) = enough(Status::Rejected).next_back() {
        let is_final = enough(Status::Rejected).unique_by(|holder| holder.arrival).count() >= REJECTIONS
            && enough(Status::Rejected).any(|holder| !holder.is_bystander);
        return if is_final { Fate::StaysOut(last.id) } else { Fate::KeptOut(last.id) };
    }
    let stood_together = |one: &&Held| {
        let together = with(Status::Superseded).filter(|other| other.holder.superseded_by == one.holder.superseded_by);
        together.map(|held| held.times).sum::<usize>() >= nth
    };
    // A withdrawn row stood beside those that count, so an equal one that counts does not stand for it.
    let former = with(Status::Withdrawn).next_back().or_else(|| with(Status::Superseded).rfind(stood_together));
    former.map_or(Fate::New, |held| Fate::KeptOut(held.holder.id))
}

pub struct Sieve {
    /// In the order of their hashes.
    held: Vec<Held>,
    /// At the first place of each row: how often the file has had it.
    met: Vec<usize>,
    pending: Vec<LoadId>,
    hasher: RowHasher,
    key_hasher: Option<RowHasher>,
    awaited_keys: HashMap<RowHash, Vec<(RowHash, LoadId)>>,
    incomparable: Option<LoadId>,
    speaks_for_the_slot: bool,
    /// A statement counts whole or not at all, or its balances would not follow on.
    is_indivisible: bool,
    added: Piece,
    repeated: Piece,
    found: Found,
}

/// What a file's rows have to do with the loads that do not count.
#[derive(Debug, Default)]
pub struct Found {
    /// In order.
    pub added_lines: Vec<At>,
    /// Of the repeated rows that await review or stay out. In order.
    pub uncounted_lines: Vec<At>,
    pub awaited_in: BTreeSet<LoadId>,
    pub staying_out_by: BTreeSet<LoadId>,
    /// Added rows that do not come back without a person.
    pub kept_out_rows: u64,
    pub kept_out_by: BTreeSet<LoadId>,
    /// Pending loads that would change a counted row which the file has as it was.
    pub disputed: BTreeSet<LoadId>,
}

#[derive(Debug)]
pub struct Sifted {
    pub added: SlotSummary,
    /// Those that count, await review or stay out.
    pub repeated: SlotSummary,
    pub found: Found,
    /// The loads that have the repeated rows.
    pub containing: BTreeSet<LoadId>,
    /// Counted rows that the file lacks, and their loads.
    pub lacked_rows: u64,
    pub lacked_loads: BTreeSet<LoadId>,
    /// Pending loads whose rows it has all, and whose question it asks too.
    pub continues: BTreeSet<LoadId>,
    /// If the file has every counted row twice or more: how many distinct ones there are.
    pub distinct_twice_over: Option<u64>,
}

impl Sieve {
    pub fn new(feed: &Feed, whole: &SlotSummary, known: Known) -> Self {
        let Known { columns, holders, mut rows, awaited_keys, incomparable, .. } = known;
        let is_shared = |column: &Column| columns.iter().any(|shared| shared.name == column.name);
        rows.sort_unstable();
        let counted = rows.into_iter().dedup_with_count();
        let held = counted.map(|(times, (row, place))| Held { row, holder: holders[place], times }).collect_vec();
        let pending = holders.iter().filter(|holder| holder.status == Status::CorrectionPending);
        Self {
            met: vec![0; held.len()],
            held,
            pending: pending.map(|holder| holder.id).collect(),
            hasher: RowHasher::over(&feed.columns, is_shared),
            key_hasher: (!awaited_keys.is_empty())
                .then(|| RowHasher::over(&feed.columns, |column| column.is_key() && is_shared(column))),
            awaited_keys,
            incomparable,
            speaks_for_the_slot: feed.delivery.pattern != Pattern::Increments,
            is_indivisible: whole.balances.is_some(),
            added: Piece::new(feed),
            repeated: Piece::new(feed),
            found: Found::default(),
        }
    }

    /// Whether the row is an added one.
    pub fn sift(&mut self, row: &Row<'_>) -> Result<bool, Inexact> {
        let hash = self.hasher.hash(row.stored);
        let first = self.held.partition_point(|held| held.row < hash);
        let count = self.held[first..].iter().take_while(|held| held.row == hash).count();
        let fate = if count == 0 {
            Fate::New
        } else {
            self.met[first] += 1;
            fate(&self.held[first..first + count], self.met[first])
        };
        let fate = self.incomparable.filter(|_| fate == Fate::New).map_or(fate, Fate::KeptOut);
        let at = (row.part, row.line);
        let found = &mut self.found;
        let is_added = match fate {
            Fate::Counts => {
                let rivals = self.key_hasher.as_mut().and_then(|keys| self.awaited_keys.get(&keys.hash(row.stored)));
                found
                    .disputed
                    .extend(rivals.into_iter().flatten().filter(|rival| rival.0 != hash).map(|rival| rival.1));
                false
            }
            Fate::Awaits(load) if !self.is_indivisible => {
                found.awaited_in.insert(load);
                found.uncounted_lines.push(at);
                false
            }
            Fate::StaysOut(load) if !self.is_indivisible => {
                found.staying_out_by.insert(load);
                found.uncounted_lines.push(at);
                false
            }
            Fate::Awaits(load) | Fate::StaysOut(load) | Fate::KeptOut(load) => {
                found.kept_out_by.insert(load);
                found.kept_out_rows += 1;
                true
            }
            Fate::New => true,
        };
        found.added_lines.extend(is_added.then_some(at));
        if is_added { &mut self.added } else { &mut self.repeated }.add(row.values).map(|()| is_added)
    }

    pub fn finish(self, whole: &SlotSummary) -> Sifted {
        let mut containing = BTreeSet::new();
        let mut lacked_loads = BTreeSet::new();
        let mut lacked_rows = 0;
        let mut distinct_twice_over = Some(0);
        // Pending loads that have a row which the file lacks, and those that lack a counted row which it has.
        let mut departed = BTreeSet::new();
        let mut restored = BTreeSet::new();
        let mut first = 0;
        for equal in self.held.chunk_by(|one, other| one.row == other.row) {
            let met = self.met[first];
            first += equal.len();
            // An update that has the row too will supersede the load in which it counts now.
            let moves_on =
                equal.iter().any(|held| held.times >= met && self.found.awaited_in.contains(&held.holder.id));
            let mut counted = 0;
            for held in equal.iter().filter(|held| held.holder.status == Status::Accepted) {
                containing.extend((met > counted && !moves_on).then_some(held.holder.id));
                counted += held.times;
                lacked_loads.extend((met < counted).then_some(held.holder.id));
            }
            lacked_rows += counted.saturating_sub(met) as u64;
            if counted > 0 {
                distinct_twice_over = distinct_twice_over.filter(|_| met >= 2 * counted).map(|distinct| distinct + 1);
            }
            for &pending in &self.pending {
                let times = equal.iter().find(|held| held.holder.id == pending).map_or(0, |held| held.times);
                departed.extend((times > met).then_some(pending));
                restored.extend((self.speaks_for_the_slot && times < met.min(counted)).then_some(pending));
            }
        }
        // Its approval will replace the counted loads, and the rows will then count in it.
        if self.speaks_for_the_slot && self.found.awaited_in.iter().any(|pending| !restored.contains(pending)) {
            containing.clear();
        }
        containing.extend(self.found.awaited_in.iter().chain(&self.found.staying_out_by));
        Sifted {
            added: self.added.finish_as_addition(whole),
            repeated: SlotSummary { balances: None, ..self.repeated.finish(whole) },
            continues: self.pending.into_iter().filter(|id| !departed.contains(id) && !restored.contains(id)).collect(),
            distinct_twice_over: distinct_twice_over.filter(|distinct| *distinct > 0),
            found: self.found,
            containing,
            lacked_rows,
            lacked_loads,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Such as `A1 R2`: a letter for each load's status, and how often it has the row. `b` is a rejected bystander.
    fn held(loads: &str) -> Vec<Held> {
        let held = |(load, id): (&str, i64)| {
            let status = match &load[..1] {
                "A" => Status::Accepted,
                "P" => Status::CorrectionPending,
                "S" => Status::Superseded,
                "W" => Status::Withdrawn,
                _ => Status::Rejected,
            };
            let is_bystander = load.starts_with('b');
            let holder = Holder { id: LoadId(id), arrival: ArrivalId(id), status, superseded_by: None, is_bystander };
            Held { row: [0; 32], holder, times: load[1..].parse().unwrap() }
        };
        loads.split(' ').zip(1..).map(held).collect()
    }

    #[test]
    fn a_row_is_known_as_often_as_it_stands() {
        for (loads, nth, expected) in [
            ("A1", 1, Fate::Counts),
            ("A1", 2, Fate::New),
            ("A1 A1", 2, Fate::Counts),
            ("A1 P1", 2, Fate::New),
            ("A1 P2", 2, Fate::Awaits(LoadId(2))),
            ("R1 P1", 1, Fate::Awaits(LoadId(2))),
            ("A1 R1 R1", 2, Fate::New),
            ("R1", 1, Fate::KeptOut(LoadId(1))),
            ("R1 R1", 1, Fate::StaysOut(LoadId(2))),
            ("b1 b1", 1, Fate::KeptOut(LoadId(2))),
            ("b1 R1", 1, Fate::StaysOut(LoadId(2))),
            ("S1 A1", 2, Fate::New),
            ("S1 S1 A1", 2, Fate::KeptOut(LoadId(2))),
            ("A1 W1", 2, Fate::KeptOut(LoadId(2))),
        ] {
            assert_eq!(fate(&held(loads), nth), expected, "{loads}, for the {nth}. time");
        }
    }
}
