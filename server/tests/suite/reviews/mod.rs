//! Questions for people.

mod deciding;
mod diffs;
mod mending;
mod one_question;
mod second_approvers;
mod stated_money;
mod withdrawals;
