//! What always holds of rows, whatever the files' pattern.

use std::collections::BTreeMap;

use itertools::Itertools;

use crate::harness::Gate;

const ROW: &str = "format('%s,%s,%s,%s,%s,%s', vendor_id, settlement_date, to_jsonb(line) ->> 'invoice_number', \
                   amount, currency_code, description)";

/// As lines of a file.
pub async fn reported(gate: &Gate) -> Vec<String> {
    gate.sql(&format!(
        "SELECT {ROW} FROM reporting.vendor_settlement line WHERE load_file_name <> '(adjustment)' ORDER BY 1"
    ))
    .await
    .lines()
    .map(str::to_owned)
    .collect()
}

#[derive(Default)]
pub struct Kept {
    /// How often the one file that held each row most often did.
    most: BTreeMap<String, usize>,
}

impl Kept {
    pub fn note_file(&mut self, file: &str, has_keys: bool) {
        let row = |line: &str| {
            line.split(',').enumerate().map(|(place, cell)| if place == 2 && !has_keys { "" } else { cell }).join(",")
        };
        for (row, times) in file.lines().map(row).counts() {
            self.most.entry(row).and_modify(|most| *most = times.max(*most)).or_insert(times);
        }
    }

    pub async fn check(&self, gate: &Gate, before: &[String], is_without_a_person: bool, has_keys: bool) {
        let after = reported(gate).await;
        let keys = after.iter().map(|row| row.split(',').step_by(2).take(2).collect_vec());
        assert!(!has_keys || keys.duplicates().next().is_none(), "a key counts twice: {after:#?}");
        if !is_without_a_person {
            return;
        }
        let before = before.iter().counts();
        let after = after.iter().counts();
        assert!(before.iter().all(|(row, times)| after.get(row) >= Some(times)), "a row has left reports");
        let of_status = async |status: &str| {
            let rows = format!(
                "SELECT {ROW} FROM loadgate_rows.vendor_settlement line JOIN loadgate.loads ON id = load_id WHERE \
                 status = '{status}'"
            );
            gate.sql(&rows).await
        };
        let withdrawn = of_status("WITHDRAWN").await;
        let rejected = of_status("REJECTED").await;
        for (row, times) in after.into_iter().filter(|(row, times)| before.get(row) < Some(times)) {
            assert!(times <= self.most[&row.replace(",-", ",")], "{row} counts more often than any file held it");
            let was_rejected = !before.contains_key(row) && rejected.lines().contains(&row.as_str());
            assert!(!was_rejected && !withdrawn.lines().contains(&row.as_str()), "{row} has come back by itself");
        }
    }
}
