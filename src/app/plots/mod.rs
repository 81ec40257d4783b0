//! Live plots: readings over the run, and curves. What each shows is in the scene's `[[plot]]`.

mod axes;
mod drawing;
mod editor;
mod figure;
mod fit;
mod names;
mod ranges;
mod source;
mod usual;

pub(super) use axes::{axis, colour, heading, key, line, plot, round_marks};

use eframe::egui::{
    Align, Context, Id, Label, Rect, RichText, Role, ScrollArea, Sense, Stroke, Ui, WidgetInfo, Window, vec2,
};

use super::session::Session;
use super::symbols::explained;
use super::widgets::button;
use crate::scene::Settings;
use crate::scene::lesson::is_named;
use crate::scene::plot::Plot;
use figure::Figure;
use source::Source;

/// What the window remembers beside the scene's keys.
#[derive(Default)]
pub(super) struct PlotPanel {
    /// The names of the plot that is enlarged, and of one to scroll to.
    enlarged: Option<String>,
    sought: Option<String>,
}

/// A plot as it is drawn.
struct Entry {
    /// Its name, or else its place in the scene.
    name: String,
    plot: Plot,
    tip: &'static str,
    /// Its place among the scene's.
    place: Option<usize>,
    /// The window's own plot of its name.
    usual: Option<Plot>,
    /// Whether the scene or its lesson has asked for it.
    is_chosen: bool,
}

impl Entry {
    /// The scene's own come first, then those that its lesson names, then those that add something.
    fn all(settings: &Settings, source: &Source, object: usize) -> Vec<Self> {
        let of_window = usual::plots(source.status, object).into_iter().map(|(usual, tip)| {
            let place = settings.plot.iter().position(|own| own.name == usual.name);
            let plot = place.map_or_else(|| usual.clone(), |place| adjusted(&usual, &settings.plot[place]));
            Self { name: usual.name.clone(), plot, tip, place, usual: Some(usual), is_chosen: false }
        });
        let of_window: Vec<_> = of_window.collect();
        let own = settings.plot.iter().enumerate().filter(|(place, plot)| {
            plot.has_source() && of_window.iter().all(|entry| entry.place != Some(*place))
        });
        let own = own.map(|(place, plot)| Self {
            name: if plot.name.is_empty() { name_of_place(place) } else { plot.name.clone() },
            plot: plot.clone(),
            tip: "",
            place: Some(place),
            usual: None,
            is_chosen: true,
        });
        let mut all: Vec<_> = own.collect();
        let is_repeated = |entry: &Self, all: &[Self]| {
            let mut same_axes =
                all.iter().filter(|own| (&own.plot.curve, &own.plot.x) == (&entry.plot.curve, &None));
            let name = |line: &String| line.rsplit('=').next().map(|name| name.trim().to_owned());
            let has_all = |own: &Self| {
                let lines: Vec<_> = figure::lines_of(&own.plot, source).iter().map(name).collect();
                entry.plot.y.iter().all(|line| lines.contains(&name(line)))
            };
            entry.place.is_none() && same_axes.any(has_all)
        };
        let named = settings.lesson.as_ref().map_or(&[][..], |lesson| &lesson.plots);
        let rank = |entry: &Self| named.iter().position(|name| is_named(&entry.name, name));
        let of_window =
            of_window.into_iter().filter(|entry| rank(entry).is_some() || !is_repeated(entry, &all));
        all.extend(of_window.collect::<Vec<_>>());
        all.iter_mut().for_each(|entry| entry.is_chosen |= rank(entry).is_some());
        all.sort_by_key(|entry| (!entry.is_chosen, rank(entry)));
        all
    }

    /// Puts what differs from the window's own plot into the scene.
    fn store(&self, mut plot: Plot, settings: &mut Settings) {
        if plot == self.plot {
            return;
        }
        // So that it still gains the lines of a new type.
        if let Some(usual) = self.usual.as_ref().filter(|it| (&it.curve, &it.y) == (&plot.curve, &plot.y)) {
            plot.title = if plot.title == usual.title { String::new() } else { plot.title };
            plot.curve = None;
            plot.y.clear();
        }
        match self.place.and_then(|place| settings.plot.get_mut(place)) {
            Some(own) => *own = plot,
            None => settings.plot.push(plot),
        }
    }

    fn remove(&self, settings: &mut Settings) {
        let Some(place) = self.place.filter(|&place| place < settings.plot.len()) else { return };
        // A lesson that names it must still open.
        if settings.lesson.iter().flat_map(|lesson| &lesson.plots).any(|name| is_named(&self.name, name)) {
            settings.plot[place] = Plot { name: self.name.clone(), ..Plot::default() };
        } else {
            settings.plot.remove(place);
        }
    }

    fn tip(&self) -> String {
        let lines = self.plot.y.iter().chain(&self.plot.theory).cloned();
        if self.tip.is_empty() {
            self.plot.curve.clone().into_iter().chain(lines).collect::<Vec<_>>().join("\n")
        } else {
            self.tip.into()
        }
    }
}

fn name_of_place(place: usize) -> String {
    format!("plot.{}", place + 1)
}

fn adjusted(usual: &Plot, own: &Plot) -> Plot {
    if own.has_source() {
        return own.clone();
    }
    let title = if own.title.is_empty() { &usual.title } else { &own.title }.clone();
    Plot {
        title,
        curve: usual.curve.clone(),
        y: usual.y.clone(),
        log_y: own.log_y.or(usual.log_y),
        ..own.clone()
    }
}

/// Those of a new plot.
fn first_lines(source: &Source) -> Vec<String> {
    vec![if source.status.frame.settings.particles.is_some() { "pressure" } else { "energy" }.into()]
}

impl PlotPanel {
    /// Scrolls to the plot of this name, once there is one.
    pub fn seek(&mut self, name: &str) {
        self.sought = Some(name.into());
    }

    /// Returns whether a plot was enlarged.
    pub fn close(&mut self) -> bool {
        self.enlarged.take().is_some()
    }

    /// A presentation has only the chosen plots, if there are any. `object` counts from 1.
    pub fn show(&mut self, ui: &mut Ui, session: &mut Session, object: usize, is_presenting: bool) {
        let status = session.status.clone();
        let source = Source::new(&status);
        let mut entries = Entry::all(&session.draft, &source, object);
        if is_presenting && entries.iter().any(|entry| entry.is_chosen) {
            entries.retain(|entry| entry.is_chosen);
        }
        if !is_presenting && button(ui, "+ Add a plot", "Any reading, against time or against another") {
            let name = name_of_place(session.draft.plot.len());
            session.draft.plot.push(Plot { y: first_lines(&source), ..Plot::default() });
            self.seek(&name);
            self.enlarged = Some(name);
        }
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            for entry in &entries {
                let id = Id::unique(("height of plot", &entry.name));
                let height = ui.data(|data| data.get_temp(id));
                let place =
                    Rect::from_min_size(ui.cursor().min, vec2(ui.available_width(), height.unwrap_or(0.0)));
                // Only what is in sight is worked out.
                let card = match height.is_some() && !ui.is_rect_visible(place) {
                    true => ui.allocate_rect(place, Sense::hover()),
                    false => {
                        ui.push_id(&entry.name, |ui| self.card(ui, entry, &source, &mut session.draft))
                            .response
                    }
                };
                ui.data_mut(|data| data.insert_temp(id, card.rect.height()));
                if self.sought.take_if(|name| *name == entry.name).is_some() {
                    card.scroll_to_me(Some(Align::Center));
                }
            }
        });
    }

    fn card(&mut self, ui: &mut Ui, entry: &Entry, source: &Source, settings: &mut Settings) {
        let (title, figure) = (figure::title(&entry.plot, source), Figure::new(ui, &entry.plot, source));
        let mut enlarges = false;
        let mut labels = figure.as_ref().map_or(Vec::new(), drawing::key);
        let mut beside = figure.as_ref().map_or(String::new(), drawing::summary);
        // A lone line needs no key, but a long title leaves no room for its value.
        match &mut labels[..] {
            [(label, _)]
                if entry.plot.curve.is_none()
                    && 7.0 * title.chars().count() as f32 + 90.0 > ui.available_width() =>
            {
                *label = std::mem::take(&mut beside);
            }
            [_] => labels.clear(),
            _ => beside = figure.as_ref().map_or("", |figure| figure.y.unit.symbol).into(),
        }
        let units = figure.as_ref().map_or(String::new(), |it| [it.y.unit.symbol, it.x.unit.symbol].concat());
        heading(ui, &title, &explained(&entry.tip(), &units), |ui| {
            enlarges = enlarge_button(ui, &title);
            ui.weak(beside);
        });
        match &figure {
            Ok(figure) => {
                key(ui, &labels);
                let fit_range = entry.plot.fit.and(entry.plot.fit_range);
                let response = drawing::draw(ui, figure, fit_range, axes::HEIGHT + 12.0, false).response;
                drawing::notes(ui, figure);
                enlarges |= response.clicked();
                response.context_menu(|ui| menu(ui, entry, source, settings));
            }
            Err(why) => _ = ui.add(Label::new(RichText::new(why).size(12.0).weak()).wrap()),
        }
        if enlarges {
            self.enlarged = Some(entry.name.clone());
        }
    }

    /// The plot that is enlarged, which begins over `area`.
    pub fn show_window(&mut self, context: &Context, area: Rect, session: &mut Session, object: usize) {
        let Some(name) = self.enlarged.as_ref().filter(|_| !session.status.loading) else { return };
        let status = session.status.clone();
        let source = Source::new(&status);
        let entry = Entry::all(&session.draft, &source, object).into_iter().find(|entry| entry.name == *name);
        let Some(entry) = entry else { return self.enlarged = None };
        let screen = context.content_rect();
        let size = vec2(
            (area.width() - 44.0).clamp(700.0, 1000.0).min(screen.width() - 44.0),
            (area.height() - 90.0).clamp(260.0, 540.0),
        );
        let (mut plot, mut is_open) = (entry.plot.clone(), true);
        let window =
            Window::new(figure::title(&plot, &source)).id(Id::unique("enlarged plot")).collapsible(false);
        let window = window.open(&mut is_open).default_size(size).min_size([480.0, 240.0]);
        let shown = window
            .default_pos(area.left_top() + vec2(8.0, 8.0))
            .show(context, |ui| editor::show(ui, &mut plot, &source, entry.usual.is_some()));
        if shown.and_then(|shown| shown.inner) == Some(true) {
            entry.remove(&mut session.draft);
            is_open = entry.usual.is_some();
        } else {
            entry.store(plot, &mut session.draft);
        }
        self.enlarged.take_if(|_| !is_open);
    }
}

fn menu(ui: &mut Ui, entry: &Entry, source: &Source, settings: &mut Settings) {
    let mut plot = entry.plot.clone();
    let is_logarithmic = plot.log_y == Some(true);
    if ui.button(if is_logarithmic { "Linear" } else { "Logarithmic" }).clicked() {
        plot.log_y = Some(!is_logarithmic);
        plot.y_range = None;
    }
    if plot.curve.is_none() && button(ui, "Clear", "Begin this plot again at the present step") {
        editor::clear(&mut plot, source);
    }
    entry.store(plot, settings);
    if entry.place.is_some()
        && ui.button(if entry.usual.is_some() { "As it was" } else { "Remove" }).clicked()
    {
        entry.remove(settings);
    }
}

fn enlarge_button(ui: &mut Ui, title: &str) -> bool {
    let (area, response) = ui.allocate_exact_size(vec2(16.0, 16.0), Sense::click());
    response.widget_info(|| WidgetInfo::labeled(Role::Button, true, format!("Enlarge {title}")));
    let colour =
        if response.hovered() { ui.visuals().strong_text_color() } else { ui.visuals().weak_text_color() };
    for outwards in [vec2(4.5, -4.5), vec2(-4.5, 4.5)] {
        let corner = area.center() + outwards;
        let arms = vec![corner - vec2(outwards.x, 0.0), corner, corner - vec2(0.0, outwards.y)];
        ui.painter().line(arms, Stroke::new(1.3, colour));
        ui.painter().line_segment([corner, area.center() + 0.2 * outwards], Stroke::new(1.3, colour));
    }
    response.on_hover_text("Enlarge: zoom, average, fit, or change what it shows").clicked()
}
