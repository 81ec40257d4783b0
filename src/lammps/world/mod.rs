//! The box and the atoms, and the commands that make and change them.

mod bonds;
mod boundary;
mod create;
mod crowd;
mod declarations;
mod delete;
mod deposit;
mod displace;
mod evaporate;
mod exchange;
mod grouping;
mod groups;
mod lattice;
mod read_data;
mod read_dump;
mod region;
mod reset;
mod resize;
mod set;
mod state;
mod storage;
mod subset;
mod templates;
mod terms;
mod velocity;
mod wording;
mod write_data;

pub(crate) use boundary::{Boundary, Side};
pub(crate) use deposit::Deposit;
pub(crate) use evaporate::Evaporate;
pub(crate) use groups::Group;
pub(crate) use read_dump::DumpReading;
pub(crate) use region::Placed;
pub(crate) use state::{World, one_type, type_range};

use super::{Command, Part, Script};

pub(super) const PART: Part = Part { title: "Systems", commands: COMMANDS, styles: &[] };

const COMMANDS: &[Command] = &[
    Command::new(
        "units",
        "`lj`, `real`, `metal`, `si`, `cgs`, `electron`, `micro`, `nano`",
        Script::read_units,
    ),
    Command::new("dimension", "`2`, `3`", |script, words| script.world.read_dimension(words)),
    Command::new("boundary", "`p`, `f`, `s`, `m`", |script, words| script.world.read_boundary(words)),
    Command::new(
        "atom_style",
        "`atomic`, `bond`, `angle`, `molecular`, `template`, `charge`, `full`; charges exert no force",
        |script, words| script.world.read_atom_style(words),
    ),
    Command::new("atom_modify", "`id yes`, `map`, `first`, `sort`; they change nothing", |_, words| {
        World::atom_modify(words)
    }),
    Command::new("box", "`tilt`; any tilt is allowed", |_, words| {
        words.choice("the keyword", &["tilt"])?;
        words.choice("the tilt", &["small", "large"]).map(drop)
    }),
    Command::new(
        "lattice",
        "`none`, `sc`, `bcc`, `fcc`, `hcp`, `diamond`, `sq`, `sq2`, `hex`, `custom`; `origin`, `orient`, `spacing`, `a1`, `a2`, `a3`, `basis`",
        Script::read_lattice,
    ),
    Command::new(
        "region",
        "`block`, `prism`, `sphere`, `ellipsoid`, `cylinder`, `cone`, `plane`, `union`, `intersect`, `delete`; `side`, `units`, `move`, `rotate`, `open`",
        |script, words| script.world.read_region(words),
    ),
    Command::new("create_box", "`bond/types` and its like, `extra/…/per/atom`", Script::create_box),
    Command::long(
        "read_data",
        "`add`, `offset`, `shift`, `group`, `nocoeff`, `extra/…`",
        |script, words| Box::pin(script.read_data(words)),
    ),
    Command::long(
        "read_dump",
        "`x`, `y`, `z`, `vx`, `vy`, `vz`, `ix`, `iy`, `iz`, `q`; `box`, `timestep`, `replace`, `purge`, `trim`, `add`, `label`, `scaled`, `wrapped`",
        |script, words| Box::pin(script.read_dump(words)),
    ),
    Command::long("write_data", "`pair`, `nocoeff`, `nofix`, `nolabelmap`", |script, words| {
        Box::pin(script.write_data(words))
    }),
    Command::long(
        "molecule",
        "`offset`, `toff`, `boff`, `aoff`, `doff`, `ioff`, `scale`",
        |script, words| Box::pin(script.read_template(words)),
    ),
    Command::long(
        "create_atoms",
        "`box`, `region`, `single`, `random`; `mol`, `basis`, `ratio`, `subset`, `remap`, `var`, `set`, `rotate`, `overlap`, `maxtry`, `units`",
        |script, words| Box::pin(script.create_atoms(words)),
    ),
    Command::new("mass", "", |script, words| script.world.mass(words)),
    Command::new("labelmap", "`atom`, `bond`, `angle`, `dihedral`, `improper`", |script, words| {
        script.world.labelmap(words)
    }),
    Command::new(
        "group",
        "`region`, `type`, `id`, `molecule`, `variable`, `include`, `subtract`, `union`, `intersect`, `dynamic`, `static`, `empty`, `clear`, `delete`",
        Script::read_group,
    ),
    Command::new(
        "set",
        "`type`, `type/fraction`, `type/ratio`, `type/subset`, `mol`, `charge`, `x`, `y`, `z`, `vx`, `vy`, `vz`, `image`, `bond`, `angle`, `dihedral`, `improper`",
        Script::set_atoms,
    ),
    Command::new(
        "velocity",
        "`create`, `scale`, `set`, `ramp`, `zero`; `dist`, `sum`, `mom`, `rot`, `temp`, `bias`, `loop`, `units`",
        Script::velocity,
    ),
    Command::new("displace_atoms", "`move`, `ramp`, `random`, `rotate`; `units`", Script::displace_atoms),
    Command::new(
        "change_box",
        "`x`, `y`, `z`, `xy`, `xz`, `yz`, `boundary`, `ortho`, `triclinic`, `set`, `remap`; `units`",
        Script::change_box,
    ),
    Command::new("replicate", "`bbox`", Script::replicate),
    Command::long(
        "delete_atoms",
        "`group`, `region`, `overlap`, `porosity`, `random`, `variable`; `compress`, `bond`, `mol`",
        |script, words| Box::pin(script.delete_atoms(words)),
    ),
    Command::long(
        "create_bonds",
        "`many`, `single/bond`, `single/angle`, `single/dihedral`, `single/improper`",
        |script, words| Box::pin(script.create_bonds(words)),
    ),
    Command::new(
        "delete_bonds",
        "`multi`, `atom`, `bond`, `angle`, `dihedral`, `improper`, `stats`; `any`, `remove`, `special`",
        Script::delete_bonds,
    ),
    Command::new("reset_atoms", "`id`, `image`, `mol`", Script::reset_atoms),
    Command::new("reset_atom_ids", "", Script::reset_atoms),
    Command::new("reset_ids", "", Script::reset_atoms),
    Command::new("reset_mol_ids", "", Script::reset_atoms),
];
