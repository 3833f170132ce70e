//! Feeds and files that many tests use.

use std::io::Write;

pub const FEED: &str = "vendor_settlement";
pub const KEYLESS: &str = include_str!("../../../../examples/settlement/feed.toml");
pub const SETTLEMENT: &str = include_str!("../../../../examples/settlement/settlement.csv");
pub const RETRY: &str = include_str!("../../../../examples/settlement/settlement-retry.csv");
pub const CORRECTION: &str = include_str!("../../../../examples/settlement/settlement-correction.csv");
pub const FINGERPRINT: &str = "02457e02356d54d16c0549dbceda8afce6514b16463159457d6f01e718c74e4f";
pub const HEADER: &str = "vendor_id,settlement_date,amount,currency_code,description\n";

pub fn keyed() -> String {
    KEYLESS.replace("  { name = \"amount\"", "  { name = \"invoice_number\", role = \"key\" },\n  { name = \"amount\"")
}

pub fn with_delivery(feed: &str, settings: &str) -> String {
    format!("{feed}\n[delivery]\n{settings}\n")
}

/// One row in USD for each amount, described by its place.
pub fn day(date: &str, amounts: &[&str]) -> String {
    HEADER.to_owned() + &rows("V1", date, amounts)
}

pub fn rows(vendor: &str, date: &str, amounts: &[&str]) -> String {
    amounts.iter().enumerate().map(|(place, amount)| format!("{vendor},{date},{amount},USD,item {place}\n")).collect()
}

/// Invoice numbers and amounts.
pub fn keyed_day(date: &str, lines: &[(&str, &str)]) -> String {
    let lines = lines.iter().map(|(key, amount)| format!("V1,{date},{key},{amount},USD,item\n"));
    "vendor_id,settlement_date,invoice_number,amount,currency_code,description\n".to_owned()
        + &lines.collect::<String>()
}

pub fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(bytes.as_ref()).unwrap();
    packer.finish().unwrap()
}

pub fn with_file(feed: &str, settings: &str) -> String {
    format!("{feed}\n[file]\n{settings}\n")
}

pub fn zip(entries: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, bytes) in entries {
        archive.start_file(*name, zip::write::SimpleFileOptions::DEFAULT).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// As a spreadsheet saves comma-separated text: numbers as floats, ISO dates as day numbers.
pub fn xlsx(sheets: &[(&str, &str)]) -> Vec<u8> {
    let mut workbook = rust_xlsxwriter::Workbook::new();
    let date_format = rust_xlsxwriter::Format::new().set_num_format("m/d/yy");
    for (name, text) in sheets {
        let sheet = workbook.add_worksheet().set_name(*name).unwrap();
        for (row, line) in (0..).zip(text.lines()) {
            for (column, cell) in (0..).zip(line.split(',')) {
                match (cell.parse::<f64>(), rust_xlsxwriter::ExcelDateTime::parse_from_str(cell)) {
                    (Ok(number), _) => sheet.write(row, column, number),
                    (_, Ok(date)) => sheet.write_with_format(row, column, &date, &date_format),
                    _ => sheet.write(row, column, cell),
                }
                .unwrap();
            }
        }
    }
    workbook.save_to_buffer().unwrap()
}

/// V1's rows in USD, each a date, an amount and a description.
pub fn lines(lines: &[(&str, &str, &str)]) -> String {
    HEADER.to_owned()
        + &lines.iter().map(|(date, amount, text)| format!("V1,{date},{amount},USD,{text}\n")).collect::<String>()
}

pub fn split() -> String {
    with_delivery(KEYLESS, "split = true")
}

/// Its description is its batch.
pub fn batched() -> String {
    with_delivery(
        &KEYLESS.replace(r#""description" }"#, r#""description", role = "batch" }"#),
        r#"slot = ["vendor", "batch"]"#,
    )
}

pub fn growing() -> String {
    with_delivery(KEYLESS, "pattern = 'growing'")
}

pub fn increments() -> String {
    with_delivery(&keyed(), "pattern = 'increments'")
}

/// V1's rows in May 2026, each a day, an invoice number and an amount. A feed without a key passes the number over.
pub fn in_may(rows: &[(u32, &str, &str)]) -> String {
    let lines = rows.iter().map(|(day, key, amount)| format!("V1,2026-05-{day:02},{key},{amount},USD,item\n"));
    keyed_day("", &[]) + &lines.collect::<String>()
}
