//! One value of an exported table.

use chrono::{DateTime, NaiveDate, SecondsFormat, Utc};
use loadgate_core::Amount;
use rust_decimal::Decimal;
use serde::Serialize;
use serde_json::Value as Json;
use sqlx::postgres::PgRow;
use sqlx::{Column as _, Row as _, TypeInfo as _};

use super::spreadsheet::inert;

#[derive(Clone, Debug, Default, Serialize)]
#[serde(untagged)]
pub enum Cell {
    #[default]
    Empty,
    Text(String),
    Integer(i64),
    Amount(Amount),
    Date(NaiveDate),
    Moment(DateTime<Utc>),
    Json(Json),
}

impl Cell {
    pub fn of_row(row: &PgRow) -> sqlx::Result<Vec<Self>> {
        let cell = |column: &sqlx::postgres::PgColumn| {
            let place = column.ordinal();
            let cell = match column.type_info().name() {
                "INT8" => row.try_get::<Option<_>, _>(place)?.map(Self::Integer),
                "INT4" => row.try_get::<Option<i32>, _>(place)?.map(|number| Self::Integer(number.into())),
                "NUMERIC" => row.try_get::<Option<Decimal>, _>(place)?.map(|number| Self::Amount(number.into())),
                "DATE" => row.try_get::<Option<_>, _>(place)?.map(Self::Date),
                "TIMESTAMPTZ" => row.try_get::<Option<_>, _>(place)?.map(Self::Moment),
                "JSONB" => row.try_get::<Option<_>, _>(place)?.map(Self::Json),
                "BOOL" => row.try_get::<Option<bool>, _>(place)?.map(|truth| Self::Json(truth.into())),
                _ => row.try_get::<Option<_>, _>(place)?.map(Self::Text),
            };
            Ok(cell.unwrap_or_default())
        };
        row.columns().iter().map(cell).collect()
    }

    pub fn text(&self) -> String {
        match self {
            Self::Empty | Self::Json(Json::Null) => String::new(),
            Self::Text(text) => text.clone(),
            Self::Integer(number) => number.to_string(),
            Self::Amount(amount) => amount.to_string(),
            Self::Date(date) => date.to_string(),
            Self::Moment(at) => at.to_rfc3339_opts(SecondsFormat::Micros, true),
            Self::Json(json) => serde_json::to_string(json).unwrap_or_default(),
        }
    }

    pub fn text_bytes(&self) -> usize {
        if let Self::Text(text) = self { text.len() } else { 0 }
    }

    pub fn for_csv(&self) -> String {
        match self {
            Self::Text(text) => inert(text).into_owned(),
            Self::Json(_) => inert(&self.text()).into_owned(),
            _ => self.text(),
        }
    }
}

pub type Batch = Vec<Vec<Cell>>;
