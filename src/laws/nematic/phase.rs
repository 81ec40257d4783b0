//! The uniform phases, from the constants a, b and c of the phase energy.

/// S of the stable one: 0 above the transition.
pub(crate) fn bulk_order([a, b, c]: [f64; 3]) -> f64 {
    if 27.0 * a * c > b * b { 0.0 } else { (-b + (b * b - 24.0 * a * c).sqrt()) / (6.0 * c) }
}

/// The `a` at which the nematic and the isotropic liquid have the same energy.
pub(crate) fn transition([_, b, c]: [f64; 3]) -> f64 {
    b * b / (27.0 * c)
}

/// The bulk's order, or if that is isotropic, the order at the transition.
pub(crate) fn reference_order(phase @ [_, b, c]: [f64; 3]) -> f64 {
    [bulk_order(phase), -2.0 * b / (9.0 * c)].into_iter().find(|&order| order > 0.0).unwrap_or(0.5)
}
