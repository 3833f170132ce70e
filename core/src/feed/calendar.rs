//! Which business dates get a file, and when each is due: the `[expect]` part of a feed.

use std::num::NonZeroU16;

use chrono::{Datelike, NaiveDate, NaiveTime, Weekday};
use chrono_tz::Tz;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer};

use crate::codes::code;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Calendar {
    #[serde(deserialize_with = "weekdays")]
    days: Option<Vec<Weekday>>,
    #[serde(deserialize_with = "dates")]
    pub holidays: Vec<NaiveDate>,
    /// On the execution date. Unset, a file is late when that day ends.
    pub by: Option<NaiveTime>,
    #[serde(deserialize_with = "zone")]
    pub timezone: Option<Tz>,
    pub schedule: Option<Schedule>,
    /// In place of `schedule`: the next file is owed this many days after the last.
    pub max_gap_days: Option<NonZeroU16>,
}

code!(Schedule, "snake_case" { Daily, Weekly, Monthly, None });

fn weekdays<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Vec<Weekday>>, D::Error> {
    let days = Vec::deserialize(deserializer)?;
    if days.is_empty() {
        Err(D::Error::custom("`days` is empty; leave it out to expect every day"))
    } else {
        Ok(Some(days))
    }
}

/// To Postgres, `CET` is an offset that never changes.
fn zone<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Tz>, D::Error> {
    let zone = String::deserialize(deserializer)?.parse::<Tz>().ok();
    let place = zone.filter(|zone| *zone == Tz::UTC || zone.name().contains('/'));
    place.map(Some).ok_or_else(|| D::Error::custom(r#"`timezone` is "UTC" or a place, such as "Europe/Berlin""#))
}

/// TOML's own dates, or texts.
fn dates<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<NaiveDate>, D::Error> {
    let date = |value: toml::Value| {
        let text = value.as_datetime().map(ToString::to_string).or(value.as_str().map(str::to_owned));
        text.and_then(|text| text.parse().ok())
            .ok_or_else(|| D::Error::custom("a holiday is a date, such as 2026-12-25"))
    };
    Vec::deserialize(deserializer)?.into_iter().map(date).collect()
}

impl Calendar {
    pub fn is_given(&self) -> bool {
        self.days.is_some() || self.by.is_some() || self.schedule.is_some() || self.max_gap_days.is_some()
    }

    pub fn is_daily(&self) -> bool {
        self.schedule.is_none_or(|schedule| schedule == Schedule::Daily) && self.max_gap_days.is_none()
    }

    pub fn expects(&self, date: NaiveDate) -> bool {
        self.days.as_ref().is_none_or(|days| days.contains(&date.weekday())) && !self.holidays.contains(&date)
    }

    /// The only business date that a run may deliver. There is no fallback to another.
    pub fn business_date(&self, execution_date: NaiveDate, lag_days: u16) -> NaiveDate {
        let earlier = std::iter::successors(execution_date.pred_opt(), NaiveDate::pred_opt);
        earlier.filter(|&date| self.expects(date)).take(lag_days.into()).last().unwrap_or(execution_date)
    }

    /// Monday is 1.
    pub fn weekday_numbers(&self) -> Vec<i32> {
        let number = |day: &Weekday| day.number_from_monday() as i32;
        self.days.as_ref().map_or_else(|| (1..=7).collect(), |days| days.iter().map(number).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn date(text: &str) -> NaiveDate {
        text.parse().unwrap()
    }

    #[test]
    fn lag_is_counted_in_expected_days() {
        let weekdays: Calendar =
            toml::from_str("days = ['mon', 'tue', 'wed', 'thu', 'fri']\nholidays = [2026-12-25]").unwrap();
        let cases = [
            (&Calendar::default(), "2024-03-01", 1, "2024-02-29"),
            (&Calendar::default(), "2024-11-11", 1, "2024-11-10"),
            (&weekdays, "2024-11-11", 1, "2024-11-08"),
            (&weekdays, "2024-11-10", 0, "2024-11-10"),
            (&weekdays, "2026-12-28", 2, "2026-12-23"),
        ];
        for (calendar, execution_date, lag_days, expected) in cases {
            assert_eq!(calendar.business_date(date(execution_date), lag_days), date(expected));
        }
    }
}
