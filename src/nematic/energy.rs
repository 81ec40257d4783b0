//! The discrete energy and its exact gradient. `kernels/nematic/energy.cuh` is the same for CUDA.
//!
//! The energy of a site is the mean of the Landau-de Gennes density over the eight choices of a
//! forward or backward difference per axis, a link to an object counting as zero. In that mean a
//! product of derivatives along two axes becomes one of central differences, and a square stays on
//! its link. The force is `F = -2 [∂E/∂Q]`, with `[·]` the symmetric traceless part.

use glam::{DQuat, DVec3, IVec3};

use super::constants::{Constants, FieldConstants, Surface};
use super::grid::{FACES, links, unit};
use super::material::Kind;
use super::tensor::{Q, dot3, larger, scaled};
use crate::base::real::Real;

/// The sites round one liquid site, by their offset from it.
pub(crate) trait Stencil<T> {
    /// Whether the stencil may meet an object.
    const NEAR_OBJECTS: bool;

    fn at(&self, offset: IVec3) -> Q<T>;

    fn links(&self, offset: IVec3) -> u8;
}

#[inline(always)]
fn is_open<T, S: Stencil<T>>(stencil: &S, from: IVec3, axis: usize, sign: i32) -> bool {
    !S::NEAR_OBJECTS || stencil.links(from) & links::face(axis, sign) == 0
}

/// The neighbour of `from`; behind a closed link, `from` itself.
#[inline(always)]
fn across<T: Real>(stencil: &impl Stencil<T>, from: IVec3, axis: usize, sign: i32) -> Q<T> {
    stencil.at(if is_open(stencil, from, axis, sign) { from + unit(axis, sign) } else { from })
}

#[inline(always)]
fn central<T: Real>(stencil: &impl Stencil<T>, at: IVec3, axis: usize) -> Q<T> {
    (across(stencil, at, axis, 1) - across(stencil, at, axis, -1)) * T::of(0.5)
}

#[inline(always)]
pub(crate) fn gradient<T: Real>(stencil: &impl Stencil<T>) -> [Q<T>; 3] {
    [central(stencil, IVec3::ZERO, 0), central(stencil, IVec3::ZERO, 1), central(stencil, IVec3::ZERO, 2)]
}

#[inline(always)]
pub(crate) fn phase_energy<T: Real>(k: &Constants<T>, q: Q<T>) -> T {
    let norm2 = q.norm2();
    norm2 * (k.a * T::of(0.5) + k.c * T::of(0.25) * norm2) + k.b * q.determinant()
}

/// The terms of the elastic density beyond L1, for derivatives `d`.
fn anisotropic_density<T: Real>(k: &Constants<T>, q: Q<T>, d: [Q<T>; 3]) -> T {
    let mut sum = T::zero();
    for i in 0..3 {
        for j in 0..3 {
            sum += k.l2 * dot3(d[i].column(i), d[j].column(j))
                + k.l3 * dot3(d[i].column(j), d[j].column(i))
                + k.l6 * q.column(i)[j] * d[i].dot(d[j]);
        }
        let (next, last) = ((i + 1) % 3, (i + 2) % 3);
        sum += k.l4 * (dot3(q.column(next), d[i].column(last)) - dot3(q.column(last), d[i].column(next)));
    }
    sum * T::of(0.5)
}

#[inline(always)]
pub(crate) fn distortion_energy<T: Real>(k: &Constants<T>, general: bool, stencil: &impl Stencil<T>) -> T {
    let q = stencil.at(IVec3::ZERO);
    let mut sum = T::zero();
    for axis in 0..3 {
        let (ahead, behind) =
            (across(stencil, IVec3::ZERO, axis, 1) - q, across(stencil, IVec3::ZERO, axis, -1) - q);
        sum += k.l1 * T::of(0.25) * (ahead.norm2() + behind.norm2());
        if general {
            // What the mean square of the two differences has over the square of their mean.
            let bend = ahead + behind;
            let along = bend.column(axis);
            sum += T::of(0.125)
                * ((k.l2 + k.l3) * dot3(along, along) + k.l6 * q.column(axis)[axis] * bend.norm2());
        }
    }
    if general { sum + anisotropic_density(k, q, gradient(stencil)) } else { sum }
}

/// The force and the energy `offset` of a field, whose energy is `offset - force·Q/2`.
pub(crate) fn field_terms<T: Real>(spins: bool, field: &FieldConstants<T>, mapped: [T; 3]) -> (Q<T>, T) {
    let h = [0, 1, 2].map(|axis| field.uniform[axis] + mapped[axis]);
    if spins {
        return (Q::of_vector(h), T::zero());
    }
    (Q::outer(h, h) * field.anisotropy, T::of(-0.5) * field.isotropic * dot3(h, h))
}

/// What one face that is shared with an object adds to a site.
pub(crate) struct Face<T> {
    pub energy: T,
    pub force: Q<T>,
    pub stiffness: T,
}

/// `data` is what the object's site holds, and `area` the weight of the face.
pub(crate) fn anchoring<T: Real>(spins: bool, surface: &Surface, area: T, data: Q<T>, q: Q<T>) -> Face<T> {
    let (w, four) = (T::of(surface.strength) * area, T::of(4.0));
    if surface.planar == 0 {
        // On spins the product `dot` counts twice.
        let w = if spins { w * T::of(0.5) } else { w };
        return Face { energy: w * (q - data).norm2(), force: (data - q) * (four * w), stiffness: four * w };
    }
    let normal = data.vector();
    if spins {
        let out = dot3(q.vector(), normal);
        return Face { energy: w * out * out, force: data * (T::of(-2.0) * w * out), stiffness: four * w };
    }
    // With T = Q + S I/2, P = I - nn and t = T n, T - P T P is D = n u + u n for u = t - (n·t) n/2.
    // Nothing here takes |n| = 1, since a file's normals are rounded.
    let (half, order) = (T::of(0.5), T::of(surface.order));
    let halved = |v: [T; 3]| {
        let along = half * dot3(normal, v);
        [0, 1, 2].map(|i| v[i] - along * normal[i])
    };
    let turned = q.times(normal);
    let u = halved([0, 1, 2].map(|i| turned[i] + half * order * normal[i]));
    let (nn, nu) = (dot3(normal, normal), dot3(normal, u));
    let d_normal = [0, 1, 2].map(|i| nu * normal[i] + nn * u[i]);
    let usual = T::of(1.5) * order * order;
    let excess = q.norm2() - usual;
    Face {
        energy: w * (T::of(2.0) * dot3(u, d_normal) + excess * excess),
        force: (Q::outer(normal, halved(d_normal)) + q * excess) * (T::of(-8.0) * w),
        stiffness: w * (four + T::of(16.0) * usual + T::of(24.0) * larger(excess, T::zero())),
    }
}

/// The force of the phase, of the elasticity and of the uniform fields.
#[inline(always)]
pub(crate) fn bulk_force<T: Real, const GENERAL: bool>(k: &Constants<T>, stencil: &impl Stencil<T>) -> Q<T> {
    let q = stencil.at(IVec3::ZERO);
    let laplacian = bend(stencil, q, 0) + bend(stencil, q, 1) + bend(stencil, q, 2);
    let mut molecular = laplacian * k.l1 - q * (k.a + k.c * q.norm2()) - q.squared() * k.b;
    if GENERAL {
        let d = gradient(stencil);
        molecular = molecular
            + anisotropic_field::<T, _, 0>(k, stencil, q, &d)
            + anisotropic_field::<T, _, 1>(k, stencil, q, &d)
            + anisotropic_field::<T, _, 2>(k, stencil, q, &d);
    }
    molecular + molecular + k.pull
}

/// A sum of differences, which rounds less than the neighbours' sum would.
#[inline(always)]
fn bend<T: Real>(stencil: &impl Stencil<T>, q: Q<T>, axis: usize) -> Q<T> {
    (across(stencil, IVec3::ZERO, axis, 1) - q) + (across(stencil, IVec3::ZERO, axis, -1) - q)
}

/// A matrix by columns, of which only the symmetric traceless part counts.
struct Columns<T>([[T; 3]; 3]);

impl<T: Real> Columns<T> {
    #[inline(always)]
    fn add(&mut self, column: usize, v: [T; 3], factor: T) {
        let (old, v) = (self.0[column], scaled(v, factor));
        self.0[column] = [old[0] + v[0], old[1] + v[1], old[2] + v[2]];
    }
}

/// What L2 to L6 add to `-[∂E/∂Q]` through the two links along `AXIS`.
#[inline(always)]
fn anisotropic_field<T: Real, S: Stencil<T>, const AXIS: usize>(
    k: &Constants<T>,
    stencil: &S,
    q: Q<T>,
    d: &[Q<T>; 3],
) -> Q<T> {
    let next = (AXIS + 1) % 3;
    let mut matrix = Columns([[T::zero(); 3]; 3]);
    matrix.0[AXIS][next] = -k.l6 * d[AXIS].dot(d[next]);
    let ahead = link::<T, S, AXIS>(k, stencil, q, 1, &mut matrix);
    let behind = link::<T, S, AXIS>(k, stencil, q, -1, &mut matrix);
    ahead + behind + Q::of_columns(matrix.0)
}

#[inline(always)]
fn link<T: Real, S: Stencil<T>, const AXIS: usize>(
    k: &Constants<T>,
    stencil: &S,
    q: Q<T>,
    sign: i32,
    matrix: &mut Columns<T>,
) -> Q<T> {
    if !is_open(stencil, IVec3::ZERO, AXIS, sign) {
        return Q::zero();
    }
    let (next, last) = ((AXIS + 1) % 3, (AXIS + 2) % 3);
    let (there, half) = (unit(AXIS, sign), T::of(0.5 * f64::from(sign)));
    let neighbour = stencil.at(there);
    let step = neighbour - q;
    matrix.add(AXIS, step.column(AXIS), k.l2 + k.l3);
    matrix.0[AXIS][AXIS] -= T::of(0.25) * k.l6 * step.norm2();
    matrix.add(next, neighbour.column(last), -half * k.l4);
    matrix.add(last, neighbour.column(next), half * k.l4);
    let mut sum = step * (T::of(0.5) * k.l6 * (q.column(AXIS)[AXIS] + neighbour.column(AXIS)[AXIS]));
    sum = sum + mixed(k, stencil, there, [AXIS, next], half, matrix);
    sum = sum + mixed(k, stencil, there, [AXIS, last], half, matrix);
    // This site's own mixed terms cancel between its two links, unless the other one is closed.
    if !is_open(stencil, IVec3::ZERO, AXIS, -sign) {
        sum = sum + mixed(k, stencil, IVec3::ZERO, [AXIS, next], half, matrix);
        sum = sum + mixed(k, stencil, IVec3::ZERO, [AXIS, last], half, matrix);
    }
    sum
}

/// `weight` times how the products of derivatives along `axis` and `other` at `site` change with
/// the one along `axis`.
#[inline(always)]
fn mixed<T: Real>(
    k: &Constants<T>,
    stencil: &impl Stencil<T>,
    site: IVec3,
    [axis, other]: [usize; 2],
    weight: T,
    matrix: &mut Columns<T>,
) -> Q<T> {
    let derivative = central(stencil, site, other);
    matrix.add(axis, derivative.column(other), weight * k.l2);
    matrix.add(other, derivative.column(axis), weight * k.l3);
    derivative * (weight * k.l6 * stencil.at(site).column(axis)[other])
}

/// By how much the phase energy makes a site stiffer than the bulk.
#[inline(always)]
pub(crate) fn excess_stiffness<T: Real>(k: &Constants<T>, q: Q<T>) -> T {
    k.per_norm2 * larger(q.norm2() - k.usual_norm2, T::zero())
}

/// The faces of `site_links` that are shared with an object, as offsets.
pub(crate) fn closed_faces(site_links: u8) -> impl Iterator<Item = IVec3> {
    let closed = FACES.into_iter().filter(move |&(axis, sign)| site_links & links::face(axis, sign) != 0);
    closed.map(|(axis, sign)| unit(axis, sign))
}

/// The part of `force` that turns `spin`, within the xy plane if `flat`.
pub(crate) fn tangent<T: Real>(force: Q<T>, spin: Q<T>, flat: bool) -> Q<T> {
    let mut turning = force - spin * dot3(force.vector(), spin.vector());
    if flat {
        turning.0[2] = T::zero();
    }
    turning
}

/// The random stream of thermal noise, and the next one.
const NOISE_STREAM: u16 = 0x4e10;

/// A standard normal number along each of five orthonormal tensors, or three for spins.
pub(crate) fn noise(spins: bool, seed: u64, step: u64, site: u64) -> Q<f64> {
    let [a, b, c, d] = crate::base::random::normal(seed, NOISE_STREAM, step, site).map(|x| x * 0.5f64.sqrt());
    if spins {
        return Q::of_vector([a, b, c]);
    }
    let e = crate::base::random::normal(seed, NOISE_STREAM + 1, step, site)[0] / 6f64.sqrt();
    Q([e + d, a, b, e - d, c])
}

/// `value` after the thermal noise of one step, whose size is `kick`.
///
/// Each step takes the mean of its own random numbers and the next step's (Leimkuhler and Matthews
/// 2013), which gives harmonic modes exactly kT at any stable step. A spin is turned by the noise, since
/// a push that is then normalised away would cool it.
pub(crate) fn jostled(kind: Kind, value: Q<f64>, kick: f64, seed: u64, step: u64, site: u64) -> Q<f64> {
    let [now, next] = [step, step + 1].map(|step| noise(kind.is_spins(), seed, step, site));
    let push = (now + next) * (0.5 * kick);
    let turn = match kind {
        Kind::OneConstant | Kind::General => return value + push,
        Kind::PlaneSpins => DVec3::Z * push.0[2],
        Kind::Spins => push.vector().into(),
    };
    Q::of_vector((DQuat::from_scaled_axis(turn) * DVec3::from(value.vector())).into())
}
