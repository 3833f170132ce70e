//! A reviewer who knows what each vendor has last said. Now and then they err, and then ask for all of it again.

use std::collections::{BTreeMap, BTreeSet};

use chrono::NaiveDate;
use itertools::Itertools;
use loadgate_core::codes::Origin;
use loadgate_core::review::Review;
use loadgate_core::review::proposal::Terms;
use loadgate_core::{Amount, ArrivalId, Load, LoadId, ReviewId, Totals};
use loadgate_fixtures::files::FEED;
use loadgate_gate::Error;
use loadgate_gate::intake::Adjustment;
use loadgate_gate::reviews::Verdict;

use super::vendor::{DAYS, Row, Sending};
use super::{World, date};

/// A load under review, as the reviewer reads it.
struct Seen {
    /// By line.
    rows: BTreeMap<i32, Row>,
    /// It says what the vendor has last said.
    is_right: bool,
    /// A later file has spoken for all of its rows.
    is_answered: bool,
    is_bystander: bool,
}

fn without_zeros(totals: &Totals) -> Vec<(String, Amount)> {
    totals
        .iter()
        .filter(|(_, amount)| *amount != Amount::ZERO)
        .map(|(currency, amount)| (currency.to_owned(), amount))
        .collect()
}

fn verdict(review: &Review) -> Verdict {
    Verdict { version: Some(review.version), comment: Some("as the vendor says".to_owned()), ..Verdict::default() }
}

impl World<'_> {
    pub(super) async fn decide_one(&mut self) {
        if let Some(review) = self.random.choice(self.gate.open_reviews().await) {
            let errs = self.random.u8(..6) == 0;
            self.decide(ReviewId(review), errs).await;
        }
    }

    pub(super) async fn decide(&mut self, id: ReviewId, errs: bool) {
        let review = self.gate.service.review(&self.approver, id).await.unwrap();
        let vendor = self.vendors.iter().position(|own| Some(&own.name) == review.loads[0].vendor.as_ref()).unwrap();
        let mut seen = Vec::new();
        for load in &review.loads {
            seen.push(self.read(vendor, load).await);
        }
        let rows: Vec<(i32, Row)> = seen.iter().flat_map(|load| load.rows.clone()).collect();
        let own = &self.vendors[vendor];
        let told = own.told();
        let is_of_one_file = review.loads.iter().map(|load| load.arrival_id).all_equal();
        let is_increments = self.style.sending == Sending::Increments;
        let stale = rows.iter().filter(|(_, row)| !told.contains(row)).map(|(line, _)| *line).collect_vec();
        let has_all_of_its_days = |load: &Seen| {
            let is_of_its_days = |row: &&Row| load.rows.values().any(|own| own.day == row.day);
            load.rows.values().any(|row| told.contains(row))
                && told.iter().filter(is_of_its_days).all(|row| load.rows.values().contains(row))
        };
        let can_leave_out = is_of_one_file
            && self.style.sending != Sending::Statements
            && (1..rows.len()).contains(&stale.len())
            && (is_increments || seen.iter().all(has_all_of_its_days));
        // No file of increments could take such a row out again.
        let has_voided_row = is_increments && rows.iter().any(|(_, row)| !own.ledger.contains_key(&row.id));
        let is_wrong =
            seen.iter().any(|load| !load.is_right && !load.is_bystander) && seen.iter().all(|load| load.is_answered);

        let is_done = if errs && !has_voided_row && self.random.bool() {
            self.approve(vendor, &review, &rows, Vec::new()).await;
            false
        } else if errs {
            self.reject(&review).await;
            false
        } else if seen.iter().all(|load| load.is_right) {
            self.approve(vendor, &review, &rows, Vec::new()).await
        } else if can_leave_out && (!is_wrong || self.random.bool()) {
            self.approve(vendor, &review, &rows, stale).await
        } else {
            self.reject(&review).await;
            // What is rejected twice stays out, however right it is.
            is_wrong && !rows.iter().any(|(_, row)| told.contains(row) && self.rejections[row] > 1)
        };
        if !is_done {
            self.resend_all(vendor).await;
        }
    }

    async fn read(&self, vendor: usize, load: &Load) -> Seen {
        let rows = self.rows_of(load.id).await;
        let own = &self.vendors[vendor];
        let told = own.told();
        let days: BTreeSet<NaiveDate> = rows.values().map(|row| date(row.day)).chain(load.business_date).collect();
        let is_whole = told.iter().filter(|row| days.contains(&date(row.day))).all(|row| rows.values().contains(row));
        Seen {
            is_right: rows.values().all(|row| told.contains(row))
                && (is_whole || self.style.sending == Sending::Increments),
            is_answered: rows
                .values()
                .all(|row| own.newest_file_of(*row, self.style.sending) > self.arrivals[&load.arrival_id]),
            is_bystander: load.is_bystander,
            rows,
        }
    }

    async fn rows_of(&self, load: LoadId) -> BTreeMap<i32, Row> {
        let query = format!(
            "SELECT source_line, extract(day FROM {})::int, amount::bigint FROM loadgate_rows.{FEED} WHERE load_id = \
             $1",
            self.day_column()
        );
        let rows = sqlx::query_as(sqlx::AssertSqlSafe(query)).bind(load.0).fetch_all(self.gate.pool()).await.unwrap();
        let row = |(line, day, amount): (i32, i32, i64)| {
            (line, Row { id: self.versions[&amount].1, day: day as u32, amount })
        };
        rows.into_iter().map(row).collect()
    }

    /// False if it could not be approved.
    async fn approve(&mut self, vendor: usize, review: &Review, rows: &[(i32, Row)], without_lines: Vec<i32>) -> bool {
        if let Some(other) = review.partly_held_statement.filter(|_| rows.len() >= self.vendors[vendor].told().len()) {
            let withdrawal =
                self.gate.service.propose_withdrawal(&self.proposer, other, &[], "the month has it").await.unwrap();
            self.note("withdraw a statement", other);
            self.approve_as_shown(&withdrawal, &verdict(&withdrawal), &Terms::default()).await.unwrap();
            return false;
        }
        let own = &mut self.vendors[vendor];
        let (left_out, kept): (Vec<_>, Vec<_>) =
            rows.iter().copied().partition(|(line, _)| without_lines.contains(line));
        // Such a line stays out for good, unless its key counts.
        if self.style.sending != Sending::Increments {
            own.former.retain(|row| left_out.iter().all(|(_, out)| out != row));
        }
        let left_out_what_is_booked = left_out.iter().any(|(_, out)| own.ledger.get(&out.id) == Some(out));
        let withdraw_adjustments = kept.iter().any(|(_, row)| own.typed == Some(*row));
        let terms = Terms { without_lines, withdraw_adjustments };
        let mut overtakes = Vec::new();
        for rival in review
            .rivals
            .iter()
            .filter(|rival| rival.other_load_count == 0 && self.style.sending != Sending::Increments)
        {
            let theirs = self.gate.service.review(&self.approver, rival.id).await.unwrap().loads;
            let is_older = theirs
                .iter()
                .cartesian_product(&review.loads)
                .all(|(old, new)| self.arrivals[&old.arrival_id] < self.arrivals[&new.arrival_id]);
            overtakes.extend((is_older && rival.id.0 % 2 == 0).then_some(rival.id));
        }
        let approval = Verdict { overtakes, ..verdict(review) };
        if left_out_what_is_booked || self.approve_as_shown(review, &approval, &terms).await.is_err() {
            self.reject(review).await;
            return false;
        }
        self.note(
            if terms.without_lines.is_empty() { "approve" } else { "leave out" },
            (review.id, &terms, &approval.overtakes),
        );
        let own = &mut self.vendors[vendor];
        own.typed = own.typed.filter(|_| !withdraw_adjustments);
        if !review.rivals.is_empty() {
            // The resend of an overtaken file is judged afresh, so nothing could tell that a row of it is void.
            let ledger = own.ledger.clone();
            own.delivered
                .retain(|file| file.rows.iter().all(|row| ledger.get(&row.id).is_some_and(|now| now.day == row.day)));
        }
        true
    }

    /// The review's page, the queue and Home must all have said what then happens to reports.
    async fn approve_as_shown(&self, review: &Review, approval: &Verdict, terms: &Terms) -> Result<(), Error> {
        let service = &self.gate.service;
        let on_terms = service.review_on_terms(&self.approver, review.id, terms).await.unwrap();
        let way = on_terms.proposal().usual_way();
        let choices = service.with_diff(on_terms).await.unwrap().choices;
        let mut said =
            vec![("its page", choices.iter().find(|choice| choice.approve_as() == way).unwrap().money.net.clone())];
        if choices[0].approve_as() == way && terms.if_any().is_none() {
            said.push(("the queue", service.money(review).await.unwrap().net));
            if self.gate.open_reviews().await.len() == 1 {
                said.push(("Home", self.pending_on_home().await));
            }
        }
        let before = self.total().await;
        match service.approve_on(&self.approver, review.id, approval, terms).await {
            Err(obstacle @ Error::Review(_)) => return Err(obstacle),
            other => self.require(other.is_ok(), format!("{:?}", other.err())),
        }
        let moved = self.total().await.minus(&before).unwrap();
        said.push((
            "its receipt",
            service.money(&service.review(&self.approver, review.id).await.unwrap()).await.unwrap().net,
        ));
        for (place, net) in said {
            self.require(
                without_zeros(&net) == without_zeros(&moved),
                format!("review {}: {place} said {net}, for {moved}", review.id),
            );
        }
        Ok(())
    }

    async fn pending_on_home(&self) -> Totals {
        let mut lines = Vec::new();
        for day in 1..=DAYS {
            lines.extend(self.gate.service.day(&self.approver, date(day), None, 0..50).await.unwrap().lines);
        }
        Totals::sum(lines.iter().map(|line| &line.pending)).unwrap()
    }

    async fn total(&self) -> Totals {
        let currency = if self.style.sending == Sending::Statements { "currency" } else { "currency_code" };
        let sums = format!("SELECT {currency} AS code, sum(amount)::text AS amount FROM reporting.{FEED} GROUP BY 1");
        serde_json::from_str(
            &self
                .gate
                .sql(&format!("SELECT coalesce(jsonb_object_agg(code, amount), '{{}}') FROM ({sums}) sums"))
                .await,
        )
        .unwrap()
    }

    async fn reject(&mut self, review: &Review) {
        self.note("reject", review.id);
        for load in &review.loads {
            for row in self.rows_of(load.id).await.into_values() {
                *self.rejections.entry(row).or_default() += 1;
            }
        }
        let rejected = self.gate.service.reject(&self.approver, review.id, &verdict(review)).await;
        self.require(rejected.is_ok(), format!("{:?}", rejected.err()));
    }

    pub(super) async fn reopen(&mut self, vendor: usize, arrival: ArrivalId) {
        self.note("reopen", (vendor, arrival));
        let reopened = self.gate.service.reopen(&self.proposer, arrival, "it is right after all").await;
        self.require(reopened.is_ok(), format!("{:?}", reopened.err()));
    }

    /// Types in a sale that no file has yet.
    pub(super) async fn adjust(&mut self, vendor: usize) {
        if self.vendors[vendor].typed.is_some() {
            return;
        }
        let row = self.sell(vendor);
        let key = if self.random.bool() { format!("K{}", row.id) } else { "typed".to_owned() };
        let cells = [
            Some(("vendor_id", self.vendors[vendor].name.clone())),
            Some(("settlement_date", date(row.day).to_string())),
            Some(("amount", row.amount.to_string())),
            Some(("currency_code", row.currency().to_owned())),
            self.style.has_keys.then_some(("invoice_number", key)),
            (self.style.sending == Sending::Batches).then_some(("batch", "a guess".to_owned())),
        ];
        let cells = cells.into_iter().flatten().map(|(name, text)| (name.to_owned(), text.into()));
        let adjustment = Adjustment { rows: vec![cells.collect()], comment: "the file is late".to_owned() };
        let review = self.gate.service.adjust(&self.proposer, Origin::Api, FEED, &adjustment).await.unwrap();
        self.note("adjust", (review.id, row));
        self.approve_as_shown(&review, &verdict(&review), &Terms::default()).await.unwrap();
        self.vendors[vendor].typed = Some(row);
    }

    /// The vendor says by word that a counted row is void.
    pub(super) async fn withdraw_a_line(&mut self, vendor: usize) {
        let own = &self.vendors[vendor];
        let told = own.told();
        let spare = own.ledger.values().filter(|row| told.contains(row) && own.can_spare(**row)).collect_vec();
        let Some(&row) = self.random.choice(spare) else { return };
        let place = format!(
            "SELECT load_id, source_line, row_count FROM reporting.{FEED} JOIN reporting.manifest USING (load_id)
             WHERE amount = {} AND business_date = '{}'",
            row.amount,
            date(row.day)
        );
        let found = sqlx::query_as(sqlx::AssertSqlSafe(place)).fetch_optional(self.gate.pool()).await.unwrap();
        let Some((load, line, row_count)): Option<(i64, i32, i64)> = found else { return };
        let lines = if row_count > 1 { vec![line] } else { Vec::new() };
        let review = self.gate.service.propose_withdrawal(&self.proposer, LoadId(load), &lines, "void").await.unwrap();
        self.note("withdraw", (review.id, row));
        self.approve_as_shown(&review, &verdict(&review), &Terms::default()).await.unwrap();
        self.vendors[vendor].void_by_word(row.id);
    }
}
