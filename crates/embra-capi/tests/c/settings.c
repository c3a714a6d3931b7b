// Tests settings, budgets and statistics.
#include "support.h"

TEST(settings_limit_particles) {
  EmbraSettings settings;
  EXPECT_OK(embra_get_settings(fx, &settings));
  settings.budget.particles = 4;
  EXPECT_OK(embra_set_settings(fx, &settings));
  play_effect(puff);
  run_frames(1);
  EXPECT(get_stats().particles == 4 && get_stats().stepped == 4 && get_stats().dropped_births == 6);
  settings.detail = -1;
  EXPECT_ERROR(embra_set_settings(fx, &settings), INVALID, "`EmbraSettings.detail`");
}

TEST(effect_budget_limits_only_that_effect) {
  EmbraStats stats;
  EXPECT_OK(embra_set_budget(fx, puff, (EmbraBudget){.instances = 1}));
  for (int index = 0; index < 3; index++) {
    play_effect(puff);
    play_effect(marker);
  }
  run_frames(1);
  EXPECT_OK(embra_stats(fx, puff, &stats));
  EXPECT(stats.instances == 1 && get_stats().instances == 4);
}

TEST(preset_keeps_threads_off) {
  EmbraSettings settings;
  const EmbraLod *lods = NULL;
  uint32_t count = 0;
  EXPECT_OK(embra_apply_preset(fx, EMBRA_PRESET_MOBILE));
  EXPECT_OK(embra_get_settings(fx, &settings));
  EXPECT_OK(embra_get_default_lods(fx, &lods, &count));
  EXPECT(settings.quality == EMBRA_QUALITY_MEDIUM && settings.budget.particles == 20000 && !settings.threads);
  EXPECT(count == 3 && lods[2].distance == 70 && lods[2].update_every == 4);
}

TEST(forced_lod_scales_spawns) {
  EXPECT_ERROR(embra_set_default_lods(fx, &(EmbraLod){.distance = 10}, 1), INVALID, "`lods[0]`");
  EXPECT_OK(embra_set_default_lods(fx, &(EmbraLod){.distance = 10, .rate = 0.5F, .update_every = 1}, 1));
  EmbraHandle handle = play_effect(puff);
  EXPECT_OK(embra_force_lod(fx, handle, 1000));
  run_frames(1);
  EXPECT(get_status(handle).lod == 1 && get_status(handle).particle_count == 5);
  EXPECT_OK(embra_force_lod(fx, handle, -1));
  EXPECT_OK(embra_update(fx, FRAME, &WIDE_VIEW.camera, 1));
  EXPECT(get_status(handle).lod == 0);
}

TEST(simd_level_is_selected_by_name) {
#ifdef __x86_64__
  const char *expected_name = "sse2";
#else
  const char *expected_name = "neon";
#endif
  const char *name = NULL;
  EXPECT_ERROR(embra_set_simd_level(fx, "mmx"), INVALID, "mmx");
  EXPECT_OK(embra_set_simd_level(fx, expected_name));
  EXPECT_OK(embra_get_simd_level(fx, &name));
  EXPECT(strcmp(name, expected_name) == 0);
}

TEST(effects_params_and_pools_are_listed) {
  EmbraSettings settings;
  EXPECT_OK(embra_get_settings(fx, &settings));
  settings.measures_cpu_time = true;
  EXPECT_OK(embra_set_settings(fx, &settings));
  play_effect(puff);
  run_frames(1);

  const EmbraEffectInfo *effects = NULL;
  uint32_t count = 0;
  EXPECT_OK(embra_list_effects(fx, &effects, &count));
  EXPECT(count == 3 && effects[0].effect.bits == puff.bits && strcmp(effects[0].name, "puff.fx.toml") == 0);
  EXPECT(effects[0].stats.particles == 10 && !effects[0].is_looping && effects[0].max_duration >= 1);
  EXPECT(effects[1].is_loaded && effects[1].is_looping);

  const EmbraParamInfo *params = NULL;
  EXPECT_OK(embra_list_params(fx, marker, &params, &count));
  EXPECT(count == 2 && strcmp(params[0].name, "power") == 0 && strcmp(params[0].help, "The size.") == 0);
  EXPECT(params[0].default_value[0] == 1 && params[0].width == 1 && params[1].width == 3);

  const EmbraPoolStats *pools = NULL;
  EXPECT_OK(embra_list_pools(fx, &pools, &count));
  EXPECT(count == 1 && strcmp(pools[0].emitter_name, "puff") == 0 && pools[0].particle_count == 10);
  EXPECT(pools[0].cpu_seconds > 0 && pools[0].update_every == 1 && pools[0].is_drawn);
}
