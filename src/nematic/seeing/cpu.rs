//! Looking at sites in main memory.

use std::sync::atomic::{AtomicUsize, Ordering};

use glam::IVec3;
use rayon::prelude::*;

use super::eyes::{Eyes, Found, MOST_MARKS, Mark, Probe, Search};
use super::rays::{Light, Rays};
use super::{measures, winding};
use crate::base::error::Result;
use crate::nematic::energy::Stencil;
use crate::nematic::grid::{Grid, Region, links};
use crate::nematic::material::Kind;
use crate::nematic::source::HostSites;
use crate::nematic::tensor::Q;
use crate::scene::view::Measure;

/// Rows along x that one task searches.
const ROWS_AT_ONCE: i32 = 16;

pub(super) struct HostEyes<'a> {
    pub grid: Grid,
    /// What a search covers.
    pub own: Region,
    pub kind: Kind,
    pub sites: &'a dyn HostSites,
}

struct Around<'a>(&'a dyn HostSites, IVec3);

impl Stencil<f64> for Around<'_> {
    const NEAR_OBJECTS: bool = true;

    fn at(&self, offset: IVec3) -> Q<f64> {
        self.0.q(self.1 + offset)
    }

    fn links(&self, offset: IVec3) -> u8 {
        self.0.links(self.1 + offset)
    }
}

impl HostEyes<'_> {
    fn windings(&self, rows: std::ops::Range<i32>, z: i32, bound: f64, marks: &mut Vec<Mark>) {
        let (left, nx) = (self.own.corner.x, self.own.size.x);
        let pair = |y: i32| [z, z + 1].map(|z| self.sites.liquid_row(IVec3::new(left, y, z), nx + 1));
        let mut near = pair(rows.start);
        for y in rows {
            let (far, first) = (pair(y + 1), self.grid.index(IVec3::new(left, y, z)));
            let edges = [&near[0], &far[0], &near[1], &far[1]];
            for x in 0..nx as usize {
                let corners = std::array::from_fn(|corner| &edges[corner >> 1][x + (corner & 1)]);
                winding::inspect(self.kind, corners, bound, |what| marks.push(Mark::new(first + x, what)));
            }
            near = far;
        }
    }

    fn cores(&self, rows: std::ops::Range<i32>, z: i32, bound: f64, marks: &mut Vec<Mark>) {
        let is_core = |&site: &IVec3| match self.kind.is_spins() {
            true => measures::order(self.grid, self.kind, &Around(self.sites, site)) < bound,
            false => measures::eigenvalues_are_below(self.sites.q(site), bound),
        };
        let sites =
            rows.flat_map(|y| (0..self.own.size.x).map(move |x| IVec3::new(self.own.corner.x + x, y, z)));
        let cores = sites.filter(is_core).filter(|&site| self.sites.links(site) != links::SOLID);
        marks.extend(cores.map(|site| Mark::new(self.grid.index(site), Mark::CORE)));
    }

    fn measure(&self, site: IVec3, q: Q<f64>, measure: Measure) -> f64 {
        let (around, tensor) = (&Around(self.sites, site), measures::as_tensor(self.kind, q));
        match measure {
            Measure::None => 0.0,
            Measure::Order => measures::order(self.grid, self.kind, around),
            Measure::Determinant => tensor.determinant(),
            Measure::Degeneracy => measures::degeneracy(tensor),
            Measure::Biaxiality => measures::biaxiality(tensor),
            Measure::Energy => self.sites.energy(site),
            Measure::Disclination => measures::norm(measures::disclination_density(self.kind, around)),
            Measure::Charge => measures::trace(measures::disclination_density(self.kind, around)),
        }
    }
}

impl Eyes for HostEyes<'_> {
    fn search(&self, search: Search) -> Result<Found> {
        let (Region { corner, size }, count) = (self.own, AtomicUsize::new(0));
        let bands = (size.y + ROWS_AT_ONCE - 1) / ROWS_AT_ONCE;
        let of_band = |band: i32| {
            let (y, z, mut marks) = (band % bands * ROWS_AT_ONCE, corner.z + band / bands, Vec::new());
            let rows = corner.y + y..corner.y + size.y.min(y + ROWS_AT_ONCE);
            match search {
                Search::Windings(bound) => self.windings(rows, z, bound, &mut marks),
                Search::Cores(bound) => self.cores(rows, z, bound, &mut marks),
            }
            if count.fetch_add(marks.len(), Ordering::Relaxed) > MOST_MARKS { Vec::new() } else { marks }
        };
        let marks = (0..bands * size.z).into_par_iter().flat_map_iter(of_band).collect();
        let count = count.into_inner();
        Ok(if count > MOST_MARKS { Found::Crowd(count as u64) } else { Found::Marks(marks) })
    }

    fn probe(&self, sites: &[u64], probe: Probe) -> Result<Vec<f32>> {
        let mut values = vec![f32::NAN; sites.len() * probe.width()];
        values.par_chunks_mut(probe.width()).zip(sites).with_min_len(1024).for_each(|(values, &index)| {
            let site = self.grid.whole().local(index as usize);
            let Some(q) = self.sites.liquid(site) else { return };
            match probe {
                Probe::Measure(measure) => values[0] = self.measure(site, q, measure) as f32,
                Probe::Tensor => values.copy_from_slice(&q.cast().0),
                Probe::Density => {
                    let density = measures::disclination_density(self.kind, &Around(self.sites, site));
                    values.copy_from_slice(&density.transpose().as_mat3().to_cols_array());
                }
            }
        });
        Ok(values)
    }

    fn transmit(&self, rays: &Rays) -> Result<Vec<Light>> {
        let tensor = |site| self.sites.liquid(site).map(|q| measures::as_tensor(self.kind, q));
        Ok((0..rays.count() as i32).into_par_iter().map(|pixel| rays.trace(pixel, tensor)).collect())
    }
}
