//! Arrays in device memory.

use std::marker::PhantomData;
use std::ops::Range;

use bytemuck::Pod;
use cudarc::driver::{CudaSlice, DevicePtr as _};

use super::Gpu;
use crate::base::error::Result;
use crate::device::Pointer;

/// The address of device memory, as kernels take it. Zero is the null pointer.
pub(crate) type DevicePointer = u64;

/// An array on the device. Copies are ordered with the kernels of the same [`Gpu`].
pub(crate) struct Buffer<T> {
    bytes: CudaSlice<u8>,
    len: usize,
    element: PhantomData<T>,
}

impl Gpu {
    pub fn zeros<T: Pod>(&self, len: usize) -> Result<Buffer<T>> {
        // CUDA refuses an allocation of no bytes.
        let bytes = self.stream().alloc_zeros(len.max(1) * size_of::<T>())?;
        Ok(Buffer { bytes, len, element: PhantomData })
    }

    pub fn upload<T: Pod>(&self, values: &[T]) -> Result<Buffer<T>> {
        let mut buffer = self.zeros(values.len())?;
        buffer.write(0, values)?;
        Ok(buffer)
    }
}

impl<T: Pod> Buffer<T> {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn pointer(&self) -> DevicePointer {
        self.bytes.device_ptr(self.bytes.stream()).0
    }

    pub fn address<const WRITTEN: bool>(&self) -> Pointer<T, WRITTEN> {
        Pointer::at(self.pointer())
    }

    /// Overwrites the elements from `offset` on.
    pub fn write(&mut self, offset: usize, values: &[T]) -> Result<()> {
        if values.is_empty() {
            return Ok(());
        }
        let stream = self.bytes.stream().clone();
        let mut target = self.bytes.slice_mut(Self::in_bytes(offset..offset + values.len()));
        // From pageable memory the driver stages the bytes before it returns.
        Ok(stream.memcpy_htod(bytemuck::cast_slice::<T, u8>(values), &mut target)?)
    }

    /// Waits for the stream and returns all elements.
    pub fn read(&self) -> Result<Vec<T>> {
        self.read_range(0..self.len)
    }

    pub fn read_range(&self, range: Range<usize>) -> Result<Vec<T>> {
        let mut values = bytemuck::zeroed_vec(range.len());
        let stream = self.bytes.stream();
        if !range.is_empty() {
            let source = self.bytes.slice(Self::in_bytes(range));
            stream.memcpy_dtoh(&source, bytemuck::cast_slice_mut::<T, u8>(&mut values))?;
        }
        stream.synchronize()?;
        Ok(values)
    }

    pub fn first(&self) -> Result<T> {
        Ok(self.read_range(0..1)?[0])
    }

    pub fn duplicate(&self) -> Result<Self> {
        Ok(Self { bytes: self.bytes.try_clone()?, ..*self })
    }

    pub fn copy_from(&mut self, other: &Self) -> Result<()> {
        Ok(other.bytes.stream().memcpy_dtod(&other.bytes, &mut self.bytes)?)
    }

    fn in_bytes(range: Range<usize>) -> Range<usize> {
        range.start * size_of::<T>()..range.end * size_of::<T>()
    }
}
