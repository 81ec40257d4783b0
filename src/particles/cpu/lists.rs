//! Verlet lists, built from all pairs or from nearby cells.
//!
//! A few particles that lie together share one search: whatever is within reach of their bounding
//! box is copied side by side, and each of them then picks its neighbours from that copy.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8, i32x8, u32x8};
use glam::{DVec3, I64Vec3, IVec3, Vec3};
use rayon::prelude::*;

use super::lanes::LANES;
use crate::particles::forces::molecules::Lists;
use crate::particles::grid::Grid;
use crate::particles::position::{Coordinate, Position};
use crate::particles::setup::Setup;
use crate::particles::space::Space;

/// The particles that one thread takes at a time.
pub(super) const CHUNK: usize = 256;
const LARGEST_BATCH: usize = 16;
/// Coarse coordinates per period.
const PERIOD: f64 = 4_294_967_296.0;

#[derive(Clone, Default)]
pub(super) struct VerletLists {
    /// By chunk, the partners of each of its particles as [`complete`] leaves them.
    pub chunks: Vec<Lists<u32>>,
    /// Coarse coordinates by axis and slot, padded so that a full vector can be read from any slot.
    columns: [Vec<i32>; 3],
}

/// Where to look for neighbours.
pub(super) struct Search<'a, R: Coordinate> {
    pub setup: &'a Setup,
    pub space: &'a Space,
    pub positions: &'a [Position<R>],
    pub slots: &'a [u32],
    /// The grid that `positions` are sorted by, with each cell's first slot and the end.
    /// Without it, all pairs are tested.
    pub cells: Option<(&'a Grid, &'a [u32])>,
}

impl VerletLists {
    pub fn rebuild<R: Coordinate>(&mut self, search: &Search<R>) {
        let Search { positions, space, .. } = *search;
        self.columns.par_iter_mut().enumerate().for_each(|(axis, column)| {
            column.clear();
            column.extend(positions.iter().map(|at| at.coarse()[axis]).chain([0; LANES]));
        });
        self.chunks.resize(positions.len().div_ceil(CHUNK), Lists { starts: Vec::new(), items: Vec::new() });
        // Coarse coordinates are off by up to one.
        let reach = search.setup.reach() + space.period().element_sum() / PERIOD;
        let reach = reach / space.period() * PERIOD;
        // A batch and its reach must fit into one period, so that one image serves all its members.
        let widest = (reach * DVec3::new(1.0, 2.0, 2.0)).min(PERIOD - 2.001 * reach).max(DVec3::ZERO);
        let builder = Builder { search, columns: &self.columns, reach, widest: widest.as_i64vec3() };
        let level = Level::new();
        self.chunks.par_iter_mut().enumerate().for_each_init(Scratch::default, |scratch, (chunk, lists)| {
            let slots = chunk * CHUNK..positions.len().min((chunk + 1) * CHUNK);
            dispatch!(level, simd => builder.fill(simd, slots, lists, scratch));
        });
    }
}

/// Takes out of the first `length` of `partners` those whose pair potential is scaled or excluded, and
/// fills up with the own slot to whole vectors. Returns the new length.
#[inline(always)]
pub(super) fn complete<R: Coordinate>(
    setup: &Setup,
    positions: &[Position<R>],
    slots: &[u32],
    slot: usize,
    partners: &mut [u32],
    mut length: usize,
) -> usize {
    let index = setup.tags.index(&positions[slot]);
    if let Some(exclusions) = &setup.exclusions {
        for at in 0..std::mem::take(&mut length) {
            partners[length] = partners[at];
            length +=
                usize::from(!exclusions.has(index, setup.tags.index(&positions[partners[at] as usize])));
        }
    }
    if let Some(molecules) = &setup.molecules {
        for (relative, _) in molecules.scaled_relatives(index, &setup.pair_scale) {
            if let Some(at) = partners[..length].iter().position(|&partner| partner == slots[relative]) {
                length -= 1;
                partners[at] = partners[length];
            }
        }
    }
    partners[length..length + LANES].fill(slot as u32);
    length.next_multiple_of(LANES)
}

struct Builder<'a, R: Coordinate> {
    search: &'a Search<'a, R>,
    columns: &'a [Vec<i32>; 3],
    /// In coarse coordinates.
    reach: DVec3,
    widest: I64Vec3,
}

/// One thread's working space: for a batch, and for the lists of a chunk.
type Scratch = (Nearby, Vec<u32>);

/// The particles near a batch, from its centre and in units of the reach.
#[derive(Default)]
struct Nearby {
    runs: Vec<Range<usize>>,
    /// Three coordinates, and the sum of their squares.
    places: [Vec<f32>; 4],
    slots: Vec<u32>,
    length: usize,
}

impl<R: Coordinate> Builder<'_, R> {
    #[inline(always)]
    fn fill<S: Simd>(
        &self,
        simd: S,
        mut slots: Range<usize>,
        lists: &mut Lists<u32>,
        (nearby, items): &mut Scratch,
    ) {
        let (search, unit) = (self.search, self.reach.recip().as_vec3());
        lists.starts.clear();
        lists.starts.push(0);
        let mut length = 0;
        while !slots.is_empty() {
            let (batch, [low, high]) = self.next_batch(&mut slots);
            self.find_runs(low, high, &mut nearby.runs);
            let centre = ((low.as_i64vec3() + high.as_i64vec3()) >> 1u32).as_ivec3();
            nearby.collect(simd, self.columns, centre, (high - centre).as_vec3() * unit, unit);
            for slot in batch {
                let room = length + nearby.length + 2 * LANES;
                if items.len() < room {
                    items.resize(2 * room, 0);
                }
                let (own, partners) = (&search.positions[slot], &mut items[length..]);
                let found =
                    nearby.pick(simd, (IVec3::from_array(own.coarse()) - centre).as_vec3() * unit, partners);
                length += complete(search.setup, search.positions, search.slots, slot, partners, found);
                lists.starts.push(length as u32);
            }
        }
        // With a little room to spare, most rebuilds allocate nothing.
        if !(length..=2 * length).contains(&lists.items.capacity()) {
            lists.items = Vec::with_capacity(length + length / 16);
        }
        lists.items.clear();
        lists.items.extend_from_slice(&items[..length]);
    }

    /// Takes a batch from the front of `slots`, and returns it with the corners of its bounding box.
    #[inline(always)]
    fn next_batch(&self, slots: &mut Range<usize>) -> (Range<usize>, [IVec3; 2]) {
        let at = |slot: usize| IVec3::from_array(self.search.positions[slot].coarse());
        let first = slots.start;
        let (mut low, mut high) = (at(first), at(first));
        let end = slots.end.min(first + if self.search.cells.is_some() { LARGEST_BATCH } else { 1 });
        slots.start += 1;
        while slots.start < end {
            let (lower, higher) = (low.min(at(slots.start)), high.max(at(slots.start)));
            if (higher.as_i64vec3() - lower.as_i64vec3()).cmpgt(self.widest).any() {
                break;
            }
            low = lower;
            high = higher;
            slots.start += 1;
        }
        (first..slots.start, [low, high])
    }

    /// The slots of all cells within reach of a box, each once.
    #[inline(always)]
    fn find_runs(&self, low: IVec3, high: IVec3, runs: &mut Vec<Range<usize>>) {
        runs.clear();
        let Some((grid, starts)) = self.search.cells else {
            return runs.push(0..self.search.positions.len());
        };
        let (low, high) = (grid.along(low.to_array()), grid.along(high.to_array()));
        // The first and last cell along an axis, which may lie beyond a periodic side.
        let span = |axis: usize| {
            let (cells, walls) = (i64::from(grid.cells[axis]), grid.walls[axis]);
            let reach = (self.reach[axis] * if walls { 4.0 } else { 1.0 }).min(PERIOD) as i64 + 1;
            let (first, last) = (
                ((i64::from(low[axis]) - reach) * cells) >> 32,
                ((i64::from(high[axis]) + reach) * cells) >> 32,
            );
            match walls {
                true => (first.max(0), last.min(cells - 1), cells),
                false if last - first >= cells => (0, cells - 1, cells),
                false => (first, last, cells),
            }
        };
        let wrapped = |cell: i64, cells: i64| cell + cells * (i64::from(cell < 0) - i64::from(cell >= cells));
        let ((first, last, nx), (y0, y1, ny), (z0, z1, nz)) = (span(0), span(1), span(2));
        for z in z0..z1 + 1 {
            for y in y0..y1 + 1 {
                let row = &starts[((wrapped(z, nz) * ny + wrapped(y, ny)) * nx) as usize..];
                let slots =
                    |first: i64, last: i64| row[first as usize] as usize..row[last as usize + 1] as usize;
                runs.push(slots(first.max(0), last.min(nx - 1)));
                if first < 0 {
                    runs.push(slots(first + nx, nx - 1));
                } else if last >= nx {
                    runs.push(slots(0, last - nx));
                }
            }
        }
    }
}

impl Nearby {
    /// Keeps those of the runs that are within reach of the box with this centre and these half sides.
    #[inline(always)]
    fn collect<S: Simd>(&mut self, simd: S, columns: &[Vec<i32>; 3], centre: IVec3, half: Vec3, unit: Vec3) {
        let room = self.runs.iter().map(Range::len).sum::<usize>() + LANES;
        if self.slots.len() < room {
            self.slots.resize(room, 0);
            self.places.iter_mut().for_each(|column| column.resize(room, 0.0));
        }
        let [xs, ys, zs, squares] = self.places.each_mut().map(|column| &mut column[..room]);
        let (kept_slots, zero) = (&mut self.slots[..room], f32x8::splat(simd, 0.0));
        let (lanes, mut length) = (i32x8::from_fn(simd, |lane| lane as i32), 0);
        for run in &self.runs {
            for first in run.clone().step_by(LANES) {
                let (mut place, mut gap) = ([zero; 3], zero);
                for axis in 0..3 {
                    let coarse = i32x8::from_slice(simd, &columns[axis][first..first + LANES]);
                    place[axis] = (coarse - centre[axis]).to_float::<f32x8<S>>() * unit[axis];
                    let beyond = (place[axis].abs() - half[axis]).max(zero);
                    gap = beyond.mul_add(beyond, gap);
                }
                let ([x, y, z], slots) = (place, lanes + first as i32);
                let near = gap.simd_lt(1.0) & slots.simd_lt(run.end as i32);
                let to = length..length + LANES;
                slots.cast_unsigned().compress(near).store_slice(&mut kept_slots[to.clone()]);
                x.compress(near).store_slice(&mut xs[to.clone()]);
                y.compress(near).store_slice(&mut ys[to.clone()]);
                z.compress(near).store_slice(&mut zs[to.clone()]);
                x.mul_add(x, y.mul_add(y, z * z)).compress(near).store_slice(&mut squares[to]);
                length += near.to_bitmask().count_ones() as usize;
            }
        }
        squares[length..length + LANES].fill(f32::INFINITY);
        self.length = length.next_multiple_of(LANES);
    }

    /// Writes the slots within reach of `own` to the start of `partners`, and returns their number.
    #[inline(always)]
    fn pick<S: Simd>(&self, simd: S, own: Vec3, partners: &mut [u32]) -> usize {
        // |p - own|² < 1 is |p|² - 2 own·p < 1 - |own|².
        let (factor, limit, mut length) = (-2.0 * own, 1.0 - own.length_squared(), 0);
        let [xs, ys, zs, squares] =
            self.places.each_ref().map(|column| column[..self.length].as_chunks::<LANES>().0);
        let slots = self.slots[..self.length].as_chunks::<LANES>().0;
        for ((((x, y), z), square), slots) in xs.iter().zip(ys).zip(zs).zip(squares).zip(slots) {
            let sum = f32x8::load_array_ref(simd, x).mul_add(factor.x, f32x8::load_array_ref(simd, square));
            let sum = f32x8::load_array_ref(simd, y).mul_add(factor.y, sum);
            let near = f32x8::load_array_ref(simd, z).mul_add(factor.z, sum).simd_lt(limit);
            u32x8::load_array_ref(simd, slots)
                .compress(near)
                .store_slice(&mut partners[length..length + LANES]);
            length += near.to_bitmask().count_ones() as usize;
        }
        length
    }
}
