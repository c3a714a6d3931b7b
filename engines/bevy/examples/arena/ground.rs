//! The ground, and the surface at each point of it.

use bevy::prelude::*;

/// A disk of another surface on the stone floor.
struct Patch {
    surface: &'static str,
    center: Vec3,
    radius: f32,
    color: Color,
    roughness: f32,
}

const PATCHES: [Patch; 3] = [
    Patch {
        surface: "water",
        center: Vec3::new(5.0, 0.0, 3.0),
        radius: 3.0,
        color: Color::srgb(0.1, 0.36, 0.44),
        roughness: 0.3,
    },
    Patch {
        surface: "sand",
        center: Vec3::new(-4.8, 0.0, 3.6),
        radius: 3.0,
        color: Color::srgb(0.52, 0.42, 0.26),
        roughness: 1.0,
    },
    Patch {
        surface: "ice",
        center: Vec3::new(3.8, 0.0, -4.0),
        radius: 3.0,
        color: Color::srgb(0.45, 0.55, 0.62),
        roughness: 0.45,
    },
];

/// Returns the name of the surface at `position`, by which cues select their variants.
pub(crate) fn get_surface(position: Vec3) -> &'static str {
    let patch = PATCHES.iter().find(|patch| patch.center.distance(position) < patch.radius);
    patch.map_or("stone", |patch| patch.surface)
}

pub(crate) fn spawn_patches(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    for patch in PATCHES {
        let material =
            StandardMaterial { perceptual_roughness: patch.roughness, ..patch.color.into() };
        commands.spawn((
            Mesh3d(meshes.add(Cylinder::new(patch.radius, 0.008).mesh().resolution(64))),
            MeshMaterial3d(materials.add(material)),
            Transform::from_translation(patch.center),
        ));
    }
}
