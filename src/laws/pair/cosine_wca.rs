//! The squared cosine about a repulsive core, whose minimum is at σ.

pub use super::cosine_squared::{CosineSquared as CosineWca, evaluate};
use super::*;

pub const LAW: Description = Description {
    title: "Squared cosine with a core",
    equation: "ε ((σ/r)¹² − 2 (σ/r)⁶) up to σ, then −ε cos²(π (r − σ) / 2 (cutoff − σ))",
    lammps: Lammps { mixes: false, ..Description::USUAL.lammps },
    diameter,
    is_soft: false,
    evaluated_as: Some(PairStyle::CosineSquared),
    ..cosine_squared::LAW
};

fn diameter(values: &Values) -> f64 {
    values.get(&SIGMA) / lennard_jones::MINIMUM
}

/// With the cutoff at σ only the core is left, and that ends at 0.
pub fn constants(values: &Values) -> CosineWca<f64> {
    let well = cosine_squared::constants(values);
    let core = [(&EPSILON, well.epsilon), (&SIGMA, diameter(values))].into_iter().collect();
    let floor = if well.per_width > 0.0 { 0.0 } else { well.epsilon };
    CosineWca { core: lennard_jones::constants(&core), floor, ..well }
}
