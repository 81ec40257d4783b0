//! What acts on all particles at once: global thermostats, the barostat, drift removal and FIRE.
//!
//! Each turns the sums of one step into one linear change of all velocities.
//! `kernels/particles/steering.cuh` has the same formulas and the same structs.

use bytemuck::{Pod, Zeroable};
use glam::DVec3;

use super::barostat::Barostat;
use super::flow::{Motion, Thermal};
use super::hands::Dab;
use crate::base::random;
use crate::scene::particles::Integrator;

/// The uses of the scene's seed.
pub(crate) mod stream {
    pub const LANGEVIN: u16 = 1;
    pub const RESCALE: u16 = 2;
    pub const BAROSTAT: u16 = 3;
    pub const VELOCITIES: u16 = 4;
    pub const TYPES: u16 = 5;
    pub const PLACES: u16 = 6;
    pub const BRUSH: u16 = 0x6801;
}

/// Sums over all particles.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Sums {
    pub kinetic: f64,
    pub momentum: [f64; 3],
    /// Σ r·f over pairs and bonds.
    pub virial: f64,
    pub constraint_virial: f64,
    /// Σ F·v, Σ v² and Σ F².
    pub power: f64,
    pub speed_squared: f64,
    pub force_squared: f64,
    /// Σ F²/m, with the forces of constraints.
    pub force_squared_per_mass: f64,
    /// The motion of the cells' mean velocities, and that of the whole fitted flow. 0 without a fit.
    pub flow: [Motion; 2],
    pub pair: f64,
    /// Of bonds, angles and dihedrals.
    pub bonded: [f64; 3],
    pub external: f64,
    /// Σ Δr², Σ Δr and Σ m Δr over the particles that are not pinned.
    pub displacement_squared: f64,
    pub displacement: [f64; 3],
    pub mass_displacement: [f64; 3],
    /// The largest component, not a sum.
    pub max_force: f64,
}

impl Sums {
    pub fn merge(mut self, other: Self) -> Self {
        let max_force = self.max_force.max(other.max_force);
        let values: &mut [f64] = bytemuck::cast_slice_mut(std::slice::from_mut(&mut self));
        values
            .iter_mut()
            .zip(bytemuck::cast_slice::<Self, f64>(&[other]))
            .for_each(|(sum, value)| *sum += value);
        Self { max_force, ..self }
    }
}

/// The state of a run beside its particles. Checkpoints store the fields by name.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable, serde::Serialize, serde::Deserialize)]
#[serde(default)]
#[repr(C)]
pub(crate) struct Globals {
    /// Stored velocities lack the last half kick, by this time; the next step or a look adds it.
    pub kick: f64,
    /// What the barostat has multiplied every side by, now and when the lists were built.
    pub scale: f64,
    pub built_scale: f64,
    /// What thermostats and drift removal have added to the kinetic energy.
    pub heat: f64,
    /// The frictions of the Nosé-Hoover chain.
    pub chain: [f64; 3],
    /// FIRE's time step over the scene's, and how far it turns velocities towards forces.
    pub fire_stride: f64,
    pub fire_mixing: f64,
    pub lowest_force: f64,
    pub steps_downhill: u32,
    pub steps_since_lowest: u32,
    /// The kick that the last change of the setup added, if it left the velocities as they were.
    pub settled_kick: f64,
    /// 1 if the last step found a flow.
    pub flowing: u64,
    pub barostat: Barostat,
}

const FIRE_MIXING: f64 = 0.25;

impl Default for Globals {
    fn default() -> Self {
        Self {
            scale: 1.0,
            built_scale: 1.0,
            fire_stride: 1.0,
            fire_mixing: FIRE_MIXING,
            lowest_force: f64::MAX,
            ..Self::zeroed()
        }
    }
}

impl Globals {
    /// After a change of the setup: velocities are whole, and the scale is part of the new box.
    pub fn settled(&self, method: &Method) -> Self {
        Self { chain: self.chain, barostat: self.barostat.interrupted(method), ..Self::default() }
    }

    /// The same, where the particles go on as they were.
    pub fn reconfigured(&self, method: &Method) -> Self {
        Self { settled_kick: self.last_kick(), ..self.settled(method) }
    }

    /// The kick that has made the velocities whole, or will; 0 for velocities that were given.
    pub fn last_kick(&self) -> f64 {
        if self.kick > 0.0 { self.kick } else { self.settled_kick }
    }

    /// Velocities are whole after a dab, and the thermostat's frictions turn round with them.
    pub fn after_dab(&self, dab: &Dab) -> Self {
        let chain = self.chain.map(|friction| friction * dab.keep.signum());
        Self { kick: 0.0, settled_kick: 0.0, chain, ..*self }
    }
}

/// The constants of the integrator.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Method {
    pub dt: f64,
    pub temperature: f64,
    pub damping: f64,
    /// `exp(-dt / damping)`
    pub retained: f64,
    pub freedoms: f64,
    /// The freedoms of the centre of mass that those leave out.
    pub removed: f64,
    /// Of the particles that are not pinned.
    pub mass: f64,
    /// 1 along each axis on which the centre of mass takes no part in the thermal motion.
    pub spared: [f64; 3],
    pub pressure: f64,
    /// `dt` over the barostat's time, and its first guess. Both are 0 without a barostat.
    pub piston: f64,
    pub compressibility: f64,
    /// At a scale of 1.
    pub volume: f64,
    /// The virial beyond the cutoff, times the volume.
    pub tail_virial: f64,
    pub dimension: f64,
    pub max_force: f64,
    /// The farthest that FIRE moves a particle in one step.
    pub longest_descent: f64,
    /// 1 if gravity acts along a periodic axis.
    pub driven: u64,
    pub seed: u64,
    pub remove_drift_every: u64,
    /// See `pair.stale_lists`; 0 for a kernel without lists.
    pub rebuild_every: u64,
}

/// Every velocity becomes `keep v + shift + mix F + spare u` with the flow `u`, and then takes a step of `dt`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Steering {
    pub keep: f64,
    pub shift: DVec3,
    pub mix: f64,
    pub spare: f64,
    pub dt: f64,
}

/// Why a backend stopped taking steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Halt {
    Done,
    Converged,
    Stalled,
    /// The barostat has taken the box out of the range that the cells were laid out for.
    Resized,
    /// The particle with this index could not take the step.
    Fault(usize),
}

impl Method {
    pub fn removes_drift(&self, step: u64) -> bool {
        self.remove_drift_every > 0 && step.is_multiple_of(self.remove_drift_every)
    }

    /// Whether the step from `step` needs the sums over all particles.
    pub fn is_steered(&self, integrator: Integrator, step: u64) -> bool {
        self.needs_temperature(integrator) || integrator == Integrator::Fire || self.removes_drift(step)
    }

    pub fn needs_temperature(&self, integrator: Integrator) -> bool {
        matches!(integrator, Integrator::Rescale | Integrator::NoseHoover) || self.piston > 0.0
    }

    /// The temperature times half of all freedoms: the kinetic energy, were there no flow.
    ///
    /// Langevin's velocities are right at half steps, where they are `v ± kick F / m`. At whole steps a
    /// vibration of frequency ω would read too cold by `(ω dt / 2)²`.
    pub fn thermal_energy(&self, integrator: Integrator, sums: &Sums, thermal: Thermal, kick: f64) -> f64 {
        let Motion { kinetic, freedoms } = thermal.motion;
        let whole = if thermal.flowing { kinetic * self.freedoms / freedoms } else { kinetic };
        let halves = integrator == Integrator::Langevin && kick > 0.0;
        whole + if halves { 0.5 * kick * kick * sums.force_squared_per_mass } else { 0.0 }
    }

    pub fn pressure_of(&self, sums: &Sums, kinetic: f64, volume: f64) -> f64 {
        let virial = sums.virial + sums.constraint_virial + self.tail_virial / volume;
        (2.0 * kinetic + virial) / (self.dimension * volume)
    }

    pub fn unsteered(&self) -> Steering {
        Steering { keep: 1.0, shift: DVec3::ZERO, mix: 0.0, spare: 0.0, dt: self.dt }
    }

    pub fn steer(
        &self,
        integrator: Integrator,
        sums: &Sums,
        step: u64,
        globals: &mut Globals,
    ) -> Result<Steering, Halt> {
        let thermal = self.thermal(sums, globals.flowing != 0);
        let keep = match integrator {
            Integrator::Fire => return self.fire(sums, globals),
            _ if self.freedoms < 1.0 => 1.0,
            Integrator::Rescale => self.rescale(thermal.motion, step),
            Integrator::NoseHoover => self.nose_hoover(thermal.motion, &mut globals.chain),
            Integrator::Nve | Integrator::Langevin => 1.0,
        };
        globals.flowing = thermal.flowing.into();
        // The flow includes the drift.
        let drift = DVec3::from_array(sums.momentum) / self.mass;
        let spare = if thermal.flowing { 1.0 - keep } else { 0.0 };
        let mut shift = (1.0 - keep - spare) * drift * DVec3::from_array(self.spared);
        globals.heat += (keep * keep - 1.0) * thermal.motion.kinetic;
        if self.removes_drift(step) {
            let left = (keep + spare) * drift + shift;
            shift -= left;
            globals.heat -= 0.5 * self.mass * left.length_squared();
        }
        let mut stretch = 1.0;
        if self.piston > 0.0 {
            let volume = self.volume * globals.scale.powf(self.dimension);
            let energy = self.thermal_energy(integrator, sums, thermal, globals.last_kick());
            stretch = globals.barostat.stretch(self, self.pressure_of(sums, energy, volume), volume, step);
        }
        globals.scale *= stretch;
        Ok(Steering {
            keep: keep / stretch,
            shift: shift / stretch,
            spare: spare / stretch,
            ..self.unsteered()
        })
    }

    /// Bussi, Donadio and Parrinello, J. Chem. Phys. 126, 014101 (2007).
    fn rescale(&self, Motion { kinetic, freedoms }: Motion, step: u64) -> f64 {
        if kinetic < f64::MIN_POSITIVE.sqrt() {
            return 1.0;
        }
        // The freedoms of a flow's fit are cooled through the others, which make up for them.
        let retained = self.retained.powf(self.freedoms / freedoms);
        let share = (1.0 - retained) * 0.5 * self.temperature / kinetic;
        let first = random::normal(self.seed, stream::RESCALE, step, 0)[0];
        ((retained.sqrt() + first * share.sqrt()).powi(2) + share * self.chi_squared(freedoms - 1.0, step))
            .sqrt()
    }

    /// The sum of `n` squared normal numbers, by the method of Marsaglia and Tsang.
    fn chi_squared(&self, n: f64, step: u64) -> f64 {
        let normal = |draw| random::normal(self.seed, stream::RESCALE, step, draw)[0];
        if n < 2.0 {
            return n * normal(1).powi(2);
        }
        let d = 0.5 * n - 1.0 / 3.0;
        let attempt = |draw: u64| {
            let (x, u) = (normal(draw), random::uniform(self.seed, stream::RESCALE, step, draw)[3]);
            let v = (1.0 + x / (9.0 * d).sqrt()).powi(3);
            (v > 0.0 && u.ln() < 0.5 * x * x + d * (1.0 - v + v.ln())).then_some(2.0 * d * v)
        };
        (1..).find_map(attempt).expect("over 95% of attempts succeed")
    }

    /// A chain of three, split as by Martyna, Tuckerman, Tobias and Klein, Mol. Phys. 87, 1117 (1996).
    fn nose_hoover(&self, Motion { kinetic, freedoms }: Motion, chain: &mut [f64; 3]) -> f64 {
        let rate = self.damping.powi(-2);
        let advance = |chain: &mut [f64; 3], link: usize, kinetic: f64| {
            let drive = match link {
                0 => rate * (2.0 * kinetic / (freedoms * self.temperature) - 1.0),
                1 => freedoms * chain[0] * chain[0] - rate,
                _ => chain[1] * chain[1] - rate,
            };
            let drag = chain.get(link + 1).map_or(1.0, |friction| (-0.25 * self.dt * friction).exp());
            chain[link] = (chain[link] * drag + 0.5 * self.dt * drive) * drag;
        };
        (0..3).rev().for_each(|link| advance(chain, link, kinetic));
        let keep = (-self.dt * chain[0]).exp();
        (0..3).for_each(|link| advance(chain, link, kinetic * keep * keep));
        keep
    }

    /// Bitzek and others, Phys. Rev. Lett. 97, 170201 (2006), with semi-implicit Euler steps.
    fn fire(&self, sums: &Sums, globals: &mut Globals) -> Result<Steering, Halt> {
        const PATIENCE: u32 = 5000;
        // The sum shows a force that is not a number, which the largest one may not.
        if sums.max_force <= self.max_force && sums.force_squared.is_finite() {
            return Err(Halt::Converged);
        }
        if globals.steps_since_lowest == PATIENCE {
            globals.steps_since_lowest = 0;
            return Err(Halt::Stalled);
        }
        globals.steps_since_lowest =
            if sums.max_force < globals.lowest_force { 0 } else { globals.steps_since_lowest + 1 };
        globals.lowest_force = globals.lowest_force.min(sums.max_force);
        let (mut keep, mut mix) = (0.0, 0.0);
        if sums.power > 0.0 {
            (keep, mix) = (
                1.0 - globals.fire_mixing,
                globals.fire_mixing * (sums.speed_squared / sums.force_squared).sqrt(),
            );
            globals.steps_downhill += 1;
            if globals.steps_downhill > 5 {
                (globals.fire_stride, globals.fire_mixing) =
                    ((1.1 * globals.fire_stride).min(10.0), 0.99 * globals.fire_mixing);
            }
        } else if sums.speed_squared > 0.0 {
            (globals.fire_stride, globals.fire_mixing, globals.steps_downhill) =
                ((0.5 * globals.fire_stride).max(0.02), FIRE_MIXING, 0);
        }
        Ok(Steering { keep, shift: DVec3::ZERO, mix, spare: 0.0, dt: globals.fire_stride * self.dt })
    }
}
