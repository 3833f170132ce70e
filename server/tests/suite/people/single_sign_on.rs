//! Which account a provider's word leads to. The browser tests go through a real provider.

use loadgate_connectors::openid::Vouched;
use loadgate_core::access::Role;
use loadgate_fixtures::files::*;

use crate::harness::{Gate, with_feed};

pub fn person(subject: &str, email: &str, role: Role) -> Vouched {
    Vouched {
        issuer: "https://login.example".into(),
        subject: subject.into(),
        email: Some(email.into()),
        is_email_verified: true,
        role: Some(role),
    }
}

/// The account's name and role, or the refusal.
pub async fn sign_in(gate: &Gate, person: Vouched) -> String {
    match gate.service.sign_in_vouched(&person, [127, 0, 0, 1].into()).await {
        Ok(key) => gate
            .service
            .actor_by_session(key)
            .await
            .unwrap()
            .map(|(actor, _)| format!("{} {}", actor.name, actor.role))
            .unwrap(),
        Err(error) => error.to_string(),
    }
}

#[test]
fn nobody_gets_a_second_account() {
    with_feed(KEYLESS, async |gate| {
        let dana = |email: &str| person("1", email, Role::Reviewer);
        assert!(sign_in(gate, dana("dana@example.com")).await.contains("may be yours: engineer, reviewer"));
        gate.admin("user email engineer Dana@Example.com", "").await.assert(0, "finds engineer");
        assert!(sign_in(gate, dana("dana.lopez@example.com")).await.contains("may be yours: engineer, reviewer"));
        gate.admin("user email reviewer dana@example.com", "").await.assert(1, "must not have two accounts");
        gate.admin("user email reviewer lee", "").await.assert(1, "not an email address");
        assert_eq!(sign_in(gate, dana("DANA@example.com")).await, "engineer reviewer");
        assert_eq!(sign_in(gate, dana("married@example.com")).await, "engineer reviewer");

        gate.admin("user add other --role reviewer", "").await.assert(1, "needs an email address");
        gate.admin("user role pipeline reviewer", "").await.assert(1, "needs an email address");
        gate.admin("user add married@example.com --role reviewer", "").await.assert(1, "must not have two accounts");
        gate.admin("user add robot --role pipeline --email robot@example.com", "").await.assert(0, "Added");
        gate.admin("user disable reviewer", "").await.assert(0, "Disabled");
        gate.admin("user email reviewer lee@example.com", "").await.assert(0, "finds reviewer");
        for (person, refusal) in [
            (dana("lee@example.com"), "is the other's"),
            (person("2", "lee@example.com", Role::Admin), "is disabled"),
            (person("3", "robot@example.com", Role::Admin), "the pipeline robot"),
            (person("4", "married@example.com", Role::Admin), "under another id"),
            (Vouched { is_email_verified: false, ..person("5", "new@example.com", Role::Admin) }, "not verified"),
            (person("6", "12345@example.com", Role::Admin), "cannot be a new user's name"),
            (Vouched { email: None, ..dana("") }, "gave no email"),
            (Vouched { role: None, ..dana("married@example.com") }, "None of your groups"),
        ] {
            let said = sign_in(gate, person).await;
            assert!(said.contains(refusal), "{said}");
        }
        assert_eq!(gate.sql("SELECT count(*) FROM loadgate.audit_events WHERE action = 'sign_in_failed'").await, "10");

        gate.admin("user unlink reviewer", "").await.assert(0, "is theirs");
        gate.admin("user unlink nobody", "").await.assert(1, "no active user");
        gate.admin("user unlink engineer", "").await.assert(0, "is theirs");
        assert_eq!(sign_in(gate, person("4", "married@example.com", Role::Admin)).await, "engineer admin");
        let at_once = (0..4).map(|_| sign_in(gate, person("5", "new@example.com", Role::Auditor)));
        assert_eq!(futures_util::future::join_all(at_once).await, ["new@example.com auditor"; 4]);
    });
}
