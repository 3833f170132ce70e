//! How the types of `loadgate_core`, which knows no database, travel to and from PostgreSQL.

use loadgate_core::assure::item::OpenKind;
use loadgate_core::read::At;
use loadgate_core::review::proposal::Terms;
use loadgate_core::sensitive::Erasing;
use loadgate_core::{
    ArrivalId, DeliveryState, Digest, LoadId, Origin, Reason, ReviewId, ReviewKind, ReviewState, Role, Status, Totals,
};
use sqlx::error::BoxDynError;
use sqlx::postgres::{PgTypeInfo, PgValueRef};
use sqlx::types::Json;
use sqlx::{Decode, Postgres, Type};

/// A column that is read as `T`. It stands in a query as `status AS "status: Sql<Status>"`.
#[derive(Debug)]
pub struct Sql<T>(pub T);

pub trait FromSql: Sized {
    type Stored;

    fn from_sql(stored: Self::Stored) -> Result<Self, BoxDynError>;
}

impl<T: FromSql<Stored: Type<Postgres>>> Type<Postgres> for Sql<T> {
    fn type_info() -> PgTypeInfo {
        T::Stored::type_info()
    }

    fn compatible(found: &PgTypeInfo) -> bool {
        T::Stored::compatible(found)
    }
}

impl<'r, T: FromSql<Stored: Decode<'r, Postgres>>> Decode<'r, Postgres> for Sql<T> {
    fn decode(value: PgValueRef<'r>) -> Result<Self, BoxDynError> {
        T::from_sql(T::Stored::decode(value)?).map(Self)
    }
}

macro_rules! from_sql {
    ($($name:ty),* => |$value:ident: $stored:ty| $convert:expr) => {$(
        impl $crate::db::types::FromSql for $name {
            type Stored = $stored;

            fn from_sql($value: $stored) -> Result<Self, sqlx::error::BoxDynError> {
                Ok($convert)
            }
        }

        impl From<Sql<$name>> for $name {
            fn from(read: Sql<$name>) -> Self {
                read.0
            }
        }
    )*};
}

pub(crate) use from_sql;

from_sql!(DeliveryState, Erasing, Origin, Reason, ReviewKind, ReviewState, Role, Status => |code: String| code.parse()?);
from_sql!(Option<ArrivalId>, Option<ReviewId> => |id: Option<i64>| id.map(Into::into));
from_sql!(Vec<ArrivalId>, Vec<LoadId> => |ids: Vec<i64>| ids.into_iter().map(Into::into).collect());
from_sql!(Vec<OpenKind> => |codes: Vec<String>| codes.iter().map(|code| code.parse()).collect::<Result<_, _>>()?);
from_sql!(Option<Digest> => |digest: Option<String>| digest.map(Into::into));
from_sql!(Totals => |totals: Json<Totals>| totals.0);
from_sql!(Option<Totals> => |totals: Option<Json<Totals>>| totals.map(|totals| totals.0));
from_sql!(Terms => |terms: Json<Terms>| terms.0);
from_sql!(Vec<At> => |lines: Json<Vec<At>>| lines.0);

/// Ids as a parameter.
pub fn numbers<'a, Id: Copy + Into<i64> + 'a>(ids: impl IntoIterator<Item = &'a Id>) -> Vec<i64> {
    ids.into_iter().map(|&id| id.into()).collect()
}

pub fn ids<Id: From<i64>>(numbers: Vec<i64>) -> Vec<Id> {
    numbers.into_iter().map(Id::from).collect()
}
