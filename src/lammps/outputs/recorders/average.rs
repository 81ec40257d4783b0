//! What the fixes `ave/*` have in common: their keywords, their files, and averages of averages.

use std::collections::VecDeque;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::base::error::{Error, Result};
use crate::lammps::outputs::computes::MOST_NUMBERS;
use crate::lammps::outputs::inputs::Input;
use crate::lammps::{Format, Outbox, Words, general};

/// The results that `ave` takes together.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Results {
    /// How many of the latest count, or nothing for all.
    window: Option<usize>,
    /// Those, or for all of them their sum.
    kept: VecDeque<Arc<[f64]>>,
    pub count: usize,
}

impl Results {
    pub fn is_single(&self) -> bool {
        self.window == Some(1)
    }

    pub fn is_running(&self) -> bool {
        self.window.is_none()
    }

    /// Adds one, and gives the whole by `join`, which takes the index of two numbers.
    pub fn joined(&mut self, result: Vec<f64>, join: impl Fn(usize, f64, f64) -> f64) -> Vec<f64> {
        if self.window == Some(self.kept.len()) {
            self.kept.pop_front();
        }
        self.count = self.window.map_or(self.count, |_| self.kept.len()) + 1;
        let mut whole = result.clone();
        for earlier in &self.kept {
            whole
                .iter_mut()
                .zip(&**earlier)
                .enumerate()
                .for_each(|(at, (own, other))| *own = join(at, *own, *other));
        }
        if self.window.is_none() {
            self.kept = [whole.as_slice().into()].into();
        } else {
            self.kept.push_back(result.into());
        }
        whole
    }

    pub fn mean(&mut self, result: Vec<f64>) -> Result<Vec<f64>> {
        if !self.is_single() && self.kept.front().is_some_and(|earlier| earlier.len() != result.len()) {
            return Err(changed_length());
        }
        self.make_room(result.len())?;
        Ok(self.joined(result, |_, a, b| a + b).into_iter().map(|sum| sum / self.count as f64).collect())
    }

    /// For results of so many numbers.
    pub fn make_room(&self, numbers: usize) -> Result<()> {
        match self.window.unwrap_or(1).saturating_mul(numbers) <= MOST_NUMBERS {
            true => Ok(()),
            false => Err(Error::input(format!("it would hold more than {MOST_NUMBERS} numbers"))),
        }
    }
}

pub(super) fn changed_length() -> Error {
    Error::input("the number of rows has changed within an average")
}

pub(super) struct Options<'a> {
    pub results: Results,
    pub start: u64,
    /// With the space before it.
    pub format: String,
    pub titles: [Option<&'a str>; 3],
    /// Its name, and whether it is appended to.
    file: Option<(&'a str, bool)>,
    overwrites: bool,
}

impl<'a> Options<'a> {
    /// `other` takes a keyword of the fix's own.
    pub fn read(
        words: &mut Words<'a>,
        mut other: impl FnMut(&'a str, &mut Words<'a>) -> Result<()>,
    ) -> Result<Self> {
        let results = Results { window: Some(1), kept: VecDeque::new(), count: 0 };
        let mut own = Self {
            results,
            start: 0,
            format: " %g".into(),
            titles: [None; 3],
            file: None,
            overwrites: false,
        };
        while let Some(keyword) = words.optional() {
            match keyword {
                "ave" => {
                    own.results.window = match words.choice(keyword, &["one", "running", "window"])? {
                        "one" => Some(1),
                        "running" => None,
                        _ => Some(words.count("the window")?),
                    }
                }
                "start" => own.start = words.whole::<u64>(keyword)?.min(crate::lammps::LAST_STEP),
                "file" | "append" => own.file = Some((words.word("the file")?, keyword == "append")),
                "overwrite" => own.overwrites = true,
                "format" => {
                    own.format = words.word("the format")?.into();
                    Format::parse(&own.format).map_err(|error| words.error(error))?;
                }
                "title1" => own.titles[0] = Some(words.word(keyword)?),
                "title2" => own.titles[1] = Some(words.word(keyword)?),
                "title3" => own.titles[2] = Some(words.word(keyword)?),
                _ => other(keyword, words)?,
            }
        }
        Ok(own)
    }

    /// Begins the file, with these titles unless the script has its own.
    pub fn report(&self, outbox: &mut Outbox, words: &Words, titles: &[String]) -> Result<Option<Report>> {
        let Some((name, appends)) = self.file else { return Ok(None) };
        words.require(!(appends && self.overwrites), "`overwrite` would lose what `append` is to keep")?;
        let lines = titles.iter().zip(self.titles).map(|(usual, own)| format!("{}\n", own.unwrap_or(usual)));
        Report::begin(outbox, words, name, appends, lines.collect(), self.overwrites).map(Some)
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Report {
    pub name: String,
    /// If each result replaces the one before.
    heading: Option<String>,
}

impl Report {
    pub fn begin(
        outbox: &mut Outbox,
        words: &Words,
        name: &str,
        appends: bool,
        heading: String,
        overwrites: bool,
    ) -> Result<Self> {
        outbox.open(name, appends).map_err(|error| words.error(error))?;
        outbox.write(name, &heading);
        Ok(Self { name: name.into(), heading: overwrites.then_some(heading) })
    }

    pub fn write(&self, outbox: &mut Outbox, text: &str) -> Result<()> {
        match &self.heading {
            Some(heading) => outbox.save(&self.name, format!("{heading}{text}"))?,
            None => outbox.write(&self.name, text),
        }
        Ok(())
    }
}

/// Each after a space, here and below.
pub(super) fn names(inputs: &[Input]) -> String {
    inputs.iter().map(|input| format!(" {}", input.name)).collect()
}

pub(super) fn plain(numbers: &[f64]) -> String {
    numbers.iter().map(|&number| format!(" {}", general(number, 6))).collect()
}

pub(super) fn formatted(format: &Format, numbers: &[f64]) -> String {
    numbers.iter().map(|&number| format.number(number)).collect()
}
