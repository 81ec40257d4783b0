//! From the graph of a step to passes over the particles, and decisions between them.
//!
//! A pass computes all that it needs of a particle anew from the inputs, so nothing is stored for a particle in
//! between. What is the same for all particles is computed once, by a decision, and kept in a slot of the values.

use std::collections::{BTreeMap, BTreeSet};

use super::tape::{Function, Input, Operation, Tape};
use crate::laws::print::{Expr, Node};

/// The numbers that stay in the code. All others are arguments.
const LITERALS: [f64; 5] = [0.0, 1.0, -1.0, 0.5, 2.0];

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Pass {
    /// Computes the values of these slots.
    Decide(Tape, Vec<usize>),
    /// The first `sums` results are added up, and of the others the largest is taken. They go to the slots from
    /// `first` on, unless the value in the slot `due` is 0.
    Reduce { terms: Tape, sums: usize, first: usize, due: usize },
    /// Gives the velocities that constraints then act on.
    Constrain(Tape),
    /// Adds up the energies and the virial.
    TotalForces,
    /// The last.
    Finish(Tape),
}

/// A traced graph, and the slots that have been given out for it.
pub(super) struct Schedule {
    nodes: Vec<Node>,
    inputs: Vec<Input>,
    /// For each node: whether it differs from particle to particle, and how many rounds of passes it waits for.
    is_own: Vec<bool>,
    rounds: Vec<usize>,
    /// As a run begins with them.
    pub values: Vec<f64>,
    arguments: BTreeMap<usize, usize>,
}

impl Schedule {
    /// `values` begins with the registers.
    pub fn new(nodes: Vec<Node>, inputs: Vec<Input>, values: Vec<f64>) -> Self {
        let mut all = Self {
            nodes,
            inputs,
            is_own: Vec::new(),
            rounds: Vec::new(),
            values,
            arguments: BTreeMap::new(),
        };
        for (number, node) in all.nodes.iter().enumerate() {
            let operands = all.waits_for(number);
            let round = operands.iter().map(|at| all.rounds[at.0]).max().unwrap_or(0);
            let (is_own, round) = match (node, all.input(number)) {
                (_, Some(input)) => {
                    (!input.is_common(), round.max(matches!(input, Input::ForceSum(..)).into()))
                }
                (Node::Call("sum" | "largest" | "constrain", _), _) => (false, round + 1),
                _ => (operands.iter().any(|at| all.is_own[at.0]), round),
            };
            all.is_own.push(is_own);
            all.rounds.push(round);
        }
        all
    }

    pub fn is_own(&self, value: Expr) -> bool {
        self.is_own[value.0]
    }

    fn input(&self, node: usize) -> Option<Input> {
        let Node::Input(number) = &self.nodes[node] else { return None };
        self.inputs.get(number.parse::<usize>().ok()?).copied()
    }

    fn waits_for(&self, node: usize) -> Vec<Expr> {
        match self.input(node) {
            Some(Input::Constrained(_, cut) | Input::ForceSum(_, Some(cut))) => vec![Expr(cut)],
            _ => self.nodes[node].operands(),
        }
    }

    fn slot(&mut self, value: f64) -> usize {
        self.values.push(value);
        self.values.len() - 1
    }

    /// Passes that leave the `common` values in their slots, and finish with the results `own`.
    pub fn passes(&mut self, common: &[(usize, Expr)], own: &[Expr]) -> Vec<Pass> {
        let mut needed = vec![false; self.nodes.len()];
        common.iter().map(|(_, value)| value).chain(own).for_each(|value| needed[value.0] = true);
        for number in (0..self.nodes.len()).rev() {
            if needed[number] {
                self.waits_for(number).iter().for_each(|operand| needed[operand.0] = true);
            }
        }
        let needed: Vec<usize> = (0..needed.len()).filter(|&number| needed[number]).collect();
        let last = needed.iter().map(|&number| self.rounds[number]).max().unwrap_or(0);

        // The common values that something reads outside their own decision.
        let mut kept: BTreeSet<usize> = own.iter().map(|value| value.0).collect();
        for &number in &needed {
            let operands = self.nodes[number].operands().into_iter().map(|operand| operand.0);
            kept.extend(operands.filter(|&at| self.is_own[number] || self.rounds[at] < self.rounds[number]));
        }
        kept.retain(|&number| !self.is_own[number] && self.is_computed(number));

        let (mut passes, mut slots) = (Vec::new(), BTreeMap::new());
        for round in 0..=last {
            let called = |name: &str| -> Vec<(usize, Vec<Expr>)> {
                let of_round = needed.iter().filter(|&&number| self.rounds[number] == round + 1);
                let named = of_round
                    .filter(|&&number| matches!(self.nodes[number], Node::Call(own, _) if own == name));
                named.map(|&number| (number, self.nodes[number].operands())).collect()
            };
            let (sums, maxima, cuts) = (called("sum"), called("largest"), called("constrain"));
            let reductions = [&sums[..], &maxima].concat();
            let totals_forces = needed.iter().any(|&number| {
                self.rounds[number] == round + 1 && matches!(self.input(number), Some(Input::ForceSum(..)))
            });

            let fresh: Vec<usize> =
                kept.iter().copied().filter(|&number| self.rounds[number] == round).collect();
            let mut decided: Vec<_> = fresh.iter().map(|&number| (self.slot(0.0), Expr(number))).collect();
            decided.extend(common.iter().filter(|_| round == last));
            let dues: BTreeSet<usize> = reductions.iter().map(|(_, operands)| operands[1].0).collect();
            let results = decided.iter().map(|(_, value)| value.0).chain(dues.iter().copied());
            let mut decision = self.tape(&results.collect::<Vec<_>>(), &slots);
            slots.extend(fresh.into_iter().zip(decided.iter().map(|(slot, _)| *slot)));
            let mut written: Vec<usize> = decided.iter().map(|(slot, _)| *slot).collect();
            let due = decision.results.split_off(written.len()).into_iter().reduce(|one, other| {
                decision.operations.push(Operation::Call(Function::Or, [one, other, one]));
                decision.operations.len() - 1
            });
            decision.results.extend(due);
            let due = due.map(|_| *written.push_mut(self.slot(0.0)));
            passes.extend((!written.is_empty()).then_some(Pass::Decide(decision, written)));

            if let Some(due) = due {
                let terms: Vec<usize> = reductions.iter().map(|(_, operands)| operands[0].0).collect();
                let (terms, first) = (self.tape(&terms, &slots), self.values.len());
                slots.extend(reductions.iter().map(|(number, _)| (*number, self.slot(0.0))));
                passes.push(Pass::Reduce { terms, sums: sums.len(), first, due });
            }
            for (_, velocity) in cuts {
                let parts: Vec<usize> = velocity.iter().map(|part| part.0).collect();
                passes.push(Pass::Constrain(self.tape(&parts, &slots)));
            }
            passes.extend(totals_forces.then_some(Pass::TotalForces));
        }
        let own: Vec<usize> = own.iter().map(|value| value.0).collect();
        passes.push(Pass::Finish(self.tape(&own, &slots)));
        passes
    }

    /// Otherwise it has a slot anyway, or needs none.
    fn is_computed(&self, number: usize) -> bool {
        let has_slot = matches!(self.input(number), Some(Input::Register(_)));
        !has_slot
            && !matches!(
                self.nodes[number],
                Node::Number(_) | Node::Truth(_) | Node::Call("sum" | "largest" | "constrain", _)
            )
    }

    /// The code for these nodes, which takes what it can from the `slots`.
    fn tape(&mut self, results: &[usize], slots: &BTreeMap<usize, usize>) -> Tape {
        let (mut wanted, mut waiting) = (BTreeSet::new(), results.to_vec());
        while let Some(number) = waiting.pop() {
            if wanted.insert(number) && !slots.contains_key(&number) && self.input(number).is_none() {
                waiting.extend(self.nodes[number].operands().iter().map(|operand| operand.0));
            }
        }
        let places: BTreeMap<usize, usize> = wanted.iter().copied().zip(0..).collect();
        let mut operations = Vec::new();
        for number in wanted {
            let call = |name, node: &Node| {
                let operands = node.operands();
                Operation::Call(
                    Function::named(name),
                    [0, 1, 2].map(|k| places[&operands[k % operands.len()].0]),
                )
            };
            operations.push(match (slots.get(&number), self.input(number), self.nodes[number].clone()) {
                (Some(&slot), ..) | (_, Some(Input::Register(slot)), _) => Operation::Value(slot),
                (_, Some(input), _) => Operation::Input(input),
                (.., Node::Truth(truth)) => Operation::Number(truth.into()),
                (.., Node::Number(bits)) => self.number(number, f64::from_bits(bits)),
                (.., node @ Node::Prefix("-", _)) => call("negate", &node),
                (.., node @ (Node::Prefix(name, _) | Node::Infix(_, name, _) | Node::Call(name, _))) => {
                    call(name, &node)
                }
                (.., node) => call("select", &node),
            });
        }
        Tape::new(operations, results.iter().map(|number| places[number]).collect())
    }

    fn number(&mut self, node: usize, number: f64) -> Operation {
        if LITERALS.contains(&number) {
            return Operation::Number(number);
        }
        let slot = self.arguments.get(&node).copied().unwrap_or_else(|| self.slot(number));
        self.arguments.insert(node, slot);
        Operation::Value(slot)
    }
}
