//! HOOMD-blue's GSD files, of the schema `hoomd`. Their box is centred on 0 and always periodic.

mod file;
mod read;
mod write;

pub(crate) use file::Index;
pub(super) use read::read;
pub(crate) use write::Appender;
pub(super) use write::write;

/// The chunk of a [`Physics`](super::snapshot::Physics), as text. HOOMD's tools pass over it.
const PHYSICS: &str = "mesoscope/physics";

pub(super) fn recognises(start: &[u8]) -> bool {
    start.starts_with(&file::MAGIC.to_ne_bytes())
}
