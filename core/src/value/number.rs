//! Numbers as people write them. What can mean two numbers is refused.

use serde::Deserialize;

use crate::codes::code;
use crate::{Amount, Inexact};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, strum::Display, strum::EnumString)]
pub enum DecimalMark {
    #[serde(rename = ".")]
    #[strum(to_string = ".")]
    Point,
    #[serde(rename = ",")]
    #[strum(to_string = ",")]
    Comma,
}

code!(
/// What CR or DR beside an amount says.
Direction, "snake_case" { Credit, Debit });

/// Each message follows the quoted value.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum NumberError {
    #[error("is not a number. Correct it, or if this row is not data, leave it out with `skip` under [file]")]
    NotANumber,
    #[error(
        "can mean two numbers: its separator may mark decimals or thousands. Set `decimal_mark` under [file] to \".\" \
         or \",\""
    )]
    Ambiguous,
    #[error("is not a number with the feed's `decimal_mark` \"{0}\". Correct the value, or that setting under [file]")]
    OtherMark(DecimalMark),
    #[error(
        "is in scientific notation, in which spreadsheets drop digits. Export the file again with the number in full"
    )]
    Scientific,
    #[error("has decimals, where a whole number is expected. Correct it, or the column's `type` or `implied_decimals`")]
    NotWhole,
    #[error("has more than 28 digits, which cannot be held exactly. Correct it, or declare the column as text")]
    TooLong,
    #[error("has both a minus and CR or DR, so its sign is not clear. Write only one of them")]
    SignedTwice,
}

impl From<Inexact> for NumberError {
    fn from(_: Inexact) -> Self {
        Self::TooLong
    }
}

/// A number, with the currency symbols or codes that stood before and after it.
#[derive(Debug, PartialEq, Eq)]
pub struct Number<'a> {
    digits: i128,
    scale: u32,
    pub marks: [Option<&'a str>; 2],
    /// The digits have its sign already.
    pub direction: Option<Direction>,
}

impl Number<'_> {
    #[inline]
    pub fn amount(&self, implied_decimals: u8) -> Result<Amount, NumberError> {
        if implied_decimals > 0 && self.scale > 0 {
            return Err(NumberError::NotWhole);
        }
        Ok(Amount::new(self.digits, self.scale + u32::from(implied_decimals))?)
    }

    /// `3.00` is whole: spreadsheets add the zeros.
    pub fn integer(&self) -> Result<i64, NumberError> {
        let unit = 10_i128.checked_pow(self.scale).ok_or(NumberError::TooLong)?;
        if self.marks != [None, None] || self.direction.is_some() {
            return Err(NumberError::NotANumber);
        }
        if self.digits % unit != 0 {
            return Err(NumberError::NotWhole);
        }
        i64::try_from(self.digits / unit).map_err(|_| NumberError::NotANumber)
    }
}

const MINUS_SIGNS: [char; 4] = ['-', '−', '–', '‐'];
const GROUP_SPACES: [char; 7] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\u{2007}', '\'', '’'];

#[inline]
pub fn parse(text: &str, mark: Option<DecimalMark>) -> Result<Number<'_>, NumberError> {
    plain(text, mark).map_or_else(|| any_spelling(text, mark), Ok)
}

/// `-1250.00`, as most files write it. Two decimals cannot be a group of thousands.
#[inline(always)]
pub(crate) fn plain(text: &str, mark: Option<DecimalMark>) -> Option<Number<'_>> {
    const LONGEST: usize = 18;
    let unsigned = text.strip_prefix('-').unwrap_or(text);
    let [whole @ .., separator, tenths, hundredths] = unsigned.as_bytes() else { return None };
    let is_the_mark =
        matches!((separator, mark), (b'.', None | Some(DecimalMark::Point)) | (b',', None | Some(DecimalMark::Comma)));
    if !is_the_mark || unsigned.len() > LONGEST {
        return None;
    }
    let append = |number: i64, digit: &u8| digit.is_ascii_digit().then(|| number * 10 + i64::from(digit - b'0'));
    let digits = append(append(whole.iter().try_fold(0, append)?, tenths)?, hundredths)?;
    Some(Number {
        digits: (if unsigned.len() < text.len() { -digits } else { digits }).into(),
        scale: 2,
        marks: [None, None],
        direction: None,
    })
}

fn any_spelling(text: &str, mark: Option<DecimalMark>) -> Result<Number<'_>, NumberError> {
    let is_digit = |character: char| character.is_ascii_digit();
    let (Some(mut start), Some(last)) = (text.find(is_digit), text.rfind(is_digit)) else {
        return Err(NumberError::NotANumber);
    };
    // In `$.23` the point belongs to the number; in `Fr.23` it belongs to the symbol.
    if let Some(before) = text[..start].strip_suffix(['.', ','])
        && !before.ends_with(char::is_alphabetic)
    {
        start -= 1;
    }
    let before = &text[..start];
    let body = &text[start..=last];
    let after = &text[last + 1..];
    let (direction, before, after) = take_direction(before, after);
    let (has_minus, marks) = sign_and_marks(before, after)?;
    if has_minus && direction.is_some() {
        return Err(NumberError::SignedTwice);
    }
    let negative = has_minus || direction == Some(Direction::Debit);
    let ((whole, fraction), scale) = match is_scientific(body) {
        true => to_the_cent(body).ok_or(NumberError::Scientific)?,
        false => split_at_mark(body, mark).map(|(whole, fraction)| ((whole, fraction), fraction.len() as u32))?,
    };
    let mut digits = whole.bytes().chain(fraction.bytes()).filter(u8::is_ascii_digit);
    let append = |number: i128, digit: u8| number.checked_mul(10)?.checked_add(i128::from(digit - b'0'));
    let digits = digits.try_fold(0, append).ok_or(NumberError::TooLong)?;
    Ok(Number { digits: if negative { -digits } else { digits }, scale, marks, direction })
}

/// A scientific number's digits and scale, if they reach the hundredths and so have lost no money.
fn to_the_cent(body: &str) -> Option<((&str, &str), u32)> {
    let (mantissa, exponent) = body.split_once(['E', 'e'])?;
    let (whole, fraction) = mantissa.split_once(['.', ',']).unwrap_or((mantissa, ""));
    let scale = u32::try_from(fraction.len() as i32 - exponent.parse::<i32>().ok()?).ok()?;
    (whole.len() == 1 && scale >= 2 && !fraction.contains(['.', ','])).then_some(((whole, fraction), scale))
}

/// What a float stands for, if its last digits are only the noise of binary arithmetic, as in 0.30000000000000004.
pub fn without_noise(float: f64) -> Option<f64> {
    const NOISY_DIGITS: usize = 15;
    let shortest = format!("{float:e}");
    let digits = shortest.split('e').next()?.bytes().filter(u8::is_ascii_digit).count();
    let meant: f64 = format!("{float:.4}").parse().ok()?;
    let is_near = (float - meant).abs() < f64::max(2e-9, float.abs() * 2.0 * f64::EPSILON);
    (digits >= NOISY_DIGITS && float != meant && is_near).then_some(meant + 0.0)
}

/// `380.0` or `1,380`: an id that a spreadsheet has written as a quantity.
pub fn is_respelled_id(text: &str) -> bool {
    let is_whole = |(whole, fraction): (&str, &str)| !whole.is_empty() && fraction.bytes().all(|digit| digit == b'0');
    text.contains(['.', ',']) && read_with(text, '.', ',').is_some_and(is_whole)
}

/// `1.82E+15`: what a spreadsheet leaves of a long number.
pub fn is_scientific(text: &str) -> bool {
    let Some((mantissa, exponent)) = text.split_once(['E', 'e']) else { return false };
    let is_plain = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.' || byte == b',');
    !mantissa.is_empty()
        && is_plain(mantissa)
        && exponent.strip_prefix(['+', '-']).is_some_and(|power| (1..=3).contains(&power.len()) && is_plain(power))
}

/// `CR` or `DR`, first or last in the cell, with what else stands before and after the digits.
fn take_direction<'a>(before: &'a str, after: &'a str) -> (Option<Direction>, &'a str, &'a str) {
    let meaning = |word: &str| match word.to_ascii_uppercase().as_str() {
        "CR" => Some(Direction::Credit),
        "DR" => Some(Direction::Debit),
        _ => None,
    };
    let ending = after.trim_end_matches('.');
    let start = before.trim_start_matches(char::is_alphabetic);
    let rest = ending.trim_end_matches(char::is_alphabetic);
    match (meaning(&ending[rest.len()..]), meaning(&before[..before.len() - start.len()])) {
        (Some(direction), _) => (Some(direction), before, rest),
        (None, Some(direction)) => (Some(direction), start.trim_start_matches('.'), after),
        (None, None) => (None, before, after),
    }
}

fn sign_and_marks<'a>(before: &'a str, after: &'a str) -> Result<(bool, [Option<&'a str>; 2]), NumberError> {
    match (before, after) {
        ("", "") => return Ok((false, [None, None])),
        ("-", "") => return Ok((true, [None, None])),
        _ => {}
    }
    let is_sign = |character: char| MINUS_SIGNS.contains(&character) || matches!(character, '+' | '(' | ')');
    let signs = |affix: &str| affix.chars().filter(|&character| is_sign(character)).collect::<Vec<char>>();
    let negative = match (signs(before).as_slice(), signs(after).as_slice()) {
        ([], []) | (['+'], []) | ([], ['+']) => false,
        (['('], [')']) => true,
        ([sign], []) | ([], [sign]) if MINUS_SIGNS.contains(sign) => true,
        _ => return Err(NumberError::NotANumber),
    };
    let marks = [before, after].map(|affix| {
        let mark = affix.trim_matches(|character: char| is_sign(character) || character.is_whitespace());
        (!mark.is_empty()).then_some(mark)
    });
    // `12.-` is twelve francs in Zurich, not minus twelve.
    if marks.iter().flatten().any(|mark| mark.starts_with(['.', ','])) {
        return Err(NumberError::NotANumber);
    }
    Ok((negative, marks))
}

fn split_at_mark(body: &str, mark: Option<DecimalMark>) -> Result<(&str, &str), NumberError> {
    let with_point = || read_with(body, '.', ',');
    let with_comma = || read_with(body, ',', '.');
    match mark {
        None => match (with_point(), with_comma()) {
            (Some(point), Some(comma)) if point != comma => Err(NumberError::Ambiguous),
            (point, comma) => point.or(comma).ok_or(NumberError::NotANumber),
        },
        Some(mark) => {
            let reading = if mark == DecimalMark::Point { with_point() } else { with_comma() };
            reading.ok_or_else(|| match with_point().or_else(with_comma) {
                Some(_) => NumberError::OtherMark(mark),
                None => NumberError::NotANumber,
            })
        }
    }
}

/// The whole part and the fraction, if `body` is well formed with this decimal mark.
fn read_with(body: &str, decimal: char, thousands: char) -> Option<(&str, &str)> {
    let all_digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
    let (whole, fraction) = body.split_once(decimal).unwrap_or((body, ""));
    if !all_digits(fraction) {
        return None;
    }
    let Some(separator) = whole.chars().find(|character| !character.is_ascii_digit()) else {
        return Some((whole, fraction));
    };
    let groups: Vec<&str> = whole.split(separator).collect();
    let [first, middle @ .., last] = groups.as_slice() else { return None };
    let in_threes = first.len() <= 3 && middle.iter().all(|group| group.len() == 3);
    // India writes 12,34,567.
    let in_lakhs = separator == ',' && first.len() <= 2 && middle.iter().all(|group| group.len() == 2);
    let well_grouped = (separator == thousands || GROUP_SPACES.contains(&separator))
        && groups.iter().all(|group| !group.is_empty() && all_digits(group))
        && !first.starts_with('0')
        && last.len() == 3
        && (in_threes || in_lakhs);
    well_grouped.then_some((whole, fraction))
}

#[cfg(test)]
mod tests {
    use super::DecimalMark::*;
    use super::NumberError::*;
    use super::*;

    fn read(text: &str, mark: Option<DecimalMark>) -> Result<String, NumberError> {
        Ok(parse(text, mark)?.amount(0)?.to_string())
    }

    #[test]
    fn spellings_with_one_meaning() {
        let cases = [
            ("1250", "1250.00"),
            ("740,0", "740.00"),
            ("2.010,00", "2010.00"),
            ("1,653.75", "1653.75"),
            ("1 234,567", "1234.567"),
            ("1\u{202f}234.5", "1234.50"),
            ("1'234'567.80", "1234567.80"),
            ("12,34,567.89", "1234567.89"),
            ("1.234.567", "1234567.00"),
            ("0.125", "0.125"),
            ("1234.567", "1234.567"),
            ("$.23", "0.23"),
            ("Fr.23", "23.00"),
            ("($2.00)", "-2.00"),
            ("$ (2.00)", "-2.00"),
            ("-$2.00", "-2.00"),
            ("$-2.00", "-2.00"),
            ("4.00-", "-4.00"),
            ("−1.00", "-1.00"),
            ("+31070,11", "31070.11"),
            ("-10,22\u{a0}€", "-10.22"),
            ("-0.00", "0.00"),
            ("1,250.00 CR", "1250.00"),
            ("$40.00DR", "-40.00"),
            ("Dr. 40.00", "-40.00"),
            ("40.00 IDR", "40.00"),
            ("1.25000E+03", "1250.00"),
            ("-5e-04", "-0.0005"),
        ];
        for (written, canonical) in cases {
            assert_eq!(read(written, None).as_deref(), Ok(canonical), "{written}");
        }
    }

    #[test]
    fn the_setting_settles_what_has_two() {
        assert_eq!(read("4.000", None), Err(Ambiguous));
        assert_eq!(read("1,250", None), Err(Ambiguous));
        assert_eq!(read("4.000", Some(Comma)).unwrap(), "4000.00");
        assert_eq!(read("4.000", Some(Point)).unwrap(), "4.00");
        assert_eq!(read("12,50", Some(Point)), Err(OtherMark(Point)));
        assert_eq!(read("1,234.50", Some(Comma)), Err(OtherMark(Comma)));
    }

    proptest::proptest! {
        #[test]
        fn the_short_way_never_reads_another_number(text in "-?[0-9]{0,17}[.,][0-9]{2}|[-0-9., ]{0,8}",
            mark in 0..3_usize) {
            let mark = [None, Some(Point), Some(Comma)][mark];
            assert_eq!(parse(&text, mark), any_spelling(&text, mark));
        }
    }

    #[test]
    fn refusals() {
        for text in ["", "-", "NaN", "1_000", "--5", "(5", "(-5)", "5-3", "1,2,3", "1 23", "12.-", "1.2.3", "1e5"] {
            assert_eq!(read(text, None), Err(NotANumber), "{text}");
        }
        assert_eq!(read("1.25E+3", None), Err(Scientific));
        assert_eq!(read("-40.00 DR", None), Err(SignedTwice));
        assert_eq!(read("0.12345678901234567890123456789", None), Err(TooLong));
        assert_eq!(read(&"9".repeat(50), None), Err(TooLong));
    }

    #[test]
    fn implied_decimals_need_a_whole_number() {
        assert_eq!(parse("5200", None).unwrap().amount(2).unwrap().to_string(), "52.00");
        assert_eq!(parse("52.00", None).unwrap().amount(2), Err(NotWhole));
    }
}
