//! Who may do what.

use super::codes::code;
use super::ids::UserId;

code!(Role, "snake_case" { Auditor, Pipeline, Reviewer, Engineer, Admin });

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum Permission {
    #[strum(to_string = "read arrivals and loads")]
    ReadLoads,
    #[strum(to_string = "read reviews, feeds and the audit trail")]
    Read,
    #[strum(to_string = "send files")]
    Submit,
    #[strum(to_string = "decide reviews")]
    Decide,
    #[strum(to_string = "manage feeds")]
    ManageFeeds,
    #[strum(to_string = "manage users")]
    ManageUsers,
    #[strum(to_string = "see the channels")]
    SeeChannels,
}

impl Role {
    pub fn may(self, permission: Permission) -> bool {
        match permission {
            Permission::ReadLoads => true,
            Permission::Read => self != Self::Pipeline,
            Permission::Submit => self != Self::Auditor,
            Permission::Decide => matches!(self, Self::Reviewer | Self::Engineer | Self::Admin),
            Permission::ManageFeeds => matches!(self, Self::Engineer | Self::Admin),
            Permission::ManageUsers | Permission::SeeChannels => self == Self::Admin,
        }
    }
}

/// A user who has proved who they are.
#[derive(Clone, Debug)]
pub struct Actor {
    pub id: UserId,
    pub name: String,
    pub role: Role,
}

#[derive(Debug, thiserror::Error)]
#[error("The role {role} may not {permission}. Ask an administrator for a role that may.")]
pub struct Denied {
    role: Role,
    permission: Permission,
}

impl Actor {
    pub fn require(&self, permission: Permission) -> Result<(), Denied> {
        let role = self.role;
        role.may(permission).then_some(()).ok_or(Denied { role, permission })
    }
}
