//! The command `read_data`.

use std::collections::BTreeMap;
use std::path::Path;

use glam::DVec3;

use super::declarations::{counted_kind, is_room};
use super::storage::{Atom, Batch};
use super::terms::{self, TERMS};
use crate::base::error::{Error, Result};
use crate::formats::lammps_data::{self, AtomRow, Constants, DataFile, Types};
use crate::formats::text::TextFile;
use crate::lammps::{Script, Side, Words, World};
use crate::system::Particle;

#[derive(Default)]
struct Keywords<'a> {
    /// What is added to the ids of atoms and of molecules, if the atoms join others.
    id_offsets: Option<[u64; 2]>,
    /// These two are by kind of type, as in `World::types`.
    type_offsets: [u32; 5],
    extra_types: [usize; 5],
    shift: DVec3,
    group: Option<&'a str>,
    skips_coefficients: bool,
}

impl<'a> Keywords<'a> {
    fn read(world: &World, words: &mut Words<'a>) -> Result<Self> {
        let mut all = Self::default();
        while let Some(keyword) = words.optional() {
            match (keyword, keyword.strip_prefix("extra/").and_then(counted_kind)) {
                ("add", _) if words.take("append") => {
                    all.id_offsets = Some([world.last_id(), world.last_molecule()])
                }
                ("add", _) if words.take("merge") => all.id_offsets = Some([0; 2]),
                ("add", _) => {
                    let atoms: u32 = words.whole("the offset of the ids")?;
                    let has_molecules = world.atom_style.term_kinds > 0;
                    let molecules: u32 =
                        if has_molecules { words.whole("the offset of the molecules")? } else { 0 };
                    all.id_offsets = Some([atoms.into(), molecules.into()]);
                }
                ("offset", _) => {
                    for offset in &mut all.type_offsets {
                        *offset = words.whole::<u16>("an offset")?.into();
                    }
                }
                ("shift", _) => all.shift = words.vector("the shift")?,
                ("group", _) => all.group = Some(words.word("the group")?),
                ("nocoeff", _) => all.skips_coefficients = true,
                (_, Some(which)) => all.extra_types[which] = words.whole::<u16>("a count")?.into(),
                _ if is_room(keyword) => _ = words.whole::<u32>("a count")?,
                _ => return Err(words.unsupported(keyword)),
            }
        }
        let why = "there is a box already; with `add` the file's atoms join it";
        words.require(all.id_offsets.is_some() || !world.has_box, why)?;
        words.require(all.id_offsets.is_none() || world.has_box, "`add` needs a box to add to")?;
        words
            .require(world.dimension == 3 || all.shift.z == 0.0, "a flat system cannot be shifted along z")?;
        Ok(all)
    }
}

impl World {
    /// Makes the file's box, or widens the one that there is to hold it.
    fn take_box(
        &mut self,
        words: &Words,
        data: &DataFile,
        types: &[&Types; 5],
        keywords: &Keywords,
    ) -> Result<()> {
        let ([low, high], tilt) =
            ([data.system.origin, data.listing.high].map(|corner| corner + keywords.shift), data.system.tilt);
        if !self.has_box {
            let count = |which: usize| {
                types[which].count + keywords.type_offsets[which] as usize + keywords.extra_types[which]
            };
            self.boundary.is_triclinic = data.listing.is_triclinic;
            return self.open_box(words, [low, high], tilt, std::array::from_fn(count));
        }
        words.require(
            tilt == self.system.tilt,
            "the file's box must have the tilt of the one that there is",
        )?;
        let ([old_low, old_high], atoms) = (self.corners(), 0..self.system.particles.len());
        let atoms: Vec<_> = atoms.map(|index| self.wrapped(index)).collect();
        self.set_box([low.min(old_low), high.max(old_high)], tilt);
        atoms.into_iter().enumerate().for_each(|(index, (place, image))| self.put(index, place, image));
        Ok(())
    }

    /// The file's atoms in its order, brought into the box.
    fn batch_of(&self, data: &DataFile, keywords: &Keywords, groups: u32) -> Result<Batch> {
        let (cell, [id_offset, molecule_offset]) =
            (self.system.cell(), keywords.id_offsets.unwrap_or_default());
        let (mut batch, mut rank) = (Batch::default(), vec![0; data.listing.atoms.len()]);
        for (at, &AtomRow { particle, place, molecule, charge, .. }) in (0..).zip(&data.listing.atoms) {
            let index = data.system.index_of(particle.id).unwrap_or_default();
            rank[index] = at;
            let image =
                self.boundary.along_periodic(data.system.cell().in_edges(particle.position - place).round());
            let (place, further) = self.remapped(place + keywords.shift);
            let fractions = cell.fractions(place);
            let is_lost = |axis: usize| {
                let [low, high] = self.boundary.sides[axis].map(|side| side == Side::Fixed);
                (low && fractions[axis] < 0.0) || (high && fractions[axis] > 1.0)
            };
            if (0..3).any(is_lost) {
                return Err(Error::input(format!(
                    "atom {} lies beyond a fixed side of the box",
                    particle.id
                )));
            }
            let particle = Particle {
                id: particle.id + id_offset,
                kind: particle.kind + keywords.type_offsets[0],
                position: place + cell.along_edges(image + further),
                velocity: data.system.particles[index].velocity,
            };
            let molecule = if molecule > 0 { molecule + molecule_offset } else { 0 };
            batch.atoms.push(Atom { particle, place: Some(place), molecule, charge, groups });
        }
        terms::append(&mut batch.topology, &data.system.topology, |member| rank[member as usize]);
        let [_, of_terms @ ..] = keywords.type_offsets;
        terms::shift_types(&mut batch.topology, of_terms);
        self.add_template_terms(data, &mut batch, &rank).map(|()| batch)
    }

    /// Under the atom style `template`, the atoms of a molecule have its template's terms and consecutive ids.
    fn add_template_terms(&self, data: &DataFile, batch: &mut Batch, rank: &[u32]) -> Result<()> {
        let Some(molecules) = self.atom_style.template.as_ref().and_then(|name| self.templates.get(name))
        else {
            return Ok(());
        };
        let firsts = data.listing.atoms.iter().filter(|atom| atom.template[0] > 0 && atom.template[1] == 1);
        for (id, number) in
            firsts.map(|atom| (atom.particle.id, atom.template[0])).collect::<BTreeMap<_, _>>()
        {
            let found = molecules.get(number as usize - 1).zip(data.system.index_of(id));
            let whole = found.filter(|(molecule, first)| {
                let count = molecule.particles.len();
                data.system.index_of(id + count as u64 - 1) == Some(first + count - 1)
            });
            let why = || {
                Error::input(format!("the atoms from id {id} on are no molecule {number} of the template"))
            };
            let (molecule, first) = whole.ok_or_else(why)?;
            terms::append(&mut batch.topology, &molecule.topology, |member| rank[first + member as usize]);
        }
        Ok(())
    }
}

impl Script {
    pub(super) async fn read_data(&mut self, words: &mut Words<'_>) -> Result<()> {
        let name = words.word("the file")?;
        let keywords = Keywords::read(&self.world, words)?;
        let path = self.find_file(name).map_err(|error| words.error(error))?;
        let data = async {
            lammps_data::parse(&TextFile::read_long(&path).await?, Some(&self.world.atom_style.name)).await
        };
        let data = data.await.map_err(|error| words.error(error))?;
        let ([atoms, bonds, angles, dihedrals], world) = (&data.types, &mut self.world);
        let types = [atoms, bonds, angles, dihedrals, &data.listing.improper_types];
        world.take_box(words, &data, &types, &keywords)?;
        for ((own, given), offset) in world.types.iter_mut().zip(types).zip(keywords.type_offsets) {
            own.labels
                .resize(if given.labels.is_empty() { own.labels.len() } else { own.count }, String::new());
            own.labels
                .iter_mut()
                .skip(offset as usize)
                .zip(&given.labels)
                .for_each(|(own, given)| own.clone_from(given));
        }
        world.share_labels();
        let group = keywords.group.map(|name| world.group_or_new(words, name)).transpose()?;
        let batch = world.batch_of(&data, &keywords, group.unwrap_or_default().bit());
        batch.and_then(|batch| world.absorb(batch)).map_err(|error| words.error(error))?;
        let mut text = format!(
            "Reading data file ...\n  {}\n  {} atoms\n",
            world.box_in_words(),
            data.listing.atoms.len()
        );
        for (name, count) in TERMS.iter().zip(data.system.topology.counts()).filter(|(_, count)| *count > 0) {
            text += &format!("  {count} {name}s\n");
        }
        let own = world.system.units.name();
        if let Some(units) = data.preamble.units.as_ref().filter(|units| *units != own) {
            text += &format!("WARNING: {name} is in the units {units}, but the script's are {own}\n");
        }
        text.extend(data.unended.iter().map(|notice| format!("WARNING: {notice}\n")));
        world.shrink_wrap();
        world.validate(words)?;
        self.say(&text);
        for row in data.constants.iter().filter(|row| row.section == "Masses" || !keywords.skips_coefficients)
        {
            self.read_constants(&path, row, keywords.type_offsets).map_err(|error| words.error(error))?;
        }
        Ok(())
    }

    /// A row of `Masses` or of a `Coeffs` section.
    fn read_constants(&mut self, path: &Path, row: &Constants, offsets: [u32; 5]) -> Result<()> {
        let Constants { section, line, text } = row;
        let which =
            TERMS.iter().position(|name| section.to_lowercase().starts_with(name)).map_or(0, |at| at + 1);
        let kinds = if *section == "PairIJ Coeffs" { 2 } else { 1 };
        let mut shifted = format!("'{section}'");
        for (at, word) in text.split_whitespace().enumerate() {
            shifted += &match word.parse::<u32>() {
                Ok(kind) if at < kinds => format!(" {}", kind.saturating_add(offsets[which])),
                _ => format!(" {word}"),
            };
        }
        let words = &mut Words::new(path, *line, &shifted);
        if *section == "Masses" { self.world.mass(words) } else { self.read_coefficients(section, words) }?;
        words.end()
    }
}
