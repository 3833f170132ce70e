//! Every bound on what Loadgate accepts.

const MIB: u64 = 1024 * 1024;

pub const ARRIVAL_BYTES: u64 = 1024 * MIB;
pub const UPLOAD_FORM_BYTES: usize = (ARRIVAL_BYTES + 16 * MIB) as usize;
pub const UPLOAD_FORM_FIELDS: usize = 16;
pub const UPLOAD_STALL_SECONDS: u64 = 60;
pub const UNPACKED_BYTES: u64 = 4096 * MIB;
/// A workbook's strings are held in memory, so it gets less room than text does.
pub const WORKBOOK_UNPACKED_BYTES: u64 = 1024 * MIB;
pub const PARTS: usize = 1_000;
pub const ROWS: u64 = 20_000_000;
pub const RECORD_BYTES: usize = MIB as usize;
pub const COLUMNS: usize = 1_000;
pub const SLOTS: usize = 10_000;
pub const BACKFILL_GROUPS: usize = 10_000;
pub const DELIVERY_DAYS: i64 = 1_000;
/// How far down a file the header is looked for.
pub const TITLE_ROWS: usize = 1_000;
pub const REPORTED_PROBLEMS: usize = 100;

/// Vendors and batches are indexed, and an index row ends near 2,700 bytes.
pub const SLOT_TEXT_BYTES: usize = 200;
pub const FILENAME_BYTES: usize = 1_000;
pub const COMMENT_BYTES: usize = 4_000;
pub const FEED_FILE_BYTES: usize = 256 * 1024;
pub const FEED_SAMPLE_BYTES: usize = 16 * MIB as usize;
pub const PASSWORD_MIN_CHARS: usize = 10;

pub const PAGE_ITEMS: i64 = 50;
pub const MAX_PAGE_ITEMS: i64 = 1_000;

/// Of rows that differ, over all the reviews that a server keeps worked out.
pub const CACHED_DIFF_CELLS: u64 = 12_000_000;

pub const DATABASE_CONNECTIONS: u32 = 20;
/// Fewer than the connections, so that pages still load while intakes wait for a feed's lock.
pub const CONCURRENT_INTAKES: usize = 8;
/// Manifests and evidence packs, which each hold a connection while they are written.
pub const CONCURRENT_EXPORTS: usize = 2;
/// Each Argon2 hash takes 19 MiB.
pub const CONCURRENT_PASSWORD_HASHES: usize = 4;

/// How long a server that is told to stop waits for work under way.
pub const STOP_SECONDS: u64 = 60;
pub const SESSION_HOURS: i64 = 12;
pub const SIGN_IN_WINDOW_MINUTES: i32 = 15;
pub const SIGN_IN_FAILURES_PER_NAME_AND_ADDRESS: i64 = 5;
pub const SIGN_IN_FAILURES_PER_NAME: i64 = 25;
pub const SIGN_IN_FAILURES_PER_ADDRESS: i64 = 100;
