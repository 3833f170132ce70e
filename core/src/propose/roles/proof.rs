//! A running balance shows which figures are the money and which way they went, in any language and without headers.

use std::collections::{BTreeMap, HashSet};

use chrono::NaiveDate;
use itertools::Itertools;

use super::Roles;
use super::amount::Money;
use crate::Amount;
use crate::propose::answers::Use;
use crate::propose::dates;
use crate::propose::profile::{Holds, Profile};
use crate::propose::table::Table;
use crate::propose::vocabulary::{BALANCE, DETAIL, FEE, IDENTIFIER, KIND, NOT_MONEY};
use crate::read::running::{self, Moved};
use crate::value::number::Direction;

/// So many rows are searched. All of them are checked before the balance gets its role.
const ROWS: usize = 300;
/// Among more columns of figures, only a header can make one the balance.
const COLUMNS: usize = 10;
/// Of a column that says a row's account or its direction.
const FEW_VALUES: usize = 12;

#[derive(Clone)]
pub(super) struct Proof {
    pub balance: usize,
    pub money: Money,
    /// The column by which there are several balances.
    pub account: Option<usize>,
    /// For amounts without a sign: what the balance shows of each row, where it can.
    pub directions: Option<Vec<Option<Direction>>>,
}

struct Search<'r, 'a> {
    roles: &'r Roles<'a>,
    days: Vec<NaiveDate>,
    accounts: Vec<Option<usize>>,
}

impl Roles<'_> {
    pub(super) fn prove(&self, table: &Table<'_>) -> Option<Proof> {
        let rows = ROWS.min(if table.is_whole { table.data.len() } else { table.data.len() / 2 });
        let date = self.column(Use::Date);
        let pattern = self.date_format.as_deref().or_else(|| Some(&date?.spellings.first()?.pattern));
        let days = (0..rows).map(|row| date.and_then(|date| dates::read(date.texts[row], pattern)).unwrap_or_default());
        let may_part_accounts = |profile: &&Profile<'_>| {
            let is_named = profile.holds == Holds::Currencies
                || profile.has_word(&["account", "konto", "iban", "compte", "cuenta", "product"]);
            is_named && profile.is_complete() && (2..=FEW_VALUES).contains(&profile.distinct().len())
        };
        let accounts =
            [None].into_iter().chain(self.profiles.iter().filter(may_part_accounts).map(|profile| Some(profile.place)));
        let search = Search { roles: self, days: days.collect(), accounts: accounts.collect() };
        let figures =
            self.profiles.iter().filter(|profile| profile.has_figures() && !profile.says(&NOT_MONEY)).collect_vec();
        let may_be_balance = |profile: &&&Profile<'_>| match self.answered.contains(&profile.place) {
            true => matches!(self.uses[profile.place], Use::Balance | Use::Unstable),
            false => profile.says(&BALANCE) || figures.len() <= COLUMNS,
        };
        let balances =
            figures.iter().filter(may_be_balance).sorted_by_key(|profile| !profile.says(&BALANCE)).collect_vec();
        let ways = search.ways(&figures);
        let signed = || balances.iter().find_map(|balance| search.signed(balance, &ways));
        signed().or_else(|| balances.iter().find_map(|balance| search.unsigned(balance, &ways)))
    }

    /// Whether the balance follows through these data rows.
    pub fn has_a_balance_in(&self, rows: &[usize]) -> bool {
        self.proof.as_ref().is_some_and(|proof| rows.iter().all(|row| self.figures[proof.balance][*row].is_some()))
    }

    /// Likewise, and one of them stands between others, where the balance would not follow without it.
    pub fn moves_the_balance(&self, rows: &[usize]) -> bool {
        let others = (0..self.profiles.first().map_or(0, |first| first.texts.len()))
            .filter(|row| rows.binary_search(row).is_err());
        let span = others.minmax().into_option();
        self.has_a_balance_in(rows)
            && span.is_some_and(|(first, last)| rows.iter().any(|row| (first..last).contains(row)))
    }

    /// The column, with its texts' directions, that gives each row the sign which the balance shows.
    pub(super) fn proven_sign(&self) -> Option<(usize, BTreeMap<String, Direction>)> {
        let shown = self.proof.as_ref()?.directions.as_ref()?;
        let meanings = |profile: &Profile<'_>| {
            let mut known = BTreeMap::new();
            let mut rows = profile
                .texts
                .iter()
                .zip(shown)
                .filter_map(|(text, direction)| Some((text.to_lowercase(), (*direction)?)));
            rows.all(|(text, direction)| *known.entry(text).or_insert(direction) == direction).then_some(known)
        };
        let is_few = |profile: &&Profile<'_>| {
            let values = profile.distinct().len();
            let may_be_kinds = values < profile.texts.len() || profile.says(&KIND);
            matches!(profile.holds, Holds::Text | Holds::Digits)
                && values <= FEW_VALUES
                && may_be_kinds
                && !profile.says(&DETAIL)
        };
        let told = self.column(Use::Sign).into_iter();
        let columns = told.chain(
            self.free().filter(is_few).sorted_by_key(|profile| (!profile.is_complete(), profile.distinct().len())),
        );
        columns.into_iter().find_map(|profile| Some((profile.place, meanings(profile)?)))
    }
}

impl Search<'_, '_> {
    /// Each way to read the money, or only the one that a person has named.
    fn ways(&self, figures: &[&Profile<'_>]) -> Vec<Money> {
        let roles = self.roles;
        if let Some(told) = roles.chosen_money() {
            return vec![told];
        }
        let is_free =
            |profile: &&Profile<'_>| roles.free().any(|free| free.place == profile.place) && !profile.says(&BALANCE);
        let figures =
            figures.iter().copied().filter(is_free).take(2 * COLUMNS).map(|profile| profile.place).collect_vec();
        let pairs = figures.iter().permutations(2).map(|pair| Money::Pair { credit: *pair[0], debit: *pair[1] });
        // A sample may have no money out, or none in.
        let with_blanks = figures.iter().filter_map(|&place| Some((place, self.blank_beside(place)?)));
        let with_blanks = with_blanks.flat_map(|(one, other)| {
            [Money::Pair { credit: one, debit: other }, Money::Pair { credit: other, debit: one }]
        });
        with_blanks.chain(figures.iter().map(|place| Money::Single(*place))).chain(pairs).collect()
    }

    fn blank_beside(&self, place: usize) -> Option<usize> {
        let roles = self.roles;
        let is_blank = |profile: &&Profile<'_>| {
            let has_no_money = profile.holds == Holds::Nothing
                || profile.has_figures() && roles.moved_in(profile.place).next().is_none();
            let is_its_other_side = super::amount::debit_by_name(&roles.profiles[place], profile).is_some();
            let may_be = profile.place.abs_diff(place) == 1
                && !profile.is_named_as_money()
                && !profile.says(&IDENTIFIER)
                && !profile.says(&DETAIL);
            has_no_money && (is_its_other_side || may_be && !roles.profiles[place].is_named_as_money())
        };
        roles
            .free()
            .filter(is_blank)
            .at_most_one()
            .ok()
            .flatten()
            .filter(|_| roles.has_one_sign(place))
            .map(|profile| profile.place)
    }

    /// The way that leaves the fewest rows without money. Of those, the first.
    fn signed(&self, balance: &Profile<'_>, ways: &[Money]) -> Option<Proof> {
        let ways = ways.iter().copied().filter(|money| !money.places().contains(&balance.place));
        let proven = ways.filter_map(|money| {
            let moves = self.roles.moves(money, self.days.len());
            // A card's balance is what is owed.
            let is_signed_single = matches!(money, Money::Single(place) if !self.roles.has_one_sign(place));
            let owed = || moves.iter().map(|moved| moved.map(Amount::negated)).collect_vec();
            let account = self
                .account_for(balance, &moves)
                .or_else(|| is_signed_single.then(|| self.account_for(balance, &owed()))?)?;
            Some((
                moves.iter().filter(|moved| moved.is_none()).count(),
                Proof { balance: balance.place, money, account, directions: None },
            ))
        });
        proven.min_by_key(|(blanks, _)| *blanks).map(|(_, proof)| proof)
    }

    /// `Some` if the balance follows from these moves, with the column that parts the accounts if it takes one.
    fn account_for(&self, balance: &Profile<'_>, moves: &[Option<Amount>]) -> Option<Option<usize>> {
        let afters = &self.roles.figures[balance.place][..moves.len()];
        let reached: HashSet<Amount> = afters.iter().flatten().copied().collect();
        let follows_another = |(after, moved): (&Option<Amount>, &Option<Amount>)| {
            after.zip(*moved).is_some_and(|(after, moved)| {
                moved != Amount::ZERO && after.minus(moved).is_ok_and(|before| reached.contains(&before))
            })
        };
        if !afters.contains(&None) && !afters.iter().zip(moves).any(follows_another) {
            return None;
        }
        self.accounts.iter().copied().find(|account| {
            let rows = (0..moves.len()).map(|row| {
                let moved = Moved {
                    part: 0,
                    line: row as u32,
                    date: self.days[row],
                    amount: moves[row].unwrap_or_default(),
                    after: afters[row],
                };
                (account.map(|place| self.roles.profiles[place].texts[row]), moved)
            });
            let links = rows.into_group_map().into_values().map(|rows| links(&rows).ok()).sum::<Option<usize>>();
            links.is_some_and(|links| is_beyond_chance(balance, links, moves))
        })
    }

    /// Each step of the balance is as large as its row's amount, whether the oldest row stands first or last.
    fn unsigned(&self, balance: &Profile<'_>, ways: &[Money]) -> Option<Proof> {
        let afters = &self.roles.figures[balance.place][..self.days.len()];
        let singles = ways.iter().filter(|money| matches!(money, Money::Single(place) if *place != balance.place));
        singles.cartesian_product([false, true]).find_map(|(&money, is_newest_first)| {
            let moves = self.roles.moves(money, afters.len());
            let mut directions = vec![None; afters.len()];
            for (one, next) in (0..afters.len()).tuple_windows() {
                let (before, row) = if is_newest_first { (next, one) } else { (one, next) };
                let step = afters[row]?.minus(afters[before]?).ok()?;
                (step.magnitude() == moves[row]?).then_some(())?;
                directions[row] = (step != Amount::ZERO)
                    .then(|| if step.is_negative() { Direction::Debit } else { Direction::Credit });
            }
            let links = directions.iter().flatten().count();
            is_beyond_chance(balance, links, &moves).then_some(Proof {
                balance: balance.place,
                money,
                account: None,
                directions: Some(directions),
            })
        })
    }
}

/// How often one account's balance follows from one row to another.
pub(super) fn links(rows: &[Moved]) -> Result<usize, running::Stop> {
    running::opening(rows, None)?;
    Ok(rows.iter().filter_map(|row| row.after).dedup().count().saturating_sub(1))
}

/// A counter follows from a column of ones, and small whole numbers may meet once by chance.
fn is_beyond_chance(balance: &Profile<'_>, links: usize, moves: &[Option<Amount>]) -> bool {
    let differ = !moves.iter().flatten().all_equal();
    // After a zero, any copy of the amounts follows.
    let zeros = balance.texts[..moves.len()]
        .iter()
        .filter(|text| !text.is_empty() && !text.contains(|digit| matches!(digit, '1'..='9')))
        .count();
    let needed = if balance.holds == Holds::Decimals { 1 } else { 2 };
    links > 0 && (balance.says(&BALANCE) || differ && links >= needed + zeros && !balance.says(&FEE))
}
