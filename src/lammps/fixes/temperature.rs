//! `compute temp` and its variants, which take a bias from the velocities. Thermostats leave that bias alone.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::formulas::{along, of, ones, only, ratio, weighted_mean};
use crate::base::error::Result;
use crate::base::scalar::{Scalar, Value as _};
use crate::base::vector::Vector;
use crate::lammps::{Array, Group, Look, Script, Shape, Style, Values, Words};
use crate::laws::dynamics::sums::{self, Symmetric, outer};
use crate::laws::print::{Condition, Expr};
use crate::particles::routine::Trace;
use crate::system::System;

/// Each bin is a few sums over all atoms.
const MOST_BINS: usize = 400;

type Read = fn(&mut Script, &mut Words, Group) -> Result<Temperature>;
pub(crate) const TEMPERATURES: &[Style<Read>] = &[
    Style::new("temp", "", |_, _, group| Ok(Temperature::of_group(group))),
    Style::new("temp/com", "", |_, _, group| Ok(Temperature::new(group, Bias::Drift))),
    Style::new("temp/deform", "", |_, _, group| Ok(Temperature::streaming(group))),
    Style::new("temp/partial", "", |_, words, group| {
        Ok(Temperature::new(group, Bias::Partial(axes(words)?)))
    }),
    Style::new("temp/profile", "up to 400 bins; out", Temperature::profile),
    Style::new("temp/ramp", "units", Temperature::ramp),
    Style::new("temp/region", "", |script, words, group| {
        Ok(Temperature::new(group, Bias::Region(script.world.region(words)?.0.into())))
    }),
];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Temperature {
    pub group: Group,
    /// The degrees of freedom to leave out, if not one for each dimension.
    pub extra_dof: Option<f64>,
    /// Whether atoms that come or go during a run change the degrees of freedom.
    pub is_dynamic: bool,
    bias: Bias,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Bias {
    None,
    /// The motion of the centre of mass.
    Drift,
    /// The flow of a box under `fix deform`.
    Streaming,
    /// All motion but that along these axes.
    Partial([bool; 3]),
    /// All motion outside.
    Region(String),
    /// A velocity along one axis that changes evenly between two places on another.
    Ramp {
        along: usize,
        speeds: [f64; 2],
        across: usize,
        places: [f64; 2],
    },
    /// The mean velocity of each bin, along these axes.
    Profile {
        axes: [bool; 3],
        bins: [usize; 3],
        gives_bins: bool,
    },
}

/// The velocity of an atom, taken apart.
#[derive(Clone, Copy)]
pub(super) struct Thermal {
    /// Whether the atom adds to the temperature.
    pub counts: Condition,
    pub velocity: Vector<Expr>,
    pub bias: Vector<Expr>,
    /// 1 along the axes where it has thermal motion.
    pub axes: Vector<Expr>,
    pub dof: Expr,
}

/// Three flags.
pub(super) fn axes(words: &mut Words) -> Result<[bool; 3]> {
    Ok([words.flag("the flag of x")?, words.flag("the flag of y")?, words.flag("the flag of z")?])
}

/// `x`, `y` or `z`, as far as the dimensions go.
pub(super) fn axis(script: &Script, words: &mut Words) -> Result<usize> {
    among(words, "the axis", &["x", "y", "z"][..script.world.dimension])
}

/// The place of the next word among the choices.
pub(super) fn among(words: &mut Words, what: &str, choices: &[&'static str]) -> Result<usize> {
    let word = words.choice(what, choices)?;
    Ok(choices.iter().position(|choice| *choice == word).unwrap_or(0))
}

impl Thermal {
    /// Σ m v², as an energy.
    pub fn twice_kinetic(&self, trace: &Trace, due: Condition) -> Expr {
        trace.sum_if(due, only(self.counts, trace.mass * self.velocity.length_squared()))
    }

    /// Σ m v ⊗ v.
    pub fn flux(&self, trace: &Trace) -> Symmetric<Expr> {
        outer(self.velocity * trace.mass, self.velocity).map(|part| trace.sum(only(self.counts, part)))
    }

    /// The temperature times Boltzmann's constant.
    pub fn kt(&self, trace: &Trace, due: Condition) -> Expr {
        ratio(self.twice_kinetic(trace, due), self.dof)
    }
}

impl Temperature {
    fn new(group: Group, bias: Bias) -> Self {
        Self { group, extra_dof: None, is_dynamic: false, bias }
    }

    pub fn of_group(group: Group) -> Self {
        Self::new(group, Bias::None)
    }

    pub(super) fn streaming(group: Group) -> Self {
        Self::new(group, Bias::Streaming)
    }

    fn ramp(script: &mut Script, words: &mut Words, group: Group) -> Result<Self> {
        let unit = script.world.length_units(words);
        let along = among(words, "the component", &["vx", "vy", "vz"])?;
        let speeds = [words.real("a velocity")?, words.real("a velocity")?].map(|speed| speed * unit[along]);
        let across = among(words, "the axis", &["x", "y", "z"])?;
        let places = [words.real("a coordinate")?, words.real("a coordinate")?].map(|at| at * unit[across]);
        words.require(places[0] != places[1], "the two coordinates must differ")?;
        if words.take("units") {
            words.choice("the units", &["box", "lattice"])?;
        }
        Ok(Self::new(group, Bias::Ramp { along, speeds, across, places }))
    }

    fn profile(_: &mut Script, words: &mut Words, group: Group) -> Result<Self> {
        let (axes, mut bins) = (axes(words)?, [1; 3]);
        for letter in words.choice("the binning", &["x", "y", "z", "xy", "yz", "xz", "xyz"])?.bytes() {
            bins[usize::from(letter - b'x')] = words.count::<u16>("the number of bins")?.into();
        }
        let count = bins.iter().fold(1usize, |count, &bins| count.saturating_mul(bins));
        words.require(count <= MOST_BINS, format_args!("there can be up to {MOST_BINS} bins"))?;
        let gives_bins = words.take("out") && words.choice("the output", &["tensor", "bin"])? == "bin";
        Ok(Self::new(group, Bias::Profile { axes, bins, gives_bins }))
    }

    pub fn has_bias(&self) -> bool {
        self.bias != Bias::None
    }

    /// 1 along the axes whose motion counts.
    pub fn counted_axes(&self) -> DVec3 {
        if let Bias::Partial(axes) = self.bias { axes.map(f64::from).into() } else { DVec3::ONE }
    }

    /// Whether its bias jumps where an atom is wrapped into the box.
    pub(super) fn reads_places(&self) -> bool {
        matches!(self.bias, Bias::Streaming | Bias::Region(_) | Bias::Ramp { .. })
    }

    fn binned(&self) -> Option<[usize; 3]> {
        if let Bias::Profile { bins, gives_bins: true, .. } = self.bias { Some(bins) } else { None }
    }

    pub fn shape(&self) -> Shape {
        match self.binned() {
            Some(_) => Shape { scalar: true, array: Some(2), ..Shape::default() },
            None => Shape { scalar: true, vector: Some(6), extensive: vec![true], ..Shape::default() },
        }
    }

    fn extra(&self, script: &Script) -> f64 {
        self.extra_dof.unwrap_or(script.world.dimension as f64)
    }

    /// Of all but a region's, whose atoms come and go.
    fn freedoms(&self, script: &Script, system: &System) -> f64 {
        let dimension = script.world.dimension as f64;
        let at_start = script.count_at_start(self.group).filter(|_| !self.is_dynamic);
        let count = at_start.unwrap_or_else(|| self.group.count(system)) as f64;
        let all = dimension * count - self.extra(script) - script.lost_freedoms(self.group);
        match self.bias {
            Bias::Partial(axes) => all * axes.iter().filter(|is| **is).count() as f64 / dimension,
            Bias::Profile { bins, .. } => all - dimension * bins.iter().product::<usize>() as f64,
            _ => all,
        }
    }

    /// For an atom at `place`. Whatever takes sums is right only when it is `due`.
    pub(super) fn thermal(
        &self,
        script: &Script,
        trace: &mut Trace,
        place: Vector<Expr>,
        due: Condition,
    ) -> Result<Thermal> {
        let (system, cell, velocity) = (trace.given.system, trace.cell(), trace.velocity);
        let mut counts = trace.flag(&self.group.members(system));
        let (mut axes, mut dof) = (ones([true; 3]), of(self.freedoms(script, system)));
        let bias = match self.bias {
            Bias::None => Vector::zeros(),
            Bias::Drift => weighted_mean(trace, due, counts, velocity).0,
            Bias::Streaming => {
                let rates = script.deformation_rates(trace);
                rates.origin + rates.along_edges(cell.in_edges(place - cell.origin))
            }
            Bias::Partial(flags) => {
                axes = ones(flags);
                velocity.times(ones(flags.map(|is| !is)))
            }
            Bias::Region(ref name) => {
                let is_inside = script.traced_inside(name, trace, place)?;
                counts = counts & is_inside;
                axes = only(is_inside, axes);
                let count = trace.sum_if(due, counts.number());
                dof = of(script.world.dimension as f64) * count - of(self.extra(script));
                only(!is_inside, velocity)
            }
            Bias::Ramp { along: axis, speeds, across, places } => {
                let share = (place.to_array()[across] - of(places[0])) / of(places[1] - places[0]);
                along(axis, of(speeds[0]) + share.max(of(0.0)).min(of(1.0)) * of(speeds[1] - speeds[0]))
            }
            Bias::Profile { axes, bins, .. } => {
                let moving = velocity.times(ones(axes));
                let mean = |is_in| only(is_in, weighted_mean(trace, due, counts & is_in, moving).0);
                in_bins(trace, bins).into_iter().fold(Vector::zeros(), |bias, is_in| bias + mean(is_in))
            }
        };
        let velocity = match self.bias {
            Bias::Partial(_) | Bias::Region(_) => velocity.times(axes),
            _ => velocity - bias,
        };
        Ok(Thermal { counts, velocity, bias, axes, dof })
    }

    /// The readings of the flux and the degrees of freedom. Equal computes share them.
    fn readings(&self) -> [String; 7] {
        std::array::from_fn(|part| format!("{self:?} {part}"))
    }

    fn is_of_all(&self) -> bool {
        self.group == Group::ALL && !self.has_bias()
    }

    /// Whether a step should report it, so that a look needs no atoms.
    pub(super) fn is_worth_reporting(&self, velocities_lag: bool) -> bool {
        !matches!(self.bias, Bias::Profile { .. }) && (velocities_lag || !self.is_of_all())
    }

    pub(super) fn report(&self, trace: &Trace, thermal: Thermal) {
        let values = thermal.flux(trace).into_iter().chain([thermal.dof]);
        self.readings().iter().zip(values).for_each(|(name, value)| trace.report(name, value));
    }

    fn on_host(
        &self,
        script: &Script,
        look: &Look,
        formulas: impl FnOnce(&Trace, Thermal) -> Vec<Expr>,
    ) -> Result<Vec<crate::particles::routine::Evaluated>> {
        script.on_host(look, |trace| {
            let thermal = self.thermal(script, trace, trace.position(), Condition::of(true))?;
            Ok(formulas(trace, thermal))
        })
    }

    fn flux_and_dof(&self, script: &Script, look: &Look) -> Result<(Symmetric<f64>, f64)> {
        let reported: Option<Vec<f64>> = self.readings().iter().map(|name| look.reading(name)).collect();
        let numbers = match reported.filter(|_| look.is_in_run) {
            Some(numbers) => numbers,
            None if self.is_of_all() => {
                return Ok((look.totals.flux, self.freedoms(script, &script.world.system)));
            }
            None => {
                let all = |trace: &Trace, one: Thermal| [&one.flux(trace)[..], &[one.dof]].concat();
                self.on_host(script, look, all)?.iter().map(|value| value.at(0)).collect()
            }
        };
        Ok((std::array::from_fn(|part| numbers[part]), numbers[6]))
    }

    pub fn dof(&self, script: &Script, look: &Look) -> Result<f64> {
        match self.bias {
            Bias::Region(_) => Ok(self.flux_and_dof(script, look)?.1),
            _ => Ok(self.freedoms(script, &script.world.system)),
        }
    }

    pub fn values(&self, script: &Script, look: &Look) -> Result<Values> {
        let ((flux, dof), boltz) = (self.flux_and_dof(script, look)?, script.world.system.units.boltz());
        let scalar = if dof > 0.0 { sums::trace(flux) / (dof * boltz) } else { 0.0 };
        let mut values = Values { scalar, vector: flux.into(), ..Values::default() };
        if let Some(bins) = self.binned() {
            let rows = self.on_host(script, look, |trace, all| {
                let row = |is_in| {
                    let counts = all.counts & is_in;
                    let count = trace.sum(counts.number());
                    let dof = of(script.world.dimension as f64) * count - of(self.extra(script));
                    [count, Thermal { counts, dof, ..all }.kt(trace, Condition::of(true)) / of(boltz)]
                };
                in_bins(trace, bins).into_iter().flat_map(row).collect()
            })?;
            values.array = Array::new(2, rows.iter().map(|value| value.at(0)));
        }
        Ok(values)
    }

    /// Of all atoms, without the bias.
    pub fn thermal_velocities(&self, script: &Script, look: &Look) -> Result<Vec<DVec3>> {
        let parts = self.on_host(script, look, |_, thermal| thermal.velocity.to_array().into())?;
        let velocity = |index| DVec3::from_array([0, 1, 2].map(|axis| parts[axis].at(index)));
        Ok((0..look.atoms()?.count()).map(velocity).collect())
    }
}

/// For each bin, with x running fastest, whether the atom is in it.
fn in_bins(trace: &Trace, bins: [usize; 3]) -> Vec<Condition> {
    let fractions = trace.cell().in_edges(trace.position() - trace.cell().origin).to_array();
    let own = (0..3).rev().filter(|&axis| bins[axis] > 1).fold(of(0.0), |bin, axis| {
        let count = bins[axis] as f64;
        bin * of(count) + (fractions[axis] * of(count)).floor().max(of(0.0)).min(of(count - 1.0))
    });
    (0..bins.iter().product::<usize>()).map(|bin| own.equals(of(bin as f64))).collect()
}
