//! Styles, icon and islands, embedded in the binary.

use std::sync::LazyLock;

use axum::extract::Path;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use loadgate_core::Digest;

macro_rules! style {
    ($($name:literal),*) => { concat!($(include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/../style/",
        $name))),*).as_bytes() };
}

static ASSETS: [(&str, &str, &[u8]); 4] = [
    (
        "loadgate.css",
        "text/css; charset=utf-8",
        style!("base.css", "blocks.css", "chart.css", "forms.css", "frame.css", "tables.css"),
    ),
    ("icon.svg", "image/svg+xml", style!("icon.svg")),
    ("loadgate.js", "text/javascript", include_bytes!(concat!(env!("OUT_DIR"), "/loadgate.js"))),
    ("loadgate_bg.wasm", "application/wasm", include_bytes!(concat!(env!("OUT_DIR"), "/loadgate_bg.wasm"))),
];

/// Named by its content, so that a browser may keep it for ever and never mixes two builds.
pub static FOLDER: LazyLock<String> =
    LazyLock::new(|| format!("assets/{:.12}", Digest::of(ASSETS.map(|(_, _, bytes)| bytes).concat())));

pub async fn asset(Path((build, name)): Path<(String, String)>) -> Response {
    let found = ASSETS.iter().find(|(known, _, _)| *known == name).filter(|_| *FOLDER == format!("assets/{build}"));
    let Some(&(_, content_type, bytes)) = found else { return StatusCode::NOT_FOUND.into_response() };
    ([(header::CONTENT_TYPE, content_type), (header::CACHE_CONTROL, "public, max-age=31536000, immutable")], bytes)
        .into_response()
}
