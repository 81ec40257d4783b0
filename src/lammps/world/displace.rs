//! The command `displace_atoms`.

use glam::{DQuat, DVec3};

use super::wording::{axis, skip_units};
use crate::base::error::Result;
use crate::base::random::park_miller::ParkMiller;
use crate::lammps::{Script, Words};

/// A vector along one axis, whose length goes from one value to another between two coordinates.
pub(super) struct Ramp {
    pub axis: usize,
    values: [f64; 2],
    along: usize,
    ends: [f64; 2],
}

impl Ramp {
    /// `names` are those of the vector's axes.
    pub fn read(words: &mut Words, names: [&'static str; 3], units: DVec3) -> Result<Self> {
        let mut stretch = |names, what| -> Result<(usize, [f64; 2])> {
            let axis = axis(words, names)?;
            Ok((axis, [words.real(what)? * units[axis], words.real(what)? * units[axis]]))
        };
        let ((axis, values), (along, ends)) =
            (stretch(names, "a value")?, stretch(["x", "y", "z"], "a bound")?);
        Ok(Self { axis, values, along, ends })
    }

    pub fn at(&self, place: DVec3) -> f64 {
        let share = (place[self.along] - self.ends[0]) / (self.ends[1] - self.ends[0]);
        self.values[0] + share.clamp(0.0, 1.0) * (self.values[1] - self.values[0])
    }
}

impl Script {
    pub(super) fn displace_atoms(&mut self, words: &mut Words) -> Result<()> {
        self.world.require_box(words)?;
        let (members, units) = (self.world.members(self.world.group(words)?), self.world.length_units(words));
        let places = self.world.places().into_iter();
        let shifts: Vec<DVec3> = match words.choice("the style", &["move", "ramp", "random", "rotate"])? {
            "move" => {
                // A variable sees the shifts along the axes before its own.
                for axis in 0..3 {
                    let shifts =
                        words.value("a shift").and_then(|value| self.for_each_atom(words, &value))?;
                    for index in (0..members.len()).filter(|&index| members[index]) {
                        let (mut place, image) = self.world.wrapped(index);
                        place[axis] += units[axis] * shifts[index];
                        self.world.put(index, place, image);
                    }
                }
                vec![DVec3::ZERO; members.len()]
            }
            "ramp" => {
                let ramp = Ramp::read(words, ["x", "y", "z"], units)?;
                places.map(|place| DVec3::AXES[ramp.axis] * ramp.at(place)).collect()
            }
            "random" => {
                let (most, seed) = (words.vector("a shift")? * units, words.seed()?);
                let shift = |mut random: ParkMiller| {
                    most * 2.0 * DVec3::from([(); 3].map(|()| random.uniform() - 0.5))
                };
                places.map(|place| shift(ParkMiller::at(seed, place))).collect()
            }
            _ => {
                let (point, axis) =
                    (words.vector("the point")? * units, words.vector("the axis")?.try_normalize());
                let axis = axis.ok_or_else(|| words.error("the axis must not be 0"))?;
                let rotation = DQuat::from_axis_angle(axis, words.real("the angle")?.to_radians());
                let arms = self.world.system.particles.iter().map(|atom| atom.position - point);
                arms.map(|arm| rotation * arm - arm).collect()
            }
        };
        while words.take("units") {
            skip_units(words)?;
        }
        for (index, (shift, is_member)) in shifts.into_iter().zip(members).enumerate() {
            let (place, image) = self.world.wrapped(index);
            self.world.put_wrapped(index, if is_member { place + shift } else { place }, image);
        }
        self.world.shrink_wrap();
        self.say("Displacing atoms ...\n");
        self.world.validate(words)
    }
}
