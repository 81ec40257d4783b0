//! Scenes made of a lattice's files alone.

use std::path::{Path, PathBuf};

use super::{Nematic, Object, Spins, Start};
use crate::base::error::{Error, Result};
use crate::formats::qmin_state::{Content, State};
use crate::formats::qmin_text::{self, Blocks, Kind};
use crate::formats::site_array::SiteArray;
use crate::formats::text::TextFile;
use crate::formats::{qmin_boundary, qmin_field};
use crate::scene::{Scene, Settings, keys};
use crate::storage::blocks::blocks;

/// open-Qmin's own side, for an axis along which a boundary file tells nothing.
const USUAL_SIDE: u32 = 50;

/// `base` with a lattice around a saved state, a boundary file or a field file, if `start` is that
/// of one. The other two start at random, as in open-Qmin.
pub(in crate::scene) async fn around_file(
    path: &Path,
    start: &TextFile,
    base: &Settings,
) -> Option<Result<Settings>> {
    let (mut settings, mut keys, file) = (base.clone(), Nematic::default(), Some(path.to_owned()));
    if SiteArray::takes(path) {
        keys.start.file = file;
        return Some(Ok(Settings { nematic: Some(keys), ..settings }));
    }
    let kind = qmin_text::recognise(start)?;
    let size = match kind {
        Kind::Tensors | Kind::Spins => {
            // A damaged state is left for the lattice to refuse.
            let has_objects = |state: State| state.has_objects && state.stride == 1;
            if kind == Kind::Tensors && State::survey(path, Content::Tensors).await.is_ok_and(has_objects) {
                settings.object.push(Object { file: file.clone(), ..Object::default() });
            }
            keys.start.file = file;
            keys.spins = (kind == Kind::Spins).then(Spins::default);
            return Some(Ok(Settings { nematic: Some(keys), ..settings }));
        }
        Kind::Boundary => {
            settings.object.push(Object { file, ..Object::default() });
            size_around_objects(path).await
        }
        Kind::Field => {
            keys.magnetic.file = file;
            async { qmin_field::span(&Blocks::find(path)?).await }.await
        }
    };
    keys.start = Start { random: Some(1.0), ..Start::default() };
    Some(size.map(|size| Settings { nematic: Some(Nematic { size: Some(size), ..keys }), ..settings }))
}

/// Leaves as many layers above the objects as lie below them, which also fits walls.
async fn size_around_objects(path: &Path) -> Result<[u32; 3]> {
    let boundaries = qmin_boundary::read(&TextFile::read_long(path).await?).await?;
    let sites = || boundaries.iter().flat_map(|boundary| &boundary.sites).map(|site| site.0.map(i64::from));
    let mut size = [0, 1, 2].map(|axis| {
        let along = || sites().map(|site| site[axis]);
        let (low, high) = (along().min().unwrap_or(0), along().max().unwrap_or(0));
        let side = if low < 0 { (2 * (high - low + 1)).max(USUAL_SIDE.into()) } else { low + high + 1 };
        side.min(u32::MAX.into()) as u32
    });
    // One wall would be all of that lattice.
    if size.iter().map(|&side| f64::from(side)).product::<f64>() <= sites().count() as f64 {
        let thinnest = size.iter_mut().min().expect("there are three");
        *thinnest = thinnest.saturating_mul(2).max(USUAL_SIDE);
    }
    Ok(size)
}

impl Scene {
    /// What was read from lattice files that state no size, and what those that were opened without a
    /// scene lack. `started` has the size that the lattice took.
    pub(crate) fn lattice_notice(&self, started: &Settings) -> Option<String> {
        let keys = self.settings.nematic.as_ref().filter(|_| self.resumption.is_none())?;
        let [nx, ny, nz] = started.nematic.as_ref()?.size?;
        let is_set = |key: &str| self.overridden.iter().any(|set| keys::overlap(key, set));
        let name = Path::new(&self.name);
        let files = [&keys.start.file, &keys.magnetic.file].into_iter();
        let mut files = files.chain(self.settings.object.iter().map(|object| &object.file)).flatten();
        let is_bare = self.text.is_empty() && files.any(|file| file == name);
        let mut parts = Vec::new();
        match &keys.start.file {
            Some(state) if keys.size.is_none() => {
                parts.push(format!("{} holds {nx} × {ny} × {nz} sites", state.display()));
            }
            None if is_bare && !is_set("nematic.size") => parts.push(format!(
                "{} states no lattice, so it is given {nx} × {ny} × {nz} sites (`nematic.size`)",
                name.display()
            )),
            _ => {}
        }
        let material: &[&str] =
            if keys.spins.is_some() { &["spins"] } else { &["phase", "elastic", "electric"] };
        let start = keys.start.file.is_none().then_some("start");
        let field = keys.magnetic.file.is_none().then_some("magnetic");
        let lacking = start.into_iter().chain(material.iter().copied()).chain(field);
        let lacking: Vec<String> =
            lacking.map(|key| format!("nematic.{key}")).filter(|key| !is_set(key)).collect();
        if is_bare && !lacking.is_empty() {
            parts.push(format!(
                "such a file lacks the material and the other settings of its run, so these are the usual ones: {}",
                lacking.join(", ")
            ));
        }
        (!parts.is_empty()).then(|| parts.join("; "))
    }

    /// Like [`Self::load`], but a state, boundary files and a field file make one scene together.
    #[cfg_attr(
        not(feature = "gui"),
        allow(dead_code, reason = "only the window opens several files at once")
    )]
    pub(crate) async fn load_together(paths: &[PathBuf]) -> Result<Self> {
        if let [path] = paths {
            return Self::open(path).await;
        }
        let refusal = || {
            Error::input(
                "open one file at a time; only open-Qmin's state, boundary and field files go together",
            )
        };
        let mut scenes = Vec::new();
        let mut seen: Vec<PathBuf> = Vec::new();
        for path in paths {
            if !seen.contains(path) {
                seen.extend(blocks(path)?);
                scenes.push(Self::open(path).await?);
            }
        }
        // The state knows the size best, and a field better than a boundary.
        let order = |keys: &Nematic| (keys.start.file.is_none(), keys.magnetic.file.is_none());
        scenes.sort_by_key(|scene| scene.settings.nematic.as_ref().map(order));
        if scenes.iter().any(|scene| !scene.text.is_empty() || scene.resumption.is_some()) {
            return Err(refusal());
        }
        let mut scenes = scenes.into_iter();
        let mut scene = scenes.next().ok_or_else(refusal)?;
        for Settings { nematic, object, .. } in scenes.map(|other| other.settings) {
            let (Some(keys), Some(other)) = (&mut scene.settings.nematic, nematic) else {
                return Err(refusal());
            };
            if other.start.file.is_some() || (other.magnetic.file.is_some() && keys.magnetic.file.is_some()) {
                return Err(refusal());
            }
            keys.magnetic.file = keys.magnetic.file.take().or(other.magnetic.file);
            if !object.is_empty() {
                // Boundary files know more of the objects than a state's marks do.
                scene.settings.object.retain(|object| object.file != keys.start.file);
            }
            scene.settings.object.extend(object);
        }
        Ok(scene)
    }
}
