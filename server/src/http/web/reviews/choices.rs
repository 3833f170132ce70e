//! What a review's page offers its reader.

use loadgate_app::components::DoubtNote;
use loadgate_app::format::counted;
use loadgate_app::pages::reviews::decision::{Approving, Choices, OtherReview};
use loadgate_app::paths;
use loadgate_core::read::Doubt;
use loadgate_core::review::choice::Choice;
use loadgate_core::review::effect::Effect;
use loadgate_core::review::policy::Approval;
use loadgate_core::review::{ApproveAs, Obstacle, REJECTION, Rival};
use loadgate_core::{Load, Permission, Review, ReviewState, Totals, listed};
use loadgate_gate::Result;
use loadgate_gate::reviews::ReviewWithDiff;

use crate::http::web::present;
use crate::http::web::visitor::Visitor;

pub(super) fn with_answers(visitor: &Visitor, review: &Review, doubt: &Doubt) -> DoubtNote {
    let otherwise = match visitor.may(Permission::ManageFeeds) {
        true => format!("{} Then open the file and have it read again, or reject it.", doubt.otherwise),
        false => "reject it. An engineer can have it read in another way.".to_owned(),
    };
    let answers = vec![("It is right:", "approve it.".to_owned()), ("It is not:", otherwise)];
    let link = visitor.may(Permission::ManageFeeds).then(|| ("Edit the feed", paths::edit_feed(&review.feed)));
    DoubtNote { answers, link, ..present::doubt(doubt) }
}

pub(crate) async fn choices(visitor: &Visitor, shown: &ReviewWithDiff) -> Result<Choices> {
    let review = &shown.review;
    let mut choices = Choices::default();
    if let Err(denied) = visitor.actor.require(Permission::Decide) {
        return Ok(Choices { notes: vec![denied.to_string()], ..choices });
    }

    for choice in &shown.choices {
        let approve_as = choice.approve_as();
        let label = match visitor.service.try_approval(&visitor.actor, review, approve_as).await? {
            Ok(approval) => Ok(label(review, approve_as, approval)),
            Err(obstacle @ Obstacle::SamePerson) => Err(obstacle.to_string()),
            Err(obstacle @ (Obstacle::AlreadyCounts | Obstacle::SharedKey | Obstacle::HoldsWholeDays)) => {
                choices
                    .notes
                    .push(format!("Adding its rows to those in reports is not offered, because {}.", obstacle.cause()));
                continue;
            }
            Err(obstacle) => {
                choices.notes.push(obstacle.to_string());
                continue;
            }
        };
        let [_, after, net] = present::before_after_net(&choice.money);
        choices.approvals.push(Approving {
            value: approve_as.as_str(),
            is_leading: choices.approvals.is_empty(),
            label,
            after,
            net,
            warning: choice.warning.clone(),
            notes: notes(choice),
            chosen_by: (!choice.approvers.is_empty()).then(|| format!("Chosen by {}.", listed(&choice.approvers))),
        });
    }
    choices.notes.dedup();
    if !choices.approvals.is_empty()
        && let Some(caution) = visitor.service.caution_for(&visitor.actor, review).await?
        && caution.is_current
    {
        choices.notes.push(format!(
            "The auditor's pack would note that {} A password is changed under Account, behind your name.",
            caution.message
        ));
    }
    let rival = |rival: &Rival| {
        let money = Totals::sum(&rival.totals).unwrap_or_default().grouped();
        let others = match rival.other_load_count {
            0 => String::new(),
            count => format!(" Its rows for {} would not count either.", counted(count, "other day")),
        };
        let came = visitor.moment(rival.received_at);
        OtherReview {
            id: rival.id.0,
            said: format!("\"{}\", {money}, which arrived on {came}.{others}", rival.filename),
            is_ticked: false,
        }
    };
    choices.rivals = review.rivals.iter().filter(|_| !choices.approvals.is_empty()).map(rival).collect();
    if review.state == ReviewState::Open {
        let kept = match review.effect() {
            Effect { reopens: Some(_), .. } => "keep it closed",
            Effect { changes_feed: Some(_), .. } | Effect { archives: true, .. } => "keep the feed as it is",
            Effect { answers: Some(_), .. } => "keep it open",
            Effect { erases: Some(_), .. } => "erase nothing",
            _ => "keep reports as they are",
        };
        choices.buttons.push((REJECTION, "danger", format!("Reject: {kept}")));
    }
    choices.buttons.push(("comment", "", "Only comment".to_owned()));
    Ok(choices)
}

/// What follows from one way of approving, besides its figures.
pub(super) fn notes(choice: &Choice) -> Vec<String> {
    let why_two = choice
        .second_approver
        .map(|why| format!("This takes two approvers who choose the same, because {}.", why.words()));
    choice.period_sentences().into_iter().chain(why_two).collect()
}

fn label(review: &Review, approve_as: ApproveAs, approval: Approval) -> String {
    let effect = review.effect_as(approve_as);
    let count = |loads: &[Load]| loads.iter().map(|load| load.row_count).sum::<i64>();
    let left_out = review.terms.without_lines.len() as i64;
    let carried = effect.carried.iter().map(|carry| carry.row_count).sum::<i64>();
    let [new, old, kept] = [count(effect.entering) - left_out, count(effect.leaving) - carried, count(effect.staying)]
        .map(|rows| counted(rows, "row"));
    let said = match effect {
        Effect { changes_feed: Some(change), .. } => format!("make it version {} of the feed", change.version + 1),
        Effect { reopens: Some(_), .. } => "reopen these days".to_owned(),
        Effect { answers: Some(_), .. } => "let this answer stand".to_owned(),
        Effect { archives: true, .. } => "archive the feed".to_owned(),
        Effect { erases: Some(_), .. } => "erase it for good".to_owned(),
        Effect { is_update: true, .. } if approve_as == ApproveAs::Addition => {
            format!("add what is new among its {new}")
        }
        Effect { is_update: true, .. } => format!("update by key with its {new}"),
        Effect { entering: [], trimmed: [_, ..], .. } => format!("take {} out of reports", counted(left_out, "row")),
        Effect { entering: [], .. } => format!("take {old} out of reports"),
        Effect { leaving: [], staying: [], .. } => format!("count {new}"),
        Effect { leaving: [], .. } => format!("add its {new} to the {kept} counted now"),
        _ => format!("replace {old} with its {new}"),
    };
    let verb = if approval == Approval::FirstOfTwo { "Approve, as the first of two" } else { "Approve" };
    format!("{verb}: {said}")
}
