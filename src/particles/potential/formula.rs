//! Formulas in `r` that users type. They are parsed and evaluated here, and never reach a compiler.

use crate::base::error::suggest;

/// Longer formulas are refused, which also bounds the depth of recursion.
const LONGEST: usize = 500;

/// A value and its derivative with respect to `r`.
pub(crate) type Dual = (f64, f64);

type Function = fn(f64) -> Dual;

const FUNCTIONS: [(&str, Function); 10] = [
    ("exp", |x| (x.exp(), x.exp())),
    ("ln", |x| (x.ln(), 1.0 / x)),
    ("log", |x| (x.ln(), 1.0 / x)),
    ("sqrt", |x| (x.sqrt(), 0.5 / x.sqrt())),
    ("sin", |x| (x.sin(), x.cos())),
    ("cos", |x| (x.cos(), -x.sin())),
    ("sinh", |x| (x.sinh(), x.cosh())),
    ("cosh", |x| (x.cosh(), x.sinh())),
    ("tanh", |x| (x.tanh(), 1.0 - x.tanh().powi(2))),
    ("abs", |x| (x.abs(), x.signum())),
];

pub(crate) enum Formula {
    Number(f64),
    Distance,
    Call(Function, Box<Formula>),
    Binary(char, Box<Formula>, Box<Formula>),
}

impl Formula {
    /// `constants` are the names that may stand beside `r` and `pi`.
    pub fn parse(text: &str, constants: &[(&str, f64)]) -> Result<Self, String> {
        if text.chars().count() > LONGEST {
            return Err(format!("a formula can have at most {LONGEST} characters"));
        }
        let mut plain = text.to_lowercase().replace("**", "^");
        for (typed, meant) in [
            ("−", "-"),
            ("×", "*"),
            ("·", "*"),
            ("σ", "sigma"),
            ("ε", "epsilon"),
            ("α", "alpha"),
            ("κ", "kappa"),
            ("π", "pi"),
        ] {
            plain = plain.replace(typed, meant);
        }
        let mut parser = Parser { rest: &plain, constants };
        let formula = parser.sum()?;
        if parser.rest.trim().is_empty() {
            Ok(formula)
        } else {
            Err(parser.expected("an operator such as *"))
        }
    }

    pub fn at(&self, r: f64) -> Dual {
        match self {
            Self::Number(value) => (*value, 0.0),
            Self::Distance => (r, 1.0),
            Self::Call(function, argument) => {
                let (x, dx) = argument.at(r);
                let (value, slope) = function(x);
                (value, if dx == 0.0 { 0.0 } else { slope * dx })
            }
            Self::Binary(operator, left, right) => {
                let ((a, da), (b, db)) = (left.at(r), right.at(r));
                match operator {
                    '+' => (a + b, da + db),
                    '-' => (a - b, da - db),
                    '*' => (a * b, da * b + a * db),
                    '/' => (a / b, (da - a / b * db) / b),
                    // A constant base or exponent adds nothing, even where its term would be undefined.
                    _ => {
                        let by_base = if da == 0.0 { 0.0 } else { b * a.powf(b - 1.0) * da };
                        let by_exponent = if db == 0.0 { 0.0 } else { a.powf(b) * a.ln() * db };
                        (a.powf(b), by_base + by_exponent)
                    }
                }
            }
        }
    }
}

struct Parser<'a> {
    rest: &'a str,
    constants: &'a [(&'a str, f64)],
}

type Parsed = Result<Formula, String>;

impl Parser<'_> {
    fn sum(&mut self) -> Parsed {
        self.chain("+-", Self::product)
    }

    fn product(&mut self) -> Parsed {
        self.chain("*/", Self::signed)
    }

    fn chain(&mut self, operators: &str, operand: fn(&mut Self) -> Parsed) -> Parsed {
        let mut left = operand(self)?;
        while let Some(operator) = self.take(operators) {
            left = Formula::Binary(operator, left.into(), operand(self)?.into());
        }
        Ok(left)
    }

    /// `-r^2` is `-(r^2)`, and `r^-2^3` is `r^(-(2^3))`.
    fn signed(&mut self) -> Parsed {
        if let Some(sign) = self.take("+-") {
            return Ok(Formula::Binary(sign, Formula::Number(0.0).into(), self.signed()?.into()));
        }
        let base = self.atom()?;
        Ok(if self.take("^").is_some() {
            Formula::Binary('^', base.into(), self.signed()?.into())
        } else {
            base
        })
    }

    fn atom(&mut self) -> Parsed {
        if self.take("(").is_some() {
            let inner = self.sum()?;
            return self.take(")").map(|_| inner).ok_or_else(|| self.expected("`)`"));
        }
        if self.rest.starts_with(|c: char| c.is_ascii_digit() || c == '.') {
            let longest =
                (1..=self.rest.len()).rev().find_map(|end| Some((self.rest.get(..end)?.parse().ok()?, end)));
            let (value, end) = longest.ok_or_else(|| self.expected("a number"))?;
            self.rest = &self.rest[end..];
            return Ok(Formula::Number(value));
        }
        let (name, rest) = self
            .rest
            .split_at(self.rest.find(|c: char| !c.is_ascii_alphanumeric()).unwrap_or(self.rest.len()));
        if name.is_empty() {
            return Err(self.expected("a number, a name or `(`"));
        }
        self.rest = rest;
        let constants = || self.constants.iter().copied().chain([("pi", std::f64::consts::PI)]);
        if name == "r" {
            Ok(Formula::Distance)
        } else if let Some((_, value)) = constants().find(|(other, _)| *other == name) {
            Ok(Formula::Number(value))
        } else if let Some((_, function)) = FUNCTIONS.iter().find(|(other, _)| *other == name) {
            if self.rest.trim_start().starts_with('(') {
                Ok(Formula::Call(*function, self.atom()?.into()))
            } else {
                Err(self.expected("`(`"))
            }
        } else {
            let names = ["r"]
                .into_iter()
                .chain(constants().map(|(name, _)| name))
                .chain(FUNCTIONS.map(|(name, _)| name));
            Err(format!("unknown name `{name}`; {}", suggest(name, names)))
        }
    }

    /// Skips spaces, and takes the next character if it is one of `choices`.
    fn take(&mut self, choices: &str) -> Option<char> {
        self.rest = self.rest.trim_start();
        let found = self.rest.chars().next().filter(|&c| choices.contains(c))?;
        self.rest = &self.rest[found.len_utf8()..];
        Some(found)
    }

    fn expected(&self, what: &str) -> String {
        match self.rest.trim() {
            "" => format!("expected {what} at the end"),
            rest => format!("expected {what} before `{}`", rest.chars().take(20).collect::<String>()),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn at(text: &str, r: f64) -> Dual {
        Formula::parse(text, &[("sigma", 2.0)]).unwrap().at(r)
    }

    #[test]
    fn operators_bind_as_in_mathematics() {
        assert_eq!(at("-r^2", 3.0), (-9.0, -6.0));
        assert_eq!(at("2^3^2 - 8/4/2 - 1", 0.0).0, 510.0);
        assert_eq!(at("Sigma * R**-1 + 1.5e1", 4.0), (15.5, -0.125));
        assert_eq!(at("(r − 3)^2 × σ", 1.0), (8.0, -8.0));
    }

    #[test]
    fn mistakes_are_named() {
        let error = |text: &str| Formula::parse(text, &[("sigma", 1.0)]).err().unwrap();
        assert_eq!(error("4 r"), "expected an operator such as * before `r`");
        assert_eq!(error("(r + 1"), "expected `)` at the end");
        assert_eq!(error("sigam / r"), "unknown name `sigam`; did you mean `sigma`?");
        assert_eq!(error("r; }"), "expected an operator such as * before `; }`");
        assert!(error(&"(".repeat(100_000)).contains("at most 500"));
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(256))]

        #[test]
        fn derivatives_match_finite_differences(r in 0.3..3.0, function in 0..FUNCTIONS.len()) {
            let text = format!("{}(r^1.5 / 2) * r^r / (1 + r)", FUNCTIONS[function].0);
            let difference = (at(&text, r + 1e-6).0 - at(&text, r - 1e-6).0) / 2e-6;
            prop_assert!((at(&text, r).1 - difference).abs() < 1e-6 * (1.0 + difference.abs()));
        }

        #[test]
        fn no_text_causes_a_panic(text in "[-+*/^(). r0-9eéσ]{0,30}") {
            if let Err(message) = Formula::parse(&text, &[]) {
                prop_assert!(message.starts_with("expected") || message.starts_with("unknown"));
            }
        }
    }
}
