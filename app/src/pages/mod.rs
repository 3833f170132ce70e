//! One view model and one component for each page.

pub mod account;
pub mod alerts;
pub mod arrival;
pub mod arrivals;
pub mod audit;
pub mod calendar;
pub mod channels;
pub mod delivery;
pub mod error;
pub mod evidence;
pub mod feed;
pub mod feed_draft;
pub mod feed_editor;
pub mod feeds;
pub mod home;
pub mod new_feed;
pub mod past;
pub mod periods;
mod prelude;
pub mod quarantines;
pub mod review;
pub mod reviews;
pub mod sign_in;
pub mod upload;
pub mod user;
pub mod users;
pub mod waivers;
