//! Which business dates get a file, and when each is due: the `[expect]` part of a feed.

use chrono::{DateTime, Datelike, NaiveDate, NaiveTime, TimeDelta, Utc, Weekday};
use chrono_tz::Tz;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Calendar {
    #[serde(deserialize_with = "weekdays")]
    days: Option<Vec<Weekday>>,
    #[serde(deserialize_with = "dates")]
    holidays: Vec<NaiveDate>,
    by: Option<NaiveTime>,
    timezone: Option<Tz>,
}

fn weekdays<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Vec<Weekday>>, D::Error> {
    let days = Vec::deserialize(deserializer)?;
    if days.is_empty() {
        Err(D::Error::custom("`days` is empty; leave it out to expect every day"))
    } else {
        Ok(Some(days))
    }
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
    pub fn expects(&self, date: NaiveDate) -> bool {
        self.days.as_ref().is_none_or(|days| days.contains(&date.weekday())) && !self.holidays.contains(&date)
    }

    /// The only business date that a run may deliver. There is no fallback to another.
    pub fn business_date(&self, execution_date: NaiveDate, lag_days: u16) -> NaiveDate {
        self.step(execution_date, lag_days, NaiveDate::pred_opt)
    }

    /// When a business date's file is late: at `by` on its execution date, else at that day's end.
    pub fn deadline(&self, business_date: NaiveDate, lag_days: u16) -> DateTime<Utc> {
        let execution_date = self.step(business_date, lag_days, NaiveDate::succ_opt);
        let local = self
            .by
            .map_or(execution_date.and_time(NaiveTime::MIN) + TimeDelta::days(1), |by| execution_date.and_time(by));
        // A time that the clocks skip is due when they have moved on; one that they repeat, the second time.
        let mut later = (0..=24).map(|hours| local + TimeDelta::hours(hours));
        later
            .find_map(|local| local.and_local_timezone(self.timezone.unwrap_or(Tz::UTC)).latest())
            .map_or(local.and_utc(), |at| at.to_utc())
    }

    fn step(&self, from: NaiveDate, expected_days: u16, next: fn(&NaiveDate) -> Option<NaiveDate>) -> NaiveDate {
        let beyond = std::iter::successors(next(&from), next).filter(|&date| self.expects(date));
        beyond.take(expected_days.into()).last().unwrap_or(from)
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

    #[test]
    fn a_deadline_follows_both_changes_of_the_clocks() {
        let deadline = |by: &str, business_date| {
            let calendar: Calendar = toml::from_str(&format!("by = '{by}'\ntimezone = 'America/New_York'")).unwrap();
            calendar.deadline(date(business_date), 1).to_string()
        };
        assert_eq!(deadline("07:00", "2026-03-06"), "2026-03-07 12:00:00 UTC");
        assert_eq!(deadline("07:00", "2026-03-07"), "2026-03-08 11:00:00 UTC");
        assert_eq!(deadline("02:30", "2026-03-07"), "2026-03-08 07:30:00 UTC");
        assert_eq!(deadline("01:30", "2026-10-31"), "2026-11-01 06:30:00 UTC");
        assert_eq!(Calendar::default().deadline(date("2026-05-31"), 0).to_string(), "2026-06-01 00:00:00 UTC");
    }
}
