//! Outside services: folders, S3, SFTP, PGP, mail, webhooks and OpenID Connect. No rule of Loadgate's stands here.

pub mod keyring;
pub mod message;
pub mod openid;
pub mod settings;
pub mod source;
pub mod store;
pub mod upload;
