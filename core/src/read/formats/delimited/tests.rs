//! Blocks of any size give what a reader of one character at a time gives.

use proptest::prelude::*;

use super::*;

/// Its line and cells, and whether it is multiline and unterminated.
type Seen = (u64, Vec<String>, bool, bool);

/// With the line of a record that is cut short.
fn simply(text: &str, quoting: Quoting) -> (Vec<Seen>, Option<u64>) {
    let mut characters = text.chars().peekable();
    let mut line = 1;
    let mut seen = Vec::new();
    while characters.peek().is_some() {
        let first_line = line;
        let mut cells = vec![String::new()];
        let mut is_quoted = false;
        let mut is_at_start = true;
        let mut is_escaped = false;
        let mut previous = ' ';
        while let Some(character) = characters.next() {
            line += u64::from(character == '\r' || (character == '\n' && previous != '\r'));
            previous = character;
            let cell = cells.last_mut().unwrap();
            let was_at_start = std::mem::take(&mut is_at_start);
            match character {
                _ if std::mem::take(&mut is_escaped) => cell.push(character),
                '\\' if quoting == Quoting::Backslash => is_escaped = true,
                '"' if is_quoted && characters.next_if_eq(&'"').is_some() => cell.push('"'),
                '"' if is_quoted => is_quoted = false,
                '"' if was_at_start && quoting == Quoting::Double => is_quoted = true,
                _ if is_quoted => cell.push(character),
                ',' => {
                    cells.push(String::new());
                    is_at_start = true;
                }
                '\r' | '\n' => {
                    characters.next_if(|next| character == '\r' && *next == '\n');
                    break;
                }
                _ => cell.push(character),
            }
        }
        if is_quoted || is_escaped {
            return (seen, Some(first_line));
        }
        let is_terminated = matches!(previous, '\r' | '\n');
        if cells.iter().any(|cell| !cell.trim().is_empty()) {
            seen.push((first_line, cells, line - first_line > u64::from(is_terminated), !is_terminated));
        }
    }
    (seen, None)
}

fn in_blocks(text: &str, quoting: Quoting, size: usize) -> (Vec<Seen>, Option<u64>) {
    let settings = FileSettings { quoting, ..FileSettings::default() };
    let mut seen = Vec::new();
    let end = blocks(text.as_bytes(), &settings, b',', size, &mut |block| {
        let mut records = Records::default();
        let end = block.cut(&mut records);
        seen.extend(records.all().iter().map(|record| {
            (record.line, record.untrimmed_texts().map(str::to_owned).collect(), record.multiline, record.unterminated)
        }));
        end
    });
    (seen, end.err().map(|halt| if let Halt::Problem(problem) = halt { problem.line.unwrap() } else { 0 }))
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(3_000))]
    #[test]
    fn at_random_quotes_and_line_breaks_may_cross_the_end_of_a_block(
        text in "x?(,|,|\"|\"\"|,\"|\r|\n|\r\n|\\\\| |é|y\u{feff}|\n\u{feff}|abcdefghijk){0,60}",
        quoting in prop::sample::select(&[Quoting::Double, Quoting::Backslash][..]),
        size in 1..200_usize,
    ) {
        prop_assert_eq!(in_blocks(&text, quoting, size), simply(&text, quoting));
    }
}
