//! The rows that `opening` and `closing` controls read, sorted by account.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::account::{Account, Figures, mismatch};
use crate::feed::{ControlKind, Source};
use crate::read::problem::Problem;
use crate::read::shape::StatedBalance;
use crate::{Amount, ColumnRole, Feed, NO_CURRENCY, listed, quoted, vendor_key};

pub(super) fn by_account(
    feed: &Feed,
    stated: &[StatedBalance],
    accounts: &[&Account],
) -> Result<BTreeMap<Account, Figures>, Problem> {
    let vendors: Vec<&String> = accounts.iter().map(|(vendor, _)| vendor).dedup().collect();
    let vendor_of = |balance: &StatedBalance| balance.under_vendor.as_deref().map(vendor_key);
    let names_vendors = stated.iter().filter_map(vendor_of).any(|vendor| vendors.binary_search(&&vendor).is_ok());
    let mut sorted: BTreeMap<Account, Vec<&StatedBalance>> = BTreeMap::new();
    for balance in stated {
        let unclear = |among: String, way_out: &str| {
            mismatch(format!("This balance does not say whether it is that of {among}. {way_out}"), Some(balance.line))
        };
        let vendor = match (vendor_of(balance).filter(|_| names_vendors), &vendors[..]) {
            (Some(vendor), _) => vendor,
            (None, [] | [_]) => vendors.iter().join(""),
            _ => {
                return Err(unclear(
                    listed(vendors.iter().take(3).map(|vendor| quoted(vendor))),
                    "Send a file for each.",
                ));
            }
        };
        let own = &accounts[accounts.partition_point(|(other, _)| *other < vendor)..];
        let currencies: Vec<&String> =
            own.iter().take_while(|(other, _)| *other == vendor).map(|(_, currency)| currency).collect();
        let beside = balance
            .under_currency
            .clone()
            .filter(|code| currencies.contains(&code) || iso_currency::Currency::from_code(code).is_some());
        let currency = match (balance.currency.clone().or(beside), &currencies[..]) {
            _ if feed.position_of(ColumnRole::Currency).is_none() => NO_CURRENCY.to_owned(),
            (Some(currency), _) => currency,
            (None, []) => fixed_currency(feed).unwrap_or_default(),
            (None, [only]) => (*only).clone(),
            _ => return Err(unclear(listed(&currencies), "Set the control's `currency_from`.")),
        };
        sorted.entry((vendor, currency)).or_default().push(balance);
    }
    for control in feed.controls.iter().filter(|control| control.check.is_balance() && !control.optional) {
        let lacks_it = |account: &&&Account| {
            sorted.get(**account).is_none_or(|own| own.iter().all(|balance| balance.kind != control.check))
        };
        if let Some((vendor, currency)) = accounts.iter().find(lacks_it) {
            let message = format!(
                "For {} in {currency}, the row where {} is missing, so the file may be cut short. Send it again whole.",
                quoted(vendor),
                control.row
            );
            return Err(mismatch(message, None));
        }
    }
    sorted.into_iter().map(|(account, balances)| Ok((account, outermost(&balances)?))).collect()
}

fn fixed_currency(feed: &Feed) -> Option<String> {
    match &feed.column_with(ColumnRole::Currency)?.source {
        Source::Constant(code) => Some(code.trim().to_ascii_uppercase()),
        _ => None,
    }
}

/// A file may have a section for each day. Where one closes, another opens, and the two cancel.
fn outermost(balances: &[&StatedBalance]) -> Result<Figures, Problem> {
    let of =
        |kind: ControlKind| balances.iter().filter(move |balance| balance.kind == kind).map(|balance| balance.figure);
    let mut surplus: BTreeMap<Amount, i64> = BTreeMap::new();
    for balance in balances {
        *surplus.entry(balance.figure).or_default() += if balance.kind == ControlKind::Opening { 1 } else { -1 };
    }
    let last = balances[balances.len() - 1];
    let only = |kind: ControlKind, sign: i64| {
        let left: Vec<Amount> =
            surplus.iter().filter(|(_, times)| times.signum() == sign).map(|(figure, _)| *figure).collect();
        match left[..] {
            _ if of(kind).all_equal() => Ok(of(kind).next()),
            [] => Ok(of(ControlKind::Opening).next()),
            [figure] => Ok(Some(figure)),
            _ => {
                let message = format!(
                    "The file's sections do not follow on: nothing joins the balances {}. One is missing, so ask for \
                     the file again.",
                    listed(left.iter().take(4))
                );
                Err(mismatch(message, Some(last.line)))
            }
        }
    };
    Ok(Figures {
        opening: only(ControlKind::Opening, 1)?,
        closing: only(ControlKind::Closing, -1)?,
        part: last.part,
        line: Some(last.line),
    })
}
