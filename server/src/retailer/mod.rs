//! A made-up online retailer: its files as they arrive, and the truth about them. The demo shows it, and a test replays it.
//! Money is in cents.

mod bank;
mod channels;
mod costs;

use std::collections::BTreeMap;

use chrono::{Datelike, Days, NaiveDate};
use fastrand::Rng;

macro_rules! feeds {
    ($($name:literal),*) => {
        [$(($name, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/retailer/", $name, ".toml")))),*]
    };
}

/// In the order in which to apply them.
pub const FEEDS: [(&str, &str); 7] = feeds!("bank", "stripe", "wallet", "marketplace", "supplier", "card", "payroll");

pub struct File {
    pub arrives: NaiveDate,
    pub feed: &'static str,
    pub name: String,
    pub text: String,
}

/// By feed, the month's first day, and currency.
pub type ByMonth = BTreeMap<(&'static str, NaiveDate, &'static str), i64>;

pub struct Retailer {
    /// In the order of their arrival.
    pub files: Vec<File>,
    pub totals: ByMonth,
    /// By the day on which the bank has the payout.
    pub fees: ByMonth,
    /// At the month's end.
    pub in_transit: ByMonth,
    first_day: NaiveDate,
    today: NaiveDate,
    orders: f64,
    random: Rng,
    /// By day and currency: what the bank books, with its text.
    entries: BTreeMap<(NaiveDate, &'static str), Vec<(i64, String)>>,
}

impl Retailer {
    /// From the first of a month until `today`, with about so many `orders` in each channel on an ordinary day.
    pub fn new(first_day: NaiveDate, today: NaiveDate, orders: u32, seed: u64) -> Self {
        let mut retailer = Self {
            files: Vec::new(),
            totals: ByMonth::new(),
            fees: ByMonth::new(),
            in_transit: ByMonth::new(),
            first_day,
            today,
            orders: orders.into(),
            random: Rng::with_seed(seed),
            entries: BTreeMap::new(),
        };
        for source in
            [Self::stripe, Self::wallet, Self::marketplace, Self::supplier, Self::card, Self::payroll, Self::bank]
        {
            source(&mut retailer);
        }
        retailer.files.retain(|file| file.arrives <= today);
        retailer.files.sort_by_key(|file| file.arrives);
        retailer
    }

    fn days(&self) -> Vec<NaiveDate> {
        self.first_day.iter_days().take_while(|day| *day < self.today).collect()
    }

    /// Its month, counted from 1, and its day. The story's events stand on such days.
    fn place(&self, day: NaiveDate) -> (u32, u32) {
        (1 + (day.month() + 12 - self.first_day.month()) % 12, day.day())
    }

    /// The first month ends in a sale.
    fn orders_on(&mut self, day: NaiveDate) -> u32 {
        let season = if matches!(self.place(day), (1, 27..=28)) { 4.5 } else { 0.9 + self.random.f64() / 5.0 };
        (self.orders * season) as u32
    }

    fn price(&mut self) -> i64 {
        self.random.i64(4_000..12_000)
    }

    fn count(&mut self, feed: &'static str, day: NaiveDate, currency: &'static str, cents: i64) {
        *self.totals.entry((feed, month_of(day), currency)).or_default() += cents;
    }

    fn send(&mut self, feed: &'static str, name: String, arrives: NaiveDate, text: String) {
        self.files.push(File { arrives, feed, name, text });
    }

    /// It reaches the bank on the next banking day, less the `fee`.
    fn pay_out(
        &mut self,
        feed: &'static str,
        day: NaiveDate,
        (cents, currency): (i64, &'static str),
        fee: i64,
        text: String,
    ) {
        let received = next_weekday(day);
        self.entries.entry((received, currency)).or_default().push((cents - fee, text));
        if fee > 0 {
            *self.fees.entry((feed, month_of(received), currency)).or_default() += fee;
        }
        if month_of(received) != month_of(day) {
            *self.in_transit.entry((feed, month_of(day), currency)).or_default() += cents;
        }
    }
}

pub fn money(cents: i64) -> String {
    format!("{}{}.{:02}", if cents < 0 { "-" } else { "" }, cents.abs() / 100, cents.abs() % 100)
}

fn month_of(day: NaiveDate) -> NaiveDate {
    day - Days::new(day.day0().into())
}

fn is_weekday(day: NaiveDate) -> bool {
    day.weekday().number_from_monday() <= 5
}

fn next_weekday(day: NaiveDate) -> NaiveDate {
    day.iter_days().skip(1).find(|later| is_weekday(*later)).unwrap_or(day)
}
