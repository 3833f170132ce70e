//! Who may do what.

use super::codes::code;
use super::ids::UserId;
use crate::Scope;

code!(Role, "snake_case" { Auditor, Pipeline, Deployer, Reviewer, Engineer, Admin });

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum Permission {
    #[strum(to_string = "read arrivals and loads")]
    ReadLoads,
    #[strum(to_string = "read reviews, feeds and the audit trail")]
    Read,
    #[strum(to_string = "download original files")]
    ReadFiles,
    #[strum(to_string = "send files")]
    Submit,
    #[strum(to_string = "decide reviews")]
    Decide,
    #[strum(to_string = "manage feeds")]
    ManageFeeds,
    #[strum(to_string = "read feeds")]
    ReadFeeds,
    #[strum(to_string = "apply feeds")]
    ApplyFeeds,
    #[strum(to_string = "add feeds")]
    AddFeeds,
    #[strum(to_string = "manage users")]
    ManageUsers,
    #[strum(to_string = "see the channels")]
    SeeChannels,
}

impl Role {
    pub fn is_a_programs(self) -> bool {
        matches!(self, Self::Pipeline | Self::Deployer)
    }

    pub fn may(self, permission: Permission) -> bool {
        match permission {
            Permission::ReadLoads => self != Self::Deployer,
            Permission::Read | Permission::ReadFiles => !matches!(self, Self::Pipeline | Self::Deployer),
            Permission::ReadFeeds => self != Self::Pipeline,
            Permission::Submit => !matches!(self, Self::Auditor | Self::Deployer),
            Permission::ApplyFeeds => matches!(self, Self::Deployer | Self::Engineer | Self::Admin),
            Permission::Decide => matches!(self, Self::Reviewer | Self::Engineer | Self::Admin),
            Permission::ManageFeeds | Permission::AddFeeds => matches!(self, Self::Engineer | Self::Admin),
            Permission::ManageUsers | Permission::SeeChannels => self == Self::Admin,
        }
    }
}

impl Permission {
    fn reaches_all_feeds(self) -> bool {
        matches!(self, Self::AddFeeds | Self::ManageUsers | Self::SeeChannels)
    }
}

/// A user who has proved who they are.
#[derive(Clone, Debug)]
pub struct Actor {
    pub id: UserId,
    pub name: String,
    pub role: Role,
    /// Private, so that the only way to it is `require`.
    scope: Scope,
    is_limited: bool,
    /// With a token that someone else made for them: their role at that time.
    pub role_limit: Option<Role>,
}

#[derive(Debug, thiserror::Error)]
pub enum Denied {
    #[error("The role {0} may not {1}. Ask an administrator for a role that may.")]
    Role(Role, Permission),
    #[error("This token was made for the role {0}, which may not {1}. Make your own under Account.")]
    Token(Role, Permission),
    #[error("Someone who is limited to some feeds may not {0}. Ask an administrator.")]
    Limited(Permission),
    #[error("In {0}, only the role {1} may approve, answer and close. Ask someone who has it.")]
    NoApprover(String, String),
}

impl Actor {
    pub fn new(id: UserId, name: String, role: Role, scope: Scope) -> Self {
        Self { id, name, role, is_limited: scope.is_a_limit(), scope, role_limit: None }
    }

    /// `feeds` are those that their own come to, once restricted ones are taken out.
    pub fn seeing(self, feeds: Scope) -> Self {
        Self { scope: feeds, ..self }
    }

    /// The feeds in which they may.
    pub fn require(&self, permission: Permission) -> Result<Scope, Denied> {
        match self.role_limit {
            _ if !self.role.may(permission) => Err(Denied::Role(self.role, permission)),
            Some(limit) if !limit.may(permission) => Err(Denied::Token(limit, permission)),
            _ if self.is_limited() && permission.reaches_all_feeds() => Err(Denied::Limited(permission)),
            _ => Ok(self.scope.clone()),
        }
    }

    /// Where nothing of any feed is shown or changed yet, or the permission is only for those who see all.
    pub fn require_role(&self, permission: Permission) -> Result<(), Denied> {
        self.require(permission).map(drop)
    }

    pub fn may(&self, permission: Permission) -> bool {
        self.require(permission).is_ok()
    }

    /// Whether they have one of these roles, and their token does too.
    pub fn is_among(&self, roles: &[Role]) -> bool {
        [self.role].iter().chain(&self.role_limit).all(|role| roles.contains(role))
    }

    /// To the feeds that they are given by name.
    pub fn is_limited(&self) -> bool {
        self.is_limited
    }

    pub fn sees_all_feeds(&self) -> bool {
        self.scope == Scope::All
    }
}
