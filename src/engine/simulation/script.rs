//! What a run has to do with a LAMMPS script, if it follows one.

use std::any::Any;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use super::Simulation;
use crate::base::error::Result;
use crate::base::platform::files;
use crate::engine::outputs::ScriptFiles;
use crate::lammps::{Origin, Script, ScriptModel};
use crate::model::Model as _;
use crate::scene::Action;

impl Simulation {
    fn script_model(&self) -> Option<&ScriptModel> {
        (&*self.model as &dyn Any).downcast_ref()
    }

    fn script_model_mut(&mut self) -> Option<&mut ScriptModel> {
        (&mut *self.model as &mut dyn Any).downcast_mut()
    }

    pub(crate) fn script(&self) -> Option<&Script> {
        self.script_model().map(ScriptModel::script)
    }

    /// Nothing if commands only add to a scene.
    #[cfg_attr(not(feature = "gui"), allow(dead_code, reason = "only the window shows it"))]
    pub(crate) fn running_line(&self) -> Option<(Origin, Arc<str>)> {
        self.script_model().filter(|_| self.asked.script.is_some())?.running_line()
    }

    /// Nothing unless it is a script that says how long the run is.
    pub(crate) fn script_goes_on(&self) -> Option<bool> {
        self.script_model()?.goes_on()
    }

    /// The steps of its present or latest dynamics.
    pub(crate) fn script_dynamics(&self) -> Option<Range<u64>> {
        self.script_model()?.dynamics()
    }

    pub(crate) fn require_sound_script(&self) -> Result<()> {
        self.script_model().map_or(Ok(()), ScriptModel::require_sound)
    }

    /// The files that it is known to read, other than those that it has written first.
    pub(crate) fn script_inputs(&self) -> Vec<PathBuf> {
        let [_, read] = self.script_names();
        let places = |name: &String| [PathBuf::from(name), self.scene.folder.join(name)];
        read.iter().filter_map(|name| places(name).into_iter().find(|path| files::is_file(path))).collect()
    }

    /// Has a run of particles take its first command of LAMMPS.
    pub(super) async fn become_script(&mut self, action: &Action) -> Result<()> {
        let mut model = Box::pin(ScriptModel::adopt(self.model.fork()?, &self.scene, self.step)).await?;
        model.act(action).await?;
        self.model = Box::new(model);
        self.write_script_files(self.script_files.clone())
    }

    /// For the drift doctor: no more commands follow. Returns whether that has taken fixes away.
    pub(crate) async fn keep_script_to_its_run(&mut self) -> Result<bool> {
        match self.script_model_mut() {
            Some(model) => Box::pin(model.isolate()).await,
            None => Ok(false),
        }
    }

    /// The files that it is known to write, and to read.
    pub(crate) fn script_names(&self) -> [Vec<String>; 2] {
        self.script().map(|script| script.outbox.names()).unwrap_or_default()
    }

    pub(crate) fn script_files(&self) -> Option<&ScriptFiles> {
        self.script_files.as_deref()
    }

    /// Without this, what a script writes goes nowhere.
    pub(crate) fn write_script_files(&mut self, files: Option<Arc<ScriptFiles>>) -> Result<()> {
        self.script_files.clone_from(&files);
        self.script_model_mut().zip(files).map_or(Ok(()), |(model, files)| model.write_to(files))
    }

    /// Puts another state of the run in the place of this one, which it returns.
    pub(crate) fn give_way_to(&mut self, mut other: Self) -> Result<Self> {
        other.write_script_files(self.script_files.clone())?;
        Ok(std::mem::replace(self, other))
    }

    /// For the window: the script's files wait for [`Self::allow_files`], and then go beside it.
    pub(crate) fn holding_files(mut self) -> Self {
        let beside = self.scene.resumption.is_none().then_some(&self.scene.folder);
        let folder = beside.and_then(|folder| files::absolute(folder).ok()).unwrap_or_default();
        let files = ScriptFiles::new(&self.policy, None).held(&folder);
        if let Err(error) = self.write_script_files(Some(files.into())) {
            self.notices.push(error.to_string());
        }
        self
    }

    /// Where they would be written.
    #[cfg_attr(not(feature = "gui"), allow(dead_code, reason = "only the window holds files back"))]
    pub(crate) fn held_files(&self) -> Vec<PathBuf> {
        self.script_files().map(|files| files.waiting(&self.script_names()[0])).unwrap_or_default()
    }

    #[cfg_attr(not(feature = "gui"), allow(dead_code, reason = "only the window holds files back"))]
    pub(crate) fn allow_files(&self) -> Result<()> {
        self.script_files().map_or(Ok(()), ScriptFiles::release)
    }
}
