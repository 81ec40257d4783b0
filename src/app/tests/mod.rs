//! Drives the real window with egui_kittest, and reads the effects off the simulation's frames.

mod building;
mod debug;
mod endurance;
mod export;
mod files;
mod lattice;
mod looking;
mod measuring;
mod particles;
mod plots;
mod scripts;
mod teaching;
mod tools;
mod trajectory;
mod walls;
mod window;
mod work;

use eframe::egui::accesskit::Role;
use eframe::egui::{Key, Modifiers};
use egui_kittest::kittest::Queryable;
use egui_kittest::{Harness, Node};

use super::App;
use crate::compute::Compute;
use crate::engine::live::{Request, Start, Status};
use crate::frame::{ParticlePicture, Picture};
use crate::scene::{Scene, Settings};
use crate::testing::eventually;

/// A paused window on the CPU backend, in double precision.
struct Driver(Harness<'static, App>);

impl Driver {
    fn open(scene: &str) -> Self {
        let scene = Scene::parse(scene).unwrap();
        let start = Start::new(scene, Compute::Cpu { instead_of_cuda: None }, Some(crate::Precision::Double))
            .unwrap();
        Self::around(start, egui_kittest::wgpu::default_wgpu_setup())
    }

    fn around(start: Start, graphics: eframe::egui_wgpu::WgpuSetup) -> Self {
        Self::after(start, graphics, vec![Request::Pause, Request::Reset])
    }

    fn after(start: Start, graphics: eframe::egui_wgpu::WgpuSetup, requests: Vec<Request>) -> Self {
        let draws_on_run = start.compute.adapter().is_some();
        let graphics = super::graphics_of(&start.compute).unwrap_or(graphics);
        // Tall enough for every section to be open without scrolling, yet with little to draw.
        let builder =
            Harness::builder().with_size([1120.0, 2000.0]).with_pixels_per_point(0.25).wgpu_setup(graphics);
        let mut driver = Self(builder.build_eframe(|creation| {
            let mut app = App::new(creation, start, false, draws_on_run);
            creation.egui_ctx.all_styles_mut(|style| style.animation_time = 0.0);
            requests.into_iter().for_each(|request| app.session.send(request));
            app
        }));
        driver.settle();
        driver
    }

    /// Runs until the simulation has answered everything, and the window shows that.
    fn settle(&mut self) {
        self.0.run_steps(2);
        self.until(|_| true);
        self.0.run_steps(2);
        assert!(!self.shows("Drawing failed"));
    }

    #[track_caller]
    fn until(&mut self, holds: impl Fn(&Status) -> bool) {
        eventually(|| {
            self.0.step();
            (self.0.state().session.is_answered() && holds(self.status())).then_some(())
        });
    }

    fn press(&mut self, key: Key) {
        self.0.key_press(key);
        self.settle();
    }

    fn shortcut(&mut self, key: Key) {
        self.0.key_press_modifiers(Modifiers::COMMAND, key);
        self.settle();
    }

    fn request(&mut self, request: Request) {
        self.0.state_mut().session.send(request);
        self.settle();
    }

    fn go_on_for(&mut self, steps: u64) {
        self.request(Request::PlayFor(Some(steps)));
        self.until(|status| !status.playing);
        self.settle();
    }

    fn status(&self) -> &Status {
        &self.0.state().session.status
    }

    fn particles(&self) -> &ParticlePicture {
        let Picture::Particles(picture) = &*self.status().frame.picture else { panic!("no particles") };
        picture
    }

    /// As the simulation has them, not as the panel does.
    fn settings(&self) -> &Settings {
        &self.status().frame.settings
    }

    #[track_caller]
    fn reading(&self, name: &str) -> f64 {
        self.status().frame.sample.number(name).unwrap()
    }

    /// The last widget of this name, which is the control when a label comes before it.
    #[track_caller]
    fn find<'a>(&'a self, name: &'a str) -> Node<'a> {
        self.0.get_all_by_label(name).next_back().unwrap()
    }

    fn shows(&self, text: &str) -> bool {
        self.0.query_all_by_label_contains(text).next().is_some()
    }

    #[track_caller]
    fn click(&mut self, name: &str) {
        self.find(name).click();
        self.settle();
    }

    #[track_caller]
    fn choose(&mut self, menu: &str, item: &str) {
        self.0.get_by_role_and_label(Role::ComboBox, menu).click();
        self.settle();
        self.find(item).scroll_to_me();
        self.settle();
        self.click(item);
    }

    /// Types a number into a control.
    #[track_caller]
    fn set(&mut self, name: &str, value: f64) {
        self.enter(Role::SpinButton, name, &value.to_string());
    }

    #[track_caller]
    fn type_text(&mut self, name: &str, text: &str) {
        let wraps = self.0.query_by_role_and_label(Role::MultilineTextInput, name).is_some();
        self.enter(if wraps { Role::MultilineTextInput } else { Role::TextInput }, name, text);
    }

    #[track_caller]
    fn enter(&mut self, role: Role, name: &str, text: &str) {
        self.0.get_by_role_and_label(role, name).focus();
        self.0.run_steps(2);
        self.0.key_press_modifiers(Modifiers::COMMAND, Key::A);
        self.0.event(eframe::egui::Event::Text(text.into()));
        self.0.key_press(Key::Enter);
        self.settle();
    }

    /// Checks that something done in the panel changes a reading, with no step in between.
    #[track_caller]
    fn changes(&mut self, reading: &str, action: impl FnOnce(&mut Self)) {
        let (before, run) = (self.reading(reading), self.status().run);
        action(self);
        assert!((self.reading(reading) - before).abs() > 1e-9 * before.abs(), "{reading} is still {before}");
        assert_eq!(self.status().run, run, "it restarted");
    }

    /// Types each value, and checks that the simulation has it under its dotted key.
    #[track_caller]
    fn sets_keys(&mut self, controls: &[(&str, &str, f64)]) {
        for &(name, key, value) in controls {
            self.set(name, value);
            let tree = serde_json::to_value(self.settings()).unwrap();
            let found = key.split('.').fold(&tree, |node, part| match part.parse::<usize>() {
                Ok(number) => &node[number - 1],
                Err(_) => &node[part],
            });
            assert!(
                found.as_f64().is_some_and(|found| (found - value).abs() <= 1e-9 * value.abs()),
                "{name}: {key} is {found}"
            );
        }
    }
}
