//! From a snapshot to the chunks of a frame, in the schema's single precision.

use std::io::{self, Cursor, Write};

use bytemuck::Pod;
use glam::{DVec3, Vec3};
use xxhash_rust::xxh3::xxh3_128;

use super::file::{Chunk, Index, kind};
use crate::base::cell::shear_matrix;
use crate::formats::snapshot::{Physics, Snapshot};
use crate::formats::stream::Sink;
use crate::system::BondedTerm;

/// Those of all chunks, in the order in which a frame has them. A file of release 0.1 lacks those after the time.
fn names() -> Vec<String> {
    let terms = ["N", "types", "typeid", "group"];
    let folders: [(&str, &[&str]); 6] = [
        ("configuration", &["step", "dimensions", "box"]),
        ("particles", &["N", "types", "typeid", "mass", "position", "velocity", "image"]),
        ("bonds", &terms),
        ("angles", &terms),
        ("dihedrals", &terms),
        ("log", &["time"]),
    ];
    let names =
        folders.iter().flat_map(|(folder, names)| names.iter().map(move |name| format!("{folder}/{name}")));
    names.chain([super::PHYSICS.into()]).chain(terms.map(|name| format!("impropers/{name}"))).collect()
}

/// A file of one frame.
pub(in crate::formats) fn write(out: &mut dyn Write, snapshot: &Snapshot) -> io::Result<()> {
    let mut file = Cursor::new(Vec::new());
    Appender::begin(&mut file)?.append(&mut file, snapshot)?;
    out.write_all(file.get_ref())
}

pub(crate) struct Appender {
    index: Index,
    /// The name, width and hash of each chunk of the first frame, which later ones need not repeat.
    first: Vec<(String, u32, u128)>,
}

impl Appender {
    pub fn begin(file: &mut dyn Sink) -> io::Result<Self> {
        Index::begin(file, names()).map(Self::after)
    }

    /// For the file that has this index.
    pub fn after(index: Index) -> Self {
        Self { index, first: Vec::new() }
    }

    pub fn append(&mut self, file: &mut dyn Sink, snapshot: &Snapshot) -> io::Result<()> {
        let mark = |chunk: &Chunk| (chunk.name.clone(), chunk.columns, xxh3_128(&chunk.bytes));
        let mut chunks = chunks(snapshot);
        if self.index.frames() == 0 {
            self.first = chunks.iter().map(mark).collect();
        } else {
            // The step always stands, so that no frame is without a chunk.
            chunks.retain(|chunk| chunk.name == "configuration/step" || !self.first.contains(&mark(chunk)));
        }
        self.index.append(file, &chunks)
    }
}

fn chunk<T: Pod>(name: &str, kind: u8, columns: usize, values: &[T]) -> Chunk {
    Chunk { name: name.into(), kind, columns: columns as u32, bytes: bytemuck::cast_slice(values).to_vec() }
}

/// Types without `names` are called A, B and so on, as is HOOMD's habit.
fn type_names(name: &str, types: usize, names: &[String]) -> Chunk {
    let letter = |kind: usize| match kind {
        0..26 => char::from(b'A' + kind as u8).to_string(),
        _ => format!("T{}", kind + 1),
    };
    let names = if names.len() == types { names.to_vec() } else { (0..types).map(letter).collect() };
    let width = names.iter().map(String::len).max().unwrap_or(0) + 1;
    let padded = names.iter().flat_map(|name| name.bytes().chain(std::iter::repeat(0)).take(width));
    chunk(name, kind::I8, width, &padded.collect::<Vec<_>>())
}

fn chunks(snapshot: &Snapshot) -> Vec<Chunk> {
    let (system, bonded, flat) = (&snapshot.system, &snapshot.bonded, snapshot.dimension == 2);
    // The box is centred, so it grows alike on both sides.
    let overhang = snapshot.overhang().map(|[below, above]| below.max(above));
    let (particles, cell) = (&system.particles, system.cell());
    let size = (cell.size + 2.0 * overhang.unwrap_or(DVec3::ZERO)).as_vec3();
    let (center, corner) = (cell.center(), cell.along_edges(DVec3::splat(-0.5)));
    let (slopes, shear) = (cell.slopes().as_vec3(), shear_matrix(cell.slopes()));
    let unshear = shear.inverse();
    let (positions, images): (Vec<_>, Vec<_>) = (particles.iter())
        .map(|particle| {
            let (at, image) = snapshot.wrapped(particle.position - center, corner);
            // Rounding must not put a particle on the upper side, which is outside for HOOMD.
            let upright = (unshear * at).as_vec3().clamp(-0.5 * size, (0.5 * size).map(f32::next_down));
            ((shear * upright.as_dvec3()).as_vec3(), image)
        })
        .unzip();
    let kinds: Vec<u32> = particles.iter().map(|particle| particle.kind).collect();
    let masses: Vec<f32> = particles.iter().map(|particle| system.mass(particle) as f32).collect();
    let velocities: Vec<Vec3> = particles.iter().map(|particle| particle.velocity.as_vec3()).collect();
    let mut chunks = vec![
        chunk("configuration/step", kind::U64, 1, &[snapshot.step]),
        chunk("configuration/dimensions", kind::U8, 1, &[snapshot.dimension as u8]),
        chunk("configuration/box", kind::F32, 1, &[if flat { size.with_z(0.0) } else { size }, slopes]),
        chunk("particles/N", kind::U32, 1, &[particles.len() as u32]),
        type_names("particles/types", system.masses.len(), &snapshot.names),
        chunk("particles/typeid", kind::U32, 1, &kinds),
        chunk("particles/mass", kind::F32, 1, &masses),
        chunk("particles/position", kind::F32, 3, &positions),
        chunk("particles/velocity", kind::F32, 3, &velocities),
        chunk("particles/image", kind::I32, 3, &images),
    ];
    terms(&mut chunks, "bonds", bonded.bonds.len(), &system.topology.bonds);
    terms(&mut chunks, "angles", bonded.angles.len(), &system.topology.angles);
    terms(&mut chunks, "dihedrals", bonded.dihedrals.len(), &system.topology.dihedrals);
    chunks.push(chunk("log/time", kind::F64, 1, &[snapshot.time]));
    let mut physics = Physics { overhang: overhang.map(|depth| [depth; 2]), ..snapshot.physics.clone() };
    // Here a particle's id is its place.
    let pinned = (1..).zip(particles).filter(|(_, particle)| snapshot.physics.is_pinned(particle.id));
    physics.pin(pinned.map(|(id, _)| id));
    chunks.push(chunk(super::PHYSICS, kind::U8, 1, physics.assignments().join(", ").as_bytes()));
    terms(&mut chunks, "impropers", bonded.impropers.len(), &system.topology.impropers);
    chunks
}

fn terms<const N: usize>(chunks: &mut Vec<Chunk>, name: &str, types: usize, terms: &[BondedTerm<N>]) {
    chunks.push(chunk(&format!("{name}/N"), kind::U32, 1, &[terms.len() as u32]));
    if !terms.is_empty() {
        let kinds: Vec<u32> = terms.iter().map(|term| term.kind).collect();
        let members: Vec<u32> = terms.iter().flat_map(|term| term.members).collect();
        chunks.push(type_names(&format!("{name}/types"), types, &[]));
        chunks.push(chunk(&format!("{name}/typeid"), kind::U32, 1, &kinds));
        chunks.push(chunk(&format!("{name}/group"), kind::U32, N, &members));
    }
}
