//! Each formula once, generic over [`Scalar`](crate::base::scalar::Scalar). With numbers it is the
//! CPU's code, and with [`print::Expr`] it prints the kernels'.

pub(crate) mod bonded;
pub(crate) mod brush;
pub(crate) mod dynamics;
pub(crate) mod formula;
pub(crate) mod geometry;
pub(crate) mod nematic;
pub(crate) mod noise;
pub(crate) mod pair;
pub(crate) mod parameter;
pub(crate) mod print;
pub(crate) mod quench;
pub(crate) mod resampled;
mod segments;
pub(crate) mod style;
#[cfg(test)]
mod tests;
pub(crate) mod voronoi;
