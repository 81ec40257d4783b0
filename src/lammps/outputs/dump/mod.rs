//! `dump`, `dump_modify`, `undump` and `write_dump`.

mod cfg;
mod dcd;
mod frame;
mod image;
mod modify;

pub(super) use modify::KEYWORDS;
use serde::{Deserialize, Serialize};

use super::formats::Formats;
use super::inputs::{Form, Input};
use super::look::{Look, Moment};
use super::schedule::Every;
use crate::base::error::Result;
use crate::formats::text::shortened;
use crate::lammps::{Group, Origin, Outbox, Outputs, Script, Style, Words};

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) enum Layout {
    Atom,
    Custom,
    Local,
    Xyz,
    Cfg,
    Dcd,
    Image,
}

pub(super) const DUMPS: &[Style<Layout>] = &[
    Style::new("atom", "", Layout::Atom),
    Style::new(
        "custom",
        "id, mol, proc, type, element, mass, q; x, xs, xu, xsu, ix, vx, fx and their like; computes, fixes, variables",
        Layout::Custom,
    ),
    Style::new("local", "index; computes", Layout::Local),
    Style::new("xyz", "", Layout::Xyz),
    Style::new("cfg", "as `custom`", Layout::Cfg),
    Style::new("dcd", "", Layout::Dcd),
    Style::new("image", image::KEYWORDS, Layout::Image),
    Style::new("atom/gz", "", Layout::Atom),
    Style::new("custom/gz", "", Layout::Custom),
    Style::new("local/gz", "", Layout::Local),
    Style::new("xyz/gz", "", Layout::Xyz),
];

#[derive(Clone, Serialize, Deserialize)]
struct Column {
    heading: String,
    /// Nothing for `index`.
    input: Option<Input>,
    /// Whether it names the atom's type by its element.
    is_element: bool,
}

/// An atom is written only if its value compares so.
#[derive(Clone, Serialize, Deserialize)]
struct Threshold {
    input: Input,
    comparison: String,
    value: f64,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Dump {
    id: String,
    origin: Origin,
    group: Group,
    layout: Layout,
    every: Every,
    /// A `*` in it stands for the step.
    file: String,
    columns: Vec<Column>,
    settings: Settings,
    image: Option<image::Image>,
    is_open: bool,
    /// How many frames it has written, and the step of the latest.
    frames: u64,
    latest: Option<u64>,
    /// In that frame.
    atoms: usize,
}

/// Of `dump_modify`.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Settings {
    appends: bool,
    writes_first: bool,
    delay: u64,
    /// The variable that skips a frame unless it is 0.
    skip: Option<String>,
    pad: usize,
    formats: Formats,
    elements: Vec<String>,
    label: Option<String>,
    omits_heading: bool,
    has_time: bool,
    has_units: bool,
    is_unscaled: bool,
    has_images: bool,
    is_unwrapped: bool,
    region: Option<String>,
    thresholds: Vec<Threshold>,
    /// The column, and whether it falls. Else rows are in order of id.
    order: Option<(usize, bool)>,
}

impl Dump {
    fn read(script: &Script, words: &mut Words, id: &str, has_interval: bool) -> Result<Self> {
        let (group, layout) = (script.world.group(words)?, words.style(DUMPS)?.read);
        let every = Every::Steps(if has_interval { words.count::<u32>("the interval")?.into() } else { 1 });
        // One process writes all.
        let file = words.word("the file")?.replacen('%', "0", 1);
        let is_other = [".bin", ".lammpsbin", ".zst", ".mpiio"].iter().any(|end| file.ends_with(end));
        words.require(
            !is_other,
            "binary and Zstandard dumps are not supported; a name with `.gz` is gzipped",
        )?;
        let mut own = Self {
            id: id.into(),
            origin: words.origin(),
            group,
            layout,
            every,
            file,
            columns: Vec::new(),
            settings: Settings::default(),
            image: None,
            is_open: false,
            frames: 0,
            latest: None,
            atoms: 0,
        };
        let mut names = Vec::new();
        if layout == Layout::Image {
            script.world.require_box(words)?;
            let is_numbered = own.file.contains('*') || !has_interval;
            words.require(is_numbered, "each picture is a file, so the name needs a `*` for the step")?;
            (own.image, names) = image::Image::read(script, words).map(|(own, names)| (Some(own), names))?;
        }
        while matches!(layout, Layout::Custom | Layout::Local | Layout::Cfg)
            && (names.is_empty() || words.peek().is_some_and(|word| word != "modify"))
        {
            names.push(words.word("a column")?);
        }
        own.set_columns(script, words, &names).map(|()| own)
    }

    fn form(&self) -> Form {
        if self.layout == Layout::Local { Form::Local } else { Form::PerAtom }
    }

    /// Those `given`, unless the style has its own.
    fn set_columns(&mut self, script: &Script, words: &Words, given: &[&str]) -> Result<()> {
        let Settings { is_unscaled, has_images, is_unwrapped, .. } = self.settings;
        let places = if is_unscaled { ["x", "y", "z"] } else { ["xs", "ys", "zs"] };
        let names = match self.layout {
            Layout::Atom => {
                [&["id", "type"][..], &places[..], if has_images { &["ix", "iy", "iz"] } else { &[] }]
                    .concat()
            }
            Layout::Xyz => vec!["element", "x", "y", "z"],
            Layout::Dcd => if is_unwrapped { ["xu", "yu", "zu"] } else { ["x", "y", "z"] }.into(),
            Layout::Cfg => {
                words.require(cfg::has_columns(given), "the first columns must be `mass type xs ys zs`")?;
                [&["mass", "element"], &given[2..]].concat()
            }
            _ => given.into(),
        };
        let mut columns = Vec::new();
        for name in names {
            let is_element = name == "element";
            if name == "index" && self.layout == Layout::Local {
                columns.push(Column { heading: name.into(), input: None, is_element });
                continue;
            }
            for input in
                Input::read_all(script, words, &[if is_element { "type" } else { name }], self.form())?
            {
                let heading = if is_element { name } else { &input.name }.into();
                columns.push(Column { heading, input: Some(input), is_element });
            }
        }
        words.require(columns.iter().any(|column| column.input.is_some()), "a compute is missing")?;
        self.columns = columns;
        Ok(())
    }

    fn inputs(&self) -> impl Iterator<Item = &Input> {
        self.columns.iter().flat_map(|column| &column.input)
    }

    pub fn check(&self, script: &Script) -> Result<()> {
        self.inputs()
            .try_for_each(|input| input.check(script, self.form()))
            .map_err(|error| self.origin.locate(error))
    }

    pub fn open(&mut self, outbox: &mut Outbox) -> Result<()> {
        if !self.is_open && !self.file.contains('*') {
            outbox.open(&self.file, self.settings.appends).map_err(|error| self.origin.locate(error))?;
            self.is_open = true;
        }
        Ok(())
    }

    pub fn after(&self, step: u64) -> u64 {
        self.every.after(step)
    }

    fn file_at(&self, step: u64) -> String {
        self.file.replacen('*', &format!("{step:00$}", self.settings.pad), 1)
    }

    /// With the number of its rows.
    fn frame(&self, script: &Script, look: &Look) -> Result<(Vec<u8>, usize)> {
        let table = frame::Table::of(self, script, look)?;
        let bytes = match &self.image {
            Some(image) => image.frame(&self.file, script, look, &table)?,
            None if self.layout == Layout::Dcd => {
                dcd::frame(self, script, look, &table.columns, &table.rows)?
            }
            None => table.text(self, script, look)?.into(),
        };
        Ok((bytes, table.rows.len()))
    }

    /// A file that is not open takes just this frame.
    fn write(&self, outbox: &mut Outbox, step: u64, frame: &[u8]) -> Result<()> {
        if self.is_open {
            outbox.write(&self.file, frame);
        } else if self.settings.appends {
            outbox.open(&self.file_at(step), true)?;
            outbox.write(&self.file_at(step), frame);
            outbox.close(&self.file_at(step));
        } else {
            outbox.save(&self.file_at(step), frame)?;
        }
        Ok(())
    }
}

impl Outputs {
    pub fn dumps_group(&self, group: Group) -> bool {
        self.dumps.iter().any(|dump| dump.group == group)
    }
}

impl Script {
    pub(super) fn dump(&mut self, words: &mut Words) -> Result<()> {
        let id = words.word("the ID")?;
        let is_new = self.outputs.dumps.iter().all(|dump| dump.id != id);
        words.require(
            is_new,
            format_args!("there is a dump `{0}` already; `undump {0}` ends it", shortened(id)),
        )?;
        let dump = Dump::read(self, words, id, true)?;
        words.end()?;
        self.outputs.dumps.push(dump);
        Ok(())
    }

    fn named_dump(&self, words: &mut Words) -> Result<usize> {
        let id = words.word("the ID")?;
        let found = self.outputs.dumps.iter().position(|dump| dump.id == id);
        found.ok_or_else(|| words.error(format!("there is no dump `{}`", shortened(id))))
    }

    pub(super) fn dump_modify(&mut self, words: &mut Words) -> Result<()> {
        let at = self.named_dump(words)?;
        let mut dump = self.outputs.dumps[at].clone();
        dump.modify(self, words)?;
        self.outputs.dumps[at] = dump;
        Ok(())
    }

    pub(super) fn undump(&mut self, words: &mut Words) -> Result<()> {
        let dump = self.outputs.dumps.remove(self.named_dump(words)?);
        self.outbox.close(&dump.file);
        Ok(())
    }

    pub(super) fn write_dump(&mut self, words: &mut Words) -> Result<()> {
        self.world.require_box(words)?;
        let mut dump = Dump::read(self, words, "", false)?;
        if words.take("modify") {
            dump.modify(self, words)?;
        }
        words.end()?;
        let (frame, _) = dump.frame(self, &self.look()).map_err(|error| words.error(error))?;
        dump.write(&mut self.outbox, self.clock.step, &frame).map_err(|error| words.error(error))
    }

    pub(super) fn serve_dump(&mut self, at: usize, look: &Look, moment: Moment) -> Result<()> {
        let (dump, step, is_first) = (&self.outputs.dumps[at], self.clock.step, moment == Moment::First);
        let has_converged =
            moment == Moment::Last && self.clock.is_minimizing && step < self.outputs.planned_end;
        let is_due = dump.every.is_due(step, is_first) || has_converged;
        let is_due = is_due || (is_first && dump.settings.writes_first && dump.latest.is_none());
        let is_due = is_due && dump.latest != Some(step) && step >= dump.settings.delay;
        let frame = || match &dump.settings.skip {
            _ if !is_due => Ok(None),
            Some(name) if self.variable(name, look)? != 0.0 => Ok(None),
            _ => dump.frame(self, look).map(Some),
        };
        let frame = frame().map_err(|error| dump.origin.locate(error))?;
        let every = dump.every.renewed(self, look, is_first)?;
        let dump = &mut self.outputs.dumps[at];
        dump.every = every;
        if let Some((frame, rows)) = frame {
            dump.write(&mut self.outbox, step, &frame).map_err(|error| dump.origin.locate(error))?;
            dump.atoms = rows;
            dump.frames += 1;
            dump.latest = Some(step);
        }
        Ok(())
    }
}
