//! The sums over particles that readings and thermostats are made of.

use crate::base::scalar::{Scalar, Value, record};
use crate::base::vector::Vector;
use crate::laws::print::{Expr, Listing, formula};

/// A symmetric tensor: xx, yy, zz, xy, xz and yz.
pub(crate) type Symmetric<S> = [S; 6];

/// The upper triangle of `a ⊗ b`, such as the virial of a force `b` at the place `a`.
#[inline(always)]
pub(crate) fn outer<S: Scalar>(a: Vector<S>, b: Vector<S>) -> Symmetric<S> {
    [a.x * b.x, a.y * b.y, a.z * b.z, a.x * b.y, a.x * b.z, a.y * b.z]
}

pub(crate) fn trace<S: Scalar>(tensor: Symmetric<S>) -> S {
    tensor[0] + tensor[1] + tensor[2]
}

#[inline(always)]
pub(crate) fn plus<S: Scalar, V: Value<S>>(a: V, b: V) -> V {
    a.zip(b, &mut S::add)
}

record! {
    pub(crate) struct Sums<S> {
        pub forces: ForceSums<S>,
        pub motion: MotionSums<S>,
        /// Of the cells' mean velocities, and of the whole fitted flow. 0 without a fit.
        pub flow: [Motion<S>; 2],
        pub displacement: DisplacementSums<S>,
    }
}

record! {
    pub(crate) struct ForceSums<S> {
        pub pair: S,
        /// Of bonds, angles, dihedrals and impropers.
        pub bonded: [S; 4],
        pub outside: S,
        /// Σ r ⊗ f over pairs and bonded terms. Within a step only its trace is right.
        pub virial: Symmetric<S>,
        pub constraint_virial: Symmetric<S>,
    }
}

record! {
    pub(crate) struct MotionSums<S> {
        pub kinetic: S,
        pub momentum: Vector<S>,
        /// Σ m v ⊗ v.
        pub flux: Symmetric<S>,
        /// Σ F·v, Σ v² and Σ F².
        pub power: S,
        pub speed_squared: S,
        pub force_squared: S,
        /// Σ F²/m, with the forces of constraints.
        pub force_squared_per_mass: S,
        /// The largest component, not a sum.
        pub max_force: S,
    }
}

record! {
    /// A part of the motion.
    pub(crate) struct Motion<S> {
        pub kinetic: S,
        pub freedoms: S,
    }
}

record! {
    /// Σ Δr², Σ Δr and Σ m Δr over the particles that are not pinned.
    pub(crate) struct DisplacementSums<S> {
        pub squared: S,
        pub plain: Vector<S>,
        pub weighted: Vector<S>,
    }
}

impl<S: Scalar> MotionSums<S> {
    #[inline(always)]
    pub fn with(self, velocity: Vector<S>, inverse_mass: S, force: Vector<S>) -> Self {
        let momentum = velocity * inverse_mass.recip().named("mass");
        Self {
            kinetic: self.kinetic + S::of(0.5) * momentum.dot(velocity),
            momentum: self.momentum + momentum,
            flux: plus::<S, _>(self.flux, outer(momentum, velocity)),
            power: self.power + force.dot(velocity),
            speed_squared: self.speed_squared + velocity.length_squared(),
            force_squared: self.force_squared + force.length_squared(),
            force_squared_per_mass: self.force_squared_per_mass + force.length_squared() * inverse_mass,
            max_force: self.max_force.max(force.x.abs()).max(force.y.abs().max(force.z.abs())),
        }
    }
}

impl<S: Scalar> DisplacementSums<S> {
    #[inline(always)]
    pub fn with(self, displacement: Vector<S>, inverse_mass: S) -> Self {
        Self {
            squared: self.squared + displacement.length_squared(),
            plain: self.plain + displacement,
            weighted: self.weighted + displacement * inverse_mass.recip(),
        }
    }
}

impl Sums<f64> {
    pub fn merge(self, other: Self) -> Self {
        let mut sums = plus::<f64, _>(self, other);
        sums.motion.max_force = self.motion.max_force.max(other.motion.max_force);
        sums
    }
}

pub(crate) fn print(listing: &mut Listing) {
    formula!(listing, outer(a, b));
    formula!(
        listing,
        with_motion = |sums: MotionSums<Expr>, velocity, inverse_mass, force| {
            sums.with(velocity, inverse_mass, force)
        }
    );
    formula!(
        listing,
        with_displacement = |sums: DisplacementSums<Expr>, displacement, inverse_mass| {
            sums.with(displacement, inverse_mass)
        }
    );
}
