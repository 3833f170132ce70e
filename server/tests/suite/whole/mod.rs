//! What holds for all of Loadgate, whatever the subject.

mod command_line;
mod database;
mod limits;
mod operations;
mod pages;
mod production;
mod promises;
mod retailer;
mod screens;
mod steadiness;
mod ways_out;
