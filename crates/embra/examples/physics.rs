//! Gravel collides with stairs, using ray casts from parry, the collision library of rapier.
//!
//! Run it with `cargo run --example physics`.

use embra::glam::Vec3;
use embra::{Effect, Effects, Error, Memory, Ray, RayHit};
use parry3d::math::Pose;
use parry3d::query::RayCast;
use parry3d::shape::{Compound, SharedShape};

const GRAVEL: &str = r#"
version = 1

[[emitter]]
bursts = [{ count = 500 }]
lifetime = 10
orientation = [0, 0, -70]
shape = { type = "cone", angle = 20 }
speed = { min = 0.5, max = 6 }
module = ["gravity", { type = "collision", bounce = 0.4, friction = 0.8, solids = ["physics"] }]
"#;

/// Each step is 1 m deep and 0.5 m below the previous step. The last step is the ground.
const STEP_COUNT: usize = 4;

fn create_stairs() -> Compound {
    let create_step = |index: usize| {
        let end = if index + 1 < STEP_COUNT { index as f32 + 1.0 } else { 50.0 };
        let top = index as f32 * -0.5;
        (Pose::translation(end - 50.0, top - 5.0, 0.0), SharedShape::cuboid(50.0, 5.0, 50.0))
    };
    Compound::new((0..STEP_COUNT).map(create_step).collect())
}

fn cast_ray(world: &Compound, ray: &Ray) -> Option<RayHit> {
    let query = parry3d::query::Ray::new(ray.from, ray.to - ray.from);
    let hit = world.cast_local_ray_and_get_normal(&query, 1.0, false)?;
    Some(RayHit { point: query.point_at(hit.time_of_impact), normal: hit.normal })
}

/// Returns the positions of the stones after five seconds.
fn simulate_gravel() -> Result<Vec<Vec3>, Error> {
    let mut fx = Effects::with_source(Memory::new());
    let world = create_stairs();
    let gravel = fx.add("gravel", Effect::parse(GRAVEL)?)?;
    fx.play(gravel).at([0.0, 1.0, 0.0]).start();
    for _ in 0..300 {
        fx.update(1.0 / 60.0, &[]);
        fx.cast_rays(|rays| rays.iter_mut().for_each(|ray| ray.hit = cast_ray(&world, ray)));
    }
    Ok(fx.batches().flat_map(|batch| batch.sprites).map(|sprite| sprite.position.into()).collect())
}

fn get_step_index(stone: Vec3) -> usize {
    (stone.x as usize).min(STEP_COUNT - 1)
}

fn main() -> Result<(), Error> {
    let stones = simulate_gravel()?;
    for step in 0..STEP_COUNT {
        println!(
            "{} stones lie on step {step}",
            stones.iter().filter(|&&stone| get_step_index(stone) == step).count()
        );
    }
    Ok(())
}

#[test]
fn all_stones_rest_on_steps() {
    let stones = simulate_gravel().unwrap();
    assert!((0..STEP_COUNT).all(|step| stones.iter().any(|&stone| get_step_index(stone) == step)));
    assert_eq!(stones.len(), 500);
    for stone in stones {
        assert!((stone.y + 0.5 * get_step_index(stone) as f32).abs() < 0.01, "{stone}");
    }
}
