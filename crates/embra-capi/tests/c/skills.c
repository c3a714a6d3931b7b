// Tests scopes, skills and cues.
#include "support.h"

TEST(scope_ends_its_instances) {
  EmbraScope scope;
  EXPECT_OK(embra_begin_scope(fx, &scope));
  EmbraHandle handle = start_play((EmbraPlay){.effect = stream, .scope = scope});
  EXPECT(embra_is_scope_open(fx, scope) && get_last_instance(scope, 1).bits == handle.bits);
  EXPECT_OK(embra_end_scope(fx, scope));
  run_frames(70);
  EXPECT(!embra_is_scope_open(fx, scope) && has_ended(handle, EMBRA_END_REASON_SCOPE_ENDED));
}

TEST(skill_plays_each_phase) {
  EXPECT_OK(embra_load_cues(fx, "basic.cues.toml"));
  EmbraCast cast = {.caster = add_owner_at(1, 0, 0), .aim = {5, 0, 0}, .has_aim = true};
  EmbraScope scope = start_cast("strike", cast);
  run_frames(1);
  EXPECT(is_at(get_pose(get_last_instance(scope, 1)).position, 1, 0, 0));
  EXPECT_OK(embra_execute(fx, scope));
  run_frames(1);
  EXPECT(is_at(get_pose(get_last_instance(scope, 2)).position, 5, 0, 0));
  EXPECT_OK(embra_retarget(fx, scope, &(EmbraCast){.target = add_owner_at(9, 0, 0)}));
  EXPECT_OK(embra_execute(fx, scope));
  run_frames(1);
  EXPECT(is_at(get_pose(get_last_instance(scope, 3)).position, 9, 0, 0));
  EXPECT_OK(embra_end_scope(fx, scope));
  EXPECT(count_instances(puff) == 1);

  scope = start_cast("strike", cast);
  EXPECT_OK(embra_cancel_scope(fx, scope));
  EXPECT(!embra_is_scope_open(fx, scope) && count_instances(puff) == 1);
}

TEST(cue_file_and_its_import_are_loaded_from_memory) {
  static FileContents root;
  root = *read_asset("features.cues.toml");
  const FileContents *imported = read_asset("basic.cues.toml");
  const EmbraMemoryFile files[] = {{"memory.cues.toml", root.bytes, root.size},
                                   {"basic.cues.toml", imported->bytes, imported->size}};
  const EmbraFileRequest *imports = NULL;
  uint32_t count = 0;
  EXPECT_OK(embra_list_cue_imports(fx, files, &imports, &count));
  EXPECT(count == 1 && strcmp(imports[0].path, "basic.cues.toml") == 0);
  EXPECT_ERROR(embra_load_cues_from_memory(fx, files, 0), INVALID, "`count`");
  EXPECT_ERROR(embra_load_cues_from_memory(fx, files, 1), FILE, "basic.cues.toml");
  EXPECT_OK(embra_load_cues_from_memory(fx, files, 2));

  EmbraCast cast = {.aim = {5, 0, 0}, .has_aim = true};
  EmbraHandle handle;
  EXPECT_OK(embra_play_cue(fx, "hit", &cast, &handle));
  run_frames(1);
  EXPECT(is_at(get_pose(handle).position, 5, 0, 0));
  EXPECT_OK(embra_unload_cues(fx, "memory.cues.toml"));
  EXPECT_ERROR(embra_play_cue(fx, "hit", &cast, &handle), INVALID, "hit");
}

static float get_power(EmbraHandle handle) {
  float power = 0;
  EXPECT_OK(embra_get(fx, handle, EMBRA_PROPERTY_PARAM, "power", &power, 1));
  return power;
}

TEST(cast_inputs_reach_cues_and_change_while_running) {
  load_feature_cues();
  EmbraPropertyValue power = {.name = "power", .value = {2}, .width = 1};
  EmbraCast cast = {.caster = add_owner_at(0, 0, 0),
                    .tint = {1, 1, 1, 0.5F},
                    .has_tint = true,
                    .mask = 2,
                    .has_seed = true,
                    .relation = EMBRA_RELATION_ALLY,
                    .surface = embra_get_label_id("Ice"),
                    .params = &power,
                    .param_count = 1};
  EmbraScope scope = start_cast("buff", cast);
  run_frames(1);
  EXPECT(count_sprites(2) == 1 && get_first_sprite().size == 2 &&
         get_first_sprite().color[3] == HALF_FLOAT_0_5);

  EXPECT_OK(embra_get_scope_cast(fx, scope, &cast));
  EXPECT(cast.mask == 2 && cast.has_seed && cast.relation == EMBRA_RELATION_ALLY && !cast.params &&
         !cast.has_key);
  EXPECT(cast.surface.bits == embra_get_label_id("ice").bits && embra_get_label_id(NULL).bits == 0);
  cast.mask = 4;
  cast.has_tint = false;
  power.value[0] = 5;
  EXPECT_OK(embra_set_scope_cast(fx, scope, &cast));
  EXPECT_OK(embra_set_scope_param(fx, scope, &power));
  run_frames(1);
  EXPECT(count_sprites(4) == 1 && get_first_sprite().size == 5 &&
         get_first_sprite().color[3] > HALF_FLOAT_0_5);

  power.property = EMBRA_PROPERTY_RATE;
  EXPECT_ERROR(embra_set_scope_param(fx, scope, &power), INVALID, "must be `PARAM`");
  cast.relation = 99;
  EXPECT_ERROR(embra_cast(fx, "buff", &cast, &scope), INVALID, "`relation`");
  EXPECT_OK(embra_cancel_scope(fx, scope));
  EXPECT(count_instances(puff) == 1);
  EXPECT_ERROR(embra_get_scope_cast(fx, scope, &cast), STALE, "scope");
}

TEST(trigger_inputs_select_variants_for_one_phase) {
  load_feature_cues();
  EmbraOwner target = add_owner_at(3, 0, 0);
  EmbraScope scope = start_cast("buff", (EmbraCast){.caster = add_owner_at(0, 0, 0), .target = target});
  EXPECT_OK(embra_trigger(fx, scope, "hit",
                          &(EmbraCast){.surface = embra_get_label_id("water"), .normal = {1, 0, 0}}));
  run_frames(1);
  EmbraHandle splash = get_last_instance(scope, 2);
  EXPECT(get_power(splash) == 2 && is_at(get_pose(splash).position, 3, 0, 0));
  // This is the X component of the rotated Y axis.
  EmbraQuat rotation = get_pose(splash).rotation;
  EXPECT(is_near(2 * (rotation.x * rotation.y - rotation.w * rotation.z), 1));
  EXPECT_OK(embra_trigger(fx, scope, "hit", &(EmbraCast){.relation = EMBRA_RELATION_ENEMY}));
  EXPECT(get_power(get_last_instance(scope, 3)) == 3);
  EXPECT_OK(embra_trigger(fx, scope, "hit", &(EmbraCast){.label = embra_get_label_id("critical")}));
  EXPECT(get_power(get_last_instance(scope, 4)) == 4);
  EmbraPropertyValue power = {.name = "power", .value = {7}, .width = 1};
  EXPECT_OK(embra_trigger(fx, scope, "hit", &(EmbraCast){.params = &power, .param_count = 1}));
  EXPECT(get_power(get_last_instance(scope, 5)) == 7);
  EXPECT_OK(embra_trigger(fx, scope, "hit", NULL));
  EXPECT(get_power(get_last_instance(scope, 6)) == 1);
  EXPECT_OK(embra_set_owner_surface(fx, target, embra_get_label_id("water")));
  EXPECT_OK(embra_trigger(fx, scope, "hit", NULL));
  EXPECT(get_power(get_last_instance(scope, 7)) == 2);
  EXPECT_ERROR(embra_trigger(fx, scope, "hti", NULL), INVALID, "hti");
}

TEST(phase_plays_on_each_target_or_along_a_chain) {
  load_feature_cues();
  const EmbraOwner targets[] = {add_owner_at(3, 0, 0), add_owner_at(3, 0, 4)};
  EmbraScope scope = start_cast("buff", (EmbraCast){.caster = add_owner_at(0, 0, 0)});
  EXPECT_OK(embra_trigger_on_each(fx, scope, "link", NULL, targets, 2));
  run_frames(1);
  EmbraPose beam = get_pose(get_last_instance(scope, 3));
  EXPECT(is_at(beam.position, 0, 0, 0) && is_near(beam.scale.y, 5));
  EXPECT_OK(embra_trigger_chain(fx, scope, "link", NULL, targets, 2));
  run_frames(1);
  beam = get_pose(get_last_instance(scope, 5));
  EXPECT(is_at(beam.position, 3, 0, 0) && is_near(beam.scale.y, 4));
}

TEST(play_overrides_a_cue) {
  load_feature_cues();
  EmbraCast cast = {.target = add_owner_at(3, 0, 0), .relation = EMBRA_RELATION_ENEMY};
  EmbraHandle handle = start_play((EmbraPlay){.cue = "hit", .cast = &cast, .delay = 1});
  run_frames(1);
  EXPECT(get_power(handle) == 3 && get_status(handle).state == EMBRA_INSTANCE_STATE_DELAYED);
  EXPECT_ERROR(embra_play(fx, &(EmbraPlay){.cue = "hit"}, 1, NULL), INVALID, "`cast` is null");
}

TEST(override_set_replaces_cues_for_one_owner) {
  load_feature_cues();
  EmbraOwner owner = add_owner_at(0, 0, 0);
  EXPECT_ERROR(embra_set_override_sets(fx, owner, (const char *[]){"comsetic"}, 1), INVALID, "comsetic");
  EXPECT_OK(embra_set_override_sets(fx, owner, (const char *[]){"cosmetic"}, 1));
  start_cast("buff", (EmbraCast){.caster = owner});
  EXPECT(count_instances(stream) == 1 && count_instances(marker) == 0);
  start_cast("buff", (EmbraCast){.caster = add_owner_at(0, 0, 0)});
  EXPECT(count_instances(stream) == 1 && count_instances(marker) == 1);
}

TEST(owner_and_scope_time_applies_to_cues) {
  load_feature_cues();
  EmbraOwner owner = add_owner_at(0, 0, 0);
  EXPECT_OK(embra_set_owner_time_scale(fx, owner, 2));
  EmbraScope scope = start_cast("buff", (EmbraCast){.caster = owner});
  EmbraHandle handle = get_last_instance(scope, 1);
  EXPECT_OK(embra_set_scope_time_scale(fx, scope, 4));
  run_frames(1);
  EXPECT_OK(embra_pause_owner(fx, owner, true));
  run_frames(1);
  EXPECT_OK(embra_pause_owner(fx, owner, false));
  EXPECT_OK(embra_pause_scope(fx, scope, true));
  run_frames(1);
  EXPECT(get_age(handle) == 8 * FRAME);
  EXPECT_OK(embra_pause_scope(fx, scope, false));
  run_frames(1);
  EXPECT(get_age(handle) == 16 * FRAME);
}

TEST(missing_socket_raises_a_warning) {
  load_feature_cues();
  EmbraEvent event;
  EmbraOwner owner;
  EmbraPose pose = embra_pose_at(0, 0, 0);
  EXPECT_OK(embra_add_owner_with_dynamic_sockets(fx, &owner));
  EXPECT_OK(embra_teleport_owner(fx, owner, &pose));
  EXPECT_OK(embra_play_cue(fx, "misplaced", &(EmbraCast){.caster = owner}, NULL));
  run_frames(1);
  EXPECT(count_sprites(1) == 0);
  EXPECT_OK(embra_mark_socket_missing(fx, owner, "no such socket"));
  run_frames(1);
  EXPECT(count_events(EMBRA_EVENT_KIND_WARNING, &event) == 1 && strstr(event.text, "no such socket"));
  EXPECT(count_sprites(1) == 10);
}
