//! Ready feeds for well-known formats.

use super::{Answers, Proposal, Remarks, settings, text};
use crate::codes::code;
use crate::feed::FileFormat;

code!(
/// A sample is tried under each in turn, so one that asks for more headers stands first.
Preset, "kebab-case" { Adyen, Stripe, PaypalTrr, PaypalStl, PaypalActivity, AmazonV2, Checkout, Snowflake, Camt053, Mt940, Bai2, Ofx });

impl Preset {
    pub(super) fn title_and_toml(self) -> (&'static str, &'static str) {
        match self {
            Self::Adyen => ("Adyen's settlement details report", include_str!("../../presets/adyen.toml")),
            Self::Stripe => ("Stripe's itemized payout reconciliation", include_str!("../../presets/stripe.toml")),
            Self::PaypalStl => ("PayPal's settlement report (STL)", include_str!("../../presets/paypal-stl.toml")),
            Self::PaypalTrr => {
                ("PayPal's transaction detail report (TRR)", include_str!("../../presets/paypal-trr.toml"))
            }
            Self::PaypalActivity => ("PayPal's activity download", include_str!("../../presets/paypal-activity.toml")),
            Self::Ofx => ("Bank and card downloads in OFX, QFX or QBO", include_str!("../../presets/ofx.toml")),
            Self::AmazonV2 => ("Amazon's settlement report V2", include_str!("../../presets/amazon-v2.toml")),
            Self::Checkout => {
                ("Checkout.com's financial actions by payout", include_str!("../../presets/checkout.toml"))
            }
            Self::Camt053 => ("Bank statements in CAMT.053", include_str!("../../presets/camt053.toml")),
            Self::Mt940 => ("Bank statements in MT940", include_str!("../../presets/mt940.toml")),
            Self::Bai2 => ("Bank statements in BAI2", include_str!("../../presets/bai2.toml")),
            Self::Snowflake => ("A Snowflake unload", include_str!("../../presets/snowflake.toml")),
        }
    }

    pub fn proposal(self, answers: &Answers) -> Proposal {
        let (title, toml) = self.title_and_toml();
        let own_name = self.as_str().replace('-', "_");
        let name = answers.name.as_deref().unwrap_or(&own_name);
        let toml = toml.replacen(&format!("name = \"{own_name}\""), &format!("name = {}", text::string(name)), 1);
        Proposal {
            name: name.to_owned(),
            toml: settings::with_settings(&toml, answers),
            remarks: Remarks { guesses: vec![format!("This is the preset for: {title}.")], ..Remarks::default() },
            preset: Some(self),
            ..Proposal::default()
        }
    }

    pub fn format(self) -> Option<FileFormat> {
        self.as_str().parse().ok()
    }

    pub fn title(self) -> &'static str {
        self.title_and_toml().0
    }

    /// Only headers prove that a file is of this format.
    pub(super) fn has_headers(self) -> bool {
        self != Self::Snowflake
    }
}
