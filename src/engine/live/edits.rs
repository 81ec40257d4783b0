//! The user's changes to a run: which can be undone, and whether a file holds them.
//!
//! An edit is all the commands of one click, drag or key. Those of lessons and sweeps are none.

use crate::engine::timeline::{Future, Timeline};
use crate::error::Result;

pub(super) struct Edits {
    /// For each edit, the number of commands before it on the timeline.
    starts: Vec<usize>,
    /// Whether the next command belongs to the last edit.
    goes_on: bool,
    /// What each undo has taken away, with the starts of its edits.
    undone: Vec<(Future, Vec<usize>)>,
    /// The number of edits with which the run is that of a file.
    saved: Option<usize>,
    /// Whether a file, or the gallery, holds the scene itself.
    pub scene_is_saved: bool,
}

impl Edits {
    pub fn new(scene_is_saved: bool) -> Self {
        Self {
            starts: Vec::new(),
            goes_on: false,
            undone: Vec::new(),
            saved: scene_is_saved.then_some(0),
            scene_is_saved,
        }
    }

    pub fn any(&self) -> bool {
        !self.starts.is_empty()
    }

    pub fn are_unsaved(&self) -> bool {
        self.saved != Some(self.starts.len())
    }

    pub fn can_undo(&self, timeline: &Timeline) -> bool {
        self.made_before(timeline.applied()) > 0
    }

    pub fn can_redo(&self) -> bool {
        !self.undone.is_empty()
    }

    pub fn end_edit(&mut self) {
        self.goes_on = false;
    }

    /// After the timeline has taken a command that changes the physics, and dropped what lay ahead.
    pub fn note_command(&mut self, timeline: &Timeline, by_user: bool) {
        let start = timeline.applied() - 1;
        let left = self.made_before(start);
        let goes_on = self.goes_on && left == self.starts.len();
        self.starts.truncate(left);
        self.saved.take_if(|saved| *saved > left);
        self.undone.clear();
        if by_user && !goes_on {
            self.starts.push(start);
        }
        self.goes_on = by_user;
    }

    /// After the present has been saved. Edits that lie ahead of it have not.
    pub fn note_saving(&mut self, timeline: &Timeline) {
        self.saved = Some(self.made_before(timeline.applied()));
        self.end_edit();
    }

    /// Takes back the last edit that the present has had. Returns the step to replay up to.
    pub fn undo(&mut self, timeline: &mut Timeline) -> Result<Option<u64>> {
        let Some(last) = self.made_before(timeline.applied()).checked_sub(1) else { return Ok(None) };
        let none = timeline.without_commands_from(self.starts[last]);
        let step = none.step;
        self.undone.push((timeline.exchange(none)?, self.starts.split_off(last)));
        self.end_edit();
        Ok(Some(step))
    }

    /// Returns the step to replay up to.
    pub fn redo(&mut self, timeline: &mut Timeline) -> Result<Option<u64>> {
        let Some((future, starts)) = self.undone.pop() else { return Ok(None) };
        let step = future.step;
        timeline.exchange(future).inspect_err(|_| self.undone.clear())?;
        self.starts.extend(starts);
        Ok(Some(step))
    }

    /// The number of edits that began within the first so many commands.
    fn made_before(&self, commands: usize) -> usize {
        self.starts.partition_point(|&start| start < commands)
    }
}
