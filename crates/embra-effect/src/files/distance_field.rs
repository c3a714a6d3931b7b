//! Converts a model to a signed distance field.

use glam::{IVec3, Vec2, Vec3, Vec3Swizzles, ivec3};

use super::{Grid, Triangle};
use crate::Diagnostic;

/// The number of padding cells around the model, so that the grid's boundary is outside the model.
const PADDING_CELLS: f32 = 2.0;

struct Lattice {
    origin: Vec3,
    spacing: f32,
    counts: IVec3,
}

/// The nearest triangle found so far for a lattice point.
#[derive(Clone, Copy)]
struct Nearest {
    distance_squared: f32,
    triangle: usize,
}

impl Lattice {
    fn index(&self, coordinates: IVec3) -> usize {
        (coordinates.x + self.counts.x * (coordinates.y + self.counts.y * coordinates.z)) as usize
    }

    fn get_position(&self, coordinates: IVec3) -> Vec3 {
        self.origin + coordinates.as_vec3() * self.spacing
    }

    /// The minimum and maximum lattice coordinates of the cells that overlap the bounding box of
    /// `triangle`.
    fn find_bounds(&self, triangle: [Vec3; 3]) -> [IVec3; 2] {
        let [a, b, c] = triangle;
        let cell = |position: Vec3| ((position - self.origin) / self.spacing).as_ivec3();
        [cell(a.min(b).min(c)), cell(a.max(b).max(c)) + 1]
            .map(|coordinates| coordinates.min(self.counts - 1))
    }
}

fn iter_points(bounds: [IVec3; 2]) -> impl DoubleEndedIterator<Item = IVec3> {
    let [min, max] = bounds;
    let plane =
        move |z| (min.y..=max.y).flat_map(move |y| (min.x..=max.x).map(move |x| ivec3(x, y, z)));
    (min.z..=max.z).flat_map(plane)
}

fn distance_squared(point: Vec3, triangle: [Vec3; 3]) -> f32 {
    let [a, b, c] = triangle;
    let normal = (b - a).cross(c - a);
    let edges = [[a, b], [b, c], [c, a]];
    if edges.iter().all(|&[from, to]| (to - from).cross(point - from).dot(normal) > 0.0) {
        return (point - a).dot(normal).powi(2) / normal.length_squared();
    }
    let distance_to_edge = |[from, to]: [Vec3; 2]| {
        let fraction = (point - from).dot(to - from) / from.distance_squared(to).max(1e-30);
        point.distance_squared(from + (to - from) * fraction.clamp(0.0, 1.0))
    };
    edges.map(distance_to_edge).into_iter().fold(f32::MAX, f32::min)
}

/// Builds the signed distance field of `model`, with `resolution` cells along the longest axis.
pub(crate) fn build_distance_field(
    model: &[Triangle],
    resolution: usize,
) -> Result<Grid, Diagnostic> {
    let triangles: Vec<_> =
        model.iter().map(|corners| corners.map(|[position, _]| position)).collect();
    let corners = || triangles.as_flattened().iter().copied();
    let min = corners().fold(Vec3::MAX, Vec3::min);
    let max = corners().fold(Vec3::MIN, Vec3::max);
    let spacing = (max - min).max_element() / resolution as f32;
    if triangles.is_empty() || spacing < 1e-9 {
        let diagnostic = Diagnostic::new("the model has nothing to collide with");
        return Err(diagnostic.help("check what was exported"));
    }
    let counts = ((max - min) / spacing + 2.0 * PADDING_CELLS).ceil().as_ivec3() + 1;
    let lattice = Lattice { origin: min - PADDING_CELLS * spacing, spacing, counts };
    let lattice_bounds = [IVec3::ZERO, counts - 1];
    let [first_point, last_point] = lattice_bounds;

    // Each point near a triangle finds its nearest triangle, and sweeps propagate the result to
    // neighbors.
    let mut nearest = vec![
        Nearest { distance_squared: f32::MAX, triangle: 0 };
        counts.element_product() as usize
    ];
    let update_nearest = |nearest: &mut [Nearest], coordinates: IVec3, triangle: usize| {
        let current = &mut nearest[lattice.index(coordinates)];
        let distance_squared =
            distance_squared(lattice.get_position(coordinates), triangles[triangle]);
        if distance_squared < current.distance_squared {
            *current = Nearest { distance_squared, triangle };
        }
    };
    let count_points = |&triangle| {
        let [min, max] = lattice.find_bounds(triangle);
        (max - min + 1).element_product() as usize
    };
    if triangles.iter().map(count_points).sum::<usize>() > 64 * crate::limits::GRID_POINTS {
        let diagnostic =
            Diagnostic::new("this model has too many large triangles for that resolution");
        return Err(diagnostic.help("lower `resolution`, or simplify the model"));
    }
    for (index, &triangle) in triangles.iter().enumerate() {
        iter_points(lattice.find_bounds(triangle))
            .for_each(|coordinates| update_nearest(&mut nearest, coordinates, index));
    }
    for direction in [1, -1, 1, -1] {
        for coordinates in iter_points(lattice_bounds)
            .map(|coordinates| if direction > 0 { coordinates } else { last_point - coordinates })
        {
            for from in IVec3::AXES
                .map(|axis| (coordinates - axis * direction).clamp(first_point, last_point))
            {
                let [neighbor, current] =
                    [from, coordinates].map(|coordinates| nearest[lattice.index(coordinates)]);
                let is_new =
                    neighbor.triangle != current.triangle || current.distance_squared == f32::MAX;
                if neighbor.distance_squared < f32::MAX && is_new {
                    update_nearest(&mut nearest, coordinates, neighbor.triangle);
                }
            }
        }
    }

    let records = nearest.iter().zip(compute_windings(&lattice, &triangles));
    let records: Vec<_> = records
        .map(|(nearest, winding)| {
            [if winding == 0 { 1.0 } else { -1.0 } * nearest.distance_squared.sqrt()]
        })
        .collect();
    let counts = counts.to_array().map(|count| count as usize);
    Ok(Grid::new(
        &records,
        counts,
        lattice_bounds.map(|coordinates| lattice.get_position(coordinates)),
    ))
}

/// The winding number of each lattice point: the upward faces above the point minus the downward
/// faces. The number is zero outside a closed model, even one with overlapping parts, and above
/// open terrain.
fn compute_windings(lattice: &Lattice, triangles: &[[Vec3; 3]]) -> Vec<i32> {
    // The ray is offset from the lattice, whose lines often coincide with a model's edges.
    let ray_offset = Vec2::new(1.37e-3, 0.71e-3) * lattice.spacing;
    let mut windings = vec![0; lattice.counts.element_product() as usize];
    for &[a, b, c] in triangles {
        for coordinates in
            iter_points(lattice.find_bounds([a, b, c]).map(|corner| corner.with_y(0)))
        {
            let point = lattice.get_position(coordinates).xz() + ray_offset;
            let areas =
                [[b, c], [c, a], [a, b]].map(|[u, v]| (u.xz() - point).perp_dot(v.xz() - point));
            let areas = Vec3::from(areas);
            if areas.min_element() > 0.0 || areas.max_element() < 0.0 {
                let height = areas.dot(Vec3::new(a.y, b.y, c.y)) / areas.element_sum();
                let cell_below = ((height - lattice.origin.y) / lattice.spacing) as i32;
                windings[lattice.index(coordinates.with_y(cell_below))] += areas.x.signum() as i32;
            }
        }
    }
    for coordinates in iter_points([IVec3::ZERO, lattice.counts - ivec3(1, 2, 1)]).rev() {
        windings[lattice.index(coordinates)] += windings[lattice.index(coordinates + IVec3::Y)];
    }
    windings
}
