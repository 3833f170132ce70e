//! What needs a browser. Every page works without these.

mod copy;
mod forms;
mod keys;
mod live;
mod uploader;

pub use copy::CopyButton;
pub use forms::Forms;
pub use keys::Keys;
pub use live::{LivePreview, LiveQueue};
pub use uploader::{Uploaded, Uploader};
