//! The atoms that a new one must keep away from.

use std::collections::HashMap;

use glam::DVec3;

use crate::base::cell::Cell;
use crate::lammps::{Boundary, World};

/// Places in bins, to tell quickly whether a new one is too near. Bins are only looked up, never listed.
pub(super) struct Crowd {
    cell: Cell,
    boundary: Boundary,
    reach: f64,
    counts: DVec3,
    bins: HashMap<[i64; 3], Vec<DVec3>>,
}

impl Crowd {
    pub fn new(world: &World, reach: f64) -> Self {
        let (cell, boundary) = (world.system.cell(), world.boundary);
        let steps = DVec3::AXES.map(|axis| cell.in_edges(axis * reach).abs()).into_iter().sum::<DVec3>();
        let counts = steps.recip().floor().clamp(DVec3::ONE, DVec3::splat(1e6));
        let mut crowd = Self { cell, boundary, reach, counts, bins: HashMap::new() };
        world.system.particles.iter().for_each(|atom| crowd.add(atom.position));
        crowd
    }

    fn bin(&self, position: DVec3, step: DVec3) -> [i64; 3] {
        let bin = (self.cell.fractions(position) * self.counts).floor() + step;
        bin.rem_euclid(self.counts).as_i64vec3().into()
    }

    pub fn add(&mut self, position: DVec3) {
        self.bins.entry(self.bin(position, DVec3::ZERO)).or_default().push(position);
    }

    pub fn has_room(&self, position: DVec3) -> bool {
        let steps = (0..27).map(|at| DVec3::from([at % 3, at / 3 % 3, at / 9].map(f64::from)) - 1.0);
        let mut near = steps.filter_map(|step| self.bins.get(&self.bin(position, step))).flatten();
        near.all(|&other| self.boundary.nearest_image(&self.cell, position - other).length() >= self.reach)
    }
}
