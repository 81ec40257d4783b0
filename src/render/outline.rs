//! The box: dashed edges where it is periodic, solid edges and panes where it has walls.

use super::lines::Line;
use super::panes::Pane;
use super::{Bounds, Colour, Shapes};

/// On the dark theme and on the light one.
const PERIODIC: [Colour; 2] = [[150, 165, 190, 190], [70, 82, 104, 220]];
const WALL_EDGE: [Colour; 2] = [[240, 200, 130, 255], [150, 104, 30, 255]];
const WALL_PANE: [Colour; 2] = [[240, 210, 160, 36], [190, 150, 80, 40]];

pub(super) fn add(bounds: &Bounds, shapes: &mut Shapes) {
    let [periodic, edge, pane] =
        [PERIODIC, WALL_EDGE, WALL_PANE].map(|[dark, light]| shapes.theme.pick(dark, light));
    let dimension = if bounds.flat { 2 } else { 3 };
    let corners = bounds.corners();
    let edges = [1, 2, 4].map(|corner| corners[corner] - corners[0]);
    for axis in 0..dimension {
        let on_wall = (0..dimension).any(|other| other != axis && bounds.walls[other]);
        let dashes = (48.0 * edges[axis].length() / bounds.diagonal()).ceil();
        for start in (0..1 << dimension).filter(|corner| corner >> axis & 1 == 0) {
            let ends = [corners[start], corners[start | 1 << axis]];
            shapes.lines.push(match on_wall {
                true => Line { ends, width: if bounds.flat { 4.0 } else { 2.2 }, dashes: 0.0, colour: edge },
                false => Line { ends, width: 1.2, dashes, colour: periodic },
            });
        }
        if bounds.walls[axis] && !bounds.flat {
            let [first, second] = [1, 2].map(|turn| edges[(axis + turn) % 3]);
            shapes.panes.push(Pane { corner: corners[0], sides: [second, first], colour: pane });
            shapes.panes.push(Pane { corner: corners[1 << axis], sides: [first, second], colour: pane });
        }
    }
}
