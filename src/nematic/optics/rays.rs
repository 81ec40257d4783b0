//! The rays of a microscope, one for each pixel.

use glam::IVec3;

use crate::device::layout;
use crate::laws::nematic::optics::Optics;

/// Linear red, green and blue, and the luminance: all 1 for the light that leaves the polariser.
pub(crate) type Light = [f32; 4];

layout! {
    pub(crate) struct Rays {
        /// Where the first ray enters, the steps to the next in a row and to the next row, and the
        /// step along a ray.
        pub first: IVec3,
        pub across: IVec3,
        pub up: IVec3,
        pub along: IVec3,
        pub counts: [i32; 2],
        pub depth: i32,
        pub optics: Optics<f32>,
    }
}

impl Rays {
    pub fn count(&self) -> usize {
        self.counts[0] as usize * self.counts[1] as usize
    }

    pub fn entry(&self, pixel: i32) -> IVec3 {
        self.first + self.across * (pixel % self.counts[0]) + self.up * (pixel / self.counts[0])
    }
}
