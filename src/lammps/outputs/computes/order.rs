//! Bond-orientational order: Steinhardt's parameters in space, and ψₙ in the plane.

use std::f64::consts::PI;

use glam::{DVec2, DVec3};
use serde::{Deserialize, Serialize};

use super::pairs::{Pairs, for_members};
use crate::base::error::Result;
use crate::lammps::{Group, Look, Script, Values, Words};

/// Beyond it the alternating sums in the 3j symbols lose their digits.
const HIGHEST_DEGREE: usize = 32;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Order {
    is_planar: bool,
    pub cutoff: Option<f64>,
    /// Else all within the cutoff.
    nearest: Option<usize>,
    degrees: Vec<usize>,
    /// Whether the third-order invariants follow, plain and normalised.
    third: [bool; 2],
    /// The degree whose unit vector ends a row.
    vector: Option<usize>,
}

impl Order {
    pub(super) fn read(words: &mut Words, is_planar: bool) -> Result<Self> {
        let (nearest, degrees) = if is_planar { (6, vec![6]) } else { (12, vec![4, 6, 8, 10, 12]) };
        let mut own = Self {
            is_planar,
            cutoff: None,
            nearest: Some(nearest),
            degrees,
            third: [false; 2],
            vector: None,
        };
        let degree = |words: &mut Words| {
            let degree = words.whole::<usize>("the degree")?;
            let why = format_args!("the highest degree is {HIGHEST_DEGREE}");
            words.require(degree <= HIGHEST_DEGREE, why).map(|()| degree)
        };
        while let Some(keyword) = words.optional() {
            match (keyword, is_planar) {
                ("nnn", _) => {
                    own.nearest = if words.take("NULL") { None } else { Some(words.count(keyword)?) }
                }
                ("cutoff", _) => own.cutoff = Some(words.positive(keyword)?),
                ("degree", true) => own.degrees = vec![degree(words)?],
                ("degrees", false) => {
                    own.degrees =
                        (0..words.count::<u8>(keyword)?).map(|_| degree(words)).collect::<Result<_>>()?;
                }
                ("wl" | "wl/hat", false) => own.third[usize::from(keyword != "wl")] = words.flag(keyword)?,
                ("components", false) => own.vector = Some(degree(words)?),
                ("chunksize", false) => _ = words.count::<u32>(keyword)?,
                _ => return Err(words.unsupported(keyword)),
            }
        }
        let is_listed = own.vector.is_none_or(|degree| own.degrees.contains(&degree));
        words.require(is_listed, "the degree of `components` is not among the `degrees`").map(|()| own)
    }

    pub(super) fn components(&self) -> usize {
        self.vector.map_or(0, |degree| 2 * (2 * degree + 1))
    }

    pub(super) fn columns(&self) -> usize {
        let each = 1 + self.third.iter().filter(|has| **has).count();
        if self.is_planar { 2 } else { each * self.degrees.len() + self.components() }
    }

    pub(super) fn values(&self, script: &Script, look: &Look, group: Group) -> Result<Values> {
        let pairs = Pairs::new(script, look, self.cutoff)?;
        let has_third = self.third.contains(&true);
        let symbols: Vec<_> =
            self.degrees.iter().map(|&l| if has_third { symbols(l) } else { Vec::new() }).collect();
        Ok(for_members(&group.members(&look.atoms()?.system), self.columns(), |own, row| {
            let all = pairs.sorted(own);
            let shell = all.get(..self.nearest.unwrap_or(all.len())).unwrap_or_default();
            let directions: Vec<_> = shell.iter().map(|other| other.separation.normalize_or_zero()).collect();
            if directions.is_empty() {
            } else if self.is_planar {
                let phase =
                    |way: &DVec3| DVec2::from_angle(self.degrees[0] as f64 * way.truncate().to_angle());
                (directions.iter().map(phase).sum::<DVec2>() / directions.len() as f64).write_to_slice(row);
            } else {
                row.copy_from_slice(&self.invariants(&directions, &symbols));
            }
        }))
    }

    fn invariants(&self, directions: &[DVec3], symbols: &[Vec<([usize; 3], f64)>]) -> Vec<f64> {
        // Below this q, its direction is rounding.
        const LEAST: f64 = 1e-6;
        let [mut q, mut w, mut normalised, mut vector] = [const { Vec::new() }; 4];
        for (&degree, symbols) in self.degrees.iter().zip(symbols) {
            let means = harmonics(degree, directions);
            let length = means.iter().map(|mean| mean.length_squared()).sum::<f64>().sqrt();
            let second = (4.0 * PI / (2 * degree + 1) as f64).sqrt() * length;
            let scale = if second < LEAST { 0.0 } else { length.recip() };
            let term = |&([a, b, c], symbol): &([usize; 3], f64)| {
                symbol * means[a].rotate(means[b]).rotate(means[c]).x
            };
            let third: f64 = symbols.iter().map(term).sum();
            q.push(second);
            w.extend(self.third[0].then_some(third));
            normalised.extend(self.third[1].then_some(third * scale.powi(3)));
            if self.vector == Some(degree) {
                vector = means.iter().flat_map(|mean| (mean * scale).to_array()).collect();
            }
        }
        [q, w, normalised, vector].concat()
    }
}

fn factorial(n: i32) -> f64 {
    (1..=n).map(f64::from).product()
}

/// The mean of each spherical harmonic of degree `l` as a complex number, for m from −l to l.
fn harmonics(l: usize, directions: &[DVec3]) -> Vec<DVec2> {
    let mut sums = vec![DVec2::ZERO; 2 * l + 1];
    for way in directions {
        // Pₘᵐ e^(imφ), from which the recurrence in the degree goes up.
        let mut start = DVec2::X;
        for m in 0..=l {
            let raised = (m + 1..=l).fold([0.0, 1.0], |[before, last], n| {
                [last, ((2 * n - 1) as f64 * way.z * last - (n + m - 1) as f64 * before) / (n - m) as f64]
            });
            sums[l + m] += raised[1] * start;
            start = -((2 * m + 1) as f64) * start.rotate(way.truncate());
        }
    }
    for m in 0..=l {
        let square = (2 * l + 1) as f64 / (4.0 * PI) * factorial((l - m) as i32) / factorial((l + m) as i32);
        sums[l + m] *= square.sqrt() / directions.len() as f64;
        if m > 0 {
            sums[l - m] = sums[l + m] * DVec2::new(1.0, -1.0) * (-1f64).powi(m as i32);
        }
    }
    sums
}

/// Wigner's 3j symbols of three degrees `l` by Racah's formula, each with its orders counted from −l.
fn symbols(l: usize) -> Vec<([usize; 3], f64)> {
    let l = l as i32;
    let orders =
        (-l..=l).flat_map(|a| (-l..=l).map(move |b| [a, b, -a - b])).filter(|orders| orders[2].abs() <= l);
    let symbol = |orders @ [a, b, c]: [i32; 3]| {
        let term = |k: i32| {
            let parts = [k, l - k, l - a - k, l + b - k, a + k, k - b];
            let sign = (-1f64).powi(k + c);
            if parts.iter().all(|&n| n >= 0) {
                sign / parts.map(factorial).iter().product::<f64>()
            } else {
                0.0
            }
        };
        let roots: f64 = orders.iter().map(|m| (factorial(l + m) * factorial(l - m)).sqrt()).product();
        let symbol =
            (factorial(l).powi(3) / factorial(3 * l + 1)).sqrt() * roots * (0..=l).map(term).sum::<f64>();
        (orders.map(|m| (m + l) as usize), symbol)
    };
    orders.map(symbol).collect()
}
