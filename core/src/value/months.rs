//! The names of months in Europe's main languages.

use chrono::Month;
use unicode_normalization::UnicodeNormalization;

/// English, German, French, Spanish, Italian, Portuguese, Dutch, Polish and Scandinavian, without accents.
const NAMES: [&str; 12] = [
    "january januar janner jaenner janvier enero gennaio janeiro januari styczen stycznia",
    "february februar fevrier febrero febbraio fevereiro februari luty lutego",
    "march marz maerz mrz mars marzo marco maart mrt marts marzec marca",
    "april avril abril aprile kwiecien kwietnia",
    "may mai mayo maggio maio mei maj maja",
    "june juni juin junio giugno junho czerwiec czerwca",
    "july juli juillet julio luglio julho lipiec lipca",
    "august aout agosto augustus augusti sierpien sierpnia",
    "september septembre septiembre setiembre settembre setembro wrzesien wrzesnia",
    "october oktober octobre octubre ottobre outubro pazdziernik pazdziernika",
    "november novembre noviembre novembro listopad listopada",
    "december dezember decembre diciembre dicembre dezembro desember grudzien grudnia",
];

/// A name, or its first three or more letters if no other month's begin so.
pub fn named(word: &str) -> Option<Month> {
    let plain: String = word.to_lowercase().nfd().filter(|letter| letter.is_alphanumeric()).collect();
    let fits = |(names, _): &(&str, u8)| plain.len() >= 3 && names.split(' ').any(|name| name.starts_with(&plain));
    let mut months = NAMES.into_iter().zip(1..).filter(fits);
    months.next().filter(|_| months.next().is_none()).and_then(|(_, number)| number.try_into().ok())
}

/// As `%b` and `%B` read it.
pub fn in_english(text: &str) -> Option<String> {
    let (word, month) =
        text.split(|letter: char| !letter.is_alphabetic()).find_map(|word| Some((word, named(word)?)))?;
    Some(text.replacen(word, &month.name()[..3], 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_beginning_must_fit_one_month() {
        let number = |word| named(word).map(|month| month.number_from_month());
        assert_eq!(["MÄR", "févr", "juil", "set", "paź"].map(number), [3, 2, 7, 9, 10].map(Some));
        assert_eq!(["jui", "ma", "Miete"].map(number), [None; 3]);
    }
}
