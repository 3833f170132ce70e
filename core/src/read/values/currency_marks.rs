//! Currency symbols and codes that stand beside amounts.

use crate::quoted;
use crate::read::problem::Problem;
use crate::value::currency;

/// The currency symbols seen so far in a file whose feed has no currency.
#[derive(Default)]
pub(in crate::read) struct Unnamed {
    last_mark: String,
    possible: Option<Vec<&'static str>>,
}

/// A currency symbol or code, and the cell that it stood in.
pub(in crate::read) struct Mark<'r> {
    pub mark: &'r str,
    pub cell: &'r str,
}

impl Mark<'_> {
    pub fn check_against(&self, code: &str) -> Result<(), Problem> {
        if currency::can_mean(self.mark, code) {
            return Ok(());
        }
        self.meanings()?;
        let complaint =
            format!("is marked {}, but the row's currency is {code}. Correct one of them", quoted(self.mark));
        Err(Problem::bad_value(self.cell, complaint))
    }

    fn meanings(&self) -> Result<Vec<&'static str>, Problem> {
        let meanings = currency::meanings(self.mark);
        if meanings.is_empty() {
            let complaint = format!(
                "is not a number: {} is no currency. Remove it; a marker other than CR or DR needs `extract` and \
                 `sign`",
                quoted(self.mark)
            );
            return Err(Problem::bad_value(self.cell, complaint));
        }
        Ok(meanings)
    }
}

impl Unnamed {
    /// Without a currency column all amounts are summed, so they must be able to share one currency.
    pub fn admit(&mut self, mark: &Mark<'_>) -> Result<(), Problem> {
        if mark.mark == self.last_mark {
            return Ok(());
        }
        let mut meanings = mark.meanings()?;
        meanings.retain(|code| self.possible.as_ref().is_none_or(|possible| possible.contains(code)));
        if meanings.is_empty() {
            let complaint = format!(
                "is marked {}, but earlier rows are marked {}, and currencies are never summed. Give the feed a \
                 column with role = \"currency\"",
                quoted(mark.mark),
                quoted(&self.last_mark)
            );
            return Err(Problem::bad_value(mark.cell, complaint));
        }
        *self = Self { last_mark: mark.mark.to_owned(), possible: Some(meanings) };
        Ok(())
    }
}
