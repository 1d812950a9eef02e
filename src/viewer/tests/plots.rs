//! The pixels of the plots, held against the trace. Values are read off the painted axis, as a user reads them.

use std::collections::HashSet;

use eframe::egui::{Color32, Rect, Shape, epaint, pos2};
use proptest::prelude::*;
use serde_json::json;

use super::*;
use crate::session::examples::MACHINE_EXAMPLES;
use crate::testing::{any_input, seeded};
use crate::trace::Series;
use crate::viewer::theme::DARK;

/// In points.
const NEAR: f32 = 2.0;
/// The true curve is kept as its extremes in slices of a point's width.
const SLICES: f32 = 8.0;

/// The pixels of one curve.
struct Painted {
    lane: Rect,
    pixels: HashSet<[i32; 2]>,
}

impl Window {
    /// Plots are what is clipped to a part of the tracks.
    fn is_a_lane(&self, clip: Rect) -> bool {
        let tracks = self.harness.get_by_label("Tracks").rect();
        tracks.expand(1.0).contains_rect(clip) && clip.height() < tracks.height() - 1.0
    }

    fn painted(&self, color: Color32) -> Option<Painted> {
        let has_the_color = |shape: &Shape| match shape {
            Shape::Path(path) => path.stroke.color == epaint::ColorMode::Solid(color),
            Shape::Mesh(mesh) => mesh.vertices.first().is_some_and(|vertex| vertex.color == color.gamma_multiply(0.8)),
            _ => false,
        };
        let shapes = self.harness.output().shapes.iter();
        let shapes: Vec<_> =
            shapes.filter(|one| has_the_color(&one.shape) && self.is_a_lane(one.clip_rect)).cloned().collect();
        let mut painted = Painted { lane: shapes.first()?.clip_rect, pixels: HashSet::new() };
        for primitive in self.harness.ctx.tessellate(shapes, 1.0) {
            let epaint::Primitive::Mesh(mesh) = primitive.primitive else { continue };
            for triangle in mesh.triangles() {
                painted.fill(triangle.map(|index| mesh.vertices[index as usize]));
            }
        }
        Some(painted)
    }

    /// Each label of a lane's value axis, with the height of its middle.
    fn scale(&self, lane: Rect) -> Vec<(f32, f32)> {
        let axis = Rect::from_x_y_ranges(lane.left() - 8.0..=lane.left(), lane.y_range());
        let label = |one: &epaint::ClippedShape| {
            let Shape::Text(text) = &one.shape else { return None };
            let end = text.pos + vec2(text.galley.size().x, text.galley.size().y / 2.0);
            Some((text.galley.text().parse().ok().filter(|_| axis.contains(end))?, end.y))
        };
        self.harness.output().shapes.iter().filter_map(label).collect()
    }

    fn lanes(&self) -> Vec<Rect> {
        let mut clips: Vec<Rect> = self.harness.output().shapes.iter().map(|one| one.clip_rect).collect();
        clips.dedup();
        clips.retain(|clip| self.is_a_lane(*clip) && !self.scale(*clip).is_empty());
        clips
    }

    fn check_curve(&self, series: Series, color: Color32) -> Result<(), String> {
        let (trace, axis) = (self.session().trace(), self.harness.state().view.axis);
        let Painted { lane, pixels } = self.painted(color).ok_or(format!("{series:?} is not painted"))?;
        let [(top, top_y), (bottom, bottom_y), ..] = self.scale(lane)[..] else { return Err("no scale".to_owned()) };
        let place = |tick: usize| {
            let x = f64::from(axis.pixels.min) + (trace.time(tick) - axis.start) / axis.seconds_per_point();
            let share = (series.of(trace.frame(tick)) as f32 - bottom) / (top - bottom);
            (x * f64::from(SLICES), bottom_y + share * (top_y - bottom_y))
        };
        let mut slices = vec![[f32::INFINITY, f32::NEG_INFINITY]; ((lane.right() + 4.0) * SLICES) as usize];
        for tick in 1..trace.len() {
            let [(from_x, from_y), (to_x, to_y)] = [tick - 1, tick].map(place);
            for slice in from_x as usize..slices.len().min(to_x as usize + 1) {
                for (edge, end) in [(slice, 0.0), (slice + 1, 1.0)] {
                    let along =
                        if to_x > from_x { ((edge as f64 - from_x) / (to_x - from_x)).clamp(0.0, 1.0) } else { end };
                    let y = from_y + along as f32 * (to_y - from_y);
                    slices[slice] = [slices[slice][0].min(y), slices[slice][1].max(y)];
                }
            }
        }
        for &[x, y] in &pixels {
            let at = pos2(x as f32 + 0.5, y as f32 + 0.5);
            let is_near = |slice: usize| {
                let [top, bottom] = slices[slice];
                ((slice as f32 + 0.5) / SLICES - at.x).hypot((top - at.y).max(at.y - bottom).max(0.0)) <= NEAR
            };
            if !(((at.x - NEAR) * SLICES) as usize..((at.x + NEAR) * SLICES) as usize).any(is_near) {
                return Err(format!("{series:?} is painted at {at:?}, {} s, far from its samples", axis.time(at.x)));
            }
        }
        let known = slices.iter().enumerate().filter(|(_, [top, bottom])| top <= bottom);
        let wanted = known.flat_map(|(slice, &[top, bottom])| {
            [top, (top + bottom) / 2.0, bottom].map(|y| pos2((slice as f32 + 0.5) / SLICES, y))
        });
        let is_painted = |at: &Pos2| {
            let mut around = (-2..=2).flat_map(|dx| (-2..=2).map(move |dy| [at.x as i32 + dx, at.y as i32 + dy]));
            around.any(|[x, y]| pixels.contains(&[x, y]) && pos2(x as f32 + 0.5, y as f32 + 0.5).distance(*at) <= NEAR)
        };
        let lost = wanted.filter(|at| lane.x_range().shrink(NEAR).contains(at.x)).find(|at| !is_painted(at));
        lost.map_or(Ok(()), |at| Err(format!("{series:?} is not painted at {at:?}, {} s", axis.time(at.x))))
    }

    /// `zooms` are each a start and a span, as shares of the take.
    fn check_plots(&mut self, zooms: &[(f64, f64)]) -> Result<(), String> {
        self.harness.state_mut().session.pause();
        self.frames(2);
        let [from, to] = self.session().extent();
        for (start, span) in [(-0.03, 1.06)].iter().chain(zooms) {
            self.harness.state_mut().view.axis.fit([start, &(start + span)].map(|share| from + share * (to - from)));
            self.frames(2);
            for slot in 0..self.session().trace().legend.layers[0].slots {
                self.check_curve(Series::Weight { layer: 0, slot }, DARK.port(slot))?;
            }
            for (series, color) in [(Series::Param(0), DARK.accent), (Series::GroundSpeed, DARK.text)] {
                if self.session().trace().varies(series) {
                    self.check_curve(series, color)?;
                }
            }
        }
        Ok(())
    }
}

impl Painted {
    /// Takes the pixels whose middles a triangle covers with at least a third of its colour.
    fn fill(&mut self, corners: [epaint::Vertex; 3]) {
        let area = |a: Pos2, b: Pos2, c: Pos2| (b - a).rot90().dot(c - a);
        let [a, b, c] = corners.map(|corner| corner.pos);
        let (whole, bounds) = (area(a, b, c), Rect::from_points(&[a, b, c]).intersect(self.lane));
        for x in bounds.left() as i32..=bounds.right() as i32 {
            for y in bounds.top() as i32..=bounds.bottom() as i32 {
                let at = pos2(x as f32 + 0.5, y as f32 + 0.5);
                let shares = [area(at, b, c), area(a, at, c), area(a, b, at)].map(|part| part / whole);
                let alpha: f32 =
                    shares.iter().zip(corners).map(|(share, corner)| share * f32::from(corner.color.a())).sum();
                if self.lane.contains(at) && shares.iter().all(|share| *share >= 0.0) && alpha >= 85.0 {
                    self.pixels.insert([x, y]);
                }
            }
        }
    }
}

fn opened(name: &str, text: String, width: f32) -> Window {
    let mut window = Window::with(&[], vec2(width, 900.0));
    let path = window.write(name, text);
    window.open(path);
    window
}

fn any_zooms() -> impl Strategy<Value = Vec<(f64, f64)>> {
    prop::collection::vec((0.0..0.8, (-2.5..0.0).prop_map(|power: f64| 10f64.powf(power))), 4)
}

proptest! {
    #![proptest_config(seeded(8))]

    #[test]
    fn a_take_is_painted_where_its_samples_are(
        input in prop_oneof![any_input(0.3), any_input(2.0), any_input(20.0)],
        zooms in any_zooms(),
        width in 1280.0..2600.0_f32,
    ) {
        let script = crate::sim::Input { end: input.end + 1.0, ..input }.to_script();
        prop_assert_eq!(opened("input.keys", script, width.round()).check_plots(&zooms), Ok(()));
    }

    /// Each stretch has its own frame rate, clip and value, so there are hard cuts, spikes, hitches and pauses.
    #[test]
    fn a_game_is_painted_where_its_samples_are(
        stretches in prop::collection::vec(
            (prop_oneof![1..3_usize, 3..900_usize], prop::sample::select(vec![0.0, 0.002, 0.016, 0.016, 0.05, 0.3]), -3.0..9.0),
            6..30,
        ),
        zooms in any_zooms(),
        width in 1280.0..2600.0_f32,
    ) {
        let (mut text, mut time) = (json!({ "format": "fadescope capture", "version": 1 }).to_string(), 0.0);
        for (index, (frames, step, value)) in [(60, 0.016, 0.0)].into_iter().chain(stretches).enumerate() {
            for frame in 0..frames {
                time += step;
                let clips = [json!({ "name": (["A", "B"][index % 2]), "weight": 1, "time": time })];
                let params = json!({ "gun": value * 0.97f64.powi(frame as i32) });
                text += &format!("\n{}", json!({ "time": time, "params": params, "layers": [{ "clips": clips }] }));
            }
        }
        prop_assert_eq!(opened("game.capture", text, width.round()).check_plots(&zooms), Ok(()));
    }
}

#[test]
fn a_tap_and_a_run_are_painted_as_lines() {
    let script = "1 T\n1.12 -\n3 W Shift\n6 -\n20 end".to_owned();
    assert_eq!(opened("input.keys", script, 1440.0).check_plots(&[(0.0, 0.4), (0.04, 0.05)]), Ok(()));
}

#[test]
fn an_hour_zoomed_out_still_shows_a_spike_one_tick_wide() {
    let script = "1800 play Wave fade=0\n1800.01 play Idle fade=0\n3600 end".to_owned();
    let mut window = opened("input.keys", script, 1280.0);
    let weights = [107_999, 108_000, 108_001].map(|tick| window.session().trace().frame(tick).base().slot(1).weight);
    assert_eq!((weights, window.check_plots(&[])), ([0.0, 1.0, 0.0], Ok(())));
}

#[test]
fn the_weights_are_the_tallest_lane_and_every_lane_has_a_scale() {
    for example in &MACHINE_EXAMPLES {
        let mut window = Window::new();
        window.harness.state_mut().session.open_machine_example(example);
        window.harness.state_mut().session.open_the_tour();
        window.settle();
        let lanes = window.lanes();
        let marks: Vec<f32> = window.scale(lanes[0]).iter().map(|(value, _)| *value).collect();
        assert_eq!(marks, [1.0, 0.0, 0.5], "{}", example.title);
        assert!(lanes.len() > 1 && lanes[0].height() >= 85.0, "{lanes:?}");
        for lane in &lanes[1..] {
            assert!(2.0 * lane.height() < lanes[0].height() && window.scale(*lane).len() >= 2, "{lanes:?}");
        }
    }
}

#[test]
fn a_lane_that_never_changes_folds_away() {
    let [tapped, run] = ["1 T; 1.5 -; 3 end", "1 W Shift; 3 end"].map(|script| Window::playing(script, 2.0));
    assert_eq!([&tapped, &run].map(|window| window.lanes().len()), [1, 3]);
    assert!(tapped.lanes()[0].height() > run.lanes()[0].height() + 40.0);
}
