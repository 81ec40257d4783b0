//! The particle model's part of a checkpoint. Its setup is not stored, but made again from the keys.

use std::path::Path;

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::{ParticleModel, Place};
use crate::base::error::{Result, write_failed};
use crate::compute::{Compute, Precision};
use crate::formats::checkpoint::{Number, Reader, Section};
use crate::model::{Model, Progress};
use crate::particles::hands::Hands;
use crate::particles::ledger::Ledger;
use crate::particles::molecules::Molecules;
use crate::particles::stored::{self, Notes, Return, Stored, section};
use crate::scene::Settings;
use crate::scene::particles::{MOST_PARTICLES, MOST_TYPES};
use crate::storage::checkpoint::Draft;
use crate::system::{BondedTerm, Particle, System, Topology};

/// The model's part of the header. A field that is added needs a default, for older files.
#[derive(Serialize, Deserialize)]
struct Books {
    /// The same bits need the same four.
    backend: String,
    precision: Precision,
    kernel: String,
    skin: f64,
    /// The box that outputs are centred on.
    origin: DVec3,
    frame: DVec3,
    /// The box at a scale of 1.
    size: DVec3,
    /// The box that the origins of displacements are in sides of, if not the present one.
    #[serde(default)]
    origin_size: Option<DVec3>,
    masses: Vec<f64>,
    #[serde(default)]
    labels: [Vec<String>; 4],
    motion: Notes,
    /// What the backend has counted, now and when the ledger was last made up.
    heat: f64,
    heat_booked: f64,
    ledger: Ledger,
    progress: Progress,
    earlier_time: f64,
    recent_steps: i64,
    /// Without the pins, which have a section.
    #[serde(default)]
    hands: Hands,
}

impl ParticleModel {
    pub(super) fn write_checkpoint(&mut self, draft: &Draft) -> Result<()> {
        let Stored { notes, mut sections } = self.backend.stored()?;
        let System { origin, size: frame, masses, particles, topology, labels, molecule_ids, .. } =
            &*self.system;
        let books = Books {
            backend: self.place.compute.backend().into(),
            precision: self.setup.precision,
            kernel: self.kernel(),
            skin: self.setup.skin,
            origin: *origin,
            frame: *frame,
            size: self.setup.space.size,
            origin_size: Some(self.origin_size),
            masses: masses.clone(),
            labels: labels.clone(),
            motion: notes,
            heat: self.backend.globals().heat,
            heat_booked: self.ledger.1,
            ledger: self.ledger.0,
            progress: self.progress,
            earlier_time: self.earlier_time,
            recent_steps: self.recent_steps,
            hands: self.place.hands.clone(),
        };
        // JSON has no infinity, and a file that cannot be resumed must not replace one that can.
        let books = serde_json::to_value(books).ok().filter(|books| Books::deserialize(books).is_ok());
        let books = books.ok_or_else(|| write_failed(draft.path, "the run's energy is not finite"))?;

        let (ids, types): (Vec<u64>, Vec<u32>) = particles.iter().map(|one| (one.id, one.kind)).unzip();
        sections.extend([
            section("ids", Number::U64, 1, &ids),
            section("types", Number::U32, 1, &types),
            section("pinned", Number::U64, 1, &self.place.hands.pinned),
            groups_section("bonds", &topology.bonds),
            groups_section("angles", &topology.angles),
            groups_section("dihedrals", &topology.dihedrals),
        ]);
        sections.extend(self.origins.iter().map(|origins| section("origins", Number::F64, 3, origins)));
        if !molecule_ids.is_empty() {
            sections.push(section("molecule_ids", Number::U64, 2, molecule_ids));
        }
        if !self.kept_velocities.is_empty() {
            let (ids, velocities): (Vec<u64>, Vec<DVec3>) = self.kept_velocities.iter().copied().unzip();
            sections.push(section("kept_ids", Number::U64, 1, &ids));
            sections.push(section("kept_velocities", Number::F64, 3, &velocities));
        }
        let mut writer =
            draft.create(books, sections.iter().map(|(section, _)| section.clone()).collect())?;
        sections.into_iter().try_for_each(|(section, bytes)| writer.write(&section.name, 0, &bytes))?;
        writer.finish()
    }
}

pub(crate) fn resume(
    settings: &Settings,
    folder: &Path,
    compute: &Compute,
    precision: Option<Precision>,
    reader: &Reader,
) -> Result<Box<dyn Model>> {
    let books: Books = reader.model()?;
    let mut system = read_system(reader, &books)?;
    let count = system.particles.len();
    let origins =
        reader.section("origins").map(|_| reader.read_all("origins", Number::F64, 3)).transpose()?;
    if origins.as_ref().is_some_and(|origins: &Vec<DVec3>| origins.len() != count) {
        return Err(reader.damaged("its sections differ in the number of particles"));
    }
    let hands = Hands { pinned: reader.read_all("pinned", Number::U64, 1)?, ..books.hands };
    let place = Place { compute: compute.clone(), folder: folder.to_owned(), precision, hands };
    let molecules = Molecules::of(&system)?;
    let setup = place.setup(settings, &system, books.size, molecules)?;
    let alike = (compute.backend(), setup.precision, setup.skin)
        == (&books.backend, books.precision, books.skin)
        && setup.kernel() == books.kernel;
    let way =
        if alike { Return::Exact } else { Return::Converted { from: books.precision, heat: books.heat } };
    let mut backend = stored::restore(reader, (compute, setup.clone(), &system), books.motion, way)?;
    backend.set_origins(origins.as_deref())?;
    // Without origins, displacements are shown from these.
    let (center, size) = (system.center(), system.size);
    for (particle, place) in system.particles.iter_mut().zip(backend.look()?.0.places) {
        particle.position = center + place * size;
    }

    let mut model = ParticleModel::around(place, settings.clone(), system, setup, backend);
    (model.ledger, model.origins) = ((books.ledger, books.heat_booked), origins);
    model.origin_size = books.origin_size.unwrap_or(model.origin_size);
    (model.earlier_time, model.recent_steps) = (books.earlier_time, books.recent_steps);
    if reader.section("kept_ids").is_some() {
        let ids: Vec<u64> = reader.read_all("kept_ids", Number::U64, 1)?;
        let velocities: Vec<DVec3> = reader.read_all("kept_velocities", Number::F64, 3)?;
        model.kept_velocities = ids.into_iter().zip(velocities).collect();
    }
    // What was converged or stalled in one precision need not be in another.
    if alike {
        model.progress = books.progress;
    }
    Ok(Box::new(model))
}

/// The system without its positions and velocities, which are the backend's.
fn read_system(reader: &Reader, books: &Books) -> Result<System> {
    let ids: Vec<u64> = reader.read_all("ids", Number::U64, 1)?;
    let types: Vec<u32> = reader.read_all("types", Number::U32, 1)?;
    let (count, masses) = (ids.len(), books.masses.clone());
    let sound = (1..=MOST_PARTICLES).contains(&count)
        && types.len() == count
        && ids.is_sorted_by(|a, b| a < b)
        && masses.len() <= MOST_TYPES
        && types.iter().all(|&kind| (kind as usize) < masses.len())
        && books.origin_size.is_none_or(|size| size.min_element() > 0.0)
        && masses.iter().chain(books.size.as_ref()).chain(books.frame.as_ref()).all(|&value| value > 0.0);
    if !sound {
        return Err(reader.damaged("its ids, types, masses and box do not make a system"));
    }
    let molecule_ids =
        reader.section("molecule_ids").map(|_| reader.read_all("molecule_ids", Number::U64, 2));
    let particle = |(id, kind)| Particle { id, kind, position: DVec3::ZERO, velocity: DVec3::ZERO };
    Ok(System {
        origin: books.origin,
        size: books.frame,
        masses,
        particles: ids.into_iter().zip(types).map(particle).collect(),
        topology: Topology {
            bonds: read_groups(reader, "bonds", count)?,
            angles: read_groups(reader, "angles", count)?,
            dihedrals: read_groups(reader, "dihedrals", count)?,
        },
        labels: books.labels.clone(),
        molecule_ids: molecule_ids.transpose()?.unwrap_or_default(),
        ..System::default()
    })
}

/// A record is a group's type and then its members.
fn groups_section<const N: usize>(name: &str, groups: &[BondedTerm<N>]) -> (Section, Vec<u8>) {
    let numbers = groups.iter().flat_map(|group| std::iter::once(group.kind).chain(group.members));
    (
        Section::new(name, Number::U32, N as u32 + 1, groups.len()),
        numbers.flat_map(u32::to_le_bytes).collect(),
    )
}

fn read_groups<const N: usize>(reader: &Reader, name: &str, count: usize) -> Result<Vec<BondedTerm<N>>> {
    let group = |record: &[u32]| {
        let members: [u32; N] = std::array::from_fn(|at| record[at + 1]);
        let sound = (0..N).all(|at| (members[at] as usize) < count && !members[..at].contains(&members[at]));
        sound.then_some(BondedTerm { kind: record[0], members })
    };
    let groups: Option<_> =
        reader.read_all(name, Number::U32, N as u32 + 1)?.chunks(N + 1).map(group).collect();
    groups.ok_or_else(|| reader.damaged(format_args!("its {name} join particles that it does not have")))
}
