//! A refusal, for the file's sender: lines and values, and nothing of the feed's settings.

use itertools::Itertools;

use super::Problem;
use crate::feed::CellRef;
use crate::{Feed, Reason, counted, on_one_line, quoted};

/// What only someone who knows the feed could act on.
const OUR_WORDS: [&str; 6] = ["`", "feed", "Loadgate", "waiver", "engineer", "[file]"];

/// `problems` are the first of `count`.
pub fn letter(feed: &Feed, filename: &str, problems: &[Problem], count: u64) -> String {
    let lines = problems.iter().map(|problem| format!("- {}\n", on_one_line(&for_sender(feed, problem))));
    let more = count.saturating_sub(problems.len() as u64);
    format!(
        "We could not take your file {}, and have used none of it.\n\n{}{}\nPlease send the whole file again, with \
         this put right.\n",
        quoted(filename),
        lines.format(""),
        if more > 0 { format!("- And {} like these.\n", counted(more, "more fault")) } else { String::new() }
    )
}

fn for_sender(feed: &Feed, problem: &Problem) -> String {
    let cell = problem.column.as_deref().and_then(|name| feed.column(name)?.cells().into_iter().next());
    let column =
        cell.map(|cell| if let CellRef::Position(place) = cell { (place + 1).to_string() } else { cell.to_string() });
    let (value, rest) = match problem.message.strip_prefix('"').and_then(|rest| rest.split_once("\" ")) {
        Some((value, rest)) => (format!("\"{value}\" "), rest),
        None => (String::new(), problem.message.as_str()),
    };
    let fact = rest.split(". ").next().unwrap_or_default().trim_end_matches('.');
    let is_ours = |text: &str| OUR_WORDS.iter().any(|word| text.contains(word));
    let before_ours =
        fact.split([',', ':']).take_while(|clause| !is_ours(clause)).map(|clause| clause.len() + 1).sum::<usize>();
    let fact = match (problem.reason, &fact[..before_ours.saturating_sub(1)]) {
        (Reason::CardNumbers, _) => "It has full payment card numbers, which we must not hold",
        (Reason::KeyMissing, _) => "The number that identifies each row is missing",
        (_, "") if value.is_empty() => "This is not as it was agreed",
        (_, "") => "is not written as we expect it",
        (_, fact) => fact,
    };
    Problem { column, message: format!("{value}{fact}."), ..problem.clone() }.to_string()
}
