use glam::{Affine3A, Quat, Vec3};

use crate::controller::Port;
use crate::player::{Keys, State};
use crate::sim::Run;

/// The state at the end of one tick: all that the graph, the plots and the pose need.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Row {
    pub ports: [Port; 2],
    /// The current port's. The other has the rest.
    pub current_weight: f64,
    pub walk_to_run: f64,
    pub speed: f64,
    pub x: f64,
    pub z: f64,
    pub heading: f64,
    /// In metres a second.
    pub ground_speed: f32,
    pub keys: Keys,
    pub state: State,
    pub current_port: u8,
    pub pooled_nodes: u8,
}

impl Row {
    #[inline]
    pub fn of(run: &Run) -> Self {
        let (player, controller) = (&run.player, run.player.controller());
        let [x, z] = player.position();
        Self {
            ports: [controller.port(0), controller.port(1)],
            current_weight: controller.weight(controller.current_port()),
            walk_to_run: player.walk_to_run(),
            speed: controller.speed(),
            x,
            z,
            heading: player.heading(),
            ground_speed: player.ground_speed() as f32,
            keys: run.controls.keys,
            state: player.state(),
            current_port: controller.current_port() as u8,
            pooled_nodes: controller.pooled_nodes() as u8,
        }
    }

    pub fn weight(&self, port: usize) -> f64 {
        if port == usize::from(self.current_port) { self.current_weight } else { 1.0 - self.current_weight }
    }

    pub fn current(&self) -> &Port {
        &self.ports[usize::from(self.current_port)]
    }

    pub fn previous(&self) -> &Port {
        &self.ports[1 - usize::from(self.current_port)]
    }

    pub fn turn_and_position(&self) -> (Quat, Vec3) {
        (Quat::from_rotation_y(self.heading.to_radians() as f32), Vec3::new(self.x as f32, 0.0, self.z as f32))
    }

    pub fn world_from_character(&self) -> Affine3A {
        let (turn, position) = self.turn_and_position();
        Affine3A::from_rotation_translation(turn, position)
    }
}
