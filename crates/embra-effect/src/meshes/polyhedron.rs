//! Cuts convex, faceted solids out of a cube.

use glam::{Vec2, Vec3};

use super::{MeshCommon, Surface, SurfaceVertex};

/// Keeps the points whose dot product with the unit vector `normal` is at most `distance`.
#[derive(Clone, Copy)]
pub(super) struct Plane {
    pub(super) normal: Vec3,
    pub(super) distance: f32,
}

/// Half the side of the cube that is cut. Every solid is well within it.
const CUBE_EXTENT: f32 = 4.0;

/// Corners closer than this, in a solid of radius 1, are one corner.
const WELD_DISTANCE: f32 = 1e-3;

/// Returns the part of the convex `polygon` that `plane` keeps.
fn clip_polygon(polygon: &[Vec3], plane: &Plane) -> Vec<Vec3> {
    let mut clipped = Vec::new();
    for (&start, &end) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
        let [start_height, end_height] =
            [start, end].map(|point| point.dot(plane.normal) - plane.distance);
        if start_height <= 0.0 {
            clipped.push(start);
        }
        if (start_height <= 0.0) != (end_height <= 0.0) {
            clipped.push(start.lerp(end, start_height / (start_height - end_height)));
        }
    }
    clipped
}

/// Returns the faces of the solid that `planes` enclose. Faces that meet have exactly equal corners.
fn list_faces(planes: impl Iterator<Item = Plane>) -> Vec<Vec<Vec3>> {
    let cube_normals = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
    let planes: Vec<_> =
        planes.chain(cube_normals.map(|normal| Plane { normal, distance: CUBE_EXTENT })).collect();
    let mut corners: Vec<Vec3> = Vec::new();
    let mut weld = |point: Vec3| {
        let existing =
            corners.iter().copied().find(|corner| corner.distance(point) < WELD_DISTANCE);
        corners.extend(existing.is_none().then_some(point));
        existing.unwrap_or(point)
    };
    let create_face = |(index, plane): (usize, &Plane)| {
        let side = plane.normal.any_orthonormal_vector() * 4.0 * CUBE_EXTENT;
        let up = plane.normal.cross(side);
        let square = [side, up, -side, -up].map(|offset| plane.normal * plane.distance + offset);
        let others = planes[..index].iter().chain(&planes[index + 1..]);
        let face = others.fold(square.into(), |face: Vec<_>, other| clip_polygon(&face, other));
        face.into_iter().map(&mut weld).collect()
    };
    planes.iter().enumerate().map(create_face).collect()
}

/// Returns the solid that `planes` enclose, scaled to fill a box of `size` about the origin. Its texture is projected
/// along Z.
pub(super) fn build_polyhedron(
    planes: impl Iterator<Item = Plane>,
    size: Vec3,
    common: &MeshCommon,
) -> Surface {
    let faces = list_faces(planes);
    let min = faces.iter().flatten().copied().fold(Vec3::INFINITY, Vec3::min);
    let max = faces.iter().flatten().copied().fold(Vec3::NEG_INFINITY, Vec3::max);
    let create_vertex = |corner: &Vec3| {
        let fraction = (corner - min) / (max - min);
        let position = (fraction - 0.5) * size;
        let twisted = Vec2::from_angle((common.twist * fraction.y).to_radians())
            .rotate(Vec2::new(position.z, position.x));
        SurfaceVertex {
            position: Vec3::new(twisted.y, position.y, twisted.x),
            uv: Vec2::new(fraction.x, 1.0 - fraction.y),
        }
    };
    let mut surface = Surface { is_flat: true, ..Surface::default() };
    for face in &faces {
        let first = surface.vertices.len() as u32;
        surface.vertices.extend(face.iter().map(create_vertex));
        surface.triangles.extend(
            (2..face.len() as u32).map(|corner| [first, first + corner - 1, first + corner]),
        );
    }
    surface
}
