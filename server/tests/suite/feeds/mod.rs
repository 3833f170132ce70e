//! Making and changing feeds.

mod as_code;
mod changes;
mod controls;
mod init;
mod layouts;
mod samples;
