//! The counts and the box at the top of a data file.

use std::io::{self, Write};

use glam::DVec3;

use super::Types;
use super::sections::unknown_section;
use crate::base::cell::Cell;
use crate::base::error::Result;
use crate::force_field::{MOST_BONDED_TYPES, MOST_PARTICLES, MOST_TYPES};
use crate::formats::columns::{GENERAL_TRICLINIC, side};
use crate::formats::snapshot::{Snapshot, widened};
use crate::formats::text::{Line, TextFile, is_number, shortened};

#[derive(Default)]
pub(super) struct Header {
    pub cell: Cell,
    /// As it is given, which the origin and the size may round.
    pub high: DVec3,
    pub atoms: Count,
    pub bonds: Count,
    pub angles: Count,
    pub dihedrals: Count,
    pub impropers: Count,
    /// Whether it has a line of tilts, be they 0.
    pub is_triclinic: bool,
}

#[derive(Default)]
pub(super) struct Count {
    pub items: usize,
    pub types: Types,
}

impl Header {
    pub fn parse(file: &TextFile, lines: &[Line], is_for_script: bool) -> Result<Self> {
        // The file of a flat system need not name its depth.
        let cell = Cell { origin: DVec3::splat(-0.5), size: DVec3::Z, tilt: DVec3::ZERO };
        let mut header = Self { cell, high: DVec3::splat(0.5), ..Self::default() };
        // The first line is a title whatever it says, but one typed without a title starts with a
        // count. A real count further down replaces a title that only looks like one.
        let mut lines = lines.iter().peekable();
        if let Some(title) = lines.next_if(|line| line.number == 1 && line.words().count() != 4) {
            let _ = header.read(title);
        }
        for line in lines.skip_while(|line| line.number == 1 || !is_number(line.text)) {
            if is_number(line.text) { header.read(line) } else { Err(unknown_section(line)) }?;
        }
        let lack = match () {
            _ if header.atoms.items == 0 && !is_for_script => {
                "declares no atoms; it needs a line such as `10 atoms`"
            }
            _ if header.atoms.types.count == 0 => {
                "declares no atom types; it needs a line such as `10 atom types`"
            }
            _ if header.cell.size.x == 0.0 => "lacks the bounds `xlo xhi`",
            _ if header.cell.size.y == 0.0 => "lacks the bounds `ylo yhi`",
            _ => return Ok(header),
        };
        Err(file.error_at_end(format!("the header {lack}")))
    }

    fn read(&mut self, line: &Line) -> Result<()> {
        let text = line.text.to_lowercase();
        let words: Vec<&str> = text.split_whitespace().collect();
        let limited = |word, most, things: &str| line.limited(word, "a count", most, things);
        match words[..] {
            [count, "atoms"] => self.atoms.items = limited(count, MOST_PARTICLES, "atoms")?,
            [count, "atom", "types"] => self.atoms.types.count = limited(count, MOST_TYPES, "atom types")?,
            [count, "bonds"] => self.bonds.items = line.integer(count, "a count")?,
            [count, "bond", "types"] => {
                self.bonds.types.count = limited(count, MOST_BONDED_TYPES, "bond types")?
            }
            [count, "angles"] => self.angles.items = line.integer(count, "a count")?,
            [count, "angle", "types"] => {
                self.angles.types.count = limited(count, MOST_BONDED_TYPES, "angle types")?
            }
            [count, "dihedrals"] => self.dihedrals.items = line.integer(count, "a count")?,
            [count, "dihedral", "types"] => {
                self.dihedrals.types.count = limited(count, MOST_BONDED_TYPES, "dihedral types")?
            }
            [count, "impropers"] => self.impropers.items = line.integer(count, "a count")?,
            [count, "improper", "types"] => {
                self.impropers.types.count = limited(count, MOST_BONDED_TYPES, "improper types")?
            }
            [_, "extra", _, "per", "atom"] => {}
            [count, what @ ("ellipsoids" | "lines" | "triangles" | "bodies")] => {
                line.require(
                    line.integer::<u64>(count, "a count")? == 0,
                    format_args!("{what} are not modelled"),
                )?;
            }
            [low, high, "xlo", "xhi"] => self.read_side(line, 0, low, high)?,
            [low, high, "ylo", "yhi"] => self.read_side(line, 1, low, high)?,
            [low, high, "zlo", "zhi"] => self.read_side(line, 2, low, high)?,
            [_, _, _, "xy", "xz", "yz"] => {
                self.cell.tilt = super::vector(line, &words, "a tilt")?;
                self.is_triclinic = true;
            }
            [_, _, _, "avec" | "bvec" | "cvec"] | [_, _, _, "abc", "origin"] => {
                return Err(line.error(GENERAL_TRICLINIC));
            }
            _ => {
                let such = "such as `100 atoms` or `0 10 xlo xhi`";
                return Err(line.error(format!("`{}` is no header line {such}", shortened(line.text))));
            }
        }
        Ok(())
    }

    fn read_side(&mut self, line: &Line, axis: usize, low: &str, high: &str) -> Result<()> {
        self.cell.origin[axis] = line.real(low, "a bound")?;
        self.high[axis] = line.real(high, "a bound")?;
        self.cell.size[axis] = side(line, self.cell.origin[axis], self.high[axis])?;
        Ok(())
    }
}

pub(super) fn write_cell(out: &mut dyn Write, snapshot: &Snapshot) -> io::Result<()> {
    let Cell { origin, size, tilt } =
        widened(snapshot.system.cell(), snapshot.overhang().unwrap_or_default());
    // Without this, LAMMPS before 2023 refuses a tilt of more than half the side that it goes along.
    if (2.0 * tilt.abs()).cmpgt(DVec3::new(size.x, size.x, size.y)).any() {
        writeln!(out, "# box tilt large")?;
    }
    for (axis, name) in ["x", "y", "z"].into_iter().enumerate() {
        writeln!(out, "{:?} {:?} {name}lo {name}hi", origin[axis], origin[axis] + size[axis])?;
    }
    if tilt != DVec3::ZERO {
        writeln!(out, "{:?} {:?} {:?} xy xz yz", tilt.x, tilt.y, tilt.z)?;
    }
    Ok(())
}
