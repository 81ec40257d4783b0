//! The functions of a group, such as `xcm(all,x)`, for the host and for a step alike.

use super::term::Term;
use crate::base::error::Result;
use crate::base::scalar::{Scalar, Value};
use crate::base::vector::Vector;
use crate::laws::dynamics::sums::{Symmetric, outer, trace};

/// The bound of an empty group.
pub(super) const FAR: f64 = 1e20;

const AXES: &[&str] = &["x", "y", "z"];

/// Each with the choices for its second argument, if it has one.
const FUNCTIONS: [(&str, &[&str]); 13] = [
    ("count", &[]),
    ("mass", &[]),
    ("charge", &[]),
    ("gyration", &[]),
    ("ke", &[]),
    ("xcm", AXES),
    ("vcm", AXES),
    ("fcm", AXES),
    ("angmom", AXES),
    ("torque", AXES),
    ("omega", AXES),
    ("inertia", &["xx", "yy", "zz", "xy", "xz", "yz"]),
    ("bound", &["xmin", "ymin", "zmin", "xmax", "ymax", "zmax"]),
];

pub(super) struct Member<S> {
    pub mass: S,
    pub charge: S,
    pub position: Vector<S>,
    pub unwrapped: Vector<S>,
    pub velocity: Vector<S>,
    pub force: Vector<S>,
}

pub(super) trait Members<S: Scalar> {
    fn sum<V: Value<S>>(&self, term: impl Fn(&Member<S>) -> V) -> V;
    /// At least minus [`FAR`].
    fn largest(&self, term: impl Fn(&Member<S>) -> S) -> S;
}

pub(super) struct GroupFunction<'a> {
    pub name: &'a str,
    pub group: &'a str,
    pub region: Option<&'a str>,
    /// The place of the second argument among its choices.
    part: usize,
}

impl<'a> GroupFunction<'a> {
    pub fn of(term: &'a Term) -> Result<Option<Self>> {
        let name = term.name();
        let Some((_, choices)) = FUNCTIONS.iter().find(|(own, _)| *own == name && term.is_call()) else {
            return Ok(None);
        };
        let mut arguments = term.arguments().into_iter();
        let group = arguments.next().unwrap_or_default();
        let mut part = 0;
        if !choices.is_empty() {
            let found = arguments.next().and_then(|word| choices.iter().position(|choice| *choice == word));
            part = found.ok_or_else(|| term.error(format!("needs one of {}", choices.join(", "))))?;
        }
        let function = Self { name, group, region: arguments.next(), part };
        arguments.next().map_or(Ok(Some(function)), |_| Err(term.error("has too many arguments")))
    }

    /// `mvv2e` makes an energy of a mass times a speed squared.
    pub fn over<S: Scalar>(&self, members: &impl Members<S>, mvv2e: f64) -> S {
        let along = |vector: Vector<S>| vector.to_array()[self.part % 3];
        let mass = || members.sum(|one| one.mass);
        let per_mass = || S::one() / mass().max(S::of(1e-30));
        let center = || members.sum(|one| one.unwrapped * one.mass) * per_mass();
        let moment = |of: fn(&Member<S>) -> Vector<S>| {
            let center = center();
            members.sum(|one| (one.unwrapped - center).cross(of(one)))
        };
        let spread = || {
            let center = center();
            members.sum(|one| outer((one.unwrapped - center) * one.mass, one.unwrapped - center))
        };
        match self.name {
            "count" => members.sum(|_| S::one()),
            "mass" => mass(),
            "charge" => members.sum(|one| one.charge),
            "gyration" => (trace(spread()) * per_mass()).sqrt(),
            "ke" => members.sum(|one| one.mass * one.velocity.length_squared()) * S::of(0.5 * mvv2e),
            "xcm" => along(center()),
            "vcm" => members.sum(|one| one.mass * along(one.velocity)) * per_mass(),
            "fcm" => members.sum(|one| along(one.force)),
            "angmom" => along(moment(|one| one.velocity * one.mass)),
            "torque" => along(moment(|one| one.force)),
            "omega" => along(spin(inertia(spread()), moment(|one| one.velocity * one.mass))),
            "inertia" => inertia(spread())[self.part],
            _ if self.part < 3 => -members.largest(|one| -along(one.position)),
            _ => members.largest(|one| along(one.position)),
        }
    }
}

/// From Σ m r ⊗ r.
fn inertia<S: Scalar>([xx, yy, zz, xy, xz, yz]: Symmetric<S>) -> Symmetric<S> {
    [yy + zz, xx + zz, xx + yy, -xy, -xz, -yz]
}

/// The angular velocity. Atoms in a line have two equal moments, and do not turn about the line.
fn spin<S: Scalar>(inertia: Symmetric<S>, momentum: Vector<S>) -> Vector<S> {
    let [xx, yy, zz, xy, xz, yz] = inertia;
    let [a, b, c] = [Vector::new(xx, xy, xz), Vector::new(xy, yy, yz), Vector::new(xz, yz, zz)];
    let (determinant, moment) = (a.dot(b.cross(c)), trace(inertia) * S::of(0.5));
    let solved = b.cross(c) * momentum.x + c.cross(a) * momentum.y + a.cross(b) * momentum.z;
    let is_solid = determinant.above(S::of(1e-10) * moment * moment * moment);
    let (vector, divisor) = (S::select(is_solid, solved, momentum), S::select(is_solid, determinant, moment));
    vector * (S::one() / divisor.max(S::of(1e-30)))
}
