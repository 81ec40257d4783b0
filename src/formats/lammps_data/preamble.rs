//! What stands above a data file's counts: the units in its title, and the comments of our own files.
//!
//! Those give LAMMPS's commands after `#`, and a [`Physics`] after `#@`, going on after `#+`.

use std::io::{self, Write};

use toml::{Table, Value};
use xxhash_rust::xxh3::Xxh3;

use crate::base::error::Result;
use crate::force_field::PairStyle;
use crate::formats::snapshot::Physics;
use crate::formats::text::{TextFile, shortened};

pub(super) const TITLE: &str = "LAMMPS data file from Mesoscope";
/// In bytes. LAMMPS reads no line of more than 255.
const LINE: usize = 200;

/// Each field is absent unless the file states it.
#[derive(Default)]
pub(crate) struct Preamble {
    pub units: Option<String>,
    /// Whether a program wrote the file that ends all its lines.
    pub(super) is_generated: bool,
    /// Of a file of ours. Its `pair_checksum` is left only if the keys hold the whole pair potential.
    pub physics: Option<Physics>,
    pub(super) pair_style: Option<&'static str>,
    /// What `pair_style` has before its cutoff.
    pub(super) common: Vec<f64>,
}

impl Preamble {
    pub fn is_ours(start: &TextFile) -> bool {
        start.text().trim_start().starts_with(TITLE)
    }

    /// Whether it has our comments, whatever has become of its title.
    pub fn has_physics(start: &TextFile) -> bool {
        Self::is_ours(start) || start.text().contains("\n#@ pair_checksum")
    }

    pub fn of(file: &TextFile) -> Result<Self> {
        let mut lines = file.raw_lines().filter(|line| !line.text.is_empty());
        let title = lines.next().map_or("", |line| line.text);
        let units =
            title.split(',').find_map(|part| part.trim().strip_prefix("units")?.trim().strip_prefix('='));
        let mut preamble = Self {
            units: units.map(|units| shortened(units.trim())),
            is_generated: Self::is_ours(file) || title.contains("via write_data"),
            ..Self::default()
        };
        if !Self::has_physics(file) {
            return Ok(preamble);
        }
        let (mut commands, mut assignments, mut first) = (Table::new(), String::new(), None);
        let mut pair_lines = Vec::new();
        let head = lines.take_while(|line| !line.text.starts_with(|first: char| first.is_ascii_digit()));
        for line in head.filter(|line| line.text.starts_with('#')) {
            match line.text.split_at_checked(2) {
                Some(("#@", text)) => {
                    assignments += if first.is_some() { ", " } else { "" };
                    assignments += text.trim_start();
                    first.get_or_insert(line);
                }
                Some(("#+", text)) => assignments += text.trim_start(),
                _ => {
                    let command = line.text[1..].trim_start();
                    pair_lines.extend(Some(command).filter(|command| command.starts_with("pair_")));
                    preamble.take(&command.split_whitespace().collect::<Vec<_>>(), &mut commands);
                }
            }
        }
        let mut physics = match first {
            Some(line) => Physics::parse(&assignments).map_err(|cause| line.error(cause))?,
            None => {
                let lacks =
                    vec!["the gravity, constraints, pins and thermostat that its run may have had".into()];
                Physics { lacks, ..Physics::default() }
            }
        };
        let section = file.text().split_once("\nPair").map_or("", |(_, section)| section);
        let rows = section.lines().skip(1).map(str::trim).filter(|row| !row.is_empty());
        pair_lines.extend(rows.take_while(|row| !row.starts_with(char::is_alphabetic)));
        // Coefficients or commands that have been edited outrank the keys.
        if physics.pair_checksum == Some(checksum(pair_lines)) {
            commands.retain(|key, _| !key.starts_with("pair."));
        } else {
            physics.pair_checksum = None;
            physics.keys.retain(|key, _| !key.starts_with("pair."));
        }
        physics.keys.extend(commands);
        Ok(Self { physics: Some(physics), ..preamble })
    }

    /// Makes scene keys of a command as we write it. Anything else is a plain comment.
    fn take(&mut self, words: &[&str], keys: &mut Table) -> Option<()> {
        let positive = |word: &str| word.parse().ok().filter(|value: &f64| value.is_finite() && *value > 0.0);
        let weight = |word: &str| word.parse().ok().filter(|value: &f64| (0.0..=1.0).contains(value));
        let mut set = |key: &str, value: Value| drop(keys.insert(key.into(), value));
        match *words {
            ["dimension", count @ ("2" | "3")] => {
                set("particles.dimension", count.parse::<i64>().ok()?.into())
            }
            ["boundary", x, y, z] => {
                let sides = [x, y, z].map(|side| if side == "p" { "periodic" } else { "wall" });
                set("box.sides", sides.to_vec().into());
            }
            ["pair_style", style, ref numbers @ .., cutoff] => {
                let (name, _, is_smooth) = PairStyle::lammps_names().find(|own| own.0 == style)?;
                self.pair_style = Some(name);
                self.common = numbers.iter().map(|word| positive(word)).collect::<Option<_>>()?;
                set("pair.cutoff", positive(cutoff)?.into());
                set("pair.shift", if is_smooth { "force" } else { "none" }.into());
            }
            ["pair_modify", "shift", "yes"] => set("pair.shift", "energy".into()),
            ["pair_modify", "tail", "yes"] => set("pair.tail", true.into()),
            ["special_bonds", "lj", near, next, far] => {
                set("bonded.pair_scale", vec![weight(near)?, weight(next)?, weight(far)?].into());
            }
            _ => {}
        }
        Some(())
    }
}

/// Of the words in these lines.
pub(super) fn checksum<'a>(lines: impl IntoIterator<Item = &'a str>) -> String {
    let mut hash = Xxh3::new();
    for word in lines.into_iter().flat_map(str::split_whitespace) {
        hash.update(word.as_bytes());
        hash.update(b" ");
    }
    format!("{:08x}", hash.digest() as u32)
}

pub(super) fn write_physics(out: &mut dyn Write, physics: &Physics) -> io::Result<()> {
    for assignment in physics.assignments() {
        let (mut rest, mut mark) = (assignment.as_str(), '@');
        while !rest.is_empty() {
            // Spaces at the ends of a line would be lost.
            let keeps_spaces = |&at: &usize| {
                rest.split_at_checked(at)
                    .is_some_and(|(line, next)| !line.ends_with(' ') && !next.starts_with(' '))
            };
            let line;
            (line, rest) = rest.split_at((1..=LINE).rfind(keeps_spaces).unwrap_or(rest.len()));
            writeln!(out, "#{mark} {line}")?;
            mark = '+';
        }
    }
    Ok(())
}
