//! What becomes of a file that lies where a run is to write. Under MPI the first rank sees to it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::base::error::{Error, Result};
use crate::base::platform::files::{self, identity};
use crate::base::platform::lock::Lock;
use crate::base::platform::replacement::remove_leftovers;
use crate::base::turns;
use crate::compute::Precision;
use crate::formats::recognition::Format;
use crate::formats::text::{format_extension, is_gzipped};
use crate::formats::trajectory::Trajectory;
use crate::ranks;
use crate::scene::Scene;
use crate::storage::backup::{Backups, has_content};
use crate::storage::continuation::Mark;
use crate::storage::input::is_one_frame;
use crate::storage::kind::Kind;
use crate::storage::output::require_writable;
use crate::storage::trajectory::Writer;

/// How little the user has asked for an earlier file to go.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Care {
    /// The user has named it for the result, so a single file of the same kind is replaced.
    Usual,
    /// It is kept as a backup.
    Keep,
    /// The same, even if it is the checkpoint that the run goes on from.
    KeepAll,
    /// The run has failed. The earlier file stays, and the new one gets another name.
    Spare,
}

/// Its clones know what each other has written.
#[derive(Clone)]
pub(crate) struct Policy {
    pub(super) scene: Arc<Scene>,
    pub backups: Backups,
    /// The files that hold an earlier state of this very run, which a later one may replace.
    own: Arc<Mutex<HashMap<PathBuf, Mark>>>,
    /// The checkpoint that the run goes on from, if it goes the same way in the same precision.
    origin: Option<Mark>,
    /// The identities of the files that a script is known to read.
    pub read_by_script: Arc<[PathBuf]>,
}

impl Policy {
    pub fn of(scene: &Arc<Scene>, precision: Precision) -> Self {
        let goes_on = scene
            .resumption
            .as_ref()
            .filter(|from| !scene.is_steered() && from.header.precision == precision);
        let interim = goes_on.and(scene.remembered()).into_iter().flat_map(|past| &past.interim);
        let interim = interim.map(|(name, mark)| (identity(name.as_ref()), *mark)).collect();
        let mut backups = Backups::default();
        backups.drops_equal = scene.resumption.is_some();
        let origin = goes_on.and_then(|from| Mark::of_file(from.reader.path()));
        Self {
            scene: scene.clone(),
            backups,
            own: Arc::new(Mutex::new(interim)),
            origin,
            read_by_script: Arc::new([]),
        }
    }

    /// For a state, a picture or a film.
    pub fn claim_single(&self, path: &Path) -> Result<Option<Lock>> {
        self.claim_series(path, path)
    }

    /// For the files that `pattern` names, of which `path` is the first.
    pub fn claim_series(&self, pattern: &Path, path: &Path) -> Result<Option<Lock>> {
        let scene = &self.scene;
        let has_several_frames = || {
            Writer::takes(path)
                && Format::named(path)
                    .is_some_and(|format| turns::at_once(Trajectory::has_several_frames(path, format)))
        };
        let refusal = match () {
            _ if !files::exists(path) => None,
            _ if scene.plays(path) => Some("is the trajectory that is played"),
            _ if scene.starts_from(path) => {
                has_several_frames().then_some("is what the run starts from, and has several frames")
            }
            _ if scene.settings.script.is_some() && scene.draws_on(path) && scene.is_in(path) => {
                Some("is the script itself")
            }
            _ if self.read_by_script.contains(&identity(path)) => (Kind::found(path).is_none()
                || has_several_frames())
            .then_some("is a file that the scene reads"),
            _ => (format_extension(path) != "boundary" && scene.draws_on(path))
                .then_some("is a file that the scene reads"),
        };
        match refusal {
            Some(cause) => Err(Error::in_file(path, format!("{cause}; save under another name"))),
            None => claim(pattern, path, Kind::named(path)),
        }
    }

    pub fn claim_trajectory(&self, path: &Path) -> Result<Option<Lock>> {
        if self.scene.starts_from(path) {
            return Err(Error::in_file(
                path,
                "is what the run starts from; give the trajectory another name",
            ));
        }
        self.claim_single(path)
    }

    /// For a log, a sweep's table, or the curves beside them.
    pub fn claim_table(&self, path: &Path, kind: Option<Kind>) -> Result<Option<Lock>> {
        // Other programs' tables end in .txt and .data too, but these names would be opened as something else.
        let is_reserved = Writer::takes(path) || ["ckpt", "toml"].contains(&format_extension(path).as_str());
        let cause = match () {
            _ if self.scene.is_in(path) => "is the scene itself".into(),
            _ if self.is_input(path) => "is a file that the scene reads".into(),
            _ if is_reserved && let Some(Kind(other)) = Kind::named(path) => {
                format!("is the name of {other}")
            }
            _ => return claim(path, path, kind),
        };
        Err(Error::in_file(path, format!("{cause}; give the table a name such as run.csv")))
    }

    /// Has `write` make a single file, and returns its mark.
    pub fn replace(
        &self,
        path: &Path,
        care: Care,
        write: impl FnOnce(&Path) -> Result<()>,
    ) -> Result<Option<Mark>> {
        pollster::block_on(self.replace_awaited(path, care, async |path| write(path)))
    }

    /// The same for content that a device has yet to hand over.
    pub async fn replace_awaited(
        &self,
        path: &Path,
        care: Care,
        write: impl AsyncFnOnce(&Path) -> Result<()>,
    ) -> Result<Option<Mark>> {
        if !ranks::is_first() {
            return write(path).await.map(|()| None);
        }
        if care == Care::Spare && has_content(path) {
            let other = failed_name(path);
            Box::pin(self.replace_awaited(&other, Care::Keep, write)).await?;
            let (path, other) = (path.display(), other.display());
            self.backups.note(format!("{path} stays as it was, and the failed run is saved as {other}"));
            return Ok(None);
        }
        let old = Mark::of_file(path);
        let is_origin = old == self.origin && care != Care::KeepAll;
        let is_own = old.as_ref() == self.own().get(&identity(path));
        if old.is_none() || is_origin || is_own {
            write(path).await?;
        } else if self.is_input(path) {
            // `--overwrite` is about results.
            let mut backups = self.backups.clone();
            backups.overwrites = false;
            backups.replace_awaited(path, write(path)).await?;
        } else if care == Care::Usual && is_single_of_its_kind(path) {
            write(path).await?;
        } else {
            self.backups.replace_awaited(path, write(path)).await?;
        }
        let new = Mark::of_file(path);
        self.own().extend(new.map(|new| (identity(path), new)));
        Ok(new)
    }

    pub(super) fn is_input(&self, path: &Path) -> bool {
        let is_the_scenes =
            self.scene.is_in(path) || self.scene.starts_from(path) || self.scene.draws_on(path);
        is_the_scenes || self.read_by_script.contains(&identity(path))
    }

    fn own(&self) -> MutexGuard<'_, HashMap<PathBuf, Mark>> {
        self.own.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Makes sure that a file of this `kind` can be written, and that no other run writes under `name` until
/// the lock is dropped. The file is not touched.
pub(crate) fn claim(name: &Path, path: &Path, kind: Option<Kind>) -> Result<Option<Lock>> {
    if !ranks::is_first() {
        return Ok(None);
    }
    require_writable(path)?;
    // A folder may be named by the step too.
    let lock = Lock::on(&path.with_file_name(name.file_name().unwrap_or_default()))?;
    if let Some((Kind(new), Kind(old))) = kind.zip(Kind::found(path)).filter(|(new, old)| new != old) {
        return Err(Error::in_file(
            path,
            format!("is {old}, which {new} does not replace; choose another name"),
        ));
    }
    remove_leftovers(path);
    Ok(Some(lock))
}

/// Whether the file is what its name says, and neither a checkpoint nor a trajectory.
fn is_single_of_its_kind(path: &Path) -> bool {
    match Format::named(path).filter(|_| Writer::takes(path)) {
        Some(format) => is_one_frame(path, format) == Some(true),
        None => {
            Kind::found(path).is_some_and(|kind| kind != Kind::CHECKPOINT && Some(kind) == Kind::named(path))
        }
    }
}

/// `end.failed.dump.gz` for `end.dump.gz`.
fn failed_name(path: &Path) -> PathBuf {
    let ending = path.extension().unwrap_or_default();
    let stem = path.with_extension("");
    if is_gzipped(path) { failed_name(&stem) } else { stem.with_added_extension("failed") }
        .with_added_extension(ending)
}
