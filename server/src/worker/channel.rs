//! Where messages go: a signed webhook, Slack, or email.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use loadgate_connectors::message::letter::Letter;
use loadgate_connectors::message::{email, web};
use loadgate_connectors::settings::Secret;
use loadgate_core::Scope;
use loadgate_gate::alerts::outbox::{LEASE, Message, Topic};
use serde::Deserialize;
use serde_json::json;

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
    Webhook(web::Endpoint, web::Signer),
    Slack(web::Endpoint),
    Email(Box<email::Mailer>),
}

pub struct Channel {
    pub name: String,
    pub topics: Vec<Topic>,
    pub feeds: Scope,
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
        Ok(Self { name, topics, feeds: feeds.into(), route, public_url: public_url.to_owned() })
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
                Route::Webhook(endpoint, signer) => {
                    endpoint.post_signed(signer, &message.message_id, payload(message, letter.link)).await
                }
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

/// What a webhook is sent.
fn payload(message: &Message, link: Option<String>) -> String {
    let mut data = message.data.clone();
    if let Some((data, link)) = data.as_object_mut().zip(link) {
        data.remove("path");
        data.insert("url".to_owned(), link.into());
    }
    json!({"type": message.kind, "timestamp": message.at, "data": data}).to_string()
}
