//! `loadgate demo`: the server, with sample data and generated sign-ins.

mod company;
mod sender;
mod story;

use anyhow::{Result, ensure};
use loadgate_core::{Actor, Role};
use loadgate_gate::Service;
use loadgate_gate::db::private::Sharing;
use loadgate_gate::people::accounts::generate_secret;
use serde_json::json;

use super::database::DatabaseOptions;
use super::output::{Exit, Output};
use super::serve::Serve;

/// Apart from the default folder, so that sample data never mixes with real data.
const FOLDER: &str = "loadgate-demo";

pub async fn run(serve: Serve, options: &DatabaseOptions, output: Output) -> Result<Exit> {
    let server = serve.prepare().await?;
    let url = server.url.clone();
    let database = options.locate_as(FOLDER, Sharing::Own)?.open().await?;
    let service = &database.service;
    let known: Vec<String> = service.accounts().users().await?.into_iter().map(|user| user.name).collect();
    ensure!(
        known.is_empty() || known.contains(&name_of(Role::Pipeline)),
        "this database has users of its own, and sample data could never be deleted from it. Unset DATABASE_URL, or \
         give an empty --data-dir"
    );

    let mut sign_ins = Vec::new();
    let mut enrol = async |role: Role| -> Result<Actor> {
        let name = name_of(role);
        let password = generate_secret()?;
        let actor = match known.contains(&name) {
            true => service.accounts().set_password(&name, &password).await?,
            false => service.accounts().add_user(&name, role, Some(&password), None).await?,
        };
        sign_ins.push((actor.clone(), password));
        Ok(actor)
    };
    let cast = sender::Cast {
        pipeline: enrol(Role::Pipeline).await?,
        reviewer: enrol(Role::Reviewer).await?,
        engineer: enrol(Role::Engineer).await?,
    };
    // The admin comes last, and so marks a story that was told to its end.
    if !known.contains(&name_of(Role::Admin)) {
        story::tell(service, &cast).await?;
    }
    enrol(Role::Auditor).await?;
    enrol(Role::Admin).await?;
    sign_ins.retain(|(actor, _)| actor.role != Role::Pipeline);
    let token = fresh_token(service, &cast.engineer).await?;

    let mut lines = vec![format!("Loadgate's demo is at {url}\n"), "Sign in as:".to_owned()];
    lines.extend(sign_ins.iter().map(|(actor, password)| format!("  {:<14} {password}", actor.name)));
    lines.push(format!(
        "\nFor the command line, as {}:\n  export LOADGATE_URL={url} LOADGATE_TOKEN={token}",
        cast.engineer.name
    ));
    let database_url = database.private.as_ref().map(|private| private.url());
    lines.extend(database_url.iter().map(|url| format!("\nFor the reporting views:\n  psql '{url}'")));
    lines.push("\nCtrl-C stops it. The data stays; the next start makes new passwords.".to_owned());
    let users: Vec<_> = sign_ins
        .iter()
        .map(|(actor, password)| json!({"name": actor.name, "role": actor.role, "password": password}))
        .collect();
    let document = json!({"url": url, "users": users, "token": token, "database_url": database_url});
    server.run(database, || output.show(&document, lines)).await
}

fn name_of(role: Role) -> String {
    format!("demo-{role}")
}

async fn fresh_token(service: &Service, actor: &Actor) -> Result<String> {
    if service.accounts().tokens().await?.iter().any(|token| token.user == actor.name && token.revoked_at.is_none()) {
        service.accounts().revoke_tokens(&actor.name).await?;
    }
    Ok(service.accounts().create_token(&actor.name).await?)
}
