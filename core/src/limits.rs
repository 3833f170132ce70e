//! Every bound on what Loadgate accepts.

use std::sync::OnceLock;

const MIB: usize = 1024 * 1024;
const VARIABLE_PREFIX: &str = "LOADGATE_MAX_";

macro_rules! limits {
    ($($(#[$doc:meta])* $name:ident = $default:expr,)*) => {
        /// Those that an operator can set: `rows` by `LOADGATE_MAX_ROWS`.
        pub struct Limits { $($(#[$doc])* pub $name: usize,)* }

        static DEFAULTS: Limits = Limits { $($name: $default,)* };

        impl Limits {
            fn by_name(&mut self) -> Vec<(String, &mut usize)> {
                vec![$((format!("{VARIABLE_PREFIX}{}", stringify!($name).to_uppercase()), &mut self.$name),)*]
            }
        }
    };
}

limits! {
    arrival_bytes = 1024 * MIB,
    unpacked_bytes = 4096 * MIB,
    workbook_bytes = 1024 * MIB,
    /// All but its worksheets, which is held in memory.
    workbook_string_bytes = 128 * MIB,
    /// Of an .xls file or of what an .ods unpacks to, and their cells: both are held in memory.
    old_workbook_bytes = 128 * MIB,
    old_workbook_cells = 5_000_000,
    /// Of the process that reads a workbook, Parquet or PGP: its memory, its processor time before what the file's size
    /// adds, and how many run at once.
    reader_bytes = 768 * MIB,
    reader_seconds = 8,
    readers = 3,
    parts = 1_000,
    rows = 20_000_000,
    record_bytes = MIB,
    columns = 1_000,
    slots = 10_000,
    backfill_groups = 10_000,
    feed_file_bytes = 256 * 1024,
    sample_bytes = 16 * MIB,
 /// Of the rows that differ. With more, a diff pairs none, and lists only the largest.
 diff_bytes = 256 * MIB,
    /// Of a form without a file, or a JSON body.
    form_bytes = MIB,
    stall_seconds = 60,
    /// Files that are read and decided at once.
    intakes = 8,
    /// Files beyond those, which are being received or wait their turn.
    waiting_uploads = 128,
}

static CHOSEN: OnceLock<Limits> = OnceLock::new();

pub fn get() -> &'static Limits {
    CHOSEN.get().unwrap_or(&DEFAULTS)
}

/// A misspelt variable is an error, or a limit would seem set.
pub fn choose(variables: impl Iterator<Item = [String; 2]>) -> Result<(), String> {
    let mut limits = Limits { ..DEFAULTS };
    for [name, value] in variables.filter(|[name, _]| name.starts_with(VARIABLE_PREFIX)) {
        let mut known = limits.by_name();
        let Some((_, limit)) = known.iter_mut().find(|(known, _)| *known == name) else {
            return Err(format!(
                "{name} is not a limit. These are: {}",
                known.into_iter().map(|(name, _)| name).collect::<Vec<_>>().join(", ")
            ));
        };
        let number = parse_size::parse_size(&value).ok().filter(|number| (1..1 << 40).contains(number));
        **limit = number.ok_or_else(|| format!("{name} must be a number above zero, such as 5000 or 2GiB"))? as usize;
    }
    CHOSEN.get_or_init(|| limits);
    Ok(())
}

/// "1 GiB", "256 KiB".
pub fn size(bytes: usize) -> String {
    let units = [(30, "GiB"), (20, "MiB"), (10, "KiB")].into_iter().find(|(shift, _)| bytes.is_multiple_of(1 << shift));
    units.map_or_else(|| format!("{bytes} bytes"), |(shift, unit)| format!("{} {unit}", bytes >> shift))
}

pub const READER_SECONDS_PER_MIB: u64 = 5;
pub const JSON_PATH_BYTES: usize = 256;
pub const UPLOAD_FORM_FIELDS: usize = 16;
/// Of a feed. A table in Postgres ends at 1,600.
pub const FEED_COLUMNS: usize = 1_000;
pub const DELIVERY_DAYS: i64 = 1_000;
/// How far down a file the header is looked for.
pub const TITLE_ROWS: usize = 1_000;
pub const REPORTED_PROBLEMS: usize = 100;
/// A bad row takes several times as long as a sound one.
pub const COUNTED_PROBLEMS: u64 = 1_000_000;

/// Vendors and batches are indexed, and an index row ends near 2,700 bytes.
pub const SLOT_TEXT_BYTES: usize = 200;
pub const FILENAME_BYTES: usize = 1_000;
pub const COMMENT_BYTES: usize = 4_000;
pub const ERASED_TEXT_BYTES: std::ops::RangeInclusive<usize> = 3..=200;
pub const ATTACHMENT_BYTES: u64 = 10 * 1024 * 1024;
/// Of one review, answer or close.
pub const ATTACHMENTS: usize = 20;
pub const PASSWORD_MIN_CHARS: usize = 10;

pub const PAGE_ITEMS: i64 = 50;
pub const MAX_PAGE_ITEMS: i64 = 1_000;

/// Of rows that differ, over all the reviews that a server keeps worked out.
pub const CACHED_DIFF_KILOBYTES: u64 = 512 * 1024;

pub const REMEMBERED_READING_KILOBYTES: u64 = 16 * 1024;
/// Beyond one for each intake, so that pages still load while intakes wait for a feed's lock.
pub const SPARE_CONNECTIONS: usize = 12;
/// Manifests and evidence packs, which each hold a connection while they are written.
pub const CONCURRENT_EXPORTS: usize = 2;
/// Each Argon2 hash takes 19 MiB.
pub const CONCURRENT_PASSWORD_HASHES: usize = 4;

/// How long a server that is told to stop waits for work under way.
pub const STOP_SECONDS: u64 = 60;
pub const SESSION_HOURS: i64 = 12;
/// How long someone may take at the identity provider.
pub const SINGLE_SIGN_ON_MINUTES: i64 = 15;
pub const SIGN_IN_WINDOW_MINUTES: i32 = 15;
pub const SIGN_IN_FAILURES_PER_NAME_AND_ADDRESS: i64 = 5;
pub const SIGN_IN_FAILURES_PER_NAME: i64 = 25;
pub const SIGN_IN_FAILURES_PER_ADDRESS: i64 = 100;

/// Enough for a zip of gzipped workbooks, and an end to archives that contain themselves.
pub const PACKED_DEPTH: u8 = 3;
pub const TOTALS_LABEL_BYTES: usize = 48;
/// A file with more labelled rows than this uses the word as data.
pub const TOTALS_SUSPECTS: usize = 20_000;
pub const SAMPLE_HEAD_ROWS: usize = 20_000;
/// Trailers stand at the end.
pub const SAMPLE_TAIL_ROWS: usize = 100;
/// Of a sample, from which its encoding is guessed.
pub const GUESSED_BYTES: u64 = 1 << 20;
pub const POSTGRES_NAME_BYTES: usize = 63;
pub const FRAMEWORK_ERROR_BYTES: usize = 16 * 1024;
/// The standard's least key, 24 bytes, in base64.
pub const WEBHOOK_SECRET_MIN_CHARS: usize = 32;
pub const SEARCHED_HASH_MIN_CHARS: usize = 6;
/// A message names no more subjects than this.
pub const MESSAGE_SUBJECTS: usize = 100;
pub const INBOX_ERROR_CHARS: usize = 400;
pub const USER_NAME_BYTES: usize = 64;
pub const PACKED_FILENAME_CHARS: usize = 80;
/// Excel's own.
pub const SHEET_ROWS: u32 = 1_048_576;
pub const CELL_CHARS: usize = 32_767;
/// Of a date that a person or a program names.
pub const YEARS: std::ops::RangeInclusive<i32> = 1900..=9000;
pub const IMPLIED_DECIMALS: u8 = 18;
/// A column that has shown more values than this holds no markers.
pub const MARKER_VALUES: usize = 20;
/// Of a table of totals.
pub const TOTALS_LINES: usize = 200_000;
/// Searched between two looks at whether a page is full.
pub const SEARCHED_ROWS: i64 = 300_000;
pub const SEARCH_BYTES: usize = 200;
pub const ADJUSTMENT_ROWS: usize = 1_000;
pub const LEFT_OUT_LINES: usize = 1_000;
/// Decided in one act.
pub const SEVERAL_REVIEWS: usize = 200;
/// Looked at for one page of a queue that is filtered by money.
pub const SIFTED_REVIEWS: i64 = 1_000;
/// Read again for a feed's page, and for one review.
pub const PREVIEWED_FILES: i64 = 40;
pub const PREVIEWED_FILE_BYTES: i64 = 32 << 20;
pub const REREAD_FILES: i64 = 400;
pub const SAMPLED_ROWS: i64 = 10_000;
/// Of one slot's rows within a file. With more, a later pass looks at every row.
pub const REMEMBERED_STRETCHES: usize = 200_000;
/// How far either way a load is compared with the loads of other slots taken together.
pub const REPLAY_DAYS: i32 = 35;
/// How many of a feed's latest counted files are read again to learn a column's markers.
pub const MARKER_FILES: i64 = 1_000;
/// Of the vendors and days that a refused file is known to have rows for.
pub const QUARANTINED_DAYS: usize = 10_000;
/// How long, and in how much memory, the answer to a form is kept for a second press of its button.
pub const FORM_ANSWER_SECONDS: u64 = 60;
pub const FORM_ANSWER_KILOBYTES: u64 = 16 * 1024;
/// In one file, pages included.
pub const STATEMENTS: usize = 200_000;
pub const STATEMENT_BALANCES: usize = 1_000;
/// An entry's description takes no more once it is this long. It is fingerprinted, so this cannot change.
pub const ENTRY_TEXT_BYTES: usize = 2_000;
pub const XML_PATH_BYTES: usize = 2_000;
/// Looked at to tell a bank's format.
pub const RECOGNISED_BYTES: u64 = 64 * 1024;
/// How far after a statement others are looked for that may have its entries.
pub const STATEMENT_DAYS: i32 = 400;

/// Of a tie's window.
pub const TIE_DAYS: u16 = 366;
/// Onto one feed: a row has a bit for each.
pub const TIES: usize = 128;
/// Answered in one act.
pub const ANSWERED_ITEMS: usize = 1_000;
/// How far ahead an answer may be given.
pub const ANSWER_DAYS: u64 = 366;
/// Of a refused file. Further rows are only counted.
pub const SALVAGED_AMOUNTS: usize = 100_000;
/// Of a row's text, as a tie shows it.
pub const TIE_TEXT_CHARS: usize = 160;
/// Of objects within objects.
pub const JSON_DEPTH: usize = 32;
/// Of folders within an inbox.
pub const INBOX_DEPTH: usize = 32;
/// Of the files that an inbox leaves, so many are kept for its page.
pub const INBOX_LEFT_FILES: usize = 100;

/// How long Home and the alerts tell of a weakened control. The close and the pack do for ever.
pub const WEAKENING_DAYS: u64 = 7;
/// The rows of a file of this size are stored before its feed is locked.
pub const LARGE_FILE_BYTES: u64 = 256 * 1024;
/// Of one feed's large files, and of its small ones, so many are read and decided at once.
pub const INTAKES_OF_A_KIND: usize = 2;
/// A file is read again whenever its feed changes meanwhile. After so many times, it must be sent again.
pub const INTAKE_TRIES: usize = 20;
/// Downloads of rows, which each hold a connection until they are on the server's disk.
pub const CONCURRENT_DOWNLOADS: usize = 3;
/// A review that so many files have overtaken keeps its version when yet another comes.
pub const VERSIONED_RIVALS: i64 = 10;
pub const TOKEN_DAYS: u16 = 3_650;
