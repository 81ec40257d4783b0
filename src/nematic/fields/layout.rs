//! How a lattice is cut into one block for each rank.

use glam::{BVec3, IVec3};

use super::block::{Block, HALO};
use super::grid::{Cuboid, Grid};
use crate::base::error::{Error, Result};
use crate::ranks;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Layout {
    pub lattice: Grid,
    /// The blocks, numbered like the sites of a lattice.
    pub blocks: Grid,
    /// The axes along which blocks have a halo.
    pub split: BVec3,
}

impl Layout {
    pub fn over_ranks(lattice: Grid) -> Result<Self> {
        Self::new(lattice, ranks::count())
    }

    /// The cut whose blocks have the least surface. Of equal ones, that which keeps the rows longest.
    fn new(lattice: Grid, count: usize) -> Result<Self> {
        let count = count as i32;
        let divisors = |of: i32| (1..=of).filter(move |divisor| of % divisor == 0);
        let cuts =
            divisors(count).flat_map(|x| divisors(count / x).map(move |y| IVec3::new(x, y, count / x / y)));
        let fits =
            |cut: &IVec3| (cut.cmpeq(IVec3::ONE) | (lattice.size / cut).cmpge(IVec3::splat(HALO))).all();
        let surface = |cut: &IVec3| {
            let [x, y, z] = ((lattice.size + cut - 1) / cut).as_i64vec3().to_array();
            x * y + y * z + z * x
        };
        let size = cuts.filter(fits).min_by_key(surface).ok_or_else(|| {
            let message = format!(
                "{:?} cannot be cut into {count} blocks that are at least {HALO} sites thick; start fewer ranks",
                lattice.size.to_array()
            );
            Error::key("nematic.size", message)
        })?;
        Ok(Self { lattice, blocks: Grid { size }, split: size.cmpgt(IVec3::ONE) })
    }

    /// One block with a halo all round, which is its own neighbour on every side.
    pub fn facing_itself(lattice: Grid) -> Self {
        Self { lattice, blocks: Grid { size: IVec3::ONE }, split: lattice.size.cmpge(IVec3::splat(HALO)) }
    }

    pub fn own(&self) -> Block {
        self.block(ranks::rank())
    }

    pub fn block(&self, rank: usize) -> Block {
        let place = self.blocks.whole().local(rank);
        let start = |place: IVec3| {
            (place.as_i64vec3() * self.lattice.size.as_i64vec3() / self.blocks.size.as_i64vec3()).as_ivec3()
        };
        Block::new(
            self.lattice,
            Cuboid { corner: start(place), size: start(place + 1) - start(place) },
            self.split,
        )
    }

    /// The rank that owns a site of the lattice.
    pub fn owner(&self, site: IVec3) -> usize {
        let place =
            ((site.as_i64vec3() + 1) * self.blocks.size.as_i64vec3() - 1) / self.lattice.size.as_i64vec3();
        self.blocks.index(place.as_ivec3())
    }

    /// Puts in one order what the ranks have each listed for their own among `sites`.
    pub fn collect<T: bytemuck::Pod>(
        &self,
        sites: impl Iterator<Item = IVec3>,
        width: usize,
        own: &[T],
    ) -> Vec<T> {
        let lists = ranks::lists(own);
        let mut parts: Vec<_> = lists.iter().map(|list| list.chunks(width)).collect();
        sites.flat_map(|site| parts[self.owner(site)].next().expect("its owner listed it")).copied().collect()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn cut(size: [i32; 3], count: usize) -> Result<[i32; 3]> {
        Layout::new(Grid { size: size.into() }, count).map(|layout| layout.blocks.size.into())
    }

    #[test]
    fn blocks_are_as_near_to_cubes_as_the_count_allows() {
        assert_eq!(cut([64; 3], 8).unwrap(), [2, 2, 2]);
        assert_eq!(cut([64; 3], 7).unwrap(), [1, 1, 7]);
        assert_eq!(cut([64; 3], 12).unwrap(), [2, 2, 3]);
        assert_eq!(cut([256, 64, 64], 4).unwrap(), [4, 1, 1]);
        assert_eq!(cut([100, 100, 1], 4).unwrap(), [2, 2, 1]);
        assert!(cut([5, 5, 5], 3).unwrap_err().to_string().contains("start fewer ranks"));
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(64))]

        #[test]
        fn every_site_is_stepped_by_exactly_one_block(size in [1..14, 1..14, 1..14], count in 1..20usize) {
            let lattice = Grid { size: size.into() };
            let Ok(layout) = Layout::new(lattice, count) else { return Ok(()) };
            let mut stepped = Vec::new();
            for rank in 0..count {
                let block = layout.block(rank);
                let (interior, shell) = block.interior_and_shell();
                for site in interior.into_iter().chain(shell).flat_map(Cuboid::each_site) {
                    prop_assert_eq!(layout.owner(site + block.origin), rank);
                    stepped.push(block.number(site) as usize);
                }
            }
            stepped.sort_unstable();
            prop_assert_eq!(stepped, (0..lattice.sites()).collect::<Vec<_>>());
        }
    }
}
