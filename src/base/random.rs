//! Counter-based random numbers, so that a value depends on what it is for and not on who asks first.
//!
//! Philox4x32-10 of Salmon, Moraes, Dror and Shaw (SC 2011). `kernels/common/noise.cuh` draws
//! the same numbers.

pub(crate) mod marsaglia;
pub(crate) mod park_miller;

use super::real::Real;
use super::scalar::Scalar;

/// Four random words for item `index` at `step`. `stream` keeps different uses of one seed apart.
pub(crate) fn words(seed: u64, stream: u16, step: u64, index: u64) -> [u32; 4] {
    // 48 bits of step and of index leave 16 bits of each upper word, and one takes the stream.
    let counter =
        [index as u32, (index >> 32) as u32 | u32::from(stream) << 16, step as u32, (step >> 32) as u32];
    philox(counter, [seed as u32, (seed >> 32) as u32])
}

/// Four numbers uniform in the open interval (0, 1).
pub(crate) fn uniform(seed: u64, stream: u16, step: u64, index: u64) -> [f64; 4] {
    words(seed, stream, step, index).map(|word| (f64::from(word) + 0.5) / 4_294_967_296.0)
}

/// Four standard normal numbers.
pub(crate) fn normal(seed: u64, stream: u16, step: u64, index: u64) -> [f64; 4] {
    normal_in(seed, stream, step, index)
}

/// The same numbers, computed in a precision of choice.
#[inline]
pub(crate) fn normal_in<R: Real>(seed: u64, stream: u16, step: u64, index: u64) -> [R; 4] {
    let u = uniform(seed, stream, step, index).map(R::of);
    let ([a, b], [c, d]) = (box_muller(u[0], u[1]), box_muller(u[2], u[3]));
    [a, b, c, d]
}

/// Two standard normal numbers from two uniform ones.
#[inline(always)]
pub(crate) fn box_muller<S: Scalar>(radial: S, angular: S) -> [S; 2] {
    let (sin, cos) = (S::of(2.0) * angular).sin_cos_pi();
    let radius = (S::of(-2.0) * radial.ln()).sqrt().named("radius");
    [radius * cos, radius * sin]
}

fn philox(mut c: [u32; 4], mut key: [u32; 2]) -> [u32; 4] {
    for _ in 0..10 {
        let a = 0xD251_1F53 * u64::from(c[0]);
        let b = 0xCD9E_8D57 * u64::from(c[2]);
        c = [(b >> 32) as u32 ^ c[1] ^ key[0], b as u32, (a >> 32) as u32 ^ c[3] ^ key[1], a as u32];
        key = [key[0].wrapping_add(0x9E37_79B9), key[1].wrapping_add(0xBB67_AE85)];
    }
    c
}

/// Two normal numbers by the polar method, for the generators that have a sequence.
fn polar_pair(mut uniform: impl FnMut() -> f64) -> [f64; 2] {
    loop {
        let (a, b) = (2.0 * uniform() - 1.0, 2.0 * uniform() - 1.0);
        let square = a * a + b * b;
        if square < 1.0 && square > 0.0 {
            let scale = (-2.0 * square.ln() / square).sqrt();
            return [a * scale, b * scale];
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::testing::seeded(64))]

        #[test]
        fn philox_agrees_with_an_independent_implementation(counter: [u32; 4], key: [u32; 2]) {
            prop_assert_eq!(super::philox(counter, key), rand_philox::philox4x32_10(counter, key));
        }
    }

    #[test]
    fn normal_numbers_have_the_moments_of_a_gaussian() {
        let values: Vec<f64> = (0..50_000).flat_map(|i| super::normal(7, 1, 3, i)).collect();
        let moment = |n| values.iter().map(|x| x.powi(n)).sum::<f64>() / values.len() as f64;
        assert!(moment(1).abs() < 0.01 && (moment(2) - 1.0).abs() < 0.015 && (moment(4) - 3.0).abs() < 0.1);
    }
}
