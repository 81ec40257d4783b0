//! The keywords of `dump_modify`.

use super::{Dump, Layout, Threshold};
use crate::base::error::Result;
use crate::lammps::outputs::formats::column;
use crate::lammps::outputs::inputs::{Form, Input};
use crate::lammps::outputs::schedule::Every;
use crate::lammps::{Script, Words};

pub(crate) const KEYWORDS: &str = "append, colname, delay, element, every, first, format, header, image, label, pad, \
    region, scale, skip, sort, thresh, time, units, unwrap; of pictures: acolor, adiam, amap, backcolor, bcolor, \
    bdiam, boxcolor, color; balance, buffer, flush and pbc change nothing";

impl Dump {
    pub(super) fn modify(&mut self, script: &Script, words: &mut Words) -> Result<()> {
        words.require(words.peek().is_some(), "a keyword is missing")?;
        while let Some(keyword) = words.optional() {
            let (settings, has_atoms) = (&mut self.settings, self.layout != Layout::Local);
            match (keyword, self.layout) {
                ("balance" | "buffer" | "flush" | "pbc", _) => _ = words.flag(keyword)?,
                ("compression_level" | "fileper" | "nfile", _) => _ = words.whole::<i32>(keyword)?,
                ("append", _) => settings.appends = words.flag(keyword)?,
                ("first", _) => settings.writes_first = words.flag(keyword)?,
                ("header", _) => settings.omits_heading = !words.flag(keyword)?,
                ("time", _) => settings.has_time = words.flag(keyword)?,
                ("units", _) => settings.has_units = words.flag(keyword)?,
                ("delay", _) => settings.delay = words.whole(keyword)?,
                ("pad", _) => settings.pad = words.whole::<u8>(keyword)?.into(),
                ("every", _) => self.every = Every::read_positive(words)?,
                ("format", _) => settings.formats.read(words, self.columns.len())?,
                ("label", Layout::Local) => settings.label = Some(words.word(keyword)?.into()),
                ("scale" | "image", Layout::Atom) | ("unwrap", Layout::Dcd) => {
                    match (keyword, words.flag(keyword)?) {
                        ("scale", is_on) => settings.is_unscaled = !is_on,
                        ("image", is_on) => settings.has_images = is_on,
                        (_, is_on) => settings.is_unwrapped = is_on,
                    }
                    self.set_columns(script, words, &[])?;
                }
                ("skip", _) => {
                    let name = words.word("the variable")?;
                    settings.skip =
                        Some(name.strip_prefix("v_").ok_or_else(|| words.unsupported(name))?.into());
                }
                ("element", _) if has_atoms => {
                    let names =
                        script.world.system.masses.iter().map(|_| words.word("an element").map(String::from));
                    settings.elements = names.collect::<Result<_>>()?;
                }
                ("region", _) if words.take("none") => settings.region = None,
                ("region", _) if has_atoms => settings.region = Some(script.world.region(words)?.0.into()),
                ("thresh", _) if words.take("none") => settings.thresholds.clear(),
                ("thresh", _) if has_atoms => {
                    let name = words.word("the attribute")?;
                    let input = Input::read(script, words, name, Form::PerAtom)?;
                    let comparison =
                        words.choice("the comparison", &["<", "<=", ">", ">=", "==", "!=", "|^"])?.into();
                    settings.thresholds.push(Threshold {
                        input,
                        comparison,
                        value: words.real("the threshold")?,
                    });
                }
                ("sort", _) if words.take("off") || words.take("id") => settings.order = None,
                ("sort", _) => {
                    let number = words.whole::<isize>("the column")?;
                    let is_known = (1..=self.columns.len()).contains(&number.unsigned_abs());
                    words.require(is_known, format_args!("there is no column {}", number.unsigned_abs()))?;
                    settings.order = Some((number.unsigned_abs() - 1, number < 0));
                }
                ("colname", _) => {
                    let at = column(words, self.columns.iter().map(|column| &*column.heading))?;
                    self.columns[at].heading = words.word("the heading")?.into();
                }
                _ => self.image.as_mut().ok_or_else(|| words.unsupported(keyword))?.modify(keyword, words)?,
            }
        }
        Ok(())
    }
}
