//! What a reading or a key measures.

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Dimension {
    Length,
    Area,
    Time,
    Speed,
    Acceleration,
    Mass,
    Momentum,
    /// Of one particle, pair or bond.
    Energy,
    TotalEnergy,
    Force,
    Stiffness,
    Temperature,
    Pressure,
    Density,
    Elasticity,
    Anchoring,
    ElectricField,
}
