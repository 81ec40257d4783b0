//! Putting particles among others, and clear of the walls, without the overlaps that would blow a run up.

mod crowd;
mod crystal;
mod fluid;
mod room;
mod shifting;

pub(super) use room::Room;
pub(super) use shifting::shift;

use glam::DVec3;

use super::stream;
use crate::base::error::{Result, require};
use crate::base::random;
use crate::compute::require_host_memory;
use crate::scene::Settings;
use crate::scene::particles::{Blueprint, Cell, Insert, Integrator, MOST_INSERTED, MOST_PARTICLES, Phase};
use crate::system::{BondedTerm, Particle, System};
use crowd::Crowd;
use fluid::{Amount, Fluid};

/// Adds to `system` what `keys` describe, and to `settings` the bonds and angles that this needs. `room`
/// is the whole box, and `key` names the keys in errors. Returns a notice if fewer have found room than were wanted.
pub(super) async fn insert(
    system: &mut System,
    settings: &mut Settings,
    room: Room<'_>,
    keys: &Insert,
    key: &str,
) -> Result<Option<String>> {
    keys.validate(key)?;
    let (types, room) = (system.masses.len(), Room { zone: keys.zone.as_ref(), ..room });
    let name = if keys.sequence.is_some() { "sequence" } else { "type" };
    require(
        keys.types() <= types,
        &format!("{key}.{name}"),
        format_args!("the system has only {types} type(s)"),
    )?;
    let molecule = keys.blueprint(key, &settings.pair, &mut settings.bonded)?;
    let (kinds, dimension) = (&molecule.kinds[..], room.space.dimension);

    let density = keys.density.unwrap_or_else(|| keys.usual_density(&settings.pair, kinds, dimension));
    let most = keys.count.map_or(density * room.most_volume(), |count| count as f64 * kinds.len() as f64);
    let why = format_args!("could make {most:.2e} particles, and {MOST_INSERTED} at once are the limit");
    require(most <= MOST_INSERTED as f64, key, why)?;
    let fits = most + system.particles.len() as f64 <= MOST_PARTICLES as f64;
    require(fits, key, "the system has as many particles as there can be")?;
    require_host_memory(600.0 * most, &format!("placing {most:.0} particles"))?;

    let seeds =
        [settings.particles.as_ref().and_then(|keys| keys.seed).unwrap_or(1), next_id(system, settings)?];
    let there = system.particles.iter().map(|particle| (particle.kind, particle.position));
    let mut crowd = Crowd::around(room, &settings.pair, types, there, (kinds, most as usize));
    let (wanted, has_room) = if keys.phase == Phase::Crystal {
        let lattice = keys.lattice.unwrap_or(if dimension == 2 { Cell::Hex } else { Cell::Fcc });
        crystal::fill(&mut crowd, kinds[0], lattice, density, key).await?;
        (0, vec![true; crowd.places.len() - crowd.fixed])
    } else {
        let amount = keys.count.map_or(Amount::Density(density), |count| Amount::Molecules(count as usize));
        Fluid::new(&mut crowd, &molecule, &settings.bonded, seeds).fill(amount, key).await?
    };
    let molecules = crowd.places[crowd.fixed..].chunks(kinds.len()).zip(has_room);
    let places: Vec<DVec3> =
        molecules.filter(|(_, has_room)| *has_room).flat_map(|(own, _)| own).copied().collect();
    let placed = places.len() / kinds.len();
    require(placed > 0, key, "there is no room for any particle there")?;
    let is_whole = keys.count.is_none() || placed == wanted;
    require(is_whole, &format!("{key}.count"), format_args!("there is room for only {placed}"))?;

    let first = system.particles.len();
    append(system, &molecule, &places, seeds[1]);
    if settings.dynamics.integrator != Integrator::Fire {
        let temperature = keys.temperature.or(settings.dynamics.temperature).unwrap_or(1.0);
        draw_velocities(system, first, room.space.axes(), temperature, seeds[0]);
    }
    // One or two more or less do not show in a density.
    let is_short = placed + 2 + wanted / 50 < wanted;
    Ok(is_short.then(|| {
        format!("there was room for only {placed} of the {wanted} molecules that this density asks for")
    }))
}

/// Beyond those that groups list too, whose members may have been deleted.
pub(super) fn next_id(system: &System, settings: &Settings) -> Result<u64> {
    let listed = settings.dynamics.groups.iter().filter_map(|group| group.members.as_ref()?.last());
    let highest =
        listed.map(|[_, last]| *last).fold(system.particles.last().map_or(0, |last| last.id), u64::max);
    require(highest < 1 << 62, "insert", "no ids are left").map(|()| highest + 1)
}

fn append(system: &mut System, molecule: &Blueprint, places: &[DVec3], first_id: u64) {
    let (first, length) = (system.particles.len() as u32, molecule.kinds.len());
    for start in (first..).step_by(length).take(places.len() / length) {
        let bonds =
            (start..).zip(&molecule.bonds).map(|(at, &kind)| BondedTerm { kind, members: [at, at + 1] });
        system.topology.bonds.extend(bonds);
        if let Some(kind) = molecule.angle {
            let angles =
                (start..).take(length - 2).map(|at| BondedTerm { kind, members: [at, at + 1, at + 2] });
            system.topology.angles.extend(angles);
        }
    }
    let new = (first_id..).zip(molecule.kinds.iter().cycle().zip(places));
    system.extend(new.map(|(id, (&kind, &position))| Particle { id, kind, position, velocity: DVec3::ZERO }));
}

/// For the particles from `first` on: Maxwell's at exactly `temperature`, and without drift.
fn draw_velocities(system: &mut System, first: usize, axes: DVec3, temperature: f64, seed: u64) {
    let temperature = system.thermal_square(temperature);
    let (mass, new) = (|one: &Particle| system.masses[one.kind as usize], &mut system.particles[first..]);
    for one in &mut *new {
        let normal = DVec3::from_slice(&random::normal(seed, stream::VELOCITIES, 1, one.id));
        one.velocity = normal * axes / mass(one).sqrt();
    }
    // A lone particle would be left with nothing.
    if new.len() > 1 {
        let momentum: DVec3 = new.iter().map(|one| mass(one) * one.velocity).sum();
        let drift = momentum / new.iter().map(mass).sum::<f64>();
        new.iter_mut().for_each(|one| one.velocity -= drift);
    }
    let twice_kinetic: f64 = new.iter().map(|one| mass(one) * one.velocity.length_squared()).sum();
    let freedoms = axes.element_sum() * (new.len() - 1).max(1) as f64;
    new.iter_mut().for_each(|one| one.velocity *= (temperature * freedoms / twice_kinetic).sqrt());
}
