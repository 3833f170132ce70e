//! Files that are known by their first bytes to be no table, so that the refusal can say what they are.

const ARMOUR: &[u8] = b"-----BEGIN PGP MESSAGE-----";

/// Armoured, or binary: then it starts with a packet whose version is a byte that text does not have.
pub fn is_pgp(start: &[u8]) -> bool {
    let (tag, header_bytes) = match *start {
        [first @ 0xc0..=0xff, length, ..] => (
            first & 0x3f,
            match length {
                192..=223 => 3,
                255 => 6,
                _ => 2,
            },
        ),
        [first @ 0x80..=0xbf, ..] => (first >> 2 & 0xf, [2, 3, 5, 1][usize::from(first & 3)]),
        _ => (0, 0),
    };
    // A session key for a key or a password, a signature of either kind, or compressed data.
    let is_binary =
        matches!(tag, 1..=4 | 8) && start.get(header_bytes).is_some_and(|version| (1..=6).contains(version));
    is_binary || start.starts_with(b"\xa8\x03PGP") || text_of(start).starts_with(ARMOUR)
}

pub fn why_not_a_table(start: &[u8]) -> Option<&'static str> {
    let text = text_of(start).to_ascii_lowercase();
    let is_page = [&b"<!doctype html"[..], b"<html", b"<table"].iter().any(|tag| text.starts_with(tag));
    if is_pgp(start) {
        Some(
            "It is encrypted or signed with PGP, and no key is set for this feed. Add a [[decrypt]] to the server's \
             configuration and reopen it, or decrypt it first.",
        )
    } else if text.starts_with(b"-----begin pgp signed message") {
        Some(
            "It is text with a PGP signature around it. Ask for it as `gpg --sign` or `gpg --encrypt --sign` writes \
             it.",
        )
    } else if is_page || (text.starts_with(b"<?xml") && memchr::memmem::find(&text, b"<?mso-application").is_some()) {
        Some(
            "It is a web page or XML, though its name may end in .xls. Open it in a spreadsheet, and save it as .xlsx \
             or CSV.",
        )
    } else {
        None
    }
}

fn text_of(start: &[u8]) -> &[u8] {
    start.strip_prefix("\u{feff}".as_bytes()).unwrap_or(start).trim_ascii_start()
}

#[cfg(test)]
mod tests {
    #[test]
    fn text_that_starts_with_a_packets_byte_is_not_pgp() {
        for text in ["Ärzte;Betrag".as_bytes(), b"\xa3 amount,day", b"\xc1rea;Importe", b"\x85\r\n", b""] {
            assert!(!super::is_pgp(text), "{text:?}");
        }
        assert!(super::is_pgp(b"\x85\x01\x8c\x03") && super::is_pgp(b"\r\n-----BEGIN PGP MESSAGE-----"));
    }
}
