//! Questions for people.

mod deciding;
mod diffs;
mod mending;
mod second_approvers;
mod stated_money;
mod withdrawals;
