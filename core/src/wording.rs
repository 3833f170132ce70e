//! Small helpers for messages that people read.

const QUOTED_CHARS: usize = 60;

/// A value from a file, cut short, with card numbers masked and control characters spelled out: Postgres cannot store NUL.
pub fn quoted(value: &str) -> String {
    let value = crate::sensitive::cards::masked(value);
    let mut shown = String::from('"');
    for character in value.chars().take(QUOTED_CHARS) {
        if character.is_control() {
            shown.extend(character.escape_debug());
        } else {
            shown.push(character);
        }
    }
    if value.chars().nth(QUOTED_CHARS).is_some() {
        shown.push('…');
    }
    shown.push('"');
    shown
}

/// "1 row", "3 rows".
pub fn counted(count: impl std::fmt::Display, noun: &str) -> String {
    let count = count.to_string();
    format!("{count} {noun}{}", if count == "1" { "" } else { "s" })
}

/// "a, b, c".
pub fn listed(items: impl IntoIterator<Item = impl std::fmt::Display>) -> String {
    let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    items.join(", ")
}

/// "a, b, c and 4 more".
pub fn some_of(items: &[impl std::fmt::Display]) -> String {
    const NAMED: usize = 3;
    match items.len().saturating_sub(NAMED) {
        0 => listed(items),
        more => format!("{} and {more} more", listed(&items[..NAMED])),
    }
}

/// Users' text cannot start a line of its own, where it could pass for Loadgate's.
pub fn on_one_line(text: &str) -> String {
    text.replace(|character: char| character.is_control() || matches!(character, '\u{2028}' | '\u{2029}'), " ")
}

/// Its words in lower case, figures aside.
pub fn bare_words(text: &str) -> String {
    let words = text.split(|letter: char| !letter.is_alphabetic()).filter(|word| !word.is_empty());
    words.map(str::to_lowercase).collect::<Vec<_>>().join(" ")
}

/// A canonical number with its thousands grouped.
pub fn grouped(canonical: impl ToString) -> String {
    let mut text = canonical.to_string();
    let first = usize::from(text.starts_with('-'));
    let end = text.find('.').unwrap_or(text.len());
    (first + 1..end).rev().skip(2).step_by(3).for_each(|place| text.insert(place, ','));
    text
}

/// From the first quotation mark to the last, because a cell may hold such marks itself.
pub fn without_quotes(message: &str) -> String {
    match message.find('"').zip(message.rfind('"')) {
        Some((first, last)) => format!("{}[…]{}", &message[..first], &message[last + 1..]),
        None => message.to_owned(),
    }
}
