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
#[cfg(all(test, feature = "gui"))]
mod wgsl;

use body::Body;
pub(crate) use expr::{Condition, Expr};
use expr::{GRAPH, Graph, Node};

use crate::base::scalar::{Shape, Value};

/// How a language spells things.
trait Language {
    fn number(&self, x: f64) -> String;
    /// The name of the function that stands for a method of `Scalar`.
    fn function(&self, method: &'static str) -> &'static str;
    fn select(&self, condition: &str, yes: &str, no: &str) -> String;
    fn binding(&self, name: &str, value: &str, is_condition: bool) -> String;
    /// The same for a value of any shape.
    fn alias(&self, name: &str, value: &str) -> String;
    /// An array or a record with these parts.
    fn aggregate(&self, shape: &Shape, parts: &str) -> String;
    fn record(&self, name: &str, fields: &[(&str, Shape)]) -> String;
    /// All before the body.
    fn head(&self, name: &str, parameters: &[(&str, Parameter)], result: &Shape) -> String;
}

enum Parameter {
    Value(Shape),
    /// Of any type that has what the formula reads of it.
    Object,
}

/// Declarations and functions, each after what it needs.
pub(crate) struct Listing {
    language: &'static dyn Language,
    text: String,
    records: Vec<Shape>,
}

/// The parameters of the function that is being printed, in the order that they are asked for.
#[derive(Default)]
pub(crate) struct Parameters(Vec<(&'static str, Parameter)>);

impl Listing {
    pub fn cuda() -> Self {
        // `kernels/common/vector.cuh` declares this one, with its operators.
        let vector = <crate::base::vector::Vector<Expr> as Value<Expr>>::shape();
        Self { language: &cuda::Cuda, text: String::new(), records: vec![vector] }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Adds code as it is.
    pub fn push(&mut self, code: &str) {
        self.text += code;
    }

    /// Declares the records in `shape` that are not declared yet.
    pub fn declare(&mut self, shape: &Shape) {
        match shape {
            Shape::Array(element, _) => self.declare(element),
            Shape::Record(name, fields) if !self.records.contains(shape) => {
                fields.iter().for_each(|(_, field)| self.declare(field));
                self.text += &self.language.record(name, fields);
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
        for (_, parameter) in &parameters.0 {
            if let Parameter::Value(shape) = parameter {
                self.declare(shape);
            }
        }
        self.declare(&V::shape());
        let taken = parameters.0.iter().map(|(name, _)| name.to_string()).collect();
        let body = Body::print(self.language, &GRAPH.take(), taken, &results, &V::shape());
        self.text += &format!("{} {{\n{body}}}\n\n", self.language.head(name, &parameters.0, &V::shape()));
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
    let mut paths = paths(code.into(), &V::shape()).into_iter();
    V::from_fn(&mut || Node::Input(paths.next().expect("a value has the scalars of its shape")).add())
}

/// The same for a call, which is made once. The compiler is slow to merge one for each use of a scalar.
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
