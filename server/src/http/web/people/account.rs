use axum::Form;

use loadgate_app::components::Choice;
use loadgate_app::pages::people::account::AccountPage;

use loadgate_gate::people::accounts::Token;
use loadgate_gate::{Error, Result, invalid};
use serde::Deserialize;
use tower_sessions::Session;

use super::sign_in::begin_session;

use crate::http::problem::Reply;

use crate::http::web::site::ClientAddress;
use crate::http::web::visitor::{Visitor, form_error};

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Typed {
    action: String,
    zone: String,
    current: String,
    password: String,
    token: i64,
    /// 0 for ever.
    days: u16,
}

async fn page(visitor: &Visitor) -> Result<AccountPage> {
    let zones = chrono_tz::TZ_VARIANTS.iter().map(|zone| Choice::new(zone, zone));
    let zones = zones.collect();
    let has_password = visitor.service.has_password(&visitor.actor).await?;
    let tokens = token_lines(visitor, visitor.service.own_tokens(&visitor.actor).await?);
    Ok(AccountPage {
        zones,
        tokens,
        new_token: None,
        zone: visitor.zone.name(),
        has_password,
        receipt: None,
        error: None,
    })
}

pub async fn show(visitor: Visitor) -> Reply {
    visitor.show(page(&visitor).await?).await
}

pub async fn act(
    visitor: Visitor,
    ClientAddress(address): ClientAddress,
    session: Session,
    Form(typed): Form<Typed>,
) -> Reply {
    let Visitor { actor, service, .. } = &visitor;
    let outcome = match (typed.action.as_str(), typed.zone.parse()) {
        ("password", _) => match service.change_own_password(actor, &typed.current, &typed.password, address).await {
            Ok(key) => begin_session(&session, key).await,
            Err(error) => Err(error),
        },
        ("revoke", _) => service.revoke_own_token(actor, typed.token).await,
        ("token", _) => match service.create_own_token(actor, Some(typed.days).filter(|days| *days > 0)).await {
            // No redirect: the token must stand in no address.
            Ok(token) => return visitor.show(AccountPage { new_token: Some(token), ..page(&visitor).await? }).await,
            Err(error) => Err(error),
        },
        (_, Ok(zone)) => service.set_time_zone(actor, zone).await,
        (_, Err(_)) => Err(invalid!("Choose a time zone from the list.")),
    };
    let Err(error) = outcome else {
        // No redirect: an address could be opened again when nothing was done.
        let (receipt, zone) = match typed.action.as_str() {
            "password" => ("Your password was changed", visitor.zone),
            "revoke" => ("The token was revoked", visitor.zone),
            _ => ("Your time zone was saved", typed.zone.parse().unwrap_or(visitor.zone)),
        };
        let visitor = Visitor { zone, ..visitor.clone() };
        return visitor.show(AccountPage { receipt: Some(receipt), ..page(&visitor).await? }).await;
    };
    let field = if matches!(error, Error::Unauthenticated(_)) { "current" } else { "password" };
    let (status, error) = form_error(error, Some(field).filter(|_| typed.action == "password"))?;
    visitor.show_as(status, AccountPage { error: Some(error), ..page(&visitor).await? }).await
}

pub(super) fn token_lines(visitor: &Visitor, tokens: Vec<Token>) -> Vec<(i64, String)> {
    tokens.iter().map(|token| (token.id, token.words(|at| visitor.moment(at)))).collect()
}
