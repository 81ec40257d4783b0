//! Prints formulas as functions of a kernel.
//!
//! ```text
//! formula!(listing, spring(k, r));         // for `fn spring<S: Scalar>(k: S, r: S) -> S`
//! formula!(listing, unit_spring = |r| spring(Expr::one(), r));
//! ```
//!
//! The first prints `template <class T> DEVICE T spring(T k, T r)`, so a kernel chooses the precision.

mod body;
mod cuda;
mod expr;
mod wgsl;

use body::Body;
pub(crate) use expr::{Condition, Expr, Node, traced};
use expr::{GRAPH, Graph};

use crate::base::scalar::{Shape, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Language {
    Cuda,
    #[cfg_attr(not(feature = "wgpu"), allow(dead_code, reason = "only wgpu reads it"))]
    Wgsl,
}

impl Language {
    /// All is printed once in each.
    fn syntaxes(self) -> &'static [&'static dyn Syntax] {
        match self {
            Self::Cuda => &[&cuda::Cuda],
            Self::Wgsl => &[&wgsl::Wgsl { is_wide: false }, &wgsl::Wgsl { is_wide: true }],
        }
    }
}

/// What a kernel knows when it is compiled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Constant {
    Flag(bool),
    Integer(i64),
}

impl From<bool> for Constant {
    fn from(flag: bool) -> Self {
        Self::Flag(flag)
    }
}

macro_rules! integer_constants {
    ($($integer:ty),*) => {$(
        impl From<$integer> for Constant {
            fn from(integer: $integer) -> Self {
                Self::Integer(integer as i64)
            }
        }
    )*};
}
integer_constants!(u8, u16, u32, u64, usize, i32, i64);

impl std::fmt::Display for Constant {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Flag(flag) => flag.fmt(f),
            Self::Integer(integer) => integer.fmt(f),
        }
    }
}

/// How a language spells things.
trait Syntax {
    fn number(&self, x: f64) -> String;
    /// The name of the function that stands for a method of `Scalar`.
    fn function(&self, method: &'static str) -> String;
    /// The same for an operator, if the language's own will not do.
    fn operator(&self, _operator: &str, _operands: usize) -> Option<&'static str> {
        None
    }
    fn select(&self, condition: &str, yes: &str, no: &str) -> String;
    fn binding(&self, name: &str, value: &str, is_condition: bool) -> String;
    /// The same for a value of any shape.
    fn alias(&self, name: &str, value: &str) -> String;
    /// An array or a record with these parts.
    fn aggregate(&self, shape: &Shape, parts: &str) -> String;
    fn record(&self, name: &'static str, fields: &[(&'static str, Shape)]) -> String;
    /// All before the body.
    fn head(&self, name: &str, parameters: &[(&str, Parameter)], result: &Shape) -> String;

    /// A value of this shape, from its `scalars` in turn.
    fn value(&self, shape: &Shape, scalars: &mut dyn Iterator<Item = String>) -> String {
        let parts: Vec<_> = match shape {
            Shape::Scalar => return scalars.next().expect("one for each scalar"),
            Shape::Array(element, len) => (0..*len).map(|_| self.value(element, scalars)).collect(),
            Shape::Record(_, fields) => fields.iter().map(|(_, field)| self.value(field, scalars)).collect(),
        };
        let is_long = parts.iter().map(String::len).sum::<usize>() > body::LONGEST;
        self.aggregate(shape, &parts.join(if is_long { ",\n            " } else { ", " }))
    }
}

enum Parameter {
    Value(Shape),
    /// Of any type that has what the formula reads of it.
    Object,
}

/// Declarations and functions, each after what it needs.
pub(crate) struct Listing {
    pub language: Language,
    text: String,
    records: Vec<Shape>,
}

/// The parameters of the function that is being printed, in the order that they are asked for.
#[derive(Default)]
pub(crate) struct Parameters(Vec<(&'static str, Parameter)>);

impl Listing {
    pub fn new(language: Language) -> Self {
        // `kernels/common/vector.cuh` declares this one, with its operators.
        let vector = <crate::base::vector::Vector<Expr> as Value<Expr>>::shape();
        let records = if language == Language::Cuda { vec![vector] } else { Vec::new() };
        Self { language, text: String::new(), records }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Adds code as it is.
    pub fn push(&mut self, code: &str) {
        self.text += code;
    }

    /// A name that `#if` knows too.
    pub fn define(&mut self, name: &str, value: impl Into<Constant>) {
        self.text += &format!("#define {name} {}\n", value.into());
    }

    /// Declares the records in `shape` that are not declared yet.
    pub fn declare(&mut self, shape: &Shape) {
        match shape {
            Shape::Array(element, _) => self.declare(element),
            Shape::Record(name, fields) if !self.records.contains(shape) => {
                fields.iter().for_each(|(_, field)| self.declare(field));
                self.text.extend(self.language.syntaxes().iter().map(|syntax| syntax.record(name, fields)));
                self.records.push(shape.clone());
            }
            _ => {}
        }
    }

    /// Prints what `formula` makes of its parameters.
    pub fn function<V: Value<Expr>>(&mut self, name: &str, formula: impl FnOnce(&mut Parameters) -> V) {
        let mut parameters = Parameters::default();
        let mut results = Vec::new();
        formula(&mut parameters).convert(&mut |result| *results.push_mut(result));
        self.print(name, parameters, &results, &V::shape());
    }

    /// The same for a function of one object, which gives as many scalars as `formula` does.
    pub fn function_of(&mut self, name: &str, object: &'static str, formula: impl FnOnce() -> Vec<Expr>) {
        let results = formula();
        let shape = Shape::Array(Box::new(Shape::Scalar), results.len());
        self.print(name, Parameters(vec![(object, Parameter::Object)]), &results, &shape);
    }

    fn print(&mut self, name: &str, parameters: Parameters, results: &[Expr], shape: &Shape) {
        for (_, parameter) in &parameters.0 {
            if let Parameter::Value(shape) = parameter {
                self.declare(shape);
            }
        }
        self.declare(shape);
        let graph = GRAPH.take();
        for &syntax in self.language.syntaxes() {
            let taken = parameters.0.iter().map(|(name, _)| name.to_string()).collect();
            let body = Body::print(syntax, &graph, taken, results, shape);
            self.text += &format!("{} {{\n{body}}}\n\n", syntax.head(name, &parameters.0, shape));
        }
    }

    /// Prints `function(law, x)`, which calls the one of `calls` that `law.style` numbers. A call is a
    /// style's number, its function, and its record, which is filled from `law.constants`.
    pub fn choice(&mut self, [function, x]: [&str; 2], result: &Shape, calls: &[(usize, &str, Shape)]) {
        self.declare(result);
        let (syntax, is_cuda) = (self.language.syntaxes()[0], self.language == Language::Cuda);
        let zeros = syntax.value(result, &mut std::iter::repeat(syntax.number(0.0)));
        let mut body = if calls.is_empty() { format!("    return {zeros};\n") } else { String::new() };
        for (place, (style, name, record)) in (1..).zip(calls) {
            let constants = syntax.value(record, &mut (0..).map(|index| format!("law.constants[{index}]")));
            let call = format!("return {name}{}({constants}, {x});", if is_cuda { "<T>" } else { "" });
            body += &match place < calls.len() {
                true => format!("    if (law.style == {style}) {{ {call} }}\n"),
                false => format!("    {call}\n"),
            };
        }
        let head = syntax.head(
            function,
            &[("law", Parameter::Object), (x, Parameter::Value(Shape::Scalar))],
            result,
        );
        self.text += &format!("{} {{\n{body}}}\n\n", head.replace("Any_law", &format!("Any_{function}")));
    }
}

impl Parameters {
    pub fn value<V: Value<Expr>>(&mut self, name: &'static str) -> V {
        self.0.push((name, Parameter::Value(V::shape())));
        read(name)
    }

    /// A parameter that the kernel declares, such as a stencil. The formula gets at it with [`read`].
    pub fn object(&mut self, name: &'static str) {
        self.0.push((name, Parameter::Object));
    }
}

/// The value that `code` stands for in the printed function.
pub(crate) fn read<V: Value<Expr>>(code: &str) -> V {
    let mut paths = paths(code.into(), &V::shape()).into_iter();
    V::from_fn(&mut || Node::Input(paths.next().expect("a value has the scalars of its shape")).add())
}

/// The code for each scalar of a value.
fn paths(code: String, shape: &Shape) -> Vec<String> {
    match shape {
        Shape::Scalar => vec![code],
        Shape::Array(element, len) => {
            (0..*len).flat_map(|k| paths(format!("{code}[{k}]"), element)).collect()
        }
        Shape::Record(_, fields) => {
            fields.iter().flat_map(|(name, field)| paths(format!("{code}.{name}"), field)).collect()
        }
    }
}

/// [`read`] for a call, which is made once. The compiler is slow to merge one for each use of a scalar.
pub(crate) fn read_once<V: Value<Expr>>(code: String) -> V {
    let number = GRAPH.with_borrow_mut(|Graph { fetched, .. }| {
        fetched.iter().position(|known| *known == code).unwrap_or_else(|| {
            fetched.push(code);
            fetched.len() - 1
        })
    });
    read(&format!("in{number}"))
}

/// Prints a function whose parameters are all values: see the module's example.
macro_rules! formula {
    ($listing:expr, $name:ident($($parameter:ident),*)) => {
        $crate::laws::print::formula!($listing, $name = |$($parameter),*| {
            $name::<$crate::laws::print::Expr>($($parameter),*)
        })
    };
    ($listing:expr, $name:ident = |$($parameter:ident $(: $type:ty)?),*| $body:expr) => {
        $listing.function(stringify!($name), |parameters| {
            $(let $parameter $(: $type)? = parameters.value(stringify!($parameter));)*
            $body
        })
    };
}
pub(crate) use formula;
