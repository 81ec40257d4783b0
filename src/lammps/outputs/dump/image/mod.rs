//! `dump image`: its keywords, its camera, and what a picture shows.

mod canvas;
mod palette;

use canvas::Canvas;
use glam::{DMat3, DVec3};
use palette::{BLUE, GREEN, Palette, RED};
use serde::{Deserialize, Serialize};

use super::frame::Table;
use crate::base::cell::Cell;
use crate::base::error::{Error, Result};
use crate::lammps::{Look, Script, Value, Words};

pub(super) const KEYWORDS: &str = "PPM, PNG or JPEG, by type or by any column of `custom`; adiam, atom, axes, bond, \
    box, center, fsaa, shiny, size, up, view, zoom; ssao and subbox change nothing";

/// In pixels.
const LONGEST_SIDE: usize = 4096;

#[derive(Clone, Copy, Serialize, Deserialize)]
enum BondWidth {
    Number(f64),
    /// The smaller diameter of the two.
    OfAtoms,
    OfType,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Image {
    palette: Palette,
    /// Whether the colour and the diameter of an atom are those of its type.
    by_type: [bool; 2],
    diameter: Option<f64>,
    has_atoms: bool,
    /// With whether they have the colours of their types, or else of their atoms.
    bonds: Option<(bool, BondWidth)>,
    size: [usize; 2],
    /// θ and φ.
    view: [Value; 2],
    /// In fractions of the box.
    center: [Value; 3],
    /// The box that sets the scale and the centre, if that is not the frame's own.
    framed: Option<[DVec3; 2]>,
    up: [Value; 3],
    zoom: Value,
    /// The diameter of the box's edges, in shortest sides.
    outline: f64,
    /// Their length in edges, and their diameter in shortest sides.
    axes: Option<[f64; 2]>,
    shine: f64,
    is_smoothed: bool,
}

fn values<const N: usize>(words: &mut Words, what: &str) -> Result<[Value; N]> {
    let all: Vec<_> = (0..N).map(|_| words.value(what)).collect::<Result<_>>()?;
    Ok(std::array::from_fn(|at| all[at].clone()))
}

impl Image {
    /// With the names of its columns.
    pub fn read<'a>(script: &Script, words: &mut Words<'a>) -> Result<(Self, Vec<&'a str>)> {
        let given = [words.word("the colour")?, words.word("the diameter")?];
        words.require(!given.contains(&"element"), "pictures by `element` are not supported; use `type`")?;
        let is_flat = script.world.dimension == 2;
        let mut own = Self {
            palette: Palette::new(script),
            by_type: given.map(|name| name == "type"),
            diameter: None,
            has_atoms: true,
            bonds: Some((false, BondWidth::Number(0.5))),
            size: [512; 2],
            view: if is_flat { [0.0; 2] } else { [60.0, 30.0] }.map(Value::Number),
            center: [0.5; 3].map(Value::Number),
            framed: Some(script.world.system.cell().extent()),
            up: if is_flat { DVec3::Y } else { DVec3::Z }.to_array().map(Value::Number),
            zoom: Value::Number(1.0),
            outline: 0.02,
            axes: None,
            shine: 1.0,
            is_smoothed: false,
        };
        while words.peek().is_some_and(|word| word != "modify") {
            own.keyword(words)?;
        }
        Ok((own, vec!["type", "x", "y", "z", given[0], given[1]]))
    }

    fn keyword(&mut self, words: &mut Words) -> Result<()> {
        match words.word("a keyword")? {
            "adiam" => self.diameter = Some(words.positive("the diameter")?),
            "atom" => self.has_atoms = words.flag("atom")?,
            "fsaa" => self.is_smoothed = words.flag("fsaa")?,
            "shiny" => self.shine = words.not_negative("shiny")?,
            "view" => self.view = values(words, "an angle")?,
            "up" => self.up = values(words, "up")?,
            "zoom" => self.zoom = words.value("zoom")?,
            "ssao" => _ = (words.flag("ssao")?, words.real("the seed")?, words.real("the strength")?),
            "subbox" => _ = (words.flag("subbox")?, words.real("the diameter")?),
            "box" => self.outline = f64::from(words.flag("box")?) * words.not_negative("the diameter")?,
            "axes" => {
                let has_axes = words.flag("axes")?;
                let sizes = [words.not_negative("the length")?, words.not_negative("the diameter")?];
                self.axes = has_axes.then_some(sizes);
            }
            "size" => {
                self.size = [words.count("the width")?, words.count("the height")?];
                let fits = self.size.iter().all(|&side| side <= LONGEST_SIDE);
                words.require(fits, format_args!("a side has at most {LONGEST_SIDE} pixels"))?;
            }
            "center" => {
                self.framed.take_if(|_| words.peek() == Some("d"));
                words.choice("the centre", &["s", "d"])?;
                self.center = values(words, "the centre")?;
            }
            "bond" => {
                let colour = words.choice("the bonds' colour", &["atom", "type", "none"])?;
                let width = match () {
                    () if words.take("none") => None,
                    () if words.take("atom") => Some(BondWidth::OfAtoms),
                    () if words.take("type") => Some(BondWidth::OfType),
                    () => Some(BondWidth::Number(words.positive("the bonds' width")?)),
                };
                self.bonds = width.filter(|_| colour != "none").map(|width| (colour == "type", width));
            }
            other => return Err(words.unsupported(other)),
        }
        Ok(())
    }

    pub fn modify(&mut self, keyword: &str, words: &mut Words) -> Result<()> {
        self.palette.modify(keyword, words)
    }

    fn grain(&self) -> usize {
        1 + usize::from(self.is_smoothed)
    }

    /// At a zoom of 1, the picture is twice as high as the longest side of the box.
    fn canvas(&self, script: &Script, look: &Look) -> Result<Canvas> {
        let number = |value: &Value| script.number(value, look);
        let vector = |[x, y, z]: &[Value; 3]| Ok::<_, Error>(DVec3::new(number(x)?, number(y)?, number(z)?));
        let [theta, phi] = [number(&self.view[0])?, number(&self.view[1])?].map(f64::to_radians);
        let toward = |theta: f64| DVec3::new(theta.sin() * phi.cos(), theta.sin() * phi.sin(), theta.cos());
        // Along `up` the view is that from just beside it.
        let (up, beside) = (vector(&self.up)?, theta - 1e-6f64.copysign(theta - 1.0));
        let right = up.cross(toward(beside)).try_normalize();
        let [low, high] = self.framed.unwrap_or_else(|| look.totals.cell.extent());
        let size = self.size.map(|side| side * self.grain());
        let scale = number(&self.zoom)? * size[1] as f64 / (2.0 * (high - low).max_element());
        let right = right.filter(|_| scale > 0.0);
        let right = right.ok_or_else(|| Error::input("`zoom` must be above 0, and `up` across the view"))?;
        let axes = DMat3::from_cols(right, right.cross(toward(theta)), toward(theta)).transpose();
        let center = low + vector(&self.center)? * (high - low);
        Ok(Canvas::new(size, axes * scale, center, self.shine, self.palette.background))
    }

    fn draw_box(&self, canvas: &mut Canvas, cell: Cell, dimension: usize) {
        let shortest = cell.size.to_array()[..dimension].iter().copied().fold(f64::MAX, f64::min);
        for (axis, colour) in [RED, GREEN, BLUE].into_iter().enumerate() {
            let [along, first, second] = [0, 1, 2].map(|turn| DVec3::AXES[(axis + turn) % 3]);
            for corner in [DVec3::ZERO, first, second, first + second] {
                let ends = [corner, corner + along].map(|end| cell.position(end));
                canvas.stick(ends, self.outline * shortest, self.palette.outline);
            }
            if let Some([length, diameter]) = self.axes {
                let from = cell.origin - 0.1 * cell.size.max_element();
                let to = from + length * cell.along_edges(along);
                canvas.stick([from, to], diameter * shortest, colour);
            }
        }
    }

    /// Of the file called `name`.
    pub fn frame(&self, name: &str, script: &Script, look: &Look, table: &Table) -> Result<Vec<u8>> {
        let (mut canvas, cell, palette) = (self.canvas(script, look)?, look.totals.cell, &self.palette);
        let (columns, atoms) = (&table.columns, look.atoms()?);
        let widen =
            |[low, high]: [f64; 2], &row: &usize| [low.min(columns[4][row]), high.max(columns[4][row])];
        let extremes = table.rows.iter().fold([f64::MAX, f64::MIN], widen);
        let mut balls = vec![None; columns[0].len()];
        for &row in &table.rows {
            let [kind, x, y, z, value, diameter] = std::array::from_fn(|column| columns[column][row]);
            // The window can add types.
            let of_type = palette.atoms.get(kind as usize - 1).copied().unwrap_or((RED, 1.0));
            let colour = if self.by_type[0] { of_type.0 } else { palette.map.colour(value, extremes) };
            let diameter = self.diameter.unwrap_or(if self.by_type[1] { of_type.1 } else { diameter });
            balls[row] = Some((DVec3::new(x, y, z), diameter, colour));
            if self.has_atoms {
                canvas.ball(DVec3::new(x, y, z), diameter, colour);
            }
        }
        let periodic = DVec3::from_array(atoms.periodic.map(f64::from));
        for bond in &atoms.system.topology.bonds {
            let (Some((by_type, width)), [Some(first), Some(second)]) =
                (self.bonds, bond.members.map(|member| balls[member as usize]))
            else {
                continue;
            };
            let of_type = palette.bonds.get(bond.kind as usize).copied().unwrap_or((RED, 0.5));
            let width = match width {
                BondWidth::Number(width) => width,
                BondWidth::OfAtoms => first.1.min(second.1),
                BondWidth::OfType => of_type.1,
            };
            // Each atom has its half, which may leave the box.
            for ((from, _, colour), (to, ..)) in [(first, second), (second, first)] {
                let way = to - from - cell.along_edges(periodic * cell.in_edges(to - from).round());
                canvas.stick([from, from + way / 2.0], width, if by_type { of_type.0 } else { colour });
            }
        }
        self.draw_box(&mut canvas, cell, script.world.dimension);
        canvas.file(name, self.grain())
    }
}
