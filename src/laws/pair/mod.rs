//! Pair potentials. A new one is a file here and a line in the list below.

pub(crate) mod table;

use super::parameter::*;
use super::print::{Expr, Listing, formula};
use super::resampled;
use super::style::{Style, styles};
use crate::base::scalar::{Scalar, Value, record};
use crate::base::units::Dimension;

styles! {
    PairStyle: Description, fn pair_law(r2) -> Interaction;
    "lj" => lennard_jones::Lj,
    "wca" => wca::Wca,
    "morse" => morse::Morse,
    "yukawa" => yukawa::Yukawa,
    "soft" => soft::Soft,
    "lj/expand" => lj_expand::LjExpand,
    "mie" => mie::Mie,
    "buck" => buckingham::Buckingham,
    "gauss" => gauss::Gauss,
    "born" => born::Born,
    "lj/gromacs" => lj_gromacs::LjGromacs,
    "lj/smooth" => lj_smooth::LjSmooth,
    "lj/cubic" => lj_cubic::LjCubic,
    "lj96" => lj96::Lj96,
    "lj/class2" => lj_class2::LjClass2,
    "nm" => nm::Nm,
    "cosine/squared" => cosine_squared::CosineSquared,
    "cosine/squared/wca" => cosine_wca::CosineWca,
    "harmonic" => harmonic_pair::HarmonicPair,
    ;
    "table" => Table = table::TABLE,
    "table/resampled" => Resampled = table::RESAMPLED,
    "formula" => Formula = table::FORMULA,
    "none" => None = NONE,
}

const NONE: Description = Description {
    title: "None",
    equation: "No force",
    reach: |_| 0.0,
    ends_itself: true,
    is_soft: true,
    evaluated_as: Some(PairStyle::Lj),
    ..Description::USUAL
};

/// Among the values that `constants`, `reach` and `fault` are given.
pub(crate) const CUTOFF: Parameter = Parameter::new("rc", "", "");

/// In diameters.
const USUAL_CUTOFF: f64 = 2.5;

#[cfg_attr(not(feature = "gui"), allow(dead_code, reason = "only the window shows titles"))]
pub(crate) struct Description {
    pub title: &'static str,
    pub equation: &'static str,
    pub parameters: &'static [Parameter],
    pub lammps: Lammps,
    /// How large a particle is drawn, and how far it is kept from others at the start.
    pub diameter: fn(&Values) -> f64,
    /// Where neither the pair nor the scene states a cutoff. It is given the diameter.
    pub usual_cutoff: fn(&Values, f64) -> f64,
    /// The distance at which it ends.
    pub reach: fn(&Values) -> f64,
    /// Whether it ends, and is shifted to 0 there, whatever the scene's cutoff and shift.
    pub ends_itself: bool,
    /// Whether it is finite at every distance, so that particles may start on top of each other.
    pub is_soft: bool,
    /// The style whose code it shares.
    pub evaluated_as: Option<PairStyle>,
    /// What bounds cannot say: the key at fault, and why.
    pub fault: fn(&Values) -> Option<[&'static str; 2]>,
}

/// LAMMPS's `pair_style`.
#[derive(Clone, Copy)]
pub(crate) struct Lammps {
    pub name: Option<&'static str>,
    /// Its name with a shifted force.
    pub smooth: Option<&'static str>,
    /// How many of the last parameters belong to `pair_style`, and not to `pair_coeff`.
    pub common: usize,
    /// How many of the last parameters `pair_coeff` may leave to `pair_style`, with the cutoff.
    pub defaults: usize,
    pub mixes: bool,
    /// Whether it heeds `pair_modify tail`.
    pub has_tail: bool,
}

impl Description {
    const USUAL: Self = Self {
        title: "",
        equation: "",
        parameters: &[],
        lammps: Lammps { name: None, smooth: None, common: 0, defaults: 0, mixes: true, has_tail: false },
        diameter: |values| values.get(&SIGMA),
        usual_cutoff: |_, diameter| USUAL_CUTOFF * diameter,
        reach: |values| values.get(&CUTOFF),
        ends_itself: false,
        is_soft: false,
        evaluated_as: None,
        fault: |_| None,
    };

    const fn has_own_code(&self) -> bool {
        self.evaluated_as.is_none()
    }
}

impl Lammps {
    const fn named(name: &'static str) -> Self {
        Self { name: Some(name), ..Description::USUAL.lammps }
    }
}

record! {
    pub(crate) struct Interaction<S> {
        pub energy: S,
        /// The repulsive force over the distance.
        pub force_over_r: S,
    }
}

impl<S: Scalar> Interaction<S> {
    /// `force` is taken from the force; times r, it is added to the energy.
    #[inline(always)]
    pub fn shifted(self, energy: S, force: Option<S>, r2: S) -> Self {
        let Some(force) = force else { return Self { energy: self.energy - energy, ..self } };
        // Soft particles may coincide.
        let r = (r2 + S::of(1e-36)).sqrt().named("r");
        Self { energy: self.energy - energy + force * r, force_over_r: self.force_over_r - force * r.recip() }
    }
}

/// The value at `t` of the polynomial with these rising `powers`, and its derivative.
#[inline(always)]
pub(crate) fn polynomial<S: Scalar, const N: usize>(powers: &[S; N], t: S) -> (S, S) {
    let (mut value, mut slope) = (powers[N - 1] * t + powers[N - 2], powers[N - 1]);
    for &coefficient in powers[..N - 2].iter().rev() {
        slope = (slope * t + value).named("slope");
        value = (value * t + coefficient).named("energy");
    }
    (value, slope)
}

impl PairStyle {
    /// Whether it is read from a table file.
    pub fn has_file(self) -> bool {
        matches!(self, Self::Table | Self::Resampled)
    }

    /// Whether its code reads the segments of a table.
    pub fn is_tabulated(self) -> bool {
        self.form().has_file()
    }

    /// The style whose code evaluates it.
    pub fn form(self) -> Self {
        self.law().evaluated_as.unwrap_or(self)
    }

    /// With `sigma`, which is the size of a particle under any law.
    pub fn keys(self) -> impl Iterator<Item = &'static Parameter> {
        let has_sigma = self.parameters().iter().any(|parameter| parameter.key == SIGMA.key);
        self.parameters().iter().chain((!has_sigma).then_some(&SIGMA))
    }

    /// Those of `pair_coeff`, and those of `pair_style`.
    pub fn lammps_parameters(self) -> (&'static [Parameter], &'static [Parameter]) {
        self.parameters().split_at(self.parameters().len() - self.law().lammps.common)
    }

    /// Each name that LAMMPS has for one of them, with the style and whether its force is shifted.
    pub fn lammps_names() -> impl Iterator<Item = (&'static str, Self, bool)> {
        Self::ALL.iter().flat_map(|&style| {
            let Lammps { name, smooth, .. } = style.law().lammps;
            [(name, false), (smooth, true)]
                .into_iter()
                .filter_map(move |(name, smooth)| Some((name?, style, smooth)))
        })
    }

    /// The values of two unlike types, from those of each with its like.
    pub fn mixed(self, like: [&Values; 2], rule: Mixing) -> Values {
        let mix = |parameter| Mix { rule, like, own: like.map(|values| values.get(parameter)) };
        self.keys().map(|parameter| (parameter, (parameter.mix)(&mix(parameter)))).collect()
    }
}

/// For `kernels/particles/potential.cuh`: the laws of these [`PairStyle::form`]s, and their shift.
pub(crate) fn print(listing: &mut Listing, forms: &[PairStyle], shifts_force: bool) {
    PairStyle::print(listing, forms);
    formula!(
        listing,
        shifted = |pair: Interaction<Expr>, energy, force, r2| {
            pair.shifted(energy, shifts_force.then_some(force), r2)
        }
    );
    if forms.contains(&PairStyle::Table) {
        formula!(listing, table_segment = |law, r2| table::segment::<Expr>(law, r2));
        formula!(listing, table = |law, segment, r2| table::evaluate::<Expr>(law, segment, r2));
    }
    if forms.contains(&PairStyle::Resampled) {
        formula!(listing, resampled_segment = |law, r2| resampled::segment::<Expr>(law, r2));
        formula!(listing, resampled = |law, segment, r2| table::resampled::<Expr>(law, segment, r2));
    }
}
