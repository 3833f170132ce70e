//! Statements whose headers say nothing: the proposal is right or asks, and is right on the next file too.

use fastrand::Rng;
use itertools::Itertools;
use loadgate_core::propose::{Answers, propose};
use loadgate_fixtures::offline::*;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Cell {
    Date,
    Text,
    Signed,
    Unsigned,
    Direction,
    Out,
    In,
    Balance,
    Voucher,
    Rate,
    Branch,
}

#[derive(Debug)]
struct Layout {
    cells: Vec<Cell>,
    has_header: bool,
    has_title: bool,
    has_commas: bool,
    is_newest_first: bool,
    is_out_signed: bool,
}

impl Layout {
    fn at_random(random: &mut Rng) -> Self {
        let money =
            [&[Cell::Signed][..], &[Cell::Unsigned, Cell::Direction], &[Cell::Out, Cell::In]][random.usize(..3)];
        let mut cells = [&[Cell::Date, Cell::Text], money].concat();
        cells.extend([Cell::Balance, Cell::Voucher, Cell::Rate, Cell::Branch].into_iter().filter(|_| random.bool()));
        random.shuffle(&mut cells);
        let has_header = random.bool();
        let [has_title, has_commas, is_newest_first, is_out_signed] = [(); 4].map(|()| random.bool());
        Self { cells, has_header, has_title: has_title && has_header, has_commas, is_newest_first, is_out_signed }
    }

    /// With its total in cents. It has money in and money out, twice each.
    fn file(&self, random: &mut Rng) -> (String, i64) {
        let money = |cents: i64| {
            let text = format!("{}{}.{:02}", if cents < 0 { "-" } else { "" }, cents.abs() / 100, cents.abs() % 100);
            if self.has_commas { text.replace('.', ",") } else { text }
        };
        let mut signs = [1, 1, -1, -1]
            .into_iter()
            .chain((0..random.usize(..9)).map(|_| if random.bool() { 1 } else { -1 }))
            .collect_vec();
        random.shuffle(&mut signs);
        let opening = random.i64(-50_000..900_000);
        let (mut balance, first_voucher) = (opening, random.usize(1_000..9_000));
        let mut row = |(place, sign): (usize, i64)| {
            let cents = sign * random.i64(100..200_000);
            balance += cents;
            let cell = |cell: &Cell| match cell {
                Cell::Date => format!("2026-05-{}", 13 + place / 2),
                Cell::Text => format!("Party {}", random.u32(..900)),
                Cell::Signed => money(cents),
                Cell::Unsigned => money(cents.abs()),
                Cell::Direction => if cents < 0 { "Otto" } else { "Pano" }.to_owned(),
                Cell::Out if cents < 0 => money(if self.is_out_signed { cents } else { -cents }),
                Cell::In if cents > 0 => money(cents),
                Cell::Out | Cell::In => String::new(),
                Cell::Balance => money(balance),
                Cell::Voucher => (first_voucher + place).to_string(),
                Cell::Rate => money(random.i64(80..130)),
                Cell::Branch => "101".to_owned(),
            };
            self.cells.iter().map(cell).join(";")
        };
        let mut lines = signs.into_iter().enumerate().map(&mut row).collect_vec();
        if self.is_newest_first {
            lines.reverse();
        }
        let header = (b'a'..).take(self.cells.len()).map(|letter| format!("Qu{}x", char::from(letter))).join(";");
        let heads = [(self.has_title, "Extract for May".to_owned()), (self.has_header, header)];
        (
            heads.into_iter().filter(|(is_there, _)| *is_there).map(|(_, line)| line).chain(lines).join("\n") + "\n",
            balance - opening,
        )
    }
}

#[test]
fn at_random_a_proposal_is_right_or_asks_and_a_running_balance_leaves_nothing_to_ask() {
    let today = "2026-12-29".parse().unwrap();
    let proposal =
        |file: &str| with_parts("a.csv", file.as_bytes(), |parts| propose(parts, &Answers::default(), today)).unwrap();
    for seed in 0..400 {
        let random = &mut Rng::with_seed(seed);
        let layout = Layout::at_random(random);
        let files = [layout.file(random), layout.file(random)];
        let assert_right = |toml: &str, sample: &str| {
            for (file, cents) in &files {
                let expected = format!(": {}", loadgate_core::Amount::new((*cents).into(), 2).unwrap());
                assert!(
                    summary(read(toml, file)).ends_with(&expected),
                    "{seed}: {}\n{sample}\n{toml}\n{file}",
                    summary(read(toml, file))
                );
            }
        };
        let sample = &files[0].0;
        let proposed = proposal(sample);
        if proposed.remarks.questions.is_empty() {
            assert_right(&proposed.toml, sample);
        } else {
            assert!(!layout.cells.contains(&Cell::Balance), "{seed}\n{sample}\n{}", proposed.toml);
        }

        let mut rows = sample.lines().map(|line| line.split(';').collect_vec()).collect_vec();
        let damaged_row = rows.len() - 1 - random.usize(..4);
        rows[damaged_row][random.usize(..layout.cells.len())] = "n/a";
        let damaged = rows.iter().map(|cells| cells.join(";") + "\n").join("");
        let proposed = proposal(&damaged);
        if proposed.remarks.questions.is_empty() && read(&proposed.toml, sample).is_ok() {
            assert_right(&proposed.toml, &damaged);
        }
    }
}
