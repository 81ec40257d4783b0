//! Starts that lie near a known texture.

use std::f64::consts::{PI, SQRT_2, TAU};

use glam::{DVec2, DVec3, Vec3Swizzles};

use crate::base::error::{Error, Result, require};
use crate::laws::nematic::{Q, Topology};
use crate::nematic::fields::Grid;
use crate::nematic::material::Material;
use crate::scene::nematic::{BluePhase, DefectPair, Symmetry, Toron};

/// Of periodic images, on each side. That is enough for a box 30 times as long as it is wide.
const MOST_ROWS: f64 = 64.0;

/// Two opposite defects side by side along x, with the director in the xy plane.
pub(super) struct Pair {
    size: DVec2,
    distance: f64,
    charge: f64,
}

impl Pair {
    pub fn new(keys: &DefectPair, grid: Grid, material: &Material) -> Result<Self> {
        let (size, key) = (grid.size.as_dvec3().xy(), |name| format!("nematic.start.defect_pair{name}"));
        require(size.min_element() >= 4.0, &key(""), "needs at least 4 sites along x and y")?;
        let least = if material.theory.order.topology() == Topology::Disclinations { 0.5 } else { 1.0 };
        let charge = keys.charge.unwrap_or(least);
        let is_quantised = (charge / least).fract() == 0.0;
        require(is_quantised, &key(".charge"), format_args!("must be a multiple of {least}"))?;
        let distance = keys.distance.unwrap_or(2.0 * (size.x / 8.0).round());
        require(distance < size.x, &key(".distance"), "must be less than the box's side along x")?;
        Ok(Self { size, distance, charge })
    }

    /// The harmonic angle that is periodic. A row of pairs gives that of sin(w - a) / sin(w + a), with w = π (x + iy) / lx.
    pub fn director(&self, point: DVec3) -> DVec3 {
        let Self { size, distance, charge } = *self;
        // The cores lie between sites.
        let offset = point.xy() - ((size / 2.0).floor() - 0.5);
        let (along, half) = (PI * offset.x / size.x, 0.5 * PI * distance / size.x);
        let rows = (2.2 * size.x / size.y + 1.0).min(MOST_ROWS) as i32;
        let of_row = |row: i32| {
            let height = (PI * (offset.y + f64::from(row) * size.y) / size.x).tanh();
            let sine = |along: f64| DVec2::new(along.sin(), along.cos() * height);
            sine(along + half).perp_dot(sine(along - half)).atan2(sine(along + half).dot(sine(along - half)))
        };
        // Each row adds 4a from far below it to far above it.
        let angle = (-rows..=rows).map(of_row).sum::<f64>() - 4.0 * half * offset.y / size.y;
        DVec2::from_angle(charge * angle).extend(0.0)
    }
}

/// The lowest Fourier modes of a blue phase, which are all there is at high chirality (Wright and Mermin 1989).
pub(super) struct Cubic {
    symmetry: Symmetry,
    /// Negative if it is left-handed.
    wavenumbers: DVec3,
    amplitude: f64,
}

impl Cubic {
    pub fn new(keys: &BluePhase, grid: Grid, material: &Material) -> Result<Self> {
        let key = "nematic.start.blue_phase";
        let pitch =
            material.pitch().ok_or_else(|| Error::key(key, "needs a twist, as from `elastic.pitch`"))?;
        // The cell in pitches, and the mean tr Q² of the modes below.
        let (side, norm2) = if keys.phase == Symmetry::I { (0.85, 12.0) } else { (0.55, 6.0) };
        let (cell, size) = (keys.cell.unwrap_or(side * pitch.abs()), grid.size.as_dvec3());
        let counts = (size / cell).round().max(DVec3::ONE);
        let fits = (size / counts / cell - 1.0).abs().max_element() < 0.25;
        let why = format_args!("each side of the box must be near a multiple of the cell's {cell:.1} sites");
        require(fits, key, why)?;
        // The largest tr Q² is then about the bulk's.
        let amplitude = material.nematic_order().min(1.0) * (0.9_f64 / norm2).sqrt();
        Ok(Self { symmetry: keys.phase, wavenumbers: counts / size * TAU * pitch.signum(), amplitude })
    }

    pub fn tensor(&self, point: DVec3) -> Q<f64> {
        // Off the sites, which the lines would otherwise run through.
        let phases = (point + DVec3::new(0.3, 0.45, 0.15)) * self.wavenumbers;
        let (sin, cos) = (phases.map(f64::sin), phases.map(f64::cos));
        // Qxx and Qxy, from which a turn about the cell's diagonal gives the rest.
        let entries = |[x, y, z]: [usize; 3]| match self.symmetry {
            // With the other sign it is O⁸⁺, which has lines along the axes and is not seen in experiments.
            Symmetry::I => [
                2.0 * cos[y] * sin[z] - sin[x] * cos[z] - cos[x] * sin[y],
                sin[x] * cos[y] - SQRT_2 * (cos[y] * cos[z] + sin[x] * sin[z]),
            ],
            Symmetry::II => [cos[z] - cos[y], sin[z]],
        };
        let [[xx, xy], [yy, yz], [_, xz]] = [[0, 1, 2], [1, 2, 0], [2, 0, 1]].map(entries);
        Q { xx, xy, xz, yy, yz } * self.amplitude
    }
}

/// A cylinder of double twist along z that narrows to a point defect at each end, in a field along z.
pub(super) struct Spindle {
    center: DVec3,
    radius: f64,
    height: f64,
    hand: f64,
}

impl Spindle {
    pub fn new(keys: &Toron, grid: Grid, material: &Material) -> Result<Self> {
        let missing = || Error::key("nematic.start.toron", "needs a twist, as from `elastic.pitch`");
        let (pitch, size) = (material.pitch().ok_or_else(missing)?, grid.size.as_dvec3());
        Ok(Self {
            center: keys.center.map_or((size / 2.0).floor(), DVec3::from),
            radius: keys.radius.unwrap_or(0.5 * pitch.abs().min(size.x).min(size.y)),
            height: keys.height.unwrap_or(0.8 * size.z),
            hand: pitch.signum(),
        })
    }

    pub fn director(&self, grid: Grid, point: DVec3) -> DVec3 {
        let offset = grid.nearest_image(point - self.center);
        let radius = self.radius * (1.0 - (2.0 * offset.z / self.height).powi(2)).max(0.0).sqrt();
        let (outward, distance) = (offset.with_z(0.0).normalize_or(DVec3::X), offset.xy().length());
        if distance < radius {
            DVec3::NEG_Z.rotate_axis(outward, self.hand * PI * distance / radius)
        } else {
            DVec3::Z
        }
    }
}
