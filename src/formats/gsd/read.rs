//! From the chunks of one frame to particles.
//!
//! A chunk that a frame lacks is that of the first frame if it has as many rows, or else a default.

use std::fmt::Display;

use glam::DVec3;

use super::file::{Entry, Index, text};
use crate::base::cell::Cell;
use crate::base::error::{Error, Result};
use crate::base::turns;
use crate::force_field::{MOST_BONDED_TYPES, MOST_PARTICLES, MOST_TYPES};
use crate::formats::columns::{require_near, unequal_masses};
use crate::formats::frame::FileFrame;
use crate::formats::snapshot::Physics;
use crate::formats::stream::Input;
use crate::system::{BondedTerm, Particle};

struct Chunks<'a> {
    file: &'a Input,
    index: &'a Index,
    frame: usize,
}

pub(in crate::formats) async fn read(file: &Input, index: &Index, frame: usize) -> Result<FileFrame> {
    let chunks = Chunks { file, index, frame };
    let mut frame = FileFrame {
        step: Some(chunks.whole("configuration/step")?),
        time: chunks.table("log/time", 1, 1).ok().flatten().map(|time| time[0]),
        names: chunks.names("particles/types", MOST_TYPES)?,
        physics: chunks.physics()?,
        has_masses: true,
        has_shapes: chunks.has_shapes()?,
        ..FileFrame::default()
    };
    chunks.read_box(&mut frame)?;
    chunks.read_particles(&mut frame).await?;
    let count = frame.system.particles.len();
    let topology = &mut frame.system.topology;
    topology.bonds = chunks.terms("bonds", count)?;
    topology.angles = chunks.terms("angles", count)?;
    topology.dihedrals = chunks.terms("dihedrals", count)?;
    topology.impropers = chunks.terms("impropers", count)?;
    for (name, what) in [("constraints", "HOOMD's constraints"), ("pairs", "special pairs")] {
        let count = chunks.whole(&format!("{name}/N"))?;
        chunks.require(count == 0, format_args!("it has {what}, which are not modelled"))?;
    }
    Ok(frame)
}

/// `value` as an index below `count`.
fn below(value: f64, count: usize) -> Option<u32> {
    (value >= 0.0 && value < count as f64 && value.fract() == 0.0).then_some(value as u32)
}

impl Chunks<'_> {
    fn error(&self, message: impl Display) -> Error {
        Error::in_file(&self.file.name, format!("frame {}: {message}", self.frame + 1))
    }

    fn require(&self, holds: bool, message: impl Display) -> Result<()> {
        if holds { Ok(()) } else { Err(self.error(message)) }
    }

    fn table(&self, name: &str, rows: u64, columns: u32) -> Result<Option<Vec<f64>>> {
        let first = || self.index.find(0, name).filter(|entry| entry.rows == rows);
        let Some(entry) = self.index.find(self.frame, name).or_else(first) else { return Ok(None) };
        if (entry.rows, entry.columns) != (rows, columns) {
            let found = format!("{} by {}", entry.rows, entry.columns);
            return Err(self.error(format!("`{name}` has {found} numbers, but needs {rows} by {columns}")));
        }
        let numbers = entry.numbers(self.file)?;
        if let Some(at) = numbers.iter().position(|number| !number.is_finite()) {
            return Err(self.error(format!("row {} of `{name}` is not finite", at / columns as usize + 1)));
        }
        Ok(Some(numbers))
    }

    /// 0 if it is not there.
    fn whole(&self, name: &str) -> Result<u64> {
        Ok(self.table(name, 1, 1)?.map_or(0, |numbers| numbers[0] as u64))
    }

    /// Of a chunk whose size may differ from frame to frame.
    fn entry(&self, name: &str) -> Option<&Entry> {
        self.index.find(self.frame, name).or(self.index.find(0, name))
    }

    fn text(&self, name: &str) -> Result<Option<String>> {
        let bytes = self.entry(name).map(|entry| entry.bytes(self.file)).transpose()?;
        Ok(bytes.map(|bytes| String::from_utf8_lossy(&bytes).into()))
    }

    fn physics(&self) -> Result<Option<Physics>> {
        let text = self.text(super::PHYSICS)?;
        text.map(|text| Physics::parse(&text).map_err(|cause| self.error(cause))).transpose()
    }

    fn has_shapes(&self) -> Result<bool> {
        let shapes = self.text("particles/type_shapes")?.unwrap_or_default();
        let count = self.whole("particles/N")?;
        let differs = |name: &str, usual: &[f64]| -> Result<bool> {
            let table = self.table(name, count, usual.len() as u32)?;
            Ok(table.is_some_and(|table| table.chunks(usual.len()).any(|row| row != usual)))
        };
        Ok(shapes.split('\0').any(|shape| shape.contains("\"type\"") && !shape.contains("\"Sphere\""))
            || differs("particles/orientation", &[1.0, 0.0, 0.0, 0.0])?
            || differs("particles/moment_inertia", &[0.0; 3])?
            || differs("particles/angmom", &[0.0; 4])?)
    }

    fn names(&self, name: &str, most: usize) -> Result<Vec<String>> {
        let Some(entry) = self.entry(name).filter(|entry| entry.rows > 0 && entry.columns > 0) else {
            return Ok(vec!["A".into()]);
        };
        let types = entry.rows;
        self.require(
            types <= most as u64,
            format_args!("`{name}` has {types} types, more than the limit of {most}"),
        )?;
        let bytes = entry.bytes(self.file)?;
        Ok(bytes.chunks(bytes.len() / entry.rows as usize).map(text).collect())
    }

    fn read_box(&self, frame: &mut FileFrame) -> Result<()> {
        let sides = self.table("configuration/box", 6, 1)?.unwrap_or(vec![1.0, 1.0, 1.0, 0.0, 0.0, 0.0]);
        let flat = sides[2] == 0.0 || self.whole("configuration/dimensions")? == 2;
        let size = DVec3::new(sides[0], sides[1], if flat { 1.0 } else { sides[2] });
        self.require(size.min_element() > 0.0, "the sides of the box must be above 0")?;
        // HOOMD's tilt factors are the slopes.
        let slopes = if flat { DVec3::X * sides[3] } else { DVec3::from_slice(&sides[3..]) };
        frame.system.set_cell(Cell::around(DVec3::ZERO, size, slopes));
        frame.dimension = Some(if flat { 2 } else { 3 });
        Ok(())
    }

    async fn read_particles(&self, frame: &mut FileFrame) -> Result<()> {
        let count = self.whole("particles/N")?;
        if count > MOST_PARTICLES as u64 {
            return Err(self.error(format!("{count} particles are more than the limit of {MOST_PARTICLES}")));
        }
        let table = |name: &str, columns| self.table(&format!("particles/{name}"), count, columns);
        let positions = table("position", 3)?.or((count <= 1).then(|| vec![0.0; 3 * count as usize]));
        let (velocities, images) = (table("velocity", 3)?, table("image", 3)?);
        turns::give_way().await;
        let (kinds, own_masses) = (table("typeid", 1)?, table("mass", 1)?);
        let (charges, bodies) = (table("charge", 1)?, table("body", 1)?);
        frame.has_sizes = table("diameter", 1)?.iter().flatten().any(|&diameter| diameter != 1.0);
        let positions =
            positions.ok_or_else(|| self.error(format!("its {count} particles have no positions")))?;
        if let Some(index) = charges.iter().flatten().position(|&charge| charge != 0.0) {
            let cause = "is charged, and charges are not modelled";
            return Err(self.error(format!("particle {} {cause}", index + 1)));
        }
        // HOOMD stores -1 for a free particle, and lower numbers for floppy bodies, without a sign at times.
        let is_rigid = |body| (0.0..2f64.powi(31)).contains(body);
        self.require(!bodies.iter().flatten().any(is_rigid), "it has rigid bodies, which are not modelled")?;
        let (types, cell) = (frame.names.len(), frame.system.cell());
        let system = &mut frame.system;
        let mut masses = vec![None; types];
        for (index, position) in positions.chunks(3).map(DVec3::from_slice).enumerate() {
            turns::tick().await;
            let fault = |message: &str| self.error(format!("particle {}: {message}", index + 1));
            let vector = |all: &Option<Vec<f64>>| {
                all.as_ref().map_or(DVec3::ZERO, |all| DVec3::from_slice(&all[3 * index..]))
            };
            let kind = below(kinds.as_ref().map_or(0.0, |kinds| kinds[index]), types);
            let kind =
                kind.ok_or_else(|| fault(&format!("its type is not among the {types} that are named")))?;
            let mass = own_masses.as_ref().map_or(1.0, |masses| masses[index]);
            let first = *masses[kind as usize].get_or_insert(mass);
            let position = position + cell.along_edges(vector(&images));
            if mass <= 0.0 {
                return Err(fault("a mass must be above 0"));
            } else if first != mass {
                return Err(fault(&unequal_masses(first, mass)));
            }
            require_near(cell.fractions(position)).map_err(fault)?;
            let velocity = vector(&velocities);
            system.particles.push(Particle { id: index as u64 + 1, kind, position, velocity });
        }
        system.masses = masses.into_iter().map(|mass| mass.unwrap_or(1.0)).collect();
        frame.has_velocities = velocities.is_some();
        frame.unwrapped = images.is_some() && !frame.physics.as_ref().is_some_and(|physics| physics.wrapped);
        Ok(())
    }

    fn terms<const N: usize>(&self, name: &str, particles: usize) -> Result<Vec<BondedTerm<N>>> {
        let count = self.whole(&format!("{name}/N"))?;
        if count == 0 {
            return Ok(Vec::new());
        }
        let types = self.names(&format!("{name}/types"), MOST_BONDED_TYPES)?.len();
        let kinds = self.table(&format!("{name}/typeid"), count, 1)?;
        let members = self.table(&format!("{name}/group"), count, N as u32)?;
        let members = members.ok_or_else(|| self.error(format!("its {count} {name} have no members")))?;
        let term = |(row, given): (usize, &[f64])| {
            let fault = |message| self.error(format!("row {} of `{name}`: {message}", row + 1));
            let mut members = [0; N];
            for (at, &member) in given.iter().enumerate() {
                members[at] = below(member, particles).ok_or_else(|| fault("a member does not exist"))?;
                if members[..at].contains(&members[at]) {
                    return Err(fault("a member stands twice"));
                }
            }
            let kind = below(kinds.as_ref().map_or(0.0, |kinds| kinds[row]), types);
            Ok(BondedTerm { kind: kind.ok_or_else(|| fault("its type has no name"))?, members })
        };
        members.chunks(N).enumerate().map(term).collect()
    }
}
