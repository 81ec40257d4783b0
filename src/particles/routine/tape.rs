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

impl Operation {
    fn is_constant(self) -> bool {
        matches!(self, Self::Number(_) | Self::Value(_))
    }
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
            fn each(self, rows: &mut [Row], to: usize, [a, b, c]: [usize; 3]) {
                match self {
                    $(Self::$function => {
                        let (mut row, [a, b, c]) = ([0.0; AT_ONCE], [&rows[a].0, &rows[b].0, &rows[c].0]);
                        for k in 0..AT_ONCE {
                            row[k] = Self::$function.at([a[k], b[k], c[k]]);
                        }
                        rows[to].0 = row;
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
    /// Where the CPU keeps what each operation gives, and how many rows that takes.
    rows: Vec<usize>,
    height: usize,
}

/// So many particles go through a tape at once.
pub(crate) const AT_ONCE: usize = 64;

/// A number for each of those.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Row([f64; AT_ONCE]);

/// The results of a tape for some particles. Past the last of those they are anything.
#[derive(Clone, Copy)]
pub(crate) struct Results<'a> {
    tape: &'a Tape,
    rows: &'a [Row],
}

impl<'a> Results<'a> {
    #[inline(always)]
    pub fn row(self, result: usize) -> &'a [f64; AT_ONCE] {
        &self.rows[self.tape.rows[self.tape.results[result]]].0
    }
}

thread_local! {
    static ROWS: RefCell<Vec<Row>> = RefCell::default();
}

impl Tape {
    /// A row is used again once nothing reads it any more, so that all stay in the nearest cache.
    pub(super) fn new(operations: Vec<Operation>, results: Vec<usize>) -> Self {
        let operands = |number: usize| {
            if let Operation::Call(_, own) = operations[number] { own.to_vec() } else { Vec::new() }
        };
        let mut last_read = vec![0; operations.len()];
        (0..operations.len())
            .for_each(|number| operands(number).iter().for_each(|&at| last_read[at] = number));
        results.iter().for_each(|&at| last_read[at] = usize::MAX);
        let (mut rows, mut free, mut unused) = (Vec::new(), Vec::new(), 0..);
        for (number, operation) in operations.iter().enumerate() {
            for at in operands(number) {
                if last_read[at] == number && !operations[at].is_constant() {
                    last_read[at] = usize::MAX;
                    free.push(rows[at]);
                }
            }
            let old = if operation.is_constant() { None } else { free.pop() };
            rows.extend(old.or_else(|| unused.next()));
        }
        Self { operations, results, rows, height: unused.start }
    }

    pub fn len(&self) -> usize {
        self.results.len()
    }

    /// Goes through it for `count` particles, a range of them at a time. `load` gives an input for each of those.
    pub fn run(
        &self,
        count: usize,
        values: &[f64],
        mut load: impl FnMut(Input, Range<usize>, &mut [f64]),
        mut read: impl FnMut(Range<usize>, Results),
    ) {
        let mut rows = ROWS.take();
        rows.resize(rows.len().max(self.height), Row([0.0; AT_ONCE]));
        for (operation, &row) in self.operations.iter().zip(&self.rows) {
            match *operation {
                Operation::Number(number) => rows[row].0.fill(number),
                Operation::Value(slot) => rows[row].0.fill(values[slot]),
                _ => {}
            }
        }
        for first in (0..count).step_by(AT_ONCE) {
            let range = first..count.min(first + AT_ONCE);
            self.fill(&mut rows, &mut |input, row| load(input, range.clone(), &mut row[..range.len()]));
            read(range, Results { tape: self, rows: &rows });
        }
        ROWS.set(rows);
    }

    fn fill(&self, rows: &mut [Row], load: &mut dyn FnMut(Input, &mut [f64])) {
        dispatch!(Level::new(), _simd => self.fill_vectorised(rows, load));
    }

    #[inline(always)]
    fn fill_vectorised(&self, rows: &mut [Row], load: &mut dyn FnMut(Input, &mut [f64])) {
        for (operation, &row) in self.operations.iter().zip(&self.rows) {
            match *operation {
                Operation::Input(input) => load(input, &mut rows[row].0),
                Operation::Call(function, [a, b, c]) => {
                    function.each(rows, row, [self.rows[a], self.rows[b], self.rows[c]])
                }
                _ => {}
            }
        }
    }

    /// Goes through it once, and puts its results into these slots.
    pub fn decide(&self, slots: &[usize], values: &mut [f64], input: impl Fn(Input) -> f64) {
        let mut all = Vec::with_capacity(self.operations.len());
        for operation in &self.operations {
            all.push(match *operation {
                Operation::Number(number) => number,
                Operation::Value(slot) => values[slot],
                Operation::Input(own) => input(own),
                Operation::Call(function, [a, b, c]) => function.at([all[a], all[b], all[c]]),
            });
        }
        slots.iter().zip(&self.results).for_each(|(&slot, &result)| values[slot] = all[result]);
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
