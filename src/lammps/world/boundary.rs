//! The sides of the box, and the images of atoms in it.

use glam::{BVec3, DVec3};
use serde::{Deserialize, Serialize};

use crate::base::cell::Cell;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Side {
    #[default]
    Periodic,
    Fixed,
    /// It follows the outermost atom.
    Shrink,
    /// The same, but no further in than where it was put.
    Minimum,
}

impl Side {
    pub const ALL: [Self; 4] = [Self::Periodic, Self::Fixed, Self::Shrink, Self::Minimum];

    pub fn letter(self) -> char {
        ['p', 'f', 's', 'm'][self as usize]
    }

    pub fn shrinks(self) -> bool {
        matches!(self, Self::Shrink | Self::Minimum)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Boundary {
    /// The low and the high side along each axis.
    pub sides: [[Side; 2]; 3],
    /// Whether the box may tilt, even if it does not now.
    pub is_triclinic: bool,
    /// Whether its fixed sides are a scene's soft walls, which atoms press into and are not lost.
    pub has_walls: bool,
    /// How far a side that shrinks stays from the outermost atom.
    pub margin: DVec3,
    /// The low and the high corner that sides of [`Side::Minimum`] enclose.
    pub least: [DVec3; 2],
}

impl Boundary {
    pub fn periodic(&self) -> [bool; 3] {
        self.sides.map(|[low, _]| low == Side::Periodic)
    }

    pub fn shrinks(&self) -> bool {
        self.sides.as_flattened().iter().any(|side| side.shrinks())
    }

    /// As in a dump: `pp ss fm`.
    pub fn letters(&self) -> String {
        self.sides.map(|[low, high]| format!("{}{}", low.letter(), high.letter())).join(" ")
    }

    /// Of a vector, the parts along the periodic axes.
    pub fn along_periodic(&self, vector: DVec3) -> DVec3 {
        DVec3::select(BVec3::from(self.periodic()), vector, DVec3::ZERO)
    }

    /// Splits an unwrapped position into one in the box and its image, which is whole numbers.
    pub fn wrapped(&self, cell: &Cell, position: DVec3) -> (DVec3, DVec3) {
        cell.wrapped(self.periodic(), position)
    }

    /// The shortest of a vector's images. In a tilted box that holds for short vectors only.
    pub fn nearest_image(&self, cell: &Cell, vector: DVec3) -> DVec3 {
        vector - cell.along_edges(self.along_periodic(cell.in_edges(vector).round()))
    }

    /// Takes the margin and the least bounds from a new box, and gives that box with its margin.
    pub(super) fn enclose(&mut self, cell: Cell) -> Cell {
        self.margin = 1e-4 * cell.size;
        self.least = [cell.origin, cell.origin + cell.size];
        self.shrunk(cell, self.least, Side::Shrink)
    }

    /// The box that holds atoms at these unwrapped positions.
    pub fn shrink_wrapped(&self, cell: Cell, positions: impl Iterator<Item = DVec3>) -> Cell {
        let upright = |position| match self.is_triclinic {
            true => cell.origin + cell.fractions(position) * cell.size,
            false => position,
        };
        let corners = positions.map(|position| [upright(position); 2]);
        let extent = corners.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
        extent.map_or(cell, |extent| {
            self.shrunk(self.shrunk(cell, extent, Side::Shrink), extent, Side::Minimum)
        })
    }

    /// Puts the sides of one kind round an extent.
    fn shrunk(&self, mut cell: Cell, extent: [DVec3; 2], kind: Side) -> Cell {
        let (mut low, mut high) = (extent[0] - self.margin, extent[1] + self.margin);
        if kind == Side::Minimum {
            (low, high) = (low.min(self.least[0]), high.max(self.least[1]));
        }
        for (axis, sides) in self.sides.into_iter().enumerate().filter(|(_, sides)| sides.contains(&kind)) {
            let high = if sides[1] == kind { high[axis] } else { cell.origin[axis] + cell.size[axis] };
            if sides[0] == kind {
                cell.origin[axis] = low[axis];
            }
            cell.size[axis] = high - cell.origin[axis];
        }
        cell
    }
}
