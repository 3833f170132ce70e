//! Which feeds something is about.

/// Authorizing someone gives their scope, and whatever reads several feeds asks for one.
#[must_use = "an operation shows and changes only the feeds in its actor's scope"]
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(into = "Vec<String>")]
pub enum Scope {
    All,
    /// An empty list is no feed at all.
    Only(Vec<String>),
}

/// Among the feeds that someone is given: all that are not restricted, also future ones.
pub const ALL_OTHERS: &str = "*";

impl Scope {
    pub fn one(feed: &str) -> Self {
        Self::Only(vec![feed.to_owned()])
    }

    /// What a person means by naming these feeds in a form or a command, where naming none sets no limit.
    pub fn chosen(feeds: &[String]) -> Self {
        if feeds.iter().all(|feed| feed == ALL_OTHERS) { Self::All } else { Self::Only(feeds.to_vec()) }
    }

    /// Of the feeds that someone is given: whether those are all that they get.
    pub fn is_a_limit(&self) -> bool {
        !self.has(ALL_OTHERS)
    }

    /// Likewise, those that are given by name.
    pub fn named(&self) -> Vec<String> {
        self.names().unwrap_or_default().iter().filter(|name| *name != ALL_OTHERS).cloned().collect()
    }

    pub fn has(&self, feed: &str) -> bool {
        self.names().is_none_or(|names| names.iter().any(|name| name == feed))
    }

    /// `None` for all, which is how SQL takes it.
    pub fn names(&self) -> Option<&[String]> {
        match self {
            Self::All => None,
            Self::Only(names) => Some(names),
        }
    }
}

/// As it is stored.
impl From<Option<Vec<String>>> for Scope {
    fn from(names: Option<Vec<String>>) -> Self {
        names.map_or(Self::All, Self::Only)
    }
}

/// The reverse of `chosen`, for forms, the API and the trail.
impl From<Scope> for Vec<String> {
    fn from(scope: Scope) -> Self {
        scope.names().unwrap_or_default().to_vec()
    }
}
