//! Shaders, and the states that they run in.

use std::collections::HashMap;

use eframe::wgpu::{self, BindingType, CompareFunction, ShaderStages, TextureSampleType, vertex_attr_array};

use super::drawable::Vertex;
use super::draws::Instance;
use super::marks::MarkVertex;
use super::targets::{COLOR_FORMAT, DEPTH_FORMAT};

const FIGURE_SHADER: &str = concat!(include_str!("shaders/frame.wgsl"), include_str!("shaders/figure.wgsl"));
const GROUND_SHADER: &str = concat!(include_str!("shaders/frame.wgsl"), include_str!("shaders/ground.wgsl"));
const BLIT_SHADER: &str = include_str!("shaders/blit.wgsl");

const FIGURE_BUFFERS: &[Option<wgpu::VertexBufferLayout<'static>>] = &[
    Some(wgpu::VertexBufferLayout {
        array_stride: size_of::<Vertex>() as u64,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x2, 3 => Unorm16x4, 4 => Uint32x2],
    }),
    Some(wgpu::VertexBufferLayout {
        array_stride: size_of::<Instance>() as u64,
        step_mode: wgpu::VertexStepMode::Instance,
        attributes: &vertex_attr_array![5 => Float32x4, 6 => Uint32, 7 => Uint32, 8 => Uint32x2, 9 => Float32x4],
    }),
];

const MARK_BUFFERS: &[Option<wgpu::VertexBufferLayout<'static>>] = &[Some(wgpu::VertexBufferLayout {
    array_stride: size_of::<MarkVertex>() as u64,
    step_mode: wgpu::VertexStepMode::Vertex,
    attributes: &vertex_attr_array![0 => Float32x2, 1 => Unorm8x4],
})];

/// The ways to draw a part of a figure, in the order that they are drawn.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Layer {
    Shadow,
    Opaque,
    Blended,
    /// Finds a ghost's front surface, so that [`Self::Ghost`] colours nothing else.
    GhostDepth,
    Ghost,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Variant {
    pub layer: Layer,
    /// Whether to test alpha, which costs the early depth test.
    pub cutout: bool,
    pub cull: Option<wgpu::Face>,
}

pub(super) struct Layouts {
    /// The frame's uniforms, the shadow map and its sampler.
    pub frame: wgpu::BindGroupLayout,
    /// The shape table and the pose table.
    pub tables: wgpu::BindGroupLayout,
    /// A texture and its sampler.
    pub image: wgpu::BindGroupLayout,
}

impl Layouts {
    fn new(device: &wgpu::Device) -> Self {
        let layout = |bindings: &[(ShaderStages, BindingType)]| {
            let entry =
                |(binding, &(visibility, ty))| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
            let entries: Vec<_> = (0..).zip(bindings).map(entry).collect();
            device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
        };
        let view_dimension = wgpu::TextureViewDimension::D2;
        let texture = |sample_type| BindingType::Texture { sample_type, view_dimension, multisampled: false };
        let uniforms = BindingType::Buffer {
            ty: wgpu::BufferBindingType::Uniform,
            has_dynamic_offset: false,
            min_binding_size: None,
        };
        Self {
            frame: layout(&[
                (ShaderStages::VERTEX_FRAGMENT, uniforms),
                (ShaderStages::FRAGMENT, texture(TextureSampleType::Depth)),
                (ShaderStages::FRAGMENT, BindingType::Sampler(wgpu::SamplerBindingType::Comparison)),
            ]),
            tables: layout(&[(ShaderStages::VERTEX, texture(TextureSampleType::Float { filterable: false })); 2]),
            image: layout(&[
                (ShaderStages::FRAGMENT, texture(TextureSampleType::Float { filterable: true })),
                (ShaderStages::FRAGMENT, BindingType::Sampler(wgpu::SamplerBindingType::Filtering)),
            ]),
        }
    }
}

pub(super) struct Pipelines {
    pub layouts: Layouts,
    pub ground: wgpu::RenderPipeline,
    pub marks: wgpu::RenderPipeline,
    pub blit: wgpu::RenderPipeline,
    pub sample_count: u32,
    figure_shader: Shader,
    /// Built on first use, as most models need few of them.
    figures: HashMap<Variant, wgpu::RenderPipeline>,
}

impl Pipelines {
    pub fn new(device: &wgpu::Device, surface_format: wgpu::TextureFormat, sample_count: u32) -> Self {
        let layouts = Layouts::new(device);
        let ground_shader = Shader::new(device, GROUND_SHADER, &[&layouts.frame]);
        let ground = Recipe {
            vertex: "ground_vertex",
            buffers: &[],
            fragment: Some("ground_fragment"),
            color: Some(COLOR_FORMAT.into()),
            depth: Some(depth(CompareFunction::Always, true)),
            // A camera below the ground sees through it.
            cull: Some(wgpu::Face::Back),
            sample_count,
        };
        let marks = Recipe {
            vertex: "mark_vertex",
            buffers: MARK_BUFFERS,
            fragment: Some("mark_fragment"),
            color: Some(blended()),
            depth: Some(depth(CompareFunction::Always, false)),
            cull: None,
            sample_count,
        };
        let blit = Recipe {
            vertex: "cover",
            buffers: &[],
            fragment: Some(if surface_format.is_srgb() { "copy_as_linear" } else { "copy" }),
            color: Some(surface_format.into()),
            depth: None,
            cull: None,
            sample_count: 1,
        };
        Self {
            ground: ground_shader.pipeline(ground),
            marks: ground_shader.pipeline(marks),
            blit: Shader::new(device, BLIT_SHADER, &[&layouts.image]).pipeline(blit),
            sample_count,
            figure_shader: Shader::new(device, FIGURE_SHADER, &[&layouts.frame, &layouts.tables, &layouts.image]),
            figures: HashMap::new(),
            layouts,
        }
    }

    pub fn figure(&mut self, variant: Variant) -> &wgpu::RenderPipeline {
        let build = || self.figure_shader.pipeline(figure_recipe(variant, self.sample_count));
        self.figures.entry(variant).or_insert_with(build)
    }
}

fn figure_recipe(Variant { layer, cutout, cull }: Variant, sample_count: u32) -> Recipe {
    let nearest = depth(CompareFunction::Less, true);
    let (fragment, color, depth) = match layer {
        Layer::Shadow => {
            let bias = wgpu::DepthBiasState { constant: 2, slope_scale: 2.0, clamp: 0.0 };
            (cutout.then_some("cut_out"), None, wgpu::DepthStencilState { bias, ..nearest })
        }
        Layer::Opaque => (Some(if cutout { "opaque_cut_out" } else { "opaque" }), Some(COLOR_FORMAT.into()), nearest),
        Layer::Blended => (Some("blended"), Some(blended()), depth(CompareFunction::Less, false)),
        Layer::GhostDepth => {
            let untouched = wgpu::ColorTargetState { write_mask: wgpu::ColorWrites::empty(), ..COLOR_FORMAT.into() };
            (Some(if cutout { "cut_out" } else { "keep" }), Some(untouched), nearest)
        }
        Layer::Ghost => (Some("ghost"), Some(blended()), depth(CompareFunction::Equal, false)),
    };
    let sample_count = if layer == Layer::Shadow { 1 } else { sample_count };
    Recipe { vertex: "pose", buffers: FIGURE_BUFFERS, fragment, color, depth: Some(depth), cull, sample_count }
}

fn blended() -> wgpu::ColorTargetState {
    wgpu::ColorTargetState { blend: Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING), ..COLOR_FORMAT.into() }
}

fn depth(compare: CompareFunction, write: bool) -> wgpu::DepthStencilState {
    wgpu::DepthStencilState {
        format: DEPTH_FORMAT,
        depth_write_enabled: Some(write),
        depth_compare: Some(compare),
        stencil: Default::default(),
        bias: Default::default(),
    }
}

/// What differs between the pipelines of a shader.
struct Recipe {
    vertex: &'static str,
    buffers: &'static [Option<wgpu::VertexBufferLayout<'static>>],
    fragment: Option<&'static str>,
    color: Option<wgpu::ColorTargetState>,
    depth: Option<wgpu::DepthStencilState>,
    cull: Option<wgpu::Face>,
    sample_count: u32,
}

struct Shader {
    device: wgpu::Device,
    module: wgpu::ShaderModule,
    layout: wgpu::PipelineLayout,
}

impl Shader {
    fn new(device: &wgpu::Device, source: &str, groups: &[&wgpu::BindGroupLayout]) -> Self {
        let source = wgpu::ShaderSource::Wgsl(source.into());
        let groups: Vec<_> = groups.iter().copied().map(Some).collect();
        let layout = wgpu::PipelineLayoutDescriptor { label: None, bind_group_layouts: &groups, immediate_size: 0 };
        Self {
            device: device.clone(),
            module: device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
            layout: device.create_pipeline_layout(&layout),
        }
    }

    fn pipeline(&self, recipe: Recipe) -> wgpu::RenderPipeline {
        let targets: Vec<_> = recipe.color.into_iter().map(Some).collect();
        self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: recipe.fragment,
            layout: Some(&self.layout),
            vertex: wgpu::VertexState {
                module: &self.module,
                entry_point: Some(recipe.vertex),
                compilation_options: Default::default(),
                buffers: recipe.buffers,
            },
            fragment: recipe.fragment.map(|entry_point| wgpu::FragmentState {
                module: &self.module,
                entry_point: Some(entry_point),
                compilation_options: Default::default(),
                targets: &targets,
            }),
            primitive: wgpu::PrimitiveState { cull_mode: recipe.cull, ..Default::default() },
            depth_stencil: recipe.depth,
            multisample: wgpu::MultisampleState { count: recipe.sample_count, ..Default::default() },
            multiview_mask: None,
            cache: None,
        })
    }
}
