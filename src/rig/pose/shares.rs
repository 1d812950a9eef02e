//! Mixing as game engines do: each node by a share of its own, and rotations along their arcs at an even speed.

use wide::f32x4;

use super::difference::product;
use super::{Group, LANES, Pose, lerp, normalized};

type Rotations = [f32x4; 4];

/// The turns from some rotations to others, in the first ones' own spaces.
#[inline(always)]
fn between([x, y, z, w]: Rotations, to: Rotations) -> Rotations {
    product([-x, -y, -z, w], to)
}

/// A share of each turn, the shorter way round.
#[inline(always)]
fn part_of(turns: Rotations, share: f32x4) -> Rotations {
    if share.simd_eq(f32x4::ONE).all() {
        return turns;
    }
    let [x, y, z, w] = turns.map(|part| part.flipsign(turns[3]));
    let sine = (x * x + y * y + z * z).sqrt().max(f32x4::splat(1e-12));
    let (shared_sine, shared_cosine) = (sine.atan2(w) * share).sin_cos();
    let ratio = shared_sine / sine;
    [x * ratio, y * ratio, z * ratio, shared_cosine]
}

/// A share of 0 or 1 gives that end to the last digit.
#[inline(always)]
fn settle<const N: usize>(own: &mut [f32x4; N], other: &[f32x4; N], share: f32x4, mixed: [f32x4; N]) {
    let [keeps, takes] = [f32x4::ZERO, f32x4::ONE].map(|end| share.simd_eq(end));
    *own = std::array::from_fn(|part| keeps.select(own[part], takes.select(other[part], mixed[part])));
}

impl Pose {
    /// Its groups in which any node has a share, each with its index and each track's shares. A node past the end of
    /// `shares` has none.
    #[inline(always)]
    fn shared<const N: usize>(&mut self, shares: &[[f32; N]]) -> impl Iterator<Item = (usize, &mut Group, [f32x4; N])> {
        self.groups_mut().filter_map(|(index, group)| {
            let share = |lane: usize, track: usize| shares.get(index * LANES + lane).map_or(0.0, |node| node[track]);
            let tracks = std::array::from_fn(|track| f32x4::from_array(std::array::from_fn(|lane| share(lane, track))));
            tracks.iter().any(|track| track.simd_ne(f32x4::ZERO).any()).then_some((index, group, tracks))
        })
    }

    /// Moves each node's translation, rotation and scale toward another pose's, each by its own share.
    pub fn move_toward(&mut self, other: &Self, shares: &[[f32; 3]]) {
        for (index, own, [shift, turn, growth]) in self.shared(shares) {
            let (from, to) = (*own, &other.groups[index]);
            let turned = normalized(product(from.rotation, part_of(between(from.rotation, to.rotation), turn)));
            settle(&mut own.translation, &to.translation, shift, lerp(&from.translation, &to.translation, shift));
            settle(&mut own.rotation, &to.rotation, turn, turned);
            settle(&mut own.scale, &to.scale, growth, lerp(&from.scale, &to.scale, growth));
        }
    }

    /// Adds each node's share of the difference from `rest` to `other`.
    pub fn add_shares(&mut self, [rest, other]: [&Self; 2], shares: &[f32], premultiplies: bool) {
        for (index, own, [share]) in self.shared(shares.as_chunks().0) {
            let (rest, other) = (&rest.groups[index], &other.groups[index]);
            for axis in 0..3 {
                own.translation[axis] += (other.translation[axis] - rest.translation[axis]) * share;
                own.scale[axis] += (other.scale[axis] - rest.scale[axis]) * share;
            }
            if other.rotation == rest.rotation {
                continue;
            }
            let turn = part_of(between(rest.rotation, other.rotation), share);
            own.rotation =
                normalized(if premultiplies { product(turn, own.rotation) } else { product(own.rotation, turn) });
        }
    }
}
