//! The window: it shows frames and sends commands.

mod bars;
mod debug;
mod gallery;
mod lattice;
mod messages;
mod particles;
mod plots;
mod session;
#[cfg(test)]
mod tests;
mod theme;
mod viewport;
mod widgets;

use eframe::egui::{self, CentralPanel, Event, Key, KeyboardShortcut, Modifiers, Panel, ScrollArea, Ui};
use eframe::egui_wgpu::WgpuSetupCreateNew;

use crate::engine::live::{Message, Request, Start};
use crate::error::{Error, Result};
use crate::frame::Picture;
use crate::render;
use session::Session;

/// Shows a simulation until the window is closed.
pub(crate) fn open_window(start: Start, with_gallery: bool) -> Result<()> {
    let icon =
        eframe::icon_data::from_png_bytes(include_bytes!("../../assets/icon.png")).expect("a PNG file");
    let viewport = egui::ViewportBuilder::default()
        .with_app_id("mesoscope")
        .with_icon(icon)
        .with_inner_size([1440.0, 900.0])
        .with_min_inner_size([900.0, 520.0]);
    let mut options = eframe::NativeOptions { viewport, ..Default::default() };
    let device_descriptor = std::sync::Arc::new(render::device_descriptor);
    options.wgpu_options.wgpu_setup =
        WgpuSetupCreateNew { device_descriptor, ..WgpuSetupCreateNew::without_display_handle() }.into();
    let create: eframe::AppCreator =
        Box::new(|creation| Ok(Box::new(App::new(creation, start, with_gallery)?)));
    eframe::run_native("Mesoscope", options, create).map_err(|error| match error {
        eframe::Error::Wgpu(cause) => render::no_adapter(cause),
        eframe::Error::AppCreation(cause) => Error::run(cause),
        cause => Error::run(format!(
            "cannot open a window; is there a display (DISPLAY or WAYLAND_DISPLAY)? Without one, use \
             `mesoscope run SCENE` or `mesoscope render SCENE --save picture.png`. ({cause})"
        )),
    })
}

#[derive(Clone, Copy, Debug, PartialEq, Hash)]
enum Tab {
    Scenes,
    Controls,
    Debug,
}

struct App {
    session: Session,
    tab: Tab,
    /// Until the user chooses, the plots show if they leave room for the picture.
    show_plots: Option<bool>,
    viewport: viewport::Viewport,
    gallery: gallery::Gallery,
    particles: particles::ParticlePanel,
    lattice: lattice::LatticePanel,
    debug: debug::DebugPanel,
    stage: debug::stage::Stage,
    frame_rate: bars::FrameRate,
}

impl App {
    fn new(creation: &eframe::CreationContext, start: Start, with_gallery: bool) -> Result<Self> {
        theme::install(&creation.egui_ctx);
        let graphics = creation.wgpu_render_state.clone().expect("eframe was built to draw with wgpu");
        render::share(&graphics.device, &start.compute);
        let session = Session::new(start, creation.egui_ctx.clone())?;
        Ok(Self {
            viewport: viewport::Viewport::new(graphics, &session.status.frame),
            particles: particles::ParticlePanel::default(),
            lattice: lattice::LatticePanel::default(),
            session,
            tab: if with_gallery { Tab::Scenes } else { Tab::Controls },
            show_plots: None,
            gallery: gallery::Gallery::new(&creation.egui_ctx),
            debug: Default::default(),
            stage: Default::default(),
            frame_rate: bars::FrameRate::default(),
        })
    }

    fn side_panel(&mut self, ui: &mut Ui) {
        widgets::tabs(
            ui,
            &mut self.tab,
            &[(Tab::Scenes, "Scenes"), (Tab::Controls, "Controls"), (Tab::Debug, "Debug")],
        );
        ScrollArea::vertical().id_salt(self.tab).auto_shrink(false).show(ui, |ui| match self.tab {
            Tab::Scenes => self.gallery.show(ui, &mut self.session),
            Tab::Debug => self.debug.show(ui, &mut self.session),
            Tab::Controls => {
                let frame = self.session.status.frame.clone();
                if !frame.settings.about.is_empty() {
                    ui.weak(&frame.settings.about);
                    ui.add_space(4.0);
                }
                match &*frame.picture {
                    Picture::Particles(picture) => self.particles.show(ui, &mut self.session, picture),
                    Picture::Lattice(picture) => self.lattice.show(ui, &mut self.session, picture),
                }
            }
        });
    }

    fn shows_plots(&self, ui: &Ui) -> bool {
        self.show_plots.unwrap_or(ui.ctx().content_rect().width() >= 1100.0)
    }

    fn plot_panel(&self, ui: &mut Ui) {
        let plots = plots::Plots::new(&self.session);
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            debug::plots(ui, &plots, self.tab == Tab::Debug);
            match *self.session.status.frame.picture {
                Picture::Particles(_) => particles::plots(ui, &plots),
                Picture::Lattice(_) => self.lattice.plots(ui, &plots),
            }
        });
    }

    fn shortcuts(&mut self, ui: &Ui) {
        if ui.input_mut(|input| input.consume_shortcut(&KeyboardShortcut::new(Modifiers::COMMAND, Key::Q))) {
            ui.ctx().send_viewport_cmd(egui::ViewportCommand::Close);
        }
        if ui.ctx().egui_wants_keyboard_input() {
            return;
        }
        let pressed = |key| ui.input_mut(|input| input.consume_key(Modifiers::NONE, key));
        // Only stepping goes on while its key is held.
        let fresh = |key| {
            let is_fresh = |event: &Event| matches!(event, Event::Key { key: k, pressed: true, repeat: false, .. } if *k == key);
            ui.input(|input| input.events.iter().any(is_fresh)) & pressed(key)
        };
        if fresh(Key::Space) {
            self.session.toggle_play();
        }
        if pressed(Key::Period) {
            self.session.send(Request::Step);
        }
        if pressed(Key::Comma) {
            debug::timeline::step_back(&mut self.session);
        }
        if fresh(Key::R) {
            self.session.send(Request::Reset);
        }
        if pressed(Key::F) {
            self.viewport.fit(&self.session.status.frame);
        }
    }
}

impl eframe::App for App {
    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        let dragging_a_control = ui.ctx().dragged_id().is_some_and(|id| id != viewport::id());
        if self.session.refresh(dragging_a_control) {
            self.viewport.fit(&self.session.status.frame);
            self.particles.forget_scene();
            self.lattice = lattice::LatticePanel::default();
            self.tab = Tab::Controls;
        }
        if let Some(cause) = self.viewport.take_error() {
            self.session
                .messages
                .push(Message::Notice(format!("drawing failed; try a smaller scene. ({cause})")));
        }
        self.shortcuts(ui);
        if let Some(path) =
            ui.input(|input| input.raw.dropped_files.first().map(|file| file.path().to_owned()))
        {
            self.session.open(&path);
        }

        Panel::top("transport").frame(theme::bar()).show(ui, |ui| self.transport_bar(ui));
        Panel::bottom("status").frame(theme::bar()).show(ui, |ui| self.status_line(ui));
        let side = |panel: Panel| panel.frame(theme::side_panel()).size_range(260.0..=560.0);
        side(Panel::left("side")).min_size(320.0).default_size(330.0).show(ui, |ui| self.side_panel(ui));
        if self.shows_plots(ui) {
            side(Panel::right("plots")).default_size(290.0).show(ui, |ui| self.plot_panel(ui));
        }
        Panel::bottom("timeline")
            .frame(theme::bar())
            .show(ui, |ui| debug::timeline::show(ui, &mut self.session));
        CentralPanel::no_frame().show(ui, |ui| {
            let area = ui.max_rect();
            let status = self.session.status.clone();
            self.stage.aim(&mut self.viewport, &status);
            if let Some(twins) = &status.twin {
                self.stage.show_twins(ui, &mut self.viewport, &status, twins);
            } else {
                self.viewport.show(ui, &status, |ui, mouse, camera| {
                    self.lattice.drag(ui, mouse, camera, &mut self.session)
                });
                self.stage.ring_culprit(ui, area, &self.viewport, &status);
            }
            messages::show(ui, area, &mut self.session);
        });
        self.particles.show_windows(ui.ctx(), &mut self.session);
        self.session.commit();
    }
}
