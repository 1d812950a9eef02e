//! A small game on the bundled character, whose mixer has the habits of three.js's.

use std::path::Path;
use std::sync::Arc;

use serde_json::{Value, json};

use super::BUNDLED;
use crate::analysis::{Cause, Finding, Kind, analyse};
use crate::formats::Exportable;
use crate::formats::capture::{self, Capture, Lines};
use crate::game::Game;
use crate::origin::Origin;
use crate::setup::Setup;
use crate::sim::Input;
use crate::trace::Trace;

struct Action {
    clip: &'static str,
    time: f64,
    weight: f64,
    /// In weight a second.
    fading: f64,
}

pub(crate) struct TestGame {
    /// The header, and then the frames.
    pub lines: Vec<Value>,
    pub rate: f64,
    /// The root's speed against the clips' own.
    pub haste: f64,
    pub z: f64,
    time: f64,
    actions: Vec<Action>,
    current: &'static str,
}

/// A capture that has been opened.
pub(crate) struct Played {
    pub origin: Origin,
    pub trace: Trace,
}

impl TestGame {
    /// It has been walking for half a second, on a clock that began long before.
    pub fn walking(rate: f64) -> Self {
        let lines = vec![json!({ "format": "fadescope capture", "version": 1, "character": "Hero" })];
        let mut game = Self { lines, rate, haste: 1.0, z: 40.0, time: 100.0, actions: Vec::new(), current: "" };
        game.fade_to("Walk", 0.0).run(0.5);
        game
    }

    /// The tick of the next frame.
    pub fn tick(&self) -> usize {
        self.lines.len() - 1
    }

    /// The new clip starts from weight 0 and the last from 1, wherever they had got to.
    pub fn fade_to(&mut self, clip: &'static str, seconds: f64) -> &mut Self {
        let last = std::mem::replace(&mut self.current, clip);
        self.actions.retain(|action| action.clip != clip && action.clip == last && seconds > 0.0);
        self.actions.iter_mut().for_each(|action| (action.weight, action.fading) = (1.0, -1.0 / seconds));
        let (weight, fading) = if seconds > 0.0 { (0.0, 1.0 / seconds) } else { (1.0, 0.0) };
        self.actions.push(Action { clip, time: 0.0, weight, fading });
        self
    }

    /// Frames are a little uneven.
    pub fn run(&mut self, seconds: f64) -> &mut Self {
        for _ in 0..(seconds * self.rate).round() as usize {
            self.step((1.0 + 0.15 * (self.tick() as f64 * 2.4).sin()) / self.rate);
        }
        self
    }

    pub fn step(&mut self, seconds: f64) -> &mut Value {
        for action in &mut self.actions {
            let (lap, speed) = match action.clip {
                "Walk" => (1.0, 1.2),
                "Run" => (0.7, 3.6),
                "RunStop" => (1.6, 0.0),
                _ => (4.0, 0.0),
            };
            action.time = (action.time + seconds) % lap;
            action.weight = (action.weight + action.fading * seconds).clamp(0.0, 1.0);
            self.z += action.weight * speed * self.haste * seconds;
        }
        self.time += seconds;
        let clip = |action: &Action| json!({ "name": action.clip, "weight": action.weight, "time": action.time });
        let layer = json!({ "state": self.current, "clips": self.actions.iter().map(clip).collect::<Value>() });
        self.lines.push(json!({ "time": self.time, "root": [3, 0, self.z, 0, 0, 0, 1], "layers": [layer] }));
        self.lines.last_mut().unwrap()
    }

    pub fn text(&self) -> String {
        self.lines.iter().map(|line| format!("{line}\n")).collect()
    }

    /// Adds the joints, the bind pose, and to each frame the pose that its clips give.
    pub fn pose(&mut self) -> &mut Self {
        let text = self.with_model("").capture();
        let posed = text.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        for (line, mut posed) in self.lines.iter_mut().zip(posed) {
            for field in ["joints", "rest", "pose"] {
                line[field] = posed[field].take();
            }
        }
        self
    }

    /// Throws one joint aside for one frame, as no clip does.
    pub fn glitch(&mut self, tick: usize, metres: f64) -> &mut Self {
        let number = &mut self.lines[tick + 1]["pose"][7 * 8];
        *number = json!(number.as_f64().unwrap() + metres);
        self
    }

    pub fn without(&mut self, field: &str) -> &mut Self {
        self.lines.iter_mut().for_each(|line| line[field] = Value::Null);
        self
    }

    /// Changes each transform of some fields.
    pub fn transform(&mut self, fields: &[&str], change: impl Fn(usize, [f64; 7]) -> [f64; 7]) -> &mut Self {
        for (line, field) in (0..self.lines.len()).flat_map(|line| fields.iter().map(move |field| (line, *field))) {
            if let Ok(numbers) = serde_json::from_value::<Vec<f64>>(self.lines[line][field].clone()) {
                let changed =
                    numbers.as_chunks().0.iter().enumerate().flat_map(|(joint, numbers)| change(joint, *numbers));
                self.lines[line][field] = changed.collect();
            }
        }
        self
    }

    pub fn alone(&self) -> Played {
        Played::new(Game::new(Played::read(&self.text()).feed, None, Setup::default()).unwrap())
    }

    /// It is remixed if the setup changes a fade.
    pub fn with_model(&self, setup: &str) -> Played {
        let game = Game::new(Played::read(&self.text()).feed, Some(BUNDLED.clone()), Setup::default()).unwrap();
        Played::new(game.with(Some(BUNDLED.clone()), Setup::parse(setup, None).unwrap()).unwrap())
    }
}

impl Played {
    pub fn read(text: &str) -> Capture {
        Capture::of_lines(Lines::new(text.as_bytes()), Path::new("game.capture")).unwrap()
    }

    pub fn new(game: Arc<Game>) -> Self {
        let origin = Origin::Captured(game);
        Self { trace: origin.play(&Input::default()).0, origin }
    }

    pub fn game(&self) -> &Arc<Game> {
        self.origin.game().unwrap()
    }

    pub fn capture(&self) -> String {
        let (mut out, input) = (Vec::new(), Input::default());
        let take = Exportable { origin: &self.origin, input: &input, trace: &self.trace, markers: &[] };
        capture::write(take, 0..self.trace.len(), &mut out).unwrap();
        String::from_utf8(out).unwrap()
    }

    pub fn findings(&self, kind: Kind) -> Vec<Finding> {
        let all = analyse(&self.origin, &self.trace, 0..self.trace.len()).findings;
        all.into_iter().filter(|finding| finding.kind == kind).collect()
    }

    /// Each pop's tick and cause.
    pub fn pops(&self) -> Vec<(usize, Cause)> {
        let pops = [Kind::Pop, Kind::LoopSeam].into_iter().flat_map(|kind| self.findings(kind));
        pops.map(|pop| (pop.tick, pop.cause)).collect()
    }
}
