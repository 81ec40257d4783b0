//! The lattice's formulas: what happens at one site, or between two passes over all of them.

pub(crate) mod energy;
mod kernel;
pub(crate) mod measures;
pub(crate) mod optics;
mod order;
pub(crate) mod phase;
pub(crate) mod relax;
pub(crate) mod stress;
mod tensor;

pub(crate) use kernel::print;
pub(crate) use order::{OrderParameter, Spins, Tensor, Topology};
pub(crate) use tensor::{Q, larger};

/// Which energy a lattice has. Its kernels are printed for this.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Theory {
    pub order: OrderParameter,
    /// L2 to L6 besides L1, which takes a stencil of 19 sites in place of 7.
    pub five_constants: bool,
}
