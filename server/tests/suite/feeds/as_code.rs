//! A folder of feeds, applied by a job that can approve nothing; and feeds that are put away.

use loadgate_core::access::Role;
use loadgate_fixtures::bank::bank_feed;
use loadgate_fixtures::files::*;

use crate::harness::with_feed;

#[test]
fn a_folder_is_applied_in_the_order_of_its_ties_and_a_dry_run_says_the_same() {
    with_feed(KEYLESS, async |gate| {
        let job = gate.user("job", Role::Deployer).await;
        std::fs::create_dir(job.folder.join("feeds")).unwrap();
        job.write("feeds/a.toml", KEYLESS.replace(FEED, "payouts") + "[[ties]]\nname = 'paid'\nto = 'bank'");
        job.write("feeds/b.toml", bank_feed().replace(FEED, "bank"));
        job.write("feeds/c.toml", split());
        job.write("feeds/notes.txt", "no feed");
        let versions = async || gate.sql("SELECT name, version FROM loadgate.feeds ORDER BY 1").await;

        let tried = job.run("feed apply feeds --dry-run").await;
        for words in ["bank would be added", "payouts would be added", "vendor_settlement would move to version 2"] {
            tried.assert(0, words);
        }
        assert_eq!(versions().await, "vendor_settlement|1");
        job.run("feed apply feeds").await.assert(0, "vendor_settlement is now at version 2");
        assert_eq!(versions().await, "bank|1\npayouts|1\nvendor_settlement|2");

        job.write("back.toml", job.run("feed get payouts").await.stdout);
        job.run("feed apply back.toml").await.assert(0, "is unchanged, at version 1");
        assert_eq!(job.run("feed list --json").await.json()["items"].as_array().unwrap().len(), 3);
    });
}

#[test]
fn one_refused_file_leaves_the_whole_folder_unapplied_and_says_what_would_work() {
    with_feed(KEYLESS, async |gate| {
        gate.send(SETTLEMENT).await;
        gate.engineer.write("a.toml", KEYLESS.replace(FEED, "another"));
        gate.engineer.write("b.toml", KEYLESS.replace("name = \"amount\"", "name = \"net\", from = \"Net\""));
        gate.engineer
            .run("feed apply .")
            .await
            .assert(1, "keep the column `amount` as it was, and give it `from = \"Net\"`");
        assert_eq!(gate.sql("SELECT count(*) FROM loadgate.feeds").await, "1");
        gate.engineer.write("b.toml", KEYLESS.replace(FEED, "another"));
        gate.engineer.run("feed apply .").await.assert(1, "two files describe the feed another");
        gate.apply(&KEYLESS.replace("name = \"amount\"", "name = \"amount\", from = \"Net\"")).await;
    });
}

#[test]
fn a_deployers_held_change_waits_for_someone_else() {
    let held = format!("{KEYLESS}[review]\nhold_changes = true\n");
    with_feed(&held, async |gate| {
        let job = gate.user("job", Role::Deployer).await;
        job.write("feed.toml", with_delivery(&held, "split = true"));
        job.run("feed apply feed.toml --dry-run").await.assert(0, "would await review");
        assert_eq!(gate.sql("SELECT count(*) FROM loadgate.reviews").await, "0");
        job.run("feed apply feed.toml").await.assert(4, "awaits review");
        job.run("review approve 1 --version 1").await.assert(1, "deployer");
        assert_eq!(gate.reviewer.decide(1, "replacement").await.status, 200);
        job.run("feed apply feed.toml").await.assert(0, "unchanged, at version 2");
    });
}

#[test]
fn an_archived_feed_takes_and_owes_nothing_and_keeps_what_it_has() {
    with_feed(KEYLESS, async |gate| {
        gate.set_clock("2037-01-02 08:00Z").await;
        gate.send(day("2037-01-01", &["5.00"])).await;
        gate.engineer.run("feed archive vendor_settlement --comment Ended").await.assert(0, "archived on 2037-01-02");
        gate.engineer.run("feed archive vendor_settlement").await.assert(1, "archived already");
        gate.pipeline.send(day("2037-01-02", &["6.00"])).await.assert_refused(409, "can bring it back");

        gate.set_clock("2037-01-20 08:00Z").await;
        assert!(!gate.alerts().await.contains("DELIVERY_MISSING"));
        assert_eq!((gate.counted_total().await.as_str(), gate.check("2037-01-01", "").await), ("5.00", 0));
        gate.assert_page("/feeds", "Archived").await;

        gate.engineer.run("feed archive vendor_settlement --undo").await.assert(0, "version 1");
        assert!(gate.send(day("2037-01-20", &["7.00"])).await.starts_with("201"));
        assert!(!gate.alerts().await.contains("DELIVERY_MISSING"));
        gate.set_clock("2037-01-24 08:00Z").await;
        assert!(gate.alerts().await.contains("DELIVERY_MISSING"));
        gate.tamper("UPDATE loadgate.archivings SET restored_at = restored_at + interval '9 days'").await;
        gate.admin("verify", "").await.assert(3, "Archiving 1");
        gate.tamper("UPDATE loadgate.archivings SET restored_at = restored_at - interval '9 days'").await;
    });
}
