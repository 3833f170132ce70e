//! Earlier editions of the reader's rules.

use loadgate_core::Digest;
use loadgate_core::feed::{Edition, Feed};
use loadgate_fixtures::files::*;
use loadgate_fixtures::offline::*;

#[test]
fn bytes_are_verified_as_the_release_that_took_them_read_them() {
    let file = lines(&[("2026-05-01", "1.00", "=\"0007\"")]);
    let under = |edition| {
        with_parts("a.csv", file.as_bytes(), |parts| {
            loadgate_core::read::read(&Feed::parse(KEYLESS).unwrap().as_it_read(edition), parts)
        })
    };
    let [first, latest] =
        [Edition::FIRST, Edition::LATEST].map(|edition| under(edition).unwrap().slots[0].content.fingerprint.clone());
    let row = |text: &str| Digest::of(Digest::of(format!("V1|2026-05-01|1.00|USD|{text}")).as_str());
    assert_eq!((first, latest), (row("=\"0007\""), row("0007")));
    let totalled = lines(&[("2026-05-01", "1.00", "a"), ("2026-05-01", "1.00", "Total")]);
    let as_before = Feed::parse(KEYLESS).unwrap().as_it_read(Edition::LATEST);
    assert!(
        read(KEYLESS, &totalled).is_err()
            && with_parts("a.csv", totalled.as_bytes(), |parts| loadgate_core::read::read(&as_before, parts)).is_ok()
    );
}
