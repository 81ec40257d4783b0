//! Structs that kernels share with Rust. They are declared here alone, and printed for the kernels,
//! which lay them out by the same rules of C.

use std::marker::PhantomData;

use bytemuck::{Pod, Zeroable};

use crate::base::scalar::{Record, Shape};
use crate::laws::print::Listing;

/// A type that a kernel can name: a number, an array, a pointer, a `record!` or a [`layout!`].
pub(crate) trait Layout {
    /// Its name in a kernel, after declaring it if it is new.
    fn spelling(declarations: &mut Declarations) -> String
    where
        Self: Sized;

    /// Shows `visit` each pointer in it, and whether a kernel may write through that. An API without
    /// addresses binds a buffer for each.
    #[allow(dead_code, reason = "CUDA takes addresses as they are")]
    fn pointers(&self, _visit: &mut dyn FnMut(&Address, bool)) {}
}

/// The text that a kernel gets with `#include "printed.cuh"`: structs and formulas.
pub(crate) struct Declarations {
    pub listing: Listing,
    structs: Vec<&'static str>,
}

impl Declarations {
    pub fn new() -> Self {
        let mut listing = Listing::cuda();
        listing.push("// Printed from Rust.\n#pragma once\n#include \"common/vector.cuh\"\n\n");
        Self { listing, structs: Vec::new() }
    }

    pub fn declare<T: Layout>(&mut self) -> &mut Self {
        T::spelling(self);
        self
    }

    /// For [`layout!`]. A field is its type and its name.
    pub fn structure<T>(&mut self, name: &'static str, fields: &[(String, &str)]) -> String {
        if !self.structs.contains(&name) {
            self.structs.push(name);
            let members: String =
                fields.iter().map(|(kind, field)| format!("    {kind} {field};\n")).collect();
            let (alignment, size) = (align_of::<T>(), size_of::<T>());
            self.listing.push(&format!(
                "struct __align__({alignment}) {name} {{\n{members}}};\nstatic_assert(sizeof({name}) == {size});\n\n"
            ));
        }
        name.into()
    }
}

/// Declares a struct that is a [`Layout`]. It may have one type parameter, for the precision.
macro_rules! layout {
    ($(#[$meta:meta])* $vis:vis struct $name:ident $(<$real:ident: $bound:path>)? {
        $($(#[$field_meta:meta])* $field_vis:vis $field:ident: $type:ty),* $(,)?
    }) => {
        #[derive(Clone, Copy)]
        #[repr(C)]
        $(#[$meta])*
        $vis struct $name $(<$real: $bound>)? {
            $($(#[$field_meta])* $field_vis $field: $type),*
        }

        impl $(<$real: $bound + $crate::device::Layout>)? $crate::device::Layout for $name $(<$real>)? {
            fn spelling(declarations: &mut $crate::device::Declarations) -> String {
                let fields = [$((
                    <$type as $crate::device::Layout>::spelling(declarations),
                    stringify!($field),
                )),*];
                declarations.structure::<Self>(stringify!($name), &fields)
            }

            fn pointers(&self, visit: &mut dyn FnMut(&$crate::device::Address, bool)) {
                $($crate::device::Layout::pointers(&self.$field, visit);)*
            }
        }
    };
}
pub(crate) use layout;

macro_rules! built_in {
    ($($type:ty: $spelling:literal),*) => {$(
        impl Layout for $type {
            fn spelling(_: &mut Declarations) -> String {
                $spelling.into()
            }
        }
    )*};
}
built_in!((): "void", bool: "bool", u8: "u8", u16: "u16", u32: "u32", u64: "u64", i32: "int", i64: "i64", f32: "float", f64: "double");
built_in!(glam::IVec3: "Vector<int>", glam::UVec3: "Vector<u32>", glam::Vec3: "Vector<float>", glam::DVec3: "Vector<double>");

impl<T: Layout, const N: usize> Layout for [T; N] {
    fn spelling(declarations: &mut Declarations) -> String {
        format!("Array<{}, {N}>", T::spelling(declarations))
    }

    fn pointers(&self, visit: &mut dyn FnMut(&Address, bool)) {
        self.iter().for_each(|element| element.pointers(visit));
    }
}

impl<V: Record<Scalar: Layout>> Layout for V {
    fn spelling(declarations: &mut Declarations) -> String {
        let shape = V::shape();
        declarations.listing.declare(&shape);
        let Shape::Record(name, _) = shape else { unreachable!("it is a record") };
        format!("{name}<{}>", V::Scalar::spelling(declarations))
    }
}

/// A byte of a device's memory. Only its API knows what the number means: an address, or a buffer in the
/// high bits and an offset in the low ones.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Address(pub(super) u64);

impl Address {
    pub(super) fn plus(self, bytes: usize) -> Self {
        Self(self.0 + bytes as u64)
    }
}

/// The address of `T`s in a device's memory. Zeroed, it is null.
#[repr(transparent)]
pub(crate) struct Pointer<T, const WRITTEN: bool = true>(Address, PhantomData<fn() -> T>);

/// Of those that a kernel only reads.
pub(crate) type ReadOnly<T> = Pointer<T, false>;

impl<T, const WRITTEN: bool> Pointer<T, WRITTEN> {
    pub const NULL: Self = Self(Address(0), PhantomData);

    pub(super) fn at(address: Address) -> Self {
        Self(address, PhantomData)
    }

    pub fn offset(self, elements: usize) -> Self {
        Self::at(self.0.plus(elements * size_of::<T>()))
    }

    pub fn cast<U, const W: bool>(self) -> Pointer<U, W> {
        Pointer::at(self.0)
    }
}

impl<T, const WRITTEN: bool> Clone for Pointer<T, WRITTEN> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, const WRITTEN: bool> Copy for Pointer<T, WRITTEN> {}
// SAFETY: it is a `u64`.
unsafe impl<T, const WRITTEN: bool> Zeroable for Pointer<T, WRITTEN> {}
// SAFETY: as above.
unsafe impl<T: 'static, const WRITTEN: bool> Pod for Pointer<T, WRITTEN> {}

impl<T: Layout, const WRITTEN: bool> Layout for Pointer<T, WRITTEN> {
    fn spelling(declarations: &mut Declarations) -> String {
        format!("{}{}*", if WRITTEN { "" } else { "const " }, T::spelling(declarations))
    }

    fn pointers(&self, visit: &mut dyn FnMut(&Address, bool)) {
        visit(&self.0, WRITTEN);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    layout! { struct Inner { count: u32, lists: [ReadOnly<u32>; 2] } }
    layout! { struct Outer { target: Pointer<f32>, number: u64, inner: Inner } }

    #[test]
    fn a_layout_shows_its_pointers_and_nothing_else() {
        let start = Pointer::<f32>::at(Address(64));
        let inner = Inner { count: 1, lists: [start.offset(2).cast(), Pointer::NULL] };
        let mut found = Vec::new();
        Outer { target: start, number: 128, inner }.pointers(&mut |at, written| found.push((at.0, written)));
        assert_eq!(found, [(64, true), (72, false), (0, false)]);
    }
}
