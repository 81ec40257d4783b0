//! LAMMPS dumps of the styles `atom` and `custom`.

use std::io::{self, Write};

use glam::DVec3;

use super::columns::{Columns, GENERAL_TRICLINIC, end_row, particle_count, side};
use super::frame::FileFrame;
use super::rows::Rows;
use super::scanner::Scanner;
use super::snapshot::Snapshot;
use super::text::{Line, TextFile, shortened};
use crate::base::cell::{Cell, protrusion};
use crate::base::error::Result;
use crate::base::turns;

/// One frame, with the shortest digits that read back exactly.
pub(super) async fn write(out: &mut dyn Write, snapshot: &Snapshot) -> io::Result<()> {
    let Snapshot { step, system, walls, forces, .. } = snapshot;
    if !system.units.is_reduced() {
        writeln!(out, "ITEM: UNITS\n{}", system.units.name())?;
    }
    writeln!(out, "ITEM: TIMESTEP\n{step}\nITEM: NUMBER OF ATOMS\n{}", system.particles.len())?;
    let (tilt, [low, high]) = (system.tilt, system.cell().extent());
    let sides = walls.map(|wall| if wall { "ff" } else { "pp" }).join(" ");
    writeln!(out, "ITEM: BOX BOUNDS {}{sides}", if tilt == DVec3::ZERO { "" } else { "xy xz yz " })?;
    for axis in 0..3 {
        let tilt = if tilt == DVec3::ZERO { String::new() } else { format!(" {:e}", tilt[axis]) };
        writeln!(out, "{:e} {:e}{tilt}", low[axis], high[axis])?;
    }
    let positions = if snapshot.physics.wrapped { "x y z" } else { "xu yu zu" };
    writeln!(out, "ITEM: ATOMS id type {positions} vx vy vz fx fy fz")?;
    for (particle, force) in system.particles.iter().zip(forces) {
        turns::tick().await;
        write!(out, "{} {}", particle.id, particle.kind + 1)?;
        end_row(out, &[particle.position, particle.velocity, *force])?;
    }
    Ok(())
}

/// The words after `ITEM:`, in lower case.
fn item(line: &Line) -> Option<Vec<String>> {
    let (mark, rest) = line.text.split_at_checked(5)?;
    mark.eq_ignore_ascii_case("ITEM:").then(|| rest.split_whitespace().map(str::to_lowercase).collect())
}

pub(super) fn recognises(file: &TextFile) -> bool {
    file.lines().next().is_some_and(|line| item(&line).is_some())
}

/// What the line `ITEM: BOX BOUNDS` says of the sides.
pub(super) fn walls(line: &Line) -> Option<[bool; 3]> {
    let words = item(line).filter(|words| words.first().is_some_and(|first| first == "box"))?;
    let is_side = |word: &&String| word.len() == 2 && word.chars().all(|c| "pfsm".contains(c));
    let mut sides = words.iter().filter(is_side);
    Some(std::array::from_fn(|_| sides.next().is_some_and(|side| side != "pp")))
}

/// What stands above a frame's rows.
#[derive(Default)]
struct Heading {
    frame: FileFrame,
    count: Option<usize>,
    /// Of the present item: its first word, and how many lines of it have been read.
    item: (String, usize),
    columns: Option<Columns>,
    names: Vec<String>,
    is_triclinic: bool,
}

impl Heading {
    /// Takes the next line. The heading is whole once it has `columns`.
    fn read(&mut self, line: &Line) -> Result<()> {
        let (name, taken) = (self.item.0.as_str(), self.item.1);
        let length = match name {
            "" => 0,
            "box" => 3,
            _ => 1,
        };
        if let Some(words) = item(line).filter(|_| taken == length) {
            return self.begin(line, &words);
        }
        match name {
            _ if taken == length => {
                let hint =
                    if name.is_empty() { "; has the frame before more rows than it declares?" } else { "" };
                let found = shortened(line.text);
                let cause = format!("expected a line that starts with `ITEM:`, not `{found}`{hint}");
                return Err(line.error(cause));
            }
            "timestep" => self.frame.step = Some(line.integer(line.text, "the step")?),
            "time" => self.frame.time = Some(line.real(line.text, "the time")?),
            "number" => self.count = Some(particle_count(line)?),
            "box" => self.read_side(line, taken)?,
            _ => self.frame.units = Some(shortened(line.text)),
        }
        self.item.1 += 1;
        Ok(())
    }

    fn begin(&mut self, line: &Line, words: &[String]) -> Result<()> {
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        match words[..] {
            ["timestep" | "time" | "units"] | ["number", "of", "atoms"] => {}
            ["box", "bounds", "abc", ..] => return Err(line.error(GENERAL_TRICLINIC)),
            ["box", "bounds", ..] => self.frame.walls = walls(line).unwrap_or_default(),
            ["atoms", ref names @ ..] => {
                let is_ready = self.count.is_some() && self.frame.system.size != DVec3::ZERO;
                line.require(
                    is_ready,
                    "`ITEM: NUMBER OF ATOMS` and `ITEM: BOX BOUNDS` must stand above this",
                )?;
                // The oldest dumps do not name them.
                let names = if names.is_empty() { &["id", "type", "xs", "ys", "zs"] } else { names };
                self.columns = Some(columns(line, names, &mut self.frame)?);
                self.names = names.iter().map(|&name| name.into()).collect();
            }
            _ => {
                let found = shortened(line.text);
                return Err(line.error(format!("`{found}` is no item of a dump of the style atom or custom")));
            }
        }
        self.item = (words[0].to_owned(), 0);
        Ok(())
    }

    fn read_side(&mut self, line: &Line, axis: usize) -> Result<()> {
        let numbers: Vec<f64> = line.words().map(|word| line.real(word, "a bound")).collect::<Result<_>>()?;
        let (low, high, tilt) = match numbers[..] {
            [low, high] => (low, high, 0.0),
            [low, high, tilt] => (low, high, tilt),
            _ => return Err(line.wrong_columns("low high [tilt]")),
        };
        self.is_triclinic = numbers.len() == 3;
        let system = &mut self.frame.system;
        system.origin[axis] = low;
        system.size[axis] = side(line, low, high)?;
        system.tilt[axis] = tilt;
        if axis == 2 {
            let [below, above] = protrusion(system.tilt);
            system.origin += below;
            system.size -= below + above;
            line.require(
                system.size.min_element() > 0.0,
                "the bounds are too narrow to hold a cell with these tilts",
            )?;
        }
        Ok(())
    }
}

/// The columns of these names. The `frame` learns whether they tell a particle's periodic image.
fn columns(line: &Line, names: &[&str], frame: &mut FileFrame) -> Result<Columns> {
    let find = |name: &str| names.iter().position(|other| *other == name);
    let mut columns = Columns {
        width: names.len(),
        layout: shortened(&names.join(" ")),
        id: find("id"),
        kind: find("type"),
        name: find("typelabel").or(find("element")),
        mass: find("mass"),
        has_sizes: find("radius").or(find("diameter")).is_some(),
        has_shapes: names.iter().any(|name| {
            let name = name.trim_start_matches("c_");
            ["quat", "shape", "orient", "angmom", "omega", "mux"].iter().any(|start| name.starts_with(start))
        }),
        charges: find("q").into_iter().collect(),
        ..Columns::default()
    };
    frame.unwrapped = true;
    for (axis, x) in ["x", "y", "z"].into_iter().enumerate() {
        columns.velocity[axis] = find(&format!("v{x}"));
        let found =
            ["u", "su", "", "s"].into_iter().find_map(|form| Some((find(&format!("{x}{form}"))?, form)));
        let Some((at, form)) = found else {
            line.require(
                axis == 2,
                format_args!("the dump has none of the columns {x}, {x}s, {x}u and {x}su"),
            )?;
            continue;
        };
        columns.position[axis] = Some(at);
        columns.scaled[axis] = form.starts_with('s');
        columns.image[axis] = find(&format!("i{x}")).filter(|_| !form.ends_with('u'));
        frame.unwrapped &= axis == 2 || form.ends_with('u') || columns.image[axis].is_some();
    }
    Ok(columns)
}

/// Passes over one frame, and gives its step.
pub(super) async fn skip(scanner: &mut Scanner<'_>) -> Result<Option<u64>> {
    let mut heading = Heading::default();
    while heading.columns.is_none() {
        scanner.require_row("before `ITEM: ATOMS`")?;
        heading.read(&scanner.line())?;
    }
    let width = heading.columns.map_or(0, |columns| columns.width);
    scanner.skip_rows(0, heading.count.unwrap_or_default(), width, true).await?;
    Ok(heading.frame.step)
}

/// Of the one frame in `file`, which [`skip`] has passed over.
async fn heading_and_rows(file: &TextFile) -> Result<(Heading, Columns, Rows<'_>)> {
    let mut heading = Heading::default();
    for line in file.lines() {
        heading.read(&line)?;
        if let Some(columns) = heading.columns.take() {
            return Ok((heading, columns, Rows::after(file, line.number).await));
        }
    }
    Err(file.error_at_end("the frame ends before `ITEM: ATOMS`"))
}

pub(super) async fn read(file: &TextFile, names: &[String]) -> Result<FileFrame> {
    let (heading, columns, rows) = heading_and_rows(file).await?;
    let mut frame = FileFrame { names: names.to_vec(), ..heading.frame };
    columns.read(&rows, &mut frame).await.map(|()| frame)
}

/// Some columns of a frame as they stand, for `read_dump`.
pub(crate) struct DumpTable<const N: usize> {
    pub cell: Cell,
    pub is_triclinic: bool,
    /// For each column that was asked for, the name that it has in the file, if it is there.
    pub names: [Option<String>; N],
    pub rows: Vec<[f64; N]>,
}

/// Each column is the first of its names that the frame has.
pub(super) async fn table<const N: usize>(
    file: &TextFile,
    wanted: &[Vec<String>; N],
) -> Result<DumpTable<N>> {
    let (heading, columns, rows) = heading_and_rows(file).await?;
    let find = |name: &String| heading.names.iter().position(|own| own.eq_ignore_ascii_case(name));
    let places = wanted.each_ref().map(|names| names.iter().find_map(find));
    let row = |line: &Line, words: &[&str]| {
        if words.len() != columns.width {
            return Err(line.wrong_columns(&columns.layout));
        }
        let mut row = [0.0; N];
        for (number, place) in row.iter_mut().zip(places) {
            *number = place.map_or(Ok(0.0), |at| line.real(words[at], "a value"))?;
        }
        Ok(row)
    };
    Ok(DumpTable {
        cell: heading.frame.system.cell(),
        is_triclinic: heading.is_triclinic,
        names: places.map(|place| place.map(|at| heading.names[at].clone())),
        rows: rows.parse([0.0; N], &row).await?,
    })
}
