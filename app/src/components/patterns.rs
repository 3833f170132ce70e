//! How a vendor sends files, asked with a picture for each answer.

use leptos::prelude::*;

use super::form::{Choice, Input, SelectField};

pub struct Patterns {
    pub ways: Vec<Way>,
    pub chosen: String,
    pub schedules: Vec<Choice>,
    pub schedule: String,
    pub max_gap_days: String,
    pub skips_weekends: String,
}

pub struct Way {
    pub value: &'static str,
    pub label: &'static str,
    pub example: &'static str,
    /// Of nine steps: where each file starts, where it ends, and where its new rows start.
    pub files: [[u8; 3]; 3],
}

#[component]
pub fn PatternChoices(patterns: Patterns) -> impl IntoView {
    let Patterns { ways, chosen, schedules, schedule, max_gap_days, skips_weekends } = patterns;
    let has_ways = !ways.is_empty();
    let days = vec![Choice::new(false, "On every day"), Choice::new(true, "On weekdays only")];
    let ways = ways.into_iter().map(|Way { value, label, example, files }| {
        let bars = files.into_iter().zip([0, 8, 16]).map(|([start, end, news], y)| {
            view! {
                <rect class="known" x=start * 10 y=y width=(news - start) * 10 height="6" />
                <rect x=news * 10 y=y width=(end - news) * 10 height="6" />
            }
        });
        view! {
            <label class="way">
                <svg viewBox="0 0 90 22" aria-hidden="true">{bars.collect_view()}</svg>
                <span><input type="radio" name="sending" value=value checked={value == chosen} />" "{label}</span>
                <small>{example}</small>
            </label>
        }
    });
    view! {
        <fieldset class="panel">
            <legend><h2>"How does this vendor send files, and how often?"</h2></legend>
            {has_ways.then(|| view! {
                <p class="note">"Each picture shows three files over time. Grey rows have come before."</p>
                <div class="ways">{ways.collect_view()}</div>
            })}
            <div class="settings">
                <SelectField name="schedule" label="Files come" choices=schedules chosen=schedule />
                <SelectField name="skips_weekends" label="A daily file is owed" choices=days chosen=skips_weekends />
                <Input name="max_gap_days" label="On no fixed day: at most this many days apart" kind="number"
                    value=max_gap_days />
            </div>
        </fieldset>
    }
}
