//! The styles of `fix`.

use serde::{Deserialize, Serialize};

use super::act::{Act, Fix, Role, intensive};
use super::barostat::{Berendsen, BoxRelax};
use super::deform::Deform;
use super::drift::{Momentum, Recenter};
use super::fields::{Applied, Drag, Gravity, Projection, Viscous};
use super::integrators::{Brownian, Move, Nve};
use super::nose_hoover::NoseHoover;
use super::springs::{Spring, Tethers};
use super::store::Store;
use super::thermostats::{Langevin, Rescale};
use super::transport::{Heat, Swap};
use super::walls::{Indent, RegionWall, Walls};
use super::watchers::{Controller, Halt};
use crate::base::error::Result;
use crate::lammps::{Adapt, Deposit, Evaporate, Look, Recorder, Script, Shake, Shape, Style, Values, Words};

macro_rules! kinds {
    ($($kind:ident),* $(,)?) => {
        #[derive(Clone, Serialize, Deserialize)]
        #[allow(clippy::large_enum_variant, reason = "a script has few fixes")]
        pub(super) enum Kind {
            $($kind($kind)),*
        }

        impl Kind {
            pub fn act(&self) -> &dyn Act {
                match self { $(Self::$kind(own) => own),* }
            }

            pub fn act_mut(&mut self) -> &mut dyn Act {
                match self { $(Self::$kind(own) => own),* }
            }
        }
    };
}

kinds! {
    Adapt,
    Applied,
    Berendsen,
    BoxRelax,
    Brownian,
    Controller,
    Deform,
    Deposit,
    Drag,
    Evaporate,
    Gravity,
    Halt,
    Heat,
    Idle,
    Indent,
    Langevin,
    Momentum,
    Move,
    NoseHoover,
    Nve,
    Projection,
    Recenter,
    Recorder,
    RegionWall,
    Rescale,
    Shake,
    Spring,
    Store,
    Swap,
    Tethers,
    Viscous,
    Walls,
}

/// A style whose type has `read(script, words, fix)`.
macro_rules! style {
    ($name:literal, $keywords:expr, $kind:ident) => {
        Style::new($name, $keywords, |script, words, fix| $kind::read(script, words, fix).map(Kind::$kind))
    };
}

const BAROSTAT: &str = "`iso`, `aniso`, `tri`, single components, `couple`, `pchain`, `ploop`, `mtk`, `nreset`, \
    `drag`, `ptemp`, `dilate`, `scalexy` and its like, `flip`, `fixedpoint`; with `temp` also `tchain`, `tloop`";
const WALL: &str = "Faces at `EDGE`, a number or a variable; `units`, `pbc`";

type Read = fn(&mut Script, &mut Words, &mut Fix) -> Result<Kind>;
pub(super) const STYLES: &[Style<Read>] = &[
    Style::new("nve", "", |_, _, _| Ok(Kind::Nve(Nve::Plain))),
    Style::new("nve/limit", "", |_, words, _| Ok(Kind::Nve(Nve::Limit(words.positive("the distance")?)))),
    Style::new("nve/noforce", "", |_, _, _| Ok(Kind::Nve(Nve::NoForce))),
    style!("nvt", "`tchain`, `tloop`, `drag`", NoseHoover),
    style!("nvt/sllod", "`tchain`, `tloop`, `drag`, `psllod`", NoseHoover),
    style!("npt", BAROSTAT, NoseHoover),
    style!("nph", BAROSTAT, NoseHoover),
    style!("move", "`linear`, `wiggle`, `rotate`, `transrot`, `variable`; `units`", Move),
    style!("brownian", "`gamma_t`, `rng`", Brownian),
    style!("langevin", "`scale`, `tally`, `zero`", Langevin),
    style!("temp/rescale", "", Rescale),
    style!("temp/berendsen", "", Rescale),
    style!("temp/csvr", "", Rescale),
    style!("temp/csld", "", Rescale),
    style!("press/berendsen", "`iso`, `aniso`, `x`, `y`, `z`, `couple`, `modulus`, `dilate`", Berendsen),
    style!(
        "box/relax",
        "`iso`, `aniso`, `tri`, single components, `couple`, `nreset`, `vmax`, `dilate`, `scalexy` and its like, `fixedpoint`",
        BoxRelax
    ),
    style!(
        "deform",
        "`final`, `delta`, `scale`, `vel`, `erate`, `trate`, `volume`, `wiggle`, `variable`; `remap`, `flip`, `units`",
        Deform
    ),
    style!("setforce", "`region`", Applied),
    style!("aveforce", "`region`", Applied),
    style!("addforce", "`every`, `region`, `energy`", Applied),
    style!("efield", "`region`, `energy`", Applied),
    style!("gravity", "`chute`, `spherical`, `vector`", Gravity),
    style!("viscous", "`scale`", Viscous),
    style!("spring", "`tether`, `couple`", Spring),
    style!("spring/self", "", Tethers),
    style!("drag", "", Drag),
    style!("lineforce", "", Projection),
    style!("planeforce", "", Projection),
    Style::new("enforce2d", "", |script, words, _| {
        words.require(script.world.dimension == 2, "`enforce2d` needs `dimension 2`")?;
        Ok(Kind::Idle(Idle::Nothing))
    }),
    style!("indent", "`sphere`, `cylinder`, `plane`; `side`, `units`", Indent),
    style!("wall/lj93", WALL, Walls),
    style!("wall/lj126", WALL, Walls),
    style!("wall/lj1043", WALL, Walls),
    style!("wall/harmonic", WALL, Walls),
    style!("wall/morse", WALL, Walls),
    style!("wall/reflect", "Faces at `EDGE`, a number or a variable; `units`", Walls),
    style!("wall/region", "`lj93`, `lj126`, `lj1043`, `harmonic`, `morse`", RegionWall),
    style!("heat", "`region`", Heat),
    style!("ehex", "`region`, `hex`", Heat),
    style!("thermal/conductivity", "`swap`, up to 20", Swap),
    style!("viscosity", "`swap`, up to 20; `vtarget`", Swap),
    style!("momentum", "`linear`, `angular`, `rescale`", Momentum),
    style!("recenter", "`shift`, `units`", Recenter),
    style!(
        "deposit",
        "`region`, `id`, `global`, `local`, `near`, `gaussian`, `attempt`, `rate`, `vx`, `vy`, `vz`, `target`, \
        `mol`, `molfrac`, `shake`, `orient`, `units`",
        Deposit
    ),
    style!("evaporate", "`molecule`", Evaporate),
    style!("store/state", "The values of `dump custom`", Store),
    style!("shake", "`b`, `a`, `t`, `m`, `mol`", Shake),
    style!("rattle", "`b`, `a`, `t`, `m`, `mol`", Shake),
    style!("adapt", "`pair`, `bond`, `angle`; `scale`, `reset`", Adapt),
    style!("halt", "A variable, `bondmax` or `tlimit`; `error`, `message`", Halt),
    style!("controller", "", Controller),
    Style::new("balance", "It has nothing to do in one process", |_, words, _| {
        words.skip();
        Ok(Kind::Idle(Idle::Balance))
    }),
];

/// One that has nothing to do here.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) enum Idle {
    Nothing,
    Balance,
}

impl Act for Idle {
    fn role(&self) -> Role {
        Role::Bystander
    }

    fn shape(&self) -> Shape {
        if *self == Self::Balance { intensive(true, Some(3)) } else { Shape::default() }
    }

    /// The imbalance; the most atoms of a process, the iterations, and the imbalance before them.
    fn values(&self, _: &Script, _: &Fix, look: &Look) -> Result<Values> {
        Ok(Values { scalar: 1.0, vector: [look.totals.count as f64, 0.0, 1.0].into(), ..Values::default() })
    }
}

impl Act for Recorder {
    fn role(&self) -> Role {
        Role::Bystander
    }

    fn shape(&self) -> Shape {
        Recorder::shape(self)
    }

    fn values(&self, script: &Script, _: &Fix, look: &Look) -> Result<Values> {
        Recorder::values(self, script, look)
    }
}
