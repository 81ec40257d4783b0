//! The law of each type of bond, angle, dihedral and improper, as all backends read it.

use std::f64::consts::PI;
use std::path::Path;

use super::molecules::{ANGLE, BOND, DIHEDRAL, IMPROPER, Lists, Term};
use super::resample;
use crate::base::error::{Error, Result, require};
use crate::base::real::Real;
use crate::base::scalar::{Value, narrowed, record};
use crate::base::vector::Vector;
use crate::formats::lammps_table;
use crate::formats::text::TextFile;
use crate::laws::bonded::angle::{angle_of, tabulated_angle};
use crate::laws::bonded::bond::tabulated_bond;
use crate::laws::bonded::dihedral::dihedral_of;
use crate::laws::bonded::{Angle, Bend};
use crate::laws::pair::table::{Segment, Table};
use crate::laws::print::{Expr, Listing, formula};
use crate::laws::resampled;
use crate::scene::particles::{
    AngleStyle, BondStyle, Bonded, DihedralStyle, ImproperStyle, Style, TermStyle, TermType,
};

/// Dihedrals have the most, which is also room for a segment of a table.
const CONSTANTS: usize = DihedralStyle::CONSTANTS;
const _: () = assert!(BondStyle::CONSTANTS <= CONSTANTS && AngleStyle::CONSTANTS <= CONSTANTS);
const _: () = assert!(ImproperStyle::CONSTANTS <= CONSTANTS && size_of::<Segment<u8>>() <= CONSTANTS);

/// The list that follows those of the kinds.
const SEGMENTS: u32 = 4;

record! {
    /// One type of term, or one segment of a table.
    pub(crate) struct TermLaw<S> {
        constants: [S; CONSTANTS],
        /// The length that a bond cannot reach, or 0.
        longest: S,
        /// Its number in its family.
        style: S,
    }
}

/// By the kind of term, and by its type.
#[derive(Clone, PartialEq)]
pub(crate) struct TermLaws(pub Lists<TermLaw<f64>>);

/// One particle's force from a term, and the whole term's energy.
pub(crate) struct Share {
    pub force: Vector<f64>,
    pub energy: f64,
}

fn padded(numbers: &[f64]) -> [f64; CONSTANTS] {
    std::array::from_fn(|k| numbers.get(k).copied().unwrap_or(0.0))
}

fn law_of<S: TermStyle>(
    own: &TermType<S>,
    key: &str,
    folder: &Path,
    segments: &mut Vec<Segment<f64>>,
) -> Result<TermLaw<f64>> {
    let style = S::ALL.iter().take_while(|style| **style != own.style).count() as f64;
    let mut law =
        TermLaw { constants: own.style.constants(&own.values), longest: own.longest().unwrap_or(0.0), style };
    if own.style.has_file() {
        let lack = || Error::key(format!("{key}.file"), "the style `table` needs a LAMMPS table file");
        let file = TextFile::read(&folder.join(own.file.as_ref().ok_or_else(lack)?))?;
        let section = lammps_table::section(&file, own.keyword.as_deref())?;
        let ends = [0, section.rows.len() - 1].map(|row| section.rows[row].distance);
        let is_bond = S::KIND == BondStyle::KIND;
        let why = "a table of angles must run from 0 to 180 degrees";
        require(is_bond || ends == [0.0, 180.0], &format!("{key}.file"), why)?;
        let table =
            resample::of_term(&section, if is_bond { 1.0 } else { PI / 180.0 }, &own.values, key, segments)?;
        law.constants = padded(&bytemuck::cast::<_, [f64; 4]>(table));
        law.longest = if is_bond { ends[1] } else { 0.0 };
    }
    Ok(law)
}

impl TermLaws {
    pub fn new(bonded: &Bonded, folder: &Path) -> Result<Self> {
        type Made = (Vec<(u32, TermLaw<f64>)>, Vec<Segment<f64>>);
        fn add<S: TermStyle>(kind: u32, types: &[TermType<S>], folder: &Path, made: &mut Made) -> Result<()> {
            for (number, own) in (1..).zip(types) {
                let own = if own.rigid { &TermType::SLACK } else { own };
                let law = law_of(own, &format!("bonded.{}s.{number}", S::KIND), folder, &mut made.1)?;
                made.0.push((kind, law));
            }
            Ok(())
        }
        let mut made = Made::default();
        add(BOND, &bonded.bonds, folder, &mut made)?;
        add(ANGLE, &bonded.angles, folder, &mut made)?;
        add(DIHEDRAL, &bonded.dihedrals, folder, &mut made)?;
        add(IMPROPER, &bonded.impropers, folder, &mut made)?;
        let (mut laws, segments) = made;
        laws.extend(
            segments.iter().map(|own| (SEGMENTS, TermLaw { constants: padded(own), ..Value::zeros() })),
        );
        Ok(Self(Lists::new(SEGMENTS as usize + 1, laws)))
    }

    pub fn narrowed<R: Real>(&self) -> Vec<TermLaw<R>> {
        self.0.items.iter().copied().map(narrowed::<R, _>).collect()
    }

    pub fn has_impropers(&self) -> bool {
        !self.0.of(IMPROPER as usize).is_empty()
    }

    /// Whether the two differ in their constants at most.
    pub fn are_like(&self, other: &Self) -> bool {
        let style = |law: &TermLaw<f64>| law.style;
        self.0.starts == other.0.starts && self.0.items.iter().map(style).eq(other.0.items.iter().map(style))
    }

    #[inline(always)]
    fn of(&self, term: &Term) -> &TermLaw<f64> {
        &self.0.of(term.kind as usize)[term.type_index as usize]
    }

    /// The length that a term cannot reach, if it is a bond that has one.
    pub fn longest(&self, term: &Term) -> Option<f64> {
        Some(self.of(term).longest).filter(|&longest| longest > 0.0)
    }

    fn look_up<T>(&self, table: Table<f64>, x: f64, law: fn(Table<f64>, Segment<f64>, f64) -> T) -> T {
        let segment = &self.0.of(SEGMENTS as usize)[resampled::segment(table, x) as usize];
        law(table, std::array::from_fn(|k| segment.constants[k]), x)
    }

    /// `link(k)` is the vector from member `k` to member `k + 1`. It is asked once for each link, in their order.
    #[inline(always)]
    pub fn share(&self, term: &Term, mut link: impl FnMut(usize) -> Vector<f64>) -> Share {
        let (law, role) = (self.of(term), f64::from(term.role));
        let (style, mut constants) = (law.style as u32 as usize, law.constants.iter());
        let next = &mut || *constants.next().expect("there is room for those of every law");
        let share = |angle: Angle<f64>, bend: Bend<f64>| Share {
            force: angle.gradient * bend.torque,
            energy: bend.energy,
        };
        match term.kind {
            BOND => {
                let from_partner = if term.role == 0 { -link(0) } else { link(0) };
                let bond = match BondStyle::ALL[style] {
                    BondStyle::Table => {
                        self.look_up(Table::from_fn(next), from_partner.length(), tabulated_bond)
                    }
                    style => style.evaluate(next, from_partner.length_squared()),
                };
                Share { force: from_partner * bond.force_over_r, energy: bond.energy }
            }
            ANGLE => {
                let theta = angle_of(link(0), link(1), role);
                let bend = match AngleStyle::ALL[style] {
                    AngleStyle::Table => self.look_up(Table::from_fn(next), theta.radians, tabulated_angle),
                    style => style.evaluate(next, theta.radians),
                };
                share(theta, bend)
            }
            kind => {
                let phi = dihedral_of(link(0), link(1), link(2), role);
                let bend = match kind {
                    DIHEDRAL => DihedralStyle::ALL[style].evaluate(next, phi.radians),
                    _ => ImproperStyle::ALL[style].evaluate(next, phi.radians),
                };
                share(phi, bend)
            }
        }
    }

    /// All that `kernels/particles/molecules.cuh` needs beside the structs [`Term`] and [`TermLaw`].
    pub fn print(&self, listing: &mut Listing) {
        fn print<S: Style>(listing: &mut Listing, laws: &[TermLaw<f64>]) {
            S::print(listing, &laws.iter().map(|law| S::ALL[law.style as usize]).collect::<Vec<_>>());
        }
        let [bonds, angles, dihedrals, impropers, segments] = [0, 1, 2, 3, 4].map(|kind| self.0.of(kind));
        listing.define("ONLY_BONDS", angles.len() + dihedrals.len() + impropers.len() == 0);
        listing.define("IMPROPERS", self.has_impropers());
        listing.define("TERM_TABLES", !segments.is_empty());
        listing.define("BOND", BOND);
        listing.define("ANGLE", ANGLE);
        listing.define("IMPROPER", IMPROPER);
        print::<BondStyle>(listing, bonds);
        print::<AngleStyle>(listing, angles);
        print::<DihedralStyle>(listing, dihedrals);
        print::<ImproperStyle>(listing, impropers);
        formula!(listing, angle_of(b1, b2, role));
        formula!(listing, dihedral_of(b1, b2, b3, role));
        if !segments.is_empty() {
            listing.define("TERM_SEGMENTS", SEGMENTS);
            listing.define("BOND_TABLE", BondStyle::Table as u32);
            listing.define("ANGLE_TABLE", AngleStyle::Table as u32);
            formula!(listing, term_segment = |law, x| resampled::segment::<Expr>(law, x));
            formula!(listing, tabulated_bond(law, segment, r));
            formula!(listing, tabulated_angle(law, segment, theta));
        }
    }
}
