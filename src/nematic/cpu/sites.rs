//! The energy and force of single sites, wherever they lie.

use std::ops::Range;

use glam::IVec3;
use rayon::prelude::*;

use super::field::{Field, around, row_start, rows_per_task};
use crate::base::real::Real;
use crate::nematic::backend::Totals;
use crate::nematic::block::Block;
use crate::nematic::constants::Constants;
use crate::nematic::energy::{self, Face, Stencil};
use crate::nematic::grid::{Cell, links};
use crate::nematic::material::Kind;
use crate::nematic::physics::Physics;
use crate::nematic::source::HostSites;
use crate::nematic::tensor::Q;

/// All that a pass reads.
#[derive(Clone)]
pub(super) struct Sites<T> {
    pub block: Block,
    pub physics: Physics,
    pub constants: Constants<T>,
    /// For energies. Constants in single precision would give every site the same error.
    pub exact: Constants<f64>,
    pub q: Field<T>,
    pub links: Vec<u8>,
    pub cells: Vec<Cell>,
}

/// The stencil of any liquid site.
struct Around<'a, T> {
    sites: &'a Sites<T>,
    /// By axis, the coordinates behind, at and ahead of the site.
    places: [[i32; 3]; 3],
}

impl<'a, T> Around<'a, T> {
    /// `site` lies in the box.
    #[inline(always)]
    fn new(sites: &'a Sites<T>, site: IVec3) -> Self {
        let size = sites.block.grid.size;
        Self { sites, places: [around(site.x, size.x), around(site.y, size.y), around(site.z, size.z)] }
    }

    #[inline(always)]
    fn site(&self, offset: IVec3) -> IVec3 {
        let place = |axis: usize| self.places[axis][(offset[axis] + 1) as usize];
        IVec3::new(place(0), place(1), place(2))
    }
}

impl<T: Real, U: Real> Stencil<U> for Around<'_, T> {
    const NEAR_OBJECTS: bool = true;

    #[inline(always)]
    fn at(&self, offset: IVec3) -> Q<U> {
        self.sites.q.at(self.site(offset)).cast()
    }

    #[inline(always)]
    fn links(&self, offset: IVec3) -> u8 {
        self.sites.links[self.sites.block.grid.whole().index(self.site(offset))]
    }
}

impl<T: Real> Sites<T> {
    pub fn kind(&self) -> Kind {
        self.physics.material.kind
    }

    /// The x of the block's own sites in a row.
    #[inline]
    pub fn own_in(&self, row: usize) -> Range<usize> {
        let own = self.block.own;
        let count =
            if own.holds(row_start(self.block.grid, row).with_x(own.corner.x)) { own.size.x } else { 0 };
        own.corner.x as usize..(own.corner.x + count) as usize
    }

    /// The force without field maps, and by how much anchoring stiffens the site.
    pub fn force_near_objects(&self, site: IVec3) -> (Q<T>, T) {
        let around = Around::new(self, site);
        let bulk = match self.kind() {
            Kind::General => energy::bulk_force::<T, true>(&self.constants, &around),
            _ => energy::bulk_force::<T, false>(&self.constants, &around),
        };
        self.faces::<T>(site).fold((bulk, T::zero()), |(force, stiffness), face| {
            (force + face.force, stiffness + face.stiffness)
        })
    }

    fn faces<U: Real>(&self, site: IVec3) -> impl Iterator<Item = Face<U>> {
        energy::closed_faces(self.links[self.block.grid.index(site)]).map(move |offset| {
            let solid = self.block.grid.wrap(site + offset);
            let Cell { surface, area } = self.cells[self.block.grid.index(solid)];
            let (surface, area) =
                (&self.physics.surfaces[usize::from(surface) - 1], f64::from(area) / f64::from(u16::MAX));
            let [data, q] = [solid, site].map(|site| self.q.at(site).cast());
            energy::anchoring(self.kind().is_spins(), surface, U::of(area), data, q)
        })
    }

    /// See [`energy::field_terms`].
    pub fn field_terms<U: Real>(&self, k: &Constants<U>, which: usize, index: usize) -> (Q<U>, U) {
        let mapped =
            self.physics.fields[which].map.as_ref().map_or([U::zero(); 3], |map| map[index].map(U::of));
        energy::field_terms(self.kind().is_spins(), &k.fields[which], mapped)
    }

    pub fn field_energy<U: Real>(&self, k: &Constants<U>, which: usize, index: usize, q: Q<U>) -> U {
        if self.physics.fields[which].strongest == 0.0 {
            return U::zero();
        }
        let (force, offset) = self.field_terms(k, which, index);
        offset - U::of(0.5) * force.dot(q)
    }

    /// Of a liquid site, by term.
    fn energies(&self, site: IVec3) -> [f64; 5] {
        let (q, index, k) = (self.q.at(site).cast(), self.block.grid.index(site), &self.exact);
        let distortion = energy::distortion_energy(k, self.kind() == Kind::General, &Around::new(self, site));
        let anchoring =
            if self.links[index] == 0 { 0.0 } else { self.faces::<f64>(site).map(|face| face.energy).sum() };
        [
            energy::phase_energy(k, q),
            distortion,
            anchoring,
            self.field_energy(k, 0, index, q),
            self.field_energy(k, 1, index, q),
        ]
    }

    /// All but the largest force.
    pub fn totals(&self) -> Totals {
        let (nx, rows) =
            (self.block.grid.size.x as usize, self.block.grid.sites() / self.block.grid.size.x as usize);
        let of_row = |row: usize| {
            let mut sums = [0.0; 11];
            for x in self.own_in(row).filter(|x| self.links[row * nx + x] != links::SOLID) {
                let site = row_start(self.block.grid, row).with_x(x as i32);
                let values = self.energies(site).into_iter().chain([1.0]).chain(self.q.at(site).cast().0);
                sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += value);
            }
            sums
        };
        let sums =
            ordered_sum((0..rows).into_par_iter().with_min_len(rows_per_task(self.block.grid)).map(of_row));
        let part = |first: usize| std::array::from_fn(|which| sums[first + which]);
        Totals { energy: part(0), sites: sums[5], sum: part(6), max_force: 0.0 }
    }
}

/// In a fixed order, whatever the threads do.
pub(super) fn ordered_sum<const N: usize>(parts: impl IndexedParallelIterator<Item = [f64; N]>) -> [f64; N] {
    let parts: Vec<[f64; N]> = parts.collect();
    std::array::from_fn(|which| parts.iter().map(|part| part[which]).sum())
}

impl<T: Real> HostSites for Sites<T> {
    fn q(&self, site: IVec3) -> Q<f64> {
        self.q.at(self.block.grid.wrap(site)).cast()
    }

    fn links(&self, site: IVec3) -> u8 {
        self.links[self.block.grid.index(site)]
    }

    fn energy(&self, site: IVec3) -> f64 {
        self.energies(self.block.grid.wrap(site)).into_iter().sum()
    }
}
