//! The command `write_data`, which lays a file out as LAMMPS does.

use std::fmt::{Display, Formatter, Write};

use super::terms::{self, TERMS};
use crate::base::error::Result;
use crate::base::turns;
use crate::lammps::{Script, Words, World};

const TITLES: [&str; 5] = ["Atom", "Bond", "Angle", "Dihedral", "Improper"];

/// With the fewest digits that read back exactly.
struct Exact(f64);

impl Display for Exact {
    fn fmt(&self, f: &mut Formatter) -> std::fmt::Result {
        if self.0 == 0.0 || (1e-4..1e16).contains(&self.0.abs()) {
            return write!(f, "{}", self.0);
        }
        let text = format!("{:e}", self.0);
        let (digits, exponent) = text.split_once('e').unwrap_or((&text, "0"));
        write!(f, "{digits}e{:+03}", exponent.parse::<i32>().unwrap_or_default())
    }
}

impl World {
    fn write_header(&self, out: &mut String, has_labels: bool) -> std::fmt::Result {
        writeln!(out, "{} atoms\n{} atom types", self.system.particles.len(), self.types[0].count)?;
        for ((name, count), types) in TERMS.iter().zip(self.system.topology.counts()).zip(&self.types[1..]) {
            if types.count > 0 {
                writeln!(out, "{count} {name}s\n{} {name} types", types.count)?;
            }
        }
        let [low, high] = self.corners();
        writeln!(out)?;
        for (axis, name) in ["x", "y", "z"].into_iter().enumerate() {
            writeln!(out, "{} {} {name}lo {name}hi", Exact(low[axis]), Exact(high[axis]))?;
        }
        if self.boundary.is_triclinic {
            let [xy, xz, yz] = self.system.tilt.to_array().map(Exact);
            writeln!(out, "{xy} {xz} {yz} xy xz yz")?;
        }
        for (title, types) in TITLES.iter().zip(&self.types).filter(|_| has_labels) {
            if !types.labels.is_empty() && types.labels.iter().all(|label| !label.is_empty()) {
                writeln!(out, "\n{title} Type Labels\n")?;
                (1..).zip(&types.labels).try_for_each(|(kind, label)| writeln!(out, "{kind} {label}"))?;
            }
        }
        writeln!(out, "\nMasses\n")?;
        (1..).zip(&self.system.masses).try_for_each(|(kind, &mass)| writeln!(out, "{kind} {}", Exact(mass)))
    }

    async fn write_atoms(&self, out: &mut String) -> std::fmt::Result {
        let (order, atoms, style) = (self.order(), &self.system.particles, &self.atom_style);
        if order.is_empty() {
            return Ok(());
        }
        let (molecules, charges, mut rank) = (self.molecules(), self.charges(), vec![0; order.len()]);
        writeln!(out, "\nAtoms # {}\n", style.name)?;
        for (at, &index) in order.iter().enumerate() {
            turns::tick().await;
            rank[index] = at;
            write!(out, "{}", atoms[index].id)?;
            if style.term_kinds > 0 {
                write!(out, " {}", molecules[index])?;
            }
            write!(out, " {}", atoms[index].kind + 1)?;
            if style.has_charges {
                write!(out, " {}", Exact(charges[index]))?;
            }
            let (place, image) = self.wrapped(index);
            let (place, further) = self.remapped(place);
            let ([x, y, z], image) = (place.to_array().map(Exact), (image + further).as_ivec3());
            writeln!(out, " {x} {y} {z} {} {} {}", image.x, image.y, image.z)?;
        }
        writeln!(out, "\nVelocities\n")?;
        for &index in &order {
            turns::tick().await;
            let [x, y, z] = atoms[index].velocity.to_array().map(Exact);
            writeln!(out, "{} {x} {y} {z}", atoms[index].id)?;
        }
        for (which, title) in TITLES[1..].iter().enumerate() {
            let mut all = terms::all(&self.system.topology, which);
            // LAMMPS keeps a bond with its first atom, and any other term with its second.
            all.sort_by_key(|(_, members)| rank[members[which.min(1)] as usize]);
            if !all.is_empty() {
                writeln!(out, "\n{title}s\n")?;
            }
            for (number, (kind, members)) in (1u64..).zip(all) {
                turns::tick().await;
                write!(out, "{number} {}", kind + 1)?;
                members.iter().try_for_each(|&member| write!(out, " {}", atoms[member as usize].id))?;
                writeln!(out)?;
            }
        }
        Ok(())
    }
}

impl Script {
    pub(super) async fn write_data(&mut self, words: &mut Words<'_>) -> Result<()> {
        self.world.require_masses(words)?;
        let why = "is not supported under the atom style `template`; use `molecular`";
        words.require(self.world.atom_style.template.is_none(), why)?;
        let name = words.word("the file")?.replacen('*', &self.clock.step.to_string(), 1);
        let (mut pairs, mut has_coefficients, mut has_labels) = ("ii", true, true);
        while words.peek().is_some() {
            match words
                .choice("the keyword", &["pair", "nocoeff", "nofix", "noinit", "nolabelmap", "types"])?
            {
                "pair" => pairs = words.choice("the pairs", &["ii", "ij"])?,
                "nocoeff" => has_coefficients = false,
                "nolabelmap" => has_labels = false,
                "types" => _ = words.choice("the form of the types", &["numeric"])?,
                _ => {}
            }
        }
        self.world.shrink_wrap();
        let (version, units) = (env!("CARGO_PKG_VERSION"), self.world.system.units.name());
        let step = self.clock.step;
        let mut text = format!(
            "LAMMPS data file via write_data, Mesoscope {version}, timestep = {step}, units = {units}\n\n"
        );
        _ = self.world.write_header(&mut text, has_labels);
        if has_coefficients {
            text += &self.coefficient_sections(pairs);
        }
        _ = self.world.write_atoms(&mut text).await;
        self.outbox.save(&name, text).map_err(|error| words.error(error))
    }
}
