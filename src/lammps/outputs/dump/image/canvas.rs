//! Balls and sticks, drawn on the CPU so that a picture needs no graphics adapter.

use glam::{DMat3, DVec3};

use super::palette::Colour;
use crate::base::error::{Error, Result};

/// A parallel projection.
pub(super) struct Canvas {
    size: [usize; 2],
    /// From an offset to the `center` to pixels: to the right, down, and towards the viewer.
    projection: DMat3,
    center: DVec3,
    shine: f64,
    /// With the nearness of what they show.
    pixels: Vec<(Colour, f32)>,
}

impl Canvas {
    pub fn new(size: [usize; 2], projection: DMat3, center: DVec3, shine: f64, background: Colour) -> Self {
        Self { size, projection, center, shine, pixels: vec![(background, f32::MIN); size[0] * size[1]] }
    }

    pub fn ball(&mut self, at: DVec3, diameter: f64, colour: Colour) {
        self.stick([at; 2], diameter, colour);
    }

    /// Its ends are round.
    pub fn stick(&mut self, ends: [DVec3; 2], diameter: f64, colour: Colour) {
        let [width, height] = self.size;
        let middle = DVec3::new(width as f64, height as f64, 0.0) / 2.0;
        let [from, to] = ends.map(|end| middle + self.projection * (end - self.center));
        let (radius, along) = (self.projection.x_axis.length() * diameter / 2.0, to - from);
        let (low, high) = (from.min(to) - radius, from.max(to) + radius + 1.0);
        let light = DVec3::new(-0.3, -0.4, 0.75f64.sqrt());
        for y in low.y as usize..(high.y as usize).min(height) {
            for x in low.x as usize..(high.x as usize).min(width) {
                let offset = DVec3::new(x as f64 + 0.5, y as f64 + 0.5, 0.0) - from.with_z(0.0);
                let share =
                    (offset.dot(along) / along.truncate().length_squared().max(1e-12)).clamp(0.0, 1.0);
                let across = (offset - share * along).truncate();
                let rise = (radius * radius - across.length_squared()).sqrt();
                let (nearness, pixel) = (from.z + share * along.z + rise, &mut self.pixels[y * width + x]);
                if rise > 0.0 && nearness as f32 > pixel.1 {
                    let lit = (across.extend(rise) / radius).dot(light).max(0.0);
                    let glint = 160.0 * self.shine * lit.powi(40);
                    let shade = |part| (f64::from(part) * (0.25 + 0.75 * lit) + glint) as u8;
                    *pixel = (colour.map(shade), nearness as f32);
                }
            }
        }
    }

    /// In the format that the name's ending asks for. Squares of `grain` pixels become one.
    pub fn file(&self, name: &str, grain: usize) -> Result<Vec<u8>> {
        let ([width, height], mut bytes) = (self.size.map(|side| side / grain), Vec::new());
        let mean = |at: usize| {
            let corner = (at / 3 / width * self.size[0] + at / 3 % width) * grain;
            let square = (0..grain * grain).map(|own| corner + own / grain * self.size[0] + own % grain);
            (square.map(|own| usize::from(self.pixels[own].0[at % 3])).sum::<usize>() / (grain * grain)) as u8
        };
        let (rgb, name): (Vec<u8>, _) = ((0..3 * width * height).map(mean).collect(), name.to_lowercase());
        if name.ends_with(".png") {
            let mut encoder = png::Encoder::new(&mut bytes, width as u32, height as u32);
            encoder.set_color(png::ColorType::Rgb);
            let written = encoder.write_header().and_then(|mut writer| writer.write_image_data(&rgb));
            written.map_err(|error| Error::input(error.to_string()))?;
        } else if name.ends_with(".jpg") || name.ends_with(".jpeg") {
            jpeg_encoder::Encoder::new(&mut bytes, 90)
                .encode(&rgb, width as u16, height as u16, jpeg_encoder::ColorType::Rgb)
                .map_err(|error| Error::input(error.to_string()))?;
        } else {
            bytes = [format!("P6\n{width} {height}\n255\n").into_bytes(), rgb].concat();
        }
        Ok(bytes)
    }
}
