//! Two accounts, in MT940.

use chrono::{Datelike, Days, Weekday};

use super::{Retailer, is_weekday, money};

const ACCOUNTS: [(&str, &str, i64); 2] =
    [("EUR", "DE02120300000000202051", 41_200_000), ("GBP", "GB33BUKB20201555555555", 5_800_000)];

impl Retailer {
    /// One statement comes a week late.
    pub(super) fn bank(&mut self) {
        for (currency, account, mut balance) in ACCOUNTS {
            for day in self.days().into_iter().filter(|day| is_weekday(*day)) {
                let date = day.format("%y%m%d");
                let figure = |cents: i64| money(cents.abs()).replace('.', ",");
                let mut text =
                    format!(":20:{currency}{date}\n:25:{account}\n:60F:C{date}{currency}{}\n", figure(balance));
                let mut entries = self.entries.remove(&(day, currency)).unwrap_or_default();
                entries.push((-self.price() * 4, format!("INVOICE {}", self.random.u32(10_000..99_999))));
                for (cents, words) in entries {
                    balance += cents;
                    text += &format!(
                        ":61:{date}{}{}NTRFNONREF\n:86:{words}\n",
                        if cents < 0 { 'D' } else { 'C' },
                        figure(cents)
                    );
                    self.count("bank", day, currency, cents);
                }
                text += &format!(":62F:C{date}{currency}{}\n-\n", figure(balance));
                let is_late =
                    currency == "EUR" && day.weekday() == Weekday::Wed && matches!(self.place(day), (1, 15..=21));
                self.send(
                    "bank",
                    format!("statement_{currency}_{day}.sta"),
                    day + Days::new(if is_late { 8 } else { 1 }),
                    text,
                );
            }
        }
    }
}
