//! From `[particles]` to a [`System`].

mod assumptions;
mod file;
mod fill;
mod forces;
mod gas;
mod lattice;
mod units;
pub(super) mod velocities;

pub(crate) use assumptions::Stated;

use std::collections::HashSet;
use std::path::Path;

use glam::DVec3;

use super::methods::constraints::Constraints;
use super::playback::Playback;
use super::space::Space;
use super::stream;
use crate::base::error::{Error, Result, require};
use crate::base::{random, turns};
use crate::compute::require_host_memory;
use crate::scene::Settings;
use crate::scene::particles::{
    BondType, Integrator, Lattice, MOST_PARTICLES, MOST_TYPES, PairEntry, Particles, SimulationBox,
};
use crate::system::{BondedTerm, Particle, System, Topology};
use assumptions::Told;

const DEFAULT_DENSITY: f64 = 0.8442;
const DEFAULT_GAS_DENSITY: f64 = 0.1;

/// Refuses a count of particles in a box, if a run of them would not fit in memory.
type Fits<'a> = &'a dyn Fn(f64, &Space) -> Result<()>;

/// Builds the start, and fills into `settings` the defaults and the file's constants that it used.
pub(super) async fn build(
    settings: &mut Settings,
    folder: &Path,
    stated: Stated<'_>,
    fits: Fits<'_>,
    notices: &mut Vec<String>,
) -> Result<(System, Option<Playback>)> {
    let mut keys = settings.particles.clone().expect("a particle scene");
    let SimulationBox { size, density, tilt, .. } = &settings.simulation_box;
    let resized = size.is_some() || density.is_some() || tilt.is_some();
    require(!(keys.play && resized), "box", "a trajectory that is played keeps its own size and tilt")?;
    require(
        !keys.play || keys.insert.is_empty(),
        "particles.insert",
        "a trajectory that is played takes none",
    )?;
    if keys.starts_empty() {
        require(size.is_some(), "box.size", "is needed for a box that starts empty")?;
        require(density.is_none(), "box.density", "an empty box has none; set box.size instead")?;
        keys.count = Some(0);
    }
    let (mut system, playback, told) = match &keys.file {
        Some(file) => file::read(&folder.join(file), &mut keys, settings, stated, notices).await?,
        None if keys.fill.is_empty() => (generated(&keys, settings, fits).await?, None, Told::default()),
        None => (fill::build(&keys, settings, fits).await?, None, Told::default()),
    };
    turns::give_way().await;
    system.units = settings.units;
    let dimension = keys.dimension();
    if dimension == 2 {
        let flat = file::is_flat(&system);
        require(flat, "particles.dimension", "is 2, but the file's particles do not lie in one plane of z")?;
        let level = system.particles.first().map_or(0.0, |first| first.position.z);
        system.origin.z = level - 0.5 * system.size.z;
        system.tilt = system.tilt.with_y(0.0).with_z(0.0);
        for particle in &mut system.particles {
            particle.position.z = level;
            particle.velocity.z = 0.0;
        }
    }
    system.masses.resize(system.masses.len().max(keys.least_types()), 1.0);
    if !keys.masses.is_empty() {
        set_masses(&mut system, &keys.masses)?;
    }
    if let Some(density) = settings.simulation_box.density {
        system.stretch_to(size_at_density(&system, system.size, dimension, density));
    }
    let slopes = system.cell().slopes();
    match settings.simulation_box.tilt {
        Some(tilt) if DVec3::from(tilt) != slopes => system.deform(system.size, tilt.into()),
        None if slopes != DVec3::ZERO && !keys.play => settings.simulation_box.tilt = Some(slopes.into()),
        _ => {}
    }
    settings.validate()?;
    let space = Space::of(&settings.simulation_box, dimension, &system);
    space.require_upright_walls()?;
    // Not every file says that it had walls, so a particle just outside counts as pressed into one.
    let give =
        DVec3::select(told.walls.into(), 0.5 * system.size, (0.25 * system.size).min(DVec3::splat(0.5)));
    bring_within(&mut system, &space, give)?;

    let temperature = keys.temperature.or(keys.file.is_none().then_some(1.0));
    let temperature = if settings.dynamics.integrator == Integrator::Fire { Some(0.0) } else { temperature };
    let temperature = temperature.filter(|_| !keys.play);
    match (temperature, &keys.draw) {
        (None, _) => {}
        (Some(_), Some(draw)) => velocities::draw_like_lammps(&mut system, &space, draw).await,
        (Some(_), None) => velocities::draw_normal(&mut system, &space, keys.seed.unwrap_or(1)).await,
    }
    super::forces::molecules::require_types(&system, &settings.bonded)?;
    let constraints = Constraints::new(&system.topology, &settings.bonded, system.particles.len())?;
    turns::give_way().await;
    let found =
        velocities::settle(&mut system, &space, constraints.as_ref(), temperature, keys.draw.as_ref())?;

    let listed: HashSet<_> = settings.pair.coefficients.iter().map(|entry| entry.types).collect();
    let unlisted =
        (1..=system.masses.len() as u32).map(|kind| [kind; 2]).filter(|types| !listed.contains(types));
    settings.pair.coefficients.extend(unlisted.map(|types| PairEntry { types, ..PairEntry::default() }));
    // What another minimiser has left in a file's velocities is no temperature to hold.
    let start = keys.temperature.or(temperature).unwrap_or(if found > 1e-6 { found } else { 0.0 });
    settings.dynamics.temperature.get_or_insert(if start.is_normal() && start > 1e-20 { start } else { 1.0 });
    units::scale_defaults(settings, &system, dimension, stated);
    keys.dimension = Some(dimension);
    keys.masses = system.masses.clone();
    settings.particles = Some(keys);
    Ok((system, playback))
}

/// `box.size` as a vector; a flat system keeps `depth`.
pub(super) fn size_from(keys: &SimulationBox, dimension: usize, depth: f64) -> Result<Option<DVec3>> {
    let Some(size) = &keys.size else { return Ok(None) };
    require(size.len() >= dimension, "box.size", "needs one entry per dimension")?;
    Ok(Some(DVec3::new(size[0], size[1], if dimension == 3 { size[2] } else { depth })))
}

/// `size` scaled evenly until the system has this number density.
pub(super) fn size_at_density(system: &System, size: DVec3, dimension: usize, density: f64) -> DVec3 {
    Space::upright(&SimulationBox::default(), dimension, size)
        .at_density(system.particles.len() as f64, density)
        .size
}

pub(super) fn set_masses(system: &mut System, masses: &[f64]) -> Result<()> {
    let types = system.masses.len();
    require(
        masses.len() == types,
        "particles.masses",
        format_args!("needs one mass for each of the {types} type(s)"),
    )?;
    system.masses = masses.to_vec();
    Ok(())
}

/// Brings periodic images back between the walls. Along the axes that `had_walls`, a particle
/// outside is pressed into one, and stays there.
pub(super) fn confine(system: &mut System, space: &Space, had_walls: [bool; 3]) -> Result<()> {
    bring_within(system, space, DVec3::select(had_walls.into(), 0.5 * system.size, DVec3::ZERO))
}

/// Takes a particle that is more than `give` beyond a wall for a periodic image.
fn bring_within(system: &mut System, space: &Space, give: DVec3) -> Result<()> {
    let (cell, center, walled) = (system.cell(), system.center(), space.axes() - space.periodic());
    for particle in &mut system.particles {
        let place = particle.position - center;
        let outside = DVec3::from(place.abs().cmpgt(0.5 * system.size + give));
        particle.position -= cell.along_edges((place / system.size).round() * walled * outside);
    }
    let crosses = |bond: &&BondedTerm<2>| {
        let [a, b] = bond.members.map(|index| system.particles[index as usize].position);
        ((a - b).abs() * walled).cmpgt(0.5 * system.size + give).any()
    };
    system.topology.bonds.iter().find(crosses).map_or(Ok(()), |bond| {
        let [a, b] = bond.members.map(|index| system.particles[index as usize].id);
        Err(Error::key("box.sides", format!("a wall would cut the bond between particles {a} and {b}")))
    })
}

async fn generated(keys: &Particles, settings: &mut Settings, fits: Fits<'_>) -> Result<System> {
    let (dimension, seed) = (keys.dimension(), keys.seed.unwrap_or(1));
    let frame = size_from(&settings.simulation_box, dimension, 1.0)?;
    let types = named_types(settings).max(keys.fractions.len()).max(keys.masses.len());
    let chain_length = keys.chain_length.unwrap_or(1) as usize;
    if chain_length > 1 && settings.bonded.bonds.is_empty() {
        settings.bonded.bonds.push(BondType::kremer_grest(settings.pair.diameters(1)[0]));
    }

    let per_volume = units::length(settings, types).powi(-(dimension as i32));
    let (size, kinds, positions);
    if keys.lattice() == Lattice::Gas {
        let density = keys.density.unwrap_or(DEFAULT_GAS_DENSITY * per_volume);
        let filled = frame.map(|frame| {
            (density * Space::upright(&settings.simulation_box, dimension, frame).volume()).round().max(1.0)
        });
        let count = keys.count.map(|count| count as f64).or(filled).unwrap_or(1000.0);
        let cube = Space::upright(&settings.simulation_box, dimension, DVec3::ONE).at_density(count, density);
        size = frame.unwrap_or(cube.size);
        require_count(count, "particles.count", || fits(count, &space_for(count, size, keys, settings)))?;
        kinds = mixed_kinds(count as usize, &keys.fractions, seed).await;
        let slopes = settings.simulation_box.tilt.unwrap_or_default().into();
        let space = Space { slopes, ..Space::upright(&settings.simulation_box, dimension, size) };
        space.require_upright_walls()?;
        positions =
            gas::scatter(&space, &kinds, &settings.pair, types, chain_length, &settings.bonded, seed).await?;
    } else {
        let crystal = lattice::Crystal::new(
            keys.lattice(),
            dimension,
            keys.cells.as_deref(),
            keys.density.unwrap_or(DEFAULT_DENSITY * per_volume),
        );
        let count = crystal.count();
        size = frame.unwrap_or(crystal.size());
        require_count(count, "particles.cells", || fits(count, &space_for(count, size, keys, settings)))?;
        kinds = mixed_kinds(count as usize, &keys.fractions, seed).await;
        require(
            (size * (1.0 + 1e-6)).cmpge(crystal.size()).all(),
            "box.size",
            format_args!(
                "is smaller than the lattice, which measures {:?}; to squeeze it use box.density",
                // Rounded up, so that the size named does fit.
                &((crystal.size() * 1e4 * (1.0 - 1e-12)).ceil() / 1e4).to_array()[..dimension]
            ),
        )?;
        positions = turns::collect(crystal.sites().map(|site| site + 0.5 * (size - crystal.size()))).await;
    }
    // A flat system lies at z = 0, in the middle of its box.
    let origin = DVec3::Z * if dimension == 2 { -0.5 } else { 0.0 };
    let place = |position: DVec3| if dimension == 2 { position.with_z(0.0) } else { position };
    let particles = (1..).zip(kinds.into_iter().zip(positions)).map(|(id, (kind, position))| Particle {
        id,
        kind,
        position: place(position),
        velocity: DVec3::ZERO,
    });
    let particles = turns::collect(particles).await;
    let topology = Topology {
        bonds: along_chains(particles.len(), chain_length, true),
        angles: along_chains(particles.len(), chain_length, !settings.bonded.angles.is_empty()),
        dihedrals: along_chains(particles.len(), chain_length, !settings.bonded.dihedrals.is_empty()),
        impropers: Vec::new(),
    };
    Ok(System { origin, size, masses: vec![1.0; types], particles, topology, ..System::default() })
}

/// The types that the coefficients name. Particles of them can be added while the scene runs.
fn named_types(settings: &Settings) -> usize {
    let highest = settings.pair.coefficients.iter().flat_map(|entry| entry.types).max();
    (highest.unwrap_or(1) as usize).min(MOST_TYPES)
}

/// The box that `count` particles will have, once `box.density` has scaled it from `size`.
fn space_for(count: f64, size: DVec3, keys: &Particles, settings: &Settings) -> Space {
    let space = Space::upright(&settings.simulation_box, keys.dimension(), size);
    settings.simulation_box.density.map_or(space, |density| space.at_density(count, density))
}

/// Checks the limit, then the memory for the run, and then that for making the particles.
fn require_count(count: f64, key: &str, run_fits: impl FnOnce() -> Result<()>) -> Result<()> {
    require(
        count <= MOST_PARTICLES as f64,
        key,
        format_args!("{count:.0} particles are more than the limit of {MOST_PARTICLES}"),
    )?;
    run_fits()?;
    require_host_memory(250.0 * count, &format!("setting up {count:.0} particles"))
}

/// Exactly the shares asked for, to the nearest particle, in random order.
async fn mixed_kinds(count: usize, fractions: &[f64], seed: u64) -> Vec<u32> {
    let mut kinds = Vec::with_capacity(count);
    let (total, mut so_far) = (fractions.iter().sum::<f64>(), 0.0);
    for (kind, fraction) in (0..).zip(fractions) {
        so_far += fraction;
        kinds.resize((so_far / total * count as f64).round() as usize, kind);
    }
    for last in (1..kinds.len()).rev() {
        turns::tick().await;
        kinds.swap(
            last,
            (random::uniform(seed, stream::TYPES, 0, last as u64)[0] * (last + 1) as f64) as usize,
        );
    }
    kinds.resize(count, 0);
    kinds
}

/// Every `N` particles in a row within a chain. The last chain may be shorter.
fn along_chains<const N: usize>(count: usize, chain_length: usize, wanted: bool) -> Vec<BondedTerm<N>> {
    let firsts =
        (0..count).filter(|first| wanted && first % chain_length + N <= chain_length && first + N <= count);
    firsts
        .map(|first| BondedTerm { kind: 0, members: std::array::from_fn(|at| (first + at) as u32) })
        .collect()
}
