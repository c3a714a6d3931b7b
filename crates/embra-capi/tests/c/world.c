// Tests global state, update groups and ray casts.
#include "support.h"

TEST(time_scale_applies_until_release_all) {
  EmbraHandle handle = play_effect(stream);
  float scale = 0;
  EXPECT_OK(embra_set_time_scale(fx, 0.5F));
  run_frames(2);
  EXPECT_OK(embra_get_time_scale(fx, &scale));
  EXPECT(get_age(handle) == FRAME && scale == 0.5F);
  EXPECT_OK(embra_release_all(fx));
  EXPECT_OK(embra_get_time_scale(fx, &scale));
  EXPECT(has_ended(handle, EMBRA_END_REASON_RELEASED) && scale == 1);
}

TEST(shift_origin_translates_particles) {
  play_effect(puff);
  run_frames(1);
  EXPECT_OK(embra_shift_origin(fx, (EmbraVec3){100, 0, 0}));
  run_frames(1);
  EXPECT(is_at(get_first_sprite().position, -100, 0, 0));
}

// Returns the position of a new particle after 0.5 s.
static EmbraVec3 simulate_drop(void) {
  EmbraHandle handle = play_effect(load_effect("drop.fx.toml"));
  run_frames(32);
  EmbraVec3 position = get_first_sprite().position;
  EXPECT_OK(embra_kill(fx, handle));
  return position;
}

TEST(force_field_accelerates_particles) {
  EmbraForceField settings = {.range = INFINITY, .push = {8, 0, 0}, .layers = 0xffff};
  EmbraField field;
  EXPECT_OK(embra_add_force_field(fx, &settings, &field));
  EXPECT(simulate_drop().x > 0.9F);
  settings.push.x = -8;
  EXPECT_OK(embra_set_force_field(fx, field, &settings));
  EXPECT(simulate_drop().x < -0.9F);
  EXPECT_OK(embra_remove_force_field(fx, field));
  EXPECT(is_near(simulate_drop().x, 0));
}

// Intersects the rays with a floor at the height `*user`.
static void cast_against_floor(void *user, EmbraRay *rays, uint32_t count) {
  const float height = *(const float *)user;
  EXPECT_ERROR(embra_release_all(fx), INVALID, "a callback must not call Embra");
  for (EmbraRay *ray = rays; ray < rays + count; ray++) {
    EXPECT(ray->layers == 6 && !ray->has_hit);
    ray->has_hit = ray->from.y >= height && ray->to.y < height;
    ray->hit_point = (EmbraVec3){ray->from.x, height, ray->from.z};
    ray->hit_normal = (EmbraVec3){0, 1, 0};
  }
}

TEST(particle_rests_on_ray_hits) {
  float height = -1;
  play_effect(load_effect("drop.fx.toml"));
  for (int frame = 0; frame < 96; frame++) {
    run_frames(1);
    EXPECT_OK(embra_cast_rays(fx, &(EmbraRayCaster){.user = &height, .cast = cast_against_floor}));
  }
  EXPECT(fabsf(get_first_sprite().position.y - height) < 0.2F);
  EXPECT_ERROR(embra_cast_rays(fx, &(EmbraRayCaster){0}), INVALID, "`caster.cast` is null");
}

// Intersects the rays with a floor at the height `-mask`.
static void cast_against_floor_of_mask(void *user, EmbraRay *rays, uint32_t count, uint32_t mask) {
  (void)user;
  float height = -(float)mask;
  cast_against_floor(&height, rays, count);
}

TEST(rays_have_the_mask_of_their_instance) {
  EmbraOwner owner = add_owner_at(0, 0, 0);
  EXPECT_OK(embra_set_owner_mask(fx, owner, 3));
  start_play((EmbraPlay){.effect = load_effect("drop.fx.toml"), .owner = owner});
  for (int frame = 0; frame < 128; frame++) {
    run_frames(1);
    EXPECT_OK(embra_cast_rays_by_mask(fx, &(EmbraMaskRayCaster){.cast = cast_against_floor_of_mask}));
  }
  EXPECT(fabsf(get_first_sprite().position.y + 3) < 0.2F);
  EXPECT_ERROR(embra_cast_rays_by_mask(fx, &(EmbraMaskRayCaster){0}), INVALID, "`caster.cast` is null");
}

TEST(update_groups_are_stepped_in_order) {
  EXPECT_OK(embra_add_group(fx, "late", 1));
  EmbraHandle early = play_effect(stream);
  EmbraHandle late = start_play((EmbraPlay){.effect = stream, .group = "late"});
  EmbraHandle moved = play_effect(stream);
  EXPECT_OK(embra_set_group(fx, moved, "late"));
  EXPECT_ERROR(embra_set_group(fx, moved, "ltae"), INVALID, "ltae");
  EXPECT_ERROR(embra_finish_update(fx, NULL, 0), INVALID, "no update is in progress");
  EXPECT_OK(embra_begin_update(fx, FRAME));
  EXPECT_OK(embra_update_group(fx, "default", &WIDE_VIEW, 1));
  EXPECT(get_age(early) == FRAME && get_age(late) == 0 && get_age(moved) == 0);
  EXPECT_OK(embra_finish_update(fx, &WIDE_VIEW, 1));
  EXPECT(get_age(early) == FRAME && get_age(late) == FRAME && get_age(moved) == FRAME);
}
