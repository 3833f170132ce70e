//! `loadgate feed init`.

use crate::harness::{Ran, loadgate};

#[tokio::test]
async fn the_command_prints_the_feed_alone_and_takes_answers_as_options() {
    let folder = tempfile::tempdir().unwrap();
    let trailed = format!("Date,Gross,Net\n{}Total,120.00,114.00\n", "03/04/2026,10.00,9.50\n".repeat(12));
    std::fs::write(folder.path().join("fees.csv"), trailed).unwrap();
    let run = async |line: &str| Ran::of(loadgate(line).current_dir(&folder), "").await;
    run("feed init fees.csv").await.assert(0, "Open question: Which figure should reporting add up?");
    run("feed init fees.csv --amount tax").await.assert(1, "It has Date, Gross, Net");
    let answered = run("feed init fees.csv --amount net --date-format %d/%m/%Y").await;
    answered.assert(0, "The sample reads as 12 rows in 1 load, total 114.00");
    assert_eq!(loadgate_core::feed::Feed::parse(&answered.stdout).unwrap().name, "fees");
    run("feed init --preset paypal-stl").await.assert(0, "implied_decimals = 2");
}
