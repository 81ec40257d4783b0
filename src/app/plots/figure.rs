//! All that one plot shows, in the units that the window shows.

use eframe::egui::{Color32, Ui};

use super::fit::{self, Fitted, Point};
use super::source::{Source, Table, not_measured};
use super::{axes, names, ranges, usual};
use crate::app::theme;
use crate::app::units::{Dimension, Unit, Units};
use crate::scene::plot::{Fit, Line, Plot};

pub(super) struct Figure {
    pub x: Axis,
    pub y: Axis,
    pub series: Vec<Series>,
    pub theories: Vec<Theory>,
    /// With the place of each one's series.
    pub fits: Vec<(usize, Fitted)>,
    /// Whether x only rises from point to point.
    pub is_function: bool,
    /// Along x: the commands, and the present if the run has been rewound.
    pub commands: Vec<f64>,
    pub now: Option<f64>,
    /// The height of a first spike that the range leaves out.
    pub spike: Option<f64>,
    /// Why something is not drawn.
    pub gaps: Vec<String>,
}

#[derive(Clone)]
pub(super) struct Axis {
    pub name: String,
    pub dimension: Option<Dimension>,
    pub unit: Unit,
    pub is_logarithmic: bool,
    /// As [`Self::place`] gives them.
    pub ends: [f64; 2],
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Measured,
    Twin,
    OldFuture,
    /// What a smoothed line is made of.
    Unsmoothed,
}

#[derive(Clone)]
pub(super) struct Series {
    pub label: String,
    pub colour: Color32,
    pub role: Role,
    pub symbol: &'static str,
    /// Those that are not finite are gaps.
    pub points: Vec<[f64; 2]>,
    /// One for each point, or none.
    pub errors: Vec<f64>,
    /// The place of the present among the points. A curve has none.
    pub present: Option<usize>,
}

pub(super) struct Theory {
    pub label: String,
    pub colour: Color32,
    pub function: Box<dyn Fn(f64) -> f64>,
}

impl Axis {
    /// Where a value lies along it.
    pub fn place(&self, value: f64) -> f64 {
        if self.is_logarithmic { value.log10() } else { value }
    }

    pub fn value(&self, place: f64) -> f64 {
        if self.is_logarithmic { 10f64.powf(place) } else { place }
    }

    /// `time (τ)`
    pub fn label(&self) -> String {
        if self.unit.symbol.is_empty() {
            self.name.clone()
        } else {
            format!("{} ({})", self.name, self.unit.symbol)
        }
    }

    /// The places of a range of the scene's.
    pub fn stated(&self, range: Option<[f64; 2]>) -> Option<[f64; 2]> {
        let ends = range?.map(|end| self.place(self.unit.shown(end)));
        (ends[0] < ends[1] && (ends[1] - ends[0]).is_finite()).then_some(ends)
    }

    /// The other way round. Nothing for one that is too narrow or too wide to draw.
    pub fn to_state(&self, places: [f64; 2]) -> Option<[f64; 2]> {
        let [low, high] = places.map(|place| self.unit.reduced(self.value(place)));
        let is_drawable = high - low > 1e-9 * low.abs().max(1e-20) && high - low < 1e30;
        (is_drawable && (low > 0.0 || !self.is_logarithmic)).then_some([low, high])
    }
}

/// Those of `y`, or else all of its curve.
pub(super) fn lines_of(plot: &Plot, source: &Source) -> Vec<String> {
    match plot.curve.as_ref().and_then(|name| source.curve(name)).filter(|_| plot.y.is_empty()) {
        Some(curve) => usual::series_of(curve).map(String::from).collect(),
        None => plot.y.clone(),
    }
}

/// What a line is called by itself.
pub(super) fn words_for(text: &str, source: &Source) -> String {
    match Line::parse(text) {
        Ok(Line { label: Some(label), .. }) => label,
        Ok(line) if line.lone_name().is_some() => {
            names::spoken(&line.names[0], &source.status.frame.settings)
        }
        _ => text.trim().to_owned(),
    }
}

/// What the lines are called together.
fn quantity(plot: &Plot, source: &Source) -> String {
    let (texts, settings) = (lines_of(plot, source), &source.status.frame.settings);
    let lines: Vec<_> = texts.iter().filter_map(|text| Line::parse(text).ok()).collect();
    let lone: Vec<_> = lines.iter().filter_map(Line::lone_name).collect();
    match (&texts[..], names::common_words(&lone, settings)) {
        ([only], _) => words_for(only, source),
        (_, common) if !common.is_empty() => common.join(" "),
        _ => texts.iter().map(|text| words_for(text, source)).collect::<Vec<_>>().join(", "),
    }
}

pub(super) fn title(plot: &Plot, source: &Source) -> String {
    if !plot.title.is_empty() {
        return plot.title.clone();
    }
    let spoken = |name: &str| names::spoken(name, &source.status.frame.settings);
    names::capitalised(&match (&plot.curve, &plot.x) {
        (_, Some(x)) => format!("{} against {}", quantity(plot, source), words_for(x, source)),
        (Some(curve), _) if plot.y.is_empty() || plot.name == *curve => spoken(curve),
        (Some(curve), _) => format!("{}: {}", spoken(curve), quantity(plot, source)),
        (None, None) if plot.name.ends_with("_by_type") => spoken(&plot.name),
        (None, None) if plot.y.len() > 1 && plot.y.iter().all(|it| names::family(it) == plot.name) => {
            spoken(&plot.name)
        }
        (None, None) => quantity(plot, source),
    })
}

impl Figure {
    /// An error says why there is nothing to draw.
    pub fn new(ui: &Ui, plot: &Plot, source: &Source) -> Result<Self, String> {
        let (status, units) = (source.status, Units::of(ui).of_readings());
        let (settings, now) = (&status.frame.settings, status.frame.sample.step());
        // After going back beyond the clearing, nothing would be left.
        let since = if plot.since <= now { plot.since } else { 0 };
        let twin = status.twin.as_ref().filter(|_| !plot.hide_twin);
        let (main, usual_x, twins) = match &plot.curve {
            Some(name) => {
                let others = || status.frame.curves.iter().map(|curve| curve.name.as_str()).collect();
                let curve = source.curve(name).ok_or_else(|| not_measured(name, others()))?;
                let twins = twin.and_then(|twin| twin.curves.iter().find(|curve| curve.name == *name));
                (Table::Curve(curve), curve.x_name.as_str(), twins.map(Table::Curve))
            }
            None => {
                let table = |of_twin| Table::since(&status.history, since, of_twin);
                (table(false), source.clock(), twin.map(|_| table(true)))
            }
        };
        let x_text = plot.x.as_deref().unwrap_or(usual_x);
        let across = Line::parse(x_text)?;
        let mut gaps = Vec::new();
        let mut lines = Vec::new();
        for text in lines_of(plot, source) {
            match Line::parse(&text).and_then(|line| Ok((source.values(&line, &main, &main)?, line))) {
                Ok((values, line)) => lines.push((text, line, values)),
                Err(why) => gaps.push(why),
            }
        }
        if lines.is_empty() {
            return Err(gaps.into_iter().next().unwrap_or_else(|| "It has no lines.".into()));
        }

        let axis = |name, dimension, is_logarithmic: Option<bool>| Axis {
            name,
            dimension,
            unit: units.unit(dimension),
            is_logarithmic: is_logarithmic == Some(true),
            ends: [0.0, 1.0],
        };
        let x = axis(words_for(x_text, source), source.dimension(&across, &main), plot.log_x);
        let dimension = lines.iter().find_map(|(_, line, _)| source.dimension(line, &main));
        let mut y = axis(quantity(plot, source), dimension, plot.log_y);
        let is_distribution = plot.curve.as_deref() == Some("speeds") && plot.x.is_none();
        if is_distribution {
            // It keeps its area.
            y.unit.factor = x.unit.factor.recip();
            y.name = "probability density".into();
        }
        let xs_of = |table: &Table| -> Result<Vec<f64>, String> {
            Ok(source.values(&across, table, &main)?.into_iter().map(|value| x.unit.shown(value)).collect())
        };
        let xs = xs_of(&main)?;
        let steps = source.column("step", &main);
        let present =
            steps.as_ref().and_then(|it| it.partition_point(|&step| step <= now as f64).checked_sub(1));

        let lone: Vec<_> = lines.iter().map(|(_, line, _)| line.lone_name().unwrap_or_default()).collect();
        let named: Vec<_> = lone.iter().copied().filter(|name| !name.is_empty()).collect();
        let is_flat = settings.particles.as_ref().is_some_and(|keys| keys.dimension() == 2);
        let colours = names::colours(ui, &lone, is_flat);
        let old_futures = status.old_futures.iter().filter(|_| plot.curve.is_none());
        let others =
            old_futures.map(|old| (Table::since(&old.history, old.from.max(since), false), Role::OldFuture));
        let others: Vec<_> = others.chain(twins.map(|table| (table, Role::Twin))).collect();
        let mut series = Vec::new();
        for ((text, line, values), &colour) in lines.iter().zip(&colours) {
            let own = source.dimension(line, &main).filter(|own| Some(*own) != dimension);
            let unit = own.map_or(y.unit, |own| units.unit(Some(own)));
            let points =
                |xs: &[f64], ys: &[f64]| xs.iter().zip(ys).map(|(x, y)| [*x, unit.shown(*y)]).collect();
            let errors = line.lone_name().and_then(|name| source.column(&format!("{name}_error"), &main));
            let label =
                line.label.clone().or_else(|| Some(names::label(line.lone_name()?, &named, settings)));
            let measured = Series {
                label: label.unwrap_or_else(|| text.trim().to_owned()),
                colour,
                role: Role::Measured,
                symbol: unit.symbol,
                points: points(&xs, values),
                errors: errors.into_iter().flatten().map(|error| error * unit.factor).collect(),
                present,
            };
            for (table, role) in others.iter().filter(|_| !text.contains("twin_")) {
                let (Ok(xs), Ok(ys)) = (xs_of(table), source.values(line, table, &main)) else { continue };
                let (label, colour, present) = match role {
                    Role::Twin if lines.len() == 1 => ("twin".into(), axes::colour(ui, 1), present),
                    Role::Twin => (
                        format!("twin's {}", measured.label),
                        colour.lerp_to_gamma(theme::of(ui).text, 0.55),
                        present,
                    ),
                    _ => (format!("old {}", measured.label), colour, None),
                };
                let (points, errors) = (points(&xs, &ys), Vec::new());
                series.push(Series {
                    label,
                    colour,
                    role: *role,
                    symbol: unit.symbol,
                    points,
                    errors,
                    present,
                });
            }
            series.push(measured);
        }
        if series.iter().any(|it| it.symbol != y.unit.symbol) {
            y.unit.symbol = "";
        }

        let mut theories = Vec::new();
        for (index, text) in plot.theory.iter().enumerate() {
            let colour = match plot.theory.len() {
                1 => theme::of(ui).text,
                count if count == colours.len() => colours[index].lerp_to_gamma(theme::of(ui).text, 0.4),
                _ => axes::colour(ui, colours.len() + index),
            };
            match theory(text, across.lone_name(), [x.unit, y.unit], |name| source.constant(name, &main)) {
                Ok(theory) => theories.push(Theory { colour, ..theory }),
                Err(why) => gaps.push(why),
            }
        }

        let clock = across
            .lone_name()
            .filter(|name| plot.curve.is_none() && ["time", "step", "frame"].contains(name));
        let x_at = |step: u64| {
            let value = status.history.interpolated(clock.filter(|_| step >= since)?, step)?;
            Some(x.unit.shown(value))
        };
        let mut marked: Vec<u64> = status.marks.iter().map(|(step, _)| *step).collect();
        marked.dedup();
        let mut figure = Self {
            is_function: clock.is_some() || (plot.curve.is_some() && xs.is_sorted()),
            commands: marked.into_iter().filter_map(x_at).collect(),
            now: x_at(now).filter(|_| now < status.end),
            x,
            y,
            series,
            theories,
            fits: Vec::new(),
            spike: None,
            gaps,
        };
        figure.x.ends = figure.x.stated(plot.x_range).unwrap_or_else(|| figure.usual_x_range(clock));
        plot.fit.into_iter().for_each(|kind| figure.fit(kind, plot.fit_range, steps.as_deref()));
        figure.smooth(plot.smooth);
        match figure.y.stated(plot.y_range) {
            Some(ends) => figure.y.ends = ends,
            None => figure.follow_values(clock.is_some() && plot.x_range.is_none(), plot.curve.is_some()),
        }
        Ok(figure)
    }

    pub fn with_role(&self, role: Role) -> impl Iterator<Item = &Series> {
        self.series.iter().filter(move |series| series.role == role)
    }

    /// The places of those points that both axes can show.
    fn places<'a>(&'a self, series: &'a Series) -> impl Iterator<Item = [f64; 2]> + 'a {
        let places = series.points.iter().map(|&[x, y]| [self.x.place(x), self.y.place(y)]);
        places.filter(|place| place.iter().all(|it| it.is_finite()))
    }

    fn usual_x_range(&self, clock: Option<&str>) -> [f64; 2] {
        let xs = self.series.iter().flat_map(|series| &series.points).filter(|[_, y]| y.is_finite());
        let [low, high] = ranges::extent(xs.map(|&[x, _]| self.x.place(x))).unwrap_or([0.0, 0.0]);
        let ends = match clock.filter(|_| !self.x.is_logarithmic) {
            // A run that has only just begun still gets an axis of whole steps.
            Some("step" | "frame") => [low, high.max(low + 10.0)],
            Some(_) if low == high => [low, low + 1.0],
            _ => [low, high],
        };
        ranges::with_room(ends, 0.03)
    }

    fn follow_values(&mut self, may_skip_spike: bool, includes_zero: bool) {
        let [left, right] = self.x.ends;
        let shown = |roles: &[Role]| -> Vec<[f64; 2]> {
            let series = self.series.iter().filter(|series| roles.contains(&series.role));
            series.flat_map(|it| self.places(it)).filter(|[x, _]| (left..=right).contains(x)).collect()
        };
        let points = shown(&[Role::Measured, Role::Twin]);
        let Some(whole) = ranges::extent(points.iter().map(|[_, y]| *y)) else { return };
        let is_linear = !(self.x.is_logarithmic || self.y.is_logarithmic);
        let rest = (may_skip_spike && is_linear).then(|| ranges::after_spike(&points)).flatten();
        let mut ends = rest.unwrap_or(whole);
        let spike =
            rest.map(|[low, high]| if whole[1] - high > low - whole[0] { whole[1] } else { whole[0] });
        if includes_zero && !self.y.is_logarithmic {
            ends = [ends[0].min(0.0), ends[1].max(0.0)];
        }
        let along =
            (0..=32).map(|part| self.x.value(left + (right - left) * (0.03 + 0.94 * f64::from(part) / 32.0)));
        let predicted = along.flat_map(|x| self.theories.iter().map(move |theory| (theory.function)(x)));
        // Upwards only on a logarithmic axis, where a theory falls far below what can be measured.
        let predicted = predicted.map(|y| self.y.place(y)).filter(|&y| !self.y.is_logarithmic || y > ends[0]);
        let old = shown(&[Role::OldFuture]).into_iter().map(|[_, y]| y);
        self.y.ends = ranges::with_room(ranges::widened(ends, predicted.chain(old)), 0.08);
        self.spike = spike;
    }

    /// A sample weighs as much as the `steps` around it, since they are not evenly spaced.
    fn fit(&mut self, kind: Fit, range: Option<[f64; 2]>, steps: Option<&[f64]>) {
        let [from, to] =
            range.map_or(self.x.ends.map(|end| self.x.value(end)), |it| it.map(|end| self.x.unit.shown(end)));
        for (index, series) in self.series.iter().enumerate().filter(|(_, it)| it.role != Role::OldFuture) {
            let rows = series
                .points
                .iter()
                .enumerate()
                .filter(|(_, [x, y])| (from..=to).contains(x) && y.is_finite());
            let point = |(row, &[x, y]): (usize, &[f64; 2])| {
                let around = [row.saturating_sub(1), (row + 1).min(series.points.len() - 1)];
                let weight = match steps {
                    // Each decade counts alike.
                    _ if kind == Fit::Power && self.x.is_logarithmic => {
                        let [before, after] = around.map(|row| series.points[row][0]);
                        (after / if before > 0.0 { before } else { x }).ln().abs()
                    }
                    Some(steps) => steps[around[1]] - steps[around[0]],
                    None => 1.0,
                };
                let weight = if weight.is_finite() { weight } else { 0.0 };
                Point { x, y, weight }
            };
            self.fits.extend(
                fit::fit(kind, rows.map(point).collect(), self.y.is_logarithmic).map(|it| (index, it)),
            );
        }
    }

    fn smooth(&mut self, width: usize) {
        if width < 2 {
            return;
        }
        let unsmoothed = self.with_role(Role::Measured).map(|it| Series {
            role: Role::Unsmoothed,
            errors: Vec::new(),
            ..it.clone()
        });
        let unsmoothed: Vec<_> = unsmoothed.collect();
        self.series.iter_mut().for_each(|series| series.points = ranges::smoothed(&series.points, width));
        self.series.extend(unsmoothed);
    }
}

/// Its variable is `x`, or the name of what is along that axis. It has no colour yet.
fn theory(
    text: &str,
    x_name: Option<&str>,
    [across, up]: [Unit; 2],
    constant: impl Fn(&str) -> Result<f64, String>,
) -> Result<Theory, String> {
    let Line { label, formula, names } = Line::parse(text)?;
    let value = |name: &String| {
        if name == "x" || Some(name.as_str()) == x_name { Ok(None) } else { constant(name).map(Some) }
    };
    let constants: Vec<Option<f64>> = names.iter().map(value).collect::<Result<_, _>>()?;
    let function = move |x: f64| {
        up.shown(formula.at(&constants.iter().map(|it| it.unwrap_or(across.reduced(x))).collect::<Vec<_>>()))
    };
    Ok(Theory {
        label: label.unwrap_or("theory".into()),
        colour: Color32::PLACEHOLDER,
        function: Box::new(function),
    })
}
