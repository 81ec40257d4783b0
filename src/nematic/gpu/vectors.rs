//! Arithmetic on whole arrays: `kernels/nematic/vectors.cu`.

use super::field::Field;
use super::tally::TallyPointers;
use super::{Cuda, Lattice};
use crate::base::error::Result;
use crate::base::real::Real;
use crate::device::DevicePointer;
use crate::nematic::backend::{MOST_TERMS, Vector};

pub(super) const FILE: &str = "nematic/vectors.cu";

#[derive(Clone, Copy)]
#[repr(C)]
struct Terms {
    tally: TallyPointers,
    vector: DevicePointer,
    others: [DevicePointer; MOST_TERMS],
    factors: [f64; MOST_TERMS],
    count: u32,
    sites: u32,
}

#[derive(Clone, Copy)]
#[repr(C)]
struct Displacement<T> {
    lattice: Lattice<T>,
    tally: TallyPointers,
    by: DevicePointer,
    limit: f64,
}

impl<T: Real> Cuda<T> {
    /// Launches `combine` or `dots`.
    pub(super) fn with_terms(&self, name: &str, vector: Vector, terms: &[(f64, Vector)]) -> Result<()> {
        let mut arguments = Terms {
            tally: self.tally.pointers(),
            vector: self.vectors[vector].values.pointer(),
            others: [0; MOST_TERMS],
            factors: [0.0; MOST_TERMS],
            count: terms.len() as u32,
            sites: self.block.grid.sites() as u32,
        };
        for (term, &(factor, other)) in terms.iter().enumerate() {
            (arguments.factors[term], arguments.others[term]) =
                (factor, self.vectors[other].values.pointer());
        }
        // SAFETY: the arguments are those of both kernels, and each array holds the whole lattice.
        unsafe { self.launch(FILE, name, self.block.grid.sites(), &arguments) }
    }

    pub(super) fn products(&self, vector: Vector, others: &[Vector]) -> Result<Vec<f64>> {
        self.with_terms("dots", vector, &others.iter().map(|&other| (1.0, other)).collect::<Vec<_>>())?;
        Ok(self.tally.result::<[f64; MOST_TERMS]>()?[..others.len()].to_vec())
    }

    pub(super) fn move_by(&mut self, by: Vector, limit: f64) -> Result<f64> {
        let (tally, by) = (self.tally.pointers(), self.vectors[by].values.pointer());
        let arguments = Displacement { lattice: self.lattice(), tally, by, limit };
        // SAFETY: the arguments are the kernel's, and each array holds the whole lattice.
        unsafe { self.launch(FILE, "displace", self.block.grid.sites(), &arguments) }?;
        self.current = 1 - self.current;
        self.tally.result()
    }

    /// `U` is the other precision.
    pub(super) fn convert<U: Real>(&self, from: &Field<T>, to: &mut Field<U>) -> Result<()> {
        assert!(U::PRECISION != T::PRECISION && from.values.len() == to.values.len());
        let arguments = [from.values.pointer(), to.values.pointer(), from.values.len() as u64];
        // SAFETY: the arguments are the kernel's, and both arrays have that many numbers.
        unsafe { self.launch(FILE, "convert", from.values.len(), &arguments) }
    }
}
