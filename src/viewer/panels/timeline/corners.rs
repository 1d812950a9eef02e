//! Thinning a line. Most of a curve is flat or a ramp, and a dashed line costs a shape for each point that it keeps.

const ANY_SLOPE: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];

/// Those of the points, which are in order of time, whose line passes within `tolerance` of every value.
pub(super) fn corners(points: &[[f64; 2]], tolerance: f64) -> Vec<[f64; 2]> {
    let Some(mut corner) = points.first().copied() else { return Vec::new() };
    // A line from the last corner fits all points since, if its slope is within these.
    let (mut corners, mut slopes) = (vec![corner], ANY_SLOPE);
    for &[before, [time, value]] in points.array_windows() {
        let slope = |from: [f64; 2], value: f64| (value - from[1]) / (time - from[0]);
        if !(slopes[0]..=slopes[1]).contains(&slope(corner, value)) {
            (corner, slopes) = (before, ANY_SLOPE);
            corners.push(corner);
        }
        slopes = [slopes[0].max(slope(corner, value - tolerance)), slopes[1].min(slope(corner, value + tolerance))];
    }
    corners.extend(points[1..].last());
    corners
}

#[cfg(test)]
mod tests {
    use super::corners;

    fn sampled(curve: impl Fn(f64) -> f64) -> Vec<[f64; 2]> {
        (0..=100).map(f64::from).map(|time| [time, curve(time)]).collect()
    }

    #[test]
    fn a_ramp_keeps_its_ends_and_a_spike_its_tip() {
        let points = sampled(|time| if time == 70.0 { 0.0 } else { ((time - 10.0) / 20.0).clamp(0.0, 1.0) });
        let times: Vec<f64> = corners(&points, 1e-3).iter().map(|point| point[0]).collect();
        assert_eq!(times, [0.0, 10.0, 30.0, 69.0, 70.0, 71.0, 100.0]);
    }

    #[test]
    fn a_slow_bend_stays_within_the_tolerance() {
        let points = sampled(|time| (time / 30.0).sin());
        let kept = corners(&points, 0.01);
        assert!(kept.len() < 20);
        for &[from, to] in kept.array_windows() {
            for [time, value] in &points[from[0] as usize..to[0] as usize] {
                let drawn = from[1] + (to[1] - from[1]) * (time - from[0]) / (to[0] - from[0]);
                assert!((drawn - value).abs() <= 0.01);
            }
        }
    }
}
