//! A tensor per site in device memory, laid out as `kernels/nematic/lattice.cuh` says.

use std::ops::Range;

use rayon::prelude::*;

use crate::base::error::Result;
use crate::base::real::Real;
use crate::device::{Buffer, Gpu};
use crate::nematic::tensor::Q;

/// Sites that are stored together, one component after the other.
const GROUP: usize = crate::nematic::block::ALIGNMENT as usize;
/// Groups that the host holds at a time while it fills a field.
const GROUPS_AT_ONCE: usize = 1 << 16;

pub(super) struct Field<T> {
    sites: usize,
    pub values: Buffer<T>,
}

impl<T: Real> Field<T> {
    pub fn zeros(gpu: &Gpu, sites: usize) -> Result<Self> {
        Ok(Self { sites, values: gpu.zeros(5 * sites.next_multiple_of(GROUP))? })
    }

    pub fn fill(&mut self, value: impl Fn(usize) -> Q<T> + Sync) -> Result<()> {
        let (sites, groups) = (self.sites, self.sites.div_ceil(GROUP));
        let mut staged = vec![T::zero(); 5 * GROUP * groups.min(GROUPS_AT_ONCE)];
        for first in (0..groups).step_by(GROUPS_AT_ONCE) {
            let staged = &mut staged[..5 * GROUP * GROUPS_AT_ONCE.min(groups - first)];
            staged.par_chunks_mut(5 * GROUP).enumerate().for_each(|(group, values)| {
                for (lane, site) in ((first + group) * GROUP..sites).take(GROUP).enumerate() {
                    (0..).zip(value(site).0).for_each(|(c, part)| values[c * GROUP + lane] = part);
                }
            });
            self.values.write(5 * GROUP * first, staged)?;
        }
        Ok(())
    }

    pub fn write(&mut self, first: usize, sites: &[Q<f64>]) -> Result<()> {
        let span = span(first..first + sites.len());
        let mut values = self.values.read_range(span.clone())?;
        for (site, q) in (first..).zip(sites) {
            (0..).zip(q.cast().0).for_each(|(c, part)| values[place(site, c) - span.start] = part);
        }
        self.values.write(span.start, &values)
    }

    pub fn read(&self, sites: Range<usize>) -> Result<impl Iterator<Item = Q<T>>> {
        let span = span(sites.clone());
        let values = self.values.read_range(span.clone())?;
        Ok(sites.map(move |site| Q(std::array::from_fn(|c| values[place(site, c) - span.start]))))
    }
}

fn place(site: usize, component: usize) -> usize {
    (5 * (site / GROUP) + component) * GROUP + site % GROUP
}

/// The numbers of all groups that hold some of `sites`.
fn span(sites: Range<usize>) -> Range<usize> {
    5 * GROUP * (sites.start / GROUP)..5 * sites.end.next_multiple_of(GROUP)
}
