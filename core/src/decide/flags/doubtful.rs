//! `DOUBTFUL`: the file can be read, but something in it suggests that its total is wrong.

use super::candidate::{Candidate, Raised};
use crate::counted;
use crate::read::Doubt;

pub const TITLE: &str = "Its total may be wrong";
const TOLD: usize = 3;

#[derive(Default)]
pub struct Facts {
    /// Those that concern this load.
    pub doubts: Vec<Doubt>,
}

pub fn raise(_: &Candidate<'_>, Facts { doubts }: &Facts) -> Raised {
    let told = doubts.iter().take(TOLD).map(|doubt| doubt.message.clone());
    let more =
        (doubts.len() > TOLD).then(|| format!("The file has {}.", counted(doubts.len() - TOLD, "further doubt")));
    (!doubts.is_empty()).then(|| (None, told.chain(more).collect::<Vec<_>>().join(" ")))
}

#[cfg(test)]
mod tests {
    use super::super::candidate::examples::*;
    use super::*;
    use crate::feed::DoubtKind;

    #[test]
    fn it_tells_the_first_doubts() {
        for (count, words) in [(0, None), (1, Some("Line 0.")), (5, Some("Line 2. The file has 2 further doubts."))] {
            let doubts =
                (0..count).map(|line| Doubt::new(DoubtKind::SumRow, line, format!("Line {line}."), "")).collect();
            assert_says(raise(&load(""), &Facts { doubts }), words);
        }
    }
}
