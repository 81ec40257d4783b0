//! Fixes: what acts on the atoms in each step.
//!
//! A style implements [`Act`]. Its stages are formulas for one atom, which `step` traces in LAMMPS's order, and
//! every backend runs.

mod act;
mod barostat;
mod chain;
mod deform;
mod drift;
mod fields;
mod fix;
mod formulas;
mod integrators;
mod list;
mod minimize;
mod nose_hoover;
mod piston;
mod reneighbor;
mod shared;
mod springs;
mod stage;
mod step;
mod store;
mod styles;
mod temperature;
mod thermostats;
mod transport;
mod turns;
mod walls;
mod watchers;

pub(crate) use act::{Act, Fix, Intervention, Role};
pub(crate) use list::Fixes;
pub(crate) use minimize::Minimization;
pub(crate) use temperature::{TEMPERATURES, Temperature};

use super::{Command, Part, Script, Style, Styles};

pub(super) const PART: Part = Part {
    title: "Fixes",
    commands: &[
        Command::new("fix", "", Script::fix),
        Command::new("unfix", "", Script::unfix),
        Command::new("fix_modify", "`temp`, `press`, `energy`, `virial`", Script::fix_modify),
        Command::new("min_style", "`cg`, `sd`, `fire`, `fire/old`, `quickmin`", |script, words| {
            script.fixes.minimizer.min_style(words)
        }),
        Command::new(
            "min_modify",
            "`dmax`, `norm`, `line quadratic` or `backtrack`, and those of `fire`",
            |script, words| script.fixes.minimizer.min_modify(words),
        ),
    ],
    styles: &[
        Styles { command: "fix", after: 2, rows: || Style::rows(styles::STYLES) },
        Styles { command: "compute", after: 2, rows: || Style::rows(TEMPERATURES) },
    ],
};
