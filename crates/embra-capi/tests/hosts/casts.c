// Times casts beside the same plays made by hand, and prints a Markdown table. Run it from the repository's
// root.
#include <stdio.h>
#include <time.h>

#include "../c/support.h"

enum { MAX_CAST_COUNT = 10000, ROUND_COUNT = 15 };

EmbraManager fx;
EmbraEffect puff, stream, marker;

static EmbraOwner casters[MAX_CAST_COUNT];
static EmbraScope scopes[MAX_CAST_COUNT];
static EmbraRules impact_rules;
static const EmbraPose AIM_POSE = {.position = {5, 0, 0}, .rotation = {.w = 1}, .scale = {1, 1, 1}};

typedef enum { PHASE_START, PHASE_EXECUTE, PHASE_END, PHASE_COUNT } Phase;

static void run_skill_phase(Phase phase, int index) {
  if (phase == PHASE_START) {
    EmbraCast cast = {.caster = casters[index], .aim = AIM_POSE.position, .has_aim = true};
    EXPECT_OK(embra_cast(fx, "strike", &cast, &scopes[index]));
  } else if (phase == PHASE_EXECUTE) {
    EXPECT_OK(embra_execute(fx, scopes[index]));
  } else {
    EXPECT_OK(embra_end_scope(fx, scopes[index]));
  }
}

// Makes the plays of the skill `strike` without its cue file.
static void run_manual_phase(Phase phase, int index) {
  if (phase == PHASE_START) {
    EXPECT_OK(embra_begin_scope(fx, &scopes[index]));
    EXPECT_OK(embra_play(fx, &(EmbraPlay){.effect = stream, .owner = casters[index], .scope = scopes[index]},
                         1, NULL));
  } else if (phase == PHASE_EXECUTE) {
    EXPECT_OK(
        embra_play(fx, &(EmbraPlay){.effect = marker, .pose = &AIM_POSE, .rules = &impact_rules}, 1, NULL));
  } else {
    EXPECT_OK(embra_end_scope(fx, scopes[index]));
    EXPECT_OK(embra_play_at(fx, puff, &AIM_POSE, 1, NULL));
  }
}

static double get_cpu_nanoseconds(void) {
  struct timespec time;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

// The minimum nanoseconds for each cast.
typedef struct {
  double calls;
  double calls_and_updates;
} Cost;

// Runs each phase of `cast_count` casts, with an update after each phase, and lowers `cost` to the result.
static void measure_round(void (*run_phase)(Phase, int), int cast_count, Cost *cost) {
  // This ends the instances of the previous round, and keeps their storage.
  EXPECT_OK(embra_update(fx, 21, NULL, 0));
  run_frames(1);
  double call_time = 0;
  double round_start = get_cpu_nanoseconds();
  for (Phase phase = PHASE_START; phase < PHASE_COUNT; phase++) {
    double phase_start = get_cpu_nanoseconds();
    for (int index = 0; index < cast_count; index++) run_phase(phase, index);
    call_time += get_cpu_nanoseconds() - phase_start;
    run_frames(1);
  }
  cost->calls_and_updates = fmin(cost->calls_and_updates, (get_cpu_nanoseconds() - round_start) / cast_count);
  cost->calls = fmin(cost->calls, call_time / cast_count);
  EXPECT(get_stats().instances == 3 * (uint64_t)cast_count);
}

static void print_row(int cast_count, const char *name, double manual_time, double skill_time) {
  printf("| %d casts, %s | %.0f | %.0f | %.2f× |\n", cast_count, name, manual_time, skill_time,
         skill_time / manual_time);
}

int main(void) {
  fx = create_manager();
  puff = load_effect("puff.fx.toml");
  stream = load_effect("stream.fx.toml");
  marker = load_effect("marker.fx.toml");
  EXPECT_OK(embra_load_cues(fx, "basic.cues.toml"));
  for (int index = 0; index < MAX_CAST_COUNT; index++) casters[index] = add_owner_at((float)index, 0, 0);
  impact_rules = get_default_rules();
  impact_rules.time_limit = 10;
  puts("| In C, ns for each skill of three cues | By hand | As a cast | Ratio |\n|---|---|---|---|");
  for (int cast_count = 100; cast_count <= MAX_CAST_COUNT; cast_count *= 100) {
    Cost manual = {INFINITY, INFINITY};
    Cost skill = manual;
    for (int round = 0; round < ROUND_COUNT * MAX_CAST_COUNT / cast_count; round++) {
      measure_round(run_manual_phase, cast_count, &manual);
      measure_round(run_skill_phase, cast_count, &skill);
    }
    print_row(cast_count, "the calls", manual.calls, skill.calls);
    print_row(cast_count, "with three updates", manual.calls_and_updates, skill.calls_and_updates);
  }
  EXPECT_OK(embra_destroy(fx));
  return 0;
}
