//! An object as a rigid set of sites, with the distance to it of the sites around.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, IVec3};

use super::bricks::{BURIED, Bricks, Entry, OUTSIDE};
use super::shape::Solid;
use crate::base::turns;
use crate::base::vector::Vector;
use crate::device::layout;
use crate::formats::qmin_boundary::Boundary;
use crate::laws::nematic::{OrderParameter, Q, stress};
use crate::nematic::fields::{Cuboid, FACES, Grid, Owner, unit};
use crate::scene::nematic::{Anchoring, Directors, Object};

/// A moving object takes the field along up to this distance from it.
pub(crate) const CARRY_DISTANCE: f32 = 3.5;
/// The least and the greatest distance up to which a mask knows its surroundings.
const HALO: [i32; 2] = [6, 16];

layout! {
    /// What an object puts on one of its sites.
    #[derive(Debug, Default, Pod, Zeroable)]
    pub(crate) struct Stamp {
        /// The preferred value, or the normal of a planar surface.
        pub data: Q<f64>,
        /// Its surface counts from 0 within the object.
        pub owner: Owner,
        unused: u32,
    }
}

pub(crate) struct Mask {
    /// Holds the object's own sites.
    pub core: Cuboid,
    /// Holds everything within `halo` of them.
    pub bounds: Cuboid,
    pub halo: i32,
    /// For each site of `bounds`.
    pub entries: Bricks,
    pub stamps: Vec<Stamp>,
    /// Its sites that have a face neighbour outside it.
    pub skin: Arc<[[i32; 3]]>,
}

impl Mask {
    /// `order` is what the surface prefers.
    pub(super) async fn of_shape(
        grid: Grid,
        solid: &Solid,
        center: DVec3,
        keys: &Object,
        parameter: OrderParameter,
        order: f64,
    ) -> Self {
        let half = grid.size.as_dvec3() / 2.0;
        let low = (center - solid.extent().min(half)).floor().as_ivec3();
        let high = (center + solid.extent().min(half)).ceil().as_ivec3();
        let measure = |site: IVec3| solid.distance(grid.nearest_image(site.as_dvec3() - center));
        let mut mask = Self::around(grid, low, high, async |bounds, halo| {
            let uniform = |local: Cuboid| {
                let sites = Cuboid { corner: bounds.corner + local.corner, ..local };
                let (least, most) = solid.distances(grid, center, sites)?;
                if most < 0.0 { Some(BURIED) } else { (least > f64::from(halo + 1)).then_some(OUTSIDE) }
            };
            Bricks::new(bounds.size, uniform, |local| {
                let (distance, _) = measure(bounds.corner + local);
                if distance < 0.0 { BURIED } else { (16.0 * distance) as Entry }
            })
            .await
        })
        .await;
        let bounds = mask.bounds;
        mask.skin = mask.find_skin(grid).await.into();

        let pattern = keys.pattern.as_ref().and_then(|parts| Directors::parse(parts, "").ok());
        mask.stamps.push(Stamp::default());
        for site in mask.skin.clone().iter().map(|&site| IVec3::from(site)) {
            turns::tick().await;
            let (_, normal) = measure(site);
            let data = match keys.anchoring {
                // Where a pattern has no direction, as in its core, the surface prefers no order.
                Anchoring::Oriented if let Some(pattern) = &pattern => pattern
                    .at(grid.nearest_image(site.as_dvec3() - center), grid.size.as_dvec3())
                    .map_or(Q::zero(), |director| parameter.aligned(director, order)),
                Anchoring::Planar => Q::of_vector(Vector::of(normal.normalize_or(DVec3::X))),
                Anchoring::Homeotropic => parameter.aligned(normal.normalize_or(DVec3::X), order),
                Anchoring::Oriented => {
                    parameter.aligned(DVec3::from(keys.director).normalize_or(DVec3::X), order)
                }
            };
            // A patch of area 1 and normal n has |nx| + |ny| + |nz| faces.
            let area = if keys.true_area { 1.0 / normal.abs().element_sum() } else { 1.0 };
            mask.stamp(site - bounds.corner, data, 0, area);
        }
        mask
    }

    /// `boundaries` hold at least one site. Where they overlap, the later one wins.
    pub(super) async fn of_boundaries(grid: Grid, boundaries: &[Boundary]) -> Self {
        let sites = || boundaries.iter().flat_map(|boundary| &boundary.sites).map(|site| IVec3::from(site.0));
        let (low, high) = (sites().fold(IVec3::MAX, IVec3::min), sites().fold(IVec3::MIN, IVec3::max));
        let mut mask = Self::around(grid, low, high, async |bounds, _| {
            Bricks::new(bounds.size, |_| Some(OUTSIDE), |_| OUTSIDE).await
        })
        .await;
        let (bounds, farthest) = (mask.bounds, 16 * (mask.halo + 2));
        let local = |site: IVec3| grid.locate(bounds, site);
        for (surface, boundary) in (0..).zip(boundaries) {
            for &(site, data) in &boundary.sites {
                turns::tick().await;
                mask.stamp(
                    local(site.into()).expect("the bounds holds every site"),
                    data.into(),
                    surface,
                    1.0,
                );
            }
        }
        mask.skin = mask.find_skin(grid).await.into();

        // Each site that the front reaches keeps the skin site that it came from.
        let mut front: Vec<(IVec3, IVec3)> =
            mask.skin.iter().map(|&site| (site.into(), site.into())).collect();
        while !front.is_empty() {
            for (site, origin) in std::mem::take(&mut front) {
                turns::tick().await;
                for next in FACES.map(|(axis, sign)| site + unit(axis, sign)) {
                    let distance = (16.0 * ((next - origin).as_vec3().length() - 0.5).max(0.0)) as Entry;
                    if let Some(local) =
                        local(next).filter(|&local| distance < mask.entries.get(local).min(farthest))
                    {
                        mask.entries.set(local, distance);
                        front.push((next, origin));
                    }
                }
            }
        }
        mask
    }

    /// `entries` is given the bounds and the halo.
    async fn around(
        grid: Grid,
        low: IVec3,
        high: IVec3,
        entries: impl AsyncFnOnce(Cuboid, i32) -> Bricks,
    ) -> Self {
        let core = Cuboid { corner: low, size: high.saturating_sub(low).min(grid.size - 1) + 1 };
        let halo = (HALO[0] + core.size.min_element() / 8).min(HALO[1]);
        let bounds = grid.widened(core, halo + 1);
        Self {
            core,
            bounds,
            halo,
            entries: entries(bounds, halo).await,
            stamps: Vec::new(),
            skin: Arc::new([]),
        }
    }

    fn stamp(&mut self, local: IVec3, data: Q<f64>, surface: u16, area: f64) {
        self.entries.set(local, -1 - self.stamps.len() as Entry);
        let owner = Owner { surface, area: (area * f64::from(Owner::WHOLE_FACE)).round() as u16 };
        self.stamps.push(Stamp { data, owner, unused: 0 });
    }

    async fn find_skin(&self, grid: Grid) -> Vec<[i32; 3]> {
        let is_exposed =
            |site| FACES.iter().any(|&(axis, sign)| self.entry(grid, site + unit(axis, sign)) >= 0);
        let skin = |local| {
            let site = self.bounds.corner + local;
            (self.entries.get(local) < 0 && is_exposed(site)).then_some(site.into())
        };
        self.entries.pick_detailed(skin).await
    }

    #[inline]
    fn entry(&self, grid: Grid, site: IVec3) -> Entry {
        grid.locate(self.bounds, site).map_or(OUTSIDE, |local| self.entries.get(local))
    }
}

/// A mask where its object is now.
#[derive(Clone)]
pub(crate) struct Placed {
    pub mask: Arc<Mask>,
    /// From where the mask was made, within one period.
    pub shift: IVec3,
    /// The number of its first surface, from 1.
    pub first_surface: u16,
}

impl Placed {
    pub fn bounds(&self) -> Cuboid {
        Cuboid { corner: self.mask.bounds.corner + self.shift, ..self.mask.bounds }
    }

    pub fn core(&self) -> Cuboid {
        Cuboid { corner: self.mask.core.corner + self.shift, ..self.mask.core }
    }

    pub fn covers(&self, grid: Grid, site: IVec3) -> bool {
        self.mask.entry(grid, site - self.shift) < 0
    }

    /// The data and the owner that it puts on `site`, if any.
    pub fn stamp(&self, grid: Grid, site: IVec3) -> Option<(Q<f64>, Owner)> {
        let number = usize::try_from(-1 - self.mask.entry(grid, site - self.shift)).ok()?;
        let Stamp { data, owner, .. } = self.mask.stamps[number];
        Some((data, Owner { surface: owner.surface + self.first_surface, ..owner }))
    }

    /// Of `site` from the object: 0 inside, and huge far outside.
    pub fn distance(&self, grid: Grid, site: IVec3) -> f32 {
        self.mask.entry(grid, site - self.shift).max(0) as f32 / 16.0
    }
}

/// For a virtual displacement of `objects[index]`. Its halo counts as another object.
pub(crate) fn share_of_displacement(grid: Grid, objects: &[Placed], index: usize, site: IVec3) -> f32 {
    let own = objects[index].distance(grid, site);
    let others = objects.iter().enumerate().filter(|(other, _)| *other != index);
    let free = objects[index].mask.halo as f32;
    let other = others.fold(free, |nearest, (_, other)| nearest.min(other.distance(grid, site)));
    stress::share_of_displacement(own, other)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::laws::nematic::Tensor;
    use crate::scene::nematic::Shape;

    fn mask(grid: Grid, shape: Shape, keys: &Object, center: DVec3) -> (Solid, Mask) {
        let solid = Solid::new(shape, keys, grid);
        (
            solid,
            turns::at_once(Mask::of_shape(grid, &solid, center, keys, OrderParameter::Tensor(Tensor), 0.5)),
        )
    }

    #[test]
    fn the_mask_of_a_droplet_grows_with_its_surface() {
        let stored = |side: i32| {
            let grid = Grid { size: IVec3::splat(side) };
            let keys = Object { radius: Some(0.3 * f64::from(side)), ..Object::default() };
            mask(grid, Shape::Cavity, &keys, grid.size.as_dvec3() / 2.0).1.entries.entries.len()
        };
        assert!(stored(256) < 5 * stored(128));
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(12))]

        #[test]
        fn uniform_bricks_hide_no_site_near_the_surface(
            shape in prop::sample::select(vec![Shape::Sphere, Shape::Cavity, Shape::Cylinder, Shape::Capillary, Shape::Torus]),
            size in [40..90, 40..70, 1..40],
            center in [0.0..40.0, 0.0..40.0, 0.0..1.0],
            axis in [0.1..1.0, -1.0..1.0, -1.0..1.0],
            radius in 3.0..40.0,
        ) {
            let (grid, center) = (Grid { size: size.into() }, DVec3::from(center));
            let (solid, mask) = mask(grid, shape, &Object { radius: Some(radius), axis, ..Object::default() }, center);
            for site in mask.bounds.each_site() {
                let (distance, _) = solid.distance(grid.nearest_image(site.as_dvec3() - center));
                let (entry, farthest) = (mask.entry(grid, site), 16 * (mask.halo + 1));
                prop_assert_eq!(entry.clamp(-1, farthest), ((16.0 * distance).floor() as Entry).clamp(-1, farthest));
                let is_skin = entry < 0 && FACES.iter().any(|&(axis, sign)| mask.entry(grid, site + unit(axis, sign)) >= 0);
                prop_assert_eq!(is_skin, entry < BURIED);
            }
        }
    }
}
