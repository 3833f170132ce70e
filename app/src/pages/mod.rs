//! One view model and one component for each page.

pub mod arrival;
pub mod arrivals;
pub mod audit;
pub mod error;
pub mod feed;
pub mod feed_draft;
pub mod feed_editor;
pub mod feeds;
pub mod new_feed;
pub mod review;
pub mod reviews;
pub mod sign_in;
pub mod upload;
pub mod waivers;
