//! Ray-marches the gas from the front, lit from six directions.

use glam::{UVec3, Vec2, Vec3, Vec4, Vec4Swizzles};
use rayon::prelude::*;

use crate::cell::Cell;
use crate::description::Fluid;
use crate::domain::Domain;
use crate::layout::Layout;

/// The fraction of a frame's side over which the gas fades out towards an edge.
const EDGE_FADE_FRACTION: f32 = 0.08;
/// Scattered light passes through the gas this many times more easily than direct light.
const SCATTERED_REACH: f32 = 3.0;
/// Empty space counts as this much opacity. So a transparent pixel is fully lit, and has the air's motion.
const EMPTY_WEIGHT: f32 = 1e-3;
const MIN_TRANSMITTANCE: f32 = 1e-3;

/// The result of one ray. No value is multiplied by the opacity.
#[derive(Clone, Copy)]
pub(crate) struct Pixel {
    /// The response to light from the right, the top and the back.
    pub(crate) positive_light: Vec3,
    /// The response to light from the left, the bottom and the front.
    pub(crate) negative_light: Vec3,
    pub(crate) opacity: f32,
    pub(crate) emission: f32,
    /// In frame widths and heights per second, to the right and up.
    pub(crate) motion: Vec2,
}

/// The optical properties of one cell.
#[derive(Clone, Copy, Default)]
struct Voxel {
    /// The optical depths towards the right, the top and the back. The fourth component is the cell's own.
    positive_depths: Vec4,
    /// The optical depths towards the left, the bottom and the front.
    negative_depths: Vec4,
}

/// Renders frames of one fluid.
pub(crate) struct Renderer<'a> {
    fluid: &'a Fluid,
    layout: Layout,
    cell_size: f32,
    voxels: Vec<Voxel>,
}

fn smooth_step(value: f32) -> f32 {
    let value = value.clamp(0.0, 1.0);
    value * value * (3.0 - 2.0 * value)
}

impl<'a> Renderer<'a> {
    pub(crate) fn new(fluid: &'a Fluid, domain: &Domain) -> Self {
        let voxels = domain.layout.create_field(Voxel::default());
        Self { fluid, layout: domain.layout, cell_size: domain.cell_size, voxels }
    }

    /// Returns the pixels of `cells`, in rows from the top.
    pub(crate) fn render_frame(&mut self, cells: &[Cell]) -> Vec<Pixel> {
        self.accumulate_depths(cells);
        let [width, height] = self.fluid.get_frame_size();
        let march_pixel = |index: u32| {
            let pixel = Vec2::new((index % width) as f32, (height - 1 - index / width) as f32);
            self.march_ray(cells, (pixel + 0.5) / Vec2::new(width as f32, height as f32))
        };
        (0..width * height).into_par_iter().map(march_pixel).collect()
    }

    fn compute_emission(&self, cell: &Cell) -> f32 {
        let [first, full] = self.fluid.shading.flame_temperatures;
        ((cell.get_temperature() - first) / (full - first)).clamp(0.0, 1.0)
    }

    /// Sums the smoke's optical depth along each axis, in both directions. Flames cast no shadow.
    fn accumulate_depths(&mut self, cells: &[Cell]) {
        let Layout { counts, strides } = self.layout;
        let depth_per_smoke = self.fluid.shading.smoke_opacity * self.cell_size;
        self.layout.update_cells(&mut self.voxels, |site, voxel| {
            voxel.positive_depths.w = cells[site.index].get_smoke() * depth_per_smoke;
        });
        // The sum up to a cell's center is that up to its neighbor's, plus half of each.
        let voxels = &mut self.voxels[..];
        let slab_length = strides[2];
        let interior = slab_length..slab_length * (counts.z as usize + 1);
        let is_interior = |index: usize| {
            let coordinates = [index % strides[1], index % slab_length / strides[1]];
            (0..2).all(|axis| (1..=counts[axis] as usize).contains(&coordinates[axis]))
        };
        for index in interior.clone().filter(|&index| is_interior(index)) {
            for (axis, stride) in strides.into_iter().enumerate() {
                let lower = voxels[index - stride];
                let depth = 0.5 * (lower.positive_depths.w + voxels[index].positive_depths.w);
                // The back is -Z, which the image calls positive, so `march_ray` swaps that axis.
                voxels[index].negative_depths[axis] = lower.negative_depths[axis] + depth;
            }
        }
        for index in interior.rev().filter(|&index| is_interior(index)) {
            for (axis, stride) in strides.into_iter().enumerate() {
                let upper = voxels[index + stride];
                let depth = 0.5 * (upper.positive_depths.w + voxels[index].positive_depths.w);
                voxels[index].positive_depths[axis] = upper.positive_depths[axis] + depth;
            }
        }
    }

    /// Returns the light that arrives through `depths`: a direct part, and a scattered one that reaches further.
    fn compute_light(&self, depths: Vec4) -> Vec3 {
        let approximate_exp = |depths: Vec4| 1.0 / (1.0 + depths * (1.0 + 0.5 * depths));
        let scattered = 1.0 / (1.0 + depths / SCATTERED_REACH);
        approximate_exp(depths).lerp(scattered, self.fluid.shading.scattering).xyz()
    }

    /// Returns the opacity factor at `point`, which is from 0 to 1 across the frame.
    fn compute_edge_fade(&self, point: Vec2) -> f32 {
        let bottom = if self.fluid.grid.ground { 1.0 } else { point.y };
        let distances = [point.x, 1.0 - point.x, bottom, 1.0 - point.y];
        distances.map(|distance| smooth_step(distance / EDGE_FADE_FRACTION)).iter().product()
    }

    fn march_ray(&self, cells: &[Cell], point: Vec2) -> Pixel {
        let Layout { counts, strides } = self.layout;
        let extent = counts.truncate().as_vec2();
        let position = (point * extent + 0.5).clamp(Vec2::ONE, extent - 1e-3);
        let corner = position.floor();
        let fraction = position - corner;
        let first_index = self.layout.get_index(UVec3::from((corner.as_uvec2(), 0)));
        let shading = &self.fluid.shading;
        let mut transmittance = 1.0;
        let mut lights = [Vec3::splat(EMPTY_WEIGHT); 2];
        let mut emission_sum = 0.0;
        let mut velocity_sum = Vec2::ZERO;
        let mut velocity_weight = 0.0;
        for z in (1..=counts.z as usize).rev() {
            let interpolate = |read: &dyn Fn(usize) -> Vec4| {
                let along_x = |index: usize| read(index).lerp(read(index + 1), fraction.x);
                let index = first_index + z * strides[2];
                along_x(index).lerp(along_x(index + strides[1]), fraction.y)
            };
            let cell = Cell {
                velocity: interpolate(&|index| cells[index].velocity),
                gas: interpolate(&|index| cells[index].gas),
            };
            let emission = self.compute_emission(&cell);
            let extinction =
                cell.get_smoke() * shading.smoke_opacity + emission * shading.flame_opacity;
            let mut weight = 0.0;
            if extinction * self.cell_size > 1e-5 {
                weight = transmittance * (1.0 - libm::expf(-extinction * self.cell_size));
                transmittance -= weight;
                let positive = interpolate(&|index| self.voxels[index].positive_depths);
                let negative = interpolate(&|index| self.voxels[index].negative_depths);
                lights[0] += weight * self.compute_light(positive.with_z(negative.z));
                lights[1] += weight * self.compute_light(negative.with_z(positive.z));
                emission_sum += weight * emission;
            }
            let motion_weight = weight + EMPTY_WEIGHT / counts.z as f32;
            velocity_sum += motion_weight * cell.velocity.xy();
            velocity_weight += motion_weight;
            if transmittance < MIN_TRANSMITTANCE {
                break;
            }
        }
        let opacity = 1.0 - transmittance;
        let [positive_light, negative_light] = lights.map(|sum| sum / (opacity + EMPTY_WEIGHT));
        Pixel {
            positive_light,
            negative_light,
            opacity: opacity * self.compute_edge_fade(point),
            emission: emission_sum / (opacity + EMPTY_WEIGHT),
            motion: velocity_sum / (velocity_weight * extent * self.cell_size),
        }
    }
}
