//! One step of all fixes, as formulas, and what variables may read within it.

use super::act::{Act, Role, Step};
use super::formulas::{of, ones, ratio};
use super::integrators::Nve;
use super::reneighbor::is_lost;
use super::shared::Shared;
use super::styles::Kind;
use crate::base::error::{Error, Result};
use crate::base::scalar::{Scalar, Value as _};
use crate::base::vector::Vector;
use crate::lammps::{Group, Look, Placed, Provider, Script, Value};
use crate::laws::geometry::Prism;
use crate::laws::print::{Condition, Expr};
use crate::particles::routine::{Evaluated, Given, Trace};
use crate::system::Particle;

const PRESSURES: [&str; 6] = ["pxx", "pyy", "pzz", "pxy", "pxz", "pyz"];

impl Script {
    /// Whether the step is velocity Verlet on all atoms in a periodic box, and nothing else.
    pub fn is_plain_nve(&self) -> bool {
        let mut acting = self.fixes.all.iter().filter(|(_, kind)| kind.act().role() != Role::Bystander);
        let is_nve = matches!(acting.next(), Some((fix, Kind::Nve(Nve::Plain))) if fix.group == Group::ALL);
        is_nve && acting.next().is_none() && self.world.boundary.periodic() == [true; 3]
    }

    fn stage(
        &self,
        trace: &mut Trace,
        shared: &mut Shared,
        stage: impl Fn(&dyn Act, &mut Step) -> Result<()>,
    ) -> Result<()> {
        for (fix, kind) in &self.fixes.all {
            let (act, roles) = (kind.act(), [Role::Force, Role::Potential]);
            if if self.clock.is_minimizing {
                roles.contains(&act.role())
            } else {
                act.role() != Role::Bystander
            } {
                let inside = trace.flag(&fix.group.members(trace.given.system));
                let mut step = Step { script: self, trace, fix, inside, shared };
                stage(act, &mut step).map_err(|error| fix.origin.locate(error))?;
            }
        }
        Ok(())
    }

    fn post_force(&self, trace: &mut Trace, shared: &mut Shared) -> Result<()> {
        if self.world.boundary.shrinks() {
            shared.lag(self, trace);
        }
        let why = "atoms are lost: one has left through a fixed side of the box. Put a wall there, \
            or use `boundary s` or `thermo_modify lost ignore`";
        match self.drops_lost_atoms() {
            true => trace.report("lost atoms", trace.sum(is_lost(self, trace, 0.0).number())),
            false => trace.fail_if(is_lost(self, trace, self.skin()), why),
        }
        self.stage(trace, shared, |act, step| act.post_force(step))?;
        let axes = ones([true, true, self.world.dimension == 3]);
        trace.force = trace.force.times(axes);
        trace.velocity = trace.velocity.times(axes);
        shared
            .virial
            .iter()
            .enumerate()
            .for_each(|(part, sum)| trace.report(&format!("fix virial {part}"), *sum));
        Ok(())
    }

    /// All that the fixes do in a minimisation. Returns the energy that they add.
    pub fn trace_forces(&self, trace: &mut Trace) -> Result<Expr> {
        let mut shared = Shared::new(trace);
        self.post_force(trace, &mut shared).map(|()| shared.energy)
    }

    pub fn trace_step(&self, trace: &mut Trace) -> Result<()> {
        if self.clock.is_minimizing {
            return self.trace_forces(trace).map(drop);
        }
        let shared = &mut Shared::new(trace);
        // An atom that LAMMPS has not wrapped yet still has the velocity of the far side of a sheared box.
        let lags = self.fixes.remaps_velocities();
        let lag = if lags { shared.lag(self, trace) } else { Vector::zeros() };
        trace.velocity += self.deformation_rates(trace).along_edges(lag);

        self.post_force(trace, shared)?;
        if trace.given.constraints.is_empty() {
            self.stage(trace, shared, |act, step| act.final_kick(step).and(act.final_integrate(step)))?;
        } else {
            self.stage(trace, shared, |act, step| act.final_kick(step))?;
            trace.constrain();
            self.stage(trace, shared, |act, step| act.final_integrate(step))?;
        }
        self.stage(trace, shared, |act, step| act.end_of_step(step))?;
        for (_, temperature) in self.computes.temperatures().filter(|(_, own)| own.is_worth_reporting(lags)) {
            let thermal = shared.thermal(self, trace, temperature, Condition::of(true))?;
            temperature.report(trace, thermal);
        }
        self.keep_readings(trace);
        let rates = self.deformation_rates(trace);
        if lags {
            trace.image_velocities = glam::DVec3::AXES.map(|axis| rates.along_edges(Vector::of(axis)));
        }
        let (whole, lagging) = (trace.velocity, rates.along_edges(lag));
        trace.velocity = whole - lagging;
        trace.close();

        trace.velocity = whole;
        trace.set("step", self.traced_step(trace) + of(1.0));
        self.stage(trace, shared, |act, step| act.initial_integrate(step))?;
        self.stage(trace, shared, |act, step| act.post_integrate(step))?;
        trace.velocity = trace.velocity - lagging;
        Ok(())
    }

    /// For the variables that read a fix before it has had its turn in the next step.
    fn keep_readings(&self, trace: &Trace) {
        for (fix, kind) in self.fixes_read_in_steps().iter().filter_map(|id| self.fixes.get(id)) {
            for name in fix.readings(&kind.act().shape()) {
                if let Some(value) = trace.reported(&name) {
                    trace.set(&fix.register(&name), value);
                }
            }
        }
    }

    /// The script's step. It is the next one once the trace is closed.
    pub fn traced_step(&self, trace: &Trace) -> Expr {
        trace.register("step", self.clock.step as f64)
    }

    /// How far the run has come at a step, from 0 to 1.
    pub(super) fn share_of_run<S: Scalar>(&self, step: S) -> S {
        let steps = self.clock.end.saturating_sub(self.clock.begin).max(1);
        ((step - S::of(self.clock.begin as f64)) / S::of(steps as f64)).max(S::zero()).min(S::one())
    }

    pub(super) fn traced_region(&self, name: &str, trace: &mut Trace) -> Result<Placed<'_, Expr>> {
        self.world.region_named(name)?.placed(&mut |name| self.traced(&Value::Variable(name.into()), trace))
    }

    /// Whether a region holds the atom. Lattice sites often lie on its very surface, so at the first step of a run
    /// the script's own positions decide, and not the backend's rounded ones.
    pub(super) fn traced_inside(
        &self,
        name: &str,
        trace: &mut Trace,
        place: Vector<Expr>,
    ) -> Result<Condition> {
        let is_inside = self.traced_region(name, trace)?.contains(place);
        let fixed = self.world.region_named(name)?.placed::<f64>(&mut |_| Err(Error::input("it moves")));
        let Some(region) = fixed.ok().filter(|_| self.clock.is_running && !self.clock.is_minimizing) else {
            return Ok(is_inside);
        };
        let (system, boundary) = (trace.given.system, &self.world.boundary);
        let holds = |atom: &Particle| region.holds(boundary.wrapped(&system.cell(), atom.position).0);
        let at_first = trace.flag(&system.particles.iter().map(holds).collect::<Vec<_>>());
        let is_first = trace.is_setup & self.traced_step(trace).equals(of(self.clock.first as f64));
        Ok((is_first & at_first) | (!is_first & is_inside))
    }

    /// How fast `fix deform` changes the box.
    pub(super) fn deformation_rates(&self, trace: &Trace) -> Prism<Expr> {
        self.fixes.deforms().next().map_or(Prism::zeros(), |(fix, deform)| deform.rates(self, trace, fix))
    }

    /// Evaluates formulas on the atoms of a look.
    pub(super) fn on_host(
        &self,
        look: &Look,
        formulas: impl FnOnce(&mut Trace) -> Result<Vec<Expr>>,
    ) -> Result<Vec<Evaluated>> {
        let (atoms, mut registers) = (look.atoms()?, self.registers.clone());
        registers.insert("step".into(), self.clock.step as f64);
        let given = Given {
            system: &atoms.system,
            dimension: self.world.dimension,
            periodic: atoms.periodic,
            dt: self.clock.dt,
            constraints: &[],
            tail: [0.0; 2],
            registers: &registers,
        };
        Trace::on_host(given, &atoms.forces, formulas)
    }

    /// The thermo keywords that a step can work out by itself.
    pub fn traced_keyword(&self, name: &str, trace: &mut Trace) -> Result<Option<Expr>> {
        let [temperature, pressure] = self.outputs.thermo_computes();
        let count = if self.is_thermo_normalized() { trace.given.system.particles.len().max(1) } else { 1 };
        let kinetic = |trace: &mut Trace| {
            let thermal = Shared::apart(trace).thermal(
                self,
                trace,
                self.computes.temperature(temperature)?,
                Condition::of(true),
            )?;
            Ok::<_, Error>(of(0.5) * thermal.twice_kinetic(trace, Condition::of(true)))
        };
        let is_whole = self.fixes.iter().all(|fix| !fix.adds_energy);
        let energy = match (name, PRESSURES.iter().position(|own| *own == name)) {
            ("temp", _) => return self.traced_value(Provider::Compute(temperature), None, trace),
            ("press", _) => return self.traced_value(Provider::Compute(pressure), None, trace),
            (_, Some(part)) => return self.traced_value(Provider::Compute(pressure), Some(part + 1), trace),
            ("ke", _) => kinetic(trace)?,
            ("pe", _) if is_whole => trace.potential_energy(),
            ("etotal", _) if is_whole => trace.potential_energy() + kinetic(trace)?,
            _ => return Ok(None),
        };
        Ok(Some(energy / of(count as f64)))
    }

    /// The same for computes and fixes. `index` counts from 1.
    pub fn traced_value(
        &self,
        provider: Provider,
        index: Option<usize>,
        trace: &mut Trace,
    ) -> Result<Option<Expr>> {
        let (units, part) =
            (trace.given.system.units, |tensor: [Expr; 6]| tensor.get(index?.checked_sub(1)?).copied());
        Ok(match provider {
            Provider::Compute(id) if let Ok(temperature) = self.computes.temperature(id) => {
                let thermal = Shared::apart(trace).thermal(self, trace, temperature, Condition::of(true))?;
                match index {
                    None => Some(ratio(thermal.kt(trace, Condition::of(true)), of(units.boltz()))),
                    Some(_) => part(thermal.flux(trace)),
                }
            }
            Provider::Compute(id)
                if self.computes.pressure(id).is_ok() && self.fixes.iter().all(|fix| !fix.adds_virial) =>
            {
                let tensor = Shared::apart(trace).pressure(self, trace, id, index.is_some())?;
                let pressure = if index.is_some() { part(tensor) } else { Some(tensor[0]) };
                pressure.map(|pressure| pressure * of(units.nktv2p()))
            }
            Provider::Compute(_) => None,
            Provider::Fix(id) => self.fixes.get(id).and_then(|(fix, kind)| {
                let (shape, name) = (kind.act().shape(), fix.reading(index));
                let exists =
                    index.map_or(shape.scalar, |index| (1..=shape.vector.unwrap_or(0)).contains(&index));
                let value =
                    || trace.reported(&name).unwrap_or_else(|| trace.register(&fix.register(&name), 0.0));
                (exists && kind.act().role() != Role::Bystander).then(value)
            }),
        })
    }
}
