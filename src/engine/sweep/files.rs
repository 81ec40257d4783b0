//! A sweep's results as a table of all readings, or as a plot of one.

use std::io::{self, Write};

use super::{Estimate, Report};

#[cfg(feature = "gui")]
pub(crate) const FORMATS: [&str; 2] = ["csv", "svg"];

impl Report {
    pub fn table(&self, out: &mut dyn Write) -> io::Result<()> {
        let (mut writer, names) = (csv::Writer::from_writer(out), self.names());
        let columns = names.iter().flat_map(|name| [name.to_string(), format!("{name}_stderr")]);
        writer.write_record([self.key.clone(), "samples".into()].into_iter().chain(columns))?;
        for point in &self.points {
            let texts = |found: Estimate| [found.mean, found.error].map(|x| format!("{x:?}"));
            let cells = names.iter().flat_map(|name| point.reading(name).map(texts).unwrap_or_default());
            writer.write_record(
                [format!("{:?}", point.value), point.samples.to_string()].into_iter().chain(cells),
            )?;
        }
        writer.flush()
    }

    /// A point that is not settled is hollow.
    pub fn plot(&self, out: &mut dyn Write, reading: &str) -> io::Result<()> {
        const INK: &str = "#0b5fc4";
        let ([left, right], [bottom, top], curve) = ([90.0, 620.0], [380.0, 34.0], self.curve(reading));
        let x = Axis::over(curve.iter().map(|(value, _)| *value), [left, right]);
        let y =
            Axis::over(curve.iter().flat_map(|(_, y)| [y.mean - y.error, y.mean + y.error]), [bottom, top]);
        writeln!(
            out,
            r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 640 440" width="640" height="440" font-family="sans-serif" font-size="13">
<rect width="640" height="440" fill="white"/>"#
        )?;
        for (at, label) in x.ticks() {
            writeln!(out, r##"<path d="M{at:.1} {top}V{bottom}" stroke="#dfe3eb"/>"##)?;
            writeln!(out, r#"<text x="{at:.1}" y="400" text-anchor="middle">{label}</text>"#)?;
        }
        for (at, label) in y.ticks() {
            writeln!(out, r##"<path d="M{left} {at:.1}H{right}" stroke="#dfe3eb"/>"##)?;
            writeln!(out, r#"<text x="82" y="{:.1}" text-anchor="end">{label}</text>"#, at + 4.0)?;
        }
        let [key, reading] = [&self.key, reading].map(|text| text.replace('&', "&amp;").replace('<', "&lt;"));
        let line: Vec<_> = curve
            .iter()
            .map(|(value, found)| format!("{:.1},{:.1}", x.at(*value), y.at(found.mean)))
            .collect();
        writeln!(
            out,
            r#"<path d="M{left} {top}V{bottom}H{right}" fill="none" stroke="black"/>
<text x="355" y="428" text-anchor="middle" font-size="15">{key}</text>
<text x="{left}" y="22" font-size="15">{reading}</text>
<polyline points="{}" fill="none" stroke="lightsteelblue"/>"#,
            line.join(" ")
        )?;
        for (value, found) in curve {
            let [low, middle, high] = [-1.0, 0.0, 1.0].map(|errors| y.at(found.mean + errors * found.error));
            let (at, fill) = (x.at(value), if found.settled { INK } else { "white" });
            writeln!(out, r#"<circle cx="{at:.1}" cy="{middle:.1}" r="3" fill="{fill}" stroke="{INK}"/>"#)?;
            let bar = [(-5.0, low), (5.0, low), (0.0, low), (0.0, high), (-5.0, high), (5.0, high)];
            let bar = bar.map(|(aside, y)| format!("{:.1},{y:.1}", at + aside)).join(" ");
            if found.error > 0.0 {
                writeln!(out, r#"<polyline points="{bar}" fill="none" stroke="{INK}"/>"#)?;
            }
        }
        writeln!(out, "</svg>")
    }
}

/// Maps values, with a margin, to places in the plot.
struct Axis {
    values: [f64; 2],
    places: [f64; 2],
}

impl Axis {
    fn over(values: impl Iterator<Item = f64>, places: [f64; 2]) -> Self {
        let [low, high] = values
            .map(|value| [value; 2])
            .reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
            .unwrap_or_default();
        let size = low.abs().max(high.abs());
        let margin = if high - low > 1e-9 * size { 0.05 * (high - low) } else { 0.05 * size.max(1.0) };
        Self { values: [low - margin, high + margin], places }
    }

    fn at(&self, value: f64) -> f64 {
        let ([low, high], [from, to]) = (self.values, self.places);
        from + (to - from) * (value - low) / (high - low)
    }

    /// The places and labels of up to eight round values.
    fn ticks(&self) -> impl Iterator<Item = (f64, String)> {
        let [low, high] = self.values;
        let decade = 10f64.powf(((high - low) / 8.0).log10().floor());
        let step =
            [1.0, 2.0, 5.0].into_iter().find(|digit| digit * decade * 8.0 >= high - low).unwrap_or(10.0)
                * decade;
        ((low / step).ceil() as i64..=(high / step).floor() as i64).take(9).map(move |multiple| {
            let value: f64 = format!("{:.11e}", multiple as f64 * step).parse().unwrap_or_default();
            let plain = value == 0.0 || (1e-4..1e6).contains(&value.abs());
            (self.at(value), if plain { value.to_string() } else { format!("{value:e}") })
        })
    }
}
