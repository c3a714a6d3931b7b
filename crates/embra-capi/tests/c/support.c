#include "support.h"

#include <stdio.h>
#include <stdlib.h>

const EmbraView WIDE_VIEW = {.camera = {.view = {[0] = 1, [5] = 1, [10] = 1, [15] = 1},
                                        .projection = {[0] = 1, [5] = 1, [10] = 1, [15] = 1000}}};

void fail_test(const char *expression, const char *file, int line) {
  (void)fprintf(stderr, "%s:%d: expected %s. The last error: %s\n", file, line, expression,
                embra_last_error());
  exit(1);
}

const FileContents *read_file(const char *path) {
  static FileContents contents;
  FILE *file = fopen(path, "rb");
  if (!file) return NULL;
  contents.size = (uint32_t)fread(contents.bytes, 1, sizeof contents.bytes, file);
  EXPECT(fclose(file) == 0 && contents.size < sizeof contents.bytes);
  return &contents;
}

const FileContents *read_asset(const char *name) {
  char path[256];
  // NOLINTNEXTLINE(*DeprecatedOrUnsafeBufferHandling): glibc has no `snprintf_s`.
  EXPECT(snprintf(path, sizeof path, ASSET_DIRECTORY "/%s", name) > 0);
  return read_file(path);
}

EmbraManager create_manager(void) {
  EmbraManager manager;
  EmbraSettings settings;
  EXPECT_OK(embra_create(ASSET_DIRECTORY, &manager));
  EXPECT_OK(embra_get_settings(manager, &settings));
  settings.threads = false;
  settings.reload = false;
  EXPECT_OK(embra_set_settings(manager, &settings));
  return manager;
}

EmbraEffect load_effect(const char *path) {
  EmbraEffect effect;
  EXPECT_OK(embra_load(fx, path, &effect));
  return effect;
}

EmbraOwner add_owner_at(float x, float y, float z) {
  EmbraOwner owner;
  EmbraPose pose = embra_pose_at(x, y, z);
  EXPECT_OK(embra_add_owner(fx, &pose, &owner));
  return owner;
}

EmbraHandle start_play(EmbraPlay play) {
  EmbraHandle handle;
  EXPECT_OK(embra_play(fx, &play, 1, &handle));
  return handle;
}

EmbraHandle play_effect(EmbraEffect effect) { return start_play((EmbraPlay){.effect = effect}); }

EmbraRules get_default_rules(void) {
  EmbraRules rules;
  EXPECT_OK(embra_default_rules(&rules));
  return rules;
}

void run_frames(int frame_count) {
  for (int frame = 0; frame < frame_count; frame++) EXPECT_OK(embra_update(fx, FRAME, NULL, 0));
}

bool is_near(float actual, float expected) { return fabsf(actual - expected) < 1e-3F; }

bool is_at(EmbraVec3 actual, float x, float y, float z) {
  return is_near(actual.x, x) && is_near(actual.y, y) && is_near(actual.z, z);
}

EmbraStats get_stats(void) {
  EmbraStats stats;
  EXPECT_OK(embra_stats(fx, (EmbraEffect){0}, &stats));
  return stats;
}

uint64_t get_hash(void) {
  uint64_t hash = 0;
  EXPECT_OK(embra_hash(fx, &hash));
  return hash;
}

float get_age(EmbraHandle handle) {
  float age = 0;
  EXPECT_OK(embra_age(fx, handle, &age));
  return age;
}

EmbraPose get_pose(EmbraHandle handle) {
  EmbraPose pose;
  EXPECT_OK(embra_get_pose(fx, handle, &pose));
  return pose;
}

EmbraInstanceStatus get_status(EmbraHandle handle) {
  EmbraInstanceStatus status;
  EXPECT_OK(embra_get_instance_status(fx, handle, &status));
  return status;
}

bool has_ended(EmbraHandle handle, EmbraEndReason reason) {
  EmbraInstanceStatus status = get_status(handle);
  return status.state == EMBRA_INSTANCE_STATE_ENDED && status.reason == reason;
}

uint32_t count_sprites(uint32_t mask) {
  EmbraView view = WIDE_VIEW;
  EmbraFrame frame;
  view.mask = mask;
  view.has_mask = true;
  EXPECT_OK(embra_prepare_view(fx, &view, &frame));
  uint32_t count = 0;
  for (uint32_t index = 0; index < frame.draw_count; index++) count += frame.draws[index].records;
  return count;
}

EmbraSprite get_first_sprite(void) {
  EmbraFrame frame;
  EXPECT_OK(embra_prepare_view(fx, &WIDE_VIEW, &frame));
  EXPECT(frame.draw_count > 0);
  return frame.draws[0].sprites[0];
}

uint32_t count_events(EmbraEventKind kind, EmbraEvent *event) {
  const EmbraEvent *events = NULL;
  uint32_t count = 0;
  uint32_t match_count = 0;
  EXPECT_OK(embra_events(fx, &events, &count));
  for (uint32_t index = 0; index < count; index++) {
    if (events[index].kind != kind) continue;
    match_count++;
    if (event) *event = events[index];
  }
  return match_count;
}

EmbraScope start_cast(const char *skill, EmbraCast cast) {
  EmbraScope scope;
  EXPECT_OK(embra_cast(fx, skill, &cast, &scope));
  return scope;
}

uint32_t count_instances(EmbraEffect effect) {
  EmbraStats stats;
  EXPECT_OK(embra_stats(fx, effect, &stats));
  return (uint32_t)stats.instances;
}

EmbraHandle get_last_instance(EmbraScope scope, uint32_t expected_count) {
  const EmbraHandle *handles = NULL;
  uint32_t count = 0;
  EXPECT_OK(embra_list_scope_instances(fx, scope, &handles, &count));
  EXPECT(count == expected_count);
  return handles[count - 1];
}

void load_feature_cues(void) {
  EXPECT_OK(embra_load_cues(fx, "features.cues.toml"));
  EXPECT_OK(embra_finish_loading(fx));
}
