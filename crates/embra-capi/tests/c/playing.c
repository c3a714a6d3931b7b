// Tests the fields of a play, and the playback rules.
#include "support.h"

TEST(play_at_and_emit_start_one_instance_per_pose) {
  EmbraPose poses[] = {embra_pose_at(1, 2, 3), embra_pose_at(4, 5, 6)};
  EmbraHandle handles[2];
  EXPECT_OK(embra_play_at(fx, puff, poses, 2, handles));
  EXPECT_OK(embra_emit(fx, puff, poses, 2));
  run_frames(1);
  EXPECT(get_stats().particles == 40 && is_at(get_pose(handles[1]).position, 4, 5, 6));
  EXPECT_OK(embra_update(fx, 2, NULL, 0));
  EXPECT(get_stats().instances == 0 && count_events(EMBRA_EVENT_KIND_ENDED, NULL) == 2);
}

TEST(play_applies_timing_fields) {
  EmbraHandle delayed = start_play((EmbraPlay){.effect = stream, .delay = 1});
  EmbraHandle warm = start_play((EmbraPlay){.effect = stream, .warm_up = 2});
  EmbraHandle late = start_play((EmbraPlay){.effect = stream, .start_at = 3});
  run_frames(1);
  EXPECT(get_status(delayed).state == EMBRA_INSTANCE_STATE_DELAYED && get_status(delayed).delay == 1 - FRAME);
  EXPECT(get_status(warm).particle_count >= 63 && get_age(warm) == FRAME && get_age(late) == 3 + FRAME);
}

static uint64_t hash_seeded_play(uint32_t seed) {
  EXPECT_OK(embra_release_all(fx));
  start_play((EmbraPlay){.effect = puff, .seed = seed, .has_seed = true});
  run_frames(1);
  return get_hash();
}

TEST(seed_determines_particles) {
  uint64_t hash = hash_seeded_play(1);
  EXPECT(hash_seeded_play(2) != hash && hash_seeded_play(1) == hash);
}

TEST(play_applies_properties_and_tags) {
  EmbraPropertyValue properties[] = {{.name = "power", .value = {3}, .width = 1},
                                     {.property = EMBRA_PROPERTY_POSITION, .value = {1, 2, 3}, .width = 3}};
  EmbraPlay play = {.effect = marker,
                    .properties = properties,
                    .property_count = 2,
                    .tags = (const char *[]){"a", "b"},
                    .tag_count = 2};
  EmbraHandle handle = start_play(play);
  run_frames(1);
  EXPECT(get_first_sprite().size == 3 && is_at(get_first_sprite().position, 1, 2, 3));
  EXPECT_OK(embra_kill_tagged(fx, "b"));
  EXPECT(has_ended(handle, EMBRA_END_REASON_KILLED));
  properties[0].name = "pwoer";
  EXPECT_ERROR(embra_play(fx, &play, 1, NULL), INVALID, "pwoer");
  properties[0].width = 5;
  EXPECT_ERROR(embra_play(fx, &play, 1, NULL), INVALID, "`width`");
  EXPECT(get_stats().instances == 0);
}

TEST(play_by_path_loads_the_effect) {
  EmbraHandle handle = start_play((EmbraPlay){.path = "rocket.fx.toml"});
  EXPECT(get_status(handle).state == EMBRA_INSTANCE_STATE_LOADING);
  run_frames(1);
  EXPECT(get_status(handle).particle_count == 1);
}

TEST(beam_stretches_to_point_or_owner) {
  EmbraHandle fixed = start_play((EmbraPlay){.effect = marker, .to_point = &(EmbraVec3){3, 0, 0}});
  EmbraHandle bound = start_play((EmbraPlay){.effect = marker, .to_owner = add_owner_at(0, 0, 7)});
  run_frames(1);
  EXPECT(is_near(get_pose(fixed).scale.y, 3) && is_near(get_pose(bound).scale.y, 7));
  EXPECT_OK(embra_aim(fx, fixed, (EmbraVec3){0, 5, 0}));
  run_frames(1);
  EXPECT(is_near(get_pose(fixed).scale.y, 5));
}

TEST(max_distance_applies_without_a_scope) {
  EmbraOwner caster = add_owner_at(0, 0, 0);
  EmbraRules rules = get_default_rules();
  rules.max_distance = 5;
  rules.fade_out = FRAME;
  EXPECT_ERROR(embra_play(fx, &(EmbraPlay){.effect = stream, .rules = &rules}, 1, NULL), INVALID,
               "`EmbraPlay.caster`");
  EmbraHandle limited = start_play((EmbraPlay){.effect = stream, .rules = &rules, .caster = caster});
  EmbraHandle unlimited = start_play((EmbraPlay){.effect = stream, .caster = caster});
  EmbraPose pose = embra_pose_at(4, 0, 0);
  EXPECT_OK(embra_teleport_owner(fx, caster, &pose));
  run_frames(4);
  EXPECT(embra_is_alive(fx, limited));
  pose.position.x = 6;
  EXPECT_OK(embra_teleport_owner(fx, caster, &pose));
  run_frames(4);
  EXPECT(has_ended(limited, EMBRA_END_REASON_OUT_OF_RANGE));
  EXPECT(get_status(unlimited).state == EMBRA_INSTANCE_STATE_PLAYING);
}

TEST(rules_round_trip_and_apply) {
  EmbraHandle handle = play_effect(stream);
  EmbraRules rules;
  EXPECT_OK(embra_get_rules(fx, handle, &rules));
  EXPECT(isinf(rules.time_limit) && isinf(rules.max_wait) && rules.cull == EMBRA_CULL_OF_EFFECT);
  rules.time_limit = 0.25F;
  rules.fade_out = FRAME;
  rules.max_wait = 2;
  rules.priority = EMBRA_PRIORITY_HIGH;
  rules.cull = EMBRA_CULL_PAUSE;
  rules.when_scope_ends = EMBRA_SCOPE_POLICY_CONTINUE;
  EXPECT_OK(embra_set_rules(fx, handle, &rules));
  EmbraRules stored;
  EXPECT_OK(embra_get_rules(fx, handle, &stored));
  EXPECT(stored.max_wait == 2 && stored.priority == rules.priority && stored.cull == rules.cull);
  EXPECT(stored.when_scope_ends == rules.when_scope_ends);
  run_frames(20);
  EXPECT(has_ended(handle, EMBRA_END_REASON_TIME_UP));
}

TEST(invalid_arguments_are_rejected) {
  EmbraEffect effect;
  EmbraRules rules = get_default_rules();
  EXPECT_ERROR(embra_load(fx, NULL, &effect), INVALID, "`path` is null");
  EXPECT_ERROR(embra_load(fx, "builtin:fire", NULL), INVALID, "`effect` is null");
  EXPECT_ERROR(embra_load(fx, "\xff", &effect), INVALID, "UTF-8");
  EXPECT_ERROR(embra_load(fx, "没有.fx.toml", &effect), FILE, "没有.fx.toml");
  EXPECT_ERROR(embra_load(fx, "../a.fx.toml", &effect), INVALID, "leads out");
  EXPECT_ERROR(embra_update(fx, NAN, NULL, 0), INVALID, "NaN");
  EXPECT_ERROR(embra_update(fx, FRAME, NULL, 1), INVALID, "`cameras` is null");
  EXPECT_ERROR(embra_stop(fx, (EmbraHandle){0}), STALE, "instance");
  EXPECT_ERROR(embra_stop((EmbraManager){0}, (EmbraHandle){0}), STALE, "manager");
  EXPECT_ERROR(embra_material(fx, (EmbraMaterialId){99999}, &(EmbraMaterial){0}), STALE, "material");
  rules.facing = 77;
  EXPECT_ERROR(embra_play(fx, &(EmbraPlay){.effect = puff, .rules = &rules}, 1, NULL), INVALID,
               "out of range");

  // The remaining elements of an array are processed after a rejected element.
  EmbraPose poses[2] = {embra_pose_at(NAN, 0, 0), embra_pose_at(0, 0, 0)};
  EmbraHandle handles[2];
  EXPECT_ERROR(embra_play_at(fx, puff, poses, 2, handles), INVALID, "pose");
  EXPECT(handles[0].bits == 0);
  EXPECT_ERROR(embra_set(fx, &handles[1], 1, 99, NULL, &(float){1}, 1), INVALID, "`property`");
  EXPECT_ERROR(embra_set(fx, &handles[1], 1, EMBRA_PROPERTY_RATE, NULL, &(float){1}, 0), INVALID, "`width`");
  EXPECT_OK(embra_kill(fx, handles[1]));
  run_frames(1);
  const EmbraEvent *events = NULL;
  uint32_t count = 0;
  uint32_t match_count = 0;
  EXPECT_OK(embra_events(fx, &events, &count));
  for (const EmbraEvent *event = events; event < events + count; event++) {
    match_count += event->kind == EMBRA_EVENT_KIND_ERROR && strstr(event->text, "没有");
    match_count += event->handle.bits == handles[1].bits && event->reason == EMBRA_END_REASON_KILLED;
  }
  EXPECT(match_count == 2);
}
