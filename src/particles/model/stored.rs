//! The particle model's part of a checkpoint. Its setup is not stored, but made again from the keys.

use std::path::Path;
use std::sync::Arc;

use glam::DVec3;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::environment::Environment;
use super::{ParticleModel, space_of};
use crate::base::cell::Cell;
use crate::base::error::{Result, write_failed};
use crate::base::turns;
use crate::base::units::Units;
use crate::compute::{Compute, Precision};
use crate::formats::checkpoint::{Number, Reader, Section};
use crate::model::{Model, Progress};
use crate::particles::backend::Backend;
use crate::particles::cpu::Vectorised;
use crate::particles::forces::molecules::Molecules;
use crate::particles::measures::ledger::Ledger;
use crate::particles::measures::observer::Observer;
use crate::particles::methods::globals::MOST_METHODS;
use crate::particles::routine::{Recipe, Registers};
use crate::particles::setup::{Interventions, Setup};
use crate::particles::space::Space;
use crate::particles::state::{Notes, Packed, Stored, section};
use crate::scene::Settings;
use crate::scene::particles::{MOST_PARTICLES, MOST_TYPES};
use crate::storage::checkpoint::Draft;
use crate::system::columns::{self, Columns, PINNED};
use crate::system::{BondedTerm, Particle, System, Topology};

/// The model's part of the header. A field that is added needs a default, for older files.
#[derive(Serialize, Deserialize)]
struct Header {
    /// The same bits need the same four.
    backend: String,
    precision: Precision,
    kernel: String,
    skin: f64,
    /// The box that outputs are centred on.
    origin: DVec3,
    frame: DVec3,
    #[serde(default)]
    frame_tilt: DVec3,
    /// The box at a scale of 1.
    size: DVec3,
    #[serde(default)]
    slopes: DVec3,
    /// The box that the origins of displacements are in sides of, if not the present one.
    #[serde(default)]
    origin_size: Option<DVec3>,
    #[serde(default)]
    units: Units,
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
    interventions: Interventions,
    /// What a routine was traced with.
    #[serde(default)]
    registers: Registers,
    #[serde(default)]
    bounds: Option<Cell>,
}

impl ParticleModel {
    pub(super) async fn write_checkpoint(&mut self, draft: &Draft<'_>) -> Result<()> {
        let (Stored { notes, mut sections }, system) = (self.backend.stored().await?, &*self.system);
        let header = Header {
            backend: self.environment.compute.backend().into(),
            precision: self.setup.precision,
            kernel: self.setup.kernel().into(),
            skin: self.setup.skin,
            origin: system.origin,
            frame: system.size,
            frame_tilt: system.tilt,
            size: self.setup.space.size,
            slopes: self.setup.space.slopes,
            origin_size: Some(self.origin_size),
            units: system.units,
            masses: system.masses.clone(),
            labels: system.labels.clone(),
            motion: notes,
            heat: self.backend.globals().heat,
            heat_booked: self.heat_booked,
            ledger: self.ledger,
            progress: self.progress,
            earlier_time: self.earlier_time,
            recent_steps: self.recent_steps,
            interventions: self.environment.interventions,
            registers: self.environment.registers.clone(),
            bounds: self.environment.bounds,
        };
        // JSON has no infinity, and a file that cannot be resumed must not replace one that can.
        let header = serde_json::to_value(header).ok().filter(|header| Header::deserialize(header).is_ok());
        let header = header.ok_or_else(|| write_failed(draft.path, "the run's energy is not finite"))?;

        let (ids, types): (Vec<u64>, Vec<u32>) =
            system.particles.iter().map(|one| (one.id, one.kind)).unzip();
        sections.extend([
            section("ids", Number::U64, 1, &ids),
            section("types", Number::U32, 1, &types),
            terms_section("bonds", &system.topology.bonds),
            terms_section("angles", &system.topology.angles),
            terms_section("dihedrals", &system.topology.dihedrals),
        ]);
        if !system.topology.impropers.is_empty() {
            sections.push(terms_section("impropers", &system.topology.impropers));
        }
        if !system.molecule_ids.is_empty() {
            sections.push(section("molecule_ids", Number::U64, 2, &system.molecule_ids));
        }
        for (heading, values) in columns::ALL.iter().zip(&system.columns.0) {
            let section = Section::new(heading.name, Number::F64, heading.width as u32, ids.len());
            sections.extend(values.as_ref().map(|values| (section, bytemuck::cast_slice(values).to_vec())));
        }
        sections.extend(self.observer.sections().await?);
        let mut writer =
            draft.create(header, sections.iter().map(|(section, _)| section.clone()).collect())?;
        for (section, bytes) in sections {
            turns::give_way().await;
            writer.write(&section.name, 0, &bytes)?;
        }
        writer.finish()
    }
}

pub(crate) async fn resume(
    settings: &Arc<Settings>,
    folder: &Path,
    compute: &Compute,
    precision: Option<Precision>,
    reader: &Reader,
) -> Result<Box<dyn Model>> {
    Ok(Box::new(resume_with(settings, folder, compute, precision, reader, None).await?))
}

pub(super) async fn resume_with(
    settings: &Arc<Settings>,
    folder: &Path,
    compute: &Compute,
    precision: Option<Precision>,
    reader: &Reader,
    recipe: Option<Recipe>,
) -> Result<ParticleModel> {
    let mut header: Value = reader.model()?;
    let is_version_1 = header.get("interventions").is_none();
    if is_version_1 {
        migrate(&mut header).ok_or_else(|| reader.damaged("its header has no state of motion"))?;
    }
    let header: Header = serde_json::from_value(header).map_err(|error| reader.damaged(error))?;
    let mut system = read_system(reader, &header)?;
    system.columns = read_columns(reader, &system, is_version_1)?;
    let (interventions, registers, bounds) = (header.interventions, header.registers.clone(), header.bounds);
    let environment = Environment {
        interventions,
        recipe,
        registers,
        bounds,
        ..Environment::new(compute, folder, precision)
    };
    let space = Space { size: header.size, slopes: header.slopes, ..space_of(settings, &system) };
    let setup = environment.setup(settings, &system, space, Molecules::of(&system).await?)?;
    let is_alike = (compute.backend(), setup.precision, setup.kernel(), setup.skin)
        == (&header.backend, header.precision, &header.kernel, header.skin);
    let mut backend = match header.precision {
        Precision::Single => restore::<f32>(reader, &header, &environment, &setup, &system, is_alike).await?,
        Precision::Double => restore::<f64>(reader, &header, &environment, &setup, &system, is_alike).await?,
    };
    // Without origins, displacements are shown from these.
    let (center, cell) = (system.center(), system.cell());
    for (particle, place) in system.particles.iter_mut().zip(backend.look().await?.0.places) {
        particle.position = center + cell.along_edges(place);
    }

    let mut model = ParticleModel::around(environment, settings.clone(), system, setup, backend);
    model.observer = Observer::read(reader, model.measuring().2)?;
    model.ledger = header.ledger;
    model.heat_booked = header.heat_booked;
    model.origin_size = header.origin_size.unwrap_or(model.origin_size);
    model.earlier_time = header.earlier_time;
    model.recent_steps = header.recent_steps;
    // What was converged or stalled in one precision need not be in another.
    if is_alike {
        model.progress = header.progress;
    }
    Ok(model)
}

/// A run that `is_alike` gets the same bits. Any other goes through double precision, with new lists.
async fn restore<R: Vectorised>(
    reader: &Reader,
    header: &Header,
    environment: &Environment,
    setup: &Arc<Setup>,
    system: &System,
    is_alike: bool,
) -> Result<Box<dyn Backend>> {
    let read = || Packed::<R>::read(reader, system, setup.tags, header.motion);
    if is_alike {
        return environment.backend(setup, read).await;
    }
    let mut state = read()?.unpack(setup);
    state.globals.heat = header.heat;
    environment.start(setup, system, &state).await
}

/// The header of version 1 has one thermostat, and FIRE's state among the other globals.
fn migrate(header: &mut Value) -> Option<()> {
    let hands = header.get("hands").cloned().unwrap_or_default();
    let interventions = json!({ "grip": hands["grip"], "strokes": hands["dabs"].as_u64().unwrap_or(0), "stirred": hands["stirred"] == true });
    header.as_object_mut()?.insert("interventions".into(), interventions);
    let globals = header.pointer_mut("/motion/globals").filter(|globals| globals.is_object())?;
    let mut baths = vec![json!({ "chain": [0, 0, 0], "flowing": 0 }); MOST_METHODS];
    baths[0] = json!({ "chain": globals["chain"], "flowing": globals["flowing"].as_u64().unwrap_or(0) });
    globals["baths"] = baths.into();
    globals["fire"] = json!({
        "stride": globals["fire_stride"],
        "mixing": globals["fire_mixing"],
        "lowest_force": globals["lowest_force"],
        "steps_downhill": globals["steps_downhill"],
        "steps_since_lowest": globals["steps_since_lowest"],
    });
    Some(())
}

/// Version 1 lists the ids of the pinned particles.
fn read_columns(reader: &Reader, system: &System, is_version_1: bool) -> Result<Columns> {
    let (mut columns, count) = (Columns::default(), system.particles.len());
    for (number, heading) in
        columns::ALL.iter().enumerate().filter(|(_, heading)| reader.section(heading.name).is_some())
    {
        if is_version_1 && number == PINNED.number() {
            let ids: Vec<u64> = reader.read_all(heading.name, Number::U64, 1)?;
            columns.mark(PINNED, count, ids.into_iter().filter_map(|id| system.index_of(id)));
            continue;
        }
        let values: Vec<f64> = reader.read_all(heading.name, Number::F64, heading.width as u32)?;
        if values.len() != count * heading.width {
            return Err(reader.damaged("its sections differ in the number of particles"));
        }
        columns.0[number] = Some(values.into());
    }
    Ok(columns)
}

/// The system without its positions and velocities, which are the backend's.
fn read_system(reader: &Reader, header: &Header) -> Result<System> {
    let ids: Vec<u64> = reader.read_all("ids", Number::U64, 1)?;
    let types: Vec<u32> = reader.read_all("types", Number::U32, 1)?;
    let (count, masses) = (ids.len(), header.masses.clone());
    let sound = count <= MOST_PARTICLES
        && types.len() == count
        && ids.is_sorted_by(|a, b| a < b)
        && (1..=MOST_TYPES).contains(&masses.len())
        && types.iter().all(|&kind| (kind as usize) < masses.len())
        && header.origin_size.is_none_or(|size| size.min_element() > 0.0)
        && masses.iter().chain(header.size.as_ref()).chain(header.frame.as_ref()).all(|&value| value > 0.0);
    if !sound {
        return Err(reader.damaged("its ids, types, masses and box do not make a system"));
    }
    let molecule_ids =
        reader.section("molecule_ids").map(|_| reader.read_all("molecule_ids", Number::U64, 2));
    let particle = |(id, kind)| Particle { id, kind, position: DVec3::ZERO, velocity: DVec3::ZERO };
    Ok(System {
        origin: header.origin,
        size: header.frame,
        tilt: header.frame_tilt,
        units: header.units,
        masses,
        particles: ids.into_iter().zip(types).map(particle).collect(),
        topology: Topology {
            bonds: read_terms(reader, "bonds", count)?,
            angles: read_terms(reader, "angles", count)?,
            dihedrals: read_terms(reader, "dihedrals", count)?,
            impropers: reader
                .section("impropers")
                .map_or(Ok(Vec::new()), |_| read_terms(reader, "impropers", count))?,
        },
        labels: header.labels.clone(),
        molecule_ids: molecule_ids.transpose()?.unwrap_or_default(),
        ..System::default()
    })
}

/// A record is a term's type and then its members.
fn terms_section<const N: usize>(name: &str, terms: &[BondedTerm<N>]) -> (Section, Vec<u8>) {
    let numbers = terms.iter().flat_map(|term| std::iter::once(term.kind).chain(term.members));
    (Section::new(name, Number::U32, N as u32 + 1, terms.len()), numbers.flat_map(u32::to_le_bytes).collect())
}

fn read_terms<const N: usize>(reader: &Reader, name: &str, count: usize) -> Result<Vec<BondedTerm<N>>> {
    let term = |record: &[u32]| {
        let members: [u32; N] = std::array::from_fn(|at| record[at + 1]);
        let sound = (0..N).all(|at| (members[at] as usize) < count && !members[..at].contains(&members[at]));
        sound.then_some(BondedTerm { kind: record[0], members })
    };
    let terms: Option<_> =
        reader.read_all(name, Number::U32, N as u32 + 1)?.chunks(N + 1).map(term).collect();
    terms.ok_or_else(|| reader.damaged(format_args!("its {name} join particles that it does not have")))
}
