//! The same formulas on a system in the host's memory.

use std::ops::Range;

use glam::DVec3;

use super::schedule::{Pass, Schedule};
use super::tape::{Input, Tape};
use super::trace::{Given, Trace};
use crate::base::error::Result;
use crate::base::random;
use crate::base::scalar::narrowed;
use crate::laws::geometry::Prism;
use crate::laws::print::{Expr, traced};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Evaluated {
    Common(f64),
    /// In order of id.
    Each(Vec<f64>),
}

impl Evaluated {
    /// For the particle with this index.
    pub fn at(&self, index: usize) -> f64 {
        match self {
            Self::Common(value) => *value,
            Self::Each(values) => values[index],
        }
    }
}

impl Trace<'_> {
    /// The values of what `formulas` returns, for the system as it is given. Without `forces` those are 0, as are the
    /// potential energy and the virial. Random numbers depend on their seeds alone.
    pub fn on_host(
        given: Given,
        forces: &[DVec3],
        formulas: impl FnOnce(&mut Trace) -> Result<Vec<Expr>>,
    ) -> Result<Vec<Evaluated>> {
        let (system, cell) = (given.system, given.system.cell());
        let ((results, notes), nodes) = traced(|| {
            let mut trace = Trace::new(Given { constraints: &[], ..given });
            trace.cell = narrowed(Prism::from(cell));
            trace.frame = Prism { origin: trace.cell.center(), ..trace.cell };
            trace.position = trace.inputs(Input::Place);
            trace.place = trace.frame.in_edges(trace.position - trace.frame.origin);
            (formulas(&mut trace), trace.notes.into_inner())
        });
        let results = results?;
        let mut values: Vec<f64> = notes.registers.iter().map(|(_, first, _)| *first).collect();
        let first = values.len();
        values.resize(first + results.len(), 0.0);
        let mut schedule = Schedule::new(nodes, notes.inputs, values);
        let (own, common): (Vec<_>, Vec<_>) =
            (first..).zip(results.iter().copied()).partition(|(_, result)| schedule.is_own(*result));
        let passes = schedule.passes(&common, &own.iter().map(|(_, result)| *result).collect::<Vec<_>>());

        let periodic = DVec3::from(given.periodic.map(f64::from));
        let image = |index: usize| cell.fractions(system.particles[index].position).floor() * periodic;
        let uniform = |stream: usize, index| random::uniform(notes.seeds[stream], stream as u16, 0, index);
        let input = |input: Input, index: usize| {
            let particle = || &system.particles[index];
            match input {
                Input::Place(axis) => (particle().position - cell.along_edges(image(index)))[axis.into()],
                Input::Image(axis) => image(index)[axis.into()],
                Input::Velocity(axis) => particle().velocity[axis.into()],
                Input::Force(axis) => forces.get(index).map_or(0.0, |force| force[axis.into()]),
                Input::InverseMass => (system.mass(particle()) * system.units.mvv2e()).recip(),
                Input::Kind => particle().kind.into(),
                Input::Index => index as f64,
                Input::Column(column) => notes.columns[column][index],
                Input::Uniform(stream, k) | Input::CommonUniform(stream, k) => {
                    uniform(stream, index as u64)[usize::from(k)]
                }
                _ => 0.0,
            }
        };
        let each = |tape: &Tape, values: &[f64], take: &mut dyn FnMut(usize, &[f64])| {
            let load = |own, indices: Range<usize>, row: &mut [f64]| {
                indices.zip(row).for_each(|(index, to)| *to = input(own, index))
            };
            tape.run(
                if tape.len() > 0 { system.particles.len() } else { 0 },
                values,
                load,
                |indices, results| {
                    (0..tape.len()).for_each(|number| take(number, &results.row(number)[..indices.len()]))
                },
            );
        };
        let (mut values, mut columns) = (schedule.values, vec![Vec::new(); own.len()]);
        for pass in &passes {
            match pass {
                Pass::Decide(tape, slots) => tape.decide(slots, &mut values, |own| input(own, 0)),
                &Pass::Reduce { ref terms, sums, first, .. } => {
                    let mut totals = super::totals(terms, sums);
                    each(terms, &values, &mut |number, row| {
                        super::join(&mut totals[number], number < sums, row)
                    });
                    values[first..][..totals.len()].copy_from_slice(&totals);
                }
                Pass::Finish(tape) => each(tape, &values, &mut |number, row| columns[number].extend(row)),
                Pass::Constrain(_) | Pass::TotalForces => {}
            }
        }
        let mut evaluated: Vec<_> =
            values[first..][..results.len()].iter().copied().map(Evaluated::Common).collect();
        own.iter()
            .zip(columns)
            .for_each(|((slot, _), column)| evaluated[slot - first] = Evaluated::Each(column));
        Ok(evaluated)
    }
}
