//! Each formula once, generic over [`Scalar`](crate::base::scalar::Scalar). With numbers it is the
//! CPU's code, and with [`print::Expr`] it prints the kernels'.

pub(crate) mod noise;
pub(crate) mod print;
