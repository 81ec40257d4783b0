//! The colours and diameters of a picture: the keywords of `dump_modify` for `dump image`.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::base::error::Result;
use crate::formats::text::shortened;
use crate::lammps::{Script, Words};

pub(super) type Colour = [u8; 3];

pub(super) const RED: Colour = [255, 0, 0];
pub(super) const GREEN: Colour = [0, 128, 0];
pub(super) const BLUE: Colour = [0, 0, 255];
const YELLOW: Colour = [255, 255, 0];
const OF_TYPES: [Colour; 6] = [RED, GREEN, BLUE, YELLOW, [0, 255, 255], [255, 0, 255]];

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Palette {
    /// The colour and the diameter of each type.
    pub atoms: Vec<(Colour, f64)>,
    pub bonds: Vec<(Colour, f64)>,
    pub background: Colour,
    pub outline: Colour,
    pub map: Map,
    named: BTreeMap<String, Colour>,
}

/// An end of a range, or a number in it.
#[derive(Clone, Copy, Serialize, Deserialize)]
enum Mark {
    Min,
    Max,
    At(f64),
}

#[derive(Clone, Copy, Serialize, Deserialize)]
enum Blend {
    Continuous,
    Discrete,
    /// The colours take turns, each for so long.
    Sequential(f64),
}

/// From a value to a colour.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Map {
    range: [Mark; 2],
    /// Whether the marks of the entries are shares of the range.
    is_fractional: bool,
    blend: Blend,
    entries: Vec<([Mark; 2], Colour)>,
}

impl Mark {
    fn read(words: &mut Words) -> Result<Self> {
        Ok(match () {
            () if words.take("min") => Self::Min,
            () if words.take("max") => Self::Max,
            () => Self::At(words.real("a value of the map")?),
        })
    }

    fn within(self, [low, high]: [f64; 2]) -> f64 {
        match self {
            Self::Min => low,
            Self::Max => high,
            Self::At(value) => value,
        }
    }
}

impl Map {
    /// `extremes` are those of all values in the picture.
    pub fn colour(&self, value: f64, extremes: [f64; 2]) -> Colour {
        let [low, high] = self.range.map(|mark| mark.within(extremes));
        let value = value.max(low).min(high);
        let (value, range) = match self.is_fractional {
            true => (if high > low { (value - low) / (high - low) } else { 0.0 }, [0.0, 1.0]),
            false => (value, [low, high]),
        };
        let marks = |at: usize| self.entries[at].0.map(|mark| mark.within(range));
        let last = self.entries.len() - 1;
        match self.blend {
            Blend::Sequential(width) => self.entries[((value - range[0]) / width) as usize % (last + 1)].1,
            Blend::Discrete => {
                let holds = |&at: &usize| (marks(at)[0]..=marks(at)[1]).contains(&value);
                self.entries[(0..last).find(holds).unwrap_or(last)].1
            }
            Blend::Continuous => {
                let above = (1..last).find(|&at| value <= marks(at)[0]).unwrap_or(last);
                let [from, to] = [above - 1, above].map(|at| marks(at)[0]);
                let share = if to > from { (value - from) / (to - from) } else { 0.0 };
                std::array::from_fn(|part| {
                    let [from, to] = [above - 1, above].map(|at| f64::from(self.entries[at].1[part]));
                    (from + share * (to - from)).round() as u8
                })
            }
        }
    }
}

impl Palette {
    pub fn new(script: &Script) -> Self {
        let types =
            |count, diameter| OF_TYPES.into_iter().cycle().take(count).map(move |own| (own, diameter));
        Self {
            atoms: types(script.world.types[0].count, 1.0).collect(),
            bonds: types(script.world.types[1].count, 0.5).collect(),
            background: [0; 3],
            outline: YELLOW,
            map: Map {
                range: [Mark::Min, Mark::Max],
                is_fractional: true,
                blend: Blend::Continuous,
                entries: vec![([Mark::Min; 2], BLUE), ([Mark::Max; 2], RED)],
            },
            named: BTreeMap::new(),
        }
    }

    /// LAMMPS's names are those of CSS.
    fn called(&self, name: &str, words: &Words) -> Result<Colour> {
        let of_css = || {
            let found = color::parse_color(name).ok()?.to_alpha_color::<color::Srgb>().to_rgba8();
            Some([found.r, found.g, found.b])
        };
        let found = self.named.get(name).copied().or_else(of_css);
        found.ok_or_else(|| words.error(format!("there is no colour `{}`", shortened(name))))
    }

    fn colour(&self, words: &mut Words) -> Result<Colour> {
        words.word("the colour").and_then(|name| self.called(name, words))
    }

    fn read_map(&self, words: &mut Words) -> Result<Map> {
        let range = [Mark::read(words)?, Mark::read(words)?];
        let style = words.choice("the style of the map", &["ca", "cf", "da", "df", "sa", "sf"])?;
        let blend = match &style[..1] {
            "c" => words.real("delta").map(|_| Blend::Continuous)?,
            "d" => words.real("delta").map(|_| Blend::Discrete)?,
            _ => Blend::Sequential(words.positive("delta")?),
        };
        let entry = |words: &mut Words| {
            let marks = match blend {
                Blend::Continuous => [Mark::read(words)?; 2],
                Blend::Discrete => [Mark::read(words)?, Mark::read(words)?],
                Blend::Sequential(_) => [Mark::Min; 2],
            };
            Ok((marks, self.colour(words)?))
        };
        let count: usize = words.count("the number of entries")?;
        words.require(count > 1 || !matches!(blend, Blend::Continuous), "a continuous map has two ends")?;
        let entries = (0..count).map(|_| entry(words)).collect::<Result<_>>()?;
        Ok(Map { range, is_fractional: style.ends_with('f'), blend, entries })
    }

    fn types(&mut self, keyword: &str, words: &mut Words) -> Result<&mut [(Colour, f64)]> {
        let all = if keyword.starts_with('a') { &mut self.atoms } else { &mut self.bonds };
        let range = words.range("the type", all.len())?;
        Ok(&mut all[range.start() - 1..*range.end()])
    }

    pub fn modify(&mut self, keyword: &str, words: &mut Words) -> Result<()> {
        match keyword {
            "backcolor" => self.background = self.colour(words)?,
            "boxcolor" => self.outline = self.colour(words)?,
            "amap" => self.map = self.read_map(words)?,
            "color" => {
                let (name, parts) = (words.word("the name")?, words.vector("the colour")?.to_array());
                words.require(
                    parts.iter().all(|part| (0.0..=1.0).contains(part)),
                    "R, G and B are from 0 to 1",
                )?;
                self.named.insert(name.into(), parts.map(|part| (255.0 * part).round() as u8));
            }
            "adiam" | "bdiam" => {
                let (types, diameter) = (self.types(keyword, words)?, words.positive("the diameter")?);
                types.iter_mut().for_each(|own| own.1 = diameter);
            }
            "acolor" | "bcolor" => {
                let names = words.remaining().get(1).copied().unwrap_or("");
                let colours: Result<Vec<_>> = names.split('/').map(|name| self.called(name, words)).collect();
                let types = self.types(keyword, words)?;
                words.word("the colour")?;
                types.iter_mut().zip(colours?.iter().cycle()).for_each(|(own, colour)| own.0 = *colour);
            }
            _ => return Err(words.unsupported(keyword)),
        }
        Ok(())
    }
}
