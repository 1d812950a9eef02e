//! Laying one set of points over another.

use glam::{DMat4, DVec4, Mat3A, Quat, Vec3};

/// The rotation that takes each first vector nearest to its second, by Horn's method.
pub(super) fn best_rotation(pairs: impl Iterator<Item = (Vec3, Vec3)>) -> Quat {
    let sum = pairs.fold(Mat3A::ZERO, |sum, (from, to)| {
        sum + Mat3A::from_cols((to * from.x).into(), (to * from.y).into(), (to * from.z).into())
    });
    let [[xx, xy, xz], [yx, yy, yz], [zx, zy, zz]] = sum.to_cols_array_2d().map(|column| column.map(f64::from));
    let horn = DMat4::from_cols_array_2d(&[
        [xx - yy - zz, xy + yx, zx + xz, yz - zy],
        [xy + yx, yy - xx - zz, yz + zy, zx - xz],
        [zx + xz, yz + zy, zz - xx - yy, xy - yx],
        [yz - zy, zx - xz, xy - yx, xx + yy + zz],
    ]);
    // The answer is its first eigenvector, which is all that is left of a high power once no eigenvalue is negative.
    let size = |matrix: &DMat4| matrix.to_cols_array().iter().map(|cell| cell * cell).sum::<f64>().sqrt();
    let mut power = horn + DMat4::IDENTITY * size(&horn);
    for _ in 0..24 {
        power = power * (1.0 / size(&power));
        power *= power;
    }
    let longest = (0..4).map(|index| power.col(index)).max_by(|a, b| a.length().total_cmp(&b.length()));
    Quat::from_vec4(longest.and_then(DVec4::try_normalize).unwrap_or(DVec4::W).as_vec4())
}

/// The same pairs, each side about its own centre, and those centres.
pub(super) fn centred(pairs: &[(Vec3, Vec3)]) -> (impl Iterator<Item = (Vec3, Vec3)> + Clone, [Vec3; 2]) {
    let sums = pairs.iter().fold([Vec3::ZERO; 2], |sums, pair| [sums[0] + pair.0, sums[1] + pair.1]);
    let centres = sums.map(|sum| sum / pairs.len().max(1) as f32);
    (pairs.iter().map(move |(from, to)| (from - centres[0], to - centres[1])), centres)
}

/// As [`best_rotation`], about the vertical alone. In degrees.
pub(crate) fn best_yaw(pairs: impl Iterator<Item = (Vec3, Vec3)>) -> f32 {
    let (sine, cosine) = pairs.fold((0.0, 0.0), |(sine, cosine), (from, to)| {
        (sine + from.z * to.x - from.x * to.z, cosine + from.x * to.x + from.z * to.z)
    });
    libm::atan2f(sine, cosine).to_degrees()
}

pub(super) fn median(values: impl Iterator<Item = f32>) -> Option<f32> {
    let mut values: Vec<f32> = values.filter(|value| value.is_finite()).collect();
    values.sort_by(f32::total_cmp);
    values.get(values.len() / 2).copied()
}

/// Some ticks, spread over a run of so many.
pub(super) fn sample_ticks(length: usize) -> impl Iterator<Item = usize> + Clone {
    (0..length).step_by(length.div_ceil(24).max(1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_turn_is_found_half_turns_too() {
        let points = [Vec3::new(0.3, 1.5, 0.0), Vec3::new(-0.7, 1.2, 0.1), Vec3::new(0.1, 0.0, 0.2)];
        for (axis, degrees) in [(Vec3::X, 0.0), (Vec3::Y, 180.0), (Vec3::X, -90.0), (Vec3::ONE.normalize(), 120.0f32)] {
            let turn = Quat::from_axis_angle(axis, degrees.to_radians());
            let found = best_rotation(points.into_iter().map(|point| (point, turn * point)));
            assert!(found.dot(turn).abs() > 0.99999, "{found} for {turn}");
        }
        let turn = Quat::from_rotation_y(70f32.to_radians());
        assert!((best_yaw(points.into_iter().map(|point| (point, turn * point))) - 70.0).abs() < 1e-3);
    }
}
