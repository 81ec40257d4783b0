//! The law between every two types, as both backends read it, and its evaluation on the CPU.

use bytemuck::{Pod, Zeroable};
use fearless_simd::{Select, Simd, SimdFloat, SimdMask};

use crate::base::lanes::Lanes;
use crate::base::real::Real;
use crate::base::scalar::{Scalar, Value};
use crate::device::layout;
use crate::laws::pair::table::{self, Segment, Table};
use crate::laws::pair::{Interaction, PairStyle};
use crate::laws::style::Style;

const CONSTANTS: usize = PairStyle::CONSTANTS.next_multiple_of(4);

/// Up to so many types, blending the constants of each is quicker than loading them lane by lane.
const FEW_TYPES: usize = 4;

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
    let next = &mut || {
        taken += 1;
        constant(taken - 1)
    };
    if form != PairStyle::Table {
        return form.evaluate(next, r2);
    }
    let law = Table::from_fn(next);
    table::evaluate(law, segment(table::segment(law, r2)), r2)
}

/// In one precision.
pub(crate) struct Laws<R: Copy> {
    types: usize,
    /// Row-major over two types.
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
        let occurs = |form: &PairStyle| all.iter().any(|law| law.form() == *form);
        Self {
            types,
            all: bytemuck::pod_collect_to_vec(&numbers),
            segments: segments.iter().map(|segment| segment.map(R::of)).collect(),
            forms: PairStyle::ALL.iter().copied().filter(occurs).collect(),
            shifts_force: all.iter().any(|law| law.force_shift != 0.0),
        }
    }

    /// Whether all are Lennard-Jones, which costs little beside finding a distance.
    pub fn are_cheap(&self) -> bool {
        self.forms == [PairStyle::Lj]
    }

    /// One type under Lennard-Jones without a shifted force, which is worth a loop of its own.
    pub fn are_simple(&self) -> bool {
        self.types == 1 && self.are_cheap() && !self.shifts_force
    }

    /// Those of one type with each.
    #[inline(always)]
    pub fn of(&self, kind: usize) -> &[Law<R>] {
        &self.all[kind * self.types..][..self.types]
    }

    /// Of one pair of types. It is 0 from the cutoff on.
    pub fn single(&self, own: usize, other: usize, r2: R) -> Interaction<R> {
        let law = &self.of(own)[other];
        if r2 >= law.cutoff_squared { Value::zeros() } else { law.evaluate(r2, &self.segments) }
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
        let own = if SIMPLE { &own[..1] } else { own };
        let r2 = Lanes::<S, V>::new(r2);
        let within = r2.below(by_kind(own, kinds, |law| law.cutoff_squared));
        let mut pair: Interaction<Lanes<S, V>> = Value::zeros();
        if SIMPLE || self.are_cheap() {
            pair = self.of_form(PairStyle::Lj, own, kinds, r2);
        } else {
            for &form in &self.forms {
                let mask =
                    within & by_kind(own, kinds, |law| law.style).equals(Scalar::of(form as u8 as f64));
                if mask.any_true() {
                    pair = Lanes::select(mask, self.of_form(form, own, kinds, r2), pair);
                }
            }
        }
        let force_shift = if !SIMPLE && self.shifts_force {
            Some(by_kind(own, kinds, |law| law.force_shift))
        } else {
            None
        };
        let pair = pair.shifted(by_kind(own, kinds, |law| law.energy_shift), force_shift, r2);
        let pair = Lanes::select(within, pair, Value::zeros());
        Interaction { energy: pair.energy.0, force_over_r: pair.force_over_r.0 }
    }

    /// As if every lane had a law of this form.
    #[inline(always)]
    fn of_form<S: Simd, V: SimdFloat<S, Element = R>>(
        &self,
        form: PairStyle,
        own: &[Law<R>],
        kinds: V,
        r2: Lanes<S, V>,
    ) -> Interaction<Lanes<S, V>> {
        evaluate(
            form,
            #[inline(always)]
            |index| by_kind(own, kinds, |law| law.constants[index]),
            r2,
            #[inline(always)]
            |numbers| self.segments_in_lanes(numbers.0),
        )
    }

    #[inline(always)]
    fn segments_in_lanes<S: Simd, V: SimdFloat<S, Element = R>>(&self, numbers: V) -> Segment<Lanes<S, V>> {
        // A lane with another law has any number.
        let last = self.segments.len() - 1;
        let rows: [_; 8] =
            std::array::from_fn(|lane| &self.segments[(numbers[lane].wide() as u32 as usize).min(last)]);
        let mut columns = [Lanes::new(numbers); 8];
        for (power, column) in columns.iter_mut().enumerate() {
            column.0 = V::from_fn(numbers.token(), |lane| rows[lane][power]);
        }
        columns
    }
}

/// For each lane, a number of the law with its type.
#[inline(always)]
fn by_kind<S: Simd, R: Real, V: SimdFloat<S, Element = R>>(
    laws: &[Law<R>],
    kinds: V,
    number: impl Fn(&Law<R>) -> R,
) -> Lanes<S, V> {
    let simd = kinds.token();
    if laws.len() > FEW_TYPES {
        return Lanes::new(V::from_fn(simd, |lane| number(&laws[kinds[lane].wide() as u32 as usize])));
    }
    let (mut values, mut kind) = (V::splat(simd, number(&laws[0])), R::zero());
    for law in &laws[1..] {
        kind += R::one();
        values = kinds.simd_eq(V::splat(simd, kind)).select(V::splat(simd, number(law)), values);
    }
    Lanes::new(values)
}
