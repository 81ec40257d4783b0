//! Trading halos with the neighbours.

use super::field::Field;
use crate::base::real::Real;
use crate::nematic::halo::Halo;
use crate::nematic::tensor::Q;
use crate::ranks::{Chore, timed};

pub(super) fn trade<T: Real>(q: &mut Field<T>, halo: &Halo) {
    let mut out: Vec<[T; 5]> = Vec::with_capacity(halo.sites());
    timed(Chore::Packing, || {
        halo.sent.iter().flat_map(|region| region.each_site()).for_each(|site| out.push(q.at(site).0))
    });
    let mut arrived = bytemuck::zeroed_vec::<[T; 5]>(out.len());
    halo.trade(bytemuck::cast_slice(&out), bytemuck::cast_slice_mut(&mut arrived));
    let sites = halo.received.iter().flat_map(|region| region.each_site());
    timed(Chore::Packing, || sites.zip(arrived).for_each(|(site, values)| q.set(site, Q(values))));
}
