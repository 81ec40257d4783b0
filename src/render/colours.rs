//! What colours mean: a scale for a quantity, or a key of named colours.

use crate::frame::{Bead, Structure};

/// Gamma-encoded red, green, blue and opacity.
pub(super) type Colour = [u8; 4];

/// Enough for a smooth scale. Further types of particles take the same colours again.
pub(super) const PALETTE_LENGTH: usize = 32;

/// For x, y and z.
pub(crate) const AXIS_COLOURS: [Colour; 3] = [[255, 160, 40, 255], [170, 235, 205, 255], [80, 140, 255, 255]];
pub(crate) const AXIS_COLOURS_ON_LIGHT: [Colour; 3] =
    [[214, 110, 0, 255], [40, 84, 66, 255], [70, 120, 250, 255]];

const GREEN: Colour = [0, 158, 115, 255];
const VERMILION: Colour = [213, 94, 0, 255];
const YELLOW: Colour = [240, 228, 66, 255];
const GREY: Colour = [212, 215, 222, 255];
/// After Okabe and Ito, whose colours stay apart for colour-blind viewers. No longer list can.
pub(super) const TYPE_COLOURS: [Colour; 8] = [
    [86, 166, 255, 255],
    [255, 178, 71, 255],
    GREEN,
    VERMILION,
    GREY,
    [204, 121, 167, 255],
    YELLOW,
    [0, 114, 178, 255],
];

/// That of a type of particles, counted from 0.
pub(crate) fn type_colour(index: usize) -> [u8; 4] {
    let index = index % PALETTE_LENGTH;
    let spare = || opaque(colorous::SINEBOW.eval_continuous((index as f64 * 0.382).fract()));
    TYPE_COLOURS.get(index).copied().unwrap_or_else(spare)
}

/// What there is most of beside the defects is grey in a plane. In space the crystals have their usual hues.
pub(crate) fn structure_colour(structure: Structure, flat: bool) -> Colour {
    match structure {
        Structure::Disordered if flat => YELLOW,
        Structure::Disordered | Structure::Sixfold => GREY,
        Structure::Fcc => GREEN,
        Structure::Hcp | Structure::Sevenfold => VERMILION,
        Structure::Bcc | Structure::Fivefold => [60, 120, 240, 255],
        Structure::Icosahedral => YELLOW,
    }
}

#[derive(Clone, Default)]
pub(crate) struct Legend {
    /// The quantity that the colour bar shows, and the values at its ends.
    pub(super) bar: Option<(String, [f32; 2])>,
    /// A clear colour stands for something hidden.
    pub(super) key: Vec<(String, Colour)>,
    /// Counts, beside the first entries of the key.
    pub(super) tally: Vec<String>,
    /// The bar's colours from low to high, or without a bar those of the types.
    pub(super) palette: [Colour; PALETTE_LENGTH],
    pub(super) word_bar: Option<WordBar>,
    /// Directions in the picture, such as those of polarisers.
    pub(super) dial: Vec<(glam::Vec2, Colour)>,
    /// The axes that point right and up, if a flat picture is not of x and y.
    pub(super) flat_axes: Option<[usize; 2]>,
}

/// A colour bar whose ends and middle have names.
#[derive(Clone)]
pub(super) struct WordBar {
    pub title: &'static str,
    pub words: [&'static str; 3],
    pub palette: [Colour; PALETTE_LENGTH],
}

impl Legend {
    pub(super) fn of_types(names: &[String]) -> Self {
        let (palette, types) = (std::array::from_fn(type_colour), names.len());
        let key = names.iter().cloned().zip(palette);
        let rest = (types > PALETTE_LENGTH).then(|| (format!("{} as 1, …", PALETTE_LENGTH + 1), palette[0]));
        // A single type needs no key.
        Self { key: key.chain(rest).filter(|_| types > 1).collect(), palette, ..Self::default() }
    }

    /// A bar that spans all but the outliers of `values`. It keeps the ends of the `earlier` legend
    /// while they still fit, so that colours do not flicker with the noise from frame to frame.
    pub(super) fn of_values(quantity: &str, mut values: Vec<f32>, earlier: &Self) -> Self {
        values.retain(|value| value.is_finite());
        values.sort_unstable_by(f32::total_cmp);
        let quantile =
            |share: f32| values.get((share * values.len() as f32) as usize).copied().unwrap_or(0.0);
        let (low, high) = (quantile(0.01), quantile(0.99));
        let fresh = rounded_outwards(low, high);
        let still_fits = |[from, to]: [f32; 2]| {
            let slack = 0.08 * (to - from);
            from - slack <= low && high <= to + slack && to - from < 1.6 * (fresh[1] - fresh[0])
        };
        let kept = earlier.bar.clone().filter(|(name, ends)| name == quantity && still_fits(*ends));
        // Plasma's darkest sixth would vanish against the background.
        let palette = std::array::from_fn(|index| {
            opaque(colorous::PLASMA.eval_continuous(0.16 + 0.81 * index as f64 / (PALETTE_LENGTH - 1) as f64))
        });
        Self { bar: kept.or(Some((quantity.into(), fresh))), palette, ..Self::default() }
    }

    /// An offset and a factor that turn a bead's value into a place in the palette.
    pub(super) fn value_to_index(&self) -> [f32; 2] {
        self.bar
            .as_ref()
            .map_or([1.0, 1.0], |&(_, [low, high])| [low, (PALETTE_LENGTH - 1) as f32 / (high - low)])
    }

    pub(super) fn colour_of(&self, value: f32) -> Colour {
        if value <= Bead::PINNED {
            return if value == Bead::PINNED { PINNED } else { SELECTED };
        }
        let [offset, factor] = self.value_to_index();
        let index = ((value - offset) * factor).round() as usize;
        self.palette[if self.bar.is_none() { index % PALETTE_LENGTH } else { index.min(PALETTE_LENGTH - 1) }]
    }
}

pub(super) const PINNED: Colour = [112, 116, 126, 255];
pub(super) const SELECTED: Colour = [255, 60, 170, 255];

fn opaque(colour: colorous::Color) -> Colour {
    [colour.r, colour.g, colour.b, 255]
}

/// The spacing of about four round numbers within `span`.
pub(super) fn round_step(span: f32) -> f32 {
    let decade = 10f32.powf((span / 4.0).log10().floor());
    [1.0, 2.0, 5.0]
        .map(|digit| digit * decade)
        .into_iter()
        .find(|step| span / step <= 6.0)
        .unwrap_or(10.0 * decade)
}

/// Round ends that are never equal, nor so close that rounding errors would get colours.
fn rounded_outwards(low: f32, high: f32) -> [f32; 2] {
    let least = (0.02 * low.abs().max(high.abs())).max(1e-3);
    let step = round_step((high - low).max(least)) / 2.0;
    let from = (low / step).floor() * step;
    [from, (high.max(from + least) / step).ceil() * step]
}
