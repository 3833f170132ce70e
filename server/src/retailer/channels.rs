//! The three sales channels, each of which pays in its own way.

use std::collections::BTreeMap;

use chrono::{Datelike, Days, NaiveDate, Weekday};
use loadgate_core::feed::tie::PayoutUnit;

use super::{Retailer, money, month_of, next_weekday};

const BANKS_FEE_IN_GBP: i64 = 600;

impl Retailer {
    /// It pays two weekdays later, so that payouts span the month's end.
    pub(super) fn stripe(&mut self) {
        let mut payouts = BTreeMap::<(NaiveDate, &str), (i64, String)>::new();
        for day in self.days() {
            let paid = next_weekday(next_weekday(day));
            for currency in ["EUR", "GBP"] {
                for order in 0..self.orders_on(day) {
                    let (kind, gross) =
                        if order % 16 == 7 { ("refund", -self.price()) } else { ("charge", self.price()) };
                    let fee = gross.max(0) * 15 / 1_000;
                    let [gross_text, fee_text, net_text] = [gross, fee, gross - fee].map(money);
                    let (net, rows) = payouts.entry((paid, currency)).or_default();
                    *net += gross - fee;
                    *rows += &format!(
                        "{},{paid},{day} \
                         12:{:02}:00,txn_{day}_{currency}_{order},{kind},{gross_text},{fee_text},{net_text},\
                         {currency}\n",
                        payout_id(paid, currency),
                        order % 60
                    );
                    self.count("stripe", day, currency, gross - fee);
                }
            }
        }
        let mut files = BTreeMap::<NaiveDate, String>::new();
        for ((paid, currency), (net, rows)) in payouts {
            let fee = if currency == "GBP" { BANKS_FEE_IN_GBP } else { 0 };
            self.pay_out("stripe", paid, (net, currency), fee, format!("STRIPE PAYOUT {}", payout_id(paid, currency)));
            *files.entry(paid).or_default() += &rows;
        }
        let header = "automatic_payout_id,automatic_payout_effective_at,created,balance_transaction_id,\
                      reporting_category,gross,fee,net,currency";
        for (paid, rows) in files {
            self.send("stripe", format!("payout_{paid}.csv"), paid, format!("{header}\n{rows}"));
        }
    }

    /// All but 500.00 is withdrawn each Monday. An authorization moves no money.
    pub(super) fn wallet(&mut self) {
        let mut balance = 184_022;
        for day in self.days() {
            let withdrawal = (day.weekday() == Weekday::Mon).then_some(("Withdrawal", 50_000 - balance, 0));
            let mut rows = Vec::from_iter(withdrawal);
            for order in 0..self.orders_on(day) {
                let gross = self.price();
                rows.push(if order == 3 { ("Authorization", gross, 0) } else { ("Payment", gross, -gross / 40) });
            }
            let mut text = "Date,Type,Transaction ID,Gross,Fee,Net,Currency,Balance\n".to_owned();
            for (line, (kind, gross, fee)) in rows.into_iter().enumerate() {
                if kind != "Authorization" {
                    balance += gross + fee;
                    self.count("wallet", day, "EUR", gross + fee);
                }
                let [gross, fee, net, after] = [gross, fee, gross + fee, balance].map(money);
                text += &format!("{day},{kind},W{day}-{line},{gross},{fee},{net},EUR,{after}\n");
            }
            if let Some((_, cents, _)) = withdrawal {
                self.pay_out("wallet", day, (-cents, "EUR"), 0, "WALLET WITHDRAWAL".to_owned());
            }
            self.send("wallet", format!("activity_{day}.csv"), day + Days::new(1), text);
        }
    }

    /// One order is cancelled after three days, and one is booked a week late.
    pub(super) fn marketplace(&mut self) {
        let mut orders = Vec::new();
        let mut payouts = BTreeMap::<NaiveDate, i64>::new();
        for day in self.days() {
            for order in 0..self.orders_on(day) {
                let price = self.price();
                let net = price - price * 12 / 100;
                let listed = match (self.place(day), order) {
                    ((1, 9), 0) => day..day + Days::new(3),
                    ((2, 3), 0) => day + Days::new(7)..NaiveDate::MAX,
                    _ => day..NaiveDate::MAX,
                };
                if listed.end == NaiveDate::MAX {
                    self.count("marketplace", day, "EUR", net);
                    *payouts.entry(PayoutUnit::HalfMonth.last_day(day)).or_default() += net;
                }
                let row =
                    format!("MK-{day}-{order},{day},{},{},{},EUR\n", 1 + order % 3, money(price - net), money(net));
                orders.push((day, listed, row));
            }
            let known =
                orders.iter().filter(|(own, listed, _)| month_of(*own) == month_of(day) && listed.contains(&day));
            let rows: String = known.map(|(.., row)| row.as_str()).collect();
            let text = format!("order_id,order_date,quantity,commission,net_payable,currency\n{rows}");
            self.send("marketplace", format!("month_to_{day}.csv"), day + Days::new(1), text);
        }
        for (last_day, net) in payouts {
            self.pay_out("marketplace", last_day, (net, "EUR"), 0, "MARKET SETTLEMENT".to_owned());
        }
    }
}

fn payout_id(day: NaiveDate, currency: &str) -> String {
    format!("po_{}{currency}", day.format("%m%d"))
}
