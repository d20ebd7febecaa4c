//! A day of the calendar, as settings and records spell it.

use std::fmt;
use std::str::FromStr;

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use schemars::JsonSchema;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};

use crate::text::clip;

/// A day, such as `2024-06-30`. A month, such as `2024-06`, stands for its last day.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
pub struct Day(#[schemars(with = "String")] Date);

impl Day {
    /// In UTC.
    pub fn of_unix_time(seconds: i64) -> Option<Self> {
        Some(Self(TimeZone::UTC.to_datetime(Timestamp::from_second(seconds).ok()?).date()))
    }

    /// As `from_str`, but a month stands for its first day.
    pub fn first_of(text: &str) -> Result<Self, String> {
        format!("{text}-01").parse().map(Self).or_else(|_| text.parse())
    }
}

impl FromStr for Day {
    type Err = String;

    /// A time after the day is passed over.
    fn from_str(text: &str) -> Result<Self, String> {
        let day = text.trim().split(['T', ' ']).next().unwrap_or_default();
        let of_month = || format!("{day}-01").parse().map(Date::last_of_month);
        let date = day.parse().or_else(|_| of_month());
        date.map(Self).map_err(|_| format!("`{}` is no date. Write it as 2024-06-30", clip(text, 40)))
    }
}

impl<'de> Deserialize<'de> for Day {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = match toml::Value::deserialize(deserializer)? {
            toml::Value::String(text) => text,
            other => other.to_string(),
        };
        text.parse().map_err(D::Error::custom)
    }
}

impl fmt::Display for Day {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn a_day_is_read_with_or_without_quotes_and_a_month_is_its_last_day() {
        for written in ["2024-02-29", "'2024-02-29'", "'2024-02'", "2024-02-29T10:00:00Z", "'2024-02-29 10:00'"] {
            let read: BTreeMap<String, Day> = toml::from_str(&format!("day = {written}")).unwrap();
            assert_eq!(read["day"].to_string(), "2024-02-29", "{written}");
        }
        assert_eq!(Day::first_of("2024-02").unwrap().to_string(), "2024-02-01");
        assert!("03/04/2024".parse::<Day>().unwrap_err().contains("2024-06-30"));
    }
}
