//! The host's inputs to an effect: a force field, a skinned owner and ray casts.

use std::sync::Arc;

use embra::glam::{Mat4, Vec3};
use embra::{Effects, Error, ForceField, Joint, Owner, RayHit, Skin, SkinVertex};

/// The height of the only surface that rays hit.
const FLOOR_HEIGHT: f32 = 0.5;

/// Adds a force field and an owner at `owner_position`, which has a skin of two bones.
pub(crate) fn populate_world(fx: &mut Effects, owner_position: Vec3) -> Result<Owner, Error> {
    fx.add_force_field(ForceField {
        position: Vec3::Y,
        range: 4.0,
        pull: 3.0,
        swirl: Vec3::Z * 2.0,
        drag: 1.0,
        ..ForceField::default()
    })?;

    let create_vertex = |position: [f32; 3], bone: u16| SkinVertex {
        position: position.into(),
        normal: Vec3::Z,
        bones: [bone; 4],
        weights: [1.0, 0.0, 0.0, 0.0],
    };
    let vertices = [
        create_vertex([-0.5, 0.1, 0.0], 0),
        create_vertex([0.5, 0.1, 0.0], 0),
        create_vertex([0.0, 1.0, 0.0], 1),
    ];
    let joints = [
        Joint { position: Vec3::new(0.9, 0.1, 0.0), parent: None },
        Joint { position: Vec3::new(1.6, 0.6, 0.0), parent: Some(0) },
    ];
    let skin = Arc::new(Skin::new(&vertices, &[[0, 1, 2]], &joints)?);
    let owner = fx.add_owner_at(owner_position);
    fx.set_skin(owner, &skin, &[Mat4::IDENTITY, Mat4::from_rotation_z(0.25)]).result()?;
    Ok(owner)
}

/// Answers the pending ray casts with a horizontal floor at [`FLOOR_HEIGHT`].
pub(crate) fn cast_rays_at_floor(fx: &mut Effects) {
    fx.cast_rays(|rays| {
        for ray in rays {
            let fraction = (ray.from.y - FLOOR_HEIGHT) / (ray.from.y - ray.to.y);
            let hit = RayHit { point: ray.from + (ray.to - ray.from) * fraction, normal: Vec3::Y };
            ray.hit = (0.0..=1.0).contains(&fraction).then_some(hit);
        }
    });
}
