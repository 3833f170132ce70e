use loadgate_app::components::{Badge, Tone};
use loadgate_app::pages::intake::inboxes::{InboxCard, InboxesPage};
use loadgate_app::paths;
use loadgate_gate::intake::receive::inboxes::InboxState;

use crate::http::problem::Reply;
use crate::http::web::alerts;
use crate::http::web::visitor::Visitor;

pub async fn show(visitor: Visitor) -> Reply {
    let cards = visitor.service.inboxes(&visitor.actor).await?.into_iter().map(|inbox| card(&visitor, inbox)).collect();
    visitor.show(InboxesPage { cards, tabs: alerts::tabs(&visitor, paths::INBOXES) }).await
}

fn card(visitor: &Visitor, inbox: InboxState) -> InboxCard {
    let (tone, words) = match (inbox.is_watched, inbox.is_failing) {
        (false, _) => (Tone::Bad, "No longer watched"),
        (_, true) => (Tone::Bad, "Failing"),
        _ => (Tone::Good, "Working"),
    };
    let last_file = inbox
        .last_filename
        .zip(inbox.last_received_at)
        .map(|(name, at)| format!("Last file: \"{name}\", on {}.", visitor.moment(at)));
    let error = inbox
        .error
        .zip(inbox.error_at)
        .map(|(error, at)| (format!("Last error, on {}: {error}", visitor.moment(at)), None));
    let facts = [
        (format!("Last look: {}, from {}.", visitor.moment(inbox.looked_at), inbox.machine), None),
        (
            last_file.unwrap_or_else(|| "No file has been taken yet.".to_owned()),
            inbox.last_arrival_id.map(paths::arrival),
        ),
    ];
    InboxCard {
        title: format!("{}, for {}", inbox.source, inbox.feed),
        state: Badge::without_code(tone, words),
        facts: facts.into_iter().chain(error).collect(),
        left_count: inbox.left_count,
        left: inbox.left_files.into_iter().map(|file| (file.name, file.reason)).collect(),
    }
}

pub async fn resume(visitor: Visitor) -> Reply<axum::response::Redirect> {
    visitor.service.resume(&visitor.actor).await?;
    Ok(axum::response::Redirect::to(loadgate_app::paths::INBOXES))
}
