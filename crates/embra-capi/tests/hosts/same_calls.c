// Prints the hash after the scenario of `examples/same_calls.rs`. It takes
// the same arguments as that example. Run it from the repository's root.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "embra.h"

static const float TIMESTEP = 1.0F / 60.0F;
enum { BATTLE_FRAMES = 2000, PLAYS_PER_FRAME = 34 };

static void expect(bool condition, const char *expression, int line) {
  if (!condition) {
    (void)fprintf(stderr, "line %d: %s. The last error: %s\n", line, expression, embra_last_error());
    exit(1);
  }
}

#define EXPECT(condition) expect((condition), #condition, __LINE__)
#define EXPECT_OK(call) EXPECT((call) == EMBRA_STATUS_OK)
#define EXPECT_ERROR(call, status, message) \
  EXPECT((call) == EMBRA_STATUS_##status && strstr(embra_last_error(), message))

static int64_t read_file(void *user, const char *path, uint8_t *buffer, uint64_t capacity) {
  (void)user;
  FILE *file = fopen(path, "rb");
  if (!file) return -1;
  int64_t size = fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
  if (size > 0 && (uint64_t)size <= capacity && fseek(file, 0, SEEK_SET) == 0)
    size = (int64_t)fread(buffer, 1, (size_t)size, file);
  (void)fclose(file);
  return size;
}

static EmbraPose get_spawn_pose(uint32_t index) {
  return embra_pose_at((float)(index * 7 % 40), 0, (float)(index * 13 % 37));
}

// Everything within 1,000 m is visible in this view.
static const EmbraView VIEW = {.camera = {.view = {[0] = 1, [5] = 1, [10] = 1, [15] = 1},
                                          .projection = {[0] = 1, [5] = 1, [10] = 1, [15] = 1000}}};

static uint64_t run_scenario(EmbraManager fx, EmbraEffect hit) {
  EmbraEffect fire;
  EmbraOwner mage;
  EmbraHandle flame;
  EmbraScope cast;
  EmbraRules rules;
  EXPECT_OK(embra_load_cues(fx, "crates/embra-wgpu/examples/skill/assets/skills.cues.toml"));
  EXPECT_OK(embra_load(fx, "builtin:fire", &fire));
  EXPECT_OK(embra_finish_loading(fx));
  EmbraPose pose = embra_pose_at(0, 0, 0);
  EXPECT_OK(embra_add_owner(fx, &pose, &mage));
  pose.position.y = 1.5F;
  EXPECT_OK(embra_set_sockets(fx, "staff", &mage, &pose, 1));
  EXPECT_OK(embra_default_rules(&rules));
  rules.fade_out = 0.5F;
  EXPECT_OK(embra_play(fx, &(EmbraPlay){.effect = fire, .owner = mage, .socket = "staff", .rules = &rules}, 1,
                       &flame));
  EXPECT_OK(embra_set(fx, &flame, 1, EMBRA_PROPERTY_PARAM, "power", &(float){2}, 1));
  EXPECT_OK(
      embra_cast(fx, "firestorm", &(EmbraCast){.caster = mage, .aim = {3, 0, 1}, .has_aim = true}, &cast));
  for (uint32_t frame = 0; frame < 60; frame++) {
    pose = get_spawn_pose(frame);
    EXPECT_OK(embra_play_at(fx, hit, &pose, 1, NULL));
    pose = embra_pose_at((float)frame * 0.125F, 0, 0);
    EXPECT(embra_move_owners(fx, &mage, &pose, 1) == (frame > 50 ? EMBRA_STATUS_STALE : EMBRA_STATUS_OK));
    if (frame == 20) EXPECT_OK(embra_execute(fx, cast));
    if (frame == 40) EXPECT_OK(embra_end_scope(fx, cast));
    if (frame == 50) EXPECT_OK(embra_remove_owner(fx, mage));
    EXPECT_OK(embra_update(fx, TIMESTEP, NULL, 0));
  }
  uint64_t hash = 0;
  EXPECT_OK(embra_hash(fx, &hash));
  return hash;
}

static double get_time_ms(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec * 1e3 + (double)time.tv_nsec * 1e-6;
}

static int compare_doubles(const void *a, const void *b) {
  return *(const double *)a < *(const double *)b ? -1 : 1;
}

static double measure_battle(EmbraManager fx, EmbraEffect hit) {
  static double times[BATTLE_FRAMES];
  for (uint32_t frame = 0; frame < BATTLE_FRAMES; frame++) {
    double start = get_time_ms();
    EmbraPose poses[PLAYS_PER_FRAME];
    EmbraHandle handles[PLAYS_PER_FRAME];
    const EmbraEvent *events = NULL;
    uint32_t count = 0;
    EmbraFrame draw_list;
    for (uint32_t play = 0; play < PLAYS_PER_FRAME; play++)
      poses[play] = get_spawn_pose(frame * PLAYS_PER_FRAME + play);
    EXPECT_OK(embra_play_at(fx, hit, poses, PLAYS_PER_FRAME, handles));
    EXPECT_OK(embra_update(fx, TIMESTEP, NULL, 0));
    EXPECT_OK(embra_events(fx, &events, &count));
    EXPECT_OK(embra_prepare_view(fx, &VIEW, &draw_list));
    times[frame] = get_time_ms() - start;
  }
  qsort(times, BATTLE_FRAMES, sizeof *times, compare_doubles);
  return times[BATTLE_FRAMES / 2];
}

static void measure_calls(EmbraManager fx, const char *path) {
  EmbraEffect effect;
  EmbraHandle handle;
  EmbraPose pose = get_spawn_pose(0);
  double start = get_time_ms();
  EXPECT_OK(embra_load(fx, path, &effect));
  double load_end = get_time_ms();
  EXPECT_OK(embra_play_at(fx, effect, &pose, 1, &handle));
  EXPECT_OK(embra_update(fx, TIMESTEP, NULL, 0));
  double play_end = get_time_ms();
  EXPECT_OK(embra_seek(fx, handle, 10));
  EXPECT_OK(embra_update(fx, TIMESTEP, NULL, 0));
  printf("[%.4f, %.4f, %.4f]\n", load_end - start, play_end - load_end, get_time_ms() - play_end);
}

// Runs the scenario from `game.embra` in `directory`, which has no source files.
static uint64_t run_packed_scenario(const char *directory, const char *pack_path) {
  EmbraManager fx;
  EmbraEffect hit;
  EXPECT_OK(embra_create(directory, &fx));
  int64_t size = read_file(NULL, pack_path, NULL, 0);
  EXPECT(size > 1);
  uint8_t *bytes = malloc((size_t)size);
  EXPECT(bytes && read_file(NULL, pack_path, bytes, (uint64_t)size) == size);
  EXPECT_ERROR(embra_load_pack_from_memory(fx, "game", bytes, (uint32_t)size - 1), FILE, "damaged");
  EXPECT_OK(embra_load_pack_from_memory(fx, "game", bytes, (uint32_t)size));
  free(bytes);
  EXPECT_OK(embra_load(fx, "benches/effects/hit.fx.toml", &hit));
  uint64_t hash = run_scenario(fx, hit);

  EXPECT_OK(embra_unload_pack(fx, "game"));
  EXPECT_ERROR(embra_load(fx, "benches/effects/hit.fx.toml", &hit), FILE, "hit.fx.toml");
  EXPECT_OK(embra_load_pack(fx, "game.embra"));
  EXPECT_OK(embra_load(fx, "benches/effects/hit.fx.toml", &hit));
  EXPECT_OK(embra_destroy(fx));
  return hash;
}

int main(int count, char **arguments) {
  EmbraManager fx;
  EmbraEffect hit;
  EmbraSettings settings;
  EXPECT_OK(embra_create_with_files(&(EmbraFiles){.read = read_file}, &fx));
  EXPECT_OK(embra_get_settings(fx, &settings));
  settings.threads = false;
  settings.reload = false;
  EXPECT_OK(embra_set_settings(fx, &settings));
  EXPECT_OK(embra_load(fx, "benches/effects/hit.fx.toml", &hit));
  if (count > 2 && strcmp(arguments[1], "battle") == 0) {
    EXPECT_OK(embra_load(fx, arguments[2], &hit));
    printf("%.4f\n", measure_battle(fx, hit));
  } else if (count > 2 && strcmp(arguments[1], "calls") == 0) {
    measure_calls(fx, arguments[2]);
  } else if (count > 3 && strcmp(arguments[1], "pack") == 0) {
    printf("%016llx\n", (unsigned long long)run_packed_scenario(arguments[2], arguments[3]));
  } else {
    printf("%016llx\n", (unsigned long long)run_scenario(fx, hit));
  }
  EXPECT_OK(embra_destroy(fx));
  EXPECT_ERROR(embra_destroy(fx), STALE, "manager");
  return 0;
}
