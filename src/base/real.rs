//! The floating-point type that a backend computes in.

use std::fmt;

use super::scalar::Scalar;

/// The width of the numbers that a simulation keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Precision {
    /// 32 bits, with global sums in 64
    Single,
    /// 64 bits
    Double,
}

impl fmt::Display for Precision {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Single => "single",
            Self::Double => "double",
        })
    }
}

/// `f32` or `f64`; `real` in the kernels.
pub(crate) trait Real:
    Scalar<Mask = bool>
    + Into<f64>
    + PartialOrd
    + bytemuck::Pod
    + std::iter::Sum
    + fmt::Debug
    + Default
    + Send
    + Sync
{
    const PRECISION: Precision;

    #[inline(always)]
    fn wide(self) -> f64 {
        self.into()
    }
}

impl Real for f32 {
    const PRECISION: Precision = Precision::Single;
}

impl Real for f64 {
    const PRECISION: Precision = Precision::Double;
}
