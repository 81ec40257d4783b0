//! The commands `change_box` and `replicate`.

use glam::{DVec3, UVec3};

use super::storage::{Atom, Batch};
use super::terms;
use super::wording::skip_units;
use crate::base::cell::Cell;
use crate::base::error::Result;
use crate::lammps::{Script, Words, World};
use crate::system::Particle;
use crate::system::columns::GROUPS;

const AXES: [&str; 3] = ["x", "y", "z"];
const TILTS: [&str; 3] = ["xy", "xz", "yz"];

/// About their middle.
fn scaled(mut corners: [DVec3; 2], axis: usize, factor: f64) -> [DVec3; 2] {
    let middle = 0.5 * (corners[0][axis] + corners[1][axis]);
    corners.iter_mut().for_each(|corner| corner[axis] = middle + factor * (corner[axis] - middle));
    corners
}

impl World {
    /// Reads how one axis changes, and which others keep the volume, and gives the new corners.
    fn resized(&mut self, words: &mut Words, axis: usize, unit: f64) -> Result<[DVec3; 2]> {
        let volume = |[low, high]: [DVec3; 2]| (high - low).element_product();
        let mut corners = self.corners();
        match words.choice("the change", &["final", "delta", "scale"])? {
            "scale" => corners = scaled(corners, axis, words.positive("the factor")?),
            style => {
                for corner in &mut corners {
                    corner[axis] =
                        words.real("a bound")? * unit + if style == "delta" { corner[axis] } else { 0.0 };
                }
            }
        }
        let mut keepers = Vec::new();
        while let [name, "volume", ..] = *words.remaining()
            && let Some(keeper) = AXES[..self.dimension].iter().position(|own| *own == name)
        {
            words
                .require(keeper != axis && !keepers.contains(&keeper), "another axis must keep the volume")?;
            keepers.push(keeper);
            words.take(name);
            words.take("volume");
        }
        let before = volume(self.corners());
        if !keepers.is_empty() {
            // The margins of sides that shrink count as volume.
            self.set_box(corners, self.system.tilt);
            corners = self.corners();
        }
        let ratio = before / volume(corners);
        let factor = if keepers.len() == 2 { ratio.sqrt() } else { ratio };
        Ok(keepers.into_iter().fold(corners, |corners, keeper| scaled(corners, keeper, factor)))
    }
}

impl Script {
    pub(super) fn change_box(&mut self, words: &mut Words) -> Result<()> {
        const KEYWORDS: [&str; 12] =
            ["x", "y", "z", "xy", "xz", "yz", "boundary", "ortho", "triclinic", "set", "remap", "units"];
        let world = &mut self.world;
        world.require_box(words)?;
        let (members, units) = (world.members(world.group(words)?), world.length_units(words));
        let mut atoms: Vec<_> = (0..members.len()).map(|index| world.wrapped(index)).collect();
        let mut saved = world.system.cell();
        words.require(words.peek().is_some(), "a change is missing")?;
        while words.peek().is_some() {
            let keyword = words.choice("the keyword", &KEYWORDS)?;
            let (mut corners, mut tilt) = (world.corners(), world.system.tilt);
            match keyword {
                "boundary" => {
                    world.read_sides(words)?;
                    let is_flat = world.dimension == 3 || world.periodic()[2];
                    words.require(is_flat, "in two dimensions the boundary along z must be p")?;
                }
                "ortho" | "triclinic" => {
                    words.require(
                        keyword == "triclinic" || tilt == DVec3::ZERO,
                        "a tilted box cannot be `ortho`",
                    )?;
                    world.boundary.is_triclinic = keyword == "triclinic";
                }
                "set" | "remap" => {
                    let cell: Cell = world.system.cell();
                    for ((place, _), _) in
                        atoms.iter_mut().zip(&members).filter(|(_, is)| **is && keyword == "remap")
                    {
                        *place = cell.position(saved.fractions(*place));
                    }
                    saved = cell;
                    continue;
                }
                "units" => {
                    skip_units(words)?;
                    continue;
                }
                _ => match AXES.iter().position(|own| *own == keyword) {
                    Some(axis) => corners = world.resized(words, axis, units[axis])?,
                    None => {
                        let why = "the box cannot tilt; `change_box all triclinic` lets it";
                        words.require(world.boundary.is_triclinic, why)?;
                        let at = TILTS.iter().position(|own| *own == keyword).unwrap_or_default();
                        let is_added = words.choice("the change", &["final", "delta"])? == "delta";
                        tilt[at] =
                            words.real("the tilt")? * units[at / 2] + if is_added { tilt[at] } else { 0.0 };
                    }
                },
            }
            world.set_box(corners, tilt);
        }
        for (index, (place, image)) in atoms.into_iter().enumerate() {
            world.put_wrapped(index, place, image);
        }
        world.shrink_wrap();
        world.validate(words)?;
        self.say(&format!("Changing box ...\n  {}\n", self.world.box_in_words()));
        Ok(())
    }

    pub(super) fn replicate(&mut self, words: &mut Words) -> Result<()> {
        let world = &mut self.world;
        world.require_box(words)?;
        let copies = UVec3::new(words.count("a count")?, words.count("a count")?, words.count("a count")?);
        words.take("bbox");
        words.require(world.dimension == 3 || copies.z == 1, "a flat system cannot be replicated along z")?;
        let (times, count) = (copies.as_dvec3(), world.system.particles.len());
        let terms = world.system.topology.counts().iter().sum::<usize>();
        // A term takes about a tenth of an atom's room.
        world
            .require_room((count + terms / 10) as f64 * (times.element_product() - 1.0))
            .map_err(|error| words.error(error))?;
        let (cell, order, molecules, charges) =
            (world.system.cell(), world.order(), world.molecules(), world.charges());
        let (last_id, last_molecule, groups) =
            (world.last_id(), world.last_molecule(), world.system.columns.get(GROUPS));
        let mut rank = vec![0; count];
        (0..).zip(&order).for_each(|(at, &index)| rank[index] = at);
        let mut batch = Batch::default();
        let rows = (0..copies.x).flat_map(|x| (0..copies.y).map(move |y| (x, y)));
        let all = rows.flat_map(|(x, y)| (0..copies.z).map(move |z| UVec3::new(x, y, z)));
        for copy in all.skip(1).take_while(|_| count > 0) {
            let number = u64::from((copy.z * copies.y + copy.y) * copies.x + copy.x);
            let (before, shift) = (batch.atoms.len() as u32, cell.along_edges(copy.as_dvec3()));
            batch.atoms.extend(order.iter().map(|&index| {
                let own = world.system.particles[index];
                Atom {
                    particle: Particle {
                        id: own.id + number * last_id,
                        position: own.position + shift,
                        ..own
                    },
                    place: None,
                    molecule: if molecules[index] > 0 {
                        molecules[index] + number * last_molecule
                    } else {
                        0
                    },
                    charge: charges[index],
                    groups: groups.map_or(0, |bits| bits[index] as u32),
                }
            }));
            terms::append(&mut batch.topology, &world.system.topology, |member| {
                before + rank[member as usize]
            });
        }
        world.absorb(batch).map_err(|error| words.error(error))?;
        world.set_box(
            [cell.origin, cell.origin + times * cell.size],
            cell.tilt * DVec3::new(times.y, times.z, times.z),
        );
        world.validate(words)?;
        let count = world.system.particles.len();
        self.say(&format!("Replicating atoms ...\n  {}\n  {count} atoms\n", self.world.box_in_words()));
        Ok(())
    }
}
