//! Room for sums over a whole launch: `kernels/nematic/sums.cuh`.

use bytemuck::Pod;

use crate::base::error::Result;
use crate::device::{Buffer, DevicePointer, Gpu};

/// The most values that one launch sums.
const MOST_VALUES: usize = 12;

pub(super) struct Tally {
    partial: Buffer<f64>,
    arrivals: Buffer<u32>,
    result: Buffer<f64>,
}

/// `Tally` of the kernels.
pub(super) type TallyPointers = [DevicePointer; 3];

impl Tally {
    /// For launches of up to `blocks` blocks.
    pub fn new(gpu: &Gpu, blocks: u32) -> Result<Self> {
        let partial = gpu.zeros(MOST_VALUES * blocks as usize)?;
        Ok(Self { partial, arrivals: gpu.zeros(1)?, result: gpu.zeros(MOST_VALUES)? })
    }

    pub fn pointers(&self) -> TallyPointers {
        self.pointers_with(self.result.pointer())
    }

    /// For a launch that leaves its result elsewhere.
    pub fn pointers_with(&self, result: DevicePointer) -> TallyPointers {
        [self.partial.pointer(), self.arrivals.pointer(), result]
    }

    /// Waits for the last launch, and adds its first sums.
    pub fn add_to(&self, sums: &mut [f64]) -> Result<()> {
        self.result.read_range(0..sums.len())?.into_iter().zip(sums).for_each(|(part, sum)| *sum += part);
        Ok(())
    }

    /// Waits for the last launch. `V` consists of doubles.
    pub fn result<V: Pod>(&self) -> Result<V> {
        let values = self.result.read_range(0..size_of::<V>() / size_of::<f64>())?;
        Ok(bytemuck::pod_read_unaligned(bytemuck::cast_slice(&values)))
    }
}
