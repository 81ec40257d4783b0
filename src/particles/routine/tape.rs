//! Straight-line code: what the CPU interprets, and what is printed for a GPU.

use std::cell::RefCell;
use std::mem::offset_of;
use std::ops::Range;

use fearless_simd::{Level, dispatch};

use crate::base::scalar::Scalar;
use crate::laws::dynamics::sums::ForceSums;
use crate::laws::print::{Condition, Expr};

/// What a step is given. An axis or a place in a list follows the name.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Input {
    /// In sides of the frame from its centre. On the host it is the position itself.
    Place(u8),
    Image(u8),
    Velocity(u8),
    /// With the node that it waits for.
    Constrained(u8, usize),
    Force(u8),
    InverseMass,
    /// These two count from 0.
    Kind,
    Index,
    Column(usize),
    Memory(usize),
    Uniform(usize, u8),
    /// From here on they are the same for all particles.
    CommonUniform(usize, u8),
    Register(usize),
    /// See [`crate::particles::methods::globals::Globals::kick`].
    Kick,
    /// A number of [`ForceSums`], with the constraints' node if it waits for that.
    ForceSum(u8, Option<usize>),
    /// Never read. It notes that the virial's trace will not do.
    Tensor,
}

impl Input {
    const NUMBER: usize = size_of::<f64>();
    pub(super) const ENERGIES: Range<u8> = 0..(offset_of!(ForceSums<f64>, outside) / Self::NUMBER) as u8;
    /// The first of the forces', and of the constraints'.
    pub(super) const VIRIALS: [u8; 2] = [
        (offset_of!(ForceSums<f64>, virial) / Self::NUMBER) as u8,
        (offset_of!(ForceSums<f64>, constraint_virial) / Self::NUMBER) as u8,
    ];

    pub(super) fn is_common(self) -> bool {
        matches!(
            self,
            Self::CommonUniform(..) | Self::Register(_) | Self::Kick | Self::ForceSum(..) | Self::Tensor
        )
    }
}

/// Operands are the numbers of earlier operations. A truth is 0 or 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Operation {
    Number(f64),
    Input(Input),
    /// By its slot.
    Value(usize),
    Call(Function, [usize; 3]),
}

macro_rules! functions {
    ($($function:ident $name:literal |$a:ident, $b:pat_param, $c:pat_param| $body:expr;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub(super) enum Function { $($function),* }

        impl Function {
            /// By its name among the nodes of a graph.
            pub fn named(name: &str) -> Self {
                match name {
                    $($name => Self::$function,)*
                    _ => unreachable!("no scalar has the function {name}"),
                }
            }

            #[inline(always)]
            fn at<S: Truths>(self, operands: [S; 3]) -> S {
                match (self, operands) { $((Self::$function, [$a, $b, $c]) => $body,)* }
            }

            /// The choice is made outside the loop, which is then vectorised.
            #[inline(always)]
            fn each(self, results: &mut [f64], [a, b, c]: [&[f64]; 3]) {
                let operands = results.iter_mut().zip(a).zip(b).zip(c);
                match self {
                    $(Self::$function => for (((result, &a), &b), &c) in operands {
                        *result = Self::$function.at([a, b, c]);
                    })*
                }
            }
        }
    };
}

functions! {
    Add "+" |a, b, _| a + b;
    Subtract "-" |a, b, _| a - b;
    Multiply "*" |a, b, _| a * b;
    Divide "/" |a, b, _| a / b;
    Negate "negate" |a, _, _| -a;
    Below "<" |a, b, _| S::truth(a.below(b));
    AtMost "<=" |a, b, _| S::truth(a.at_most(b));
    Equals "==" |a, b, _| S::truth(a.equals(b));
    And "&&" |a, b, _| S::truth(a.holds() & b.holds());
    Or "||" |a, b, _| S::truth(a.holds() | b.holds());
    Not "!" |a, _, _| S::truth(!a.holds());
    Select "select" |a, b, c| S::select(a.holds(), b, c);
    Abs "abs" |a, _, _| a.abs();
    Floor "floor" |a, _, _| a.floor();
    Sqrt "sqrt" |a, _, _| a.sqrt();
    Exp "exp" |a, _, _| a.exp();
    Ln "ln" |a, _, _| a.ln();
    Acos "acos" |a, _, _| a.acos();
    Recip "recip" |a, _, _| a.recip();
    Min "min" |a, b, _| a.min(b);
    Max "max" |a, b, _| a.max(b);
    Power "powf" |a, b, _| a.powf(b);
    Atan2 "atan2" |a, b, _| a.atan2(b);
    SinPi "sin_pi" |a, _, _| a.sin_cos_pi().0;
    CosPi "cos_pi" |a, _, _| a.sin_cos_pi().1;
}

/// Between numbers and truths.
trait Truths: Scalar {
    fn holds(self) -> Self::Mask;

    #[inline(always)]
    fn truth(mask: Self::Mask) -> Self {
        Self::select(mask, Self::one(), Self::zero())
    }
}

impl Truths for f64 {
    #[inline(always)]
    fn holds(self) -> bool {
        self != 0.0
    }
}

impl Truths for Expr {
    fn holds(self) -> Condition {
        self.condition().unwrap_or_else(|| self.above(Self::of(0.5)))
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Tape {
    pub(super) operations: Vec<Operation>,
    pub(super) results: Vec<usize>,
}

/// The results of a tape for some particles.
pub(crate) struct Results<'a> {
    tape: &'a Tape,
    rows: &'a [f64],
    count: usize,
}

impl Results<'_> {
    #[inline(always)]
    pub fn row(&self, result: usize) -> &[f64] {
        &self.rows[self.tape.results[result] * self.count..][..self.count]
    }
}

thread_local! {
    static ROWS: RefCell<Vec<f64>> = RefCell::default();
}

impl Tape {
    pub fn len(&self) -> usize {
        self.results.len()
    }

    /// Goes through it for `count` particles at once. `load` gives an input for each of them.
    pub fn run<T>(
        &self,
        count: usize,
        values: &[f64],
        mut load: impl FnMut(Input, &mut [f64]),
        read: impl FnOnce(Results) -> T,
    ) -> T {
        ROWS.with_borrow_mut(|rows| {
            rows.resize(rows.len().max(self.operations.len() * count), 0.0);
            dispatch!(Level::new(), _simd => self.fill(rows, count, values, &mut load));
            read(Results { tape: self, rows, count })
        })
    }

    /// Goes through it once, and puts its results into these slots.
    pub fn decide(&self, slots: &[usize], values: &mut [f64], input: impl Fn(Input) -> f64) {
        ROWS.with_borrow_mut(|all| {
            all.clear();
            for operation in &self.operations {
                all.push(match *operation {
                    Operation::Number(number) => number,
                    Operation::Value(slot) => values[slot],
                    Operation::Input(own) => input(own),
                    Operation::Call(function, [a, b, c]) => function.at([all[a], all[b], all[c]]),
                });
            }
            slots.iter().zip(&self.results).for_each(|(&slot, &result)| values[slot] = all[result]);
        })
    }

    #[inline(always)]
    fn fill(&self, rows: &mut [f64], count: usize, values: &[f64], load: &mut dyn FnMut(Input, &mut [f64])) {
        for (number, operation) in self.operations.iter().enumerate() {
            let (earlier, later) = rows.split_at_mut(number * count);
            let (row, operand) = (&mut later[..count], |at: usize| &earlier[at * count..][..count]);
            match *operation {
                Operation::Number(number) => row.fill(number),
                Operation::Value(slot) => row.fill(values[slot]),
                Operation::Input(input) => load(input, row),
                Operation::Call(function, [a, b, c]) => {
                    function.each(row, [operand(a), operand(b), operand(c)])
                }
            }
        }
    }

    /// The same results as expressions, for printing.
    pub(super) fn replay(&self, input: impl Fn(Input) -> Expr, value: impl Fn(usize) -> Expr) -> Vec<Expr> {
        let mut all: Vec<Expr> = Vec::new();
        for operation in &self.operations {
            all.push(match *operation {
                Operation::Number(number) => Expr::of(number),
                Operation::Value(slot) => value(slot),
                Operation::Input(own) => input(own),
                Operation::Call(function, operands) => function.at(operands.map(|at| all[at])),
            });
        }
        self.results.iter().map(|&at| all[at]).collect()
    }
}
