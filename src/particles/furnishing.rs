//! Making room for inner walls among the particles, and giving them their own.

use std::collections::HashMap;
use std::f64::consts::{PI, TAU};

use glam::{DVec3, IVec3};

use super::forces::molecules::Molecules;
use super::placing::next_id;
use super::setup::Setup;
use super::stream;
use crate::base::error::{Result, require};
use crate::base::random;
use crate::base::turns;
use crate::base::vector::Vector;
use crate::laws::dynamics::body::{Body, BodyState};
use crate::scene::Settings;
use crate::scene::particles::MOST_PARTICLES;
use crate::system::columns::{SITE, TIE};
use crate::system::{Particle, System};

/// A molecule that is in the way is tried in so many places, up to so many diameters away.
const TRIES: u64 = 300;
const FARTHEST: f64 = 8.0;
/// Of the particles of a wall, in their diameters: about that of a crystal.
const SPACING: f64 = 1.12;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Fitting {
    Kept,
    /// It stays in a box that has changed, and particles may go on touching it.
    Resized,
    New,
}

struct Furnisher<'a> {
    setup: &'a Setup,
    states: &'a [BodyState<f64>],
    center: DVec3,
    /// The indices of the particles, by cells as wide as the largest.
    cells: HashMap<IVec3, Vec<usize>>,
    counts: DVec3,
}

/// Moves the molecules that lie within a wall to free places on their side of it. Returns how many particles
/// found none, as in a liquid, and were removed.
pub(super) async fn furnish(
    system: &mut System,
    settings: &Settings,
    setup: &Setup,
    states: &[BodyState<f64>],
    fittings: &[Fitting],
) -> Result<usize> {
    if fittings.iter().all(|&fitting| fitting == Fitting::Kept) {
        return Ok(0);
    }
    let widest = setup.potential.diameters.iter().copied().fold(0.0, f64::max);
    let counts =
        (setup.space.size * setup.space.axes() / widest).floor().clamp(DVec3::ONE, DVec3::splat(1e9));
    let mut furnisher = Furnisher { setup, states, center: system.center(), cells: HashMap::new(), counts };
    let removed = furnisher.make_room(system, fittings).await?;
    for (number, wall) in settings.wall.iter().enumerate().filter(|(at, _)| fittings[*at] != Fitting::Kept) {
        let Some(kind) = wall.kind else { continue };
        let temperature = wall.temperature.or(settings.dynamics.temperature).unwrap_or(1.0);
        furnisher.add_layer(system, settings, number, kind - 1, temperature)?;
    }
    Ok(removed)
}

impl Furnisher<'_> {
    fn clearances(&self, position: DVec3) -> impl Iterator<Item = f64> {
        self.setup.bodies.clearances(self.states, &self.setup.space, position - self.center)
    }

    fn is_in_box(&self, position: DVec3) -> bool {
        let space = &self.setup.space;
        ((position - self.center).abs() * (space.axes() - space.periodic())).cmple(0.5 * space.size).all()
    }

    fn cell(&self, position: DVec3, step: IVec3) -> IVec3 {
        let along =
            ((position - self.center) / self.setup.space.size * self.counts).floor() + step.as_dvec3();
        along.rem_euclid(self.counts).as_ivec3()
    }

    fn is_free(&self, system: &System, kind: u32, position: DVec3) -> bool {
        let steps = (0..27).map(|k| IVec3::new(k % 3, k / 3 % 3, k / 9) - 1);
        let mut near = steps.filter_map(|step| self.cells.get(&self.cell(position, step))).flatten();
        let diameter = |kind: u32| self.setup.potential.diameters[kind as usize];
        near.all(|&index| {
            let other = &system.particles[index];
            let distance = self.setup.space.nearest_image(other.position - position).length();
            distance >= 0.5 * (diameter(kind) + diameter(other.kind))
        })
    }

    /// Whether a particle can get there without going through a wall, or through the middle of one that it is in.
    fn is_within_reach(&self, from: DVec3, to: DVec3) -> bool {
        let depths: Vec<f64> = self.clearances(from).map(|clearance| clearance.min(0.0)).collect();
        let is_open = |position| self.clearances(position).zip(&depths).all(|(own, depth)| own >= *depth);
        let points = (4.0 * FARTHEST) as u32;
        self.is_in_box(to)
            && self.clearances(to).all(|clearance| clearance >= 0.0)
            && (1..points).all(|point| is_open(from.lerp(to, f64::from(point) / f64::from(points))))
    }

    async fn make_room(&mut self, system: &mut System, fittings: &[Fitting]) -> Result<usize> {
        let (setup, molecules) = (self.setup, Molecules::of(system).await?);
        let molecule = |index: usize| molecules.as_ref().map_or(index, |all| all.numbers[index] as usize);
        let is_in_the_way = |particle: &Particle| {
            self.clearances(particle.position).zip(fittings).any(|(clearance, fitting)| match fitting {
                Fitting::Kept => false,
                Fitting::Resized => clearance < -0.25 * setup.diameter,
                Fitting::New => clearance < 0.0,
            })
        };
        // Each with its first particle that is in the way, and then all its members.
        let mut movers = std::collections::BTreeMap::<usize, (usize, Vec<usize>)>::new();
        for index in (0..system.particles.len()).filter(|&index| is_in_the_way(&system.particles[index])) {
            movers.entry(molecule(index)).or_insert((index, Vec::new()));
        }
        for (index, particle) in system.particles.iter().enumerate() {
            turns::tick().await;
            match movers.get_mut(&molecule(index)) {
                Some((_, members)) => members.push(index),
                None => self.cells.entry(self.cell(particle.position, IVec3::ZERO)).or_default().push(index),
            }
        }
        let mut removed = Vec::new();
        for (first, members) in movers.into_values() {
            turns::give_way().await;
            let Particle { id, position: start, .. } = system.particles[first];
            let shift = |tried: u64| {
                let [x, y, z, _] = random::uniform(setup.integration.seed, stream::ROOM, tried, id);
                let reach = FARTHEST * setup.diameter * tried as f64 / TRIES as f64;
                (2.0 * DVec3::new(x, y, z) - 1.0) * setup.space.axes() * reach
            };
            let fits = |&shift: &DVec3| {
                members.iter().map(|&index| &system.particles[index]).all(|member| {
                    let to = member.position + shift;
                    self.is_in_box(to)
                        && self.clearances(to).all(|clearance| clearance >= 0.0)
                        && self.is_free(system, member.kind, to)
                }) && self.is_within_reach(start, start + shift)
            };
            let is_tied = system.columns.row(first).tie > 0.0;
            let Some(shift) = (1..=TRIES).map(shift).filter(|_| !is_tied).find(fits) else {
                removed.extend(members.iter().map(|&index| system.particles[index].id));
                continue;
            };
            for index in members {
                system.particles[index].position += shift;
                let cell = self.cell(system.particles[index].position, IVec3::ZERO);
                self.cells.entry(cell).or_default().push(index);
            }
        }
        removed.sort();
        system.retain(|particle| removed.binary_search(&particle.id).is_err());
        Ok(removed.len())
    }

    /// They start on their sites with twice the temperature, half of which goes into their springs.
    fn add_layer(
        &self,
        system: &mut System,
        settings: &Settings,
        number: usize,
        kind: u32,
        temperature: f64,
    ) -> Result<()> {
        let (Setup { space, bodies, .. }, state) = (self.setup, self.states[number]);
        let (body, spacing) = (&bodies.all[number], SPACING * bodies.grains[number]);
        let most = super::forces::bodies::area(body, space) / spacing.powi(space.dimension as i32 - 1);
        let fits = system.particles.len() as f64 + 2.0 * most < MOST_PARTICLES as f64;
        require(fits, &format!("wall.{}.type", number + 1), "the wall would take too many particles")?;
        crate::compute::require_host_memory(
            2.0 * most * self.setup.bytes() / self.setup.count.max(1) as f64,
            "this wall",
        )?;

        let middle = state.place.wide() * space.size;
        let position = |site: DVec3| self.center + middle + site;
        let is_clear = |site: &DVec3| {
            let mut others =
                self.clearances(position(*site)).enumerate().filter(|(other, _)| *other != number);
            self.is_in_box(position(*site)) && others.all(|(_, clearance)| clearance >= 0.0)
        };
        let sites = sites(body, space.size * space.axes(), spacing).into_iter();
        // Along the wall they are spread over the box, wherever its centre is.
        let sites = sites.map(|site| site - middle * (1.0 - body.across.wide()));
        let sites: Vec<DVec3> = sites.filter(is_clear).collect();

        let (old, next) = (system.particles.len(), next_id(system, settings)?);
        let rows: Vec<_> =
            (0..old).map(|index| system.columns.row(index)).map(|row| (row.tie, row.site)).collect();
        let rows = rows.into_iter().chain(sites.iter().map(|&site| (body.number, Vector::of(site))));
        system.columns.rearrange((0..old).map(Some).chain(sites.iter().map(|_| None)));
        system.columns.set(TIE, rows.clone().map(|(tie, _)| tie));
        system.columns.set(SITE, rows.map(|(_, site)| site));
        let spread =
            (2.0 * system.thermal_square(temperature) / system.masses[kind as usize]).sqrt() * space.axes();
        let common = (state.velocity.times(body.across) + body.slide).wide();
        system.particles.extend((next..).zip(sites).map(|(id, site)| {
            let [x, y, z, _] = random::normal(self.setup.integration.seed, stream::ROOM, 0, id);
            Particle { id, kind, position: position(site), velocity: common + DVec3::new(x, y, z) * spread }
        }));
        Ok(())
    }
}

/// Evenly spread over the surface of a body at the middle of a box, whose depth is 0 if it is flat.
fn sites(body: &Body<f64>, size: DVec3, spacing: f64) -> Vec<DVec3> {
    let across: Vec<DVec3> =
        DVec3::AXES.into_iter().filter(|axis| axis.dot(body.across.wide()) > 0.0).collect();
    let ring = |radius: f64| {
        let count =
            (PI / (0.5 * spacing / radius).min(1.0).asin()).floor() * f64::from(radius > 0.5 * spacing);
        let (count, across) = (count.max(1.0), &across);
        (0..count as u64).map(move |k| {
            let (sin, cos) = (TAU * k as f64 / count).sin_cos();
            (across[0] * cos + across[1] * sin) * radius
        })
    };
    let mut sites: Vec<DVec3> = match across[..] {
        [normal] => vec![normal * body.radius, -normal * body.radius],
        [_, _] => ring(body.radius).collect(),
        _ => {
            let rings = (PI * body.radius / spacing).floor().max(1.0);
            let latitudes = (0..=rings as u64).map(|k| (PI * k as f64 / rings).sin_cos());
            let on_ring =
                |(sin, cos): (f64, f64)| ring(sin * body.radius).map(move |at| at.with_z(cos * body.radius));
            latitudes.flat_map(on_ring).collect()
        }
    };
    for axis in DVec3::AXES.into_iter().filter(|axis| !across.contains(axis)) {
        let (side, count) = (size.dot(axis), (size.dot(axis) / spacing).floor().max(1.0));
        let shifts = (0..count as u64).map(|k| axis * side * ((k as f64 + 0.5) / count - 0.5));
        sites = shifts.flat_map(|shift| sites.iter().map(move |site| site + shift)).collect();
    }
    sites
}
