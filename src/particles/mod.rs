//! Classical particles in a box, in the reduced units and conventions of LAMMPS.

mod backend;
mod cpu;
mod forces;
mod furnishing;
mod gpu;
mod grid;
mod images;
mod measures;
mod methods;
mod model;
mod placing;
mod playback;
mod position;
pub(crate) mod routine;
mod setup;
mod space;
mod stages;
mod start;
mod state;
mod structure;
mod tally;

pub(crate) use forces::interactions::Interactions;
pub(crate) use forces::molecules::Molecules;
pub(crate) use model::{Drive, Glance, Hardware, ParticleModel, resume, start};

/// The uses of the scene's seed.
mod stream {
    pub const LANGEVIN: u16 = 1;
    pub const RESCALE: u16 = 2;
    pub const BAROSTAT: u16 = 3;
    pub const VELOCITIES: u16 = 4;
    pub const TYPES: u16 = 5;
    pub const PLACES: u16 = 6;
    pub const BODIES: u16 = 0x11;
    pub const ROOM: u16 = 0x12;
    pub const INSERTED: u16 = 0x6201;
    pub const BRUSH: u16 = 0x6801;
    /// And one more for each draw.
    pub const ROUTINE: u16 = 0x7000;
}
