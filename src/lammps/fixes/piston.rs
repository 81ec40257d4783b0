//! The box under `fix npt` and `fix nph`: the equations of Martyna, Tobias and Klein with the strain energy of
//! Parrinello and Rahman, split as LAMMPS splits them.

use std::array::from_fn;

use super::act::Step;
use super::barostat::Barostat;
use super::formulas::{is_multiple, of, total};
use crate::base::error::Result;
use crate::base::scalar::{Scalar, Value, narrowed};
use crate::base::vector::Vector;
use crate::laws::dynamics::sums::Symmetric;
use crate::laws::geometry::Prism;
use crate::laws::print::{Condition, Expr};

/// The row and the column of each part of a symmetric tensor.
const PLACES: [[usize; 2]; 6] = [[0, 0], [1, 1], [2, 2], [0, 1], [0, 2], [1, 2]];

/// `M T Mᵀ`, for the matrix of a linear map.
fn transformed(map: impl Fn(Vector<Expr>) -> Vector<Expr>, tensor: Symmetric<Expr>) -> Symmetric<Expr> {
    let [xx, yy, zz, xy, xz, yz] = tensor;
    let half = [[xx, xy, xz], [xy, yy, yz], [xz, yz, zz]].map(|column| map(column.into()).to_array());
    let whole = [0, 1, 2].map(|row| map(half.map(|column| column[row]).into()).to_array());
    PLACES.map(|[row, column]| whole[row][column])
}

pub(super) struct Piston<'a> {
    pub barostat: &'a Barostat,
    pub has_mtk: bool,
    /// The thermal energy from which its mass is made.
    pub kt: Expr,
    pub count: f64,
}

impl Piston<'_> {
    /// The rates of strain.
    pub fn rates(&self, step: &Step) -> Symmetric<Expr> {
        self.state(step, "strain rate")
    }

    fn state(&self, step: &Step, name: &str) -> Symmetric<Expr> {
        let is_free = |part: usize| self.barostat.targets[part].is_some();
        from_fn(|part| if is_free(part) { step.get(&format!("{name} {part}"), of(0.0)) } else { of(0.0) })
    }

    fn change(&self, step: &Step, name: &str, change: impl Fn(usize, Expr) -> Expr) {
        let state = self.state(step, name);
        for (part, _) in self.barostat.parts() {
            step.set(&format!("{name} {part}"), change(part, state[part]));
        }
    }

    pub fn slow(&self, step: &Step, factor: Expr) {
        self.change(step, "strain rate", |_, rate| rate * factor);
    }

    fn mass(&self, part: usize) -> Expr {
        let period = self.barostat.targets[part].map_or(0.0, |target| target.period);
        self.kt * of((self.count + 1.0) * period * period)
    }

    /// For each component.
    pub fn twice_kinetic(&self, step: &Step) -> Symmetric<Expr> {
        let rates = self.rates(step);
        from_fn(|part| self.mass(part) * rates[part].squared())
    }

    fn axes(&self) -> impl Iterator<Item = usize> + Clone + use<> {
        self.barostat.parts().map(|(part, _)| part).filter(|part| *part < 3)
    }

    fn mean(&self, tensor: Symmetric<Expr>) -> Expr {
        total(self.axes().map(|axis| tensor[axis])) / of(self.axes().count().max(1) as f64)
    }

    /// As energies per volume.
    fn targets(&self, step: &Step) -> Symmetric<Expr> {
        let unit = of(1.0 / step.trace.given.system.units.nktv2p());
        self.barostat.targets.map(|target| target.map_or(of(0.0), |target| target.at(step.ramp()) * unit))
    }

    /// The box that strains are measured from, and its volume.
    fn reference(&self, step: &Step) -> (Prism<Expr>, Expr) {
        let cell: Prism<Expr> = step.get("reference", narrowed(Prism::from(step.trace.given.system.cell())));
        (
            cell,
            cell.size.x * cell.size.y * if step.trace.given.dimension == 3 { cell.size.z } else { of(1.0) },
        )
    }

    /// On the steps of `nreset`, among those when it `may`.
    pub fn renew_reference(&self, step: &Step, may: Condition) {
        if self.barostat.is_deviatoric && self.barostat.reset_every > 0 {
            let is_due =
                is_multiple(step.number() - of(step.script.clock.begin as f64), self.barostat.reset_every);
            step.set("reference", Expr::select(may & is_due, step.trace.cell(), self.reference(step).0));
        }
    }

    /// `V₀ h₀⁻¹ (P − p) h₀⁻ᵀ`, where `h₀` is the reference, and `p` the mean of the targets `P`.
    fn sigma(&self, step: &Step) -> Symmetric<Expr> {
        if !self.barostat.is_deviatoric {
            return Value::zeros();
        }
        let ((reference, volume), targets) = (self.reference(step), self.targets(step));
        let stress = from_fn(|part| targets[part] - if part < 3 { self.mean(targets) } else { of(0.0) });
        transformed(|vector| reference.in_edges(vector), stress).map(|part| part * volume)
    }

    /// `½ tr(σ h hᵀ)`.
    fn strain_energy(&self, step: &Step) -> Expr {
        let (cell, sigma) = (step.trace.cell(), self.sigma(step));
        let unit = from_fn(|part| of((part < 3).into()));
        let square = transformed(|vector| cell.along_edges(vector), unit);
        total((0..6).map(|part| of(if part < 3 { 0.5 } else { 1.0 }) * sigma[part] * square[part]))
    }

    /// Half a step of the rates, under the present pressure.
    pub fn push(&self, step: &mut Step, dt: Expr, drag: Expr, twice_kinetic: Expr) -> Result<()> {
        let (pressure, volume) = (self.barostat.felt(step)?, step.trace.volume());
        let (hydrostatic, cell) = (self.mean(self.targets(step)), step.trace.cell());
        let deviatoric = transformed(|vector| cell.along_edges(vector), self.sigma(step));
        let thermal = step.thermal(Condition::of(true))?;
        let mtk = self.mtk_share()
            * match self.barostat.is_isotropic {
                true => twice_kinetic / of(step.trace.given.dimension as f64),
                false => self.mean(step.shared.flux(step.trace, thermal, true)),
            };
        self.change(step, "strain rate", |part, rate| {
            let own = if part < 3 { mtk - hydrostatic * volume } else { of(0.0) };
            let force = pressure[part] * volume + own - deviatoric[part];
            (rate + of(0.5) * dt * force / self.mass(part)) * drag
        });
        Ok(())
    }

    fn mtk_share(&self) -> Expr {
        of(if self.has_mtk { 1.0 / self.count.max(1.0) } else { 0.0 })
    }

    /// Half a step of the atoms' velocities, which the growing box slows.
    pub fn cool(&self, step: &mut Step, dt: Expr) -> Result<()> {
        let (rates, thermal) = (self.rates(step), step.thermal(Condition::of(true))?);
        let mtk = self.mean(rates) * self.mtk_share();
        let factors: Vector<Expr> = [0, 1, 2].map(|axis| (of(-0.25) * dt * (rates[axis] + mtk)).exp()).into();
        let midway = thermal.velocity.times(factors);
        let shear = Prism { tilt: Vector::new(rates[3], rates[4], rates[5]), ..Value::zeros() };
        let sheared = midway - shear.along_edges(midway) * (of(0.5) * dt);
        step.set_velocity(step.inside, thermal.bias + sheared.times(factors));
        Ok(())
    }

    /// Half a step of the box.
    pub fn dilate(&self, step: &mut Step) {
        let (rates, old, half) = (self.rates(step), step.trace.cell(), of(0.5) * step.dt());
        self.change(step, "strain", |part, strain| strain + half * rates[part]);
        // Half of that for the tilts, in an order that reads the same backwards.
        let tilted = |tilt: Vector<Expr>| {
            let mut tilt = tilt.to_array();
            for (k, share) in [(1, 0.25), (2, 0.5), (0, 0.5), (1, 0.25)] {
                if self.barostat.targets[3 + k].is_some() {
                    let (time, [row, _]) = (of(share) * half, PLACES[3 + k]);
                    let shear = match k {
                        0 => rates[3] * old.size.y,
                        1 => rates[3] * tilt[2] + rates[4] * old.size.z,
                        _ => rates[5] * old.size.z,
                    };
                    let growth = (of(0.5) * time * rates[row]).exp();
                    tilt[k] = (tilt[k] * growth + time * shear) * growth;
                }
            }
            Vector::from(tilt)
        };
        let factors = [0, 1, 2].map(|axis| (half * rates[axis]).exp());
        let about = Vector::of(self.barostat.fixed_point);
        let new = self.barostat.stretched(Prism { tilt: tilted(old.tilt), ..old }, factors, about);
        self.barostat.deform(step, Prism { tilt: tilted(new.tilt), ..new });
    }

    /// The strains, their rates, the work against the pressure and the kinetic energies as LAMMPS lists them,
    /// and the strain energy if there is one.
    pub fn outputs(&self, step: &Step) -> ([Vec<Expr>; 4], Option<Expr>) {
        let work = self.mean(self.targets(step)) * (step.trace.volume() - self.reference(step).1);
        let axes = of(self.axes().count().max(1) as f64);
        let shares = from_fn(|part| if self.axes().any(|axis| axis == part) { work / axes } else { of(0.0) });
        let listed = |tensor: Symmetric<Expr>, is_energy: bool| match self.barostat.is_isotropic {
            true => vec![if is_energy { total(tensor) } else { tensor[0] }],
            false => {
                [0, 1, 2, 5, 4, 3][..listed_parts(self.barostat)].iter().map(|&part| tensor[part]).collect()
            }
        };
        let lists = [
            listed(self.state(step, "strain"), false),
            listed(self.rates(step), false),
            listed(shares, true),
            listed(self.twice_kinetic(step).map(|twice| of(0.5) * twice), true),
        ];
        (lists, self.barostat.is_deviatoric.then(|| self.strain_energy(step)))
    }
}

pub(super) fn listed_parts(barostat: &Barostat) -> usize {
    match (barostat.is_isotropic, barostat.is_triclinic()) {
        (true, _) => 1,
        (_, false) => 3,
        (_, true) => 6,
    }
}
