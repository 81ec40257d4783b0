//! The command `read_dump`, and the frames of `rerun`.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::storage::{Atom, Batch, LAST_ID};
use crate::base::error::{Error, Result};
use crate::formats::recognition::Format;
use crate::formats::trajectory::{DumpTable, Trajectory};
use crate::lammps::{Script, Words, World};
use crate::system::columns::CHARGE;

const NAMES: [&str; 12] = ["id", "type", "q", "x", "y", "z", "vx", "vy", "vz", "ix", "iy", "iz"];
/// Places in [`NAMES`]. The last three are each the first of three.
const ID: usize = 0;
const TYPE: usize = 1;
const Q: usize = 2;
const X: usize = 3;
const V: usize = 6;
const IMAGE: usize = 9;

type Table = DumpTable<{ NAMES.len() }>;

/// The fields and the keywords of the command.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct DumpReading {
    /// For each field the names that its column may have, or none if it is not read.
    columns: [Vec<String>; NAMES.len()],
    takes_box: bool,
    replaces: bool,
    purges: bool,
    trims: bool,
    adds: bool,
    keeps_ids: bool,
    /// These two hold for coordinates that go by a label.
    is_scaled: bool,
    is_wrapped: bool,
    pub sets_step: bool,
}

impl DumpReading {
    pub fn read(words: &mut Words) -> Result<Self> {
        const KEYWORDS: [&str; 10] =
            ["box", "timestep", "replace", "purge", "trim", "add", "label", "scaled", "wrapped", "format"];
        let mut all = Self {
            columns: Default::default(),
            takes_box: true,
            replaces: true,
            purges: false,
            trims: false,
            adds: false,
            keeps_ids: false,
            is_scaled: false,
            is_wrapped: true,
            sets_step: true,
        };
        all.columns[ID] = vec!["id".into()];
        while let Some(field) = NAMES.iter().position(|name| words.take(name)) {
            let forms = if (X..V).contains(&field) { &["", "s", "u", "su"][..] } else { &[""] };
            all.columns[field] = forms.iter().map(|form| format!("{}{form}", NAMES[field])).collect();
        }
        words.require(
            all.columns[Q..].iter().any(|names| !names.is_empty()),
            "a field such as `x` is missing",
        )?;
        let mut type_column = "type";
        while words.peek().is_some() {
            match words.choice("the field or keyword", &KEYWORDS)? {
                "box" => all.takes_box = words.flag("box")?,
                "timestep" => all.sets_step = words.flag("timestep")?,
                "replace" => all.replaces = words.flag("replace")?,
                "purge" => all.purges = words.flag("purge")?,
                "trim" => all.trims = words.flag("trim")?,
                "add" => {
                    all.keeps_ids = words.take("keep");
                    all.adds = all.keeps_ids || words.flag("add")?;
                }
                "label" => {
                    let (field, label) = (words.choice("the field", &NAMES)?, words.word("the column")?);
                    match NAMES.iter().position(|own| *own == field).unwrap_or_default() {
                        TYPE => type_column = label,
                        field if all.columns[field].is_empty() => {
                            return Err(words.error("a label is for a field that is read"));
                        }
                        field => all.columns[field] = vec![label.into()],
                    }
                }
                "scaled" => all.is_scaled = words.flag("scaled")?,
                "wrapped" => all.is_wrapped = words.flag("wrapped")?,
                _ => _ = words.choice("the format", &["native"])?,
            }
        }
        all.columns[TYPE] = all.adds.then(|| type_column.into()).into_iter().collect();
        words.require(
            !all.purges || !(all.replaces || all.trims),
            "`purge yes` needs `replace no`, and no `trim`",
        )?;
        Ok(all)
    }

    /// Whether the coordinate along an axis is scaled, and whether it is wrapped.
    fn form(&self, table: &Table, axis: usize) -> (bool, bool) {
        match &table.names[X + axis] {
            Some(name) if self.columns[X + axis].len() > 1 => (name.contains('s'), !name.contains('u')),
            _ => (self.is_scaled, self.is_wrapped),
        }
    }

    /// Overwrites those of an atom's place, image and velocity that are read.
    fn update(&self, table: &Table, row: &[f64], [place, image, velocity]: &mut [DVec3; 3]) {
        let given = DVec3::from_slice(&row[X..]);
        for axis in 0..3 {
            let has = |first: usize| table.names[first + axis].is_some();
            let (is_scaled, is_wrapped) = self.form(table, axis);
            if has(X) {
                place[axis] = if is_scaled { table.cell.position(given)[axis] } else { given[axis] };
            }
            if has(V) {
                velocity[axis] = row[V + axis];
            }
            if has(X) && !is_wrapped {
                image[axis] = 0.0;
            } else if has(IMAGE) {
                image[axis] = row[IMAGE + axis].trunc();
            }
        }
    }
}

impl World {
    fn take_table(&mut self, table: &Table, reading: &DumpReading) -> Result<()> {
        let lacking = reading
            .columns
            .iter()
            .zip(&table.names)
            .find(|(names, found)| !names.is_empty() && found.is_none());
        if let Some((names, _)) = lacking {
            return Err(Error::input(format!("the dump has no column `{}`", names[0])));
        } else if reading.takes_box && table.is_triclinic != self.boundary.is_triclinic {
            return Err(Error::input("of the dump's box and the script's, only one is triclinic"));
        } else if table.names[Q].is_some() && !self.atom_style.has_charges {
            return Err(Error::input(format!("the atom style `{}` has no charges", self.atom_style.name)));
        }
        if reading.purges {
            self.remove(&vec![true; self.system.particles.len()]);
        }
        let state = |index| (self.wrapped(index), self.system.particles[index].velocity);
        let states = (0..self.system.particles.len()).map(state);
        let mut atoms: Vec<_> = states.map(|((place, image), velocity)| [place, image, velocity]).collect();
        if reading.takes_box {
            let (mut corners, own) =
                ([table.cell.origin, table.cell.origin + table.cell.size], self.corners());
            if self.dimension == 2 {
                corners = [0, 1].map(|end| corners[end].with_z(own[end].z));
            }
            self.set_box(corners, table.cell.tilt);
        }
        let (mut charges, mut is_absent, mut batch) =
            (self.charges(), vec![true; atoms.len()], Batch::default());
        for row in &table.rows {
            let whole = |field: usize, most: u64| match row[field] {
                value if (1.0..=most as f64).contains(&value) => Ok(value as u64),
                value => Err(Error::input(format!("the dump has the {} {value}", NAMES[field]))),
            };
            let id = whole(ID, LAST_ID)?;
            if let Some(index) = self.system.index_of(id) {
                is_absent[index] = false;
                if reading.replaces {
                    reading.update(table, row, &mut atoms[index]);
                    charges[index] = if table.names[Q].is_some() { row[Q] } else { charges[index] };
                }
            } else if reading.adds {
                let mut state = [DVec3::ZERO; 3];
                reading.update(table, row, &mut state);
                let ([place, image, velocity], kind) =
                    (state, whole(TYPE, self.types[0].count as u64)? as u32 - 1);
                let position = place + self.system.cell().along_edges(self.boundary.along_periodic(image));
                let atom = batch.atoms.push_mut(Atom {
                    place: Some(place),
                    charge: row[Q],
                    ..Atom::at(id, kind, position)
                });
                atom.particle.velocity = velocity;
            }
        }
        for (index, [place, image, velocity]) in atoms.into_iter().enumerate() {
            self.put_wrapped(index, place, image);
            self.system.particles[index].velocity = velocity;
        }
        if table.names[Q].is_some() {
            self.system.columns.set(CHARGE, charges);
        }
        if reading.trims {
            self.remove(&is_absent);
        }
        if !reading.keeps_ids {
            (self.last_id() + 1..).zip(&mut batch.atoms).for_each(|(id, atom)| atom.particle.id = id);
        }
        self.absorb(batch)?;
        self.shrink_wrap();
        self.check()
    }
}

impl Script {
    pub(crate) async fn open_dump(&mut self, name: &str) -> Result<Trajectory> {
        Trajectory::open(&self.find_file(name)?, Format::Dump).await
    }

    /// Changes the box and the atoms by the frame at `index`, and leaves the step alone.
    pub(crate) async fn take_frame(
        &mut self,
        file: &Trajectory,
        index: usize,
        reading: &DumpReading,
    ) -> Result<()> {
        self.world.take_table(&file.table(index, &reading.columns).await?, reading)
    }

    pub(super) async fn read_dump(&mut self, words: &mut Words<'_>) -> Result<()> {
        self.world.require_box(words)?;
        let (name, step): (_, u64) = (words.word("the file")?, words.whole("the step")?);
        let reading = DumpReading::read(words)?;
        let read = async {
            let file = self.open_dump(&name.replacen('*', &step.to_string(), 1)).await?;
            let index = (0..file.len()).find(|&index| file.step_of(index) == Ok(Some(step)));
            let lack =
                || file.damage.clone().unwrap_or(Error::input(format!("{name} has no frame of step {step}")));
            self.take_frame(&file, index.ok_or_else(lack)?, &reading).await?;
            if reading.sets_step { self.reset_step(step) } else { Ok(()) }
        };
        read.await.map_err(|error| words.error(error))
    }
}
