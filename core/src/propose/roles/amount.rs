//! Which figure counts.

use itertools::Itertools;

use super::Roles;
use crate::Amount;
use crate::propose::answers::{Offer, Question, Remarks, Use};
use crate::propose::profile::{Holds, Profile, amount};
use crate::propose::table::Table;
use crate::propose::vocabulary::{
    AMOUNT, BALANCE, DETAIL, FEE, FOREIGN, IDENTIFIER, IN, NET, NET_OR_GROSS, NOT_MONEY, OUT, PART,
};

const OFFERED_AMOUNTS: usize = 12;

/// By the places of its columns.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Money {
    Single(usize),
    Pair { credit: usize, debit: usize },
}

impl Money {
    fn uses(self) -> Vec<(usize, Use)> {
        match self {
            Self::Single(place) => vec![(place, Use::Amount)],
            Self::Pair { credit, debit } => vec![(debit, Use::Debit), (credit, Use::Credit)],
        }
    }

    pub fn places(self) -> Vec<usize> {
        self.uses().into_iter().map(|(place, _)| place).collect()
    }

    fn pair(debit: usize, [one, other]: [usize; 2]) -> Self {
        Self::Pair { debit, credit: if debit == one { other } else { one } }
    }
}

/// The place of the one that is money out, if the words that their headers do not share say so, and whether both do.
pub(super) fn debit_by_name(one: &Profile<'_>, other: &Profile<'_>) -> Option<(usize, bool)> {
    let is_out = |own: &Profile<'_>, other: &Profile<'_>| {
        let words = own.words.iter().filter(|word| !other.words.contains(word)).cloned().collect_vec();
        Some(OUT.among(&words)).filter(|is_out| *is_out != IN.among(&words))
    };
    match (is_out(one, other), is_out(other, one)) {
        (first, second) if first == second => None,
        (first @ Some(true), second) | (first, second @ Some(false)) => Some((one.place, first.and(second).is_some())),
        (first, second) => Some((other.place, first.and(second).is_some())),
    }
}

impl<'a> Roles<'a> {
    pub(super) fn chosen_money(&self) -> Option<Money> {
        let place = |wanted: Use| Some(self.column(wanted)?.place);
        place(Use::Amount)
            .map(Money::Single)
            .or_else(|| Some(Money::Pair { credit: place(Use::Credit)?, debit: place(Use::Debit)? }))
    }

    /// For the first `rows` data rows.
    pub(super) fn moves(&self, money: Money, rows: usize) -> Vec<Option<Amount>> {
        let (credit, debit) = match money {
            Money::Single(place) => return self.figures[place][..rows].to_vec(),
            Money::Pair { credit, debit } => (credit, debit),
        };
        let is_signed = self.is_mostly_negative(debit);
        let net = |(credit, debit): (&Option<Amount>, &Option<Amount>)| {
            let debit = debit.map(|debit| if is_signed { debit } else { debit.negated() });
            credit.iter().copied().chain(debit).reduce(|credit, debit| credit.plus(debit).unwrap_or_default())
        };
        self.figures[credit].iter().zip(&self.figures[debit]).take(rows).map(net).collect()
    }

    fn is_mostly_negative(&self, place: usize) -> bool {
        self.moved_in(place).filter(|figure| figure.is_negative()).count() * 2 > self.moved_in(place).count()
    }

    pub(super) fn has_one_sign(&self, place: usize) -> bool {
        self.moved_in(place).map(Amount::is_negative).all_equal()
    }

    fn named(&self, money: Money) -> String {
        money.places().into_iter().rev().map(|place| self.profiles[place].named()).join(" less ")
    }

    pub(super) fn choose_amount(&mut self, table: &Table<'_>, remarks: &mut Remarks) {
        if self.money_places().is_empty() {
            match self.proven_money().or_else(|| self.named_money(table)) {
                Some((money, ground)) => {
                    money.uses().into_iter().for_each(|(place, chosen)| self.uses[place] = chosen);
                    remarks.guesses.push(format!("{} is the amount: {ground}.", self.named(money)));
                }
                None => remarks.questions.push(self.which_figure()),
            }
        }
        if let Some(debit) = self.column(Use::Debit) {
            self.is_debit_signed = self.is_mostly_negative(debit.place);
            let how = match self.is_debit_signed {
                true => "already carry their minus, so they are added",
                false => "are written without a minus, so they are subtracted",
            };
            remarks.guesses.push(format!("The figures in {} {how}.", debit.named()));
        }
    }

    fn proven_money(&self) -> Option<(Money, String)> {
        let proof = self.proof.as_ref()?;
        let money = match proof.money {
            // A card's balance rises with its debits, so names say more than it does.
            Money::Pair { credit, debit }
                if let Some((debit_by_name, _)) = debit_by_name(&self.profiles[credit], &self.profiles[debit]) =>
            {
                Money::pair(debit_by_name, [credit, debit])
            }
            money => money,
        };
        Some((money, format!("it explains each step of {}", self.profiles[proof.balance].named())))
    }

    /// Columns that could be money, or the other side of it.
    fn candidates(&self) -> Vec<&'a Profile<'a>> {
        let is_money = |profile: &&Profile<'_>| !profile.says(&NOT_MONEY) && !profile.says(&BALANCE);
        self.free()
            .filter(|profile| profile.has_figures() || profile.holds == Holds::Nothing)
            .filter(is_money)
            .collect()
    }

    /// Columns of money in and money out, each with whether their names or signs say which is which.
    fn pairs(&self) -> Vec<(Money, bool)> {
        let is_moved = |place: usize, row: usize| self.figures[place][row].is_some_and(|figure| figure != Amount::ZERO);
        let pair = |(one, other): (&Profile<'_>, &Profile<'_>)| {
            let places = [one.place, other.place];
            let sides =
                (0..one.texts.len()).map(|row| places.iter().filter(|place| is_moved(**place, row)).count()).counts();
            let rows_with = |filled: usize| sides.get(&filled).copied().unwrap_or(0);
            let both_move = places.iter().all(|place| self.moved_in(*place).next().is_some());
            let take_turns = both_move && rows_with(2) == 0 && rows_with(0) * 4 <= rows_with(1);
            let by_signs = places.into_iter().filter(|place| self.is_mostly_negative(*place)).exactly_one().ok();
            match debit_by_name(one, other) {
                Some((debit, true)) if rows_with(0) < one.texts.len() => Some((Money::pair(debit, places), true)),
                _ if !take_turns || one.holds != other.holds || one.says(&FEE) || other.says(&FEE) => None,
                Some((debit, _)) => Some((Money::pair(debit, places), true)),
                None => Some((
                    Money::pair(by_signs.unwrap_or(one.place), places),
                    by_signs.is_some() && places.iter().all(|place| self.has_one_sign(*place)),
                )),
            }
        };
        let mut pairs = self
            .candidates()
            .into_iter()
            .array_combinations()
            .filter_map(|[one, other]| pair((one, other)))
            .collect_vec();
        prefer(&mut pairs, |(money, _)| money.places().iter().all(|place| !self.profiles[*place].says(&FOREIGN)));
        prefer(&mut pairs, |(money, _)| matches!(money, Money::Pair { credit, debit } if credit.abs_diff(*debit) == 1));
        pairs
    }

    fn named_money(&self, table: &Table<'_>) -> Option<(Money, String)> {
        let pairs = self.pairs();
        let is_paired = |profile: &Profile<'_>| pairs.iter().any(|(money, _)| money.places().contains(&profile.place));
        let mut singles = self.candidates();
        singles.retain(|profile| profile.holds == Holds::Decimals && !is_paired(profile));
        prefer(&mut singles, |profile| self.moved_in(profile.place).next().is_some());
        let is_amount = |profile: &&Profile<'_>| {
            let has_name =
                profile.says(&AMOUNT) || profile.says(&NET_OR_GROSS) || profile.says(&OUT) && profile.says(&IN);
            has_name && ![&FEE, &PART, &FOREIGN].into_iter().any(|words| profile.says(words))
        };
        let mut named = singles.iter().copied().filter(is_amount).collect_vec();
        let has_fees =
            singles.iter().any(|profile| profile.says(&FEE) && self.moved_in(profile.place).next().is_some());
        let rows = table.data.len();
        let sizes = |money: Money| {
            self.moves(money, rows).into_iter().map(|moved| moved.unwrap_or_default().magnitude()).collect_vec()
        };
        if !pairs.is_empty() {
            let [(pair, true)] = pairs[..] else { return None };
            let is_alone = !has_fees && named.iter().all(|single| sizes(Money::Single(single.place)) == sizes(pair));
            return is_alone.then(|| (pair, "one is money in and the other money out".to_owned()));
        }
        let (found, ground) = if let Some(net) = self.only_whole_net(&singles) {
            (net, "it is what is left after fees, and only it has the rows that are nothing but a fee")
        } else if singles.len() > 1 && (has_fees || named.iter().any(|profile| profile.says(&NET_OR_GROSS))) {
            return None;
        } else if let Some(totalled) = self.only_totalled(table, if named.is_empty() { &singles } else { &named }) {
            (totalled, "the file states its total")
        } else if named.is_empty() {
            let [only] = singles[..] else { return None };
            (Some(only).filter(|only| self.stands_alone(only))?, "it is the only column of money")
        } else {
            prefer(&mut named, |profile| profile.is_complete());
            // What a card bills is in one currency, and what it was used for in several.
            if named.iter().all(|profile| !self.currency_columns_of(profile).is_empty()) {
                prefer(&mut named, |profile| self.currency_columns_of(profile)[0].has_one_value());
            }
            let are_alike = named.iter().map(|profile| &self.figures[profile.place]).all_equal();
            let plainest = named.into_iter().min_by_key(|profile| profile.words.len());
            (plainest.filter(|only| are_alike && self.moved_in(only.place).count() * 2 >= rows)?, "its header says so")
        };
        Some((Money::Single(found.place), ground.to_owned()))
    }

    fn only_whole_net(&self, singles: &[&'a Profile<'a>]) -> Option<&'a Profile<'a>> {
        let net = singles.iter().copied().filter(|profile| profile.says(&NET)).exactly_one().ok()?;
        let (fees, others): (Vec<&Profile<'_>>, Vec<_>) =
            singles.iter().copied().filter(|other| other.place != net.place).partition(|profile| profile.says(&FEE));
        let ([fee], [gross]) = (&fees[..], &others[..]) else { return None };
        let rest = self.moves(Money::Pair { credit: gross.place, debit: fee.place }, net.texts.len());
        let lacks_rows =
            self.figures[gross.place].iter().zip(&rest).any(|(gross, rest)| gross.is_none() && rest.is_some());
        (lacks_rows && rest == self.figures[net.place]).then_some(net)
    }

    fn only_totalled(&self, table: &Table<'_>, columns: &[&'a Profile<'a>]) -> Option<&'a Profile<'a>> {
        let stated = table
            .others
            .iter()
            .flat_map(|row| row.filled())
            .filter_map(|(_, text)| amount(text, self.decimal_mark))
            .collect_vec();
        let is_totalled = |profile: &&Profile<'_>| {
            self.sum_of_column(profile.place).is_some_and(|total| total != Amount::ZERO && stated.contains(&total))
        };
        columns.iter().copied().filter(is_totalled).exactly_one().ok().filter(|profile| profile.is_complete())
    }

    /// Whether nothing suggests that the money stands elsewhere, wholly or in part.
    fn stands_alone(&self, only: &Profile<'_>) -> bool {
        let is_unread_money = |other: &Profile<'_>| {
            other.holds == Holds::Text
                && (other.says(&AMOUNT) || other.says(&OUT) != other.says(&IN))
                && other.texts.iter().any(|text| text.contains(char::is_numeric))
        };
        let is_a_side = only.says(&OUT) || self.has_one_sign(only.place) && self.blank_neighbour(only).is_some();
        only.is_complete()
            && !is_a_side
            && !only.says(&FEE)
            && !only.says(&PART)
            && !only.says(&FOREIGN)
            && !self.free().any(is_unread_money)
    }

    fn blank_neighbour(&self, of: &Profile<'_>) -> Option<usize> {
        let may_be_money = |other: &&Profile<'_>| !other.says(&DETAIL) && !other.says(&IDENTIFIER);
        let is_unused = |other: &&Profile<'_>| {
            other.holds == Holds::Nothing
                || other.holds == Holds::Decimals && !other.says(&FEE) && self.moved_in(other.place).next().is_none()
        };
        let blanks = self.free().filter(is_unused).filter(may_be_money);
        blanks.map(|other| other.place).find(|place| place.abs_diff(of.place) == 1)
    }

    fn which_figure(&self) -> Question {
        let both_ways = |places: [usize; 2]| places.map(|debit| Money::pair(debit, places));
        let pairs = self.pairs().into_iter().flat_map(|(money, is_sure)| match money {
            Money::Pair { credit, debit } if !is_sure => both_ways([debit, credit]).to_vec(),
            money => vec![money],
        });
        let mut singles = self.free().filter(|profile| profile.has_figures()).collect_vec();
        singles.sort_by_key(|profile| {
            (
                profile.says(&BALANCE) || profile.says(&NOT_MONEY),
                !profile.is_named_as_money(),
                profile.holds != Holds::Decimals,
            )
        });
        let fees = singles.iter().filter(|fee| fee.says(&FEE) && singles.iter().all(|other| !other.says(&NET)));
        let less_fees = fees.cartesian_product(singles.iter().filter(|gross| gross.says(&AMOUNT) && !gross.says(&FEE)));
        let less_fees = less_fees.map(|(fee, gross)| Money::Pair { credit: gross.place, debit: fee.place });
        let with_blanks = singles.iter().filter(|single| self.has_one_sign(single.place) && !single.says(&FEE));
        let with_blanks =
            with_blanks.filter_map(|single| Some(both_ways([single.place, self.blank_neighbour(single)?]))).flatten();
        let ways =
            pairs.chain(singles.iter().map(|profile| Money::Single(profile.place))).chain(less_fees).chain(with_blanks);
        let offers =
            ways.unique().take(OFFERED_AMOUNTS).map(|money| Offer::of_columns(self.named(money), money.uses()));
        Question::new("Which figure should reporting add up?", "Give that column role = \"amount\".", offers)
    }
}

/// Keeps those that pass, if any does.
pub(in crate::propose) fn prefer<T>(all: &mut Vec<T>, test: impl Fn(&T) -> bool) {
    if all.iter().any(&test) {
        all.retain(test);
    }
}
