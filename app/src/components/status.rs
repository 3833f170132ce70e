//! A state in plain words and with a sign, so that colour is never its only mark.

use leptos::prelude::*;

use super::{prose, reader};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tone {
    Good,
    Waiting,
    Bad,
    Quiet,
}

impl Tone {
    pub fn class(self) -> &'static str {
        match self {
            Self::Good => "good",
            Self::Waiting => "waiting",
            Self::Bad => "bad",
            Self::Quiet => "quiet",
        }
    }

    pub fn sign(self) -> impl IntoView {
        let path = match self {
            Self::Good => "M3 8.5l3.5 3.5L13 4.5",
            Self::Waiting => "M8 4.5V8l2.5 1.5M8 1.75a6.25 6.25 0 1 0 0 12.5a6.25 6.25 0 1 0 0-12.5",
            Self::Bad => "M4 4l8 8M12 4l-8 8",
            Self::Quiet => "M3.5 6h9M3.5 10h9",
        };
        view! { <svg class="sign" viewBox="0 0 16 16" aria-hidden="true"><path d=path /></svg> }
    }
}

#[derive(Clone, Debug)]
pub struct Badge {
    pub tone: Tone,
    pub words: String,
    /// As the API and the manifest spell it. It shows only under the pointer.
    pub code: String,
}

impl Badge {
    pub fn without_code(tone: Tone, words: &str) -> Self {
        Self { tone, words: words.to_owned(), code: String::new() }
    }
}

#[component]
pub fn StatusBadge(badge: Badge) -> impl IntoView {
    view! {
        <span class=format!("badge {}", badge.tone.class()) title=Some(badge.code).filter(|code| !code.is_empty())>
            {badge.tone.sign()}{badge.words}
        </span>
    }
}

/// What a page has to say first.
#[component]
pub fn Banner(badge: Badge, #[prop(optional)] children: Option<Children>) -> impl IntoView {
    view! {
        <section class=format!("banner {}", badge.tone.class())>
            <h2>{badge.tone.sign()}<span>{prose(badge.words)}</span></h2>
            {children.map(|children| children())}
        </section>
    }
}

/// A doubt about a load.
#[derive(Clone, Debug)]
pub struct FlagNote {
    pub title: String,
    pub code: &'static str,
    pub message: String,
    /// The other load's address.
    pub href: Option<String>,
}

#[component]
pub fn FlagList(flags: Vec<FlagNote>) -> impl IntoView {
    let note = |FlagNote { title, code, message, href }| {
        view! {
            <p class="notice" title=code>
                <strong>{title}". "</strong>{prose(message)}" "
                {href.map(|href| view! { <a href=href>"See the other file"</a> })}
            </p>
        }
    };
    flags.into_iter().map(note).collect_view()
}

/// A doubt about a file, and both answers to it.
#[derive(Clone, Debug)]
pub struct DoubtNote {
    pub code: &'static str,
    pub message: String,
    pub answers: Vec<(&'static str, String)>,
    /// A label and an address.
    pub link: Option<(&'static str, String)>,
}

#[component]
pub fn DoubtList(doubts: Vec<DoubtNote>) -> impl IntoView {
    let note = |DoubtNote { code, message, answers, link }| {
        let answers =
            answers.into_iter().map(|(lead, answer)| view! { <p><strong>{lead}</strong>" "{prose(answer)}</p> });
        view! {
            <div class="notice" title=code>
                <p><strong>"Its total may be wrong. "</strong>{prose(message)}</p>
                {answers.collect_view()}
                {link.map(|(label, href)| view! { <p><a href=href>{label}</a></p> })}
            </div>
        }
    };
    doubts.into_iter().map(note).collect_view()
}

/// A setting that would spare people the like of this.
pub struct Hint {
    pub said: String,
    pub href: String,
}

#[component]
pub fn HintNote(hint: Option<Hint>) -> impl IntoView {
    hint.filter(|_| reader().may_change_feeds).map(|Hint { said, href }| {
        view! { <p class="notice">{prose(said)}" "<a href=href>"Edit the feed"</a></p> }
    })
}
