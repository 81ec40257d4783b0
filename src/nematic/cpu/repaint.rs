//! Making the sites follow the objects.

use glam::IVec3;
use rayon::prelude::*;

use super::field::{Field, row_start};
use super::sites::Sites;
use crate::base::real::Real;
use crate::nematic::block::{Block, HALO};
use crate::nematic::grid::{Cell, FACES, Region, links, unit};
use crate::nematic::objects::{CARRY_DISTANCE, Carry, Placed};
use crate::nematic::tensor::Q;

/// See [`crate::nematic::backend::Backend::repaint`].
pub(super) fn repaint<T: Real>(
    sites: &mut Sites<T>,
    previous: &mut Field<T>,
    objects: &[Placed],
    region: Region,
    carry: Option<Carry>,
) {
    let (block, grid, nx) = (sites.block, sites.block.grid, sites.block.grid.size.x as usize);
    // The new values go over the previous Q first, so that all are made from the old state.
    let mut cells = std::mem::take(&mut sites.cells);
    previous.par_rows_mut().zip(cells.par_chunks_mut(nx)).enumerate().for_each(
        |(row, (mut values, cells))| {
            for site in within(block, region, row) {
                let stamp =
                    objects.iter().rev().find_map(|object| object.stamp(block.lattice, site + block.origin));
                let (value, cell) = match stamp {
                    Some((data, cell)) => (data.cast(), cell),
                    None => (liquid_value(sites, objects, carry, site), Cell::default()),
                };
                values.set(site.x as usize, value);
                cells[site.x as usize] = cell;
            }
        },
    );
    sites.q.par_rows_mut().zip(sites.links.par_chunks_mut(nx)).enumerate().for_each(
        |(row, (mut values, links))| {
            for site in within(block, region, row) {
                values.set(site.x as usize, previous.at(site));
                links[site.x as usize] = grid.links(site, |index| cells[index].surface != 0);
            }
        },
    );
    sites.cells = cells;
}

/// The sites of a row that lie in `region` of the lattice.
fn within(block: Block, region: Region, row: usize) -> impl Iterator<Item = IVec3> {
    let is_inside = move |site: IVec3| block.lattice.locate(region, site + block.origin).is_some();
    let first = row_start(block.grid, row);
    let count = if is_inside(first.with_x(region.corner.x - block.origin.x)) { block.grid.size.x } else { 0 };
    (0..count).map(move |x| first.with_x(x)).filter(move |&site| is_inside(site))
}

fn liquid_value<T: Real>(sites: &Sites<T>, objects: &[Placed], carry: Option<Carry>, site: IVec3) -> Q<T> {
    let Block { grid, origin, lattice, .. } = sites.block;
    let was_liquid =
        |site: IVec3| (sites.links[grid.index(site)] != links::SOLID).then(|| sites.q.at(grid.wrap(site)));
    let carry =
        carry.filter(|carry| objects[carry.object].distance(lattice, site + origin) <= CARRY_DISTANCE);
    carry.and_then(|carry| was_liquid(site - carry.shift)).or_else(|| was_liquid(site)).unwrap_or_else(|| {
        let mean_at = |distance: i32| {
            let found =
                FACES.iter().filter_map(|&(axis, sign)| was_liquid(site + unit(axis, sign * distance)));
            let (sum, count) = found.fold((Q::zero(), 0.0), |(sum, count), q| (sum + q, count + 1.0));
            (count > 0.0).then(|| sum * T::of(1.0 / count))
        };
        let mean = (1..=HALO).find_map(mean_at).unwrap_or(Q::zero());
        if sites.kind().is_spins() { mean.unit_spin() } else { mean }
    })
}
