//! What a routine keeps on the device.

use super::arguments;
use crate::base::error::Result;
use crate::device::{Buffer, Pool};
use crate::particles::position::Coordinate;
use crate::particles::routine::Routine;
use crate::particles::state::Kept;

pub(super) struct Buffers<R: Coordinate> {
    pub values: Buffer<f64>,
    narrow_values: Buffer<R>,
    columns: Buffer<R>,
    /// Two copies, so that a step that fails spoils nothing.
    memories: Buffer<R>,
}

/// With one more, since no buffer is empty.
fn narrowed<R: Coordinate>(numbers: &[f64]) -> Vec<R> {
    numbers.iter().chain([&0.0]).map(|&number| R::of(number)).collect()
}

impl<R: Coordinate> Buffers<R> {
    pub fn new(pool: &mut Pool, routine: &Routine, kept: &Kept) -> Result<Self> {
        let values = [&kept.registers[..], &routine.values[kept.registers.len()..]].concat();
        Ok(Self {
            values: pool.upload(&values)?,
            narrow_values: pool.upload(&narrowed(&values))?,
            columns: pool.upload(&narrowed(&routine.columns))?,
            memories: pool.upload(&narrowed(&kept.memories.repeat(2)))?,
        })
    }

    pub fn duplicate(&self, pool: &mut Pool) -> Result<Self> {
        Ok(Self {
            values: pool.duplicate(&self.values)?,
            narrow_values: pool.duplicate(&self.narrow_values)?,
            columns: pool.duplicate(&self.columns)?,
            memories: pool.duplicate(&self.memories)?,
        })
    }

    /// Takes on the numbers of a routine that is like the `old` one.
    pub fn amend(&mut self, routine: &Routine, old: &Routine) -> Result<()> {
        let first = routine.registers.len();
        if routine.columns != old.columns {
            self.columns.write(0, &narrowed(&routine.columns))?;
        }
        self.values.write(first, &routine.values[first..])?;
        self.narrow_values.write(first, &narrowed(&routine.values[first..]))
    }

    pub async fn kept(&self, routine: &Routine) -> Result<Kept> {
        let (registers, len) =
            (self.values.fetch(0..routine.registers.len()).await?, self.memories.len() / 2);
        let first = registers[1] as usize * len;
        let memories = if len > 0 { self.memories.fetch(first..first + len).await? } else { Vec::new() };
        Ok(Kept { registers, memories: memories.into_iter().map(R::wide).collect() })
    }

    /// The rest is the plan's.
    pub fn point(&self, args: &mut arguments::Routine<R>) {
        args.values = self.values.address();
        args.narrow_values = self.narrow_values.address();
        args.columns = self.columns.address();
        args.memories = self.memories.address();
    }
}
