//! `fix box/relax`: the sides and tilts of the box as coordinates of a minimisation, in LAMMPS's scales.

use std::array::from_fn;

use glam::DVec3;

use super::{Evaluation, PREFIX};
use crate::base::scalar::{Scalar, Value};
use crate::base::vector::Vector;
use crate::lammps::fixes::act::Fix;
use crate::lammps::fixes::barostat::{Barostat, BoxRelax};
use crate::lammps::fixes::formulas::{is_multiple, of, registers, set_registers, total};
use crate::laws::dynamics::sums::Symmetric;
use crate::laws::geometry::Prism;
use crate::laws::print::{Condition, Expr};

/// The row and the column of each component in the matrix of the edges.
const PLACES: [[usize; 2]; 6] = [[0, 0], [1, 1], [2, 2], [0, 1], [0, 2], [1, 2]];

pub(super) struct Relaxation<'a> {
    fix: &'a Fix,
    keys: &'a BoxRelax,
    /// As energies per volume: the mean of the targets, and what each differs from that by.
    hydrostatic: f64,
    deviator: Option<Symmetric<f64>>,
}

impl<'a> Relaxation<'a> {
    pub fn new(at: &Evaluation, fix: &'a Fix, keys: &'a BoxRelax) -> Self {
        let axes: Vec<f64> = keys.barostat.targets[..3].iter().flatten().map(|target| target.start).collect();
        let (mean, unit) =
            (axes.iter().sum::<f64>() / axes.len().max(1) as f64, at.trace.given.system.units.nktv2p());
        let rest = |part: usize| {
            keys.barostat.targets[part].map_or(0.0, |target| target.start - if part < 3 { mean } else { 0.0 })
        };
        let deviator = (0..6).any(|part| rest(part).abs() > 1e-6).then(|| from_fn(|part| rest(part) / unit));
        let relaxation = Self { fix, keys, hydrostatic: mean / unit, deviator };
        for name in ["reference", "first box"] {
            relaxation.keep(at, name, at.evaluations.equals(of(0.0)));
        }
        relaxation
    }

    fn barostat(&self) -> &Barostat {
        &self.keys.barostat
    }

    fn kept(&self, at: &Evaluation, name: &str) -> Prism<Expr> {
        registers(at.trace, &format!("{PREFIX}{name}"), Value::zeros())
    }

    fn keep(&self, at: &Evaluation, name: &str, is_due: Condition) -> Prism<Expr> {
        let cell = Expr::select(is_due, at.trace.cell(), self.kept(at, name));
        set_registers(at.trace, &format!("{PREFIX}{name}"), cell);
        cell
    }

    /// Under `nreset`, when a search has `succeeded`. Returns whether that can happen.
    pub fn renew_reference(&self, at: &Evaluation, succeeded: Condition) -> bool {
        let every = self.barostat().reset_every;
        let renews = self.deviator.is_some() && every > 0;
        if renews {
            self.keep(at, "reference", succeeded & is_multiple(at.iterations, every));
        }
        renews
    }

    /// The work against the targets since the reference, and the force on each coordinate.
    pub fn work_and_forces(&self, at: &Evaluation) -> (Expr, Vec<Expr>) {
        let (trace, barostat, reference) = (&*at.trace, self.barostat(), self.kept(at, "reference"));
        let (dimension, cell) = (trace.given.dimension, trace.cell());
        let flat = |size: Vector<Expr>| [size.x, size.y, if dimension == 3 { size.z } else { of(1.0) }];
        let (first, size, volume) = (flat(reference.size), flat(cell.size), trace.volume());
        let (first_volume, target) = (first[0] * first[1] * first[2], of(self.hydrostatic));
        let mut work = target * (volume - first_volume);
        let forces = if barostat.is_isotropic {
            vec![(trace.virial_trace() - of(dimension as f64) * target * volume) * first[0] / size[0]]
        } else {
            let mut virial = trace.virial();
            let coupled = || (0..3).filter(|&axis| barostat.coupled[axis]);
            let mean = total(coupled().map(|axis| virial[axis])) / of(coupled().count().max(1) as f64);
            coupled().for_each(|axis| virial[axis] = mean);
            let (strain_energy, resistance) =
                self.deviatoric(cell, reference, first_volume, self.kept(at, "first box").size);
            work += strain_energy;
            let force = |part: usize| {
                let [row, _] = PLACES[part];
                let pressing = match part {
                    0..3 => (virial[part] - target * volume) / size[part],
                    3 => virial[part] / size[1],
                    _ => virial[part] / size[2],
                };
                (pressing - resistance[part]) * first[row]
            };
            barostat.parts().map(|(part, _)| force(part)).collect()
        };
        trace.report(&self.fix.reading(None), work);
        (work, forces)
    }

    /// Parrinello and Rahman's strain energy `Tr(Σ h hᵀ) / 2` with `Σ = V₀ h₀⁻¹ (P − p) h₀⁻ᵀ`, and the matrix `h Σ`.
    fn deviatoric(
        &self,
        cell: Prism<Expr>,
        reference: Prism<Expr>,
        volume: Expr,
        first: Vector<Expr>,
    ) -> (Expr, Symmetric<Expr>) {
        let Some(deviator) = self.deviator else { return (of(0.0), Value::zeros()) };
        let part =
            |i: usize, j: usize| PLACES.iter().position(|place| *place == [i.min(j), i.max(j)]).unwrap_or(0);
        // Both by column.
        let inverse = DVec3::AXES.map(|axis| reference.in_edges(Vector::of(axis)).to_array());
        let edges = DVec3::AXES.map(|axis| cell.along_edges(Vector::of(axis)).to_array());
        // So that the pressure, and not this stress, meets the targets in a tilted box.
        let mut deviator = deviator.map(of);
        let [xy, xz, yz] = [inverse[1][0] * first.x, inverse[2][0] * first.x, inverse[2][1] * first.y];
        deviator[1] -= deviator[5] * yz;
        deviator[3] -= deviator[4] * yz;
        deviator[0] -= deviator[3] * xy + deviator[4] * xz;
        let all = |term: &dyn Fn(usize, usize) -> Expr| total((0..9).map(|at| term(at / 3, at % 3)));
        let sigma =
            |i: usize, j: usize| volume * all(&|k, l| inverse[k][i] * deviator[part(k, l)] * inverse[l][j]);
        let energy = all(&|i, j| sigma(i, j) * total((0..3).map(|k| edges[k][i] * edges[k][j])));
        (of(0.5) * energy, PLACES.map(|[i, j]| total((0..3).map(|k| edges[k][i] * sigma(k, j)))))
    }

    pub fn longest_step(&self, direction: &[Expr]) -> Expr {
        of(self.keys.most_change) / direction.iter().fold(of(1e-30), |most, part| most.max(part.abs()))
    }

    /// To the box that lies so far along a `direction`, from where the search began, or now if one `begins`.
    pub fn deform(&self, at: &mut Evaluation, begins: Condition, direction: &[Expr], alpha: Expr) {
        let (barostat, start, reference) =
            (self.barostat(), self.keep(at, "start box", begins), self.kept(at, "reference"));
        let (sides, mut changes) =
            ([self.kept(at, "first box"), reference].map(|cell| cell.size.to_array()), [of(0.0); 6]);
        for (number, (part, _)) in barostat.parts().enumerate() {
            changes[part] = alpha
                * direction[if barostat.is_isotropic { 0 } else { number }]
                * sides[part / 3][PLACES[part][0]];
        }
        let factors = [0, 1, 2].map(|axis| of(1.0) + changes[axis] / start.size.to_array()[axis]);
        let mut to = barostat.stretched(start, factors, Vector::of(barostat.fixed_point));
        to.tilt += Vector::new(changes[3], changes[4], changes[5]);
        // What stays must be seen to, so that its zeros vanish from the step.
        let mut now = Vec::new();
        at.trace.cell().convert(&mut |part| *now.push_mut(part));
        let mut now = now.into_iter();
        let to = to.zip(start, &mut |new, old| now.next().filter(|_| new == old).unwrap_or(new));
        let follows = at.trace.flag(&barostat.dilated.members(at.trace.given.system));
        at.trace.deform(to, follows);
    }
}
