//! Dates and timestamps as people write them. What can mean two dates is refused.

use std::sync::LazyLock;

use chrono::format::{Item, Parsed, StrftimeItems};
use chrono::{Datelike, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta, Timelike, Weekday};
use regex::{Captures, Regex};
use serde::Deserialize;

use super::{Value, months};

/// Each message follows the quoted value.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum DateError {
    #[error(
        "is not a date that Loadgate knows. Correct it or set the column's `format`, or if this row is not data, \
         leave it out with `skip` under [file]"
    )]
    NotADate,
    #[error(
        "can mean {0} or {1}. Set the column's `format` to one pattern, such as \"%d/%m/%Y\", \"%m/%d/%y\" or \
         \"%d-%b-%y\""
    )]
    Ambiguous(NaiveDate, NaiveDate),
    #[error("does not fit the column's `format` ({0}). Correct it, or add its pattern to that setting")]
    OtherFormat(String),
    #[error("looks like a spreadsheet's day number. Format the column as dates and save the file again")]
    SerialNumber,
    #[error(
        "names its time zone by letters that are not unique. Write an offset, or declare the column a date or text"
    )]
    NamedZone,
}

/// A strftime pattern that yields a whole date.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub struct DateFormat {
    pattern: String,
    items: Vec<Item<'static>>,
}

impl TryFrom<String> for DateFormat {
    type Error = String;

    fn try_from(pattern: String) -> Result<Self, String> {
        let items = StrftimeItems::new(&pattern).parse_to_owned().unwrap_or_default();
        let format = Self { pattern, items };
        let example = chrono::DateTime::from_timestamp(1_780_107_240, 0).unwrap_or_default();
        let mut written = String::new();
        // `%#z` can be read but not written.
        let writable = format.pattern.replace("%#z", "%z");
        let is_written = example.format(&writable).write_to(&mut written).is_ok();
        if is_written && format.read(&written).is_some_and(|moment| moment.date == example.date_naive()) {
            return Ok(format);
        }
        Err(format!("{:?} is not a strftime pattern with a year, month and day, such as \"%d/%m/%Y\"", format.pattern))
    }
}

impl DateFormat {
    pub fn pattern(&self) -> &str {
        &self.pattern
    }

    fn read(&self, text: &str) -> Option<Moment> {
        let mut parsed = Parsed::new();
        chrono::format::parse(&mut parsed, text, self.items.iter()).ok()?;
        let offset_seconds = parsed.offset().or(parsed.timestamp().map(|_| 0));
        let (date, time) = if parsed.hour_mod_12().is_some() || parsed.timestamp().is_some() {
            let at = parsed.to_naive_datetime_with_offset(offset_seconds.unwrap_or(0)).ok()?;
            (at.date(), at.time())
        } else {
            (parsed.to_naive_date().ok()?, NaiveTime::MIN)
        };
        // `%Y` would read the 26 of `30/05/26` as the year 26.
        (1000..=9999).contains(&date.year()).then_some(Moment { date, time, offset_seconds, named_zone: false })
    }
}

/// A date as written, with whatever time and zone came with it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Moment {
    pub date: NaiveDate,
    time: NaiveTime,
    offset_seconds: Option<i32>,
    named_zone: bool,
}

impl Moment {
    fn midnight(date: NaiveDate) -> Self {
        Self { date, time: NaiveTime::MIN, offset_seconds: None, named_zone: false }
    }

    /// In UTC, if it was written with a zone.
    pub fn instant(self) -> Option<NaiveDateTime> {
        Some(self.date.and_time(self.time) - TimeDelta::seconds(self.offset_seconds?.into()))
    }

    /// Without a zone on both sides, the day as it is written.
    pub fn day_in(self, zone: Option<chrono_tz::Tz>) -> NaiveDate {
        self.instant().zip(zone).map_or(self.date, |(at, zone)| at.and_utc().with_timezone(&zone).date_naive())
    }

    pub fn timestamp(self) -> Result<Value<'static>, DateError> {
        if self.named_zone {
            return Err(DateError::NamedZone);
        }
        let microseconds = self.time.nanosecond() % 1_000_000_000 / 1_000;
        let time = self.time.with_nanosecond(microseconds * 1_000).ok_or(DateError::NotADate)?;
        let at = self.date.and_time(time) - TimeDelta::seconds(self.offset_seconds.unwrap_or(0).into());
        Ok(Value::Timestamp { at, utc: self.offset_seconds.is_some() })
    }
}

pub fn parse(text: &str, formats: &[DateFormat]) -> Result<Moment, DateError> {
    if formats.is_empty() {
        return iso_date(text).map_or_else(|| any_spelling(text), |date| Ok(Moment::midnight(date)));
    }
    let in_english = |format: &DateFormat| format.read(&months::in_english(text)?);
    let mut readings = formats.iter().filter_map(|format| format.read(text).or_else(|| in_english(format)));
    let Some(first) = readings.next() else {
        let patterns = formats.iter().map(|format| format!("{:?}", format.pattern));
        return Err(DateError::OtherFormat(crate::wording::listed(patterns)));
    };
    match readings.find(|other| other.date != first.date) {
        Some(other) => Err(DateError::Ambiguous(first.date, other.date)),
        None => Ok(first),
    }
}

/// Most files write this, and it spares them the regular expressions.
fn iso_date(text: &str) -> Option<NaiveDate> {
    let [_, _, _, _, b'-', _, _, b'-', _, _] = text.as_bytes() else { return None };
    calendar_date(&text[..4], &text[5..7], &text[8..])
}

#[expect(clippy::unwrap_used, reason = "the patterns are constant")]
static PATTERNS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
    let time = r"(?x) (?: T | ,?\s+ (?:at\s+)? )
        (?<hour>[0-9]{1,2}) : (?<minute>[0-9]{2}) (?: : (?<second>[0-9]{2}) (?: [.,] (?<fraction>[0-9]{1,9}) )? )?
        \s* (?<half>[AaPp][Mm])? \s* (?<zone>[A-Z]{1,5})?
        \s* (?: (?<sign>[+-]) (?<hours>[01][0-9]) (?: :? (?<minutes>[0-5][0-9]) )? )? $";
    [Regex::new(time).unwrap(), Regex::new(r"[0-9]+|[^0-9\s,./-]+").unwrap()]
});

fn any_spelling(text: &str) -> Result<Moment, DateError> {
    let [time_pattern, _] = &*PATTERNS;
    let Some(time) = time_pattern.captures(text) else { return date_part(text).map(Moment::midnight) };
    let date = date_part(&text[..time.get_match().start()])?;
    with_time(date, &time).ok_or(DateError::NotADate)
}

fn with_time(date: NaiveDate, found: &Captures<'_>) -> Option<Moment> {
    let part = |name: &str| found.name(name).map(|part| part.as_str());
    let number = |name: &str| part(name).and_then(digits).unwrap_or(0);
    let hour = match (number("hour"), part("half")) {
        (hour, None) => hour,
        (hour @ 1..=12, Some(half)) => hour % 12 + if half.eq_ignore_ascii_case("pm") { 12 } else { 0 },
        _ => return None,
    };
    let nanoseconds = number("fraction") * 10_u32.pow(9 - part("fraction").map_or(9, str::len) as u32);
    let time = NaiveTime::from_hms_nano_opt(hour, number("minute"), number("second"), nanoseconds)?;
    let offset = (number("hours") * 3600 + number("minutes") * 60) as i32;
    let offset_seconds = match (part("sign"), part("zone")) {
        (Some("-"), _) => Some(-offset),
        (Some(_), _) | (None, Some("Z" | "UTC" | "GMT")) => Some(offset),
        (None, _) => None,
    };
    Some(Moment { date, time, offset_seconds, named_zone: offset_seconds.is_none() && part("zone").is_some() })
}

fn date_part(text: &str) -> Result<NaiveDate, DateError> {
    let [_, token_pattern] = &*PATTERNS;
    let is_filler = |token: &str| {
        matches!(token, "st" | "nd" | "rd" | "th" | "er" | "de" | "del" | "º" | "r" | "年" | "月" | "日")
            || token.parse::<Weekday>().is_ok()
    };
    let tokens: Vec<&str> =
        token_pattern.find_iter(text).map(|token| token.as_str()).filter(|token| !is_filler(token)).collect();
    let readings = match tokens[..] {
        [compact] if compact.len() == 8 && digits(compact).is_some() => {
            let date = calendar_date(&compact[..4], &compact[4..6], &compact[6..]);
            vec![date.filter(|date| (1900..2200).contains(&date.year()))]
        }
        [serial] | [serial, _] if serial.len() == 5 && digits(serial).is_some() => return Err(DateError::SerialNumber),
        [first, second, third] => {
            // Nobody writes the month first with points, unless it is a name.
            let month_may_lead = digits(first).is_none() || !text.contains('.');
            vec![
                calendar_date(third, second, first),
                calendar_date(third, first, second).filter(|_| month_may_lead),
                calendar_date(first, second, third),
            ]
        }
        _ => Vec::new(),
    };
    let mut readings = readings.into_iter().flatten();
    let first = readings.next().ok_or(DateError::NotADate)?;
    readings.find(|other| *other != first).map_or(Ok(first), |other| Err(DateError::Ambiguous(first, other)))
}

fn calendar_date(year: &str, month: &str, day: &str) -> Option<NaiveDate> {
    let year = match (year.len(), digits(year)?) {
        (4, year @ 1000..) => year,
        (2, year @ 70..) => 1900 + year,
        (2, year) => 2000 + year,
        _ => return None,
    };
    let named = || months::named(month);
    let short = |text: &str| digits(text).filter(|_| text.len() <= 2);
    let month = short(month).or_else(|| named().map(|month| month.number_from_month()))?;
    NaiveDate::from_ymd_opt(year as i32, month, short(day)?)
}

fn digits(text: &str) -> Option<u32> {
    text.parse().ok().filter(|_| !text.starts_with('+'))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str, patterns: &[&str]) -> Result<Moment, DateError> {
        let formats: Vec<DateFormat> = patterns.iter().map(|pattern| pattern.to_string().try_into().unwrap()).collect();
        parse(text, &formats)
    }

    #[test]
    fn spellings_with_one_meaning() {
        let spellings = [
            "2026-05-30",
            "2026/5/30",
            "20260530",
            "30.05.2026",
            "30/05/2026",
            "5/30/2026",
            "5/30/26",
            "30-May-2026",
            "30MAY2026",
            "May 30th, 2026",
            "Saturday, 30 May 2026",
            "2026年5月30日",
            "30. Mai 2026",
            "30 de mayo de 2026",
            "30-mag-2026",
            "30 maja 2026 r.",
            "2026-05-30T23:30:00-08:00",
            "5/30/2026 11:30 PM",
            "May 30, 2026 1:02:03 AM PDT",
        ];
        for text in spellings {
            assert_eq!(read(text, &[]).unwrap().date.to_string(), "2026-05-30", "{text}");
        }
        assert_eq!(read("08-Okt-18", &["%d-%b-%y"]).unwrap().date.to_string(), "2018-10-08");
        assert_eq!(read("08.10.2018", &[]).unwrap().date.to_string(), "2018-10-08");
        assert_eq!(read("04/04/2026", &[]).unwrap().date.to_string(), "2026-04-04");
    }

    #[test]
    fn two_meanings_are_refused() {
        for text in ["03/04/2026", "03-04-2026", "30/05/26", "25.08.23", "30-May-26"] {
            assert!(matches!(read(text, &[]), Err(DateError::Ambiguous(..))), "{text}");
        }
        assert!(matches!(read("03/04/2026", &["%d/%m/%Y", "%m/%d/%Y"]), Err(DateError::Ambiguous(..))));
        assert_eq!(read("03/04/2026", &["%d/%m/%Y"]).unwrap().date.to_string(), "2026-04-03");
    }

    #[test]
    fn non_dates_are_refused() {
        for text in ["2026-02-30", "05.30.2026", "Total", "2026-05", "2026-05-30 25:00", "0000-00-00", "30052026"] {
            assert_eq!(read(text, &[]), Err(DateError::NotADate), "{text}");
        }
        assert_eq!(read("46172", &[]), Err(DateError::SerialNumber));
        assert!(matches!(read("30/05/26", &["%d/%m/%Y"]), Err(DateError::OtherFormat(_))));
        assert!(DateFormat::try_from("dd/mm/yyyy".to_owned()).is_err());
        assert!(DateFormat::try_from("%Y-%M-%d".to_owned()).is_err());
    }

    #[test]
    fn timestamps_are_utc_only_with_an_offset() {
        let canonical = |text, patterns| read(text, patterns).unwrap().timestamp().map(|value| value.to_string());
        assert_eq!(canonical("2026-05-30 02:14", &[]).unwrap(), "2026-05-30T02:14:00");
        assert_eq!(canonical("2026-05-30T23:30:00.25-08:00", &[]).unwrap(), "2026-05-31T07:30:00.250000Z");
        assert_eq!(canonical("2026-05-30 12:00:00 AM UTC", &[]).unwrap(), "2026-05-30T00:00:00Z");
        assert_eq!(canonical("2026/01/06 23:31:39 -0800", &["%Y/%m/%d %H:%M:%S %z"]).unwrap(), "2026-01-07T07:31:39Z");
        assert_eq!(canonical("2026-05-30 02:14:00 CST", &[]), Err(DateError::NamedZone));
    }
}
