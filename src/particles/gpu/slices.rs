//! Taking a step in several launches: see [`super::pacing`].

use super::arguments::{Progress, Report, status};
use super::pacing::{Sliced, Task};
use super::particles::Particles;
use crate::base::error::Result;
use crate::particles::position::Coordinate;

impl<R: Coordinate> Particles<R> {
    /// What one launch of `advance` would do, up to the next search or the end of one step.
    pub(super) async fn advance_in_slices(&mut self, until: u64) -> Result<Report> {
        let step = self.last.progress.step;
        let steps = self.last.progress.stale == 0 && step < until;
        if steps {
            self.run_task(Task::StepPairs).await?;
        } else if self.last.progress.stale != 0 && !self.search_in_slices().await? {
            let mut report = self.last;
            report.progress = Progress { status: status::OVERFLOW, ..report.progress };
            return Ok(report);
        }
        self.launch(&self.sliced().advance, |args| args.launch.until = step + u64::from(steps)).await
    }

    /// Returns whether there was room for everything.
    async fn search_in_slices(&mut self) -> Result<bool> {
        let mut globals = self.globals_now();
        globals.built_scale = globals.scale;
        self.last.globals[self.last.progress.now as usize] = globals;
        self.run_task(Task::Bin).await?;
        if self.last.fullest_cell > 0 {
            return Ok(false);
        }
        if !self.sliced().slices[0].is_empty() {
            self.run_task(Task::Rank).await?;
            self.last.progress.now = self.last.progress.free();
            self.last.globals[self.last.progress.now as usize] = globals;
        }
        self.run_task(Task::List).await?;
        self.last.progress.stale = (self.last.needed > 0).into();
        Ok(self.last.needed == 0)
    }

    pub(super) async fn run_task(&mut self, task: Task) -> Result<()> {
        let [ranks, lists, sums] = &self.sliced().slices;
        let slices = match task {
            Task::Bin => std::iter::once(0..self.plan.args.count).collect(),
            Task::Rank => ranks.clone(),
            Task::List => lists.clone(),
            Task::StepPairs | Task::MeasuredPairs => sums.clone(),
        };
        for slice in slices {
            let report = self.launch(&self.sliced().slice, |args| {
                args.launch.task = task as u32;
                args.launch.slice = [slice.start, slice.end];
                args.search.busy_threads =
                    self.plan.shape.busy_threads(slice.len(), self.plan.launch.grid[0]);
            });
            let report = report.await?;
            self.note(report);
        }
        Ok(())
    }

    fn sliced(&self) -> &Sliced {
        self.plan.pacing.sliced.as_ref().expect("checked by the caller")
    }
}
