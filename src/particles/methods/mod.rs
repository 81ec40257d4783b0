//! How the particles are moved. Each belongs to one method: a group with an integrator and a thermostat.

pub(super) mod constraints;
pub(super) mod flow;
pub(super) mod globals;

use glam::DVec3;

use super::forces::outside::Effects;
use super::grid::Grid;
use super::position::Position;
use super::space::Space;
use crate::base::error::{Result, require};
use crate::base::units::Units;
use crate::base::vector::Vector;
use crate::laws::dynamics::barostat::Barostat;
use crate::laws::dynamics::fire::Fire;
use crate::laws::dynamics::sums::Sums;
use crate::laws::dynamics::thermostat::Bath;
use crate::laws::dynamics::verlet::Friction;
use crate::scene::particles::{Dynamics, Integrator};
use crate::system::System;
use crate::system::columns::{CARRIER, Columns, METHOD, PINNED, PUSH};
use constraints::Constraints;
use flow::Flow;

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Method {
    /// Velocity Verlet under one of the thermostats or none, or FIRE.
    pub integrator: Integrator,
    pub bath: Bath<f64>,
    pub friction: Friction<f64>,
    /// The cells that a flow is fitted in, if one is to be told from heat.
    pub flow_grid: Option<Grid>,
}

/// All methods, and what acts on all particles at once.
#[derive(Clone, PartialEq)]
pub(crate) struct Integration {
    /// That of `[dynamics]`, and then each group's. A minimisation has only the first.
    pub methods: Vec<Method>,
    pub dt: f64,
    /// Those of the targets in `[dynamics]`.
    units: Units,
    pub fire: Fire<f64>,
    pub barostat: Barostat<f64>,
    pub seed: u64,
    pub remove_drift_every: u64,
    /// The particles that are not pinned.
    pub mobile: usize,
    /// 1 along each axis whose momentum all methods conserve.
    pub conserved: DVec3,
}

/// What an [`Integration`] is made from.
pub(super) struct Given<'a> {
    pub dynamics: &'a Dynamics,
    pub seed: u64,
    pub system: &'a System,
    pub space: &'a Space,
    /// With [`PINNED`] and [`METHOD`] complete.
    pub columns: &'a Columns,
    pub constraints: Option<&'a Constraints>,
    pub outside: Effects,
    /// Whether anything has happened that can make a flow, which may outlast its cause.
    pub stirred: bool,
    pub tail_virial: f64,
    pub longest_step: f64,
}

/// Sets the columns that follow from the groups, once [`PINNED`] has the user's pins. A particle belongs to
/// the first group that it fits. Those with a velocity are the bodies after so many `walls`.
pub(super) fn assign(
    dynamics: &Dynamics,
    walls: usize,
    system: &System,
    constraints: Option<&Constraints>,
    columns: &mut Columns,
) -> Result<()> {
    if dynamics.groups.is_empty() {
        return Ok(());
    }
    for (number, group) in (1..).zip(&dynamics.groups) {
        let (key, types) = (format!("dynamics.groups.{number}.types"), system.masses.len());
        let exist = group.types.iter().all(|&kind| kind as usize <= types);
        require(exist, &key, format_args!("the system has only {types} type(s)"))?;
    }
    let method =
        |id, kind| dynamics.groups.iter().position(|group| group.has(id, kind)).map_or(0, |at| at + 1);
    let methods: Vec<f64> = system.particles.iter().map(|one| method(one.id, one.kind + 1) as f64).collect();
    for members in constraints.iter().flat_map(|all| (0..all.members.owners()).map(|at| all.members.of(at))) {
        let is_whole = members.iter().all(|&member| methods[member as usize] == methods[members[0] as usize]);
        let id = system.particles[members[0] as usize].id;
        require(
            is_whole,
            "dynamics.groups",
            format_args!("would split the rigid molecule of particle {id}"),
        )?;
    }
    let groups = || methods.iter().map(|&method| dynamics.groups.get((method as usize).checked_sub(1)?));
    if dynamics.groups.iter().any(|group| group.force.is_some()) {
        let forces = groups().map(|group| group.and_then(|group| group.force));
        columns.set(PUSH, forces.map(|force| force.map_or(Vector::default(), |force| Vector::of(force.0))));
    }
    if dynamics.groups.iter().any(|group| group.velocity.is_some()) {
        let mut numbers = walls + 1..;
        let bodies: Vec<_> =
            dynamics.groups.iter().map(|group| group.velocity.and_then(|_| numbers.next())).collect();
        let carrier = |(index, &method): (usize, &f64)| {
            bodies[(method as usize).checked_sub(1)?].filter(|_| columns.row(index).pinned == 0.0)
        };
        let carriers: Vec<_> = methods.iter().enumerate().map(carrier).collect();
        let pinned = (0..carriers.len()).filter(|&index| carriers[index].is_some());
        let pinned: Vec<_> = pinned.chain(columns.marked(PINNED)).collect();
        columns.mark(PINNED, carriers.len(), pinned);
        columns.set(CARRIER, carriers.iter().map(|carrier| carrier.unwrap_or(0) as f64));
    }
    if dynamics.integrator != Integrator::Fire {
        columns.set(METHOD, methods);
    }
    Ok(())
}

/// A notice for each group that [`assign`] has given no particle.
pub(super) fn empty_groups(dynamics: &Dynamics, columns: &Columns) -> Vec<String> {
    let Some(methods) = columns.get(METHOD) else { return Vec::new() };
    let empty = (1..=dynamics.groups.len()).filter(|&number| !methods.contains(&(number as f64)));
    let why = "a particle belongs to the first group whose `types`, `ids` and `members` it fits";
    empty.map(|number| format!("dynamics.groups.{number} has no particles; {why}")).collect()
}

/// The mobile particles of one method.
#[derive(Clone, Copy, Default)]
struct Members {
    count: usize,
    mass: f64,
    constraints: usize,
}

impl Integration {
    pub(super) fn new(given: Given) -> Result<Self> {
        let Given { dynamics, space, columns, .. } = given;
        let groups = dynamics.groups.iter().filter(|_| columns.get(METHOD).is_some());
        let keys: Vec<_> =
            [dynamics.integrator].into_iter().chain(groups.map(|group| group.integrator)).collect();
        let members = given.members(keys.len());
        let has_pins = columns.get(PINNED).is_some();
        // Without a cause, long sound waves could pass for a flow: they cool last when a crystal melts.
        let may_flow = given.stirred || has_pins || given.outside.stirred != DVec3::ZERO;
        let unheld = space.periodic() * DVec3::from(given.outside.held.cmpeq(DVec3::ZERO));

        let (mut methods, mut all_conserve) = (Vec::new(), DVec3::ONE);
        for (integrator, members) in keys.into_iter().zip(&members) {
            let is_langevin = integrator == Integrator::Langevin;
            let scales_drift = dynamics.drift_is_heat && integrator.is_thermostat();
            let conserved = if is_langevin || scales_drift || has_pins { DVec3::ZERO } else { unheld };
            let is_held_still = dynamics.remove_drift_every == 1 && columns.get(METHOD).is_none();
            let removed = if is_held_still { space.axes() } else { conserved }.element_sum();
            let bath = Bath {
                dt: dynamics.dt,
                dimension: space.dimension as f64,
                freedoms: ((space.dimension * members.count) as f64 - members.constraints as f64 - removed)
                    .max(0.0),
                removed,
                mass: members.mass.max(f64::MIN_POSITIVE),
                spared: Vector::of(if dynamics.drift_is_heat { DVec3::ZERO } else { conserved }),
                driven: (given.outside.driven * space.periodic() != DVec3::ZERO).into(),
                half_steps: is_langevin.into(),
                ..Bath::default()
            };
            let tells_flow = may_flow && !dynamics.drift_is_heat && integrator != Integrator::Fire;
            methods.push(Method {
                // There is nothing to scale without a freedom.
                integrator: if integrator.scales_velocities() && bath.freedoms < 1.0 {
                    Integrator::Nve
                } else {
                    integrator
                },
                bath,
                friction: Friction::default(),
                flow_grid: flow::grid(space, bath.freedoms).filter(|_| tells_flow),
            });
            all_conserve *= conserved;
        }
        // A move that is long beside a constraint would leave it no way back to its length.
        let constraints = given.constraints.iter().flat_map(|all| &all.distances.items);
        let shortest =
            constraints.fold(given.longest_step, |shortest, constraint| shortest.min(constraint.length));
        let units = given.system.units;
        let all = Self {
            units,
            dt: dynamics.dt,
            fire: Fire { dt: dynamics.dt, max_force: dynamics.max_force, longest_move: 0.1 * shortest },
            barostat: Barostat {
                compressibility: dynamics.pressure.map_or(0.0, |_| dynamics.compressibility * units.nktv2p()),
                volume: space.volume(),
                tail_virial: given.tail_virial,
                dimension: space.dimension as f64,
                ..Barostat::default()
            },
            methods,
            seed: given.seed,
            remove_drift_every: dynamics.remove_drift_every,
            mobile: members.iter().map(|members| members.count).sum(),
            conserved: all_conserve,
        };
        all.with_targets(dynamics, space)
    }

    /// The same methods, with the targets and times that `dynamics` gives thermostats and the barostat.
    pub(super) fn with_targets(mut self, dynamics: &Dynamics, space: &Space) -> Result<Self> {
        let own = (dynamics.integrator, dynamics.temperature, dynamics.damping, "dynamics".to_owned());
        let groups = (1..).zip(&dynamics.groups).map(|(number, group)| {
            let (temperature, damping) = (group.temperature.or(own.1), group.damping.unwrap_or(own.2));
            (group.integrator, temperature, damping, format!("dynamics.groups.{number}"))
        });
        let keys = [own.clone()].into_iter().chain(groups);
        for (method, (integrator, temperature, damping, key)) in self.methods.iter_mut().zip(keys) {
            let temperature = temperature.unwrap_or(1.0) * self.units.boltz();
            let is_warm = temperature > 0.0 || integrator != Integrator::NoseHoover;
            require(is_warm, &format!("{key}.temperature"), "Nosé-Hoover needs a temperature above 0")?;
            let retained = if integrator == Integrator::Langevin { (-self.dt / damping).exp() } else { 1.0 };
            method.bath = Bath { temperature, damping, ..method.bath };
            method.friction = Friction::new(retained, temperature, Vector::of(space.axes()));
        }
        self.barostat = Barostat {
            pressure: dynamics.pressure.unwrap_or(0.0) / self.units.nktv2p(),
            temperature: self.methods[0].bath.temperature,
            rate: dynamics.pressure.map_or(0.0, |_| self.dt / dynamics.pressure_damping),
            ..self.barostat
        };
        Ok(self)
    }

    pub fn uses(&self, integrator: Integrator) -> bool {
        self.methods.iter().any(|method| method.integrator == integrator)
    }

    pub fn minimises(&self) -> bool {
        self.uses(Integrator::Fire)
    }

    pub fn fits_flow(&self) -> bool {
        self.methods.iter().any(|method| method.flow_grid.is_some())
    }

    /// Whether every step needs this method's temperature.
    pub fn watches(&self, method: &Method) -> bool {
        method.integrator.scales_velocities() || self.barostat.is_on()
    }

    /// Of the mobile particles.
    pub fn mass(&self) -> f64 {
        self.methods.iter().map(|method| method.bath.mass).sum()
    }

    pub fn removes_drift(&self, step: u64) -> bool {
        self.remove_drift_every > 0 && step.is_multiple_of(self.remove_drift_every)
    }

    /// Whether the velocities of a start hold a flow.
    pub(super) fn finds_flow(&self, system: &System, space: &Space, columns: &Columns) -> bool {
        let (cell, center, periods) =
            (system.cell(), system.center(), space.axes() * space.size / space.period());
        self.methods.iter().enumerate().any(|(number, Method { bath, .. })| {
            let Some(grid) = flow::grid(space, bath.freedoms) else { return false };
            let mut sums = Sums::default();
            let members = system
                .particles
                .iter()
                .enumerate()
                .filter(|(at, _)| columns.row(*at).method == number as f64);
            let members = members.map(|(_, particle)| {
                let (velocity, mass) =
                    (Vector::of(particle.velocity * space.axes()), system.inertia(particle));
                sums.motion = sums.motion.with(velocity, mass.recip(), Vector::default());
                (
                    Position::<f32>::new(cell.in_edges(particle.position - center) * periods, 0).0.coarse(),
                    velocity,
                    mass,
                )
            });
            sums.flow = Flow::fit(grid, bath.dimension, members).parts;
            bath.thermal(sums, 0.0).flowing != 0.0
        })
    }
}

impl Given<'_> {
    fn members(&self, methods: usize) -> Vec<Members> {
        let mut all = vec![Members::default(); methods];
        let (pinned, numbers) = (self.columns.get(PINNED), self.columns.get(METHOD));
        let method_if_mobile = |index: usize| {
            let is_mobile = pinned.is_none_or(|pinned| pinned[index] == 0.0);
            is_mobile.then(|| numbers.map_or(0, |numbers| numbers[index] as usize))
        };
        for (index, particle) in self.system.particles.iter().enumerate() {
            let Some(method) = method_if_mobile(index) else { continue };
            all[method].count += 1;
            all[method].mass += self.system.inertia(particle);
        }
        if let Some(Constraints { members, distances, .. }) = self.constraints {
            for cluster in 0..members.owners() {
                let Some(method) = method_if_mobile(members.of(cluster)[0] as usize) else { continue };
                all[method].constraints += distances.of(cluster).len();
            }
        }
        all
    }
}
