//! Numbers as C's `printf` prints them.

use std::fmt::Write;

use serde::{Deserialize, Serialize};

use crate::base::error::{Error, Result};
use crate::formats::text::shortened;

/// Of a width and of a precision.
const MOST_DIGITS: usize = 500;

/// A format with one conversion, such as `%-12.6g` or `T = %d K`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Format {
    before: String,
    flags: String,
    width: usize,
    precision: Option<usize>,
    conversion: char,
    after: String,
}

impl Format {
    pub fn parse(format: &str) -> Result<Self> {
        Self::parsed(format)
            .ok_or_else(|| Error::input(format!("`{}` is no format of one number", shortened(format))))
    }

    fn parsed(format: &str) -> Option<Self> {
        let escaped = format.replace("%%", "\0");
        let (before, mut rest) = escaped.split_once('%')?;
        let mut take = |letters: &str| {
            let whole = rest;
            rest = whole.trim_start_matches(|c| letters.contains(c));
            &whole[..whole.len() - rest.len()]
        };
        let count = |digits: &str| format!("0{digits}").parse().ok().filter(|&count| count <= MOST_DIGITS);
        let (flags, width) = (take("-+ #0").into(), count(take("0123456789"))?);
        let precision = if take(".").is_empty() { None } else { Some(count(take("0123456789"))?) };
        take("lh");
        let conversion = rest.chars().next().filter(|&letter| "diueEfFgGs".contains(letter))?;
        let [before, after] = [before, Some(&rest[1..]).filter(|after| !after.contains('%'))?]
            .map(|text| text.replace('\0', "%"));
        Some(Self { before, flags, width, precision, conversion, after })
    }

    /// Whether it is for whole numbers, as `%d` is.
    pub fn is_integer(&self) -> bool {
        "diu".contains(self.conversion)
    }

    pub fn number(&self, value: f64) -> String {
        let (size, precision) = (value.abs(), self.precision.unwrap_or(6));
        let digits = match self.conversion.to_ascii_lowercase() {
            _ if value.is_nan() => "nan".into(),
            _ if value.is_infinite() => "inf".into(),
            'e' => scientific(size, precision),
            'f' => format!("{size:.precision$}"),
            'g' | 's' => shortest(size, precision, self.flags.contains('#')),
            _ => return self.integer(value as i64),
        };
        let digits = if self.conversion.is_ascii_uppercase() { digits.to_uppercase() } else { digits };
        self.signed(value.is_sign_negative(), &digits)
    }

    /// The same onto the end of a text. It is quick for `%d` and `%g`, which dumps are made of.
    pub fn push(&self, text: &mut String, value: f64) {
        let is_bare = self.width == 0 && self.precision.is_none();
        let is_bare = is_bare && [&self.before, &self.flags, &self.after].iter().all(|part| part.is_empty());
        match self.conversion {
            'd' if is_bare && value.is_finite() => _ = write!(text, "{}", value as i64),
            'g' if is_bare && let Some((digits, decimals)) = six_digits(value.abs()) => {
                let (sign, unit) = (if value < 0.0 { "-" } else { "" }, 10u32.pow(decimals));
                _ = match decimals {
                    0 => write!(text, "{sign}{digits}"),
                    _ => write!(text, "{sign}{}.{:02$}", digits / unit, digits % unit, decimals as usize),
                }
            }
            _ => *text += &self.number(value),
        }
    }

    pub fn integer(&self, value: i64) -> String {
        if !self.is_integer() {
            return self.number(value as f64);
        }
        self.signed(value < 0, &format!("{:01$}", value.unsigned_abs(), self.precision.unwrap_or(0)))
    }

    pub fn text(&self, text: &str) -> String {
        let Self { before, width, after, .. } = self;
        match self.flags.contains('-') {
            true => format!("{before}{text:<width$}{after}"),
            false => format!("{before}{text:>width$}{after}"),
        }
    }

    fn signed(&self, is_negative: bool, digits: &str) -> String {
        let asked = ["+", " "].into_iter().find(|sign| self.flags.contains(sign));
        let sign = if is_negative { "-" } else { asked.unwrap_or_default() };
        let has_zeros = self.flags.contains('0') && !self.flags.contains('-');
        let width = if has_zeros { self.width.saturating_sub(sign.len()) } else { 0 };
        self.text(&format!("{sign}{digits:0>width$}"))
    }
}

pub(crate) fn printf(format: &str, value: f64) -> Result<String> {
    Ok(Format::parse(format)?.number(value))
}

/// As `%.Ng` with N `digits`.
pub(crate) fn general(value: f64, digits: usize) -> String {
    if value.is_finite() { shortest(value, digits, false) } else { value.to_string().to_lowercase() }
}

fn scientific(value: f64, decimals: usize) -> String {
    let (mantissa, exponent) = split(value, decimals);
    format!("{mantissa}e{exponent:+03}")
}

fn shortest(value: f64, digits: usize, keeps_zeros: bool) -> String {
    let trimmed = |mut text: String| {
        if text.contains('.') && !keeps_zeros {
            text.truncate(text.trim_end_matches('0').trim_end_matches('.').len());
        }
        text
    };
    let decimals = digits.saturating_sub(1);
    let (mantissa, exponent) = split(value, decimals);
    match decimals.checked_add_signed(-exponent).filter(|_| exponent >= -4) {
        Some(decimals) => trimmed(format!("{value:.decimals$}")),
        None => format!("{}e{exponent:+03}", trimmed(mantissa)),
    }
}

/// Those that `%g` prints without an exponent, and how many are decimals. Nothing where rounding is in doubt.
fn six_digits(size: f64) -> Option<(u32, u32)> {
    let scaled = |decimals| (size * f64::from(10u32.pow(decimals)), decimals);
    let (scaled, mut decimals) = (0..=9).map(scaled).find(|(scaled, _)| *scaled >= 1e5)?;
    let mut digits = (scaled + 0.5) as u32;
    if digits >= 1_000_000 || (scaled - f64::from(digits)).abs() > 0.499_999 {
        return None;
    }
    while decimals > 0 && digits.is_multiple_of(10) {
        digits /= 10;
        decimals -= 1;
    }
    Some((digits, decimals))
}

/// The rounded mantissa, and the power of ten.
fn split(value: f64, decimals: usize) -> (String, isize) {
    let mut text = format!("{value:.decimals$e}");
    let at = text.rfind('e').unwrap_or_default();
    let exponent = text[at + 1..].parse().unwrap_or_default();
    text.truncate(at);
    (text, exponent)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_quick_way_prints_the_same() {
        let spread = (0..20_000).map(|k| f64::from(k).sin() * 10f64.powi(k % 15 - 7));
        let ties = (0..2000).map(|k| (99_999.5 + 450.0 * f64::from(k)) / 10f64.powi(k % 11));
        for value in spread.chain(ties).chain([0.0, -0.0, 1e-4, 1e5, 999_999.5, 1e6, f64::NAN, f64::INFINITY])
        {
            for format in ["%g", "%d"].map(|format| Format::parse(format).unwrap()) {
                let mut text = String::new();
                format.push(&mut text, value);
                assert_eq!(text, format.number(value));
            }
        }
    }

    #[test]
    fn numbers_are_printed_as_in_c() {
        for (format, value, printed) in [
            ("%g", 100_000.0, "100000"),
            ("%g", 999_999.5, "1e+06"),
            ("%g", 0.0001, "0.0001"),
            ("%g", -0.000_012_5, "-1.25e-05"),
            ("%g", 0.0, "0"),
            ("%.20g", 1.0 / 3.0, "0.33333333333333331483"),
            ("%#.3G", 1e-10, "1.00E-10"),
            ("%-8.2f|", 2.5, "2.50    |"),
            ("%+010.2e", 1234.5, "+01.23e+03"),
            ("% .0f %%", 2.5, " 2 %"),
            ("n=%05ld", -42.0, "n=-0042"),
            ("%6g", f64::NEG_INFINITY, "  -inf"),
        ] {
            assert_eq!(printf(format, value).unwrap(), printed, "{format}");
        }
        for format in ["", "%", "%n", "%g %g", "%99999999999999999999f", "%.501f", "%é"] {
            assert!(printf(format, 1.0).is_err(), "{format}");
        }
    }
}
