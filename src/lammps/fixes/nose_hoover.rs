//! `fix nvt`, `npt`, `nph` and `nvt/sllod`: Nosé-Hoover chains on the atoms and on the box.

use serde::{Deserialize, Serialize};

use super::act::{Act, Fix, Ramp, Role, Step, extensive};
use super::barostat::{Barostat, pressures};
use super::chain::Chain;
use super::formulas::{of, ratio, total};
use super::piston::{Piston, listed_parts};
use super::temperature::Temperature;
use crate::base::error::{Error, Result};
use crate::base::scalar::Scalar;
use crate::base::units::Units;
use crate::lammps::{Script, Shape, Words};
use crate::laws::print::{Condition, Expr};

/// The links of a chain times its loops, since each is written out in the step.
const MOST_LINKS: usize = 200;
/// A tilt is flipped beyond this share of its side, so that it does not go back and forth at a half.
const FLIPS_BEYOND: f64 = 0.6;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct NoseHoover {
    target: Option<Ramp>,
    pub barostat: Option<Barostat>,
    /// On the atoms, and on the box.
    links: [usize; 2],
    loops: [usize; 2],
    drag: f64,
    has_mtk: bool,
    flips: bool,
    /// For the mass of a barostat without a thermostat.
    mass_temperature: Option<f64>,
    /// Under SLLOD: whether the flow's own velocity is sheared too.
    shears_flow: Option<bool>,
    /// How far the ramp had come when the fix last began a run. The masses of the box go by that temperature.
    first_share: f64,
}

impl NoseHoover {
    pub fn read(script: &mut Script, words: &mut Words, fix: &mut Fix) -> Result<Self> {
        let is_sllod = fix.style == "nvt/sllod";
        let mut all = Self {
            target: None,
            barostat: None,
            links: [if is_sllod { 1 } else { 3 }, 3],
            loops: [1; 2],
            drag: 0.0,
            has_mtk: true,
            flips: true,
            mass_temperature: None,
            shears_flow: is_sllod.then_some(true),
            first_share: 0.0,
        };
        let barostat = Barostat::read(script, words, fix, pressures, |keyword, words| {
            match keyword {
                "temp" => all.target = Some(Ramp::read(words, "a temperature")?),
                "tchain" => all.links[0] = words.count(keyword)?,
                "pchain" => all.links[1] = words.whole(keyword)?,
                "tloop" => all.loops[0] = words.count(keyword)?,
                "ploop" => all.loops[1] = words.count(keyword)?,
                "drag" => all.drag = words.not_negative(keyword)?,
                "mtk" => all.has_mtk = words.flag(keyword)?,
                "flip" => all.flips = words.flag(keyword)?,
                "ptemp" => all.mass_temperature = Some(words.positive(keyword)?),
                "psllod" if is_sllod => all.shears_flow = Some(words.flag(keyword)?),
                _ => return Err(words.unsupported(keyword)),
            }
            Ok(())
        })?;
        all.barostat = (barostat.parts().count() > 0).then_some(barostat);
        let fits = (0..2).all(|k| all.links[k].max(1).saturating_mul(all.loops[k]) <= MOST_LINKS);
        words.require(fits, format_args!("a chain's length times its loops can be up to {MOST_LINKS}"))?;
        let is_warm = all.target.is_none_or(|target| target.start > 0.0 && target.stop > 0.0);
        words.require(is_warm, "the temperatures must be above 0")?;
        let wanted = [("`temp`", fix.style != "nph"), ("a pressure", ["npt", "nph"].contains(&&*fix.style))];
        for ((what, is_wanted), is_given) in
            wanted.into_iter().zip([all.target.is_some(), all.barostat.is_some()])
        {
            let verb = if is_wanted { "needs" } else { "cannot have" };
            words.require(is_wanted == is_given, format_args!("`{}` {verb} {what}", fix.style))?;
        }
        match (&all.barostat, is_sllod) {
            (Some(_), _) => fix.make_pressure(script),
            (None, true) => fix.make_temperature(script, Temperature::streaming(fix.group)),
            (None, false) => fix.make_temperature(script, Temperature::of_group(fix.group)),
        }
        Ok(all)
    }

    /// The thermal energy that it aims at, or without a thermostat that of the first start.
    fn kt(&self, step: &Step) -> Expr {
        self.kt_at(step, step.ramp())
    }

    fn kt_at(&self, step: &Step, share: Expr) -> Expr {
        match self.target {
            Some(target) => target.at(share) * step.boltz(),
            None => step.get("first kt", of(0.0)),
        }
    }

    fn on_atoms(&self, step: &Step, freedoms: Expr) -> Option<Chain> {
        let (period, kt) = (self.target?.period, self.kt(step));
        let mass = |link| if link == 0 { freedoms } else { of(1.0) } * kt * of(period * period);
        let masses = (0..self.links[0]).map(mass).collect();
        Some(Chain { name: "chain", masses, freedoms, kt, loops: self.loops[0], drag: self.drag / period })
    }

    fn piston(&self, step: &Step) -> Option<Piston<'_>> {
        let kt = self.kt_at(step, of(self.first_share));
        let count = step.trace.given.system.particles.len() as f64;
        Some(Piston { barostat: self.barostat.as_ref()?, has_mtk: self.has_mtk, kt, count })
    }

    fn on_box(&self, step: &Step, piston: &Piston) -> Chain {
        let period = piston.barostat.parts().map(|(_, target)| target.period).fold(f64::MAX, f64::min);
        Chain {
            name: "box chain",
            masses: vec![piston.kt * of(period * period); self.links[1]],
            freedoms: of(if piston.barostat.is_isotropic {
                1.0
            } else {
                piston.barostat.parts().count() as f64
            }),
            kt: self.kt(step),
            loops: self.loops[1],
            drag: self.drag / period,
        }
    }

    fn push(&self, step: &mut Step, piston: &Piston, dt: Expr) -> Result<()> {
        let chain = self.on_box(step, piston);
        piston.push(step, dt, of(1.0) - dt * of(chain.drag / chain.loops as f64), step.kept())
    }

    /// It aims at the temperature of the step `number`.
    fn thermostat_box(&self, step: &mut Step, piston: &Piston, dt: Expr, number: Expr) -> Result<()> {
        if self.links[1] > 0 {
            let twice_kinetic = total(piston.twice_kinetic(step));
            Chain { kt: self.kt_at(step, step.script.share_of_run(number)), ..self.on_box(step, piston) }
                .advance(step, dt, twice_kinetic, |step, factor| {
                    piston.slow(step, factor);
                    Ok(())
                })?;
        }
        Ok(())
    }

    /// It goes by the kinetic energy and the freedoms that were kept, and keeps the new ones.
    fn thermostat_atoms(&self, step: &mut Step, dt: Expr) -> Result<()> {
        let [twice_kinetic, freedoms] = step.kept();
        let Some(chain) = self.on_atoms(step, freedoms) else { return Ok(()) };
        let left = chain.advance(step, dt, twice_kinetic, |step, factor| {
            let (thermal, velocity) = (step.thermal(Condition::of(true))?, step.trace.velocity);
            step.scale(thermal, factor);
            if let Some(shears_flow) = self.shears_flow {
                let sheared =
                    step.trace.cell().in_edges(if shears_flow { velocity } else { thermal.velocity });
                let loss = step.script.deformation_rates(step.trace).along_edges(sheared) * (of(0.5) * dt);
                step.set_velocity(step.inside, step.trace.velocity - loss);
            }
            Ok(())
        })?;
        step.keep(&[left, freedoms]);
        Ok(())
    }

    fn note_first_kt(&self, step: &Step, present: Expr) {
        let usual = if step.trace.given.system.units == Units::Lj { 1.0 } else { 300.0 };
        let present = Expr::select(present.above(of(1e-6) * step.boltz()), present, of(usual) * step.boltz());
        let first = self.mass_temperature.map_or(present, |given| of(given) * step.boltz());
        step.set("first kt", Expr::select(self.kt(step).above(of(0.0)), self.kt(step), first));
    }
}

impl Act for NoseHoover {
    fn role(&self) -> Role {
        Role::Ensemble
    }

    fn shape(&self) -> Shape {
        let of_box = |barostat: &Barostat| {
            4 * (listed_parts(barostat) + self.links[1]) + usize::from(barostat.is_deviatoric)
        };
        let length = self.target.map_or(0, |_| 4 * self.links[0]) + self.barostat.as_ref().map_or(0, of_box);
        Shape { extensive: vec![false], ..extensive(true, Some(length)) }
    }

    fn begin(&mut self, script: &mut Script, fix: &Fix) -> Result<()> {
        self.first_share = script.share_of_run(script.clock.first as f64);
        let temperature = script.computes.temperature(fix.temperature.as_deref().unwrap_or_default())?;
        if self.shears_flow.is_some() && !(temperature.has_bias() && script.fixes.remaps_velocities()) {
            return Err(Error::input(
                "`nvt/sllod` needs `fix deform` with `remap v`, and a temperature with a bias",
            ));
        }
        Ok(())
    }

    fn final_kick(&self, step: &mut Step) -> Result<()> {
        step.kick(step.inside, step.last_dt());
        Ok(())
    }

    fn final_integrate(&self, step: &mut Step) -> Result<()> {
        let dt = step.last_dt();
        if let Some(piston) = self.piston(step) {
            piston.renew_reference(step, step.trace.is_setup);
            piston.cool(step, dt)?;
        }
        let thermal = step.thermal(Condition::of(true))?;
        let twice_kinetic = thermal.twice_kinetic(step.trace, Condition::of(true));
        step.keep(&[twice_kinetic, thermal.dof]);
        if self.target.is_none() {
            self.note_first_kt(step, ratio(twice_kinetic, thermal.dof));
        }
        let piston = self.piston(step);
        piston.iter().try_for_each(|piston| self.push(step, piston, dt))?;
        self.thermostat_atoms(step, dt)?;
        piston.iter().try_for_each(|piston| self.thermostat_box(step, piston, dt, step.number()))
    }

    fn end_of_step(&self, step: &mut Step) -> Result<()> {
        let [_, freedoms] = step.kept();
        let mut lists: Vec<_> =
            self.on_atoms(step, freedoms).iter().map(|chain| chain.outputs(step, freedoms)).collect();
        let (mut strain, mut unlisted) = (None, of(0.0));
        if let Some(piston) = self.piston(step) {
            let (own, energy) = piston.outputs(step);
            // The first link's energy is listed once, and is in the total for each component.
            let chain = self.on_box(step, &piston).outputs(step, of(1.0));
            unlisted = total(chain[2].first().copied()) * of(piston.barostat.parts().count() as f64 - 1.0);
            lists.extend([own, chain]);
            strain = energy;
        }
        let from = |first: usize| lists.iter().flat_map(move |list| list[first..][..2].concat());
        step.report_vector(from(0).chain(from(2)).chain(strain));
        step.report(total(from(2).chain(strain)) + unlisted);
        Ok(())
    }

    fn initial_integrate(&self, step: &mut Step) -> Result<()> {
        let (dt, piston) = (step.dt(), self.piston(step));
        let Some(piston) = piston else {
            self.thermostat_atoms(step, dt)?;
            step.kick(step.inside, dt);
            step.drift();
            return Ok(());
        };
        // The box's chain comes before the target temperature moves on.
        self.thermostat_box(step, &piston, dt, step.number() - of(1.0))?;
        self.thermostat_atoms(step, dt)?;
        piston.renew_reference(step, Condition::of(true));
        self.push(step, &piston, dt)?;
        piston.cool(step, dt)?;
        step.kick(step.inside, dt);
        piston.dilate(step);
        step.drift();
        piston.dilate(step);
        if self.flips && step.script.world.boundary.is_triclinic {
            step.trace.flips_beyond.get_or_insert(FLIPS_BEYOND);
        }
        Ok(())
    }
}
