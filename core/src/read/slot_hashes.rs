//! The hashes of each slot's rows. Those of a large file are worked out on another core while it is read on.

use std::sync::mpsc::{SyncSender, sync_channel};
use std::thread::{self, JoinHandle};

use sha2::{Digest, Sha256};

use crate::decide::fingerprint::RowHash;

const BLOCK_BYTES: usize = 128 * 1024;
const WAITING_BLOCKS: usize = 16;

type BySlot = Vec<Vec<RowHash>>;

#[derive(Default)]
pub(super) struct SlotHashes {
    block: Block,
    worker: Option<(SyncSender<Block>, JoinHandle<BySlot>)>,
}

#[derive(Default)]
struct Block {
    text: String,
    /// Each row's slot, and where its text ends.
    rows: Vec<(usize, usize)>,
}

impl SlotHashes {
    pub fn add(&mut self, slot: usize, joined: &str) {
        self.block.text.push_str(joined);
        self.block.rows.push((slot, self.block.text.len()));
        if self.block.text.len() < BLOCK_BYTES {
            return;
        }
        let (blocks, _) = self.worker.get_or_insert_with(|| {
            let (blocks, received) = sync_channel(WAITING_BLOCKS);
            (blocks, thread::spawn(move || received.into_iter().fold(Vec::new(), hash_block)))
        });
        let next =
            Block { text: String::with_capacity(2 * BLOCK_BYTES), rows: Vec::with_capacity(self.block.rows.len()) };
        // It fails only if the worker has panicked, which `finish` passes on.
        drop(blocks.send(std::mem::replace(&mut self.block, next)));
    }

    /// A slot after the last that has rows is left out.
    pub fn finish(self) -> BySlot {
        let earlier = self.worker.map(|(blocks, worker)| {
            drop(blocks);
            worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        });
        hash_block(earlier.unwrap_or_default(), self.block)
    }
}

fn hash_block(mut hashes: BySlot, block: Block) -> BySlot {
    let mut start = 0;
    for (slot, end) in block.rows {
        hashes.resize_with(hashes.len().max(slot + 1), Vec::new);
        hashes[slot].push(Sha256::digest(&block.text[start..end]).into());
        start = end;
    }
    hashes
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(32))]
        #[test]
        fn blocks_give_what_one_row_at_a_time_gives(
            rows in prop::collection::vec((0..3_usize, 0..BLOCK_BYTES / 4), 0..40),
        ) {
            let (mut hashes, mut expected) = (SlotHashes::default(), vec![Vec::<RowHash>::new(); 3]);
            for (slot, length) in rows {
                hashes.add(slot, &"é".repeat(length));
                expected[slot].push(Sha256::digest("é".repeat(length)).into());
            }
            let mut found = hashes.finish();
            found.resize(3, Vec::new());
            prop_assert_eq!(found, expected);
        }
    }
}
