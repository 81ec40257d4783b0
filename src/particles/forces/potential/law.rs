//! The law between every two types, as both backends read it, and its evaluation on the CPU.

use std::convert::identity;

use bytemuck::{Pod, Zeroable};
use fearless_simd::{Simd, SimdFloat};

use crate::base::lanes::{LANES, Lanes};
use crate::base::real::Real;
use crate::base::scalar::{Scalar, Value};
use crate::device::layout;
use crate::laws::dynamics::sums::plus;
use crate::laws::pair::table::{self, Segment, Table};
use crate::laws::pair::{Interaction, PairStyle};
use crate::laws::resampled;
use crate::laws::style::Style;

const CONSTANTS: usize = PairStyle::CONSTANTS.next_multiple_of(4);

/// Up to so many types, blending the constants of each is quicker than loading them lane by lane.
const FEW_TYPES: usize = 12;

layout! {
    /// A GPU loads 16 bytes at once, and the first are all that Lennard-Jones needs for a force.
    #[derive(Debug, PartialEq)]
    #[repr(align(16))]
    pub(crate) struct Law<R: Copy> {
        pub cutoff_squared: R,
        pub force_shift: R,
        pub constants: [R; CONSTANTS],
        pub energy_shift: R,
        // The number of a `PairStyle::form`.
        pub style: R,
    }
}

// At a power of two apart, the laws of a mixture would meet in the same banks of a GPU's cache.
const _: () = assert!(!size_of::<Law<f32>>().is_power_of_two());

// SAFETY: plain numbers, which fill a multiple of 16 bytes without gaps in either precision.
unsafe impl<R: Real> Zeroable for Law<R> {}
// SAFETY: as above.
unsafe impl<R: Real> Pod for Law<R> {}

impl<R: Real> Law<R> {
    pub fn form(&self) -> PairStyle {
        PairStyle::ALL[self.style.wide() as usize]
    }

    /// Whatever the cutoff.
    #[inline(always)]
    pub fn evaluate(&self, r2: R, segments: &[Segment<R>]) -> Interaction<R> {
        let constant = |index: usize| self.constants[index];
        let plain = evaluate(self.form(), constant, r2, |number| segments[number.wide() as usize]);
        plain.shifted(self.energy_shift, Some(self.force_shift).filter(|&shift| shift != R::zero()), r2)
    }
}

#[inline(always)]
fn evaluate<S: Scalar>(
    form: PairStyle,
    constant: impl Fn(usize) -> S,
    r2: S,
    segment: impl FnOnce(S) -> Segment<S>,
) -> Interaction<S> {
    let mut taken = 0;
    let next = &mut identity(
        #[inline(always)]
        || {
            taken += 1;
            constant(taken - 1)
        },
    );
    if !form.has_file() {
        return form.evaluate(next, r2);
    }
    let (law, is_fitted) = (Table::from_fn(next), form == PairStyle::Table);
    let segment = segment(if is_fitted { table::segment(law, r2) } else { resampled::segment(law, r2) });
    if is_fitted { table::evaluate(law, segment, r2) } else { table::resampled(law, segment, r2) }
}

/// In one precision.
pub(crate) struct Laws<R: Copy> {
    types: usize,
    /// How many laws two types may have, which add up.
    pub layers: usize,
    /// Layer by layer, row-major over two types. One that is not needed has a cutoff of 0.
    pub all: Vec<Law<R>>,
    /// Of all tables, end to end.
    pub segments: Vec<Segment<R>>,
    /// Those that occur.
    pub(super) forms: Vec<PairStyle>,
    pub(super) shifts_force: bool,
}

impl<R: Real> Laws<R> {
    pub(super) fn new(types: usize, all: &[Law<f64>], segments: &[Segment<f64>]) -> Self {
        let numbers: Vec<R> = bytemuck::cast_slice(all).iter().copied().map(R::of).collect();
        let occurs = |form: &PairStyle| all.iter().any(|law| law.cutoff_squared > 0.0 && law.form() == *form);
        let mut forms: Vec<_> = PairStyle::ALL.iter().copied().filter(occurs).collect();
        forms.extend(forms.is_empty().then_some(PairStyle::Lj));
        Self {
            types,
            layers: all.len() / (types * types).max(1),
            all: bytemuck::pod_collect_to_vec(&numbers),
            segments: segments.iter().map(|segment| segment.map(R::of)).collect(),
            forms,
            shifts_force: all.iter().any(|law| law.force_shift != 0.0),
        }
    }

    /// Whether all are Lennard-Jones, which costs little beside finding a distance.
    pub fn are_cheap(&self) -> bool {
        self.forms == [PairStyle::Lj]
    }

    /// One type under Lennard-Jones without a shifted force, which is worth a loop of its own.
    pub fn are_simple(&self) -> bool {
        self.all.len() == 1 && self.are_cheap() && !self.shifts_force
    }

    /// Those of one type with each.
    #[inline(always)]
    pub fn of(&self, layer: usize, kind: usize) -> &[Law<R>] {
        &self.all[(layer * self.types + kind) * self.types..][..self.types]
    }

    /// Of one pair of types. It is 0 from the cutoff on.
    pub fn single(&self, own: usize, other: usize, r2: R) -> Interaction<R> {
        let laws = (0..self.layers).map(|layer| &self.of(layer, own)[other]);
        laws.fold(Value::zeros(), |sum, law| {
            if r2 >= law.cutoff_squared { sum } else { plus::<R, _>(sum, law.evaluate(r2, &self.segments)) }
        })
    }

    /// The same for a partner in each lane, of the type in `kinds`. `own` is from [`Self::of`].
    /// `SIMPLE` says that they [`Self::are_simple`]; `kinds` is then not read.
    #[inline(always)]
    pub fn in_lanes<S: Simd, V: SimdFloat<S, Element = R>, const SIMPLE: bool>(
        &self,
        own: &[Law<R>],
        kinds: V,
        r2: V,
    ) -> Interaction<V> {
        let (kinds, r2) = (Lanes::<S, V>::new(kinds), Lanes::new(r2));
        let pair = if SIMPLE {
            self.with(&Partners::Few(&own[..1], kinds), &[PairStyle::Lj], false, r2)
        } else if own.len() <= FEW_TYPES && self.are_cheap() {
            self.with(&Partners::Few(own, kinds), &[PairStyle::Lj], self.shifts_force, r2)
        } else if own.len() <= FEW_TYPES {
            self.with(&Partners::Few(own, kinds), &self.forms, self.shifts_force, r2)
        } else {
            self.with(&Partners::Many(kinds.pick(own)), &self.forms, self.shifts_force, r2)
        };
        Interaction { energy: pair.energy.0, force_over_r: pair.force_over_r.0 }
    }

    /// Each of the `forms` is evaluated in all lanes, and kept in its own.
    #[inline(always)]
    fn with<S: Simd, V: SimdFloat<S, Element = R>>(
        &self,
        partners: &Partners<R, Lanes<S, V>>,
        forms: &[PairStyle],
        shifts_force: bool,
        r2: Lanes<S, V>,
    ) -> Interaction<Lanes<S, V>> {
        let none = Interaction { energy: Lanes::zero(), force_over_r: Lanes::zero() };
        let mut pair = none;
        for &form in forms {
            let own = evaluate(
                form,
                #[inline(always)]
                |index| partners.get(|law| law.constants[index]),
                r2,
                #[inline(always)]
                |numbers| {
                    let (segments, mut columns) = (numbers.pick(&self.segments), [numbers; 8]);
                    for (power, column) in columns.iter_mut().enumerate() {
                        *column = Lanes::gather(&segments, |segment| segment[power]);
                    }
                    columns
                },
            );
            pair = match forms.len() {
                1 => own,
                _ => Lanes::select(
                    partners.get(|law| law.style).equals(Scalar::of(f64::from(form as u8))),
                    own,
                    pair,
                ),
            };
        }
        let force_shift = if shifts_force { Some(partners.get(|law| law.force_shift)) } else { None };
        let pair = pair.shifted(partners.get(|law| law.energy_shift), force_shift, r2);
        Lanes::select(r2.below(partners.get(|law| law.cutoff_squared)), pair, none)
    }
}

/// The laws of the partners in the lanes.
enum Partners<'a, R: Copy, L> {
    /// One for each type, and the type of each lane.
    Few(&'a [Law<R>], L),
    Many([&'a Law<R>; LANES]),
}

impl<R: Real, S: Simd, V: SimdFloat<S, Element = R>> Partners<'_, R, Lanes<S, V>> {
    #[inline(always)]
    fn get(&self, number: impl Fn(&Law<R>) -> R) -> Lanes<S, V> {
        match self {
            Self::Many(laws) => Lanes::gather(laws, number),
            Self::Few(laws, kinds) => {
                let simd = kinds.0.token();
                let mut numbers = Lanes::new(V::splat(simd, number(&laws[0])));
                let mut kind = Lanes::zero();
                for law in &laws[1..] {
                    kind += Scalar::one();
                    numbers =
                        Lanes::select(kinds.equals(kind), Lanes::new(V::splat(simd, number(law))), numbers);
                }
                numbers
            }
        }
    }
}
