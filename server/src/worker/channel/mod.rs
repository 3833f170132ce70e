//! Where messages go: a signed webhook, Slack, or email.

mod email;
mod letter;
mod web;

use std::path::Path;

use anyhow::{Context, Result, ensure};
use letter::Letter;
use serde::Deserialize;

use crate::service::outbox::{LEASE, Message, Topic};
use crate::settings::Secret;

/// A `[[channel]]` of the server's configuration.
#[derive(Deserialize)]
pub struct ChannelSettings {
    pub name: String,
    topics: Option<Vec<Topic>>,
    feeds: Option<Vec<String>>,
    #[serde(flatten)]
    route: RouteSettings,
}

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case", deny_unknown_fields)]
enum RouteSettings {
    Webhook { url: Secret, secret: Secret },
    Slack { url: Secret },
    Email(Box<email::Settings>),
}

enum Route {
    Webhook(web::Endpoint, standardwebhooks::Webhook),
    Slack(web::Endpoint),
    Email(Box<email::Mailer>),
}

pub struct Channel {
    pub name: String,
    pub topics: Vec<Topic>,
    /// Empty for all.
    pub feeds: Vec<String>,
    route: Route,
    /// Where people reach the pages.
    public_url: String,
}

impl Channel {
    /// A relative path is taken from `base`.
    pub fn open(
        ChannelSettings { name, topics, feeds, route }: ChannelSettings,
        base: &Path,
        public_url: &str,
    ) -> Result<Self> {
        let route = match route {
            RouteSettings::Webhook { url, secret } => {
                Route::Webhook(web::Endpoint::new(&url.reveal()?)?, web::signer(&secret.reveal()?)?)
            }
            RouteSettings::Slack { url } => Route::Slack(web::Endpoint::new(&url.reveal()?)?),
            RouteSettings::Email(settings) => Route::Email(Box::new(email::Mailer::new(*settings, base)?)),
        };
        let is_for_programs = matches!(route, Route::Webhook(..));
        let fitting: Vec<Topic> =
            Topic::ALL.iter().copied().filter(|topic| is_for_programs || *topic != Topic::Counts).collect();
        let topics = topics.unwrap_or_else(|| fitting.clone());
        ensure!(topics.iter().all(|topic| fitting.contains(topic)), "only a webhook can take the topic `counts`");
        ensure!(feeds.as_ref().is_none_or(|feeds| !feeds.is_empty()), "`feeds` names none. Leave it out for all");
        Ok(Self { name, topics, feeds: feeds.unwrap_or_default(), route, public_url: public_url.to_owned() })
    }

    pub fn kind(&self) -> &'static str {
        match self.route {
            Route::Webhook(..) => "webhook",
            Route::Slack(_) => "slack",
            Route::Email(_) => "email",
        }
    }

    /// Its error names neither address nor secret.
    pub async fn send(&self, message: &Message) -> Result<()> {
        self.send_beyond(&mut Vec::new(), message).await
    }

    /// A mail is not sent to those whom it has `reached`. Whom it reaches now is added, also if it fails for others.
    pub async fn send_beyond(&self, reached: &mut Vec<String>, message: &Message) -> Result<()> {
        let field = |name: &str| message.data[name].as_str();
        let link = field("path").map(|path| format!("{}{path}", self.public_url));
        let letter =
            Letter { title: field("title").unwrap_or(&message.kind), text: field("text").unwrap_or_default(), link };
        let sending = async {
            match &self.route {
                Route::Webhook(endpoint, signer) => endpoint.post_signed(signer, message, letter.link).await,
                Route::Slack(endpoint) => endpoint.post_to_slack(&letter).await,
                Route::Email(mailer) => mailer.send(&message.message_id, &letter, reached).await,
            }
        };
        let patience = LEASE / 2;
        tokio::time::timeout(patience, sending)
            .await
            .ok()
            .with_context(|| format!("no answer within {} seconds", patience.as_secs()))?
    }
}
