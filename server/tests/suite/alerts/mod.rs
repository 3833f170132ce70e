//! Alerts, and the messages that carry them.

mod causes;
mod channels;
mod email;
