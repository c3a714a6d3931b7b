use std::collections::HashSet;

use embra_kernel::{Float, Vec3};

use super::{Shape, ShapeSample, alias_table, with_upward_direction};
use crate::files::Triangle;
use crate::{Particle, choice, settings};

choice! {
    /// The elements of a [`Mesh`] that emit.
    pub enum MeshPart {
        /// The triangles, weighted by area.
        Surface as "surface",
        /// The edges, weighted by length.
        Edges as "edges",
        /// The vertices.
        Vertices as "vertices",
    }
}

settings! {
    /// A model in its rest pose. Particles move along the model's normals.
    pub struct Mesh as "mesh" {
        /// The path of a glTF, FBX or OBJ file, relative to the effect file. If empty, particles
        /// spawn at the origin.
        file: String = "";
        /// The elements of the model that particles spawn on.
        from: MeshPart = MeshPart::Surface;
    }
}

/// The table fields of one corner of a triangle: a position and a normal.
const CORNER_FIELDS: usize = 6;

impl Mesh {
    /// Lists each emitting element with its weight. Edges and vertices are degenerate triangles.
    fn list_elements(&self, triangles: Vec<Triangle>) -> Vec<(f32, Triangle)> {
        // Adjacent triangles share edges and vertices, which must be counted once.
        let mut seen = HashSet::new();
        let mut is_new = |endpoints: [glam::Vec3; 2]| {
            let mut endpoints = endpoints.map(|end| (end + 0.0).to_array().map(f32::to_bits));
            endpoints.sort_unstable();
            seen.insert(endpoints)
        };
        let all_edges = triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
        match self.from {
            MeshPart::Surface => {
                let area = |[a, b, c]: &Triangle| {
                    (b[0] - a[0]).as_dvec3().cross((c[0] - a[0]).as_dvec3()).length()
                };
                triangles.iter().map(|triangle| (area(triangle) as f32, *triangle)).collect()
            }
            MeshPart::Edges => {
                let edges = all_edges.filter(|[a, b]| is_new([a[0], b[0]]));
                edges.map(|[a, b]| (a[0].distance(b[0]), [a, b, a])).collect()
            }
            MeshPart::Vertices => {
                all_edges.filter(|[a, _]| is_new([a[0]; 2])).map(|[a, _]| (1.0, [a; 3])).collect()
            }
        }
    }
}

impl Shape for Mesh {
    fn sample<'t>(&self, p: &Particle<'t>, fraction: Float<'t>) -> ShapeSample<'t> {
        let create_record = |triangle: Triangle| {
            let mut record = [0.0; alias_table::HEADER_FIELDS + 3 * CORNER_FIELDS];
            let vectors = triangle
                .as_flattened()
                .iter()
                .zip(record[alias_table::HEADER_FIELDS..].chunks_mut(3));
            vectors.for_each(|(vector, fields)| vector.write_to_slice(fields));
            record
        };
        let table = p.asset(&self.file, |files| {
            files.get_or_build(&self.file, self.from.as_str(), || {
                let elements = self.list_elements(files.read_triangles(&self.file)?);
                alias_table::build(
                    elements
                        .into_iter()
                        .map(|(weight, triangle)| (weight, create_record(triangle)))
                        .collect(),
                )
            })
        });
        let Some(table) = table else { return with_upward_direction(p.tracer().vector([0.0; 3])) };
        let field = alias_table::sample(p, &table, fraction);
        let u = p.random("u", 0.0, 1.0);
        let v = p.random("v", 0.0, 1.0);
        let (edge_weight, edge_fraction) =
            if self.from == MeshPart::Surface { (u.sqrt(), v) } else { (u, v * 0.0) };
        let [position, normal] = [0, 3].map(|first| {
            let [a, b, c] = [0, CORNER_FIELDS, 2 * CORNER_FIELDS]
                .map(|corner| Vec3::from([0, 1, 2].map(|axis| field(corner + first + axis))));
            a.lerp(b.lerp(c, edge_fraction), edge_weight)
        });
        ShapeSample { position, direction: p.direction(normal) }
    }
}
