//! A supplier, a company card and payroll.

use chrono::{Datelike, Days, Weekday};

use super::{Retailer, is_weekday, money, next_weekday};

impl Retailer {
    /// It retries, corrects four days, sends one bad cell, and is closed on one day.
    pub(super) fn supplier(&mut self) {
        for day in self.days() {
            let place = self.place(day);
            if place == (2, 25) {
                continue;
            }
            let mut rows: Vec<(u32, i64)> = (0..self.orders_on(day)).map(|line| (line, self.price())).collect();
            let text = |rows: &[(u32, i64)]| {
                let rows: String = rows
                    .iter()
                    .map(|(line, cents)| format!("{day},INV-{day}-{line},{},EUR\n", money(*cents)))
                    .collect();
                format!("day,invoice,amount,currency\n{rows}")
            };
            let name = |ending: &str| format!("settlement_{day}{ending}.csv");
            let after = |days: u64| day + Days::new(days);
            if place == (1, 24) {
                self.send("supplier", name(""), after(1), text(&rows).replacen(&money(rows[1].1), "n/a", 1));
                self.send("supplier", name("_mended"), after(2), text(&rows));
            } else {
                self.send("supplier", name(""), after(1), text(&rows));
            }
            if matches!(place, (_, 5 | 13 | 22)) {
                rows.reverse();
                self.send("supplier", name("_retry"), after(1), text(&rows));
            }
            if matches!(place, (1, 11 | 26) | (2, 8 | 17)) {
                rows[0].1 += 12_540;
                rows.pop();
                // The second comes after its month is closed.
                self.send("supplier", name("_corrected"), after(if place == (1, 26) { 14 } else { 3 }), text(&rows));
            }
            self.count("supplier", day, "EUR", rows.iter().map(|(_, cents)| cents).sum());
        }
    }

    /// Some days have no rows, and some have two equal ones.
    pub(super) fn card(&mut self) {
        let mut balance = -231_040;
        let mut week = String::new();
        for day in self.days() {
            let mut rows = if day.day() % 3 == 0 { Vec::new() } else { vec![("PARCELS", -self.price())] };
            rows.extend([("SEARCH ADS", -5_000); 2].into_iter().filter(|_| matches!(day.day(), 12 | 13)));
            for (merchant, cents) in rows {
                balance += cents;
                week.insert_str(0, &format!("{day},{merchant},{},{}\n", money(cents), money(balance)));
                self.count("card", day, "EUR", cents);
            }
            if day.weekday() == Weekday::Sun && !week.is_empty() {
                let text = format!("Posted,Merchant,Amount,Balance\n{}", std::mem::take(&mut week));
                self.send("card", format!("card_{day}.csv"), day + Days::new(1), text);
            }
        }
    }

    /// One person leaves after the first month.
    pub(super) fn payroll(&mut self) {
        for day in self.days().into_iter().filter(|day| day.day() == 25) {
            let staff = (0..12).filter(|person| *person != 7 || self.place(day).0 == 1);
            let pay: Vec<(i64, i64)> = staff.map(|person| (person, 260_000 + person * person * 3_100)).collect();
            let net = |gross: i64| gross * 62 / 100;
            let rows: String = pay
                .iter()
                .map(|(person, gross)| format!("E{person},{day},{},{}\n", money(*gross), money(net(*gross))))
                .collect();
            let total: i64 = pay.iter().map(|(_, gross)| net(*gross)).sum();
            self.count("payroll", day, "EUR", total);
            let paid = if is_weekday(day) { day } else { next_weekday(day) };
            self.entries.entry((paid, "EUR")).or_default().push((-total, "SALARIES".to_owned()));
            self.send(
                "payroll",
                format!("payroll_{}.csv", day.format("%Y-%m")),
                day,
                format!("employee,pay_date,gross,net\n{rows}"),
            );
        }
    }
}
