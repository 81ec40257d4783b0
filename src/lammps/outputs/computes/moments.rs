//! The centre of mass of some atoms, and their moments about it.

use std::f64::consts::TAU;

use glam::{DMat3, DVec3};
use serde::{Deserialize, Serialize};

use crate::base::error::Result;
use crate::base::vector::Vector;
use crate::lammps::{Group, Look, Provider, Script, Shape, Values};
use crate::laws::dynamics::sums::{Symmetric, outer, plus, trace};
use crate::system::{Particle, System};

/// A group or a chunk.
pub(super) struct Body<'a> {
    system: &'a System,
    pub members: Vec<usize>,
}

impl<'a> Body<'a> {
    pub fn new(system: &'a System, members: Vec<usize>) -> Self {
        Self { system, members }
    }

    pub fn of(system: &'a System, group: Group) -> Self {
        Self::new(
            system,
            (0..system.particles.len()).filter(|&index| group.contains(system, index)).collect(),
        )
    }

    /// Each with its mass.
    fn atoms(&self) -> impl Iterator<Item = (f64, &Particle)> {
        self.members
            .iter()
            .map(|&index| &self.system.particles[index])
            .map(|atom| (self.system.mass(atom), atom))
    }

    pub fn mass(&self) -> f64 {
        self.atoms().fold(0.0, |sum, (mass, _)| sum + mass)
    }

    /// Σ m f.
    fn weighted(&self, value: impl Fn(&Particle) -> DVec3) -> DVec3 {
        self.atoms().map(|(mass, atom)| mass * value(atom)).sum()
    }

    /// For nothing it is zero, here and below.
    pub fn centre(&self) -> DVec3 {
        self.weighted(|atom| atom.position) / self.mass().max(f64::MIN_POSITIVE)
    }

    pub fn velocity(&self) -> DVec3 {
        self.weighted(|atom| atom.velocity) / self.mass().max(f64::MIN_POSITIVE)
    }

    pub fn angular_momentum(&self) -> DVec3 {
        let centre = self.centre();
        self.weighted(|atom| (atom.position - centre).cross(atom.velocity))
    }

    pub fn angular_velocity(&self) -> DVec3 {
        let (gyration @ [xx, yy, zz, xy, xz, yz], spin) = (self.gyration(), self.angular_momentum());
        let size = trace(gyration);
        if size == 0.0 {
            return DVec3::ZERO;
        }
        let inertia = DMat3::IDENTITY - DMat3::from_cols_array(&[xx, xy, xz, xy, yy, yz, xz, yz, zz]) / size;
        // A line has no moment about itself, and the same about every axis across it.
        let is_line = inertia.determinant() < 1e-10;
        (if is_line { spin } else { inertia.inverse() * spin }) / (self.mass() * size)
    }

    /// Σ m a ⊗ a.
    fn tensor(&self, value: impl Fn(&Particle) -> DVec3) -> Symmetric<f64> {
        self.atoms().fold([0.0; 6], |sum, (mass, atom)| {
            plus::<f64, _>(sum, outer(Vector::of(mass * value(atom)), Vector::of(value(atom))))
        })
    }

    pub fn gyration(&self) -> Symmetric<f64> {
        let (centre, mass) = (self.centre(), self.mass().max(f64::MIN_POSITIVE));
        self.tensor(|atom| atom.position - centre).map(|term| term / mass)
    }

    /// Σ m v ⊗ v as an energy, as seen from what moves at `drift`.
    pub fn flux(&self, drift: DVec3) -> Symmetric<f64> {
        self.tensor(|atom| atom.velocity - drift).map(|term| term * self.system.units.mvv2e())
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) enum Moment {
    Kinetic,
    Centre,
    Momentum,
    Gyration,
}

impl Moment {
    pub(super) fn shape(self) -> Shape {
        match self {
            Self::Kinetic => Shape::of_numbers(vec![true]),
            Self::Centre => Shape::of_numbers(vec![false; 3]),
            Self::Momentum => Shape::of_numbers(vec![true; 3]),
            Self::Gyration => Shape { scalar: true, ..Shape::of_numbers(vec![false; 6]) },
        }
    }

    pub(super) fn values(self, look: &Look, group: Group) -> Result<Values> {
        let body = || look.atoms().map(|atoms| Body::of(&atoms.system, group));
        Ok(match self {
            Self::Kinetic if group == Group::ALL => Values::of_scalar(0.5 * trace(look.totals.flux)),
            Self::Kinetic => Values::of_scalar(0.5 * trace(body()?.flux(DVec3::ZERO))),
            Self::Centre => Values::of_vector(body()?.centre().to_array()),
            Self::Momentum => Values::of_vector(body()?.weighted(|atom| atom.velocity).to_array()),
            Self::Gyration => {
                let tensor = body()?.gyration();
                Values { scalar: trace(tensor).sqrt(), ..Values::of_vector(tensor) }
            }
        })
    }
}

/// The eigenvalues of a compute `gyration` from the largest down, then the asphericity, the acylindricity and
/// the relative anisotropy.
pub(super) fn shape_of_gyration(script: &Script, look: &Look, id: &str) -> Result<Values> {
    let tensor = script.values_of(look, Provider::Compute(id))?.vector;
    let [large, middle, small] = eigenvalues(std::array::from_fn(|k| tensor.get(k).copied().unwrap_or(0.0)));
    let anisotropy =
        1.5 * DVec3::new(large, middle, small).length_squared() / (large + middle + small).powi(2) - 0.5;
    Ok(Values::of_vector([large, middle, small, large - 0.5 * (middle + small), middle - small, anisotropy]))
}

/// The roots of the characteristic cubic, by its trigonometric solution.
fn eigenvalues(tensor @ [xx, yy, zz, xy, xz, yz]: Symmetric<f64>) -> [f64; 3] {
    let mean = trace(tensor) / 3.0;
    let traceless = DMat3::from_cols_array(&[xx - mean, xy, xz, xy, yy - mean, yz, xz, yz, zz - mean]);
    let spread = (traceless.to_cols_array().iter().map(|term| term * term).sum::<f64>() / 6.0).sqrt();
    if spread == 0.0 {
        return [mean; 3];
    }
    let angle = (0.5 * (traceless / spread).determinant()).clamp(-1.0, 1.0).acos();
    [0.0, -TAU, TAU].map(|turn| mean + 2.0 * spread * ((angle + turn) / 3.0).cos())
}
