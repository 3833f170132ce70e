//! Currency codes, and the symbols that people write beside amounts.

use std::sync::LazyLock;

use iso_currency::Currency;

/// Spellings in common use that the ISO table's one symbol per currency leaves out.
const ALSO_WRITTEN: &[(&str, &str)] = &[
    ("CHF", "Fr"),
    ("CHF", "SFr"),
    ("CNY", "RMB"),
    ("CNY", "元"),
    ("CNY", "￥"),
    ("JPY", "円"),
    ("JPY", "￥"),
    ("INR", "Rs"),
    ("EUR", "Euro"),
    ("EUR", "Euros"),
    ("KRW", "원"),
    // As old encodings write them: Shift JIS and EUC-KR have their sign in the backslash's place, and Latin-9 in that
    // of ¤.
    ("JPY", "\\"),
    ("KRW", "\\"),
    ("KRW", "￦"),
    ("GBP", "￡"),
    ("USD", "＄"),
    ("EUR", "¤"),
    ("EUR", "\u{80}"),
];

/// Any three letters: processors also settle in codes outside ISO 4217, such as CNH.
pub fn is_code(text: &str) -> bool {
    text.len() == 3 && text.bytes().all(|byte| byte.is_ascii_alphabetic())
}

/// Those of its smallest unit.
pub fn decimals(code: &str) -> u32 {
    iso_currency::Currency::from_code(code).and_then(iso_currency::Currency::exponent).map_or(2, u32::from)
}

/// Whether a symbol or code, such as `$`, `US$` or `usd`, can stand for this currency.
pub fn can_mean(mark: &str, code: &str) -> bool {
    let mark = mark.strip_suffix('.').unwrap_or(mark);
    let also = |&(known, spelling): &(&str, &str)| known == code && spelling.eq_ignore_ascii_case(mark);
    if mark.eq_ignore_ascii_case(code) || ALSO_WRITTEN.iter().any(also) {
        return true;
    }
    let Some(symbol) = Currency::from_code(code).map(|currency| currency.symbol().symbol) else { return false };
    // `US$`, `A$` and a bare `$` for `HK$`: the letters, if any, begin the code.
    let is_letter = |character: char| character.is_ascii_uppercase();
    let sign = symbol.trim_start_matches(is_letter);
    let with_country = !sign.is_empty()
        && !sign.contains(char::is_alphabetic)
        && mark.strip_suffix(sign).is_some_and(|letters| code.starts_with(letters));
    mark == symbol.trim_end_matches('.') || with_country
}

/// The currencies that a mark can stand for when the row names none.
pub fn meanings(mark: &str) -> Vec<&'static str> {
    // In `5K` the letter is more likely thousands than kyat.
    if mark.len() == 1 && mark.starts_with(char::is_alphabetic) {
        return Vec::new();
    }
    static CODES: LazyLock<Vec<&str>> =
        LazyLock::new(|| (0..1000).filter_map(Currency::from_numeric).map(|currency| currency.code()).collect());
    CODES.iter().copied().filter(|code| can_mean(mark, code)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marks_fit_their_own_currencies_only() {
        for (mark, code) in [("$", "USD"), ("US$", "USD"), ("A$", "AUD"), ("$", "HKD"), ("eur", "EUR"), ("kr.", "DKK")]
        {
            assert!(can_mean(mark, code), "{mark} {code}");
        }
        for (mark, code) in [("€", "USD"), ("A$", "USD"), ("R$", "USD"), ("EUR", "USD"), ("$", "EUR"), ("CR", "CRC")]
        {
            assert!(!can_mean(mark, code), "{mark} {code}");
        }
        assert_eq!(meanings("€"), ["EUR"]);
        assert_eq!(meanings("\\"), ["JPY", "KRW"]);
        assert!(meanings("K").is_empty() && meanings("%").is_empty() && meanings("DR").is_empty());
    }
}
