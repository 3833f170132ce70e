//! Small files with their right totals, each of a kind that has been read wrongly. The totals are model-labelled.

use std::collections::BTreeMap;
use std::path::Path;

use rust_decimal::Decimal;
use serde_json::Value;

use crate::harness::{Ran, loadgate};

type Sums = BTreeMap<String, Decimal>;

fn add(sums: &mut Sums, totals: &Value) {
    for (currency, amount) in totals.as_object().unwrap() {
        *sums.entry(currency.clone()).or_default() += amount.as_str().unwrap().parse::<Decimal>().unwrap();
    }
}

/// `None` if nothing would count unseen.
async fn loads_of(folder: &Path, case: &Value) -> Option<Vec<Value>> {
    let path = |name: &str| case[name].as_str().map(|file| folder.join(file));
    let feed = tempfile::NamedTempFile::new().unwrap();
    let toml = match (path("feed"), case["preset"].as_str()) {
        (Some(own), _) => std::fs::read_to_string(own).unwrap(),
        (_, Some(preset)) => Ran::of(&mut loadgate(&format!("feed init --preset {preset}")), "").await.stdout,
        _ => {
            let answers = case["answers"].as_array().into_iter().flatten().map(|answer| answer.as_str().unwrap());
            Ran::of(loadgate("feed init").arg(path("sample").or(path("file")).unwrap()).args(answers), "").await.stdout
        }
    };
    std::fs::write(feed.path(), toml).unwrap();
    let ran = Ran::of(loadgate("fingerprint --json --feed").arg(feed.path()).arg(path("file").unwrap()), "").await;
    let answer: Value = serde_json::from_str(&ran.stdout).unwrap();
    let has_doubts = answer["doubts"].as_array().is_some_and(|doubts| !doubts.is_empty());
    (ran.exit == 0 && !has_doubts).then(|| answer["loads"].as_array().unwrap().clone())
}

fn agree(loads: &[Value], right: &Value) -> bool {
    let (mut got, mut wanted) = Default::default();
    loads.iter().for_each(|load| add(&mut got, &load["totals"]));
    add(&mut wanted, &right["totals"]);
    let rows: u64 = loads.iter().map(|load| load["row_count"].as_u64().unwrap()).sum();
    let dates = right["dates"].as_array();
    (got == wanted || right["any_currency"] == true && got.values().eq(wanted.values()))
        && right["row_count"].as_u64().is_none_or(|count| count == rows)
        && dates.is_none_or(|dates| loads.iter().map(|load| &load["business_date"]).eq(dates))
}

#[tokio::test]
async fn each_is_read_rightly_or_stopped_where_it_may_be() {
    let mut faults = Vec::new();
    for name in ["unaided", "dialects"] {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../fixtures").join(name);
        for line in std::fs::read_to_string(folder.join("cases.jsonl")).unwrap().lines() {
            let case: Value = serde_json::from_str(line).unwrap();
            let is_right = match loads_of(&folder, &case).await {
                Some(loads) => case["right"].as_array().unwrap().iter().any(|right| agree(&loads, right)),
                None => case["may_stop"] == true,
            };
            faults.extend((!is_right).then(|| case["file"].to_string()));
        }
    }
    assert_eq!(faults, [""; 0]);
}
