//! `fix deposit`.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::region::Placed;
use super::state::one_type;
use super::subset::WARM_UP;
use super::templates::{positions, random_rotation};
use super::wording::skip_units;
use crate::base::error::{Error, Result};
use crate::base::random::park_miller::ParkMiller;
use crate::lammps::{Act, Fix, Intervention, Look, Role, Script, Shape, Values, Words};
use crate::system::System;

/// For one place in a region.
const MOST_DRAWS: usize = 1_000_000;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Deposit {
    wanted: u64,
    made: u64,
    /// The type of an atom, counted from 0, or what is added to those of a molecule.
    kind: u32,
    /// The step of the first try, and the steps from one to the next.
    first: u64,
    every: u64,
    latest: Option<u64>,
    random: ParkMiller,
    region: String,
    /// The middle and the width of a normal distribution, in place of an even one.
    gaussian: Option<(DVec3, f64)>,
    /// The speed at which the region rises.
    rate: f64,
    /// The least and the most height above the highest atom, of those within a distance to the side.
    above: Option<([f64; 2], f64)>,
    nearest: f64,
    attempts: u32,
    velocities: [DVec3; 2],
    target: Option<DVec3>,
    /// With the share of each.
    molecules: Vec<(System, f64)>,
    axis: Option<DVec3>,
    /// The last id that was given, under `id next`.
    last_id: Option<u64>,
}

fn bounds(words: &mut Words, unit: f64) -> Result<[f64; 2]> {
    Ok([words.real("a bound")? * unit, words.real("a bound")? * unit])
}

impl Deposit {
    pub fn read(script: &mut Script, words: &mut Words, _: &Fix) -> Result<Self> {
        const KEYWORDS: [&str; 17] = [
            "region", "id", "global", "local", "near", "gaussian", "attempt", "rate", "vx", "vy", "vz",
            "target", "mol", "molfrac", "shake", "orient", "units",
        ];
        let (world, units) = (&script.world, script.world.length_units(words));
        let (wanted, mut kind, upward) =
            (words.whole("the count")?, words.clone(), units[world.dimension - 1]);
        words.word("the type")?;
        let mut fix = Self {
            wanted,
            made: 0,
            kind: 0,
            first: script.clock.step + 1,
            every: words.count("the interval")?,
            latest: None,
            random: ParkMiller::new(words.seed()?).after(WARM_UP),
            region: String::new(),
            gaussian: None,
            rate: 0.0,
            above: None,
            nearest: 0.0,
            attempts: 10,
            velocities: [DVec3::ZERO; 2],
            target: None,
            molecules: Vec::new(),
            axis: None,
            last_id: None,
        };
        while words.peek().is_some() {
            match words.choice("the keyword", &KEYWORDS)? {
                "region" => fix.region = world.region(words)?.0.into(),
                "id" => {
                    fix.last_id =
                        (words.choice("the choice", &["max", "next"])? == "next").then(|| world.last_id())
                }
                "global" => fix.above = Some((bounds(words, upward)?, f64::MAX)),
                "local" => {
                    fix.above = Some((bounds(words, upward)?, words.not_negative("the distance")? * units.x))
                }
                "near" => fix.nearest = words.not_negative("the distance")? * units.x,
                "gaussian" => {
                    fix.gaussian =
                        Some((words.vector("the middle")? * units, words.positive("the width")? * units.x))
                }
                "attempt" => fix.attempts = words.count::<u16>("the number of attempts")?.into(),
                "rate" => fix.rate = words.real("the rate")? * upward,
                "target" => fix.target = Some(words.vector("the target")? * units),
                "mol" => {
                    let (_, all) = world.template(words)?;
                    fix.molecules = all.iter().map(|one| (one.clone(), 1.0 / all.len() as f64)).collect();
                }
                "molfrac" => {
                    for (_, share) in &mut fix.molecules {
                        *share = words.not_negative("a share")?;
                    }
                    let total: f64 = fix.molecules.iter().map(|(_, share)| share).sum();
                    words.require(
                        (total - 1.0).abs() < 1e-3,
                        "`molfrac` follows `mol`, with shares that add up to 1",
                    )?;
                }
                // The fix finds the bonds that it holds by itself.
                "shake" => _ = words.word("the fix")?,
                "orient" => fix.axis = Some(words.vector("the axis")?),
                "units" => skip_units(words)?,
                speed => {
                    let axis = ["vx", "vy", "vz"].iter().position(|own| *own == speed).unwrap_or_default();
                    let [low, high] = &mut fix.velocities;
                    [low[axis], high[axis]] = bounds(words, units[axis])?;
                }
            }
        }
        fix.kind = if fix.molecules.is_empty() {
            one_type(&mut kind, &world.types[0])?
        } else {
            kind.whole("the type")?
        };
        let region =
            world.region_named(&fix.region).map_err(|_| words.error("needs the keyword `region`"))?;
        let extent = script.placed(region).map_err(|error| words.error(error))?.extent();
        let [low, high] = world.system.cell().extent();
        let slack = 1e-12 * (high - low);
        let is_within =
            extent.is_some_and(|[from, to]| from.cmpge(low - slack).all() && to.cmple(high + slack).all());
        words.require(is_within, "the region must lie within the box, and stay where it is").map(|()| fix)
    }

    /// Where the next atom or molecule would go.
    fn site(&mut self, script: &Script, region: &Placed<f64>, places: &[DVec3]) -> Result<DVec3> {
        let (world, random, [low, high]) =
            (&script.world, &mut self.random, region.extent().unwrap_or_default());
        let mut draw = || match self.gaussian {
            Some((middle, width)) => middle + DVec3::from([(); 3].map(|()| random.normal())) * width,
            None => low + DVec3::from([(); 3].map(|()| random.uniform())) * (high - low),
        };
        let site = (0..MOST_DRAWS).map(|_| draw()).find(|&site| region.holds(site));
        let (mut site, up) =
            (site.ok_or_else(|| Error::input("the region has too little room"))?, world.dimension - 1);
        site[up] += script.clock.step.saturating_sub(self.first) as f64 * script.clock.dt * self.rate;
        if let Some(([least, most], reach)) = self.above {
            let aside = |place: &DVec3| {
                let mut way = (site - *place).with_z(0.0);
                way[up] = 0.0;
                world.boundary.nearest_image(&world.system.cell(), way).length()
            };
            let heights = places.iter().filter(|place| aside(place) <= reach).map(|place| place[up]);
            site[up] =
                heights.fold(world.system.origin[up], f64::max) + least + random.uniform() * (most - least);
        }
        let plane = places.first().map_or(0.0, |place| place.z);
        Ok(if world.dimension == 2 { site.with_z(plane) } else { site })
    }

    /// Tells whether there was room.
    fn attempt(
        &mut self,
        script: &mut Script,
        fix: &Fix,
        region: &Placed<f64>,
        places: &[DVec3],
    ) -> Result<bool> {
        let site = self.site(script, region, places)?;
        let (world, random) = (&mut script.world, &mut self.random);
        let molecule = self.molecules.split_last().map(|((last, _), others)| {
            let mut left = random.uniform();
            let is_drawn = |(_, share): &&(System, f64)| {
                left -= share;
                left <= 0.0
            };
            others.iter().find(is_drawn).map_or(last, |(molecule, _)| molecule)
        });
        let turned = |molecule| {
            positions(molecule, site, random_rotation(world.dimension, self.axis, || random.uniform()))
        };
        let (new, cell) = (molecule.map_or_else(|| vec![site], turned), world.system.cell());
        let is_near = |way: DVec3| world.boundary.nearest_image(&cell, way).length() < self.nearest;
        if new.iter().any(|&own| places.iter().any(|&other| is_near(own - other))) {
            return Ok(false);
        }
        let [low, high] = self.velocities;
        let mut velocity = low + DVec3::from([(); 3].map(|()| random.uniform())) * (high - low);
        if let Some(way) = self.target.and_then(|target| (target - site).try_normalize()) {
            velocity = way * velocity.length();
        }
        let mut stamp = world.stamp();
        stamp.last_id = self.last_id.map_or(stamp.last_id, |own| own.max(stamp.last_id));
        match molecule {
            Some(molecule) => stamp.add_molecule(world, molecule, &new, self.kind),
            None => _ = stamp.add_atom(self.kind, site),
        }
        for atom in &mut stamp.batch.atoms {
            atom.particle.velocity = if world.dimension == 2 { velocity.with_z(0.0) } else { velocity };
            atom.groups = fix.group.bit();
        }
        self.last_id = self.last_id.and(Some(stamp.last_id));
        world.absorb(stamp.batch)?;
        world.shrink_wrap();
        world.check().map(|()| true)
    }
}

impl Act for Deposit {
    fn role(&self) -> Role {
        Role::Exchange
    }

    fn shape(&self) -> Shape {
        Shape { scalar: true, ..Shape::default() }
    }

    fn values(&self, _: &Script, _: &Fix, _: &Look) -> Result<Values> {
        Ok(Values::of_scalar(self.made as f64))
    }

    fn next_intervention(&self, script: &Script) -> u64 {
        let tries = script.clock.step.checked_sub(self.first).map_or(0, |since| since / self.every + 1);
        if self.made < self.wanted {
            self.first.saturating_add(tries.saturating_mul(self.every))
        } else {
            u64::MAX
        }
    }

    fn intervene(&mut self, script: &mut Script, fix: &Fix, look: &Look) -> Result<Intervention> {
        let step = script.clock.step;
        let is_due = step.checked_sub(self.first).is_some_and(|since| since.is_multiple_of(self.every));
        if !is_due || self.made == self.wanted || self.latest == Some(step) || !script.is_stepping() {
            return Ok(Intervention::default());
        }
        let region = script.world.region_named(&self.region)?.clone();
        let region = region.placed(&mut |name| script.variable(name, look))?;
        script.take_atoms(look)?;
        self.latest = Some(step);
        let places = script.world.places();
        for _ in 0..self.attempts {
            if self.attempt(script, fix, &region, &places)? {
                self.made += 1;
                script.computes.adopt(&script.world.system);
                return Ok(Intervention { system: true, ..Intervention::default() });
            }
        }
        script.say("WARNING: Particle deposition was unsuccessful\n");
        Ok(Intervention::default())
    }
}
