//! `fix print`.

use serde::{Deserialize, Serialize};

use super::average::Report;
use super::{Kind, Recorder};
use crate::base::error::Result;
use crate::lammps::outputs::schedule::{Every, Sampling};
use crate::lammps::{Look, Moment, Origin, Script, Shape, Words};

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Print {
    pub every: Every,
    pub is_on_screen: bool,
    text: String,
}

pub(super) fn read(script: &mut Script, words: &mut Words, id: &str, group: &str) -> Result<Recorder> {
    let mut print = Print {
        every: Every::read_positive(words)?,
        text: words.word("the text")?.into(),
        is_on_screen: true,
    };
    let (mut file, mut title) = (None, format!("# Fix print output for fix {id}"));
    while let Some(keyword) = words.optional() {
        match keyword {
            "file" | "append" => file = Some((words.word("the file")?, keyword == "append")),
            "screen" => print.is_on_screen = words.flag(keyword)?,
            "title" => title = words.word(keyword)?.into(),
            _ => return Err(words.unsupported(keyword)),
        }
    }
    let begin =
        |(name, appends)| Report::begin(&mut script.outbox, words, name, appends, title + "\n", false);
    let file = file.map(begin).transpose()?;
    Ok(Recorder {
        file,
        ..Recorder::new(script, words, group, Sampling::new(1, 1, 1), Shape::default(), Kind::Print(print))?
    })
}

impl Print {
    /// The line if one is due, and when the next is.
    pub fn sample(
        &self,
        script: &Script,
        look: &Look,
        moment: Moment,
        origin: &Origin,
    ) -> Result<(String, Every)> {
        let is_first = moment == Moment::First;
        let line = match self.every.is_due(script.clock.step, is_first) {
            true => script.substituted(&self.text, look).map_err(|error| origin.locate(error))? + "\n",
            false => String::new(),
        };
        Ok((line, self.every.renewed(script, look, is_first)?))
    }
}
