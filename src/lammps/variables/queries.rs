//! The functions that ask what a script has defined, and what it may use.

use super::term::Term;
use crate::base::error::{Error, Result};
use crate::base::platform::files;
use crate::formats::text::shortened;
use crate::lammps::{Provider, Script, is_command, is_style};

const TYPED: [&str; 5] = ["atom", "bond", "angle", "dihedral", "improper"];

impl Script {
    pub(super) fn query(&self, term: &Term) -> Result<f64> {
        let (world, unsupported) = (&self.world, || term.error("is not supported"));
        let types = |kind: &str| TYPED.iter().position(|own| *own == kind).map(|kind| &world.types[kind]);
        let labelled = |kind: &str, label: &str| {
            Ok::<_, Error>(types(kind).ok_or_else(unsupported)?.labels.iter().position(|own| own == label))
        };
        let holds = match (term.name(), &term.arguments()[..]) {
            ("is_file", [name]) => self.find_file(name).is_ok_and(|path| files::is_file(&path)),
            ("is_defined", ["variable", name]) => self.variables.has(name),
            ("is_defined", ["group", name]) => world.group_named(name).is_ok(),
            ("is_defined", ["region", name]) => world.region_named(name).is_ok(),
            ("is_defined", ["compute", id]) => self.shape_of(Provider::Compute(id)).is_ok(),
            ("is_defined", ["fix", id]) => self.shape_of(Provider::Fix(id)).is_ok(),
            ("is_available", ["command", name]) => is_command(name),
            ("is_available", ["feature", name]) => *name == "gzip",
            ("is_available", [command, style]) => is_style(command, style),
            ("is_active", ["package", _]) => false,
            ("is_active", ["newton", _]) => true,
            ("is_active", ["atom_style", style]) => world.atom_style.name == *style,
            ("is_active", ["run_style", style]) => *style == "verlet",
            ("is_active", ["comm_style", style]) => *style == "brick",
            ("is_typelabel", [kind, label]) => labelled(kind, label)?.is_some(),
            ("label2type", [kind, label]) => {
                let found = labelled(kind, label)?.ok_or_else(|| term.error("names no label"))?;
                return Ok(found as f64 + 1.0);
            }
            ("extract_setting", [name]) => {
                let counted = name.strip_prefix('n').and_then(|name| name.strip_suffix("types"));
                return Ok(match *name {
                    "dimension" => world.dimension,
                    "box_exist" => world.has_box.into(),
                    "triclinic" => world.boundary.is_triclinic.into(),
                    "world_size" | "universe_size" | "nthreads" => 1,
                    "world_rank" | "universe_rank" => 0,
                    "nlocal" => world.system.particles.len(),
                    "ntypes" => world.types[0].count,
                    _ => counted.and_then(types).ok_or_else(unsupported)?.count,
                } as f64);
            }
            ("is_defined" | "is_active", _) => return Err(unsupported()),
            (name, _) => {
                return Err(Error::input(format!("the function `{}` is not supported", shortened(name))));
            }
        };
        Ok(holds.into())
    }
}
