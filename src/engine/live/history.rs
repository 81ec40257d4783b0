//! The recent samples of a live run, for its plots.

use std::collections::{HashMap, VecDeque};

use crate::frame::Sample;

/// Half a minute at 60 samples a second.
const LENGTH: usize = 1800;

/// Points (step, value) for each column that the latest sample had.
#[derive(Clone, Default)]
pub(crate) struct History(HashMap<String, VecDeque<[f64; 2]>>);

impl History {
    pub(super) fn record(&mut self, sample: &Sample) {
        let step = sample.step() as f64;
        let mut earlier = std::mem::take(&mut self.0);
        for (name, value) in sample.columns() {
            let mut points = earlier.remove(&name).unwrap_or_default();
            // A step keeps the values before and after its commands, so that a plot shows their
            // jump, and so that a slider dragged during a pause does not push the past out.
            if points.len() >= 2 && points[points.len() - 2][0] == step {
                points.pop_back();
            }
            if points.len() == LENGTH {
                points.pop_front();
            }
            points.push_back([step, value]);
            self.0.insert(name, points);
        }
    }

    pub fn points(&self, column: &str) -> impl Iterator<Item = [f64; 2]> {
        self.0.get(column).into_iter().flatten().copied()
    }
}
