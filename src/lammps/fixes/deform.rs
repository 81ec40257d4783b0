//! `fix deform`: a box whose shape is prescribed.

use std::array::from_fn;
use std::f64::consts::PI;

use serde::{Deserialize, Serialize};

use super::act::{Act, Fix, Role, Step};
use super::barostat::{COMPONENTS, EDGES};
use super::formulas::{of, only, rounded};
use crate::base::cell::Cell;
use crate::base::error::{Error, Result};
use crate::base::scalar::Scalar;
use crate::lammps::{Script, Value, Words};
use crate::laws::geometry::Prism;
use crate::laws::print::{Condition, Expr};
use crate::particles::routine::Trace;

/// The axis along which each component of the box is measured.
const ALONG: [usize; 6] = [0, 1, 2, 0, 0, 1];

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Deform {
    every: u64,
    /// In the order of [`COMPONENTS`].
    changes: [Option<Change>; 6],
    pub remap: Remap,
    flips: bool,
    /// The box when the fix was defined, and the one that this run's changes start from.
    defined: Cell,
    start: Cell,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) enum Remap {
    Positions,
    Velocities,
    None,
}

/// Pairs are for the low and the high side. A tilt is a high side, whose low one is 0.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
enum Change {
    Final([f64; 2]),
    Delta([f64; 2]),
    Scale(f64),
    Velocity(f64),
    EngineeringRate(f64),
    TrueRate(f64),
    Wiggle { amplitude: f64, period: f64 },
    Variable { change: Value, rate: Value },
    Volume,
}

fn sides(cell: Cell, part: usize) -> [f64; 2] {
    if part < 3 {
        [cell.origin[part], cell.origin[part] + cell.size[part]]
    } else {
        [0.0, cell.tilt[part - 3]]
    }
}

/// How the sides share a growth.
fn shares(part: usize) -> [f64; 2] {
    if part < 3 { [-0.5, 0.5] } else { [0.0, 1.0] }
}

impl Change {
    fn read(words: &mut Words, part: usize, unit: f64) -> Result<Self> {
        let styles = ["final", "delta", "vel", "erate", "trate", "wiggle", "variable", "scale", "volume"];
        let pair = |words: &mut Words| -> Result<[f64; 2]> {
            Ok([if part < 3 { words.real("a length")? * unit } else { 0.0 }, words.real("a length")? * unit])
        };
        Ok(match words.choice("the style", &styles[..if part < 3 { 9 } else { 7 }])? {
            "final" => Self::Final(pair(words)?),
            "delta" => Self::Delta(pair(words)?),
            "vel" => Self::Velocity(words.real("the velocity")? * unit),
            "erate" => Self::EngineeringRate(words.real("the rate")?),
            "trate" => Self::TrueRate(words.real("the rate")?),
            "wiggle" => Self::Wiggle {
                amplitude: words.real("the amplitude")? * unit,
                period: words.positive("the period")?,
            },
            "variable" => {
                Self::Variable { change: words.value("the change")?, rate: words.value("the rate")? }
            }
            "scale" => Self::Scale(words.positive("the factor")?),
            _ => Self::Volume,
        })
    }

    /// How far the sides go in a run of this duration, if they go evenly.
    fn ways(&self, start: Cell, part: usize, duration: f64) -> Option<[f64; 2]> {
        let ([low, high], length) = (sides(start, part), start.size[EDGES[part]]);
        let growth = match *self {
            Self::Final(end) => return Some([end[0] - low, end[1] - high]),
            Self::Delta(ways) => return Some(ways),
            Self::Scale(factor) => (factor - 1.0) * length,
            Self::Velocity(velocity) => velocity * duration,
            Self::EngineeringRate(rate) => rate * duration * length,
            _ => return None,
        };
        Some(shares(part).map(|share| share * growth))
    }
}

fn duration(script: &Script, dt: f64) -> f64 {
    script.clock.end.saturating_sub(script.clock.begin) as f64 * dt
}

impl Deform {
    pub fn read(script: &mut Script, words: &mut Words, _: &mut Fix) -> Result<Self> {
        let (world, every) = (&script.world, words.count("the interval")?);
        let (unit, start) = (world.length_units(words), world.system.cell());
        let changes = Default::default();
        let mut all = Self { every, changes, remap: Remap::Positions, flips: true, defined: start, start };
        while let Some(keyword) = words.optional() {
            match (keyword, COMPONENTS.iter().position(|name| *name == keyword)) {
                (_, Some(part)) => {
                    let shrinks = world.boundary.sides[EDGES[part]].iter().any(|side| side.shrinks());
                    words
                        .require(!shrinks, format_args!("`{keyword}` cannot change where the box shrinks"))?;
                    let why = format_args!("`{keyword}` needs a triclinic box");
                    words.require(part < 3 || world.boundary.is_triclinic, why)?;
                    all.changes[part] = Some(Change::read(words, part, unit[ALONG[part]])?);
                }
                ("remap", _) => {
                    all.remap = match words.choice(keyword, &["x", "v", "none"])? {
                        "x" => Remap::Positions,
                        "v" => Remap::Velocities,
                        _ => Remap::None,
                    }
                }
                ("flip", _) => all.flips = words.flag(keyword)?,
                ("units", _) => drop(words.choice("the units", &["box", "lattice"])?),
                _ => return Err(words.unsupported(keyword)),
            }
        }
        let is_led = all.changes[..3].iter().flatten().any(|change| *change != Change::Volume);
        words.require(is_led || all.keepers().count() == 0, "`volume` needs another side that changes")?;
        Ok(all)
    }

    pub fn changes(&self, part: usize) -> bool {
        self.changes[part].is_some()
    }

    /// The axes that keep the volume.
    fn keepers(&self) -> impl Iterator<Item = usize> {
        (0..3).filter(|&axis| self.changes[axis] == Some(Change::Volume))
    }

    /// Whether it goes on when the window takes a run past its end. A length that shrinks must not.
    fn goes_on(&self, part: usize) -> bool {
        matches!(
            (&self.changes[part], part),
            (Some(Change::Wiggle { .. } | Change::Variable { .. }), _)
                | (Some(Change::Velocity(_) | Change::EngineeringRate(_)), 3..)
        )
    }

    /// How fast the box changes, as LAMMPS has it: by the last change, and not where it keeps the volume.
    pub fn rates(&self, script: &Script, trace: &Trace, fix: &Fix) -> Prism<Expr> {
        let duration = duration(script, trace.given.dt);
        let has_ended = script.traced_step(trace).above(of(script.clock.end as f64));
        let rates: [[Expr; 2]; 6] = from_fn(|part| {
            let Some(change) = self.changes[part].as_ref().filter(|change| **change != Change::Volume) else {
                return [of(0.0); 2];
            };
            let rates = match change.ways(self.start, part, duration) {
                Some(ways) => ways.map(|way| of(if duration > 0.0 { way / duration } else { 0.0 })),
                None => shares(part).map(|share| of(share) * trace.register(&rate_name(fix, part), 0.0)),
            };
            only(Condition::of(self.goes_on(part)) | !has_ended, rates)
        });
        prism(rates)
    }

    /// Where the sides of a component are to be now, and how fast it grows unless it does so evenly.
    fn target(
        &self,
        step: &mut Step,
        part: usize,
        present: Expr,
    ) -> Result<Option<([Expr; 2], Option<Expr>)>> {
        let Some(change) = &self.changes[part] else { return Ok(None) };
        let (start, duration) = (sides(self.start, part), duration(step.script, step.trace.given.dt));
        let elapsed = (step.number() - of(step.script.clock.begin as f64)) * step.dt();
        let time = if self.goes_on(part) { elapsed } else { elapsed.min(of(duration)) };
        let (growth, rate) = match (change, change.ways(self.start, part, duration)) {
            (_, Some(ways)) => {
                let share = if duration > 0.0 { time / of(duration) } else { of(0.0) };
                return Ok(Some(([0, 1].map(|side| of(start[side]) + share * of(ways[side])), None)));
            }
            (&Change::TrueRate(rate), _) => {
                (of(start[1] - start[0]) * ((of(rate) * time).exp() - of(1.0)), of(rate) * present)
            }
            (&Change::Wiggle { amplitude, period }, _) => {
                let (sine, cosine) = (time * of(2.0 / period)).sin_cos_pi();
                (of(amplitude) * sine, of(2.0 * PI / period * amplitude) * cosine)
            }
            (Change::Variable { change, rate }, _) => (step.common(change)?, step.common(rate)?),
            _ => return Ok(None),
        };
        Ok(Some(([0, 1].map(|side| of(start[side]) + of(shares(part)[side]) * growth), Some(rate))))
    }
}

fn rate_name(fix: &Fix, part: usize) -> String {
    fix.register(&format!("rate {part}"))
}

fn prism(sides: [[Expr; 2]; 6]) -> Prism<Expr> {
    Prism {
        origin: from_fn(|axis| sides[axis][0]).into(),
        size: from_fn(|axis| sides[axis][1] - sides[axis][0]).into(),
        tilt: from_fn(|k| sides[3 + k][1]).into(),
    }
}

impl Act for Deform {
    fn role(&self) -> Role {
        Role::Other
    }

    fn begin(&mut self, script: &mut Script, fix: &Fix) -> Result<()> {
        let is_continued = script.clock.first != script.clock.begin;
        self.start = if is_continued { self.defined } else { script.world.system.cell() };
        for (part, change) in self.changes.iter().enumerate() {
            script.registers.remove(&rate_name(fix, part));
            let ways = change
                .as_ref()
                .and_then(|change| change.ways(self.start, part, duration(script, script.clock.dt)));
            if part < 3 && ways.is_some_and(|[low, high]| self.start.size[part] + high - low <= 0.0) {
                return Err(Error::input(format!(
                    "the box would have no length left along {}",
                    COMPONENTS[part]
                )));
            }
            if part >= 3 && matches!(change, Some(Change::TrueRate(_))) && self.start.tilt[part - 3] == 0.0 {
                return Err(Error::input("`trate` cannot make a tilt grow from 0"));
            }
        }
        Ok(())
    }

    fn end_of_step(&self, step: &mut Step) -> Result<()> {
        let (due, old) = (step.is_due(self.every), step.trace.cell());
        let (mut origin, old_size) = (old.origin.to_array(), old.size.to_array());
        let (mut size, mut tilt) = (old_size, old.tilt.to_array());
        for part in 0..6 {
            if part == 3 {
                let others =
                    (0..3).filter(|axis| self.keepers().all(|keeper| keeper != *axis) && self.changes(*axis));
                let lack = others.fold(of(1.0), |lack, axis| lack * of(self.start.size[axis]) / size[axis]);
                for axis in self.keepers() {
                    size[axis] = of(self.start.size[axis])
                        * if self.keepers().count() == 2 { lack.sqrt() } else { lack };
                    origin[axis] =
                        of(self.start.origin[axis] + 0.5 * self.start.size[axis]) - of(0.5) * size[axis];
                }
            }
            let present = if part < 3 { size[part] } else { tilt[part - 3] };
            let Some(([low, high], rate)) = self.target(step, part, present)? else { continue };
            if part < 3 {
                origin[part] = low;
                size[part] = high - low;
                step.fail_if(due & size[part].at_most(of(0.0)), "the box has no length left");
            } else {
                // Of the tilts that make the same lattice, the nearest to the present one.
                let side = size[ALONG[part]];
                tilt[part - 3] = high + side * rounded(present / old_size[ALONG[part]] - high / side);
            }
            if let Some(rate) = rate {
                let name = rate_name(step.fix, part);
                step.trace.set(&name, Expr::select(due, rate, step.trace.register(&name, 0.0)));
            }
        }
        let new =
            Expr::select(due, Prism { origin: origin.into(), size: size.into(), tilt: tilt.into() }, old);
        step.deform(new, step.inside & Condition::of(self.remap == Remap::Positions));
        if self.flips && step.script.world.boundary.is_triclinic {
            step.trace.flips_beyond = Some(0.5);
        }
        Ok(())
    }
}
