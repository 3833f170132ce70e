//! A statement that overlaps others supersedes those whose rows it holds.

use std::collections::HashMap;

use crate::decide::flags::adjusted::Entry;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Held {
    Nothing,
    Part,
    All,
}

/// How much of `old` stands in `new`. It goes by day and money, since a bank may word an entry otherwise in each.
pub fn held(new: &[Entry], old: &[Entry]) -> Held {
    let place = |entry: &Entry| (entry.day, entry.currency.clone(), entry.amount);
    let new: HashMap<_, i64> = new.iter().map(|entry| (place(entry), entry.times)).collect();
    let shared: i64 = old.iter().map(|entry| new.get(&place(entry)).map_or(0, |times| entry.times.min(*times))).sum();
    match shared {
        0 => Held::Nothing,
        _ if shared == old.iter().map(|entry| entry.times).sum::<i64>() => Held::All,
        _ => Held::Part,
    }
}
