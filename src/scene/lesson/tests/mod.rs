//! Each built-in lesson is taken as a class would take it, at the size that the backend gets: its
//! buttons are pressed, and what it says should happen is measured.

/// The CPU's and the GPU's test of each scene, by the function of the same name.
macro_rules! lessons {
    ($($scene:ident),+ $(,)?) => {
        pub(super) const SCENES: &[&str] = &[$(stringify!($scene)),+];
        $(mod $scene {
            use crate::Backend;
            use crate::scene::lesson::tests::Class;

            #[test]
            fn on_the_cpu() {
                Class::take(stringify!($scene), Backend::Cpu, super::$scene);
            }

            #[test]
            #[ignore = "needs a GPU"]
            fn cuda_at_its_larger_size() {
                Class::take(stringify!($scene), Backend::Cuda, super::$scene);
            }

            #[test]
            #[ignore = "needs a GPU; a software adapter would take too long"]
            fn wgpu_long_at_the_adapters_size() {
                Class::take(stringify!($scene), Backend::Wgpu, super::$scene);
            }
        })+
    };
}

mod experiments;
mod lattice;
mod particles;
mod plots;
mod scripts;

use std::ops::RangeBounds;
use std::sync::Arc;

use super::Experiment;
use crate::scene::builtin_names;
use crate::{Backend, Options, Scene, Simulation};

struct Class {
    name: &'static str,
    run: Simulation,
    scene: Arc<Scene>,
    buttons: Vec<(Experiment, bool)>,
    /// All claims are measured before any fails the test.
    misses: Vec<String>,
}

impl Class {
    fn take(name: &'static str, backend: Backend, lesson: fn(&mut Self)) {
        let scene = Arc::new(Scene::load(name).unwrap());
        let run = Simulation::new(&scene, &Options { backend, ..Options::default() }).unwrap();
        let experiments = run.settings().lesson.clone().unwrap().experiments;
        let buttons = experiments.into_iter().map(|experiment| (experiment, false)).collect();
        let mut class = Self { name, run, scene, buttons, misses: Vec::new() };
        let at_first = class.unmeasured();
        lesson(&mut class);
        let never = class.unmeasured().into_iter().filter(|name| at_first.contains(name));
        class.misses.extend(never.map(|name| format!("a plot names {name}, which is not measured")));
        let unpressed = class.buttons.iter().filter(|(_, pressed)| !pressed);
        class.misses.extend(unpressed.map(|(experiment, _)| format!("nobody pressed {}", experiment.button)));
        assert!(class.misses.is_empty(), "{:#?}", class.misses);
    }

    /// Presses the button whose label begins so, and waits until it pauses, or else for `steps`.
    #[track_caller]
    fn press(&mut self, label: &str, steps: u64) {
        let button = self.buttons.iter_mut().find(|(experiment, _)| experiment.button.starts_with(label));
        let (experiment, pressed) = button.unwrap();
        *pressed = true;
        if let Some(scene) = experiment.scene(&self.scene, self.run.compute()).unwrap() {
            self.run = Simulation::on(&scene, self.run.compute(), None).unwrap();
            self.scene = Arc::new(scene);
        }
        experiment.commands().for_each(|command| self.run.apply(&command).unwrap());
        let steps = experiment.pause_after.unwrap_or(steps);
        self.wait(steps);
    }

    #[track_caller]
    fn wait(&mut self, steps: u64) {
        self.run.advance(steps).unwrap();
    }

    /// The first value on the CPU, the second on CUDA.
    fn pick<T>(&self, small: T, large: T) -> T {
        if self.run.compute().is_large() { large } else { small }
    }

    #[track_caller]
    fn reading(&mut self, name: &str) -> f64 {
        self.run.sample().unwrap().number(name).unwrap_or_else(|| panic!("no reading {name}"))
    }

    /// A measure after each of `count` further stretches of `steps`.
    fn series(&mut self, count: usize, steps: u64, mut measure: impl FnMut(&mut Self) -> f64) -> Vec<f64> {
        let next = |_| {
            self.wait(steps);
            measure(self)
        };
        (0..count).map(next).collect()
    }

    fn claim(&mut self, what: &str, value: f64, range: impl RangeBounds<f64> + std::fmt::Debug) {
        let line = format!("{}: {what} is {value:.4}, in {range:?}", self.name);
        println!("{line}");
        self.misses.extend((!range.contains(&value)).then_some(line.replace(", in ", ", not in ")));
    }

    /// Claims something of a reading, and returns that.
    #[track_caller]
    fn expect(&mut self, name: &str, range: impl RangeBounds<f64> + std::fmt::Debug) -> f64 {
        let value = self.reading(name);
        self.claim(name, value, range);
        value
    }
}

fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) = values.into_iter().fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

#[test]
fn every_built_in_scene_has_a_whole_lesson_a_size_for_cuda_and_a_test() {
    for name in builtin_names() {
        let scene = Scene::load(name).unwrap();
        assert!(
            [particles::SCENES, experiments::SCENES, scripts::SCENES, lattice::SCENES]
                .concat()
                .contains(&name.replace('-', "_").as_str()),
            "{name}"
        );
        assert!(!scene.settings.cuda.is_empty() && !scene.settings.about.is_empty(), "{name}");
        for settings in [false, true].map(|large| scene.sized(large).unwrap().settings) {
            let lesson = settings.lesson.as_ref().unwrap();
            settings
                .validate()
                .and_then(|()| lesson.validate(&settings))
                .unwrap_or_else(|error| panic!("{name}: {error}"));
            assert!(
                !lesson.why.is_empty()
                    && lesson.plots.len() + settings.plot.len() > 0
                    && lesson.experiments.len() >= 2,
                "{name}"
            );
            assert!(lesson.experiments.iter().all(|experiment| !experiment.expect.is_empty()), "{name}");
        }
    }
}

#[test]
fn the_sliders_of_every_lesson_start_within_their_range_and_reach_its_ends() {
    for name in builtin_names() {
        let scene = Scene::load(name).unwrap();
        let sliders = scene.settings.lesson.clone().unwrap().sliders;
        if sliders.is_empty() {
            continue;
        }
        let mut run =
            Simulation::new(&scene, &Options { backend: Backend::Cpu, ..Options::default() }).unwrap();
        for slider in sliders {
            let start = slider.value(&run.settings());
            assert!(
                start.is_some_and(|start| (slider.range[0]..=slider.range[1]).contains(&start)),
                "{name}: {start:?}"
            );
            for end in slider.range {
                run.edit(|settings| *settings = slider.moved(settings, end).unwrap()).unwrap();
                assert_eq!(slider.value(&run.settings()), Some(end), "{name}");
            }
        }
    }
}

#[test]
fn a_mistake_in_a_lesson_is_named_with_its_line() {
    let slider = "[[lesson.slider]]\nlabel = 'T'";
    for (lesson, message) in [
        ("[[lesson.try]]\nbutton = 'Go'", "scene:3: lesson.try.1: needs `set`"),
        (
            "[[lesson.try]]\nbutton = 'Go'\nset = { 'pair.cutof' = 2 }",
            "scene:5: lesson.try.1.set: pair.cutof",
        ),
        ("[[lesson.try]]\nbutton = 'Go'\nrestart.particles.seed = 'a'", "scene:5: lesson.try.1.restart"),
        ("[[lesson.try]]\nbutton = 'Go'\naction = 'remove_drfit'", "did you mean `remove_drift`"),
        ("[lesson]\nplots = ['temperatur']", "did you mean `temperature`"),
        (&format!("{slider}\nkey = 'pair.style'\nrange = [0, 1]"), "scene:5: lesson.slider.1.key"),
        (&format!("{slider}\nkey = 'pair.cutoff'\nrange = [3, 1]"), "scene:6: lesson.slider.1.range"),
    ] {
        let options = Options { backend: Backend::Cpu, ..Options::default() };
        let started = Scene::parse(&format!("[particles]\ncells = [4, 4, 4]\n{lesson}"))
            .and_then(|scene| Simulation::new(&scene, &options));
        let error = started.err().unwrap().to_string();
        assert!(error.contains(message), "{error}");
    }
}
