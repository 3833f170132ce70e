//! Loadgate's sentences, and the names of feeds and vendors, for the page's reader.

use leptos::prelude::*;

use crate::prose::{Piece, Reader};

pub fn reader() -> Reader {
    use_context().unwrap_or_default()
}

/// Never for a cell or a comment by itself.
pub fn prose(text: impl AsRef<str>) -> AnyView {
    let piece = |piece: Piece| match piece {
        Piece::Words(words) => words.into_any(),
        Piece::Setting(setting) => view! { <code>{setting}</code> }.into_any(),
    };
    reader().pieces(text.as_ref()).into_iter().map(piece).collect_view().into_any()
}

pub fn feed_title(name: &str) -> String {
    reader().names.feed(name).to_owned()
}

/// For a narrow column.
pub fn vendor_label(feed: &str, vendor: &str) -> String {
    crate::format::account(reader().names.vendor(feed, vendor))
}

/// For an error, which may show how to write a date, and may quote a feed file.
pub(super) fn prose_with_settings(text: &str) -> AnyView {
    let piece = |(piece, index): (&str, usize)| match index % 2 {
        0 => piece.to_owned().into_any(),
        _ => view! { <code>{piece.to_owned()}</code> }.into_any(),
    };
    match text.matches('`').count() % 2 {
        0 => text.split('`').zip(0..).map(piece).collect_view().into_any(),
        _ => text.to_owned().into_any(),
    }
}
