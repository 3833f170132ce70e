//! Pages state the money that reports would hold.

use loadgate_fixtures::files::*;
use serde_json::json;

use crate::harness::*;

#[test]
fn each_choice_has_its_own_figures_and_the_first_approvers_choice_leads() {
    with_feed(&format!("{KEYLESS}[review]\ntwo_approvers_above = '1000'"), async |gate| {
        gate.send(lines(&[("2026-05-01", "3000.00", "a"), ("2026-05-01", "1000.00", "b")])).await;
        gate.send(lines(&[("2026-05-01", "3000.00", "a"), ("2026-05-01", "1000.00", "B")])).await;
        gate.assert_page("/reviews/1", "with its 2 rows Reports then hold 4,000.00 USD Change 0.00").await;
        gate.assert_page(
            "/reviews/1",
            "Reports then hold 8,000.00 USD Change +4,000.00 USD 1 row that the counted file has too would count twice",
        )
        .await;
        gate.reviewer.decide(1, "addition").await;
        gate.assert_page("/reviews/1", "If it is added 8,000.00 USD").await;
        gate.assert_page("/reviews/1", "Chosen by reviewer").await;
        gate.assert_page("/?date=2026-05-01", "+4,000.00 USD").await;

        gate.send(lines(&[("2026-05-02", "5.00", "morning")])).await;
        gate.send(lines(&[("2026-05-02", "7.00", "evening"), ("2026-05-02", "1.00", "night")])).await;
        assert_eq!(gate.reviewer.get("/reviews/2").await.json["choices"][0]["as"], "addition");
    });
}

#[test]
fn a_withdrawal_shows_its_whole_day_and_a_reopening_changes_nothing() {
    with_feed(&split(), async |gate| {
        gate.send(lines(&[("2026-05-01", "50.00", "a"), ("2026-05-02", "1.00", "b")])).await;
        gate.send_and("addition", lines(&[("2026-05-01", "300.00", "c")])).await;
        gate.reviewer.run("withdraw 1 --comment wrong").await.assert(0, "OPEN");
        gate.assert_page("/reviews/2", "Counts now 350.00 USD If approved 300.00 USD").await;
        gate.assert_page("/reviews/2", "one of the 2 loads of its file").await;
        gate.reviewer.run("period close vendor_settlement --from 2026-05-02 --to 2026-05-02").await.assert(0, "closed");
        gate.send_and("replacement", day("2026-05-02", &["9.00"])).await;
        gate.engineer.decide(3, "replacement").await;
        gate.reviewer.post("/periods/1/reopen", json!({"comment": "late"})).await;
        gate.assert_page("/reviews/4", "Counts now 9.00 USD Once reopened 9.00 USD Net change 0.00").await;
    });
}

#[test]
fn a_file_that_counts_is_never_said_not_to() {
    with_feed(KEYLESS, async |gate| {
        gate.send(SETTLEMENT).await;
        gate.engineer.post("/arrivals/1/reopen", json!({"comment": "again"})).await;
        gate.reviewer.decide(1, "reject").await;
        gate.assert_page("/arrivals", "Counted, as it was read before").await;
        assert!(!gate.words_of("/arrivals/1").await.contains("never counted"));
        gate.send_and("replacement", day("2026-05-01", &["1.00", "2.00", "3.00"])).await;
        let page = gate.words_of("/arrivals/2").await;
        assert!(page.contains("counts now") && !page.to_lowercase().contains("nothing counts"), "{page}");
    });
}
