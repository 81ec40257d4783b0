//! From text to a [`Formula`].

use super::Formula::{self, Number};
use super::Function::{self, *};

/// Of parentheses and of formulas within each other.
pub(crate) const DEEPEST: usize = 100;

pub(crate) struct Dialect {
    /// With how tightly each binds. One that another begins with comes after that one.
    operators: &'static [(&'static str, u8, Function)],
    functions: &'static [(&'static str, Function)],
    /// Whether `-2^2` is -4 and `2^3^2` is 512, and not 4 and 64.
    is_algebra: bool,
}

#[rustfmt::skip]
pub(super) const ALGEBRA: Dialect = Dialect {
    operators: &[("+", 5, Add), ("-", 5, Subtract), ("*", 6, Multiply), ("/", 6, Divide), ("^", 7, Power)],
    functions: &[
        ("exp", Exp), ("ln", Ln), ("log", Ln), ("sqrt", Sqrt), ("abs", Abs), ("min", Min), ("max", Max),
        ("floor", Floor), ("sin", Sin), ("cos", Cos), ("sinh", Sinh), ("cosh", Cosh), ("tanh", Tanh),
        ("tan", Tan), ("asin", Asin), ("acos", Acos), ("atan", Atan), ("atan2", Atan2),
    ],
    is_algebra: true,
};

/// That of a script's variables. A name comes with the brackets that follow it, as in `xcm(all,x)` or `c_1[2]`.
#[rustfmt::skip]
pub(crate) const LAMMPS: Dialect = Dialect {
    operators: &[
        ("||", 1, Or), ("|^", 1, Xor), ("&&", 2, And), ("==", 3, Equal), ("!=", 3, Unequal),
        ("<=", 4, AtMost), (">=", 4, AtLeast), ("<", 4, Below), (">", 4, Above),
        ("+", 5, Add), ("-", 5, Subtract), ("*", 6, Multiply), ("/", 6, Divide), ("%", 6, Remainder),
        ("^", 7, Power),
    ],
    functions: &[
        ("sqrt", Sqrt), ("exp", Exp), ("ln", Ln), ("log", Log10), ("abs", Abs),
        ("ceil", Ceil), ("floor", Floor), ("round", Round),
        ("sin", Sin), ("cos", Cos), ("tan", Tan), ("asin", Asin), ("acos", Acos), ("atan", Atan), ("atan2", Atan2),
    ],
    is_algebra: false,
};

/// That of a script's `if`, in which every name is a string.
pub(crate) const CONDITION: Dialect = Dialect { functions: &[], ..LAMMPS };

/// An error is a cause without its place.
type Parsed = Result<Formula, String>;

/// What a name stands for, at a depth.
type Names<'a> = &'a dyn Fn(&str, usize) -> Parsed;

impl Dialect {
    /// `depth` counts the formulas and parentheses around this one.
    pub fn parse(&self, text: &str, depth: usize, names: Names) -> Parsed {
        let mut parser = Parser { dialect: self, text, rest: text, names };
        let formula = parser.chain(0, depth)?;
        if parser.rest.trim().is_empty() {
            Ok(formula)
        } else {
            Err(parser.expected("an operator such as *"))
        }
    }

    pub(super) fn function_names<'a>(&self) -> impl Iterator<Item = &'a str> {
        self.functions.iter().map(|(name, _)| *name)
    }
}

struct Parser<'a> {
    dialect: &'a Dialect,
    text: &'a str,
    rest: &'a str,
    names: Names<'a>,
}

impl<'a> Parser<'a> {
    /// Operands joined by operators that bind more tightly than `binding`.
    fn chain(&mut self, binding: u8, depth: usize) -> Parsed {
        let mut left = self.operand(depth)?;
        loop {
            let next =
                self.dialect.operators.iter().find(|(symbol, ..)| self.rest.trim_start().starts_with(symbol));
            let Some(&(symbol, own, function)) = next.filter(|(_, own, _)| *own > binding) else {
                return Ok(left);
            };
            self.takes(symbol);
            let from_the_right = self.dialect.is_algebra && function == Power;
            left = Formula::call(function, left, self.chain(own - u8::from(from_the_right), depth + 1)?);
        }
    }

    fn operand(&mut self, depth: usize) -> Parsed {
        // A sign takes in the powers after it, or nothing.
        let sign_binding = if self.dialect.is_algebra { 6 } else { u8::MAX };
        if depth > DEEPEST {
            return Err(format!("`{}` is nested too deeply, or refers to itself", start_of(self.text)));
        } else if self.takes("-") {
            return Ok(Formula::call(Multiply, Number(-1.0), self.chain(sign_binding, depth + 1)?));
        } else if self.dialect.is_algebra && self.takes("+") {
            return self.chain(sign_binding, depth + 1);
        } else if !self.dialect.is_algebra && self.takes("!") {
            return Ok(Formula::call(Equal, self.operand(depth + 1)?, Number(0.0)));
        } else if self.takes("(") {
            return self.until(")", depth);
        }
        if self.rest.trim_start().starts_with(|c: char| c.is_ascii_digit() || c == '.') {
            let (unread, mut before) = (Self { ..*self }, ' ');
            let number = self.take_while(|c| {
                let is_sign = "+-".contains(c) && "eE".contains(before);
                before = c;
                is_sign || c.is_ascii_digit() || ".eE".contains(c)
            });
            return number.parse().map(Number).map_err(|_| unread.expected("a number"));
        }
        // A name can be a dotted key of a scene.
        let joiners = if self.dialect.is_algebra { "_." } else { "_" };
        let start = self.rest.trim_start();
        let name = self.take_while(|c| c.is_ascii_alphanumeric() || joiners.contains(c));
        match self.dialect.functions.iter().find(|(own, _)| *own == name) {
            _ if name.is_empty() => Err(self.expected("a number, a name or `(`")),
            Some(_) if !self.takes("(") => Err(self.expected("`(`")),
            Some(&(_, function @ (Min | Max | Atan2))) => {
                Ok(Formula::call(function, self.until(",", depth)?, self.until(")", depth)?))
            }
            Some(&(_, function)) => Ok(Formula::call(function, self.until(")", depth)?, Number(0.0))),
            None if self.dialect.is_algebra => (self.names)(name, depth + 1),
            None => {
                self.skip_brackets()?;
                (self.names)(&start[..start.len() - self.rest.len()], depth + 1)
            }
        }
    }

    fn skip_brackets(&mut self) -> Result<(), String> {
        while self.rest.starts_with(['(', '[']) {
            let mut open = 0;
            let end = self.rest.find(|c| {
                open += i32::from("([".contains(c)) - i32::from(")]".contains(c));
                open == 0
            });
            self.rest = &self.rest[end.ok_or_else(|| Self { rest: "", ..*self }.expected("`)`"))? + 1..];
        }
        Ok(())
    }

    fn until(&mut self, end: &str, depth: usize) -> Parsed {
        let inner = self.chain(0, depth + 1)?;
        if self.takes(end) { Ok(inner) } else { Err(self.expected(&format!("`{end}`"))) }
    }

    fn takes(&mut self, symbol: &str) -> bool {
        self.rest.trim_start().strip_prefix(symbol).map(|rest| self.rest = rest).is_some()
    }

    fn take_while(&mut self, belongs: impl FnMut(char) -> bool) -> &'a str {
        let text = self.rest.trim_start();
        self.rest = text.trim_start_matches(belongs);
        &text[..text.len() - self.rest.len()]
    }

    /// A script's line can hold several formulas, so its errors name theirs.
    fn expected(&self, what: &str) -> String {
        match (self.dialect.is_algebra, start_of(self.text), start_of(self.rest.trim()).as_str()) {
            (true, _, "") => format!("expected {what} at the end"),
            (true, _, rest) => format!("expected {what} before `{rest}`"),
            (false, text, "") => format!("the formula `{text}` ends too soon"),
            (false, text, rest) => format!("the formula `{text}` makes no sense from `{rest}` on"),
        }
    }
}

fn start_of(text: &str) -> String {
    text.chars().take(40).flat_map(char::escape_debug).collect()
}
