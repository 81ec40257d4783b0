//! The elastic force on an object. `kernels/nematic/push.cu` is the same for CUDA.
//!
//! It is minus the change of energy when the object and a share s of the field round it are shifted:
//! the Ericksen stress, summed over the shell in which s fades from 1 to 0. The stress is taken in
//! the form that the lattice conserves exactly wherever the energy is quadratic. So the sum hardly
//! depends on where the shell lies.

use glam::IVec3;
use rayon::prelude::*;

use super::sites::{Sites, ordered_sum};
use crate::base::real::Real;
use crate::nematic::block::Block;
use crate::nematic::energy::{self, Stencil};
use crate::nematic::grid::{links, unit};
use crate::nematic::material::Kind;
use crate::nematic::objects::{Placed, share_of_displacement};
use crate::nematic::tensor::Q;

/// The six face neighbours in the order of their links' bits, and then the site itself.
const STAR: [IVec3; 7] =
    [IVec3::NEG_X, IVec3::X, IVec3::NEG_Y, IVec3::Y, IVec3::NEG_Z, IVec3::Z, IVec3::ZERO];
const CENTRE: usize = 6;

/// Values on [`STAR`], which is all that the energy of a site depends on.
struct Star<T> {
    values: [Q<T>; 7],
    links: u8,
}

impl<T: Real> Stencil<T> for Star<T> {
    const NEAR_OBJECTS: bool = true;

    #[inline(always)]
    fn at(&self, offset: IVec3) -> Q<T> {
        let axis = (offset.y.abs() + 2 * offset.z.abs()) as usize;
        self.values[if offset == IVec3::ZERO { CENTRE } else { 2 * axis + usize::from(offset[axis] > 0) }]
    }

    #[inline(always)]
    fn links(&self, _: IVec3) -> u8 {
        self.links
    }
}

pub(super) fn push<T: Real>(sites: &Sites<T>, objects: &[Placed], index: usize) -> [f64; 3] {
    let Block { grid, own, origin, lattice } = sites.block;
    let Some(region) = sites.block.covering(objects[index].region()) else { return [0.0; 3] };
    let nx = region.size.x as usize;
    let mut shares = vec![0.0; region.sites()];
    shares.par_chunks_mut(nx).enumerate().for_each(|(row, shares)| {
        let start = region.corner + region.local(row * nx);
        for (x, share) in (0..).zip(shares) {
            *share = share_of_displacement(lattice, objects, index, origin + start + IVec3::X * x);
        }
    });
    let share = |site: IVec3| grid.locate(region, site).map_or(0.0, |local| shares[region.index(local)]);
    let has_maps = sites.physics.fields.iter().any(|field| field.map.is_some());
    ordered_sum((0..region.sites() / nx).into_par_iter().map(|row| {
        let start = region.corner + region.local(row * nx);
        let mut sum = [0.0; 3];
        for site in (0..region.size.x).map(|x| start + IVec3::X * x) {
            let shares = STAR.map(|offset| T::of(share(site + offset).into()));
            let counts = shares != [shares[CENTRE]; 7] || (has_maps && shares[CENTRE] > T::zero());
            if counts && own.holds(grid.wrap(site)) && sites.links[grid.index(site)] != links::SOLID {
                let force = push_of_site(sites, site, shares);
                sum = [0, 1, 2].map(|axis| sum[axis] + force[axis].wide());
            }
        }
        sum
    }))
}

fn push_of_site<T: Real>(sites: &Sites<T>, site: IVec3, shares: [T; 7]) -> [T; 3] {
    let (grid, k, half) = (sites.block.grid, &sites.constants, T::of(0.5));
    let (own, own_links) =
        (STAR.map(|at| sites.q.at(grid.wrap(site + at))), STAR.map(|at| sites.links[grid.index(site + at)]));
    let distortion = |values| {
        energy::distortion_energy(
            k,
            sites.kind() == Kind::General,
            &Star { values, links: own_links[CENTRE] },
        )
    };
    let bulk =
        |values: [Q<T>; 7]| energy::phase_energy(k, values[CENTRE]) - k.bulk_energy + distortion(values);
    let field =
        |at: IVec3| (0..2).map(|which| sites.field_energy(k, which, grid.index(at), own[CENTRE])).sum::<T>();
    let unshifted = field(site) - bulk(own);
    [0, 1, 2].map(|axis| {
        let [behind, ahead]: [[Q<T>; 7]; 2] = [-1, 1].map(|sign| {
            std::array::from_fn(|at| match own_links[at] & links::face(axis, sign) {
                0 => sites.q.at(grid.wrap(site + STAR[at] + unit(axis, sign))),
                _ => own[at],
            })
        });
        // The energy is quadratic in the neighbours, so this difference is its exact slope.
        let sheared = |by: T| {
            distortion(std::array::from_fn(|at| {
                own[at] + (ahead[at] - behind[at]) * (by * (shares[at] - shares[CENTRE]))
            }))
        };
        let tension = (sheared(half) - sheared(-half)) * half;
        // The pressure on a link comes from the field half a site along it.
        let pressure = |other: &[Q<T>; 7]| {
            let midway = std::array::from_fn(|at| (own[at] + other[at]) * half);
            T::of(2.0) * bulk(if sites.kind().is_spins() { midway.map(Q::unit_spin) } else { midway })
                + unshifted
        };
        let (falls, rises) = (shares[CENTRE] - shares[2 * axis], shares[2 * axis + 1] - shares[CENTRE]);
        // Liquid that goes along also meets another field.
        let climb = field(site + unit(axis, 1)) - field(site + unit(axis, -1));
        tension - half * (falls * pressure(&behind) + rises * pressure(&ahead) + shares[CENTRE] * climb)
    })
}
