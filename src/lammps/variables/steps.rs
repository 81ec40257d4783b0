//! The functions of the step: ramps, and sequences of steps for outputs.

use crate::base::scalar::Scalar;
use crate::lammps::Clock;

/// What a sequence gives after its end.
const NEVER: f64 = i64::MAX as f64;

/// How many arguments a function of [`smooth`] takes.
pub(super) fn smooth_arguments(name: &str) -> Option<usize> {
    match name {
        "ramp" | "vdisplace" => Some(2),
        "swiggle" | "cwiggle" | "ternary" => Some(3),
        "sign" => Some(1),
        _ => None,
    }
}

/// The functions that have a value for any numbers. Arguments that one does not take are 0.
pub(super) fn smooth<S: Scalar>(name: &str, [a, b, c]: [S; 3], step: S, dt: f64, clock: &Clock) -> S {
    let steps = step - S::of(clock.begin as f64);
    let length = S::of(clock.end.saturating_sub(clock.begin).max(1) as f64);
    let wave = || (S::of(2.0 * dt) * steps / c).sin_cos_pi();
    match name {
        "ramp" => a + (b - a) * (steps / length).max(S::zero()).min(S::one()),
        "vdisplace" => a + b * steps * S::of(dt),
        "swiggle" => a + b * wave().0,
        "cwiggle" => a + b * (S::one() - wave().1),
        "sign" => S::select(a.below(S::zero()), -S::one(), S::one()),
        _ => S::select(a.equals(S::zero()), c, b),
    }
}

pub(super) const SEQUENCES: [&str; 6] = ["stagger", "logfreq", "logfreq2", "logfreq3", "stride", "stride2"];

/// The first step of a sequence after `step`, unless the arguments make no sequence.
pub(super) fn next_step(name: &str, arguments: &[f64], step: f64) -> Option<f64> {
    let arguments: Vec<f64> = arguments.iter().map(|argument| argument.trunc()).collect();
    if !arguments.iter().all(|argument| (0.0..NEVER).contains(argument)) {
        return None;
    }
    let after = |first: f64, stride: f64| first + (((step - first) / stride).floor() + 1.0).max(0.0) * stride;
    let decade = |first: f64, base: f64| {
        std::iter::successors(Some(first), |low| Some(low * base)).find(|low| step < low * base)
    };
    let until = |next: f64, last: f64| if next > last { NEVER } else { next };
    match (name, &arguments[..]) {
        ("stagger", &[long, short]) if short > 0.0 && long > short => {
            Some(after(0.0, long).min(after(short, long)))
        }
        ("logfreq", &[first, count, base]) if first > 0.0 && count > 0.0 && count < base => {
            let low = decade(first, base)?;
            Some(Some(after(low, low)).filter(|next| *next <= count * low).unwrap_or(low * base))
        }
        ("logfreq2", &[first, count, base]) if first > 0.0 && count > 0.0 && base > 1.0 => {
            let low = decade(first, base)?;
            Some(after(low, low * (base - 1.0) / count).ceil())
        }
        ("logfreq3", &[first, count, last]) if first > 0.0 && count > 1.0 && last - first + 1.0 >= count => {
            let ratio = (last / first).powf(1.0 / (count - 1.0));
            let passed = if step < first { 0.0 } else { ((step / first).ln() / ratio.ln()).floor() };
            let near = (0..4).map(|more| (first * ratio.powf(passed + f64::from(more)) - 1e-9).ceil());
            let next = near.filter(|next| *next > step).fold(f64::INFINITY, f64::min);
            Some(if step >= last {
                NEVER
            } else {
                Some(next).filter(|next| *next <= last).unwrap_or(step + 1.0)
            })
        }
        ("stride", &[first, last, stride]) if stride > 0.0 && first <= last => {
            Some(until(after(first, stride), last))
        }
        ("stride2", &[first, last, stride, from, to, fine])
            if stride > 0.0 && fine > 0.0 && first <= from && from <= to && to <= last =>
        {
            let (coarse, fine) = (after(first, stride), after(from, fine));
            let beyond = first + (((to - first) / stride).floor() + 1.0) * stride;
            Some(match step {
                _ if step >= last => NEVER,
                _ if coarse < from => coarse,
                _ if fine <= to => fine,
                _ => coarse.max(beyond),
            })
        }
        _ => None,
    }
}
