//! One person, with any one role, edits feeds and users at will, and acts under every account that they get into.

use loadgate_core::access::Role;
use loadgate_fixtures::files::*;
use serde_json::json;

use super::Rng;
use crate::audit::evidence::unpacked;
use crate::harness::{Answer, Gate, User, with_feed};
use crate::people::accounts::token_from;

const STEPS: usize = 60;

/// The accounts that they hold, by cookie and by token.
struct Keys {
    cookies: Vec<String>,
    tokens: Vec<User>,
}

async fn sign_in(gate: &Gate, name: &str, keys: &mut Keys) {
    let response = gate.post_sign_in(name, "first-password", "").await;
    let Some(cookie) = response.headers().get("set-cookie") else { return };
    let cookie = cookie.to_str().unwrap().split(';').next().unwrap().to_owned();
    keys.tokens.extend(token_from(gate, "/account", &cookie, 0).await);
    keys.cookies.push(cookie);
}

async fn step(gate: &Gate, random: &mut Rng, keys: &mut Keys) {
    let cookie = keys.cookies[random.usize(..keys.cookies.len())].clone();
    let user = keys.tokens[random.usize(..keys.tokens.len())].clone();
    let name = ["reviewer", "engineer", "pipeline", "new", "newer"][random.usize(..5)];
    let page = format!("/users/{name}");
    let role = [Role::Admin, Role::Reviewer, Role::Pipeline][random.usize(..3)];
    let post = async |path: &str, body: String| Answer::to(gate.form(path, &cookie, &body)).await.status == 200;
    match random.u8(..9) {
        0 if post("/users", format!("name={name}&role={role}&password=first-password")).await => {
            sign_in(gate, name, keys).await
        }
        1 if post(&page, "action=password&password=first-password".to_owned()).await => sign_in(gate, name, keys).await,
        2 => drop(post(&page, format!("action=role&role={role}")).await),
        3 => keys.tokens.extend(token_from(gate, &page, &cookie, 0).await),
        4 => drop(post("/account", "action=password&current=first-password&password=laundered-one".to_owned()).await),
        5 => drop(user.apply(KEYLESS).await),
        6 => drop(user.send(day("2026-05-30", &[&random.u32(900_000..999_999).to_string()])).await),
        _ => {
            for review in gate.sql("SELECT id FROM loadgate.reviews WHERE state = 'OPEN' ORDER BY id").await.lines() {
                for user in keys.tokens.iter().filter(|_| random.bool()) {
                    let version = gate.sql(&format!("SELECT version FROM loadgate.reviews WHERE id = {review}")).await;
                    user.post(
                        &format!("/reviews/{review}/approve"),
                        json!({"version": version.parse::<i32>().unwrap()}),
                    )
                    .await;
                }
            }
        }
    }
}

#[test]
fn one_person_changes_no_guarded_number_without_the_pack_saying_so() {
    let feed = format!("{KEYLESS}[review]\nhold_changes = true\ntwo_approvers_above = '1000'");
    let mut changes = 0;
    for (seed, &role) in (1..).zip(Role::ALL.iter().chain(&[Role::Admin; 3])) {
        with_feed(&feed, async |gate| {
            gate.send(day("2026-05-30", &["100"])).await;
            gate.send(day("2026-05-30", &["900000"])).await;
            let own = gate.user("loner", role).await;
            let mut random = Rng::with_seed(seed);
            let mut keys = Keys { cookies: vec![gate.sign_in("loner").await], tokens: vec![own] };
            for _ in 0..STEPS {
                step(gate, &mut random, &mut keys).await;
                if gate.counted_total().await != "100.00" {
                    let pack = unpacked(gate, "").await;
                    let read = |name: &str| std::fs::read_to_string(pack.join(name)).unwrap();
                    let changing = gate.sql("SELECT id FROM loadgate.reviews WHERE state = 'APPROVED'").await;
                    let is_marked = |review| read("cautions.csv").contains(&format!("\n{review},"));
                    assert!(changing.lines().any(is_marked), "{role}, seed {seed}");
                    assert!(read("summary.txt").contains("see cautions.csv"));
                    assert_eq!(role, Role::Admin);
                    changes += 1;
                    break;
                }
            }
        });
    }
    assert!(changes > 0, "no history got so far as to try the pack");
}
