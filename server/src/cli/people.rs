//! Commands that go to the database itself.

use anyhow::{Context, Result};
use clap::Subcommand;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use loadgate_core::{Role, Scope, counted, listed};
use loadgate_gate::Service;
use loadgate_gate::db::private::Sharing;
use serde_json::json;

use super::audit::verify::Verify;
use super::client::one_of;
use super::database::{Database, DatabaseOptions};
use super::output::{Exit, Output};

#[derive(Subcommand)]
pub enum AdminCommand {
    /// Add, list and disable users, and set their passwords
    #[command(subcommand)]
    User(UserCommand),
    /// Create, list and revoke API tokens
    #[command(subcommand)]
    Token(TokenCommand),
    /// Give reports access
    #[command(subcommand)]
    Reporting(ReportingCommand),
    /// Check the chain, the manifest against the trail, and fingerprints and rows against the stored bytes
    Verify(Verify),
    /// Bring the database's schema up to date, as every command that opens it does
    Migrate,
    /// Print the address of the running private PostgreSQL, for psql
    DatabaseUrl,
}

#[derive(Subcommand)]
pub enum UserCommand {
    /// Add a user
    Add {
        name: String,
        #[arg(long, value_parser = roles())]
        role: Role,
        /// The address by which single sign-on finds this account
        #[arg(long)]
        email: Option<String>,
        /// Read the password from standard input; without one, the user can only use tokens and single sign-on
        #[arg(long)]
        password_stdin: bool,
        /// They see only these feeds; `*`, or none, stands for all that are not restricted
        #[arg(long = "feed", value_name = "FEED", num_args = 1..)]
        feeds: Vec<String>,
    },
    /// Give a user a new password, and end their sessions
    Password {
        name: String,
        /// Read the password from standard input
        #[arg(long, required = true)]
        password_stdin: bool,
    },
    /// Give a user another role
    Role {
        name: String,
        #[arg(value_parser = one_of::<Role>)]
        role: Role,
    },
    /// Say by which address single sign-on finds a user's account
    Email { name: String, email: String },
    /// Let the next single sign-on with a user's email address be theirs, after the provider gave them a new id
    Unlink { name: String },
    /// List users
    List,
    /// End a user's sessions and tokens, and refuse their sign-ins
    Disable { name: String },
    /// Let a disabled user in again, with their password and tokens
    Enable { name: String },
    /// Limit a user to some feeds, or give them all
    Feeds {
        name: String,
        #[arg(value_name = "FEED", required_unless_present = "all")]
        feeds: Vec<String>,
        /// Every feed that is not restricted, also future ones
        #[arg(long, conflicts_with = "feeds")]
        all: bool,
    },
}

#[derive(Subcommand)]
pub enum TokenCommand {
    /// Print a new token for a user; it cannot be shown again
    Create {
        user: String,
        /// Let it expire after this many days
        #[arg(long)]
        days: Option<u16>,
    },
    /// List tokens by id
    List,
    /// Revoke tokens
    Revoke {
        /// A token's id, the token itself, or a user's name for all of theirs
        which: String,
    },
}

#[derive(Subcommand)]
pub enum ReportingCommand {
    /// Let a PostgreSQL role read the schema `reporting`, and nothing else
    Grant {
        role: String,
        /// Only the rows of these feeds, in place of all that it had; with `*`, a restricted one beside all others
        #[arg(long = "feed", value_name = "FEED", num_args = 1..)]
        feeds: Vec<String>,
    },
}

impl AdminCommand {
    pub async fn run(self, options: &DatabaseOptions, output: Output) -> Result<Exit> {
        let database = options.open(Sharing::Join).await?;
        let outcome = self.run_on(&database, output).await;
        database.close().await;
        outcome
    }

    async fn run_on(self, database: &Database, output: Output) -> Result<Exit> {
        let service = &database.service;
        match self {
            Self::Verify(verify) => return verify.run(service, output).await,
            Self::User(command) => command.run(service, output).await,
            Self::Token(command) => command.run(service, output).await,
            Self::Reporting(ReportingCommand::Grant { role, feeds }) => {
                service.grant_reporting(&role, &Scope::chosen(&feeds)).await?;
                let given = Scope::chosen(&feeds);
                let what = if given == Scope::All {
                    "the schema reporting, also for future feeds, but for restricted ones".to_owned()
                } else if !given.is_a_limit() {
                    format!("the schema reporting, and of its restricted feeds {}", listed(given.named()))
                } else {
                    format!("only the rows of {}", listed(&feeds))
                };
                output.show(&json!({"role": role, "feeds": feeds}), [format!("{role} may read {what}.")])
            }
            Self::Migrate => output.show(&json!({"migrated": true}), ["The database is up to date.".to_owned()]),
            Self::DatabaseUrl => {
                let private = database.private.as_ref().context("DATABASE_URL is set, so that is the address")?;
                anyhow::ensure!(
                    !private.is_owned(),
                    "no Loadgate is running on this data folder. Start `loadgate serve` first"
                );
                output.show(&json!({"url": private.url()}), [private.url()])
            }
        }?;
        Ok(Exit::Well)
    }
}

impl UserCommand {
    async fn run(self, service: &Service, output: Output) -> Result<()> {
        match self {
            Self::Add { name, role, email, password_stdin, feeds } => {
                let password = password_stdin.then(read_password).transpose()?;
                let user = service
                    .accounts()
                    .add_user_to(&Scope::chosen(&feeds), &name, role, password.as_deref(), email.as_deref())
                    .await?;
                let limit = if password_stdin || email.is_some() {
                    ""
                } else {
                    " They have no password, so they can only use tokens."
                };
                output
                    .show(&json!({"name": user.name, "role": role}), [format!("Added {} as {role}.{limit}", user.name)])
            }
            Self::Password { name, .. } => {
                let user = service.accounts().set_password(&name, &read_password()?).await?;
                output.show(&json!({"name": user.name}), [format!("{} has a new password.", user.name)])
            }
            Self::Role { name, role } => {
                service.accounts().set_role(&name, role).await?;
                output.show(&json!({"name": name, "role": role}), [format!("{name} is now {role}.")])
            }
            Self::Email { name, email } => {
                service.accounts().set_email(&name, &email).await?;
                output
                    .show(&json!({"name": name, "email": email}), [format!("Single sign-on finds {name} by {email}.")])
            }
            Self::Unlink { name } => {
                service.accounts().unlink(&name).await?;
                output.show(
                    &json!({"name": name}),
                    [format!("The next single sign-on with {name}'s email address is theirs.")],
                )
            }
            Self::List => {
                let users = service.accounts().users().await?;
                let lines = users.iter().map(|user| {
                    let feeds = user.feeds.names().map(|feeds| format!("only {}", feeds.join(" ")));
                    let facts = [
                        Some(user.role.as_str()),
                        feeds.as_deref(),
                        user.email.as_deref(),
                        user.disabled_at.map(|_| "disabled"),
                    ];
                    format!("{:<24} {}", user.name, listed(facts.into_iter().flatten()))
                });
                output.show(&json!({"users": users}), lines)
            }
            Self::Enable { name } => {
                service.accounts().enable_user(&name).await?;
                output.show(
                    &json!({"name": name, "disabled": false}),
                    [format!("Enabled {name}. Their password and tokens work again.")],
                )
            }
            Self::Feeds { name, feeds, .. } => {
                service.accounts().set_feeds(&name, &Scope::chosen(&feeds)).await?;
                let seen = if feeds.is_empty() { "all feeds".to_owned() } else { format!("only {}", listed(&feeds)) };
                output.show(&json!({"name": name, "feeds": feeds}), [format!("{name} sees {seen}.")])
            }
            Self::Disable { name } => {
                service.accounts().disable_user(&name).await?;
                output.show(
                    &json!({"name": name, "disabled": true}),
                    [format!("Disabled {name}, with their sessions and tokens.")],
                )
            }
        }
    }
}

fn read_password() -> Result<String> {
    Ok(std::io::read_to_string(std::io::stdin())?.trim_end_matches(['\r', '\n']).to_owned())
}

impl TokenCommand {
    async fn run(self, service: &Service, output: Output) -> Result<()> {
        match self {
            Self::Create { user, days } => {
                let token = service.accounts().create_token_for_days(&user, days).await?;
                output.show(&json!({"token": token}), [token.clone()])
            }
            Self::List => {
                let tokens = service.accounts().tokens().await?;
                let lines = tokens.iter().map(|token| {
                    format!("{:>4}  {:<24} {}", token.id, token.user, token.words(|at| at.date_naive().to_string()))
                });
                output.show(&json!({"tokens": tokens}), lines)
            }
            Self::Revoke { which } => {
                let ids = service.accounts().revoke_tokens(&which).await?;
                output.show(&json!({"revoked": ids}), [format!("Revoked {}.", counted(ids.len(), "token"))])
            }
        }
    }
}

fn roles() -> impl TypedValueParser<Value = Role> {
    PossibleValuesParser::new(Role::ALL.iter().map(|role| role.as_str())).try_map(|role| role.parse::<Role>())
}
