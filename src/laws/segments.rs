//! A function as a polynomial on each of many equal segments.

use crate::base::scalar::record;

/// Coefficients of the energy in rising powers of the position within a segment, from 0 to 1.
pub type Segment<S> = [S; 8];

record! {
    pub struct Table<S> {
        /// Where it starts. Closer pairs feel the force of that distance.
        pub inner: S,
        pub segments_per_length: S,
        /// Among the segments of all tables.
        pub first: S,
        /// Counted from the first.
        pub last: S,
    }
}
