//! What the window shows of a LAMMPS script.

use std::path::PathBuf;
use std::sync::Arc;

use crate::engine::Simulation;

pub(crate) struct ScriptStatus {
    /// The command that is being carried out, or else the last.
    pub line: Option<RunningLine>,
    pub has_ended: bool,
    /// The script's own count.
    pub step: u64,
    /// The first and the last step of a run that is under way.
    pub run: Option<[u64; 2]>,
    pub is_minimizing: bool,
    /// The words of each `fix` command that is in force, from the ID on.
    pub fixes: Vec<Vec<String>>,
    /// The variables of the style `equal` that are a plain number.
    pub constants: Vec<(String, String)>,
    /// What `view.values` can name.
    pub colourings: Vec<String>,
    /// The last lines that it has printed.
    pub screen: Vec<String>,
    /// Where it would write, until the user has agreed.
    pub held_files: Vec<PathBuf>,
}

pub(crate) struct RunningLine {
    pub file: String,
    /// Counted from 1.
    pub number: usize,
    /// Of the whole file.
    pub text: Arc<str>,
}

impl ScriptStatus {
    pub(super) fn of(simulation: &Simulation) -> Option<Arc<Self>> {
        let script = simulation.script()?;
        let clock = &script.clock;
        Some(Arc::new(Self {
            line: simulation.running_line().map(|(origin, text)| RunningLine {
                file: origin.file,
                number: origin.line,
                text,
            }),
            has_ended: simulation.script_goes_on() == Some(false),
            step: clock.step,
            run: clock.is_running.then_some([clock.first, clock.last]),
            is_minimizing: clock.is_minimizing,
            fixes: script.fixes.iter().map(|fix| fix.words.clone()).collect(),
            constants: script.variables.constants().map(|(name, text)| (name.into(), text.into())).collect(),
            colourings: script.colourings(),
            screen: script.outbox.recent().map(String::from).collect(),
            held_files: simulation.held_files(),
        }))
    }
}
