//! A scalar that records what is done with it.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::{Add, AddAssign, BitAnd, BitOr, Div, Mul, MulAssign, Neg, Not, Sub, SubAssign};

use crate::base::scalar::{Scalar, Value};

/// A node of the function that this thread is printing.
///
/// Equal expressions are one node. Constants are folded, and a factor that is the constant 0 takes
/// its product with it, so a formula that is given constant zeros prints without those terms.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Expr(pub usize);

/// What comparing two [`Expr`]s gives.
#[derive(Clone, Copy)]
pub(crate) struct Condition(pub Expr);

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Node {
    /// The bits of an `f64`.
    Number(u64),
    Truth(bool),
    /// Code that reads a parameter.
    Input(String),
    Prefix(&'static str, Expr),
    Infix(Expr, &'static str, Expr),
    /// By the name of the method of [`Scalar`].
    Call(&'static str, Vec<Expr>),
    Select([Expr; 3]),
}

#[derive(Default)]
pub(super) struct Graph {
    /// Each after its operands.
    pub nodes: Vec<Node>,
    pub names: HashMap<Expr, &'static str>,
    /// The code that [`super::read_once`] was given.
    pub fetched: Vec<String>,
    known: HashMap<Node, Expr>,
}

thread_local! {
    pub(super) static GRAPH: RefCell<Graph> = RefCell::default();
}

/// Does `work` with a graph of its own, and returns that graph's nodes too.
pub(crate) fn traced<T>(work: impl FnOnce() -> T) -> (T, Vec<Node>) {
    let outer = GRAPH.take();
    (work(), GRAPH.replace(outer).nodes)
}

impl Node {
    pub fn add(self) -> Expr {
        GRAPH.with_borrow_mut(|Graph { nodes, known, .. }| {
            *known.entry(self).or_insert_with_key(|node| {
                nodes.push(node.clone());
                Expr(nodes.len() - 1)
            })
        })
    }

    pub fn operands(&self) -> Vec<Expr> {
        match self {
            Self::Number(_) | Self::Truth(_) | Self::Input(_) => Vec::new(),
            Self::Prefix(_, operand) => vec![*operand],
            Self::Infix(left, _, right) => vec![*left, *right],
            Self::Call(_, operands) => operands.clone(),
            Self::Select(operands) => operands.to_vec(),
        }
    }
}

impl Expr {
    fn node(self) -> Node {
        GRAPH.with_borrow(|graph| graph.nodes[self.0].clone())
    }

    pub fn constant(self) -> Option<f64> {
        if let Node::Number(bits) = self.node() { Some(f64::from_bits(bits)) } else { None }
    }

    /// The inverse of [`Condition::number`].
    pub fn condition(self) -> Option<Condition> {
        let Node::Select([condition, yes, no]) = self.node() else { return None };
        (yes.constant() == Some(1.0) && no.constant() == Some(0.0)).then_some(Condition(condition))
    }

    fn arithmetic(self, operator: &'static str, other: Self, fold: fn(f64, f64) -> f64) -> Self {
        match (self.constant(), operator, other.constant()) {
            (Some(left), _, Some(right)) => Self::of(fold(left, right)),
            (Some(0.0), "*" | "/", _) | (_, "*", Some(0.0)) => Self::zero(),
            (_, "+" | "-", Some(0.0)) | (_, "*" | "/", Some(1.0)) => self,
            (Some(0.0), "+", _) | (Some(1.0), "*", _) => other,
            (Some(0.0), "-", _) | (Some(-1.0), "*", _) => -other,
            (_, "*", Some(-1.0)) => -self,
            _ => Node::Infix(self, operator, other).add(),
        }
    }

    fn comparison(self, operator: &'static str, other: Self, fold: fn(f64, f64) -> bool) -> Condition {
        let known = self.constant().zip(other.constant()).map(|(left, right)| fold(left, right));
        Condition(known.map_or(Node::Infix(self, operator, other), Node::Truth).add())
    }

    fn call<const N: usize>(function: &'static str, operands: [Self; N], fold: fn([f64; N]) -> f64) -> Self {
        let constants = operands.map(Self::constant);
        if constants.contains(&None) {
            return Node::Call(function, operands.to_vec()).add();
        }
        Self::of(fold(constants.map(Option::unwrap_or_default)))
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident $operator:tt $(, $assign_trait:ident $assign:ident)?;)*) => {$(
        impl $trait for Expr {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                self.arithmetic(stringify!($operator), other, |left, right| left $operator right)
            }
        }

        $(impl $assign_trait for Expr {
            fn $assign(&mut self, other: Self) {
                *self = $trait::$method(*self, other);
            }
        })?
    )*};
}
operators!(Add add +, AddAssign add_assign; Sub sub -, SubAssign sub_assign; Mul mul *, MulAssign mul_assign; Div div /;);

impl Neg for Expr {
    type Output = Self;

    fn neg(self) -> Self {
        self.constant().map_or_else(|| Node::Prefix("-", self).add(), |number| Self::of(-number))
    }
}

macro_rules! functions {
    ($($function:ident($($other:ident)?)),*) => {$(
        fn $function(self $(, $other: Self)?) -> Self {
            Self::call(stringify!($function), [self $(, $other)?], |[own $(, $other)?]| own.$function($($other)?))
        }
    )*};
}

impl Scalar for Expr {
    type Mask = Condition;

    functions!(abs(), floor(), sqrt(), exp(), ln(), acos(), recip(), min(b), max(b), powf(b), atan2(b));

    fn of(x: f64) -> Self {
        Node::Number(x.to_bits()).add()
    }

    fn below(self, other: Self) -> Condition {
        self.comparison("<", other, f64::below)
    }

    fn at_most(self, other: Self) -> Condition {
        self.comparison("<=", other, f64::at_most)
    }

    fn equals(self, other: Self) -> Condition {
        self.comparison("==", other, f64::equals)
    }

    fn select<V: Value<Self>>(mask: Condition, yes: V, no: V) -> V {
        yes.zip(no, &mut |yes, no| match mask.0.node() {
            Node::Truth(false) => no,
            Node::Truth(true) => yes,
            _ if yes == no => yes,
            _ => Node::Select([mask.0, yes, no]).add(),
        })
    }

    fn sin_cos_pi(self) -> (Self, Self) {
        let sine = Self::call("sin_pi", [self], |[x]| x.sin_cos_pi().0);
        (sine, Self::call("cos_pi", [self], |[x]| x.sin_cos_pi().1))
    }

    fn named(self, name: &'static str) -> Self {
        GRAPH.with_borrow_mut(|graph| graph.names.insert(self, name));
        self
    }
}

impl Condition {
    pub fn of(truth: bool) -> Self {
        Self(Node::Truth(truth).add())
    }

    /// 1 where it holds, else 0.
    pub fn number(self) -> Expr {
        Expr::select(self, Expr::one(), Expr::zero())
    }

    /// `decisive` is the value of one side that settles the whole.
    fn join(self, operator: &'static str, other: Self, decisive: bool) -> Self {
        match (self.0.node(), other.0.node()) {
            (Node::Truth(left), _) => [other, self][usize::from(left == decisive)],
            (_, Node::Truth(right)) => [self, other][usize::from(right == decisive)],
            _ => Self(Node::Infix(self.0, operator, other.0).add()),
        }
    }
}

impl BitAnd for Condition {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        self.join("&&", other, false)
    }
}

impl BitOr for Condition {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.join("||", other, true)
    }
}

impl Not for Condition {
    type Output = Self;

    fn not(self) -> Self {
        Self(
            if let Node::Truth(truth) = self.0.node() {
                Node::Truth(!truth)
            } else {
                Node::Prefix("!", self.0)
            }
            .add(),
        )
    }
}
