//! `rerun`: a run whose steps are the frames of dumps.

use std::collections::VecDeque;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::base::error::{Error, Result};
use crate::formats::trajectory::Trajectory;
use crate::lammps::{DumpReading, Script, Words};

const KEYWORDS: [&str; 8] = ["first", "last", "every", "skip", "start", "stop", "post", "dump"];

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Rerun {
    files: Vec<String>,
    reading: DumpReading,
    /// Those still to come: the file, the place in it, and the step.
    frames: VecDeque<(usize, usize, u64)>,
}

impl Rerun {
    /// With its `start` and `stop`.
    pub async fn read(script: &mut Script, words: &mut Words<'_>) -> Result<(Self, [Option<u64>; 2])> {
        let mut files = vec![words.word("the file")?.to_owned()];
        while words.peek().is_some_and(|word| !KEYWORDS.contains(&word)) {
            files.extend(words.optional().map(String::from));
        }
        let (mut first, mut last, mut every, mut skip, mut ramp) = (0, u64::MAX, 0, 1, [None; 2]);
        loop {
            words.require(words.peek().is_some(), "the keyword `dump` is missing")?;
            match words.choice("the keyword", &KEYWORDS)? {
                "first" => first = words.whole("the first step")?,
                "last" => last = words.whole("the last step")?,
                "every" => every = words.whole("the interval")?,
                "skip" => skip = words.count("the stride")?,
                "start" => ramp[0] = Some(words.whole("the start")?),
                "stop" => ramp[1] = Some(words.whole("the stop")?),
                "post" => _ = words.flag("post")?,
                _ => break,
            }
        }
        let (reading, mut all) = (DumpReading::read(words)?, Vec::<(usize, usize, u64)>::new());
        for (file, name) in files.iter().enumerate() {
            let dump = script.open_dump(name).await.map_err(|error| words.error(error))?;
            for place in 0..dump.len() {
                let step =
                    dump.step_of(place).map_err(|error| words.error(error))?.unwrap_or(all.len() as u64);
                let fits = all
                    .last()
                    .is_none_or(|before| step > before.2 && (every == 0 || step.is_multiple_of(every)));
                all.extend((fits && (first..=last).contains(&step)).then_some((file, place, step)));
            }
        }
        let frames: VecDeque<_> = all.into_iter().step_by(skip).collect();
        words.require(!frames.is_empty(), "the files have no such frame")?;
        Ok((Self { files, reading, frames }, ramp))
    }

    /// Those of its next frame and of its last.
    pub fn steps(&self) -> [u64; 2] {
        [self.frames.front(), self.frames.back()].map(|frame| frame.map_or(0, |frame| frame.2))
    }

    /// `open` keeps the file for the next time.
    pub async fn take_frame(
        &mut self,
        script: &mut Script,
        open: &mut Option<Arc<(usize, Trajectory)>>,
    ) -> Result<()> {
        let (file, place, step) = self.frames.pop_front().ok_or_else(|| Error::input("no frame is left"))?;
        let dump = match open.take().filter(|dump| dump.0 == file) {
            Some(dump) => dump,
            None => Arc::new((file, script.open_dump(&self.files[file]).await?)),
        };
        if place >= dump.1.len() {
            return Err(Error::in_file(self.files[file].as_ref(), "has become shorter"));
        }
        script.take_frame(&open.insert(dump).1, place, &self.reading).await?;
        script.clock.reset(step, None);
        Ok(())
    }
}
