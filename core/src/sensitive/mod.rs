//! What must not be kept: card numbers, and whatever two people agree to erase.

pub mod cards;
mod cells;
mod erasure;
mod needle;

pub use cells::{ErasedCell, ErasedCells, Rewriting, TieWords, is_erasable};
pub use erasure::{Erasing, Erasure, Found, FoundAttachment, FoundCopy, FoundFile};
pub use needle::{ERASED, Needle};
