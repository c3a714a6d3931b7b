// Tests the commands and queries of one instance, and those of a tag.
#include "support.h"

TEST(stop_fade_and_kill_end_at_different_times) {
  EmbraHandle stopped = play_effect(stream);
  EmbraHandle faded = play_effect(stream);
  EmbraHandle killed = play_effect(stream);
  run_frames(4);
  EXPECT_OK(embra_stop(fx, stopped));
  EXPECT_OK(embra_fade_out(fx, faded, 0.25F));
  EXPECT_OK(embra_kill(fx, killed));
  EXPECT(has_ended(killed, EMBRA_END_REASON_KILLED) && !embra_is_alive(fx, killed) &&
         embra_is_alive(fx, faded));
  run_frames(20);
  EXPECT(has_ended(faded, EMBRA_END_REASON_STOPPED) && embra_is_alive(fx, stopped));
  run_frames(64);
  EXPECT(has_ended(stopped, EMBRA_END_REASON_STOPPED));
}

TEST(manual_instance_is_activated_restarted_and_released) {
  EmbraRules rules = get_default_rules();
  rules.release = EMBRA_RELEASE_MANUAL;
  EmbraHandle handle = start_play((EmbraPlay){.effect = puff, .rules = &rules, .is_inactive = true});
  run_frames(1);
  EXPECT(embra_is_alive(fx, handle) && get_status(handle).state == EMBRA_INSTANCE_STATE_INACTIVE);
  EXPECT_OK(embra_get(fx, handle, EMBRA_PROPERTY_RATE, NULL, &(float){0}, 1));
  EXPECT_ERROR(embra_get_pose(fx, handle, &(EmbraPose){0}), INVALID, "not running");
  EXPECT_OK(embra_activate(fx, handle));
  run_frames(1);
  EXPECT(get_status(handle).particle_count == 10);
  EXPECT_OK(embra_update(fx, 2, NULL, 0));
  EXPECT(get_status(handle).state == EMBRA_INSTANCE_STATE_IDLE &&
         count_events(EMBRA_EVENT_KIND_IDLE, NULL) == 1);
  EXPECT_OK(embra_restart(fx, handle));
  run_frames(1);
  EXPECT(get_age(handle) == FRAME && get_status(handle).particle_count == 10);
  EXPECT_OK(embra_release(fx, handle));
  EXPECT_ERROR(embra_get_pose(fx, handle, &(EmbraPose){0}), STALE, "instance");
}

TEST(pause_and_seek_control_age) {
  EmbraHandle handle = play_effect(stream);
  run_frames(1);
  EXPECT_OK(embra_pause(fx, handle));
  run_frames(4);
  EXPECT(get_age(handle) == FRAME && get_status(handle).state == EMBRA_INSTANCE_STATE_PAUSED);
  EXPECT_OK(embra_resume(fx, handle));
  run_frames(1);
  EXPECT(get_age(handle) == 2 * FRAME);
  EXPECT_OK(embra_seek(fx, handle, 5));
  run_frames(1);
  EXPECT(get_age(handle) == 5 + FRAME && get_status(handle).particle_count >= 63);
}

TEST(hidden_instance_is_not_drawn) {
  EmbraHandle handle = play_effect(puff);
  const char *text = NULL;
  EXPECT_OK(embra_hide(fx, handle));
  run_frames(1);
  EXPECT_OK(embra_explain(fx, handle, &text));
  EXPECT(count_sprites(1) == 0 && strstr(text, "hidden"));
  EXPECT_OK(embra_show(fx, handle));
  run_frames(1);
  EXPECT(count_sprites(1) == 10);
}

// Returns the number of drawn particles whose X is strictly between `min_x` and `max_x`.
static uint32_t count_sprites_between(float min_x, float max_x) {
  EmbraFrame frame;
  uint32_t count = 0;
  EXPECT_OK(embra_prepare_view(fx, &WIDE_VIEW, &frame));
  for (uint32_t index = 0; index < frame.draws[0].records; index++) {
    float x = frame.draws[0].sprites[index].position.x;
    count += x > min_x + 0.1F && x < max_x - 0.1F;
  }
  return count;
}

TEST(move_spawns_along_the_path_and_teleport_does_not) {
  EmbraHandle handle = play_effect(stream);
  run_frames(1);
  EmbraPose pose = embra_pose_at(8, 0, 0);
  EXPECT_OK(embra_move(fx, &handle, &pose, 1));
  EXPECT_OK(embra_update(fx, 8 * FRAME, NULL, 0));
  EXPECT(count_sprites_between(0, 8) >= 7);
  pose.position.x = 16;
  EXPECT_OK(embra_teleport(fx, handle, &pose));
  EXPECT_OK(embra_update(fx, 8 * FRAME, NULL, 0));
  EXPECT(count_sprites_between(8, 16) == 0 && count_sprites_between(15, 17) >= 7);

  EmbraBounds bounds;
  EXPECT_OK(embra_get_bounds(fx, handle, &bounds));
  EXPECT(bounds.min.x < 0 && bounds.max.x > 16 && bounds.max.y < 16);
}

TEST(properties_are_set_tweened_and_read) {
  EmbraHandle handles[] = {play_effect(marker), play_effect(marker)};
  float value[4];
  EXPECT_OK(embra_set(fx, handles, 2, EMBRA_PROPERTY_PARAM, "power", (float[]){2, 4}, 1));
  EXPECT_OK(embra_tween(fx, handles[0], EMBRA_PROPERTY_PARAM, "power", &(float){6}, 1, 1));
  run_frames(32);
  EXPECT(is_near(get_first_sprite().size, 4));
  EXPECT_OK(embra_get(fx, handles[1], EMBRA_PROPERTY_PARAM, "power", value, 1));
  EXPECT(value[0] == 4);
  EXPECT_ERROR(embra_get(fx, handles[1], EMBRA_PROPERTY_TINT, NULL, value, 1), INVALID, "exactly 4");
  EXPECT_OK(embra_set(fx, handles, 1, EMBRA_PROPERTY_TIME_LIMIT, NULL, &(float){7}, 1));
  EXPECT_OK(embra_set(fx, handles, 1, EMBRA_PROPERTY_MAX_DISTANCE, NULL, &(float){8}, 1));
  EXPECT_OK(embra_set(fx, handles, 1, EMBRA_PROPERTY_FADE_OUT, NULL, &(float){9}, 1));
  EmbraRules rules;
  EXPECT_OK(embra_get_rules(fx, handles[0], &rules));
  EXPECT(rules.time_limit == 7 && rules.max_distance == 8 && rules.fade_out == 9);
}

TEST(fire_triggers_sub_emitter_and_death_raises_event) {
  EmbraPose pose = embra_pose_at(1, 2, 3);
  EmbraHandle handle = start_play((EmbraPlay){.effect = load_effect("rocket.fx.toml"), .pose = &pose});
  run_frames(1);
  EXPECT_OK(embra_fire(fx, handle, "stars"));
  run_frames(1);
  EXPECT(get_stats().particles == 6);
  EmbraEvent event;
  EXPECT_OK(embra_update(fx, 0.5F, NULL, 0));
  EXPECT(count_events(EMBRA_EVENT_KIND_PARTICLE, &event) == 1 && strcmp(event.text, "bang") == 0);
  EXPECT(event.particle_kind == EMBRA_PARTICLE_EVENT_KIND_DEATH && is_at(event.position, 1, 2, 3));
}

TEST(tag_commands_end_only_tagged_instances) {
  EmbraHandle stopped = play_effect(stream);
  EmbraHandle faded = play_effect(stream);
  EmbraHandle untagged = play_effect(stream);
  EXPECT_OK(embra_set_tag(fx, stopped, "a", true));
  EXPECT_OK(embra_set_tag(fx, faded, "b", true));
  EXPECT_OK(embra_set_tag(fx, untagged, "a", true));
  EXPECT_OK(embra_set_tag(fx, untagged, "a", false));
  run_frames(4);
  EXPECT_OK(embra_stop_tagged(fx, "a"));
  EXPECT_OK(embra_fade_out_tagged(fx, "b", 0.25F));
  run_frames(20);
  EXPECT(!embra_is_alive(fx, faded) && embra_is_alive(fx, stopped));
  run_frames(64);
  EXPECT(!embra_is_alive(fx, stopped) && embra_is_alive(fx, untagged));
}

TEST(tag_state_applies_to_later_instances) {
  const EmbraPlay play = {.effect = marker, .tags = (const char *[]){"a"}, .tag_count = 1};
  EXPECT_OK(embra_set_tagged_time_scale(fx, "a", 2));
  EXPECT_OK(embra_dim_tagged(fx, "a", 0.5F));
  EmbraHandle handle = start_play(play);
  run_frames(1);
  EXPECT(get_age(handle) == 2 * FRAME && get_first_sprite().color[3] == HALF_FLOAT_0_5);
  EXPECT_OK(embra_pause_tagged(fx, "a", true));
  EXPECT_OK(embra_hide_tagged(fx, "a", true));
  run_frames(1);
  EXPECT(get_age(handle) == 2 * FRAME && get_status(handle).state == EMBRA_INSTANCE_STATE_HIDDEN_TAG);
  EXPECT_OK(embra_pause_tagged(fx, "a", false));
  EXPECT_OK(embra_hide_tagged(fx, "a", false));
  EXPECT_OK(embra_set_tagged_budget(fx, "a", (EmbraBudget){.instances = 1}));
  start_play(play);
  run_frames(1);
  EXPECT(count_sprites(1) == 1 && get_stats().dropped_instances == 1);
}
