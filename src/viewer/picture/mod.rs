//! A finding as a short looping picture: slowed, with its fault marked, and beside its cure.

mod animation;
mod studio;

use std::sync::Arc;

use eframe::egui::{Align2, FontId, Painter, Rect, Shape, Stroke, lerp, pos2, vec2};
use image::{GenericImage, RgbaImage};
pub(super) use studio::Gpu;
use studio::Studio;

use super::render::{self, Camera, Drawable, Figure, Look, Scene};
use super::theme::{BODY, DIGITS, Palette, SMALL};
use super::widgets::{paint, prose};
use crate::error::{Error, Result};
use crate::share::{Account, Moment, Reel, SLOWED};

/// In pixels.
const WIDTH: u32 = 720;
const HEADING: u32 = 84;
const REEL: u32 = 400;
const MARGIN: f32 = 8.0;
const PLOT: f32 = 78.0;
/// The seconds for which it stops on the fault.
const HOLD: f64 = 0.8;
/// The eye's distance from the character, in the moment's reaches.
const DISTANCE: f32 = 3.4;

/// The bytes of a GIF.
pub(super) fn draw(gpu: Gpu, palette: &Palette, account: &Account, moment: &Moment) -> Result<Vec<u8>> {
    let (studio, first) = (Studio::new(gpu), &moment.reels[0]);
    let drawable = |reel: &Reel| reel.character.as_ref().map(|character| Arc::new(Drawable::new(&character.body.rig)));
    let drawables: Vec<_> = moment.reels.iter().map(drawable).collect();
    let mut picture = RgbaImage::new(WIDTH, HEADING + REEL);
    let words = studio.shoot([WIDTH, HEADING], |painter, rect| heading(painter, rect, palette, account, moment))?;
    picture.copy_from(&words, 0, 0).map_err(Error::new)?;

    let (width, climax) = (WIDTH / moment.reels.len() as u32, first.frame_at(moment.climax));
    let mut frames = Vec::new();
    for (frame, &time) in first.times.iter().enumerate() {
        for (index, (reel, drawable)) in moment.reels.iter().zip(&drawables).enumerate() {
            let pane = Pane { palette, moment, reel, time };
            let image = studio.shoot([width, REEL], |painter, rect| pane.paint(painter, rect, drawable.as_ref()))?;
            picture.copy_from(&image, index as u32 * width, HEADING).map_err(Error::new)?;
        }
        let seconds = first.times.get(frame + 1).map_or(HOLD / 2.0, |next| (next - time) / SLOWED);
        frames.push((picture.clone(), if frame == climax { seconds.max(HOLD) } else { seconds }));
    }
    let exact = [palette.finding, palette.text, palette.panel, palette.well]
        .into_iter()
        .chain((0..6).map(|port| palette.port(port)));
    animation::encode(&frames, &exact.map(|color| [color.r(), color.g(), color.b()]).collect::<Vec<_>>())
        .map_err(Error::new)
}

fn heading(painter: &Painter, rect: Rect, palette: &Palette, account: &Account, moment: &Moment) {
    painter.rect_filled(rect, 0.0, palette.panel);
    let (area, finding) = (rect.shrink(MARGIN), account.finding);
    let color = if finding.is_fault() { palette.finding } else { palette.text };
    let title = paint::text_in(painter, area, Align2::LEFT_TOP, &account.title, FontId::proportional(16.0), color);
    let mut message = eframe::egui::text::LayoutJob::simple(prose(&finding.message), BODY, palette.text, area.width());
    message.wrap.max_rows = 2;
    painter.galley(title.left_bottom() + vec2(0.0, 3.0), painter.layout_job(message), palette.text);
    let cure = finding.cure.as_ref().filter(|_| moment.reels.len() > 1);
    let change = cure.map_or(String::new(), |cure| format!(" Change: {}.", prose(&cure.label)));
    let about = format!("{}, at {SLOWED}× speed.{change}", account.place);
    paint::text_in(painter, area.with_max_y(rect.bottom()), Align2::LEFT_BOTTOM, &about, SMALL, palette.weak);
}

/// One reel at one second.
#[derive(Clone, Copy)]
struct Pane<'a> {
    palette: &'a Palette,
    moment: &'a Moment,
    reel: &'a Reel,
    time: f64,
}

impl Pane<'_> {
    fn paint(&self, painter: &Painter, rect: Rect, drawable: Option<&Arc<Drawable>>) {
        let (palette, area) = (self.palette, rect.shrink2(vec2(MARGIN / 2.0, MARGIN)));
        painter.rect_filled(rect, 0.0, palette.panel);
        let clock =
            paint::text_in(painter, area, Align2::RIGHT_TOP, &format!("{:.3} s", self.time), DIGITS, palette.weak);
        let caption = area.with_min_x(area.left() + MARGIN / 2.0).with_max_x(clock.left() - MARGIN);
        paint::text_in(painter, caption, Align2::LEFT_TOP, &self.reel.caption, BODY, palette.text);
        let below = area.with_min_y(area.top() + 20.0);
        let Some(drawable) = drawable else { return self.weights(painter, below) };
        let (stage, plot) = below.split_top_bottom_at_y(below.bottom() - PLOT);
        self.stage(&painter.with_clip_rect(stage), stage, drawable);
        self.weights(painter, plot.with_min_y(plot.top() + 4.0));
    }

    fn stage(&self, painter: &Painter, rect: Rect, drawable: &Arc<Drawable>) {
        let Self { palette, moment, reel, time } = *self;
        let Some((character, shot)) = reel.character.as_ref().zip(reel.shots.get(reel.frame_at(time))) else { return };
        let camera = Camera { target: shot.centre, yaw: moment.yaw, pitch: 13.0, distance: DISTANCE * moment.reach };
        let figure =
            Figure { world_from_node: shot.world_from_node.clone(), morphs: shot.morphs.clone(), look: Look::Solid };
        let scene = Scene {
            drawable: drawable.clone(),
            camera,
            height: character.height() as f32,
            figures: vec![figure],
            hidden: character.hidden.clone(),
            marks: Vec::new(),
            stage: palette.stage,
        };
        render::paint(painter, rect, scene);
        let place = reel.mark.as_ref().filter(|mark| time >= mark.span[0]).and_then(|mark| mark.place);
        if let Some((from, to)) = place.and_then(|[from, to]| camera.project(rect, from).zip(camera.project(rect, to)))
        {
            painter.circle_stroke(from, 5.0, Stroke::new(2.0, palette.finding));
            if from.distance(to) > 8.0 {
                paint::arrow(painter, from, to, Stroke::new(2.5, palette.finding));
            }
        }
    }

    fn weights(&self, painter: &Painter, rect: Rect) {
        let (Self { palette, reel, .. }, [from, to]) = (*self, self.moment.span);
        let (plot, mut legend) = rect.split_top_bottom_at_y(rect.bottom() - 16.0);
        let (painter_of_plot, top) = (painter.with_clip_rect(plot), reel.heaviest());
        let x = |time: f64| lerp(plot.x_range(), ((time - from) / (to - from)) as f32);
        let y = |weight: f64| lerp(plot.bottom() - 4.0..=plot.top() + 4.0, (weight / top) as f32);
        painter.rect_filled(plot, 0.0, palette.well);
        if let Some([first, last]) = reel.mark.as_ref().map(|mark| mark.span.map(x)) {
            let band = Rect::from_x_y_ranges(first - 1.5..=last + 1.5, plot.y_range());
            painter_of_plot.rect_filled(band, 0.0, palette.tint(palette.finding, 0.25));
        }
        for weights in &reel.weights {
            let points: Vec<_> = weights.points.iter().map(|[time, weight]| pos2(x(*time), y(*weight))).collect();
            let stroke = Stroke::new(2.0, palette.port(weights.color));
            match weights.is_of_a_blend {
                true => painter_of_plot.extend(Shape::dashed_line(&points, stroke, 4.0, 3.0)),
                false => _ = painter_of_plot.line(points, stroke),
            }
        }
        painter_of_plot.vline(x(self.time), plot.y_range(), Stroke::new(1.0, palette.text));
        let names = reel.legend();
        for (index, (name, port)) in names.iter().enumerate() {
            let room = legend.with_max_x(legend.left() + legend.width() / (names.len() - index) as f32 - MARGIN);
            legend.min.x =
                paint::text_in(painter, room, Align2::LEFT_BOTTOM, name, SMALL, palette.port(*port)).right() + MARGIN;
        }
    }
}
