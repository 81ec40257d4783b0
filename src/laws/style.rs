//! A family of laws, of which a scene chooses one by its `style`.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::parameter::{Parameter, Values};
use super::print::Listing;

/// Made by [`styles!`].
pub(crate) trait Style: Copy + PartialEq + Serialize + DeserializeOwned + 'static {
    type Description;
    const ALL: &[Self];
    /// The most that one of the laws has.
    const CONSTANTS: usize;

    fn law(self) -> &'static Self::Description;

    /// In the order of LAMMPS's command.
    fn parameters(self) -> &'static [Parameter];

    /// The fields of the law's record, then zeros.
    fn constants<const N: usize>(self, values: &Values) -> [f64; N];

    /// Prints the laws of `styles`, and `FAMILY_law(law, x)`, which calls the one that `law.style` numbers.
    fn print(listing: &mut Listing, styles: &[Self]);

    /// A key that several laws have comes as often.
    fn all_parameters() -> impl Iterator<Item = &'static Parameter> {
        Self::ALL.iter().flat_map(|style| style.parameters())
    }
}

/// Declares a family, with a line for each law: its name in a scene, its file, and its record.
///
/// The file has `LAW`, which describes it, `constants(&Values)`, which makes the record, and
/// `evaluate(record, x)`. What follows a semicolon is described only, and evaluated elsewhere.
macro_rules! styles {
    (
        $style:ident: $description:ty, fn $function:ident($x:ident) -> $result:ident;
        $($name:literal => $file:ident::$law:ident,)*
        $(; $($other_name:literal => $other:ident = $other_law:expr,)*)?
    ) => {
        $(pub(in crate::laws) mod $file;)*

        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
        pub(crate) enum $style {
            $(#[serde(rename = $name)] $law,)*
            $($(#[serde(rename = $other_name)] $other,)*)?
        }

        impl std::fmt::Debug for $style {
            fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                f.write_str([$($name,)* $($($other_name,)*)?][*self as usize])
            }
        }

        impl $style {
            /// `next` gives the constants in turn.
            #[inline(always)]
            pub fn evaluate<S: Scalar>(self, next: &mut impl FnMut() -> S, x: S) -> $result<S> {
                match self {
                    $(Self::$law if const { $file::LAW.has_own_code() } => {
                        $file::evaluate(Value::from_fn(next), x)
                    })*
                    _ => unreachable!("it is evaluated elsewhere"),
                }
            }
        }

        impl Style for $style {
            type Description = $description;
            const ALL: &[Self] = &[$(Self::$law,)* $($(Self::$other,)*)?];
            const CONSTANTS: usize = {
                let mut most = 0;
                $(if size_of::<$file::$law<u8>>() > most { most = size_of::<$file::$law<u8>>() })*
                most
            };

            fn law(self) -> &'static $description {
                match self {
                    $(Self::$law => &$file::LAW,)*
                    $($(Self::$other => &$other_law,)*)?
                }
            }

            fn parameters(self) -> &'static [$crate::laws::parameter::Parameter] {
                self.law().parameters
            }

            fn constants<const N: usize>(self, values: &Values) -> [f64; N] {
                let mut all = Vec::new();
                match self {
                    $(Self::$law => _ = $file::constants(values).convert(&mut |x| *all.push_mut(x)),)*
                    $($(Self::$other => {})*)?
                }
                std::array::from_fn(|index| all.get(index).copied().unwrap_or(0.0))
            }

            fn print(listing: &mut Listing, styles: &[Self]) {
                let mut calls = Vec::new();
                $(if styles.contains(&Self::$law) {
                    listing.push(&format!("// {}\n", $file::LAW.equation));
                    $crate::laws::print::formula!(listing, $file = |law, $x| $file::evaluate(law, $x));
                    calls.push((Self::$law as usize, stringify!($file), <$file::$law<f64> as Value<f64>>::shape()));
                })*
                let names = [stringify!($function), stringify!($x)];
                listing.choice(names, &<$result<f64> as Value<f64>>::shape(), &calls);
            }
        }
    };
}
pub(super) use styles;
