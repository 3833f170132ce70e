//! The pages' addresses.

pub const HOME: &str = "/";
pub const ARRIVALS: &str = "/arrivals";
pub const REVIEWS: &str = "/reviews";
pub const OPEN: &str = "/open";
pub const ANSWERS: &str = "/answers";
pub const ALERTS: &str = "/alerts";
pub const CHANNELS: &str = "/channels";
pub const CALENDAR: &str = "/calendar";
pub const DELIVERY: &str = "/calendar/day";
pub const PERIODS: &str = "/periods";
pub const CLOSE: &str = "/periods/close";
pub const TOTALS: &str = "/totals";
pub const BALANCES: &str = "/balances";
pub const TIES: &str = "/ties";
pub const SEARCH: &str = "/search";
pub const SEVERAL_REVIEWS: &str = "/reviews/several";
pub const ERASE: &str = "/erase";
pub const USERS: &str = "/users";
pub const ACCOUNT: &str = "/account";
pub const UPLOAD: &str = "/upload";
pub const FEEDS: &str = "/feeds";
/// Not under `/feeds`, where it would hide a feed of that name.
pub const NEW_FEED: &str = "/new-feed";
pub const NEW_FEED_DRAFT: &str = "/new-feed/draft";
pub const NEW_FEED_FIXED: &str = "/new-feed/fixed";
pub const INBOXES: &str = "/inboxes";
pub const NEW_FEED_TEXT: &str = "/new-feed/text";
pub const AUDIT: &str = "/audit";
pub const AUDIT_EXPORT: &str = "/audit/export";
pub const EVIDENCE: &str = "/audit/evidence";
pub const EVIDENCE_PACK: &str = "/audit/pack";
pub const MANIFEST_EXPORT: &str = "/manifest/export";
pub const API_DESCRIPTION: &str = "/api/v1/openapi.json";
pub const SIGN_IN: &str = "/sign-in";
pub const SINGLE_SIGN_ON: &str = "/sign-in/sso";
pub const SINGLE_SIGN_ON_RETURN: &str = "/sign-in/sso/callback";
pub const SIGN_OUT: &str = "/sign-out";
pub const SETUP: &str = "/setup";

pub fn arrival(id: i64) -> String {
    format!("{ARRIVALS}/{id}")
}

pub fn arrival_file(id: i64) -> String {
    format!("{ARRIVALS}/{id}/file")
}

pub fn reopen(id: i64) -> String {
    format!("{ARRIVALS}/{id}/reopen")
}

pub fn erase_file(id: i64) -> String {
    format!("{ARRIVALS}/{id}/erase")
}

/// Leads to the load on its arrival's page.
pub fn load(id: i64) -> String {
    format!("/loads/{id}")
}

pub fn load_rows(id: i64) -> String {
    format!("/loads/{id}/rows")
}

pub fn review(id: i64) -> String {
    format!("{REVIEWS}/{id}")
}

/// A feed's name holds nothing that an address would need to escape.
pub fn feed(name: &str) -> String {
    format!("{FEEDS}/{name}")
}

pub fn edit_feed(name: &str) -> String {
    format!("{FEEDS}/{name}/edit")
}

pub fn waivers(feed: &str) -> String {
    format!("{FEEDS}/{feed}/waivers")
}

pub fn end_waiver(feed: &str) -> String {
    format!("{FEEDS}/{feed}/waivers/end")
}

pub fn withdraw(load: i64) -> String {
    format!("/loads/{load}/withdraw")
}

pub fn review_diff(id: i64) -> String {
    format!("{REVIEWS}/{id}/diff")
}

pub fn reopen_period(id: i64) -> String {
    format!("{PERIODS}/{id}/reopen")
}

/// A user's name holds nothing that a path would need to escape.
pub fn user(name: &str) -> String {
    format!("{USERS}/{name}")
}

pub fn close(id: i64) -> String {
    format!("/closes/{id}")
}

pub fn close_pack(id: i64) -> String {
    format!("/closes/{id}/pack")
}

pub fn adjust(feed: &str) -> String {
    format!("{FEEDS}/{feed}/adjust")
}

pub fn reread(feed: &str) -> String {
    format!("{FEEDS}/{feed}/reread")
}

pub fn new_fee(feed: &str) -> String {
    format!("{FEEDS}/{feed}/fee")
}

pub fn attachment(id: i64) -> String {
    format!("/attachments/{id}")
}

pub fn new_tie(feed: &str) -> String {
    format!("{FEEDS}/{feed}/tie")
}

pub fn answer(id: i64) -> String {
    format!("{ANSWERS}/{id}")
}

pub fn decrypted_file(arrival: i64) -> String {
    format!("{ARRIVALS}/{arrival}/decrypted")
}
