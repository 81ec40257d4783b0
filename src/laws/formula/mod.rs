//! Formulas that users type, in scenes and in LAMMPS scripts: one syntax tree, in two dialects.

mod parser;

use std::cell::RefCell;
use std::f64::consts::{FRAC_1_PI, FRAC_PI_2, LN_10, PI};

pub(crate) use parser::{CONDITION, DEEPEST, LAMMPS};

use crate::base::error::suggest;
use crate::base::scalar::Scalar;

/// Longer formulas are refused, which also bounds the depth of their trees.
const LONGEST: usize = 500;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Formula {
    Number(f64),
    /// By its place among the names.
    Variable(usize),
    /// A function of one argument has 0 for the second.
    Call(Function, Box<[Formula; 2]>),
}

#[rustfmt::skip]
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Function {
    Add, Subtract, Multiply, Divide, Remainder, Power, Min, Max,
    Or, Xor, And, Equal, Unequal, AtMost, AtLeast, Below, Above,
    Sqrt, Exp, Ln, Log10, Abs, Ceil, Floor, Round,
    Sin, Cos, Tan, Asin, Acos, Atan, Atan2, Sinh, Cosh, Tanh,
}

use Function::*;

impl Formula {
    /// As in algebra, with the `variables` and `pi`. An error is a cause without its place.
    pub fn parse(text: &str, variables: &[&str]) -> Result<Self, String> {
        let plain = spelled_out(&text.to_lowercase())?;
        parser::ALGEBRA.parse(&plain, 0, &|name, _| match variables.iter().position(|own| *own == name) {
            Some(place) => Ok(Self::Variable(place)),
            None if name == "pi" => Ok(Self::Number(PI)),
            None => {
                let names = variables.iter().copied().chain(["pi"]).chain(parser::ALGEBRA.function_names());
                Err(format!("unknown name `{name}`; {}", suggest(name, names)))
            }
        })
    }

    /// The same with any names as its variables, which it returns in their order. Here case matters.
    pub fn with_names(text: &str) -> Result<(Self, Vec<String>), String> {
        let names = RefCell::new(Vec::<String>::new());
        let formula = parser::ALGEBRA.parse(&spelled_out(text)?, 0, &|name, _| {
            if name == "pi" {
                return Ok(Self::Number(PI));
            }
            let mut names = names.borrow_mut();
            Ok(Self::Variable(names.iter().position(|own| own == name).unwrap_or_else(|| {
                names.push(name.into());
                names.len() - 1
            })))
        })?;
        Ok((formula, names.into_inner()))
    }

    /// `values` are in the order of the names.
    pub fn at<S: Scalar>(&self, values: &[S]) -> S {
        self.with_slope(values, usize::MAX).0
    }

    /// With the derivative by one variable, unless it does not depend on that.
    pub fn with_slope<S: Scalar>(&self, values: &[S], by: usize) -> (S, Option<S>) {
        match self {
            Self::Number(number) => (S::of(*number), None),
            Self::Variable(place) => (values[*place], (*place == by).then(S::one)),
            Self::Call(function, arguments) => {
                let [(a, da), (b, db)] = arguments.each_ref().map(|argument| argument.with_slope(values, by));
                let value = function.at(a, b);
                // An argument at rest adds nothing, even where the derivative by it is undefined.
                let term = |which: usize, slope: S| {
                    S::select(slope.equals(S::zero()), slope, slope * function.partials(a, b, value)[which])
                };
                let terms =
                    [da, db].into_iter().enumerate().filter_map(|(which, slope)| Some(term(which, slope?)));
                (value, terms.reduce(|first, second| first + second))
            }
        }
    }

    /// Numbers are folded.
    fn call(function: Function, first: Self, second: Self) -> Self {
        let (&Self::Number(a), &Self::Number(b)) = (&first, &second) else {
            return Self::Call(function, Box::new([first, second]));
        };
        Self::Number(function.exactly(a, b))
    }

    /// With functions of the caller's.
    pub fn fold<S: Scalar>(&self, variable: &impl Fn(usize) -> S, call: &impl Fn(Function, S, S) -> S) -> S {
        match self {
            Self::Number(number) => S::of(*number),
            Self::Variable(place) => variable(*place),
            Self::Call(function, arguments) => {
                call(*function, arguments[0].fold(variable, call), arguments[1].fold(variable, call))
            }
        }
    }
}

/// With the signs of print as the parser takes them.
fn spelled_out(text: &str) -> Result<String, String> {
    if text.chars().count() > LONGEST {
        return Err(format!("a formula can have at most {LONGEST} characters"));
    }
    let typed = ["**", "−", "×", "·", "σ", "ε", "α", "κ", "π"];
    let meant = ["^", "-", "*", "*", "sigma", "epsilon", "alpha", "kappa", "pi"];
    Ok(typed.iter().zip(meant).fold(text.to_owned(), |text, (typed, meant)| text.replace(typed, meant)))
}

impl Function {
    /// By the exact function where [`Self::at`] has to compose one.
    pub fn exactly(self, a: f64, b: f64) -> f64 {
        match self {
            Remainder => a % b,
            Log10 => a.log10(),
            Sin => a.sin(),
            Cos => a.cos(),
            Tan => a.tan(),
            Asin => a.asin(),
            _ => self.at(a, b),
        }
    }

    pub fn at<S: Scalar>(self, a: S, b: S) -> S {
        let truth = |mask| S::select(mask, S::one(), S::zero());
        let holds = |x: S| !x.equals(S::zero());
        match self {
            Add => a + b,
            Subtract => a - b,
            Multiply => a * b,
            Divide => a / b,
            Remainder => a - S::select(a.below(S::zero()), -b.abs(), b.abs()) * (a / b).abs().floor(),
            Power => a.powf(b),
            Min => a.min(b),
            Max => a.max(b),
            Or => truth(holds(a) | holds(b)),
            Xor => (truth(holds(a)) - truth(holds(b))).abs(),
            And => truth(holds(a) & holds(b)),
            Equal => truth(a.equals(b)),
            Unequal => truth(!a.equals(b)),
            AtMost => truth(a.at_most(b)),
            AtLeast => truth(a.at_least(b)),
            Below => truth(a.below(b)),
            Above => truth(a.above(b)),
            Sqrt => a.sqrt(),
            Exp => a.exp(),
            Ln => a.ln(),
            Log10 => a.ln() / S::of(LN_10),
            Abs => a.abs(),
            Ceil => S::zero() - (-a).floor(),
            Floor => a.floor(),
            Round => a.floor() + truth((a - a.floor()).at_least(S::of(0.5))),
            Sin => (a * S::of(FRAC_1_PI)).sin_cos_pi().0,
            Cos => (a * S::of(FRAC_1_PI)).sin_cos_pi().1,
            Tan => Sin.at(a, b) / Cos.at(a, b),
            Asin => S::of(FRAC_PI_2) - a.acos(),
            Acos => a.acos(),
            Atan => a.atan2(S::one()),
            Atan2 => a.atan2(b),
            Sinh => S::of(0.5) * (a.exp() - (-a).exp()),
            Cosh => S::of(0.5) * (a.exp() + (-a).exp()),
            Tanh => S::one() - S::of(2.0) / ((a + a).exp() + S::one()),
        }
    }

    /// The derivatives of `value` by the two arguments.
    fn partials<S: Scalar>(self, a: S, b: S, value: S) -> [S; 2] {
        let (zero, one) = (S::zero(), S::one());
        match self {
            Add => [one, one],
            Subtract => [one, -one],
            Multiply => [b, a],
            Divide => [one / b, -value / b],
            Remainder => [one, (value - a) / b],
            Power => [b * a.powf(b - one), value * a.ln()],
            Min | Max => S::select(value.equals(a), [one, zero], [zero, one]),
            Or | Xor | And | Equal | Unequal | AtMost | AtLeast | Below | Above | Ceil | Floor | Round => {
                [zero; 2]
            }
            Sqrt => [S::of(0.5) / value, zero],
            Exp => [value, zero],
            Ln => [one / a, zero],
            Log10 => [one / (a * S::of(LN_10)), zero],
            Abs => [S::select(a.below(zero), -one, one), zero],
            Sin => [Cos.at(a, b), zero],
            Cos => [-Sin.at(a, b), zero],
            Tan => [one + value * value, zero],
            Asin => [one / (one - a * a).sqrt(), zero],
            Acos => [-one / (one - a * a).sqrt(), zero],
            Atan => [one / (one + a * a), zero],
            Atan2 => [b / (a * a + b * b), -a / (a * a + b * b)],
            Sinh => [Cosh.at(a, b), zero],
            Cosh => [Sinh.at(a, b), zero],
            Tanh => [one - value * value, zero],
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn at(text: &str, r: f64) -> (f64, f64) {
        let (value, slope) = Formula::parse(text, &["r", "sigma"]).unwrap().with_slope(&[r, 2.0], 0);
        (value, slope.unwrap_or(0.0))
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
        let error = |text: &str| Formula::parse(text, &["r", "sigma"]).err().unwrap();
        assert_eq!(error("4 r"), "expected an operator such as * before `r`");
        assert_eq!(error("(r + 1"), "expected `)` at the end");
        assert_eq!(error("sigam / r"), "unknown name `sigam`; did you mean `sigma`?");
        assert_eq!(error("r; }"), "expected an operator such as * before `; }`");
        assert!(error(&"(".repeat(100_000)).contains("at most 500"));
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(64))]

        #[test]
        fn every_function_has_its_folded_value_and_its_derivative(r in 0.1..0.9) {
            let algebra = ["sinh(x)", "cosh(x)", "tanh(x)", "min(x, 0.5)", "max(x * x, 0.3)", "x^x / (1 - x)"];
            let lammps = LAMMPS.function_names().filter(|name| *name != "atan2").map(|name| format!("{name}(x)"));
            let lammps = lammps.chain(["atan2(x, 1 - x)", "(x - 3) % (x + 1)", "x * (x > 0.5 |^ !(x < 0.3))"].map(String::from));
            let texts = algebra.map(|text| (&parser::ALGEBRA, text.into())).into_iter().chain(lammps.map(|text| (&LAMMPS, text)));
            for (dialect, text) in texts {
                let with = |x: Formula| dialect.parse(&text, 0, &|_, _| Ok(x.clone())).unwrap();
                let folded = |r| with(Formula::Number(r)).at::<f64>(&[]);
                let (value, slope) = with(Formula::Variable(0)).with_slope(&[r], 0);
                let difference = (folded(r + 1e-6) - folded(r - 1e-6)) / 2e-6;
                prop_assert!((value - folded(r)).abs() < 1e-14, "{text}");
                prop_assert!((slope.unwrap() - difference).abs() < 1e-6 * (1.0 + difference.abs()), "{text}");
            }
            let own = ["sinh(r)", "cosh(r)", "tanh(r)"].map(|text| at(text, r).0);
            prop_assert!(own.iter().zip([r.sinh(), r.cosh(), r.tanh()]).all(|(own, exact)| (own - exact).abs() < 1e-15));
        }

        #[test]
        fn no_text_causes_a_panic(text in "[-+*/^(). r0-9eéσ]{0,30}") {
            if let Err(message) = Formula::parse(&text, &["r"]) {
                prop_assert!(message.starts_with("expected") || message.starts_with("unknown"));
            }
        }
    }
}
