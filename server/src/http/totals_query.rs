//! A question about totals, as the API and the page take it. A name may repeat, or hold a list with commas.

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use chrono::NaiveDate;
use itertools::Itertools;
use loadgate_core::totals::{Compare, Question};
use loadgate_gate::{Result, invalid};

use super::params::Params;

pub struct TotalsQuery(pub Vec<(String, String)>);

impl<S: Sync> FromRequestParts<S> for TotalsQuery {
    type Rejection = <Params<()> as FromRequestParts<S>>::Rejection;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Self::Rejection> {
        Params::from_request_parts(parts, state).await.map(|Params(pairs)| Self(pairs))
    }
}

impl TotalsQuery {
    pub fn one(&self, name: &str) -> Option<&str> {
        self.0.iter().find(|(given, _)| given == name).map(|(_, value)| value.as_str())
    }

    fn all(&self, name: &str) -> Vec<String> {
        let values = self.0.iter().filter(|(given, _)| given == name).flat_map(|(_, value)| value.split(','));
        values.map(str::trim).filter(|value| !value.is_empty()).unique().map(str::to_owned).collect()
    }

    /// `as_of` is that parameter, read in the asker's time zone.
    pub fn question(&self, usual: Option<(NaiveDate, NaiveDate)>, as_of: Option<Compare>) -> Result<Question> {
        let date = |name: &str, usual: Option<NaiveDate>| {
            self.one(name)
                .map_or(usual, |text| text.parse().ok())
                .ok_or_else(|| invalid!("Give `{name}` as a date, like 2026-05-31."))
        };
        let compare = match self.one("compare") {
            None => as_of,
            Some("previous") if as_of.is_none() => Some(Compare::PeriodBefore),
            Some(_) => {
                return Err(invalid!(
                    "Compare either with the period before (`compare=previous`) or with a moment (`as_of`)."
                ));
            }
        };
        // Every line has those two anyway.
        let by = self.all("by").into_iter().filter(|name| name != "feed" && name != "currency").collect();
        Ok(Question {
            from: date("from", usual.map(|(from, _)| from))?,
            to: date("to", usual.map(|(_, to)| to))?,
            feeds: self.all("feed"),
            sums: self.all("sum"),
            by,
            compare,
        })
    }
}
