//! A smooth curve through keys, like an animator's with clamped automatic tangents.

#[derive(Clone, Copy)]
struct Key {
    x: f64,
    value: f64,
    slope: f64,
}

/// A cubic Hermite spline that does not overshoot its keys, starts and ends level, and holds its end values.
#[derive(Clone)]
pub struct Curve {
    keys: Vec<Key>,
}

impl Curve {
    /// Takes at least one `(x, value)`, in order of rising `x`.
    pub fn new(points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        let mut keys: Vec<Key> = points.into_iter().map(|(x, value)| Key { x, value, slope: 0.0 }).collect();
        for i in 1..keys.len() - 1 {
            let [a, b, c] = [keys[i - 1], keys[i], keys[i + 1]];
            let (before, after) = ((b.value - a.value) / (b.x - a.x), (c.value - b.value) / (c.x - b.x));
            if before * after > 0.0 {
                let limit = 3.0 * before.abs().min(after.abs());
                keys[i].slope = ((before * (c.x - b.x) + after * (b.x - a.x)) / (c.x - a.x)).clamp(-limit, limit);
            }
        }
        Self { keys }
    }

    /// Sets the slopes at the two ends, to join other motion without a kink.
    pub fn with_slopes(mut self, start: f64, end: f64) -> Self {
        let last = self.keys.len() - 1;
        self.keys[0].slope = start;
        self.keys[last].slope = end;
        self
    }

    pub fn at(&self, x: f64) -> f64 {
        let next = self.keys.partition_point(|key| key.x <= x);
        let a = self.keys[next.saturating_sub(1)];
        let Some(b) = self.keys.get(next).filter(|_| next > 0) else { return a.value };
        let span = b.x - a.x;
        let u = (x - a.x) / span;
        let v = 1.0 - u;
        a.value + (b.value - a.value) * u * u * (3.0 - 2.0 * u) + span * u * v * (a.slope * v - b.slope * u)
    }

    /// The integral from the first key to `x`, which must lie within the keys.
    pub fn area(&self, x: f64) -> f64 {
        // Simpson's rule is exact for a cubic.
        let simpson = |a: f64, b: f64| (b - a) / 6.0 * (self.at(a) + 4.0 * self.at((a + b) / 2.0) + self.at(b));
        self.keys.windows(2).map(|pair| simpson(pair[0].x.min(x), pair[1].x.min(x))).sum()
    }
}

/// The value at `x` of the curve through `points`.
pub fn keyed(x: f64, points: &[(f64, f64)]) -> f64 {
    Curve::new(points.iter().copied()).at(x)
}
