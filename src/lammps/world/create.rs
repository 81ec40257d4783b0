//! The command `create_atoms`.

use glam::{DQuat, DVec3};

use super::crowd::Crowd;
use super::region::Placed;
use super::state::one_type;
use super::subset::{WARM_UP, fraction, generator, subset};
use super::templates::{Stamp, positions, random_rotation};
use super::wording::{axis, skip_units};
use crate::base::error::{Error, Result};
use crate::base::random::marsaglia::Marsaglia;
use crate::base::random::park_miller::ParkMiller;
use crate::base::turns;
use crate::lammps::{Look, Script, Words, World};
use crate::system::System;

enum Sites {
    Lattice,
    Random { count: u64, seed: u64 },
    Single(DVec3),
}

enum Share {
    Fraction(f64),
    Count(usize),
}

/// What the command says.
struct Creation {
    sites: Sites,
    /// The type of an atom, counted from 0, or what is added to those of a molecule.
    kind: u32,
    /// By the site of the basis, where that has its own.
    basis_kinds: Vec<Option<u32>>,
    molecule: Option<(System, Marsaglia)>,
    rotation: Option<DQuat>,
    share: Option<(Share, Marsaglia)>,
    /// The variable that must not be 0 at a site, and those that are set to its coordinates first.
    test: Option<String>,
    coordinates: [Option<String>; 3],
    overlap: Option<f64>,
    most_tries: u32,
}

impl World {
    /// The upright box that holds all that the box and the region have in common.
    fn reach(&self, region: Option<&Placed<f64>>) -> [DVec3; 2] {
        let [low, high] =
            if self.boundary.is_triclinic { self.system.cell().extent() } else { self.corners() };
        region.and_then(Placed::extent).map_or([low, high], |[from, to]| [low.max(from), high.min(to)])
    }

    /// Whether a place is in the box, which is moved down by `slack` and twice that along periodic axes.
    fn holds(&self, place: DVec3, slack: f64) -> bool {
        let (cell, slack) = (self.system.cell(), self.boundary.along_periodic(DVec3::splat(slack)));
        let (place, [low, high], size) = match self.boundary.is_triclinic {
            true => (cell.fractions(place), [DVec3::ZERO, DVec3::ONE], DVec3::ONE),
            false => (place, self.corners(), cell.size),
        };
        place.cmpge(low - slack * size).all() && place.cmplt(high - 2.0 * slack * size).all()
    }
}

impl Creation {
    fn read(world: &World, words: &mut Words, mut kind: Words, mut sites: Sites) -> Result<Self> {
        let (units, is_lattice) = (world.length_units(words), matches!(sites, Sites::Lattice));
        let (mut molecule, mut rotation, mut share, mut test, mut overlap) = (None, None, None, None, None);
        let (mut coordinates, mut most_tries) = ([None, None, None], 1000);
        let mut basis_kinds = vec![None; world.lattice.as_ref().map_or(0, |lattice| lattice.basis.len())];
        while words.peek().is_some() {
            const KEYWORDS: [&str; 11] = [
                "mol", "basis", "ratio", "subset", "remap", "var", "set", "rotate", "overlap", "maxtry",
                "units",
            ];
            match words.choice("the keyword", &KEYWORDS)? {
                "mol" => molecule = world.template(words)?.1.first().cloned().zip(Some(generator(words)?)),
                "basis" => {
                    let site = basis_kinds.get_mut(words.count::<usize>("the site")? - 1);
                    *site.ok_or_else(|| words.error("the lattice has no such site"))? =
                        Some(one_type(words, &world.types[0])?);
                }
                "ratio" if is_lattice => share = Some((Share::Fraction(fraction(words)?), generator(words)?)),
                "subset" if is_lattice => {
                    share = Some((Share::Count(words.count("the count")?), generator(words)?))
                }
                "remap" => {
                    if let (true, Sites::Single(place)) = (words.flag("remap")?, &mut sites) {
                        *place = world.boundary.wrapped(&world.system.cell(), *place * units).0 / units;
                    }
                }
                "var" => test = Some(words.word("the variable")?.to_owned()),
                "set" => {
                    let axis = axis(words, ["x", "y", "z"])?;
                    coordinates[axis] = Some(words.word("the variable")?.to_owned());
                }
                "rotate" => {
                    let (angle, axis) =
                        (words.real("the angle")?.to_radians(), words.vector("the axis")?.try_normalize());
                    let axis =
                        axis.filter(|axis| world.dimension == 3 || axis.truncate() == glam::DVec2::ZERO);
                    let axis = axis.ok_or_else(|| {
                        words.error("the axis must not be 0, and in two dimensions along z")
                    })?;
                    rotation = Some(DQuat::from_axis_angle(axis, angle));
                }
                "overlap" if matches!(sites, Sites::Random { .. }) => {
                    overlap = Some(words.positive("the distance")? * units.x)
                }
                "maxtry" => most_tries = words.count("the number of tries")?,
                "units" => skip_units(words)?,
                keyword => return Err(words.error(format!("`{keyword}` is not for this style"))),
            }
        }
        if let Sites::Single(place) = &mut sites {
            *place *= units;
        }
        let kind =
            if molecule.is_some() { kind.whole("the type")? } else { one_type(&mut kind, &world.types[0])? };
        Ok(Self {
            sites,
            kind,
            basis_kinds,
            molecule,
            rotation,
            share,
            test,
            coordinates,
            overlap,
            most_tries,
        })
    }

    fn atoms_per_site(&self) -> f64 {
        self.molecule.as_ref().map_or(1.0, |(molecule, _)| molecule.particles.len() as f64)
    }

    /// Of the atoms that one site gets.
    fn positions(&mut self, dimension: usize, site: DVec3) -> Vec<DVec3> {
        let Some((molecule, random)) = &mut self.molecule else { return vec![site] };
        let rotation = self.rotation.unwrap_or_else(|| random_rotation(dimension, None, || random.uniform()));
        positions(molecule, site, rotation)
    }

    fn add(&self, world: &World, stamp: &mut Stamp, positions: &[DVec3], kind: Option<u32>) {
        match &self.molecule {
            Some((molecule, _)) => stamp.add_molecule(world, molecule, positions, self.kind),
            None => stamp.add_atom(kind.unwrap_or(self.kind), positions[0]).place = Some(positions[0]),
        }
    }
}

impl Script {
    pub(super) async fn create_atoms(&mut self, words: &mut Words<'_>) -> Result<()> {
        self.world.require_box(words)?;
        let kind = words.clone();
        words.word("the type")?;
        let style = words.choice("the style", &["box", "region", "random", "single"])?;
        let sites = match style {
            "random" => Sites::Random { count: words.whole("the count")?, seed: words.seed()? },
            "single" => Sites::Single(words.vector("the position")?),
            _ => Sites::Lattice,
        };
        let has_region = style == "region" || (style == "random" && !words.take("NULL"));
        let region =
            has_region.then(|| self.world.region(words).map(|(_, region)| region.clone())).transpose()?;
        let mut creation = Creation::read(&self.world, words, kind, sites)?;
        let (mut stamp, before) = (self.world.stamp(), self.world.system.particles.len());
        let create = async {
            let region = region.as_ref().map(|region| self.placed(region)).transpose()?;
            let look = creation.test.is_some().then(|| self.look());
            match creation.sites {
                Sites::Lattice => {
                    self.fill_lattice(&mut creation, region.as_ref(), look.as_ref(), &mut stamp).await?
                }
                Sites::Random { count, seed } => {
                    self.scatter(&mut creation, region.as_ref(), look.as_ref(), &mut stamp, count, seed)
                        .await?;
                }
                Sites::Single(place) if self.world.holds(place, 0.0) => {
                    let positions = creation.positions(self.world.dimension, place);
                    creation.add(&self.world, &mut stamp, &positions, None);
                }
                Sites::Single(_) => self.say("WARNING: The position lies outside the box\n"),
            }
            self.world.absorb(stamp.batch)
        };
        create.await.map_err(|error| words.error(error))?;
        self.say(&format!("Created {} atoms\n", self.world.system.particles.len() - before));
        self.world.validate(words)
    }

    fn passes(&mut self, creation: &Creation, look: Option<&Look>, place: DVec3) -> Result<bool> {
        let Some((test, look)) = creation.test.as_ref().zip(look) else { return Ok(true) };
        for (name, coordinate) in creation.coordinates.iter().zip(place.to_array()) {
            if let Some(name) = name {
                self.variables.set_internal(name, coordinate);
            }
        }
        Ok(self.variable(test, look)? != 0.0)
    }

    async fn fill_lattice(
        &mut self,
        creation: &mut Creation,
        region: Option<&Placed<'_, f64>>,
        look: Option<&Look>,
        stamp: &mut Stamp,
    ) -> Result<()> {
        let lattice = self.world.lattice.clone().ok_or_else(|| Error::input("needs a `lattice`"))?;
        let ([low, high], dimension) = (self.world.reach(region), self.world.dimension);
        // Even a flat region can hold a layer of sites.
        let layer = DVec3::splat(lattice.density().powf(-1.0 / dimension as f64));
        let sides = (high - low).min(self.world.system.size).max(layer);
        let most = lattice.density() * sides.to_array().iter().take(dimension).product::<f64>();
        self.world.require_room(most * creation.atoms_per_site())?;
        let mut sites = Vec::new();
        for cell in lattice.cells([low, high])? {
            turns::tick().await;
            for (&site, &kind) in lattice.basis.iter().zip(&creation.basis_kinds) {
                let place = lattice.position(cell + site);
                // Of two sites on opposite sides of the box, the lower one counts, however they are rounded.
                let is_within =
                    self.world.holds(place, 1e-6) && region.is_none_or(|region| region.holds(place));
                if is_within && self.passes(creation, look, place)? {
                    sites.push((place, kind));
                    if sites.len().is_multiple_of(1 << 20) {
                        self.world.require_room(sites.len() as f64 * creation.atoms_per_site())?;
                    }
                }
            }
        }
        if let Some((share, random)) = &mut creation.share {
            let wanted = match *share {
                Share::Fraction(fraction) => (fraction * sites.len() as f64) as usize,
                Share::Count(count) if count <= sites.len() => count,
                Share::Count(_) => {
                    return Err(Error::input(format!("the lattice has only {} sites there", sites.len())));
                }
            };
            let mut marks = subset(sites.len(), wanted, random).into_iter();
            sites.retain(|_| marks.next() == Some(true));
        }
        self.world.require_room(sites.len() as f64 * creation.atoms_per_site())?;
        for (site, kind) in sites {
            turns::tick().await;
            let positions = creation.positions(dimension, site);
            creation.add(&self.world, stamp, &positions, kind);
        }
        Ok(())
    }

    async fn scatter(
        &mut self,
        creation: &mut Creation,
        region: Option<&Placed<'_, f64>>,
        look: Option<&Look>,
        stamp: &mut Stamp,
        count: u64,
        seed: u64,
    ) -> Result<()> {
        self.world.require_room(count as f64 * creation.atoms_per_site())?;
        let ([low, high], dimension) = (self.world.reach(region), self.world.dimension);
        let mut crowd = creation.overlap.map(|reach| Crowd::new(&self.world, reach));
        let most_tries = if crowd.is_some() { u64::from(creation.most_tries) } else { u64::MAX };
        // Each success earns more tries, so a sliver of a region is refused at once, whatever the count.
        let (mut random, mut tries_left, mut made) = (ParkMiller::new(seed).after(WARM_UP), 1_000_000u64, 0);
        'all: for _ in 0..count {
            for _ in 0..most_tries {
                turns::tick().await;
                if tries_left == 0 || low.cmpgt(high).any() {
                    break 'all;
                }
                tries_left -= 1;
                let mut place = low + DVec3::from([(); 3].map(|()| random.uniform())) * (high - low);
                if dimension == 2 {
                    // A run puts the plane of the atoms at 0.
                    place.z = if self.clock.runs > 0 { 0.0 } else { low.z + 0.5 * (high.z - low.z) };
                }
                let is_within =
                    self.world.holds(place, 0.0) && region.is_none_or(|region| region.holds(place));
                if !is_within || !self.passes(creation, look, place)? {
                    continue;
                }
                let positions = creation.positions(dimension, place);
                if crowd.iter().all(|crowd| positions.iter().all(|&position| crowd.has_room(position))) {
                    crowd
                        .iter_mut()
                        .for_each(|crowd| positions.iter().for_each(|&position| crowd.add(position)));
                    creation.add(&self.world, stamp, &positions, None);
                    tries_left += 1000;
                    made += 1;
                    break;
                }
            }
        }
        if made < count && crowd.is_none() {
            return Err(Error::input("the region leaves too little room in the box"));
        } else if made < count {
            self.say(&format!("WARNING: Only inserted {made} particles out of {count}\n"));
        }
        Ok(())
    }
}
