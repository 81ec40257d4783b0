//! The thermo keywords.

use glam::DVec3;

use super::look::{Look, Provider, Values};
use crate::base::error::{Error, Result};
use crate::base::units::Dimension::{self, *};
use crate::formats::text::shortened;
use crate::lammps::Script;

pub(super) struct Keyword {
    pub name: &'static str,
    pub heading: &'static str,
    /// `thermo_modify norm` divides a [`TotalEnergy`] by the number of atoms.
    pub dimension: Dimension,
    pub is_whole: bool,
    value: Value,
}

type Value = fn(&Script, &Look) -> Result<f64>;

const fn real(name: &'static str, heading: &'static str, dimension: Dimension, value: Value) -> Keyword {
    Keyword { name, heading, dimension, is_whole: false, value }
}

const fn whole(name: &'static str, heading: &'static str, value: Value) -> Keyword {
    Keyword { name, heading, dimension: Number, is_whole: true, value }
}

const fn energy(name: &'static str, heading: &'static str, value: Value) -> Keyword {
    real(name, heading, TotalEnergy, value)
}

#[rustfmt::skip]
const KEYWORDS: &[Keyword] = &[
    whole("step", "Step", |script, _| Ok(script.clock.step as f64)),
    whole("elapsed", "Elapsed", |script, _| Ok(script.clock.step as f64 - script.clock.first as f64)),
    whole("elaplong", "Elaplong", |script, _| Ok(script.clock.step as f64 - script.clock.begin as f64)),
    real("dt", "Dt", Time, |script, _| Ok(script.clock.dt)),
    real("time", "Time", Time, |script, _| Ok(script.clock.time())),
    real("cpu", "CPU", Number, |script, look| Ok(seconds(script, look))),
    real("tpcpu", "T/CPU", Number, |script, look| Ok(steps_per_second(script, look) * script.clock.dt)),
    real("spcpu", "S/CPU", Number, |script, look| Ok(steps_per_second(script, look))),
    real("cpuremain", "CPULeft", Number, |script, look| Ok(seconds_left(script, look))),
    whole("part", "Part", |_, _| Ok(0.0)),
    real("timeremain", "TimeoutLeft", Number, |_, _| Ok(0.0)),
    whole("atoms", "Atoms", |_, look| Ok(look.totals.count as f64)),
    real("temp", "Temp", Temperature, |script, look| Ok(temperature(script, look)?.scalar)),
    real("press", "Press", Pressure, |script, look| Ok(pressure(script, look)?.scalar)),
    energy("pe", "PotEng", potential),
    energy("ke", "KinEng", kinetic),
    energy("etotal", "TotEng", total),
    energy("enthalpy", "Enthalpy", enthalpy),
    energy("evdwl", "E_vdwl", pair),
    energy("ecoul", "E_coul", |_, _| Ok(0.0)),
    energy("epair", "E_pair", pair),
    energy("ebond", "E_bond", |_, look| Ok(look.forces()?.bonded[0])),
    energy("eangle", "E_angle", |_, look| Ok(look.forces()?.bonded[1])),
    energy("edihed", "E_dihed", |_, look| Ok(look.forces()?.bonded[2])),
    energy("eimp", "E_impro", |_, look| Ok(look.forces()?.bonded[3])),
    energy("emol", "E_mol", |_, look| Ok(look.forces()?.bonded.iter().sum())),
    energy("elong", "E_long", |_, _| Ok(0.0)),
    energy("etail", "E_tail", |_, look| Ok(look.forces()?.tail_energy)),
    // LAMMPS of 2021 never divides the thermostats' energy by the number of atoms.
    real("ecouple", "Ecouple", Other, |script, look| script.fix_ecouple(look)),
    real("econserve", "Econserve", Other, |script, look| {
        Ok(script.thermo_keyword("etotal", look)? + script.fix_ecouple(look)?)
    }),
    real("vol", "Volume", Volume, |script, look| Ok(script.volume(look))),
    real("density", "Density", MassDensity, density),
    real("lx", "Lx", Length, |_, look| Ok(look.totals.cell.size.x)),
    real("ly", "Ly", Length, |_, look| Ok(look.totals.cell.size.y)),
    real("lz", "Lz", Length, |_, look| Ok(look.totals.cell.size.z)),
    real("xlo", "Xlo", Length, |_, look| Ok(look.totals.cell.origin.x)),
    real("ylo", "Ylo", Length, |_, look| Ok(look.totals.cell.origin.y)),
    real("zlo", "Zlo", Length, |_, look| Ok(look.totals.cell.origin.z)),
    real("xhi", "Xhi", Length, |_, look| Ok(high(look).x)),
    real("yhi", "Yhi", Length, |_, look| Ok(high(look).y)),
    real("zhi", "Zhi", Length, |_, look| Ok(high(look).z)),
    real("xy", "Xy", Length, |_, look| Ok(look.totals.cell.tilt.x)),
    real("xz", "Xz", Length, |_, look| Ok(look.totals.cell.tilt.y)),
    real("yz", "Yz", Length, |_, look| Ok(look.totals.cell.tilt.z)),
    real("xlat", "Xlat", Length, |script, _| Ok(script.world.spacings.x)),
    real("ylat", "Ylat", Length, |script, _| Ok(script.world.spacings.y)),
    real("zlat", "Zlat", Length, |script, _| Ok(script.world.spacings.z)),
    real("cella", "Cella", Length, |_, look| Ok(edge(look, 0).length())),
    real("cellb", "Cellb", Length, |_, look| Ok(edge(look, 1).length())),
    real("cellc", "Cellc", Length, |_, look| Ok(edge(look, 2).length())),
    real("cellalpha", "CellAlpha", Number, |_, look| Ok(angle(look, 1, 2))),
    real("cellbeta", "CellBeta", Number, |_, look| Ok(angle(look, 0, 2))),
    real("cellgamma", "CellGamma", Number, |_, look| Ok(angle(look, 0, 1))),
    whole("bonds", "Bonds", |script, _| Ok(script.world.system.topology.bonds.len() as f64)),
    whole("angles", "Angles", |script, _| Ok(script.world.system.topology.angles.len() as f64)),
    whole("dihedrals", "Diheds", |script, _| Ok(script.world.system.topology.dihedrals.len() as f64)),
    whole("impropers", "Impros", |script, _| Ok(script.world.system.topology.impropers.len() as f64)),
    real("pxx", "Pxx", Pressure, |script, look| Ok(pressure(script, look)?.vector[0])),
    real("pyy", "Pyy", Pressure, |script, look| Ok(pressure(script, look)?.vector[1])),
    real("pzz", "Pzz", Pressure, |script, look| Ok(pressure(script, look)?.vector[2])),
    real("pxy", "Pxy", Pressure, |script, look| Ok(pressure(script, look)?.vector[3])),
    real("pxz", "Pxz", Pressure, |script, look| Ok(pressure(script, look)?.vector[4])),
    real("pyz", "Pyz", Pressure, |script, look| Ok(pressure(script, look)?.vector[5])),
    real("fmax", "Fmax", Force, |_, look| Ok(look.totals.max_force)),
    real("fnorm", "Fnorm", Force, |_, look| Ok(look.totals.force_squared.sqrt())),
    // The engine does not count its lists, and builds none too late.
    whole("nbuild", "Nbuild", |_, _| Ok(0.0)),
    whole("ndanger", "Ndanger", |_, _| Ok(0.0)),
];

pub(super) fn keyword(name: &str) -> Option<&'static Keyword> {
    KEYWORDS.iter().find(|keyword| keyword.name == name)
}

pub(crate) fn is_thermo_keyword(name: &str) -> bool {
    keyword(name).is_some()
}

impl Script {
    /// As thermo prints it, so energies may be per atom.
    pub fn thermo_keyword(&self, name: &str, look: &Look) -> Result<f64> {
        let unknown = || Error::input(format!("`{}` is no thermo keyword", shortened(name)));
        let keyword = keyword(name).ok_or_else(unknown)?;
        let value = (keyword.value)(self, look)?;
        Ok(if keyword.dimension == TotalEnergy { self.normalized(value, look) } else { value })
    }

    /// An area in two dimensions.
    pub fn volume(&self, look: &Look) -> f64 {
        look.totals.cell.size.to_array().iter().take(self.world.dimension).product()
    }
}

fn temperature(script: &Script, look: &Look) -> Result<Values> {
    script.computes.temperature(&script.outputs.thermo.temperature)?;
    script.values_of(look, Provider::Compute(&script.outputs.thermo.temperature))
}

fn pressure(script: &Script, look: &Look) -> Result<Values> {
    script.computes.pressure(&script.outputs.thermo.pressure)?;
    script.values_of(look, Provider::Compute(&script.outputs.thermo.pressure))
}

fn potential(script: &Script, look: &Look) -> Result<f64> {
    Ok(script.values_of(look, Provider::Compute("thermo_pe"))?.scalar)
}

fn pair(_: &Script, look: &Look) -> Result<f64> {
    look.forces().map(|totals| totals.pair + totals.tail_energy)
}

fn kinetic(script: &Script, look: &Look) -> Result<f64> {
    let freedoms = script.computes.temperature(&script.outputs.thermo.temperature)?.dof(script, look)?;
    Ok(0.5 * freedoms * script.world.system.units.boltz() * temperature(script, look)?.scalar)
}

fn total(script: &Script, look: &Look) -> Result<f64> {
    Ok(potential(script, look)? + kinetic(script, look)?)
}

fn enthalpy(script: &Script, look: &Look) -> Result<f64> {
    let work = pressure(script, look)?.scalar * script.volume(look) / script.world.system.units.nktv2p();
    Ok(total(script, look)? + work)
}

fn density(script: &Script, look: &Look) -> Result<f64> {
    let system = &script.world.system;
    let system = if system.particles.len() == look.totals.count { system } else { &look.atoms()?.system };
    let mass: f64 = system.particles.iter().map(|atom| system.mass(atom)).sum();
    Ok(system.units.mv2d() * mass / script.volume(look))
}

fn seconds(script: &Script, look: &Look) -> f64 {
    if script.clock.step == script.clock.first { 0.0 } else { look.totals.seconds }
}

/// Since the row before.
fn steps_per_second(script: &Script, look: &Look) -> f64 {
    let (step, then) = script.outputs.latest_row;
    let passed = seconds(script, look) - then;
    if passed > 0.0 { script.clock.step.saturating_sub(step) as f64 / passed } else { 0.0 }
}

fn seconds_left(script: &Script, look: &Look) -> f64 {
    let clock = &script.clock;
    let (done, left) = (clock.step.saturating_sub(clock.first), clock.last.saturating_sub(clock.step));
    seconds(script, look) * left as f64 / done.max(1) as f64
}

fn high(look: &Look) -> DVec3 {
    look.totals.cell.origin + look.totals.cell.size
}

fn edge(look: &Look, axis: usize) -> DVec3 {
    look.totals.cell.along_edges(DVec3::AXES[axis])
}

/// Between two edges, in degrees.
fn angle(look: &Look, first: usize, second: usize) -> f64 {
    edge(look, first).normalize().dot(edge(look, second).normalize()).acos().to_degrees()
}
