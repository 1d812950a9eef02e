//! Most of these draw on a real wgpu device. A software one, such as Mesa's lavapipe, will do.

use std::sync::Arc;

use eframe::egui::{self, Color32, Pos2, Rect, pos2};
use eframe::egui_wgpu::{self, RenderState, RendererOptions};
use eframe::wgpu::TextureFormat;
use egui_kittest::TestRenderer;
use egui_kittest::wgpu::{WgpuTestRenderer, create_render_state, default_wgpu_setup};
use glam::{Affine3A, Quat, Vec3, Vec4, vec2, vec3};
use image::RgbaImage;

use super::{Camera, Drawable, Figure, Look, Mark, Scene, Stage, install, paint};
use crate::rig::pose::reference::PlainPose;
use crate::rig::pose::skin;
use crate::rig::{
    AlphaMode, Influence, Material, Mesh, MorphTarget, Node, Primitive, Rig, Skin, Texture, Transform, Wrap,
};

const WINDOW: Rect = Rect::from_min_max(Pos2::ZERO, pos2(200.0, 150.0));
const CAMERA: Camera = Camera { target: Vec3::Y, yaw: 180.0, pitch: 0.0, distance: 4.0 };
const BLACK_STAGE: Stage = Stage { sky: Color32::BLACK, ground: Color32::BLACK, grid: Color32::BLACK };

struct Studio {
    context: egui::Context,
    renderer: WgpuTestRenderer,
    window: Rect,
}

impl Studio {
    fn new() -> Self {
        Self::with(install)
    }

    fn with_format(format: TextureFormat) -> Self {
        let mut state = create_render_state(default_wgpu_setup(), RendererOptions::PREDICTABLE);
        state.target_format = format;
        *state.renderer.write() = egui_wgpu::Renderer::new(&state.device, format, RendererOptions::PREDICTABLE);
        install(&state);
        Self::on(state)
    }

    fn with(set_up: fn(&RenderState)) -> Self {
        let state = create_render_state(default_wgpu_setup(), RendererOptions::PREDICTABLE);
        set_up(&state);
        Self::on(state)
    }

    fn on(state: RenderState) -> Self {
        Self { context: egui::Context::default(), renderer: WgpuTestRenderer::from_render_state(state), window: WINDOW }
    }

    fn shoot(&mut self, scene: &Scene) -> RgbaImage {
        self.shoot_in(self.window, 1.0, scene)
    }

    fn shoot_in(&mut self, rect: Rect, pixels_per_point: f32, scene: &Scene) -> RgbaImage {
        let mut input = egui::RawInput { screen_rect: Some(self.window), ..Default::default() };
        input.viewports.entry(egui::ViewportId::ROOT).or_default().native_pixels_per_point = Some(pixels_per_point);
        let mut output = self.context.run_ui(input, |ui| paint(ui.painter(), rect, scene.clone()));
        self.renderer.handle_delta(&mut output.textures_delta);
        self.renderer.render(&self.context, &output).unwrap()
    }
}

fn node(parent: Option<usize>, translation: Vec3) -> Node {
    let rest = Transform { translation, ..Transform::IDENTITY };
    Node { name: "node".into(), file_index: 0, parent, rest, morphs: 0..0 }
}

/// A triangle around the camera's target, facing it.
fn triangle() -> Primitive {
    let positions = vec![vec3(-0.6, 0.6, 0.0), vec3(0.6, 0.6, 0.0), vec3(0.0, 1.7, 0.0)];
    Primitive { positions, indices: vec![0, 1, 2], ..Primitive::default() }
}

fn rig_of(primitive: Primitive) -> Rig {
    let mut rig = Rig::default();
    rig.skeleton.nodes.push(node(None, Vec3::ZERO));
    rig.meshes.push(Mesh { node: 0, skin: None, primitives: Arc::new([primitive]) });
    rig
}

fn with_material(material: Material) -> Rig {
    Rig { materials: vec![material], ..rig_of(Primitive { material: Some(0), ..triangle() }) }
}

fn white(alpha: AlphaMode, opacity: f32) -> Material {
    Material { name: String::new(), base_color: Vec4::ONE.with_w(opacity), texture: None, alpha, double_sided: false }
}

fn figure(rig: &Rig, world_from_model: Affine3A, look: Look) -> Figure {
    let pose = PlainPose::rest(&rig.skeleton);
    let world_from_node = pose.model_from_nodes(&rig.skeleton).iter().map(|&m| world_from_model * m).collect();
    Figure { world_from_node, morphs: pose.morphs, look }
}

fn scene(rig: &Rig, world_from_model: Affine3A) -> Scene {
    Scene {
        hidden: Vec::new(),
        drawable: Arc::new(Drawable::new(rig)),
        camera: CAMERA,
        height: 1.8,
        figures: vec![figure(rig, world_from_model, Look::Solid)],
        marks: Vec::new(),
        stage: BLACK_STAGE,
    }
}

fn middle(image: &RgbaImage) -> [u8; 4] {
    image.get_pixel(image.width() / 2, image.height() / 2).0
}

/// Six weights a vertex on the last of 300 joints, and two active morph targets among 200.
fn tangled_rig() -> Rig {
    let mut primitive = Primitive { influences_per_vertex: 6, ..triangle() };
    for vertex in 0..3 {
        let weights = (0..).zip([0.1, 0.1, 0.1, 0.1, 0.25, 0.35]);
        primitive.influences.extend(weights.map(|(slot, weight)| Influence { joint: 282 + 6 * vertex + slot, weight }));
    }
    let target = |positions: [Vec3; 3]| MorphTarget { positions: positions.into(), normals: Vec::new() };
    primitive.morph_targets = vec![target([Vec3::ONE; 3]); 200];
    primitive.morph_targets[7] = target([Vec3::NEG_X * 0.5, Vec3::ZERO, Vec3::X * 0.4]);
    primitive.morph_targets[199] = target([Vec3::ZERO, Vec3::Y * 0.5, Vec3::ZERO]);

    let mut rig = rig_of(primitive);
    // A skinned mesh ignores its node's transform.
    rig.skeleton.nodes[0] = Node { morphs: 0..200, ..node(None, Vec3::splat(5.0)) };
    rig.skeleton.rest_morphs = vec![0.0; 200];
    (rig.skeleton.rest_morphs[7], rig.skeleton.rest_morphs[199]) = (0.8, -0.4);
    for joint in 0..300 {
        let (sin, cos) = (joint as f32).sin_cos();
        let mut node = node(None, vec3(sin, cos, sin * cos) * 0.5);
        node.rest.rotation = Quat::from_rotation_z(0.3 * cos);
        rig.skeleton.nodes.push(node);
    }
    let joint_from_mesh = vec![Affine3A::from_translation(Vec3::X * 0.2); 300];
    rig.skins.push(Skin { joints: (1..=300).collect(), joint_from_mesh });
    rig.meshes[0].skin = Some(0);
    rig
}

/// Every pixel but those on the outline must be lit or black as the CPU's triangle says.
fn assert_outline(image: &RgbaImage, rect: Rect, pixels_per_point: f32, rig: &Rig, scene: &Scene) {
    let Figure { world_from_node, morphs, .. } = &scene.figures[0];
    let mut corners = Vec::new();
    skin::for_each_vertex(rig, world_from_node, morphs, |position, _| {
        let point = scene.camera.project(rect, position).unwrap();
        corners.push(vec2(point.x, point.y) * pixels_per_point);
    });
    let turn = (corners[1] - corners[0]).perp_dot(corners[2] - corners[0]).signum();
    let mut covered = 0;
    for (x, y, pixel) in image.enumerate_pixels() {
        let centre = vec2(x as f32, y as f32) + 0.5;
        let past_edge = |i: usize| turn * (corners[(i + 1) % 3] - corners[i]).normalize().perp_dot(centre - corners[i]);
        let depth = past_edge(0).min(past_edge(1)).min(past_edge(2));
        if depth.abs() > 0.75 {
            assert_eq!(pixel[0] > 20, depth > 0.0, "pixel {x}, {y} is {depth} pixels inside the outline");
            covered += usize::from(depth > 0.0);
        }
    }
    assert!(covered > 1000, "only {covered} pixels are covered");
}

#[test]
#[ignore = "needs a GPU, or a driver that runs on the CPU"]
fn skinning_and_morphing_match_the_cpu() {
    let rig = tangled_rig();
    let mut studio = Studio::new();
    let partly_off_screen = WINDOW.translate(egui::vec2(-20.3, 11.6));
    for (place, rect, scale) in [(Vec3::ZERO, WINDOW, 1.0), (vec3(5000.0, 0.0, -3000.0), partly_off_screen, 2.0)] {
        let mut scene = scene(&rig, Affine3A::from_translation(place));
        scene.camera = Camera { target: place + Vec3::Y, yaw: 160.0, pitch: 15.0, distance: 4.0 };
        assert_outline(&studio.shoot_in(rect, scale, &scene), rect, scale, &rig, &scene);
    }
}

#[test]
#[ignore = "needs a GPU, or a driver that runs on the CPU"]
fn a_mirrored_node_shows_its_front() {
    let rig = rig_of(Primitive { normals: vec![Vec3::Z; 3], ..triangle() });
    let mut studio = Studio::new();
    let plain = studio.shoot(&scene(&rig, Affine3A::IDENTITY));
    let mut mirrored = scene(&rig, Affine3A::from_scale(vec3(-1.0, 1.0, 1.0)));
    let image = studio.shoot(&mirrored);
    assert_outline(&image, WINDOW, 1.0, &rig, &mirrored);
    assert_eq!(middle(&image), middle(&plain));

    mirrored.camera.yaw = 0.0;
    assert_eq!(middle(&studio.shoot(&mirrored))[0], 0);
}

#[test]
#[ignore = "needs a GPU, or a driver that runs on the CPU"]
fn materials_mask_blend_and_show_both_sides() {
    let mut studio = Studio::new();
    let mut red = |material: Material, turn: f32| {
        middle(&studio.shoot(&scene(&with_material(material), Affine3A::from_rotation_y(turn.to_radians()))))[0]
    };
    let opaque = red(white(AlphaMode::Opaque, 0.0), 0.0);
    assert!(opaque > 100);
    assert_eq!(red(white(AlphaMode::Mask { cutoff: 0.5 }, 0.6), 0.0), opaque);
    assert_eq!(red(white(AlphaMode::Mask { cutoff: 0.5 }, 0.4), 0.0), 0);
    assert!(red(white(AlphaMode::Blend, 0.25), 0.0).abs_diff(opaque / 4) <= 2);
    assert_eq!(red(white(AlphaMode::Opaque, 1.0), 180.0), 0);
    assert!(red(Material { double_sided: true, ..white(AlphaMode::Opaque, 1.0) }, 180.0).abs_diff(opaque) <= 1);
}

#[test]
#[ignore = "needs a GPU, or a driver that runs on the CPU"]
fn a_huge_texture_is_drawn_and_a_broken_one_is_a_warning() {
    let mut png = std::io::Cursor::new(Vec::new());
    RgbaImage::from_pixel(9001, 3, image::Rgba([0, 255, 0, 255])).write_to(&mut png, image::ImageFormat::Png).unwrap();
    let png = png.into_inner();
    let texture = |name: &str, bytes: &[u8]| Texture {
        name: name.into(),
        encoded: bytes.into(),
        wrap: [Wrap::Repeat; 2],
        nearest: false,
    };
    let mut rig = with_material(Material { texture: Some(1), ..white(AlphaMode::Opaque, 1.0) });
    rig.textures = vec![texture("torn", &png[..60]), texture("wide", &png)];
    let scene = scene(&rig, Affine3A::IDENTITY);
    assert!(matches!(scene.drawable.warnings(), [warning] if warning.contains("`torn`")));
    let [red, green, ..] = middle(&Studio::new().shoot(&scene));
    assert!(red < 40 && green > 100, "{red}, {green}");
}

#[test]
#[ignore = "needs a GPU, or a driver that runs on the CPU"]
fn a_ghost_hides_behind_a_figure_in_the_same_pose() {
    let rig = rig_of(triangle());
    let mut studio = Studio::new();
    let mut scene = scene(&rig, Affine3A::IDENTITY);
    let alone = studio.shoot(&scene);
    let ghost = Look::Ghost(Color32::from_rgba_unmultiplied(255, 0, 0, 100));
    scene.figures.insert(0, figure(&rig, Affine3A::IDENTITY, ghost));
    assert!(studio.shoot(&scene) == alone);

    scene.figures.pop();
    let [red, green, ..] = middle(&studio.shoot(&scene));
    assert!((30..150).contains(&red) && green == 0, "{red}, {green}");
}

#[test]
#[ignore = "needs a GPU, or a driver that runs on the CPU"]
fn a_rig_without_a_mesh_shows_its_bones() {
    let mut rig = Rig::default();
    rig.skeleton.nodes = vec![node(None, Vec3::Y * 0.8), node(Some(0), Vec3::Y)];
    assert!(middle(&Studio::new().shoot(&scene(&rig, Affine3A::IDENTITY)))[0] > 20);
}

#[test]
#[ignore = "needs a GPU, or a driver that runs on the CPU"]
fn stage_and_marks_keep_their_colours_on_either_kind_of_surface() {
    let mut scene = scene(&Rig::default(), Affine3A::IDENTITY);
    scene.stage.sky = Color32::from_rgb(27, 130, 235);
    scene.camera = Camera { target: Vec3::ZERO, pitch: 10.0, ..CAMERA };
    let color = Color32::from_rgb(200, 100, 50);
    scene.marks.push(Mark::Line { points: vec![vec2(-1.0, 0.0), vec2(1.0, 0.0)], width: 1.0, color });
    for format in [TextureFormat::Rgba8Unorm, TextureFormat::Rgba8UnormSrgb] {
        let image = Studio::with_format(format).shoot(&scene);
        for (found, wanted) in [(image.get_pixel(0, 0).0, scene.stage.sky), (middle(&image), color)] {
            assert!(found.iter().zip(wanted.to_array()).all(|(a, b)| a.abs_diff(b) <= 1), "{found:?} in {format:?}");
        }
    }
}

#[test]
#[ignore = "needs a GPU, or a driver that runs on the CPU"]
fn nonsense_does_not_panic() {
    let mut studio = Studio::new();
    for rig in [tangled_rig(), Rig { meshes: Vec::new(), ..tangled_rig() }] {
        for number in [f32::NAN, f32::INFINITY, 0.0, -1.0, f32::MAX] {
            let mut scene = scene(&rig, Affine3A::from_scale(Vec3::splat(number)));
            scene.figures[0].morphs.fill(number);
            scene.figures.push(Figure { world_from_node: vec![], morphs: vec![], look: Look::Ghost(Color32::RED) });
            scene.marks = vec![
                Mark::Line { points: vec![vec2(number, 0.0), vec2(1.0, 1.0)], width: number, color: Color32::RED },
                Mark::Footprint { at: vec2(0.0, 0.0), heading: number, length: number, color: Color32::RED },
            ];
            studio.shoot(&scene);
            (scene.height, scene.camera.distance) = (number, number);
            studio.shoot(&scene);
            studio.shoot_in(WINDOW.translate(egui::vec2(500.0, 0.0)), 1.0, &scene);
        }
    }
}

#[test]
#[ignore = "needs a GPU, or a driver that runs on the CPU"]
fn painting_without_installing_draws_nothing() {
    assert_eq!(middle(&Studio::with(|_| {}).shoot(&scene(&rig_of(triangle()), Affine3A::IDENTITY))), [0; 4]);
}

#[test]
fn the_camera_centres_its_target_and_sees_nothing_behind_it() {
    let camera = Camera { target: vec3(3.0, 1.0, -2.0), yaw: 0.0, pitch: 0.0, distance: 4.0 };
    assert!(camera.project(WINDOW, camera.target).unwrap().distance(WINDOW.center()) < 1e-3);
    assert_eq!(camera.project(WINDOW, camera.target - Vec3::Z * 4.1), None);
    assert_eq!(camera.project(WINDOW, Vec3::NAN), None);
    let top = camera.target + Vec3::Y * 4.0 * 17.5_f32.to_radians().tan();
    assert!(camera.project(WINDOW, top).unwrap().distance(WINDOW.center_top()) < 1e-2);
}

#[test]
fn yaw_and_pitch_turn_the_camera_as_documented() {
    let seen = |yaw, pitch, point| {
        Camera { target: Vec3::ZERO, yaw, pitch, distance: 4.0 }.project(WINDOW, point).unwrap() - WINDOW.center()
    };
    assert!(seen(0.0, 0.0, Vec3::X).x < -1.0, "facing +Z, +X is on the left");
    assert!(seen(90.0, 0.0, Vec3::Z).x > 1.0, "facing +X, +Z is on the right");
    assert!(seen(0.0, 30.0, Vec3::Z).y < -1.0, "from above, farther ground is higher");
    assert!(seen(0.0, 90.0, Vec3::Z).y < -1.0, "straight down still has an up");
}
