//! Forces on single particles from outside. A new one is a record, its [`OutsideForce`], and a line in the list.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::base::scalar::{Scalar, Value, record};
use crate::base::vector::Vector;
use crate::laws::dynamics::sums::plus;
use crate::laws::geometry::Geometry;
use crate::laws::print::{Expr, Listing, formula};
use crate::particles::space::Space;
use crate::scene::Settings;
use crate::system::System;
use crate::system::columns::Row;

record! {
    /// What an outside force may know of a particle. Backends fetch only what is read.
    pub(crate) struct Subject<S> {
        pub cell: Geometry<S>,
        /// These three are in fractions: from the centre, beyond the walls, and from the centre without wrapping.
        pub wrapped: Vector<S>,
        pub beyond: Vector<S>,
        pub unwrapped: Vector<S>,
        pub inverse_mass: S,
        pub row: Row<S>,
    }
}

record! {
    pub(crate) struct Push<S> {
        pub force: Vector<S>,
        pub energy: S,
        /// Energy that depends on the unwrapped position. It counts in the total, but is no particle's own.
        pub path_energy: S,
        /// The share of the velocity that is lost in one step.
        pub drag: S,
    }
}

/// What the constants of a force are made from.
pub(crate) struct Given<'a> {
    pub settings: &'a Settings,
    pub space: &'a Space,
    pub system: &'a System,
    pub grip: Option<Grip>,
    /// The smallest.
    pub diameter: f64,
}

/// What the rest of a run must know of the forces.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Effects {
    /// Not 0 along each axis on which they change the momentum, and so can make a flow. Walls do not count.
    pub stirred: DVec3,
    /// Not 0 along each axis on which they do so steadily.
    pub driven: DVec3,
    /// Not 0 along each axis on which an inner wall takes up momentum.
    pub held: DVec3,
    pub drags: bool,
}

impl std::ops::Add for Effects {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            stirred: self.stirred + other.stirred,
            driven: self.driven + other.driven,
            held: self.held + other.held,
            drags: self.drags || other.drags,
        }
    }
}

trait OutsideForce: Value<f64> {
    /// Nothing if it does not act.
    fn new(given: &Given) -> Option<Self>;

    fn push<S: Scalar>(this: Self::Of<S>, on: &Subject<S>) -> Push<S>;

    fn add_effects(&self, _effects: &mut Effects) {}
}

macro_rules! outside_forces {
    ($($name:ident: $force:ident,)*) => {
        record! {
            /// The constants of every force; zeros for those that do not act.
            pub(crate) struct Outside<S> {
                $(pub $name: $force<S>),*
            }
        }

        #[derive(Clone, Copy, Default, PartialEq)]
        pub(crate) struct Acting {
            $(pub $name: bool),*
        }

        impl OutsideForces {
            pub fn new(given: &Given) -> Self {
                let mut all = Self::default();
                $(if let Some(force) = $force::new(given) {
                    force.add_effects(&mut all.effects);
                    all.constants.$name = force;
                    all.acting.$name = true;
                })*
                all
            }
        }

        impl Acting {
            #[inline(always)]
            pub fn push<S: Scalar>(self, constants: &Outside<S>, on: &Subject<S>) -> Push<S> {
                let mut sum = Push::zeros();
                $(if self.$name {
                    sum = plus::<S, _>(sum, $force::<f64>::push(constants.$name, on));
                })*
                sum
            }
        }
    };
}

outside_forces! {
    walls: Walls,
    gravity: Gravity,
    groups: GroupForces,
    spring: Spring,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct OutsideForces {
    pub constants: Outside<f64>,
    pub acting: Acting,
    pub effects: Effects,
}

impl OutsideForces {
    pub fn any(&self) -> bool {
        self.acting != Acting::default()
    }

    pub fn print(&self, listing: &mut Listing) {
        formula!(listing, outside_push = |constants, on| self.acting.push::<Expr>(&constants, &on));
    }
}

record! {
    pub(crate) struct Walls<S> {
        /// Along each axis.
        stiffness: Vector<S>,
    }
}

impl OutsideForce for Walls<f64> {
    fn new(given: &Given) -> Option<Self> {
        let stiffness = given.space.solid() * given.settings.simulation_box.wall_stiffness;
        (stiffness != DVec3::ZERO).then_some(Self { stiffness: Vector::of(stiffness) })
    }

    #[inline(always)]
    fn push<S: Scalar>(Walls { stiffness }: Walls<S>, on: &Subject<S>) -> Push<S> {
        let depth = on.beyond.times(on.cell.unit);
        Push {
            force: -depth.times(stiffness),
            energy: S::of(0.5) * depth.dot(depth.times(stiffness)),
            ..Push::zeros()
        }
    }
}

record! {
    pub(crate) struct Gravity<S> {
        acceleration: Vector<S>,
    }
}

impl OutsideForce for Gravity<f64> {
    fn new(given: &Given) -> Option<Self> {
        let keys = &given.settings.simulation_box.gravity[..given.space.dimension];
        let acceleration = [0, 1, 2].map(|axis| keys.get(axis).copied().unwrap_or(0.0));
        (acceleration != [0.0; 3]).then(|| Self { acceleration: acceleration.into() })
    }

    #[inline(always)]
    fn push<S: Scalar>(Gravity { acceleration }: Gravity<S>, on: &Subject<S>) -> Push<S> {
        steady(acceleration * (S::one() / on.inverse_mass), on)
    }

    fn add_effects(&self, effects: &mut Effects) {
        effects.stirred += self.acceleration.wide().abs();
        effects.driven += self.acceleration.wide().abs();
    }
}

/// The energy of a steady force is 0 at the box's lowest corner.
#[inline(always)]
fn steady<S: Scalar>(force: Vector<S>, on: &Subject<S>) -> Push<S> {
    let height = on.cell.displacement(on.unwrapped, Vector::of(DVec3::splat(-0.5)));
    Push { force, path_energy: -force.dot(height), ..Push::zeros() }
}

record! {
    pub(crate) struct GroupForces<S> {
        /// 1 along each axis on which any acts.
        axes: Vector<S>,
    }
}

impl OutsideForce for GroupForces<f64> {
    fn new(given: &Given) -> Option<Self> {
        let forces = given.settings.dynamics.groups.iter().filter_map(|group| group.force);
        let acts = (forces.map(|force| force.0.abs()).sum::<DVec3>() * given.space.axes()).cmpgt(DVec3::ZERO);
        acts.any().then(|| Self { axes: Vector::of(acts.into()) })
    }

    #[inline(always)]
    fn push<S: Scalar>(GroupForces { axes }: GroupForces<S>, on: &Subject<S>) -> Push<S> {
        steady(on.row.push.times(axes), on)
    }

    fn add_effects(&self, effects: &mut Effects) {
        effects.stirred += self.axes.wide();
        effects.driven += self.axes.wide();
    }
}

/// Where the action `pull` holds a particle.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Grip {
    pub id: u64,
    /// The spring's far end, in sides of the box from its centre.
    pub place: [f64; 3],
    pub stiffness: f64,
}

record! {
    /// A critically damped spring between a point and the particle that is marked as pulled.
    pub(crate) struct Spring<S> {
        place: Vector<S>,
        stiffness: S,
        /// The force grows up to this stretch. With the damping, that limits the speed.
        longest: S,
        drag: S,
    }
}

impl<S: Scalar> Spring<S> {
    /// From the far end to a particle at this offset from the centre.
    #[inline(always)]
    pub fn stretch(self, cell: &Geometry<S>, offset: Vector<S>) -> Vector<S> {
        cell.nearest_image(offset - cell.offset(self.place))
    }
}

impl OutsideForce for Spring<f64> {
    fn new(given: &Given) -> Option<Self> {
        let Grip { id, place, stiffness } = given.grip?;
        let frequency =
            (stiffness / given.system.inertia(&given.system.particles[given.system.index_of(id)?])).sqrt();
        let drag = 1.0 - (-2.0 * frequency * given.settings.dynamics.dt).exp();
        Some(Self { place: place.into(), stiffness, longest: 3.0 * given.diameter, drag })
    }

    #[inline(always)]
    fn push<S: Scalar>(spring: Spring<S>, on: &Subject<S>) -> Push<S> {
        let stretch = spring.stretch(&on.cell, on.cell.lengths(on.wrapped));
        let felt = stretch * (spring.longest / stretch.length()).min(S::one());
        let energy = spring.stiffness * felt.dot(stretch - felt * S::of(0.5));
        let push =
            Push { force: -felt * spring.stiffness, energy, path_energy: S::zero(), drag: spring.drag };
        S::select(on.row.pulled.above(S::zero()), push, Push::zeros())
    }

    fn add_effects(&self, effects: &mut Effects) {
        effects.stirred += DVec3::ONE;
        effects.drags = true;
    }
}
