//! How people and programs reach Loadgate: HTTP, the command line, and what a server does by itself.
#![recursion_limit = "256"]

pub mod cli;
pub mod http;
pub mod retailer;
pub mod worker;
