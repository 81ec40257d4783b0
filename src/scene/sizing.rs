//! `[cuda]`: keys that size a scene for a graphics card, under any backend.

use toml::Table;

use super::{Scene, Settings, keys};
use crate::base::error::{Error, Result};
use crate::compute::Compute;

/// Whoever sets one of these has chosen a size, whichever keys `[cuda]` uses for it.
const SIZES: [&str; 5] = ["particles.cells", "particles.count", "particles.file", "box.size", "nematic.size"];

impl Scene {
    /// The scene as it runs there, with the keys that its file brings.
    /// It has no `[cuda]` left, so it is the same on any backend.
    pub(crate) async fn sized_for(&self, compute: &Compute) -> Result<Self> {
        let mut scene = self.sized(compute.is_large())?;
        scene.inherit().await.map(|()| scene)
    }

    pub(crate) fn sized(&self, is_large: bool) -> Result<Self> {
        let mut scene = self.clone();
        let sizes = keys::flattened(&std::mem::take(&mut scene.settings.cuda));
        if !sizes.is_empty() {
            // Also on the CPU, so that a mistake shows where the scene is written.
            let mut large = scene.clone();
            large.set_values(&sizes).map_err(|error| self.locate(Error::key("cuda", error)))?;
            if is_large {
                return Ok(large);
            }
        }
        Ok(scene)
    }
}

impl Settings {
    /// Lets keys set from outside win over `[cuda]`. Sizes and places belong together, so one of them
    /// drops the whole table; a key of the view drops only itself.
    pub(super) fn yield_sizes_to(&mut self, set: &Table) {
        let is_set = |key: &str| set.keys().any(|other| keys::overlap(key, other));
        let mut sizes = keys::flattened(&self.cuda);
        sizes.retain(|key, _| !(keys::is_within(key, "view") && is_set(key)));
        if sizes.keys().map(String::as_str).chain(SIZES).any(is_set) {
            sizes.clear();
        }
        self.cuda = sizes;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const RING: &str = "[nematic]\nsize = [8, 8, 8]\n[[object]]\nshape = 'sphere'\nradius = 2
        [cuda]\nnematic.size = [64, 64, 64]\nobject.1.radius = 16\nview.steps_per_frame = 9";

    fn on_cuda(set: &[(&str, &str)]) -> (String, u64) {
        let mut scene = Scene::parse(RING).unwrap();
        set.iter().for_each(|(key, value)| scene.set(key, value).unwrap());
        let settings = scene.sized(true).unwrap().settings;
        assert!(settings.cuda.is_empty());
        let tree = settings.to_tree();
        let sizes =
            ["nematic.size.1", "object.1.radius"].map(|key| keys::get(&tree, key).unwrap().to_string());
        (sizes.join(" "), settings.view.steps_per_frame)
    }

    #[test]
    fn the_table_applies_on_cuda_and_below_set() {
        assert_eq!(on_cuda(&[]), ("64 16.0".into(), 9));
        assert_eq!(on_cuda(&[("nematic.seed", "2"), ("view.steps_per_frame", "1")]), ("64 16.0".into(), 1));
        assert_eq!(on_cuda(&[("nematic.size", "[12, 12, 12]")]), ("12 2.0".into(), 4));
        assert_eq!(on_cuda(&[("object.1.radius", "3")]), ("8 3.0".into(), 4));
        assert_eq!(on_cuda(&[("cuda", "{}")]), ("8 2.0".into(), 4));
        assert_eq!(on_cuda(&[("cuda.object.1.radius", "20")]), ("64 20.0".into(), 9));
    }

    #[test]
    fn what_ran_on_the_cpu_is_written_without_the_table() {
        let written = Scene::parse(RING).unwrap().sized(false).unwrap().settings.to_whole_table().to_string();
        assert!(written.contains("size = [8, 8, 8]") && !written.contains("cuda"));
    }

    #[test]
    #[ignore = "needs a GPU"]
    fn cuda_recordings_and_checkpoints_hold_the_size_that_ran() {
        use crate::engine::timeline::Timeline;
        use crate::{Backend, Options, Simulation};

        let on = |backend, scene: &Scene| {
            Simulation::new(scene, &Options { backend, ..Options::default() }).unwrap()
        };
        let scene =
            Scene::parse("[particles]\ncells = [4, 4, 4]\n[cuda]\nparticles.cells = [6, 6, 6]").unwrap();
        let folder = tempfile::tempdir().unwrap();
        let files = ["run.toml", "run.ckpt"].map(|name| folder.path().join(name));
        for (first, second, count) in
            [(Backend::Cuda, Backend::Cpu, 864.0), (Backend::Cpu, Backend::Cuda, 256.0)]
        {
            let mut timeline = Timeline::new(on(first, &scene), false);
            timeline.save_recording(&files[0]).unwrap();
            timeline.look().save(&files[1]).unwrap();
            for file in &files {
                let sample = on(second, &Scene::load(file).unwrap()).sample().unwrap();
                assert_eq!(sample.number("particles"), Some(count));
            }
        }
    }

    #[test]
    fn a_mistake_in_the_table_shows_on_the_cpu_too() {
        let scene = Scene::parse(&RING.replace("object.1.radius", "object.1.raduis")).unwrap();
        let error = scene.sized(false).unwrap_err().to_string();
        assert!(error.starts_with("scene:6: cuda") && error.contains("did you mean `radius`"), "{error}");
    }
}
