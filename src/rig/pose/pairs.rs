//! The innermost pose maths, on two of a group's vectors at once. That is one AVX instruction, where there is AVX.
//!
//! No multiply is fused with an add, so each processor gives the same digits.

use bytemuck::{cast_mut, cast_ref};
use fearless_simd::f32x8;
use fearless_simd::prelude::*;
use wide::f32x4;

use super::{Group, LANES};

/// A group's numbers. The rotations come first, and the translations and scales after them.
type Pairs = [[f32; 2 * LANES]; PAIRS];
const PAIRS: usize = 5;
const ROTATIONS: usize = 2;
type Rotations<S> = [f32x8<S>; ROTATIONS];

#[inline(always)]
pub(super) fn pair<S: Simd>(simd: S, low: f32x4, high: f32x4) -> f32x8<S> {
    simd.combine_f32x4(low.to_array().simd_into(simd), high.to_array().simd_into(simd))
}

/// Its low half twice, and its high half twice.
#[inline(always)]
pub(super) fn halves<S: Simd>(pair: f32x8<S>) -> [f32x8<S>; 2] {
    let (low, high) = pair.split();
    [low.combine(low), high.combine(high)]
}

/// Each node's dot product, repeated in both halves.
#[inline(always)]
fn dot<S: Simd>(a: Rotations<S>, b: Rotations<S>) -> f32x8<S> {
    let sums = a[0] * b[0] + a[1] * b[1];
    let (low, high) = sums.split();
    sums + high.combine(low)
}

impl Group {
    #[inline(always)]
    fn pair<S: Simd>(&self, simd: S, index: usize) -> f32x8<S> {
        f32x8::load_array_ref(simd, &cast_ref::<_, Pairs>(self)[index])
    }

    #[inline(always)]
    fn set_pair<S: Simd>(&mut self, index: usize, pair: f32x8<S>) {
        pair.store_array(&mut cast_mut::<_, Pairs>(self)[index]);
    }

    #[inline(always)]
    fn rotations<S: Simd>(&self, simd: S) -> Rotations<S> {
        [self.pair(simd, 0), self.pair(simd, 1)]
    }

    /// Makes its rotations a weighted sum of two groups'.
    #[inline(always)]
    pub fn sum_rotations<S: Simd>(&mut self, simd: S, [a, b]: [&Self; 2], [of_a, of_b]: [f32x8<S>; 2]) {
        for index in 0..ROTATIONS {
            self.set_pair(index, a.pair(simd, index) * of_a + b.pair(simd, index) * of_b);
        }
    }

    /// Puts its translations and scales between two groups'.
    #[inline(always)]
    pub fn lerp_the_rest<S: Simd>(&mut self, simd: S, [a, b]: [&Self; 2], fraction: f32) {
        for index in ROTATIONS..PAIRS {
            let from = a.pair(simd, index);
            self.set_pair(index, from + (b.pair(simd, index) - from) * fraction);
        }
    }

    #[inline(always)]
    pub fn blended<S: Simd>(&self, simd: S, other: &Self, weight: f32) -> Self {
        let (from, to) = (self.rotations(simd), other.rotations(simd));
        // The sign of the dot product picks the shorter arc.
        let take = f32x8::from_bits((dot(from, to).to_bits() & (-0f32).to_bits()) ^ weight.to_bits());
        let mixed = [from[0] * (1.0 - weight) + to[0] * take, from[1] * (1.0 - weight) + to[1] * take];
        let (mut blended, inverse_length) = (*self, 1.0 / dot(mixed, mixed).sqrt());
        blended.set_pair(0, mixed[0] * inverse_length);
        blended.set_pair(1, mixed[1] * inverse_length);
        blended.lerp_the_rest(simd, [self, other], weight);
        blended
    }
}
